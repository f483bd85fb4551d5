#include "common/geometry/contact/convex_pair.h"

#include "common/geometry/contact/reduce.h"
#include "common/geometry/convex/clip.h"

_Static_assert((int)CAIRN_MAX_CLIP_POINTS <= (int)CAIRN_MAX_CANDIDATES, "a clip must fit");

static void reduce_clip(const cairn_convex *a, const cairn_convex *b, const cairn_clip *clip,
                        cairn_dvec3 normal, float max_separation, cairn_manifold *manifold)
{
    cairn_manifold_point points[CAIRN_MAX_CLIP_POINTS];
    for (uint32_t i = 0; i < clip->count; i++) {
        const cairn_dvec3 on_core = dvec3_sub(clip->on_b[i], b->origin);
        points[i] = (cairn_manifold_point){
            dvec3_round(dvec3_add_scaled(on_core, normal, -b->convex_radius)),
            (float)(clip->separations[i] - a->convex_radius - b->convex_radius)};
    }
    manifold->normal = dvec3_round(normal);
    cairn_reduce_points(points, clip->count, max_separation, manifold);
}

void cairn_convex_manifold_along(const cairn_convex *a, const cairn_convex *b, cairn_dvec3 normal,
                                 const cairn_contact_query *query, cairn_manifold *manifold)
{
    cairn_feature on_a;
    cairn_feature on_b;
    cairn_clip clip;
    cairn_feature_find(a, normal, &on_a);
    cairn_feature_find(b, dvec3_negate(normal), &on_b);
    cairn_clip_features(&on_a, &on_b, normal, &clip);
    reduce_clip(a, b, &clip, normal, cairn_contact_max_separation(query, dvec3_round(normal)),
                manifold);
}

static bool is_near_separating_axis(const cairn_convex *a, const cairn_convex *b,
                                    const cairn_gjk_result *closest, cairn_dvec3 normal)
{
    const double cosine = dvec3_dot(normal, closest->normal);
    return cosine > SAME_NORMAL_COSINE ||
           (cosine > FACE_SNAP_COSINE &&
            cairn_separation_along(a, b, normal) > closest->separation - FACE_SNAP_DEPTH);
}

/* Gives the normal that it clipped along. */
static cairn_dvec3 clip_supporting_features(const cairn_convex *a, const cairn_convex *b,
                                            const cairn_gjk_result *closest, cairn_clip *clip)
{
    cairn_feature on_a;
    cairn_feature on_b;
    cairn_dvec3 normal = closest->normal;
    cairn_feature_find(a, normal, &on_a);
    cairn_feature_find(b, dvec3_negate(normal), &on_b);
    if (on_a.count > 2 && is_near_separating_axis(a, b, closest, on_a.normal)) {
        normal = on_a.normal;
        if (b->type == CAIRN_SHAPE_CYLINDER) {
            cairn_feature_find(b, dvec3_negate(normal), &on_b);
        }
    } else if (on_b.count > 2 &&
               is_near_separating_axis(a, b, closest, dvec3_negate(on_b.normal))) {
        normal = dvec3_negate(on_b.normal);
        if (a->type == CAIRN_SHAPE_CYLINDER) {
            cairn_feature_find(a, normal, &on_a);
        }
    }
    cairn_clip_features(&on_a, &on_b, normal, clip);
    return normal;
}

void cairn_convex_manifold(const cairn_convex *a, const cairn_convex *b,
                           const cairn_gjk_result *closest, const cairn_contact_query *query,
                           cairn_manifold *manifold)
{
    cairn_clip clip;
    clip.count = 0;
    cairn_dvec3 normal = closest->normal;
    if (a->type != CAIRN_SHAPE_SPHERE && b->type != CAIRN_SHAPE_SPHERE) {
        const cairn_dvec3 clipped_along = clip_supporting_features(a, b, closest, &clip);
        /* A face's normal at a point beside that face would make a spinning wheel hop. But in a
         * deep overlap EPA's own normal is rough. */
        normal = clip.count > 0 || closest->separation < -DEEP_PENETRATION ? clipped_along : normal;
    }
    const double core_separation = closest->separation + a->convex_radius + b->convex_radius;
    double least = INFINITY;
    for (uint32_t i = 0; i < clip.count; i++) {
        clip.separations[i] = cairn_dmax(clip.separations[i], core_separation - FACE_SNAP_DEPTH);
        least = cairn_dmin(least, clip.separations[i]);
    }
    /* The clipped points miss the deepest one if that is on a curved surface or another face. */
    if (least > core_separation + FACE_SNAP_DEPTH) {
        clip.on_b[clip.count] = closest->on_b;
        clip.separations[clip.count++] = least = core_separation;
    }
    const float deepest = (float)(least - a->convex_radius - b->convex_radius);
    const float max_separation =
        cairn_max(cairn_contact_max_separation(query, dvec3_round(normal)), deepest);
    reduce_clip(a, b, &clip, normal, max_separation, manifold);
}

/* A shortcut for floors and walls. If b's support point is over a face of the box, and is not deep,
 * that face's normal is the separating axis and GJK is not needed. */
static bool separate_by_box_face(const cairn_convex *box, const cairn_convex *b, double shallow,
                                 cairn_gjk_result *closest)
{
    const cairn_dvec3 middle =
        dmat3_apply_transposed(&box->axes, dvec3_sub(cairn_convex_center(b), box->origin));
    const bool beyond[3] = {fabs(middle.x) > box->half.x, fabs(middle.y) > box->half.y,
                            fabs(middle.z) > box->half.z};
    if (beyond[0] + beyond[1] + beyond[2] != 1) {
        return false;
    }
    const cairn_dvec3 outward =
        dvec3_copy_signs((cairn_dvec3){beyond[0], beyond[1], beyond[2]}, middle);
    closest->normal = dmat3_apply(&box->axes, outward);
    closest->on_b = cairn_convex_support(b, dvec3_negate(closest->normal));
    const cairn_dvec3 support =
        dmat3_apply_transposed(&box->axes, dvec3_sub(closest->on_b, box->origin));
    closest->separation =
        dvec3_dot(support, outward) - fabs(dvec3_dot(box->half, outward)) - b->convex_radius;
    const double border = cairn_dmax(-closest->separation, 0);
    return border < shallow && (beyond[0] || fabs(support.x) <= box->half.x - border) &&
           (beyond[1] || fabs(support.y) <= box->half.y - border) &&
           (beyond[2] || fabs(support.z) <= box->half.z - border);
}

float cairn_collide_convex(const cairn_piece *a, const cairn_piece *b,
                           const cairn_contact_query *query, cairn_manifold *manifold)
{
    cairn_convex first;
    cairn_convex second;
    cairn_convex_place(&first, a, b->pose.position);
    cairn_convex_place(&second, b, b->pose.position);
    cairn_gjk_result closest;
    if (first.type != CAIRN_SHAPE_BOX ||
        !separate_by_box_face(&first, &second, a->shape->measures.inner_radius, &closest)) {
        closest = cairn_gjk_warm_start(&first, &second, query->hint, query->margin);
    }
    manifold->normal = dvec3_round(closest.normal);
    manifold->point_count = 0;
    if ((float)closest.separation <= query->margin) {
        cairn_convex_manifold(&first, &second, &closest, query, manifold);
    }
    return (float)closest.separation;
}
