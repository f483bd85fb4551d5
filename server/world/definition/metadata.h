/* A body's shape, name, owner, layers, colour and data. It is immutable, so the copies that
 * `repeat` makes share one, and add a number to its name. */
#pragma once

#include "proto/stream/focus.h"
#include "server/world/definition/map_builder.h"
#include "server/world/definition/shared_shape.h"

#define CAIRN_UNNUMBERED UINT32_MAX

typedef struct cairn_metadata {
    uint32_t references;
    uint32_t layers;
    bool transient;
    cairn_shared_shape *shape;
    cairn_text name; /* these four may be empty */
    cairn_text owner;
    cairn_text color;
    cairn_bytes data; /* msgpack */
} cairn_metadata;

/* A body's own metadata, and its number among the copies or else CAIRN_UNNUMBERED. */
typedef struct cairn_identity {
    cairn_metadata *metadata;
    uint32_t number;
} cairn_identity;

typedef struct cairn_name {
    char text[CAIRN_MAX_NAME_SIZE + sizeof ".4294967295"];
} cairn_name;

/* A copy of `model`, which takes its own reference to the shape. The caller owns one reference. */
cairn_metadata *cairn_metadata_create(const cairn_metadata *model);

/* Reads `shape`, `name`, `owner`, `layers`, `color`, `data` and `transient`, any of which may be
 * absent. NULL on failure. */
cairn_metadata *cairn_metadata_read(cairn_fields in, const cairn_parse_context *context);

/* Like cairn_read_name. */
bool cairn_read_player_name(cairn_fields in, const char *key, cairn_text *name);

bool cairn_metadata_is_owned_by(const cairn_metadata *metadata, cairn_text player);

/* Unless they are the default. */
void cairn_metadata_write_layers(cairn_map_builder *map, const cairn_metadata *metadata);

cairn_metadata *cairn_metadata_retain(cairn_metadata *metadata);

/* Accepts NULL. */
void cairn_metadata_release(cairn_metadata *metadata);

/* About the size of the definition that a client gets. */
uint64_t cairn_metadata_size(const cairn_metadata *metadata);

/* Writes the full name, ended by a NUL, to `storage`. It is empty if the body has none. */
cairn_text cairn_identity_name(cairn_identity identity, cairn_name *storage);

/* Names are indexed by this hash alone, so that numbered names need not be stored. It is zero for
 * no name. Two of a million names collide with a chance of 10^-7, and then the second is refused
 * as taken. The seed differs from run to run, so no client can force a collision. */
uint64_t cairn_name_key(cairn_text name);
uint64_t cairn_identity_key(cairn_identity identity);
