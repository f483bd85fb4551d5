#include "server/physics/solver/bodies.h"

#include "server/physics/collision/turn.h"
#include "server/physics/dynamics/bounds.h"
#include "server/physics/dynamics/inertia.h"
#include "server/physics/dynamics/sleep.h"

/* Radians in a step. Below the first, a body's precession is lost in rounding. Above the second, it
 * is worked out again in each sub-step. */
#define SLOW_TURN 0.002f
#define FAST_TURN 0.2f

/* m/s or rad/s. Slower speeds are dropped before they decay into slow, subnormal numbers. */
#define LEAST_SPEED 1e-12f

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

static cairn_vec3 gain_from_precession(const cairn_desk *desk, const cairn_body *body,
                                       cairn_quat rotation, cairn_vec3 spin, float seconds)
{
    return vec3_scale(
        cairn_gyroscopic_acceleration(&body->measures->inertia, rotation, spin, seconds),
        desk->substep);
}

/* For a spin with itself, twice the energy of each kilogram. */
static float spin_product(const cairn_body *body, cairn_quat rotation, cairn_vec3 a, cairn_vec3 b)
{
    return vec3_dot(quat_unrotate(rotation, a),
                    mat3_apply(body->measures->inertia, quat_unrotate(rotation, b)));
}

static void note_phantom(cairn_solver_drive *drive, const cairn_body *body, cairn_vec3 spin,
                         cairn_vec3 gain)
{
    drive->phantom += spin_product(body, body->rotation, gain, vec3_add_scaled(gain, spin, 2));
}

/* Whether a lasting force acts on the body, so that it must precess during the sub-steps. */
static bool is_held(const cairn_desk *desk, uint32_t index, const cairn_body *body)
{
    const cairn_tally *tally = &desk->tallies.items[index];
    return (tally->burden > 0 && !(tally->flags & CAIRN_TOUCH_HARD)) ||
           body->first_joint != CAIRN_NO_INDEX;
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
    cairn_vec3 spin_gain = gain_from_torque(desk, body, &inverse);
    if (is_held(desk, index, body) && cairn_body_precesses(body)) {
        const float dt = desk->physics->dt;
        const float turn = vec3_length(body->velocity.angular) * dt;
        drive->whirls = turn > (body->first_joint == CAIRN_NO_INDEX ? FAST_TURN : SLOW_TURN);
        if (turn > SLOW_TURN && !drive->whirls) {
            const cairn_vec3 spin = body->velocity.angular;
            const cairn_vec3 swerve = gain_from_precession(desk, body, body->rotation, spin, dt);
            spin_gain = vec3_add(spin_gain, swerve);
            note_phantom(drive, body, spin, vec3_scale(swerve, dt / h));
        }
    }
    drive->gain = quad_of(vec3_mul(gain, free_axes), 1 / (1 + h * properties->linear_damping));
    drive->spin_gain = quad_of(spin_gain, 1 / (1 + h * properties->angular_damping));
}

/* A contact's arm is frozen, so a turning surface would seem to go straight for a step and then
 * swerve, and its rider would slip outwards. This bends its path through the step instead. */
static void load_kinematic(cairn_desk *desk, uint32_t index, const cairn_body *body)
{
    desk->masses[index] = (cairn_solver_mass){0};
    const uint32_t rider = desk->tallies.items[index].rider;
    if (rider != CAIRN_NO_INDEX) {
        const cairn_vec3 spin = body->velocity.angular;
        const cairn_vec3 arm =
            position_sub(desk->physics->bodies.items[rider].center, body->center);
        const cairn_quad inward = quad_of(vec3_cross(spin, vec3_cross(spin, arm)), 0);
        desk->bodies[index].velocity -= inward * ((desk->physics->dt + desk->substep) / 2);
        desk->drives[index].gain += inward * desk->substep;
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

cairn_quat cairn_bodies_rotation(cairn_desk *desk, uint32_t index)
{
    cairn_solver_drive *drive = &desk->drives[index];
    const cairn_vec3 turn = quad_to_vec3(desk->bodies[index].turn);
    const cairn_vec3 further = vec3_sub(turn, drive->turned);
    /* An impulse that overflows leaves NaN even in the ground, which has no body to look up. */
    if (index != CAIRN_SOLVER_GROUND && !vec3_is_zero(further)) {
        drive->rotation = quat_turn(drive->rotation, further);
        drive->turned = turn;
        drive->stale = true;
    }
    return drive->rotation;
}

void cairn_bodies_turn_inertia(cairn_desk *desk, uint32_t index)
{
    cairn_bodies_rotation(desk, index);
    if (!desk->drives[index].stale) {
        return;
    }
    const cairn_body *body = &desk->physics->bodies.items[desk->slots.items[index]];
    if (!body->isotropic && body->inverse_mass > 0) {
        const cairn_mat3 inverse = cairn_body_inverse_inertia(body, desk->drives[index].rotation);
        cairn_solver_mass *mass = &desk->masses[index];
        mass->diagonal = (cairn_quad){inverse.x.x, inverse.y.y, inverse.z.z, mass->diagonal[3]};
        mass->products = (cairn_quad){inverse.x.y, inverse.x.z, inverse.y.z};
    }
    desk->drives[index].stale = false;
}

/* The body then turns about its new spin, which keeps its energy. So this must keep it too. */
static void whirl(cairn_desk *desk, uint32_t index)
{
    const cairn_body *body = &desk->physics->bodies.items[desk->slots.items[index]];
    const cairn_quat rotation = cairn_bodies_rotation(desk, index);
    const cairn_vec3 spin = quad_to_vec3(desk->bodies[index].spin);
    const cairn_vec3 next =
        vec3_add(spin, gain_from_precession(desk, body, rotation, spin, desk->substep));
    const float ratio = spin_product(body, rotation, spin, spin) /
                        (spin_product(body, rotation, next, next) + 1e-30f);
    const cairn_vec3 kept = vec3_scale(next, sqrtf(cairn_max(ratio, 0)));
    note_phantom(&desk->drives[index], body, spin, vec3_sub(kept, spin));
    desk->bodies[index].spin = quad_of(kept, 0);
}

void cairn_bodies_displace(cairn_desk *desk, uint32_t index, cairn_quad shift, cairn_quad turn)
{
    if (index == CAIRN_SOLVER_GROUND) {
        return;
    }
    cairn_solver_body *body = &desk->bodies[index];
    cairn_solver_drive *drive = &desk->drives[index];
    body->shift += shift;
    body->turn += turn;
    if (drive->whirls) {
        const cairn_quad carried =
            quad_of(vec3_cross(quad_to_vec3(turn), quad_to_vec3(body->spin)), 0);
        body->spin += carried;
        drive->spin_push += carried;
    }
}

static inline void accelerate(cairn_desk *desk, uint32_t index)
{
    cairn_solver_body *body = &desk->bodies[index];
    cairn_solver_drive *drive = &desk->drives[index];
    if (drive->whirls) {
        whirl(desk, index);
    }
    const cairn_quad left = {drive->gain[3], drive->gain[3], drive->gain[3], 0};
    const cairn_quad spin_left = {drive->spin_gain[3], drive->spin_gain[3], drive->spin_gain[3], 0};
    const cairn_quad velocity = (body->velocity + drive->gain) * left;
    const cairn_quad spin = (body->spin + drive->spin_gain) * spin_left;
    body->velocity = velocity + drive->push;
    body->spin = spin + drive->spin_push;
    drive->push = velocity;
    drive->spin_push = spin;
}

static inline void move(cairn_desk *desk, uint32_t index)
{
    cairn_solver_body *body = &desk->bodies[index];
    cairn_solver_drive *drive = &desk->drives[index];
    drive->push = body->velocity - drive->push;
    drive->spin_push = body->spin - drive->spin_push;
    body->shift += body->velocity * desk->substep;
    body->turn += body->spin * desk->substep;
}

void cairn_bodies_accelerate(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    for (uint32_t index = begin + 1; index <= end; index++) {
        accelerate(context, index);
    }
}

void cairn_bodies_move(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    for (uint32_t index = begin + 1; index <= end; index++) {
        move(context, index);
    }
}

void cairn_bodies_move_and_accelerate(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    for (uint32_t index = begin + 1; index <= end; index++) {
        move(context, index);
        accelerate(context, index);
    }
}

static void coast(cairn_solver_body *body, float seconds)
{
    body->shift += body->velocity * seconds;
    body->turn += body->spin * seconds;
}

void cairn_bodies_reach_bounce(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    const cairn_desk *desk = context;
    for (uint32_t index = begin + 1; index <= end; index++) {
        coast(&desk->bodies[index], desk->bodies[index].shift[3]);
    }
}

void cairn_bodies_leave_bounce(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    const cairn_desk *desk = context;
    for (uint32_t index = begin + 1; index <= end; index++) {
        coast(&desk->bodies[index], -desk->bodies[index].shift[3]);
        desk->bodies[index].shift[3] = 0;
    }
}

/* Also turns -0 into 0, whose sign is the one thing that can vary with the SIMD width. */
static cairn_vec3 settle(cairn_quad speed, float most)
{
    const cairn_vec3 v = vec3_limit(quad_to_vec3(speed), most);
    return (cairn_vec3){fabsf(v.x) > LEAST_SPEED ? v.x : 0, fabsf(v.y) > LEAST_SPEED ? v.y : 0,
                        fabsf(v.z) > LEAST_SPEED ? v.z : 0};
}

static bool is_sound(const cairn_solver_body *solved)
{
    const cairn_quad sum = (solved->velocity + solved->spin) + (solved->shift + solved->turn);
    return isfinite(vec3_length_squared(quad_to_vec3(sum)));
}

/* Turns a body in flight. One that was struck keeps to the turn which its contacts saw. */
static void precess(cairn_desk *desk, uint32_t index, cairn_body *body, cairn_vec3 spin_before)
{
    const cairn_mat3 *inertia = &body->measures->inertia;
    const cairn_vec3 half_change = vec3_scale(vec3_sub(body->velocity.angular, spin_before), 0.5f);
    cairn_vec3 spin = vec3_add(spin_before, half_change);
    if (!body->constrained || vec3_is_zero(half_change)) {
        cairn_spin_freely(inertia, &body->rotation, &spin, desk->physics->dt);
        spin = vec3_add(spin, half_change);
    } else {
        const cairn_quat turned = cairn_bodies_rotation(desk, index);
        spin = cairn_spin_after_turn(inertia, body->rotation, turned, body->velocity.angular);
        body->rotation = turned;
    }
    body->velocity.angular = settle(quad_of(spin, 0), CAIRN_MAX_ANGULAR_SPEED);
}

/* Contacts see a body's inertia as it lay when the step began. If it has turned far since, the same
 * spin can stand for much more energy, and a slender body would gain at every hit. */
static void turn_without_gain(cairn_body *body, cairn_quat rotation, float phantom)
{
    const float leeway = 1.001f; /* the error of this reckoning */
    const cairn_vec3 spin = body->velocity.angular;
    const float earned = cairn_max(spin_product(body, body->rotation, spin, spin) - phantom, 0);
    const float energy = spin_product(body, rotation, spin, spin);
    if (energy > leeway * earned) {
        body->velocity.angular = vec3_scale(spin, sqrtf(earned / energy));
    }
    body->rotation = rotation;
}

/* Gives the body's shift and turn. One whose numbers have overflowed stops where it was. */
static cairn_twist place_body(cairn_desk *desk, uint32_t index, cairn_body *body)
{
    const cairn_solver_body *solved = &desk->bodies[index];
    const float dt = desk->physics->dt;
    if (!is_sound(solved)) {
        body->velocity = (cairn_twist){0};
        return (cairn_twist){0};
    }
    const cairn_twist travel = {vec3_limit(quad_to_vec3(solved->shift), CAIRN_MAX_SPEED * dt),
                                quad_to_vec3(solved->turn)};
    const cairn_vec3 spin_before = body->velocity.angular;
    body->velocity = (cairn_twist){settle(solved->velocity, CAIRN_MAX_SPEED),
                                   settle(solved->spin, CAIRN_MAX_ANGULAR_SPEED)};
    body->center = position_add(body->center, travel.linear);
    if (cairn_body_precesses(body) && !is_held(desk, index, body) &&
        vec3_length(travel.angular) > SLOW_TURN) {
        precess(desk, index, body, spin_before);
    } else if (!body->isotropic && body->first_joint == CAIRN_NO_INDEX &&
               vec3_length(travel.angular) > FAST_TURN / 4) {
        turn_without_gain(body, cairn_bodies_rotation(desk, index), desk->drives[index].phantom);
    } else {
        body->rotation = cairn_bodies_rotation(desk, index);
    }
    return travel;
}

static uint32_t judge_path(const cairn_physics *physics, uint32_t slot)
{
    const cairn_body *body = &physics->bodies.items[slot];
    const cairn_body_motion *motion = &physics->motions.items[slot];
    const float off_course = vec3_length(vec3_sub(motion->last.shift, motion->next.shift));
    const float overshoot = off_course + cairn_max(motion->last.swing - motion->next.swing, 0);
    /* A body that whirls as it flies can slip past a contact which seems to be opening. */
    const float unforeseen =
        cairn_max(off_course, cairn_min(motion->last.swing, vec3_length(motion->last.shift)));
    const bool strayed =
        unforeseen > cairn_max(body->measures->inner_radius, CAIRN_CONTACT_MARGIN) / 2;
    const bool escaped = cairn_body_is_outside(body) || (overshoot > CAIRN_CONTACT_MARGIN / 2 &&
                                                         !cairn_bounds_cover(physics, slot));
    return (strayed && !body->properties.sensor ? CAIRN_SEAT_STRAYED : 0U) |
           (escaped ? CAIRN_SEAT_ESCAPED : 0U);
}

void cairn_bodies_store(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    cairn_desk *desk = context;
    cairn_physics *physics = desk->physics;
    for (uint32_t index = begin + 1; index <= end; index++) {
        const uint32_t slot = desk->slots.items[index];
        cairn_body *body = &physics->bodies.items[slot];
        cairn_seat *seat = &physics->seats.items[slot];
        const cairn_twist travel = place_body(desk, index, body);
        physics->motions.items[slot].last = (cairn_travel){
            travel.linear, vec3_length(travel.angular) * body->measures->turn_radius};
        const uint32_t roles = desk->tallies.items[index].roles;
        seat->flags |=
            judge_path(physics, slot) |
            (desk->tallies.items[index].points <= 2 && body->first_joint == CAIRN_NO_INDEX
                 ? CAIRN_SEAT_POISED
                 : 0U) |
            (roles & CAIRN_CONTACT_PRESSES ? CAIRN_SEAT_PRESSED : 0U) |
            (roles & CAIRN_CONTACT_BEARS_A ? CAIRN_SEAT_BORNE : 0U);
        if (physics->settings.sleep.enabled && cairn_sleep_watch(physics, slot, travel)) {
            seat->flags |= CAIRN_SEAT_DROWSY;
        }
    }
}
