/* A scene in terms that every engine has. Units and meanings are those of docs/scenes.md. */
#pragma once

#include "common/geometry/collide.h"
#include "common/math/quat.h"
#include "tests/bench/engine/catalogue/catalogue.h"

#include <stddef.h>
#include <stdint.h>

#define BENCH_STEP_SECONDS (1.0 / 60)

/* In the place of a joint's second body. */
#define BENCH_WORLD UINT32_MAX

typedef enum bench_part_type {
    BENCH_BOX,
    BENCH_SPHERE,
    BENCH_CAPSULE,
    BENCH_HULL,
    BENCH_MESH,
} bench_part_type;

typedef struct bench_part {
    bench_part_type type;
    cairn_vec3 half_size; /* of a box, or of a capsule's segment along y */
    float radius;
    cairn_vec3 *points; /* of a hull or mesh */
    uint32_t point_count;
    cairn_triangle *triangles;
    uint32_t triangle_count;
    cairn_transform placement; /* within a compound */
} bench_part;

/* Bodies of the same shape share one, as they would in any engine. */
typedef struct bench_shape {
    bench_part *parts;
    uint32_t part_count;
    bool is_compound;
    cairn_shape *geometry; /* for volumes, bounds and overlaps. No engine is given it */
} bench_shape;

typedef enum bench_motion {
    BENCH_DYNAMIC,
    BENCH_STATIC,
    BENCH_KINEMATIC,
} bench_motion;

typedef struct bench_filter {
    uint32_t group, mask;
} bench_filter;

typedef struct bench_body {
    uint32_t shape;
    bench_motion motion;
    cairn_pose pose;
    cairn_vec3 velocity; /* of the centre of mass */
    cairn_vec3 angular_velocity;
    float density;
    float friction;
    float restitution;
    float rolling_resistance;
    float linear_damping;
    float angular_damping;
    bench_filter filter;
    bool can_sleep;
} bench_body;

typedef enum bench_joint_type {
    BENCH_FIXED,
    BENCH_BALL,
    BENCH_HINGE,
    BENCH_SLIDER,
    BENCH_WHEEL,
} bench_joint_type;

typedef struct bench_limits {
    bool enabled;
    float low, high;
} bench_limits;

/* Positions and directions are in the world, at the start. */
typedef struct bench_joint {
    bench_joint_type type;
    uint32_t a, b; /* indices of bodies. The joint measures `a` relative to `b` */
    cairn_position anchor;
    cairn_vec3 axis;     /* a wheel's axle */
    cairn_vec3 normal;   /* square to `axis`. A wheel travels along it, and steers about it */
    bench_limits limits; /* a ball's cone is `high`. A wheel's are of its suspension */
    bench_limits twist;  /* of a ball */
    struct {
        float speed, max_force; /* no force means no motor */
    } motor;
    struct {
        float frequency, damping; /* no frequency means no spring */
    } spring;
    struct {
        float stiffness, damping_coefficient;
    } suspension;
    struct {
        float target, max_force; /* no force means that the wheel does not steer */
    } steering;
} bench_joint;

typedef enum bench_input {
    BENCH_MOTOR_SPEED,
    BENCH_STEERING_TARGET,
} bench_input;

/* A scripted `set_joint`. */
typedef struct bench_command {
    double at, every; /* seconds. Without `every`, it is applied once */
    uint32_t joint;
    bench_input input;
    float value;
} bench_command;

typedef struct bench_scene {
    const char *name;
    char *text; /* the scene file */
    size_t text_size;
    bench_traits traits;
    cairn_vec3 gravity;
    bool sets_sleep; /* the file says whether bodies may sleep, and `sleep` is what it says */
    bool sleep;
    bench_shape *shapes;
    uint32_t shape_count;
    bench_body *bodies;
    uint32_t body_count;
    uint32_t dynamic_count;
    bench_joint *joints;
    uint32_t joint_count;
    bench_command *commands;
    uint32_t command_count;
} bench_scene;

/* `name` is one of the catalogue's or a file, and must outlive the scene. What the peers could not
 * be given, such as a cylinder, is refused. */
bool bench_scene_load(bench_scene *scene, const char *name, cairn_error *error);

void bench_scene_free(bench_scene *scene);

/* Of all its bodies, at the start. */
cairn_aabb bench_scene_bounds(const bench_scene *scene);

/* A new shape of Cairn's, which the caller releases. NULL on failure. */
cairn_shape *bench_shape_create(const bench_shape *shape, cairn_error *error);

/* Whether it is applied before that step, counting from zero. */
bool bench_command_is_due(const bench_command *command, uint32_t step);

static inline bool bench_filters_meet(bench_filter a, bench_filter b)
{
    return (a.group & b.mask) != 0 && (b.group & a.mask) != 0;
}
