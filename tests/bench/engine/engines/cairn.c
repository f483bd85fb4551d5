#include "tests/bench/engine/engines/engine.h"

#include "common/os/memory.h"
#include "server/physics/physics.h"

#include <stdlib.h>

typedef struct simulation {
    cairn_physics *physics;
    cairn_body_handle *bodies;
    uint32_t body_count;
} simulation;

static cairn_shape *create_part(const bench_part *part, cairn_error *error)
{
    static const cairn_shape_type TYPES[] = {[BENCH_BOX] = CAIRN_SHAPE_BOX,
                                             [BENCH_SPHERE] = CAIRN_SHAPE_SPHERE,
                                             [BENCH_CAPSULE] = CAIRN_SHAPE_CAPSULE};
    const cairn_vec3 size = vec3_scale(part->half_size, 2);
    const cairn_shape_def def = {
        .type = TYPES[part->shape], .radius = part->radius, .length = size.y, .size = size};
    return cairn_shape_create(&def, error);
}

static cairn_shape *create_shape(const bench_form *form, cairn_error *error)
{
    if (!form->is_compound) {
        return create_part(form->parts, error);
    }
    cairn_shape_child *children = cairn_allocate(form->part_count, sizeof *children);
    bool ok = true;
    for (uint32_t i = 0; ok && i < form->part_count; i++) {
        children[i].shape = create_part(&form->parts[i], error);
        children[i].placement = form->parts[i].placement;
        ok = children[i].shape != NULL;
    }
    const cairn_shape_def def = {
        .type = CAIRN_SHAPE_COMPOUND, .children = children, .child_count = form->part_count};
    cairn_shape *shape = ok ? cairn_shape_create(&def, error) : NULL;
    for (uint32_t i = 0; i < form->part_count; i++) {
        cairn_shape_release(children[i].shape);
    }
    free(children);
    return shape;
}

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
    def.properties.can_sleep = body->can_sleep;
    def.state = (cairn_body_state){body->pose, body->velocity, body->angular_velocity, false};
    return def;
}

static bool add_bodies(simulation *world, const bench_scene *scene, cairn_error *error)
{
    cairn_shape **shapes = cairn_allocate(scene->form_count, sizeof *shapes);
    bool ok = true;
    for (uint32_t i = 0; ok && i < scene->form_count; i++) {
        shapes[i] = create_shape(&scene->forms[i], error);
        ok = shapes[i] != NULL;
    }
    for (uint32_t i = 0; ok && i < scene->body_count; i++) {
        const bench_body *body = &scene->bodies[i];
        const cairn_body_def def = define_body(body, shapes[body->form], i + 1);
        ok = cairn_body_create(world->physics, &def, &world->bodies[i], error);
    }
    for (uint32_t i = 0; i < scene->form_count; i++) {
        cairn_shape_release(shapes[i]);
    }
    free(shapes);
    return ok;
}

static void destroy(void *context)
{
    simulation *world = context;
    cairn_physics_destroy(world->physics);
    free(world->bodies);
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
    *world = (simulation){physics, cairn_allocate(scene->body_count, sizeof *world->bodies),
                          scene->body_count};

    cairn_physics_settings settings = cairn_physics_default_settings();
    settings.gravity = scene->gravity;
    settings.sleep.enabled = setup.sleep;
    if (!cairn_physics_set_settings(physics, &settings, error) ||
        !add_bodies(world, scene, error)) {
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

const cairn_physics *bench_cairn_physics(const void *world)
{
    return ((const simulation *)world)->physics;
}

const bench_engine BENCH_CAIRN = {"cairn", true, create, destroy, step, read_poses};
