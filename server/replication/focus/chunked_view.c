#include "server/replication/focus/chunked_view.h"

#include "proto/stream/chunked/gather.h"

enum {
    STRAY_SLOT = 0,
    FIRST_CELL_SLOT = 1,
};

typedef struct gathering {
    cairn_chunked_view *view;
    cairn_view_frame *frame;
    cairn_cell_tier *tier;
    cairn_gather out;
} gathering;

static void note_departures(cairn_chunked_view *view, const cairn_interest *interest,
                            const cairn_id_array *departed)
{
    for (uint32_t i = 0; i < departed->count; i++) {
        if (!cairn_interest_could_see(interest, departed->items[i])) {
            cairn_array_push(&view->gone, departed->items[i]);
        }
    }
}

void cairn_chunked_view_observe(cairn_chunked_view *view, const cairn_interest *interest)
{
    for (uint32_t slot = 0; slot < interest->slots.count; slot++) {
        const cairn_cell_channel *channel = interest->slots.items[slot].channel;
        if (channel) {
            note_departures(view, interest, &channel->stream.departed);
        }
    }
}

static void forget_dropped_shapes(gathering *in)
{
    cairn_chunked_view *view = in->view;
    const cairn_profiles *profiles = &in->tier->index->profiles;
    if (view->shapes_dropped == profiles->shapes_dropped) {
        return;
    }
    view->shapes_dropped = profiles->shapes_dropped;
    for (uint32_t i = view->shapes.count; i-- > 0;) {
        const uint32_t number = view->shapes.items[i];
        if (!cairn_profiles_find_shape(profiles, number)) {
            cairn_gather_shape(&in->out, number, (cairn_bytes){0});
            cairn_index_map_remove(&view->index_of_shape, number);
            cairn_array_swap_remove(&view->shapes, i);
        }
    }
}

/* Gives the chunk's size. */
static size_t add_chunk(gathering *in, uint32_t slot, const cairn_encoded_chunk *chunk)
{
    cairn_chunked_view *view = in->view;
    for (uint32_t i = 0; i < chunk->shapes.count; i++) {
        const uint32_t number = chunk->shapes.items[i];
        if (cairn_index_map_get(&view->index_of_shape, number) == CAIRN_NO_INDEX) {
            const cairn_template *shape =
                cairn_profiles_find_shape(&in->tier->index->profiles, number)->bytes;
            cairn_gather_shape(&in->out, number, (cairn_bytes){shape->bytes, shape->size});
            cairn_index_map_put(&view->index_of_shape, number, 0);
            cairn_array_push(&view->shapes, number);
            in->frame->cost.bursts += shape->size;
        }
    }
    cairn_gather_chunk(&in->out, slot, cairn_buffer_bytes(&chunk->record));
    return chunk->record.size;
}

static bool is_stray(void *context, cairn_id id)
{
    const cairn_view_frame *frame = context;
    const cairn_indexed_body *body = cairn_body_index_find(frame->interest->tier->index, id);
    return body && cairn_view_frame_owns(frame, body) &&
           !cairn_interest_find(frame->interest, body->cell);
}

static void add_strays(gathering *in)
{
    cairn_chunk_stream *strays = &in->view->strays;
    const cairn_body_index *index = in->tier->index;
    const cairn_id_array *owned = cairn_body_index_owned_by(index, in->frame->owner);
    cairn_id_array candidates = {0};
    for (uint32_t i = 0; owned && i < owned->count; i++) {
        if (is_stray(in->frame, owned->items[i])) {
            cairn_array_push(&candidates, owned->items[i]);
        }
    }
    for (uint32_t i = 0; i < strays->baseline.bodies.count; i++) {
        cairn_array_push(&candidates, strays->baseline.bodies.items[i].id);
    }
    if (candidates.count == 0) {
        return;
    }
    const cairn_baseline_source source = {index->world, in->tier->previous, .wants = is_stray,
                                          .context = in->frame};
    cairn_chunk_stream_clear(strays);
    cairn_baseline_update(&strays->baseline, &source, &candidates, &in->tier->scratch->delta);
    cairn_chunk_stream_encode(strays, index, in->tier->since, in->tier->scratch);
    cairn_array_free(&candidates);
    note_departures(in->view, in->frame->interest, &strays->departed);
    if (strays->chunk.record.size > 0) {
        add_chunk(in, STRAY_SLOT, &strays->chunk);
    }
    in->frame->hash += strays->baseline.hash;
}

static void add_cell(gathering *in, uint32_t slot, cairn_watch *watch)
{
    cairn_view_frame *frame = in->frame;
    cairn_chunk_stream *stream = &watch->channel->stream;
    if (!watch->is_new && watch->version + 1 == stream->version && stream->chunk.record.size > 0) {
        const size_t size = add_chunk(in, slot, &stream->chunk);
        frame->cost.moves += watch->channel->has_moves ? size : 0;
    } else if (watch->is_new || watch->version != stream->version) {
        cairn_gather_reset(&in->out, slot, cairn_cell_channel_period(watch->channel));
        const double rate = ldexp(in->tier->rate, -watch->channel->level);
        const size_t size = add_chunk(
            in, slot, cairn_chunk_stream_key(stream, in->tier->index, rate, in->tier->scratch));
        if (watch->switched_at == frame->now) {
            frame->cost.switches += size;
        }
    }
    watch->version = stream->version;
    frame->hash += stream->baseline.hash;
    cairn_view_frame_note_moves(frame, watch->channel);
}

void cairn_chunked_view_gather(cairn_chunked_view *view, cairn_view_frame *frame,
                               cairn_buffer *content)
{
    cairn_interest *interest = frame->interest;
    gathering in = {view, frame, interest->tier, {content}};
    forget_dropped_shapes(&in);
    add_strays(&in);
    for (uint32_t i = 0; i < interest->slots.count; i++) {
        cairn_watch *watch = &interest->slots.items[i];
        if (watch->channel) {
            add_cell(&in, FIRST_CELL_SLOT + i, watch);
        } else if (watch->is_new) {
            cairn_gather_reset(&in.out, FIRST_CELL_SLOT + i, 0);
        }
        watch->is_new = false;
    }
    if (!cairn_ids_sort(&view->gone)) {
        cairn_out_of_memory();
    }
    cairn_gather_gone(&in.out, &view->gone);
    cairn_array_free(&view->gone);
    frame->has_content = content->size > 0;
}

void cairn_chunked_view_clear(cairn_chunked_view *view)
{
    cairn_chunk_stream_free(&view->strays);
    cairn_array_free(&view->gone);
    cairn_array_free(&view->shapes);
    cairn_index_map_free(&view->index_of_shape);
}
