/* SPDX-License-Identifier: BSD-3-Clause */
#include "describe.h"

#include <inttypes.h>
#include <stdlib.h>

#include "../events/modifiers.h"

void memctl_describe_definition(const struct memctl_catalog *catalog,
                                const struct memctl_definition *definition,
                                struct memctl_text *text)
{
    for (size_t i = 0; i < MEMCTL_MAX_SUMMANDS && definition->sum[i].event; i++) {
        const int64_t weight = memctl_summand_weight(catalog->machine, &definition->sum[i]);

        if (i > 0 || weight < 0)
            memctl_text_add(text, weight < 0 ? " - " : " + ");
        if (imaxabs(weight) != 1)
            memctl_text_add(text, "%jd x ", imaxabs(weight));
        memctl_text_add(text, "%s", definition->sum[i].event);
    }
}

static void describe_twins(const struct memctl_catalog *catalog, const struct memctl_entry *entry,
                           struct memctl_text *text)
{
    MEMCTL_TEXT(twins, 200);

    for (size_t i = 0; i < catalog->n_entries; i++) {
        const struct memctl_entry *other = &catalog->entries[i];

        if (memctl_same_words(other->encoding.words, entry->encoding.words) && other != entry &&
            other->kind == entry->kind && !other->portable && other->n_subevents == 0)
            memctl_text_list(&twins, "%s", other->name);
    }
    if (twins.length > 0)
        memctl_text_add(text, ". The same as %s", twins.data);
}

/* Native events are sums over channels too, but over one kind of memory that their names show. */
static void describe_limits(const struct memctl_machine *machine, const struct memctl_entry *entry,
                            struct memctl_text *text)
{
    const struct memctl_box_type *type = machine->kinds[entry->kind].type;
    const char *note = NULL;

    if (entry->portable && entry->portable->is_time)
        return;
    for (size_t i = 0; entry->portable && (note = memctl_machine_note(machine, i)); i++)
        memctl_text_add(text, " %s", note);
    if (!entry->portable && type->channel_bits)
        memctl_text_add(text, " Estimated whenever the channels must take turns on the counters.");
}

/* Without the description of the event that a sub-event belongs to. */
static void describe_own(const struct memctl_catalog *catalog, const struct memctl_entry *entry,
                         struct memctl_text *text)
{
    memctl_text_add(text, "%s", entry->description);
    if (entry->portable && !entry->portable->is_time) {
        memctl_text_add(
            text,
            ", summed over channels and sockets. On %s%s: ", catalog->machine->controller->title,
            catalog->machine->controller->by_aliases ? ", from the kernel's aliases" : "");
        memctl_describe_definition(catalog, entry->definition, text);
    } else if (!entry->portable && entry->is_countable) {
        describe_twins(catalog, entry, text);
    }
    if (entry->caveat)
        memctl_text_add(text, " (unconfirmed: %s)", entry->caveat);
    memctl_text_add(text, ".");
    describe_limits(catalog->machine, entry, text);
}

void memctl_describe_entry(const struct memctl_catalog *catalog, const struct memctl_entry *entry,
                           struct memctl_text *text)
{
    if (entry->is_subevent)
        memctl_text_add(text, "%s. ", memctl_entry_event(entry)->description);
    describe_own(catalog, entry, text);
}

void memctl_describe_request(const struct memctl_catalog *catalog,
                             const struct memctl_request *request, struct memctl_text *text)
{
    if (request->entry)
        memctl_describe_entry(catalog, request->entry, text);
    else
        memctl_text_add(text, "An encoding of the %s that is no known event, counted as given.",
                        catalog->machine->kinds[request->summands[0].need.kind].type->label);
    if (request->scope.at.node != MEMCTL_ANY && catalog->machine->node_caveat)
        memctl_text_add(text, " The node is unconfirmed: %s.", catalog->machine->node_caveat);
}

/* ---- Qualifiers ---- */

static void describe_modifier(const struct memctl_box_type *type, const struct memctl_entry *event,
                              const struct memctl_modifier *modifier, struct memctl_text *name,
                              struct memctl_text *help)
{
    struct memctl_encoding example = event->encoding;

    memctl_field_set(type, &example, modifier->field,
                     modifier->form == MEMCTL_FILTER ? modifier->filter : 1);
    if (modifier->needs)
        memctl_field_set(type, &example, modifier->needs, 1);
    memctl_modifiers_print(type, event, example.words, name);
    memctl_text_add(help, "%s.", modifier->description);
}

static const struct memctl_box *first_box(const struct memctl_catalog *catalog,
                                          const struct memctl_entry *event)
{
    const struct memctl_box *box = catalog->machine->boxes;

    while (box->kind != event->kind)
        box++;
    return box;
}

enum scope {
    SOCKET,
    CHANNEL,
    ONCE,
    GROUP,
    NODE,
    MEMORY,
    SCOPES
};

static bool has_nodes_unlike_sockets(const struct memctl_machine *machine)
{
    for (size_t i = 1; i < machine->n_boxes; i++)
        if (machine->boxes[i].at.socket == machine->boxes[0].at.socket &&
            machine->boxes[i].at.node != machine->boxes[0].at.node)
            return true;
    return false;
}

/* The others suit native events too, but would make each one's listing longer. */
static size_t list_scopes(const struct memctl_machine *machine, const struct memctl_entry *event,
                          enum scope scopes[SCOPES])
{
    size_t n = 0;

    scopes[n++] = SOCKET;
    scopes[n++] = CHANNEL;
    if (!event->portable)
        return n;
    scopes[n++] = ONCE;
    if (memctl_has_perf_driver(machine))
        scopes[n++] = GROUP;
    if (has_nodes_unlike_sockets(machine))
        scopes[n++] = NODE;
    if (memctl_machine_has_two_memories(machine))
        scopes[n++] = MEMORY;
    return n;
}

static void describe_scope(const struct memctl_catalog *catalog, const struct memctl_entry *event,
                           enum scope scope, struct memctl_text *name, struct memctl_text *help)
{
    const struct memctl_box *box = first_box(catalog, event);
    MEMCTL_TEXT(choices, 256);

    if (scope == SOCKET) {
        memctl_list_sockets(catalog->machine, &choices);
        memctl_text_add(name, ":socket=%d", box->at.socket);
        memctl_text_add(help, "One socket: %s or local; or :cpu=N for that CPU's.", choices.data);
    } else if (scope == CHANNEL) {
        memctl_list_channels(catalog->machine, event->kind, MEMCTL_ANY, &choices);
        memctl_text_add(name, ":channel=%d", box->at.channel);
        memctl_text_add(help, "One %s of each chosen socket: %s.",
                        catalog->machine->kinds[event->kind].type->label, choices.data);
    } else if (scope == ONCE) {
        memctl_text_add(name, ":once");
        memctl_text_add(help, "Only the node's first rank and first set count; others read 0.");
    } else if (scope == NODE) {
        memctl_list_nodes(catalog->machine, MEMCTL_ANY, MEMCTL_ANY, &choices);
        memctl_text_add(name, ":node=%d", box->at.node);
        memctl_text_add(help, "The channels behind one NUMA node: %s.", choices.data);
    } else if (scope == MEMORY) {
        memctl_text_add(name, ":memory=%s", memctl_memory_names[MEMCTL_HBM]);
        memctl_text_add(help, "One kind of memory: ddr or hbm.");
    } else {
        memctl_text_add(name, ":group=1");
        memctl_text_add(help, "In a multiplexed set, count with the others of this number.");
    }
}

bool memctl_describe_qualifier(const struct memctl_catalog *catalog,
                               const struct memctl_entry *event, size_t index,
                               struct memctl_text *name, struct memctl_text *help)
{
    const struct memctl_box_type *type = catalog->machine->kinds[event->kind].type;
    const struct memctl_modifier *modifier = NULL;
    enum scope scopes[SCOPES];
    const size_t n_scopes = list_scopes(catalog->machine, event, scopes);
    MEMCTL_TEXT(unwanted, 1);

    if (index < event->n_subevents) {
        memctl_text_add(name, "%s", event[1 + index].name);
        if (help)
            describe_own(catalog, &event[1 + index], help);
        return true;
    }
    index -= event->n_subevents;
    memctl_text_add(name, "%s", event->name);
    /* Before the modifiers, since papi_event_chooser tries the first qualifier for the event. */
    if (index < n_scopes) {
        describe_scope(catalog, event, scopes[index], name, help ? help : &unwanted);
        return true;
    }
    while ((modifier = memctl_modifier_next(type, event, modifier)))
        if (index-- == n_scopes) {
            describe_modifier(type, event, modifier, name, help ? help : &unwanted);
            return true;
        }
    return false;
}
