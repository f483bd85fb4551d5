#include "server/replication/focus/private_view.h"

enum {
    /* Bytes. These encodings cannot name a shape that was sent before, so a static body with a
     * larger one stays when it is out of sight, until it changes. */
    KEPT_SHAPE_SIZE = 16 * 1024
};

typedef struct gathering {
    cairn_private_view *view;
    cairn_view_frame *frame;
    const cairn_body_index *index;
} gathering;

static bool is_worth_keeping(const gathering *in, const cairn_indexed_body *body)
{
    const cairn_large_shape *shape = body->profile->large_shape;
    if (!body->profile->is_static || !shape || shape->bytes->size < KEPT_SHAPE_SIZE) {
        return false;
    }
    const cairn_held_body *held = cairn_baseline_find(&in->view->baseline, body->id);
    return held &&
           cairn_quantised_world_find(in->index->world, body->id)->changed_at <= held->revision;
}

static bool wants(void *context, cairn_id id)
{
    const gathering *in = context;
    const cairn_indexed_body *body = cairn_body_index_find(in->index, id);
    if (!body || cairn_interest_find(in->frame->interest, body->cell)) {
        return body != NULL;
    }
    const bool is_stray = cairn_view_frame_owns(in->frame, body) || is_worth_keeping(in, body);
    if (is_stray) {
        cairn_array_push(&in->view->strays, id);
    }
    return is_stray;
}

static void list_candidates(const gathering *in, cairn_id_array *candidates)
{
    cairn_view_frame *frame = in->frame;
    const cairn_id_array *owned = cairn_body_index_owned_by(in->index, frame->owner);
    for (uint32_t i = 0; owned && i < owned->count; i++) {
        if (!cairn_interest_find(frame->interest,
                                 cairn_body_index_find(in->index, owned->items[i])->cell)) {
            cairn_array_push(candidates, owned->items[i]);
        }
    }
    cairn_ids_append(candidates, &in->view->strays);
    in->view->strays.count = 0;
    for (uint32_t i = 0; frame->is_catch_up && i < in->view->baseline.bodies.count; i++) {
        cairn_array_push(candidates, in->view->baseline.bodies.items[i].id);
    }
    for (uint32_t slot = 0; slot < frame->interest->slots.count; slot++) {
        cairn_watch *watch = &frame->interest->slots.items[slot];
        if (watch->channel) {
            cairn_ids_append(candidates, &watch->channel->touched);
            if (watch->is_new || frame->is_catch_up) {
                cairn_ids_append(candidates, &watch->channel->cell->members);
            }
            cairn_view_frame_note_moves(frame, watch->channel);
        }
        watch->is_new = false;
    }
}

static void annotate(const gathering *in, cairn_state_content *content)
{
    const cairn_interest *interest = in->frame->interest;
    for (uint32_t i = 0; i < content->removed.count; i++) {
        if (cairn_interest_could_see(interest, content->removed.items[i])) {
            cairn_array_push(&content->left, content->removed.items[i]);
        }
    }
    for (uint32_t i = 0; i < content->listings.count; i++) {
        cairn_listing *listing = &content->listings.items[i];
        const cairn_indexed_body *body = cairn_body_index_find(in->index, listing->body->id);
        const cairn_watch *watch = cairn_interest_find(interest, body->cell);
        listing->period = watch ? cairn_cell_channel_period(watch->channel) : 0;
        if (!listing->held && body->profile->large_shape) {
            in->frame->cost.bursts += body->profile->large_shape->bytes->size;
        }
    }
}

cairn_state_content cairn_private_view_gather(cairn_private_view *view, cairn_view_frame *frame)
{
    const cairn_cell_tier *tier = frame->interest->tier;
    gathering in = {view, frame, tier->index};
    cairn_id_array *candidates = &frame->interest->dropped;
    cairn_baseline_delta *delta = &tier->scratch->delta;
    const cairn_baseline_source source = {tier->index->world, tier->previous, .wants = wants,
                                          .context = &in};
    list_candidates(&in, candidates);
    cairn_baseline_update(&view->baseline, &source, candidates, delta);
    cairn_array_free(candidates);
    annotate(&in, &delta->content);
    frame->has_content = delta->content.removed.count > 0 || delta->content.listings.count > 0;
    frame->hash = view->baseline.hash;
    return delta->content;
}

void cairn_private_view_clear(cairn_private_view *view)
{
    cairn_baseline_free(&view->baseline);
    cairn_array_free(&view->strays);
}
