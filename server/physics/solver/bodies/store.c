/* Takes a group's results back to the world. */
#include "server/physics/dynamics/bounds.h"
#include "server/physics/dynamics/sleep.h"
#include "server/physics/solver/bodies/spin.h"

/* m/s or rad/s. Slower speeds are dropped before they decay into slow, subnormal numbers. */
#define LEAST_SPEED 1e-12f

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
    cairn_spin_finish(desk, index, body, spin_before);
    return travel;
}

static uint32_t judge_path(const cairn_physics *physics, uint32_t slot, const cairn_tally *tally)
{
    const cairn_body *body = &physics->bodies.items[slot];
    const cairn_body_motion *motion = &physics->motions.items[slot];
    const float off_course = vec3_length(vec3_sub(motion->last.shift, motion->next.shift));
    const float overshoot = off_course + cairn_max(motion->last.swing - motion->next.swing, 0);
    /* A body that whirls as it flies can slip past a contact which seems to be opening. */
    const float shift = vec3_length(motion->last.shift);
    const float whirled = cairn_min(motion->last.swing, shift);
    /* So can one that skims a surface, if it has sunk where that curves up. */
    const float skimmed = tally->flags & CAIRN_TOUCH_IMMOVABLE ? shift / 2 : 0;
    const float unforeseen = cairn_max(off_course, cairn_max(whirled, skimmed));
    const bool strayed =
        unforeseen > cairn_max(body->measures->inner_radius, CAIRN_CONTACT_MARGIN) / 2;
    const bool escaped = cairn_body_is_outside(body) || (overshoot > CAIRN_CONTACT_MARGIN / 2 &&
                                                         !cairn_bounds_cover(physics, slot));
    return (strayed && !body->properties.sensor ? CAIRN_SEAT_STRAYED : 0U) |
           (escaped ? CAIRN_SEAT_ESCAPED : 0U);
}

static uint32_t judge_support(const cairn_tally *tally, const cairn_body *body)
{
    const bool poised = tally->points <= 2 && body->first_joint == CAIRN_NO_INDEX;
    return (poised ? CAIRN_SEAT_POISED : 0U) |
           (tally->roles & CAIRN_CONTACT_PRESSES ? CAIRN_SEAT_PRESSED : 0U) |
           (tally->roles & CAIRN_CONTACT_BEARS_A ? CAIRN_SEAT_BORNE : 0U);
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
        const cairn_tally *tally = &desk->tallies.items[index];
        const cairn_twist travel = place_body(desk, index, body);
        body->turn = travel.angular;
        physics->motions.items[slot].last = (cairn_travel){
            travel.linear, vec3_length(travel.angular) * body->measures->turn_radius};
        seat->flags |= judge_path(physics, slot, tally) | judge_support(tally, body);
        if (physics->settings.sleep.enabled && cairn_sleep_watch(physics, slot, travel)) {
            seat->flags |= CAIRN_SEAT_DROWSY;
        }
    }
}
