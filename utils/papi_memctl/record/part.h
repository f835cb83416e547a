/* SPDX-License-Identifier: BSD-3-Clause */
/* The sink that writes a node's part of a recording, as docs/recording.md describes it. */
#ifndef RECORD_PART_H
#define RECORD_PART_H

#include "recorder/recorder.h"

/* Returns the sink for the run in this folder. */
const struct sink *part_sink(const char *folder);

/* Returns the path of a rank's own folder in a run, which the caller frees. */
char *rank_folder(const char *folder, int rank);

#endif
