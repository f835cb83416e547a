/* SPDX-License-Identifier: BSD-3-Clause */
/* The listening socket, which does not block.  Its group and mode decide who may connect. */
#ifndef MEMCTLD_LISTENER_H
#define MEMCTLD_LISTENER_H

#include <stdbool.h>

/* Returns whether systemd has passed this process a socket. */
bool listener_is_passed(void);

/* Checks that socket, and gives it. */
int listener_adopt(int *fd);

/* Returns whether a socket has no file, and so no mode that keeps other users out. */
bool listener_is_abstract(int fd);

/*
 * Makes a socket for a group.  Without `group` it is for this user alone if `is_private`, and
 * otherwise for the default group if that exists.
 */
int listener_create(const char *path, const char *group, bool is_private, int *fd);

#endif
