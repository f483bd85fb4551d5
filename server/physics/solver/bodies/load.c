/* Copies a group's bodies from the world into the solver context. */
#include "server/physics/bodies/inertia.h"
#include "server/physics/solver/bodies/bodies.h"
#include "server/physics/solver/bodies/precession.h"
#include "server/physics/solver/bodies/tracking.h"

void cairn_bodies_allocate(cairn_solver_context *context)
{
    const uint32_t count = context->slots.count;
    context->bodies = cairn_scratch_take(&context->body_memory, count, sizeof *context->bodies);
    context->masses = cairn_scratch_take(&context->mass_memory, count, sizeof *context->masses);
    context->integrators =
        cairn_scratch_take(&context->integrator_memory, count, sizeof *context->integrators);
    if (context->group->joints.count > 0) {
        context->poses = cairn_scratch_take(&context->pose_memory, count, sizeof *context->poses);
        context->trackers =
            cairn_scratch_take(&context->tracker_memory, count / context->tracking->width + 1,
                               context->tracking->batch_size);
        context->poses[CAIRN_SOLVER_GROUND] = (cairn_solver_pose){.rotation = {0, 0, 0, 1}};
    }
    context->bodies[CAIRN_SOLVER_GROUND] = (cairn_solver_body){0};
    context->masses[CAIRN_SOLVER_GROUND] = (cairn_solver_mass){0};
    context->integrators[CAIRN_SOLVER_GROUND] =
        (cairn_integrator_state){.rotation = CAIRN_QUAT_IDENTITY};
}

/* Axis by axis, since the length of a huge vector overflows a float. */
static cairn_vec3 clamp_each(cairn_vec3 v, float most)
{
    return vec3_min(vec3_max(v, (cairn_vec3){-most, -most, -most}), (cairn_vec3){most, most, most});
}

static cairn_vec3 gain_from_torque(const cairn_solver_context *context, const cairn_body *body,
                                   const cairn_mat3 *inverse_inertia)
{
    return clamp_each(
        vec3_scale(mat3_apply(*inverse_inertia, body->load.angular), context->substep),
        CAIRN_MAX_ANGULAR_SPEED);
}

/* Whether its gyroscopic term may come to matter in this step. tracking.c has the jointed ones. */
static bool may_precess(const cairn_solver_context *context, uint32_t index, const cairn_body *body)
{
    const float slow = CAIRN_SLOW_TURN / context->physics->dt;
    return cairn_body_precesses(body) && !cairn_is_tracked(context, index) &&
           (vec3_length_squared(body->velocity.angular) > slow * slow ||
            !vec3_is_zero(body->load.angular) ||
            (context->contact_totals.items[index].flags & CAIRN_CONTACT_IS_IMPACT));
}

static void load_dynamic(cairn_solver_context *context, uint32_t index, cairn_body *body)
{
    const cairn_body_properties *properties = &body->properties;
    const float h = context->substep;
    const cairn_vec3 free_axes = cairn_free_axes(properties->locks).linear;
    const cairn_mat3 inverse = cairn_body_inverse_inertia(body, body->rotation);
    const float mass_scale = 1 / (1 + context->contact_totals.items[index].supported_load *
                                          body->inverse_mass / CAIRN_MASS_SCALING_LOAD);
    context->masses[index] =
        (cairn_solver_mass){quad_of(vec3_scale(free_axes, body->inverse_mass), body->inverse_mass),
                            {inverse.x.x, inverse.y.y, inverse.z.z, mass_scale},
                            {inverse.x.y, inverse.x.z, inverse.y.z}};
    body->constrained =
        context->contact_totals.items[index].colours != 0 || body->first_joint != CAIRN_NO_INDEX;

    cairn_integrator_state *state = &context->integrators[index];
    const cairn_vec3 acceleration =
        vec3_add_scaled(cairn_body_gravity(body, context->physics->settings.gravity),
                        body->load.linear, body->inverse_mass);
    const cairn_vec3 gain = clamp_each(vec3_scale(acceleration, h), CAIRN_MAX_SPEED);
    const cairn_vec3 angular_gain = gain_from_torque(context, body, &inverse);
    state->precesses = may_precess(context, index, body);
    state->gain = quad_of(vec3_mul(gain, free_axes), 1 / (1 + h * properties->linear_damping));
    state->angular_gain = quad_of(angular_gain, 1 / (1 + h * properties->angular_damping));
}

static cairn_vec3 centripetal(cairn_vec3 spin, cairn_vec3 arm)
{
    return vec3_cross(spin, vec3_cross(spin, arm));
}

/* The centripetal acceleration, ω × (ω × r), of a kinematic body's surface at a contact. Any part
 * away from the contact is dropped: on a roller, more of the surface takes that point's place. */
static cairn_vec3 surface_acceleration(const cairn_physics *physics,
                                       const cairn_active_contact *active, cairn_vec3 spin)
{
    const cairn_contact *contact = &physics->pairs.contacts.items[active->contact];
    const bool is_a = active->flags & CAIRN_CONTACT_A_IMMOVABLE;
    const cairn_vec3 outward = is_a ? contact->normal : vec3_negate(contact->normal);
    /* The dynamic body's arm is fixed for the step too, so only the difference counts. */
    const cairn_vec3 rider_spin =
        physics->bodies.items[is_a ? active->b : active->a].velocity.angular;
    const cairn_vec3 twist = vec3_scale(outward, vec3_dot(rider_spin, outward));
    const cairn_vec3 inward = vec3_sub(centripetal(spin, is_a ? contact->arm_a : contact->arm_b),
                                       centripetal(twist, is_a ? contact->arm_b : contact->arm_a));
    return vec3_add_scaled(inward, outward, cairn_max(-vec3_dot(inward, outward), 0));
}

/* A contact's arm is fixed for the step, so a rotating surface would seem to move along its
 * tangent, and what rides on it would slip outwards. Giving this copy of the body the surface's
 * acceleration makes it follow the arc. */
static void load_kinematic(cairn_solver_context *context, uint32_t index, const cairn_body *body)
{
    const cairn_physics *physics = context->physics;
    const uint32_t active = context->contact_totals.items[index].active;
    context->masses[index] = (cairn_solver_mass){0};
    if (active != CAIRN_NO_INDEX) {
        const cairn_quad acceleration =
            quad_of(surface_acceleration(physics, &physics->active_contacts.items[active],
                                         body->velocity.angular),
                    0);
        context->bodies[index].velocity -= acceleration * ((physics->dt + context->substep) / 2);
        context->integrators[index].gain += acceleration * context->substep;
    }
}

void cairn_bodies_load(void *argument, uint32_t begin, uint32_t end, uint32_t worker)
{
    cairn_solver_context *context = argument;
    for (uint32_t index = begin + 1; index <= end; index++) {
        cairn_body *body = &context->physics->bodies.items[context->slots.items[index]];
        context->bodies[index] = (cairn_solver_body){quad_of(body->velocity.linear, 0),
                                                     quad_of(body->velocity.angular, 0)};
        context->integrators[index] = (cairn_integrator_state){
            .gain = {0, 0, 0, 1}, .angular_gain = {0, 0, 0, 1}, .rotation = body->rotation};
        if (body->inverse_mass > 0) {
            load_dynamic(context, index, body);
        } else {
            load_kinematic(context, index, body);
        }
    }
    if (context->group->joints.count > 0) {
        context->tracking->load(context, begin, end, worker);
    }
}

void cairn_bodies_list_precessing(cairn_solver_context *context)
{
    cairn_index_array *list = &context->precessing;
    cairn_array_reserve(list, context->slots.count);
    list->count = 0;
    for (uint32_t index = 1; index <= context->group->bodies.count; index++) {
        list->items[list->count] = index;
        list->count += context->integrators[index].precesses;
    }
    context->rotors =
        cairn_scratch_take(&context->rotor_memory, list->count / context->precession->width + 1,
                           context->precession->batch_size);
}
