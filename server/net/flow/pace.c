#include "server/net/flow/pace.h"

#include "common/containers/array.h"

#include <math.h>

/* A client that asks for 8.33 Hz means 25/3. */
static const double RATE_TOLERANCE = 1.005;

cairn_ladder cairn_ladder_of(double send_rate)
{
    static const double usual_rates[] = {30, 15, 10, 5, 1};
    cairn_ladder ladder = {.count = 1, .rates = {send_rate}};
    uint32_t divisor = 1;
    while (divisor < 3 && send_rate / (divisor + 1) >= 1) {
        ladder.rates[ladder.count++] = send_rate / ++divisor;
    }
    for (size_t i = 0; i < CAIRN_COUNT_OF(usual_rates); i++) {
        const double nearest = round(send_rate / usual_rates[i]);
        if (nearest > divisor && nearest <= UINT32_MAX) {
            divisor = (uint32_t)nearest;
            ladder.rates[ladder.count++] = send_rate / divisor;
        }
    }
    return ladder;
}

uint8_t cairn_ladder_pick(const cairn_ladder *ladder, double rate)
{
    uint8_t tier = 0;
    while (rate > 0 && tier + 1U < ladder->count && ladder->rates[tier] > rate * RATE_TOLERANCE) {
        tier++;
    }
    return tier;
}

cairn_pace cairn_pace_start(const cairn_ladder *ladder, double rate, double now)
{
    const uint8_t tier = cairn_ladder_pick(ladder, rate);
    return (cairn_pace){.calm_since = now,
                        .tier = tier,
                        .home = tier,
                        .slowest = (uint8_t)(ladder->count - 1),
                        .wait = CAIRN_PACE_FIRST_WAIT};
}

bool cairn_pace_note_behind(cairn_pace *pace, uint32_t strikes, double now)
{
    const uint8_t before = pace->tier;
    for (uint32_t i = 0; i < strikes && pace->tier < pace->slowest; i++) {
        if (pace->strikes < CAIRN_PACE_FREE_STRIKES) {
            pace->strikes++;
        } else {
            pace->tier++;
        }
    }
    if (pace->on_trial && pace->wait < CAIRN_PACE_LONGEST_WAIT) {
        pace->wait *= 2;
    }
    pace->on_trial = false;
    pace->calm_since = now;
    return pace->tier != before;
}

bool cairn_pace_review(cairn_pace *pace, bool keeps_up, double now)
{
    if (!keeps_up) {
        pace->calm_since = now;
        return false;
    }
    const double calm = now - pace->calm_since;
    if (pace->tier == pace->home) {
        if (calm >= CAIRN_PACE_FORGIVENESS) {
            pace->strikes = 0;
            pace->on_trial = false;
            pace->wait = CAIRN_PACE_FIRST_WAIT;
        }
        return false;
    }
    if (calm < pace->wait) {
        return false;
    }
    if (pace->on_trial) {
        pace->wait = CAIRN_PACE_FIRST_WAIT;
    }
    pace->on_trial = true;
    pace->calm_since = now;
    pace->tier--;
    return true;
}
