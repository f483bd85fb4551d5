#include "server/physics/solver/bodies/rotation.h"

#include "common/math/rotation_vector.h"
#include "server/physics/bodies/inertia.h"

static cairn_vec3 gain_from_precession(const cairn_solver_context *context, const cairn_body *body,
                                       cairn_quat rotation, cairn_vec3 spin, float seconds)
{
    return vec3_scale(
        cairn_gyroscopic_acceleration(&body->measures->inertia, rotation, spin, seconds),
        context->substep);
}

/* aᵀ I b per kilogram, in the world. For a = b = ω it is 2 E / m. */
static float spin_product(const cairn_body *body, cairn_quat rotation, cairn_vec3 a, cairn_vec3 b)
{
    return vec3_dot(quat_unrotate(rotation, a),
                    mat3_apply(body->measures->inertia, quat_unrotate(rotation, b)));
}

static void add_gyroscopic_energy(cairn_integrator_state *state, const cairn_body *body,
                                  cairn_vec3 spin, cairn_vec3 gain)
{
    state->gyroscopic_energy +=
        spin_product(body, body->rotation, gain, vec3_add_scaled(gain, spin, 2));
}

/* Whether a lasting load acts on the body, so that it must precess during the sub-steps. */
static bool is_constrained(const cairn_solver_context *context, uint32_t index)
{
    const cairn_contact_totals *totals = &context->contact_totals.items[index];
    return totals->supported_load > 0 && !(totals->flags & CAIRN_CONTACT_IS_IMPACT);
}

cairn_vec3 cairn_gyroscopic_begin(cairn_solver_context *context, uint32_t index,
                                  const cairn_body *body)
{
    if (cairn_is_tracked(context, index) || !is_constrained(context, index) ||
        !cairn_body_precesses(body)) {
        return (cairn_vec3){0};
    }
    cairn_integrator_state *state = &context->integrators[index];
    const cairn_vec3 spin = body->velocity.angular;
    const float dt = context->physics->dt;
    const float turn = vec3_length(spin) * dt;
    state->spins_fast = turn > CAIRN_FAST_TURN;
    if (turn <= CAIRN_SLOW_TURN || state->spins_fast) {
        return (cairn_vec3){0};
    }
    const cairn_vec3 gain = gain_from_precession(context, body, body->rotation, spin, dt);
    add_gyroscopic_energy(state, body, spin, vec3_scale(gain, dt / context->substep));
    return gain;
}

/* Brings a body's rotation up to date with its `delta_rotation`, and returns it. */
static cairn_quat current_rotation(cairn_solver_context *context, uint32_t index)
{
    cairn_integrator_state *state = &context->integrators[index];
    const cairn_vec3 turn = quad_to_vec3(context->bodies[index].delta_rotation);
    const cairn_vec3 further = vec3_sub(turn, state->turned);
    if (!vec3_is_zero(further)) {
        state->rotation = quat_integrate(state->rotation, further);
        state->turned = turn;
    }
    return state->rotation;
}

/* Rescales the new ω to keep ωᵀ I ω. The body then rotates about ω, which keeps that too. */
void cairn_gyroscopic_substep(cairn_solver_context *context, uint32_t index)
{
    const cairn_body *body = &context->physics->bodies.items[context->slots.items[index]];
    const cairn_quat rotation = current_rotation(context, index);
    const cairn_vec3 spin = quad_to_vec3(context->bodies[index].angular_velocity);
    const cairn_vec3 next =
        vec3_add(spin, gain_from_precession(context, body, rotation, spin, context->substep));
    const float ratio = spin_product(body, rotation, spin, spin) /
                        (spin_product(body, rotation, next, next) + 1e-30f);
    const cairn_vec3 kept = vec3_scale(next, sqrtf(cairn_max(ratio, 0)));
    add_gyroscopic_energy(&context->integrators[index], body, spin, vec3_sub(kept, spin));
    context->bodies[index].angular_velocity = quad_of(kept, 0);
}

/* Rotates a body in flight by Strang splitting: half of the step's change in ω, a torque-free
 * rotation, then the other half. One that was hit keeps the rotation that its contacts saw. */
static void precess(cairn_solver_context *context, uint32_t index, cairn_body *body,
                    cairn_vec3 spin_before)
{
    const cairn_mat3 *inertia = &body->measures->inertia;
    const cairn_vec3 half_change = vec3_scale(vec3_sub(body->velocity.angular, spin_before), 0.5f);
    cairn_vec3 spin = vec3_add(spin_before, half_change);
    if (!body->constrained || vec3_is_zero(half_change)) {
        cairn_spin_freely(&body->principal, &body->rotation, &spin, context->physics->dt);
        spin = vec3_add(spin, half_change);
    } else {
        const cairn_quat turned = current_rotation(context, index);
        spin = cairn_spin_after_turn(inertia, body->rotation, turned, body->velocity.angular);
        body->rotation = turned;
    }
    body->velocity.angular = vec3_limit(spin, CAIRN_MAX_ANGULAR_SPEED);
}

/* Contacts use the inertia I₀ of the step's start. After a large rotation the same ω can mean much
 * more energy, and a slender body would gain at every hit. So ω is scaled until ωᵀ I ω is at most
 * ωᵀ I₀ ω, less what the gyroscopic term added to that. */
static void turn_without_gain(cairn_body *body, cairn_quat rotation, float gyroscopic_energy)
{
    const cairn_vec3 spin = body->velocity.angular;
    const float earned =
        cairn_max(spin_product(body, body->rotation, spin, spin) - gyroscopic_energy, 0);
    const float energy = spin_product(body, rotation, spin, spin);
    if (energy > CAIRN_SPIN_ENERGY_TOLERANCE * earned) {
        body->velocity.angular = vec3_scale(spin, sqrtf(earned / energy));
    }
    body->rotation = rotation;
}

void cairn_rotation_finish(cairn_solver_context *context, uint32_t index, cairn_body *body,
                           cairn_vec3 spin_before)
{
    const float turn = vec3_length(quad_to_vec3(context->bodies[index].delta_rotation));
    if (cairn_is_tracked(context, index)) {
        const cairn_quad q = context->poses[index].rotation;
        body->rotation =
            quat_normalize(quat_mul((cairn_quat){q[0], q[1], q[2], q[3]}, body->rotation));
    } else if (cairn_body_precesses(body) && !is_constrained(context, index) &&
               turn > CAIRN_SLOW_TURN) {
        precess(context, index, body, spin_before);
    } else if (!body->isotropic && turn > CAIRN_FAST_TURN / 4) {
        turn_without_gain(body, current_rotation(context, index),
                          context->integrators[index].gyroscopic_energy);
    } else {
        body->rotation = current_rotation(context, index);
    }
}
