#include "common/geometry/contact/search.h"

#include "common/geometry/contact/convex_pair.h"
#include "common/geometry/contact/time_of_impact.h"
#include "common/geometry/convex/feature.h"

static cairn_seam_probe probe_of(const cairn_surface_search *search,
                                 const cairn_candidate *candidate, const cairn_manifold *manifold,
                                 const cairn_mover *mover, float sunk)
{
    return cairn_seam_probe_make(&candidate->convex, cairn_search_origin(search), manifold, mover,
                                 SEAM_WIDTH + cairn_clamp(sunk, 0, DEEP_PENETRATION));
}

bool cairn_search_is_hidden(cairn_surface_search *search, const cairn_candidate *candidate,
                            const cairn_manifold *manifold, const cairn_mover *mover, float sunk)
{
    if (search->count == 1 && !search->overflowed) {
        return false;
    }
    cairn_seam_probe probe = probe_of(search, candidate, manifold, mover, sunk);
    for (uint32_t i = 0; i < search->count; i++) {
        cairn_candidate *other = &search->candidates[i];
        if (other != candidate && cairn_seam_is_hidden_by(&probe, other)) {
            return true;
        }
    }
    return search->overflowed && cairn_seam_is_hidden(&probe, search->surface, candidate);
}

static void report(cairn_surface_search *search, const cairn_candidate *candidate,
                   cairn_manifold *manifold)
{
    if (candidate->is_own && manifold->point_count > 0 && !search->stopped) {
        search->stopped = !search->sink.add(search->sink.context, &candidate->piece, manifold);
    }
}

cairn_plane cairn_search_keep(cairn_surface_search *search, const cairn_candidate *candidate,
                              cairn_manifold manifold)
{
    const float lift = search->slide ? vec3_dot(search->slide->lift, manifold.normal) : 0;
    const double height = cairn_convex_height(&candidate->convex, dvec3_from(manifold.normal));
    cairn_plane plane = {manifold.normal, (float)height + lift,
                         cairn_manifold_separation(&manifold), manifold.time_of_impact};
    const cairn_mover *mover = search->mover;
    plane.shields = cairn_min(mover->sweep.arc, mover->sweep.sagitta) < FLOOR_DEPTH &&
                    (manifold.time_of_impact == 0 ||
                     -cairn_convex_height(&mover->start, dvec3_from(vec3_negate(manifold.normal))) >
                         height - SEAM_WIDTH);
    cairn_planes_add(&search->planes, plane);
    report(search, candidate, &manifold);
    return plane;
}

/* A piece's points along a normal that is not its own. There a part of the mover that is beside or
 * behind the piece seems to penetrate deeply. So the result is dropped or, in an overlap that is
 * truly deep, held to that `separation`. */
static void clip_along(const cairn_convex *piece, const cairn_convex *mover, cairn_dvec3 normal,
                       const cairn_contact_query *query, float separation, cairn_manifold *manifold)
{
    cairn_convex_manifold_along(piece, mover, normal, query, manifold);
    const float deepest = cairn_min(separation, 0) - SEAM_WIDTH;
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        if (manifold->points[i].separation < deepest) {
            manifold->points[i].separation = deepest;
            manifold->point_count = separation < -DEEP_PENETRATION ? manifold->point_count : 0;
        }
    }
}

/* The floor's own point is enough for a sphere. Anything else could tip onto the piece. */
void cairn_search_extend_floor(cairn_surface_search *search, cairn_candidate *candidate,
                               const cairn_plane *floor, float rise)
{
    const cairn_mover *mover = search->mover;
    const float approach = -vec3_dot(mover->sweep.translation, floor->normal);
    const float tipping = mover->sweep.arc + cairn_max(approach - cairn_max(floor->gap, 0), 0);
    if (!candidate->is_own || mover->start.type == CAIRN_SHAPE_SPHERE ||
        -rise > FLOOR_DEPTH + 2 * tipping) {
        return;
    }
    cairn_convex landed = mover->start;
    landed.origin = dvec3_from(vec3_scale(mover->sweep.translation, floor->time_of_impact));
    cairn_contact_query query = mover->query;
    query.translation = vec3_scale(query.translation, 1 - floor->time_of_impact);
    const float fallen = approach * floor->time_of_impact;
    const float sunk = floor->time_of_impact > 0 ? -cairn_max(fallen, 0) : search->deepest;
    cairn_manifold manifold;
    clip_along(cairn_candidate_place(candidate, cairn_search_origin(search)), &landed,
               dvec3_from(floor->normal), &query, sunk, &manifold);
    manifold.time_of_impact = floor->time_of_impact;
    for (uint32_t i = 0; i < manifold.point_count; i++) {
        manifold.points[i].separation += fallen;
    }
    report(search, candidate, &manifold);
}

/* ---- Hidden contacts ---- */

static bool is_met_before(const cairn_candidate *first, const cairn_candidate *second)
{
    const cairn_manifold *a = &first->manifold;
    const cairn_manifold *b = &second->manifold;
    if (a->point_count == 0 || a->time_of_impact != b->time_of_impact) {
        return a->point_count > 0 && a->time_of_impact < b->time_of_impact;
    }
    const float lead = cairn_manifold_separation(b) - cairn_manifold_separation(a);
    return lead > 0 || (lead == 0 && first < second);
}

/* Whether a piece that hides the contact acts first, and so stands in for it: by its own contact,
 * or as a part of a floor. */
static bool has_stand_in(cairn_surface_search *search, const cairn_candidate *candidate)
{
    if (search->overflowed && cairn_manifold_separation(&candidate->manifold) > 0) {
        return true;
    }
    cairn_seam_probe probe =
        probe_of(search, candidate, &candidate->manifold, search->mover, -search->deepest);
    for (uint32_t i = 0; i < search->count; i++) {
        cairn_candidate *other = &search->candidates[i];
        float rise = 0;
        cairn_planes_floor_of(&search->planes, other, &rise);
        if (other != candidate && (rise <= SEAM_WIDTH || is_met_before(other, candidate)) &&
            cairn_seam_is_hidden_by(&probe, other)) {
            return true;
        }
    }
    return false;
}

/* Whether the mover is at a face that stands out of every plane, as in the corner of a room. */
static bool is_at_open_face(const cairn_planes *planes, const cairn_candidate *candidate)
{
    const cairn_dvec3 normal = dvec3_from(candidate->manifold.normal);
    cairn_feature face;
    cairn_feature_find(&candidate->convex, normal, &face);
    bool open = candidate->manifold.time_of_impact == 0 && face.count > 2 &&
                dvec3_dot(face.normal, normal) > MERGE_COSINE;
    for (uint32_t i = 0; open && i < planes->count; i++) {
        const cairn_plane *plane = &planes->items[i];
        open = false;
        for (uint32_t k = 0; k < face.count; k++) {
            open |=
                dvec3_dot(face.corners[k], dvec3_from(plane->normal)) > plane->height + SEAM_WIDTH;
        }
    }
    return open;
}

static cairn_dvec3 nearest_face(const cairn_candidate *candidate)
{
    if (candidate->is_triangle) {
        return candidate->side.face.normal;
    }
    const cairn_dvec3 normal = dvec3_from(candidate->manifold.normal);
    cairn_feature feature;
    cairn_feature_find(&candidate->convex, normal, &feature);
    return feature.count > 2 ? feature.normal : normal;
}

/* Keeps a contact that nothing stands in for, turned to its piece's nearest face if that leaves it
 * about as deep: with the points that are over the face, or else with the mover's lowest. */
static void keep_as_face(cairn_surface_search *search, const cairn_candidate *candidate)
{
    const cairn_convex *mover = &search->mover->start;
    const cairn_manifold *found = &candidate->manifold;
    const float separation = found->time_of_impact > 0 ? 0 : cairn_manifold_separation(found);
    const cairn_dvec3 face = nearest_face(candidate);
    cairn_manifold turned = {.time_of_impact = found->time_of_impact};
    if (found->time_of_impact == 0) {
        clip_along(&candidate->convex, mover, face, &search->mover->query, separation, &turned);
    }
    const bool as_deep = cairn_manifold_separation(&turned) < separation + SEAM_WIDTH;
    if (turned.point_count == 0 || (!as_deep && separation > -DEEP_PENETRATION)) {
        const cairn_dvec3 lowest = cairn_convex_support(mover, dvec3_negate(face));
        turned.normal = dvec3_round(face);
        turned.points[0] = (cairn_manifold_point){
            dvec3_round(dvec3_add_scaled(lowest, face, -mover->convex_radius)),
            (float)cairn_separation_along(&candidate->convex, mover, face)};
        turned.point_count = turned.points[0].separation > separation - SEAM_WIDTH;
    }
    cairn_search_keep(search, candidate, turned.point_count > 0 ? turned : *found);
}

static bool is_exposed(cairn_surface_search *search, const cairn_candidate *candidate,
                       const cairn_manifold *manifold, const cairn_mover *mover)
{
    return manifold->point_count > 0 &&
           !cairn_search_is_hidden(search, candidate, manifold, mover, 0);
}

/* Keeps the contact that the candidate has with the sliding mover, unless that is hidden too. */
static bool keep_if_slid_into(cairn_surface_search *search, cairn_candidate *candidate)
{
    cairn_slide slide;
    cairn_slide_start(&slide, &search->planes, search->mover);
    cairn_slide_place(&slide, search->mover);
    const cairn_mover *mover = &slide.mover;
    cairn_contact_query query = mover->query;
    query.hint = &candidate->hint;
    cairn_manifold manifold = {0};
    const float separation =
        cairn_collide_pieces(&candidate->piece, &mover->swept.piece, &query, &manifold);
    if (!is_exposed(search, candidate, &manifold, mover)) {
        cairn_time_of_impact(&(cairn_swept_piece){candidate->piece, mover->frame}, &mover->swept,
                             &query, separation, &manifold);
        if (!is_exposed(search, candidate, &manifold, mover)) {
            return false;
        }
    }
    if (cairn_slide_rewind(&slide, &manifold)) {
        cairn_search_keep(search, candidate, manifold);
    }
    return true;
}

static void resolve(cairn_surface_search *search, cairn_candidate *candidate)
{
    float rise = 0;
    const cairn_plane *floor = cairn_planes_floor_of(&search->planes, candidate, &rise);
    if (rise > SEAM_WIDTH && is_at_open_face(&search->planes, candidate)) {
        cairn_search_keep(search, candidate, candidate->manifold);
    } else if (!floor || (rise > SEAM_WIDTH && !has_stand_in(search, candidate))) {
        keep_as_face(search, candidate);
    } else if (rise <= SEAM_WIDTH || !keep_if_slid_into(search, candidate)) {
        cairn_search_extend_floor(search, candidate, floor, rise);
    }
}

/* In the order in which the mover meets them, since each may become the floor of the next. */
void cairn_search_resolve_hidden(cairn_surface_search *search)
{
    cairn_candidate_list *hidden = &search->hidden;
    while (hidden->count > 0) {
        uint32_t first = 0;
        for (uint32_t i = 1; i < hidden->count; i++) {
            if (is_met_before(&search->candidates[hidden->items[i]],
                              &search->candidates[hidden->items[first]])) {
                first = i;
            }
        }
        resolve(search, &search->candidates[hidden->items[first]]);
        hidden->items[first] = hidden->items[--hidden->count];
    }
}
