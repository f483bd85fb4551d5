/* The program's job, once its command line is read. */
#pragma once

#include "client/load/settings.h"

/* Runs one trial, or the search for the capacity, and prints the report. False if the server fell
 * short or the report could not be printed: the error then gives the first cause. */
bool cairn_load_run(const cairn_load_settings *settings, cairn_error *error);
