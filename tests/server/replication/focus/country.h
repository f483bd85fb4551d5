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

/* Appends the states of a focus that sweeps over a small country. A body with a large shape runs
 * through it, is teleported at tick 50, and is removed at tick 100. */
static inline void country_sweep(cairn_buffer *out, cairn_view_format format, uint32_t ticks)
{
    stage *world = stage_create();
    const country made = country_build(world, 400, 12, 40);
    stage_body runner = stage_cube_at(-100, 1, 0);
    runner.padding = 600;
    const cairn_id id = stage_add(world, runner);
    const cairn_view_request request = {.format = format};
    stage_client *client = stage_join(world, request, stage_focus_at(-100, 0, 40));
    client->copy = out;
    /* So that some keys have learnt odds. A later viewer makes the first one round its own. */
    stage_join(world, request, stage_focus_at(100, 0, 40));
    for (uint32_t tick = 0; tick < ticks; tick++) {
        const cairn_focus focus = stage_focus_at(tick * 2.0 - 100, 0, 40);
        cairn_view_link_put_focus(client->link, &focus);
        if (tick == 20) {
            stage_join(world, request, focus);
        }
        country_bounce(world, made);
        if (tick < 100) {
            world->bodies.items[id].pose.position.x += 2.5;
            stage_move(world, id, tick == 50 ? CAIRN_ROW_TELEPORTED : 0);
        } else if (tick == 100) {
            stage_remove(world, id);
        }
        stage_step(world, 1);
    }
    stage_destroy(world);
}
