/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The memory through which readers that arrive together share one reading; pool/board.h has the
 * rules.  A back end puts it where one user's processes can all map it.  Zeroed, it is ready.
 */
#ifndef MEMCTL_BOARD_LAYOUT_H
#define MEMCTL_BOARD_LAYOUT_H

#include <stdatomic.h>

#include "../tables.h"

/* There is one baton for each socket.  Further sockets share them. */
enum {
    MEMCTL_BATONS = 16
};

/* The right to read some groups for everybody who wants them now. */
struct memctl_baton {
    _Atomic uint64_t clock; /* ticks when a reader arrives, and when a reading begins */
    char rest_of_clock_line[56];
    _Atomic uint32_t word; /* a futex */
    _Atomic int32_t cpu;   /* on which the baton was taken */
    char rest_of_word_line[56];
};

/*
 * One group's latest reading.  Each half has 32 bits of data under a tag that names the reading.
 * So a writer that was stopped, and goes on later, can spoil a notice but cannot falsify it.
 */
struct memctl_notice {
    _Atomic uint64_t ticket; /* the baton's clock when the reading began */
    _Atomic uint64_t halves[3 + MEMCTL_MAX_COUNTERS][2]; /* the key, two times, and the counts */
    uint64_t rest_of_line;
};

/* Where a group's readings are shared. */
struct memctl_board {
    struct memctl_baton *baton;
    struct memctl_notice *notice;
    uint64_t key; /* the same in all processes that have the group, and in no other group */
};

#endif
