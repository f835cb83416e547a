/* SPDX-License-Identifier: BSD-3-Clause */
/* A report as one page, which needs no script and no other file. */
#ifndef REPORT_HTML_H
#define REPORT_HTML_H

#include "report/model.h"

/* The model needs its timelines.  It complains of a failure, and returns an exit status. */
int html_write(const char *path, const struct model *model);

#endif
