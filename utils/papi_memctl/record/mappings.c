/* SPDX-License-Identifier: BSD-3-Clause */
#include "record/mappings.h"

#include <search.h>
#include <string.h>

#include "common/message.h"

struct mapping {
    struct mapped_code code;
    struct symbols *symbols; /* NULL until the first sample */
};

struct process {
    pid_t pid;
    size_t n_threads;
    void *mappings; /* a tree; no two overlap */
};

/* Mappings that overlap compare as equal. */
static int by_address(const void *a, const void *b)
{
    const struct mapping *x = a, *y = b;

    return (x->code.start >= y->code.end) - (x->code.end <= y->code.start);
}

static int by_pid(const void *a, const void *b)
{
    const struct process *x = a, *y = b;

    return (x->pid > y->pid) - (x->pid < y->pid);
}

static void free_mapping(void *item)
{
    struct mapping *mapping = item;

    symbols_release(mapping->symbols);
    free(mapping->code.path);
    free(mapping);
}

static void free_process(void *item)
{
    struct process *process = item;

    tdestroy(process->mappings, free_mapping);
    free(process);
}

static struct mapping *find_mapping(const struct process *process, uint64_t start, uint64_t end)
{
    const struct mapping key = {.code = {.start = start, .end = end}};
    struct mapping *const *found = tfind(&key, &process->mappings, by_address);

    return found ? *found : NULL;
}

static struct process *find_process(const struct mappings *mappings, pid_t pid)
{
    struct process *const *found =
        tfind(&(struct process){.pid = pid}, &mappings->processes, by_pid);

    return found ? *found : NULL;
}

/* Adds the part of some code between two addresses, where nothing is mapped. */
static void add_range(struct process *process, const struct mapped_code *code, uint64_t start,
                      uint64_t end)
{
    if (start >= end)
        return;

    struct mapping *mapping = allocate(sizeof(*mapping));

    mapping->code = (struct mapped_code){start, end, code->offset + (start - code->start),
                                         code->inode, must(strdup(code->path))};
    must(tsearch(mapping, &process->mappings, by_address));
}

/* The kernel reports no munmap, so old code is forgotten when new code takes its place. */
static void map(struct process *process, const struct mapped_code *code)
{
    struct mapping *old = NULL;

    while ((old = find_mapping(process, code->start, code->end))) {
        tdelete(old, &process->mappings, by_address);
        add_range(process, &old->code, old->code.start, code->start);
        add_range(process, &old->code, code->end, old->code.end);
        free_mapping(old);
    }
    add_range(process, code, code->start, code->end);
}

static void copy_mappings(struct process *child, const struct process *parent, uint64_t start,
                          uint64_t end)
{
    const struct mapping *mapping = start < end ? find_mapping(parent, start, end) : NULL;

    if (!mapping)
        return;
    add_range(child, &mapping->code, mapping->code.start, mapping->code.end);
    copy_mappings(child, parent, start, mapping->code.start);
    copy_mappings(child, parent, mapping->code.end, end);
}

static void end_process(struct mappings *mappings, struct process *process)
{
    tdelete(process, &mappings->processes, by_pid);
    free_process(process);
}

static struct process *start_process(struct mappings *mappings, pid_t pid)
{
    struct process *old = find_process(mappings, pid), *process = allocate(sizeof(*process));

    if (old)
        end_process(mappings, old);
    *process = (struct process){.pid = pid, .n_threads = 1};
    must(tsearch(process, &mappings->processes, by_pid));
    return process;
}

static void follow_fork(struct mappings *mappings, const struct activity *fork)
{
    struct process *parent = find_process(mappings, fork->parent);

    if (parent && fork->pid == fork->parent)
        parent->n_threads++;
    else if (parent)
        copy_mappings(start_process(mappings, fork->pid), parent, 0, UINT64_MAX);
}

void mappings_follow(struct mappings *mappings, const struct activity *activity)
{
    struct process *process = find_process(mappings, activity->pid);

    if (activity->kind == ACTIVITY_EXEC)
        start_process(mappings, activity->pid);
    else if (activity->kind == ACTIVITY_FORK)
        follow_fork(mappings, activity);
    else if (activity->kind == ACTIVITY_MMAP)
        map(process ? process : start_process(mappings, activity->pid), activity->code);
    else if (activity->kind == ACTIVITY_EXIT && process && --process->n_threads == 0)
        end_process(mappings, process);
}

struct symbol *mappings_find(struct mappings *mappings, pid_t pid, uint64_t address)
{
    const struct process *process = find_process(mappings, pid);
    struct mapping *mapping = process ? find_mapping(process, address, address + 1) : NULL;

    if (!mapping)
        return NULL;
    if (!mapping->symbols)
        mapping->symbols = symbols_acquire(&mappings->cache, pid, &mapping->code);
    return symbols_at(mapping->symbols, address - mapping->code.start + mapping->code.offset);
}

void mappings_free(struct mappings *mappings)
{
    tdestroy(mappings->processes, free_process);
    symbol_cache_trim(&mappings->cache);
    free(mappings->cache.at);
}
