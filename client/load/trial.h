/* One trial: connect the clients, measure for a time, and close them all. */
#pragma once

#include "client/load/measure/outcome.h"
#include "client/load/report/progress.h"
#include "client/load/settings.h"

/* Replaces `outcome`. Ends early if the user asks the program to stop. */
void cairn_load_run_trial(const cairn_load_settings *settings, uint32_t clients,
                          cairn_load_progress *progress, cairn_load_outcome *outcome);
