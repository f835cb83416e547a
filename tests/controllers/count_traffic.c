/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * count_traffic COMMAND... -- EVENT... [-- EVENT...]
 * Counts each group of events as one set while the lab's model carries out the commands, of which
 * a number stands for a sleep of so many seconds.  Prints each event, a tab, and its value or the
 * reason why it was refused.  With END_PARENT set, it ends its parent between the adds and the
 * start, so that a perf that runs it has the counters only during its first use of memctl.
 */
#include <ctype.h>
#include <signal.h>
#include <unistd.h>

#include "eventset.h"
#include "lab.h"

enum {
    MAX_EVENTS = 512
};

static int length_of_group(char *const *words)
{
    int n = 0;

    while (words[n] && strcmp(words[n], "--") != 0)
        n++;
    return n;
}

static void end_parent(void)
{
    const pid_t parent = getppid();

    kill(parent, SIGKILL);
    while (getppid() == parent)
        usleep(1000);
}

static void count(char *const *commands, char *const *events)
{
    const int set = eventset_new();
    const char *added[MAX_EVENTS];
    long long values[MAX_EVENTS];
    int n_added = 0;

    for (int i = 0; i < length_of_group(events); i++)
        if (eventset_add(set, "%s", events[i]) == PAPI_OK)
            added[n_added++] = events[i];
        else
            printf("%s\t%s\n", events[i], papi_memctl_last_error());
    if (n_added == 0)
        return;
    if (getenv("END_PARENT"))
        end_parent();
    if (PAPI_start(set) != PAPI_OK) {
        for (int i = 0; i < n_added; i++)
            printf("%s\t%s\n", added[i], papi_memctl_last_error());
        return;
    }
    for (int i = 0; i < length_of_group(commands); i++)
        if (isdigit((unsigned char)commands[i][0]))
            sleep((unsigned int)strtoul(commands[i], NULL, 10));
        else
            lab_ctl("%s", commands[i]);
    EVENTSET_MUST(PAPI_stop(set, values));
    for (int i = 0; i < n_added; i++)
        printf("%s\t%lld\n", added[i], values[i]);
    eventset_free(set);
}

int main(int argc, char **argv)
{
    eventset_init();
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], "--") == 0)
            count(argv + 1, argv + i + 1);
    PAPI_shutdown();
    return EXIT_SUCCESS;
}
