#include "server/physics/contacts/seam.h"

#include "server/physics/contacts/generate.h"

enum {
    MAX_SURFACES = 32
};

struct cairn_seams {
    cairn_sorted_list grounded; /* active contacts with an immovable body, by the dynamic one */
};

/* An immovable body's surface, as one contact shows it to the dynamic body. */
typedef struct surface {
    cairn_active_contact *active;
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

static surface surface_of(const cairn_physics *physics, cairn_active_contact *active,
                          uint32_t dynamic)
{
    const cairn_contact *contact = &physics->pairs.contacts.items[active->contact];
    const bool is_b = active->b == dynamic;
    surface seen = {.active = active,
                    .contact = contact,
                    .body = is_b ? active->a : active->b,
                    .dynamic_part = is_b ? contact->part_b : contact->part_a,
                    .outward = is_b ? contact->normal : vec3_negate(contact->normal),
                    .arm = is_b ? contact->arm_b : contact->arm_a,
                    .gap = cairn_contact_gap(contact)};
    seen.middle = vec3_add_scaled(seen.arm, seen.outward, -seen.gap);
    if (contact->swept) {
        /* By then the body has slid along the surface too, which only the other arm shows. */
        const cairn_body *bodies = physics->bodies.items;
        const cairn_vec3 met =
            vec3_add(position_sub(bodies[seen.body].center, bodies[dynamic].center),
                     is_b ? contact->arm_a : contact->arm_b);
        /* A mesh may have been swept along a bent path, which leaves that arm under its surface. */
        const float lift = cairn_is_mesh(physics, seen.body) ? -height_over(&seen, met) : 0;
        seen.middle = vec3_add_scaled(met, seen.outward, lift);
    }
    return seen;
}

static bool lies_beneath(const surface *side, const surface *floor)
{
    for (uint32_t i = 0; i < side->contact->point_count; i++) {
        const cairn_vec3 point =
            vec3_add(side->middle, cairn_contact_point_offset(side->contact, i));
        if (height_over(floor, point) > CAIRN_SEAM_HEIGHT) {
            return false;
        }
    }
    return true;
}

static cairn_vec3 shift_over(const cairn_physics *physics, uint32_t dynamic, const surface *side)
{
    const cairn_body_motion *motions = physics->motions.items;
    return vec3_sub(motions[dynamic].next.shift, motions[side->body].next.shift);
}

static bool closes_on(const surface *side, cairn_vec3 shift)
{
    return -vec3_dot(shift, side->outward) > CAIRN_SLOP;
}

/* The foot of a ramp or a wall also lies in the floor's plane. Rays cast just above the floor hit
 * those, and miss a seam. */
static bool rises_ahead(const cairn_physics *physics, uint32_t dynamic, const surface *side,
                        const surface *floor, cairn_slope *slope)
{
    const cairn_vec3 shift = shift_over(physics, dynamic, side);
    const cairn_vec3 inward = vec3_negate(side->outward);
    const cairn_vec3 heading = closes_on(side, shift) ? shift : inward;
    const cairn_vec3 level =
        vec3_add_scaled(heading, floor->outward, -vec3_dot(heading, floor->outward));
    const cairn_vec3 direction = vec3_normalize_or(level, vec3_perpendicular(floor->outward));
    const cairn_body *body = &physics->bodies.items[dynamic];
    const cairn_body *obstacle = &physics->bodies.items[side->body];
    const cairn_placed_shape target = {obstacle->properties.shape, cairn_body_pose(obstacle)};
    for (uint32_t i = 0; i < side->contact->point_count; i++) {
        const cairn_vec3 point = vec3_add(side->arm, cairn_contact_point_offset(side->contact, i));
        cairn_vec3 start =
            vec3_add_scaled(point, floor->outward, CAIRN_SEAM_HEIGHT - height_over(floor, point));
        start = vec3_add_scaled(start, direction, -CAIRN_SLOPE_LOOKAHEAD);
        const cairn_ray ray = {position_add(body->center, start), direction,
                               vec3_length(shift) + 2 * CAIRN_SLOPE_LOOKAHEAD};
        cairn_cast_hit hit;
        if (cairn_cast_ray(&target, &ray, 0, &hit, NULL)) {
            /* A round body's lowest point is behind the one that meets the foot. */
            const float lag = body->measures->rolling_radius * vec3_dot(inward, direction);
            const cairn_vec3 to_foot = vec3_sub(position_sub(hit.point, body->center), point);
            *slope = (cairn_slope){
                hit.normal,
                vec3_add_scaled(to_foot, direction, CAIRN_SLOPE_PROBE_DEPTH + cairn_max(lag, 0))};
            return true;
        }
    }
    return false;
}

static bool is_edge_within(const surface *side, const surface *floor)
{
    const float alignment = vec3_dot(side->outward, floor->outward);
    return side->dynamic_part == floor->dynamic_part && alignment < CAIRN_SEAM_PARALLEL_COSINE &&
           alignment > CAIRN_SEAM_OVERHANG_COSINE && lies_beneath(side, floor) &&
           (floor->gap < side->gap || !lies_beneath(floor, side));
}

/* Whether the body moves into the edge or rests against it, and does not merely pass by. */
static bool moves_into(const cairn_physics *physics, uint32_t dynamic, const surface *side)
{
    const cairn_vec3 shift = shift_over(physics, dynamic, side);
    return closes_on(side, shift) ||
           (side->gap < CAIRN_SEAM_HEIGHT && vec3_length(shift) < 2 * CAIRN_SLOP);
}

/* An edge that lies in a floor is a seam, and is left out, or the foot of a slope, whose face the
 * body must meet instead. */
static void smooth_edge(cairn_physics *physics, surface *side, const surface *floor)
{
    const uint32_t dynamic = cairn_dynamic_body_of(side->active);
    cairn_slope slope;
    if (!rises_ahead(physics, dynamic, side, floor, &slope)) {
        side->active->point_count = 0;
        cairn_contact_scale_warm_start(&physics->pairs.contacts.items[side->active->contact], 0);
    } else if (vec3_dot(slope.outward, floor->outward) > CAIRN_STEEPEST_SLOPE_COSINE &&
               vec3_dot(slope.outward, side->outward) < CAIRN_SEAM_PARALLEL_COSINE &&
               moves_into(physics, dynamic, side) &&
               cairn_contact_move_to_slope(physics, side->active, slope)) {
        *side = surface_of(physics, side->active, dynamic);
    }
}

/* The nearest first, since each piece of a curved ramp is the floor of the next. */
static void smooth_under(cairn_physics *physics, const cairn_sorted_entry *entries, uint32_t count)
{
    surface surfaces[MAX_SURFACES];
    for (uint32_t i = 0; i < count; i++) {
        const surface seen = surface_of(
            physics, &physics->active_contacts.items[(uint32_t)entries[i].key], entries[i].index);
        uint32_t place = i;
        for (; place > 0 && surfaces[place - 1].gap > seen.gap; place--) {
            surfaces[place] = surfaces[place - 1];
        }
        surfaces[place] = seen;
    }
    for (surface *side = surfaces; side < surfaces + count; side++) {
        for (uint32_t floor = 0; floor < count && side->active->point_count > 0; floor++) {
            if (surfaces[floor].active->point_count > 0 && is_edge_within(side, &surfaces[floor])) {
                smooth_edge(physics, side, &surfaces[floor]);
            }
        }
    }
}

void cairn_seams_smooth(cairn_physics *physics)
{
    cairn_sorted_list *grounded = &physics->seams->grounded;

    cairn_sorted_list_clear(grounded);
    for (uint32_t i = 0; i < physics->active_contacts.count; i++) {
        const cairn_active_contact *active = &physics->active_contacts.items[i];
        if ((active->flags & CAIRN_CONTACT_ONE_IMMOVABLE) &&
            !(active->flags & CAIRN_CONTACT_AWAITS_BREAK)) {
            const uint32_t body = cairn_dynamic_body_of(active);
            cairn_array_push(grounded,
                             (cairn_sorted_entry){.key = (uint64_t)body << 32 | i, .index = body});
        }
    }
    cairn_sorted_list_sort(grounded);
    for (uint32_t first = 0, end = 0; first < grounded->count; first = end) {
        while (end < grounded->count && end - first < MAX_SURFACES &&
               grounded->items[end].index == grounded->items[first].index) {
            end++;
        }
        if (end - first > 1) {
            smooth_under(physics, &grounded->items[first], end - first);
        }
    }
}
