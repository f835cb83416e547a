/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * usage: encodings TARGET NAME...
 * Prints a line for each name: the name, then its config and its mask of counters in hexadecimal,
 * or the reason for its refusal.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core.h"
#include "target.h"

/* Returns the config that the kernel gets for the request's first box. */
static uint64_t config_of(const struct memctl_machine *machine,
                          const struct memctl_request *request)
{
    const struct memctl_box *box = machine->boxes;

    while (request->scope.at.channel != MEMCTL_ANY && box->at.channel != request->scope.at.channel)
        box++;
    return memctl_box_config(machine, box, request->summands[0].need.encoding.words[0]);
}

int main(int argc, char **argv)
{
    struct memctl_catalog *catalog = NULL;

    if (argc < 2 || target_open(argv[1], &catalog) != MEMCTL_OK) {
        fprintf(stderr, "usage: encodings TARGET NAME...\n%s\n", memctl_reason());
        return EXIT_FAILURE;
    }
    for (int i = 2; i < argc; i++) {
        struct memctl_request *request = NULL;

        if (memctl_parse(catalog, argv[i], &request) == MEMCTL_OK && request->n_summands == 1)
            printf("%s %" PRIx64 " %x\n", argv[i], config_of(catalog->machine, request),
                   memctl_need_counters(&request->summands[0].need));
        else
            printf("%s refused: %s\n", argv[i], request ? "not one counter" : memctl_reason());
        free(request);
    }
    target_close(catalog);
    return EXIT_SUCCESS;
}
