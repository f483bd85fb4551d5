#include "common/geometry/convex/path.h"

#include "common/geometry/convex/gap.h"

enum {
    MOST_ADVANCES = 64
};

/* Metres. Solids this near are in touch, and neither apart nor overlapping. */
static const double TOUCHING = 1e-6;

/* The sine of an angle under which a path runs along a surface. Directions come as floats. */
static const double GRAZING = 1e-6;

/* The share of a triangle by which a ray may miss it, so that none slips between two. */
static const double BORDER = 1e-9;

/* The gap is a convex function of the distance gone, so Newton's method never passes its zero. */
bool cairn_path_of_solid(const cairn_solid *target, const cairn_solid *solid, cairn_dvec3 direction,
                         double limit, cairn_path_end *end)
{
    cairn_solid moved = *solid;
    cairn_gap gap = cairn_gap_find(target, &moved, (cairn_dvec3){0}, TOUCHING);
    end->overlapped = gap.separation < -TOUCHING;
    end->distance = 0;
    for (uint32_t i = 0; i < MOST_ADVANCES && !end->overlapped; i++) {
        const double closing = -dvec3_dot(direction, gap.normal);
        if (gap.separation <= TOUCHING && (i > 0 || closing > GRAZING)) {
            break;
        }
        if (closing <= GRAZING * (gap.separation <= TOUCHING) ||
            gap.separation - TOUCHING > closing * (limit - end->distance)) {
            return false;
        }
        end->distance += (gap.separation - TOUCHING / 8) / closing;
        moved.origin = dvec3_add_scaled(solid->origin, direction, end->distance);
        gap = cairn_gap_find(target, &moved, gap.normal, TOUCHING);
    }
    end->distance = cairn_dmin(end->distance, limit);
    end->normal = gap.normal;
    end->point = dvec3_add_scaled(gap.on_b, gap.normal, -(solid->rounding + gap.separation));
    return true;
}

/* The part of a ray that is behind every plane so far, in the target's frame. */
typedef struct span {
    cairn_dvec3 start, direction;
    double enter, leave;
    cairn_dvec3 normal; /* where it enters */
} span;

static void cut_span(span *ray, cairn_dvec3 normal, double offset)
{
    const double height = dvec3_dot(ray->start, normal) - offset;
    const double closing = -dvec3_dot(ray->direction, normal);
    if (closing > 0 && height > ray->enter * closing) {
        ray->enter = height / closing;
        ray->normal = normal;
    } else if (closing < 0) {
        ray->leave = cairn_dmin(ray->leave, height / closing);
    } else if (closing == 0 && height > 0) {
        ray->leave = -INFINITY;
    }
}

static void cut_by_faces(span *ray, const cairn_solid *target)
{
    if (target->type == CAIRN_SHAPE_HULL) {
        for (uint32_t i = 0; i < target->hull->face_count; i++) {
            const cairn_hull_face *face = &target->hull->faces[i];
            cut_span(ray, dvec3_from(face->normal), face->offset);
        }
        return;
    }
    for (int side = -1; side <= 1; side += 2) {
        cut_span(ray, (cairn_dvec3){side, 0, 0}, target->half.x);
        cut_span(ray, (cairn_dvec3){0, side, 0}, target->half.y);
        cut_span(ray, (cairn_dvec3){0, 0, side}, target->half.z);
    }
}

static bool pierce_polyhedron(const cairn_solid *target, cairn_dvec3 direction, double limit,
                              cairn_path_end *end)
{
    span ray = {dmat3_apply_transposed(&target->axes, dvec3_negate(target->origin)),
                dmat3_apply_transposed(&target->axes, direction), -INFINITY, limit};
    cut_by_faces(&ray, target);
    end->overlapped = ray.enter < -TOUCHING;
    end->distance = cairn_dmax(ray.enter, 0);
    end->normal = dmat3_apply(&target->axes, ray.normal);
    return end->distance <= ray.leave;
}

/* After Möller and Trumbore. */
static bool pierce_triangle(const cairn_solid *target, cairn_dvec3 direction, double limit,
                            cairn_path_end *end)
{
    const cairn_dvec3 corner = dvec3_add(target->origin, target->corners[0]);
    const cairn_dvec3 first = dvec3_sub(target->corners[1], target->corners[0]);
    const cairn_dvec3 second = dvec3_sub(target->corners[2], target->corners[0]);
    const cairn_dvec3 normal = dvec3_cross(first, second);
    const double facing = dvec3_dot(normal, direction);
    if (facing * facing <= BORDER * BORDER * dvec3_length_squared(normal)) {
        return false;
    }
    const cairn_dvec3 moment = dvec3_cross(corner, direction);
    const double u = dvec3_dot(moment, second) / facing;
    const double v = -dvec3_dot(moment, first) / facing;
    end->overlapped = false;
    end->distance = dvec3_dot(normal, corner) / facing;
    if (u < -BORDER || v < -BORDER || u + v > 1 + BORDER || end->distance < 0 ||
        end->distance > limit) {
        return false;
    }
    end->normal = dvec3_facing(cairn_solid_triangle_normal(target), dvec3_negate(direction));
    return true;
}

bool cairn_path_of_point(const cairn_solid *target, cairn_dvec3 direction, double limit,
                         cairn_path_end *end)
{
    if (target->type != CAIRN_SHAPE_BOX && target->type < CAIRN_SHAPE_HULL) {
        const cairn_solid point = {.type = CAIRN_SHAPE_SPHERE};
        return cairn_path_of_solid(target, &point, direction, limit, end);
    }
    const bool met = target->type == CAIRN_SHAPE_MESH
                         ? pierce_triangle(target, direction, limit, end)
                         : pierce_polyhedron(target, direction, limit, end);
    if (met) {
        end->point = dvec3_scale(direction, end->distance);
    }
    return met;
}
