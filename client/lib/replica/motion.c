#include "client/lib/replica/motion.h"

/* How far from its extrapolated place a body can be without having jumped: rounding and small
 * nudges (m), and what gravity and more could do (m/s²) in a short time (s). */
#define NUDGE 0.05f
#define PLAUSIBLE_ACCELERATION 40.0f
#define LONGEST_GUESS 0.25f

/* However late a body seems to have started, it gets this share of the interval to move in. */
#define SHORTEST_SHARE 0.05f

/* Gravity stays under this (m/s²), and few impacts do. */
#define GENTLE_ACCELERATION 15.0f

/* A fall goes down by this share of its length, and rounding may make it seem this much longer. */
#define STRAIGHT_DOWN 0.95f
#define FALL_SLACK 1.25f

/* What a body does in the interval after a segment. */
typedef struct next_motion {
    cairn_vec3 velocity;
    cairn_vec3 acceleration; /* around the segment's end */
    float seconds;
} next_motion;

static cairn_prior_motion prior_of(const cairn_replica_motion *motion,
                                   const cairn_state_interval *interval)
{
    if (motion->state + 1 != interval->state || !interval->adjoins) {
        return CAIRN_PRIOR_STILL;
    }
    return motion->interpolated ? CAIRN_PRIOR_MOVING : CAIRN_PRIOR_UNKNOWN;
}

static cairn_segment *previous_segment(const cairn_replica_motion *motion,
                                       const cairn_state_interval *interval)
{
    const bool is_open =
        interval->previous && motion->interpolated && motion->state + 1 == interval->state;
    return is_open ? &interval->previous->segments.items[motion->segment] : NULL;
}

/* A state says when its first body began to move, but not when each did. One that goes on faster
 * than its first displacement suggests must have started late: at full speed, as if struck, unless
 * it goes straight down as a body does that is let go. */
static void start_from_rest(cairn_segment *segment, float seconds, const next_motion *next)
{
    const cairn_vec3 displacement = segment->curve.displacement;
    const float distance = vec3_length(displacement);
    const float speed = vec3_length(next->velocity);
    if (distance == 0 || distance >= speed * seconds) {
        return;
    }
    const float at_full_speed = distance / speed;
    /* From rest, d = a t^2 / 2 and v = a (t + T / 2), so t = d/v + sqrt(d/v (d/v + T)). */
    const float falling = at_full_speed + sqrtf(at_full_speed * (at_full_speed + next->seconds));
    const bool falls = -displacement.y > STRAIGHT_DOWN * distance &&
                       falling < FALL_SLACK * seconds &&
                       2 * distance < GENTLE_ACCELERATION * falling * falling;
    if (falls) {
        cairn_curve_ease_in(&segment->curve);
    }
    segment->start =
        1 - cairn_clamp((falls ? falling : at_full_speed) / seconds, SHORTEST_SHARE, 1);
}

bool cairn_motion_is_plausible(const cairn_replica_motion *motion,
                               const cairn_state_interval *interval, cairn_vec3 displacement)
{
    const bool moving = prior_of(motion, interval) == CAIRN_PRIOR_MOVING;
    const cairn_vec3 expected = vec3_scale(motion->velocity, moving ? interval->seconds : 0);
    const float seconds = cairn_min(interval->seconds, LONGEST_GUESS);
    const float slack = NUDGE + PLAUSIBLE_ACCELERATION * seconds * seconds / 2;
    return vec3_length(vec3_sub(displacement, expected)) <= slack + vec3_length(expected);
}

static void refine(cairn_segment *segment, float seconds, const next_motion *next)
{
    segment->refined = true;
    if (segment->prior == CAIRN_PRIOR_MOVING) {
        cairn_curve_bend(&segment->curve, segment->acceleration, next->acceleration, seconds);
    } else if (segment->prior == CAIRN_PRIOR_STILL) {
        start_from_rest(segment, seconds, next);
    } else if (vec3_length(next->acceleration) < GENTLE_ACCELERATION) {
        cairn_curve_bend(&segment->curve, next->acceleration, next->acceleration, seconds);
    }
}

void cairn_motion_add_segment(cairn_replica_motion *motion, const cairn_state_interval *interval,
                              uint32_t index, bool asleep)
{
    cairn_segment *segment = cairn_motion_next_segment(interval);
    const cairn_prior_motion prior = prior_of(motion, interval);
    const cairn_vec3 velocity = vec3_scale(segment->curve.displacement, 1 / interval->seconds);
    segment->index = index;
    segment->start = 0;
    segment->acceleration = (cairn_vec3){0};
    segment->prior = (uint8_t)prior;
    segment->asleep = asleep;
    segment->refined = false;
    if (prior == CAIRN_PRIOR_MOVING) {
        segment->acceleration = vec3_scale(vec3_sub(velocity, motion->velocity),
                                           2 / (interval->previous_seconds + interval->seconds));
        cairn_segment *before = previous_segment(motion, interval);
        if (before) {
            refine(before, interval->previous_seconds,
                   &(next_motion){velocity, segment->acceleration, interval->seconds});
        }
        /* In case the next state comes too late, the previous acceleration is used. */
        if (motion->has_acceleration) {
            cairn_curve_bend(&segment->curve, segment->acceleration, motion->acceleration,
                             interval->seconds);
        }
    }
    *motion = (cairn_replica_motion){
        .state = interval->state,
        .segment = interval->update->segments.count++,
        .interpolated = true,
        .has_acceleration = prior == CAIRN_PRIOR_MOVING,
        .velocity = velocity,
        .acceleration = segment->acceleration,
    };
}

void cairn_motion_break(cairn_replica_motion *motion, const cairn_state_interval *interval)
{
    cairn_segment *before = previous_segment(motion, interval);
    if (before) {
        before->refined = true;
    }
    *motion = (cairn_replica_motion){.state = interval->state};
}

void cairn_motion_settle(const cairn_state_interval *interval)
{
    const float seconds = interval->previous_seconds;
    for (uint32_t i = 0; interval->previous && i < interval->previous->segments.count; i++) {
        cairn_segment *segment = &interval->previous->segments.items[i];
        if (!segment->refined) {
            const cairn_vec3 braking =
                vec3_scale(segment->curve.displacement, -1 / (seconds * seconds));
            refine(segment, seconds, &(next_motion){.acceleration = braking});
        }
    }
}
