/* SPDX-License-Identifier: BSD-3-Clause */
/* What the writer and the readers of a recording agree on.  docs/recording.md has the format. */
#ifndef COMMON_RECORDING_H
#define COMMON_RECORDING_H

#define DEFAULT_RUNS "memctl-runs"
#define RANKS_FOLDER "ranks"
#define PART_SUFFIX ".rec"

enum {
    RECORDING_VERSION = 1
};

#endif
