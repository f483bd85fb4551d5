/* Scenes and levels that are files, with apostrophes for quotes as in rig.h. */
#pragma once

#include "tests/server/world/rig.h"
#include "tests/support/scratch.h"

static inline const char *level_write(cairn_scratch *scratch, const char *name, const char *text)
{
    cairn_buffer requoted = rig_requote(text);
    const char *path = cairn_scratch_text(scratch, name, cairn_buffer_text(&requoted));
    cairn_buffer_free(&requoted);
    return path;
}

static inline rig level_open(const char *path)
{
    const cairn_world_config config = cairn_world_default_config();
    cairn_error error;
    cairn_world *world = cairn_world_load(path, &config, &error);
    cr_assert_not_null(world, "%s", error.message);
    return rig_adopt(world);
}

static inline void level_expect_fault(const char *path, const char *message)
{
    const cairn_world_config config = cairn_world_default_config();
    cairn_error error;
    cr_assert_null(cairn_world_load(path, &config, &error), "no fault like %s", message);
    rig_expect_message(&error, message);
}

/* The y of the highest surface there, or NaN. */
static inline double level_height(rig *test, double x, double z)
{
    const msgpack_object *hit = rig_do(
        test,
        "{'op': 'raycast', 'origin': [%.9g, 500, %.9g], 'direction': [0, -1, 0], 'distance': 1000}",
        x, z);
    return rig_at(hit, "point") ? rig_number(hit, "point.1") : NAN;
}
