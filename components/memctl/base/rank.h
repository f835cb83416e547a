/* SPDX-License-Identifier: BSD-3-Clause */
/* Which launcher started this process. */
#ifndef MEMCTL_RANK_H
#define MEMCTL_RANK_H

/* Returns the name of the variable that has this process's rank on its node, or NULL. */
const char *memctl_local_rank_variable(void);

#endif
