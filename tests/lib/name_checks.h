/* SPDX-License-Identifier: BSD-3-Clause */
/* What must hold for any text given as an event's name.  For the property tests and the fuzzer. */
#ifndef TESTS_NAME_CHECKS_H
#define TESTS_NAME_CHECKS_H

#include <stdlib.h>
#include <string.h>

#include "alloc/plan.h"
#include "names/describe.h"

static inline bool same_summands(const struct memctl_request *a, const struct memctl_request *b)
{
    for (size_t i = 0; i < a->n_summands && a->n_summands == b->n_summands; i++)
        if (a->summands[i].weight != b->summands[i].weight ||
            memctl_need_compare(&a->summands[i].need, &b->summands[i].need) != 0)
            return false;
    return a->n_summands == b->n_summands;
}

static inline const char *request_flaw(const struct memctl_catalog *catalog,
                                       const struct memctl_request *request)
{
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_:=";
    const struct memctl_plan_input alone = {&request, 1, false, MEMCTL_ANY, MEMCTL_ANY};
    struct memctl_request *again = NULL;
    const char *flaw = NULL;
    MEMCTL_TEXT(description, 1024);

    memctl_describe_request(catalog, request, &description);
    if (strlen(request->name) > 100 || request->name[strspn(request->name, plain)] != '\0')
        flaw = "the canonical name is not plain";
    else if (description.length == 0)
        flaw = "there is no description";
    else if (description.is_cut || strstr(description.data, ".."))
        flaw = "the description does not fit PAPI's field, or has a stray full stop";
    else if (memctl_parse(catalog, request->name, &again) != MEMCTL_OK)
        flaw = "the canonical name is refused";
    else if (strcmp(again->name, request->name) != 0 || !same_summands(request, again))
        flaw = "the canonical name is another event";
    else if (memctl_plan_check(catalog->machine, &alone) != MEMCTL_OK)
        flaw = "the event does not fit alone";
    free(again);
    return flaw;
}

/* NULL if all is well. */
static inline const char *name_flaw(const struct memctl_catalog *catalog, const char *text,
                                    bool *is_accepted)
{
    struct memctl_request *request = NULL;

    memctl_reason_set("%s", "");
    *is_accepted = memctl_parse(catalog, text, &request) == MEMCTL_OK;
    if (!*is_accepted)
        return request || memctl_reason()[0] == '\0' ? "a refusal has no reason" : NULL;

    const char *flaw = request_flaw(catalog, request);

    free(request);
    return flaw;
}

#endif
