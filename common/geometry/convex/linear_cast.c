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
            hit->normal = closest.normal;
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
