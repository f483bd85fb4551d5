/* Ending a program at its user's request, with its work in order. */
#pragma once

#include <stdbool.h>

/* From now on SIGINT and SIGTERM only make a request, and interrupt any blocking call. The same
 * signal a second time ends the process. */
void cairn_stop_catch_signals(void);

bool cairn_stop_requested(void);
