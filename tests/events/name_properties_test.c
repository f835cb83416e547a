/* SPDX-License-Identifier: BSD-3-Clause */
/* On every target: listed names, mangled names and random encodings all keep the parser's promises.
 */
#include <inttypes.h>

#include "topology/terms.h"
#include "name_checks.h"
#include "seeded.h"
#include "tap.h"
#include "target.h"

enum {
    ROUNDS = 400
};

static uint64_t seed = 1;

static bool holds(const struct memctl_catalog *catalog, const char *text, bool *is_accepted)
{
    const char *flaw = name_flaw(catalog, text, is_accepted);

    if (flaw)
        tap_note("'%s': %s (%s)", text, flaw, memctl_reason());
    return flaw == NULL;
}

static bool is_canonical(const struct memctl_catalog *catalog, const char *name)
{
    struct memctl_request *request = NULL;
    bool is_accepted = false;
    const bool is_good = memctl_parse(catalog, name, &request) == MEMCTL_OK &&
                         strcmp(request->name, name) == 0 && holds(catalog, name, &is_accepted);

    if (!is_good)
        tap_note("'%s' is listed, but is %s", name, request ? request->name : memctl_reason());
    free(request);
    return is_good;
}

static bool listed_names_are_canonical(const struct memctl_catalog *catalog)
{
    bool is_good = true;

    for (const struct memctl_entry *event = catalog->entries; event;
         event = memctl_entry_next_event(catalog, event)) {
        is_good &= is_canonical(catalog, event->name);
        for (size_t i = 0;; i++) {
            MEMCTL_TEXT(name, 256);

            if (!memctl_describe_qualifier(catalog, event, i, &name, NULL))
                break;
            is_good &= is_canonical(catalog, name.data);
        }
    }
    return is_good;
}

static void mangle(const struct memctl_catalog *catalog, struct memctl_text *text)
{
    static const char *const pieces[] = {
        ":socket=0", ":socket=local", ":cpu=1", ":channel=1",  ":group=3", ":once", ":t=3", ":e",
        ":i",        ":0x1",          ":read",  ":prescale=4", ":",        "::",    "/",    "=",
    };

    memctl_text_add(text, "%s", catalog->entries[seeded_below(&seed, catalog->n_entries)].name);
    for (size_t n = seeded_below(&seed, 4); n > 0; n--)
        memctl_text_add(text, "%s", pieces[seeded_below(&seed, MEMCTL_COUNT(pieces))]);
    if (seeded_below(&seed, 4) == 0)
        text->data[seeded_below(&seed, text->length)] = (char)(1 + seeded_below(&seed, 255));
}

static bool mangled_names_hold(const struct memctl_catalog *catalog)
{
    size_t n_accepted = 0;

    for (size_t round = 0; round < ROUNDS; round++) {
        MEMCTL_TEXT(text, 256);
        bool is_accepted = false;

        mangle(catalog, &text);
        if (!holds(catalog, text.data, &is_accepted))
            return false;
        n_accepted += is_accepted;
    }
    return n_accepted > ROUNDS / 10 && n_accepted < ROUNDS * 9 / 10;
}

static bool encoding_holds(const struct memctl_catalog *catalog, const struct memctl_kind *kind)
{
    uint64_t words[MEMCTL_WORDS];
    uint64_t again[MEMCTL_WORDS];
    bool is_accepted = false;
    MEMCTL_TEXT(terms, 512);
    MEMCTL_TEXT(raw, 256);

    memctl_text_add(&raw, "RAW:box=%s", kind->type->name);
    for (size_t i = 0; i < MEMCTL_WORDS; i++) {
        const uint64_t sparse = seeded_next(&seed);

        words[i] = sparse & seeded_next(&seed) & kind->allowed[i];
        memctl_text_add(&raw, ":%s=%" PRIu64, memctl_word_names[i], words[i]);
    }
    memctl_terms_print(kind, words, &terms);
    return holds(catalog, raw.data, &is_accepted) &&
           memctl_terms_parse(kind, terms.data, NULL, NULL, again) == MEMCTL_OK &&
           memcmp(words, again, sizeof(words)) == 0;
}

static bool encodings_hold(const struct memctl_catalog *catalog)
{
    for (size_t round = 0; round < ROUNDS; round++)
        if (!encoding_holds(catalog, &catalog->machine->kinds[round % catalog->machine->n_kinds]))
            return false;
    return true;
}

int main(void)
{
    for (size_t i = 0; memctl_controllers[i]; i++) {
        const char *target = memctl_controllers[i]->name;
        struct memctl_catalog *catalog = NULL;

        if (!target || !tap_is_int(target_open(target, &catalog), 0, "%s", target) || !catalog)
            continue;
        tap_ok(listed_names_are_canonical(catalog), "%s: every listed name is canonical", target);
        tap_ok(mangled_names_hold(catalog), "%s: mangled names are sound or refused", target);
        tap_ok(encodings_hold(catalog), "%s: random encodings survive perf's syntax", target);
        target_close(catalog);
    }
    return tap_done();
}
