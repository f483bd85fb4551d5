/* A scene's `players`: the body that a joining player gets, where, and for how long it stays. */
#pragma once

#include "server/world/definition/body.h"

cairn_text cairn_avatar_name(cairn_text player, cairn_name *storage);

/* Whether it begins as an avatar's does. */
bool cairn_is_avatar_name(cairn_text name);

/* A zeroed one gives no avatars. */
typedef struct cairn_player_settings {
    cairn_body_spec avatar;
    CAIRN_ARRAY(cairn_position) spawn_points;
    double linger; /* seconds */
} cairn_player_settings;

static inline bool cairn_player_settings_have_avatar(const cairn_player_settings *settings)
{
    return settings->avatar.metadata != NULL;
}

/* `in` may be absent. Free the settings whether or not this succeeds. */
bool cairn_player_settings_read(cairn_player_settings *settings, cairn_fields in,
                                const cairn_parse_context *context);

/* They must have an avatar. */
void cairn_player_settings_write(cairn_buffer *out, const cairn_player_settings *settings);

void cairn_player_settings_free(cairn_player_settings *settings);
