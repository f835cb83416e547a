/* SPDX-License-Identifier: BSD-3-Clause */
/* Sets beside each other, beside other users and across a fork; and the options of a set. */
#include <sched.h>

#include "lab_sets.h"

static long long count_of(int set, int reads)
{
    long long values[4];

    MUST(PAPI_start(set));
    lab_ctl("traffic %d 0", reads);
    MUST(PAPI_stop(set, values));
    return values[0];
}

static void conflicting_sets_take_turns(void)
{
    const int bytes = new_set(BYTES);
    const int others = new_set(FOUR_OTHERS);

    for (int reads = 1; reads <= 2; reads++) {
        tap_is_int(count_of(bytes, reads), reads * BOXES * LINE_BYTES, "a set counts");
        tap_is_int(count_of(others, reads), reads * BOXES, "then one that conflicts with it");
    }
    eventset_free(bytes);
    eventset_free(others);
}

/* ---- :once and :socket=local ---- */

static void the_launcher_names_the_first_rank(void)
{
    static const char *const launchers[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                            "MV2_COMM_WORLD_LOCAL_RANK",  "PALS_LOCAL_RANKID",
                                            "JSM_NAMESPACE_LOCAL_RANK",   "FLUX_TASK_LOCAL_ID"};
    const int set = new_set("READS:once");

    tap_is_int(count_of(set, 5), 5 * BOXES, "without a launcher, the process is first");
    for (size_t i = 0; i < sizeof launchers / sizeof launchers[0]; i++) {
        setenv("SLURM_LOCALID", "3", 1);
        setenv(launchers[i], "0", 1);
        tap_is_int(count_of(set, 5), 5 * BOXES, "%s=0 counts, whatever Slurm says", launchers[i]);
        setenv("SLURM_LOCALID", "0", 1);
        setenv(launchers[i], "1", 1);
        tap_is_int(count_of(set, 5), 0, "%s=1 reads 0", launchers[i]);
        unsetenv(launchers[i]);
    }
    tap_is_int(count_of(set, 5), 5 * BOXES, "SLURM_LOCALID=0 alone counts");
    setenv("SLURM_LOCALID", "first", 1);
    is_refusal(PAPI_start(set), PAPI_EINVAL, "SLURM_LOCALID",
               "a rank that is no number is refused");
    setenv("SLURM_LOCALID", "2", 1);
    MUST(PAPI_start(set));
    lab_ctl("traffic 5 0");
    tap_is_int(running_counters(), 0, "a later rank holds no counter");
    tap_is_int(finish(set), 0, "and reads 0");
    unsetenv("SLURM_LOCALID");
}

static void once_belongs_to_the_first_set_until_it_stops(void)
{
    const int first = started(attached_set(0, "READS:once"));
    const int second = started(attached_set(1, "READS:once WRITES"));
    const int elsewhere = started(attached_set(CPUS_PER_SOCKET, "READS:once"));
    long long values[2];

    earn_time_to_lose();
    lab_ctl("traffic 5 3");
    tap_is_int(finish(first), 5 * CHANNELS, "the first set counts");
    tap_is_int(finish(elsewhere), 5 * CHANNELS, "so does the first on another socket");
    lab_ctl("traffic 5 3");
    MUST(PAPI_stop(second, values));
    tap_is_int(values[0], 0, "a second reads 0, even after the first has stopped");
    tap_is_int(values[1], 6 * CHANNELS, "but counts its other events");
    tap_is_int(count_of(second, 7), 7 * CHANNELS, "at its next start it is the first");
    eventset_free(second);
}

static void move_to(int cpu)
{
    cpu_set_t cpus;

    CPU_ZERO(&cpus);
    CPU_SET(cpu, &cpus);
    MUST(sched_setaffinity(0, sizeof cpus, &cpus));
}

static void local_is_the_socket_at_start(void)
{
    const int set = new_set("READS:socket=local");
    long long value = 0;

    for (int socket = 0; socket < 2; socket++) {
        move_to(socket * CPUS_PER_SOCKET + 1);
        MUST(PAPI_start(set));
        move_to((1 - socket) * CPUS_PER_SOCKET);
        lab_ctl("traffic 10 0 %d -1", socket);
        lab_ctl("traffic 1 0 %d -1", 1 - socket);
        MUST(PAPI_stop(set, &value));
        tap_is_int(value, 10 * CHANNELS, "local stays socket %d when the thread moves", socket);
    }
    is_refusal(add_events(set, "WRITES:socket=local:once"), PAPI_EATTR, "once",
               ":once is refused with :socket=local");
    eventset_free(set);
}

/* ---- Other users ---- */

static bool has_written(const char *box)
{
    FILE *log = fopen("/proc/mcsim/log", "r");
    char line[128];
    bool found = false;

    if (!log)
        lab_abort("/proc/mcsim/log");
    while (fgets(line, sizeof line, log))
        found |= strncmp(line, box, strlen(box)) == 0;
    fclose(log);
    return found;
}

static void a_failed_start_disturbs_nobody(void)
{
    const int descriptors = open_descriptors();
    const int set = new_set("READS:once WRITES");
    const struct rival rival = enabled(open_rival(0, 2, 3));

    lab_ctl("clear");
    is_refusal(PAPI_start(set), PAPI_ECNFLCT,
               "channel 2 of socket 0, another process has pinned the counters",
               "a start fails if one box is taken, and says which");
    tap_contains(papi_memctl_last_error(), "papi_memctld", "the remedy names the broker");
    tap_is_int(running_counters(), 3, "it leaves no counter running");
    tap_is_int(open_descriptors(), descriptors + 3, "and no descriptor open");
    tap_ok(has_written("s0 b1") && !has_written("s0 b3") && !has_written("s1"),
           "it has not touched the boxes after that one");
    lab_ctl("traffic 9 0");
    tap_is_int(close_rival(rival), 9, "the other user has lost nothing");
    tap_is_int(count_of(set, 4), 4 * BOXES, "the set starts once the counters are free");
    eventset_free(set);
}

static void a_restart_evicts_nobody(void)
{
    const int set = new_set(BYTES);

    count_of(set, 1);

    const struct rival rival = enabled(open_rival(1, 3, COUNTERS));

    is_refusal(PAPI_start(set), PAPI_ECNFLCT, "pinned",
               "a restart is refused after another user has started");
    lab_ctl("traffic 9 0");
    tap_is_int(close_rival(rival), 9, "and whoever took the counters keeps them");
    eventset_free(set);
}

/* Returns once it is counting; pclose ends it. */
static FILE *run_perf_stat(const char *events)
{
    char command[512];

    snprintf(
        command, sizeof command,
        "perf stat -a -o /dev/null -e %s -- sh -c 'while echo; do sleep 0.1; done' 2>/dev/null",
        events);

    FILE *perf = popen(command, "r"); /* NOLINT(cert-env33-c): a fixed command */

    MUST(perf && fgetc(perf) == '\n' ? PAPI_OK : PAPI_EMISC);
    return perf;
}

static void perf_stat_fits_beside(void)
{
    const int set = started(new_set(BYTES));

    lab_ctl("traffic 100 0");

    FILE *perf = run_perf_stat("uncore_imc/cas_count_read/,uncore_imc/cas_count_write/");

    tap_is_int(running_counters(), 4 * BOXES, "perf stat counts beside a set");
    lab_ctl("traffic 20 0");
    pclose(perf);
    earn_time_to_lose();
    lab_ctl("traffic 3 0");
    tap_is_int(finish(set), 123 * BOXES * LINE_BYTES, "whose count is exact");
}

static void perf_stat_wants_every_counter(void)
{
    const int earlier = started(attached_set(0, "READS WRITES"));
    FILE *perf = run_perf_stat("uncore_imc/event=0x10/,uncore_imc/event=0x20/,"
                               "uncore_imc/event=0x11/,uncore_imc/event=0x21/");
    const int later = started(attached_set(CPUS_PER_SOCKET, "READS WRITES"));
    const struct lab_totals before = lab_totals(0, LAB_ALL);

    lab_ctl("rate 10 3");
    sleep_ms(1000);
    earn_time_to_lose();
    lab_ctl("reset");

    const double reads = (double)(lab_totals(0, LAB_ALL).reads - before.reads);
    const double shares[] = {(double)finish(earlier) / reads, (double)finish(later) / reads};

    /* The driver freezes a box while it rotates, and a busy host may hold QEMU up just then. */
    for (int i = 0; i < 2; i++)
        tap_ok(shares[i] > 0.8 && shares[i] < 1.01,
               "a set started %s a greedy perf stat has all traffic (%.3f)", i ? "after" : "before",
               shares[i]);
    pclose(perf);
}

/* ---- Fork ---- */

static void child_reads(int set)
{
    long long values[2];

    MUST(PAPI_read(set, values));
    MUST(values[0] == 10 * BOXES * LINE_BYTES ? PAPI_OK : PAPI_EMISC);
    MUST(PAPI_reset(set));
}

static void child_restarts(int set)
{
    MUST(PAPI_stop(set, NULL));
    MUST(PAPI_start(set));
    finish(set);
}

static void child_shuts_down(int set)
{
    (void)set;
    PAPI_shutdown();
}

static void child_counts_anew(int set)
{
    (void)set;
    init_papi();
    finish(started(new_set(BYTES)));
    MUST(PAPI_start(new_set(FOUR_OTHERS)) == PAPI_ECNFLCT ? PAPI_OK : PAPI_EMISC);
    PAPI_shutdown();
}

static void child_uses_an_old_code(int set)
{
    int codes[2];
    int n = 2;

    MUST(PAPI_list_events(set, codes, &n));
    init_papi();
    new_set("ELAPSED_NS UNC_M_ACT_COUNT UNC_M_RPQ_INSERTS");
    MUST(PAPI_add_event(eventset_new(), codes[0]) == PAPI_ENOEVNT ? PAPI_OK : PAPI_EMISC);
}

static void child_exits(int set)
{
    (void)set;
}

static void child_execs(int set)
{
    (void)set;
    MUST(next_counter_descriptor(-1) >= 0 ? PAPI_OK : PAPI_EMISC);
    execl("/proc/self/exe", "sharing_sets", "--has-no-counter", NULL);
    lab_abort("exec");
}

static void parent_outlives(void (*act)(int set), const char *action)
{
    const int set = started(new_set(BYTES));

    lab_ctl("traffic 10 0");

    const pid_t child = fork();

    if (child == 0) {
        act(set);
        exit(EXIT_SUCCESS);
    }
    tap_is_int(exit_status(child), 0, "a child %s", action);
    lab_ctl("traffic 7 0");
    tap_is_int(finish(set), 17 * BOXES * LINE_BYTES, "and the parent's count is whole");
}

static void child_outlives(void)
{
    const int set = started(new_set("READS:once"));
    long long value = 0;
    int gate[2];

    MUST(pipe(gate));

    const pid_t child = fork();

    if (child == 0) {
        close(gate[1]);
        MUST((int)read(gate[0], &value, 1));
        sleep_ms(5);
        MUST(PAPI_read(set, &value) == PAPI_ECLOST ? PAPI_OK : PAPI_EMISC);
        MUST(strstr(papi_memctl_last_error(), "parent") ? PAPI_OK : PAPI_EMISC);
        init_papi();
        _exit(count_of(new_set("READS:once"), 1) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    finish(set);
    tap_is_int(running_counters(), 0, "a child's descriptors do not keep the counters busy");
    close(gate[0]);
    close(gate[1]);
    tap_is_int(exit_status(child), 0, "its read then fails, and it is not first for :once");
}

static bool forks_in_free;
static int child_status = -1;

/* This takes the place of the C library's.  PAPI holds its lock while it frees a set. */
void free(void *ptr)
{
    extern void __libc_free(void *); /* NOLINT(bugprone-reserved-identifier,cert-dcl*) */

    if (forks_in_free) {
        forks_in_free = false;

        const pid_t child = fork();

        if (child == 0) {
            alarm(60);
            init_papi();
            _exit(EXIT_SUCCESS);
        }
        child_status = exit_status(child);
    }
    __libc_free(ptr);
}

static void a_fork_finds_papi_locked(void)
{
    int set = eventset_new();

    forks_in_free = true;
    MUST(PAPI_destroy_eventset(&set));
    tap_is_int(child_status, 0, "a child that was forked while PAPI held its lock can initialise");
}

/* ---- Options ---- */

static void never_called(int set, void *address, long long vector, void *context)
{
    (void)set, (void)address, (void)vector, (void)context;
    abort();
}

static void overflow_is_refused(void)
{
    static const char names[] = "READS WRITES READ_BYTES WRITE_BYTES TOTAL_BYTES ELAPSED_NS";
    int set = new_set(names);
    int codes[6];
    int n = 6;
    int n_refused = 0;

    MUST(PAPI_list_events(set, codes, &n));
    for (int i = 0; i < n; i++)
        n_refused += PAPI_overflow(set, codes[i], 1, 0, never_called) == PAPI_ENOSUPP;
    tap_is_int(n_refused, 6, "overflow is refused for every event");
    tap_contains(papi_memctl_last_error(), "timer", "with a remedy");
    MUST(PAPI_start(set));
    lab_ctl("traffic 2 0");
    tap_is_int(finish(set), 2 * BOXES, "and the set still counts");

    set = new_set("READS");
    MUST(PAPI_overflow(set, codes[0], 1, PAPI_OVERFLOW_FORCE_SW, never_called));
    is_refusal(PAPI_start(set), PAPI_ENOSUPP, "interrupt", "software overflow is refused at start");
    MUST(PAPI_overflow(set, codes[0], 0, PAPI_OVERFLOW_FORCE_SW, never_called));
    tap_is_int(count_of(set, 2), 2 * BOXES, "until it is turned off");
    eventset_free(set);
}

static void writing_and_attaching_are_refused(void)
{
    const int set = new_set("READS");
    long long values[16] = {0};

    tap_is_int(PAPI_attach(set, (unsigned long)getppid()), PAPI_ECMP,
               "attaching to a process is refused");
    MUST(PAPI_start(set));
    lab_ctl("traffic 2 0");
    is_refusal(PAPI_write(set, values), PAPI_ENOSUPP, "PAPI_reset", "so is PAPI_write");
    tap_ok(PAPI_set_multiplex(set) != PAPI_OK, "and multiplexing a set that runs");
    tap_is_int(finish(set), 2 * BOXES, "none of which changes the count");
}

static void uncore_options_are_accepted(void)
{
    const int set = attached_set(CPUS_PER_SOCKET + 1, "READS");
    PAPI_option_t system = {.granularity = {.eventset = set, .granularity = PAPI_GRN_SYS}};
    int n_accepted = 0;

    for (int domain = PAPI_DOM_MIN; domain <= PAPI_DOM_MAX; domain++) {
        PAPI_option_t option = {.domain = {.eventset = set, .domain = domain}};

        n_accepted += PAPI_set_opt(PAPI_DOMAIN, &option) == PAPI_OK;
    }
    tap_is_int(n_accepted, 15, "every domain is accepted");
    tap_is_int(PAPI_set_opt(PAPI_GRANUL, &system), PAPI_OK, "so is system granularity");
    MUST(PAPI_start(set));
    lab_ctl("traffic 10 0 1 -1");
    lab_ctl("traffic 1 0 0 -1");
    tap_is_int(finish(set), 10 * CHANNELS, "a set that is attached to a CPU counts its socket");
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "--has-no-counter") == 0)
        return next_counter_descriptor(-1) < 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    init_papi();
    conflicting_sets_take_turns();
    the_launcher_names_the_first_rank();
    once_belongs_to_the_first_set_until_it_stops();
    a_failed_start_disturbs_nobody();
    a_restart_evicts_nobody();
    perf_stat_fits_beside();
    perf_stat_wants_every_counter();
    parent_outlives(child_reads, "reads and resets the set");
    parent_outlives(child_restarts, "stops, starts and destroys it");
    parent_outlives(child_shuts_down, "shuts PAPI down");
    parent_outlives(child_counts_anew, "initialises PAPI and starts its own sets");
    parent_outlives(child_uses_an_old_code, "gets no other event for a code from before its init");
    parent_outlives(child_exits, "exits");
    parent_outlives(child_execs, "has no counter after exec");
    child_outlives();
    a_fork_finds_papi_locked();
    overflow_is_refused();
    writing_and_attaching_are_refused();
    uncore_options_are_accepted();
    local_is_the_socket_at_start();
    return tap_done();
}
