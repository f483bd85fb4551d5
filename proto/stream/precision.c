#include "proto/stream/precision.h"

#include "common/math/vec3.h"

/* Half the diagonal of a cell whose side is 1. */
static const double half_diagonal = 0.8660254037844387;

/* A step in stereographic coordinates moves a quaternion by up to twice as much, which turns the
 * body by twice that again. */
static const double radians_per_unit = 4;

/* What rounding a quaternion to floats can add. */
static const double float_radians = 3e-7;

double cairn_precision_metres(cairn_precision precision)
{
    return ldexp(half_diagonal, -precision.position_bits);
}

double cairn_precision_degrees(cairn_precision precision)
{
    const double radians = ldexp(radians_per_unit * half_diagonal, -precision.rotation_bits);
    return (radians + float_radians) * 180 / CAIRN_PI;
}

bool cairn_precision_is_valid(cairn_precision precision)
{
    return precision.position_bits >= CAIRN_MIN_POSITION_BITS &&
           precision.position_bits <= CAIRN_MAX_POSITION_BITS &&
           precision.rotation_bits >= CAIRN_MIN_ROTATION_BITS &&
           precision.rotation_bits <= CAIRN_MAX_ROTATION_BITS;
}

bool cairn_precision_within(double metres, double degrees, cairn_precision *precision,
                            cairn_error *error)
{
    const cairn_precision finest = {CAIRN_MAX_POSITION_BITS, CAIRN_MAX_ROTATION_BITS};
    if (!(metres >= cairn_precision_metres(finest))) {
        return cairn_fail(error, CAIRN_ERROR_LIMIT,
                          "positions cannot be sent to within %g m: the finest is 0.000014 m",
                          metres);
    }
    if (!(degrees >= cairn_precision_degrees(finest))) {
        return cairn_fail(error, CAIRN_ERROR_LIMIT,
                          "rotations cannot be sent to within %g degrees: the finest is 0.0031",
                          degrees);
    }
    *precision = (cairn_precision){CAIRN_MIN_POSITION_BITS, CAIRN_MIN_ROTATION_BITS};
    while (cairn_precision_metres(*precision) > metres) {
        precision->position_bits++;
    }
    while (cairn_precision_degrees(*precision) > degrees) {
        precision->rotation_bits++;
    }
    return true;
}
