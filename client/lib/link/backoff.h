/* How long to wait before connecting again. */
#pragma once

#include "common/math/random.h"

#include <math.h>

/* Seconds. The first is quick enough to hide a blip, and the last keeps a crowd of clients from
 * swamping a server that is starting up. */
#define CAIRN_FIRST_RETRY_SECONDS 0.2
#define CAIRN_LONGEST_RETRY_SECONDS 4.0

/* A zeroed one, given a seed, is at its first wait. */
typedef struct cairn_backoff {
    cairn_random random;
    double ceiling;
} cairn_backoff;

/* Doubles each time. It is drawn from the upper half, so clients that were dropped together part.
 */
static inline double cairn_backoff_next(cairn_backoff *backoff)
{
    backoff->ceiling =
        fmin(fmax(2 * backoff->ceiling, CAIRN_FIRST_RETRY_SECONDS), CAIRN_LONGEST_RETRY_SECONDS);
    return cairn_random_between(&backoff->random, backoff->ceiling / 2, backoff->ceiling);
}

static inline void cairn_backoff_reset(cairn_backoff *backoff)
{
    backoff->ceiling = 0;
}
