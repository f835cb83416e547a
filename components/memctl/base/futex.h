/* SPDX-License-Identifier: BSD-3-Clause */
/* Waiting for a word that other processes may have mapped too.  A signal handler may do both. */
#ifndef MEMCTL_FUTEX_H
#define MEMCTL_FUTEX_H

#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "clock.h"

/* Sleeps while the word has this value, for under a second at most.  It may return early. */
static inline void memctl_futex_wait(_Atomic uint32_t *word, uint32_t value, uint64_t ns)
{
    const struct timespec timeout = {0, (long)ns};

    syscall(SYS_futex, word, FUTEX_WAIT, value, &timeout, NULL, 0);
}

/* Wakes all who wait for the word. */
static inline void memctl_futex_wake(_Atomic uint32_t *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

#endif
