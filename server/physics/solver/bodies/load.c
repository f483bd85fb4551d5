/* Brings a group's bodies to the desk. */
#include "server/physics/dynamics/inertia.h"
#include "server/physics/solver/bodies/spin.h"

void cairn_bodies_allot(cairn_desk *desk)
{
    const uint32_t count = desk->slots.count;
    desk->bodies = cairn_scratch_take(&desk->body_memory, count, sizeof *desk->bodies);
    desk->masses = cairn_scratch_take(&desk->mass_memory, count, sizeof *desk->masses);
    desk->drives = cairn_scratch_take(&desk->drive_memory, count, sizeof *desk->drives);
    desk->bodies[CAIRN_SOLVER_GROUND] = (cairn_solver_body){0};
    desk->masses[CAIRN_SOLVER_GROUND] = (cairn_solver_mass){0};
    desk->drives[CAIRN_SOLVER_GROUND] = (cairn_solver_drive){.rotation = CAIRN_QUAT_IDENTITY};
}

/* Axis by axis, since the length of an absurd vector does not fit a float. */
static cairn_vec3 clamp_each(cairn_vec3 v, float most)
{
    return vec3_min(vec3_max(v, (cairn_vec3){-most, -most, -most}), (cairn_vec3){most, most, most});
}

static cairn_vec3 gain_from_torque(const cairn_desk *desk, const cairn_body *body,
                                   const cairn_mat3 *inverse_inertia)
{
    return clamp_each(vec3_scale(mat3_apply(*inverse_inertia, body->load.angular), desk->substep),
                      CAIRN_MAX_ANGULAR_SPEED);
}

static void load_dynamic(cairn_desk *desk, uint32_t index, cairn_body *body)
{
    const cairn_body_properties *properties = &body->properties;
    const float h = desk->substep;
    const cairn_vec3 free_axes = cairn_freedom(properties->locks).linear;
    const cairn_mat3 inverse = cairn_body_inverse_inertia(body, body->rotation);
    const float give =
        1 / (1 + desk->tallies.items[index].burden * body->inverse_mass / CAIRN_BURDEN_PER_MASS);
    desk->masses[index] =
        (cairn_solver_mass){quad_of(vec3_scale(free_axes, body->inverse_mass), body->inverse_mass),
                            {inverse.x.x, inverse.y.y, inverse.z.z, give},
                            {inverse.x.y, inverse.x.z, inverse.y.z}};
    body->constrained =
        desk->tallies.items[index].colours != 0 || body->first_joint != CAIRN_NO_INDEX;

    cairn_solver_drive *drive = &desk->drives[index];
    const cairn_vec3 acceleration =
        vec3_add_scaled(desk->physics->settings.gravity, body->load.linear, body->inverse_mass);
    const cairn_vec3 gain = clamp_each(vec3_scale(acceleration, h), CAIRN_MAX_SPEED);
    const cairn_vec3 spin_gain =
        vec3_add(gain_from_torque(desk, body, &inverse), cairn_spin_begin(desk, index, body));
    drive->gain = quad_of(vec3_mul(gain, free_axes), 1 / (1 + h * properties->linear_damping));
    drive->spin_gain = quad_of(spin_gain, 1 / (1 + h * properties->angular_damping));
}

static cairn_vec3 centripetal(cairn_vec3 spin, cairn_vec3 arm)
{
    return vec3_cross(spin, vec3_cross(spin, arm));
}

/* How a turning body's surface accelerates under a contact. Where that is away from the contact, as
 * on a roller, more of the surface takes its place, so it does not count. */
static cairn_vec3 find_swerve(const cairn_physics *physics, const cairn_touch *touch,
                              cairn_vec3 spin)
{
    const cairn_contact *contact = &physics->pairs.contacts.items[touch->contact];
    const bool is_a = touch->flags & CAIRN_TOUCH_A_IMMOVABLE;
    const cairn_vec3 outward = is_a ? contact->normal : vec3_negate(contact->normal);
    /* The rider's arm is frozen too, so what counts is the difference. */
    const cairn_vec3 rider_spin =
        physics->bodies.items[is_a ? touch->b : touch->a].velocity.angular;
    const cairn_vec3 twist = vec3_scale(outward, vec3_dot(rider_spin, outward));
    const cairn_vec3 inward = vec3_sub(centripetal(spin, is_a ? contact->arm_a : contact->arm_b),
                                       centripetal(twist, is_a ? contact->arm_b : contact->arm_a));
    return vec3_add_scaled(inward, outward, cairn_max(-vec3_dot(inward, outward), 0));
}

/* A contact's arm is frozen, so a turning surface would seem to go straight for a step and then
 * swerve, and its rider would slip outwards. This bends its path through the step instead. */
static void load_kinematic(cairn_desk *desk, uint32_t index, const cairn_body *body)
{
    const cairn_physics *physics = desk->physics;
    const uint32_t touch = desk->tallies.items[index].touch;
    desk->masses[index] = (cairn_solver_mass){0};
    if (touch != CAIRN_NO_INDEX) {
        const cairn_quad swerve = quad_of(
            find_swerve(physics, &physics->touches.items[touch], body->velocity.angular), 0);
        desk->bodies[index].velocity -= swerve * ((physics->dt + desk->substep) / 2);
        desk->drives[index].gain += swerve * desk->substep;
    }
}

void cairn_bodies_load(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    cairn_desk *desk = context;
    for (uint32_t index = begin + 1; index <= end; index++) {
        cairn_body *body = &desk->physics->bodies.items[desk->slots.items[index]];
        desk->bodies[index] = (cairn_solver_body){quad_of(body->velocity.linear, 0),
                                                  quad_of(body->velocity.angular, 0)};
        desk->drives[index] = (cairn_solver_drive){
            .gain = {0, 0, 0, 1}, .spin_gain = {0, 0, 0, 1}, .rotation = body->rotation};
        if (body->inverse_mass > 0) {
            load_dynamic(desk, index, body);
        } else {
            load_kinematic(desk, index, body);
        }
    }
}
