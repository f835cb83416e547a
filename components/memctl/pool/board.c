/* SPDX-License-Identifier: BSD-3-Clause */
#include "board.h"

#include <sched.h>

#include "../base/futex.h"

/* A sweep of a socket takes less than this, unless its reader has lost its CPU. */
#define SPIN_NS (200 * MEMCTL_MICROSECOND)

/* A baton that is kept this long is taken over. */
#define PATIENCE_NS (2 * MEMCTL_MILLISECOND)

enum {
    /* Readers of other events post nothing of use, so nobody waits more often than this. */
    MOST_WAITS = 4,

    /* The rest of a baton's word counts how often it was taken and returned. */
    TAKEN = 1,
    HAS_SLEEPERS = 2,
    ONE_MOVE = 4,
};

/* ---- Batons ---- */

void memctl_relax(void)
{
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#elif defined(__powerpc__)
    __asm__ volatile("or 1,1,1\n\tor 2,2,2"); /* a low priority for the thread, and back */
#endif
}

static bool is_unchanged(uint32_t a, uint32_t b)
{
    return (a | HAS_SLEEPERS) == (b | HAS_SLEEPERS);
}

void memctl_baton_look(const struct memctl_baton *baton, struct memctl_wait *wait)
{
    const uint32_t word = atomic_load(&baton->word);

    wait->has_stood_still &= is_unchanged(word, wait->seen);
    wait->seen = word;
}

/* Returns false if the baton has not changed within a reader's patience. */
static bool await_change(struct memctl_baton *baton, uint32_t seen, bool may_spin)
{
    const uint64_t began = memctl_now();

    for (uint64_t waited = 0; waited < PATIENCE_NS; waited = memctl_now() - began) {
        uint32_t word = atomic_load(&baton->word);

        if (!is_unchanged(word, seen))
            return true;
        if (may_spin && waited < SPIN_NS)
            memctl_relax();
        else if (atomic_compare_exchange_strong(&baton->word, &word, word | HAS_SLEEPERS))
            memctl_futex_wait(&baton->word, word | HAS_SLEEPERS, PATIENCE_NS - waited);
    }
    return false;
}

bool memctl_baton_take(struct memctl_baton *baton, struct memctl_wait *wait, bool may_spin)
{
    const int cpu = sched_getcpu();
    uint32_t word = wait->seen;

    if (word & TAKEN && !wait->has_stood_still && wait->n_waits++ < MOST_WAITS) {
        wait->has_stood_still =
            !await_change(baton, word, may_spin && atomic_load(&baton->cpu) != cpu);
        return false;
    }
    if (!atomic_compare_exchange_strong(&baton->word, &word, (word + ONE_MOVE) | TAKEN))
        return false;
    atomic_store_explicit(&baton->cpu, cpu, memory_order_relaxed);
    wait->seen = (word + ONE_MOVE) | TAKEN;
    return true;
}

/* If another reader has taken the baton over, that one returns it. */
void memctl_baton_return(struct memctl_baton *baton, const struct memctl_wait *wait)
{
    const uint32_t returned = (wait->seen + ONE_MOVE) & ~(uint32_t)(TAKEN | HAS_SLEEPERS);
    uint32_t word = wait->seen;

    while (!atomic_compare_exchange_strong(&baton->word, &word, returned))
        if (!is_unchanged(word, wait->seen))
            return;
    if (word & HAS_SLEEPERS)
        memctl_futex_wake(&baton->word);
}

/* ---- Notices ---- */

/* Groups with different batons may have one notice, so the key goes into the tag too. */
static uint64_t tag_of(uint64_t ticket, uint64_t key)
{
    return (ticket << 32) + (key * UINT64_C(0x9e3779b97f4a7c15) & ~(uint64_t)UINT32_MAX);
}

static void put(_Atomic uint64_t *halves, uint64_t tag, uint64_t value)
{
    atomic_store_explicit(&halves[0], tag | (uint32_t)value, memory_order_relaxed);
    atomic_store_explicit(&halves[1], tag | value >> 32, memory_order_relaxed);
}

static uint64_t get(const _Atomic uint64_t *halves, uint64_t tag, uint64_t *strays)
{
    const uint64_t low = atomic_load_explicit(&halves[0], memory_order_relaxed) ^ tag;
    const uint64_t high = atomic_load_explicit(&halves[1], memory_order_relaxed) ^ tag;

    *strays |= (low | high) >> 32;
    return high << 32 | low;
}

void memctl_notice_post(const struct memctl_member *member, uint64_t ticket)
{
    const struct memctl_board *board = &member->group->board;
    struct memctl_notice *notice = board->notice;
    const uint64_t tag = tag_of(ticket, board->key);

    put(notice->halves[0], tag, board->key);
    put(notice->halves[1], tag, member->reading->enabled_ns);
    put(notice->halves[2], tag, member->reading->running_ns);
    for (size_t i = 0; i < member->group->pass.n_counters; i++)
        put(notice->halves[3 + i], tag, member->reading->counts[i]);
    atomic_store_explicit(&notice->ticket, ticket, memory_order_release);
}

bool memctl_notice_take(struct memctl_member *member, uint64_t arrived_at)
{
    const struct memctl_board *board = &member->group->board;
    const struct memctl_notice *notice = board->notice;
    const uint64_t ticket = atomic_load_explicit(&notice->ticket, memory_order_acquire);
    const uint64_t tag = tag_of(ticket, board->key);
    uint64_t strays = 0;

    if (ticket <= arrived_at || get(notice->halves[0], tag, &strays) != board->key)
        return false;
    member->reading->enabled_ns = get(notice->halves[1], tag, &strays);
    member->reading->running_ns = get(notice->halves[2], tag, &strays);
    for (size_t i = 0; i < member->group->pass.n_counters; i++)
        member->reading->counts[i] = get(notice->halves[3 + i], tag, &strays);
    return strays == 0;
}
