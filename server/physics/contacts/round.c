#include "server/physics/contacts/round.h"

#include "server/physics/tuning.h"

static bool are_equal(float a, float b)
{
    return fabsf(a - b) < CAIRN_ROUND_MOMENT_TOLERANCE * a;
}

/* In the world, or zero if it has none: it needs a round part, and two equal moments. */
static cairn_vec3 axis_of_revolution(const cairn_body *body)
{
    const cairn_vec3 m = body->principal.moments;
    const cairn_vec3 own = {are_equal(m.y, m.z), are_equal(m.z, m.x), are_equal(m.x, m.y)};
    return vec3_length_squared(own) == 1
               ? quat_rotate(body->rotation, quat_rotate(body->principal.axes, own))
               : (cairn_vec3){0};
}

static uint32_t deepest_point(const cairn_contact *contact)
{
    uint32_t deepest = 0;
    for (uint32_t i = 1; i < contact->point_count; i++) {
        deepest = contact->gaps[i] < contact->gaps[deepest] ? i : deepest;
    }
    return deepest;
}

void cairn_contact_discount_spin(cairn_contact *contact, const cairn_body *body, cairn_vec3 outward,
                                 float dt)
{
    const cairn_vec3 spin = body->velocity.angular;
    if (body->measures->rolling_radius == 0 || body->inverse_mass == 0 ||
        vec3_length_squared(spin) * dt * dt < CAIRN_SLOW_TURN * CAIRN_SLOW_TURN) {
        return;
    }
    /* The turn is from the line of nodes, as in solver/bodies/precession.c. */
    const cairn_vec3 axis = axis_of_revolution(body);
    const float cosine = vec3_dot(outward, axis);
    const cairn_vec3 across = vec3_add_scaled(outward, axis, -cosine);
    const float square = cairn_max(vec3_length_squared(across),
                                   CAIRN_MIN_PRECESSION_TILT * CAIRN_MIN_PRECESSION_TILT);
    if (fabsf(vec3_dot(spin, vec3_cross(outward, axis))) * dt > square / 2) {
        return; /* it may fall flat within the step, and then needs all its points */
    }
    const float turn = dt * (vec3_dot(spin, axis) - cosine * vec3_dot(spin, across) / square);
    const cairn_vec3 gradient = vec3_scale(vec3_cross(outward, axis), turn);
    const cairn_vec3 lowest = cairn_contact_point_offset(contact, deepest_point(contact));
    for (uint32_t i = 0; i < contact->point_count; i++) {
        const cairn_vec3 offset = vec3_sub(cairn_contact_point_offset(contact, i), lowest);
        contact->gaps[i] += cairn_max(vec3_dot(gradient, offset), 0);
    }
}
