/* Sweeps, overlaps and rays of a character among its surroundings. */
#pragma once

#include "common/geometry/character/surroundings.h"

/* Where the capsule meets an obstacle. */
typedef struct cairn_touch {
    double fraction;      /* of the sweep */
    double depth;         /* of an overlap */
    cairn_dvec3 normal;   /* out of the obstacle */
    cairn_dvec3 point;    /* on the capsule; along its side, the lowest */
    cairn_dvec3 velocity; /* of the obstacle's surface there */
    cairn_dvec3 shift;    /* of a moving obstacle, over the whole step */
    cairn_obstacle_kind kind;
    bool is_round; /* a sphere or a capsule */
    uint64_t id;
} cairn_touch;

typedef struct cairn_sweep {
    cairn_dvec3 from, shift; /* of the capsule's centre */
    /* The share of the step that is still to pass. In it, moving obstacles reach their poses. */
    double remaining;
    cairn_obstacle_kind last_kind; /* later kinds are passed through */
} cairn_sweep;

/* The first thing that the capsule runs into. It may move out of an overlap, but no further in. */
bool cairn_sweep_capsule(cairn_surroundings *around, const cairn_sweep *sweep, cairn_touch *touch);

/* The deepest overlap of the capsule with an obstacle of this kind. */
bool cairn_find_overlap(cairn_surroundings *around, cairn_dvec3 center, cairn_obstacle_kind kind,
                        cairn_touch *touch);

/* A bit for each kind of obstacle that it overlaps. */
uint32_t cairn_find_overlapping_kinds(cairn_surroundings *around, cairn_dvec3 center);

typedef struct cairn_probe {
    bool hit;
    cairn_dvec3 point;
    cairn_dvec3 normal; /* zero for a ray that starts inside something */
} cairn_probe;

cairn_probe cairn_probe_ray(cairn_surroundings *around, cairn_dvec3 from, cairn_dvec3 to);
