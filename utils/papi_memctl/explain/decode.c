/* SPDX-License-Identifier: BSD-3-Clause */
/* papi_memctl decode: from any name or encoding to the event, field by field. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/cli.h"
#include "explain/encoding.h"

static const char *box_name; /* of --box */

/* ---- The result ---- */

/* Parsing forgets what makes no other event, such as the slot; the user's own bits are wanted. */
static bool words_of_terms(const struct memctl_kind *kind, const char *name, uint64_t *words)
{
    const char *slash = strchr(name, '/');

    if (!slash)
        return false;

    char *terms = must(strndup(slash + 1, strcspn(slash + 1, "/")));
    const bool is_known = strchr(slash + 1, '/') && !strchr(strrchr(name, '/'), ':') &&
                          memctl_terms_parse(kind, terms, NULL, NULL, words) == MEMCTL_OK;

    free(terms);
    return is_known;
}

/* Appends the name of the event that some words encode, or their RAW name. */
static void add_name_of_words(const struct memctl *core, uint8_t kind, const uint64_t *words,
                              struct memctl_text *name)
{
    struct memctl_request *request = NULL;
    MEMCTL_TEXT(raw, 256);

    memctl_text_add(&raw, "RAW:box=%s", memctl_kind_at(core, kind)->type->name);
    for (size_t i = 0; i < MEMCTL_WORDS; i++)
        memctl_text_add(&raw, ":%s=0x%" PRIx64, memctl_word_names[i], words[i]);
    memctl_text_add(name, "%s",
                    memctl_request_create(core, raw.data, MEMCTL_FOR_LISTING, &request) == MEMCTL_OK
                        ? memctl_request_info(request).name
                        : raw.data);
    memctl_request_destroy(request);
}

static json_t *counter_json(const struct memctl *core, const struct memctl_summand_info *summand,
                            const char *name, const uint64_t *typed)
{
    const struct memctl_kind *kind = memctl_kind_at(core, summand->kind);
    uint64_t words[MEMCTL_WORDS];
    MEMCTL_TEXT(event, 256);

    if (typed) {
        memcpy(words, typed, sizeof(words));
    } else if (!words_of_terms(kind, name, words)) {
        memcpy(words, summand->words, sizeof(words));
        words[0] |= kind->type->always;
    }

    json_t *counter = encoding_json(core, summand->kind, words);

    add_name_of_words(core, summand->kind, words, &event);
    put_text(counter, "event", event.data);
    put(counter, "weight", json_integer(summand->weight));
    return counter;
}

/* `typed` are the words behind `name`, if the user typed them as numbers. */
static int add_event(const struct memctl *core, const char *name, const uint64_t *typed,
                     json_t *events)
{
    struct memctl_request *request = NULL;
    const int status = parse_event(core, name, MEMCTL_FOR_DECODING, &request);
    MEMCTL_TEXT(description, TEXT_SIZE);

    if (status != EXIT_YES)
        return status;

    json_t *counters = json_array();
    struct memctl_summand_info summand;

    for (size_t i = 0; memctl_request_summand(request, i, &summand); i++)
        json_array_append_new(counters, counter_json(core, &summand, name, typed));
    memctl_request_describe(core, request, description.data, description.size);
    json_array_append_new(events, json_pack("{s:s, s:b, s:s, s:o, s:o}", "name",
                                            memctl_request_info(request).name, "known",
                                            memctl_request_entry(request) != NULL, "unit",
                                            memctl_request_info(request).unit, "description",
                                            text_value(description.data), "counters", counters));
    memctl_request_destroy(request);
    return EXIT_YES;
}

/* ---- Input ---- */

static bool starts_words(const char *argument)
{
    return (*argument >= '0' && *argument <= '9') ||
           (memctl_after(argument, memctl_word_names[0]) && strchr(argument, '='));
}

static int take_word(char *item, size_t *next, uint64_t *words, unsigned int *seen)
{
    char *value = item;
    const char *name = strchr(item, '=') ? strsep(&value, "=") : NULL;
    size_t word = name ? 0 : *next;

    while (name && word < MEMCTL_WORDS && !memctl_same(name, memctl_word_names[word]))
        word++;
    if (word >= MEMCTL_WORDS || (*seen >> word & 1))
        return FAIL(EXIT_BAD_INPUT, "an encoding is config, config1 and config2, each at most "
                                    "once; decode one at a time");
    if (!memctl_number(value, &words[word]))
        return FAIL(EXIT_BAD_INPUT, "'%s' is not a 64-bit number, in decimal or after 0x", value);
    *seen |= 1U << word;
    *next = word + 1;
    return EXIT_YES;
}

/* All arguments together are one encoding: "0x1a00 0x2800", "config=0x1a00,config1=0x2800". */
static int add_words(const struct memctl *core, const struct options *options, json_t *events)
{
    uint64_t words[MEMCTL_WORDS] = {0};
    unsigned int seen = 0;
    size_t next = 0;
    int status = EXIT_YES;
    MEMCTL_TEXT(name, 256);

    for (char **argument = options->arguments; *argument; argument++)
        for (char *rest = *argument; rest && status == EXIT_YES;)
            status = take_word(strsep(&rest, ",:"), &next, words, &seen);
    memctl_text_add(&name, "RAW:box=%.64s",
                    box_name ? box_name : memctl_kind_at(core, 0)->type->name);
    for (size_t i = 0; i < MEMCTL_WORDS; i++)
        if (i == 0 || words[i])
            memctl_text_add(&name, ":%s=0x%" PRIx64, memctl_word_names[i], words[i]);
    return status == EXIT_YES ? add_event(core, name.data, words, events) : status;
}

static char *without_braces(char *name)
{
    const size_t length = strlen(name);

    if (length > 0 && name[length - 1] == '}')
        name[length - 1] = '\0';
    return name + (*name == '{');
}

static int add_names(const struct memctl *core, const struct options *options, json_t *events)
{
    struct names names = {NULL, 0};
    int status = EXIT_YES;

    if (box_name)
        return FAIL(EXIT_BAD_INPUT, "--box goes with config values; a name says its own box");
    for (char **argument = options->arguments; *argument; argument++)
        names_add_list(&names, *argument);
    for (size_t i = 0; i < names.n && status == EXIT_YES; i++)
        status = add_event(core, without_braces(names.at[i]), NULL, events);
    names_free(&names);
    return status;
}

/* ---- Text ---- */

static void print_field(const json_t *field)
{
    const json_t *value = json_object_get(field, "value");
    MEMCTL_TEXT(place, 128);
    MEMCTL_TEXT(setting, 128);

    if (*text_at(field, "bits"))
        memctl_text_add(&place, "%s[%s] ", text_at(field, "register"), text_at(field, "bits"));
    memctl_text_add(&setting, "%s = ", text_at(field, "name"));
    if (json_is_string(value))
        memctl_text_add(&setting, "%s", json_string_value(value));
    else
        memctl_text_add(&setting, "%#llx", (unsigned long long)json_integer_value(value));

    const int indent = place.length ? 44 : 28;

    print_wrapped(stdout, printf("    %-*s%s ", place.length ? 16 : 0, place.data, setting.data),
                  indent, text_at(field, "description"));
}

static void print_counter(const json_t *counter, bool is_summand)
{
    const json_t *field = NULL;

    putchar('\n');
    if (is_summand)
        printf("  %lld x %s\n", json_integer_value(json_object_get(counter, "weight")),
               text_at(counter, "event"));
    printf("  %s\n", text_at(counter, "encoding"));
    if (*text_at(counter, memctl_word_names[0])) {
        for (size_t i = 0; i < MEMCTL_WORDS; i++)
            printf("%s%s=%s", i == 0 ? "  " : " ", memctl_word_names[i],
                   text_at(counter, memctl_word_names[i]));
        putchar('\n');
    }
    FOR_EACH (field, json_object_get(counter, "fields"))
        print_field(field);
}

static void print_events(const json_t *result)
{
    const json_t *event = NULL;
    const json_t *counter = NULL;

    FOR_EACH (event, json_object_get(result, "events")) {
        const json_t *counters = json_object_get(event, "counters");

        printf("%s%s\n", event_at > 0 ? "\n" : "", text_at(event, "name"));
        print_wrapped(stdout, 0, 2, text_at(event, "description"));
        printf("  Unit: %s.\n", text_at(event, "unit"));
        FOR_EACH (counter, counters)
            print_counter(counter, json_array_size(counters) > 1 ||
                                       json_integer_value(json_object_get(counter, "weight")) != 1);
    }
}

static int decode(const struct memctl *core, const struct options *options)
{
    json_t *result = machine_json(core);
    json_t *events = json_array();
    const int status = starts_words(options->arguments[0]) ? add_words(core, options, events)
                                                           : add_names(core, options, events);

    put(result, "events", events);
    if (status == EXIT_YES)
        print_result(result, options->format == FORMAT_JSON, print_events);
    else
        json_decref(result);
    return status;
}

static int run(const struct options *options)
{
    if (!options->arguments[0])
        return FAIL(EXIT_BAD_INPUT, "decode needs an event or its config values; see "
                                    "'papi_memctl decode --help'");
    return machine_run(options, decode);
}

static const struct option_row decode_options[] = {
    TARGET_OPTION,
    JSON_OPTION,
    {"box", 0, "BOX", "the type of box that config values are for (default: the first)",
     .text = &box_name},
    {.name = NULL},
};

const struct subcommand decode_subcommand = {
    .name = "decode",
    .summary = "Name an encoding, and explain each of its fields",
    .options = decode_options,
    .run = run,
    .takes_arguments = true,
    .usage = "Usage: papi_memctl decode [--target NAME] [--json] EVENT...\n"
             "       papi_memctl decode [--target NAME] [--json] [--box BOX] CONFIG [CONFIG1 "
             "[CONFIG2]]\n"
             "Print memctl's name for an event, what it counts, and every field of its encoding.\n"
             "EVENT may be in perf's syntax, or any name that memctl accepts.\n",
    .examples = "  papi_memctl decode --target spr uncore_imc/event=0x05,umask=0xcf/\n"
                "  papi_memctl decode --target spr config=0xf005\n"
                "  papi_memctl decode --target spr ROW_HITS\n",
};
