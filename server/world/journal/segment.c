#include "server/world/journal/segment.h"

#include "common/containers/hash.h"
#include "common/os/file.h"
#include "common/os/memory.h"
#include "server/world/checkpoint/format.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#define MAGIC "CAIRNJNL"

enum {
    WORD = 8,
    HEADER_WORDS = sizeof(cairn_segment_header) / WORD,
    HEADER_SIZE = CAIRN_SEGMENT_HEADER_SIZE,
    LENGTH_SIZE = 4,
};

_Static_assert(HEADER_SIZE == (HEADER_WORDS + 2) * WORD, "the magic, the members and a checksum");

static uint64_t frame_checksum(uint64_t place, cairn_bytes entries)
{
    return cairn_hash_bytes(cairn_hash_word(place, entries.size), entries.data, entries.size);
}

/* ---- Writing ---- */

/* A file takes less than it is given only when there is no more room. */
static bool write_at(int descriptor, const struct iovec *parts, int count, uint64_t place)
{
    size_t size = 0;
    for (int i = 0; i < count; i++) {
        size += parts[i].iov_len;
    }
    const ssize_t written = pwritev(descriptor, parts, count, (off_t)place);
    errno = written < 0 ? errno : ENOSPC;
    return written >= 0 && (size_t)written == size;
}

static bool write_header(int descriptor, const cairn_segment_header *header)
{
    uint8_t bytes[HEADER_SIZE] = MAGIC;
    uint64_t words[HEADER_WORDS];
    memcpy(words, header, sizeof words);
    for (size_t i = 0; i < HEADER_WORDS; i++) {
        cairn_put_big_endian(bytes + (i + 1) * WORD, WORD, words[i]);
    }
    cairn_put_big_endian(bytes + HEADER_SIZE - WORD, WORD,
                         cairn_hash_bytes(0, bytes, HEADER_SIZE - WORD));
    return write_at(descriptor, &(struct iovec){bytes, sizeof bytes}, 1, 0);
}

static char *folder_of(const char *path)
{
    char *copy = cairn_duplicate(path, strlen(path) + 1);
    const char *name = dirname(copy);
    char *folder = cairn_duplicate(name, strlen(name) + 1);
    free(copy);
    return folder;
}

cairn_journal_segment *cairn_segment_create(const char *path, uint64_t boot, bool is_synchronous)
{
    unlink(path);
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0) {
        return NULL;
    }
    cairn_journal_segment *segment = cairn_allocate(1, sizeof *segment);
    segment->descriptor = descriptor;
    segment->header =
        (cairn_segment_header){CAIRN_JOURNAL_VERSION, boot, cairn_file_identity(path).hash,
                               is_synchronous, .written = HEADER_SIZE};
    segment->references = 1;
    segment->unsynced_folder = folder_of(path);
    return segment;
}

bool cairn_segment_append(cairn_journal_segment *segment, const cairn_buffer *entries)
{
    cairn_segment_header header = segment->header;
    uint8_t length[LENGTH_SIZE];
    uint8_t checksum[WORD];
    cairn_put_big_endian(length, sizeof length, entries->size);
    cairn_put_big_endian(checksum, sizeof checksum,
                         frame_checksum(header.written, cairn_buffer_bytes(entries)));
    const struct iovec parts[] = {
        {length, sizeof length}, {entries->data, entries->size}, {checksum, sizeof checksum}};
    header.written += sizeof length + entries->size + sizeof checksum;
    header.synced = segment->synced;
    errno = segment->sync_error;
    /* A new file gets its header first, or a kill would leave one that begins with a hole. */
    const bool is_new = segment->header.written == HEADER_SIZE;
    if (errno != 0 || (is_new && !write_header(segment->descriptor, &segment->header)) ||
        !write_at(segment->descriptor, parts, 3, segment->header.written) ||
        !write_header(segment->descriptor, &header)) {
        return false;
    }
    segment->header = header;
    segment->written = header.written;
    return !header.is_synchronous || cairn_segment_sync(segment);
}

bool cairn_segment_set_state(cairn_journal_segment *segment, cairn_segment_state state)
{
    const bool was_broken = segment->header.state == CAIRN_SEGMENT_BROKEN;
    segment->header.state = state;
    segment->header.synced = segment->synced;
    return write_header(segment->descriptor, &segment->header) &&
           (!was_broken || ftruncate(segment->descriptor, (off_t)segment->header.written) == 0) &&
           (!segment->header.is_synchronous || cairn_segment_sync(segment));
}

bool cairn_segment_tear(const cairn_journal_segment *segment)
{
    return ftruncate(segment->descriptor, (off_t)segment->header.written - 1) == 0;
}

bool cairn_segment_sync(cairn_journal_segment *segment)
{
    const uint64_t written = segment->written;
    if (fdatasync(segment->descriptor) != 0) {
        segment->sync_error = errno;
        return false;
    }
    char *folder = atomic_exchange(&segment->unsynced_folder, NULL);
    if (folder) {
        cairn_folder_sync(folder);
        free(folder);
    }
    segment->synced = written;
    return true;
}

void cairn_segment_release(cairn_journal_segment *segment)
{
    if (segment && --segment->references == 0) {
        free(segment->unsynced_folder);
        close(segment->descriptor);
        free(segment);
    }
}

bool cairn_segment_rewrite_header(const char *path, const cairn_segment_header *header)
{
    const int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return false;
    }
    const bool is_written = write_header(descriptor, header);
    return close(descriptor) == 0 && is_written;
}

/* ---- Reading ---- */

/* After a power cut, a file may have its new size, and zeros in place of what was written. */
static size_t size_without_zeros(cairn_bytes file)
{
    while (file.size > 0 && file.data[file.size - 1] == 0) {
        file.size--;
    }
    return file.size;
}

static bool read_header(cairn_bytes file, cairn_segment_header *header, cairn_error *error)
{
    const size_t size = size_without_zeros(file);
    if (size > 0 && memcmp(file.data, MAGIC, size < WORD ? size : WORD) != 0) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "this is not a journal, or it is damaged: it does not begin as one");
    }
    if (file.size < HEADER_SIZE || size <= HEADER_SIZE - WORD) {
        return true;
    }
    uint64_t words[HEADER_WORDS];
    for (size_t i = 0; i < HEADER_WORDS; i++) {
        words[i] = cairn_get_big_endian(file.data + (i + 1) * WORD, WORD);
    }
    memcpy(header, words, sizeof words);
    if (cairn_get_big_endian(file.data + HEADER_SIZE - WORD, WORD) !=
        cairn_hash_bytes(0, file.data, HEADER_SIZE - WORD)) {
        *header = (cairn_segment_header){0};
        return size < HEADER_SIZE ||
               cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "the journal is damaged: its header's checksum does not match");
    }
    return header->version <= CAIRN_JOURNAL_VERSION ||
           cairn_fail(error, CAIRN_ERROR_UNSUPPORTED,
                      "the journal has version %" PRIu64
                      ", newer than the %d that this release reads",
                      header->version, CAIRN_JOURNAL_VERSION);
}

/* Where the frame at `place` claims to end. */
static uint64_t frame_end(cairn_bytes file, uint64_t place)
{
    const uint64_t size =
        file.size - place < LENGTH_SIZE ? 0 : cairn_get_big_endian(file.data + place, LENGTH_SIZE);
    return place + LENGTH_SIZE + size + WORD;
}

/* Gives the end of the last whole one. */
static uint64_t read_frames(cairn_bytes file, cairn_buffer *entries)
{
    uint64_t place = HEADER_SIZE;
    for (uint64_t end; (end = frame_end(file, place)) <= file.size; place = end) {
        const cairn_bytes frame = {file.data + place + LENGTH_SIZE,
                                   end - place - LENGTH_SIZE - WORD};
        if (cairn_get_big_endian(file.data + end - WORD, WORD) != frame_checksum(place, frame)) {
            break;
        }
        cairn_buffer_append(entries, frame.data, frame.size);
    }
    return place;
}

static bool parse(cairn_bytes file, uint64_t boot, cairn_segment_content *content,
                  cairn_error *error)
{
    const cairn_segment_header *header = &content->header;
    if (!read_header(file, &content->header, error)) {
        return false;
    }
    const uint64_t end = header->version > 0 ? read_frames(file, &content->entries) : 0;
    content->torn_bytes = file.size - end;
    content->is_cut = end < header->written;
    const uint64_t trusted = header->boot == boot ? header->written : header->synced;
    const size_t size = size_without_zeros(file);
    return end >= trusted || (size < trusted && frame_end(file, end) > size) ||
           cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                      "the journal is damaged: the checksum of its frame at byte %" PRIu64
                      " does not match",
                      end);
}

bool cairn_segment_read(const char *path, uint64_t boot, cairn_segment_content *content,
                        cairn_error *error)
{
    cairn_buffer file = {0};
    *content = (cairn_segment_content){0};
    if (!cairn_file_read(path, CAIRN_MAX_STATE_FILE_SIZE, &file, error)) {
        return error->code == CAIRN_ERROR_NOT_FOUND;
    }
    content->exists = true;
    const bool is_sound = parse(cairn_buffer_bytes(&file), boot, content, error);
    if (content->entries.failed) {
        cairn_out_of_memory();
    }
    content->is_copy = content->header.identity != cairn_file_identity(path).hash;
    cairn_buffer_free(&file);
    if (!is_sound) {
        cairn_error_prefix(error, "%s: ", path);
    }
    return is_sound;
}
