#include "server/world/simulation/simulation.h"

#include "common/geometry/math/dvec3.h"
#include "common/math/rotation_vector.h"
#include "server/world/simulation/checked.h"

cairn_timed_force *cairn_simulation_find_force(const cairn_simulation *sim, cairn_id client,
                                               cairn_id body)
{
    for (uint32_t i = 0; i < sim->forces.count; i++) {
        if (sim->forces.items[i].body == body && sim->forces.items[i].client == client) {
            return &sim->forces.items[i];
        }
    }
    return NULL;
}

void cairn_simulation_set_force(cairn_simulation *sim, cairn_timed_force timed)
{
    const cairn_timed_force *old = cairn_simulation_find_force(sim, timed.client, timed.body);
    if (old) {
        cairn_array_swap_remove(&sim->forces, old - sim->forces.items);
    }
    if (timed.seconds > 0 && !(vec3_is_zero(timed.force) && vec3_is_zero(timed.torque))) {
        cairn_array_push(&sim->forces, timed);
    }
}

/* The arm is taken at the middle of the step, as in the leapfrog method. At its start it would lag,
 * and a body that hangs from the force would swing ever wider, not slowly settle. */
static cairn_vec3 torque_of(const cairn_simulation *sim, cairn_body_handle body,
                            const cairn_timed_force *timed, double dt)
{
    if (!timed->has_point) {
        return timed->torque;
    }
    const cairn_body_state state = cairn_body_get_state(sim->physics, body);
    const cairn_body_properties properties = cairn_body_get_properties(sim->physics, body);
    const cairn_quat middle =
        quat_integrate(state.pose.rotation, vec3_scale(state.angular_velocity, (float)dt / 2));
    const cairn_vec3 arm =
        quat_rotate(middle, vec3_sub(timed->point, cairn_body_local_center(&properties)));
    const cairn_dvec3 torque = dvec3_from(vec3_add(timed->torque, vec3_cross(arm, timed->force)));
    /* The command's torque was within the range, but the centre may have been moved since. */
    const double size = sqrt(dvec3_dot(torque, torque));
    return dvec3_round(dvec3_scale(torque, size > CAIRN_MAX_FORCE ? CAIRN_MAX_FORCE / size : 1));
}

/* A force that ends within a step is scaled by seconds / dt, so its impulse is right at any rate.
 */
static void apply_force(cairn_simulation *sim, cairn_body_handle body, cairn_timed_force timed,
                        double dt)
{
    const float share =
        timed.seconds < dt * (1 - CAIRN_NEGLIGIBLE_SHARE) ? (float)(timed.seconds / dt) : 1;
    cairn_error error;
    if (cairn_body_get_mass(sim->physics, body) > 0) {
        cairn_was_checked(cairn_body_add_force(sim->physics, body, vec3_scale(timed.force, share),
                                               vec3_scale(torque_of(sim, body, &timed, dt), share),
                                               &error),
                          &error);
    }
}

void cairn_simulation_apply_forces(cairn_simulation *sim, double dt)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < sim->forces.count; i++) {
        cairn_timed_force timed = sim->forces.items[i];
        const cairn_simulation_body *body = cairn_simulation_body_by_id(sim, timed.body);
        if (!body) {
            continue;
        }
        apply_force(sim, cairn_simulation_handle(sim, body), timed, dt);
        timed.seconds -= dt;
        if (timed.seconds > dt * CAIRN_NEGLIGIBLE_SHARE) {
            sim->forces.items[kept++] = timed;
        }
    }
    sim->forces.count = kept;
}

void cairn_simulation_grab(cairn_simulation *sim, cairn_id client, cairn_id body,
                           cairn_joint_def def)
{
    cairn_simulation_release(sim, client, body);
    cairn_grab grab = {.client = client, .body = body};
    cairn_error error;
    def.a = cairn_simulation_handle_of(sim, body);
    cairn_was_checked(cairn_joint_create(sim->physics, &def, &grab.joint, &error), &error);
    cairn_array_push(&sim->grabs, grab);
}

void cairn_simulation_drag(cairn_simulation *sim, cairn_id client, cairn_id body,
                           cairn_position target)
{
    for (uint32_t i = 0; i < sim->grabs.count; i++) {
        const cairn_grab *grab = &sim->grabs.items[i];
        if (grab->client == client && grab->body == body) {
            cairn_joint_def def = cairn_joint_get_def(sim->physics, grab->joint);
            cairn_error error;
            def.frames.b.position = target;
            cairn_was_checked(cairn_joint_set_def(sim->physics, grab->joint, &def, &error), &error);
        }
    }
}

void cairn_simulation_release(cairn_simulation *sim, cairn_id client, cairn_id body)
{
    for (uint32_t i = sim->grabs.count; i-- > 0;) {
        const cairn_grab *grab = &sim->grabs.items[i];
        if (grab->client == client && (body == CAIRN_NO_ID || grab->body == body)) {
            cairn_joint_destroy(sim->physics, grab->joint);
            cairn_array_swap_remove(&sim->grabs, i);
        }
    }
}
