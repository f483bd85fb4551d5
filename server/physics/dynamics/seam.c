#include "server/physics/dynamics/seam.h"

#include "server/physics/dynamics/state.h"

/* The cosine of an angle, about 0.1°, under which two normals make no bump. */
#define PARALLEL 0.999998f

/* Metres: how far ahead to look for a surface that rises, beyond the step's motion. */
#define LOOKAHEAD 0.1f

enum {
    MOST_SURFACES = 32
};

struct cairn_seams {
    cairn_roster grounded; /* the touches with an immovable body, by the dynamic one, then place */
};

/* An immovable body's surface, as one contact shows it to the dynamic body. */
typedef struct surface {
    const cairn_contact *contact;
    uint32_t body;
    uint16_t dynamic_part;
    cairn_vec3 outward;
    cairn_vec3 middle; /* from the dynamic body's centre */
    cairn_vec3 arm;    /* to the dynamic body's own surface */
    float gap;
} surface;

cairn_seams *cairn_seams_create(void)
{
    return cairn_allocate(1, sizeof(cairn_seams));
}

void cairn_seams_destroy(cairn_seams *seams)
{
    cairn_array_free(&seams->grounded);
    free(seams);
}

static float height_over(const surface *floor, cairn_vec3 point)
{
    return vec3_dot(vec3_sub(point, floor->middle), floor->outward);
}

static surface surface_of(const cairn_physics *physics, const cairn_touch *touch, uint32_t dynamic)
{
    const cairn_contact *contact = &physics->pairs.contacts.items[touch->contact];
    const bool is_b = touch->b == dynamic;
    surface seen = {.contact = contact,
                    .body = is_b ? touch->a : touch->b,
                    .dynamic_part = is_b ? contact->part_b : contact->part_a,
                    .outward = is_b ? contact->normal : vec3_negate(contact->normal),
                    .arm = is_b ? contact->arm_b : contact->arm_a,
                    .gap = cairn_contact_gap(contact)};
    seen.middle = vec3_add_scaled(seen.arm, seen.outward, -seen.gap);
    if (contact->swept) {
        /* By then the body has moved along the surface too, and only the other arm tells how far.
         */
        const cairn_body *bodies = physics->bodies.items;
        const cairn_vec3 met =
            vec3_add(position_sub(bodies[seen.body].center, bodies[dynamic].center),
                     is_b ? contact->arm_a : contact->arm_b);
        seen.middle = vec3_add_scaled(met, seen.outward, -height_over(&seen, met));
    }
    return seen;
}

static bool lies_beneath(const surface *side, const surface *floor)
{
    for (uint32_t i = 0; i < side->contact->point_count; i++) {
        const cairn_vec3 point = vec3_add(side->middle, cairn_contact_spread(side->contact, i));
        if (height_over(floor, point) > CAIRN_SEAM_HEIGHT) {
            return false;
        }
    }
    return true;
}

/* The foot of a ramp or a wall also lies in the floor. Rays just above it tell those from a seam.
 */
static bool rises_ahead(const cairn_physics *physics, uint32_t dynamic, const surface *side,
                        const surface *floor)
{
    const cairn_body_motion *motions = physics->motions.items;
    const cairn_vec3 shift = vec3_sub(motions[dynamic].next.shift, motions[side->body].next.shift);
    const cairn_vec3 inward = vec3_negate(side->outward);
    const bool closing = vec3_dot(shift, inward) > CAIRN_SLOP;
    const cairn_vec3 heading = closing ? shift : inward;
    const cairn_vec3 level =
        vec3_add_scaled(heading, floor->outward, -vec3_dot(heading, floor->outward));
    const cairn_vec3 direction = vec3_normalize_or(level, vec3_perpendicular(floor->outward));
    const cairn_body *obstacle = &physics->bodies.items[side->body];
    const cairn_placed_shape target = {obstacle->properties.shape, cairn_body_pose(obstacle)};
    for (uint32_t i = 0; i < side->contact->point_count; i++) {
        cairn_vec3 start = vec3_add(side->arm, cairn_contact_spread(side->contact, i));
        start =
            vec3_add_scaled(start, floor->outward, CAIRN_SEAM_HEIGHT - height_over(floor, start));
        start = vec3_add_scaled(start, direction, -LOOKAHEAD);
        const cairn_ray ray = {position_add(physics->bodies.items[dynamic].center, start),
                               direction, vec3_length(shift) + 2 * LOOKAHEAD};
        cairn_cast_hit hit;
        if (cairn_cast_ray(&target, &ray, 0, &hit)) {
            return true;
        }
    }
    return false;
}

static bool is_hidden_by(const cairn_physics *physics, uint32_t dynamic, const surface *side,
                         const surface *floor)
{
    const float likeness = vec3_dot(side->outward, floor->outward);
    return side->dynamic_part == floor->dynamic_part && likeness < PARALLEL && likeness > -0.1f &&
           lies_beneath(side, floor) && (floor->gap < side->gap || !lies_beneath(floor, side)) &&
           !rises_ahead(physics, dynamic, side, floor);
}

static void smooth_under(cairn_physics *physics, const cairn_roster_entry *entries, uint32_t count)
{
    const uint32_t dynamic = entries[0].index;
    cairn_touch *touches[MOST_SURFACES];
    surface surfaces[MOST_SURFACES];
    for (uint32_t i = 0; i < count; i++) {
        touches[i] = &physics->touches.items[(uint32_t)entries[i].key];
        surfaces[i] = surface_of(physics, touches[i], dynamic);
    }
    for (uint32_t side = 0; side < count; side++) {
        for (uint32_t floor = 0; floor < count && touches[side]->point_count > 0; floor++) {
            if (touches[floor]->point_count > 0 &&
                is_hidden_by(physics, dynamic, &surfaces[side], &surfaces[floor])) {
                touches[side]->point_count = 0;
                cairn_contact_relieve(&physics->pairs.contacts.items[touches[side]->contact], 0);
            }
        }
    }
}

void cairn_seams_smooth(cairn_physics *physics)
{
    cairn_roster *grounded = &physics->seams->grounded;

    cairn_roster_clear(grounded);
    for (uint32_t i = 0; i < physics->touches.count; i++) {
        const cairn_touch *touch = &physics->touches.items[i];
        if (touch->flags & CAIRN_TOUCH_IMMOVABLE) {
            const uint32_t body = cairn_touch_dynamic_body(touch);
            cairn_array_push(grounded,
                             (cairn_roster_entry){.key = (uint64_t)body << 32 | i, .index = body});
        }
    }
    cairn_roster_settle(grounded);
    for (uint32_t first = 0, end = 0; first < grounded->count; first = end) {
        while (end < grounded->count && end - first < MOST_SURFACES &&
               grounded->items[end].index == grounded->items[first].index) {
            end++;
        }
        if (end - first > 1) {
            smooth_under(physics, &grounded->items[first], end - first);
        }
    }
}
