#include "common/geometry/pairs/touch.h"

/* Metres. Floats resolve a shape of this radius to a few micrometres. */
static const float FLOAT_RADIUS = 16;

/* By the type of a, then of b, which is no later in the list. */
static cairn_touch_routine *const FAST_ROUTINES[3][3] = {
    {cairn_touch_spheres},
    {cairn_touch_capsule_sphere, cairn_touch_capsules},
    {cairn_touch_box_sphere, cairn_touch_box_capsule, cairn_touch_boxes},
};

float cairn_touch_pieces(const cairn_piece *a, const cairn_piece *b, const cairn_probe *probe,
                         cairn_manifold *manifold)
{
    const cairn_shape_type type_a = a->shape->type;
    const cairn_shape_type type_b = b->shape->type;
    if (type_a == CAIRN_SHAPE_MESH) {
        return cairn_touch_triangle(a, b, probe, manifold);
    }
    if (type_a > CAIRN_SHAPE_BOX || type_b > CAIRN_SHAPE_BOX ||
        b->shape->measures.outer_radius > FLOAT_RADIUS ||
        (a->shape->measures.outer_radius > FLOAT_RADIUS && type_a != CAIRN_SHAPE_BOX)) {
        return cairn_touch_solids(a, b, probe, manifold);
    }
    if (type_a >= type_b) {
        return FAST_ROUTINES[type_a][type_b](a, b, probe, manifold);
    }
    const cairn_probe opposite = {probe->within, probe->slack, vec3_negate(probe->shift),
                                  probe->hint};
    const float gap = FAST_ROUTINES[type_b][type_a](b, a, &opposite, manifold);
    cairn_manifold_flip(manifold, position_sub(a->pose.position, b->pose.position));
    return gap;
}
