/* SPDX-License-Identifier: BSD-3-Clause */
/* A report as CSV. */
#include "common/columns.h"
#include "report/print.h"
#include "report/traffic.h"

/* Programs rely on the order, so a new column goes at the end. */
static const struct column columns[] = {
    {.key = "type"},
    {.key = "name", .is_quoted = true},
    {.key = "socket"},
    {.key = "status", .is_quoted = true},
    {.key = "seconds"},
    {.key = "read_bytes"},
    {.key = "write_bytes"},
    {.key = "total_bytes"},
    {.key = "read_bandwidth"},
    {.key = "write_bandwidth"},
    {.key = "total_bandwidth"},
    {.key = "peak_share"},
    {.key = "node_imbalance"},
    {.key = "socket_imbalance"},
    {.key = "nodes"},
    {.key = "counted_nodes"},
    {.key = "threads"},
    {.key = "calls"},
    {.key = "all_calls"},
    {.key = "longest_seconds"},
    {.key = "coverage"},
    {.key = "flops"},
    {.key = "gflops_per_second"},
    {.key = "flops_per_byte"},
    {.key = "start", .is_quoted = true},
    {.key = "file", .is_quoted = true},
    {.key = "error", .is_quoted = true},
};

static void print_row(const char *type, const char *name, const json_t *row)
{
    struct columns csv = {
        .file = stdout, .separator = ",", .at = columns, .n = MEMCTL_COUNT(columns)};

    columns_text(&csv, type);
    columns_text(&csv, name);
    columns_row(&csv, row, NULL, NULL);
}

void print_rows(const json_t *report)
{
    const json_t *row = NULL;
    const json_t *socket = NULL;

    columns_heading(&(struct columns){
        .file = stdout, .separator = ",", .at = columns, .n = MEMCTL_COUNT(columns)});
    FOR_EACH (row, json_object_get(report, "nodes")) {
        print_row("node", row_label(row), row);
        FOR_EACH (socket, json_object_get(row, "sockets"))
            print_row("socket", row_label(row), socket);
    }
    print_row("job", "", json_object_get(report, "job"));
    FOR_EACH (row, json_object_get(report, "regions"))
        print_row("region", row_label(row), row);
}
