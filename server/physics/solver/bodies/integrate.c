/* Semi-implicit (symplectic) Euler integration: velocities first, then positions from them. */
#include "server/physics/solver/bodies/bodies.h"
#include "server/physics/solver/bodies/tracking.h"

enum {
    CACHED_BODIES = 64 /* a run that several loops can take in turn; a multiple of any SIMD width */
};

/* v = (v + h M⁻¹ f) / (1 + h c) + Δv, for damping c. Δv is what the constraints added in the last
 * sub-step. It equals their M⁻¹ Jᵀ λ, so this warm-starts them at a cost per body, not per
 * contact. */
static inline void integrate_velocity(cairn_solver_context *context, uint32_t index)
{
    cairn_solver_body *body = &context->bodies[index];
    cairn_integrator_state *state = &context->integrators[index];
    const cairn_quad left = {state->gain[3], state->gain[3], state->gain[3], 0};
    const cairn_quad spin_left = {state->angular_gain[3], state->angular_gain[3],
                                  state->angular_gain[3], 0};
    const cairn_quad velocity = (body->velocity + state->gain) * left;
    const cairn_quad spin = (body->angular_velocity + state->angular_gain) * spin_left;
    body->velocity = velocity + state->warm_linear;
    body->angular_velocity = spin + state->warm_angular;
    state->warm_linear = velocity;
    state->warm_angular = spin;
}

/* x += h v. Also records Δv for the next warm start. */
static inline void integrate_position(cairn_solver_context *context, uint32_t index)
{
    cairn_solver_body *body = &context->bodies[index];
    cairn_integrator_state *state = &context->integrators[index];
    state->warm_linear = body->velocity - state->warm_linear;
    state->warm_angular = body->angular_velocity - state->warm_angular;
    body->delta_position += body->velocity * context->substep;
    body->delta_rotation += body->angular_velocity * context->substep;
}

void cairn_bodies_integrate_velocities(void *argument, uint32_t begin, uint32_t end,
                                       uint32_t worker)
{
    (void)worker;
    for (uint32_t index = begin + 1; index <= end; index++) {
        integrate_velocity(argument, index);
    }
}

void cairn_bodies_integrate_positions(void *argument, uint32_t begin, uint32_t end, uint32_t worker)
{
    cairn_solver_context *context = argument;
    for (uint32_t index = begin + 1; index <= end; index++) {
        integrate_position(context, index);
    }
    if (context->group->joints.count > 0) {
        context->tracking->rotate(context, begin, end, worker);
    }
}

void cairn_bodies_integrate_both(void *argument, uint32_t begin, uint32_t end, uint32_t worker)
{
    cairn_solver_context *context = argument;
    if (context->group->joints.count == 0) {
        for (uint32_t index = begin + 1; index <= end; index++) {
            integrate_position(context, index);
            integrate_velocity(context, index);
        }
        return;
    }
    for (uint32_t first = begin; first < end; first += CACHED_BODIES) {
        const uint32_t last = end - first < CACHED_BODIES ? end : first + CACHED_BODIES;
        cairn_bodies_integrate_positions(context, first, last, worker);
        cairn_bodies_integrate_velocities(context, first, last, worker);
    }
}

static void coast(cairn_solver_body *body, float seconds)
{
    body->delta_position += body->velocity * seconds;
    body->delta_rotation += body->angular_velocity * seconds;
}

void cairn_bodies_advance_to_impact(void *argument, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    const cairn_solver_context *context = argument;
    for (uint32_t index = begin + 1; index <= end; index++) {
        coast(&context->bodies[index], context->bodies[index].delta_position[3]);
    }
}

void cairn_bodies_rewind_from_impact(void *argument, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    const cairn_solver_context *context = argument;
    for (uint32_t index = begin + 1; index <= end; index++) {
        coast(&context->bodies[index], -context->bodies[index].delta_position[3]);
        context->bodies[index].delta_position[3] = 0;
    }
}
