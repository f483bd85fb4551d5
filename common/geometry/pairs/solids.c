#include "common/geometry/pairs/solids.h"

#include "common/geometry/convex/clip.h"
#include "common/geometry/pairs/reduce.h"

enum {
    HINT_BITS = 10,
    HINT_MASK = (1 << HINT_BITS) - 1,
    HINT_SCALE = HINT_MASK / 2
};

/* A face's normal replaces the gap's if their cosine is above this, and it costs no more depth than
 * these metres. So the normal holds still while a body rests. */
static const double NEARLY_SQUARE = 0.9998;
static const double PREFERENCE = 1e-4;

_Static_assert((int)CAIRN_MAX_CLIP_POINTS <= (int)CAIRN_MAX_CANDIDATES, "a clip must fit");

static void reduce_clip(const cairn_solid *a, const cairn_solid *b, const cairn_clip *clip,
                        cairn_dvec3 normal, float reach, cairn_manifold *manifold)
{
    cairn_manifold_point points[CAIRN_MAX_CLIP_POINTS];
    for (uint32_t i = 0; i < clip->count; i++) {
        const cairn_dvec3 on_core = dvec3_sub(clip->on_b[i], b->origin);
        points[i] =
            (cairn_manifold_point){dvec3_round(dvec3_add_scaled(on_core, normal, -b->rounding)),
                                   (float)(clip->gaps[i] - a->rounding - b->rounding)};
    }
    manifold->normal = dvec3_round(normal);
    cairn_reduce_points(points, clip->count, reach, manifold);
}

void cairn_solids_manifold_along(const cairn_solid *a, const cairn_solid *b, cairn_dvec3 normal,
                                 const cairn_probe *probe, cairn_manifold *manifold)
{
    cairn_feature on_a;
    cairn_feature on_b;
    cairn_clip clip;
    cairn_feature_find(a, normal, &on_a);
    cairn_feature_find(b, dvec3_negate(normal), &on_b);
    cairn_clip_features(&on_a, &on_b, normal, &clip);
    reduce_clip(a, b, &clip, normal, cairn_probe_reach(probe, dvec3_round(normal)), manifold);
}

static bool will_do(const cairn_solid *a, const cairn_solid *b, const cairn_gap *gap,
                    cairn_dvec3 normal)
{
    return dvec3_dot(normal, gap->normal) > NEARLY_SQUARE &&
           cairn_gap_along(a, b, normal) > gap->separation - PREFERENCE;
}

/* Gives the normal that it clipped along. */
static cairn_dvec3 clip_solids(const cairn_solid *a, const cairn_solid *b, const cairn_gap *gap,
                               cairn_clip *clip)
{
    cairn_feature on_a;
    cairn_feature on_b;
    cairn_dvec3 normal = gap->normal;
    cairn_feature_find(a, normal, &on_a);
    cairn_feature_find(b, dvec3_negate(normal), &on_b);
    if (on_a.count > 2 && will_do(a, b, gap, on_a.normal)) {
        normal = on_a.normal;
        if (b->type == CAIRN_SHAPE_CYLINDER) {
            cairn_feature_find(b, dvec3_negate(normal), &on_b);
        }
    } else if (on_b.count > 2 && will_do(a, b, gap, dvec3_negate(on_b.normal))) {
        normal = dvec3_negate(on_b.normal);
        if (a->type == CAIRN_SHAPE_CYLINDER) {
            cairn_feature_find(a, normal, &on_a);
        }
    }
    cairn_clip_features(&on_a, &on_b, normal, clip);
    return normal;
}

void cairn_solids_manifold(const cairn_solid *a, const cairn_solid *b, const cairn_gap *gap,
                           const cairn_probe *probe, cairn_manifold *manifold)
{
    cairn_clip clip;
    clip.count = 0;
    cairn_dvec3 normal = gap->normal;
    if (a->type != CAIRN_SHAPE_SPHERE && b->type != CAIRN_SHAPE_SPHERE) {
        normal = clip_solids(a, b, gap, &clip);
    }
    const double core_gap = gap->separation + a->rounding + b->rounding;
    double least = INFINITY;
    for (uint32_t i = 0; i < clip.count; i++) {
        clip.gaps[i] = cairn_dmax(clip.gaps[i], core_gap - PREFERENCE);
        least = cairn_dmin(least, clip.gaps[i]);
    }
    /* The features miss the deepest point where a curve or a third face has it. */
    if (least > core_gap + PREFERENCE) {
        clip.on_b[clip.count] = gap->on_b;
        clip.gaps[clip.count++] = least = core_gap;
    }
    const float deepest = (float)(least - a->rounding - b->rounding);
    const float reach = cairn_max(cairn_probe_reach(probe, dvec3_round(normal)), deepest);
    reduce_clip(a, b, &clip, normal, reach, manifold);
}

/* A hint holds the last normal, with ten bits for each component. */
static uint32_t pack_component(double value, uint32_t place)
{
    return ((uint32_t)(int32_t)(value * HINT_SCALE) & HINT_MASK) << (place * HINT_BITS);
}

static double unpack_component(uint32_t bits, uint32_t place)
{
    const int32_t value = (int32_t)(bits >> (place * HINT_BITS) & HINT_MASK);
    return value > HINT_SCALE ? value - HINT_MASK - 1 : value;
}

/* Most contacts are with the middle of a floor or a wall. If b's lowest point is over a face of the
 * box, and is not deep, that face has the gap. */
static bool find_gap_over_face(const cairn_solid *box, const cairn_solid *b, double shallow,
                               cairn_gap *gap)
{
    const cairn_dvec3 middle =
        dmat3_apply_transposed(&box->axes, dvec3_sub(cairn_solid_middle(b), box->origin));
    const bool beyond[3] = {fabs(middle.x) > box->half.x, fabs(middle.y) > box->half.y,
                            fabs(middle.z) > box->half.z};
    if (beyond[0] + beyond[1] + beyond[2] != 1) {
        return false;
    }
    const cairn_dvec3 outward =
        dvec3_copy_signs((cairn_dvec3){beyond[0], beyond[1], beyond[2]}, middle);
    gap->normal = dmat3_apply(&box->axes, outward);
    gap->on_b = cairn_solid_support(b, dvec3_negate(gap->normal));
    const cairn_dvec3 lowest =
        dmat3_apply_transposed(&box->axes, dvec3_sub(gap->on_b, box->origin));
    gap->separation =
        dvec3_dot(lowest, outward) - fabs(dvec3_dot(box->half, outward)) - b->rounding;
    const double border = cairn_dmax(-gap->separation, 0);
    return border < shallow && (beyond[0] || fabs(lowest.x) <= box->half.x - border) &&
           (beyond[1] || fabs(lowest.y) <= box->half.y - border) &&
           (beyond[2] || fabs(lowest.z) <= box->half.z - border);
}

float cairn_touch_solids(const cairn_piece *a, const cairn_piece *b, const cairn_probe *probe,
                         cairn_manifold *manifold)
{
    cairn_solid first;
    cairn_solid second;
    cairn_solid_place(&first, a, b->pose.position);
    cairn_solid_place(&second, b, b->pose.position);
    cairn_gap gap;
    if (first.type != CAIRN_SHAPE_BOX ||
        !find_gap_over_face(&first, &second, a->shape->measures.inner_radius, &gap)) {
        const uint32_t bits = probe->hint->bits;
        const cairn_dvec3 guess = {unpack_component(bits, 0), unpack_component(bits, 1),
                                   unpack_component(bits, 2)};
        gap = cairn_gap_follow(&first, &second, guess, probe->within);
        probe->hint->bits = pack_component(gap.normal.x, 0) | pack_component(gap.normal.y, 1) |
                            pack_component(gap.normal.z, 2);
    }
    manifold->normal = dvec3_round(gap.normal);
    manifold->point_count = 0;
    if ((float)gap.separation <= probe->within) {
        cairn_solids_manifold(&first, &second, &gap, probe, manifold);
    }
    return (float)gap.separation;
}
