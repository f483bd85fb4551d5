#include "server/physics/contacts/sensor.h"

static cairn_placed_shape placed(const cairn_physics *physics, uint32_t slot)
{
    const cairn_body *body = &physics->bodies.items[slot];
    return (cairn_placed_shape){body->properties.shape, cairn_body_pose(body)};
}

/* An overlap begins beyond the slop, so a body that rests beside a sensor does not trip it. */
bool cairn_sensor_overlaps(const cairn_physics *physics, const cairn_pair *pair, float *distance)
{
    const cairn_placed_shape a = placed(physics, pair->bodies[0]);
    const cairn_placed_shape b = placed(physics, pair->bodies[1]);
    const float threshold = pair->flags & CAIRN_PAIR_TOUCHING ? 0 : -CAIRN_SLOP;
    const float separation = cairn_shapes_separation(&a, &b, threshold);
    *distance = cairn_max(separation, 0);
    return separation < threshold;
}

bool cairn_sensor_was_crossed(const cairn_physics *physics, const cairn_pair *pair)
{
    const uint32_t moving = pair->bodies[!cairn_is_mesh(physics, pair->bodies[1])];
    const uint32_t fixed = cairn_pair_other(pair, moving);
    const cairn_vec3 shift = vec3_sub(physics->motions.items[moving].last.shift,
                                      physics->motions.items[fixed].last.shift);
    const float distance = vec3_length(shift);
    if (distance < CAIRN_CONTACT_MARGIN) {
        return false;
    }
    const cairn_placed_shape target = placed(physics, fixed);
    const cairn_placed_shape end = placed(physics, moving);
    /* It may have started within the slop of the sensor, which is not yet inside. */
    const cairn_vec3 direction = vec3_scale(shift, 1 / distance);
    const cairn_vec3 back = vec3_scale(direction, -(distance + 2 * CAIRN_SLOP));
    const cairn_ray path = {position_add(end.pose.position, back), direction, distance};
    cairn_cast_hit hit;
    return !cairn_shapes_overlap(&target, &end, NULL) &&
           cairn_cast_shape(&target, end.shape, end.pose.rotation, &path, &hit, NULL) &&
           hit.distance > 0;
}
