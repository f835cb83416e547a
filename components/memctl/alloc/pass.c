/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A depth-first search over each need's choices.  Register fields are merged on the way down;
 * carriers are added, and counters matched, once every need has a choice.
 */
#include "pass.h"

#include "../base/bits.h"

/* A pass under construction: the choices made so far, and the register bits that they fix. */
struct partial {
    size_t n_placed;
    const struct memctl_choice *placed[MEMCTL_MAX_NEEDS + MEMCTL_MAX_REGISTERS];
    uint64_t value[MEMCTL_MAX_REGISTERS];
    uint64_t care[MEMCTL_MAX_REGISTERS];
    uint32_t read; /* masks of registers */
    uint32_t written;
};

/* The register collision that best explains a failure. */
struct collision {
    size_t depth;
    const struct memctl_routes *routes; /* if another route might have avoided it */
    uint8_t reg;
    uint64_t bits;
};

struct search {
    const struct memctl_box_type *type;
    const struct memctl_needs *needs;
    uint8_t taken; /* by others */
    size_t most_placed;
    bool ignores_counters;
    struct memctl_pass *pass;
    struct collision collision;
    size_t n_carriers; /* in the last partial pass that was tried */
    struct memctl_choice carriers[MEMCTL_MAX_REGISTERS];
};

/* ---- Counters: bipartite matching by augmenting paths ---- */

struct matching {
    const struct partial *partial;
    uint8_t taken;
    uint8_t filled;
    uint8_t tried;
    size_t occupant[MEMCTL_MAX_COUNTERS];
};

/* Finds a counter for one choice, moving others to other counters if it must. */
static bool assign_counter(struct matching *matching, size_t who)
{
    const unsigned int allowed = matching->partial->placed[who]->counters & ~(0U + matching->taken);
    const unsigned int empty = allowed & ~(0U + matching->filled);

    for (unsigned int counter = 0; counter < MEMCTL_MAX_COUNTERS; counter++) {
        const uint8_t bit = (uint8_t)(1U << counter);

        if (!((empty ? empty : allowed) & bit) || (matching->tried & bit))
            continue;
        matching->tried |= bit;
        if (empty || assign_counter(matching, matching->occupant[counter])) {
            matching->filled |= bit;
            matching->occupant[counter] = who;
            return true;
        }
    }
    return false;
}

static bool match(struct matching *matching)
{
    for (size_t who = 0; who < matching->partial->n_placed; who++) {
        matching->tried = 0;
        if (!assign_counter(matching, who))
            return false;
    }
    return true;
}

/* ---- Registers ---- */

static uint64_t field_bits(const struct memctl_box_type *type, uint8_t field, uint8_t reg)
{
    return type->fields[field].reg == reg ? memctl_field_bits(type, field).mask : 0;
}

static uint64_t route_bits(const struct memctl_box_type *type, const struct memctl_routes *routes,
                           uint8_t reg)
{
    uint64_t bits = 0;

    for (size_t i = 0; routes && i < MEMCTL_MAX_ROUTES && routes->routes[i].field; i++) {
        const struct memctl_route *route = &routes->routes[i];

        bits |= field_bits(type, route->field, reg);
        for (size_t j = 0; j < MEMCTL_MAX_SETTINGS && route->settings[j].field; j++)
            bits |= field_bits(type, route->settings[j].field, reg);
    }
    return bits;
}

/* The deepest collision wins, and among those one that no route avoids. */
static void note_collision(struct search *search, size_t depth, uint8_t reg, uint64_t bits)
{
    const struct memctl_routes *routes = search->needs->at[depth]->routes;
    const uint64_t unavoidable = bits & ~route_bits(search->type, routes, reg);
    const struct collision *old = &search->collision;

    if (old->reg == 0 || depth > old->depth || (depth == old->depth && old->routes && unavoidable))
        search->collision = (struct collision){depth, unavoidable ? NULL : routes, reg,
                                               unavoidable ? unavoidable : bits};
}

static bool agrees(struct search *search, const struct partial *partial, size_t depth,
                   const struct memctl_choice *choice)
{
    for (size_t i = 0; i < choice->n_demands; i++) {
        const struct memctl_demand *demand = &choice->demands[i];
        const uint64_t clash = (demand->value ^ partial->value[demand->reg]) & demand->care &
                               partial->care[demand->reg];

        if (clash && search->ignores_counters)
            note_collision(search, depth, demand->reg, clash);
        if (clash)
            return false;
    }
    return true;
}

/* Choices that agree on the registers and have the same selector are one counter. */
static void place(struct partial *partial, const struct memctl_choice *choice)
{
    for (size_t i = 0; i < choice->n_demands; i++) {
        const struct memctl_demand *demand = &choice->demands[i];

        partial->value[demand->reg] |= demand->value;
        partial->care[demand->reg] |= demand->care;
        partial->read |= 1U << demand->reg;
        if (demand->written)
            partial->written |= 1U << demand->reg;
    }
    for (size_t i = 0; i < partial->n_placed; i++)
        if (memctl_same_words(partial->placed[i]->own, choice->own))
            return;
    partial->placed[partial->n_placed++] = choice;
}

static void place_carriers(struct search *search, struct partial *partial)
{
    search->n_carriers = 0;
    for (size_t reg = 1; reg < search->type->n_registers; reg++) {
        struct memctl_encoding carrier = {{0}, {0}};

        if (!((partial->read & ~partial->written) >> reg & 1))
            continue;
        memctl_settings_apply(search->type, &carrier, search->type->registers[reg].carrier);
        search->carriers[search->n_carriers] = memctl_choice_make(search->type, &carrier);
        place(partial, &search->carriers[search->n_carriers++]);
    }
}

/* ---- The search ---- */

/* The kernel compares whole registers, so each counter is given the merged value. */
static void write_counter(const struct search *search, const struct partial *partial, size_t who,
                          struct memctl_pass *pass)
{
    const struct memctl_choice *choice = partial->placed[who];
    struct memctl_counter *counter = &pass->counters[who];

    for (size_t i = 0; i < MEMCTL_WORDS; i++)
        counter->words[i] = counter->own[i] = choice->own[i];
    for (size_t i = 0; i < choice->n_demands; i++) {
        const struct memctl_demand *demand = &choice->demands[i];
        const uint64_t value = partial->value[demand->reg] & demand->written;

        /* Where the kernel ignores them, its own bits still tell a reader which event this is. */
        counter->words[search->type->registers[demand->reg].word] |= value | demand->value;
        pass->value[demand->reg] |= value;
        pass->written[demand->reg] |= demand->written;
    }
    counter->top_rate = choice->top_rate;
    counter->is_carrier = who >= partial->n_placed - search->n_carriers;
}

static bool finish(struct search *search, struct partial partial)
{
    struct matching matching = {.partial = &partial, .taken = search->taken};

    place_carriers(search, &partial);
    if (search->ignores_counters)
        return true;
    if (!match(&matching))
        return false;
    if (!search->pass)
        return true;
    *search->pass = (struct memctl_pass){.n_counters = partial.n_placed};
    for (size_t who = 0; who < partial.n_placed; who++)
        write_counter(search, &partial, who, search->pass);
    for (unsigned int counter = 0; counter < MEMCTL_MAX_COUNTERS; counter++)
        if (matching.filled >> counter & 1)
            search->pass->counters[matching.occupant[counter]].index = (uint8_t)counter;
    return true;
}

static bool descend(struct search *search, const struct partial *partial, size_t depth)
{
    if (partial->n_placed > search->most_placed)
        return false;
    if (depth == search->needs->n)
        return finish(search, *partial);

    const struct memctl_need *need = search->needs->at[depth];
    bool tried_free_route = false;

    for (size_t i = 0; i < need->n_choices; i++) {
        const struct memctl_choice *choice = &need->choices[i];
        const bool is_free_route =
            choice->route_mask && !(partial->care[choice->route_reg] & choice->route_mask);

        /* Where one free route has failed, so would another. */
        if ((is_free_route && tried_free_route) || !agrees(search, partial, depth, choice))
            continue;
        tried_free_route |= is_free_route;

        struct partial next = *partial;

        place(&next, choice);
        if (descend(search, &next, depth + 1))
            return true;
    }
    return false;
}

static uint8_t usable_counters(const struct memctl_needs *needs)
{
    uint8_t counters = 0;

    for (size_t i = 0; i < needs->n; i++)
        counters |= memctl_need_counters(needs->at[i]);
    return counters;
}

static bool run(struct search *search, const struct memctl_occupancy *beside)
{
    struct partial partial = {.n_placed = 0};

    search->taken = beside ? beside->counters : 0;
    for (size_t reg = 0; beside && reg < MEMCTL_MAX_REGISTERS; reg++) {
        partial.value[reg] = beside->value[reg];
        partial.care[reg] = beside->written[reg];
    }
    search->most_placed = search->ignores_counters
                              ? MEMCTL_MAX_NEEDS
                              : (size_t)__builtin_popcount(usable_counters(search->needs));
    return descend(search, &partial, 0);
}

bool memctl_fit(const struct memctl_box_type *type, const struct memctl_needs *needs,
                const struct memctl_occupancy *beside, struct memctl_pass *pass)
{
    struct search search; /* not zeroed: this is the hot path of the search for passes */

    search.type = type;
    search.needs = needs;
    search.ignores_counters = false;
    search.pass = pass;
    return !needs->overflows && run(&search, beside);
}

/* ---- Naming what the needs collide on ---- */

static void name_register_field(const struct memctl_box_type *type,
                                const struct collision *collision, struct memctl_text *resource)
{
    const char *reg = type->registers[collision->reg].name;

    for (uint8_t i = 1; i < type->n_fields; i++)
        if (field_bits(type, i, collision->reg) & memctl_lowest_bit(collision->bits)) {
            memctl_text_add(resource, "the %s %s field (%s.%s)", reg, type->fields[i].description,
                            reg, type->fields[i].name);
            return;
        }
    memctl_text_add(resource, "the %s register", reg);
}

static void name_counters(const struct search *search, struct memctl_text *resource)
{
    const uint8_t counters = usable_counters(search->needs);
    const int n = __builtin_popcount(counters);

    if (n == 1)
        memctl_text_add(resource, "counter %d (no other can count them)", __builtin_ctz(counters));
    else
        memctl_text_add(resource, "the %d counters", n);
    if (search->n_carriers > 0)
        memctl_text_add(resource,
                        " (%zu of them to carry a register that the kernel would "
                        "otherwise leave unwritten)",
                        search->n_carriers);
}

bool memctl_name_collision(const struct memctl_box_type *type, const struct memctl_needs *needs,
                           const struct memctl_occupancy *beside, struct memctl_text *resource)
{
    struct search search = {.type = type, .needs = needs, .ignores_counters = true};

    if (run(&search, beside)) {
        name_counters(&search, resource);
        return false;
    }
    if (search.collision.routes)
        memctl_text_add(resource, "%s", search.collision.routes->name);
    else
        name_register_field(type, &search.collision, resource);
    return true;
}

/* ---- Passes that exist ---- */

void memctl_occupy(struct memctl_occupancy *occupancy, const struct memctl_pass *pass)
{
    for (size_t i = 0; i < pass->n_counters; i++)
        occupancy->counters |= (uint8_t)(1U << pass->counters[i].index);
    for (size_t reg = 0; reg < MEMCTL_MAX_REGISTERS; reg++) {
        occupancy->value[reg] |= pass->value[reg];
        occupancy->written[reg] |= pass->written[reg];
    }
}

static bool has_registers(const struct memctl_pass *pass, const struct memctl_choice *choice)
{
    for (size_t i = 0; i < choice->n_demands; i++) {
        const struct memctl_demand *demand = &choice->demands[i];

        if ((demand->care & ~pass->written[demand->reg]) ||
            ((demand->value ^ pass->value[demand->reg]) & demand->care))
            return false;
    }
    return true;
}

int memctl_pass_find(const struct memctl_pass *pass, const struct memctl_need *need)
{
    for (size_t choice = 0; choice < need->n_choices; choice++)
        for (size_t i = 0; i < pass->n_counters; i++)
            if (memctl_same_words(pass->counters[i].own, need->choices[choice].own) &&
                has_registers(pass, &need->choices[choice]))
                return (int)i;
    return -1;
}
