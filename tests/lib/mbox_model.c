/* SPDX-License-Identifier: BSD-3-Clause */
#include "mbox_model.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DATA "tests/lib/mbox-events.tsv"

const char *const model_register_names[MODEL_REGISTERS] = {"DSP", "ISS", "MAP", "THR",
                                                           "PGT", "PLD", "FVC", "FILTER"};

/* ---- Loading ---- */

static _Noreturn void give_up(const char *why)
{
    fprintf(stderr, DATA ": %s\n", why);
    abort();
}

static uint64_t hex(const char *text)
{
    return strtoull(text, NULL, 16);
}

static void place_row(struct model_row *row, const char *claims, const char *low)
{
    struct model_way *way = &row->way;

    way->low = MODEL_NO_REGISTER;
    for (unsigned int reg = 0; reg < MODEL_REGISTERS; reg++) {
        if (strstr(claims, model_register_names[reg]))
            way->claims |= 1U << reg;
        if (strcmp(low, model_register_names[reg]) != 0)
            continue;
        way->low = reg;
        way->value[reg] = row->config1 & UINT32_MAX;
        way->mask[reg] = row->config1_mask & UINT32_MAX;
    }
    way->value[MODEL_PLD] = row->config1 >> 32;
    way->mask[MODEL_PLD] = row->config1_mask >> 32;
    if (way->claims >> MODEL_FILTER & 1)
        way->mask[MODEL_FILTER] = UINT64_MAX;
}

static void read_row(struct model *model, const char *line)
{
    struct model_row *row = &model->rows[model->n_rows];
    const size_t cpu = strcmp(model->target, "wsmex") == 0;
    char config[24], claims[24], low[8], config1[2][24], mask[2][24];

    if (sscanf(line, "%100s %23s %23s %7s %23s %23s %23s %23s %15s", row->name, config, claims, low,
               config1[0], mask[0], config1[1], mask[1], row->status) != 9)
        give_up(line);
    if (strcmp(config1[cpu], "-") == 0)
        return;
    row->way.config = hex(config);
    row->config1 = hex(config1[cpu]);
    row->config1_mask = hex(mask[cpu]);
    place_row(row, claims, low);
    if (++model->n_rows == MODEL_MOST_ROWS)
        give_up("too many rows");
}

static const char *after(const char *name, const char *start)
{
    return strncmp(name, start, strlen(start)) == 0 ? name + strlen(start) : NULL;
}

/* What a row counts, whichever slot or matcher it takes.  Code 0 may differ between matchers. */
static const char *subject(const struct model_row *row)
{
    const char *rest = after(row->name, "FVC_EV");

    if (rest)
        return rest + strlen("0:");
    rest = after(row->name, "DRAM_CMD");
    rest = rest ? rest : after(row->name, "DRAM_MISC");
    return rest && strcmp(rest, ":ILLEGAL") != 0 ? rest : row->name;
}

static void add_event(struct model *model, const struct model_row *row)
{
    struct model_event *event = &model->events[model->n_events++];

    snprintf(event->name, sizeof event->name, "%.100s",
             after(row->name, "FVC_EV") ? subject(row) : row->name);
    for (const struct model_row *other = model->rows; other < model->rows + model->n_rows; other++)
        if (strcmp(subject(other), subject(row)) == 0)
            event->ways[event->n_ways++] = other->way;
}

void model_load(struct model *model, const char *target, uint64_t seed)
{
    FILE *file = fopen(DATA, "r");
    char line[256];
    size_t n_slots = 0;

    if (!file)
        give_up("cannot be read; run from the top of the checkout");
    memset(model, 0, sizeof *model);
    model->target = target;
    model->random = seed;
    while (fgets(line, sizeof line, file))
        if (line[0] != '#')
            read_row(model, line);
    fclose(file);
    for (const struct model_row *row = model->rows; row < model->rows + model->n_rows; row++) {
        if (!after(row->name, "FVC_EV") || after(row->name, "FVC_EV0"))
            add_event(model, row);
        if (strcmp(subject(row), "SMI_CRC_ERR") == 0) /* it depends on its slot alone */
            model->slots[n_slots++] = row->config1_mask;
    }
}

/* ---- Verdicts ---- */

static bool differ(const struct model_way *way, const uint64_t *value, const uint64_t *mask)
{
    for (size_t reg = 0; reg < MODEL_REGISTERS; reg++)
        if ((way->value[reg] ^ value[reg]) & way->mask[reg] & mask[reg])
            return true;
    return false;
}

/* One for each distinct selector, and one for each register that nothing has Linux write. */
static size_t counters_taken(const struct model_way *const *ways, size_t n)
{
    size_t taken = 0;
    unsigned int wanted = 0;
    unsigned int claimed = 0;

    for (size_t i = 0; i < n; i++) {
        size_t first = 0;

        while (ways[first]->config != ways[i]->config)
            first++;
        taken += first == i;
        claimed |= ways[i]->claims;
        if (ways[i]->low != MODEL_NO_REGISTER && ways[i]->mask[ways[i]->low])
            wanted |= 1U << ways[i]->low;
    }
    return taken + (size_t)__builtin_popcount(wanted & ~claimed);
}

struct trial {
    const struct model_set *set;
    const struct model_box *beside;
    const struct model_way *ways[MODEL_LARGEST_SET];
};

static bool try_ways(struct trial *trial, unsigned int members, size_t n)
{
    if (members == 0)
        return counters_taken(trial->ways, n) + trial->beside->n_counters <= MODEL_COUNTERS;

    const struct model_event *event = &trial->set->events[__builtin_ctz(members)];

    for (const struct model_way *way = event->ways; way < event->ways + event->n_ways; way++) {
        bool clashes = differ(way, trial->beside->value, trial->beside->known);

        for (size_t i = 0; i < n && !clashes; i++)
            clashes = differ(way, trial->ways[i]->value, trial->ways[i]->mask);
        trial->ways[n] = way;
        if (!clashes && try_ways(trial, members & (members - 1), n + 1))
            return true;
    }
    return false;
}

bool model_fits(const struct model_set *set, unsigned int members, const struct model_box *beside)
{
    static const struct model_box idle;

    return try_ways(&(struct trial){.set = set, .beside = beside ? beside : &idle}, members, 0);
}

size_t model_smallest_conflict(const struct model_set *set)
{
    for (size_t size = 1; size <= set->n; size++)
        for (unsigned int members = 1; members < 1U << set->n; members++)
            if ((size_t)__builtin_popcount(members) == size && !model_fits(set, members, NULL))
                return size;
    return 0;
}

static bool splits_a_group(const unsigned int *groups, size_t n, unsigned int members)
{
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < i; j++)
            if (groups[i] && groups[i] == groups[j] && (members >> i & 1) != (members >> j & 1))
                return true;
    return false;
}

size_t model_fewest_passes(const struct model_set *set, const unsigned int *groups)
{
    const size_t impossible = MODEL_LARGEST_SET + 1;
    const unsigned int all = (1U << set->n) - 1;
    bool is_pass[1U << MODEL_LARGEST_SET];
    size_t fewest[1U << MODEL_LARGEST_SET] = {0};

    for (unsigned int members = 1; members <= all; members++) {
        is_pass[members] =
            !splits_a_group(groups, set->n, members) && model_fits(set, members, NULL);
        fewest[members] = impossible;
        for (unsigned int pass = members; pass; pass = (pass - 1) & members)
            if (is_pass[pass] && fewest[members & ~pass] + 1 < fewest[members])
                fewest[members] = fewest[members & ~pass] + 1;
    }
    return fewest[all] == impossible ? 0 : fewest[all];
}

/* ---- Programmed boxes ---- */

bool model_counts(const struct model_box *box, size_t counter, const struct model_event *event)
{
    for (const struct model_way *way = event->ways; way < event->ways + event->n_ways; way++) {
        bool counts =
            counter < box->n_counters && box->controls[counter] == (way->config | MODEL_WRAP);

        for (size_t reg = 0; reg < MODEL_REGISTERS; reg++)
            counts &= (way->mask[reg] & ~box->known[reg]) == 0;
        if (counts && !differ(way, box->value, box->known))
            return true;
    }
    return false;
}

static bool claim(struct model_box *box, unsigned int reg, uint64_t value, uint64_t bits)
{
    if ((value & ~bits) || ((value ^ box->value[reg]) & bits & box->known[reg]))
        return false;
    box->value[reg] |= value;
    box->known[reg] |= bits;
    return true;
}

bool model_program(const struct model *model, struct model_box *box, const uint64_t words[3])
{
    const uint64_t selector = words[0] & 0x383e80;
    const uint64_t all_slots =
        model->slots[0] | model->slots[1] | model->slots[2] | model->slots[3];
    const struct model_row *row = model->rows;
    bool is_granted = box->n_counters < MODEL_COUNTERS;

    while (row < model->rows + model->n_rows && row->way.config != selector)
        row++;
    if (!is_granted || row == model->rows + model->n_rows)
        return false;
    box->controls[box->n_counters++] = words[0];
    for (unsigned int reg = 0; reg < MODEL_REGISTERS; reg++) {
        const uint64_t half = reg == MODEL_PLD ? words[1] >> 32 : words[1] & UINT32_MAX;
        const uint64_t foreign = reg == MODEL_FVC ? all_slots & ~row->config1_mask : 0;

        if (row->way.claims >> reg & 1)
            is_granted &= reg == MODEL_FILTER ? claim(box, reg, words[2], UINT64_MAX)
                                              : claim(box, reg, half, UINT32_MAX & ~foreign);
    }
    return is_granted;
}
