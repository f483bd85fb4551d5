#include "server/replication/focus/chunk_stream.h"

#include "proto/stream/chunked/chunk.h"

enum {
    KEPT_CHUNK_CAPACITY = 4096 /* bytes that are not worth giving back after a burst */
};

static void free_chunk(cairn_encoded_chunk *chunk)
{
    cairn_buffer_free(&chunk->record);
    cairn_array_free(&chunk->shapes);
}

/* A copy to change. There must be room for it. */
static cairn_quantised_body *copy_body(cairn_chunk_scratch *scratch, const cairn_body_index *index,
                                       const cairn_quantised_body *body, cairn_encoded_chunk *chunk)
{
    cairn_quantised_body *copy = &scratch->copies.items[scratch->copies.count++];
    const cairn_profile *profile = body->template->size > CAIRN_LARGE_SHAPE_SIZE
                                       ? cairn_body_index_find(index, body->id)->profile
                                       : NULL;
    *copy = *body;
    if (profile && profile->large_shape) {
        copy->template = profile->short_template;
        cairn_array_push(&chunk->shapes, profile->large_shape->number);
    }
    return copy;
}

static void write_chunk(cairn_encoded_chunk *chunk, cairn_packed_kind kind,
                        const cairn_outgoing_state *state, cairn_motion_model *motion)
{
    cairn_chunk_write(&chunk->record, kind, state, motion);
    if (chunk->record.failed) {
        cairn_out_of_memory();
    }
}

void cairn_chunk_stream_encode(cairn_chunk_stream *stream, const cairn_body_index *index,
                               uint64_t since, cairn_chunk_scratch *scratch)
{
    const cairn_baseline_delta *delta = &scratch->delta;
    const cairn_state_content *content = &delta->content;
    if (content->removed.count == 0 && content->listings.count == 0) {
        return;
    }
    if (stream->chunk.record.capacity > KEPT_CHUNK_CAPACITY) {
        free_chunk(&stream->chunk);
    }
    stream->chunk.shapes.count = scratch->copies.count = 0;
    cairn_array_reserve(&scratch->copies, content->listings.count - delta->moves);
    for (uint32_t i = 0; i < content->listings.count; i++) {
        cairn_listing *listing = &content->listings.items[i];
        if (!listing->held) {
            listing->body = copy_body(scratch, index, listing->body, &stream->chunk);
        }
    }
    if (delta->moves > 0 && !stream->motion && !(stream->motion = cairn_motion_create())) {
        cairn_out_of_memory();
    }
    const cairn_outgoing_state state = {
        {.tick = index->world->tick, .since = since, .format = index->world->format},
        .content = *content};
    write_chunk(&stream->chunk, delta->moves > 0 ? CAIRN_PACKED_DELTA : CAIRN_PACKED_ROSTER, &state,
                stream->motion);
    cairn_ids_append(&stream->departed, &content->removed);
    free_chunk(&stream->key);
    stream->version++;
    scratch->chunks++;
}

const cairn_encoded_chunk *cairn_chunk_stream_key(cairn_chunk_stream *stream,
                                                  const cairn_body_index *index, double rate,
                                                  cairn_chunk_scratch *scratch)
{
    if (stream->key.record.size > 0) {
        return &stream->key;
    }
    const cairn_held_body *bodies = stream->baseline.bodies.items;
    const uint32_t count = stream->baseline.bodies.count;
    uint32_t *order = cairn_id_order(bodies, count, sizeof *bodies);
    if (!order) {
        cairn_out_of_memory();
    }
    cairn_outgoing_state state = {.header = {.rate = rate, .format = index->world->format}};
    scratch->copies.count = 0;
    cairn_array_reserve(&scratch->copies, count);
    for (uint32_t i = 0; i < count; i++) {
        const cairn_held_body *held = &bodies[order[i]];
        cairn_quantised_body *copy = copy_body(
            scratch, index, cairn_quantised_world_find(index->world, held->id), &stream->key);
        copy->pose = held->pose;
        cairn_array_push(&state.content.listings, (cairn_listing){copy, NULL, held->flags});
    }
    write_chunk(&stream->key, stream->motion ? CAIRN_PACKED_KEY_CHUNK : CAIRN_PACKED_ROSTER, &state,
                stream->motion);
    cairn_state_content_free(&state.content);
    free(order);
    scratch->keys++;
    return &stream->key;
}

void cairn_chunk_stream_free(cairn_chunk_stream *stream)
{
    cairn_baseline_free(&stream->baseline);
    cairn_motion_destroy(stream->motion);
    free_chunk(&stream->chunk);
    free_chunk(&stream->key);
    cairn_array_free(&stream->departed);
    *stream = (cairn_chunk_stream){0};
}

void cairn_chunk_scratch_free(cairn_chunk_scratch *scratch)
{
    cairn_baseline_delta_free(&scratch->delta);
    cairn_array_free(&scratch->copies);
}
