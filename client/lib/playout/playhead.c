#include "client/lib/playout/playhead.h"

#include <math.h>

/* A world at rest sends a state about once a second, so its time may run on that far unconfirmed.
 */
#define REST_SECONDS 1.25

/* A longer gap between frames means that the viewer itself was frozen or hidden. What lies in its
 * socket is then old, and the server needs a round trip to send the present. */
#define FROZEN_SECONDS 0.25
#define RECOVERY_SECONDS 0.4

/* Seconds in which slewing would close a small error. */
#define SLEW_SECONDS 1.0

/* While nothing moves, errors up to this are slewed away too, to keep shown time even. */
#define STILL_SLACK_SECONDS 0.1

/* While nothing changes, the playhead can jump invisibly. That corrects it after it has run into
 * time that a stalled server never simulated, or has waited for a state that was not due. */
static void realign_while_still(cairn_playhead *playhead, const cairn_state_timing *timing,
                                double wall)
{
    const double still_until = timing->changed ? timing->since : timing->at;
    const double target = cairn_arrivals_target(&playhead->arrivals, wall);
    const double best = fmax(playhead->last_change, fmin(target, still_until));
    if (playhead->at > still_until || playhead->at > best + STILL_SLACK_SECONDS) {
        playhead->at = best;
        playhead->waiting = true;
    } else if (playhead->at < best - STILL_SLACK_SECONDS && !timing->paused) {
        playhead->at = best;
        playhead->jumped = true;
    }
}

void cairn_playhead_note(cairn_playhead *playhead, const cairn_state_timing *timing,
                         cairn_arrival arrival)
{
    cairn_arrivals_note(&playhead->arrivals, timing, arrival);
    if (timing->restart) {
        playhead->at = timing->at;
        playhead->starting = playhead->waiting = playhead->jumped = true;
    } else if (playhead->at >= playhead->last_change) {
        realign_while_still(playhead, timing, arrival.wall);
    }
    if (timing->changed || timing->restart) {
        playhead->last_change = timing->at;
    }
}

/* The last moment whose display is known. */
static double limit_of(const cairn_state_timing *newest)
{
    return newest->moving || newest->paused ? newest->at : newest->at + REST_SECONDS;
}

static void slew_towards(cairn_playhead *playhead, double target, double elapsed)
{
    const cairn_arrivals *arrivals = &playhead->arrivals;
    if (arrivals->newest.paused) {
        playhead->at += elapsed;
        return;
    }
    /* An overloaded world runs unevenly, so it gets a wider slew limit. */
    const double room =
        fmax(CAIRN_MAX_SLEW, fmin(1 - arrivals->time_scale, arrivals->time_scale) / 2);
    const double error = target - (playhead->at + elapsed * arrivals->time_scale);
    const double slew = fmax(-room, fmin(error / SLEW_SECONDS, room));
    playhead->at += elapsed * fmax(arrivals->time_scale + slew, 0);
}

static bool is_far_behind(const cairn_playhead *playhead, double target)
{
    const cairn_arrivals *arrivals = &playhead->arrivals;
    const double usual = arrivals->newest.paused ? cairn_arrivals_delay(arrivals) : 0;
    return target - playhead->at > usual + CAIRN_CUT_SECONDS;
}

/* A cut waits until the target can be shown, so that one is enough. */
static void move(cairn_playhead *playhead, double wall, double elapsed)
{
    const double target = cairn_arrivals_target(&playhead->arrivals, wall);
    const bool reachable = target <= limit_of(&playhead->arrivals.newest);
    if (playhead->recovering && !reachable && wall < playhead->give_up) {
        return;
    }
    const bool leap = playhead->recovering || playhead->starting ||
                      (reachable && is_far_behind(playhead, target));
    playhead->recovering = false;
    if (target <= playhead->at && (playhead->waiting || leap)) {
        return;
    }
    if (leap) {
        playhead->jumped |= target - playhead->at > fmin(elapsed, FROZEN_SECONDS) * 1.1;
        playhead->at = target;
    } else {
        slew_towards(playhead, target, elapsed);
    }
    playhead->starting = playhead->waiting = false;
}

cairn_playhead_step cairn_playhead_advance(cairn_playhead *playhead, double wall)
{
    const double elapsed = fmax(wall - playhead->advanced, 0);
    playhead->advanced = wall;
    if (elapsed > FROZEN_SECONDS && !playhead->recovering) {
        playhead->recovering = true;
        playhead->give_up = wall + RECOVERY_SECONDS;
    }
    move(playhead, wall, elapsed);

    const cairn_state_timing *newest = &playhead->arrivals.newest;
    if (playhead->at >= limit_of(newest)) {
        playhead->at = limit_of(newest);
        playhead->waiting = true;
    }
    const bool held = (playhead->waiting || playhead->recovering) && !playhead->starting;
    const cairn_playhead_step step = {playhead->at, held && !newest->paused, playhead->jumped};
    playhead->jumped = false;
    return step;
}

void cairn_playhead_skip_to(cairn_playhead *playhead, double at)
{
    playhead->at = at;
    playhead->waiting = true;
    playhead->jumped = false;
}
