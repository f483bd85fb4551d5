#include "tests/client/lib/model/world.h"

#include "proto/value/writer.h"
#include "tests/support/wait.h"

#include <stdio.h>
#include <string.h>

static void require(bool done, const cairn_error *error)
{
    if (!done) {
        cairn_test_abort("the model world failed: %s", error ? error->message : "out of memory");
    }
}

void cairn_model_walk(uint32_t index, double time, cairn_model_body *body)
{
    body->pose.position = (cairn_position){time, 0, index};
}

cairn_model_body cairn_model_world_truth(const cairn_model_world *world, uint32_t index,
                                         double time)
{
    cairn_model_body body = {.pose.rotation = CAIRN_QUAT_IDENTITY};
    world->path(index, time, &body);
    return body;
}

static void define(cairn_changes *changes, uint32_t index, cairn_vec3 center)
{
    char name[32];
    snprintf(name, sizeof name, "body.%u", index);
    cairn_buffer *out = &changes->definitions;
    const size_t offset = out->size;
    cairn_write_map(out, vec3_is_zero(center) ? 4 : 5);
    cairn_write_string(out, "id");
    cairn_write_uint(out, index + 1);
    cairn_write_string(out, "name");
    cairn_write_string(out, name);
    cairn_write_string(out, "type");
    cairn_write_string(out, "dynamic");
    cairn_write_string(out, "shape");
    cairn_write_map(out, 2);
    cairn_write_string(out, "type");
    cairn_write_string(out, "sphere");
    cairn_write_string(out, "radius");
    cairn_write_real(out, 0.5);
    if (!vec3_is_zero(center)) {
        cairn_write_string(out, "center_of_mass");
        cairn_write_vec3(out, center);
    }
    require(cairn_changes_add_written(changes, index + 1, offset), NULL);
}

static bool is_unchanged(const cairn_model_body *a, const cairn_model_body *b)
{
    const cairn_quat p = a->pose.rotation;
    const cairn_quat q = b->pose.rotation;
    return vec3_is_zero(position_sub(a->pose.position, b->pose.position)) && p.w == q.w &&
           vec3_is_zero(vec3_sub(quat_vector(p), quat_vector(q))) && a->asleep == b->asleep;
}

static void note_body(cairn_model_world *world, uint32_t index)
{
    cairn_changes *changes = &world->changes;
    const cairn_model_body was = world->bodies[index];
    const cairn_model_body body =
        cairn_model_world_truth(world, index, (double)world->tick / world->tick_rate);
    world->bodies[index] = body;
    const bool was_absent = was.absent || world->is_new;
    if (body.absent) {
        if (!was_absent) {
            cairn_array_push(&changes->removed, index + 1);
        }
        return;
    }
    if (was_absent) {
        define(changes, index, world->center);
    }
    if (was_absent || !is_unchanged(&was, &body)) {
        const bool jumped = !was_absent && body.jumps != was.jumps;
        const uint32_t flags =
            (body.asleep ? CAIRN_ROW_ASLEEP : 0U) | (jumped ? CAIRN_ROW_TELEPORTED : 0U);
        cairn_array_push(&changes->rows, (cairn_row){index + 1, body.pose, flags});
    }
}

static void publish(cairn_model_world *world)
{
    cairn_changes *changes = &world->changes;
    cairn_changes_clear(changes);
    changes->epoch = world->epoch;
    changes->tick = world->tick;
    changes->paused = world->paused;
    changes->dropped_seconds = world->dropped_seconds;
    changes->full = world->is_new;
    changes->has_exact_spins = !world->measures_spins;
    for (uint32_t i = 0; i < world->count; i++) {
        note_body(world, i);
    }
    world->is_new = false;
    cairn_error error;
    require(cairn_encoder_apply(world->encoder, changes, &error), &error);
}

void cairn_model_world_set_rate(cairn_model_world *world, double send_rate, double now)
{
    cairn_tier_destroy(world->tier);
    world->send_rate = send_rate;
    world->tier = cairn_tier_create(world->encoder, send_rate, CAIRN_ENCODING_PACKED, now);
    require(world->tier, NULL);
    if (!world->is_format_1) {
        cairn_tier_use_format_2(world->tier);
    }
}

void cairn_model_world_start(cairn_model_world *world)
{
    world->path = world->path ? world->path : cairn_model_walk;
    world->count = world->count ? world->count : 1;
    world->tick_rate = world->tick_rate > 0 ? world->tick_rate : 60;
    world->bodies = cairn_allocate(world->count, sizeof *world->bodies);
    world->encoder =
        cairn_encoder_create((cairn_stream_format){world->tick_rate, CAIRN_DEFAULT_PRECISION});
    require(world->encoder, NULL);
    world->epoch++;
    world->is_new = true;
    publish(world);
    cairn_model_world_set_rate(world, world->send_rate > 0 ? world->send_rate : 30, 0);
}

void cairn_model_world_free(cairn_model_world *world)
{
    cairn_encoder_destroy(world->encoder);
    cairn_changes_free(&world->changes);
    free(world->bodies);
}

void cairn_model_world_welcome(const cairn_model_world *world, cairn_buffer *out)
{
    const cairn_welcome welcome = {
        .version = CAIRN_PROTOCOL_VERSION,
        .encoding = CAIRN_ENCODING_PACKED,
        .tick_rate = world->tick_rate,
        .rate = world->send_rate,
        .can_command = true,
        .client = 7,
        .epoch = world->epoch,
    };
    cairn_welcome_write(out, &welcome, NULL, 0);
}

bool cairn_model_world_join(cairn_model_world *world, cairn_buffer *out)
{
    if (!cairn_tier_can_join(world->tier)) {
        return false;
    }
    cairn_encoded_state state;
    cairn_error error;
    require(cairn_tier_encode_full(world->tier, out, &state, &error), &error);
    return true;
}

void cairn_model_world_step(cairn_model_world *world, uint32_t ticks, double now, cairn_buffer *out)
{
    world->tick += world->paused || world->is_new ? 0 : ticks;
    publish(world);
    cairn_encoded_state state;
    cairn_error error;
    require(cairn_tier_advance(world->tier, now, out, &state, &error), &error);
}

void cairn_model_world_reset(cairn_model_world *world)
{
    world->tick = 0;
    world->epoch++;
    world->is_new = true;
}
