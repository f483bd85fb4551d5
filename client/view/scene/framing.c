#include "client/view/scene/framing.h"

#include "client/view/scene/pick.h"

#define OUTLIER_SHARE 0.03  /* of the movers, at each end of each axis */
#define OUTLIER_MARGIN 0.25 /* beyond this share of the rest's size, they are left out */
#define SCENERY_RATIO 4.0f  /* scenery up to this many times the movers' size is framed too */
#define SCENERY_FLOOR 8.0f  /* m: and up to this size, however small they are */
#define MAX_DROP 50.0       /* m: ground farther than this below the movers is left out */
#define MAX_SPREAD 1000.0f  /* m: movers spread wider than this would be specks */
#define NEIGHBOURHOOD 60.0  /* m: so only those this near the first of them are framed */
#define WALL_SHARE 0.15f    /* of the viewing distance: smaller scenery hides little */
#define SAMPLE_SPREAD 0.04f /* of the window's width, on each side of its middle */

typedef CAIRN_ARRAY(cairn_view_bounds) bounds_array;

cairn_view_bounds cairn_view_bounds_merge(cairn_view_bounds a, cairn_view_bounds b)
{
    return (cairn_view_bounds){
        {fmin(a.low.x, b.low.x), fmin(a.low.y, b.low.y), fmin(a.low.z, b.low.z)},
        {fmax(a.high.x, b.high.x), fmax(a.high.y, b.high.y), fmax(a.high.z, b.high.z)}};
}

float cairn_view_bounds_size(cairn_view_bounds bounds)
{
    return vec3_length(position_sub(bounds.high, bounds.low));
}

static bool within(cairn_view_bounds a, cairn_view_bounds b, double margin)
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

static cairn_view_bounds without_strays(const bounds_array *list)
{
    const uint32_t first = (uint32_t)(OUTLIER_SHARE * list->count);
    const uint32_t last = list->count - 1 - first;
    const cairn_view_bounds core = {{ranked(list, offsetof(cairn_view_bounds, low.x), first),
                                     ranked(list, offsetof(cairn_view_bounds, low.y), first),
                                     ranked(list, offsetof(cairn_view_bounds, low.z), first)},
                                    {ranked(list, offsetof(cairn_view_bounds, high.x), last),
                                     ranked(list, offsetof(cairn_view_bounds, high.y), last),
                                     ranked(list, offsetof(cairn_view_bounds, high.z), last)}};
    cairn_view_bounds bounds = core;
    for (uint32_t i = 0; i < list->count; i++) {
        if (within(list->items[i], core, OUTLIER_MARGIN * cairn_view_bounds_size(core))) {
            bounds = cairn_view_bounds_merge(bounds, list->items[i]);
        }
    }
    return bounds;
}

static void keep_neighbours_of_first(bounds_array *list)
{
    const uint32_t count = list->count;
    list->count = 1;
    for (uint32_t i = 1; i < count; i++) {
        if (within(list->items[i], list->items[0], NEIGHBOURHOOD)) {
            list->items[list->count++] = list->items[i];
        }
    }
}

/* Of the objects whose role is from `first` to `last`. False if there are none. */
static bool bounds_of_roles(const cairn_view_scene *scene, cairn_view_role first,
                            cairn_view_role last, cairn_view_bounds *bounds)
{
    bounds_array list = {0};
    for (uint32_t i = 0; i < scene->objects.count; i++) {
        const cairn_view_object *object = &scene->objects.items[i];
        if (object->role >= first && object->role <= last) {
            cairn_array_push(&list, cairn_view_scene_object_bounds(scene, object));
        }
    }
    const bool any = list.count > 0;
    if (any) {
        *bounds = without_strays(&list);
    }
    if (any && first == CAIRN_ROLE_DYNAMIC && cairn_view_bounds_size(*bounds) > MAX_SPREAD) {
        keep_neighbours_of_first(&list);
        *bounds = without_strays(&list);
    }
    cairn_array_free(&list);
    return any;
}

static cairn_view_bounds with_scenery(const cairn_view_scene *scene, cairn_view_bounds movers)
{
    const float limit = cairn_max(SCENERY_RATIO * cairn_view_bounds_size(movers), SCENERY_FLOOR);
    cairn_view_bounds bounds = movers;
    for (uint32_t i = 0; i < scene->objects.count; i++) {
        const cairn_view_object *object = &scene->objects.items[i];
        if (object->role == CAIRN_ROLE_SCENERY || object->role == CAIRN_ROLE_SENSOR) {
            const cairn_view_bounds own = cairn_view_scene_object_bounds(scene, object);
            if (cairn_view_bounds_size(cairn_view_bounds_merge(movers, own)) <= limit) {
                bounds = cairn_view_bounds_merge(bounds, own);
            }
        }
    }
    return bounds;
}

/* Extends the bounds down to the ground, and cuts off what has fallen below it. */
static cairn_view_bounds down_to_the_ground(const cairn_view_scene *scene, cairn_view_bounds bounds)
{
    cairn_view_bounds below = bounds;
    below.low.y -= MAX_DROP;
    double top = -INFINITY;
    double bottom = INFINITY;
    for (uint32_t i = 0; i < scene->objects.count; i++) {
        const cairn_view_object *object = &scene->objects.items[i];
        if (object->role != CAIRN_ROLE_GROUND) {
            continue;
        }
        const cairn_view_bounds own = cairn_view_scene_object_bounds(scene, object);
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

bool cairn_view_scene_bounds_of_interest(const cairn_view_scene *scene, cairn_view_bounds *bounds)
{
    if (bounds_of_roles(scene, CAIRN_ROLE_DYNAMIC, CAIRN_ROLE_KINEMATIC, bounds)) {
        *bounds = with_scenery(scene, down_to_the_ground(scene, *bounds));
        return true;
    }
    return bounds_of_roles(scene, CAIRN_ROLE_SCENERY, CAIRN_ROLE_SCENERY, bounds) ||
           bounds_of_roles(scene, CAIRN_ROLE_GROUND, CAIRN_ROLE_SENSOR, bounds);
}

/* Whether a part is between the eye and the camera's target, without containing the target. */
static bool occludes_target(const cairn_view_scene *scene, const cairn_view_part *part,
                            const cairn_viewpoint *viewpoint)
{
    for (int side = -1; side <= 1; side += 2) {
        const cairn_point sample = {viewpoint->window.x * (0.5f + (float)side * SAMPLE_SPREAD),
                                    viewpoint->window.y / 2};
        const cairn_vec3 onward = cairn_viewpoint_ray(viewpoint, sample);
        const cairn_position focus =
            position_add(viewpoint->eye, vec3_scale(onward, viewpoint->focus));
        const cairn_ray back = {focus, vec3_negate(onward), viewpoint->focus};
        if (cairn_view_scene_cast_at(scene, part, back) < INFINITY) {
            return true;
        }
    }
    return false;
}

void cairn_view_scene_fade_occluders(cairn_view_scene *scene, const cairn_viewpoint *viewpoint)
{
    for (uint32_t i = 0; i < scene->objects.count; i++) {
        const cairn_view_object *object = &scene->objects.items[i];
        if (object->role != CAIRN_ROLE_SCENERY && object->role != CAIRN_ROLE_KINEMATIC) {
            continue;
        }
        for (uint32_t k = 0; k < object->part_count; k++) {
            cairn_view_part *part = &scene->parts.items[object->first_part + k];
            const bool transparent = part->model == CAIRN_MODEL_BOX &&
                                     part->radius >= WALL_SHARE * viewpoint->focus &&
                                     occludes_target(scene, part, viewpoint);
            scene->revision += transparent != part->transparent;
            part->transparent = transparent;
        }
    }
}
