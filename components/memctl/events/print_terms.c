/* SPDX-License-Identifier: BSD-3-Clause */
/* Prints an encoding in perf's syntax. */
#include <inttypes.h>

#include "../base/bits.h"
#include "encoding.h"

struct print {
    struct memctl_text *text;
    size_t start;
    uint64_t rest[MEMCTL_WORDS];
};

static void print_term(struct print *print, const struct memctl_term *term)
{
    if (!term || !(print->rest[term->word] & term->mask))
        return;
    memctl_text_add(print->text, "%s%s=%#" PRIx64, print->text->length > print->start ? "," : "",
                    term->name, memctl_extract(print->rest[term->word], term->mask));
    print->rest[term->word] &= ~term->mask;
}

void memctl_terms_print(const struct memctl_kind *kind, const uint64_t *words,
                        struct memctl_text *text)
{
    const struct memctl_box_type *type = kind->type;
    struct print print = {text, text->length, {words[0], words[1], words[2]}};
    const struct memctl_rule *rule = NULL;

    for (size_t i = 1; i < type->n_fields; i++)
        if (type->fields[i].is_term)
            print_term(&print, memctl_term_find(kind, type->fields[i].name));
    /* Several registers may travel in the same bits: name the ones that the selector reads. */
    while ((rule = memctl_rule_next(type, words, rule)))
        for (size_t i = 0; i < MEMCTL_MAX_DEMANDS && rule->registers[i]; i++)
            if (type->registers[rule->registers[i]].term)
                print_term(&print,
                           memctl_term_find(kind, type->registers[rule->registers[i]].term));
    for (size_t i = 0; i < kind->n_terms; i++)
        print_term(&print, &kind->terms[i]);
    for (size_t i = 0; i < MEMCTL_WORDS; i++)
        print_term(&print, memctl_term_find(kind, memctl_word_names[i]));
    if (text->length == print.start)
        memctl_text_add(text, "config=0");
}
