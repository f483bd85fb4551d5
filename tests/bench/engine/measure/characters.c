#include "tests/bench/engine/measure/characters.h"

#include "common/math/random.h"
#include "common/os/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    LANDING_STEPS = 180
};

static const double HALF_WIDTH = 25; /* metres, of the square that they start in */

typedef struct walk {
    const bench_engine *engine;
    void *world; /* NULL if the engine was skipped */
    cairn_position positions[BENCH_CHARACTERS];
} walk;

static void start_walk(walk *self, const bench_scene *scene, bench_run *run)
{
    self->engine = run->engine;
    if (!run->engine->add_character) {
        cairn_error_set(&run->result.skipped, CAIRN_ERROR_UNSUPPORTED,
                        "its adapter has no characters");
        return;
    }
    self->world = run->engine->create(scene, run->setup, &run->result.skipped);
    const double height = bench_scene_bounds(scene).high.y + 1;
    cairn_random random = {1};
    for (uint32_t i = 0; self->world && i < BENCH_CHARACTERS; i++) {
        const double x = cairn_random_between(&random, -HALF_WIDTH, HALF_WIDTH);
        const double z = cairn_random_between(&random, -HALF_WIDTH, HALF_WIDTH);
        self->positions[i] = (cairn_position){x, height, z};
        run->engine->add_character(self->world, self->positions[i]);
    }
}

/* Circles of 5 to 10 m in radius. */
static void choose_directions(uint32_t step, cairn_vec3 *directions)
{
    for (uint32_t i = 0; i < BENCH_CHARACTERS; i++) {
        const double angle = i + (1 - 0.5 * i / BENCH_CHARACTERS) * step * BENCH_STEP_SECONDS;
        directions[i] = (cairn_vec3){(float)cos(angle), 0, (float)sin(angle)};
    }
}

static void take_turn(walk *self, const cairn_vec3 *directions, bench_timing timing,
                      bench_character_result *result)
{
    cairn_position before[BENCH_CHARACTERS];
    memcpy(before, self->positions, sizeof before);
    const double began = bench_seconds(timing.clock);
    self->engine->step_characters(self->world, directions, self->positions);
    const double share = 1.0 / BENCH_CHARACTERS / timing.steps;
    result->seconds += (bench_seconds(timing.clock) - began) * share;
    for (uint32_t i = 0; i < BENCH_CHARACTERS; i++) {
        const cairn_vec3 shift = position_sub(self->positions[i], before[i]);
        result->speed += hypotf(shift.x, shift.z) / BENCH_STEP_SECONDS * share;
    }
}

static void finish_walk(walk *self, float lowest, bench_character_result *result)
{
    if (self->world) {
        for (uint32_t i = 0; i < BENCH_CHARACTERS; i++) {
            result->lost += self->positions[i].y < lowest;
        }
        self->engine->destroy(self->world);
    }
}

bool bench_walk_characters(const bench_scene *scene, bench_timing timing, bench_run *runs,
                           bench_character_result *results, uint32_t count, cairn_error *error)
{
    walk *walks = cairn_allocate(count, sizeof *walks);
    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++) {
        start_walk(&walks[i], scene, &runs[i]);
        *error = runs[i].result.skipped;
        ok = walks[i].world || error->code == CAIRN_ERROR_UNSUPPORTED;
    }
    cairn_vec3 directions[BENCH_CHARACTERS];
    for (uint32_t step = 0; ok && step < LANDING_STEPS + timing.steps; step++) {
        choose_directions(step, directions);
        for (uint32_t i = 0; i < count; i++) {
            if (step <= LANDING_STEPS) {
                results[i] = (bench_character_result){0};
            }
            if (walks[i].world) {
                take_turn(&walks[i], directions, timing, &results[i]);
            }
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        finish_walk(&walks[i], bench_scene_bounds(scene).low.y, &results[i]);
    }
    free(walks);
    return ok;
}
