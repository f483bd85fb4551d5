#include "client/view/scene/draw_list.h"

#include <string.h>

#define SHADOW_DETAIL 0.3f /* shadows are blurred, so coarser models do for them */

enum {
    DEPTH_BUCKETS = 256
};

typedef enum sort_key {
    BY_DEPTH,
    BY_BATCH,
} sort_key;

typedef struct cairn_draw_entry {
    const cairn_view_part *part;
    uint32_t keys[2];
} draw_entry;

typedef struct pass {
    const cairn_viewpoint *viewpoint;
    const cairn_cascade *cascade; /* NULL for the eye's own passes */
    bool transparent;
    float pixels; /* across half the picture, or half the cascade */
} pass;

static bool is_in_pass(const pass *current, const cairn_view_part *part, cairn_vec3 centre)
{
    if (part->transparent != current->transparent) {
        return false;
    }
    return current->cascade
               ? part->casts_shadow && cairn_cascade_holds(current->cascade, centre, part->radius)
               : cairn_viewpoint_sees(current->viewpoint, centre, part->radius);
}

static void gather(cairn_draw_list *list, const cairn_view_part_array *parts, uint32_t model_count,
                   const pass *current)
{
    const cairn_viewpoint *viewpoint = current->viewpoint;
    for (uint32_t i = 0; i < parts->count; i++) {
        const cairn_view_part *part = &parts->items[i];
        const cairn_vec3 centre = position_sub(part->pose.position, viewpoint->eye);
        if (!is_in_pass(current, part, centre)) {
            continue;
        }
        const float distance = vec3_length(centre);
        const float span = current->cascade
                               ? current->cascade->half_width / SHADOW_DETAIL
                               : cairn_max(distance - part->radius, 0) * viewpoint->spread_y;
        const uint32_t model =
            cairn_model_at_detail(part->model, part->scale.x * current->pixels / span);
        const float depth = distance / (distance + viewpoint->focus) * (DEPTH_BUCKETS - 1);
        const draw_entry entry = {part,
                                  {[BY_DEPTH] = (uint32_t)cairn_min(depth, DEPTH_BUCKETS - 1),
                                   [BY_BATCH] = model + (part->gridded ? model_count : 0)}};
        cairn_array_push(&list->entries, entry);
    }
}

/* A counting sort, which keeps the order of equal keys. */
static void sort_entries(cairn_draw_list *list, sort_key key, uint32_t key_count)
{
    const uint32_t count = list->entries.count;
    cairn_array_resize(&list->tallies, key_count + 1);
    cairn_array_resize(&list->sorted, count);
    uint32_t *starts = memset(list->tallies.items, 0, (key_count + 1) * sizeof *starts);
    for (uint32_t i = 0; i < count; i++) {
        starts[list->entries.items[i].keys[key] + 1]++;
    }
    for (uint32_t i = 1; i < key_count; i++) {
        starts[i] += starts[i - 1];
    }
    for (uint32_t i = 0; i < count; i++) {
        list->sorted.items[starts[list->entries.items[i].keys[key]]++] = list->entries.items[i];
    }
    for (uint32_t i = 0; i < count; i++) {
        list->entries.items[i] = list->sorted.items[i];
    }
}

static void fill(cairn_draw_list *list, const cairn_view_scene *scene, pass current)
{
    const uint32_t model_count = scene->models.slots.count;
    list->entries.count = list->instances.count = list->batches.count = 0;
    gather(list, &scene->parts, model_count, &current);
    gather(list, &scene->joint_parts, model_count, &current);
    gather(list, &scene->ghost_parts, model_count, &current);
    if (!current.cascade) {
        sort_entries(list, BY_DEPTH, DEPTH_BUCKETS);
    }
    sort_entries(list, BY_BATCH, 2 * model_count);

    for (uint32_t i = 0; i < list->entries.count; i++) {
        const cairn_view_part *part = list->entries.items[i].part;
        const uint32_t key = list->entries.items[i].keys[BY_BATCH];
        if (i == 0 || key != list->entries.items[i - 1].keys[BY_BATCH]) {
            const uint32_t model = part->gridded ? key - model_count : key;
            cairn_array_push(&list->batches, (cairn_batch){model, part->gridded, .first = i});
        }
        list->batches.items[list->batches.count - 1].count++;
        const cairn_instance instance = {position_sub(part->pose.position, current.viewpoint->eye),
                                         part->stretch,
                                         part->pose.rotation,
                                         part->scale,
                                         part->selected,
                                         part->color};
        cairn_array_push(&list->instances, instance);
    }
}

void cairn_draw_list_opaque(cairn_draw_list *list, const cairn_view_scene *scene,
                            const cairn_viewpoint *viewpoint, int pixels)
{
    fill(list, scene, (pass){viewpoint, .pixels = (float)pixels / 2});
}

void cairn_draw_list_transparent(cairn_draw_list *list, const cairn_view_scene *scene,
                                 const cairn_viewpoint *viewpoint, int pixels)
{
    fill(list, scene, (pass){viewpoint, .transparent = true, .pixels = (float)pixels / 2});
}

void cairn_draw_list_casters(cairn_draw_list *list, const cairn_view_scene *scene,
                             const cairn_viewpoint *viewpoint, const cairn_cascade *cascade,
                             int texels)
{
    fill(list, scene, (pass){viewpoint, cascade, .pixels = (float)texels / 2});
}

void cairn_draw_list_free(cairn_draw_list *list)
{
    cairn_array_free(&list->instances);
    cairn_array_free(&list->batches);
    cairn_array_free(&list->entries);
    cairn_array_free(&list->sorted);
    cairn_array_free(&list->tallies);
}
