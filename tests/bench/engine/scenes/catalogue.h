/* The benchmark's own scenes. Most are too long to keep as files, so they are written on demand. */
#pragma once

#include "common/containers/buffer.h"

/* For --help. */
#define BENCH_CATALOGUE_HELP                                                                       \
    "tower      343 crates in a block\n"                                                           \
    "pyramid    2,870 crates\n"                                                                    \
    "pile       10,000 crates, balls and capsules, dropped into a pen\n"                           \
    "drum       4,000 of the same in a turning drum, where nothing rests\n"                        \
    "sleepers   99,856 crates that fall asleep, and 100 balls that bounce\n"                       \
    "column-N   N crates on each other, each up to 1 cm off centre\n"                              \
    "ratio-N    a crate of N kg on one of 1 kg\n"                                                  \
    "stacks-N   about N crates, in stacks of five\n"                                               \
    "heap-N     about N bodies as in the pile, in five layers\n"

/* Appends the scene file of that name, if there is one. `flows` tells if its bodies should move. */
bool bench_catalogue_write(const char *name, cairn_buffer *text, bool *flows);
