#include "common/geometry/character/settings.h"

#include "common/geometry/character/tolerances.h"
#include "common/math/rotation_vector.h"

const cairn_character_key CAIRN_CHARACTER_KEYS[CAIRN_CHARACTER_KEY_COUNT] = {
    {"speed", offsetof(cairn_character_settings, speed), 100, " m/s"},
    {"acceleration", offsetof(cairn_character_settings, acceleration), 1e6f, " m/s²"},
    {"air_control", offsetof(cairn_character_settings, air_control), 1, ""},
    {"jump_speed", offsetof(cairn_character_settings, jump_speed), 100, " m/s"},
    {"step_height", offsetof(cairn_character_settings, step_height), 10, " m"},
    {"max_slope", offsetof(cairn_character_settings, max_slope), 1.5f, " radians"},
    {"push_force", offsetof(cairn_character_settings, push_force), 1e9f, " N"},
};

bool cairn_character_settings_check(cairn_character_settings settings, cairn_error *error)
{
    for (size_t i = 0; i < CAIRN_CHARACTER_KEY_COUNT; i++) {
        const cairn_character_key *key = &CAIRN_CHARACTER_KEYS[i];
        const float value = *cairn_character_setting(&settings, i);
        if (!(value >= 0 && value <= key->most)) {
            return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                              "character.%s: must be from 0 to %g%s, not %g", key->name, key->most,
                              key->unit, value);
        }
    }
    return true;
}

float cairn_walkable_cosine(const cairn_character_settings *settings)
{
    const cairn_quat twice = quat_from_rotation_vector((cairn_vec3){2 * settings->max_slope, 0, 0});
    return twice.w - MOVER_SLOPE_TOLERANCE;
}
