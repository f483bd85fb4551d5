/* Three servers on one Valkey, with matches, under one fault after another. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct cairn_cluster_soak_plan {
    double seconds;           /* it goes on until each kind of fault has had a turn */
    uint32_t worlds, players; /* of each */
    uint32_t seed;
    bool checks_memory;
} cairn_cluster_soak_plan;

/* Prints a table of the pauses. True if all held. */
bool cairn_soak_cluster(const cairn_cluster_soak_plan *plan);
