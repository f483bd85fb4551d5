#include "common/geometry/convex/clip.h"

#include <string.h>

/* One pass of Sutherland-Hodgman clipping ("Reentrant polygon clipping", 1974). Keeps the points
 * with h = p·outward - offset ≤ 0, and cuts each crossing edge at t = h0 / (h0 - h1). */
static uint32_t clip_to_plane(const cairn_dvec3 *points, uint32_t count, cairn_dvec3 outward,
                              double offset, cairn_dvec3 *kept)
{
    uint32_t size = 0;
    cairn_dvec3 last = points[count - 1];
    double last_height = dvec3_dot(last, outward) - offset;
    for (uint32_t i = 0; i < count && size + 2 < CAIRN_MAX_CLIP_POINTS; i++) {
        const double height = dvec3_dot(points[i], outward) - offset;
        const bool has_edge = count > 2 || i > 0; /* a segment does not close */
        if (has_edge && (height > 0) != (last_height > 0)) {
            kept[size++] = dvec3_lerp(last, points[i], last_height / (last_height - height));
        }
        if (height <= 0) {
            kept[size++] = points[i];
        }
        last = points[i];
        last_height = height;
    }
    return size;
}

/* Leaves the points on `subject`. `direction` leads from the polygon to it. */
static void clip_to_polygon(const cairn_feature *polygon, const cairn_feature *subject,
                            cairn_dvec3 direction, cairn_clip *clip)
{
    const double alignment = dvec3_dot(polygon->normal, direction);
    cairn_dvec3 buffers[2][CAIRN_MAX_CLIP_POINTS];
    const cairn_dvec3 *points = subject->corners;
    uint32_t count = alignment > CLIP_STEEP_COSINE ? subject->count : 0;
    cairn_dvec3 last = polygon->corners[polygon->count - 1];
    for (uint32_t i = 0; i < polygon->count && count > 0; i++) {
        const cairn_dvec3 outward = dvec3_cross(dvec3_sub(polygon->corners[i], last), direction);
        const double border = CLIP_BORDER * (fabs(outward.x) + fabs(outward.y) + fabs(outward.z));
        count = clip_to_plane(points, count, outward, dvec3_dot(outward, last) + border,
                              buffers[i % 2]);
        points = buffers[i % 2];
        last = polygon->corners[i];
    }
    clip->count = count;
    for (uint32_t i = 0; i < count; i++) {
        clip->on_b[i] = points[i];
        clip->separations[i] = dvec3_dot(dvec3_sub(points[i], last), polygon->normal) / alignment;
    }
}

/* Gives the ends of the interval over which two near-parallel segments overlap. False if they
 * cross. A lateral offset x on a surface of radius r adds the sagitta x² / 2r to the separation. */
static bool clip_segments(const cairn_feature *a, const cairn_feature *b, cairn_dvec3 normal,
                          cairn_clip *clip)
{
    const cairn_dvec3 along_a = dvec3_sub(a->corners[1], a->corners[0]);
    const cairn_dvec3 along_b = dvec3_sub(b->corners[1], b->corners[0]);
    const cairn_dvec3 tangent = dvec3_reject(along_a, normal);
    const double square = dvec3_length_squared(tangent);
    const double projection = dvec3_dot(along_b, tangent);
    if (projection * projection <= CLIP_PARALLEL_COSINE * CLIP_PARALLEL_COSINE *
                                       dvec3_length_squared(along_a) *
                                       dvec3_length_squared(along_b)) {
        return false;
    }
    const double start = dvec3_dot(dvec3_sub(b->corners[0], a->corners[0]), tangent);
    const double radius = a->radius + b->radius;
    const double low =
        cairn_dmax(cairn_dmin(-start / projection, (square - start) / projection), 0);
    const double high =
        cairn_dmin(cairn_dmax(-start / projection, (square - start) / projection), 1);
    for (uint32_t i = 0; i < 2 && low <= high; i++) {
        const double fraction = i == 0 ? low : high;
        const cairn_dvec3 on_b = dvec3_add_scaled(b->corners[0], along_b, fraction);
        const cairn_dvec3 on_a =
            dvec3_add_scaled(a->corners[0], along_a, (start + fraction * projection) / square);
        const cairn_dvec3 offset = dvec3_sub(on_b, on_a);
        const double lateral = dvec3_length(dvec3_reject(offset, normal));
        if (lateral < CLIP_LATERAL_DISTANCE + CLIP_LATERAL_RATIO * radius) {
            const double sagitta = radius > 0 ? lateral * lateral / (2 * radius) : 0;
            clip->on_b[clip->count] = on_b;
            clip->separations[clip->count++] = dvec3_dot(offset, normal) + sagitta;
        }
    }
    return clip->count > 0;
}

/* Clips a segment that lies along a polygon's edge against that edge, since its intersection with
 * the edge's side plane would be ill-conditioned. */
static bool clip_along_edge(const cairn_feature *polygon, const cairn_feature *subject,
                            cairn_dvec3 direction, cairn_clip *clip)
{
    if (subject->count != 2 || dvec3_dot(polygon->normal, direction) > CLIP_FACING_COSINE) {
        return false;
    }
    cairn_feature edge;
    edge.count = polygon->count;
    memcpy(edge.corners, polygon->corners, polygon->count * sizeof *edge.corners);
    cairn_feature_keep_edge(&edge, direction);
    return clip_segments(&edge, subject, direction, clip);
}

static void clip_to(const cairn_feature *polygon, const cairn_feature *subject,
                    cairn_dvec3 direction, cairn_clip *clip)
{
    if (!clip_along_edge(polygon, subject, direction, clip)) {
        clip_to_polygon(polygon, subject, direction, clip);
    }
}

/* The polygon that is more nearly perpendicular to the normal is the reference face. */
void cairn_clip_features(const cairn_feature *a, const cairn_feature *b, cairn_dvec3 normal,
                         cairn_clip *clip)
{
    clip->count = 0;
    const double facing_a = a->count > 2 ? dvec3_dot(a->normal, normal) : 0;
    const double facing_b = b->count > 2 ? -dvec3_dot(b->normal, normal) : 0;
    if (a->count > 2 && facing_a >= CLIP_FACING_COSINE * facing_b) {
        clip_to(a, b, normal, clip);
    } else if (b->count > 2) {
        clip_to(b, a, dvec3_negate(normal), clip);
        for (uint32_t i = 0; i < clip->count; i++) {
            clip->on_b[i] = dvec3_add_scaled(clip->on_b[i], normal, clip->separations[i]);
        }
    } else if (a->count == 2 && b->count == 2) {
        clip_segments(a, b, normal, clip);
    }
}
