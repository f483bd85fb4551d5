#include "server/replication/replicator.h"

#include "common/os/clock.h"
#include "server/replication/focus/views.h"

enum {
    /* Keyframes are spaced so that making them takes at most 1/DIVISOR of the time, and this many
     * bytes a second. Joiners in between share the last one. */
    KEYFRAME_TIME_DIVISOR = 10,
    KEYFRAME_BYTES_PER_SECOND = 8 * 1024 * 1024,
    KEYFRAME_LONGEST_SPACING = 2, /* seconds */
};

/* A keyframe is captured on the loop and encoded in libuv's thread pool, so that a joiner of a
 * large world does not delay the other viewers' states. */
typedef struct keyframe_job {
    uv_work_t work;
    cairn_replicator *replicator; /* NULL once it is cancelled */
    uint32_t channel;
    cairn_world_time time;
    uint64_t next_state;
    uint32_t body_count;
    double captured_at;
    double cpu_seconds; /* not wall time, which a stall would inflate */
    cairn_full_state *captured;
    cairn_buffer frames;
    cairn_encoded_state encoded;
} keyframe_job;

typedef struct channel_encoder {
    cairn_tier *tier;  /* NULL while nobody watches */
    keyframe_job *job; /* the keyframe that is being encoded, if any */
    uint64_t states, keyframes;
    cairn_world_time keyframe_time; /* of this tier's last one */
    double next_keyframe_at;
} channel_encoder;

struct cairn_replicator {
    cairn_world_stream *stream;
    uv_loop_t *loop;
    cairn_encoder *encoder; /* NULL until the stream is described */
    cairn_views *views;     /* likewise */
    cairn_stream_description described;
    cairn_stream_rates rates; /* as last published */
    cairn_world_time time;
    channel_encoder channels[CAIRN_VIEW_CHANNEL];
};

static void publish(const cairn_replicator *replicator, cairn_stream_update update)
{
    replicator->stream->publish(replicator->stream->context, &update);
    cairn_shared_state_release(update.state);
}

/* The job runs to its end, but its result is thrown away. */
static void cancel_keyframe(channel_encoder *channel)
{
    if (channel->job) {
        channel->job->replicator = NULL;
        channel->job = NULL;
    }
}

static cairn_shared_state *share(const cairn_replicator *replicator, cairn_buffer *frames,
                                 cairn_encoded_state encoded, cairn_world_time time)
{
    return cairn_shared_state_create(frames, encoded, time, &replicator->stream->state_bytes);
}

static void end_channel(cairn_replicator *replicator, uint32_t index)
{
    channel_encoder *channel = &replicator->channels[index];
    if (channel->tier) {
        cairn_tier_destroy(channel->tier);
        cancel_keyframe(channel);
        *channel =
            (channel_encoder){.states = channel->states + 1, .keyframes = channel->keyframes};
        publish(replicator, (cairn_stream_update){CAIRN_UPDATE_CHANNEL_ENDED, .channel = index});
    }
}

static void advance_channel(cairn_replicator *replicator, uint32_t index, double now)
{
    channel_encoder *channel = &replicator->channels[index];
    cairn_buffer frames = {0};
    cairn_encoded_state encoded;
    cairn_error error;
    if (!cairn_tier_advance(channel->tier, now, &frames, &encoded, &error)) {
        cairn_out_of_memory();
    }
    if (encoded.parts > 0) {
        cairn_shared_state *state = share(replicator, &frames, encoded, replicator->time);
        state->body_count = cairn_encoder_body_count(replicator->encoder);
        if (encoded.full) { /* earlier keyframes show a world that is gone */
            cancel_keyframe(channel);
            channel->next_keyframe_at = 0;
        }
        channel->states++;
        replicator->stream->states_encoded++;
        publish(replicator, (cairn_stream_update){CAIRN_UPDATE_STATE, index, .state = state});
    }
    cairn_buffer_free(&frames);
}

static void encode_keyframe(uv_work_t *work)
{
    keyframe_job *job = work->data;
    const double cpu_before = cairn_thread_cpu_seconds();
    cairn_error error;
    if (!cairn_full_state_encode(job->captured, &job->frames, &job->encoded, &error)) {
        cairn_out_of_memory();
    }
    cairn_full_state_destroy(job->captured);
    job->cpu_seconds += cairn_thread_cpu_seconds() - cpu_before;
}

static void deliver_keyframe(keyframe_job *job)
{
    cairn_replicator *replicator = job->replicator;
    channel_encoder *channel = &replicator->channels[job->channel];
    const double spacing =
        fmin(KEYFRAME_LONGEST_SPACING, fmax(job->cpu_seconds * KEYFRAME_TIME_DIVISOR,
                                            (double)job->frames.size / KEYFRAME_BYTES_PER_SECOND));
    const cairn_stream_keyframe keyframe = {
        share(replicator, &job->frames, job->encoded, job->time), ++channel->keyframes,
        job->next_state, spacing};
    keyframe.state->body_count = job->body_count;
    channel->job = NULL;
    channel->keyframe_time = job->time;
    channel->next_keyframe_at = job->captured_at + spacing;
    replicator->stream->keyframes_encoded++;
    publish(replicator, (cairn_stream_update){CAIRN_UPDATE_KEYFRAME, job->channel, keyframe.state,
                                              .keyframe = keyframe});
}

static void finish_keyframe(uv_work_t *work, int status)
{
    (void)status;
    keyframe_job *job = work->data;
    if (job->replicator) {
        deliver_keyframe(job);
    }
    cairn_buffer_free(&job->frames);
    free(job);
}

static void begin_keyframe(cairn_replicator *replicator, uint32_t index)
{
    channel_encoder *channel = &replicator->channels[index];
    keyframe_job *job = channel->job = cairn_allocate(1, sizeof *job);
    *job = (keyframe_job){.work.data = job,
                          .replicator = replicator,
                          .channel = index,
                          .time = replicator->time,
                          .next_state = channel->states,
                          .body_count = cairn_encoder_body_count(replicator->encoder),
                          .captured_at = cairn_monotonic_seconds()};
    const double cpu_before = cairn_thread_cpu_seconds();
    cairn_error error;
    if (!(job->captured = cairn_tier_capture_full(channel->tier, &error))) {
        cairn_out_of_memory();
    }
    job->cpu_seconds = cairn_thread_cpu_seconds() - cpu_before;
    uv_queue_work(replicator->loop, &job->work, encode_keyframe, finish_keyframe);
}

static bool is_keyframe_due(const cairn_replicator *replicator, uint32_t index, double now)
{
    const channel_encoder *channel = &replicator->channels[index];
    const bool is_first = channel->next_keyframe_at == 0;
    return replicator->stream->keyframes_wanted[index] > channel->keyframes && !channel->job &&
           now >= channel->next_keyframe_at && cairn_tier_can_join(channel->tier) &&
           (is_first || cairn_world_time_follows(replicator->time, channel->keyframe_time));
}

static void begin_channel(cairn_replicator *replicator, uint32_t index, double now)
{
    const double rate = replicator->rates.ladder.rates[cairn_channel_tier(index)];
    const cairn_view_format format = index % CAIRN_VIEW_FORMATS;
    const cairn_encoding encoding =
        format == CAIRN_VIEW_PLAIN ? CAIRN_ENCODING_PLAIN : CAIRN_ENCODING_PACKED;
    cairn_tier *tier = cairn_tier_create(replicator->encoder, rate, encoding, now);
    if (!tier) {
        cairn_out_of_memory();
    }
    if (format == CAIRN_VIEW_CHUNKED) {
        cairn_tier_use_format_2(tier);
    }
    if (index >= CAIRN_CHANNELS_OF_ALL_LAYERS) {
        cairn_tier_hide_layers(tier);
    }
    replicator->channels[index].tier = tier;
}

/* States go out before any keyframe is begun, since capturing a large world is slow. */
void cairn_replicator_advance(cairn_replicator *replicator)
{
    const double now = cairn_monotonic_seconds();
    const cairn_rate_ladder *ladder = &replicator->rates.ladder;
    for (uint32_t index = 0; index < CAIRN_VIEW_CHANNEL; index++) {
        if (replicator->stream->viewers[index] == 0 || cairn_channel_tier(index) >= ladder->count) {
            end_channel(replicator, index);
        } else if (replicator->channels[index].tier) {
            advance_channel(replicator, index, now);
        } else {
            begin_channel(replicator, index, now);
        }
    }
    if (ladder->count > 0 && cairn_views_advance(replicator->views, ladder, now)) {
        publish(replicator, (cairn_stream_update){CAIRN_UPDATE_VIEWS, CAIRN_VIEW_CHANNEL});
    }
    for (uint32_t index = 0; index < CAIRN_VIEW_CHANNEL; index++) {
        if (replicator->channels[index].tier && is_keyframe_due(replicator, index, now)) {
            begin_keyframe(replicator, index);
        }
    }
}

void cairn_replicator_describe(cairn_replicator *replicator, cairn_stream_description description)
{
    replicator->described = description;
    if (replicator->encoder) {
        cairn_encoder_set_format(replicator->encoder, description.format);
        return;
    }
    if (!(replicator->encoder = cairn_encoder_create(description.format))) {
        cairn_out_of_memory();
    }
    replicator->views = cairn_views_create(replicator->stream, replicator->encoder);
}

static void announce_new_rates(cairn_replicator *replicator)
{
    if (replicator->rates.tick_rate == replicator->described.format.tick_rate &&
        replicator->rates.ladder.rates[0] == replicator->described.send_rate) {
        return;
    }
    for (uint32_t index = 0; index < CAIRN_VIEW_CHANNEL; index++) {
        end_channel(replicator, index);
    }
    replicator->rates.tick_rate = replicator->described.format.tick_rate;
    replicator->rates.ladder = cairn_rate_ladder_of(replicator->described.send_rate);
    for (uint32_t tier = 0; tier < CAIRN_MAX_TIERS; tier++) {
        replicator->stream->tier_rates[tier] = replicator->rates.ladder.rates[tier];
    }
    publish(replicator, (cairn_stream_update){CAIRN_UPDATE_RATES, .rates = replicator->rates});
}

void cairn_replicator_apply(cairn_replicator *replicator, const cairn_changes *changes)
{
    cairn_error error;
    if (!cairn_encoder_apply(replicator->encoder, changes, &error)) {
        cairn_log_error(replicator->stream->log, "cannot encode the world: %s", error.message);
        if (error.code == CAIRN_ERROR_NO_MEMORY) {
            cairn_out_of_memory();
        }
    }
    cairn_views_apply(replicator->views, changes);
    replicator->time = (cairn_world_time){changes->epoch, changes->tick, changes->paused};
    if (changes->full) {
        announce_new_rates(replicator);
    }
    cairn_replicator_advance(replicator);
}

cairn_replicator *cairn_replicator_create(cairn_world_stream *stream, uv_loop_t *loop)
{
    const cairn_replicator replicator = {.stream = stream, .loop = loop};
    return cairn_duplicate(&replicator, sizeof replicator);
}

void cairn_replicator_destroy(cairn_replicator *replicator)
{
    for (uint32_t index = 0; index < CAIRN_VIEW_CHANNEL; index++) {
        cancel_keyframe(&replicator->channels[index]);
    }
    cairn_views_destroy(replicator->views);
    cairn_stream_drop_new_views(replicator->stream);
    cairn_encoder_destroy(replicator->encoder);
    free(replicator);
}
