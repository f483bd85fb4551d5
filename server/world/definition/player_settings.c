#include "server/world/definition/player_settings.h"

#include <string.h>

#define DEFAULT_LINGER 10.0
#define MAX_LINGER 86400.0

enum {
    PREFIX_SIZE = sizeof CAIRN_AVATAR_PREFIX - 1
};

cairn_text cairn_avatar_name(cairn_text player, cairn_name *storage)
{
    memcpy(storage->text, CAIRN_AVATAR_PREFIX, PREFIX_SIZE);
    memcpy(storage->text + PREFIX_SIZE, player.data, player.size);
    return (cairn_text){storage->text, PREFIX_SIZE + player.size};
}

bool cairn_is_avatar_name(cairn_text name)
{
    return name.size >= PREFIX_SIZE && memcmp(name.data, CAIRN_AVATAR_PREFIX, PREFIX_SIZE) == 0;
}

static bool read_avatar(cairn_body_spec *avatar, cairn_fields in,
                        const cairn_parse_context *context)
{
    static const char *const NOT_ITS_OWN[] = {"name", "owner", "repeat"};
    for (size_t i = 0; i < CAIRN_COUNT_OF(NOT_ITS_OWN); i++) {
        if (cairn_field(in, NOT_ITS_OWN[i])) {
            return cairn_refuse(in.error,
                                "%s: an avatar is one body, with its player's name and owner",
                                NOT_ITS_OWN[i]);
        }
    }
    return cairn_body_spec_read(avatar, in, context);
}

static bool read_spawn_point(cairn_player_settings *settings, cairn_fields item)
{
    double at[3];
    if (!cairn_convert_reals(item, 3, at)) {
        return false;
    }
    cairn_body_def placed = settings->avatar.def;
    placed.state.pose.position = (cairn_position){at[0], at[1], at[2]};
    cairn_array_push(&settings->spawn_points, placed.state.pose.position);
    return cairn_body_check(&placed, item.error);
}

bool cairn_player_settings_read(cairn_player_settings *settings, cairn_fields in,
                                const cairn_parse_context *context)
{
    if (!in.map) {
        return true;
    }
    uint32_t count = 0;
    settings->linger = DEFAULT_LINGER;
    if (!cairn_fields_check(in, (cairn_keys){"avatar", "spawn_points linger", NULL}) ||
        !cairn_read_real(in, "linger", 0, MAX_LINGER, &settings->linger) ||
        !cairn_read_list(in, "spawn_points", &count)) {
        return false;
    }
    if (!read_avatar(&settings->avatar, cairn_fields_at(in, "avatar"), context)) {
        return cairn_fault_within(in.error, "avatar");
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!read_spawn_point(settings,
                              cairn_fields_item(cairn_fields_at(in, "spawn_points"), i))) {
            return cairn_fault_within(in.error, "spawn_points[%u]", i);
        }
    }
    if (count == 0) {
        cairn_array_push(&settings->spawn_points, settings->avatar.def.state.pose.position);
    }
    return true;
}

void cairn_player_settings_write(cairn_buffer *out, const cairn_player_settings *settings)
{
    const cairn_body_record body = cairn_body_spec_copy(&settings->avatar, 0);
    cairn_map_builder map = cairn_map_open(out);
    cairn_map_builder avatar = cairn_map_open(cairn_map_key(&map, "avatar"));
    cairn_body_write_keys(&avatar, &body);
    cairn_map_close(&avatar);
    cairn_write_array(cairn_map_key(&map, "spawn_points"), settings->spawn_points.count);
    for (uint32_t i = 0; i < settings->spawn_points.count; i++) {
        cairn_write_position(out, settings->spawn_points.items[i]);
    }
    cairn_write_real(cairn_map_key(&map, "linger"), settings->linger);
    cairn_map_close(&map);
}

void cairn_player_settings_free(cairn_player_settings *settings)
{
    cairn_body_spec_release(&settings->avatar);
    cairn_array_free(&settings->spawn_points);
}
