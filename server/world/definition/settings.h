/* The `version` and `world` keys of a scene. */
#pragma once

#include "proto/schema/fields.h"
#include "server/physics/physics.h"

enum {
    CAIRN_SCENE_VERSION = 1 /* the newest that is read, and the one that is written */
};

/* A body that moves out of this box is removed. It lies within the engine's own range. */
typedef struct cairn_world_bounds {
    bool enabled;
    cairn_position min, max;
} cairn_world_bounds;

typedef struct cairn_world_settings {
    cairn_physics_settings physics;
    cairn_world_bounds bounds;
} cairn_world_settings;

/* Gives the defaults if `in` is absent. */
bool cairn_world_settings_read(cairn_world_settings *settings, cairn_fields in);

void cairn_world_settings_write(cairn_buffer *out, const cairn_world_settings *settings);

static inline bool cairn_world_bounds_contain(const cairn_world_bounds *bounds, cairn_position p)
{
    return !bounds->enabled ||
           (p.x >= bounds->min.x && p.y >= bounds->min.y && p.z >= bounds->min.z &&
            p.x <= bounds->max.x && p.y <= bounds->max.y && p.z <= bounds->max.z);
}
