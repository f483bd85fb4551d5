#include "tests/bench/engine/engines/engine.h"

#include "common/containers/array.h"
#include "common/os/memory.h"
#include "server/physics/physics.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct simulation {
    cairn_physics *physics;
    cairn_body_handle *bodies;
    uint32_t body_count;
    cairn_joint_handle *joints;
    CAIRN_ARRAY(cairn_body_handle) characters;
} simulation;

static cairn_body_def define_body(const bench_body *body, cairn_shape *shape, uint64_t tag)
{
    static const cairn_body_type TYPES[] = {[BENCH_DYNAMIC] = CAIRN_BODY_DYNAMIC,
                                            [BENCH_STATIC] = CAIRN_BODY_STATIC,
                                            [BENCH_KINEMATIC] = CAIRN_BODY_KINEMATIC};
    cairn_body_def def = cairn_body_default_def();
    def.properties.shape = shape;
    def.properties.tag = tag;
    def.properties.type = TYPES[body->motion];
    def.properties.density = body->density;
    def.properties.friction = body->friction;
    def.properties.restitution = body->restitution;
    def.properties.rolling_resistance = body->rolling_resistance;
    def.properties.linear_damping = body->linear_damping;
    def.properties.angular_damping = body->angular_damping;
    def.properties.group = body->filter.group;
    def.properties.mask = body->filter.mask;
    def.properties.can_sleep = body->can_sleep;
    def.state = (cairn_body_state){body->pose, body->velocity, body->angular_velocity, false};
    return def;
}

static bool add_bodies(simulation *world, const bench_scene *scene, cairn_error *error)
{
    cairn_shape **shapes = cairn_allocate(scene->shape_count, sizeof *shapes);
    bool ok = true;
    for (uint32_t i = 0; ok && i < scene->shape_count; i++) {
        shapes[i] = bench_shape_create(&scene->shapes[i], error);
        ok = shapes[i] != NULL;
    }
    for (uint32_t i = 0; ok && i < scene->body_count; i++) {
        const bench_body *body = &scene->bodies[i];
        const cairn_body_def def = define_body(body, shapes[body->shape], i + 1);
        ok = cairn_body_create(world->physics, &def, &world->bodies[i], error);
    }
    for (uint32_t i = 0; i < scene->shape_count; i++) {
        cairn_shape_release(shapes[i]);
    }
    free(shapes);
    return ok;
}

static void set_wheel_axes(const bench_joint *joint, cairn_joint_def *def)
{
    def->axes[CAIRN_AXIS_Y] = (cairn_joint_axis){
        true, def->limits,
        .spring = {.stiffness = joint->suspension.stiffness,
                   .damping_coefficient = joint->suspension.damping_coefficient}};
    def->axes[CAIRN_AXIS_ROTATION_Y] =
        (cairn_joint_axis){joint->steering.max_force > 0,
                           .motor = {0, joint->steering.max_force, true, joint->steering.target}};
    def->limits.enabled = false;
}

static bool add_joint(simulation *world, const bench_scene *scene, uint32_t index,
                      cairn_error *error)
{
    static const cairn_joint_type TYPES[] = {[BENCH_FIXED] = CAIRN_JOINT_FIXED,
                                             [BENCH_BALL] = CAIRN_JOINT_BALL,
                                             [BENCH_HINGE] = CAIRN_JOINT_HINGE,
                                             [BENCH_SLIDER] = CAIRN_JOINT_SLIDER,
                                             [BENCH_WHEEL] = CAIRN_JOINT_WHEEL};
    const bench_joint *joint = &scene->joints[index];
    const bool has_b = joint->b != BENCH_WORLD;
    cairn_joint_def def = {
        .type = TYPES[joint->type],
        .tag = index + 1,
        .a = world->bodies[joint->a],
        .b = has_b ? world->bodies[joint->b] : (cairn_body_handle){0},
        .limits = {joint->limits.enabled, joint->limits.low, joint->limits.high},
        .motor = {.speed = joint->motor.speed, .max_force = joint->motor.max_force},
        .spring = {.frequency = joint->spring.frequency, .damping = joint->spring.damping},
        .twist_limits = {joint->twist.enabled, joint->twist.low, joint->twist.high},
    };
    const cairn_pose *a = &scene->bodies[joint->a].pose;
    const cairn_pose *b = has_b ? &scene->bodies[joint->b].pose : NULL;
    if (joint->type == BENCH_WHEEL) {
        set_wheel_axes(joint, &def);
    }
    return (joint->type == BENCH_WHEEL
                ? cairn_joint_make_wheel_frames(a, b, joint->anchor, joint->axis, joint->normal,
                                                &def.frames, error)
                : cairn_joint_make_frames(a, b, joint->anchor, joint->anchor, joint->axis,
                                          &def.frames, error)) &&
           cairn_joint_create(world->physics, &def, &world->joints[index], error);
}

static void destroy(void *context)
{
    simulation *world = context;
    cairn_physics_destroy(world->physics);
    free(world->bodies);
    free(world->joints);
    cairn_array_free(&world->characters);
    free(world);
}

static void *create(const bench_scene *scene, bench_setup setup, cairn_error *error)
{
    const cairn_simd simd = setup.portable ? CAIRN_SIMD_PORTABLE : CAIRN_SIMD_BEST;
    cairn_physics *physics =
        cairn_physics_create((cairn_physics_machine){setup.threads, simd}, error);
    if (!physics) {
        return NULL;
    }
    simulation *world = cairn_allocate(1, sizeof *world);
    *world =
        (simulation){physics, cairn_allocate(scene->body_count, sizeof *world->bodies),
                     scene->body_count, cairn_allocate(scene->joint_count, sizeof *world->joints)};

    cairn_physics_settings settings = cairn_physics_default_settings();
    settings.gravity = scene->gravity;
    settings.sleep.enabled = setup.sleep;
    bool ok =
        cairn_physics_set_settings(physics, &settings, error) && add_bodies(world, scene, error);
    for (uint32_t i = 0; ok && i < scene->joint_count; i++) {
        ok = add_joint(world, scene, i, error);
    }
    if (!ok) {
        destroy(world);
        return NULL;
    }
    return world;
}

static bool step(void *context)
{
    simulation *world = context;
    cairn_physics_step(world->physics, BENCH_STEP_SECONDS);
    cairn_physics_clear_changes(world->physics);
    return true;
}

static void read_poses(void *context, cairn_pose *poses)
{
    const simulation *world = context;
    for (uint32_t i = 0; i < world->body_count; i++) {
        if (cairn_body_exists(world->physics, world->bodies[i])) {
            poses[i] = cairn_body_get_state(world->physics, world->bodies[i]).pose;
        }
    }
}

static void require(bool accepted, const cairn_error *error)
{
    if (!accepted) {
        fprintf(stderr, "cairn refused a command: %s\n", error->message);
        exit(EXIT_FAILURE);
    }
}

static void apply(void *context, const bench_command *command)
{
    simulation *world = context;
    const cairn_joint_handle joint = world->joints[command->joint];
    if (!cairn_joint_exists(world->physics, joint)) {
        return; /* it went with a body that left the world, which counts as lost */
    }
    cairn_joint_def def = cairn_joint_get_def(world->physics, joint);
    if (command->input == BENCH_MOTOR_SPEED) {
        def.motor.speed = command->value;
    } else {
        def.axes[CAIRN_AXIS_ROTATION_Y].motor.target = command->value;
    }
    cairn_error error;
    require(cairn_joint_set_def(world->physics, joint, &def, &error), &error);
}

static float cast_ray(void *context, const cairn_ray *ray)
{
    const simulation *world = context;
    const cairn_query_filter everything = {.mask = UINT32_MAX};
    const cairn_query_result result = cairn_physics_cast_ray(world->physics, ray, &everything);
    return result.hit ? result.at.distance : INFINITY;
}

static void add_character(void *context, cairn_position position)
{
    simulation *world = context;
    const cairn_shape_def capsule = {CAIRN_SHAPE_CAPSULE, BENCH_CHARACTER_RADIUS,
                                     BENCH_CHARACTER_LENGTH};
    cairn_error error;
    cairn_body_def def = cairn_body_default_def();
    def.properties.shape = cairn_shape_create(&capsule, &error);
    def.properties.group = 1U << 31;
    def.properties.mask = ~def.properties.group;
    def.properties.is_character = true;
    def.properties.character.speed = BENCH_CHARACTER_SPEED;
    def.state.pose.position = position;
    cairn_body_handle body;
    require(def.properties.shape && cairn_body_create(world->physics, &def, &body, &error), &error);
    cairn_shape_release(def.properties.shape);
    cairn_array_push(&world->characters, body);
}

/* A whole step of the world, with the characters' pairs, contacts and solver. */
static void step_characters(void *context, const cairn_vec3 *directions, cairn_position *positions)
{
    simulation *world = context;
    const cairn_body_handle *bodies = world->characters.items;
    cairn_error error;
    for (uint32_t i = 0; i < world->characters.count; i++) {
        const cairn_character_input input = {directions[i]};
        require(!cairn_body_exists(world->physics, bodies[i]) ||
                    cairn_character_set_input(world->physics, bodies[i], input, &error),
                &error);
    }
    step(world);
    for (uint32_t i = 0; i < world->characters.count; i++) {
        if (cairn_body_exists(world->physics, bodies[i])) {
            positions[i] = cairn_body_get_center(world->physics, bodies[i]);
        }
    }
}

const cairn_physics *bench_cairn_physics(const void *world)
{
    return ((const simulation *)world)->physics;
}

const bench_engine BENCH_CAIRN = {
    .name = "cairn",
    .has_threads = true,
    .create = create,
    .destroy = destroy,
    .step = step,
    .read_poses = read_poses,
    .apply = apply,
    .cast_ray = cast_ray,
    .add_character = add_character,
    .step_characters = step_characters,
};
