/* SPDX-License-Identifier: BSD-3-Clause */
/* Sandy Bridge-EP's table against libpfm4's: the same events, and the same encodings. */
#include <perfmon/pfmlib.h>

#include "topology/terms.h"
#include "names/request.h"
#include "tap.h"
#include "target.h"

static struct memctl_catalog *catalog;

static bool libpfm_encodes(const char *name, uint64_t *code)
{
    pfm_pmu_encode_arg_t argument = {.count = 1, .size = sizeof(argument)};

    argument.codes = code;
    return pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_NONE, &argument) == PFM_SUCCESS;
}

static struct memctl_request *countable(const char *name)
{
    struct memctl_request *request = NULL;

    if (memctl_parse(catalog, name, &request) == MEMCTL_OK &&
        memctl_request_check_countable(request) == MEMCTL_OK)
        return request;
    free(request);
    return NULL;
}

static bool decodes_back(const struct memctl_request *request)
{
    MEMCTL_TEXT(text, 256);

    memctl_text_add(&text, "uncore_imc_0/");
    memctl_terms_print(&catalog->machine->kinds[0], request->summands[0].need.encoding.words,
                       &text);
    memctl_text_add(&text, "/");

    struct memctl_request *decoded = countable(text.data);
    const bool is_same = decoded && strcmp(decoded->name, request->name) == 0;

    free(decoded);
    return is_same;
}

/* Both refuse it, or both give one encoding, which decodes to the same name. */
static bool agree_on(const char *event, const char *modifiers, bool is_leaf)
{
    MEMCTL_TEXT(name, 256);
    uint64_t expected = 0;

    memctl_text_add(&name, "snbep_unc_imc0::%s%s", event, modifiers);

    struct memctl_request *request = countable(name.data);
    const bool agree = libpfm_encodes(name.data, &expected)
                           ? request && request->summands[0].need.encoding.words[0] == expected &&
                                 (!is_leaf || decodes_back(request))
                           : !request;

    if (!agree)
        tap_note("%s: libpfm4 has %#llx", name.data, (unsigned long long)expected);
    free(request);
    return agree;
}

static void compare(const char *event, bool is_leaf)
{
    static const char *const modifiers[] = {"",       ":t=1",   ":t=255",        ":t=256",
                                            ":t=1:e", ":t=5:i", ":e=1:i=1:t=128"};
    bool agree = true;

    for (size_t i = 0; i < MEMCTL_COUNT(modifiers); i++)
        agree &= agree_on(event, modifiers[i], is_leaf);
    tap_ok(agree, "%s", event);
}

/* Returns how many encodings the event has. */
static int compare_event(int index)
{
    pfm_event_info_t event = {.size = sizeof(event)};
    int n_masks = 0;

    pfm_get_event_info(index, PFM_OS_NONE, &event);
    for (int i = 0; i < event.nattrs; i++) {
        pfm_event_attr_info_t attribute = {.size = sizeof(attribute)};
        MEMCTL_TEXT(name, 128);

        pfm_get_event_attr_info(index, i, PFM_OS_NONE, &attribute);
        if (attribute.type != PFM_ATTR_UMASK)
            continue;
        memctl_text_add(&name, "%s:%s", event.name, attribute.name);
        compare(name.data, true);
        n_masks++;
    }
    compare(event.name, n_masks == 0);
    return n_masks ? n_masks : 1;
}

int main(void)
{
    pfm_pmu_info_t pmu = {.size = sizeof(pmu)};
    int n_events[2] = {0, 0};
    int n_encodings[2] = {0, 0};

    setenv("LIBPFM_ENCODE_INACTIVE", "1", 1);
    if (pfm_initialize() != PFM_SUCCESS ||
        pfm_get_pmu_info(PFM_PMU_INTEL_SNBEP_UNC_IMC0, &pmu) != PFM_SUCCESS) {
        tap_skip("this libpfm4 has no Sandy Bridge-EP tables");
        return tap_done();
    }
    if (!tap_is_int(target_open("snbep", &catalog), MEMCTL_OK, "the target opens"))
        return tap_done();
    for (int i = pmu.first_event; i >= 0; i = pfm_get_event_next(i), n_events[0]++)
        n_encodings[0] += compare_event(i);
    compare("UNC_M_PRE_COUNT:0x3", true);
    for (size_t i = 0; i < catalog->n_entries; i++) {
        n_events[1] += !catalog->entries[i].portable && !catalog->entries[i].is_subevent;
        n_encodings[1] += !catalog->entries[i].portable && catalog->entries[i].n_subevents == 0;
    }
    for (size_t i = 0; i < 2; i++) {
        tap_is_int(n_events[i], 25, "%s has 25 events", i ? "memctl" : "libpfm4");
        tap_is_int(n_encodings[i], 51, "and 51 encodings");
    }
    target_close(catalog);
    return tap_done();
}
