/* SPDX-License-Identifier: BSD-3-Clause */
/* The parts of the name parser share these types and functions. */
#ifndef MEMCTL_PARSE_STATE_H
#define MEMCTL_PARSE_STATE_H

#include "request.h"

enum {
    MEMCTL_MAX_TOKENS = 32
};

/* A token is the text between two colons: NAME or NAME=VALUE. */
struct memctl_token {
    const char *name;
    const char *value; /* NULL without "=" */
};

struct memctl_tokens {
    size_t n;
    struct memctl_token at[MEMCTL_MAX_TOKENS];
};

/* This is the PMU that another tool's name chooses. */
struct memctl_named_pmu {
    const char *name; /* as typed, for messages; NULL if the name chooses none */
    int number;       /* MEMCTL_ANY for all PMUs of the name */
    bool is_libpfm;   /* it is written PMU::, so the rest follows libpfm4's rules */
};

/* This holds what the parser has understood so far. */
struct memctl_parse_state {
    const struct memctl_catalog *catalog;
    const struct memctl_entry *entry; /* NULL for a raw encoding */
    uint8_t kind;
    struct memctl_encoding encoding;
    struct memctl_scope scope;
    struct memctl_named_pmu pmu; /* valid only during memctl_parse_name */
};

/* ---- parse.c ---- */

/* Parses a whole name into the state.  It does not check that the socket and the channel exist. */
int memctl_parse_name(struct memctl_parse_state *state, const char *text);

/* Refuses a name of more than MEMCTL_MAX_INPUT bytes. */
int memctl_check_length(const char *text);

/* ---- lookup.c ---- */

/*
 * Finds an event by any of its spellings, without qualifiers, and takes the channel if the spelling
 * has one.  Returns false if there is no such event.
 */
bool memctl_parse_look_up(struct memctl_parse_state *state, const char *name);

/* Returns whether the character stands before a sub-event: our ':', perf's '.' or LIKWID's '_'. */
bool memctl_is_separator(char c);

/* Returns what follows `name` in `text`, or NULL.  Any separator in `text` matches a ':'. */
const char *memctl_after_name(const char *text, const char *name);

/* Does the same for a name of spellings.h, and gives the number that stands for its '?'. */
const char *memctl_after_spelling(const char *text, const char *name, int *number);

/* Returns whether the text names an event of the CPU itself. */
bool memctl_is_cpu_event(const char *text);

/* Returns the entry's name without its box type's prefix. */
const char *memctl_short_name(const struct memctl_catalog *catalog,
                              const struct memctl_entry *entry);

/* ---- hints.c ---- */

/* Refuses a name that memctl_parse_look_up did not find, and suggests the nearest. */
int memctl_refuse_name(const struct memctl_catalog *catalog, const char *name);

/* Refuses a name for which memctl_is_cpu_event holds. */
int memctl_refuse_cpu_event(const char *name);

/* ---- masks.c ---- */

/* Takes EVENT:0xN or EVENT:MASK:MASK.  Returns MEMCTL_NO_EVENT, without a reason, for any other. */
int memctl_parse_masks(struct memctl_parse_state *state, const char *name);

/* ---- libpfm.c ---- */

/* Rewrites what follows libpfm4's PMU:: in memctl's syntax, and destroys the original. */
void memctl_libpfm_translate(char *theirs, struct memctl_text *ours);

/* Returns whether the word is a qualifier that libpfm4 passes on to perf_event, such as pinned. */
bool memctl_is_perf_attribute(const char *name);

/* Refuses those among them that ask for what a memory controller cannot do. */
int memctl_check_perf_attributes(const struct memctl_tokens *qualifiers);

/* ---- pmu.c ---- */

/* Sets the kind of box and the PMU from perf's or libpfm4's name for it. */
int memctl_parse_pmu(struct memctl_parse_state *state, char *pmu, bool is_libpfm);

/* Returns whether the text is a counter of LIKWID's, such as MBOX2C0. */
bool memctl_is_likwid_counter(const char *text);

/* Chooses the PMU of such a counter, unless the name has already chosen another. */
int memctl_parse_likwid_counter(struct memctl_parse_state *state, const char *counter);

/* Narrows the scope to the chosen PMU's channel, and to its socket if it has only one. */
int memctl_parse_choose_box(struct memctl_parse_state *state,
                            const struct memctl_tokens *qualifiers);

/* ---- raw.c ---- */

/* Takes an encoding.  Its words become the event that they encode, if there is one. */
int memctl_parse_words(struct memctl_parse_state *state, uint8_t kind, const uint64_t *words);

/* Takes the box and the words of a RAW name out of its qualifiers. */
int memctl_parse_raw(struct memctl_parse_state *state, struct memctl_tokens *qualifiers);

/* Takes the terms between perf's slashes, for the kind of box that the state has. */
int memctl_parse_terms(struct memctl_parse_state *state, char *terms);

/* ---- qualifiers.c ---- */

/* Returns whether the word is a qualifier on this machine, and so no sub-event. */
bool memctl_is_qualifier(const struct memctl_machine *machine, const char *name);

/* Applies the qualifiers to the state's scope and encoding. */
int memctl_parse_qualifiers(struct memctl_parse_state *state,
                            const struct memctl_tokens *qualifiers);

/* Refuses a qualifier that the event does not take, and lists those that it does. */
int memctl_refuse_qualifier(const struct memctl_parse_state *state, const char *name);

#endif
