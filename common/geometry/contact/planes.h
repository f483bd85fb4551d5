/* The planes that a mover's contacts hold it above, and the path on which it slides over them. */
#pragma once

#include "common/geometry/contact/candidates.h"

enum {
    CAIRN_MAX_PLANES = 16 /* a piece seldom leans on more than three */
};

typedef struct cairn_plane {
    cairn_vec3 normal;
    float height; /* of the contact's piece along the normal, from the straight mover's origin */
    float gap;    /* of the mover over it */
    float time_of_impact;
    bool shields; /* the mover starts above it and turns little, so meets nothing under it first */
} cairn_plane;

typedef struct cairn_planes {
    uint32_t count;
    cairn_plane items[CAIRN_MAX_PLANES];
} cairn_planes;

/* A mover, lifted clear of the planes and sliding over them without turning. */
typedef struct cairn_slide {
    float start;          /* the fraction of the step at which it meets its first plane */
    cairn_vec3 lift, end; /* from its straight start to where it is then, and at last */
    cairn_collider body;
    cairn_mover mover;
} cairn_slide;

/* Of two with one normal, the nearer is kept. */
void cairn_planes_add(cairn_planes *planes, cairn_plane plane);

/* The plane that the candidate stands out of the least, and in `rise` by how much. */
const cairn_plane *cairn_planes_floor_of(const cairn_planes *planes,
                                         const cairn_candidate *candidate, float *rise);

/* Bends a move of the mover, so that it ends clear of the planes. */
cairn_vec3 cairn_planes_deflect(const cairn_planes *planes, const cairn_mover *straight,
                                cairn_vec3 move);

/* Sets the path, and then its mover. */
void cairn_slide_start(cairn_slide *slide, const cairn_planes *planes, const cairn_mover *straight);
void cairn_slide_place(cairn_slide *slide, const cairn_mover *straight);

/* Converts a manifold from the sliding path to the undeflected one. False if that path starts
 * behind the manifold's plane, which then cannot stand for a later impact. */
bool cairn_slide_rewind(const cairn_slide *slide, cairn_manifold *manifold);
