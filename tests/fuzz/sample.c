#include "tests/fuzz/sample.h"

#include "proto/stream/encoder.h"
#include "proto/stream/frame.h"
#include "proto/stream/packed/envelope.h"
#include "tests/fuzz/driver.h"

cairn_world_config cairn_fuzz_config(void)
{
    cairn_world_config config = cairn_world_default_config();
    config.limits.bodies = 64;
    config.limits.joints = 64;
    config.limits.step_ticks = 8;
    return config;
}

cairn_world *cairn_fuzz_sample_world(void)
{
    cairn_buffer text = cairn_fuzz_read("world.json");
    const cairn_world_config config = cairn_fuzz_config();
    cairn_error error;
    cairn_world *world = cairn_world_load_text(cairn_buffer_bytes(&text), &config, &error);
    cairn_buffer_free(&text);
    if (!world) {
        cairn_fuzz_fail(__FILE__, __LINE__, error.message);
    }
    return world;
}

static void require_finite(void *context, const cairn_world_body *body)
{
    (void)context;
    CAIRN_FUZZ_REQUIRE(vec3_is_finite(position_to_vec3(body->pose.position)));
    CAIRN_FUZZ_REQUIRE(fabsf(quat_dot(body->pose.rotation, body->pose.rotation) - 1) < 0.01f);
    CAIRN_FUZZ_REQUIRE(vec3_is_finite(body->velocity) && vec3_is_finite(body->angular_velocity));
}

void cairn_fuzz_exercise(cairn_world *world, int steps)
{
    cairn_changes changes = {0};
    for (int i = 0; i < steps; i++) {
        cairn_world_force_step(world);
        cairn_changes_clear(&changes);
        cairn_world_take_changes(world, &changes);
        cairn_world_visit_bodies(world, require_finite, NULL);
    }
    cairn_changes_free(&changes);
}

/* Every third body spins fast, as far as the stream can tell. */
static void add_spins(cairn_changes *changes)
{
    for (uint32_t i = 0; i < changes->rows.count; i += 3) {
        changes->rows.items[i].spin.y += 100 + 7 * (float)changes->tick;
    }
}

static void write_stream(cairn_buffer *out, cairn_encoding encoding, bool is_chunked, int steps)
{
    const cairn_welcome welcome = {.version = CAIRN_PROTOCOL_VERSION,
                                   .encoding = encoding,
                                   .tick_rate = 60,
                                   .rate = 30,
                                   .client = 1,
                                   .epoch = 1,
                                   .features = CAIRN_FEATURES_OF_STREAM};
    cairn_welcome_write(out, &welcome, NULL, 0);
    cairn_world *world = cairn_fuzz_sample_world();
    cairn_encoder *encoder =
        cairn_encoder_create((cairn_stream_format){welcome.tick_rate, CAIRN_DEFAULT_PRECISION});
    cairn_tier *tier = encoder ? cairn_tier_create(encoder, welcome.rate, encoding, 0) : NULL;
    CAIRN_FUZZ_REQUIRE(tier);
    if (is_chunked) {
        cairn_tier_use_format_2(tier);
    }
    cairn_changes changes = {0};
    for (int tick = 0; tick <= steps; tick++) {
        cairn_encoded_state state;
        cairn_error error;
        cairn_changes_clear(&changes);
        cairn_world_take_changes(world, &changes);
        add_spins(&changes);
        CAIRN_FUZZ_REQUIRE(cairn_encoder_apply(encoder, &changes, &error));
        CAIRN_FUZZ_REQUIRE(cairn_tier_advance(tier, tick / welcome.tick_rate, out, &state, &error));
        if (is_chunked && tick == steps / 2 && cairn_tier_can_join(tier)) { /* with learnt odds */
            CAIRN_FUZZ_REQUIRE(cairn_tier_encode_full(tier, out, &state, &error));
        }
        cairn_world_step(world);
    }
    cairn_changes_free(&changes);
    cairn_encoder_destroy(encoder);
    cairn_world_destroy(world);
}

void cairn_fuzz_sample_stream(cairn_buffer *out, cairn_encoding encoding, int steps)
{
    write_stream(out, encoding, false, steps);
}

void cairn_fuzz_sample_chunked_stream(cairn_buffer *out, int steps)
{
    write_stream(out, CAIRN_ENCODING_PACKED, true, steps);
}

cairn_buffer cairn_fuzz_sealed_stream(cairn_bytes input, size_t start)
{
    cairn_buffer copy = {0};
    cairn_buffer_append(&copy, input.data, input.size);
    cairn_bytes rest = start < input.size ? (cairn_bytes){input.data + start, input.size - start}
                                          : (cairn_bytes){0};
    cairn_frame_reader reader = {0};
    cairn_bytes payload;
    cairn_error error;
    while (cairn_frame_next(&reader, &rest, input.size, &payload, &error) == CAIRN_FRAME_READY) {
        cairn_document document;
        cairn_document_parse(payload, CAIRN_DOCUMENT_ANY_SIZE, &document, &error);
        const msgpack_object *data = cairn_value_find(&document.root, CAIRN_PACKED_KEY);
        if (data && data->type == MSGPACK_OBJECT_BIN && data->via.bin.size > 0) {
            const uint8_t *original = (const uint8_t *)data->via.bin.ptr;
            cairn_state_header header = {0};
            cairn_envelope_peek((cairn_bytes){original, data->via.bin.size}, &header,
                                &(cairn_bytes){0}, &error);
            if (!header.is_chunked) {
                cairn_envelope_seal(copy.data + (original - input.data), data->via.bin.size);
            }
        }
        cairn_document_free(&document);
    }
    cairn_frame_reader_free(&reader);
    return copy;
}
