#include "common/geometry/convex/feature.h"

/* Vertices in each quadrant of the 12-gon that approximates a cylinder's cap. */
enum {
    CAP_QUADRANT = 3
};

static void set_segment(cairn_feature *feature, cairn_dvec3 middle, cairn_dvec3 half, double radius)
{
    feature->count = 2;
    feature->radius = radius;
    feature->corners[0] = dvec3_sub(middle, half);
    feature->corners[1] = dvec3_add(middle, half);
}

static void box_feature(const cairn_convex *box, cairn_dvec3 direction, cairn_feature *feature)
{
    const cairn_dvec3 axes[3] = {box->axes.x, box->axes.y, box->axes.z};
    const double half[3] = {box->half.x, box->half.y, box->half.z};
    const cairn_dvec3 local = dmat3_apply_transposed(&box->axes, direction);
    const uint32_t k = fabs(local.z) > cairn_dmax(fabs(local.x), fabs(local.y))
                           ? 2
                           : fabs(local.y) > fabs(local.x);
    const double sign = copysign(1, dvec3_dot(axes[k], direction));
    const cairn_dvec3 middle = dvec3_add_scaled(box->origin, axes[k], sign * half[k]);
    const cairn_dvec3 u = dvec3_scale(axes[(k + 1) % 3], sign * half[(k + 1) % 3]);
    const cairn_dvec3 v = dvec3_scale(axes[(k + 2) % 3], half[(k + 2) % 3]);
    feature->count = 4;
    feature->normal = dvec3_scale(axes[k], sign);
    feature->corners[0] = dvec3_add(middle, dvec3_add(u, v));
    feature->corners[1] = dvec3_sub(middle, dvec3_sub(u, v));
    feature->corners[2] = dvec3_sub(middle, dvec3_add(u, v));
    feature->corners[3] = dvec3_add(middle, dvec3_sub(u, v));
}

static void cylinder_feature(const cairn_convex *cylinder, cairn_dvec3 direction,
                             cairn_feature *feature)
{
    static const double COSINES[CAP_QUADRANT + 1] = {1, 0.8660254037844386, 0.5, 0};
    const double radius = cylinder->half.x;
    const cairn_dvec3 axis = dvec3_facing(cylinder->axes.y, direction);
    const cairn_dvec3 to_cap = dvec3_scale(axis, cylinder->half.y);
    const cairn_dvec3 radial = dvec3_reject(direction, axis);
    const double sine = dvec3_length(radial);
    cairn_dvec3 u = sine * radius > CYLINDER_LEVEL_RIM ? dvec3_scale(radial, radius / sine)
                                                       : dvec3_scale(cylinder->axes.x, radius);
    if (sine * sine > 0.5) {
        set_segment(feature, dvec3_add(cylinder->origin, u), to_cap, radius);
        return;
    }
    const cairn_dvec3 middle = dvec3_add(cylinder->origin, to_cap);
    feature->count = 0;
    feature->normal = axis;
    for (uint32_t quarter = 0; quarter < 4; quarter++) {
        const cairn_dvec3 v = dvec3_cross(axis, u);
        for (uint32_t i = 0; i < CAP_QUADRANT; i++) {
            feature->corners[feature->count++] = dvec3_add_scaled(
                dvec3_add_scaled(middle, u, COSINES[i]), v, COSINES[CAP_QUADRANT - i]);
        }
        u = v;
    }
}

/* Of the faces that contain the support point, the one whose normal is closest to the direction. */
static const cairn_hull_face *supporting_face(const cairn_hull *hull, cairn_dvec3 direction)
{
    const uint32_t support = cairn_hull_support(hull, direction);
    const cairn_vec3 toward = dvec3_round(direction);
    uint32_t best = 0;
    float most = -INFINITY;
    for (uint32_t i = hull->fan_starts[support]; i < hull->fan_starts[support + 1]; i++) {
        const float score = vec3_dot(hull->faces[hull->fans[i]].normal, toward);
        best = score > most ? hull->fans[i] : best;
        most = cairn_max(score, most);
    }
    return &hull->faces[best];
}

static void hull_feature(const cairn_convex *convex, cairn_dvec3 direction, cairn_feature *feature)
{
    const cairn_hull *hull = convex->hull;
    const cairn_hull_face *face =
        supporting_face(hull, dmat3_apply_transposed(&convex->axes, direction));
    feature->count =
        face->count < CAIRN_MAX_FEATURE_CORNERS ? face->count : CAIRN_MAX_FEATURE_CORNERS;
    feature->normal =
        dvec3_normalize_or(dmat3_apply(&convex->axes, dvec3_from(face->normal)), direction);
    for (uint32_t i = 0; i < feature->count; i++) {
        const uint32_t place = face->count > CAIRN_MAX_FEATURE_CORNERS
                                   ? i * face->count / CAIRN_MAX_FEATURE_CORNERS
                                   : i;
        const uint32_t corner = hull->face_corners[face->first + place];
        feature->corners[i] = cairn_convex_point(convex, dvec3_from(hull->points[corner]));
    }
}

static void triangle_feature(const cairn_convex *triangle, cairn_dvec3 direction,
                             cairn_feature *feature)
{
    const cairn_dvec3 normal = cairn_convex_triangle_normal(triangle);
    const double alignment = dvec3_dot(normal, direction);
    feature->count = 3;
    feature->normal = dvec3_facing(normal, direction);
    for (uint32_t i = 0; i < 3; i++) {
        feature->corners[alignment < 0 ? 2 - i : i] =
            dvec3_add(triangle->origin, triangle->corners[i]);
    }
    if (fabs(alignment) < TRIANGLE_EDGE_ON_COSINE) {
        cairn_feature_keep_edge(feature, direction);
    }
}

void cairn_feature_find(const cairn_convex *convex, cairn_dvec3 direction, cairn_feature *feature)
{
    switch (convex->type) {
    case CAIRN_SHAPE_SPHERE:
        feature->count = 1;
        feature->corners[0] = convex->origin;
        break;
    case CAIRN_SHAPE_CAPSULE:
        set_segment(feature, convex->origin, dvec3_scale(convex->axes.y, convex->half.y),
                    convex->convex_radius);
        break;
    case CAIRN_SHAPE_BOX:
        box_feature(convex, direction, feature);
        break;
    case CAIRN_SHAPE_CYLINDER:
        cylinder_feature(convex, direction, feature);
        break;
    case CAIRN_SHAPE_HULL:
        hull_feature(convex, direction, feature);
        break;
    default:
        triangle_feature(convex, direction, feature);
        break;
    }
}

void cairn_feature_keep_edge(cairn_feature *feature, cairn_dvec3 direction)
{
    const cairn_dvec3 *corners = feature->corners;
    const uint32_t count = feature->count;
    uint32_t top = 0;
    for (uint32_t i = 1; i < count; i++) {
        top = dvec3_dot(dvec3_sub(corners[i], corners[top]), direction) > 0 ? i : top;
    }
    const cairn_dvec3 before = dvec3_sub(corners[top > 0 ? top - 1 : count - 1], corners[top]);
    const cairn_dvec3 after = dvec3_sub(corners[top + 1 < count ? top + 1 : 0], corners[top]);
    const bool before_is_flatter = dvec3_dot(before, direction) * dvec3_length(after) >
                                   dvec3_dot(after, direction) * dvec3_length(before);
    const cairn_dvec3 half = dvec3_scale(before_is_flatter ? before : after, 0.5);
    set_segment(feature, dvec3_add(corners[top], half), half, 0);
}
