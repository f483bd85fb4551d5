#include "server/net/hub.h"

#include "common/clock.h"
#include "server/net/io/mail.h"

enum {
    TIMER_MS = 20, /* keeps the tiers going when no changes come */
    /* Keyframes are spaced so that a stream of joiners takes no more than this share of the time,
     * nor this many bytes of new memory a second. Joiners in between share the last one. */
    KEYFRAME_TIME_DIVISOR = 10,
    KEYFRAME_BYTES_PER_SECOND = 8 * 1024 * 1024,
    KEYFRAME_LONGEST_SPACING = 2, /* seconds */
};

typedef struct hub_letter {
    cairn_letter letter;
    bool is_description;
    cairn_stream_description description;
    cairn_changes changes;
} hub_letter;

typedef struct hub_channel {
    cairn_tier *tier; /* NULL while nobody watches */
    uint64_t states, keyframes;
    cairn_moment keyframe_moment; /* of this tier's last one */
    double next_keyframe_at;
} hub_channel;

struct cairn_hub {
    cairn_commons *commons;
    cairn_actor *actor;
    uv_timer_t timer;
    cairn_encoder *encoder; /* NULL until the stream is described */
    cairn_stream_description described;
    cairn_rates rates; /* as the workers know them */
    cairn_moment moment;
    hub_channel channels[CAIRN_CHANNELS];
};

/* Each worker gets a hold of its own on `state`, which may be NULL. */
static void broadcast(const cairn_hub *hub, const cairn_mail *mail, cairn_shared_state *state)
{
    for (uint32_t i = 0; i < hub->commons->config.settings.io_threads; i++) {
        if (state) {
            cairn_shared_state_hold(state);
        }
        cairn_mail_post(hub->commons->workers[i], mail);
    }
    cairn_shared_state_release(state);
}

static cairn_shared_state *share(const cairn_hub *hub, cairn_buffer *frames,
                                 cairn_encoded_state encoded)
{
    cairn_moment moment = hub->moment;
    moment.tick = encoded.tick;
    return cairn_shared_state_create(frames, encoded, moment, &hub->commons->state_bytes);
}

static void end_channel(cairn_hub *hub, uint32_t index)
{
    hub_channel *channel = &hub->channels[index];
    if (channel->tier) {
        cairn_tier_destroy(channel->tier);
        *channel = (hub_channel){.states = channel->states, .keyframes = channel->keyframes};
        broadcast(hub, &(cairn_mail){.kind = CAIRN_MAIL_CHANNEL_ENDED, .channel = index}, NULL);
    }
}

static void advance_channel(cairn_hub *hub, uint32_t index, double now)
{
    hub_channel *channel = &hub->channels[index];
    cairn_buffer frames = {0};
    cairn_encoded_state encoded;
    cairn_error error;
    if (!cairn_tier_advance(channel->tier, now, &frames, &encoded, &error)) {
        cairn_out_of_memory();
    }
    if (encoded.parts > 0) {
        cairn_shared_state *state = share(hub, &frames, encoded);
        channel->states++;
        hub->commons->counters.states_encoded++;
        broadcast(hub, &(cairn_mail){.kind = CAIRN_MAIL_STATE, .channel = index, .state = state},
                  state);
    }
    cairn_buffer_free(&frames);
}

static void make_keyframe(cairn_hub *hub, uint32_t index)
{
    hub_channel *channel = &hub->channels[index];
    const double started_at = cairn_monotonic_seconds();
    cairn_buffer frames = {0};
    cairn_encoded_state encoded;
    cairn_error error;
    if (!cairn_tier_encode_full(channel->tier, &frames, &encoded, &error)) {
        cairn_out_of_memory();
    }
    const double spacing = fmin(KEYFRAME_LONGEST_SPACING,
                                fmax((cairn_monotonic_seconds() - started_at) * KEYFRAME_TIME_DIVISOR,
                                     (double)frames.size / KEYFRAME_BYTES_PER_SECOND));
    const cairn_keyframe keyframe = {share(hub, &frames, encoded), ++channel->keyframes,
                                     channel->states, spacing};
    channel->keyframe_moment = keyframe.state->moment;
    channel->next_keyframe_at = started_at + spacing;
    hub->commons->counters.keyframes_encoded++;
    broadcast(hub,
              &(cairn_mail){.kind = CAIRN_MAIL_KEYFRAME, .channel = index, .keyframe = keyframe},
              keyframe.state);
}

static bool is_keyframe_due(const cairn_hub *hub, uint32_t index, double now)
{
    const hub_channel *channel = &hub->channels[index];
    const bool is_first = channel->next_keyframe_at == 0;
    return hub->commons->keyframes_wanted[index] > channel->keyframes &&
           now >= channel->next_keyframe_at && cairn_tier_can_join(channel->tier) &&
           (is_first || cairn_moment_follows(hub->moment, channel->keyframe_moment));
}

static void begin_channel(cairn_hub *hub, uint32_t index, double now)
{
    const double rate = hub->rates.ladder.rates[index / CAIRN_ENCODING_COUNT];
    cairn_tier *tier = cairn_tier_create(hub->encoder, rate, index % CAIRN_ENCODING_COUNT, now);
    if (!tier) {
        cairn_out_of_memory();
    }
    hub->channels[index].tier = tier;
}

/* Every state goes out before any keyframe is begun, since a keyframe may take long. */
static void serve_channels(cairn_hub *hub)
{
    const double now = cairn_monotonic_seconds();
    const uint32_t count = hub->rates.ladder.count * CAIRN_ENCODING_COUNT;
    for (uint32_t index = 0; index < count; index++) {
        if (hub->commons->viewers[index] == 0) {
            end_channel(hub, index);
        } else if (hub->channels[index].tier) {
            advance_channel(hub, index, now);
        } else {
            begin_channel(hub, index, now);
        }
    }
    for (uint32_t index = 0; index < count; index++) {
        if (hub->channels[index].tier && is_keyframe_due(hub, index, now)) {
            make_keyframe(hub, index);
        }
    }
}

static void describe(cairn_hub *hub, cairn_stream_description description)
{
    hub->described = description;
    if (hub->encoder) {
        cairn_encoder_set_format(hub->encoder, description.format);
    } else if (!(hub->encoder = cairn_encoder_create(description.format))) {
        cairn_out_of_memory();
    }
}

static void announce_new_rates(cairn_hub *hub)
{
    if (hub->rates.tick_rate == hub->described.format.tick_rate &&
        hub->rates.ladder.rates[0] == hub->described.send_rate) {
        return;
    }
    for (uint32_t index = 0; index < CAIRN_CHANNELS; index++) {
        end_channel(hub, index);
    }
    hub->rates.tick_rate = hub->described.format.tick_rate;
    hub->rates.ladder = cairn_ladder_of(hub->described.send_rate);
    for (uint32_t tier = 0; tier < CAIRN_MAX_TIERS; tier++) {
        hub->commons->tier_rates[tier] = hub->rates.ladder.rates[tier];
    }
    broadcast(hub, &(cairn_mail){.kind = CAIRN_MAIL_RATES, .rates = hub->rates}, NULL);
}

static void encode(cairn_hub *hub, const cairn_changes *changes)
{
    const double started_at = cairn_monotonic_seconds();
    cairn_error error;
    if (!cairn_encoder_apply(hub->encoder, changes, &error)) {
        cairn_log_error(hub->commons->config.log, "cannot encode the world: %s", error.message);
        if (error.code == CAIRN_ERROR_NO_MEMORY) {
            cairn_out_of_memory();
        }
    }
    hub->moment = (cairn_moment){changes->epoch, changes->tick, changes->paused};
    if (changes->full) {
        announce_new_rates(hub);
    }
    serve_channels(hub);
    hub->commons->unencoded_changes--;
    cairn_duration_metric_add(&hub->commons->counters.encode_time,
                              cairn_monotonic_seconds() - started_at);
}

static void discard(void *context, cairn_letter *letter)
{
    (void)context;
    cairn_changes_free(&((hub_letter *)letter)->changes);
    free(letter);
}

static void receive(void *context, cairn_letter *letter)
{
    const hub_letter *received = (hub_letter *)letter;
    if (received->is_description) {
        describe(context, received->description);
    } else {
        encode(context, &received->changes);
    }
    discard(context, letter);
}

static void react(void *context)
{
    serve_channels(context);
}

/* By way of the mailbox, so that changes which are on their way go first. */
static void on_timer(uv_timer_t *timer)
{
    cairn_actor_wake(timer->data);
}

cairn_hub *cairn_hub_create(cairn_commons *commons, cairn_error *error)
{
    static const cairn_actor_role role = {
        .name = "cairn-hub", .receive = receive, .react = react, .discard = discard};
    cairn_hub *hub = cairn_allocate(1, sizeof *hub);
    hub->commons = commons;
    hub->actor = commons->hub = cairn_actor_create(&role, hub, error);
    if (!hub->actor) {
        free(hub);
        return NULL;
    }
    uv_timer_init(cairn_actor_loop(hub->actor), &hub->timer);
    hub->timer.data = hub->actor;
    uv_timer_start(&hub->timer, on_timer, TIMER_MS, TIMER_MS);
    return hub;
}

void cairn_hub_destroy(cairn_hub *hub)
{
    if (hub) {
        cairn_actor_destroy(hub->actor);
        cairn_encoder_destroy(hub->encoder);
        free(hub);
    }
}

void cairn_hub_describe(cairn_hub *hub, cairn_stream_description description)
{
    const hub_letter letter = {.is_description = true, .description = description};
    cairn_actor_post(hub->actor, cairn_duplicate(&letter, sizeof letter));
}

void cairn_hub_publish(cairn_hub *hub, cairn_changes *changes)
{
    const hub_letter letter = {.changes = *changes};
    *changes = (cairn_changes){0};
    hub->commons->epoch = letter.changes.epoch;
    hub->commons->unencoded_changes++;
    cairn_actor_post(hub->actor, cairn_duplicate(&letter, sizeof letter));
}
