#include "server/world/history/track.h"

#define STEPS_PER_METRE 131072.0
#define STEPS_PER_UNIT 32767.0f
#define MAX_METRES 16383.0

/* Metres: covers the rounding of bounds, which are floats, at the edge of the world. */
#define BOUNDS_MARGIN 0.005f

static int32_t pack_metres(double metres)
{
    const double held = metres < -MAX_METRES  ? -MAX_METRES
                        : metres > MAX_METRES ? MAX_METRES
                                              : metres;
    return (int32_t)(held * STEPS_PER_METRE);
}

static cairn_logged_pose pack(uint64_t tick, cairn_pose pose, bool jumped)
{
    const cairn_position p = pose.position;
    const cairn_quat q = pose.rotation;
    return (cairn_logged_pose){tick,
                               pack_metres(p.x),
                               pack_metres(p.y),
                               pack_metres(p.z),
                               (int16_t)(q.x * STEPS_PER_UNIT),
                               (int16_t)(q.y * STEPS_PER_UNIT),
                               (int16_t)(q.z * STEPS_PER_UNIT),
                               (int16_t)(q.w * STEPS_PER_UNIT),
                               .jumped = jumped};
}

static cairn_position position_of(const cairn_logged_pose *sample)
{
    return (cairn_position){sample->x / STEPS_PER_METRE, sample->y / STEPS_PER_METRE,
                            sample->z / STEPS_PER_METRE};
}

/* Not of unit length. */
static cairn_quat rotation_of(const cairn_logged_pose *sample)
{
    return (cairn_quat){sample->qx, sample->qy, sample->qz, sample->qw};
}

static cairn_aabb bounds_at(const cairn_body_track *track, cairn_position position)
{
    const cairn_vec3 origin = position_to_vec3(position);
    return aabb_grow((cairn_aabb){origin, origin}, track->reach);
}

cairn_body_track cairn_track_begin(const cairn_past_body *body, uint64_t born, uint64_t tick)
{
    const cairn_shape_measures *measures =
        cairn_shape_measure(body->identity.metadata->shape->geometry);
    cairn_body_track track = {.changed = tick,
                              .next_since = tick,
                              .reach = vec3_length(measures->center) + measures->outer_radius +
                                       BOUNDS_MARGIN,
                              .last = pack(tick, body->pose, false),
                              .born = born,
                              .body = *body};
    track.bounds = track.next_bounds = bounds_at(&track, body->pose.position);
    cairn_metadata_retain(body->identity.metadata);
    return track;
}

static void cover(cairn_body_track *track, uint64_t tick, cairn_position position, uint32_t window)
{
    const cairn_aabb box = bounds_at(track, position);
    track->bounds = aabb_union(track->bounds, box);
    track->next_bounds = aabb_union(track->next_bounds, box);
    if (tick - track->next_since > window) {
        track->bounds = track->next_bounds;
        track->next_bounds = box;
        track->next_since = tick;
    }
}

void cairn_track_add(cairn_body_track *track, cairn_pose_log *log, uint64_t tick, cairn_pose pose,
                     bool jumped, uint32_t window)
{
    /* However long a pause lasts, its tick keeps only the poses at its start and its end. */
    const bool repeats_tick = tick == track->last.tick;
    if (repeats_tick && (track->last_repeats_tick || tick == track->born)) {
        jumped |= track->last.jumped;
    } else {
        const uint64_t gap = track->has_previous ? log->end - track->previous : 0;
        track->last.gap = gap <= INT32_MAX ? gap & INT32_MAX : 0;
        track->previous = cairn_pose_log_append(log, track->last);
        track->has_previous = true;
    }
    track->last = pack(tick, pose, jumped);
    track->last_repeats_tick = repeats_tick;
    track->changed = tick;
    cover(track, tick, pose.position, window);
}

static cairn_pose interpolate(const cairn_logged_pose *from, const cairn_logged_pose *to,
                              double tick)
{
    const float share = to->tick > from->tick && tick > (double)from->tick
                            ? (float)((tick - (double)from->tick) / (double)(to->tick - from->tick))
                            : 0;
    const cairn_position start = position_of(from);
    const cairn_quat a = rotation_of(from);
    const cairn_quat b = rotation_of(to);
    const float keep = 1 - share;
    const float take = quat_dot(a, b) < 0 ? -share : share;
    return (cairn_pose){
        position_add(start, vec3_scale(position_sub(position_of(to), start), share)),
        quat_normalize((cairn_quat){keep * a.x + take * b.x, keep * a.y + take * b.y,
                                    keep * a.z + take * b.z, keep * a.w + take * b.w})};
}

/* Goes through a track's samples, from the last to the first that the log still has. */
typedef struct cursor {
    const cairn_logged_pose *at;
    const cairn_logged_pose *before; /* NULL if there is none */
    const cairn_logged_pose *after;  /* `at` itself if there is none */
    uint64_t place;                  /* of `before` */
} cursor;

/* Stops at the last sample that is not after `tick`. True if it passed a jump by the tick `to`. */
static bool seek(cursor *samples, const cairn_pose_log *log, uint64_t tick, uint64_t to)
{
    bool jumped = false;
    while (samples->at->tick > tick && samples->before) {
        const uint32_t gap = samples->before->gap;
        const uint64_t place = samples->place - gap;
        jumped |= samples->at->jumped && samples->at->tick <= to;
        *samples = (cursor){samples->before, gap > 0 ? cairn_pose_log_at(log, place) : NULL,
                            samples->at, place};
    }
    return jumped;
}

bool cairn_track_pose_at(const cairn_body_track *track, const cairn_pose_log *log,
                         cairn_moment moment, cairn_pose *pose)
{
    if (track->born > moment.from || (track->has_ended && track->changed <= moment.from)) {
        return false;
    }
    cursor samples = {&track->last,
                      track->has_previous ? cairn_pose_log_at(log, track->previous) : NULL,
                      &track->last, track->previous};
    bool is_held = seek(&samples, log, (uint64_t)moment.tick, moment.to);
    const cursor around = samples;
    is_held |= seek(&samples, log, moment.from, moment.to);
    is_held |= track->has_ended && track->changed <= moment.to;
    /* A client holds a body still until the state that teleports or removes it. */
    *pose = is_held ? interpolate(samples.at, samples.at, moment.tick)
                    : interpolate(around.at, around.after, moment.tick);
    return true;
}

void cairn_track_free(cairn_body_track *track)
{
    cairn_metadata_release(track->body.identity.metadata);
}
