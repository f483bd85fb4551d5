/* What is done to a fleet, round after round. */
#pragma once

#include "common/math/random.h"
#include "tests/soak/fleet.h"

typedef struct cairn_churn {
    cairn_random random;
    uint32_t rounds, freezes, resets;
    uint32_t most_bodies;
} cairn_churn;

/* Takes two or three seconds. Short-lived clients join and spawn bodies, the crates are blown
 * apart, one process is frozen, and then those clients are killed. */
void cairn_churn_round(cairn_churn *churn, cairn_fleet *fleet);
