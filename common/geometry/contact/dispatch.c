#include "common/geometry/contact/dispatch.h"

/* By the type of a, then of b, which is no later in the list. */
static cairn_collide_routine *const FAST_ROUTINES[3][3] = {
    {cairn_collide_spheres},
    {cairn_collide_capsule_sphere, cairn_collide_capsules},
    {cairn_collide_box_sphere, cairn_collide_box_capsule, cairn_collide_boxes},
};

float cairn_collide_pieces(const cairn_piece *a, const cairn_piece *b,
                           const cairn_contact_query *query, cairn_manifold *manifold)
{
    const cairn_shape_type type_a = a->shape->type;
    const cairn_shape_type type_b = b->shape->type;
    if (cairn_shape_is_surface(a->shape)) {
        return cairn_collide_triangle(a, b, query, manifold);
    }
    if (type_a > CAIRN_SHAPE_BOX || type_b > CAIRN_SHAPE_BOX ||
        b->shape->measures.outer_radius > SINGLE_PRECISION_RADIUS ||
        (a->shape->measures.outer_radius > SINGLE_PRECISION_RADIUS && type_a != CAIRN_SHAPE_BOX)) {
        return cairn_collide_convex(a, b, query, manifold);
    }
    if (type_a >= type_b) {
        return FAST_ROUTINES[type_a][type_b](a, b, query, manifold);
    }
    const cairn_contact_query opposite = {query->margin, query->point_margin,
                                          vec3_negate(query->translation), query->hint};
    const float separation = FAST_ROUTINES[type_b][type_a](b, a, &opposite, manifold);
    cairn_manifold_flip(manifold, position_sub(a->pose.position, b->pose.position));
    return separation;
}
