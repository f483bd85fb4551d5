/* What casts and prediction need of a definition. A client that only watches makes none. */
#pragma once

#include "common/geometry/character/settings.h"
#include "common/geometry/shape.h"

#include <cairn/client.h>

typedef struct cairn_client_collider {
    cairn_shape *shape; /* NULL if this release cannot build it, and then nothing meets it */
    uint32_t group, mask;
    cairn_vec3 surface_velocity;
    bool walks; /* it is a capsule with sound `character` settings */
    cairn_character_settings character;
} cairn_client_collider;

/* NULL if memory ran out. */
cairn_client_collider *cairn_client_collider_create(const cairn_client_definition *definition);

/* Takes NULL. */
void cairn_client_collider_destroy(cairn_client_collider *collider);

/* The caller owns one reference. NULL on failure. It takes a user's shape as well as a server's. */
cairn_shape *cairn_collision_shape_create(const cairn_client_shape *shape, cairn_error *error);
