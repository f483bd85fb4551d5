/* A search for the contacts of a mover with a surface: what it keeps, and what it makes of those
 * that a seam hides. */
#pragma once

#include "common/geometry/contact/planes.h"
#include "common/geometry/contact/seam.h"
#include "common/geometry/contact/surface.h"

enum {
    CAIRN_CANDIDATE_BATCH = 96 /* with more, the surface is searched again to tell a seam */
};

typedef struct cairn_candidate_list {
    uint32_t count;
    uint8_t items[CAIRN_CANDIDATE_BATCH];
} cairn_candidate_list;

typedef struct cairn_surface_search {
    const cairn_surface *surface;
    cairn_manifold_sink sink;
    bool stopped;  /* by the sink */
    float deepest; /* the least separation so far */
    cairn_planes planes;

    /* Of the present sweep. */
    cairn_mover *mover;
    const cairn_slide *slide;        /* NULL on the straight path */
    bool overflowed;                 /* the batch does not hold all of the candidates */
    cairn_separating_axis last_axis; /* which narrows the search for the next batch */
    uint32_t count;
    cairn_candidate_list hidden;
    cairn_candidate candidates[CAIRN_CANDIDATE_BATCH];
} cairn_surface_search;

static inline cairn_position cairn_search_origin(const cairn_surface_search *search)
{
    return search->mover->swept.piece.pose.position;
}

/* Whether a manifold of the candidate and `mover` is on an internal edge, which its neighbours
 * hide. `sunk` is the mover's penetration depth: it meets a piece's side that far below the seam.
 */
bool cairn_search_is_hidden(cairn_surface_search *search, const cairn_candidate *candidate,
                            const cairn_manifold *manifold, const cairn_mover *mover, float sunk);

/* Gives a manifold of the straight path to the sink, and its plane to the planes. */
cairn_plane cairn_search_keep(cairn_surface_search *search, const cairn_candidate *candidate,
                              cairn_manifold manifold);

/* Adds a contact with a candidate that is flush with `floor`, along that floor's normal. */
void cairn_search_extend_floor(cairn_surface_search *search, cairn_candidate *candidate,
                               const cairn_plane *floor, float rise);

/* Replaces the contacts that were rejected as internal edges. */
void cairn_search_resolve_hidden(cairn_surface_search *search);
