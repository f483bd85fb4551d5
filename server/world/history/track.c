#include "server/world/history/track.h"

#include <string.h>

/* Positions are kept to 8 µm and rotations to 0.002°, far finer than states show them. */
#define STEPS_PER_METRE 131072.0
#define STEPS_PER_UNIT 32767.0f
#define MAX_METRES 16383.0

/* Metres: covers the rounding of bounds, which are floats, at the edge of the world. */
#define BOUNDS_MARGIN 0.005f

enum {
    FIRST_CAPACITY = 4
};

typedef struct cairn_pose_sample {
    uint64_t tick;
    int32_t x, y, z;
    int16_t qx, qy, qz, qw;
    bool jumped;
} cairn_pose_sample;

static int32_t pack_metres(double metres)
{
    const double held = metres < -MAX_METRES  ? -MAX_METRES
                        : metres > MAX_METRES ? MAX_METRES
                                              : metres;
    return (int32_t)(held * STEPS_PER_METRE);
}

static cairn_pose_sample pack(uint64_t tick, cairn_pose pose, bool jumped)
{
    const cairn_position p = pose.position;
    const cairn_quat q = pose.rotation;
    return (cairn_pose_sample){tick,
                               pack_metres(p.x),
                               pack_metres(p.y),
                               pack_metres(p.z),
                               (int16_t)(q.x * STEPS_PER_UNIT),
                               (int16_t)(q.y * STEPS_PER_UNIT),
                               (int16_t)(q.z * STEPS_PER_UNIT),
                               (int16_t)(q.w * STEPS_PER_UNIT),
                               jumped};
}

static cairn_position position_of(const cairn_pose_sample *sample)
{
    return (cairn_position){sample->x / STEPS_PER_METRE, sample->y / STEPS_PER_METRE,
                            sample->z / STEPS_PER_METRE};
}

/* Not of unit length. */
static cairn_quat rotation_of(const cairn_pose_sample *sample)
{
    return (cairn_quat){sample->qx, sample->qy, sample->qz, sample->qw};
}

static void cover(cairn_track *track, const cairn_pose_sample *sample)
{
    const cairn_vec3 origin = position_to_vec3(position_of(sample));
    track->bounds =
        aabb_union(track->bounds, aabb_grow((cairn_aabb){origin, origin}, track->reach));
}

cairn_track cairn_track_begin(const cairn_past_body *body, uint64_t born, uint64_t tick)
{
    const cairn_shape_measures *measures =
        cairn_shape_measure(body->identity.metadata->shape->geometry);
    cairn_track track = {.bounds = CAIRN_AABB_EMPTY,
                         .born = born,
                         .reach =
                             vec3_length(measures->center) + measures->outer_radius + BOUNDS_MARGIN,
                         .samples = cairn_allocate(FIRST_CAPACITY, sizeof(cairn_pose_sample)),
                         .capacity = FIRST_CAPACITY,
                         .body = *body};
    cairn_metadata_retain(body->identity.metadata);
    cairn_track_add(&track, tick, body->pose, false, 0);
    return track;
}

/* The index of the last sample at or before `tick`, or else of the first. */
static uint32_t sample_at(const cairn_track *track, uint64_t tick)
{
    uint32_t low = 0;
    for (uint32_t high = track->count; high - low > 1;) {
        const uint32_t middle = (low + high) / 2;
        *(track->samples[middle].tick <= tick ? &low : &high) = middle;
    }
    return low;
}

/* Drops the old samples if that frees an eighth, and else grows: to little over one window. */
static void make_room(cairn_track *track, uint64_t tick, uint32_t window)
{
    const uint32_t old = tick > window ? sample_at(track, tick - window) : 0;
    if (old > track->capacity / 8) {
        track->count -= old;
        memmove(track->samples, track->samples + old, track->count * sizeof *track->samples);
        track->bounds = CAIRN_AABB_EMPTY;
        for (uint32_t i = 0; i < track->count; i++) {
            cover(track, &track->samples[i]);
        }
        return;
    }
    const uint32_t usual = window + window / 4 + FIRST_CAPACITY;
    const uint32_t doubled = 2 * track->capacity;
    track->capacity = track->capacity < usual && usual < doubled ? usual : doubled;
    track->samples = realloc(track->samples, track->capacity * sizeof *track->samples);
    if (!track->samples) {
        cairn_out_of_memory();
    }
}

void cairn_track_add(cairn_track *track, uint64_t tick, cairn_pose pose, bool jumped,
                     uint32_t window)
{
    /* However long a pause lasts, its tick keeps only the poses at its start and its end. */
    if (track->count >= 2 && track->samples[track->count - 2].tick == tick) {
        jumped |= track->samples[--track->count].jumped;
    }
    if (track->count == track->capacity) {
        make_room(track, tick, window);
    }
    track->samples[track->count] = pack(tick, pose, jumped);
    cover(track, &track->samples[track->count++]);
    track->changed = tick;
}

static cairn_pose interpolate(const cairn_pose_sample *from, const cairn_pose_sample *to,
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

/* A client holds a body still until the state that teleports or removes it. */
static bool is_held(const cairn_track *track, cairn_moment moment, uint32_t first)
{
    bool held = track->has_ended && track->changed <= moment.to;
    for (uint32_t i = first + 1; i < track->count && track->samples[i].tick <= moment.to; i++) {
        held |= track->samples[i].jumped;
    }
    return held;
}

bool cairn_track_pose_at(const cairn_track *track, cairn_moment moment, cairn_pose *pose)
{
    if (track->born > moment.from || (track->has_ended && track->changed <= moment.from)) {
        return false;
    }
    const uint32_t first = sample_at(track, moment.from);
    const bool held = is_held(track, moment, first);
    const uint32_t from = held ? first : sample_at(track, (uint64_t)moment.tick);
    const uint32_t to = held || from + 1 == track->count ? from : from + 1;
    *pose = interpolate(&track->samples[from], &track->samples[to], moment.tick);
    return true;
}

void cairn_track_free(cairn_track *track)
{
    cairn_metadata_release(track->body.identity.metadata);
    free(track->samples);
}
