/* What part of a world a client asks for, and what part it may see (docs/protocol.md). */
#pragma once

#include "common/containers/buffer.h"
#include "common/id.h"
#include "proto/value/value.h"

#define CAIRN_DEFAULT_LAYERS UINT32_C(1)
#define CAIRN_ALL_LAYERS UINT32_MAX

/* A player's avatar is the body of this name, followed by the player's, that the player owns. */
#define CAIRN_AVATAR_PREFIX "player."

enum {
    CAIRN_MAX_PLAYER_SIZE = 128,     /* bytes of a player's name */
    CAIRN_MAX_FOCUS_NAME_SIZE = 255, /* bytes of a body's */
};

/* A client with every layer also sees a body that has none. */
static inline bool cairn_layers_show(uint32_t client_layers, uint32_t body_layers)
{
    return (client_layers & body_layers) != 0 || client_layers == CAIRN_ALL_LAYERS;
}

/* What a client's token lets it see. */
typedef struct cairn_sight {
    uint32_t layers;
    double radius;                          /* metres from the player's avatar; 0 for no bound */
    char player[CAIRN_MAX_PLAYER_SIZE + 1]; /* empty for none */
} cairn_sight;

/* A zeroed one asks for the whole world. With neither a position nor a body, it is on the player's
 * avatar. */
typedef struct cairn_focus {
    double radius; /* metres; 0 for no focus */
    bool has_position;
    cairn_position position;
    cairn_id body;
    char body_name[CAIRN_MAX_FOCUS_NAME_SIZE + 1]; /* empty unless the body is given by name */
} cairn_focus;

static inline bool cairn_focus_has_body(const cairn_focus *focus)
{
    return focus->body != CAIRN_NO_ID || focus->body_name[0] != '\0';
}

/* Reads `position`, `body` and `radius` of a map, and ignores its other keys. Only a player may
 * leave out both of the first two. */
bool cairn_focus_read(const msgpack_object *map, bool is_player, cairn_focus *focus,
                      cairn_error *error);

/* For one that was read as a player's. */
bool cairn_focus_check_centre(const cairn_focus *focus, bool is_player, cairn_error *error);

/* Appends a map of those keys, and of `op` unless that is NULL. */
void cairn_focus_write(cairn_buffer *out, const cairn_focus *focus, const char *op);

/* Narrows it by a command's `sight`, with which a relay asks for one of its viewers. That may be
 * NULL. */
bool cairn_sight_narrow(cairn_sight *sight, const msgpack_object *map, cairn_error *error);

/* Appends such a map. */
void cairn_sight_write(cairn_buffer *out, const cairn_sight *sight);
