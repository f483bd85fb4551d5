#include "client/lib/recording/reader.h"

#include "client/lib/platform/file.h"
#include "client/lib/recording/format.h"
#include "proto/stream/frame.h"

#include <string.h>

/* Closer full states than this save too little of a seek to be worth a mark. */
#define MARK_SECONDS 1.0

static uint32_t big_endian(const uint8_t bytes[4])
{
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

static bool open_file(cairn_recording_reader *reader, const char *path, cairn_error *error)
{
    reader->file = cairn_input_file_open(path, &reader->end, error);
    return reader->file != NULL;
}

static bool read_header(cairn_recording_reader *reader, cairn_error *error)
{
    uint8_t header[CAIRN_RECORDING_HEADER_SIZE];
    if (reader->end < sizeof header || fread(header, sizeof header, 1, reader->file) != 1 ||
        memcmp(header, CAIRN_RECORDING_MAGIC, CAIRN_RECORDING_MAGIC_SIZE) != 0) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "it is not a Cairn recording");
    }
    reader->offset = sizeof header;
    const uint32_t version = big_endian(header + CAIRN_RECORDING_MAGIC_SIZE);
    return version == CAIRN_RECORDING_VERSION ||
           cairn_fail(error, CAIRN_ERROR_UNSUPPORTED,
                      "it is a recording of format %u, and this release reads format %d", version,
                      CAIRN_RECORDING_VERSION);
}

static bool read_payload(cairn_recording_reader *reader)
{
    uint8_t length[CAIRN_FRAME_HEADER_SIZE];
    const uint64_t left = reader->end - reader->offset;
    if (left < sizeof length || fread(length, sizeof length, 1, reader->file) != 1) {
        return false;
    }
    const size_t size = big_endian(length);
    cairn_buffer_clear(&reader->payload);
    if (size == 0 || size > left - sizeof length || size > reader->limits.max_size ||
        !cairn_buffer_reserve(&reader->payload, size)) {
        return false;
    }
    reader->payload.size = size;
    return fread(reader->payload.data, size, 1, reader->file) == 1;
}

static void end_here(cairn_recording_reader *reader)
{
    reader->end = reader->offset;
    reader->truncated = true;
}

bool cairn_recording_reader_read(cairn_recording_reader *reader, cairn_message *message)
{
    if (reader->offset >= reader->end) {
        return false;
    }
    cairn_error error;
    if (!read_payload(reader) || !cairn_message_parse(cairn_buffer_bytes(&reader->payload),
                                                      reader->limits, message, &error)) {
        end_here(reader);
        return false;
    }
    reader->offset += CAIRN_FRAME_HEADER_SIZE + reader->payload.size;
    return true;
}

void cairn_recording_reader_reject(cairn_recording_reader *reader)
{
    reader->offset -= CAIRN_FRAME_HEADER_SIZE + reader->payload.size;
    end_here(reader);
}

void cairn_recording_reader_go_to(cairn_recording_reader *reader, uint64_t offset)
{
    reader->offset = offset;
    if (fseeko(reader->file, (off_t)offset, SEEK_SET) != 0) {
        end_here(reader);
    }
}

typedef struct scan {
    cairn_seek_point here;
    cairn_seek_point full; /* of the full state that is being read */
    bool in_full;
} scan;

static bool scan_state(cairn_recording_reader *reader, scan *found, const cairn_message *message,
                       cairn_error *error)
{
    const cairn_seek_point before = found->here;
    cairn_seek_point *here = &found->here;
    if (!cairn_stream_position_state(&here->position, message, error)) {
        return false;
    }
    const cairn_state_header *header = &here->position.header;
    if (header->full) {
        found->full = before;
        found->in_full = true;
    }
    if (header->more) {
        return true;
    }
    cairn_timebase_advance(&here->timebase, header->epoch, header->tick,
                           cairn_stream_position_rates(&here->position).ticks);
    reader->duration = found->full.at = cairn_timebase_at(&here->timebase, header->tick);
    const uint32_t count = reader->full_states.count;
    const bool is_worth_a_mark =
        found->in_full &&
        (count == 0 || reader->duration >= reader->full_states.items[count - 1].at + MARK_SECONDS);
    found->in_full = false;
    return !is_worth_a_mark || cairn_array_try_push(&reader->full_states, found->full);
}

static void scan_all(cairn_recording_reader *reader)
{
    scan found = {.here.offset = reader->offset};
    cairn_message message;
    cairn_error error;
    while (cairn_recording_reader_read(reader, &message)) {
        bool sound = true;
        if (message.type == CAIRN_MESSAGE_WELCOME) {
            sound = cairn_stream_position_welcome(&found.here.position, &message, &error);
        } else if (message.type == CAIRN_MESSAGE_STATE) {
            sound = scan_state(reader, &found, &message, &error);
        }
        cairn_message_free(&message);
        if (!sound) {
            cairn_recording_reader_reject(reader);
        }
        found.here.offset = reader->offset;
    }
    reader->truncated |= found.here.position.header.more;
}

bool cairn_recording_reader_open(cairn_recording_reader *reader, const char *path,
                                 cairn_document_limits limits, cairn_error *error)
{
    *reader = (cairn_recording_reader){.limits = limits};
    if (!open_file(reader, path, error) || !read_header(reader, error)) {
        return false;
    }
    scan_all(reader);
    if (reader->full_states.count == 0) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "it ends before its first whole state");
    }
    /* The first is played from the very start, so that the welcome is read too. */
    reader->full_states.items[0] = (cairn_seek_point){.offset = CAIRN_RECORDING_HEADER_SIZE};
    cairn_recording_reader_go_to(reader, CAIRN_RECORDING_HEADER_SIZE);
    return true;
}

const cairn_seek_point *cairn_recording_reader_find(const cairn_recording_reader *reader, double at)
{
    uint32_t index = reader->full_states.count - 1;
    while (index > 0 && (reader->full_states.items[index].at >= at ||
                         reader->full_states.items[index].offset >= reader->end)) {
        index--;
    }
    return &reader->full_states.items[index];
}

void cairn_recording_reader_close(cairn_recording_reader *reader)
{
    if (reader->file) {
        fclose(reader->file);
    }
    cairn_array_free(&reader->full_states);
    cairn_buffer_free(&reader->payload);
    *reader = (cairn_recording_reader){0};
}
