/* A square of sleeping crates in rows, with balls that bounce for ever between them. */
#pragma once

#include "common/math/random.h"
#include "tests/server/replication/focus/stage.h"

typedef struct country {
    cairn_id first_ball;
    uint32_t balls;
} country;

/* `side` is in metres, and `crates` is the number along it. */
static inline country country_build(stage *world, double side, uint32_t crates, uint32_t balls)
{
    cairn_random random = {1};
    for (uint32_t i = 0; i < crates * crates; i++) {
        const uint32_t row = i / crates;
        stage_body crate = stage_cube_at(side * ((i % crates + 0.5) / crates - 0.5), 0.5,
                                         side * ((row + 0.5) / crates - 0.5));
        crate.asleep = true;
        stage_add(world, crate);
    }
    const country made = {world->bodies.count, balls};
    for (uint32_t i = 0; i < balls; i++) {
        const double x = cairn_random_between(&random, -side / 2, side / 2);
        stage_add(world, stage_cube_at(x, 0.5, cairn_random_between(&random, -side / 2, side / 2)));
    }
    return made;
}

/* Moves the balls to the next tick. Each bounce takes from 1.2 to 2.5 s. */
static inline void country_bounce(stage *world, country made)
{
    for (uint32_t i = 0; i < made.balls; i++) {
        const double period = 1.2 + 1.3 * (double)(cairn_hash_mix(i) % 1000) / 1000;
        const double time = fmod((double)(world->tick + 1) / STAGE_TICK_RATE + i, period);
        world->bodies.items[made.first_ball + i].pose.position.y =
            0.5 + 9.81 / 2 * time * (period - time);
        stage_move(world, made.first_ball + i, 0);
    }
}
