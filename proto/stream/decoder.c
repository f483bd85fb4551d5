#include "proto/stream/decoder.h"

#include "proto/stream/chunked/slots.h"
#include "proto/stream/packed/envelope.h"
#include "proto/stream/packed/packed.h"
#include "proto/stream/plain/plain.h"

#include <inttypes.h>

struct cairn_decoder {
    cairn_replica replica;
    cairn_state_header header;  /* of the last part read */
    bool in_step;               /* a full state has begun, and nothing has failed since */
    cairn_encoding encoding;    /* of that full state */
    cairn_motion_model *motion; /* of format 1 */
    cairn_slots slots;          /* of format 2 */
    cairn_buffer chunks;        /* of a packed state whose last part is still to come */
};

static bool is_amount(double value)
{
    return isfinite(value) && value >= 0;
}

static bool check_header(const cairn_state_header *header, cairn_error *error)
{
    if (header->since > header->tick) {
        return cairn_damaged(error, "\"since\" is after its tick");
    }
    if (!is_amount(header->dropped_seconds) || !is_amount(header->rate) ||
        !is_amount(header->format.tick_rate)) {
        return cairn_damaged(error, "a rate or the dropped time is not a number from 0 up");
    }
    return !header->full || cairn_precision_is_valid(header->format.precision) ||
           cairn_damaged(error, "its precision is out of range");
}

typedef bool envelope_reader(cairn_bytes data, cairn_state_header *header, cairn_bytes *chunk,
                             cairn_error *error);

/* `chunk` is left alone unless the part is packed. */
static bool read_header(const cairn_message *message, envelope_reader *read_envelope,
                        cairn_state_header *header, cairn_bytes *chunk, cairn_error *error)
{
    const msgpack_object *state = &message->document.root;
    if (!cairn_value_to_uint(cairn_value_find(state, "seq"), &header->seq)) {
        return cairn_damaged(error, "it has no seq");
    }
    const msgpack_object *data = cairn_value_find(state, CAIRN_PACKED_KEY);
    const bool is_read =
        cairn_value_is(data, MSGPACK_OBJECT_BIN)
            ? read_envelope((cairn_bytes){(const uint8_t *)data->via.bin.ptr, data->via.bin.size},
                            header, chunk, error)
            : cairn_plain_read_header(state, header, error);
    return is_read && check_header(header, error);
}

bool cairn_state_header_read(const cairn_message *message, cairn_state_header *header,
                             cairn_error *error)
{
    cairn_bytes chunk;
    return read_header(message, cairn_envelope_read, header, &chunk, error);
}

bool cairn_state_header_peek(const cairn_message *message, cairn_state_header *header,
                             cairn_error *error)
{
    cairn_bytes chunk;
    return read_header(message, cairn_envelope_peek, header, &chunk, error);
}

cairn_decoder *cairn_decoder_create(cairn_decoder_limits limits)
{
    cairn_decoder *decoder = calloc(1, sizeof *decoder);
    cairn_motion_model *motion = decoder ? cairn_motion_create() : NULL;
    if (!motion) {
        free(decoder);
        return NULL;
    }
    decoder->motion = motion;
    decoder->replica.limits = limits;
    decoder->header.format.precision = CAIRN_DEFAULT_PRECISION;
    return decoder;
}

void cairn_decoder_destroy(cairn_decoder *decoder)
{
    if (decoder) {
        cairn_replica_free(&decoder->replica);
        cairn_motion_destroy(decoder->motion);
        cairn_slots_free(&decoder->slots);
        cairn_buffer_free(&decoder->chunks);
        free(decoder);
    }
}

cairn_decoder *cairn_decoder_clone(const cairn_decoder *decoder)
{
    cairn_decoder *clone = decoder->header.more ? NULL : malloc(sizeof *clone);
    if (!clone) {
        return NULL;
    }
    *clone = (cairn_decoder){.header = decoder->header,
                             .in_step = decoder->in_step,
                             .encoding = decoder->encoding,
                             .motion = cairn_motion_clone(decoder->motion)};
    if (!clone->motion || !cairn_replica_copy(&clone->replica, &decoder->replica) ||
        !cairn_slots_copy(&clone->slots, &decoder->slots)) {
        cairn_decoder_destroy(clone);
        return NULL;
    }
    return clone;
}

size_t cairn_decoder_size(const cairn_decoder *decoder)
{
    const cairn_replica *replica = &decoder->replica;
    return sizeof *decoder + cairn_motion_size(decoder->motion) +
           cairn_slots_size(&decoder->slots) + replica->shapes.size +
           replica->bodies.count * sizeof(cairn_replica_body) +
           replica->index_of_id.capacity * (sizeof(cairn_id) + sizeof(uint32_t));
}

static bool check_sequel(const cairn_decoder *decoder, const cairn_state_header *next,
                         cairn_encoding encoding, cairn_error *error)
{
    const cairn_state_header *last = &decoder->header;
    if (!decoder->in_step || encoding != decoder->encoding ||
        next->is_chunked != last->is_chunked) {
        return cairn_damaged(error, "no full state came before it");
    }
    if (last->more ? next->tick != last->tick : next->tick < last->tick) {
        return cairn_damaged(error, "tick %" PRIu64 " cannot follow %s %" PRIu64, next->tick,
                             last->more ? "a part of tick" : "tick", last->tick);
    }
    return true;
}

static bool keep_chunk(cairn_decoder *decoder, cairn_bytes chunk, cairn_error *error)
{
    const cairn_decoder_limits limits = decoder->replica.limits;
    const uint64_t for_poses =
        (uint64_t)limits.max_bodies * CAIRN_MOST_BYTES_A_BODY + CAIRN_MOST_BYTES_A_STATE;
    const uint64_t size = (uint64_t)decoder->chunks.size + chunk.size;
    if (size > for_poses && size - for_poses > limits.max_definition_bytes) {
        return cairn_fail(error, CAIRN_ERROR_LIMIT,
                          "a state goes on past %" PRIu64
                          " bytes, more than any world within the limits takes",
                          size);
    }
    cairn_buffer_append(&decoder->chunks, chunk.data, chunk.size);
    return !decoder->chunks.failed || cairn_no_memory_for_state(error);
}

static bool read_chunk(cairn_decoder *decoder, cairn_bytes chunk, cairn_error *error)
{
    if (decoder->header.more || decoder->chunks.size > 0) {
        if (!keep_chunk(decoder, chunk, error)) {
            return false;
        }
        chunk = cairn_buffer_bytes(&decoder->chunks);
    }
    if (decoder->header.more) {
        return true;
    }
    const cairn_precision precision = decoder->header.format.precision;
    return decoder->header.is_chunked
               ? cairn_slots_read(&decoder->slots, chunk, precision, &decoder->replica, error)
               : cairn_packed_read(chunk, precision, decoder->motion, &decoder->replica, error);
}

static bool read_part(cairn_decoder *decoder, const cairn_message *message, cairn_error *error)
{
    cairn_state_header header = decoder->header;
    cairn_bytes chunk = {0};
    if (!read_header(message, cairn_envelope_read, &header, &chunk, error)) {
        return false;
    }
    const cairn_encoding encoding = chunk.data ? CAIRN_ENCODING_PACKED : CAIRN_ENCODING_PLAIN;
    if (!header.full && !check_sequel(decoder, &header, encoding, error)) {
        return false;
    }
    if (header.full || !decoder->header.more) {
        cairn_replica_begin(&decoder->replica, header.full);
        cairn_buffer_free(&decoder->chunks);
    }
    if (header.full) {
        cairn_slots_free(&decoder->slots);
    }
    decoder->header = header;
    decoder->encoding = encoding;
    const bool is_read =
        chunk.data ? read_chunk(decoder, chunk, error)
                   : cairn_plain_read_bodies(&message->document.root, &decoder->replica, error);
    return is_read && (header.more || cairn_replica_end(&decoder->replica, &header, error));
}

bool cairn_decoder_read(cairn_decoder *decoder, const cairn_message *message,
                        cairn_decoded_state *state, cairn_error *error)
{
    decoder->in_step = read_part(decoder, message, error);
    const cairn_state_header *header = &decoder->header;
    *state = (cairn_decoded_state){.header = *header};
    if (decoder->in_step && !header->more) {
        state->changes = &decoder->replica.changes;
        if (header->has_hash) {
            state->hash =
                header->hash == decoder->replica.hash ? CAIRN_HASH_VERIFIED : CAIRN_HASH_MISMATCH;
        }
    }
    return decoder->in_step;
}

cairn_stream_format cairn_decoder_format(const cairn_decoder *decoder)
{
    return decoder->header.format;
}

uint32_t cairn_decoder_body_count(const cairn_decoder *decoder)
{
    return decoder->replica.bodies.count;
}

const cairn_row *cairn_decoder_body_at(const cairn_decoder *decoder, uint32_t index)
{
    return &decoder->replica.bodies.items[index].row;
}

const cairn_row *cairn_decoder_find(const cairn_decoder *decoder, cairn_id id)
{
    const cairn_replica_body *body = cairn_replica_find(&decoder->replica, id);
    return body ? &body->row : NULL;
}
