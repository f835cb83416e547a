/* SPDX-License-Identifier: BSD-3-Clause */
/* The command that is measured, and the signals that end a measurement. */
#ifndef RECORDER_CHILD_H
#define RECORDER_CHILD_H

#include <stdbool.h>
#include <sys/types.h>

#include "common/message.h"

/* Zeroed, it stands for no command. */
struct child {
    const char *name;
    pid_t pid;     /* 0 once it has been waited for */
    int link;      /* tells it to go, and brings back the errno of a failed exec */
    pid_t witness; /* of signals to the process group; or 0 */
    int witness_link;
    bool is_rank; /* to a launcher, this program stands for the command: the two die alike */
    bool is_released;
    bool has_ended;     /* the command has; or without one, a signal came */
    int status;         /* as a shell gives it */
    double cpu_seconds; /* of the command, and of the descendants that it waited for */
    int fatal_signal;   /* the one that killed the command, or 0 */
    int ending_signal;  /* the last one that asked this program to end, or 0 */
    bool wants_suspend; /* Ctrl-Z was typed */
};

enum wake {
    WAKE_TIME,
    WAKE_END,
    WAKE_SUSPEND,
    WAKE_INPUT,
};

/* The functions that return int complain of a failure, and return an exit status. */

/* Blocks the signals that child_poll takes, and notes the settings that commands inherit. */
int child_take_over_signals(void);

/* Forks a process that waits to become the command, if any, so that forking is not measured. */
int child_prepare(struct child *child, char *const *command);

/* Lets the command run. */
int child_release(struct child *child);

/* Takes the signals that have come, passes them on to the command, and updates the fields. */
void child_poll(struct child *child);

/* Waits for any cause of a wake.  `seconds` may be INFINITY, and `fd` may be -1. */
enum wake child_wait(struct child *child, double seconds, int fd);

/* Does what Ctrl-Z asked for, and returns when the program is continued. */
void child_suspend(struct child *child);

/* Waits for the command's end, and returns its status. */
int child_finish(struct child *child);

/* Sends SIGTERM to the command and waits.  It returns the status, or 0 if that signal ended it. */
int child_terminate(struct child *child);

/* Sends away the witness, and a process that was never released. */
void child_close(struct child *child);

/* Dies as a rank's command did.  Of others, Ctrl-C is shared, so that a shell's loop ends. */
void child_share_fate(const struct child *child);

#endif
