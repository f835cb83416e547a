/* SPDX-License-Identifier: BSD-3-Clause */
#ifndef REPORT_HTML_TIMELINE_H
#define REPORT_HTML_TIMELINE_H

#include "report/model.h"

/* Prints the nodes' bandwidth over time as SVG, with its legend; or nothing, if there is none. */
void html_print_timeline(FILE *page, const struct model *model);

#endif
