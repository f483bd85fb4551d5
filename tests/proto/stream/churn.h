/* A seeded stand-in for a world, which does everything that a stream must carry: bodies that fly,
 * spin, creep, sleep, jump, come, go and change; pauses, stalls and resets. */
#pragma once

#include "common/math/random.h"
#include "proto/stream/changes.h"

enum {
    CHURN_SLOTS = 96,
    CHURN_TICK_RATE = 60,
};

typedef struct churn_body {
    cairn_row row; /* its id is 0 if the slot is free */
    cairn_vec3 velocity;
    cairn_vec3 spin;
    uint32_t look; /* picks its definition */
    uint64_t teleported_in_step;
} churn_body;

typedef struct churn {
    cairn_random random;
    uint32_t slots; /* how many are in use */
    churn_body bodies[CHURN_SLOTS];
    cairn_id last_id;
    uint64_t steps; /* unlike ticks, these go on in a pause and over a reset */
    cairn_changes changes;
} churn;

churn churn_start(uint64_t seed, uint32_t slots);

/* One wake of the world. The first gives full changes. */
const cairn_changes *churn_step(churn *world);

void churn_write_definition(cairn_buffer *out, cairn_id id, uint32_t look);
cairn_quat churn_rotation(cairn_random *random);
void churn_free(churn *world);
