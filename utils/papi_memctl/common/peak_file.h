/* SPDX-License-Identifier: BSD-3-Clause */
/* A machine's peak bandwidth, as --peak or PAPI_MEMCTL_PEAK gives it: a file, or a number. */
#ifndef COMMON_PEAK_FILE_H
#define COMMON_PEAK_FILE_H

#include "common/json.h"

struct peak {
    double bandwidth; /* of the whole machine, in bytes per second; 0 if no peak was given */
    const char *name; /* as the user gave it */
    json_t *measured; /* the file's contents; NULL for a number */
};

/*
 * Reads the peak that the option's text gives, or if that is NULL the variable.  It complains of a
 * failure, and returns an exit status.  Call peak_free in any case.
 */
int peak_read(struct peak *peak, const char *option);

/*
 * Refuses a peak that was measured on a controller with another title, or on another number of
 * sockets unless `n_sockets` is 0.  Returns an exit status.
 */
int peak_check_machine(const struct peak *peak, const char *title, size_t n_sockets);

/* Returns a socket's peak, or else an even share of the machine's, in bytes per second. */
double peak_of_socket(const struct peak *peak, int socket, size_t n_sockets);

/* Frees what peak_read allocated. */
void peak_free(struct peak *peak);

#endif
