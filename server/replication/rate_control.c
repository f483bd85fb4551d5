#include "server/replication/rate_control.h"

#include "common/containers/array.h"

#include <math.h>

/* A client that asks for 8.33 Hz means 25/3. */
static const double RATE_TOLERANCE = 1.005;

cairn_rate_ladder cairn_rate_ladder_of(double send_rate)
{
    static const double usual_rates[] = {30, 15, 10, 5, 1};
    cairn_rate_ladder ladder = {.count = 1, .rates = {send_rate}};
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

uint8_t cairn_rate_ladder_pick(const cairn_rate_ladder *ladder, double rate)
{
    uint8_t tier = 0;
    while (rate > 0 && tier + 1U < ladder->count && ladder->rates[tier] > rate * RATE_TOLERANCE) {
        tier++;
    }
    return tier;
}

cairn_rate_control cairn_rate_control_start(const cairn_rate_ladder *ladder, double rate,
                                            double now)
{
    const uint8_t tier = cairn_rate_ladder_pick(ladder, rate);
    return (cairn_rate_control){.stable_since = now,
                                .tier = tier,
                                .requested = tier,
                                .slowest = (uint8_t)(ladder->count - 1),
                                .wait = CAIRN_RATE_FIRST_WAIT};
}

bool cairn_rate_control_note_behind(cairn_rate_control *control, uint32_t strikes, double now)
{
    const uint8_t before = control->tier;
    for (uint32_t i = 0; i < strikes && control->tier < control->slowest; i++) {
        if (control->strikes < CAIRN_RATE_FREE_STRIKES) {
            control->strikes++;
        } else {
            control->tier++;
        }
    }
    if (control->is_probing && control->wait < CAIRN_RATE_LONGEST_WAIT) {
        control->wait *= 2;
    }
    control->is_probing = false;
    control->stable_since = now;
    return control->tier != before;
}

bool cairn_rate_control_try_promote(cairn_rate_control *control, bool keeps_up, double now)
{
    if (!keeps_up) {
        control->stable_since = now;
        return false;
    }
    const double stable = now - control->stable_since;
    if (control->tier == control->requested) {
        if (stable >= CAIRN_RATE_STRIKE_EXPIRY) {
            control->strikes = 0;
            control->is_probing = false;
            control->wait = CAIRN_RATE_FIRST_WAIT;
        }
        return false;
    }
    if (stable < control->wait) {
        return false;
    }
    if (control->is_probing) {
        control->wait = CAIRN_RATE_FIRST_WAIT;
    }
    control->is_probing = true;
    control->stable_since = now;
    control->tier--;
    return true;
}
