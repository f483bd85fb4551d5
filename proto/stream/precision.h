/* How finely a stream carries poses. Both encodings carry the same, rounded, values. */
#pragma once

#include "common/error.h"

#include <stdint.h>

/* Steps are powers of two, so that whole metres and their halves are exact. */
typedef struct cairn_precision {
    uint8_t position_bits; /* the step is 2^-bits m */
    uint8_t rotation_bits; /* the step is 2^-bits, in stereographic coordinates */
} cairn_precision;

enum {
    CAIRN_MIN_POSITION_BITS = 2,
    CAIRN_MAX_POSITION_BITS = 16, /* the finest at which 16 km fits 31 bits */
    CAIRN_MIN_ROTATION_BITS = 5,
    CAIRN_MAX_ROTATION_BITS = 16, /* still far coarser than a float */
};

/* Within 1 mm and 0.1°. */
#define CAIRN_DEFAULT_PRECISION ((cairn_precision){10, 11})

/* The coarsest precision whose errors stay within these. Fails if none does. */
bool cairn_precision_within(double metres, double degrees, cairn_precision *precision,
                            cairn_error *error);

bool cairn_precision_is_valid(cairn_precision precision);

/* The largest distance and angle between a true pose and the one sent. */
double cairn_precision_metres(cairn_precision precision);
double cairn_precision_degrees(cairn_precision precision);

/* What a stream's numbers mean. Every full state carries it. */
typedef struct cairn_stream_format {
    double tick_rate; /* Hz */
    cairn_precision precision;
} cairn_stream_format;
