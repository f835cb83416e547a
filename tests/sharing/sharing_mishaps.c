/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Counting among what else happens on a node: other users, limits, and programs that tidy up.  It
 * starts as root, in a guest at perf_event_paranoid 0.
 * usage: sharing_mishaps SCENARIO
 */
#include <sched.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/shm.h>

#include "jobs.h"

/* ---- On any route ---- */

/* Each of these events takes one of four counters. */
static void multiplexed_beside_pinned(void)
{
    struct job pinned = launch(ALICE, BYTES, 0);
    struct job small = launch(ALICE, "UNC_M_ACT_COUNT:ALL", MULTIPLEXED);
    struct job large =
        launch(ALICE, "UNC_M_PRE_COUNT:ALL UNC_M_PRE_COUNT:RD UNC_M_PRE_COUNT:WR", MULTIPLEXED);

    expect_ok(&pinned, START, "a pinned set starts");
    expect_ok(&small, START, "a multiplexed set starts beside it if there is room");
    expect_failure(&large, START, PAPI_ECNFLCT, "collides on the 4 counters",
                   "and is refused if it would starve");
    tap_ok(is_exact(&pinned, STOP), "the pinned set is exact");
    tap_ok(call(&small, STOP).values[0] > 0, "and the multiplexed one has counted");
    expect_ok(&large, START, "the larger one starts alone");
    expect_failure(&pinned, START, PAPI_ECNFLCT, "would starve a multiplexed one",
                   "and then the pinned set is refused");
}

static void *start_in_thread(void *code)
{
    const int set = multiplexed_set("UNC_M_ACT_COUNT:ALL");

    *(int *)code = PAPI_start(set);
    return NULL;
}

static void multiplexed_in_one_process(void)
{
    pthread_t thread;
    int code = PAPI_EBUG;

    init_papi();
    started(new_set(BYTES));
    pthread_create(&thread, NULL, start_in_thread, &code);
    pthread_join(thread, NULL);
    tap_is_int(code, PAPI_OK, "so it is for two threads of one process");
}

static void older_group_stops(void)
{
    struct job opener = launch(ALICE, "READ_BYTES", 0);
    struct job borrower = launch(ALICE, BYTES, 0);

    expect_ok(&opener, START, "a process starts");
    sleep(2);
    expect_ok(&borrower, START, "later another borrows its counter, and opens a second");
    tap_ok(is_exact(&borrower, READ), "and is exact");
    MUST(call(&borrower, SETTLE).code);
    MUST(call(&opener, DISABLE).code);
    usleep(50000);
    expect_failure(&borrower, READ, PAPI_ECLOST, "prctl", "it notices when the older one stops");
    expect_ok(&borrower, RESET, "a reset follows");
    tap_ok(is_exact(&borrower, STOP), "and mends the set");
}

static void *start_reads(void *unused)
{
    started(new_set("READ_BYTES"));
    return unused;
}

static void part_of_a_lease(void)
{
    struct job bob = launch(BOB, "UNC_M_PRE_COUNT:RD:socket=1 UNC_M_PRE_COUNT:WR:socket=1", 0);
    pthread_t thread;

    init_papi();

    const int all = new_set("UNC_M_ACT_COUNT:ALL UNC_M_PRE_COUNT:ALL " BYTES);
    const int half = new_set("UNC_M_ACT_COUNT:ALL:socket=0 UNC_M_PRE_COUNT:ALL:socket=0 "
                             "READ_BYTES:socket=0 WRITE_BYTES:socket=0");
    long long values[4];

    MUST(PAPI_stop(started(all), values));
    started(half);
    expect_ok(&bob, START, "a set that follows a larger one leaves the rest of its counters free");
    MUST(call(&bob, STOP).code);
    MUST(PAPI_stop(half, values));
    started(all);
    pthread_create(&thread, NULL, start_reads, NULL);
    pthread_join(thread, NULL);
    MUST(PAPI_stop(all, values));
    expect_ok(&bob, START, "and so does a thread that outlasts one");
}

static void closed_descriptors(void)
{
    enum {
        FILES = 400
    };
    int files[FILES];
    long long values[2];
    int n_touched = 0;

    init_papi();

    const int set = started(new_set(BYTES));

    closefrom(3);
    for (int i = 0; i < FILES; i++)
        files[i] = open("/proc/self/exe", O_RDONLY);
    is_refusal(PAPI_read(set, values), PAPI_ECLOST, "closed", "a read fails after closefrom");
    MUST(PAPI_reset(set));
    lab_ctl("traffic 8 0");
    tap_ok(finish(set) > 0, "the set counts again after a reset");
    PAPI_shutdown();
    for (int i = 0; i < FILES; i++)
        n_touched += lseek(files[i], 0, SEEK_CUR) != 0;
    tap_is_int(n_touched, 0, "none of %d files under the old numbers is read or closed", FILES);
}

/* ---- Without a broker, where reads and writes fill every counter ---- */

static void restarts(void)
{
    struct job restarter = launch(ALICE, BYTES, 0);
    struct job bob = launch(BOB, BYTES, 0);
    int n_exact = 0;
    int n_refused = 0;

    for (int i = 0; i < 8; i++) {
        MUST(call(&restarter, START).code);
        MUST(call(&restarter, STOP).code);
        MUST(call(&bob, START).code);
        n_refused += call(&restarter, START).code == PAPI_ECNFLCT;
        n_exact += is_exact(&bob, STOP);
    }
    tap_is_int(n_exact, 8, "a user's quick restarts evict nobody");
    tap_is_int(n_refused, 8, "and are refused while another user counts");
}

static void stopped_ranks(void)
{
    enum {
        RANKS = 14
    };
    struct job ranks[RANKS + 2];

    setrlimit(RLIMIT_NOFILE, &(struct rlimit){1024, 1024});
    for (int i = 0; i < RANKS + 2; i++)
        ranks[i] = launch(ALICE, BYTES, 0);
    for (int i = 0; i < RANKS; i++) {
        MUST(call(&ranks[i], START).code);
        MUST(call(&ranks[i], STOP).code);
    }
    expect_ok(&ranks[RANKS], START, "after 14 ranks have stopped their sets, another starts");
    expect_ok(&ranks[RANKS + 1], START, "and so does a second");
    tap_ok(is_exact(&ranks[RANKS], STOP) && is_exact(&ranks[RANKS + 1], STOP), "both are exact");
}

static bool two_share(struct job *first)
{
    struct job second = launch(ALICE, BYTES, 0);
    const bool shares = call(first, START).code == PAPI_OK &&
                        call(&second, START).code == PAPI_OK && is_exact(first, STOP) &&
                        is_exact(&second, STOP);

    end(&second);
    return shares;
}

/* Removes Alice's registry, and returns its key and size. */
static struct shmid_ds remove_registry(void)
{
    struct shm_info all;
    struct shmid_ds found = {.shm_segsz = 0};

    for (int i = shmctl(0, SHM_INFO, (struct shmid_ds *)&all); i >= 0; i--) {
        struct shmid_ds status;
        const int id = shmctl(i, SHM_STAT, &status);

        if (id >= 0 && status.shm_perm.uid == ALICE && status.shm_perm.__key != IPC_PRIVATE &&
            shmctl(id, IPC_RMID, NULL) == 0)
            found = status;
    }
    return found;
}

static void registry(void)
{
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){500 * 1024UL, RLIM_INFINITY});
    MUST(unshare(CLONE_NEWNS));
    MUST(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
    MUST(mount("none", "/dev/shm", "tmpfs", MS_RDONLY, NULL));

    struct job alice = launch(ALICE, BYTES, 0);
    struct job second = launch(ALICE, BYTES, 0);

    tap_ok(two_share(&alice), "processes share under 'ulimit -f 500', with a read-only /dev/shm");
    expect_ok(&alice, START, "a set starts");

    const struct shmid_ds removed = remove_registry();

    tap_ok(removed.shm_segsz > 0 && is_exact(&alice, STOP), "and outlives its registry");
    tap_ok(two_share(&alice), "the next start shares again");
    remove_registry();
    MUST(shmget(removed.shm_perm.__key, removed.shm_segsz, IPC_CREAT | 0666) >= 0 ? PAPI_OK
                                                                                  : PAPI_ESYS);
    expect_ok(&alice, START, "a set starts though the registry's key is another user's");
    expect_failure(&second, START, PAPI_ECNFLCT, "is not this user's alone",
                   "but cannot be shared");
}

static void change_of_user(void)
{
    struct job first = launch(0, BYTES, 0);
    struct job second = launch(0, BYTES, 0);
    long long values[2];

    init_papi();

    const int set = new_set(BYTES);

    MUST(PAPI_stop(started(set), values));
    expect_ok(&first, START, "root starts");
    MUST(seteuid(ALICE));
    tap_is_int(PAPI_start(set), PAPI_ECNFLCT, "a process that was root's does not share with it");
    MUST(seteuid(0));
    expect_ok(&second, START, "and root's next process still does");
}

static void true_holder(void)
{
    struct job opener = launch(ALICE, BYTES, 0);
    struct job borrower = launch(ALICE, "READ_BYTES", 0);
    struct job other = launch(ALICE, "UNC_M_ACT_COUNT:ALL", 0);
    char holder[64];

    expect_ok(&opener, START, "a process starts");
    expect_ok(&borrower, START, "another borrows half of its counters");
    end(&opener);
    snprintf(holder, sizeof holder, "process %d", borrower.pid);
    expect_failure(&other, START, PAPI_ECNFLCT, holder, "and is named for keeping them all");
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {
        {"multiplexed", multiplexed_beside_pinned},
        {"threads", multiplexed_in_one_process},
        {"closed", closed_descriptors},
        {"restarts", restarts},
        {"stopped", stopped_ranks},
        {"registry", registry},
        {"older", older_group_stops},
        {"part", part_of_a_lease},
        {"setuid", change_of_user},
        {"holder", true_holder},
    };

    for (size_t i = 0; argc == 2 && i < sizeof scenarios / sizeof scenarios[0]; i++)
        if (strcmp(argv[1], scenarios[i].name) == 0)
            scenarios[i].run();
    return tap_done();
}
