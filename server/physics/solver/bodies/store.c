/* Copies a group's bodies from the solver context back to the world. */
#include "common/math/rotation_vector.h"
#include "server/physics/bodies/divergence.h"
#include "server/physics/broadphase/bounds.h"
#include "server/physics/islands/sleep.h"
#include "server/physics/solver/bodies/bodies.h"

/* Also turns -0 into 0, whose sign is the one thing that can vary with the SIMD width. */
static cairn_vec3 clamp_velocity(cairn_vec3 velocity, float most)
{
    const cairn_vec3 v = vec3_limit(velocity, most);
    return (cairn_vec3){fabsf(v.x) > CAIRN_MIN_SPEED ? v.x : 0,
                        fabsf(v.y) > CAIRN_MIN_SPEED ? v.y : 0,
                        fabsf(v.z) > CAIRN_MIN_SPEED ? v.z : 0};
}

/* 2 E / m of its spin, if it had that rotation. */
static float spin_energy(const cairn_body *body, cairn_quat rotation)
{
    const cairn_vec3 spin = quat_unrotate(rotation, body->velocity.angular);
    return vec3_dot(spin, mat3_apply(body->measures->inertia, spin));
}

/* For a body with no gyroscopic term, such as one with a locked axis. Its contacts used the inertia
 * of the step's start, and the same ω may now mean more energy, which is scaled away. */
static void turn_without_gain(cairn_body *body, cairn_vec3 turn)
{
    const cairn_quat before = body->rotation;
    body->rotation = quat_integrate(before, turn);
    if (!body->isotropic && vec3_length_squared(turn) > CAIRN_SLOW_TURN * CAIRN_SLOW_TURN) {
        const float earned = spin_energy(body, before);
        const float energy = spin_energy(body, body->rotation);
        if (energy > CAIRN_SPIN_ENERGY_TOLERANCE * earned) {
            body->velocity.angular =
                vec3_scale(body->velocity.angular, sqrtf(cairn_max(earned / energy, 0)));
        }
    }
}

static void rotate_body(const cairn_solver_context *context, uint32_t index, cairn_body *body,
                        cairn_vec3 turn)
{
    if (cairn_is_tracked(context, index)) {
        const cairn_quad q = context->poses[index].rotation;
        body->rotation =
            quat_normalize(quat_mul((cairn_quat){q[0], q[1], q[2], q[3]}, body->rotation));
    } else if (context->integrators[index].precesses) {
        body->rotation = context->integrators[index].rotation;
    } else if (!vec3_is_zero(turn)) {
        turn_without_gain(body, turn);
    }
}

/* Writes the body's new pose and velocity, and its shift and turn to `travel`. Returns false if the
 * solve diverged, and then the caller must restore the pose. */
static bool place_body(cairn_solver_context *context, uint32_t index, cairn_body *body,
                       cairn_twist *travel)
{
    const cairn_solver_body *solved = &context->bodies[index];
    const float dt = context->physics->dt;
    const cairn_twist velocity = {quad_to_vec3(solved->velocity),
                                  quad_to_vec3(solved->angular_velocity)};
    *travel =
        (cairn_twist){quad_to_vec3(solved->delta_position), quad_to_vec3(solved->delta_rotation)};
    if (cairn_velocity_is_runaway(body, velocity) ||
        cairn_velocity_is_runaway(body, cairn_twist_scale(*travel, 1 / dt))) {
        return false;
    }
    travel->linear = vec3_limit(travel->linear, CAIRN_MAX_SPEED * dt);
    body->velocity = (cairn_twist){clamp_velocity(velocity.linear, CAIRN_MAX_SPEED),
                                   clamp_velocity(velocity.angular, CAIRN_MAX_ANGULAR_SPEED)};
    body->center = position_add(body->center, travel->linear);
    rotate_body(context, index, body, travel->angular);
    return cairn_body_is_sound(body);
}

static uint32_t path_flags(const cairn_physics *physics, uint32_t slot,
                           const cairn_contact_totals *totals)
{
    const cairn_body *body = &physics->bodies.items[slot];
    const cairn_body_motion *motion = &physics->motions.items[slot];
    const float off_course = vec3_length(vec3_sub(motion->last.shift, motion->next.shift));
    const float overshoot = off_course + cairn_max(motion->last.swing - motion->next.swing, 0);
    /* A body that spins as it flies can slip past a contact which seems to be opening. */
    const float shift = vec3_length(motion->last.shift);
    const float spin_sweep = totals->colours != 0 ? cairn_min(motion->last.swing, shift) : 0;
    /* So can one that slides fast over a surface, if it has sunk in where that curves up. */
    const float surface_sweep = totals->flags & CAIRN_CONTACT_ONE_IMMOVABLE ? shift / 2 : 0;
    const float unforeseen = cairn_max(off_course, cairn_max(spin_sweep, surface_sweep));
    const bool needs_ccd =
        unforeseen > cairn_max(body->measures->inner_radius, CAIRN_CONTACT_MARGIN) / 2;
    const bool left_bounds = cairn_body_is_outside(body) || (overshoot > CAIRN_CONTACT_MARGIN / 2 &&
                                                             !cairn_bounds_cover(physics, slot));
    return (needs_ccd && !body->properties.sensor ? CAIRN_BODY_NEEDS_CCD : 0U) |
           (left_bounds ? CAIRN_BODY_NEEDS_BOUNDS_CHECK : 0U);
}

static uint32_t support_flags(const cairn_contact_totals *totals, const cairn_body *body)
{
    const bool on_point_or_edge = totals->points <= 2 && body->first_joint == CAIRN_NO_INDEX;
    /* One that rises is supported by what it bears up. */
    const cairn_contact_role supports =
        body->properties.gravity_scale < 0 ? CAIRN_CONTACT_SUPPORTS_B : CAIRN_CONTACT_SUPPORTS_A;
    return (on_point_or_edge ? CAIRN_BODY_ON_POINT_OR_EDGE : 0U) |
           (totals->roles & CAIRN_CONTACT_PRESSES ? CAIRN_BODY_IS_PRESSED : 0U) |
           (totals->roles & supports ? CAIRN_BODY_IS_SUPPORTED : 0U);
}

void cairn_bodies_store(void *argument, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    cairn_solver_context *context = argument;
    cairn_physics *physics = context->physics;
    for (uint32_t index = begin + 1; index <= end; index++) {
        const uint32_t slot = context->slots.items[index];
        cairn_body *body = &physics->bodies.items[slot];
        cairn_body_node *node = &physics->nodes.items[slot];
        const cairn_contact_totals *totals = &context->contact_totals.items[index];
        const cairn_pose before = {body->center, body->rotation};
        cairn_twist travel;
        if (!place_body(context, index, body, &travel)) {
            cairn_body_reject_motion(physics, slot, before);
            continue;
        }
        body->delta_rotation = travel.angular;
        physics->motions.items[slot].last = (cairn_motion_bound){
            travel.linear, vec3_length(travel.angular) * body->measures->sweep_radius};
        node->flags |= path_flags(physics, slot, totals) | support_flags(totals, body);
        if (physics->settings.sleep.enabled && cairn_sleep_update_timer(physics, slot, travel)) {
            node->flags |= CAIRN_BODY_IS_SLEEPY;
        }
    }
}
