/* SPDX-License-Identifier: BSD-3-Clause */
#include "rank.h"

#include <stdlib.h>

const char *memctl_local_rank_variable(void)
{
    /* Flux and Slurm are last, because mpirun inside a job can pass one value on to every rank. */
    static const char *const variables[] = {
        "OMPI_COMM_WORLD_LOCAL_RANK",
        "MPI_LOCALRANKID",
        "MV2_COMM_WORLD_LOCAL_RANK",
        "PALS_LOCAL_RANKID",
        "JSM_NAMESPACE_LOCAL_RANK",
        "FLUX_TASK_LOCAL_ID",
        "SLURM_LOCALID",
        NULL,
    };

    for (size_t i = 0; variables[i]; i++) {
        const char *value = getenv(variables[i]);

        if (value && *value != '\0')
            return variables[i];
    }
    return NULL;
}
