/* SPDX-License-Identifier: BSD-3-Clause */
/* A machine's peak bandwidth, from a file, a number or the user's cache. */
#ifndef COMMON_PEAK_FILE_H
#define COMMON_PEAK_FILE_H

#include "common/json.h"

/* A warning in a peak's file. */
#define PEAK_FEW_CORES "only %d of %d cores were allowed, so the peak may be too low"

/* Sites keep up to one core in eight from jobs, and the others still saturate the memory. */
static inline bool peak_has_enough_cores(double n_allowed, double n_online)
{
    return 8 * n_allowed >= 7 * n_online;
}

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

/*
 * Fills in a peak that is still empty from what 'papi_memctl peak' last measured on this kind of
 * machine.  It leaves the peak empty, and says nothing, if the user's cache has none.
 */
void peak_recall(struct peak *peak, const struct memctl *core);

/* ---- For 'papi_memctl peak' ---- */

/* Keeps the results in the cache, and returns their path, which the caller frees; or NULL. */
char *peak_remember(const json_t *results, const struct memctl *core);

/* It complains of a failure, and returns an exit status. */
int peak_save(const json_t *results, const char *path);

#endif
