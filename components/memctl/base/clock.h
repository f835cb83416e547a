/* SPDX-License-Identifier: BSD-3-Clause */
/* The clocks, in nanoseconds.  Tests link their own in place of clock.c. */
#ifndef MEMCTL_CLOCK_H
#define MEMCTL_CLOCK_H

#include <stdint.h>
#include <time.h>

#define MEMCTL_MICROSECOND UINT64_C(1000)
#define MEMCTL_MILLISECOND UINT64_C(1000000)
#define MEMCTL_SECOND UINT64_C(1000000000)

/* Returns the time by a clock that NTP does not slew. */
uint64_t memctl_now(void);

/* Returns the time by a clock that NTP slews.  Perf's times follow it where the TSC is unstable. */
uint64_t memctl_slewed_now(void);

/* Returns how far perf's times may lag for a while: 0, or two ticks where the TSC is unstable. */
uint64_t memctl_perf_jitter_ns(void);

/* What the calling thread has done so far. */
struct memctl_thread_usage {
    const void *thread;
    uint64_t cpu_ns;
    long n_sleeps;
    long n_preemptions;
};

/* Makes two system calls, which a signal handler may make too. */
struct memctl_thread_usage memctl_thread_usage(void);

/* Sleeps for the whole time, even if signals come. */
void memctl_sleep(uint64_t ns);

#endif
