/* A box against a sphere or a capsule. */
#include "common/geometry/contact/box_frame.h"
#include "common/geometry/contact/capsule_points.h"

static inline cairn_simd4 offset_from_box(cairn_simd4 point, cairn_simd4 half)
{
    return point - simd4_clamp(point, -half, half);
}

float cairn_collide_box_sphere(const cairn_piece *a, const cairn_piece *b,
                               const cairn_contact_query *query, cairn_manifold *manifold)
{
    cairn_box_frame box;
    cairn_box_frame_set(&box, a, b, query);
    const float radius = b->shape->convex_radius;
    const cairn_simd4 offset = offset_from_box(box.center, box.half);
    const float distance = sqrtf(simd4_dot(offset, offset)[0]);
    if (distance < BOX_INSIDE_RATIO * radius) {
        return cairn_collide_convex(a, b, query, manifold);
    }
    const cairn_simd4 normal = simd_mat3_apply(&box.axes, offset / distance);
    const float separation = distance - radius;
    manifold->normal = simd4_to_vec3(normal);
    manifold->points[0] = (cairn_manifold_point){simd4_to_vec3(normal * -radius), separation};
    manifold->point_count = separation <= query->margin;
    return separation;
}

/* A capsule's core in the box's frame. */
typedef struct segment {
    cairn_simd4 axis;
    cairn_simd4 enter, leave; /* how far along it is when it crosses each pair of faces' planes */
    float half;
} segment;

/* f'(t) / 2 = (p(t) - clamp(p(t), -half, half))·axis at four values of t, where f is the squared
 * distance of the segment's point p(t) from the box. */
static inline cairn_simd4 slopes_at(const cairn_box_frame *box, cairn_simd4 axis, cairn_simd4 along)
{
    const cairn_simd4 x = SIMD4_LANE(box->center, 0) + SIMD4_LANE(axis, 0) * along;
    const cairn_simd4 y = SIMD4_LANE(box->center, 1) + SIMD4_LANE(axis, 1) * along;
    const cairn_simd4 z = SIMD4_LANE(box->center, 2) + SIMD4_LANE(axis, 2) * along;
    return offset_from_box(x, SIMD4_LANE(box->half, 0)) * SIMD4_LANE(axis, 0) +
           offset_from_box(y, SIMD4_LANE(box->half, 1)) * SIMD4_LANE(axis, 1) +
           offset_from_box(z, SIMD4_LANE(box->half, 2)) * SIMD4_LANE(axis, 2);
}

/* Minimises f. Its derivative is monotonic, and linear between the six slab crossings and the two
 * ends. So the root is interpolated between the last of those where it is negative and the first
 * where it is not. */
static inline float nearest_along(const cairn_box_frame *box, const segment *core)
{
    const cairn_simd4 end = simd4_splat(core->half);
    const cairn_simd4 early =
        __builtin_shufflevector(simd4_clamp(core->enter, -end, end), -end, 0, 1, 2, 4);
    const cairn_simd4 late =
        __builtin_shufflevector(simd4_clamp(core->leave, -end, end), end, 0, 1, 2, 4);
    const cairn_simd4 early_slopes = slopes_at(box, core->axis, early);
    const cairn_simd4 late_slopes = slopes_at(box, core->axis, late);
    const cairn_mask4 early_falls = early_slopes < 0;
    const cairn_mask4 late_falls = late_slopes < 0;
    const cairn_simd4 huge = simd4_splat(1e30f);
    const cairn_simd4 before = simd4_max4(
        simd4_max(simd4_select(early_falls, early, -end), simd4_select(late_falls, late, -end)));
    const cairn_simd4 after = simd4_min4(
        simd4_min(simd4_select(early_falls, end, early), simd4_select(late_falls, end, late)));
    const cairn_simd4 fall = simd4_max4(simd4_max(simd4_select(early_falls, early_slopes, -huge),
                                                  simd4_select(late_falls, late_slopes, -huge)));
    const cairn_simd4 rise = simd4_min4(simd4_min(simd4_select(early_falls, huge, early_slopes),
                                                  simd4_select(late_falls, huge, late_slopes)));
    return before[0] + (after[0] - before[0]) * (fall[0] / (fall[0] - rise[0]));
}

/* The ends of the part of the segment that is over the face or the edge that it touches. */
static inline void find_interval(const cairn_box_frame *box, const segment *core,
                                 cairn_simd4 normal, float radius, cairn_capsule_point ends[2])
{
    const cairn_simd4 end = simd4_splat(core->half);
    const cairn_mask4 bounded = simd4_abs(normal) < BOX_TANGENT_SINE;
    const cairn_simd4 limits[2] = {simd4_max3(simd4_select(bounded, core->enter, -end)),
                                   simd4_min3(simd4_select(bounded, core->leave, end))};
    for (uint32_t i = 0; i < 2; i++) {
        const float along = cairn_clamp(limits[i][0], -core->half, core->half);
        const cairn_simd4 offset = offset_from_box(box->center + core->axis * along, box->half);
        const float distance = sqrtf(simd4_dot(offset, offset)[0]);
        const bool agrees = simd4_dot(offset, normal)[0] > CAPSULE_NORMAL_COSINE * distance;
        ends[i] = (cairn_capsule_point){along, agrees ? distance - radius : INFINITY};
    }
}

float cairn_collide_box_capsule(const cairn_piece *a, const cairn_piece *b,
                                const cairn_contact_query *query, cairn_manifold *manifold)
{
    cairn_box_frame box;
    cairn_box_frame_set(&box, a, b, query);
    const cairn_simd_mat3 inverse = simd_mat3_transpose(&box.axes);
    const cairn_simd4 world_axis = simd4_y_axis(b->pose.rotation);
    const cairn_simd4 axis = simd_mat3_apply(&inverse, world_axis);
    const cairn_simd4 inverse_axis = 1 / simd4_max(simd4_abs(axis), simd4_splat(MIN_DIVISOR));
    const cairn_simd4 middle = -simd4_times_sign(box.center, axis);
    const segment core = {axis, (middle - box.half) * inverse_axis,
                          (middle + box.half) * inverse_axis, b->shape->half.y};

    const float radius = b->shape->convex_radius;
    const float along = nearest_along(&box, &core);
    const cairn_simd4 offset = offset_from_box(box.center + axis * along, box.half);
    const float distance = sqrtf(simd4_dot(offset, offset)[0]);
    if (distance < BOX_INSIDE_RATIO * radius) {
        return cairn_collide_convex(a, b, query, manifold);
    }
    const cairn_simd4 normal = offset / distance;
    const cairn_capsule_contact line = {world_axis, simd_mat3_apply(&box.axes, normal), radius};
    const cairn_capsule_point nearest = {along, distance - radius};
    manifold->normal = simd4_to_vec3(line.normal);
    manifold->point_count = 0;
    if (nearest.separation <= query->margin) {
        cairn_capsule_point ends[2];
        find_interval(&box, &core, normal, radius, ends);
        cairn_capsule_add_interval(&line, nearest, ends,
                                   cairn_contact_max_separation(query, manifold->normal), manifold);
    }
    return nearest.separation;
}
