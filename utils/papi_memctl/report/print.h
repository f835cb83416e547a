/* SPDX-License-Identifier: BSD-3-Clause */
/* A model as text, as CSV and as a picture. */
#ifndef REPORT_PRINT_H
#define REPORT_PRINT_H

#include "common/gnuplot.h"
#include "report/model.h"

void print_as_text(const struct model *model);
void print_as_csv(const struct model *model);

/* Each complains of a failure, and returns an exit status. */
int plot_nodes(const struct model *model, const struct picture *picture);
int plot_regions(const struct model *model, const struct picture *picture);

#endif
