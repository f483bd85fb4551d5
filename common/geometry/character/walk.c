/* Walking. The horizontal motion is what the input asks for, less what walls take. The height
 * follows from it: the capsule is lifted over a step, and then lowered until it rests, so that its
 * round end rolls over each edge. */
#include "common/geometry/character/motion.h"
#include "common/geometry/character/tolerances.h"

static const cairn_dvec3 UP = {0, 1, 0};

/* Moves as far as it can. False if nothing was in the way. */
static bool advance(cairn_motion *motion, cairn_dvec3 shift, cairn_touch *touch)
{
    const cairn_sweep sweep = {motion->center, shift, .last_kind = CAIRN_OBSTACLE_DYNAMIC};
    const bool hit = cairn_sweep_capsule(&motion->around, &sweep, touch);
    motion->center = dvec3_add_scaled(motion->center, shift, hit ? touch->fraction : 1);
    return hit;
}

static cairn_dvec3 at_height(cairn_dvec3 point, double height)
{
    return (cairn_dvec3){point.x, height, point.z};
}

/* The point that is `distance` in front of a steep touch, or behind it if that is negative. */
static cairn_dvec3 in_front_of(const cairn_touch *touch, double distance)
{
    return dvec3_add_scaled(touch->point, dvec3_normalize_or(cairn_horizontal(touch->normal), UP),
                            distance);
}

/* Whether a steep touch is with a step whose top is below `highest`, and at what height that is. A
 * ridge with nothing behind it counts too. A loose ball does not: it is there to be kicked. */
static bool find_tread(cairn_motion *motion, const cairn_touch *touch, double highest,
                       double *height)
{
    if (touch->point.y > highest || (touch->kind == CAIRN_OBSTACLE_DYNAMIC && touch->is_round)) {
        return false;
    }
    const double depths[] = {MOVER_TREAD_NEAR, MOVER_TREAD_FAR};
    for (uint32_t i = 0; i < 2; i++) {
        const cairn_dvec3 above = at_height(in_front_of(touch, -depths[i]), highest);
        if (cairn_probe_ray(&motion->around, at_height(motion->center, highest), above).hit) {
            return false;
        }
        const cairn_probe top = cairn_probe_ray(
            &motion->around, above, at_height(above, touch->point.y - MOVER_STEP_TOLERANCE));
        if (top.hit ? top.normal.y >= motion->walkable : touch->normal.y > MOVER_WALL_SINE) {
            *height = cairn_dmax(touch->point.y, top.hit ? top.point.y : touch->point.y);
            return true;
        }
    }
    return false;
}

/* Lifts the feet to the top of the step that was touched, if it is one, and if there is room. */
static bool step_up(cairn_motion *motion, const cairn_touch *touch, double *floor_height)
{
    double tread = 0;
    if (!find_tread(motion, touch, *floor_height + motion->step_height, &tread)) {
        return false;
    }
    const double before = motion->center.y;
    cairn_touch ceiling;
    advance(motion, dvec3_scale(UP, cairn_dmax(tread - cairn_feet_height(motion), 0)), &ceiling);
    if (motion->center.y - before < MOVER_CONTACT_DISTANCE) {
        return false;
    }
    *floor_height = tread;
    return true;
}

/* The rise that keeps a horizontal shift in the plane with this normal. */
static double rise_along(cairn_dvec3 floor, cairn_dvec3 shift)
{
    return -(floor.x * shift.x + floor.z * shift.z) / floor.y;
}

/* A shift that follows the floor f clears the wall n if (n - f n.y / f.y)·shift ≥ 0, and that
 * normal is horizontal. */
static cairn_dvec3 wall_normal(cairn_dvec3 wall, cairn_dvec3 floor)
{
    return dvec3_normalize_or(cairn_horizontal(dvec3_add_scaled(wall, floor, -wall.y / floor.y)),
                              (cairn_dvec3){0});
}

cairn_clip_planes cairn_walk(cairn_motion *motion, cairn_dvec3 shift, cairn_dvec3 ground_normal,
                             cairn_dvec3 ground_velocity)
{
    cairn_clip_planes walls = {0};
    cairn_clip_planes speeds = {0};
    cairn_dvec3 floor = ground_normal.y >= motion->walkable ? ground_normal : UP;
    double floor_height = cairn_feet_height(motion) + motion->around.radius * (1 - ground_normal.y);
    for (uint32_t i = 0; i < CAIRN_MAX_PLANES; i++) {
        cairn_dvec3 along = cairn_planes_clip(&walls, shift);
        along.y = rise_along(floor, along);
        cairn_touch touch;
        if (dvec3_length(along) < MOVER_CONTACT_DISTANCE || !advance(motion, along, &touch)) {
            break;
        }
        shift = dvec3_scale(shift, 1 - touch.fraction);
        floor_height += cairn_dmin(along.y * touch.fraction, 0);
        if (touch.normal.y >= motion->walkable) {
            floor = touch.normal;
            floor_height = touch.point.y;
        } else if (step_up(motion, &touch, &floor_height)) {
            floor = UP;
        } else {
            const cairn_dvec3 normal = wall_normal(touch.normal, floor);
            walls.items[walls.count++] = (cairn_clip_plane){normal, 0};
            speeds.items[speeds.count++] = (cairn_clip_plane){
                normal, cairn_dmin(cairn_speed_along(&touch, normal, ground_velocity), 0)};
        }
    }
    return speeds;
}

/* A character stands on the side of an edge while it climbs it, or where there is a step below.
 * Otherwise it would hang from every cliff by the rim of its capsule. */
static bool is_on_stairs(cairn_motion *motion, const cairn_touch *touch, double from_height)
{
    double tread = 0;
    if (!find_tread(motion, touch, touch->point.y + motion->step_height, &tread)) {
        return false;
    }
    if (motion->center.y > from_height - MOVER_CONTACT_DISTANCE) {
        return true;
    }
    const cairn_dvec3 front = in_front_of(touch, MOVER_TREAD_BELOW);
    const cairn_probe below =
        cairn_probe_ray(&motion->around, front, at_height(front, front.y - motion->step_height));
    return below.hit && below.normal.y >= motion->walkable;
}

/* Slides a little way down from a steep touch, to a floor at its foot or into a wedge. On a slope
 * of θ, a unit fall keeps a downward part of sin²θ, so a crease can be judged as a slope is. */
static bool find_support(cairn_motion *motion, double from_height, cairn_touch *ground)
{
    cairn_clip_planes slopes = {0};
    while (ground->normal.y < motion->walkable && !is_on_stairs(motion, ground, from_height)) {
        slopes.items[slopes.count++] = (cairn_clip_plane){ground->normal, 0};
        const cairn_dvec3 downhill = cairn_planes_clip(&slopes, dvec3_negate(UP));
        if (-downhill.y <= 1 - motion->walkable * motion->walkable) {
            ground->normal = UP;
            return true;
        }
        if (slopes.count == CAIRN_MAX_PLANES ||
            !advance(motion, dvec3_scale(downhill, MOVER_LANDING_DEPTH), ground)) {
            return false;
        }
    }
    return true;
}

bool cairn_settle(cairn_motion *motion, double depth, double from_height, cairn_touch *ground)
{
    const cairn_dvec3 start = motion->center;
    const bool hit = advance(motion, dvec3_scale(UP, -depth), ground);
    const double lowest = motion->center.y;
    if (hit && find_support(motion, from_height, ground)) {
        return true;
    }
    motion->center = at_height(start, cairn_dclamp(from_height, lowest, start.y));
    return false;
}
