/* Little-endian values on their way to or from a snapshot. Each record is described by one function
 * that serves both ways, so saving and loading cannot disagree. */
#pragma once

#include "common/containers/buffer.h"

#include <math.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "values are copied as they lie in memory");

typedef struct cairn_archive {
    cairn_buffer *out; /* NULL when loading */
    cairn_bytes in;    /* what is left to load */
    uint32_t version;  /* of the world state */
    bool damaged;
    bool zeroes_non_finite; /* such a float loads as zero, and is no damage */
} cairn_archive;

/* Gives `condition`, and whether all was well until now. */
static inline bool cairn_archive_require(cairn_archive *archive, bool condition)
{
    archive->damaged |= !condition;
    return !archive->damaged;
}

/* Once the archive is damaged, it loads zeros. */
static inline void cairn_archive_bytes(cairn_archive *archive, void *value, size_t size)
{
    cairn_buffer *out = archive->out;
    if (out && out->capacity - out->size >= size) {
        memcpy(out->data + out->size, value, size);
        out->size += size;
    } else if (out) {
        cairn_buffer_append(out, value, size);
    } else if (cairn_archive_require(archive, archive->in.size >= size)) {
        memcpy(value, archive->in.data, size);
        archive->in = (cairn_bytes){archive->in.data + size, archive->in.size - size};
    } else {
        memset(value, 0, size);
    }
}

/* For an integer, a position or any other value with no padding. */
#define CAIRN_ARCHIVE(archive, value) cairn_archive_bytes(archive, &(value), sizeof(value))

static inline void cairn_archive_floats(cairn_archive *archive, void *values, size_t size)
{
    cairn_archive_bytes(archive, values, size);
    for (size_t offset = 0; !archive->out && offset < size; offset += sizeof(float)) {
        float value = 0;
        memcpy(&value, (const char *)values + offset, sizeof value);
        if (!isfinite(value)) {
            memset((char *)values + offset, 0, sizeof value);
            cairn_archive_require(archive, archive->zeroes_non_finite);
        }
    }
}

/* For a value that is all floats. They must be finite. */
#define CAIRN_ARCHIVE_FLOATS(archive, value) cairn_archive_floats(archive, &(value), sizeof(value))

/* A number below `count`, in one byte. */
static inline uint8_t cairn_archive_choice(cairn_archive *archive, uint32_t value, uint32_t count)
{
    uint8_t byte = (uint8_t)value;
    CAIRN_ARCHIVE(archive, byte);
    return cairn_archive_require(archive, byte < count) ? byte : 0;
}

static inline void cairn_archive_flag(cairn_archive *archive, bool *flag)
{
    *flag = cairn_archive_choice(archive, *flag, 2) != 0;
}

/* A count of things that follow, each of at least a byte. */
static inline uint32_t cairn_archive_count(cairn_archive *archive, uint32_t count)
{
    CAIRN_ARCHIVE(archive, count);
    return cairn_archive_require(archive, archive->out || count <= archive->in.size) ? count : 0;
}
