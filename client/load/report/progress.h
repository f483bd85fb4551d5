/* A trial's progress, redrawn in place on stderr if that is a terminal. */
#pragma once

#include "client/cli/panel.h"
#include "client/load/measure/outcome.h"

/* A zeroed one shows nothing. */
typedef struct cairn_load_progress {
    bool shown;
    double seconds; /* that a trial measures for */
    double drawn_at;
    cairn_panel panel;
} cairn_load_progress;

/* Call these as often as is convenient: they draw a few times a second. */
void cairn_load_progress_joining(cairn_load_progress *progress, const cairn_load_outcome *so_far,
                                 double now);
void cairn_load_progress_measuring(cairn_load_progress *progress, const cairn_load_outcome *so_far,
                                   uint32_t present, double now);

void cairn_load_progress_clear(cairn_load_progress *progress);
