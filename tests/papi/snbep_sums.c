/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * snbep_sums MASK...: in a Sandy Bridge-EP guest with those channels on each socket, traffic that
 * differs on every channel comes back exactly, in total, per socket and per channel.
 */
#include "eventset.h"
#include "lab.h"
#include "tap.h"

enum {
    CHANNELS = 4,
    CPUS_PER_SOCKET = 2,
    MAX_SOCKETS = 8,
    MAX_EVENTS = 256
};

static int n_sockets;
static unsigned long masks[MAX_SOCKETS];

static int set;
static int n_events;
static long long expected[MAX_EVENTS];

static long long reads_of(int socket, int channel)
{
    return 1000003LL * (socket + 1) + 10007LL * channel * channel;
}

static long long writes_of(int socket, int channel)
{
    return 30011LL * (channel + 1) + 701LL * socket;
}

static long long sum(long long (*traffic)(int, int), int socket, int channel)
{
    long long total = 0;

    for (int s = 0; s < n_sockets; s++)
        for (int c = 0; c < CHANNELS; c++)
            if (masks[s] >> c & 1 && (socket == LAB_ALL || socket == s) &&
                (channel == LAB_ALL || channel == c))
                total += traffic(s, c);
    return total;
}

/* An event that should count nothing has no box, and must be refused. */
static void expect(long long value, const char *event, int socket, int channel)
{
    char name[128];
    int length = snprintf(name, sizeof(name), "%s", event);

    if (socket != LAB_ALL)
        length += snprintf(name + length, sizeof(name) - length, ":socket=%d", socket);
    if (channel != LAB_ALL)
        snprintf(name + length, sizeof(name) - length, ":channel=%d", channel);
    if (value != 0) {
        EVENTSET_MUST(eventset_add(set, "%s", name));
        expected[n_events++] = value;
        return;
    }
    tap_is_int(eventset_add(set, "%s", name), PAPI_EATTR, "%s is absent", name);
    tap_contains(papi_memctl_last_error(), "choose from 0", "and the reason gives the choices");
}

static void add_events(void)
{
    const long long all = sum(reads_of, LAB_ALL, LAB_ALL) + sum(writes_of, LAB_ALL, LAB_ALL);
    const int last = n_sockets - 1;
    char name[64];

    for (int socket = LAB_ALL; socket < n_sockets; socket++)
        for (int channel = LAB_ALL; channel < CHANNELS; channel++) {
            expect(64 * sum(reads_of, socket, channel), "READ_BYTES", socket, channel);
            expect(sum(writes_of, socket, channel), "WRITES", socket, channel);
        }
    expect(0, "READS", n_sockets, LAB_ALL);
    expect(64 * all, "TOTAL_BYTES", LAB_ALL, LAB_ALL);
    expect(all, "UNC_M_CAS_COUNT", LAB_ALL, LAB_ALL);
    expect(4 * all, "UNC_M_CLOCKTICKS", LAB_ALL, LAB_ALL);
    expect(sum(reads_of, LAB_ALL, LAB_ALL), "uncore_imc/cas_count_read/", LAB_ALL, LAB_ALL);
    expect(sum(reads_of, LAB_ALL, LAB_ALL), "uncore_imc/event=4,umask=0x11/", LAB_ALL, LAB_ALL);
    snprintf(name, sizeof(name), "snbep_unc_imc1::UNC_M_CAS_COUNT:WR:cpu=%d",
             last * CPUS_PER_SOCKET + 1);
    expect(sum(writes_of, last, 1), name, LAB_ALL, LAB_ALL);
}

static void measure(const char *what)
{
    long long values[MAX_EVENTS];
    int codes[MAX_EVENTS];
    int n = n_events;
    int n_wrong = 0;

    EVENTSET_MUST(PAPI_start(set));
    for (int s = 0; s < n_sockets; s++)
        for (int c = 0; c < CHANNELS; c++)
            lab_ctl("traffic %lld %lld %d %d", reads_of(s, c), writes_of(s, c), s, c);
    EVENTSET_MUST(PAPI_stop(set, values));
    EVENTSET_MUST(PAPI_list_events(set, codes, &n));
    for (int i = 0; i < n_events; i++)
        if (values[i] != expected[i]) {
            char name[PAPI_MAX_STR_LEN];

            PAPI_event_code_to_name(codes[i], name);
            tap_note("%s is %lld, not %lld", name, values[i], expected[i]);
            n_wrong++;
        }
    tap_is_int(n_wrong, 0, "all %d events are exact %s", n_events, what);
}

int main(int argc, char **argv)
{
    for (; n_sockets < argc - 1 && n_sockets < MAX_SOCKETS; n_sockets++)
        masks[n_sockets] = strtoul(argv[n_sockets + 1], NULL, 0);
    eventset_init();
    set = eventset_new();
    EVENTSET_MUST(PAPI_query_named_event("memctl:::READS"));
    tap_is_str(papi_memctl_last_error(), "", "discovery leaves no reason behind");
    add_events();
    measure("at first");
    lab_ctl("traffic 999 999");
    measure("after traffic while the set was stopped");
    for (int counter = 0; counter <= 4; counter++)
        lab_ctl("set -1 -1 %d %lld", counter, (1LL << 48) - 1000);
    measure("across a 48-bit wrap");
    eventset_free(set);
    PAPI_shutdown();
    return tap_done();
}
