/* SPDX-License-Identifier: BSD-3-Clause */
#include "peak/team.h"

#include <errno.h>
#include <linux/mempolicy.h>
#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "common/message.h"

struct worker {
    struct team *team;
    pthread_t thread;
    sem_t go;
    int error; /* errno, if it has no arrays */
    bool is_local;
    struct arrays arrays;
    size_t offset; /* a run goes on where the last one stopped, which the caches hold least of */
    uint64_t passed;
};

static void wait_for(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0 && errno == EINTR)
        continue;
}

static void run_loop(struct worker *worker)
{
    const struct team *team = worker->team;
    size_t offset = worker->offset;
    uint64_t passed = 0;

    for (; passed < team->size || !atomic_load(&team->is_time_up); passed += TEAM_CHUNK) {
        struct arrays chunk = {.size = TEAM_CHUNK};

        for (size_t i = 0; i < N_ARRAYS; i++)
            chunk.at[i] = (char *)worker->arrays.at[i] + offset;
        team->loop->pass(&chunk);
        offset = (offset + TEAM_CHUNK) % team->size;
    }
    worker->offset = offset;
    worker->passed = passed;
}

static void *work(void *context)
{
    struct worker *worker = context;
    struct team *team = worker->team;

    /* This undoes a policy such as numactl's.  If it fails, arrays_are_local tells. */
    syscall(SYS_set_mempolicy, MPOL_LOCAL, NULL, 0);
    worker->error = arrays_make(&worker->arrays, team->size) ? 0 : errno;
    worker->is_local = worker->error == 0 && arrays_are_local(&worker->arrays);
    for (;;) {
        sem_post(&team->done);
        wait_for(&worker->go);
        if (!team->loop)
            break;
        run_loop(worker);
    }
    if (worker->error == 0)
        arrays_free(&worker->arrays);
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

int team_start(struct team *team, const struct cores *cores, size_t size)
{
    team->size = size;
    team->workers = allocate(cores->n * sizeof(*team->workers));
    sem_init(&team->done, 0, 0);
    for (size_t i = 0; i < cores->n; i++) {
        team->workers[i].team = team;

        const int error = start_worker(&team->workers[i], (size_t)cores->cpus[i]);

        if (error != 0)
            return FAIL(EXIT_NO, "cannot start a thread on CPU %d: %s", cores->cpus[i],
                        strerror(error));
        team->n_workers++;
    }
    wait_for_all(team);
    for (size_t i = 0; i < team->n_workers; i++) {
        if (team->workers[i].error != 0)
            return FAIL(EXIT_NO, "cannot allocate the arrays: %s; choose a smaller --size",
                        strerror(team->workers[i].error));
        team->n_far += !team->workers[i].is_local;
    }
    return EXIT_YES;
}

double team_run(struct team *team, const struct loop *loop, double seconds)
{
    double passed = 0;

    atomic_store(&team->is_time_up, false);
    release_all(team, loop);
    memctl_sleep((uint64_t)(seconds * 1e9));
    atomic_store(&team->is_time_up, true);
    wait_for_all(team);
    for (size_t i = 0; i < team->n_workers; i++)
        passed += (double)team->workers[i].passed;
    return passed;
}

void team_end(struct team *team)
{
    release_all(team, NULL);
    for (size_t i = 0; i < team->n_workers; i++)
        pthread_join(team->workers[i].thread, NULL);
    free(team->workers);
}
