#include "server/physics/contacts/contact.h"

/* Sets each point's gap and tangent coordinates. Returns their centroid, moved along the normal to
 * the level of the deepest, since the others may be far from touching. */
static cairn_manifold_point spread_points(cairn_contact *contact, const cairn_manifold *manifold)
{
    cairn_manifold_point deepest = manifold->points[0];
    cairn_vec3 middle = deepest.offset;
    for (uint32_t i = 1; i < manifold->point_count; i++) {
        const cairn_manifold_point point = manifold->points[i];
        contact->gaps[i] = point.separation;
        middle = vec3_add(middle, point.offset);
        deepest = point.separation < deepest.separation ? point : deepest;
    }
    middle = vec3_scale(middle, 1.0f / (float)manifold->point_count);
    const cairn_vec3 bitangent = cairn_contact_bitangent(contact);
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        const cairn_vec3 spread = vec3_sub(manifold->points[i].offset, middle);
        contact->along[i] = vec3_dot(spread, contact->tangent);
        contact->across[i] = vec3_dot(spread, bitangent);
    }
    const float rise = vec3_dot(vec3_sub(deepest.offset, middle), contact->normal);
    return (cairn_manifold_point){vec3_add_scaled(middle, contact->normal, rise),
                                  deepest.separation};
}

void cairn_contact_from_manifold(cairn_contact *contact, const cairn_manifold *manifold,
                                 cairn_contact_centers centers, cairn_vec3 shift)
{
    *contact = (cairn_contact){
        .gaps = {manifold->points[0].separation, CAIRN_NO_GAP, CAIRN_NO_GAP, CAIRN_NO_GAP},
        .part_a = manifold->part_a,
        .part_b = manifold->part_b,
        .point_count = (uint8_t)manifold->point_count,
        .swept = manifold->time_of_impact > 0,
        .normal = manifold->normal,
        .tangent = vec3_perpendicular(manifold->normal),
    };
    const cairn_manifold_point middle =
        manifold->point_count > 1 ? spread_points(contact, manifold) : manifold->points[0];
    /* Each arm ends on its own body's surface, where friction will act once they meet. */
    const cairn_vec3 a_to_b = contact->swept ? vec3_scale(shift, -manifold->time_of_impact)
                                             : vec3_scale(manifold->normal, middle.separation);
    contact->arm_a = vec3_sub(vec3_sub(middle.offset, a_to_b), centers.a);
    contact->arm_b = vec3_sub(middle.offset, centers.b);
}

static uint32_t nearest_point(const cairn_contact *contact, float along, float across)
{
    uint32_t nearest = 0;
    float least = INFINITY;
    for (uint32_t i = 0; i < contact->point_count; i++) {
        const float x = contact->along[i] - along;
        const float y = contact->across[i] - across;
        const float distance = x * x + y * y;
        nearest = distance < least ? i : nearest;
        least = cairn_min(distance, least);
    }
    return nearest;
}

/* The old tangents, in terms of the new ones. */
typedef struct tangent_map {
    float along[2], across[2];
} tangent_map;

static void map_pair(const tangent_map *map, const float from[2], float to[2])
{
    to[0] = map->along[0] * from[0] + map->along[1] * from[1];
    to[1] = map->across[0] * from[0] + map->across[1] * from[1];
}

/* Matches by distance: each old load goes to the nearest new point, so the total is kept and no
 * feature ids are needed. */
static void inherit_loads(cairn_contact *contact, const cairn_contact *old, const tangent_map *map)
{
    if (contact->point_count == 1) {
        contact->loads[0] = cairn_loads_sum(old->loads);
        contact->mean_loads[0] = cairn_loads_sum(old->mean_loads);
        return;
    }
    const cairn_vec3 slip = vec3_sub(old->arm_b, contact->arm_b);
    const float slip_along = vec3_dot(slip, contact->tangent);
    const float slip_across = vec3_dot(slip, cairn_contact_bitangent(contact));
    for (uint32_t i = 0; i < old->point_count; i++) {
        float place[2];
        map_pair(map, (const float[2]){old->along[i], old->across[i]}, place);
        const uint32_t match =
            nearest_point(contact, place[0] + slip_along, place[1] + slip_across);
        contact->loads[match] += old->loads[i];
        contact->mean_loads[match] += old->mean_loads[i];
    }
}

void cairn_contact_inherit(cairn_contact *contact, const cairn_contact *old)
{
    contact->specific_load = old->specific_load;
    contact->solved = old->solved;
    if (cairn_contact_loaded_points(old) == 0) {
        return;
    }
    const cairn_vec3 bitangent = cairn_contact_bitangent(contact);
    const cairn_vec3 old_bitangent = cairn_contact_bitangent(old);
    const tangent_map map = {
        {vec3_dot(old->tangent, contact->tangent), vec3_dot(old_bitangent, contact->tangent)},
        {vec3_dot(old->tangent, bitangent), vec3_dot(old_bitangent, bitangent)}};
    inherit_loads(contact, old, &map);
    map_pair(&map, old->friction_force, contact->friction_force);
    map_pair(&map, old->rolling_torque, contact->rolling_torque);
    contact->twist = old->twist;
    contact->roles = old->roles;
}

void cairn_contact_scale_warm_start(cairn_contact *contact, float fraction)
{
    for (uint32_t i = 0; i < CAIRN_MAX_MANIFOLD_POINTS; i++) {
        contact->loads[i] *= fraction;
        contact->mean_loads[i] *= fraction;
    }
    for (uint32_t i = 0; i < 2; i++) {
        contact->friction_force[i] *= fraction;
        contact->rolling_torque[i] *= fraction;
    }
    contact->twist *= fraction;
    contact->impulse = contact->roles = 0;
}

void cairn_contact_clear_results(cairn_contact *contact)
{
    for (uint32_t i = 0; i < CAIRN_MAX_MANIFOLD_POINTS; i++) {
        contact->gaps[i] = CAIRN_NO_GAP;
        contact->loads[i] = contact->mean_loads[i] = 0;
    }
    for (uint32_t i = 0; i < 2; i++) {
        contact->friction_force[i] = contact->rolling_torque[i] = 0;
    }
    contact->specific_load = contact->impulse = contact->roles = contact->twist = 0;
    contact->solved = false;
}
