#include "common/geometry/character/motion.h"
#include "common/geometry/character/tolerances.h"

enum {
    DEPENETRATION_ROUNDS = 4 /* for each kind of obstacle; the next step goes on from there */
};

static void add_blocker(const cairn_touch *touch, cairn_blockers *blockers)
{
    const cairn_clip_plane plane = {touch->normal,
                                    cairn_speed_along(touch, touch->normal, (cairn_dvec3){0})};
    blockers->all.items[blockers->all.count++] = plane;
    if (touch->normal.y > MOVER_WALL_SINE) {
        blockers->beneath = touch->normal;
    } else {
        blockers->walls.items[blockers->walls.count++] = plane;
    }
}

cairn_dvec3 cairn_deflect(const cairn_motion *motion, const cairn_clip_planes *planes,
                          cairn_dvec3 v)
{
    for (uint32_t i = 0; i < planes->count; i++) {
        const cairn_clip_plane plane = planes->items[i];
        const cairn_dvec3 across = cairn_horizontal(plane.normal);
        const double excess = -dvec3_dot(across, v) - plane.normal.y * cairn_dmax(v.y, 0);
        if (plane.normal.y > 0 && plane.normal.y < motion->walkable && plane.bound == 0 &&
            excess > 0) {
            v = dvec3_add_scaled(v, across, excess / dvec3_length_squared(across));
        }
    }
    return cairn_planes_clip(planes, v);
}

cairn_blockers cairn_slide(cairn_motion *motion, cairn_sweep sweep)
{
    const double timed = sweep.remaining;
    cairn_blockers blockers = {0};
    cairn_clip_planes planes = {0};
    cairn_dvec3 wanted = sweep.shift;
    double left = 1;
    while (planes.count < CAIRN_MAX_PLANES) {
        sweep.from = motion->center;
        sweep.shift = dvec3_scale(cairn_deflect(motion, &planes, wanted), left);
        sweep.remaining = timed * left;
        if (timed == 0 && planes.count > 0 && dvec3_length(sweep.shift) < MOVER_CONTACT_DISTANCE) {
            break; /* it is wedged */
        }
        cairn_touch touch;
        const bool hit = cairn_sweep_capsule(&motion->around, &sweep, &touch);
        motion->center = dvec3_add_scaled(motion->center, sweep.shift, hit ? touch.fraction : 1);
        if (!hit) {
            break;
        }
        left *= 1 - touch.fraction;
        const cairn_clip_plane plane = {touch.normal, timed * dvec3_dot(touch.shift, touch.normal)};
        planes.items[planes.count++] = plane;
        if (touch.normal.y >= motion->walkable && wanted.y <= timed * touch.shift.y) {
            wanted.y += (plane.bound - dvec3_dot(wanted, plane.normal)) / plane.normal.y;
        }
        add_blocker(&touch, &blockers);
    }
    return blockers;
}

/* A floor lifts the character straight up, or it would creep downhill. Anything else moves one
 * that stands along its ground, unless it is nearly overhead. */
static cairn_dvec3 way_out(const cairn_motion *motion, const cairn_touch *overlap, bool on_ground)
{
    const cairn_dvec3 across = cairn_horizontal(overlap->normal);
    if (overlap->normal.y >= motion->walkable) {
        return (cairn_dvec3){0, overlap->depth / overlap->normal.y, 0};
    }
    if (on_ground && dvec3_length_squared(across) > 0.25) {
        return dvec3_scale(across, overlap->depth / dvec3_length_squared(across));
    }
    return dvec3_scale(overlap->normal, overlap->depth);
}

static void leave_overlaps(cairn_motion *motion, cairn_obstacle_kind kind, bool on_ground)
{
    cairn_touch overlap;
    for (uint32_t round = 0; cairn_find_overlap(&motion->around, motion->center, kind, &overlap);
         round++) {
        if (round == DEPENETRATION_ROUNDS) {
            /* Buried among bodies that each push it into another, it rises until it is free. */
            if (kind == CAIRN_OBSTACLE_FIXED && overlap.depth > motion->around.radius / 2) {
                motion->center.y += motion->around.radius;
            }
            return;
        }
        /* Characters that were put on one spot all leave it the same way, through each other. */
        const bool passes = kind == CAIRN_OBSTACLE_DYNAMIC && overlap.depth > motion->around.radius;
        const cairn_dvec3 before = motion->center;
        cairn_slide(motion, (cairn_sweep){.shift = way_out(motion, &overlap, on_ground),
                                          .last_kind = passes ? CAIRN_OBSTACLE_MOVING : kind});
        if (kind == CAIRN_OBSTACLE_DYNAMIC &&
            dvec3_length(dvec3_sub(motion->center, before)) < MOVER_DYNAMIC_OVERLAP) {
            return; /* it is free, or hemmed in until others have moved */
        }
    }
}

void cairn_depenetrate(cairn_motion *motion, bool on_ground)
{
    const uint32_t kinds = cairn_find_overlapping_kinds(&motion->around, motion->center);
    for (uint32_t kind = CAIRN_OBSTACLE_DYNAMIC + 1; kind-- > 0;) {
        if (kinds >> kind != 0) {
            leave_overlaps(motion, (cairn_obstacle_kind)kind, on_ground);
        }
    }
}
