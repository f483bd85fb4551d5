#include "proto/schema/character.h"

#include "proto/value/writer.h"

bool cairn_character_settings_read(cairn_fields in, cairn_character_settings *settings)
{
    const cairn_keys keys = {
        NULL, "speed acceleration air_control jump_speed step_height max_slope push_force", NULL};
    bool read = cairn_fields_check(in, keys);
    for (size_t i = 0; read && i < CAIRN_CHARACTER_KEY_COUNT; i++) {
        read = cairn_read_float(in, CAIRN_CHARACTER_KEYS[i].name,
                                cairn_character_setting(settings, i));
    }
    return read;
}

void cairn_character_settings_write(cairn_buffer *out, cairn_character_settings settings)
{
    cairn_write_map(out, CAIRN_CHARACTER_KEY_COUNT);
    for (size_t i = 0; i < CAIRN_CHARACTER_KEY_COUNT; i++) {
        cairn_write_string(out, CAIRN_CHARACTER_KEYS[i].name);
        cairn_write_float(out, *cairn_character_setting(&settings, i));
    }
}
