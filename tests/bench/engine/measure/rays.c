#include "tests/bench/engine/measure/rays.h"

#include "common/math/random.h"
#include "common/os/memory.h"

#include <stdlib.h>

static const float TOLERANCE = 0.01f; /* metres */

typedef struct ray_batch {
    cairn_ray rays[BENCH_RAYS_A_TURN];
    float distances[BENCH_RAYS_A_TURN];
    float reference[BENCH_RAYS_A_TURN];
    bool has_reference;
} ray_batch;

static cairn_position point_at_height(cairn_random *random, cairn_aabb bounds, double y)
{
    const double x = cairn_random_between(random, bounds.low.x, bounds.high.x);
    const double z = cairn_random_between(random, bounds.low.z, bounds.high.z);
    return (cairn_position){x, y, z};
}

static void draw_rays(ray_batch *batch, cairn_random *random, cairn_aabb bounds)
{
    for (uint32_t i = 0; i < BENCH_RAYS_A_TURN; i++) {
        const cairn_position from = point_at_height(random, bounds, bounds.high.y + 1);
        const cairn_vec3 path =
            position_sub(point_at_height(random, bounds, bounds.low.y - 1), from);
        const float length = vec3_length(path);
        batch->rays[i] = (cairn_ray){from, vec3_scale(path, 1 / length), length};
    }
    batch->has_reference = false;
}

static void cast_batch(ray_batch *batch, const bench_engine *engine, void *world,
                       bench_timing timing, bench_ray_result *result)
{
    const double began = bench_seconds(timing.clock);
    for (uint32_t i = 0; i < BENCH_RAYS_A_TURN; i++) {
        batch->distances[i] = engine->cast_ray(world, &batch->rays[i]);
    }
    result->seconds += (bench_seconds(timing.clock) - began) / BENCH_RAYS_A_TURN / timing.steps;
    for (uint32_t i = 0; i < BENCH_RAYS_A_TURN; i++) {
        if (!batch->has_reference) {
            batch->reference[i] = batch->distances[i];
        }
        result->hits += isfinite(batch->distances[i]) != 0;
        /* Two misses differ by NaN, which exceeds nothing. */
        result->disagreements += fabsf(batch->distances[i] - batch->reference[i]) > TOLERANCE;
    }
    batch->has_reference = true;
}

/* It has taken one step, in which an engine may finish building its trees. */
static void *create_world(const bench_scene *scene, bench_run *run)
{
    if (!run->engine->cast_ray) {
        cairn_error_set(&run->result.skipped, CAIRN_ERROR_UNSUPPORTED, "its adapter casts no rays");
        return NULL;
    }
    void *world = run->engine->create(scene, run->setup, &run->result.skipped);
    if (world) {
        run->engine->step(world);
    }
    return world;
}

bool bench_cast_rays(const bench_scene *scene, bench_timing timing, bench_run *runs,
                     bench_ray_result *results, uint32_t count, cairn_error *error)
{
    void **worlds = cairn_allocate(count, sizeof *worlds);
    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++) {
        results[i] = (bench_ray_result){0};
        worlds[i] = create_world(scene, &runs[i]);
        *error = runs[i].result.skipped;
        ok = worlds[i] || error->code == CAIRN_ERROR_UNSUPPORTED;
    }
    ray_batch *batch = cairn_allocate(1, sizeof *batch);
    const cairn_aabb bounds = bench_scene_bounds(scene);
    cairn_random random = {1};
    for (uint32_t turn = 0; ok && turn < timing.steps; turn++) {
        draw_rays(batch, &random, bounds);
        for (uint32_t i = 0; i < count; i++) {
            if (worlds[i]) {
                cast_batch(batch, runs[i].engine, worlds[i], timing, &results[i]);
            }
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        if (worlds[i]) {
            runs[i].engine->destroy(worlds[i]);
        }
    }
    free(batch);
    free(worlds);
    return ok;
}
