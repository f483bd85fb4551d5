/* Adaptive rate control: the ladder of tiers, and which of them one client gets. 0 is the fastest.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    CAIRN_MAX_TIERS = 8
};

typedef struct cairn_rate_ladder {
    uint32_t count;
    double rates[CAIRN_MAX_TIERS]; /* Hz, falling; each divides the first */
} cairn_rate_ladder;

/* The send rate, its half and third, and its divisors nearest to 30, 15, 10, 5 and 1 Hz. */
cairn_rate_ladder cairn_rate_ladder_of(double send_rate);

/* The fastest tier that does not exceed `rate`, or else the slowest. A rate of 0 asks for tier 0.
 */
uint8_t cairn_rate_ladder_pick(const cairn_rate_ladder *ladder, double rate);

enum {
    /* A strike is one fall behind. This many are allowed before a demotion. */
    CAIRN_RATE_FREE_STRIKES = 2,
    /* Seconds of keeping up after which the strikes expire. */
    CAIRN_RATE_STRIKE_EXPIRY = 10,
    /* Seconds of keeping up before a promotion. Every move costs a full state, so each failed one
     * doubles the wait. */
    CAIRN_RATE_FIRST_WAIT = 3,
    CAIRN_RATE_LONGEST_WAIT = 12,
};

typedef struct cairn_rate_control {
    double stable_since; /* it has kept up since then */
    uint8_t tier;
    uint8_t requested; /* the tier that it asked for */
    uint8_t slowest;
    uint8_t strikes;
    uint8_t wait;    /* seconds */
    bool is_probing; /* its last move was a promotion, which may yet fail */
} cairn_rate_control;

cairn_rate_control cairn_rate_control_start(const cairn_rate_ladder *ladder, double rate,
                                            double now);

/* The client fell behind, and is ready to go on. Give more strikes the slower it was to catch up.
 * True if `tier` changed. */
bool cairn_rate_control_note_behind(cairn_rate_control *control, uint32_t strikes, double now);

/* Call this a few times a second. True if `tier` changed. */
bool cairn_rate_control_try_promote(cairn_rate_control *control, bool keeps_up, double now);
