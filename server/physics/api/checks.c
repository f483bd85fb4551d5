#include "server/physics/api/checks.h"

#include "server/physics/bodies/body.h"
#include "server/physics/tuning.h"

bool cairn_check_range(const char *key, float value, float low, float high, const char *unit,
                       cairn_error *error)
{
    return (value >= low && value <= high) ||
           cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "%s: must be from %g to %g%s, not %g", key,
                      low, high, unit, value);
}

bool cairn_check_length(const char *key, cairn_vec3 value, float most, const char *unit,
                        cairn_error *error)
{
    const double length =
        sqrt((double)value.x * value.x + (double)value.y * value.y + (double)value.z * value.z);
    return length <= most * CAIRN_LENGTH_TOLERANCE ||
           cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "%s: must be at most %g%s, not %g", key, most,
                      unit, length);
}

bool cairn_check_position(const char *key, cairn_position position, cairn_error *error)
{
    return cairn_position_is_inside(position) ||
           cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                      "%s: must be within %g m of the origin on each axis, not [%g, %g, %g]", key,
                      CAIRN_MAX_COORDINATE, position.x, position.y, position.z);
}

bool cairn_check_rotation(const char *key, cairn_quat rotation, cairn_error *error)
{
    const float square = quat_dot(rotation, rotation);
    return (square > 1e-12f && square < 1e12f) ||
           cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                      "%s: must be a quaternion [x, y, z, w] of length 1, not [%g, %g, %g, %g]",
                      key, rotation.x, rotation.y, rotation.z, rotation.w);
}

cairn_quat cairn_unit_rotation(cairn_quat rotation)
{
    return fabsf(quat_dot(rotation, rotation) - 1) < CAIRN_RENORMALISE_TOLERANCE
               ? rotation
               : quat_normalize(rotation);
}
