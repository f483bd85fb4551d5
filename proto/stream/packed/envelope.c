#include "proto/stream/packed/envelope.h"

#include "proto/stream/frame.h"
#include "proto/stream/model/replica.h"
#include "proto/value/writer.h"

enum {
    FLAG_FULL = 1,
    FLAG_MORE = 2,
    FLAG_PAUSED = 4,
    FLAG_DROPPED = 8,
    FLAG_HASH = 16,
    FLAG_CHUNKED = 32,
};

/* CRC-16 with the polynomial 0x1021, from 0xffff. Folding its three terms handles a whole byte. */
static uint16_t check_of(const uint8_t *bytes, size_t size)
{
    uint32_t crc = 0xffff;
    for (size_t i = 0; i < size; i++) {
        uint32_t top = (crc >> 8) ^ bytes[i];
        top ^= top >> 4;
        crc = (crc << 8 ^ top << 12 ^ top << 5 ^ top) & 0xffff;
    }
    return (uint16_t)crc;
}

static bool is_chunked(cairn_bytes data)
{
    return data.size > 0 && data.data[0] & FLAG_CHUNKED;
}

void cairn_envelope_seal(uint8_t *data, size_t size)
{
    if (size >= CAIRN_PACKED_CHECK_SIZE) {
        const uint16_t check = check_of(data, size - CAIRN_PACKED_CHECK_SIZE);
        data[size - 2] = (uint8_t)(check >> 8);
        data[size - 1] = (uint8_t)check;
    }
}

static void write_fixed(cairn_buffer *out, uint64_t value, size_t size)
{
    while (size-- > 0) {
        cairn_buffer_append(out, &(uint8_t){(uint8_t)(value >> 8 * size)}, 1);
    }
}

static bool take_fixed(cairn_bytes *rest, size_t size, uint64_t *value)
{
    if (rest->size < size) {
        return false;
    }
    *value = 0;
    for (size_t i = 0; i < size; i++) {
        *value = *value << 8 | rest->data[i];
    }
    *rest = (cairn_bytes){rest->data + size, rest->size - size};
    return true;
}

static void write_real(cairn_buffer *out, double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    write_fixed(out, bits, sizeof bits);
}

static bool take_real(cairn_bytes *rest, double *value)
{
    uint64_t bits = 0;
    const bool is_taken = take_fixed(rest, sizeof bits, &bits);
    memcpy(value, &bits, sizeof bits);
    return is_taken;
}

static bool take_byte(cairn_bytes *rest, uint8_t *byte)
{
    uint64_t value = 0;
    const bool is_taken = take_fixed(rest, 1, &value);
    *byte = (uint8_t)value;
    return is_taken;
}

void cairn_varint_write(cairn_buffer *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7) {
        write_fixed(out, value | 0x80, 1);
    }
    write_fixed(out, value, 1);
}

bool cairn_varint_take(cairn_bytes *rest, uint64_t *value)
{
    *value = 0;
    uint8_t byte = 0;
    for (uint32_t shift = 0; shift < 64 && take_byte(rest, &byte); shift += 7) {
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            return true;
        }
    }
    return false;
}

static void write_header(cairn_buffer *out, const cairn_state_header *header, bool has_dropped)
{
    const uint32_t flags = (header->full ? FLAG_FULL : 0U) | (header->more ? FLAG_MORE : 0U) |
                           (header->paused ? FLAG_PAUSED : 0U) | (has_dropped ? FLAG_DROPPED : 0U) |
                           (header->has_hash ? FLAG_HASH : 0U) |
                           (header->is_chunked ? FLAG_CHUNKED : 0U);
    write_fixed(out, flags, 1);
    if (header->full) {
        write_fixed(out, header->is_chunked ? CAIRN_CHUNKED_FORMAT : CAIRN_PACKED_FORMAT, 1);
        write_fixed(out, header->format.precision.position_bits, 1);
        write_fixed(out, header->format.precision.rotation_bits, 1);
        write_real(out, header->format.tick_rate);
        write_real(out, header->rate);
        cairn_varint_write(out, header->epoch);
    }
    cairn_varint_write(out, header->tick);
    cairn_varint_write(out, header->tick - header->since);
    if (has_dropped) {
        write_real(out, header->dropped_seconds);
    }
    if (header->has_hash) {
        write_fixed(out, header->hash, sizeof header->hash);
    }
}

static void write_frame(cairn_buffer *out, uint64_t seq, cairn_bytes data)
{
    const size_t start = cairn_frame_begin(out);
    cairn_write_map(out, 3);
    cairn_write_string(out, "type");
    cairn_write_string(out, "state");
    cairn_write_string(out, "seq");
    cairn_write_uint(out, seq);
    cairn_write_string(out, CAIRN_PACKED_KEY);
    cairn_write_binary(out, data);
    cairn_frame_end(out, start);
}

uint32_t cairn_envelope_write(cairn_buffer *out, const cairn_outgoing_state *state,
                              cairn_bytes bytes)
{
    cairn_buffer data = {0};
    size_t sent = 0;
    uint32_t parts = 0;
    do {
        const bool is_last = bytes.size - sent <= CAIRN_STATE_PART_SIZE;
        const size_t size = is_last ? bytes.size - sent : CAIRN_STATE_PART_SIZE;
        const cairn_state_header header = cairn_outgoing_part(state, parts, is_last);
        cairn_buffer_clear(&data);
        write_header(&data, &header, state->has_dropped && parts == 0);
        cairn_buffer_append(&data, size > 0 ? bytes.data + sent : NULL, size);
        if (!header.is_chunked) {
            write_fixed(&data, check_of(data.data, data.size), CAIRN_PACKED_CHECK_SIZE);
        }
        write_frame(out, header.seq, cairn_buffer_bytes(&data));
        out->failed |= data.failed;
        sent += size;
        parts++;
    } while (sent < bytes.size);
    cairn_buffer_free(&data);
    return parts;
}

static bool take_stream(cairn_bytes *rest, cairn_state_header *header)
{
    header->dropped_seconds = 0;
    return take_byte(rest, &header->format.precision.position_bits) &&
           take_byte(rest, &header->format.precision.rotation_bits) &&
           take_real(rest, &header->format.tick_rate) && take_real(rest, &header->rate) &&
           cairn_varint_take(rest, &header->epoch);
}

static bool take_header(cairn_bytes *rest, uint8_t flags, cairn_state_header *header)
{
    header->full = flags & FLAG_FULL;
    header->more = flags & FLAG_MORE;
    header->paused = flags & FLAG_PAUSED;
    header->has_hash = flags & FLAG_HASH;
    header->is_chunked = flags & FLAG_CHUNKED;
    uint64_t ticks_moving = 0;
    uint64_t hash = 0;
    const bool is_taken = (!header->full || take_stream(rest, header)) &&
                          cairn_varint_take(rest, &header->tick) &&
                          cairn_varint_take(rest, &ticks_moving) &&
                          (!(flags & FLAG_DROPPED) || take_real(rest, &header->dropped_seconds)) &&
                          (!header->has_hash || take_fixed(rest, sizeof header->hash, &hash));
    header->since = header->tick - ticks_moving;
    header->hash = (uint32_t)hash;
    return is_taken;
}

bool cairn_envelope_read(cairn_bytes data, cairn_state_header *header, cairn_bytes *chunk,
                         cairn_error *error)
{
    /* Bytes that end with their own check have a check of 0. */
    if (!is_chunked(data) && check_of(data.data, data.size) != 0) {
        return cairn_damaged(error, "its check does not match its bytes");
    }
    return cairn_envelope_peek(data, header, chunk, error);
}

bool cairn_envelope_peek(cairn_bytes data, cairn_state_header *header, cairn_bytes *chunk,
                         cairn_error *error)
{
    const size_t check_size = is_chunked(data) ? 0 : CAIRN_PACKED_CHECK_SIZE;
    if (data.size <= check_size) {
        return cairn_damaged(error, "its header is cut short");
    }
    const uint8_t flags = data.data[0];
    *chunk = (cairn_bytes){data.data + 1, data.size - 1 - check_size};
    uint8_t format = 0;
    if (flags & FLAG_FULL && take_byte(chunk, &format) &&
        format != (is_chunked(data) ? CAIRN_CHUNKED_FORMAT : CAIRN_PACKED_FORMAT)) {
        if (format == CAIRN_PACKED_FORMAT || format == CAIRN_CHUNKED_FORMAT) {
            return cairn_damaged(error, "its flags are of another format");
        }
        return cairn_fail(error, CAIRN_ERROR_UNSUPPORTED,
                          "the states are packed in format %u, and this build reads up to %d",
                          format, CAIRN_CHUNKED_FORMAT);
    }
    return take_header(chunk, flags, header) || cairn_damaged(error, "its header is cut short");
}
