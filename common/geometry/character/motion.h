/* The moves that a character's step is made of. */
#pragma once

#include "common/geometry/character/planes.h"
#include "common/geometry/character/sweep.h"

/* A character in the course of a step. */
typedef struct cairn_motion {
    cairn_dvec3 center; /* from where it began */
    double walkable;    /* see cairn_walkable_cosine */
    double step_height;
    cairn_surroundings around;
} cairn_motion;

/* What a move ran into, as limits on the velocity. */
typedef struct cairn_blockers {
    cairn_clip_planes all;
    cairn_clip_planes walls; /* those that bear no weight */
    cairn_dvec3 beneath;     /* the normal of the last slope or floor under it, or zero */
} cairn_blockers;

static inline cairn_dvec3 cairn_horizontal(cairn_dvec3 v)
{
    return (cairn_dvec3){v.x, 0, v.z};
}

static inline double cairn_feet_height(const cairn_motion *motion)
{
    return motion->center.y - motion->around.half_length - motion->around.radius;
}

/* A dynamic body may stop the character, but only the solver knows how hard it hits. */
static inline double cairn_speed_along(const cairn_touch *touch, cairn_dvec3 normal,
                                       cairn_dvec3 frame_velocity)
{
    const double speed = dvec3_dot(dvec3_sub(touch->velocity, frame_velocity), normal);
    return touch->kind == CAIRN_OBSTACLE_DYNAMIC ? cairn_dmin(speed, 0) : speed;
}

/* ---- slide.c ---- */

/* Clips a vector to the planes. A steep slope at rest turns none of it upwards, or a running jump
 * would go twice as high there. */
cairn_dvec3 cairn_deflect(const cairn_motion *motion, const cairn_clip_planes *planes,
                          cairn_dvec3 v);

/* Collide and slide: follows the sweep's shift from the centre, along whatever it meets. A fall
 * onto a floor keeps its horizontal part. */
cairn_blockers cairn_slide(cairn_motion *motion, cairn_sweep sweep);

/* Moves out of whatever it overlaps, without passing through anything firmer. */
void cairn_depenetrate(cairn_motion *motion, bool on_ground);

/* ---- walk.c ---- */

/* Moves by a horizontal shift, up slopes and steps and along walls, from a ground with this normal
 * and velocity. It may end above the ground. Gives the walls, as limits on the velocity over it. */
cairn_clip_planes cairn_walk(cairn_motion *motion, cairn_dvec3 shift, cairn_dvec3 ground_normal,
                             cairn_dvec3 ground_velocity);

/* Lowers it by up to `depth` onto something that it can stand on. If there is none, it goes no
 * lower than `from_height`: that of its centre when it last stood, or infinity for a fall. */
bool cairn_settle(cairn_motion *motion, double depth, double from_height, cairn_touch *ground);
