/* SPDX-License-Identifier: BSD-3-Clause */
/* The M-box tables against tests/lib/mbox-events.tsv, and their names. */
#include "events/decode.h"
#include "topology/terms.h"
#include "mbox_model.h"
#include "names/describe.h"
#include "planning.h"

static struct model model;
static const struct memctl_catalog *catalog;

static struct memctl_request *parse(const char *name)
{
    struct memctl_request *request = NULL;

    if (memctl_parse(catalog, name, &request) != MEMCTL_OK)
        planning_bail_out(name);
    return request;
}

static bool description_has(const char *name, const char *part)
{
    struct memctl_request *request = parse(name);
    MEMCTL_TEXT(text, 1024);

    memctl_describe_request(catalog, request, &text);
    free(request);
    return strstr(text.data, part) != NULL;
}

/* ---- Every row ---- */

static const char *without_slot(const char *name)
{
    return strncmp(name, "FVC_EV", strlen("FVC_EV")) == 0 ? strchr(name, ':') + 1 : name;
}

static bool has_encoding(const struct model_row *row)
{
    struct memctl_request *request = parse(row->name);
    const struct memctl_route_choices choices = memctl_route_choices_of(
        catalog->machine->kinds[0].type, &request->summands[0].need.encoding);
    const size_t route = without_slot(row->name) == row->name
                             ? choices.own
                             : (size_t)(row->name[strlen("FVC_EV")] - '0');
    const struct memctl_encoding *encoding = &choices.encodings[route];
    const bool is_right = strcmp(request->name, without_slot(row->name)) == 0 &&
                          encoding->words[0] == row->way.config &&
                          encoding->words[1] == row->config1 && encoding->words[2] == 0 &&
                          encoding->care[1] == row->config1_mask;

    free(request);
    return is_right;
}

static bool is_marked_by_status(const struct model_row *row)
{
    const bool is_sure =
        strcmp(row->status, "agree") == 0 || strcmp(row->status, "guide-only") == 0;

    return description_has(row->name, "unconfirmed") != is_sure;
}

static const struct model_row *twin_of(const struct model_row *row)
{
    for (const struct model_row *other = model.rows; other < model.rows + model.n_rows; other++)
        if (other != row && other->way.config == row->way.config && other->config1 == row->config1)
            return other;
    return NULL;
}

/* With and without wrap_mode. */
static bool decodes(const struct model_row *row)
{
    const struct model_row *twin = twin_of(row);
    bool is_right = true;

    for (uint64_t wrap = 0; wrap <= MODEL_WRAP; wrap += MODEL_WRAP) {
        const uint64_t words[] = {row->way.config | wrap, row->config1, 0};
        struct memctl_encoding encoding;
        const struct memctl_entry *entry = memctl_decode(catalog, 0, words, &encoding);

        is_right &= entry && (strcmp(entry->name, without_slot(row->name)) == 0 ||
                              (twin && strcmp(entry->name, twin->name) == 0));
    }
    return is_right && (!twin || description_has(row->name, twin->name));
}

/* Through the counter that the allocator makes of it, and perf's syntax for that. */
static bool comes_back(const struct model_row *row)
{
    static struct planning planning;
    MEMCTL_TEXT(perf, 256);

    planning.catalog = catalog;
    if (planning_of(&planning, row->name, false) != MEMCTL_OK)
        planning_bail_out(row->name);
    memctl_text_add(&perf, "uncore_mbox/");
    memctl_terms_print(&catalog->machine->kinds[0],
                       planning.plan.plan_of_box[0]->passes[0].pass.counters[0].words, &perf);
    memctl_text_add(&perf, "/");

    struct memctl_request *again = parse(perf.data);
    const struct model_row *twin = twin_of(row);
    const bool is_right = again->entry == planning.requests[0]->entry ||
                          (twin && strcmp(again->name, twin->name) == 0);

    free(again);
    planning_clear(&planning);
    return is_right;
}

static bool takes_likwid_spelling(const struct model_row *row)
{
    char name[MODEL_NAME_SIZE];

    memcpy(name, row->name, sizeof name);
    for (char *colon = NULL; (colon = strchr(name, ':'));)
        *colon = '_';

    struct memctl_request *request = parse(name);
    const bool is_right = strcmp(request->name, without_slot(row->name)) == 0;

    free(request);
    return is_right;
}

static void check_rows(bool (*holds)(const struct model_row *), const char *what)
{
    long long n_wrong = 0;

    for (size_t i = 0; i < model.n_rows; i++)
        if (!holds(&model.rows[i])) {
            tap_note("wrong: %s", model.rows[i].name);
            n_wrong++;
        }
    tap_is_int(n_wrong, 0, "%s: every row %s", model.target, what);
}

static void check_nothing_else(void)
{
    long long n = 0;

    for (size_t i = 0; i < catalog->n_entries; i++)
        n += !catalog->entries[i].portable && catalog->entries[i].kind == 0 &&
             catalog->entries[i].n_subevents == 0;
    tap_is_int(n, (long long)model.n_events, "%s: no other M-box event is listed", model.target);
}

/* ---- Single names ---- */

static void means(const char *name, const char *canonical)
{
    struct memctl_request *request = NULL;
    const int status = memctl_parse(catalog, name, &request);

    tap_is_str(status == MEMCTL_OK ? request->name : memctl_reason(), canonical, "%s: %s",
               model.target, name);
    free(request);
}

static void is_refused(const char *name, const char *reason)
{
    struct memctl_request *request = NULL;
    const int status = memctl_parse(catalog, name, &request);

    tap_contains(status == MEMCTL_OK ? "accepted" : memctl_reason(), reason, "%s: %s is refused",
                 model.target, name);
    free(request);
}

static void check_names(bool is_westmere)
{
    means("uncore_mbox_0/inc_sel=0xa,pld=0x0500,iss=0x0/", "DRAM_CMD:CAS_RD_CLS:channel=0");
    means("uncore_mbox/bbox_cmds_read/", "BBOX_CMDS:READS");
    means("uncore_mbox_1/bbox_cmds_write/", "BBOX_CMDS:WRITES:channel=1");
    means("uncore_bbox/event=0xc,counter=1/", "IMT_INSERTS_WR");
    means("FVC_EV3:BBOX_CMDS.READS", "BBOX_CMDS:READS");
    means("FVC_EV1_BBOX_RSP_SPR_UNCORE", "BBOX_RSP:SPR_UNCOR");
    means("MBOX_CLOCKTICKS", "CYCLES");
    means("CYCLES_SCHED_MODE_TRADEOFF", "CYCLES_SCHED_MODE:TRDOFF");
    means("PAGE_EMPTY", is_westmere ? "PGT_PAGE_EV2:PAGE_EMPTY" : "PAGE_EMPTY");
    means("RETRIES:ALL", is_westmere ? "DRAM_MISC:RETRIES_ALL" : "RETRIES:ALL");
    means("uncore_mbox/inc_sel=0xd,fvc=0x5000/",
          is_westmere ? "BBOX_CMDS:READS" : "RAW:box=mbox:config=0x1a00:config1=0x5000");
    means("uncore_mbox/inc_sel=0xa,pld=0x500,filter_cfg_en=1,filter_match=0x40/",
          "RAW:box=mbox:config=0x1400:config1=0x50000000000:config2=0x8000000000000040");
    is_refused("uncore_mbox/inc_sel=0xa,filter_cfg_en=1,filter_mask=0x8000000/",
               "config2 sets bits 0x2000000000000000");
    is_refused("RAW:box=mbox:config=0x2900", "config sets bits 0x100");
    is_refused("FVC_EV0:PAGE_HIT", "has no event");
    is_refused("FVC_EV4:BBOX_CMDS:READS", "has no event");
    if (!is_westmere)
        is_refused("DRAM_MISC:VALID", "Nehalem-EX has no event");
}

static void check_portable_doubts(bool is_westmere)
{
    const struct {
        const char *name;
        bool is_doubted;
    } events[] = {
        {"READS", false},        {"READ_BYTES", false},        {"WRITES", true},
        {"WRITE_BYTES", true},   {"TOTAL_BYTES", true},        {"ROW_HITS", false},
        {"ROW_CONFLICTS", true}, {"ROW_EMPTIES", is_westmere},
    };

    for (size_t i = 0; i < MEMCTL_COUNT(events); i++)
        tap_is_int(description_has(events[i].name, "unconfirmed"), events[i].is_doubted,
                   "%s: %s is%s marked unconfirmed", model.target, events[i].name,
                   events[i].is_doubted ? "" : " not");
}

int main(void)
{
    for (int is_westmere = 0; is_westmere <= 1; is_westmere++) {
        const char *target = is_westmere ? "wsmex" : "nhmex";
        struct memctl_catalog *opened = planning_target(target);

        catalog = opened;
        model_load(&model, target, 0);
        tap_is_int((long long)model.n_rows, is_westmere ? 249 : 223, "%s: all rows are read",
                   target);
        check_rows(has_encoding, "has its encoding, and depends on its bits");
        check_rows(is_marked_by_status, "says 'unconfirmed' unless Intel's guide has it");
        check_rows(decodes, "decodes to its event, or to one that it is an alias of");
        check_rows(comes_back, "comes back from its encoding in perf's syntax");
        check_rows(takes_likwid_spelling, "can be spelled with underscores");
        check_nothing_else();
        check_names(is_westmere);
        check_portable_doubts(is_westmere);
        target_close(opened);
    }
    return tap_done();
}
