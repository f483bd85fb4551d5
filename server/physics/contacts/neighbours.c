#include "server/physics/contacts/neighbours.h"

#include <string.h>

/* Sorts by the squared distance between two boxes, and then by slot. */
static uint64_t rank_of(cairn_aabb box, cairn_aabb other, uint32_t slot)
{
    const cairn_vec3 gaps = vec3_max(vec3_sub(box.low, other.high), vec3_sub(other.low, box.high));
    const float square = vec3_length_squared(vec3_max(gaps, (cairn_vec3){0}));
    uint32_t bits;
    memcpy(&bits, &square, sizeof bits);
    return (uint64_t)bits << 32 | slot;
}

/* Into a sorted list, whose last falls off if it is full. Returns the new count. */
static uint32_t insert(uint64_t ranks[CAIRN_MAX_NEIGHBOUR_BODIES + 1], uint32_t count,
                       uint64_t rank)
{
    uint32_t place = count;
    for (; place > 0 && ranks[place - 1] > rank; place--) {
        ranks[place] = ranks[place - 1];
    }
    ranks[place] = rank;
    return count + (count < CAIRN_MAX_NEIGHBOUR_BODIES);
}

/* A body that is buried in another is not on its surface. They would hide each other's contacts
 * where that one meets the floor, and let the body fall through. */
static bool is_buried_in(const cairn_physics *physics, uint32_t dynamic, uint32_t other)
{
    const cairn_body *body = &physics->bodies.items[dynamic];
    const cairn_vec3 center = position_to_vec3(body->center);
    if (!aabb_contains(physics->broadphase.proxies.items[other].box,
                       (cairn_aabb){center, center}) ||
        cairn_is_mesh(physics, other)) {
        return false;
    }
    const cairn_body *around = &physics->bodies.items[other];
    const float depth = cairn_max(body->measures->inner_radius, CAIRN_CONTACT_MARGIN);
    return cairn_shapes_separation(
               &(cairn_placed_shape){around->properties.shape, cairn_body_pose(around)},
               &(cairn_placed_shape){body->properties.shape, cairn_body_pose(body)},
               -depth) < -depth;
}

uint32_t cairn_pair_find_neighbours(const cairn_physics *physics, const cairn_pair *pair,
                                    cairn_aabb region,
                                    cairn_placed_shape shapes[CAIRN_MAX_NEIGHBOUR_BODIES])
{
    const uint32_t not_solid = CAIRN_PAIR_JOINTED | CAIRN_PAIR_BREAKABLE | CAIRN_PAIR_SENSOR;
    const cairn_pairs *pairs = &physics->pairs;
    const cairn_proxy *proxies = physics->broadphase.proxies.items;
    const uint32_t dynamic = pair->bodies[cairn_is_dynamic(physics, pair->bodies[1])];
    const uint32_t own = cairn_pair_other(pair, dynamic);
    uint64_t ranks[CAIRN_MAX_NEIGHBOUR_BODIES + 1];
    uint32_t count = 0;
    for (uint32_t index = physics->bodies.items[dynamic].first_pair; index != CAIRN_NO_INDEX;
         index = cairn_pair_next(pairs, index, dynamic)) {
        const cairn_pair *each = &pairs->all.items[index];
        const uint32_t other = cairn_pair_other(each, dynamic);
        if (!cairn_is_dynamic(physics, other) && other != own && !(each->flags & not_solid) &&
            aabb_overlaps(proxies[other].box, region) && !is_buried_in(physics, dynamic, other)) {
            count = insert(ranks, count, rank_of(proxies[other].box, proxies[own].box, other));
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        const cairn_body *body = &physics->bodies.items[(uint32_t)ranks[i]];
        shapes[i] = (cairn_placed_shape){body->properties.shape, cairn_body_pose(body)};
    }
    return count;
}
