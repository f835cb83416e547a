/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Descriptors that we keep in another's program.  It may close them behind our back and reuse
 * their numbers, so they are kept out of its way, and none is closed unless it is still ours.
 */
#ifndef MEMCTL_DESCRIPTOR_H
#define MEMCTL_DESCRIPTOR_H

#include <stdbool.h>
#include <stdint.h>

/* Far from the numbers that a program gets next, so that a stale one is rarely one of its files. */
enum {
    MEMCTL_LOWEST_FD = 256
};

/* A descriptor, and the identity of its file. */
struct memctl_descriptor {
    int fd;
    uint64_t device;
    uint64_t inode;
};

/* Moves a descriptor to a high number if there is one, and returns its number. */
int memctl_move_aside(int fd);

/* Notes a descriptor's identity.  If that fails, it closes the descriptor and returns false. */
bool memctl_descriptor_keep(struct memctl_descriptor *kept, int fd);

/* Returns whether the number still means the same file. */
bool memctl_descriptor_is_ours(const struct memctl_descriptor *kept);

#endif
