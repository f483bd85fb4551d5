/* What the files that restore a checkpoint or a slot share. */
#pragma once

#include "proto/value/document.h"
#include "server/world/checkpoint/format.h"
#include "server/world/state.h"

/* Ticks, ids and epochs stay exact in a double, which some clients use for every number. */
#define CAIRN_MAX_COUNTER ((uint64_t)1 << 53)

typedef struct cairn_saved_world {
    cairn_document document;
    cairn_bytes snapshot; /* the engine's */
} cairn_saved_world;

/* It points into `payload`. Free the document whether or not this succeeds. */
bool cairn_saved_world_parse(cairn_bytes payload, cairn_saved_world *saved, cairn_error *error);

static inline bool cairn_saved_bytes(const msgpack_object *value, cairn_bytes *bytes)
{
    if (!cairn_value_is(value, MSGPACK_OBJECT_BIN) || value->via.bin.size == 0) {
        return false;
    }
    *bytes = (cairn_bytes){(const uint8_t *)value->via.bin.ptr, value->via.bin.size};
    return true;
}

/* Puts the saved simulation in the place of the world's, and opens it. The world has its scene. */
bool cairn_restore_simulation(cairn_world *world, const cairn_saved_world *saved,
                              cairn_restored_clients clients, cairn_error *error);

/* The last part of that. */
bool cairn_restore_clients(cairn_world *world, cairn_fields in, cairn_restored_clients clients);
