/* SPDX-License-Identifier: BSD-3-Clause */
/* The CPC925's names against the numbers that Apple published, and its two banks' allocation. */
#include <inttypes.h>

#include "alloc/plan.h"
#include "tap.h"
#include "target.h"

static struct memctl_catalog *catalog;

/* Word 0 as the table packs it. */
static uint64_t mem_word(uint64_t event, uint64_t access, uint64_t page, uint64_t requester,
                         uint64_t power)
{
    return event | access << 8 | page << 12 | requester << 16 | power << 28;
}

/* The canonical name, or the reason.  It lasts until the next call. */
static const char *canonical(const char *text)
{
    static char name[MEMCTL_MAX_NAME + 1];
    struct memctl_request *request = NULL;

    if (memctl_parse(catalog, text, &request) != MEMCTL_OK)
        return memctl_reason();
    memcpy(name, request->name, sizeof(name));
    free(request);
    return name;
}

static const char *decoded(const char *box, uint64_t word)
{
    MEMCTL_TEXT(raw, 64);

    memctl_text_add(&raw, "RAW:box=%s:config=%" PRIu64, box, word);
    return canonical(raw.data);
}

/* Whether the name and the word are one need, with this weight. */
static bool encodes(const char *name, const char *box, uint64_t word, int64_t weight)
{
    struct memctl_request *named = NULL;
    struct memctl_request *raw = NULL;
    const bool is_right =
        memctl_parse(catalog, name, &named) == MEMCTL_OK &&
        memctl_parse(catalog, decoded(box, word), &raw) == MEMCTL_OK && named->n_summands == 1 &&
        named->summands[0].weight == weight &&
        memctl_need_compare(&named->summands[0].need, &raw->summands[0].need) == 0;

    if (!is_right)
        tap_note("%s is not %s 0x%" PRIx64 ", which is: %s", name, box, word, decoded(box, word));
    free(named);
    free(raw);
    return is_right;
}

static void test_memory_events(void)
{
    static const char *const events[] = {"MEM_CLOCKS", "MEM_TRANS", "MEM_BEATS", "MEM_QLEN0",
                                         "MEM_QLEN2"};

    for (size_t i = 0; i < MEMCTL_COUNT(events); i++)
        tap_is_str(decoded("mem", mem_word(1U << i, 3, 7, 0x13f, 0)), events[i], "memory event %u",
                   1U << i);
    tap_ok(encodes("READS", "mem", mem_word(2, 1, 7, 0x13f, 0), 1) &&
               encodes("WRITES", "mem", mem_word(2, 2, 7, 0x13f, 0), 1) &&
               encodes("READ_BYTES", "mem", mem_word(4, 1, 7, 0x13f, 0), 16) &&
               encodes("WRITE_BYTES", "mem", mem_word(4, 2, 7, 0x13f, 0), 16) &&
               encodes("ROW_HITS", "mem", mem_word(2, 3, 1, 0x13f, 0), 1) &&
               encodes("ROW_CONFLICTS", "mem", mem_word(2, 3, 2, 0x13f, 0), 1) &&
               encodes("ROW_EMPTIES", "mem", mem_word(2, 3, 4, 0x13f, 0), 1),
           "portable events are filtered transactions and beats");
}

/* `chosen` has a bit for each word. */
static bool filters_encode(unsigned int chosen)
{
    static const char *const words[] = {"rd",   "wr",   "hit",  "miss", "empty", "cpu1",
                                        "cpu2", "cpu3", "cpu4", "pci",  "ht",    "agp"};
    const unsigned int requesters = (chosen >> 5 & 0x3f) | (chosen >> 11) << 8;
    MEMCTL_TEXT(name, 256);

    memctl_text_add(&name, "MEM_BEATS:div=128:socket=0:channel=0:group=2147483647:once");
    for (size_t i = 0; i < MEMCTL_COUNT(words); i++)
        if (chosen >> i & 1)
            memctl_text_add(&name, ":%s", words[i]);
    return encodes(name.data, "mem",
                   mem_word(4, chosen & 3 ? chosen & 3 : 3, chosen >> 2 & 7 ? chosen >> 2 & 7 : 7,
                            requesters ? requesters : 0x13f, 7),
                   128);
}

static void test_filters(void)
{
    unsigned int chosen = 0;

    while (chosen < 1 << 12 && filters_encode(chosen))
        chosen++;
    tap_is_int(
        chosen, 1 << 12,
        "every set of filters has CHUD's masks, and a name that fits beside the longest scope");
    tap_is_str(canonical("mem_transactions:AGP:wr:rd:Hit:div=1"), "MEM_TRANS:hit:agp",
               "a canonical name has only the filters that narrow it");
    tap_contains(canonical("MEM_CLOCKS:rd"), "MEM_CLOCKS takes no ':rd'",
                 "the clock has no filters");
    tap_is_str(canonical("MEM_CLOCKS:div=0x10"), "MEM_CLOCKS:div=16", "but a prescaler");
    tap_contains(canonical("API_TRANS:SYNC:rd"), "takes no ':rd'", "nor has the other bank");
    tap_contains(canonical("MEM_TRANS:div=3"), "power of two from 1 to 128", "a prescaler of 3");
    tap_contains(canonical("MEM_TRANS:div=256"), "power of two from 1 to 128",
                 "or of 256 is refused");
}

static uint64_t next_source(uint64_t source)
{
    static const uint64_t jumps[][2] = {{0x1b, 0x20},   {0xb0, 0x100},  {0x140, 0x200},
                                        {0x400, 0x800}, {0xa00, 0xc00}, {0xc00, 0xe00}};

    for (size_t i = 0; i < MEMCTL_COUNT(jumps); i++)
        if (source == jumps[i][0])
            return jumps[i][1];
    if (source < 0x20)
        return source + 1;
    return source + (source < 0x200 ? 0x10 : 0x100);
}

static void test_sources(const char *name, uint64_t number)
{
    const struct memctl_entry *event = catalog->entries;
    uint64_t source = 0;
    uint64_t reserved = 0;
    size_t n = 0;

    while (event && strcmp(event->name, name) != 0)
        event = memctl_entry_next_event(catalog, event);
    for (; event && n < event->n_subevents; n++, source = next_source(source)) {
        if (!encodes(event[1 + n].name, "api", number | source << 8, 1))
            break;
        reserved |= (uint64_t)(strstr(event[1 + n].caveat, "reserved") != NULL) << n;
    }
    tap_is_int((long long)n, 51, "%s is event %" PRIu64 ", with the 51 sources", name, number);
    tap_is_int((long long)reserved,
               1LL << 10 | 1LL << 15 | 1LL << 21 | 1LL << 31 | 1LL << 36 | 1LL << 46 | 1LL << 49,
               "of which those that CHUD reserves say so");
}

static void test_unpublished(void)
{
    const struct {
        const char *box;
        uint64_t word;
        const char *what;
    } cases[] = {
        {"mem", mem_word(0, 3, 7, 0x13f, 0), "the idle memory event"},
        {"mem", mem_word(6, 3, 7, 0x13f, 0), "two events ORed"},
        {"mem", mem_word(2, 0, 7, 0x13f, 0), "an access filter that turns the counter off"},
        {"mem", mem_word(2, 3, 7, 0, 0), "no requester"},
        {"mem", mem_word(1, 1, 7, 0x13f, 0), "a filtered clock"},
        {"api", 0xff, "the idle processor-interface event"},
        {"api", 0x1c01, "a source between the published ones"},
    };

    for (size_t i = 0; i < MEMCTL_COUNT(cases); i++)
        tap_contains(decoded(cases[i].box, cases[i].word), "is no published event", "refused: %s",
                     cases[i].what);
}

static int verdict_on_full_banks_and(const char *extra)
{
    static const char *const names[] = {
        "READS",
        "WRITES",
        "READ_BYTES",
        "WRITE_BYTES",
        "TOTAL_BYTES",
        "ROW_HITS",
        "ROW_EMPTIES",
        "API_CYCLES:SYNC",
        "API_TRANS:SYNC",
        "API_TRANS:TAG_HT",
        "API_BYTES:TAG_HT",
        "API_RETRIES:TAG_HT",
        "API_RETRIES:TAG_PCI",
    };
    struct memctl_request *requests[MEMCTL_COUNT(names) + 1] = {NULL};
    int status = memctl_parse(catalog, extra, &requests[MEMCTL_COUNT(names)]);

    for (size_t i = 0; i < MEMCTL_COUNT(names) && status == MEMCTL_OK; i++)
        status = memctl_parse(catalog, names[i], &requests[i]);
    if (status == MEMCTL_OK)
        status = memctl_plan_check(
            catalog->machine,
            &(struct memctl_plan_input){(const struct memctl_request *const *)requests,
                                        MEMCTL_COUNT(requests), false, MEMCTL_ANY, MEMCTL_ANY});
    for (size_t i = 0; i < MEMCTL_COUNT(requests); i++)
        free(requests[i]);
    return status;
}

static void test_allocation(void)
{
    tap_is_int(verdict_on_full_banks_and("MEM_TRANS:hit"), MEMCTL_OK,
               "six counters in each bank fit, and equal needs share one");
    tap_is_int(verdict_on_full_banks_and("ROW_CONFLICTS"), MEMCTL_CONFLICT,
               "a seventh memory event is a conflict");
    tap_contains(memctl_reason(), "memory bank", "which names the bank");
    tap_is_int(verdict_on_full_banks_and("API_TRANS:SYNC:div=2"), MEMCTL_CONFLICT,
               "so is a seventh of the other bank");
    tap_contains(memctl_reason(), "processor-interface bank", "which names that bank");
}

int main(void)
{
    static const char *const api_events[] = {"API_CYCLES",       "API_TRANS", "API_ACCUMULATE",
                                             "API_RESERVATIONS", "API_BYTES", "API_RETRIES"};

    if (!tap_is_int(target_open("cpc925", &catalog), MEMCTL_OK, "cpc925 is a target"))
        return tap_done();
    test_memory_events();
    test_filters();
    for (size_t i = 0; i < MEMCTL_COUNT(api_events); i++)
        test_sources(api_events[i], i);
    test_unpublished();
    test_allocation();
    target_close(catalog);
    return tap_done();
}
