/* The convex pieces around a character. They are found once for a step, and shared by its sweeps.
 * Points are relative to where the character began the step. */
#pragma once

#include "common/geometry/character/mover.h"
#include "common/geometry/convex/convex.h"

enum {
    CAIRN_CACHED_PIECES = 48 /* among more, each sweep finds its own */
};

/* In a squeeze, the earlier kind wins. */
typedef enum cairn_obstacle_kind {
    CAIRN_OBSTACLE_FIXED,
    CAIRN_OBSTACLE_MOVING, /* a kinematic body in motion */
    CAIRN_OBSTACLE_DYNAMIC,
} cairn_obstacle_kind;

typedef struct cairn_gap {
    cairn_dvec3 normal; /* out of the piece */
    double separation;
} cairn_gap;

typedef struct cairn_obstacle_piece {
    cairn_aabb bounds; /* of the places of the capsule's centre that may touch it in the step */
    cairn_obstacle_kind kind;
    const cairn_obstacle *obstacle;
    cairn_dvec3 shift;       /* of a moving one over the step, at the character */
    cairn_dvec3 measured_at; /* the centre at its last gap, whose normal is zero before the first */
    cairn_gap gap;
    cairn_convex convex;
} cairn_obstacle_piece;

typedef struct cairn_surroundings {
    const cairn_capsule_mover *mover;
    cairn_position origin;
    double dt;
    double radius, half_length; /* the capsule's */
    cairn_aabb region;          /* the places of its centre for which the rest holds */
    cairn_obstacle_list obstacles;
    bool any_moving;
    uint32_t count; /* above CAIRN_CACHED_PIECES if they did not fit */
    cairn_obstacle_piece pieces[CAIRN_CACHED_PIECES];
} cairn_surroundings;

/* Finds what the capsule could touch with its centre in `region`. */
void cairn_surroundings_start(cairn_surroundings *around, const cairn_capsule_mover *mover,
                              cairn_position origin, double dt, cairn_aabb region);

/* NULL if it is not near. Good until the next visit. */
const cairn_obstacle *cairn_surroundings_find(const cairn_surroundings *around, uint64_t id);

typedef void cairn_piece_visitor(void *context, cairn_obstacle_piece *piece);

/* Visits each piece that the capsule could touch with its centre between two points, which may be
 * outside the first region. */
void cairn_surroundings_visit(cairn_surroundings *around, cairn_dvec3 from, cairn_dvec3 to,
                              cairn_piece_visitor *visit, void *context);

/* How far the body's material that began the step at `point` moves in it. */
cairn_dvec3 cairn_obstacle_shift(const cairn_surroundings *around, const cairn_obstacle *obstacle,
                                 cairn_dvec3 point);

/* The velocity of the body's surface, with a conveyor's part along it. */
cairn_dvec3 cairn_obstacle_velocity(const cairn_surroundings *around,
                                    const cairn_obstacle *obstacle, cairn_dvec3 point,
                                    cairn_dvec3 normal);

/* That part alone. */
cairn_dvec3 cairn_conveyor_velocity(const cairn_obstacle *obstacle, cairn_dvec3 normal);
