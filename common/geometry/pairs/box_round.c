/* A box against a sphere or a capsule. */
#include "common/geometry/pairs/box_frame.h"
#include "common/geometry/pairs/line.h"

/* A core nearer to the box than this share of its radius is as good as inside. */
static const float INSIDE = 1e-2f;

/* The box runs along the contact on each axis that has less than this share of the normal. */
static const float TANGENT = 0.15f;

static inline cairn_quad offset_from_box(cairn_quad point, cairn_quad half)
{
    return point - quad_clamp(point, -half, half);
}

float cairn_touch_box_sphere(const cairn_piece *a, const cairn_piece *b, const cairn_probe *probe,
                             cairn_manifold *manifold)
{
    cairn_box_frame box;
    cairn_box_frame_set(&box, a, b, probe);
    const float radius = b->shape->rounding;
    const cairn_quad offset = offset_from_box(box.center, box.half);
    const float distance = sqrtf(quad_dot(offset, offset)[0]);
    if (distance < INSIDE * radius) {
        return cairn_touch_solids(a, b, probe, manifold);
    }
    const cairn_quad normal = quad_matrix_apply(&box.axes, offset / distance);
    const float gap = distance - radius;
    manifold->normal = quad_to_vec3(normal);
    manifold->points[0] = (cairn_manifold_point){quad_to_vec3(normal * -radius), gap};
    manifold->point_count = gap <= probe->within;
    return gap;
}

/* A capsule's core in the box's frame. */
typedef struct segment {
    cairn_quad axis;
    cairn_quad enter, leave; /* how far along it is when it crosses each pair of faces' planes */
    float half;
} segment;

/* At four places along the segment, half the rate at which its squared distance grows. */
static inline cairn_quad slopes_at(const cairn_box_frame *box, cairn_quad axis, cairn_quad along)
{
    const cairn_quad x = QUAD_LANE(box->center, 0) + QUAD_LANE(axis, 0) * along;
    const cairn_quad y = QUAD_LANE(box->center, 1) + QUAD_LANE(axis, 1) * along;
    const cairn_quad z = QUAD_LANE(box->center, 2) + QUAD_LANE(axis, 2) * along;
    return offset_from_box(x, QUAD_LANE(box->half, 0)) * QUAD_LANE(axis, 0) +
           offset_from_box(y, QUAD_LANE(box->half, 1)) * QUAD_LANE(axis, 1) +
           offset_from_box(z, QUAD_LANE(box->half, 2)) * QUAD_LANE(axis, 2);
}

/* The slope only rises, and is straight between the six crossings and the two ends. So its zero is
 * between the last of those places where it is negative and the first where it is not. */
static inline float nearest_along(const cairn_box_frame *box, const segment *core)
{
    const cairn_quad end = quad_all(core->half);
    const cairn_quad early =
        __builtin_shufflevector(quad_clamp(core->enter, -end, end), -end, 0, 1, 2, 4);
    const cairn_quad late =
        __builtin_shufflevector(quad_clamp(core->leave, -end, end), end, 0, 1, 2, 4);
    const cairn_quad early_slopes = slopes_at(box, core->axis, early);
    const cairn_quad late_slopes = slopes_at(box, core->axis, late);
    const cairn_quad_mask early_falls = early_slopes < 0;
    const cairn_quad_mask late_falls = late_slopes < 0;
    const cairn_quad huge = quad_all(1e30f);
    const cairn_quad before = quad_max4(
        quad_max(quad_select(early_falls, early, -end), quad_select(late_falls, late, -end)));
    const cairn_quad after = quad_min4(
        quad_min(quad_select(early_falls, end, early), quad_select(late_falls, end, late)));
    const cairn_quad fall = quad_max4(quad_max(quad_select(early_falls, early_slopes, -huge),
                                               quad_select(late_falls, late_slopes, -huge)));
    const cairn_quad rise = quad_min4(quad_min(quad_select(early_falls, huge, early_slopes),
                                               quad_select(late_falls, huge, late_slopes)));
    return before[0] + (after[0] - before[0]) * (fall[0] / (fall[0] - rise[0]));
}

/* The ends of the part of the segment that is over the face or the edge that it touches. */
static inline void find_stretch(const cairn_box_frame *box, const segment *core, cairn_quad normal,
                                float radius, cairn_line_point ends[2])
{
    const cairn_quad end = quad_all(core->half);
    const cairn_quad_mask bounded = quad_abs(normal) < TANGENT;
    const cairn_quad limits[2] = {quad_max3(quad_select(bounded, core->enter, -end)),
                                  quad_min3(quad_select(bounded, core->leave, end))};
    for (uint32_t i = 0; i < 2; i++) {
        const float along = cairn_clamp(limits[i][0], -core->half, core->half);
        const cairn_quad offset = offset_from_box(box->center + core->axis * along, box->half);
        const float distance = sqrtf(quad_dot(offset, offset)[0]);
        const bool agrees = quad_dot(offset, normal)[0] > CAIRN_LINE_SAME_NORMAL * distance;
        ends[i] = (cairn_line_point){along, agrees ? distance - radius : INFINITY};
    }
}

float cairn_touch_box_capsule(const cairn_piece *a, const cairn_piece *b, const cairn_probe *probe,
                              cairn_manifold *manifold)
{
    cairn_box_frame box;
    cairn_box_frame_set(&box, a, b, probe);
    const cairn_quad_matrix inverse = quad_matrix_transpose(&box.axes);
    const cairn_quad world_axis = quad_y_axis(b->pose.rotation);
    const cairn_quad axis = quad_matrix_apply(&inverse, world_axis);
    const cairn_quad pace = 1 / quad_max(quad_abs(axis), quad_all(1e-12f));
    const cairn_quad middle = -quad_times_sign(box.center, axis);
    const segment core = {axis, (middle - box.half) * pace, (middle + box.half) * pace,
                          b->shape->half.y};

    const float radius = b->shape->rounding;
    const float along = nearest_along(&box, &core);
    const cairn_quad offset = offset_from_box(box.center + axis * along, box.half);
    const float distance = sqrtf(quad_dot(offset, offset)[0]);
    if (distance < INSIDE * radius) {
        return cairn_touch_solids(a, b, probe, manifold);
    }
    const cairn_quad normal = offset / distance;
    const cairn_line line = {world_axis, quad_matrix_apply(&box.axes, normal), radius};
    const cairn_line_point nearest = {along, distance - radius};
    manifold->normal = quad_to_vec3(line.normal);
    manifold->point_count = 0;
    if (nearest.separation <= probe->within) {
        cairn_line_point ends[2];
        find_stretch(&box, &core, normal, radius, ends);
        cairn_line_add_stretch(&line, nearest, ends, cairn_probe_reach(probe, manifold->normal),
                               manifold);
    }
    return nearest.separation;
}
