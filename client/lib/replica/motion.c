#include "client/lib/replica/motion.h"

/* How far from its extrapolated place a body can be without having jumped: rounding and small
 * nudges (m), and what gravity and more could do (m/s²) in a short time (s). */
#define NUDGE 0.05f
#define PLAUSIBLE_ACCELERATION 40.0f
#define LONGEST_GUESS 0.25f

/* However late a body seems to have started, it gets this share of the stretch to move in. */
#define SHORTEST_SHARE 0.05f

/* Gravity stays under this (m/s²), and few impacts do. */
#define GENTLE_ACCELERATION 15.0f

/* A fall goes down by this share of its length, and rounding may make it seem this much longer. */
#define STRAIGHT_DOWN 0.95f
#define FALL_SLACK 1.25f

/* What a body does in the stretch after a glide. */
typedef struct sequel {
    cairn_vec3 velocity;
    cairn_vec3 acceleration; /* around the glide's end */
    float seconds;
} sequel;

static cairn_history history_of(const cairn_motion *motion, const cairn_stretch *stretch)
{
    if (motion->state + 1 != stretch->state || !stretch->adjoins) {
        return CAIRN_HISTORY_STILL;
    }
    return motion->glided ? CAIRN_HISTORY_MOVING : CAIRN_HISTORY_UNKNOWN;
}

static cairn_glide *previous_glide(const cairn_motion *motion, const cairn_stretch *stretch)
{
    const bool is_open = stretch->previous && motion->glided && motion->state + 1 == stretch->state;
    return is_open ? &stretch->previous->glides.items[motion->glide] : NULL;
}

/* A state says when its first body began to move, but not when each did. One that goes on faster
 * than its first stride suggests must have started late: at full speed, as if struck, unless it
 * goes straight down as a body does that is let go. */
static void start_from_rest(cairn_glide *glide, float seconds, const sequel *next)
{
    const cairn_vec3 stride = glide->curve.stride;
    const float distance = vec3_length(stride);
    const float speed = vec3_length(next->velocity);
    if (distance == 0 || distance >= speed * seconds) {
        return;
    }
    const float at_full_speed = distance / speed;
    /* The time in which an even acceleration covers this stride, if it then covers the next. */
    const float falling = at_full_speed + sqrtf(at_full_speed * (at_full_speed + next->seconds));
    const bool falls = -stride.y > STRAIGHT_DOWN * distance && falling < FALL_SLACK * seconds &&
                       2 * distance < GENTLE_ACCELERATION * falling * falling;
    if (falls) {
        cairn_curve_ease_in(&glide->curve);
    }
    glide->start = 1 - cairn_clamp((falls ? falling : at_full_speed) / seconds, SHORTEST_SHARE, 1);
}

bool cairn_motion_is_plausible(const cairn_motion *motion, const cairn_stretch *stretch,
                               cairn_vec3 stride)
{
    const bool moving = history_of(motion, stretch) == CAIRN_HISTORY_MOVING;
    const cairn_vec3 expected = vec3_scale(motion->velocity, moving ? stretch->seconds : 0);
    const float seconds = cairn_min(stretch->seconds, LONGEST_GUESS);
    const float slack = NUDGE + PLAUSIBLE_ACCELERATION * seconds * seconds / 2;
    return vec3_length(vec3_sub(stride, expected)) <= slack + vec3_length(expected);
}

static void refine(cairn_glide *glide, float seconds, const sequel *next)
{
    glide->refined = true;
    if (glide->history == CAIRN_HISTORY_MOVING) {
        cairn_curve_bend(&glide->curve, glide->acceleration, next->acceleration, seconds);
    } else if (glide->history == CAIRN_HISTORY_STILL) {
        start_from_rest(glide, seconds, next);
    } else if (vec3_length(next->acceleration) < GENTLE_ACCELERATION) {
        cairn_curve_bend(&glide->curve, next->acceleration, next->acceleration, seconds);
    }
}

void cairn_motion_glide(cairn_motion *motion, const cairn_stretch *stretch, cairn_glide glide)
{
    const cairn_history history = history_of(motion, stretch);
    const cairn_vec3 velocity = vec3_scale(glide.curve.stride, 1 / stretch->seconds);
    glide.history = (uint8_t)history;
    if (history == CAIRN_HISTORY_MOVING) {
        glide.acceleration = vec3_scale(vec3_sub(velocity, motion->velocity),
                                        2 / (stretch->previous_seconds + stretch->seconds));
        cairn_glide *before = previous_glide(motion, stretch);
        if (before) {
            refine(before, stretch->previous_seconds,
                   &(sequel){velocity, glide.acceleration, stretch->seconds});
        }
        /* In case the next state comes too late, the past stands in for it. */
        if (motion->has_acceleration) {
            cairn_curve_bend(&glide.curve, glide.acceleration, motion->acceleration,
                             stretch->seconds);
        }
    }
    *motion = (cairn_motion){
        .state = stretch->state,
        .glide = stretch->update->glides.count,
        .glided = true,
        .has_acceleration = history == CAIRN_HISTORY_MOVING,
        .velocity = velocity,
        .acceleration = glide.acceleration,
    };
    stretch->update->glides.items[stretch->update->glides.count++] = glide;
}

void cairn_motion_break(cairn_motion *motion, const cairn_stretch *stretch)
{
    cairn_glide *before = previous_glide(motion, stretch);
    if (before) {
        before->refined = true;
    }
    *motion = (cairn_motion){.state = stretch->state};
}

void cairn_motion_settle(const cairn_stretch *stretch)
{
    const float seconds = stretch->previous_seconds;
    for (uint32_t i = 0; stretch->previous && i < stretch->previous->glides.count; i++) {
        cairn_glide *glide = &stretch->previous->glides.items[i];
        if (!glide->refined) {
            const cairn_vec3 braking = vec3_scale(glide->curve.stride, -1 / (seconds * seconds));
            refine(glide, seconds, &(sequel){.acceleration = braking});
        }
    }
}
