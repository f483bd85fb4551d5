#include "server/net/encoder_thread.h"

#include "common/os/clock.h"
#include "server/net/io/worker_message.h"

#include <time.h>

enum {
    TIMER_MS = 20, /* keeps the tiers going when no changes come */
    /* Keyframes are spaced so that a stream of joiners takes no more than this share of the time,
     * nor this many bytes of new memory a second. Joiners in between share the last one. */
    KEYFRAME_TIME_DIVISOR = 10,
    KEYFRAME_BYTES_PER_SECOND = 8 * 1024 * 1024,
    KEYFRAME_LONGEST_SPACING = 2, /* seconds */
};

typedef struct encoder_message {
    cairn_queue_node node;
    bool is_description;
    cairn_stream_description description;
    cairn_changes changes;
} encoder_message;

/* A keyframe is only captured here. libuv's pool encodes it, so that a joiner of a large world
 * does not hold up the states of those who are watching it. */
typedef struct keyframe_job {
    uv_work_t work;
    cairn_encoder_thread *hub;
    uint32_t channel;
    cairn_world_time time;
    uint64_t next_state;
    double captured_at;
    double cpu_seconds; /* not wall time, or a stall would pass for a large world */
    cairn_full_state *captured;
    cairn_buffer frames;
    cairn_encoded_state encoded;
} keyframe_job;

typedef struct hub_channel {
    cairn_tier *tier;  /* NULL while nobody watches */
    keyframe_job *job; /* under way. One that is no longer named here is thrown away. */
    uint64_t states, keyframes;
    cairn_world_time keyframe_time; /* of this tier's last one */
    double next_keyframe_at;
} hub_channel;

struct cairn_encoder_thread {
    cairn_service_shared *shared;
    cairn_loop_thread *thread;
    uv_timer_t timer;
    cairn_encoder *encoder; /* NULL until the stream is described */
    cairn_stream_description described;
    cairn_stream_rates rates; /* as the workers know them */
    cairn_world_time time;
    hub_channel channels[CAIRN_CHANNELS];
};

/* Each worker gets a hold of its own on `state`, which may be NULL. */
static void broadcast(const cairn_encoder_thread *hub, const cairn_worker_message *message,
                      cairn_shared_state *state)
{
    for (uint32_t i = 0; i < hub->shared->config.settings.io_threads; i++) {
        if (state) {
            cairn_shared_state_retain(state);
        }
        cairn_worker_message_post(hub->shared->workers[i], message);
    }
    cairn_shared_state_release(state);
}

static cairn_shared_state *share(const cairn_encoder_thread *hub, cairn_buffer *frames,
                                 cairn_encoded_state encoded, cairn_world_time time)
{
    return cairn_shared_state_create(frames, encoded, time, &hub->shared->state_bytes);
}

static void end_channel(cairn_encoder_thread *hub, uint32_t index)
{
    hub_channel *channel = &hub->channels[index];
    if (channel->tier) {
        cairn_tier_destroy(channel->tier);
        *channel = (hub_channel){.states = channel->states, .keyframes = channel->keyframes};
        broadcast(hub,
                  &(cairn_worker_message){.kind = CAIRN_WORKER_CHANNEL_ENDED, .channel = index},
                  NULL);
    }
}

static void advance_channel(cairn_encoder_thread *hub, uint32_t index, double now)
{
    hub_channel *channel = &hub->channels[index];
    cairn_buffer frames = {0};
    cairn_encoded_state encoded;
    cairn_error error;
    if (!cairn_tier_advance(channel->tier, now, &frames, &encoded, &error)) {
        cairn_out_of_memory();
    }
    if (encoded.parts > 0) {
        cairn_shared_state *state = share(hub, &frames, encoded, hub->time);
        if (encoded.full) { /* earlier keyframes show a world that is gone */
            channel->job = NULL;
            channel->next_keyframe_at = 0;
        }
        channel->states++;
        hub->shared->counters.states_encoded++;
        broadcast(
            hub,
            &(cairn_worker_message){.kind = CAIRN_WORKER_STATE, .channel = index, .state = state},
            state);
    }
    cairn_buffer_free(&frames);
}

static double thread_cpu_seconds(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
}

static void encode_keyframe(uv_work_t *work)
{
    keyframe_job *job = work->data;
    const double cpu_before = thread_cpu_seconds();
    cairn_error error;
    if (!cairn_full_state_encode(job->captured, &job->frames, &job->encoded, &error)) {
        cairn_out_of_memory();
    }
    cairn_full_state_destroy(job->captured);
    job->cpu_seconds += thread_cpu_seconds() - cpu_before;
}

static void deliver_keyframe(keyframe_job *job)
{
    cairn_encoder_thread *hub = job->hub;
    hub_channel *channel = &hub->channels[job->channel];
    const double spacing =
        fmin(KEYFRAME_LONGEST_SPACING, fmax(job->cpu_seconds * KEYFRAME_TIME_DIVISOR,
                                            (double)job->frames.size / KEYFRAME_BYTES_PER_SECOND));
    const cairn_keyframe keyframe = {share(hub, &job->frames, job->encoded, job->time),
                                     ++channel->keyframes, job->next_state, spacing};
    channel->job = NULL;
    channel->keyframe_time = job->time;
    channel->next_keyframe_at = job->captured_at + spacing;
    hub->shared->counters.keyframes_encoded++;
    const cairn_worker_message message = {
        .kind = CAIRN_WORKER_KEYFRAME, .channel = job->channel, .keyframe = keyframe};
    broadcast(hub, &message, keyframe.state);
}

static void finish_keyframe(uv_work_t *work, int status)
{
    (void)status;
    keyframe_job *job = work->data;
    if (job->hub->channels[job->channel].job == job) {
        deliver_keyframe(job);
    }
    cairn_buffer_free(&job->frames);
    free(job);
}

static void begin_keyframe(cairn_encoder_thread *hub, uint32_t index)
{
    hub_channel *channel = &hub->channels[index];
    keyframe_job *job = channel->job = cairn_allocate(1, sizeof *job);
    *job = (keyframe_job){.work.data = job,
                          .hub = hub,
                          .channel = index,
                          .time = hub->time,
                          .next_state = channel->states,
                          .captured_at = cairn_monotonic_seconds()};
    const double cpu_before = thread_cpu_seconds();
    cairn_error error;
    if (!(job->captured = cairn_tier_capture_full(channel->tier, &error))) {
        cairn_out_of_memory();
    }
    job->cpu_seconds = thread_cpu_seconds() - cpu_before;
    uv_queue_work(cairn_loop_thread_loop(hub->thread), &job->work, encode_keyframe,
                  finish_keyframe);
}

static bool is_keyframe_due(const cairn_encoder_thread *hub, uint32_t index, double now)
{
    const hub_channel *channel = &hub->channels[index];
    const bool is_first = channel->next_keyframe_at == 0;
    return hub->shared->keyframes_wanted[index] > channel->keyframes && !channel->job &&
           now >= channel->next_keyframe_at && cairn_tier_can_join(channel->tier) &&
           (is_first || cairn_world_time_follows(hub->time, channel->keyframe_time));
}

static void begin_channel(cairn_encoder_thread *hub, uint32_t index, double now)
{
    const double rate = hub->rates.ladder.rates[index / CAIRN_ENCODING_COUNT];
    cairn_tier *tier = cairn_tier_create(hub->encoder, rate, index % CAIRN_ENCODING_COUNT, now);
    if (!tier) {
        cairn_out_of_memory();
    }
    hub->channels[index].tier = tier;
}

/* Every state goes out before any keyframe is begun, since capturing a large world takes a while.
 */
static void serve_channels(cairn_encoder_thread *hub)
{
    const double now = cairn_monotonic_seconds();
    const uint32_t count = hub->rates.ladder.count * CAIRN_ENCODING_COUNT;
    for (uint32_t index = 0; index < count; index++) {
        if (hub->shared->viewers[index] == 0) {
            end_channel(hub, index);
        } else if (hub->channels[index].tier) {
            advance_channel(hub, index, now);
        } else {
            begin_channel(hub, index, now);
        }
    }
    for (uint32_t index = 0; index < count; index++) {
        if (hub->channels[index].tier && is_keyframe_due(hub, index, now)) {
            begin_keyframe(hub, index);
        }
    }
}

static void describe(cairn_encoder_thread *hub, cairn_stream_description description)
{
    hub->described = description;
    if (hub->encoder) {
        cairn_encoder_set_format(hub->encoder, description.format);
    } else if (!(hub->encoder = cairn_encoder_create(description.format))) {
        cairn_out_of_memory();
    }
}

static void announce_new_rates(cairn_encoder_thread *hub)
{
    if (hub->rates.tick_rate == hub->described.format.tick_rate &&
        hub->rates.ladder.rates[0] == hub->described.send_rate) {
        return;
    }
    for (uint32_t index = 0; index < CAIRN_CHANNELS; index++) {
        end_channel(hub, index);
    }
    hub->rates.tick_rate = hub->described.format.tick_rate;
    hub->rates.ladder = cairn_rate_ladder_of(hub->described.send_rate);
    for (uint32_t tier = 0; tier < CAIRN_MAX_TIERS; tier++) {
        hub->shared->tier_rates[tier] = hub->rates.ladder.rates[tier];
    }
    broadcast(hub, &(cairn_worker_message){.kind = CAIRN_WORKER_RATES, .rates = hub->rates}, NULL);
}

static void encode(cairn_encoder_thread *hub, const cairn_changes *changes)
{
    const double started_at = cairn_monotonic_seconds();
    cairn_error error;
    if (!cairn_encoder_apply(hub->encoder, changes, &error)) {
        cairn_log_error(hub->shared->config.log, "cannot encode the world: %s", error.message);
        if (error.code == CAIRN_ERROR_NO_MEMORY) {
            cairn_out_of_memory();
        }
    }
    hub->time = (cairn_world_time){changes->epoch, changes->tick, changes->paused};
    if (changes->full) {
        announce_new_rates(hub);
    }
    serve_channels(hub);
    hub->shared->unencoded_changes--;
    cairn_duration_metric_add(&hub->shared->counters.encode_time,
                              cairn_monotonic_seconds() - started_at);
}

static void discard(void *context, cairn_queue_node *node)
{
    (void)context;
    cairn_changes_free(&((encoder_message *)node)->changes);
    free(node);
}

static void receive(void *context, cairn_queue_node *node)
{
    const encoder_message *received = (encoder_message *)node;
    if (received->is_description) {
        describe(context, received->description);
    } else {
        encode(context, &received->changes);
    }
    discard(context, node);
}

static void react(void *context)
{
    serve_channels(context);
}

/* By way of the mailbox, so that changes which are on their way go first. */
static void on_timer(uv_timer_t *timer)
{
    cairn_loop_thread_wake(timer->data);
}

cairn_encoder_thread *cairn_encoder_thread_create(cairn_service_shared *shared, cairn_error *error)
{
    static const cairn_loop_callbacks callbacks = {
        .name = "cairn-encode", .on_message = receive, .on_wake = react, .free_message = discard};
    cairn_encoder_thread *hub = cairn_allocate(1, sizeof *hub);
    hub->shared = shared;
    hub->thread = shared->hub = cairn_loop_thread_create(&callbacks, hub, error);
    if (!hub->thread) {
        free(hub);
        return NULL;
    }
    uv_timer_init(cairn_loop_thread_loop(hub->thread), &hub->timer);
    hub->timer.data = hub->thread;
    uv_timer_start(&hub->timer, on_timer, TIMER_MS, TIMER_MS);
    return hub;
}

void cairn_encoder_thread_destroy(cairn_encoder_thread *hub)
{
    if (hub) {
        cairn_loop_thread_destroy(hub->thread);
        cairn_encoder_destroy(hub->encoder);
        free(hub);
    }
}

void cairn_encoder_thread_describe(cairn_encoder_thread *hub, cairn_stream_description description)
{
    const encoder_message node = {.is_description = true, .description = description};
    cairn_loop_thread_post(hub->thread, cairn_duplicate(&node, sizeof node));
}

void cairn_encoder_thread_publish(cairn_encoder_thread *hub, cairn_changes *changes)
{
    const encoder_message node = {.changes = *changes};
    *changes = (cairn_changes){0};
    hub->shared->epoch = node.changes.epoch;
    hub->shared->tick = node.changes.tick;
    hub->shared->unencoded_changes++;
    cairn_loop_thread_post(hub->thread, cairn_duplicate(&node, sizeof node));
}
