#include "server/replication/focus/baseline.h"

void cairn_ids_append(cairn_id_array *ids, const cairn_id_array *more)
{
    for (uint32_t i = 0; i < more->count; i++) {
        cairn_array_push(ids, more->items[i]);
    }
}

static cairn_held_body *find(const cairn_baseline *baseline, cairn_id id)
{
    const uint32_t index = cairn_index_map_get(&baseline->index_of_id, id);
    return index != CAIRN_NO_INDEX ? &baseline->bodies.items[index] : NULL;
}

const cairn_held_body *cairn_baseline_find(const cairn_baseline *baseline, cairn_id id)
{
    return find(baseline, id);
}

static cairn_held_body *add(cairn_baseline *baseline, cairn_id id)
{
    cairn_index_map_put(&baseline->index_of_id, id, baseline->bodies.count);
    cairn_array_push(&baseline->bodies, (cairn_held_body){id});
    return &baseline->bodies.items[baseline->bodies.count - 1];
}

static void drop(cairn_baseline *baseline, const cairn_held_body *held)
{
    const uint32_t index = (uint32_t)(held - baseline->bodies.items);
    baseline->hash -= held->hash;
    cairn_index_map_remove(&baseline->index_of_id, held->id);
    cairn_array_swap_remove(&baseline->bodies, index);
    if (index < baseline->bodies.count) {
        cairn_index_map_put(&baseline->index_of_id, held->id, index);
    }
}

static void list(cairn_baseline *baseline, const cairn_baseline_source *source,
                 const cairn_quantised_body *body, cairn_held_body *held,
                 cairn_baseline_delta *delta)
{
    const bool is_move = held && body->defined_at <= held->revision;
    const bool teleported = body->teleported_at > (held ? held->revision : source->previous);
    const uint32_t flags =
        (body->asleep ? CAIRN_ROW_ASLEEP : 0U) | (teleported ? CAIRN_ROW_TELEPORTED : 0U);
    if (is_move && (source->skips_moves || (!teleported && flags == held->flags &&
                                            cairn_grid_equal(&body->pose, &held->pose)))) {
        return;
    }
    const cairn_grid_pose *before = NULL;
    if (is_move) {
        delta->held.items[delta->moves] = held->pose;
        before = &delta->held.items[delta->moves++];
    }
    cairn_array_push(&delta->content.listings, (cairn_listing){body, before, flags});
    held = held ? held : add(baseline, body->id);
    baseline->hash += body->hash - held->hash;
    *held = (cairn_held_body){body->id, body->pose, body->hash, source->world->revision, flags};
    if (teleported) {
        cairn_array_push(&baseline->flagged, body->id);
    }
}

void cairn_baseline_update(cairn_baseline *baseline, const cairn_baseline_source *source,
                           cairn_id_array *candidates, cairn_baseline_delta *delta)
{
    cairn_state_content *content = &delta->content;
    content->removed.count = content->left.count = content->listings.count = delta->moves = 0;
    if (!source->skips_moves) {
        cairn_ids_append(candidates, &baseline->flagged);
        baseline->flagged.count = 0;
    }
    if (!cairn_ids_sort(candidates)) {
        cairn_out_of_memory();
    }
    cairn_array_reserve(&delta->held, candidates->count);
    for (uint32_t i = 0; i < candidates->count; i++) {
        const cairn_id id = candidates->items[i];
        const cairn_quantised_body *body = cairn_quantised_world_find(source->world, id);
        cairn_held_body *held = find(baseline, id);
        if (body && source->wants(source->context, id)) {
            list(baseline, source, body, held, delta);
        } else if (held) {
            cairn_array_push(&content->removed, id);
            drop(baseline, held);
        }
    }
}

void cairn_baseline_free(cairn_baseline *baseline)
{
    cairn_array_free(&baseline->bodies);
    cairn_array_free(&baseline->flagged);
    cairn_index_map_free(&baseline->index_of_id);
    baseline->hash = 0;
}

void cairn_baseline_delta_free(cairn_baseline_delta *delta)
{
    cairn_state_content_free(&delta->content);
    cairn_array_free(&delta->held);
}
