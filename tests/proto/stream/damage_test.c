/* A damaged or hostile state gives an error, and never a crash or a broken promise. */
#include "proto/json/json.h"
#include "proto/stream/frame.h"
#include "proto/stream/packed/envelope.h"
#include "proto/value/writer.h"
#include "tests/proto/stream/churn.h"
#include "tests/proto/stream/viewer.h"

#include <criterion/criterion.h>
#include <string.h>

/* A stream that is stopped at each state, to try damaged copies of it. */
typedef struct rig {
    churn world;
    cairn_encoder *encoder;
    cairn_tier *tier;
    viewer client;      /* has read all but `frame` */
    cairn_buffer frame; /* the next state */
    cairn_random random;
} rig;

static rig start_rig(uint64_t seed, cairn_encoding encoding)
{
    cairn_encoder *encoder =
        cairn_encoder_create((cairn_stream_format){CHURN_TICK_RATE, CAIRN_DEFAULT_PRECISION});
    return (rig){.world = churn_start(seed, 24),
                 .encoder = encoder,
                 .tier = cairn_tier_create(encoder, 20, encoding, 0),
                 .client = viewer_start(),
                 .random = {~seed}};
}

static void next_state(rig *r)
{
    viewer_read(&r->client, &r->frame);
    cairn_buffer_clear(&r->frame);
    while (r->frame.size == 0) {
        cairn_error error;
        cr_assert(cairn_encoder_apply(r->encoder, churn_step(&r->world), &error));
        cr_assert(cairn_tier_advance(r->tier, (double)r->world.steps / CHURN_TICK_RATE, &r->frame,
                                     &(cairn_encoded_state){0}, &error));
    }
}

static void free_rig(rig *r)
{
    churn_free(&r->world);
    cairn_encoder_destroy(r->encoder);
    viewer_free(&r->client);
    cairn_buffer_free(&r->frame);
}

static cairn_bytes payload_of(const cairn_buffer *frame)
{
    return (cairn_bytes){frame->data + CAIRN_FRAME_HEADER_SIZE,
                         frame->size - CAIRN_FRAME_HEADER_SIZE};
}

/* Points into the frame. */
static cairn_bytes packed_data_of(const cairn_buffer *frame)
{
    cairn_document document;
    cairn_error error;
    cr_assert(cairn_document_parse(payload_of(frame), CAIRN_DOCUMENT_ANY_SIZE, &document, &error));
    const msgpack_object_bin data = cairn_value_find(&document.root, CAIRN_PACKED_KEY)->via.bin;
    cairn_document_free(&document);
    return (cairn_bytes){(const uint8_t *)data.ptr, data.size};
}

static cairn_buffer copy_of(cairn_bytes bytes)
{
    return (cairn_buffer){cairn_duplicate(bytes.data, bytes.size), bytes.size, bytes.size, false};
}

static bool keeps_its_promises(const cairn_decoder *decoder, const cairn_changes *changes)
{
    bool are_kept = true;
    for (uint32_t i = 0; i < changes->rows.count; i++) {
        const cairn_row *row = &changes->rows.items[i];
        are_kept &= cairn_decoder_find(decoder, row->id) &&
                    vec3_is_finite(position_to_vec3(row->pose.position)) &&
                    fabsf(quat_dot(row->pose.rotation, row->pose.rotation) - 1) < 0.11f;
    }
    for (uint32_t i = 0; i < changes->added.count; i++) {
        cairn_document definition;
        cairn_error error;
        cairn_id id = CAIRN_NO_ID;
        are_kept &= cairn_document_parse(cairn_changes_definition(changes, i),
                                         CAIRN_DOCUMENT_ANY_SIZE, &definition, &error) &&
                    cairn_value_to_uint(cairn_value_find(&definition.root, "id"), &id) &&
                    id == changes->added.items[i].id && cairn_decoder_find(decoder, id);
        cairn_document_free(&definition);
    }
    return are_kept;
}

/* The error's code is CAIRN_ERROR_NONE if the state was accepted. */
static cairn_error read_payload(cairn_decoder *decoder, cairn_bytes payload)
{
    cairn_error error = {0};
    cairn_message message = {0};
    cairn_decoded_state state;
    const bool is_read = cairn_message_parse(payload, CAIRN_DOCUMENT_ANY_SIZE, &message, &error) &&
                         cairn_decoder_read(decoder, &message, &state, &error);
    cairn_message_free(&message);
    if (is_read ? state.changes && !keeps_its_promises(decoder, state.changes)
                : error.code == CAIRN_ERROR_NONE || !error.message[0]) {
        cr_assert_fail("bad changes were accepted, or a refusal has no reason");
    }
    return is_read ? (cairn_error){0} : error;
}

static cairn_error read_data(cairn_decoder *decoder, const cairn_buffer *data)
{
    cairn_buffer payload = {0};
    cairn_write_map(&payload, 3);
    cairn_write_string(&payload, "type");
    cairn_write_string(&payload, "state");
    cairn_write_string(&payload, "seq");
    cairn_write_uint(&payload, 1);
    cairn_write_string(&payload, CAIRN_PACKED_KEY);
    cairn_write_binary(&payload, cairn_buffer_bytes(data));
    const cairn_error error = read_payload(decoder, cairn_buffer_bytes(&payload));
    cairn_buffer_free(&payload);
    return error;
}

static bool is_refused(const rig *r, const cairn_buffer *data)
{
    cairn_decoder *decoder = cairn_decoder_clone(r->client.decoder);
    const bool refused = read_data(decoder, data).code != CAIRN_ERROR_NONE;
    cairn_decoder_destroy(decoder);
    return refused;
}

static void damage(cairn_buffer *bytes, cairn_random *random)
{
    const uint32_t place = cairn_random_below(random, (uint32_t)bytes->size);
    const uint32_t kind = cairn_random_below(random, 5);
    if (kind == 0) {
        bytes->size = place;
    } else if (kind == 1) {
        memset(bytes->data + place, place % 2 ? 0xff : 0, bytes->size - place);
    } else {
        bytes->data[place] ^= (uint8_t)(1 + cairn_random_below(random, UINT8_MAX));
    }
}

Test(damage, every_flipped_bit_and_every_cut_of_a_packed_state_is_refused)
{
    rig r = start_rig(1, CAIRN_ENCODING_PACKED);
    uint32_t accepted = 0;
    for (int state = 0; state < 6; state++) {
        next_state(&r);
        cairn_buffer data = copy_of(packed_data_of(&r.frame));
        cr_assert_not(is_refused(&r, &data));
        for (size_t bit = 0; bit < 8 * data.size; bit++) {
            data.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
            accepted += !is_refused(&r, &data);
            data.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
        }
        while (data.size > 0) {
            data.size--;
            accepted += !is_refused(&r, &data);
        }
        cairn_buffer_free(&data);
    }
    cr_assert_eq(accepted, 0);
    free_rig(&r);
}

static uint32_t count_refusals_of_resealed(rig *r, const cairn_buffer *frame, uint32_t tries)
{
    const cairn_bytes whole = packed_data_of(frame);
    uint32_t refused = 0;
    for (uint32_t i = 0; i < tries; i++) {
        cairn_buffer data = copy_of(whole);
        damage(&data, &r->random);
        cairn_envelope_seal(data.data, data.size);
        refused += is_refused(r, &data);
        cairn_buffer_free(&data);
    }
    return refused;
}

Test(damage, behind_a_good_check_is_mostly_refused_and_always_harmless)
{
    enum {
        STATES = 120,
        TRIES = 40
    };
    rig r = start_rig(2, CAIRN_ENCODING_PACKED);
    cairn_buffer full = {0};
    uint32_t refused = 0;
    for (int state = 0; state < STATES; state++) {
        cairn_error error;
        next_state(&r);
        cairn_buffer_clear(&full);
        cr_assert(cairn_tier_encode_full(r.tier, &full, &(cairn_encoded_state){0}, &error));
        refused += count_refusals_of_resealed(&r, &r.frame, TRIES);
        refused += count_refusals_of_resealed(&r, &full, TRIES / 4);
    }
    cr_assert_gt(refused, STATES * TRIES * 3 / 4);
    cairn_buffer_free(&full);
    free_rig(&r);
}

Test(damage, to_a_plain_state_is_harmless)
{
    rig r = start_rig(3, CAIRN_ENCODING_PLAIN);
    uint32_t refused = 0;
    for (int state = 0; state < 100; state++) {
        next_state(&r);
        for (int i = 0; i < 40; i++) {
            cairn_buffer payload = copy_of(payload_of(&r.frame));
            cairn_decoder *decoder = cairn_decoder_clone(r.client.decoder);
            damage(&payload, &r.random);
            refused += read_payload(decoder, cairn_buffer_bytes(&payload)).code != CAIRN_ERROR_NONE;
            cairn_decoder_destroy(decoder);
            cairn_buffer_free(&payload);
        }
    }
    cr_assert_gt(refused, 1000);
    free_rig(&r);
}

Test(damage, is_mended_only_by_a_full_state)
{
    rig r = start_rig(4, CAIRN_ENCODING_PACKED);
    next_state(&r);
    next_state(&r);
    cr_assert_neq(read_data(r.client.decoder, &(cairn_buffer){0}).code, CAIRN_ERROR_NONE);
    cr_assert(
        strstr(read_payload(r.client.decoder, payload_of(&r.frame)).message, "no full state"));

    cairn_buffer_clear(&r.frame);
    viewer_join(&r.client, r.tier);
    for (int state = 0; state < 50; state++) {
        next_state(&r);
    }
    cr_assert_geq(r.client.verified, 4);
    free_rig(&r);
}

Test(damage, a_lost_state_is_noticed_within_a_second)
{
    for (uint64_t seed = 1; seed <= 10; seed++) {
        rig r = start_rig(seed, seed % 2 ? CAIRN_ENCODING_PACKED : CAIRN_ENCODING_PLAIN);
        next_state(&r);
        next_state(&r);
        cairn_error error;
        /* Lose one that removes a body, since later plain rows would mend a lost move. */
        for (uint32_t bodies = 0; cairn_encoder_body_count(r.encoder) >= bodies; next_state(&r)) {
            bodies = cairn_encoder_body_count(r.encoder);
        }
        bool is_noticed = false;
        for (int state = 0; state <= 20 && !is_noticed; state++) {
            cairn_buffer_clear(&r.frame);
            next_state(&r);
            is_noticed = !viewer_try_read(&r.client, cairn_buffer_bytes(&r.frame), &error) ||
                         r.client.mismatches > 0;
        }
        cr_assert(is_noticed, "seed %u", (unsigned)seed);
        free_rig(&r);
    }
}

Test(damage, a_later_format_and_a_world_over_the_limits_are_named)
{
    rig r = start_rig(5, CAIRN_ENCODING_PACKED);
    next_state(&r);
    const cairn_decoder_limits limits[] = {{3, SIZE_MAX}, {1000, 100}};
    for (size_t i = 0; i < CAIRN_COUNT_OF(limits); i++) {
        cairn_decoder *decoder = cairn_decoder_create(limits[i]);
        cr_assert_eq(read_payload(decoder, payload_of(&r.frame)).code, CAIRN_ERROR_LIMIT);
        cairn_decoder_destroy(decoder);
    }
    cairn_buffer data = copy_of(packed_data_of(&r.frame));
    data.data[1] = CAIRN_NEWEST_PACKED_FORMAT + 1;
    cairn_envelope_seal(data.data, data.size);
    cr_assert_eq(read_data(r.client.decoder, &data).code, CAIRN_ERROR_UNSUPPORTED);
    cairn_buffer_free(&data);
    free_rig(&r);
}

Test(damage, a_plain_state_that_breaks_a_rule_is_told_which)
{
    static const char *const CASES[][2] = {
        {"\"since\": 6", "after its tick"},
        {"\"added\": [{\"id\": 1}]", "have no row"},
        {"\"added\": [{\"id\": 1}, {\"id\": 1}]", "listed twice"},
        {"\"added\": [{\"name\": \"x\"}]", "no id"},
        {"\"bodies\": [[1, 0, 0, 0, 0, 0, 0, 1, 0]]", "never added"},
        {"\"added\": [{\"id\": 1}], \"bodies\": [[1, 0, 0, 0, 0, 0, 0, 0, 0]]", "a row is not"},
        {"\"removed\": 1", "not an array"},
        {"\"stream\": {\"position_bits\": 40}", "precision"},
        {"\"later\": 1, \"added\": [{\"id\": 1}], \"bodies\": [[1, 0, 0, 0, 0, 0, 0, 1, 64, 0]]",
         ""},
    };
    cairn_decoder *decoder = cairn_decoder_create(CAIRN_DEFAULT_DECODER_LIMITS);
    for (size_t i = 0; i < CAIRN_COUNT_OF(CASES); i++) {
        cairn_buffer json = {0};
        cairn_buffer payload = {0};
        cairn_error error;
        cairn_buffer_printf(&json,
                            "{\"type\": \"state\", \"seq\": 1, \"tick\": 5, \"full\": true, %s}",
                            CASES[i][0]);
        cr_assert(cairn_json_to_msgpack(&payload, cairn_buffer_bytes(&json), &error));
        error = read_payload(decoder, cairn_buffer_bytes(&payload));
        cr_assert(CASES[i][1][0] ? strstr(error.message, CASES[i][1]) != NULL : !error.code,
                  "%s: %s", CASES[i][0], error.message);
        cairn_buffer_free(&json);
        cairn_buffer_free(&payload);
    }
    cairn_decoder_destroy(decoder);
}
