/* What the benchmark asks of an engine. Each runs with its own default settings, apart from what
 * the scene says. docs/performance.md tells how each peer is set up. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#include "common/geometry/cast.h"
#include "tests/bench/engine/scene/scene.h"

/* A character's capsule, in metres, and its speed. The rest is each engine's default. */
#define BENCH_CHARACTER_RADIUS 0.3f
#define BENCH_CHARACTER_LENGTH 1.2f
#define BENCH_CHARACTER_SPEED 5.0f

typedef struct bench_setup {
    uint32_t threads; /* counting the caller's */
    bool sleep;
    bool few_contacts; /* most bodies will sleep or touch little, so fixed tables can be small */
    bool portable;     /* Cairn only: leave AVX2 unused */
} bench_setup;

typedef struct bench_engine {
    const char *name;
    bool is_peer;
    bool has_threads;
    /* The scene outlives the world. NULL on failure, with CAIRN_ERROR_UNSUPPORTED if the scene has
     * something that this engine, or its adapter, lacks. */
    void *(*create)(const bench_scene *scene, bench_setup setup, cairn_error *error);
    void (*destroy)(void *world);
    /* False if the engine ran out of room and left work undone. */
    bool (*step)(void *world);
    /* One for each of the scene's bodies. That of a body which is gone is left as it was. */
    void (*read_poses)(void *world, cairn_pose *poses);
    /* NULL if the engine runs the scene's script itself, or takes no scene with joints. */
    void (*apply)(void *world, const bench_command *command);
    /* The distance to the nearest hit, or infinity. NULL if the adapter casts no rays. */
    float (*cast_ray)(void *world, const cairn_ray *ray);
    /* NULL if the adapter has no characters. They collide with the scene, but not with each other.
     */
    void (*add_character)(void *world, cairn_position position);
    /* All that they need for one step. Each walks along its unit direction. */
    void (*step_characters)(void *world, const cairn_vec3 *directions, cairn_position *positions);
} bench_engine;

extern const bench_engine BENCH_CAIRN;       /* the engine alone, as the peers are */
extern const bench_engine BENCH_CAIRN_WORLD; /* as a server runs it: from the file, with names */
extern const bench_engine BENCH_BOX3D;
extern const bench_engine BENCH_JOLT;
extern const bench_engine BENCH_BULLET;

/* The engine in a world of BENCH_CAIRN. */
const struct cairn_physics *bench_cairn_physics(const void *world);

#ifdef __cplusplus
}
#endif
