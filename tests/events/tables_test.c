/* SPDX-License-Identifier: BSD-3-Clause */
/* What must hold for every table in memctl_controllers.  A new one is checked without a change
 * here. */
#include "base/bits.h"
#include "events/decode.h"
#include "name_checks.h"
#include "tap.h"
#include "topology/pmu_pattern.h"
#include "target.h"

static int n_flaws;

#define REQUIRE(condition, subject) require(condition, subject, #condition)

static bool require(bool holds, const char *subject, const char *condition)
{
    if (!holds && n_flaws++ < 20)
        tap_note("%s: not %s", subject, condition);
    return holds;
}

static void report(const char *table, const char *what)
{
    tap_is_int(n_flaws, 0, "%s: %s", table, what);
    n_flaws = 0;
}

static bool is_text(const char *text)
{
    return text && *text && text[strlen(text) - 1] != '.';
}

static bool is_field(const struct memctl_box_type *type, uint8_t field)
{
    return field > 0 && field < type->n_fields && type->fields[field].mask != 0;
}

static bool is_register(const struct memctl_box_type *type, uint8_t reg)
{
    return reg > 0 && reg < type->n_registers && type->registers[reg].mask != 0;
}

/* ---- The table as it is written ---- */

static void check_settings(const struct memctl_box_type *type,
                           const struct memctl_setting *settings, const char *owner)
{
    for (size_t i = 0; i < MEMCTL_MAX_SETTINGS && settings[i].field; i++)
        if (REQUIRE(is_field(type, settings[i].field), owner))
            REQUIRE(settings[i].value <= memctl_field_max(type->fields[settings[i].field].mask),
                    owner);
}

static void check_fields(const struct memctl_box_type *type)
{
    REQUIRE(type->n_registers <= MEMCTL_MAX_REGISTERS, type->name);
    for (size_t i = 1; i < type->n_registers; i++) {
        const struct memctl_register *reg = &type->registers[i];

        REQUIRE(reg->name && reg->mask && reg->word > 0 && reg->word < MEMCTL_WORDS, type->name);
        check_settings(type, reg->carrier, reg->name);
    }
    for (size_t i = 1; i < type->n_fields; i++) {
        const struct memctl_field *field = &type->fields[i];

        /* A variant may lack a field that its twin has. */
        if (!field->name || !REQUIRE(field->mask && is_text(field->description), field->name))
            continue;
        if (field->reg && REQUIRE(is_register(type, field->reg), field->name))
            REQUIRE(field->mask <= memctl_field_max(type->registers[field->reg].mask), field->name);
    }
    REQUIRE(!type->mask_field || is_field(type, type->mask_field), type->name);
}

static void check_rules(const struct memctl_box_type *type)
{
    for (const struct memctl_rule *rule = type->rules; rule && rule->when[0].field; rule++) {
        if (!memctl_variant_has(type, rule->only))
            continue;
        check_settings(type, rule->when, "a rule");
        for (size_t i = 0; i < MEMCTL_MAX_DEMANDS && rule->registers[i]; i++)
            REQUIRE(is_register(type, rule->registers[i]), "a rule");
        for (size_t i = 0; i < MEMCTL_MAX_ROUTES && rule->except[i]; i++)
            REQUIRE(is_field(type, rule->except[i]), "a rule");
    }
    for (const struct memctl_routes *set = type->routes; set && set->name; set++)
        for (size_t i = 0; i < MEMCTL_MAX_ROUTES && set->routes[i].field; i++)
            if (memctl_variant_has(type, set->only)) {
                REQUIRE(is_field(type, set->routes[i].field), set->name);
                check_settings(type, set->routes[i].settings, set->name);
            }
}

static void check_modifiers(const struct memctl_box_type *type)
{
    for (const struct memctl_modifier *each = type->modifiers; each && each->name; each++) {
        REQUIRE(each - type->modifiers < 32 && is_text(each->description), each->name);
        REQUIRE(!each->needs || is_field(type, each->needs), each->name);
        for (const struct memctl_modifier *other = type->modifiers; other < each; other++)
            REQUIRE(!memctl_same(other->name, each->name), each->name);
        if (!REQUIRE(is_field(type, each->field), each->name))
            continue;

        const struct memctl_bit_range place = memctl_field_bits(type, each->field);
        const uint64_t bits =
            each->form == MEMCTL_FILTER ? memctl_deposit(each->filter, place.mask) : place.mask;

        REQUIRE(!(bits & ~type->allowed[place.word]), each->name);
        REQUIRE(each->filter <= memctl_field_max(place.mask), each->name);
    }
}

/* The catalog would silently keep the first of two rows with one name. */
static void check_rows(const struct memctl_box_type *type, const struct memctl_event *rows)
{
    int n_defaults = 0;

    for (const struct memctl_event *row = rows; row && row->name; row++) {
        if (!memctl_variant_has(type, row->only))
            continue;
        n_defaults += row->is_default;
        REQUIRE(is_text(row->description) && n_defaults <= 1, row->name);
        check_settings(type, row->settings, row->name);
        check_rows(type, row->subevents);
        for (const struct memctl_event *other = rows; other < row; other++)
            REQUIRE(!memctl_variant_has(type, other->only) || !memctl_same(other->name, row->name),
                    row->name);
    }
}

static void check_box_type(const struct memctl_controller *controller,
                           const struct memctl_box_type *type)
{
    REQUIRE(type->name && type->label && type->counters && type->top_rate, controller->title);
    REQUIRE(controller->by_aliases || (type->events && type->allowed[0]), type->name);
    REQUIRE(!controller->name || type->boxes > 0, type->name);
    REQUIRE(!type->unnumbered || type->boxes == 1 || type->channel_bits, type->name);
    REQUIRE(!(type->channel_bits & type->allowed[0]), type->name);
    REQUIRE(!type->maker_list || (type->prefix && type->mask_field && type->variant), type->name);
    REQUIRE(!(type->always & ~type->allowed[0]), type->name);
    REQUIRE(!controller->name || memctl_pmu_is_pattern(type->pmu) == !!type->target_pmus,
            type->name);
    REQUIRE(!controller->match || type == controller->box_types[0], type->name);
    check_fields(type);
    check_rules(type);
    check_modifiers(type);
    check_rows(type, type->events);
}

static bool is_portable(const char *name)
{
    for (const struct memctl_portable *each = memctl_portables; each->description; each++)
        if (strcmp(each->usual.name, name) == 0)
            return true;
    return false;
}

static bool is_driver(const char *module)
{
    for (const struct memctl_driver *each = memctl_drivers; module && each->module; each++)
        if (strcmp(each->module, module) == 0)
            return each->option && (each->pmus || (each->device && each->device_title));
    return false;
}

static void check_controller(const struct memctl_controller *controller)
{
    const struct memctl_definition *definitions = controller->definitions;

    REQUIRE(!!controller->cpus + !!controller->match + controller->by_aliases +
                    !!controller->window ==
                1,
            controller->title);
    REQUIRE(controller->window || is_driver(controller->driver), controller->title);
    for (size_t i = 0; i < MEMCTL_MAX_BOX_TYPES && controller->box_types[i]; i++)
        check_box_type(controller, controller->box_types[i]);
    for (const struct memctl_definition *each = definitions; each->name; each++) {
        REQUIRE(is_portable(each->name) && each->sum[0].event, each->name);
        for (const struct memctl_definition *other = definitions; other < each; other++)
            REQUIRE(strcmp(other->name, each->name) != 0, each->name);
    }
}

/* Each CPU has one usual table and each name one table, and those that fit any CPU come last. */
static void check_place_in_list(size_t index)
{
    const struct memctl_controller *own = memctl_controllers[index];

    for (const struct memctl_cpu_range *cpu = own->cpus; cpu && cpu->vendor; cpu++) {
        struct memctl_host host = {.family = cpu->family};

        snprintf(host.vendor, sizeof(host.vendor), "%s", cpu->vendor);
        REQUIRE(cpu->first_model <= cpu->last_model && strlen(cpu->vendor) == 12, own->title);
        for (host.model = cpu->first_model; host.model <= cpu->last_model; host.model++)
            REQUIRE(own->is_variant ? memctl_host_controller(&host) != NULL
                                    : memctl_host_controller(&host) == own,
                    own->title);
    }
    for (size_t i = 0; i < index; i++) {
        const struct memctl_controller *earlier = memctl_controllers[i];

        REQUIRE(own->by_aliases || !earlier->by_aliases, own->title);
        REQUIRE(!own->name || !earlier->name || !memctl_same(own->name, earlier->name), own->title);
    }
}

/* ---- The catalog that it makes ---- */

static bool is_read(const struct memctl_box_type *type, const uint64_t *words, uint8_t reg)
{
    const struct memctl_rule *rule = NULL;

    while ((rule = memctl_rule_next(type, words, rule)))
        if (memchr(rule->registers, reg, MEMCTL_MAX_DEMANDS))
            return true;
    return false;
}

/* Several registers travel in the same bits, so this goes by the fields that the rows set. */
static void check_shared_fields(const struct memctl_box_type *type,
                                const struct memctl_event *event, const struct memctl_event *row)
{
    const struct memctl_setting *const both[] = {event->settings, row->settings};
    struct memctl_encoding encoding = {{0}, {0}};

    if (!memctl_variant_has(type, event->only) || !memctl_variant_has(type, row->only))
        return;
    memctl_settings_apply(type, &encoding, event->settings);
    memctl_settings_apply(type, &encoding, row->settings);
    for (size_t i = 0; i < MEMCTL_COUNT(both); i++)
        for (size_t j = 0; j < MEMCTL_MAX_SETTINGS && both[i][j].field; j++) {
            const uint8_t reg = type->fields[both[i][j].field].reg;

            REQUIRE(reg == 0 || is_read(type, encoding.words, reg), row->name);
        }
}

static void check_registers(const struct memctl_box_type *type)
{
    for (const struct memctl_event *event = type->events; event->name; event++) {
        if (!event->subevents)
            check_shared_fields(type, event, event);
        for (const struct memctl_event *row = event->subevents; row && row->name; row++)
            check_shared_fields(type, event, row);
    }
}

static void check_encoding(const struct memctl_catalog *catalog, const struct memctl_entry *entry)
{
    const struct memctl_kind *kind = &catalog->machine->kinds[entry->kind];
    struct memctl_encoding again;
    const struct memctl_entry *twin =
        memctl_decode(catalog, entry->kind, entry->encoding.words, &again);

    REQUIRE(memctl_encoding_check(kind, entry->encoding.words) == MEMCTL_OK, entry->name);
    REQUIRE(twin && memctl_same_words(twin->encoding.words, entry->encoding.words), entry->name);
}

static void check_entry(const struct memctl_catalog *catalog, const struct memctl_entry *entry)
{
    struct memctl_request *request = NULL;

    REQUIRE(is_text(entry->description) && is_text(entry->unit), entry->name);
    REQUIRE(entry->is_countable || entry->n_subevents > 0, entry->name);
    if (!REQUIRE(memctl_parse(catalog, entry->name, &request) == MEMCTL_OK, entry->name))
        return;
    /* So no other entry has its name. */
    REQUIRE(request->entry == entry, entry->name);
    REQUIRE(!request_flaw(catalog, request), entry->name);
    if (entry->portable)
        REQUIRE(entry->portable->is_time || request->n_summands > 0, entry->name);
    else if (entry->is_countable)
        check_encoding(catalog, entry);
    free(request);
}

static bool is_event(const struct memctl_catalog *catalog, const char *name)
{
    struct memctl_request *request = NULL;
    const bool is_countable = memctl_parse(catalog, name, &request) == MEMCTL_OK &&
                              request->entry && request->n_summands > 0;

    free(request);
    return is_countable;
}

static void check_other_names(const struct memctl_catalog *catalog)
{
    for (size_t i = 0; i < catalog->n_entries; i++) {
        const struct memctl_entry *entry = &catalog->entries[i];

        REQUIRE(!entry->substitute || is_event(catalog, entry->substitute), entry->name);
        if (entry->portable && !entry->portable->is_time)
            for (size_t j = 0; j < MEMCTL_MAX_SUMMANDS && entry->definition->sum[j].event; j++)
                REQUIRE(is_event(catalog, entry->definition->sum[j].event), entry->name);
    }
}

static void check_catalog(const char *target)
{
    struct memctl_catalog *catalog = NULL;

    if (!REQUIRE(target_open(target, &catalog) == MEMCTL_OK, target))
        return;
    for (size_t kind = 0; kind < catalog->machine->n_kinds; kind++)
        check_registers(catalog->machine->kinds[kind].type);
    for (size_t i = 0; i < catalog->n_entries; i++)
        check_entry(catalog, &catalog->entries[i]);
    check_other_names(catalog);
    target_close(catalog);
}

int main(void)
{
    for (size_t i = 0; memctl_controllers[i]; i++) {
        const struct memctl_controller *controller = memctl_controllers[i];
        const char *name = controller->name ? controller->name : controller->title;

        check_controller(controller);
        check_place_in_list(i);

        const bool is_sound = n_flaws == 0;

        report(name, "indices, values, names and descriptions");
        if (!is_sound || !controller->name)
            continue;
        check_catalog(controller->name);
        report(name, "every event resolves, fits the box and decodes back");
    }
    return tap_done();
}
