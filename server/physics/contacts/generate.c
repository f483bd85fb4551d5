#include "server/physics/contacts/generate.h"

#include "common/math/rotation_vector.h"
#include "server/physics/contacts/neighbours.h"
#include "server/physics/contacts/round.h"

/* One body of a pair, part of the way through the step. */
typedef struct side {
    cairn_collider collider;
    cairn_position center;
    cairn_twist advance; /* its shift and turn up to there */
} side;

static side place_side(const cairn_physics *physics, uint32_t slot, float fraction)
{
    const cairn_body *body = &physics->bodies.items[slot];
    const cairn_vec3 shift = physics->motions.items[slot].next.shift;
    const cairn_vec3 turn = vec3_scale(body->velocity.angular, physics->dt);
    side placed = {.center = body->center};
    cairn_quat rotation = body->rotation;
    if (fraction > 0) {
        placed.advance = (cairn_twist){vec3_scale(shift, fraction), vec3_scale(turn, fraction)};
        placed.center = position_add(body->center, placed.advance.linear);
        if (physics->motions.items[slot].next.swing > 0) {
            rotation = quat_mul(quat_from_rotation_vector(placed.advance.angular), rotation);
        }
    }
    placed.collider = (cairn_collider){
        body->properties.shape, cairn_pose_about(placed.center, rotation, body->measures),
        vec3_sub(shift, placed.advance.linear), vec3_sub(turn, placed.advance.angular)};
    if (body->measures != cairn_shape_measure(body->properties.shape)) {
        cairn_collider *collider = &placed.collider;
        const cairn_vec3 from = cairn_body_shape_offset(body, rotation);
        const cairn_vec3 to =
            quat_rotate(quat_from_rotation_vector(collider->rotation_vector), from);
        collider->translation = vec3_add(collider->translation, vec3_sub(to, from));
    }
    return placed;
}

static cairn_contact_centers centers_of(const side *a, const side *b)
{
    const cairn_position origin = b->collider.pose.position;
    return (cairn_contact_centers){position_sub(a->center, origin),
                                   position_sub(b->center, origin)};
}

/* How far b is expected to move in a's frame. Two bodies that rotate as one do not move at all. */
static float relative_reach(const cairn_physics *physics, const cairn_pair *pair)
{
    const cairn_body *a = &physics->bodies.items[pair->bodies[0]];
    const cairn_body *b = &physics->bodies.items[pair->bodies[1]];
    const cairn_vec3 carried = vec3_add(
        a->velocity.linear, vec3_cross(a->velocity.angular, position_sub(b->center, a->center)));
    const float spin = vec3_length(vec3_sub(b->velocity.angular, a->velocity.angular));
    return physics->dt *
           (vec3_length(vec3_sub(b->velocity.linear, carried)) + spin * b->measures->sweep_radius);
}

/* The point in the step at which to collide. A contact's geometry is fixed for the step. Taken at
 * the start, it lags the motion and adds energy to anything that rocks, as explicit Euler does. So
 * a loaded pair that moves slowly is measured at the middle, as in the midpoint rule. */
static float choose_fraction(const cairn_physics *physics, const cairn_pair *pair)
{
    if (pair->first_contact == CAIRN_NO_INDEX ||
        cairn_contact_loaded_points(&physics->pairs.contacts.items[pair->first_contact]) == 0) {
        return 0;
    }
    const cairn_shape_measures *measures = physics->bodies.items[pair->bodies[1]].measures;
    /* A compound may have no inner radius. */
    const float radius =
        measures->inner_radius > 0 ? measures->inner_radius : measures->outer_radius / 10;
    return relative_reach(physics, pair) < cairn_max(CAIRN_SLOP, radius / 10) ? 0.5f : 0;
}

/* Takes the gaps over the sides' advance, forwards or back, by the solver's own linearisation:
 * gap += sign J Δx. */
static void shift_gaps(cairn_contact *contact, const side *a, const side *b, float sign)
{
    const cairn_vec3 on_a =
        vec3_add(a->advance.linear, vec3_cross(a->advance.angular, contact->arm_a));
    const cairn_vec3 on_b =
        vec3_add(b->advance.linear, vec3_cross(b->advance.angular, contact->arm_b));
    const float opening = vec3_dot(vec3_sub(on_b, on_a), contact->normal);
    const cairn_vec3 tilt =
        vec3_cross(contact->normal, vec3_sub(b->advance.angular, a->advance.angular));
    const float along = vec3_dot(tilt, contact->tangent);
    const float across = vec3_dot(tilt, cairn_contact_bitangent(contact));
    for (uint32_t i = 0; i < contact->point_count; i++) {
        contact->gaps[i] +=
            sign * (opening + along * contact->along[i] + across * contact->across[i]);
    }
}

/* Friction mixes as the geometric mean, and restitution as the maximum, as in Box2D. */
static void set_material(cairn_contact *contact, const cairn_body *a, const cairn_body *b)
{
    contact->friction = sqrtf(a->properties.friction * b->properties.friction);
    contact->restitution = cairn_max(a->properties.restitution, b->properties.restitution);
    contact->rolling_radius =
        cairn_max(a->properties.rolling_resistance * a->measures->rolling_radius,
                  b->properties.rolling_resistance * b->measures->rolling_radius);
    contact->patch_radius = CAIRN_PATCH_FRACTION * b->measures->outer_radius;
    contact->mean_radius = contact->point_count <= 2         ? CAIRN_LINE_RADIUS_FRACTION
                           : b->measures->rolling_radius > 0 ? CAIRN_DISC_RADIUS_FRACTION
                                                             : CAIRN_FACE_RADIUS_FRACTION;
}

/* Each old contact warm-starts the new one with the nearest normal, so no load is counted twice. */
static void inherit_forces(const cairn_pairs *pairs, const cairn_pair *pair,
                           cairn_new_contacts *fresh)
{
    uint32_t taken = 0;
    for (uint32_t index = pair->first_contact; index != CAIRN_NO_INDEX;
         index = pairs->contacts.items[index].next) {
        const cairn_contact *old = &pairs->contacts.items[index];
        uint32_t match = CAIRN_NO_INDEX;
        float best = CAIRN_SAME_NORMAL_COSINE;
        for (uint32_t i = 0; i < fresh->count; i++) {
            const cairn_contact *contact = &fresh->contacts[i];
            const float alignment = vec3_dot(contact->normal, old->normal);
            if (alignment > best && !(taken >> i & 1) && contact->part_a == old->part_a &&
                contact->part_b == old->part_b) {
                best = alignment;
                match = i;
            }
        }
        if (match != CAIRN_NO_INDEX) {
            cairn_contact_inherit(&fresh->contacts[match], old);
            taken |= 1U << match;
        }
    }
}

/* A box around the contact points, where they are on each body. */
static cairn_aabb contact_region(const side *a, const side *b, const cairn_collision *collision)
{
    cairn_aabb region = CAIRN_AABB_EMPTY;
    const cairn_vec3 shift = vec3_sub(b->collider.translation, a->collider.translation);
    for (uint32_t i = 0; i < collision->count; i++) {
        const cairn_manifold *manifold = &collision->manifolds[i];
        for (uint32_t k = 0; k < manifold->point_count; k++) {
            const cairn_vec3 point = manifold->points[k].offset;
            region = aabb_union(region, aabb_sweep((cairn_aabb){point, point},
                                                   vec3_scale(shift, manifold->time_of_impact)));
        }
    }
    return aabb_grow(aabb_shift(region, position_to_vec3(b->collider.pose.position)),
                     2 * CAIRN_CONTACT_MARGIN);
}

/* Where the contacts with an immovable body lie by others, collides again with all as one surface,
 * so that their seams make no bumps. */
static void collide_among_neighbours(const cairn_physics *physics, cairn_pair *pair, const side *a,
                                     const side *b, cairn_collision *collision)
{
    const bool b_is_immovable = !cairn_is_dynamic(physics, pair->bodies[1]);
    if (b_is_immovable != cairn_is_dynamic(physics, pair->bodies[0]) ||
        physics->nodes.items[pair->bodies[!b_is_immovable]].immovable_pairs < 2) {
        return;
    }
    cairn_placed_shape shapes[CAIRN_MAX_NEIGHBOUR_BODIES];
    const cairn_neighbours neighbours = {
        shapes, cairn_pair_find_neighbours(physics, pair, contact_region(a, b, collision), shapes),
        b_is_immovable};
    if (neighbours.count > 0) {
        cairn_collide_among(&a->collider, &b->collider, &neighbours, CAIRN_CONTACT_MARGIN,
                            &pair->hint, collision);
    }
}

void cairn_pair_generate_contacts(const cairn_physics *physics, cairn_pair *pair,
                                  cairn_new_contacts *fresh)
{
    const float fraction = choose_fraction(physics, pair);
    const side a = place_side(physics, pair->bodies[0], fraction);
    const side b = place_side(physics, pair->bodies[1], fraction);
    cairn_collision collision;
    cairn_collide(&a.collider, &b.collider, CAIRN_CONTACT_MARGIN, &pair->hint, &collision);
    if (collision.count > 0) {
        collide_among_neighbours(physics, pair, &a, &b, &collision);
    }
    fresh->count = collision.count;
    if (collision.count == 0) {
        fresh->distance = fraction > 0 ? 0 : collision.distance;
        return;
    }
    const cairn_body *body_a = &physics->bodies.items[pair->bodies[0]];
    const cairn_body *body_b = &physics->bodies.items[pair->bodies[1]];
    const cairn_contact_centers centers = centers_of(&a, &b);
    const cairn_vec3 shift = vec3_sub(b.collider.translation, a.collider.translation);
    for (uint32_t i = 0; i < collision.count; i++) {
        cairn_contact_from_manifold(&fresh->contacts[i], &collision.manifolds[i], centers, shift);
        set_material(&fresh->contacts[i], body_a, body_b);
        if (fraction > 0) {
            shift_gaps(&fresh->contacts[i], &a, &b, -1);
        }
        if (fresh->contacts[i].point_count > 2 && !fresh->contacts[i].swept) {
            const cairn_vec3 normal = fresh->contacts[i].normal;
            cairn_contact_discount_spin(&fresh->contacts[i], body_a, normal, physics->dt);
            cairn_contact_discount_spin(&fresh->contacts[i], body_b, vec3_negate(normal),
                                        physics->dt);
        }
    }
    inherit_forces(&physics->pairs, pair, fresh);
    pair->reuse_distance =
        cairn_min(CAIRN_REUSE_FRACTION * body_b->measures->outer_radius, CAIRN_MAX_REUSE_DISTANCE);
    pair->gap_error = 0;
}

void cairn_pair_generate_final_contacts(const cairn_physics *physics, cairn_pair *pair,
                                        cairn_new_contacts *fresh)
{
    cairn_pair_generate_contacts(physics, pair, fresh);
    const side a = place_side(physics, pair->bodies[0], 1);
    const side b = place_side(physics, pair->bodies[1], 1);
    for (uint32_t i = 0; i < fresh->count; i++) {
        shift_gaps(&fresh->contacts[i], &a, &b, 1);
    }
}
