#include "tests/proto/stream/viewer.h"

#include "common/containers/hash.h"
#include "proto/stream/frame.h"

#include <criterion/criterion.h>

viewer viewer_start(void)
{
    return (viewer){.decoder = cairn_decoder_create(CAIRN_DEFAULT_DECODER_LIMITS)};
}

const viewer_body *viewer_find(const viewer *client, cairn_id id)
{
    const uint32_t index = cairn_index_map_get(&client->index_of_id, id);
    return index != CAIRN_NO_INDEX ? &client->bodies.items[index] : NULL;
}

uint64_t viewer_hash_of(cairn_bytes definition)
{
    return cairn_hash_bytes(0, definition.data, definition.size);
}

/* The decoder promises that the body is live. */
static uint32_t index_of(const viewer *client, cairn_id id)
{
    const uint32_t index = cairn_index_map_get(&client->index_of_id, id);
    if (index == CAIRN_NO_INDEX) {
        cr_assert_fail("the changes name a body that is not live");
    }
    return index;
}

static void remove_body(viewer *client, cairn_id id)
{
    const uint32_t index = index_of(client, id);
    cairn_index_map_remove(&client->index_of_id, id);
    cairn_array_swap_remove(&client->bodies, index);
    if (index < client->bodies.count) {
        cairn_index_map_put(&client->index_of_id, client->bodies.items[index].row.id, index);
    }
}

static void apply(viewer *client, const cairn_changes *changes)
{
    if (changes->full) {
        client->bodies.count = 0;
        cairn_index_map_clear(&client->index_of_id);
    }
    for (uint32_t i = 0; i < changes->removed.count; i++) {
        remove_body(client, changes->removed.items[i]);
    }
    for (uint32_t i = 0; i < changes->added.count; i++) {
        const cairn_id id = changes->added.items[i].id;
        if (!viewer_find(client, id)) {
            cairn_index_map_put(&client->index_of_id, id, client->bodies.count);
            cairn_array_push(&client->bodies, (viewer_body){.row.id = id});
        }
        client->bodies.items[index_of(client, id)].definition_hash =
            viewer_hash_of(cairn_changes_definition(changes, i));
    }
    for (uint32_t i = 0; i < changes->rows.count; i++) {
        client->bodies.items[index_of(client, changes->rows.items[i].id)].row =
            changes->rows.items[i];
    }
    client->states++;
    client->verified += client->last.hash == CAIRN_HASH_VERIFIED;
    client->mismatches += client->last.hash == CAIRN_HASH_MISMATCH;
}

static bool read_payload(viewer *client, cairn_bytes payload, cairn_error *error)
{
    cairn_message message;
    if (!cairn_message_parse(payload, CAIRN_SERVER_MESSAGE_LIMITS, &message, error)) {
        return false;
    }
    const bool is_read = message.type == CAIRN_MESSAGE_STATE
                             ? cairn_decoder_read(client->decoder, &message, &client->last, error)
                             : cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "not a state");
    cairn_message_free(&message);
    if (is_read && client->last.changes) {
        apply(client, client->last.changes);
    }
    return is_read;
}

static bool read_frame(viewer *client, cairn_bytes *frames, cairn_error *error)
{
    cairn_frame_reader reader = {0};
    cairn_bytes payload;
    const bool is_read = cairn_frame_next(&reader, frames, CAIRN_MAX_SERVER_MESSAGE, &payload,
                                          error) == CAIRN_FRAME_READY
                             ? read_payload(client, payload, error)
                             : cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "not a whole frame");
    cairn_frame_reader_free(&reader);
    return is_read;
}

bool viewer_try_read(viewer *client, cairn_bytes frames, cairn_error *error)
{
    while (frames.size > 0) {
        if (!read_frame(client, &frames, error)) {
            return false;
        }
    }
    return true;
}

/* A passing Criterion assertion is too slow for loops like this one. */
void viewer_read(viewer *client, const cairn_buffer *frames)
{
    for (cairn_bytes rest = cairn_buffer_bytes(frames); rest.size > 0;) {
        const uint64_t last_seq = client->last.header.seq;
        cairn_error error;
        if (!read_frame(client, &rest, &error)) {
            cr_assert_fail("%s", error.message);
        }
        if (client->mismatches > 0 || client->last.header.seq <= last_seq) {
            cr_assert_fail("a hash did not match, or a seq did not grow");
        }
    }
}

void viewer_join(viewer *client, cairn_tier *tier)
{
    cairn_buffer frames = {0};
    cairn_encoded_state state;
    cairn_error error;
    cr_assert(cairn_tier_encode_full(tier, &frames, &state, &error), "%s", error.message);
    viewer_read(client, &frames);
    cr_assert_eq(client->last.header.seq, state.last_seq);
    cr_assert_eq(client->last.hash, CAIRN_HASH_VERIFIED);
    cairn_buffer_free(&frames);
}

bool viewer_poses_match(const cairn_pose *a, const cairn_pose *b)
{
    return cairn_hash_bytes(0, a, sizeof *a) == cairn_hash_bytes(0, b, sizeof *b);
}

double viewer_degrees_between(cairn_quat a, cairn_quat b)
{
    const double p[] = {a.x, a.y, a.z, a.w};
    const double q[] = {b.x, b.y, b.z, b.w};
    double dot = 0;
    double p_square = 0;
    double q_square = 0;
    for (int i = 0; i < 4; i++) {
        dot += p[i] * q[i];
        p_square += p[i] * p[i];
        q_square += q[i] * q[i];
    }
    const double cosine = fabs(dot) / sqrt(p_square * q_square);
    return 2 * acos(cosine > 1 ? 1 : cosine) * 180 / CAIRN_PI;
}

double viewer_metres_between(cairn_position a, cairn_position b)
{
    return hypot(hypot(a.x - b.x, a.y - b.y), a.z - b.z);
}

void viewer_free(viewer *client)
{
    cairn_decoder_destroy(client->decoder);
    cairn_array_free(&client->bodies);
    cairn_index_map_free(&client->index_of_id);
}
