#include "proto/stream/chunked/chunk.h"

static const cairn_record_type RECORD_OF_KIND[] = {[CAIRN_PACKED_DELTA] = CAIRN_RECORD_DELTA,
                                                   [CAIRN_PACKED_KEY_CHUNK] = CAIRN_RECORD_KEY,
                                                   [CAIRN_PACKED_ROSTER] = CAIRN_RECORD_ROSTER};

void cairn_chunk_write(cairn_buffer *out, cairn_packed_kind kind, const cairn_outgoing_state *state,
                       cairn_motion_model *motion)
{
    cairn_buffer bytes = {0};
    cairn_outgoing_state chunked = *state;
    chunked.header.is_chunked = true;
    if (motion && kind == CAIRN_PACKED_KEY_CHUNK) {
        cairn_motion_round(motion);
    } else if (motion && motion->is_rounded) {
        cairn_record_write(out, CAIRN_RECORD_ROUND, 0);
        motion->is_rounded = false;
    }
    cairn_packed_write_content(&bytes, kind, &chunked, motion);
    if (bytes.failed) {
        out->failed = true;
    } else if (kind == CAIRN_PACKED_DELTA && bytes.data[0] == 0) { /* the size of its literals */
        cairn_varint_write(out, 2 * (bytes.size - 1));
        cairn_buffer_append(out, bytes.data + 1, bytes.size - 1);
    } else {
        cairn_record_write(out, RECORD_OF_KIND[kind], bytes.size);
        cairn_buffer_append(out, bytes.data, bytes.size);
    }
    cairn_buffer_free(&bytes);
}

uint32_t cairn_chunked_write(cairn_buffer *out, const cairn_outgoing_state *state,
                             cairn_motion_model *motion)
{
    cairn_buffer records = {0};
    const cairn_state_content *content = &state->content;
    if (content->removed.count > 0) {
        cairn_record_write(&records, CAIRN_RECORD_GONE, 0);
    }
    if (state->header.full || content->removed.count > 0 || content->listings.count > 0) {
        cairn_chunk_write(&records,
                          state->header.full ? CAIRN_PACKED_KEY_CHUNK : CAIRN_PACKED_DELTA, state,
                          motion);
    }
    const uint32_t parts = cairn_envelope_write(out, state, cairn_buffer_bytes(&records));
    out->failed |= records.failed;
    cairn_buffer_free(&records);
    return parts;
}

bool cairn_chunk_read(cairn_chunk chunk, cairn_precision precision, cairn_motion_model *motion,
                      cairn_replica *replica, cairn_error *error)
{
    cairn_packed_content content = {chunk.kind, {chunk.bytes.data, 0}, chunk.bytes};
    return (!chunk.has_literals || cairn_packed_split(chunk.bytes, &content, error)) &&
           cairn_packed_read_content(content, precision, motion, replica, error);
}
