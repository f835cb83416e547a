/* SPDX-License-Identifier: BSD-3-Clause */
#include "report/html.h"

#include <string.h>
#include <time.h>

#include "common/files.h"
#include "report/html_text.h"
#include "report/html_timeline.h"
#include "report/run.h"

/* The policy makes a browser refuse any script or request, whatever a name holds. */
static const char head[] =
    "<!DOCTYPE html>\n<html lang='en'>\n<meta charset='utf-8'>\n"
    "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
    "<meta http-equiv='Content-Security-Policy' "
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<style>\n"
    "body { max-width: 66em; margin: 1.5em auto; padding: 0 1.5em; color: #222; background: #fff;\n"
    "  font: 15px/1.45 system-ui, sans-serif; overflow-wrap: anywhere }\n"
    "h1 { font: bold 1.3em ui-monospace, monospace; margin-bottom: 0.3em }\n"
    "h2 { font-size: 1.1em; margin: 1.5em 0 0.4em }\n"
    "h2::first-letter { text-transform: uppercase }\n"
    "dl { display: grid; grid-template-columns: max-content 1fr; gap: 0 1em; margin: 0 }\n"
    "dd { margin: 0 }\n"
    "dt, footer, .remark { color: #666 }\n"
    "footer { margin-top: 2em; font-size: 0.9em }\n"
    ".verdict { font-size: 1.1em; margin: 1em 0; padding: 0.1em 1em; background: #f1f6fa;\n"
    "  border-left: 4px solid #0072b2 }\n"
    ".verdict p { margin: 0.5em 0 }\n"
    ".timeline { width: 100%; font-size: 12px; fill: #222 }\n"
    ".line { fill: none; stroke-width: 1.6; stroke-linejoin: round }\n"
    ".legend { display: flex; flex-wrap: wrap; gap: 0 1.3em; margin: 0.2em 0; font-size: 0.9em }\n"
    ".legend i { display: inline-block; width: 1.3em; margin-right: 0.4em; vertical-align: middle "
    "}\n"
    ".thin { height: 3px } .box { height: 0.9em }\n"
    ".rows { max-height: 40em; overflow: auto } @media print { .rows { max-height: none } }\n"
    "table { border-spacing: 0; width: 100%; font-variant-numeric: tabular-nums }\n"
    "th, td { padding: 0.2em 0.6em; text-align: right; white-space: nowrap; background: #fff;\n"
    "  border-bottom: 1px solid #e4e4e4 }\n"
    ".text, .remark { text-align: left; white-space: normal }\n"
    "th { position: sticky; top: 0; border-color: #444 }\n"
    ".job td { position: sticky; bottom: 0; font-weight: bold; border-top: 1px solid #444 }\n"
    "</style>\n";

/* ---- What ran, and where ---- */

static void print_fact(FILE *page, const char *label, const char *text)
{
    if (*text == '\0')
        return;
    html_print(page, "<dt>", label, "</dt>");
    html_print(page, "<dd>", text, "</dd>\n");
}

static void print_machine(FILE *page, const json_t *report)
{
    static const char *const keys[] = {"cpu", "controller", "kernel"};
    const json_t *run = json_object_get(report, "run");
    const double n_nodes = number_at(json_object_get(report, "job"), "nodes");
    MEMCTL_TEXT(machine, TEXT_SIZE);

    memctl_text_list(&machine, "%.0f node%s", n_nodes, plural((size_t)n_nodes));
    for (size_t i = 0; i < MEMCTL_COUNT(keys); i++)
        if (*text_at(run, keys[i]))
            memctl_text_list(&machine, "%s", text_at(run, keys[i]));
    print_fact(page, "Machine", machine.data);
}

static void print_date(FILE *page, const char *start)
{
    const int64_t ns = parse_time(start);
    const time_t seconds = (time_t)(ns / 1000000000);
    char date[64] = "";
    struct tm utc;

    if (ns != UNKNOWN && gmtime_r(&seconds, &utc))
        strftime(date, sizeof(date), "%F %T UTC", &utc);
    print_fact(page, "Date", date);
}

static void print_run(FILE *page, const json_t *report)
{
    const json_t *run = json_object_get(report, "run");
    char *command = join_strings(json_object_get(run, "command"), " ");
    MEMCTL_TEXT(excerpt, 128);

    html_print(page, "<title>", *command ? command : "Memory traffic", "</title>\n");
    html_print(page, "<h1>", *command ? command : "Memory traffic", "</h1>\n<dl>\n");
    free(command);
    print_machine(page, report);
    print_date(page, text_at(run, "start"));
    print_fact(page, "Recording", text_at(run, "path"));
    if (number_at(run, "from") > 0)
        memctl_text_list(&excerpt, "from %g s", number_at(run, "from"));
    if (number_at(run, "to") > 0)
        memctl_text_list(&excerpt, "up to %g s", number_at(run, "to"));
    print_fact(page, "Part shown", excerpt.data);
    fputs("</dl>\n", page);
}

static void print_paragraphs(FILE *page, const json_t *sentences, const char *opening,
                             const char *closing)
{
    const json_t *sentence = NULL;

    if (json_array_size(sentences) == 0)
        return;
    fputs(opening, page);
    FOR_EACH (sentence, sentences)
        if (json_is_string(sentence))
            html_print(page, "<p>", json_string_value(sentence), "</p>\n");
    fputs(closing, page);
}

/* ---- Tables ---- */

/* The job's row, which ends the nodes' table, stays in sight while a long table scrolls. */
static void print_row(FILE *page, const struct model_table *table, const json_t *row,
                      bool has_remarks)
{
    fputs(json_object_get(row, "busiest_node") ? "<tr class='job'>" : "<tr>", page);
    for (size_t i = 0; i < table->n_columns; i++) {
        char *cell = column_cell(&table->columns[i], row);

        if (!table->columns[i].is_hidden)
            html_print(page, table->columns[i].is_left ? "<td class='text'>" : "<td>", cell,
                       "</td>");
        free(cell);
    }
    if (has_remarks)
        html_print(page, "<td class='remark'>", text_at(row, "remark"), "</td>");
    fputs("</tr>\n", page);
}

static void print_table(FILE *page, const struct model_table *table)
{
    const json_t *row = NULL;
    bool has_remarks = false;

    FOR_EACH (row, table->rows)
        has_remarks |= *text_at(row, "remark") != '\0';
    for (size_t i = 0; i < table->n_columns; i++)
        if (strcmp(table->columns[i].key, "name") == 0)
            html_print(page, "<h2>", column_title(&table->columns[i]), "s</h2>\n");
    fputs("<div class='rows'><table>\n<tr>", page);
    for (size_t i = 0; i < table->n_columns; i++)
        if (!table->columns[i].is_hidden)
            html_print(page, table->columns[i].is_left ? "<th class='text'>" : "<th>",
                       column_title(&table->columns[i]), "</th>");
    fputs(has_remarks ? "<th></th></tr>\n" : "</tr>\n", page);
    FOR_EACH (row, table->rows)
        print_row(page, table, row, has_remarks);
    fputs("</table></div>\n", page);
}

/* The functions come first, next to the timeline that names them. */
static void print_tables(FILE *page, const struct model *model)
{
    struct model_table tables[MAX_TABLES];

    for (size_t i = model_tables(model, SIZE_MAX, tables); i-- > 0;) {
        print_table(page, &tables[i]);
        json_decref(tables[i].rows);
    }
}

/* ---- The page ---- */

static void print_page(FILE *page, const struct model *model)
{
    fputs(head, page);
    print_run(page, model->json);
    print_paragraphs(page, json_object_get(model->json, "verdict"), "<div class='verdict'>\n",
                     "</div>\n");
    html_print_timeline(page, model);
    print_tables(page, model);
    print_paragraphs(page, json_object_get(model->json, "notes"), "<h2>Notes</h2>\n", "");
    fputs("<footer>Bytes are whole nodes' DRAM traffic, as their memory controllers counted it. "
          "&gt;= marks a lower bound. A function gets bytes only while it runs alone; its "
          "bandwidth is the node's while it ran. Made by papi_memctl " MEMCTL_VERSION
          ".</footer>\n</html>\n",
          page);
}

int html_write(const char *path, const struct model *model)
{
    char *text = NULL;
    size_t size = 0;
    FILE *page = must(open_memstream(&text, &size));

    print_page(page, model);
    fclose(page);

    const int status = save_file(path, must(text));

    free(text);
    return status;
}
