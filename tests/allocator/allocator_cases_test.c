/* SPDX-License-Identifier: BSD-3-Clause */
/* The allocator, case by case: what it says, what it keeps apart, and when it gives up. */
#include "planning.h"

#define FOUR_SLOTS "SMI_CRC_ERR MEM_ECC_ERR POISON_TXN ALERT_FRAMES"
#define FIVE_PLAIN "CYCLES PAGE_HIT PAGE_MISS MULTICAS REFRESH"

static struct planning planning;
static struct memctl_catalog *catalog;

static void use_target(const char *target)
{
    planning_clear(&planning);
    if (catalog)
        target_close(catalog);
    planning.catalog = catalog = target ? planning_target(target) : NULL;
}

static void fits(const char *names, long long n_counters)
{
    const int status = planning_of(&planning, names, false);

    tap_is_int(status == MEMCTL_OK
                   ? (long long)planning.plan.plan_of_box[0]->passes[0].pass.n_counters
                   : status,
               n_counters, "%s: %s take %lld counters of the first box",
               catalog->machine->controller->name, names, n_counters);
}

static void collide(const char *names, bool is_multiplexed, const char *reason)
{
    const int status = planning_of(&planning, names, is_multiplexed);

    tap_contains(status == MEMCTL_CONFLICT ? memctl_reason() : "no conflict", reason,
                 "%s: %s collide", catalog->machine->controller->name, names);
}

static void check_nehalem(void)
{
    use_target("nhmex");
    fits("READ_BYTES WRITE_BYTES TOTAL_BYTES READS FVC_EV2:BBOX_CMDS:READS", 1);
    fits("BBOX_CMDS:READS:channel=0 BBOX_CMDS:WRITES:channel=1", 1);
    fits("BBOX_CMDS:READS:socket=0 BBOX_CMDS:WRITES:socket=1", 1);
    fits("DRAM_CMD:ALL DRAM_CMD:ILLEGAL", 1);
    collide("BBOX_CMDS:READS BBOX_CMDS:WRITES", false,
            "BBOX_CMDS:READS and BBOX_CMDS:WRITES collide on the FVC command field (FVC.bcmd) of "
            "M-box 0 of socket 0; use WRITES instead of BBOX_CMDS:WRITES, remove one of them, or "
            "multiplex the set (PAPI_set_multiplex)");
    collide("CYCLES BBOX_CMDS:READS PAGE_HIT WRITES ROW_HITS MEM_ECC_ERR ELAPSED_NS WRITE_BYTES "
            "DRAM_CMD:RAS BBOX_CMDS:WRITES",
            false, "BBOX_CMDS:READS and BBOX_CMDS:WRITES collide on the FVC command field");
    tap_is_int((long long)planning.conflict.n_events, 2, "of these ten, two are named");
    collide("BBOX_CMDS:READS:socket=1 BBOX_CMDS:WRITES:channel=1", false, "M-box 1 of socket 1");
    collide("READS:socket=local BBOX_CMDS:WRITES:socket=1", false, "of socket 1");
    collide(FOUR_SLOTS " FAST_RESET", false, "and FAST_RESET collide on the four FVC slots of");
    collide(FIVE_PLAIN " READS FVID_RACE", false, "collide on the 6 counters of");
    collide("DRAM_CMD:CAS_WR_OPN DRAM_CMD:CAS_WR_CLS", false, "DRAM command field (PLD.cmd)");
    collide("DSP_FILL:RDQ_FULL CYCLES_DSP_FILL:WRQ_FULL", false, "field (DSP.queue)");
    collide("uncore_mbox/inc_sel=9,iss=0x1000/ CYCLES_SCHED_MODE:RDPRIO", false,
            "(ISS.cycle_mode) of M-box 0 of socket 0, since a raw encoding claims its registers");
    collide("DRAM_CMD:RAS uncore_mbox/inc_sel=0xa,pld=0x200,filter_cfg_en=1/", false,
            "(FILTER.filter_cfg_en)");
    collide("WRITES uncore_bbox/event=0xd,counter=1/", false,
            "counter 1 (no other can count them) of B-box 0");
    fits("CYCLES WRITES uncore_bbox/event=0xc,counter=0/ uncore_bbox/event=0xc,counter=3/", 1);
    collide("uncore_bbox/event=1,counter=0,match=1/ uncore_bbox/event=4,counter=2,match=2/", false,
            "the MATCH register");
}

static void check_westmere(void)
{
    use_target("wsmex");
    fits("DRAM_CMD:CAS_WR_OPN DRAM_CMD:CAS_WR_CLS", 2);
    fits("DRAM_CMD:RAS DRAM_MISC:RAS", 1);
    fits("ROW_EMPTIES", 2);
    fits("ROW_EMPTIES CYCLES_PGT_STATE:OPEN", 2);
    fits("ISS_SCHED:CHANGES DRAM_MISC:RAS CYCLES PAGE_HIT PAGE_MISS MULTICAS", 6);
    collide(FIVE_PLAIN " ROW_EMPTIES", false, "the 6 counters (1 of them to carry a register");
    collide("DRAM_CMD:RAS DRAM_CMD:PRE DRAM_CMD:RFR", false, "the two DRAM command matchers");
    collide("DRAM_CMD:RAS:RDPRIO DRAM_MISC:VALID DRAM_CMD:PRE", false,
            "the two DRAM command matchers");
    collide("DRAM_CMD:ALL DRAM_CMD:RAS:RDPRIO", false, "of M-box 0");
    collide("PGT_PAGE_EV2:AUTO_CLS ROW_EMPTIES", false, "(PGT.empty)");
}

/* ---- The vectors that tests/allocator/mbox.t gives to the kernel ---- */

static void check_vector(char *line)
{
    const char *number = strsep(&line, "\t");
    const char *target = strsep(&line, "\t");
    char *events = strsep(&line, "\t");
    const bool should_fit = strstr(line, "fits") != NULL;

    use_target(target);
    while (events) {
        char *config1 = strsep(&events, " ");
        const char *config = strsep(&config1, ":");
        char name[128];

        snprintf(name, sizeof name, "uncore_mbox/config=%s,config1=%s/", config, config1);
        planning_add(&planning, name);
    }
    tap_is_int(planning_run(&planning, false), should_fit ? MEMCTL_OK : MEMCTL_CONFLICT,
               "vector %s %s", number, should_fit ? "fits" : "is a true conflict");
}

static void check_vectors(void)
{
    FILE *file = fopen("tests/allocator/mbox-vectors.tsv", "r");
    char line[256];

    if (!file)
        planning_bail_out("tests/allocator/mbox-vectors.tsv");
    while (fgets(line, sizeof line, file))
        if (line[0] != '#')
            check_vector(line);
    fclose(file);
}

/* ---- Multiplexing ---- */

static size_t pass_of(size_t position)
{
    return planning.plan.plan_of_box[0]->placements[position].pass;
}

static void takes_passes(const char *names, long long n)
{
    const int status = planning_of(&planning, names, true);

    tap_is_int(
        status == MEMCTL_OK && planning.plan.is_optimal ? (long long)planning.plan.most_passes : -1,
        n, "%s: %s take %lld passes", catalog->machine->controller->name, names, n);
}

static void check_groups(void)
{
    use_target("nhmex");
    takes_passes("BBOX_CMDS:READS BBOX_CMDS:WRITES WRITES", 2);
    takes_passes("BBOX_CMDS:READS:socket=0 BBOX_CMDS:WRITES:socket=1", 1);
    collide("READS:group=1 BBOX_CMDS:WRITES:group=1", true, "another :group");
    fits("READS:group=1 CYCLES:group=2", 2);

    use_target("snbep");
    takes_passes("ROW_HITS ROW_EMPTIES ROW_CONFLICTS READS WRITES UNC_M_CLOCKTICKS", 1);
    takes_passes("RPQ_INSERTS WPQ_INSERTS RPQ_OCCUPANCY WPQ_OCCUPANCY RPQ_CYCLES_NE ROW_HITS", 2);
    takes_passes("READS:group=1 WRITES:group=1 ACT_COUNT:group=1 RPQ_INSERTS:group=2 "
                 "WPQ_INSERTS:group=2 RPQ_OCCUPANCY:group=2 WPQ_OCCUPANCY:group=3 "
                 "RPQ_CYCLES_NE:group=3",
                 3);
    tap_ok(pass_of(0) == pass_of(2) && pass_of(3) == pass_of(5) && pass_of(6) == pass_of(7),
           "each group is in one pass");
    collide("ROW_HITS:group=7 RPQ_INSERTS:group=7 WPQ_INSERTS:group=7", true, "the 4 counters");
}

static bool has_counter(const struct memctl_request *request,
                        const struct memctl_box_plan *box_plan, size_t pass)
{
    for (size_t i = 0; i < request->n_summands; i++)
        if (request->summands[i].need.kind == box_plan->kind &&
            memctl_pass_find(&box_plan->passes[pass].pass, &request->summands[i].need) < 0)
            return false;
    return true;
}

/* On each box, all the counters behind an event are in the pass that it has. */
static bool counts_every_event(void)
{
    bool counts = planning.plan.box_plans != NULL;

    for (const struct memctl_box_plan *box_plan = planning.plan.box_plans; box_plan;
         box_plan = box_plan->next)
        for (size_t i = 0; i < box_plan->n_placements; i++)
            counts &= has_counter(planning.requests[box_plan->placements[i].position], box_plan,
                                  box_plan->placements[i].pass);
    return counts;
}

static void check_whole_table(const char *target)
{
    use_target(target);
    if (!memctl_has_perf_driver(catalog->machine))
        return;
    for (size_t i = 0; i < catalog->n_entries && planning.n < MEMCTL_MAX_EVENTS; i++)
        if (catalog->entries[i].is_countable)
            planning_add(&planning, catalog->entries[i].name);

    const int status = planning_run(&planning, true);

    tap_ok(status == MEMCTL_OK && counts_every_event(),
           "%s: its %zu events multiplex, in %zu passes%s", target, planning.n,
           planning.plan.most_passes, planning.plan.is_optimal ? "" : " or fewer");
}

/* Bits that the selector ignores make as many distinct events as wanted. */
static void add_groups(size_t n, size_t size)
{
    const size_t first = planning.n;

    for (size_t i = 0; i < n * size; i++) {
        char name[128];

        snprintf(name, sizeof name, "RAW:box=mbox:config=0x2800:config1=%zu:group=%zu",
                 planning.n + 1, first + i / size);
        planning_add(&planning, name);
    }
}

/* A five leaves no room for a two, and a pass holds three twos; no bound of the search sees that.
 */
static void check_budget(size_t n_fives, size_t n_twos, bool is_optimal)
{
    const size_t fewest = n_fives + n_twos / 3;

    use_target("nhmex");
    add_groups(n_fives, 5);
    add_groups(n_twos, 2);
    if (planning_run(&planning, true) != MEMCTL_OK)
        planning_bail_out("groups of five and two");
    tap_is_int((long long)planning.plan.most_passes, (long long)fewest,
               "%zu groups of five and %zu of two: the fewest passes", n_fives, n_twos);
    tap_is_int(planning.plan.is_optimal, is_optimal, "which are%s called optimal",
               is_optimal ? "" : " not");
    tap_ok(counts_every_event(), "and count every event");
}

/* ---- Counter matching, with restrictions that overlap as no table's do yet ---- */

/* Hall's theorem: they fit unless some of them are more than the counters that those may take. */
static bool has_matching(const unsigned int *masks, size_t n)
{
    for (unsigned int some = 1; some < 1U << n; some++) {
        unsigned int counters = 0;

        for (size_t i = 0; i < n; i++)
            counters |= some >> i & 1 ? masks[i] : 0;
        if (__builtin_popcount(counters) < __builtin_popcount(some))
            return false;
    }
    return true;
}

static bool is_matched_rightly(const unsigned int masks[4])
{
    static const struct memctl_box_type type = {.counters = 0xf};
    struct memctl_need each[4];
    struct memctl_needs needs = {.n = 4};
    struct memctl_pass pass;
    unsigned int used = 0;

    for (size_t i = 0; i < 4; i++) {
        each[i] = (struct memctl_need){.n_choices = 1,
                                       .choices = {{.own = {i}, .counters = (uint8_t)masks[i]}}};
        needs.at[i] = &each[i];
    }
    if (!memctl_fit(&type, &needs, NULL, &pass))
        return !has_matching(masks, 4);
    for (size_t i = 0; i < 4; i++)
        used |= masks[i] & 1U << pass.counters[memctl_pass_find(&pass, &each[i])].index;
    return used == 0xf;
}

static void check_matching(void)
{
    long long n_wrong = 0;

    for (unsigned int all = 0; all <= 0xffff; all++)
        n_wrong += !is_matched_rightly(
            (const unsigned int[]){all & 0xf, all >> 4 & 0xf, all >> 8 & 0xf, all >> 12});
    tap_is_int(n_wrong, 0, "four events on four counters, under every possible restriction");
}

int main(void)
{
    check_nehalem();
    check_westmere();
    check_vectors();
    check_groups();
    for (size_t i = 0; memctl_controllers[i]; i++)
        if (memctl_controllers[i]->name)
            check_whole_table(memctl_controllers[i]->name);
    check_budget(3, 6, true);
    check_budget(12, 30, false);
    check_matching();
    use_target(NULL);
    return tap_done();
}
