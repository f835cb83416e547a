/* SPDX-License-Identifier: BSD-3-Clause */
#include "backend.h"

#define MEMCTL_BACKEND(name) extern const struct memctl_backend_ops memctl_##name##_backend;
#include "backends.def"
#undef MEMCTL_BACKEND

const struct memctl_backend_ops *const memctl_backends[] = {
#define MEMCTL_BACKEND(name) &memctl_##name##_backend,
#include "backends.def"
    NULL,
};
