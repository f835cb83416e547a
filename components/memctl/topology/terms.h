/* SPDX-License-Identifier: BSD-3-Clause */
/* The terms between the slashes of perf's syntax: "event=0x4,umask=0x3" or "cas_count_read". */
#ifndef MEMCTL_TERMS_H
#define MEMCTL_TERMS_H

#include "../native_tables/shared_registers.h"
#include "machine.h"

/* A name that is already known keeps its meaning. */
int memctl_term_add(struct memctl_kind *kind, const char *name, uint8_t word, uint64_t mask);
int memctl_alias_add(struct memctl_kind *kind, const char *name, const char *terms, uint32_t bytes);

/* Adds the table's terms and aliases, which so fill in for a kernel that lacks them. */
int memctl_terms_from_table(struct memctl_kind *kind);

/* Each returns the term or the alias of this name, or NULL. */
const struct memctl_term *memctl_term_find(const struct memctl_kind *kind, const char *name);
const struct memctl_pmu_alias *memctl_alias_find(const struct memctl_kind *kind, const char *name);

/* A summand's weight, with MEMCTL_KERNEL_SCALE looked up. */
int64_t memctl_summand_weight(const struct memctl_machine *machine,
                              const struct memctl_summand *summand);

#endif
