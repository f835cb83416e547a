/* SPDX-License-Identifier: BSD-3-Clause */
/* Perf's software clock on a tree of processes, and what the kernel reports of them. */
#ifndef RECORD_TIMERS_H
#define RECORD_TIMERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum activity_kind {
    ACTIVITY_SAMPLE,
    ACTIVITY_LOSS,
    ACTIVITY_MMAP,
    ACTIVITY_EXEC,
    ACTIVITY_FORK, /* of a thread too, whose parent is its own process */
    ACTIVITY_EXIT, /* of a thread */
};

/* Executable memory, and the part of a file that it shows. */
struct mapped_code {
    uint64_t start, end;
    uint64_t offset; /* in the file */
    uint64_t inode;
    char *path; /* or the kernel's name for memory that has no file, such as [vdso] */
};

struct activity {
    uint64_t time;
    enum activity_kind kind;
    pid_t pid;
    pid_t tid; /* in a sample, a fork or an exit */
    union {
        struct {
            uint64_t address; /* in user space; of a thread in the kernel, where it entered */
            bool is_in_kernel;
        } sample;
        uint64_t n_lost;
        struct mapped_code *code;
        pid_t parent;
    };
};

struct timers;

/* A running thread gets a sample for each period, on average. */
struct timers *timers_new(uint64_t period_ns);

/* Starts the timers at a process's next exec.  Returns 0, or an errno. */
int timers_attach(struct timers *timers, pid_t pid);

/* Gives what happened since the last call, in order of time.  It is valid until the next call. */
size_t timers_read(struct timers *timers, const struct activity **activities);

/* Returns the CPU time of the threads until the last read, whether or not it was sampled. */
uint64_t timers_cpu_ns(const struct timers *timers);

void timers_free(struct timers *timers);

#endif
