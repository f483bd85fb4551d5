#include "tests/client/lib/playout/watching.h"

static double first_x(const cairn_client_frame *frame)
{
    return frame->body_count > 0 ? frame->bodies[0].position.x : 0;
}

cairn_seen cairn_watch(cairn_trial *trial, double seconds)
{
    cairn_seen seen = {.slowest = INFINITY, .least_delay = INFINITY};
    for (const double end = trial->wall + seconds - 1e-9; trial->wall < end;) {
        const cairn_client_frame before = trial->receiver.playout.display.frame;
        const double x = first_x(&before);
        const cairn_client_frame *frame = cairn_trial_frame(trial);
        if (!before.ready) {
            continue;
        }
        if (!frame->cut) {
            const double speed = (frame->time - before.time) / (frame->wall - before.wall);
            seen.slowest = fmin(seen.slowest, speed);
            seen.fastest = fmax(seen.fastest, speed);
            seen.largest_move = fmax(seen.largest_move, fabs(first_x(frame) - x));
        }
        const double delay = cairn_trial_world_time(trial) - frame->time;
        seen.least_delay = fmin(seen.least_delay, delay);
        seen.most_delay = fmax(seen.most_delay, delay);
        seen.error = fmax(seen.error, cairn_trial_error(trial, frame));
        seen.held += frame->held;
        seen.cuts += frame->cut;
        seen.went_back |= frame->epoch == before.epoch && frame->time < before.time;
    }
    return seen;
}
