#include "server/replication/focus/allowance.h"

#include <math.h>

static const double MEAN_TIME = 1;
static const double BUCKET_TIME = 0.2;
static const double LONGEST_DEBT = 2;

/* Multiplicative decrease, and a slower increase. */
static const double CUT = 0.7;
static const double RAISE = 1.4;
static const double FIRST_RAISE_WAIT = 3; /* each further cut doubles it */
static const double LONGEST_RAISE_WAIT = 12;
static const double LEAST_RATE = 200;

cairn_allowance cairn_allowance_start(double budget, double now)
{
    const double rate = budget > 0 ? budget : INFINITY;
    return (cairn_allowance){.requested = rate, .rate = rate, .counted_at = now};
}

void cairn_allowance_count(cairn_allowance *allowance, cairn_frame_cost cost, double now)
{
    const double seconds = fmin(now - allowance->counted_at, MEAN_TIME);
    const double bytes = (double)(cost.moves + cost.switches + cost.overhead);
    allowance->counted_at = now;
    allowance->sent += (bytes - allowance->sent * seconds) / MEAN_TIME;
    allowance->overhead += ((double)cost.overhead - allowance->overhead * seconds) / MEAN_TIME;
    if (isfinite(allowance->rate)) {
        const double balance = allowance->balance + allowance->rate * seconds - bytes;
        allowance->balance =
            fmax(fmin(balance, allowance->rate * BUCKET_TIME), -allowance->rate * LONGEST_DEBT);
    }
}

void cairn_allowance_cut(cairn_allowance *allowance, double share, double floor, double now)
{
    allowance->raise_wait = allowance->rate < allowance->requested
                                ? fmin(2 * allowance->raise_wait, LONGEST_RAISE_WAIT)
                                : FIRST_RAISE_WAIT;
    const double cut = CUT * share * fmin(allowance->sent, allowance->rate);
    allowance->rate =
        fmin(fmax(cut, allowance->rate > floor ? floor : LEAST_RATE), allowance->requested);
    allowance->balance = 0;
    allowance->stable_since = allowance->counted_at = now;
}

void cairn_allowance_recover(cairn_allowance *allowance, bool is_limiting, double now)
{
    if (allowance->rate < allowance->requested &&
        now - allowance->stable_since >= allowance->raise_wait) {
        allowance->rate = is_limiting ? fmin(allowance->rate * RAISE, allowance->requested)
                                      : allowance->requested;
        allowance->stable_since = now;
    }
}
