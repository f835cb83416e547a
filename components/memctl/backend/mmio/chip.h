/* SPDX-License-Identifier: BSD-3-Clause */
/* Recognises a controller's chip, and tells it from related chips that are not supported. */
#ifndef MEMCTL_MMIO_CHIP_H
#define MEMCTL_MMIO_CHIP_H

#include "../../base/error.h"
#include "../../native_tables/window.h"
#include "../../tables.h"

/*
 * Looks for the chip in the host's device tree.  Returns MEMCTL_UNSUPPORTED if it finds a
 * relative, and MEMCTL_ABSENT if it finds neither.
 */
int memctl_chip_find(const struct memctl_window *window, const struct memctl_host *host);

/* Checks the version register: MEMCTL_UNSUPPORTED for a relative's, MEMCTL_INVALID if unknown. */
int memctl_chip_check_version(const struct memctl_window *window, uint32_t version);

#endif
