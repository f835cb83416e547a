/* SPDX-License-Identifier: BSD-3-Clause */
#ifndef REPORT_HTML_TEXT_H
#define REPORT_HTML_TEXT_H

#include <stdio.h>

/* Prints any text between two pieces of markup, so that HTML and SVG show it as it is. */
void html_print(FILE *page, const char *opening, const char *text, const char *closing);

#endif
