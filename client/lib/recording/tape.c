#include "client/lib/recording/tape.h"

#include "client/lib/recording/format.h"
#include "proto/stream/frame.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Closer full states than this save too little of a seek to be worth a mark. */
#define MARK_SECONDS 1.0

static uint32_t big_endian(const uint8_t bytes[4])
{
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

/* O_NONBLOCK is for a pipe, whose opening would otherwise wait for a writer. */
static bool open_file(cairn_tape *tape, const char *path, cairn_error *error)
{
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat status = {0};
    if (descriptor >= 0 && fstat(descriptor, &status) == 0) {
        tape->file = fdopen(descriptor, "rb");
    }
    if (!tape->file) {
        cairn_error_set(error, CAIRN_ERROR_IO, "%s", strerror(errno));
        if (descriptor >= 0) {
            close(descriptor);
        }
        return false;
    }
    tape->end = (uint64_t)status.st_size;
    return S_ISREG(status.st_mode) || cairn_fail(error, CAIRN_ERROR_IO, "it is not a file");
}

static bool read_header(cairn_tape *tape, cairn_error *error)
{
    uint8_t header[CAIRN_RECORDING_HEADER_SIZE];
    if (tape->end < sizeof header || fread(header, sizeof header, 1, tape->file) != 1 ||
        memcmp(header, CAIRN_RECORDING_MAGIC, CAIRN_RECORDING_MAGIC_SIZE) != 0) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "it is not a Cairn recording");
    }
    tape->offset = sizeof header;
    const uint32_t version = big_endian(header + CAIRN_RECORDING_MAGIC_SIZE);
    return version == CAIRN_RECORDING_VERSION ||
           cairn_fail(error, CAIRN_ERROR_UNSUPPORTED,
                      "it is a recording of format %u, and this release reads format %d", version,
                      CAIRN_RECORDING_VERSION);
}

static bool read_payload(cairn_tape *tape)
{
    uint8_t length[CAIRN_FRAME_HEADER_SIZE];
    const uint64_t left = tape->end - tape->offset;
    if (left < sizeof length || fread(length, sizeof length, 1, tape->file) != 1) {
        return false;
    }
    const size_t size = big_endian(length);
    cairn_buffer_clear(&tape->payload);
    if (size == 0 || size > left - sizeof length || size > tape->limits.max_size ||
        !cairn_buffer_reserve(&tape->payload, size)) {
        return false;
    }
    tape->payload.size = size;
    return fread(tape->payload.data, size, 1, tape->file) == 1;
}

static void end_here(cairn_tape *tape)
{
    tape->end = tape->offset;
    tape->truncated = true;
}

bool cairn_tape_read(cairn_tape *tape, cairn_message *message)
{
    if (tape->offset >= tape->end) {
        return false;
    }
    cairn_error error;
    if (!read_payload(tape) ||
        !cairn_message_parse(cairn_buffer_bytes(&tape->payload), tape->limits, message, &error)) {
        end_here(tape);
        return false;
    }
    tape->offset += CAIRN_FRAME_HEADER_SIZE + tape->payload.size;
    return true;
}

void cairn_tape_reject(cairn_tape *tape)
{
    tape->offset -= CAIRN_FRAME_HEADER_SIZE + tape->payload.size;
    end_here(tape);
}

void cairn_tape_go_to(cairn_tape *tape, uint64_t offset)
{
    tape->offset = offset;
    if (fseeko(tape->file, (off_t)offset, SEEK_SET) != 0) {
        end_here(tape);
    }
}

typedef struct survey {
    cairn_tape_mark here;
    cairn_tape_mark full; /* of the full state that is being read */
    bool in_full;
} survey;

static bool survey_state(cairn_tape *tape, survey *found, const cairn_message *message,
                         cairn_error *error)
{
    const cairn_tape_mark before = found->here;
    cairn_tape_mark *here = &found->here;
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
    tape->duration = found->full.at = cairn_timebase_at(&here->timebase, header->tick);
    const uint32_t count = tape->full_states.count;
    const bool is_worth_a_mark =
        found->in_full &&
        (count == 0 || tape->duration >= tape->full_states.items[count - 1].at + MARK_SECONDS);
    found->in_full = false;
    return !is_worth_a_mark || cairn_array_try_push(&tape->full_states, found->full);
}

static void survey_all(cairn_tape *tape)
{
    survey found = {.here.offset = tape->offset};
    cairn_message message;
    cairn_error error;
    while (cairn_tape_read(tape, &message)) {
        bool sound = true;
        if (message.type == CAIRN_MESSAGE_WELCOME) {
            sound = cairn_stream_position_welcome(&found.here.position, &message, &error);
        } else if (message.type == CAIRN_MESSAGE_STATE) {
            sound = survey_state(tape, &found, &message, &error);
        }
        cairn_message_free(&message);
        if (!sound) {
            cairn_tape_reject(tape);
        }
        found.here.offset = tape->offset;
    }
    tape->truncated |= found.here.position.header.more;
}

bool cairn_tape_open(cairn_tape *tape, const char *path, cairn_document_limits limits,
                     cairn_error *error)
{
    *tape = (cairn_tape){.limits = limits};
    if (!open_file(tape, path, error) || !read_header(tape, error)) {
        return false;
    }
    survey_all(tape);
    if (tape->full_states.count == 0) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "it ends before its first whole state");
    }
    /* The first is played from the very start, so that the welcome is read too. */
    tape->full_states.items[0] = (cairn_tape_mark){.offset = CAIRN_RECORDING_HEADER_SIZE};
    cairn_tape_go_to(tape, CAIRN_RECORDING_HEADER_SIZE);
    return true;
}

const cairn_tape_mark *cairn_tape_find(const cairn_tape *tape, double at)
{
    uint32_t index = tape->full_states.count - 1;
    while (index > 0 && (tape->full_states.items[index].at >= at ||
                         tape->full_states.items[index].offset >= tape->end)) {
        index--;
    }
    return &tape->full_states.items[index];
}

void cairn_tape_close(cairn_tape *tape)
{
    if (tape->file) {
        fclose(tape->file);
    }
    cairn_array_free(&tape->full_states);
    cairn_buffer_free(&tape->payload);
    *tape = (cairn_tape){0};
}
