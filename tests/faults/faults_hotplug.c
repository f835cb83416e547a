/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Takes CPUs offline under running sets.  With --moves it also starts a set while the driver
 * refuses a box that is moving, which the newest kernel's no longer does.
 */
#include <asm/perf_regs.h>
#include <errno.h>

#include "provoked.h"

enum {
    READING_CPU = CPUS_PER_SOCKET /* of socket 1 */
};

static void set_online(int cpu, bool is_online)
{
    char path[64];

    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/online", cpu);

    const int fd = open(path, O_WRONLY);

    if (fd < 0 || write(fd, is_online ? "1" : "0", 1) != 1)
        lab_abort(path);
    close(fd);
}

static void another_cpu_goes_offline(void)
{
    const int set = started(new_set("READS WRITES"));

    lab_ctl("traffic 2 0");
    set_online(READING_CPU + 1, false);
    set_online(READING_CPU + 1, true);
    tap_is_int(finish(set), 2 * BOXES, "a CPU that does not read the counters may go offline");
}

/* The kernel stops each box for some milliseconds, and it then counts on another CPU. */
static void the_reading_cpu_goes_offline(int cpu, const char *names, long long n_boxes)
{
    const int set = started(new_set(names));

    lab_ctl("rate 10 3");
    MUST(settle(set));
    set_online(cpu, false);
    is_lost(set, "a CPU went offline", "the reading CPU goes offline");
    lab_ctl("reset");
    MUST(PAPI_reset(set));
    lab_ctl("traffic 6 1");
    tap_is_int(finish(set), 6 * n_boxes, "  after PAPI_reset another CPU reads %s", names);
    set_online(cpu, true);
}

/*
 * While the kernel moves a box to another CPU, it refuses to open it as if it were absent.  At
 * other times it refuses this event later, for its registers.  One that opened would wait for a
 * lock that the move holds, and so miss it.
 */
static bool await_the_move(pid_t mover)
{
    struct perf_event_attr attr = {.type = channel_type(0),
                                   .size = sizeof attr,
                                   .sample_type = PERF_SAMPLE_REGS_INTR,
                                   .sample_regs_intr = 3ULL << PERF_REG_X86_XMM0};
    siginfo_t info = {.si_pid = 0};

    while (waitid(P_PID, (id_t)mover, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && !info.si_pid)
        if (syscall(SYS_perf_event_open, &attr, -1, READING_CPU + 1, -1, 0) >= 0 ||
            errno != EOPNOTSUPP)
            return errno == EINVAL;
    return false;
}

static bool a_set_starts_during_the_move(void)
{
    /* Linux 6.12 moves an idle box at once, so another event keeps this one busy. */
    struct perf_event_attr attr = {.type = channel_type(0), .size = sizeof attr};
    const int other = (int)syscall(SYS_perf_event_open, &attr, -1, READING_CPU, -1, 0);
    const int set = new_set("READS:socket=1:channel=0");
    const pid_t mover = fork();

    if (mover == 0) {
        set_online(READING_CPU, false);
        _exit(EXIT_SUCCESS);
    }

    const bool is_moving = await_the_move(mover);
    const int code = is_moving ? PAPI_start(set) : PAPI_OK;

    MUST(exit_status(mover));
    lab_ctl("traffic 6 1");
    if (is_moving && tap_is_int(code, PAPI_OK, "a box that is changing CPUs is not absent"))
        tap_is_int(finish(set), 6, "  and it counts");
    else
        eventset_free(set);
    close(other);
    set_online(READING_CPU, true);
    set_online(READING_CPU + 1, false); /* hands the boxes back */
    set_online(READING_CPU + 1, true);
    return is_moving;
}

/* A brief move can be missed.  A start that meets it is judged, and never repeated.
 */
static void sets_start_during_hotplug(void)
{
    int n_tries = 1;

    while (n_tries < 20 && !a_set_starts_during_the_move())
        n_tries++;
    tap_ok(n_tries < 20, "  the move was met at try %d", n_tries);
}

static void a_socket_goes_offline(const char *names)
{
    const int set = started(new_set(names));
    long long values[4];

    lab_ctl("rate 10 3");
    set_online(READING_CPU + 1, false);
    set_online(READING_CPU, false);
    is_lost(set, "offline", "a whole socket goes offline");
    lab_ctl("reset");
    tap_is_int(PAPI_reset(set), PAPI_OK, "  PAPI_reset succeeds while it is away");
    lab_ctl("traffic 6 1");
    tap_is_int(PAPI_stop(set, values), PAPI_OK, "  and so does PAPI_stop");
    tap_ok(values[0] == -1 && values[1] == 6 * CHANNELS,
           "  with -1 for the sum, and the count of the other socket");
    is_refusal(PAPI_start(set), PAPI_ECLOST, "socket 1 has no CPU online", "  a start is refused");
    set_online(READING_CPU, true);
    set_online(READING_CPU + 1, true);
    MUST(PAPI_start(set));
    lab_ctl("traffic 6 1");
    tap_is_int(finish(set), 6 * BOXES, "  until the socket is back");
}

int main(int argc, char **argv)
{
    const int descriptors = open_descriptors();

    init_papi();
    another_cpu_goes_offline();
    if (argc > 1 && strcmp(argv[1], "--moves") == 0)
        sets_start_during_hotplug();
    the_reading_cpu_goes_offline(READING_CPU, "READS WRITES", BOXES);
    the_reading_cpu_goes_offline(READING_CPU + 1, "READS:socket=1:channel=2", 1);
    a_socket_goes_offline("READS READS:socket=0");
    a_socket_goes_offline("READS READS:socket=0 WRITES");
    PAPI_shutdown();
    tap_is_int(running_counters(), 0, "no counter is left running");
    tap_is_int(open_descriptors(), descriptors, "and no descriptor open");
    return tap_done();
}
