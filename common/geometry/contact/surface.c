/* Contacts that no seam hides (seam.h) are kept, and give the planes that the body must stay above.
 * What else it meets is found by sliding it over those planes, lifted just clear of them. That path
 * misses a flush seam, and meets a ramp on its face, and each further stretch of a curved slope. */
#include "common/geometry/contact/surface.h"

#include "common/geometry/contact/convex_pair.h"
#include "common/geometry/contact/seam.h"
#include "common/geometry/contact/time_of_impact.h"
#include "common/geometry/convex/feature.h"

enum {
    BATCH = 64,      /* candidates at once; more are searched for again to find a seam */
    MAX_PLANES = 16, /* a body seldom leans on more than three */
    MAX_SLIDES = 6,  /* sweeps of a fast body, each over the planes that the last one found */
};

/* What a kept contact makes of its piece. */
typedef struct plane {
    cairn_dvec3 normal;
    double height; /* of the piece along the normal */
    float gap;     /* of the body over it */
    float time_of_impact;
} plane;

typedef enum verdict {
    UNDECIDED,
    SETTLED,
    EXPOSED,
    HIDDEN,         /* by a piece that the body meets first, and that stands in for it */
    HIDDEN_BY_LATER /* so nothing stands in for it */
} verdict;

/* The mover, lifted clear of the planes and sliding over them. */
typedef struct slide {
    float start;     /* the fraction of the step at which the body meets its first plane */
    cairn_vec3 lift; /* to where it is then, and clear of them */
    cairn_vec3 end;
    cairn_collider body;
    cairn_mover mover;
} slide;

typedef struct search {
    const cairn_surface *surface;
    cairn_manifold_sink sink;
    bool stopped;
    float distance;
    float deepest; /* the least separation so far */
    uint32_t plane_count;
    plane planes[MAX_PLANES];

    /* Of the present sweep. */
    cairn_mover *mover;
    const slide *slide; /* NULL on the straight path */
    bool overflowed;
    uint32_t count;
    verdict verdicts[BATCH];
    cairn_candidate candidates[BATCH];
} search;

static double height_along(const cairn_convex *convex, cairn_dvec3 direction)
{
    return dvec3_dot(cairn_convex_support(convex, direction), direction) + convex->convex_radius;
}

static void report(search *state, const cairn_candidate *candidate, cairn_manifold manifold)
{
    if (candidate->is_own && manifold.point_count > 0 && !state->stopped) {
        state->stopped = !state->sink.add(state->sink.context, &candidate->swept.piece, &manifold);
    }
}

static void add_plane(search *state, const cairn_candidate *candidate,
                      const cairn_manifold *manifold)
{
    const cairn_dvec3 normal = dvec3_from(manifold->normal);
    const float gap = cairn_manifold_separation(manifold);
    uint32_t place = 0;
    while (place < state->plane_count &&
           dvec3_dot(state->planes[place].normal, normal) < MERGE_COSINE) {
        place++;
    }
    if (place < state->plane_count ? gap < state->planes[place].gap : place < MAX_PLANES) {
        const double lift = state->slide ? vec3_dot(state->slide->lift, manifold->normal) : 0;
        state->planes[place] = (plane){normal, height_along(&candidate->convex, normal) + lift, gap,
                                       manifold->time_of_impact};
        state->plane_count += place == state->plane_count;
    }
}

/* Keeps a manifold that was found on a slide, or with NULL on the straight path. A plane that the
 * body starts behind cannot stand for a later impact. */
static void keep(search *state, const cairn_candidate *candidate, cairn_manifold manifold,
                 const slide *path)
{
    if (path) {
        manifold.time_of_impact = path->start + (1 - path->start) * manifold.time_of_impact;
        const float lift = vec3_dot(path->lift, manifold.normal);
        const float least = manifold.time_of_impact > 0 ? 0 : -INFINITY;
        if (cairn_manifold_separation(&manifold) - lift < least - DEEP_PENETRATION) {
            return;
        }
        for (uint32_t i = 0; i < manifold.point_count; i++) {
            manifold.points[i].separation = cairn_max(manifold.points[i].separation - lift, least);
        }
    }
    add_plane(state, candidate, &manifold);
    report(state, candidate, manifold);
}

/* ---- Seams ---- */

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

/* Judges a manifold of the candidate, which `mover` gave. A body that has sunk in meets a piece's
 * side that far below the seam. */
static verdict judge(const search *state, const cairn_candidate *candidate,
                     const cairn_manifold *manifold, const cairn_mover *mover, float sunk)
{
    if (state->count == 1 && !state->overflowed) {
        return EXPOSED;
    }
    const cairn_position origin = state->mover->swept.piece.pose.position;
    cairn_seam_probe probe = cairn_seam_probe_make(
        candidate, manifold, mover, origin, SEAM_WIDTH + cairn_clamp(sunk, 0, DEEP_PENETRATION));
    verdict found = EXPOSED;
    for (uint32_t i = 0; i < state->count && found != HIDDEN; i++) {
        const cairn_candidate *other = &state->candidates[i];
        if (other != candidate && cairn_seam_is_hidden_by(&probe, other)) {
            found = is_met_before(other, candidate) ? HIDDEN : HIDDEN_BY_LATER;
        }
    }
    if (found == EXPOSED && state->overflowed &&
        cairn_seam_is_hidden(&probe, state->surface, origin)) {
        return cairn_manifold_separation(manifold) > 0 ? HIDDEN : HIDDEN_BY_LATER;
    }
    return found;
}

/* The plane that the candidate stands out of the least, and in `rise` by how much. */
static const plane *floor_of(const search *state, const cairn_candidate *candidate, double *rise)
{
    const plane *floor = NULL;
    *rise = INFINITY;
    for (const plane *each = state->planes; each < state->planes + state->plane_count; each++) {
        const double above = height_along(&candidate->convex, each->normal) - each->height;
        floor = above < *rise ? each : floor;
        *rise = cairn_dmin(above, *rise);
    }
    return floor;
}

/* The candidate's points along a normal that is not its own. There a part of the body that is
 * beside or behind the piece seems to penetrate deeply. So the result is dropped or, in an overlap
 * that is truly deep, held to its depth. */
static cairn_manifold clip_along(const search *state, const cairn_candidate *candidate,
                                 cairn_dvec3 normal, float separation)
{
    const cairn_mover *mover = state->mover;
    cairn_manifold manifold = {0};
    cairn_convex_manifold_along(&candidate->convex, &mover->start, normal, &mover->query,
                                &manifold);
    const float deepest = cairn_min(separation, 0) - SEAM_WIDTH;
    for (uint32_t i = 0; i < manifold.point_count; i++) {
        if (manifold.points[i].separation < deepest) {
            manifold.points[i].separation = deepest;
            manifold.point_count = separation < -DEEP_PENETRATION ? manifold.point_count : 0;
        }
    }
    return manifold;
}

/* Lets the candidate bear the body as a part of the floor. One point is enough for a sphere. */
static void extend_floor(search *state, const cairn_candidate *candidate, const plane *floor)
{
    if (candidate->is_own && state->mover->start.type != CAIRN_SHAPE_SPHERE) {
        cairn_manifold manifold = clip_along(state, candidate, floor->normal, state->deepest);
        manifold.time_of_impact = floor->time_of_impact;
        report(state, candidate, manifold);
    }
}

/* Keeps a hidden contact that nothing stands in for, turned to its piece's nearest face. */
static void keep_as_face(search *state, const cairn_candidate *candidate)
{
    const cairn_convex *body = &state->mover->start;
    cairn_manifold manifold = candidate->manifold;
    cairn_dvec3 face = candidate->side.face.normal;
    if (!cairn_candidate_is_triangle(candidate)) {
        cairn_feature feature;
        cairn_feature_find(&candidate->convex, dvec3_from(manifold.normal), &feature);
        face = feature.count > 2 ? feature.normal : dvec3_from(manifold.normal);
    }
    const float height = (float)cairn_separation_along(&candidate->convex, body, face);
    if (manifold.time_of_impact == 0) {
        const float separation = cairn_manifold_separation(&manifold);
        const cairn_manifold clipped = clip_along(state, candidate, face, separation);
        if (clipped.point_count > 0 &&
            (separation < -DEEP_PENETRATION ||
             cairn_manifold_separation(&clipped) < separation + SEAM_WIDTH)) {
            manifold = clipped;
        }
    } else if (height > -SEAM_WIDTH) {
        const cairn_vec3 turn = vec3_sub(manifold.normal, dvec3_round(face));
        manifold.normal = dvec3_round(face);
        manifold.point_count = 1;
        manifold.points[0] = (cairn_manifold_point){
            vec3_add_scaled(manifold.points[0].offset, turn, (float)body->convex_radius), height};
    }
    keep(state, candidate, manifold, NULL);
}

/* ---- Sliding ---- */

/* Bends a move to keep the body clear of the planes: one Gauss-Seidel pass of
 * move += n max(0, skin - (gap + move·n)). An overlap counts only up to the inner radius. */
static cairn_vec3 deflect(const search *state, const cairn_mover *straight, cairn_vec3 move)
{
    const float depth = straight->swept.piece.shape->measures.inner_radius;
    for (uint32_t i = 0; i < state->plane_count; i++) {
        const cairn_vec3 normal = dvec3_round(state->planes[i].normal);
        const float left = cairn_max(state->planes[i].gap, -depth) + vec3_dot(move, normal);
        move = vec3_add_scaled(move, normal, cairn_max(SLIDE_SKIN - left, 0));
    }
    return move;
}

static void slide_start(slide *path, const search *state, const cairn_mover *straight)
{
    const cairn_vec3 translation = straight->sweep.translation;
    path->start = 1;
    for (uint32_t i = 0; i < state->plane_count; i++) {
        path->start = cairn_min(path->start, state->planes[i].time_of_impact);
    }
    path->lift = deflect(state, straight, vec3_scale(translation, path->start));
    path->end = deflect(state, straight, vec3_add_scaled(path->lift, translation, 1 - path->start));
}

/* Sets the slide's mover. It does not turn in the surface's frame. */
static void slide_place(slide *path, const search *state, const cairn_mover *straight)
{
    const cairn_collider *frame = state->surface->own;
    cairn_piece piece = straight->swept.piece;
    piece.pose.position = position_add(piece.pose.position, path->lift);
    const cairn_pose end = {position_add(straight->swept.piece.pose.position, path->end),
                            piece.pose.rotation};
    const cairn_vec3 translation =
        position_sub(cairn_placed_center(piece.shape, cairn_sweep_pose(frame, end, 1)),
                     cairn_placed_center(piece.shape, piece.pose));
    path->body = (cairn_collider){piece.shape, piece.pose, translation, frame->rotation_vector};
    cairn_mover_init(&path->mover, &(cairn_swept_piece){piece, &path->body}, frame,
                     straight->query.margin, straight->query.hint);
}

/* Keeps the contact that a hidden candidate has with the sliding body, if that is not hidden. */
static bool keep_if_met(search *state, cairn_candidate *candidate, const slide *path)
{
    const cairn_mover *mover = &path->mover;
    cairn_contact_query query = mover->query;
    query.hint = &candidate->hint;
    cairn_manifold manifold = {0};
    const float separation =
        cairn_collide_pieces(&candidate->swept.piece, &mover->swept.piece, &query, &manifold);
    if (manifold.point_count == 0 || judge(state, candidate, &manifold, mover, 0) != EXPOSED) {
        cairn_time_of_impact(&candidate->swept, &mover->swept, &query, separation, &manifold);
        if (manifold.point_count == 0 || judge(state, candidate, &manifold, mover, 0) != EXPOSED) {
            return false;
        }
    }
    keep(state, candidate, manifold, path);
    return true;
}

/* ---- A batch of candidates ---- */

static void collide(search *state, cairn_candidate *candidate)
{
    const float separation = cairn_candidate_collide(candidate, state->mover);
    if (candidate->is_own) {
        state->distance = cairn_min(state->distance, separation);
    }
    if (separation < state->deepest && !state->slide) {
        state->deepest = separation;
        *state->mover->query.hint = candidate->hint;
    }
}

static void keep_if_exposed(search *state, uint32_t index)
{
    const cairn_candidate *candidate = &state->candidates[index];
    const cairn_manifold *manifold = &candidate->manifold;
    /* What a slide starts beside was found on the straight path. */
    if (manifold->point_count == 0 || (state->slide && manifold->time_of_impact == 0)) {
        return;
    }
    state->verdicts[index] =
        judge(state, candidate, manifold, state->mover, state->slide ? 0 : -state->deepest);
    if (state->verdicts[index] == EXPOSED) {
        keep(state, candidate, *manifold, state->slide);
    }
}

/* A shortcut for flat ground: the plane of a kept contact that the triangle lies in. */
static const plane *plane_of(const search *state, const cairn_candidate *candidate)
{
    const double lift =
        state->slide ? dvec3_dot(dvec3_from(state->slide->lift), candidate->side.face.normal) : 0;
    for (const plane *each = state->planes; each < state->planes + state->plane_count; each++) {
        if (dvec3_dot(each->normal, candidate->side.face.normal) > MERGE_COSINE &&
            fabs(height_along(&candidate->convex, each->normal) + lift - each->height) <
                SEAM_WIDTH) {
            return each;
        }
    }
    return NULL;
}

static void keep_exposed(search *state)
{
    for (uint32_t i = 0; i < state->count; i++) {
        state->verdicts[i] = UNDECIDED;
        if (state->candidates[i].side.is_under) {
            collide(state, &state->candidates[i]);
            keep_if_exposed(state, i);
        }
    }
    for (uint32_t i = 0; i < state->count; i++) {
        cairn_candidate *candidate = &state->candidates[i];
        const plane *floor = candidate->side.is_under ? NULL : plane_of(state, candidate);
        if (floor && !state->slide) {
            /* It hides the others as its floor does. */
            candidate->manifold = (cairn_manifold){.point_count = 1,
                                                   .points[0].separation = floor->gap,
                                                   .time_of_impact = floor->time_of_impact};
            state->verdicts[i] = SETTLED;
            state->distance = 0;
            extend_floor(state, candidate, floor);
        } else if (!floor && !candidate->side.is_under) {
            collide(state, candidate);
        }
    }
    for (uint32_t i = 0; i < state->count; i++) {
        if (state->verdicts[i] == UNDECIDED) {
            keep_if_exposed(state, i);
        }
    }
}

/* Whether the body is at a face that stands out of every plane, as in the corner of a room. */
static bool is_at_open_face(const search *state, const cairn_candidate *candidate)
{
    const cairn_dvec3 normal = dvec3_from(candidate->manifold.normal);
    cairn_feature face;
    cairn_feature_find(&candidate->convex, normal, &face);
    bool open = candidate->manifold.time_of_impact == 0 && face.count > 2 &&
                dvec3_dot(face.normal, normal) > MERGE_COSINE;
    for (const plane *each = state->planes; open && each < state->planes + state->plane_count;
         each++) {
        open = false;
        for (uint32_t i = 0; i < face.count; i++) {
            open |= dvec3_dot(face.corners[i], each->normal) > each->height + SEAM_WIDTH;
        }
    }
    return open;
}

/* The hidden candidate that the body meets first, or BATCH. */
static uint32_t first_hidden(const search *state)
{
    uint32_t first = BATCH;
    for (uint32_t i = 0; i < state->count; i++) {
        if (state->verdicts[i] >= HIDDEN &&
            (first == BATCH || is_met_before(&state->candidates[i], &state->candidates[first]))) {
            first = i;
        }
    }
    return first;
}

static void resolve_hidden(search *state)
{
    slide path;
    uint32_t planes_of_path = 0;
    for (uint32_t i; (i = first_hidden(state)) < BATCH; state->verdicts[i] = SETTLED) {
        cairn_candidate *candidate = &state->candidates[i];
        double rise = 0;
        const plane *floor = floor_of(state, candidate, &rise);
        if (rise <= SEAM_WIDTH) {
            extend_floor(state, candidate, floor);
        } else if (is_at_open_face(state, candidate)) {
            keep(state, candidate, candidate->manifold, NULL);
        } else if (state->verdicts[i] == HIDDEN_BY_LATER || !floor) {
            keep_as_face(state, candidate);
        } else {
            if (planes_of_path != state->plane_count) {
                planes_of_path = state->plane_count;
                slide_start(&path, state, state->mover);
                slide_place(&path, state, state->mover);
            }
            if (!keep_if_met(state, candidate, &path)) {
                extend_floor(state, candidate, floor);
            }
        }
    }
}

static void sweep(search *state, cairn_mover *mover, const slide *path)
{
    state->mover = mover;
    state->slide = path;
    state->overflowed = false;
    cairn_candidate_iterator iterator;
    cairn_candidate_iterator_start(&iterator, state->surface, cairn_mover_region(mover));
    do {
        state->count = 0;
        while (state->count < BATCH &&
               cairn_candidate_next(&iterator, mover, &state->candidates[state->count])) {
            state->count++;
        }
        state->overflowed |= state->count == BATCH;
        keep_exposed(state);
        if (!path) {
            resolve_hidden(state);
        }
    } while (state->count == BATCH && !state->stopped);
    state->distance = cairn_min(state->distance, iterator.clearance);
}

/* A fast body's straight path passes under a slope that curves up, and meets only its foot. */
static void sweep_slides(search *state, const cairn_mover *straight)
{
    const float shortest =
        cairn_max(straight->swept.body->shape->measures.inner_radius, straight->query.margin);
    if (vec3_length(straight->sweep.translation) < shortest) {
        return;
    }
    slide path;
    slide_start(&path, state, straight);
    cairn_vec3 last_end = straight->sweep.translation;
    for (uint32_t i = 0; i < MAX_SLIDES; i++) {
        const float moved = vec3_length(vec3_sub(path.end, last_end));
        const float length = vec3_length(vec3_sub(path.end, path.lift));
        if (moved < SLIDE_SKIN + SEAM_WIDTH || length < cairn_max(moved, shortest)) {
            return;
        }
        slide_place(&path, state, straight);
        sweep(state, &path.mover, &path);
        last_end = path.end;
        path.end = deflect(state, straight, path.end);
    }
}

float cairn_collide_surface(const cairn_surface *surface, const cairn_swept_piece *moving,
                            float margin, cairn_collide_hint *hint, cairn_manifold_sink sink)
{
    search state;
    state.surface = surface;
    state.sink = sink;
    state.stopped = false;
    state.distance = state.deepest = INFINITY;
    state.plane_count = 0;
    cairn_mover straight;
    cairn_mover_init(&straight, moving, surface->own, margin, hint);
    sweep(&state, &straight, NULL);
    const float distance = state.distance;
    if (state.plane_count > 0 &&
        (!cairn_shape_is_convex(surface->own->shape) || surface->neighbour_count > 0)) {
        sweep_slides(&state, &straight);
    }
    return distance;
}
