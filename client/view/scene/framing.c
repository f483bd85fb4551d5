#include "client/view/scene/framing.h"

#include "client/view/scene/pick.h"

#define STRAY_SHARE 0.03   /* of the movers, at each end of each axis */
#define STRAY_MARGIN 0.25  /* beyond this share of the rest's size, they are left out */
#define SCENERY_RATIO 4.0f /* scenery up to this many times the movers' size is framed too */
#define SCENERY_FLOOR 8.0f /* m: and up to this size, however small they are */
#define MAX_DROP 50.0      /* m: ground farther than this below the movers is left out */
#define WALL_SHARE 0.15f   /* of the viewing distance: smaller scenery hides little */
#define PROBE_SPREAD 0.04f /* of the window's width, on each side of its middle */

typedef CAIRN_ARRAY(cairn_bounds) bounds_array;

cairn_bounds cairn_bounds_merge(cairn_bounds a, cairn_bounds b)
{
    return (cairn_bounds){
        {fmin(a.low.x, b.low.x), fmin(a.low.y, b.low.y), fmin(a.low.z, b.low.z)},
        {fmax(a.high.x, b.high.x), fmax(a.high.y, b.high.y), fmax(a.high.z, b.high.z)}};
}

float cairn_bounds_size(cairn_bounds bounds)
{
    return vec3_length(position_sub(bounds.high, bounds.low));
}

static bool within(cairn_bounds a, cairn_bounds b, double margin)
{
    return a.low.x <= b.high.x + margin && a.low.y <= b.high.y + margin &&
           a.low.z <= b.high.z + margin && b.low.x <= a.high.x + margin &&
           b.low.y <= a.high.y + margin && b.low.z <= a.high.z + margin;
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The value of this rank, counted from the least, of the double at `offset` in each of the list. */
static double ranked(const bounds_array *list, size_t offset, uint32_t rank)
{
    double *values = cairn_allocate(list->count, sizeof *values);
    for (uint32_t i = 0; i < list->count; i++) {
        values[i] = *(const double *)((const char *)&list->items[i] + offset);
    }
    qsort(values, list->count, sizeof *values, compare_doubles);
    const double value = values[rank];
    free(values);
    return value;
}

static cairn_bounds without_strays(const bounds_array *list)
{
    const uint32_t first = (uint32_t)(STRAY_SHARE * list->count);
    const uint32_t last = list->count - 1 - first;
    const cairn_bounds core = {{ranked(list, offsetof(cairn_bounds, low.x), first),
                                ranked(list, offsetof(cairn_bounds, low.y), first),
                                ranked(list, offsetof(cairn_bounds, low.z), first)},
                               {ranked(list, offsetof(cairn_bounds, high.x), last),
                                ranked(list, offsetof(cairn_bounds, high.y), last),
                                ranked(list, offsetof(cairn_bounds, high.z), last)}};
    cairn_bounds bounds = core;
    for (uint32_t i = 0; i < list->count; i++) {
        if (within(list->items[i], core, STRAY_MARGIN * cairn_bounds_size(core))) {
            bounds = cairn_bounds_merge(bounds, list->items[i]);
        }
    }
    return bounds;
}

/* Of the actors whose role is from `first` to `last`. False if there are none. */
static bool bounds_of_roles(const cairn_stage *stage, cairn_role first, cairn_role last,
                            cairn_bounds *bounds)
{
    bounds_array list = {0};
    for (uint32_t i = 0; i < stage->actors.count; i++) {
        const cairn_actor *actor = &stage->actors.items[i];
        if (actor->role >= first && actor->role <= last) {
            cairn_array_push(&list, cairn_stage_actor_bounds(stage, actor));
        }
    }
    const bool any = list.count > 0;
    if (any) {
        *bounds = without_strays(&list);
    }
    cairn_array_free(&list);
    return any;
}

static cairn_bounds with_scenery(const cairn_stage *stage, cairn_bounds movers)
{
    const float limit = cairn_max(SCENERY_RATIO * cairn_bounds_size(movers), SCENERY_FLOOR);
    cairn_bounds bounds = movers;
    for (uint32_t i = 0; i < stage->actors.count; i++) {
        const cairn_actor *actor = &stage->actors.items[i];
        if (actor->role == CAIRN_ROLE_SCENERY || actor->role == CAIRN_ROLE_SENSOR) {
            const cairn_bounds own = cairn_stage_actor_bounds(stage, actor);
            if (cairn_bounds_size(cairn_bounds_merge(movers, own)) <= limit) {
                bounds = cairn_bounds_merge(bounds, own);
            }
        }
    }
    return bounds;
}

/* Takes in the place where things will land, and leaves out what has fallen past it. */
static cairn_bounds down_to_the_ground(const cairn_stage *stage, cairn_bounds bounds)
{
    cairn_bounds below = bounds;
    below.low.y -= MAX_DROP;
    double top = -INFINITY;
    double bottom = INFINITY;
    for (uint32_t i = 0; i < stage->actors.count; i++) {
        const cairn_actor *actor = &stage->actors.items[i];
        if (actor->role != CAIRN_ROLE_GROUND) {
            continue;
        }
        const cairn_bounds own = cairn_stage_actor_bounds(stage, actor);
        if (within(own, below, 0)) {
            top = fmax(top, own.high.y);
            bottom = fmin(bottom, own.low.y);
        }
    }
    if (bottom <= top) {
        bounds.low.y = fmin(fmax(bounds.low.y, bottom), top);
    }
    return bounds;
}

bool cairn_stage_subject(const cairn_stage *stage, cairn_bounds *bounds)
{
    if (bounds_of_roles(stage, CAIRN_ROLE_DYNAMIC, CAIRN_ROLE_KINEMATIC, bounds)) {
        *bounds = with_scenery(stage, down_to_the_ground(stage, *bounds));
        return true;
    }
    return bounds_of_roles(stage, CAIRN_ROLE_SCENERY, CAIRN_ROLE_SCENERY, bounds) ||
           bounds_of_roles(stage, CAIRN_ROLE_GROUND, CAIRN_ROLE_SENSOR, bounds);
}

/* Whether a part stands wholly between the eye and the place looked at, in the middle of the view.
 */
static bool hides_the_focus(const cairn_stage *stage, const cairn_part *part,
                            const cairn_viewpoint *viewpoint)
{
    for (int side = -1; side <= 1; side += 2) {
        const cairn_point probe = {viewpoint->window.x * (0.5f + (float)side * PROBE_SPREAD),
                                   viewpoint->window.y / 2};
        const cairn_vec3 onward = cairn_viewpoint_ray(viewpoint, probe);
        const cairn_position focus =
            position_add(viewpoint->eye, vec3_scale(onward, viewpoint->focus));
        if (cairn_stage_cast_at(stage, part, (cairn_view_ray){viewpoint->eye, onward}) <
                viewpoint->focus &&
            isinf(cairn_stage_cast_at(stage, part, (cairn_view_ray){focus, onward}))) {
            return true;
        }
    }
    return false;
}

void cairn_stage_clear_the_view(cairn_stage *stage, const cairn_viewpoint *viewpoint)
{
    for (uint32_t i = 0; i < stage->actors.count; i++) {
        const cairn_actor *actor = &stage->actors.items[i];
        if (actor->role != CAIRN_ROLE_SCENERY && actor->role != CAIRN_ROLE_KINEMATIC) {
            continue;
        }
        for (uint32_t k = 0; k < actor->part_count; k++) {
            cairn_part *part = &stage->parts.items[actor->first_part + k];
            const bool glassy = part->model == CAIRN_MODEL_BOX &&
                                part->radius >= WALL_SHARE * viewpoint->focus &&
                                hides_the_focus(stage, part, viewpoint);
            stage->revision += glassy != part->glassy;
            part->glassy = glassy;
        }
    }
}
