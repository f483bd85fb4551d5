#include "common/geometry/convex/linear_cast.h"

#include "common/geometry/convex/gjk.h"

enum {
    MAX_ADVANCES = 64
};

/* Conservative advancement for a translation (van den Bergen, "Ray casting against general convex
 * objects with application to continuous collision detection", 2004): t += d(t) / (-direction·n).
 * This is Newton's method on the distance d(t), which is convex, so it never overshoots. */
bool cairn_linear_cast(const cairn_convex *target, const cairn_convex *convex,
                       cairn_dvec3 direction, double limit, cairn_linear_hit *hit)
{
    cairn_convex moved = *convex;
    cairn_gjk_result closest = cairn_gjk(target, &moved, (cairn_dvec3){0}, CAST_CONTACT_DISTANCE);
    hit->overlapped = closest.separation < -CAST_CONTACT_DISTANCE;
    hit->distance = 0;
    for (uint32_t i = 0; i < MAX_ADVANCES && !hit->overlapped; i++) {
        const double closing = -dvec3_dot(direction, closest.normal);
        if (closest.separation <= CAST_CONTACT_DISTANCE && (i > 0 || closing > CAST_GRAZING_SINE)) {
            break;
        }
        if (closing <= CAST_GRAZING_SINE * (closest.separation <= CAST_CONTACT_DISTANCE) ||
            closest.separation - CAST_CONTACT_DISTANCE > closing * (limit - hit->distance)) {
            return false;
        }
        hit->distance += (closest.separation - CAST_CONTACT_DISTANCE / 8) / closing;
        moved.origin = dvec3_add_scaled(convex->origin, direction, hit->distance);
        closest = cairn_gjk(target, &moved, closest.normal, CAST_CONTACT_DISTANCE);
    }
    hit->distance = cairn_dmin(hit->distance, limit);
    hit->normal = closest.normal;
    hit->point = dvec3_add_scaled(closest.on_b, closest.normal,
                                  -(convex->convex_radius + closest.separation));
    return true;
}

/* The interval of a ray that is inside every half-space so far, in the target's frame. */
typedef struct ray_interval {
    cairn_dvec3 start, direction;
    double enter, leave;
    cairn_dvec3 normal; /* where it enters */
} ray_interval;

/* Cyrus-Beck clipping: the ray crosses the plane at t = (start·n - offset) / (-direction·n). */
static void clip_to_plane(ray_interval *ray, cairn_dvec3 normal, double offset)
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

static void clip_to_faces(ray_interval *ray, const cairn_convex *target)
{
    if (target->type == CAIRN_SHAPE_HULL) {
        for (uint32_t i = 0; i < target->hull->face_count; i++) {
            const cairn_hull_face *face = &target->hull->faces[i];
            clip_to_plane(ray, dvec3_from(face->normal), face->offset);
        }
        return;
    }
    for (int side = -1; side <= 1; side += 2) {
        clip_to_plane(ray, (cairn_dvec3){side, 0, 0}, target->half.x);
        clip_to_plane(ray, (cairn_dvec3){0, side, 0}, target->half.y);
        clip_to_plane(ray, (cairn_dvec3){0, 0, side}, target->half.z);
    }
}

static bool ray_polyhedron(const cairn_convex *target, cairn_dvec3 direction, double limit,
                           cairn_linear_hit *hit)
{
    ray_interval ray = {dmat3_apply_transposed(&target->axes, dvec3_negate(target->origin)),
                        dmat3_apply_transposed(&target->axes, direction), -INFINITY, limit};
    clip_to_faces(&ray, target);
    hit->overlapped = ray.enter < -CAST_CONTACT_DISTANCE;
    hit->distance = cairn_dmax(ray.enter, 0);
    hit->normal = dmat3_apply(&target->axes, ray.normal);
    return hit->distance <= ray.leave;
}

/* Solves t d = a + u (b - a) + v (c - a) by Cramer's rule (Möller and Trumbore, "Fast, minimum
 * storage ray-triangle intersection", 1997). */
static bool ray_triangle(const cairn_convex *target, cairn_dvec3 direction, double limit,
                         cairn_linear_hit *hit)
{
    const cairn_dvec3 corner = dvec3_add(target->origin, target->corners[0]);
    const cairn_dvec3 first = dvec3_sub(target->corners[1], target->corners[0]);
    const cairn_dvec3 second = dvec3_sub(target->corners[2], target->corners[0]);
    const cairn_dvec3 normal = dvec3_cross(first, second);
    const double facing = dvec3_dot(normal, direction);
    if (facing * facing <=
        RAY_TRIANGLE_TOLERANCE * RAY_TRIANGLE_TOLERANCE * dvec3_length_squared(normal)) {
        return false;
    }
    const cairn_dvec3 moment = dvec3_cross(corner, direction);
    const double u = dvec3_dot(moment, second) / facing;
    const double v = -dvec3_dot(moment, first) / facing;
    hit->overlapped = false;
    hit->distance = dvec3_dot(normal, corner) / facing;
    if (u < -RAY_TRIANGLE_TOLERANCE || v < -RAY_TRIANGLE_TOLERANCE ||
        u + v > 1 + RAY_TRIANGLE_TOLERANCE || hit->distance < 0 || hit->distance > limit) {
        return false;
    }
    hit->normal = dvec3_facing(cairn_convex_triangle_normal(target), dvec3_negate(direction));
    return true;
}

bool cairn_linear_cast_point(const cairn_convex *target, cairn_dvec3 direction, double limit,
                             cairn_linear_hit *hit)
{
    if (!cairn_linear_cast_is_closed_form(target->type)) {
        const cairn_convex point = {.type = CAIRN_SHAPE_SPHERE};
        return cairn_linear_cast(target, &point, direction, limit, hit);
    }
    const bool was_hit = target->type == CAIRN_CONVEX_TRIANGLE
                             ? ray_triangle(target, direction, limit, hit)
                             : ray_polyhedron(target, direction, limit, hit);
    if (was_hit) {
        hit->point = dvec3_scale(direction, hit->distance);
    }
    return was_hit;
}
