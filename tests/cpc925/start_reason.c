/* SPDX-License-Identifier: BSD-3-Clause */
/* Starts and stops the event that is named, and prints "started" or why not. */
#include "eventset.h"

int main(int argc, char **argv)
{
    long long value = 0;

    eventset_init();

    const int set = eventset_new();

    EVENTSET_MUST(eventset_add(set, "%s", argc == 2 ? argv[1] : ""));

    const int code = PAPI_start(set);

    if (code != PAPI_OK) {
        printf("%s: %s\n", PAPI_strerror(code), papi_memctl_last_error());
        return EXIT_FAILURE;
    }
    EVENTSET_MUST(PAPI_stop(set, &value));
    puts("started");
    return EXIT_SUCCESS;
}
