/* The API of a live body. */
#include "server/physics/api/checks.h"
#include "server/physics/bodies/inertia.h"
#include "server/physics/bodies/lifecycle.h"
#include "server/physics/broadphase/bounds.h"
#include "server/physics/islands/awake_set.h"
#include "server/physics/joints/measure.h"
#include "server/physics/state.h"

#include <assert.h>

bool cairn_body_exists(const cairn_physics *physics, cairn_body_handle body)
{
    return body.slot < physics->bodies.count && body.generation % 2 == 1 &&
           physics->slots.items[body.slot].generation == body.generation;
}

static cairn_body *body_of(const cairn_physics *physics, cairn_body_handle handle)
{
    assert(cairn_body_exists(physics, handle));
    return &physics->bodies.items[handle.slot];
}

static void place(cairn_body *body, cairn_pose pose)
{
    body->rotation = cairn_unit_rotation(pose.rotation);
    if (body->character) {
        body->rotation = cairn_upright_rotation(body->rotation);
        *body->character = (cairn_character){.input = body->character->input};
    }
    body->center = cairn_center_of((cairn_pose){pose.position, body->rotation}, body->measures);
}

static void set_motion(cairn_body *body, cairn_twist velocity)
{
    const cairn_twist free_axes =
        cairn_free_axes(body->inverse_mass > 0 ? body->properties.locks : 0);
    body->velocity = (cairn_twist){vec3_mul(velocity.linear, free_axes.linear),
                                   vec3_mul(velocity.angular, free_axes.angular)};
}

static void enter(cairn_physics *physics, uint32_t slot, bool asleep)
{
    const cairn_body *body = &physics->bodies.items[slot];
    const bool may_sleep = physics->settings.sleep.enabled && body->properties.can_sleep;
    cairn_body_attach(physics, slot,
                      body->inverse_mass > 0 ? !(asleep && may_sleep)
                                             : !cairn_twist_is_zero(body->velocity));
    cairn_broadphase_add(&physics->broadphase, slot, cairn_bounds_make_proxy(body));
}

bool cairn_body_create(cairn_physics *physics, const cairn_body_def *def, cairn_body_handle *body,
                       cairn_error *error)
{
    if (!cairn_body_check(def, error)) {
        return false;
    }
    if (physics->free_bodies.count == 0) {
        cairn_array_push(&physics->free_bodies, physics->bodies.count);
        cairn_bodies_add_slot(physics);
    }
    const uint32_t slot = cairn_array_pop(&physics->free_bodies);
    cairn_body *created = &physics->bodies.items[slot];
    cairn_body_assign_properties(physics, created, &def->properties);
    place(created, def->state.pose);
    set_motion(created, (cairn_twist){def->state.velocity, def->state.angular_velocity});
    enter(physics, slot, def->state.asleep);
    *body = (cairn_body_handle){slot, ++physics->slots.items[slot].generation};
    return true;
}

void cairn_body_destroy(cairn_physics *physics, cairn_body_handle body)
{
    assert(cairn_body_exists(physics, body));
    cairn_body_remove(physics, body.slot);
}

cairn_body_state cairn_body_get_state(const cairn_physics *physics, cairn_body_handle body)
{
    const cairn_body *found = body_of(physics, body);
    return (cairn_body_state){cairn_body_pose(found), found->velocity.linear,
                              found->velocity.angular, cairn_is_asleep(physics, body.slot)};
}

cairn_body_properties cairn_body_get_properties(const cairn_physics *physics,
                                                cairn_body_handle body)
{
    cairn_body_properties properties = body_of(physics, body)->properties;
    properties.locks = properties.is_character ? 0 : properties.locks;
    return properties;
}

float cairn_body_get_mass(const cairn_physics *physics, cairn_body_handle body)
{
    const cairn_body *found = body_of(physics, body);
    return found->inverse_mass > 0 ? cairn_mass_of(&found->properties) : 0;
}

cairn_position cairn_body_get_center(const cairn_physics *physics, cairn_body_handle body)
{
    return body_of(physics, body)->center;
}

uint32_t cairn_body_count_links(const cairn_physics *physics, cairn_body_handle body)
{
    uint32_t count = 0;
    for (uint32_t index = body_of(physics, body)->first_pair; index != CAIRN_NO_INDEX;
         index = cairn_pair_next(&physics->pairs, index, body.slot)) {
        count++;
    }
    for (uint32_t index = body_of(physics, body)->first_joint; index != CAIRN_NO_INDEX;
         index = cairn_joint_next(&physics->joints, index, body.slot)) {
        count++;
    }
    return count;
}

/* As it would be once woken. */
static cairn_body_def def_of(const cairn_physics *physics, cairn_body_handle body)
{
    cairn_body_def def = {body_of(physics, body)->properties, cairn_body_get_state(physics, body)};
    def.state.asleep = false;
    return def;
}

/* Whether the body keeps its pairs through this change. */
static bool is_same_kind(const cairn_body_properties *a, const cairn_body_properties *b)
{
    return a->shape == b->shape && a->type == b->type && a->group == b->group &&
           a->mask == b->mask &&
           vec3_is_zero(vec3_sub(cairn_body_local_center(a), cairn_body_local_center(b))) &&
           (a->kinematic_contacts == b->kinematic_contacts || a->type != CAIRN_BODY_KINEMATIC) &&
           a->sensor == b->sensor && a->is_character == b->is_character;
}

static void rebuild(cairn_physics *physics, uint32_t slot, const cairn_body_def *def)
{
    cairn_body *body = &physics->bodies.items[slot];
    cairn_body_detach(physics, slot);
    cairn_body_assign_properties(physics, body, &def->properties);
    place(body, def->state.pose);
    set_motion(body, (cairn_twist){def->state.velocity, def->state.angular_velocity});
    body->load = (cairn_twist){0};
    enter(physics, slot, false);
    for (uint32_t index = body->first_joint; index != CAIRN_NO_INDEX;
         index = cairn_joint_next(&physics->joints, index, slot)) {
        const cairn_joint *joint = &physics->joints.all.items[index];
        if (joint->bodies[1] != CAIRN_NO_INDEX) {
            cairn_islands_link(physics, joint->bodies[0], joint->bodies[1]);
        }
    }
}

bool cairn_body_set_properties(cairn_physics *physics, cairn_body_handle body,
                               const cairn_body_properties *properties, cairn_error *error)
{
    cairn_body_def def = {*properties, def_of(physics, body).state};
    if (properties->type == CAIRN_BODY_STATIC) {
        def.state.velocity = def.state.angular_velocity = (cairn_vec3){0};
    }
    if (!cairn_body_check(&def, error)) {
        return false;
    }
    cairn_body *changed = body_of(physics, body);
    const float old_inverse_mass = changed->inverse_mass;
    cairn_body_wake_with_neighbours(physics, body.slot);
    if (is_same_kind(&changed->properties, properties)) {
        cairn_body_assign_properties(physics, changed, properties);
        set_motion(changed, changed->velocity);
        cairn_body_invalidate_contacts(physics, body.slot);
    } else {
        rebuild(physics, body.slot, &def);
    }
    cairn_joints_retune(physics, body.slot);
    if (changed->inverse_mass > old_inverse_mass) {
        cairn_body_scale_warm_start(physics, body.slot, old_inverse_mass / changed->inverse_mass);
    }
    return true;
}

bool cairn_body_teleport(cairn_physics *physics, cairn_body_handle body, cairn_pose pose,
                         cairn_error *error)
{
    if (!cairn_check_position("position", pose.position, error) ||
        !cairn_check_rotation("rotation", pose.rotation, error)) {
        return false;
    }
    cairn_body *moved = body_of(physics, body);
    cairn_body_wake_with_neighbours(physics, body.slot);
    place(moved, pose);
    cairn_joints_rewind(physics, body.slot);
    cairn_body_invalidate_contacts(physics, body.slot);
    cairn_broadphase_move(&physics->broadphase, body.slot, cairn_bounds_make_proxy(moved).box);
    cairn_note_change(physics, body.slot);
    return true;
}

static void stop_kinematic(cairn_physics *physics, uint32_t slot)
{
    physics->nodes.items[slot].flags = 0;
    physics->motions.items[slot].next = (cairn_motion_bound){0};
    cairn_array_push(&physics->motion_resets, slot);
}

bool cairn_body_set_velocity(cairn_physics *physics, cairn_body_handle body, cairn_vec3 velocity,
                             cairn_vec3 angular_velocity, cairn_error *error)
{
    cairn_body_def def = def_of(physics, body);
    def.state.velocity = velocity;
    def.state.angular_velocity = angular_velocity;
    if (!cairn_body_check(&def, error)) {
        return false;
    }
    cairn_body *changed = body_of(physics, body);
    set_motion(changed, (cairn_twist){velocity, angular_velocity});
    cairn_body_reset_sleep(physics, body.slot);
    if (def.properties.type == CAIRN_BODY_KINEMATIC) {
        if (cairn_twist_is_zero(changed->velocity)) {
            stop_kinematic(physics, body.slot);
        } else {
            cairn_awake_set_add(physics, body.slot);
        }
    }
    return true;
}

void cairn_body_wake(cairn_physics *physics, cairn_body_handle body)
{
    assert(cairn_body_exists(physics, body));
    cairn_body_wake_with_neighbours(physics, body.slot);
}

bool cairn_body_apply_impulse(cairn_physics *physics, cairn_body_handle body, cairn_vec3 impulse,
                              const cairn_position *point, cairn_error *error)
{
    cairn_body_def def = def_of(physics, body);
    return cairn_body_def_apply_impulse(&def, impulse, point, error) &&
           cairn_body_set_velocity(physics, body, def.state.velocity, def.state.angular_velocity,
                                   error);
}

bool cairn_body_add_force(cairn_physics *physics, cairn_body_handle body, cairn_vec3 force,
                          cairn_vec3 torque, cairn_error *error)
{
    cairn_body *pushed = body_of(physics, body);
    if (pushed->properties.type != CAIRN_BODY_DYNAMIC) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "body: only a dynamic one can be pushed");
    }
    if (!cairn_force_check(force, torque, error)) {
        return false;
    }
    if (vec3_is_zero(force) && vec3_is_zero(torque)) {
        return true;
    }
    pushed->load =
        (cairn_twist){vec3_limit(vec3_add(pushed->load.linear, force), CAIRN_MAX_FORCE),
                      vec3_limit(vec3_add(pushed->load.angular, torque), CAIRN_MAX_FORCE)};
    cairn_array_push(&physics->loaded, body.slot);
    cairn_body_reset_sleep(physics, body.slot);
    return true;
}
