/* SPDX-License-Identifier: BSD-3-Clause */
/* The contents of the kernel's files: CPU lists, formats, scales with their units, and numbers. */
#include <string.h>

#include "fuzz_targets.h"
#include "base/sysfs.h"

static int check_rising(void *last, int number)
{
    if (number <= *(int *)last || number >= MEMCTL_MAX_CPUS)
        fuzz_require_no("a list's numbers do not rise within the limit");
    *(int *)last = number;
    return MEMCTL_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    char *unit = text;
    int last = -1;
    uint8_t word = 0;
    uint64_t mask = 0;

    strsep(&unit, "\n");
    memctl_parse_list(text, MEMCTL_MAX_CPUS, check_rising, &last);
    if (memctl_parse_format(text, &word, &mask) == MEMCTL_OK && (word >= MEMCTL_WORDS || !mask))
        fuzz_require_no("a format names no bits");
    if (memctl_parse_scale(text, unit ? unit : "MiB") > 1 << 20)
        fuzz_require_no("a scale is out of range");
    if (memctl_index(text, &last) && last != strtol(text, NULL, 10))
        fuzz_require_no("a number differs from the C library's");
    free(text);
    return 0;
}
