/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * An MPI program with two unbalanced regions of PAPI's high-level API, for the lab.  All ranks
 * enter a region together, and then work and leave in turn: in "solve" rank 0 is the first to
 * leave, and in "halo" the last.  A rank's work is injected traffic, and operations on a counter of
 * sde's.
 */
#include <mpi.h>
#include <papi.h>
#include <sde_lib.h>
#include <unistd.h>

#include "lab.h"

enum {
    N_STEPS = 2,
    TURN_MICROSECONDS = 30000,
};

struct work {
    const char *region;
    int direction;     /* from one rank to the next */
    int reads, writes; /* on each channel */
    long long flops;
};

static long long flops;
static int rank, n_ranks;

static void check(int code)
{
    if (code != PAPI_OK)
        MPI_Abort(MPI_COMM_WORLD, 1);
}

static int neighbour(int direction)
{
    return rank + direction >= 0 && rank + direction < n_ranks ? rank + direction : MPI_PROC_NULL;
}

static void run_region(const struct work *work)
{
    MPI_Barrier(MPI_COMM_WORLD);
    check(PAPI_hl_region_begin(work->region));
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Recv(NULL, 0, MPI_INT, neighbour(-work->direction), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    lab_ctl("traffic %d %d", work->reads, work->writes);
    flops += work->flops;
    usleep(TURN_MICROSECONDS);
    check(PAPI_hl_read(work->region));
    check(PAPI_hl_region_end(work->region));
    MPI_Send(NULL, 0, MPI_INT, neighbour(work->direction), 0, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    /* PAPI does not escape this name in its JSON. */
    const char *const setup = "set \"up\" C:\\temp";

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &n_ranks);
    papi_sde_register_counter(papi_sde_init("solver"), "flops", PAPI_SDE_RO | PAPI_SDE_DELTA,
                              PAPI_SDE_long_long, &flops);
    check(PAPI_hl_region_begin(setup));
    check(PAPI_hl_region_end(setup));
    for (int step = 0; step < N_STEPS; step++) {
        run_region(&(struct work){.region = "solve",
                                  .direction = 1,
                                  .reads = 10000 * (rank + 1),
                                  .writes = 3000 * (rank + 1),
                                  .flops = 1000000LL * (rank + 1)});
        run_region(&(struct work){
            .region = "halo", .direction = -1, .reads = 500, .writes = 500, .flops = 1000});
    }
    MPI_Finalize();
    return 0;
}
