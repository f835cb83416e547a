/* SPDX-License-Identifier: BSD-3-Clause */
/* Says what a program's first add and start lead to: a count, or the code and the reason. */
#include "lab_sets.h"

int main(void)
{
    init_papi();

    const int set = eventset_new();
    const int code = add_events(set, "READS");

    if (code != PAPI_OK) {
        printf("%s: %s\n", code == PAPI_EPERM ? "denied" : "refused", papi_memctl_last_error());
        return EXIT_SUCCESS;
    }
    MUST(PAPI_start(set));
    lab_ctl("traffic 1 0");
    printf("counted %lld\n", finish(set));
    return EXIT_SUCCESS;
}
