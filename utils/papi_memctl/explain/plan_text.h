/* SPDX-License-Identifier: BSD-3-Clause */
/* The text form of papi_memctl plan. */
#ifndef EXPLAIN_PLAN_TEXT_H
#define EXPLAIN_PLAN_TEXT_H

#include <jansson.h>

/* Prints the result that 'plan --json' gives, for a person to read. */
void plan_print(const json_t *result);

#endif
