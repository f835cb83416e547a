/* SPDX-License-Identifier: BSD-3-Clause */
/* The two files that work on shared memory, with a step before each atomic operation. */
#include <stdatomic.h>

#include "world.h"

#undef atomic_load_explicit
#undef atomic_store_explicit
#undef atomic_compare_exchange_strong
#undef atomic_fetch_or
#undef atomic_fetch_and
#undef atomic_load
#undef atomic_store

/* The coroutines share one thread, so plain accesses are atomic. */
#define atomic_load_explicit(object, order) (world_step(), *(object))
#define atomic_store_explicit(object, value, order) (world_step(), (void)(*(object) = (value)))
#define atomic_load(object) atomic_load_explicit(object, 0)
#define atomic_store(object, value) atomic_store_explicit(object, value, 0)
#define atomic_fetch_or(object, value) (world_step(), *(object) |= (value))
#define atomic_fetch_and(object, value) (world_step(), *(object) &= (value))
#define atomic_compare_exchange_strong(object, expected, value)                                    \
    (world_step(), *(object) == *(expected) ? ((void)(*(object) = (value)), true)                  \
                                            : (*(expected) = *(object), false))

#include "backend/borrow/registry.c" /* NOLINT(bugprone-suspicious-include) */
#include "pool/board.c"              /* NOLINT(bugprone-suspicious-include) */
