/* The decoder's copy of the world. Both encodings change it through these calls, which hold a state
 * to the rules and to the limits, and record it as changes. */
#pragma once

#include "common/containers/index_map.h"
#include "proto/stream/decoder.h"
#include "proto/stream/model/grid.h"
#include "proto/stream/model/id_order.h"
#include "proto/stream/model/shape_table.h"

typedef struct cairn_replica_body {
    cairn_row row;
    cairn_grid_pose rounded; /* only the packed encoding keeps this up */
    uint32_t hash;           /* its part of the replica's */
    bool is_unhashed;        /* it has moved since */
    uint32_t slot;           /* in format 2, counting from 1; 0 while it is in none */
    uint64_t defined_in;     /* the last state that did so */
    uint64_t placed_in;
} cairn_replica_body;

/* One that is zeroed but for its limits is empty. */
typedef struct cairn_replica {
    cairn_decoder_limits limits;
    CAIRN_ARRAY(cairn_replica_body) bodies;
    cairn_index_map index_of_id;
    uint32_t hash;
    cairn_index_array unhashed; /* where such bodies are, or were. Few states need the hash. */
    uint64_t state;             /* counts the states begun */
    uint32_t unplaced;          /* bodies of this state's `added` that lack a row so far */
    cairn_changes changes;

    /* Only format 2 uses these. */
    uint32_t slot, period;   /* of the chunk that is being read, as in a body and a row */
    cairn_id_array released; /* in this state, from their slots. Another slot may yet take them. */
    cairn_shape_table shapes;
} cairn_replica;

#define cairn_damaged(error, ...)                                                                  \
    cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "damaged state: " __VA_ARGS__)

#define cairn_no_memory_for_state(error)                                                           \
    cairn_fail(error, CAIRN_ERROR_NO_MEMORY, "no memory for a state")

void cairn_replica_begin(cairn_replica *replica, bool full);

/* NULL if absent. Adding or removing a body moves the others. */
cairn_replica_body *cairn_replica_find(const cairn_replica *replica, cairn_id id);

/* Ignores a body that is absent. */
bool cairn_replica_remove(cairn_replica *replica, cairn_id id, cairn_error *error);

/* Takes a body out of the slot that is being read or, if there is none, removes it. */
bool cairn_replica_release(cairn_replica *replica, cairn_id id, cairn_error *error);

/* The definition is what `changes.definitions` holds from `offset` on. */
bool cairn_replica_define(cairn_replica *replica, cairn_id id, size_t offset,
                          cairn_replica_body **body, cairn_error *error);

bool cairn_replica_place(cairn_replica *replica, cairn_replica_body *body, const cairn_pose *pose,
                         uint32_t flags, cairn_vec3 spin, cairn_error *error);

/* Completes `changes`, and `hash` if the header has one. */
bool cairn_replica_end(cairn_replica *replica, const cairn_state_header *header,
                       cairn_error *error);

/* Fills a zeroed replica, all but its `changes`. False if memory ran out. Free it either way. */
bool cairn_replica_copy(cairn_replica *to, const cairn_replica *from);

void cairn_replica_free(cairn_replica *replica);
