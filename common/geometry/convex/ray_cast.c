#include "common/geometry/convex/ray_cast.h"

/* The interval of a line that is inside every region so far, in the target's frame. */
typedef struct ray_interval {
    cairn_dvec3 start, direction;
    double enter, leave;
    cairn_dvec3 normal; /* where it enters */
} ray_interval;

/* The slab |x| ≤ half about a unit axis. */
static inline void clip_to_slab(ray_interval *ray, cairn_dvec3 axis, double start, double direction,
                                double half)
{
    if (direction == 0) {
        ray->leave = fabs(start) > half ? -INFINITY : ray->leave;
        return;
    }
    const double inverse = 1 / direction;
    const double side = copysign(half, direction);
    const double enter = (-side - start) * inverse;
    ray->leave = cairn_dmin(ray->leave, (side - start) * inverse);
    if (enter > ray->enter) {
        ray->enter = enter;
        ray->normal = dvec3_scale(axis, -copysign(1, direction));
    }
}

/* The region |start + t direction| ≤ radius. The roots are taken about the nearest approach, which
 * stays precise for a ray from far away. */
static void clip_to_round(ray_interval *ray, cairn_dvec3 start, cairn_dvec3 direction,
                          double radius)
{
    const double square = dvec3_length_squared(direction);
    const bool is_axial = square < CYLINDER_AXIAL_SINE * CYLINDER_AXIAL_SINE;
    const double middle = is_axial ? 0 : -dvec3_dot(start, direction) / square;
    const cairn_dvec3 nearest = dvec3_add_scaled(start, direction, middle);
    const double room = radius * radius - dvec3_length_squared(nearest);
    if (room < 0) {
        ray->leave = -INFINITY;
    } else if (!is_axial) {
        const double half_chord = sqrt(room / square);
        ray->leave = cairn_dmin(ray->leave, middle + half_chord);
        if (middle - half_chord > ray->enter) {
            ray->enter = middle - half_chord;
            ray->normal =
                dvec3_scale(dvec3_add_scaled(nearest, direction, -half_chord), 1 / radius);
        }
    }
}

static void clip_to_cylinder(ray_interval *ray, double radius, double half_length)
{
    clip_to_round(ray, (cairn_dvec3){ray->start.x, 0, ray->start.z},
                  (cairn_dvec3){ray->direction.x, 0, ray->direction.z}, radius);
    clip_to_slab(ray, (cairn_dvec3){0, 1, 0}, ray->start.y, ray->direction.y, half_length);
}

/* A capsule is convex, so its interval spans those of its cylinder and its two balls. */
static void clip_to_capsule(ray_interval *ray, double radius, double half_length)
{
    const ray_interval whole = *ray;
    clip_to_cylinder(ray, radius, half_length);
    for (int side = -1; side <= 1; side += 2) {
        ray_interval ball = whole;
        clip_to_round(&ball, dvec3_sub(whole.start, (cairn_dvec3){0, side * half_length, 0}),
                      whole.direction, radius);
        if (ball.enter < ball.leave) {
            const bool was_hit = ray->enter < ray->leave;
            const double leave = was_hit ? cairn_dmax(ray->leave, ball.leave) : ball.leave;
            *ray = was_hit && ray->enter < ball.enter ? *ray : ball;
            ray->leave = leave;
        }
    }
}

static void clip_to_box(ray_interval *ray, cairn_dvec3 half)
{
    clip_to_slab(ray, (cairn_dvec3){1, 0, 0}, ray->start.x, ray->direction.x, half.x);
    clip_to_slab(ray, (cairn_dvec3){0, 1, 0}, ray->start.y, ray->direction.y, half.y);
    clip_to_slab(ray, (cairn_dvec3){0, 0, 1}, ray->start.z, ray->direction.z, half.z);
}

/* Where the line crosses a face's plane: t = (start·n - offset) / (-direction·n). */
static double crossing(const ray_interval *ray, const cairn_hull_face *face)
{
    const cairn_dvec3 normal = dvec3_from(face->normal);
    return (face->offset - dvec3_dot(ray->start, normal)) / dvec3_dot(ray->direction, normal);
}

/* Cyrus-Beck clipping. Floats choose the faces by which the line enters and leaves, four at a time,
 * from its point nearest the hull's origin. Doubles then give the distances. */
static void clip_to_hull(ray_interval *ray, const cairn_hull *hull)
{
    const cairn_dvec3 nearest = dvec3_reject(ray->start, ray->direction);
    if (dvec3_length_squared(nearest) > (double)hull->reach * hull->reach) {
        ray->leave = -INFINITY;
        return;
    }
    const cairn_simd_vec3 start = simd_vec3_splat(dvec3_round(nearest));
    const cairn_simd_vec3 direction = simd_vec3_splat(dvec3_round(ray->direction));
    cairn_simd_argmax enter = simd_argmax_start();
    cairn_simd_argmax leave = simd_argmax_start();
    cairn_mask4 passes = {0};
    for (uint32_t i = 0; 4 * i < hull->face_count; i++) {
        const cairn_hull_planes *planes = &hull->plane_groups[i];
        const cairn_simd4 height = simd_vec3_dot(&planes->normals, &start) - planes->offsets;
        const cairn_simd4 opening = simd_vec3_dot(&planes->normals, &direction);
        const cairn_mask4 parallel = simd4_abs(opening) < RAY_PARALLEL_SINE;
        const cairn_simd4 score = height / simd4_max(simd4_abs(opening), simd4_splat(MIN_DIVISOR));
        passes |= parallel & (height > 0);
        simd_argmax_add(&enter, i, score, ~parallel & (opening < 0));
        simd_argmax_add(&leave, i, score, ~parallel & (opening > 0));
    }
    uint32_t front = 0;
    uint32_t back = 0;
    if (simd4_movemask(passes) != 0 || simd_argmax_finish(&enter, &front) == -INFINITY ||
        simd_argmax_finish(&leave, &back) == -INFINITY) {
        ray->leave = -INFINITY;
        return;
    }
    ray->enter = crossing(ray, &hull->faces[front]);
    ray->leave = cairn_dmin(ray->leave, crossing(ray, &hull->faces[back]));
    ray->normal = dvec3_from(hull->faces[front].normal);
}

/* Solves t d = a + u (b - a) + v (c - a) by Cramer's rule (Möller and Trumbore, "Fast, minimum
 * storage ray-triangle intersection", 1997). */
bool cairn_ray_cast_triangle(const cairn_dvec3 corners[3], cairn_dvec3 direction, double limit,
                             cairn_linear_hit *hit)
{
    const cairn_dvec3 first = dvec3_sub(corners[1], corners[0]);
    const cairn_dvec3 second = dvec3_sub(corners[2], corners[0]);
    const cairn_dvec3 normal = dvec3_cross(first, second);
    const double facing = dvec3_dot(normal, direction);
    const double square = dvec3_length_squared(normal);
    if (facing * facing <= RAY_TRIANGLE_TOLERANCE * RAY_TRIANGLE_TOLERANCE * square) {
        return false;
    }
    const double inverse = 1 / facing;
    const cairn_dvec3 moment = dvec3_cross(corners[0], direction);
    const double u = dvec3_dot(moment, second) * inverse;
    const double v = -dvec3_dot(moment, first) * inverse;
    const double distance = dvec3_dot(normal, corners[0]) * inverse;
    if ((cairn_dmin(cairn_dmin(u, v), 1 - u - v) < -RAY_TRIANGLE_TOLERANCE) | (distance < 0) |
        (distance > limit)) {
        return false;
    }
    *hit = (cairn_linear_hit){distance, dvec3_scale(direction, distance),
                              dvec3_scale(normal, -copysign(1, facing) / sqrt(square))};
    return true;
}

static void clip_to_solid(ray_interval *ray, const cairn_convex *target)
{
    switch (target->type) {
    case CAIRN_SHAPE_SPHERE:
        clip_to_round(ray, ray->start, ray->direction, target->convex_radius);
        break;
    case CAIRN_SHAPE_CAPSULE:
        clip_to_capsule(ray, target->convex_radius, target->half.y);
        break;
    case CAIRN_SHAPE_BOX:
        clip_to_box(ray, target->half);
        break;
    case CAIRN_SHAPE_CYLINDER:
        clip_to_cylinder(ray, target->half.x, target->half.y);
        break;
    default:
        clip_to_hull(ray, target->hull);
        break;
    }
}

bool cairn_linear_cast_point(const cairn_convex *target, cairn_dvec3 direction, double limit,
                             cairn_linear_hit *hit)
{
    if (target->type == CAIRN_CONVEX_TRIANGLE) {
        const cairn_dvec3 corners[3] = {dvec3_add(target->origin, target->corners[0]),
                                        dvec3_add(target->origin, target->corners[1]),
                                        dvec3_add(target->origin, target->corners[2])};
        return cairn_ray_cast_triangle(corners, direction, limit, hit);
    }
    ray_interval ray = {dmat3_apply_transposed(&target->axes, dvec3_negate(target->origin)),
                        dmat3_apply_transposed(&target->axes, direction), -INFINITY, limit};
    clip_to_solid(&ray, target);
    const double distance = cairn_dmax(ray.enter, 0);
    if (distance > ray.leave) {
        return false;
    }
    *hit = (cairn_linear_hit){distance, dvec3_scale(direction, distance),
                              dmat3_apply(&target->axes, ray.normal),
                              ray.enter < -CAST_CONTACT_DISTANCE};
    return true;
}
