/* SPDX-License-Identifier: BSD-3-Clause */
/* Names, codes and limits through PAPI, with PAPI_MEMCTL_TARGET=snbep. */
#include "eventset.h"
#include "tap.h"

static int code_of(const char *name)
{
    int code = PAPI_NULL;

    return PAPI_event_name_to_code(name, &code) == PAPI_OK ? code : PAPI_NULL;
}

/* PAPI offers these to memctl too, since they have no prefix. */
static void check_foreign_names(void)
{
    const PAPI_component_info_t *info = PAPI_get_component_info(PAPI_get_component_index("memctl"));

    tap_is_str(papi_memctl_last_error(), "", "there is no reason before a failure");
    tap_ok(code_of("NO_SUCH_EVENT") == PAPI_NULL && code_of("nosuch/event=1/") == PAPI_NULL,
           "foreign names are refused");
    tap_is_int(code_of("memctl:::NONE"), PAPI_NULL, "also with the prefix");
    tap_contains(papi_memctl_last_error(), "no event 'NONE'", "which leaves a reason");
    tap_is_int(info->disabled, PAPI_EDELAY_INIT, "and the machine has not been opened for them");
}

static void check_codes(void)
{
    const int set = eventset_new();
    const int code = code_of("memctl:::snbep_unc_imc1::unc_m_cas_count:rd");
    char name[PAPI_MAX_STR_LEN] = "";

    EVENTSET_MUST(PAPI_event_code_to_name(code, name));
    tap_is_str(name, "memctl:::UNC_M_CAS_COUNT:RD:channel=1", "a code's name is canonical");
    tap_is_int(code_of("memctl:::uncore_imc_1/cas_count_read/"), code, "spellings share a code");
    EVENTSET_MUST(PAPI_add_event(set, code));
    tap_is_int(eventset_add(set, "CAS_COUNT_RD:channel=1"), PAPI_ECNFLCT, "so a repeat is seen");
    tap_is_int(PAPI_start(set), PAPI_ENOSUPP, "a target does not start");
    tap_contains(papi_memctl_last_error(), "PAPI_MEMCTL_TARGET=snbep", "and the reason says why");
    tap_is_int(PAPI_remove_named_event(set, name), PAPI_OK, "what a code added, a name removes");
    tap_is_int(eventset_add(set, "UNC_M_PRE_COUNT"), PAPI_EATTR, "a sub-event must be named");
    tap_is_int(eventset_add(set, "NONE"), PAPI_ENOEVNT, "an unknown event is PAPI_ENOEVNT");
    tap_is_int(eventset_add(set, "READS:socket=7"), PAPI_EATTR, "a bad qualifier is PAPI_EATTR");
    eventset_free(set);
}

static bool is_listed_soundly(int code)
{
    PAPI_event_info_t info;

    return PAPI_get_event_info(code, &info) == PAPI_OK && code_of(info.symbol) == code &&
           info.long_descr[0] && info.units[0] && info.data_type == PAPI_DATATYPE_INT64;
}

static void check_listing(void)
{
    const int component = PAPI_get_component_index("memctl");
    int code = PAPI_NATIVE_MASK;
    int n_events = 0;
    int n_flawed = 0;

    for (int how = PAPI_ENUM_FIRST; PAPI_enum_cmp_event(&code, how, component) == PAPI_OK;
         how = PAPI_ENUM_EVENTS, n_events++) {
        int qualifier = code;

        do
            n_flawed += !is_listed_soundly(qualifier);
        while (PAPI_enum_cmp_event(&qualifier, PAPI_NTV_ENUM_UMASKS, component) == PAPI_OK);
    }
    tap_is_int(n_events, 9 + 25, "9 portable and 25 native events are listed");
    tap_is_int(PAPI_get_component_info(component)->num_native_events, n_events, "as announced");
    tap_is_int(n_flawed, 0, "each has a description, a unit, and the code of its name");
}

static void check_limits(void)
{
    static char huge[4096] = "memctl:::";
    const int set = eventset_new();
    int n = 0;

    while (n < 512 && eventset_add(set, "READS:group=%d", n) == PAPI_OK)
        n++;
    tap_is_int(n, 512, "a set holds 512 events");
    tap_is_int(eventset_add(set, "WRITES"), PAPI_ECOUNT, "and no more");
    tap_contains(papi_memctl_last_error(), "at most 512 events", "which the reason says");
    EVENTSET_MUST(PAPI_remove_named_event(set, "memctl:::READS:group=100"));
    tap_is_int(eventset_add(set, "WRITES"), PAPI_OK, "until one is removed");
    memset(huge + 9, 'A', sizeof(huge) - 10);
    tap_is_int(PAPI_add_named_event(set, huge), PAPI_EINVAL, "a huge name is refused");
    tap_contains(papi_memctl_last_error(), "1024 bytes", "with the limit");
    eventset_free(set);
}

int main(void)
{
    setenv("PAPI_MEMCTL_TARGET", "snbep", 1);
    eventset_init();
    check_foreign_names();
    check_codes();
    check_listing();
    check_limits();
    PAPI_shutdown();
    return tap_done();
}
