/* Checks of single values. Each names the scene key in its message, and fails for a NaN. */
#pragma once

#include "server/physics/physics.h"

/* `unit` follows the bounds in the message, so it is empty or starts with a space. */
bool cairn_check_range(const char *key, float value, float low, float high, const char *unit,
                       cairn_error *error);
bool cairn_check_length(const char *key, cairn_vec3 value, float most, const char *unit,
                        cairn_error *error);
bool cairn_check_position(const char *key, cairn_position position, cairn_error *error);
bool cairn_check_rotation(const char *key, cairn_quat rotation, cairn_error *error);

/* A checked rotation at unit length. One that already is keeps its bits, so it can be saved and
 * given again. */
cairn_quat cairn_unit_rotation(cairn_quat rotation);
