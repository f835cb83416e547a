/* SPDX-License-Identifier: BSD-3-Clause */
/* A report in memory.  Text, CSV, JSON, plots, the page and `diff` are all printed from this. */
#ifndef REPORT_MODEL_H
#define REPORT_MODEL_H

#include "common/columns.h"
#include "common/names.h"
#include "common/recording.h"
#include "common/series.h"

struct model_options {
    const char *peak;  /* as --peak takes it; NULL for the variable, or else the recording's */
    const char *flops; /* the event that counts operations; NULL for the usual one */
    double from, to;   /* in seconds from the run's start; `to` is 0 for its end */
    bool is_mixed;     /* loose files are one job, on the user's word */
    bool keeps_timelines;
};

/* A node's bandwidth.  Times on the plot's axis are in seconds from the first node's start. */
struct timeline {
    double offset; /* where the series begins on that axis */
    struct series series;
};

/* A stretch of that axis in which one function had the most CPU time. */
struct phase {
    double from, to;
    char *function;
};

/*
 * `json` is what `report --json` prints, and docs/report.md describes:
 *
 *   run             path, command, controller, machine, cpu, kernel, start, interval, from, to
 *   verdict, notes  sentences, for before and after the tables
 *   job             a row
 *   nodes, regions, functions   arrays of rows, which may be empty
 *   peak_bandwidth  of one node
 *
 * Every row has `name`, and a `status`: counted, estimated, partial (a lower bound) or not counted.
 */
struct model {
    json_t *json;
    struct timeline *timelines; /* one for each of the nodes, in their order; NULL unless kept */
    struct phase *phases;       /* in order of time, on the first node that has samples */
    size_t n_phases;
};

/*
 * Reads recordings or loose files; `paths` ends with NULL, and may be empty.  It complains of a
 * failure, and returns an exit status.  Call model_free in any case.
 */
int model_build(struct model *model, char *const *paths, const struct model_options *options);

void model_free(struct model *model);

/* Returns whether any node or region of a model's JSON was counted. */
bool report_has_counts(const json_t *report);

/* Appends the paths of the runs in a folder, the oldest first. */
void list_runs(const char *folder, struct names *runs);

/* ---- For those that print a model ---- */

enum {
    MAX_TABLE_COLUMNS = 16,
    MAX_TABLES = 3,
    BAND_STEPS = 400,
    N_LINE_COLOURS = 8, /* more nodes are drawn as a band */
};

/* Okabe and Ito's colours, which colour-blind readers can tell apart. */
extern const char *const line_colours[N_LINE_COLOURS];

/* A table as people see it, fitted to its rows.  A row's `remark`, if any, follows its cells. */
struct model_table {
    struct column columns[MAX_TABLE_COLUMNS];
    size_t n_columns;
    json_t *rows; /* the caller frees them */
};

/* Fills in those of the tables of nodes, regions and functions that have rows; returns how many. */
size_t model_tables(const struct model *model, size_t longest_function,
                    struct model_table tables[MAX_TABLES]);

/* The range and the mean of all nodes' bandwidth, in even steps from `from` to `to`. */
struct band {
    double from, to; /* the ends of the axis */
    double highest;  /* of any point of any node */
    size_t n_nodes;  /* that have something to draw */
    struct band_step {
        double lowest, highest, mean; /* NaN where no node was counted */
    } steps[BAND_STEPS];
};

/* Needs the timelines. */
void model_band(const struct model *model, struct band *band);

#endif
