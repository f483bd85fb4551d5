/* A scene in terms that every engine has: boxes, spheres and capsules, alone or in a compound. */
#pragma once

#include "common/error.h"
#include "common/math/quat.h"

#include <stddef.h>
#include <stdint.h>

typedef enum bench_shape {
    BENCH_BOX,
    BENCH_SPHERE,
    BENCH_CAPSULE,
} bench_shape;

/* All points within `radius` of a box. That box is a point for a sphere, and a line along y for a
 * capsule. */
typedef struct bench_part {
    bench_shape shape;
    cairn_vec3 half_size;
    float radius;
    cairn_transform placement; /* within a compound */
} bench_part;

/* A body's shape. Bodies of the same shape share one, as they would in any engine. */
typedef struct bench_form {
    bench_part *parts;
    uint32_t part_count;
    bool is_compound;
} bench_form;

typedef enum bench_motion {
    BENCH_DYNAMIC,
    BENCH_STATIC,
    BENCH_KINEMATIC,
} bench_motion;

typedef struct bench_body {
    uint32_t form;
    bench_motion motion;
    cairn_pose pose;
    cairn_vec3 velocity;
    cairn_vec3 angular_velocity;
    float density;
    float friction;
    float restitution;
    bool can_sleep;
} bench_body;

typedef struct bench_scene {
    const char *name;
    char *text; /* the scene file */
    size_t text_size;
    bool flows; /* its bodies are meant to move, so their drift is no fault */
    cairn_vec3 gravity;
    bench_form *forms;
    uint32_t form_count;
    bench_body *bodies;
    uint32_t body_count;
    uint32_t dynamic_count;
} bench_scene;

/* `name` is one of scenes/catalogue.h or a file, and must outlive the scene. What not every engine
 * could be given, such as a joint, is refused. */
bool bench_scene_load(bench_scene *scene, const char *name, cairn_error *error);

void bench_scene_free(bench_scene *scene);

float bench_form_volume(const bench_form *form);
