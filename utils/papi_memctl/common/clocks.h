/* SPDX-License-Identifier: BSD-3-Clause */
/* Time in seconds. */
#ifndef COMMON_CLOCKS_H
#define COMMON_CLOCKS_H

#include <math.h>
#include <poll.h>
#include <time.h>

#include "base/clock.h"

/* Returns the time by the clock that counts are timed with. */
static inline double seconds_now(void)
{
    return (double)memctl_now() / 1e9;
}

/* Returns the time by any other, such as a clock of CPU time; or 0 if it cannot be read. */
static inline double seconds_by(clockid_t clock)
{
    struct timespec time = {0, 0};

    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Does what poll does, for at most an hour. */
static inline int poll_seconds(struct pollfd *fds, size_t n, double seconds)
{
    const double wait = fmax(0, fmin(seconds, 3600));

    return ppoll(fds, n, &(struct timespec){(time_t)wait, (long)(fmod(wait, 1) * 1e9)}, NULL);
}

#endif
