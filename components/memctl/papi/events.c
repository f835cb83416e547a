/* SPDX-License-Identifier: BSD-3-Clause */
/* Names, codes and listings.  Codes number the requests in the order of their first naming. */
#include <stdlib.h>
#include <string.h>

#include "../base/array.h"
#include "../tables.h"
#include "front.h"

struct known {
    struct memctl_request *request;
    int papi_code;
};

static struct known *known;
static size_t n_known;

/* In a forked child PAPI keeps the old codes when it initialises again, so none is ever reused. */
static unsigned int first_code;

static const char *name_of(const struct memctl_request *request)
{
    return memctl_request_info(request).name;
}

void memctl_front_forget_events(void)
{
    first_code += (unsigned int)n_known;
    while (n_known > 0)
        memctl_request_destroy(known[--n_known].request);
    free(known);
    known = NULL;
}

const struct memctl_request *memctl_front_request(unsigned int code)
{
    memctl_front_lock();

    const size_t index = code - first_code;
    const struct memctl_request *request = index < n_known ? known[index].request : NULL;

    memctl_front_unlock();
    return request;
}

/* Takes the request over, or frees it. */
static int remember(struct memctl_request *request, size_t *index)
{
    for (*index = 0; *index < n_known; ++*index)
        if (strcmp(name_of(known[*index].request), name_of(request)) == 0) {
            memctl_request_destroy(request);
            return MEMCTL_OK;
        }

    struct known *more = memctl_grow(known, n_known, sizeof(*more));
    const int papi_code =
        more ? _papi_hwi_native_to_eventcode(_memctl_vector.cmp_info.CmpIdx,
                                             (int)(first_code + *index), -1, name_of(request))
             : PAPI_ENOMEM;

    known = more ? more : known;
    if (papi_code < 0) {
        memctl_request_destroy(request);
        return MEMCTL_FAIL_NO_MEMORY();
    }
    known[n_known++] = (struct known){request, papi_code};
    return MEMCTL_OK;
}

/*
 * Left alone, PAPI gives an event a new code for each spelling and at each enumeration; it then
 * misses duplicates, and cannot remove by name what was added by code.  So we tell it the code.
 */
static int code_for(const struct memctl *core, const char *name, unsigned int *code)
{
    struct memctl_request *request = NULL;
    size_t index = 0;
    int status = memctl_request_create(core, name, MEMCTL_FOR_LISTING, &request);

    if (status != MEMCTL_OK)
        return memctl_name_is_foreign(name) ? memctl_front_code(status)
                                            : memctl_front_result(status);
    memctl_front_lock();
    status = remember(request, &index);
    if (status == MEMCTL_OK) {
        *code = first_code + (unsigned int)index;
        _papi_hwi_set_papi_event_code((unsigned int)known[index].papi_code, 1);
    }
    memctl_front_unlock();
    return memctl_front_result(status);
}

static bool is_open(void)
{
    return __atomic_load_n(&_memctl_vector.cmp_info.disabled, __ATOMIC_ACQUIRE) == PAPI_OK;
}

/*
 * Up to 7.2, PAPI offers each component every name without a prefix, and strips the prefix from
 * those that have one.  So a name that cannot be ours opens nothing, and prints nothing.
 */
int memctl_front_name_to_code(const char *name, unsigned int *code)
{
    /* PAPI's initialisation looks up the events of its presets, which leave no reason either. */
    if (!is_open() && memctl_name_is_foreign(name))
        return PAPI_is_initialized() == PAPI_NOT_INITED
                   ? PAPI_ENOEVNT
                   : memctl_front_code(memctl_refuse_foreign(name));

    struct memctl *core = NULL;
    const int result = memctl_front_open(&core);

    if (result == PAPI_OK)
        return code_for(core, name, code);
    /* Listings show disabled_reason by themselves; whoever names an event would not see it. */
    memctl_front_result(MEMCTL_FAIL(MEMCTL_ABSENT, "%s", _memctl_vector.cmp_info.disabled_reason));
    return result;
}

/* ---- Listing ---- */

int memctl_front_count_events(const struct memctl *core)
{
    const struct memctl_catalog *catalog = memctl_catalog_of(core);
    int n = 0;

    for (const struct memctl_entry *event = memctl_entry_at(catalog, 0); event;
         event = memctl_entry_next_event(catalog, event))
        n++;
    return n;
}

/* Where a request stands among the qualifiers that its event lists; false if it is not one. */
static bool find_qualifier(const struct memctl_catalog *catalog,
                           const struct memctl_request *request, size_t *index)
{
    const struct memctl_entry *entry = memctl_request_entry(request);

    if (!entry || strcmp(name_of(request), memctl_entry_event(entry)->name) == 0)
        return false;

    const struct memctl_entry *event = memctl_entry_event(entry);

    for (*index = entry == event ? event->n_subevents : (size_t)(entry - event) - 1;; ++*index) {
        MEMCTL_TEXT(name, MEMCTL_MAX_NAME + 1);

        if (!memctl_describe_qualifier(catalog, event, *index, &name, NULL))
            return false;
        if (strcmp(name.data, name_of(request)) == 0)
            return true;
    }
}

static bool name_next(const struct memctl_catalog *catalog, const struct memctl_request *request,
                      int modifier, struct memctl_text *name)
{
    if (!request || !memctl_request_entry(request))
        return false;

    const struct memctl_entry *event = memctl_entry_event(memctl_request_entry(request));
    const struct memctl_entry *next = memctl_entry_next_event(catalog, event);
    size_t index = 0;

    if (modifier == PAPI_ENUM_EVENTS && next) {
        memctl_text_add(name, "%s", next->name);
        return true;
    }
    if (modifier != PAPI_NTV_ENUM_UMASKS)
        return false;
    if (strcmp(name_of(request), event->name) == 0)
        return memctl_describe_qualifier(catalog, event, 0, name, NULL);
    return find_qualifier(catalog, request, &index) &&
           memctl_describe_qualifier(catalog, event, index + 1, name, NULL);
}

int memctl_front_enum_events(unsigned int *code, int modifier)
{
    struct memctl *core = NULL;
    const int result = memctl_front_open(&core);
    MEMCTL_TEXT(name, MEMCTL_MAX_NAME + 1);

    if (result != PAPI_OK)
        return result;
    if (modifier == PAPI_ENUM_FIRST)
        return code_for(core, memctl_entry_at(memctl_catalog_of(core), 0)->name, code);
    if (!name_next(memctl_catalog_of(core), memctl_front_request(*code), modifier, &name))
        return PAPI_ENOEVNT;
    return code_for(core, name.data, code);
}

/* ---- Describing ---- */

int memctl_front_code_to_name(unsigned int code, char *name, int size)
{
    const struct memctl_request *request = memctl_front_request(code);

    if (!request || size <= 0)
        return PAPI_ENOEVNT;

    struct memctl_text text = memctl_text_over(name, (size_t)size);

    memctl_text_add(&text, "%s", name_of(request));
    return text.is_cut ? PAPI_EBUF : PAPI_OK;
}

/* papi_native_avail shows of a qualifier's description only what follows "masks:". */
static void describe(const struct memctl *core, const struct memctl_request *request,
                     struct memctl_text *text)
{
    const struct memctl_catalog *catalog = memctl_catalog_of(core);
    MEMCTL_TEXT(name, MEMCTL_MAX_NAME + 1);
    size_t index = 0;

    if (!find_qualifier(catalog, request, &index)) {
        memctl_request_describe(core, request, text->data, text->size);
        return;
    }

    const struct memctl_entry *event = memctl_entry_event(memctl_request_entry(request));

    if (memctl_request_entry(request) == event)
        memctl_describe_entry(catalog, event, text);
    else
        memctl_text_add(text, "%.500s", event->description);
    memctl_text_add(text, ", masks:");
    memctl_describe_qualifier(catalog, event, index, &name, text);
}

int memctl_front_code_to_descr(unsigned int code, char *description, int size)
{
    const struct memctl_request *request = memctl_front_request(code);
    struct memctl *core = NULL;

    if (!request || size <= 0 || memctl_front_open(&core) != PAPI_OK)
        return PAPI_ENOEVNT;

    struct memctl_text text = memctl_text_over(description, (size_t)size);

    describe(core, request, &text);
    return PAPI_OK;
}

int memctl_front_code_to_info(unsigned int code, PAPI_event_info_t *info)
{
    const struct memctl_request *request = memctl_front_request(code);
    struct memctl_text unit = memctl_text_over(info->units, sizeof(info->units));

    if (!request)
        return PAPI_ENOEVNT;
    memctl_text_add(&unit, "%s", memctl_request_info(request).unit);
    info->data_type = PAPI_DATATYPE_INT64;
    info->location = PAPI_LOCATION_UNCORE;
    info->value_type = PAPI_VALUETYPE_RUNNING_SUM;
    info->timescope = PAPI_TIMESCOPE_SINCE_START;
    memctl_front_code_to_name(code, info->symbol, sizeof(info->symbol));
    return memctl_front_code_to_descr(code, info->long_descr, sizeof(info->long_descr));
}
