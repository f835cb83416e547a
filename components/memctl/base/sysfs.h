/* SPDX-License-Identifier: BSD-3-Clause */
/* Reading and parsing the kernel's small text files. */
#ifndef MEMCTL_SYSFS_H
#define MEMCTL_SYSFS_H

#include "error.h"

#define MEMCTL_PMU_FOLDER "/sys/bus/event_source/devices"

enum {
    MEMCTL_PATH_SIZE = 512,
    MEMCTL_MAX_CPUS = 1 << 16
};

/* Reads the file without its last newlines.  MEMCTL_ABSENT if it does not exist. */
int memctl_sysfs_read(char *content, size_t size, const char *format, ...) MEMCTL_PRINTF(3, 4);

/* The same for a file that holds one decimal number, which may be negative. */
int memctl_sysfs_int(int *value, const char *format, ...) MEMCTL_PRINTF(2, 3);

/* Returns whether there is such a file or folder. */
bool memctl_sysfs_exists(const char *format, ...) MEMCTL_PRINTF(1, 2);

/* A visit returns a status; any but MEMCTL_OK ends the walk, and is its result. */
typedef int memctl_name_visit(void *context, const char *name);
typedef int memctl_number_visit(void *context, int number);

/* Visits the entries of a folder in no order.  A missing folder has none. */
int memctl_sysfs_each(const char *folder, memctl_name_visit *visit, void *context);

/* Visits the numbers of a list such as "0,4-7", which must ascend and be below `limit`. */
int memctl_parse_list(const char *text, int limit, memctl_number_visit *visit, void *context);

/* The same for a file that holds such a list.  MEMCTL_ABSENT if it does not exist. */
int memctl_sysfs_list(int limit, memctl_number_visit *visit, void *context, const char *format, ...)
    MEMCTL_PRINTF(4, 5);

/* A format file, such as "config1:0-7,32-37". */
int memctl_parse_format(const char *text, uint8_t *word, uint64_t *mask);

/* Bytes per count from an alias's .scale and .unit files; 0 if they state no whole number. */
uint32_t memctl_parse_scale(const char *scale, const char *unit);

#endif
