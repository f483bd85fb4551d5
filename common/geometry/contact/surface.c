/* Contacts that no seam hides (seam.h) are kept, and give the planes that the mover must stay
 * above. What else it meets is found by sliding it over those planes, lifted just clear of them.
 * That path misses a flush seam, and meets a ramp on its face.
 *
 * Few triangles need a test of their own. Each test gives a separating axis, which rules out the
 * triangles that lie well under it, and the one that stands out of the axes the most is next. */
#include "common/geometry/contact/surface.h"

#include "common/geometry/contact/search.h"
#include "common/geometry/convex/hint.h"

enum {
    MAX_SLIDES = 6, /* sweeps of a fast mover, each over the planes that the last one found */
};

/* The triangles of a batch that may yet have a contact. */
typedef struct open_list {
    cairn_candidate_list list;
    float slacks[CAIRN_CANDIDATE_BATCH]; /* by place: m under the reach of its best axis */
    float distance; /* a lower bound for the own pieces that are not in the list */
} open_list;

static void remove_place(open_list *open, uint32_t place)
{
    open->list.count--;
    open->list.items[place] = open->list.items[open->list.count];
    open->slacks[place] = open->slacks[open->list.count];
}

static void rule_out(cairn_surface_search *search, open_list *open,
                     const cairn_separating_axis *axis)
{
    search->last_axis = *axis;
    for (uint32_t place = open->list.count; place-- > 0;) {
        const cairn_candidate *candidate = &search->candidates[open->list.items[place]];
        const float height = cairn_candidate_height(candidate, axis->normal);
        open->slacks[place] = cairn_max(open->slacks[place], axis->reach - height);
        if (height < axis->reach) {
            open->distance = cairn_min(open->distance, axis->low - height);
            remove_place(open, place);
        }
    }
}

/* The triangles that do not stand out of a kept contact's plane can only be more of that floor. */
static void join_floor(cairn_surface_search *search, open_list *open, const cairn_plane *floor)
{
    if (!floor->shields) {
        return;
    }
    const float lift = search->slide ? vec3_dot(search->slide->lift, floor->normal) : 0;
    for (uint32_t place = open->list.count; place-- > 0;) {
        cairn_candidate *candidate = &search->candidates[open->list.items[place]];
        const float rise = cairn_candidate_height(candidate, floor->normal) + lift - floor->height;
        if (rise <= SEAM_WIDTH) {
            open->distance = 0;
            remove_place(open, place);
            if (!search->slide) {
                cairn_search_extend_floor(search, candidate, floor, rise);
            }
        }
    }
}

static void collide(cairn_surface_search *search, open_list *open, uint32_t index)
{
    cairn_candidate *candidate = &search->candidates[index];
    cairn_separating_axis axis;
    const float separation = cairn_candidate_collide(candidate, search->mover, &axis);
    open->distance = cairn_min(open->distance, separation);
    rule_out(search, open, &axis);
    if (separation < search->deepest && !search->slide) {
        search->deepest = separation;
        cairn_simplex none;
        none.count = 0;
        *search->mover->query.hint = candidate->is_triangle
                                         ? cairn_hint_pack(dvec3_from(axis.normal), &none)
                                         : candidate->hint;
    }
}

static void keep_if_exposed(cairn_surface_search *search, open_list *open, uint32_t index)
{
    const cairn_candidate *candidate = &search->candidates[index];
    const cairn_slide *slide = search->slide;
    cairn_manifold manifold = candidate->manifold;
    /* What a slide starts beside was found on the straight path. */
    if (manifold.point_count == 0 || (slide && manifold.time_of_impact == 0)) {
        return;
    }
    if (cairn_search_is_hidden(search, candidate, &manifold, search->mover,
                               slide ? 0 : -search->deepest)) {
        search->hidden.items[search->hidden.count++] = (uint8_t)index;
    } else if (!slide || cairn_slide_rewind(slide, &manifold)) {
        const cairn_plane floor = cairn_search_keep(search, candidate, manifold);
        join_floor(search, open, &floor);
    }
}

static uint32_t nearest_place(const cairn_surface_search *search, const open_list *open,
                              cairn_vec3 point)
{
    uint32_t nearest = 0;
    float least = INFINITY;
    for (uint32_t place = 0; place < open->list.count; place++) {
        const cairn_simd4 *corners = search->candidates[open->list.items[place]].corners.column;
        const cairn_simd4 x = corners[0] - point.x;
        const cairn_simd4 y = corners[1] - point.y;
        const cairn_simd4 z = corners[2] - point.z;
        const cairn_simd4 squares = x * x + y * y + z * z;
        const float sum = squares[0] + squares[1] + squares[2];
        nearest = sum < least ? place : nearest;
        least = cairn_min(sum, least);
    }
    return nearest;
}

static uint32_t tightest_place(const open_list *open)
{
    uint32_t tightest = 0;
    for (uint32_t place = 1; place < open->list.count; place++) {
        tightest = open->slacks[place] < open->slacks[tightest] ? place : tightest;
    }
    return tightest;
}

/* Begins with the last normal, and the triangle that is under the mover along it. */
static void collide_triangles(cairn_surface_search *search, open_list *open)
{
    cairn_mover *mover = search->mover;
    const cairn_dvec3 normal =
        dvec3_normalize_or(cairn_hint_normal(*mover->query.hint), (cairn_dvec3){0, 1, 0});
    const cairn_dvec3 lowest =
        dvec3_add_scaled(cairn_convex_support(&mover->start, dvec3_negate(normal)), normal,
                         -mover->start.convex_radius);
    const cairn_separating_axis axis = cairn_mover_axis(mover, normal, dvec3_dot(lowest, normal));
    rule_out(search, open, &axis);
    for (uint32_t i = 0; i < search->planes.count; i++) {
        join_floor(search, open, &search->planes.items[i]);
    }
    for (uint32_t place = nearest_place(search, open, dvec3_round(lowest)); open->list.count > 0;
         place = tightest_place(open)) {
        const uint32_t index = open->list.items[place];
        remove_place(open, place);
        collide(search, open, index);
        keep_if_exposed(search, open, index);
    }
}

/* Returns a lower bound on the distance. */
static float collide_batch(cairn_surface_search *search)
{
    open_list open;
    open.list.count = search->hidden.count = 0;
    open.distance = INFINITY;
    cairn_mover_place(search->mover);
    for (uint32_t i = 0; i < search->count && !search->stopped; i++) {
        if (!search->candidates[i].is_triangle) {
            collide(search, &open, i);
            keep_if_exposed(search, &open, i);
        }
    }
    for (uint32_t i = 0; i < search->count; i++) {
        open.list.items[open.list.count] = (uint8_t)i;
        open.slacks[open.list.count] = -INFINITY;
        open.list.count += search->candidates[i].is_triangle;
    }
    if (open.list.count > 0) {
        collide_triangles(search, &open);
    }
    if (!search->slide) {
        cairn_search_resolve_hidden(search);
    }
    return open.distance;
}

/* Lowers a bound on the distance. */
static float sweep(cairn_surface_search *search, cairn_mover *mover, const cairn_slide *slide,
                   float distance)
{
    search->mover = mover;
    search->slide = slide;
    search->overflowed = false;
    cairn_candidate_iterator iterator;
    cairn_candidate_iterator_start(&iterator, search->surface, cairn_mover_region(mover),
                                   cairn_search_origin(search));
    iterator.pieces.tree.clearance = distance > mover->query.margin ? distance : 0;
    do {
        search->count = 0;
        while (search->count < CAIRN_CANDIDATE_BATCH &&
               cairn_candidate_next(&iterator, &search->candidates[search->count])) {
            search->count++;
        }
        search->overflowed |= search->count == CAIRN_CANDIDATE_BATCH;
        distance = search->count > 0 ? cairn_min(distance, collide_batch(search)) : distance;
        if (search->overflowed && cairn_piece_iterator_wants_axis(&iterator.pieces)) {
            const cairn_separating_axis *axis = &search->last_axis;
            cairn_piece_iterator_exclude(&iterator.pieces, iterator.origin,
                                         dvec3_from(axis->normal), axis->reach, axis->low);
        }
    } while (search->count == CAIRN_CANDIDATE_BATCH && !search->stopped);
    return cairn_min(distance, iterator.clearance);
}

/* A fast mover's straight path passes under a slope that curves up, and meets only its foot. */
static void sweep_slides(cairn_surface_search *search, const cairn_mover *straight)
{
    const float shortest =
        cairn_max(straight->swept.piece.shape->measures.inner_radius, straight->query.margin);
    if (vec3_length(straight->sweep.translation) < shortest) {
        return;
    }
    cairn_slide slide;
    cairn_slide_start(&slide, &search->planes, straight);
    cairn_vec3 last_end = straight->sweep.translation;
    for (uint32_t i = 0; i < MAX_SLIDES; i++) {
        const float moved = vec3_length(vec3_sub(slide.end, last_end));
        const float length = vec3_length(vec3_sub(slide.end, slide.lift));
        if (moved < SLIDE_SKIN + SEAM_WIDTH || length < cairn_max(moved, shortest)) {
            return;
        }
        cairn_slide_place(&slide, straight);
        sweep(search, &slide.mover, &slide, 0);
        last_end = slide.end;
        slide.end = cairn_planes_deflect(&search->planes, straight, slide.end);
    }
}

float cairn_collide_surface(const cairn_surface *surface, const cairn_swept_piece *moving,
                            float margin, cairn_collide_hint *hint, cairn_manifold_sink sink,
                            float distance)
{
    cairn_surface_search search;
    search.surface = surface;
    search.sink = sink;
    search.stopped = false;
    search.deepest = INFINITY;
    search.planes.count = 0;
    cairn_mover straight;
    cairn_mover_init(&straight, moving, surface->own, margin, hint);
    distance = sweep(&search, &straight, NULL, distance);
    if (search.planes.count > 0 &&
        (!cairn_shape_is_convex(surface->own->shape) || surface->neighbour_count > 0)) {
        sweep_slides(&search, &straight);
    }
    return distance;
}
