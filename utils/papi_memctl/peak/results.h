/* SPDX-License-Identifier: BSD-3-Clause */
/* What peak found, as the JSON that --peak reads, and as text. */
#ifndef PEAK_RESULTS_H
#define PEAK_RESULTS_H

#include "measure/loops.h"
#include "measure/meter.h"

/* Adds a loop's row to "loops", and raises the peaks to it.  `traversed` is in bytes of one array.
 */
const json_t *results_add(json_t *results, const struct meter *meter, const struct loop *loop,
                          double traversed);

/* Prints the machine and the table's heading. */
void results_print_start(const json_t *results);

/* Prints a loop's row. */
void results_print_loop(const json_t *row);

/* Prints the peaks, and the notes on what the controllers count. */
void results_print_end(const json_t *results);

#endif
