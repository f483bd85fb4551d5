/* A copy of a quantised world's bodies that another thread can read while the quantised world goes
 * on. */
#pragma once

#include "proto/stream/model/dirty_list.h"

/* A zeroed one is empty. */
typedef struct cairn_snapshot {
    CAIRN_ARRAY(cairn_quantised_body) bodies; /* each holds its template */
    uint8_t *names;
    uint64_t definition_bytes; /* of all names and templates, were none of them shared */
} cairn_snapshot;

/* Fills an empty snapshot. False if memory ran out. Free it either way. */
bool cairn_snapshot_take(cairn_snapshot *snapshot, const cairn_quantised_world *world,
                         bool hides_layers);

/* Fills an empty content, which then points into the snapshot. False if memory ran out. */
bool cairn_snapshot_list(const cairn_snapshot *snapshot, cairn_state_content *content);

void cairn_snapshot_free(cairn_snapshot *snapshot);
