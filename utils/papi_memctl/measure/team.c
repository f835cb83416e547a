/* SPDX-License-Identifier: BSD-3-Clause */
#include "measure/team.h"

#include <errno.h>
#include <linux/mempolicy.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/clocks.h"
#include "common/message.h"

struct worker {
    struct team *team;
    pthread_t thread;
    sem_t go;
    int error; /* errno, if it has no arrays */
    enum placement placement;
    struct arrays arrays;
    size_t offset; /* a run goes on where the last one stopped, which the caches hold least of */
    struct effort effort; /* in the last run */
};

static void wait_for(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0 && errno == EINTR)
        continue;
}

static bool make_arrays(struct arrays *arrays, size_t size)
{
    char *memory =
        mmap(NULL, N_ARRAYS * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED)
        return false;
    /* Page-table walks would be traffic too. */
    madvise(memory, N_ARRAYS * size, MADV_HUGEPAGE);
    /* The first write places a page. */
    store_loop.traverse(&(struct arrays){{memory}, N_ARRAYS * size});
    arrays->size = size;
    for (size_t i = 0; i < N_ARRAYS; i++)
        arrays->at[i] = memory + i * size;
    return true;
}

static enum placement placement_of(const void *address)
{
    unsigned int own = 0;
    int found = -1;

    if (syscall(SYS_getcpu, NULL, &own, NULL) != 0 ||
        syscall(SYS_get_mempolicy, &found, NULL, 0, address, MPOL_F_NODE | MPOL_F_ADDR) != 0)
        return ARRAYS_ANYWHERE;
    return found == (int)own ? ARRAYS_LOCAL : ARRAYS_REMOTE;
}

static void run_loop(struct worker *worker)
{
    const struct team *team = worker->team;
    const double cpu_before = seconds_by(CLOCK_THREAD_CPUTIME_ID);
    const double start = seconds_now();
    size_t offset = worker->offset;
    uint64_t traversed = 0;

    for (; traversed < team->size || !atomic_load(&team->is_time_up); traversed += team->chunk) {
        struct arrays chunk = {.size = team->chunk};

        for (size_t i = 0; i < N_ARRAYS; i++)
            chunk.at[i] = (char *)worker->arrays.at[i] + offset;
        team->loop->traverse(&chunk);
        offset = (offset + team->chunk) % team->size;
    }
    worker->offset = offset;
    worker->effort.traversed = (double)traversed;
    worker->effort.cpu_share =
        (seconds_by(CLOCK_THREAD_CPUTIME_ID) - cpu_before) / fmax(1e-9, seconds_now() - start);
}

static void *work(void *context)
{
    struct worker *worker = context;
    struct team *team = worker->team;

    if (team->overrides_policy)
        syscall(SYS_set_mempolicy, MPOL_LOCAL, NULL, 0);
    worker->error = make_arrays(&worker->arrays, team->size) ? 0 : errno;
    worker->placement = worker->error ? ARRAYS_ANYWHERE : placement_of(worker->arrays.at[0]);
    for (;;) {
        sem_post(&team->done);
        wait_for(&worker->go);
        if (!team->loop)
            break;
        run_loop(worker);
    }
    if (worker->error == 0)
        munmap(worker->arrays.at[0], N_ARRAYS * team->size);
    return NULL;
}

/* Returns 0 or an error number. */
static int start_worker(struct worker *worker, size_t cpu)
{
    const size_t size = CPU_ALLOC_SIZE(cpu + 1);
    cpu_set_t *only = allocate(size);
    pthread_attr_t attributes;

    sem_init(&worker->go, 0, 0);
    CPU_SET_S(cpu, size, only);
    pthread_attr_init(&attributes);

    int error = pthread_attr_setaffinity_np(&attributes, size, only);

    if (error == 0)
        error = pthread_create(&worker->thread, &attributes, work, worker);
    pthread_attr_destroy(&attributes);
    free(only);
    return error;
}

static void wait_for_all(struct team *team)
{
    for (size_t i = 0; i < team->n_workers; i++)
        wait_for(&team->done);
}

static void release_all(struct team *team, const struct loop *loop)
{
    team->loop = loop;
    for (size_t i = 0; i < team->n_workers; i++)
        sem_post(&team->workers[i].go);
}

bool team_start(struct team *team, const int *cpus, size_t n)
{
    team->workers = allocate(n * sizeof(*team->workers));
    sem_init(&team->done, 0, 0);
    for (size_t i = 0; i < n; i++) {
        team->workers[i].team = team;

        const int error = start_worker(&team->workers[i], (size_t)cpus[i]);

        if (error != 0) {
            memctl_reason_set_errno(error, "cannot start a thread on CPU %d", cpus[i]);
            return false;
        }
        team->n_workers++;
    }
    wait_for_all(team);
    for (size_t i = 0; i < n; i++)
        if (team->workers[i].error != 0) {
            memctl_reason_set_errno(team->workers[i].error, "cannot allocate arrays of %zu KiB",
                                    team->size >> 10);
            return false;
        }
    return true;
}

enum placement team_placement(const struct team *team, size_t thread)
{
    return team->workers[thread].placement;
}

struct effort team_run(struct team *team, const struct loop *loop, double seconds)
{
    struct effort sum = {0, 0};

    atomic_store(&team->is_time_up, seconds <= 0);
    release_all(team, loop);
    memctl_sleep((uint64_t)(seconds * 1e9));
    atomic_store(&team->is_time_up, true);
    wait_for_all(team);
    for (size_t i = 0; i < team->n_workers; i++) {
        sum.traversed += team->workers[i].effort.traversed;
        sum.cpu_share += team->workers[i].effort.cpu_share / (double)team->n_workers;
    }
    return sum;
}

void team_end(struct team *team)
{
    release_all(team, NULL);
    for (size_t i = 0; i < team->n_workers; i++)
        pthread_join(team->workers[i].thread, NULL);
    free(team->workers);
}
