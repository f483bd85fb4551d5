/* What changed in a world up to some tick. The world produces this, the encoder consumes it, and
 * the decoder gives it back. Apply `removed`, then `added`, then `rows`. */
#pragma once

#include "common/containers/array.h"
#include "common/containers/buffer.h"
#include "common/id.h"
#include "common/math/quat.h"

enum {
    CAIRN_ROW_ASLEEP = 1,
    CAIRN_ROW_TELEPORTED = 2, /* it jumped to this pose at `tick`; an event, not a lasting state */
};

typedef struct cairn_row {
    cairn_id id;
    cairn_pose pose;
    uint32_t flags;
    uint32_t period; /* ticks between its rows if a budget has slowed it; otherwise 0 */
    /* Radians a second, in the body's frame. From a decoder it is rough, and zero unless the body
     * turns too fast for its poses to tell. */
    cairn_vec3 spin;
} cairn_row;

/* A new body, which must have a row too. For a live id, a definition that replaces its old one. */
typedef struct cairn_added {
    cairn_id id;
    size_t offset; /* within `definitions`: use cairn_changes_definition */
    size_t size;
} cairn_added;

/* Owns its memory. A zeroed one is empty. */
typedef struct cairn_changes {
    uint64_t epoch;
    uint64_t tick;
    uint64_t since; /* until this tick, every row's body held its previous pose. A producer may
                       leave it 0, which means the tick of its previous changes. */
    double dropped_seconds; /* wall time that the server's clock has thrown away, in total */
    bool paused;
    bool has_exact_spins; /* otherwise an encoder works them out from the poses */
    bool full; /* forget every body first. The first changes are full, and so are a new epoch's. */
    CAIRN_ARRAY(cairn_id) removed;
    CAIRN_ARRAY(cairn_id) left; /* from a decoder: those of `removed` that are only out of sight */
    CAIRN_ARRAY(cairn_added) added;
    CAIRN_ARRAY(cairn_row) rows; /* in any order; rows that change nothing are harmless */
    cairn_buffer definitions;
} cairn_changes;

/* A definition is one msgpack map with `id`, `type`, `shape`, any `name`, and whatever else a
 * viewer needs. Leave the pose and velocity out: bodies that differ only in `id` and `name` then
 * share one definition in memory and in the packed encoding. */
static inline cairn_bytes cairn_changes_definition(const cairn_changes *changes, uint32_t index)
{
    const cairn_added *added = &changes->added.items[index];
    return (cairn_bytes){changes->definitions.data + added->offset, added->size};
}

/* Copies the definition. False if memory ran out. */
bool cairn_changes_add(cairn_changes *changes, cairn_id id, cairn_bytes definition);

/* The same, for a definition written straight onto `definitions`, from `offset` to its end. */
bool cairn_changes_add_written(cairn_changes *changes, cairn_id id, size_t offset);

/* Replaces the content of `to`, reusing its memory. False if memory ran out. */
bool cairn_changes_copy(cairn_changes *to, const cairn_changes *from);

/* Empties the lists and clears `full`, but keeps the memory and the other fields. */
void cairn_changes_clear(cairn_changes *changes);

void cairn_changes_free(cairn_changes *changes);
