#include "tests/bench/engine/engines/engine.h"

#include "server/world/world.h"

static void *create(const bench_scene *scene, bench_setup setup, cairn_error *error)
{
    cairn_world_config config = cairn_world_default_config();
    config.threads = setup.threads;
    config.no_sleep = !setup.sleep;
    const cairn_bytes text = {(const uint8_t *)scene->text, scene->text_size};
    return cairn_world_load_text(text, &config, error);
}

static void destroy(void *world)
{
    cairn_world_destroy(world);
}

static bool step(void *world)
{
    return cairn_world_step(world);
}

/* A scene's bodies get their ids in order, from 1. */
static void read_pose(void *poses, const cairn_world_body *body)
{
    ((cairn_pose *)poses)[body->id - 1] = body->pose;
}

static void read_poses(void *world, cairn_pose *poses)
{
    cairn_world_visit_bodies(world, read_pose, poses);
}

const bench_engine BENCH_CAIRN_WORLD = {
    .name = "cairn-world",
    .has_threads = true,
    .create = create,
    .destroy = destroy,
    .step = step,
    .read_poses = read_poses,
};
