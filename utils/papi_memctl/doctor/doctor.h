/* SPDX-License-Identifier: BSD-3-Clause */
/* What the parts of doctor share. */
#ifndef DOCTOR_H
#define DOCTOR_H

#include "measure/machine.h"
#include "tables.h"

enum outcome {
    FINE,
    NOTE,
    PROBLEM,
};

struct examination {
    struct memctl_host host;
    struct memctl *core; /* as far as it could be found; or NULL */
    int status;          /* of opening it as the component does */
    char reason[MEMCTL_REASON_SIZE];
    bool has_other_users;
    json_t *checks;
    enum outcome *outcomes;      /* of those */
    const json_t *first_problem; /* among them; or NULL */
};

/* Appends a check's outcome and sentence.  It returns the entry, which can take a "fix". */
json_t *add_check(struct examination *exam, const char *name, enum outcome outcome,
                  const char *format, ...) MEMCTL_PRINTF(4, 5);

/* Returns whether a kernel driver serves the controllers that were found. */
bool has_driver(const struct examination *exam);

/* Appends any text as one word of a shell command. */
void add_shell_word(struct memctl_text *command, const char *word);

/* Runs all checks, in the order in which problems have to be solved. */
void examine(struct examination *exam);

/* Checks by which way this process may count, or what would let it. */
void check_permission(struct examination *exam);

/* Checks who else uses the counters, without taking them from anybody. */
void check_other_users(struct examination *exam);

/* Makes traffic on each socket, and checks that its counters see some. */
void check_trial(struct examination *exam);

#endif
