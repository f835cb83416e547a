/* SPDX-License-Identifier: BSD-3-Clause */
#include "report/html_text.h"

#include <string.h>

#include "common/text.h"

void html_print(FILE *page, const char *opening, const char *text, const char *closing)
{
    char *clean = clean_text(text, true);

    fputs(opening, page);
    for (const char *at = clean; *at; at++)
        if (strchr("<>&\"'", *at))
            fprintf(page, "&#%d;", *at);
        else
            fputc(*at, page);
    fputs(closing, page);
    free(clean);
}
