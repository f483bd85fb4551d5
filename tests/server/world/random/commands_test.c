/* Whatever commands come, the engine's structures stay valid and every pose stays finite. */
#include "tests/server/world/random/stream.h"

#include "proto/stream/changes.h"
#include "server/world/state.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    COMMANDS = 12,
    MOST_STEPS_BETWEEN = 2,
};

static void require_finite(void *seed, const cairn_world_body *body)
{
    const cairn_position p = body->pose.position;
    const cairn_quat q = body->pose.rotation;
    const double sum =
        p.x + p.y + p.z + vec3_length(body->velocity) + vec3_length(body->angular_velocity);
    if (!isfinite(sum) || !(fabsf(quat_dot(q, q) - 1) < 1e-3f)) {
        cr_assert_fail("seed %" PRIu64 ": body %" PRIu64 " is not sound", *(uint64_t *)seed,
                       body->id);
    }
}

static void step_and_validate(random_stream *stream)
{
    cairn_world *world = stream->test.world;
    cairn_world_step(world);
    cairn_error error;
    if (!cairn_physics_validate(world->sim->physics, &error)) {
        cr_assert_fail("seed %" PRIu64 ": %s", stream->seed, error.message);
    }
    cairn_world_visit_bodies(world, require_finite, &stream->seed);
    cairn_changes changes = {0};
    cairn_world_take_changes(world, &changes);
    cairn_changes_free(&changes);
    rig_events(&stream->test);
}

Test(random_commands, leave_the_world_sound)
{
    const seed_range seeds = random_stream_seeds(300);
    uint64_t accepted[RANDOM_STREAM_OPS] = {0};
    uint64_t diverged = 0;
    uint64_t last_diverged = 0;
    for (uint64_t seed = seeds.first; seed < seeds.first + seeds.count; seed++) {
        random_stream stream = random_stream_open(seed);
        if (seed % 1000 == 0) {
            fprintf(stderr, "seed %" PRIu64 "\n", seed); /* narrows down a crash */
        }
        rig_do(&stream.test, "{'op': 'subscribe'}");
        for (int i = 0; i < COMMANDS; i++) {
            random_stream_command(&stream);
            for (uint32_t left = cairn_random_below(&stream.random, MOST_STEPS_BETWEEN + 1);
                 left > 0; left--) {
                step_and_validate(&stream);
            }
        }
        for (size_t op = 0; op < RANDOM_STREAM_OPS; op++) {
            accepted[op] += stream.accepted[op];
        }
        if (cairn_world_get_figures(stream.test.world).divergences > 0) {
            diverged++;
            last_diverged = seed;
        }
        random_stream_close(&stream);
    }
    if (diverged > 0) {
        fprintf(stderr,
                "a divergence was contained in %" PRIu64 " streams, last with seed %" PRIu64 "\n",
                diverged, last_diverged);
    }
    uint64_t total = 0;
    for (size_t op = 0; seeds.count >= 100 && op < RANDOM_STREAM_OPS; op++) {
        cr_assert_gt(accepted[op], 0, "op %zu was always refused", op);
        total += accepted[op];
    }
    cr_assert(seeds.count < 100 || total > seeds.count * COMMANDS * 3 / 4, "too many were refused");
}
