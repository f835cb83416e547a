/* SPDX-License-Identifier: BSD-3-Clause */
/* Other tools choose a box by its PMU.  This turns their choice into a socket and a channel. */
#include <string.h>

#include "../native_tables/spellings.h"
#include "../topology/pmu_pattern.h"
#include "parse_state.h"

/* ---- The PMU's name ---- */

/*
 * Matches NAME, perf's NAME* and NAME_*, and NAME<separator>N, which alone gives a number.  Of a
 * pattern it matches the pattern itself, and with the number 0 any one PMU that fits it.
 */
static bool is_pmu(const char *pmu, const char *name, const char *separator, int *number)
{
    const char *rest = name ? memctl_after(pmu, name) : NULL;
    const char *digits = rest ? memctl_after(rest, separator) : NULL;

    if (memctl_pmu_is_pattern(name) && memctl_pmu_is_of(name, pmu, number) && !strchr(pmu, '*')) {
        *number = 0;
        return true;
    }
    *number = MEMCTL_ANY;
    return rest && (*rest == '\0' || strcmp(rest, "*") == 0 ||
                    (digits && (strcmp(digits, "*") == 0 || memctl_index(digits, number))));
}

/* Returns the name that the tool has for a kind's PMUs.  libpfm4's is the kernel's by default. */
static const char *name_in_tool(const struct memctl_kind *kind, bool is_libpfm)
{
    if (is_libpfm && kind->type->libpfm)
        return kind->type->libpfm;
    return kind->type->pmu ? kind->pmu : kind->type->name;
}

static const char *separator_in_tool(const struct memctl_kind *kind, bool is_libpfm)
{
    return is_libpfm && kind->type->libpfm ? "" : "_";
}

static bool is_pmu_of(const char *pmu, const struct memctl_kind *kind, bool is_libpfm, int *number)
{
    const char *name = name_in_tool(kind, is_libpfm);
    const char *separator = separator_in_tool(kind, is_libpfm);

    /* perf lets the "uncore_" go. */
    return is_pmu(pmu, name, separator, number) ||
           is_pmu(pmu, memctl_after(name, "uncore_"), separator, number) ||
           is_pmu(pmu, is_libpfm ? kind->type->other_libpfm : kind->type->pmu, separator, number);
}

int memctl_parse_pmu(struct memctl_parse_state *state, char *pmu, bool is_libpfm)
{
    const struct memctl_machine *machine = state->catalog->machine;
    MEMCTL_TEXT(names, 256);

    /* The kernel's names are in lower case, and patterns heed it. */
    for (char *at = pmu; *at; at++)
        *at = (char)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
    for (size_t i = 0; i < machine->n_kinds; i++) {
        const char *name = name_in_tool(&machine->kinds[i], is_libpfm);
        int number = MEMCTL_ANY;

        if (is_pmu_of(pmu, &machine->kinds[i], is_libpfm, &number)) {
            state->kind = (uint8_t)i;
            state->pmu = (struct memctl_named_pmu){pmu, number, is_libpfm};
            return MEMCTL_OK;
        }
        if (memctl_pmu_is_pattern(name))
            memctl_text_list(&names, "%s", name);
        else
            memctl_text_list(&names, "%s[%sN]", name,
                             separator_in_tool(&machine->kinds[i], is_libpfm));
    }
    return MEMCTL_FAIL(MEMCTL_NO_EVENT, "'%.64s' is not a memory controller of %s; choose from %s",
                       pmu, machine->controller->title, names.data);
}

/* ---- LIKWID's counters ---- */

/* Gives the number of the counter's PMU, or MEMCTL_ANY if a socket has only one. */
static bool is_counter(const char *text, int *number)
{
    for (const char *const *counter = memctl_likwid_counters; *counter; counter++) {
        const char *rest = memctl_after_spelling(text, *counter, number);

        if (rest && *rest == '\0')
            return true;
    }
    return false;
}

bool memctl_is_likwid_counter(const char *text)
{
    int number = MEMCTL_ANY;

    return is_counter(text, &number);
}

int memctl_parse_likwid_counter(struct memctl_parse_state *state, const char *counter)
{
    int number = MEMCTL_ANY;

    if (state->pmu.name && state->pmu.number != MEMCTL_ANY)
        return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER, "%.64s and %.64s name two PMUs; give one of them",
                           state->pmu.name, counter);
    is_counter(counter, &number);
    state->pmu = (struct memctl_named_pmu){.name = counter, .number = number};
    return MEMCTL_OK;
}

/* ---- The PMU's number ---- */

/* Returns a box's number in the name's tool.  LIKWID starts anew in each socket, without spares. */
static int number_of(const struct memctl_parse_state *state, const struct memctl_box *box)
{
    const struct memctl_machine *machine = state->catalog->machine;
    int number = box->number;

    if (!memctl_is_likwid_counter(state->pmu.name))
        return number;
    if (machine->kinds[box->kind].type->numbered_across_sockets ||
        memctl_pmu_is_pattern(machine->kinds[box->kind].pmu))
        return box->at.channel;
    for (const struct memctl_box *other = machine->boxes; other < box; other++)
        number -= other->is_spare && other->kind == box->kind && other->at.socket == box->at.socket;
    return box->is_spare ? MEMCTL_ANY : number;
}

static int refuse_number(const struct memctl_parse_state *state)
{
    const struct memctl_machine *machine = state->catalog->machine;
    MEMCTL_TEXT(numbers, 512);

    if (memctl_pmu_is_pattern(machine->kinds[state->kind].pmu))
        return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER,
                           "this machine has no %.64s; 'papi_memctl doctor' lists its PMUs",
                           state->pmu.name);
    for (size_t i = 0; i < machine->n_boxes; i++) {
        const struct memctl_box *box = &machine->boxes[i];
        const int number = number_of(state, box);
        size_t first = 0;

        while (machine->boxes[first].kind != box->kind ||
               number_of(state, &machine->boxes[first]) != number)
            first++;
        if (first == i && box->kind == state->kind && number != MEMCTL_ANY)
            memctl_text_list(&numbers, "%d", number);
    }
    return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER, "this machine has no %.64s; its numbers are: %s",
                       state->pmu.name, numbers.length ? numbers.data : "none");
}

/* Returns the CPU that a :cpu=N names, or NULL.  The qualifier itself refuses a bad number. */
static const struct memctl_cpu *named_cpu(const struct memctl_machine *machine,
                                          const struct memctl_tokens *qualifiers)
{
    for (size_t i = 0; i < qualifiers->n; i++) {
        const struct memctl_token *token = &qualifiers->at[i];
        int cpu = 0;

        if (memctl_same(token->name, "cpu") && token->value && memctl_index(token->value, &cpu) &&
            memctl_socket_of_cpu(machine, cpu) != MEMCTL_ANY)
            return &machine->cpus[cpu];
    }
    return NULL;
}

/* A PMU has a box on each die, and the kernel gives an event the one on its CPU's die. */
static bool is_on_other_die(const struct memctl_box_type *type, const struct memctl_box *box,
                            const struct memctl_cpu *cpu)
{
    return cpu && !type->numbered_across_sockets &&
           (box->at.socket != cpu->socket ||
            (box->at.die != MEMCTL_ANY && box->at.die != cpu->die));
}

static bool is_named(const struct memctl_parse_state *state, const struct memctl_box *box)
{
    if (memctl_pmu_is_pattern(state->catalog->machine->kinds[box->kind].pmu) &&
        !memctl_is_likwid_counter(state->pmu.name))
        return strcmp(box->pmu, state->pmu.name) == 0;
    return number_of(state, box) == state->pmu.number;
}

static int refuse_channels(const struct memctl_parse_state *state, int one, int other)
{
    return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER,
                       "%.64s is several channels of a socket here (%d and %d); add :cpu=N for the "
                       "one on that CPU's die, or leave out the number and add :channel=N",
                       state->pmu.name, one, other);
}

int memctl_parse_choose_box(struct memctl_parse_state *state,
                            const struct memctl_tokens *qualifiers)
{
    const struct memctl_machine *machine = state->catalog->machine;
    const struct memctl_box_type *type = machine->kinds[state->kind].type;
    const struct memctl_cpu *cpu = named_cpu(machine, qualifiers);
    const int spelled = state->scope.at.channel; /* in the event's name */
    const struct memctl_box *chosen = NULL;
    bool exists = false;

    if (!state->pmu.name || state->pmu.number == MEMCTL_ANY)
        return MEMCTL_OK;

    const bool is_likwid = memctl_is_likwid_counter(state->pmu.name);

    /* LIKWID calls a PMU without a number MBOX0. */
    if (type->unnumbered && !type->channel_bits && is_likwid && state->pmu.number == 0)
        return MEMCTL_OK;
    for (const struct memctl_box *box = machine->boxes; box < machine->boxes + machine->n_boxes;
         box++) {
        if (box->kind != state->kind || !is_named(state, box) || is_on_other_die(type, box, cpu))
            continue;
        exists = true;
        if (spelled != MEMCTL_ANY && spelled != box->at.channel)
            continue;
        if (chosen && chosen->at.channel != box->at.channel)
            return refuse_channels(state, chosen->at.channel, box->at.channel);
        chosen = box;
    }
    if (!exists)
        return refuse_number(state);
    if (!chosen)
        return MEMCTL_FAIL(MEMCTL_BAD_QUALIFIER,
                           "the name chooses two channels, since %.64s is not channel %d",
                           state->pmu.name, spelled);
    state->scope.at.channel = chosen->at.channel;
    if (type->numbered_across_sockets && !is_likwid)
        state->scope.at.socket = chosen->at.socket;
    return MEMCTL_OK;
}
