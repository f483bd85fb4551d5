#include "tests/server/replication/focus/stage.h"

#include "proto/stream/frame.h"
#include "proto/value/writer.h"
#include "tests/support/wait.h"

#include <inttypes.h>

stage *stage_create(void)
{
    stage *world = cairn_allocate(1, sizeof *world);
    cairn_error error;
    cairn_log_settings quiet = CAIRN_LOG_DEFAULTS;
    quiet.level = CAIRN_LOG_ERROR;
    world->stream.log = cairn_log_create(quiet, &error);
    world->ladder = cairn_rate_ladder_of(STAGE_SEND_RATE);
    world->encoder =
        cairn_encoder_create((cairn_stream_format){STAGE_TICK_RATE, CAIRN_DEFAULT_PRECISION});
    world->views = cairn_views_create(&world->stream, world->encoder);
    world->changes.full = true;
    cairn_array_push(&world->bodies, (stage_body){0});
    return world;
}

void stage_destroy(stage *world)
{
    cairn_views_destroy(world->views);
    cairn_stream_drop_new_views(&world->stream);
    for (uint32_t i = 0; i < world->clients.count; i++) {
        cairn_view_link_release(world->clients.items[i]->link);
        cairn_decoder_destroy(world->clients.items[i]->decoder);
        free(world->clients.items[i]);
    }
    cairn_array_free(&world->clients);
    cairn_array_free(&world->bodies);
    cairn_changes_free(&world->changes);
    cairn_encoder_destroy(world->encoder);
    cairn_log_destroy(world->stream.log);
    free(world);
}

static void write_shape(cairn_buffer *out, const stage_body *body)
{
    const double size = 2 * body->half_size;
    cairn_write_map(out, body->padding > 0 ? 3 : 2);
    cairn_write_string(out, "type");
    cairn_write_string(out, "box");
    cairn_write_string(out, "size");
    cairn_write_position(out, (cairn_position){size, size, size});
    if (body->padding > 0) {
        cairn_write_string(out, "padding");
        cairn_write_array(out, body->padding);
        for (uint32_t i = 0; i < body->padding; i++) {
            cairn_write_uint(out, i % 100);
        }
    }
}

static void write_text(cairn_buffer *out, const char *key, const char *text)
{
    if (text) {
        cairn_write_string(out, key);
        cairn_write_string(out, text);
    }
}

void stage_redefine(stage *world, cairn_id id)
{
    const stage_body *body = &world->bodies.items[id];
    cairn_buffer *out = &world->changes.definitions;
    const size_t offset = out->size;
    cairn_write_map(out, 4U + (body->name != NULL) + (body->owner != NULL));
    cairn_write_string(out, "id");
    cairn_write_uint(out, id);
    write_text(out, "name", body->name);
    write_text(out, "type", body->is_static ? "static" : "dynamic");
    cairn_write_string(out, "shape");
    write_shape(out, body);
    write_text(out, "owner", body->owner);
    cairn_write_string(out, "layers");
    cairn_write_uint(out, body->layers);
    cairn_changes_add_written(&world->changes, id, offset);
    stage_move(world, id, 0);
}

void stage_move(stage *world, cairn_id id, uint32_t flags)
{
    const stage_body *body = &world->bodies.items[id];
    cairn_array_push(&world->changes.rows,
                     (cairn_row){id, body->pose, flags | (body->asleep ? CAIRN_ROW_ASLEEP : 0U)});
}

cairn_id stage_add(stage *world, stage_body body)
{
    body.exists = true;
    cairn_array_push(&world->bodies, body);
    stage_redefine(world, world->bodies.count - 1);
    return world->bodies.count - 1;
}

void stage_remove(stage *world, cairn_id id)
{
    world->bodies.items[id].exists = false;
    cairn_array_push(&world->changes.removed, id);
}

void stage_restart(stage *world)
{
    cairn_changes_clear(&world->changes);
    world->changes.full = true;
    world->changes.epoch++;
    world->tick = 0;
    for (cairn_id id = 1; id < world->bodies.count; id++) {
        if (world->bodies.items[id].exists) {
            stage_redefine(world, id);
        }
    }
}

stage_client *stage_join(stage *world, cairn_view_request request, cairn_focus focus)
{
    request.sight.layers = request.sight.layers != 0 ? request.sight.layers : CAIRN_DEFAULT_LAYERS;
    stage_client *client = cairn_allocate(1, sizeof *client);
    client->link = cairn_view_link_create(&request, &focus);
    client->decoder = cairn_decoder_create(CAIRN_DEFAULT_DECODER_LIMITS);
    client->link->next = world->stream.new_views;
    world->stream.new_views = client->link;
    cairn_array_push(&world->clients, client);
    return client;
}

void stage_apply(stage *world)
{
    cairn_error error;
    world->tick += !world->changes.paused;
    world->now += 1.0 / STAGE_TICK_RATE;
    world->changes.tick = world->tick;
    if (!cairn_encoder_apply(world->encoder, &world->changes, &error)) {
        cairn_test_abort("%s", error.message);
    }
    cairn_views_apply(world->views, &world->changes);
    cairn_changes_clear(&world->changes);
}

void stage_encode(stage *world)
{
    cairn_views_advance(world->views, &world->ladder, world->now);
}

static void read_part(stage_client *client, cairn_bytes payload)
{
    cairn_message message;
    cairn_decoded_state state;
    cairn_error error;
    if (!cairn_message_parse(payload, CAIRN_SERVER_MESSAGE_LIMITS, &message, &error) ||
        !cairn_decoder_read(client->decoder, &message, &state, &error)) {
        cairn_test_abort("%s", error.message);
    }
    if (state.hash == CAIRN_HASH_MISMATCH || state.header.seq <= client->header.seq) {
        cairn_test_abort("a wrong hash or seq at tick %" PRIu64, state.header.tick);
    }
    client->header = state.header;
    client->hashes += state.hash == CAIRN_HASH_VERIFIED;
    if (state.changes && client->on_state) {
        client->on_state(client, state.changes);
    }
    cairn_message_free(&message);
}

static void read_state(stage_client *client, const cairn_shared_state *state)
{
    cairn_frame_reader reader = {0};
    cairn_bytes rest = cairn_buffer_bytes(&state->frames);
    cairn_bytes payload;
    cairn_error error;
    client->states++;
    client->full_states += state->encoded.full;
    client->bytes += rest.size;
    if (client->copy) {
        cairn_buffer_append(client->copy, rest.data, rest.size);
    }
    while (client->decoder &&
           cairn_frame_next(&reader, &rest, SIZE_MAX, &payload, &error) == CAIRN_FRAME_READY) {
        read_part(client, payload);
    }
}

void stage_deliver(stage *world)
{
    for (uint32_t i = 0; i < world->clients.count; i++) {
        stage_client *client = world->clients.items[i];
        cairn_state_history history = {0};
        client->link->is_held = client->is_stalled;
        if (!client->is_stalled && client->link->has_states) {
            cairn_view_link_take_states(client->link, &history, world->now);
        }
        for (uint64_t number = 0; number < history.end; number++) {
            read_state(client, cairn_state_history_find(&history, number)->state);
        }
        cairn_state_history_clear(&history);
    }
}

void stage_step(stage *world, uint32_t ticks)
{
    for (uint32_t i = 0; i < ticks; i++) {
        stage_apply(world);
        stage_encode(world);
        stage_deliver(world);
    }
}
