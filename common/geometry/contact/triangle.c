#include "common/geometry/contact/triangle.h"

#include "common/geometry/contact/convex_pair.h"
#include "common/geometry/convex/closest_point.h"

static bool is_over(const cairn_convex *triangle, cairn_dvec3 normal, cairn_dvec3 point)
{
    const cairn_dvec3 local = dvec3_sub(point, triangle->origin);
    bool inside = true;
    for (uint32_t i = 0; i < 3; i++) {
        const cairn_dvec3 area =
            dvec3_triangle_normal(triangle->corners[i], triangle->corners[(i + 1) % 3], local);
        inside &= dvec3_dot(area, normal) >= 0;
    }
    return inside;
}

cairn_triangle_side cairn_triangle_side_of(const cairn_convex *triangle, const cairn_convex *convex,
                                           cairn_dvec3 center, float margin)
{
    const cairn_dvec3 front = cairn_convex_triangle_normal(triangle);
    const cairn_dvec3 corner = dvec3_add(triangle->origin, triangle->corners[0]);
    const cairn_dvec3 face = dvec3_facing(front, dvec3_sub(center, corner));
    const cairn_dvec3 support = cairn_convex_support(convex, dvec3_negate(face));
    const double height = dvec3_dot(dvec3_sub(support, corner), face);
    cairn_triangle_side side = {{face, height - convex->convex_radius, support}};
    if ((float)side.face.separation <= margin && is_over(triangle, front, support)) {
        const cairn_dvec3 up = dvec3_sub(center, support);
        side.is_under =
            height >= 0 ||
            is_over(triangle, front, dvec3_add_scaled(support, up, -height / dvec3_dot(up, face)));
    }
    return side;
}

/* Tries the axis towards the shape's centre first, which rejects most triangles without GJK. */
static cairn_gjk_result separate_by_gjk(const cairn_convex *triangle, const cairn_convex *convex,
                                        cairn_dvec3 guess, const cairn_contact_query *query)
{
    if (convex->type != CAIRN_SHAPE_SPHERE) {
        guess = dvec3_normalize_or(cairn_offset_from_core(triangle, cairn_convex_center(convex)),
                                   guess);
        const double separation = cairn_separation_along(triangle, convex, guess);
        if ((float)separation > cairn_contact_max_separation(query, dvec3_round(guess))) {
            return (cairn_gjk_result){guess, separation};
        }
    }
    return cairn_gjk(triangle, convex, guess, query->margin);
}

float cairn_triangle_manifold(const cairn_convex *triangle, const cairn_convex *convex,
                              const cairn_triangle_side *side, const cairn_contact_query *query,
                              cairn_manifold *manifold)
{
    const cairn_gjk_result closest =
        side->is_under || (float)side->face.separation > query->margin
            ? side->face
            : separate_by_gjk(triangle, convex, side->face.normal, query);
    manifold->normal = dvec3_round(closest.normal);
    manifold->point_count = 0;
    if ((float)closest.separation <= query->margin) {
        cairn_convex_manifold(triangle, convex, &closest, query, manifold);
    }
    return (float)closest.separation;
}

float cairn_collide_triangle(const cairn_piece *a, const cairn_piece *b,
                             const cairn_contact_query *query, cairn_manifold *manifold)
{
    cairn_convex triangle;
    cairn_convex convex;
    cairn_convex_place(&triangle, a, b->pose.position);
    cairn_convex_place(&convex, b, b->pose.position);
    const cairn_triangle_side side =
        cairn_triangle_side_of(&triangle, &convex, cairn_convex_center(&convex), query->margin);
    return cairn_triangle_manifold(&triangle, &convex, &side, query, manifold);
}
