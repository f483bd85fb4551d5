#include "proto/follower/follower.h"

#include <math.h>

enum {
    MAX_HANDSHAKE_MESSAGE = 64 * 1024, /* bytes; another protocol's greeting reads as far more */
    MAX_UNACKED_BYTES = 128 * 1024,    /* a heavy stream is acknowledged sooner than the interval */
    MAX_REDIRECTS = 4,   /* in a row; servers that disagree are then asked no faster than others */
    QUICK_ATTEMPTS = 20, /* about 7 s of them, which outlasts a takeover */
};

/* Seconds, for a world that is between servers. */
static const double QUICK_RETRY_STEP = 0.1;
static const double LONGEST_QUICK_RETRY = 0.5;
static const double FAILOVER_TIMEOUT = 3;
static const double PONG_TIMEOUT = 2;

void cairn_follower_begin(cairn_follower *follower, double now)
{
    const cairn_buffer *hello = &follower->config->hello;
    follower->phase = CAIRN_FOLLOWER_HANDSHAKE;
    follower->phase_began = follower->heard_at = now;
    follower->advice = CAIRN_FOLLOWER_NO_ADVICE;
    cairn_buffer_append(&follower->output, hello->data, hello->size);
}

static bool take_welcome(cairn_follower *follower, const cairn_message *message, double now,
                         cairn_error *error)
{
    if (!cairn_welcome_read(message, &follower->welcome, error)) {
        return false;
    }
    follower->phase = CAIRN_FOLLOWER_STREAMING;
    follower->phase_began = now;
    follower->header = (cairn_state_header){0};
    follower->owes_ack = follower->awaits_pong = false;
    follower->ack_due = follower->pinged_at = -INFINITY;
    follower->failures = 0;
    cairn_itinerary_take_welcome(&follower->itinerary, message);
    return true;
}

static bool take_pong(cairn_follower *follower, cairn_received *received, double now,
                      cairn_error *error)
{
    uint64_t stamp = 0;
    if (!cairn_stamp_read(&received->message, &stamp, error)) {
        return false;
    }
    if (follower->awaits_pong && stamp == follower->pings) {
        follower->awaits_pong = false;
        received->round_trip = now - follower->pinged_at;
    }
    return true;
}

static bool take_message(cairn_follower *follower, cairn_received *received, double now,
                         cairn_error *error)
{
    const cairn_message *message = &received->message;
    const bool is_welcome = message->type == CAIRN_MESSAGE_WELCOME;
    if (message->type != CAIRN_MESSAGE_UNKNOWN &&
        is_welcome == (follower->phase == CAIRN_FOLLOWER_STREAMING)) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "a %s came out of turn",
                          cairn_message_type_name(message->type));
    }
    follower->unacked_bytes += received->payload.size;
    switch (message->type) {
    case CAIRN_MESSAGE_WELCOME:
        return take_welcome(follower, message, now, error);
    case CAIRN_MESSAGE_PONG:
        return take_pong(follower, received, now, error);
    case CAIRN_MESSAGE_STATE:
        follower->owes_ack = true;
        return cairn_state_header_peek(message, &follower->header, error);
    default:
        return true;
    }
}

static void read_server_error(cairn_follower *follower, const cairn_message *message,
                              cairn_error *error)
{
    cairn_error_message_read(message, error);
    if (!cairn_value_is_string(cairn_value_find(&message->document.root, "code"),
                               cairn_error_code_name(error->code))) {
        error->code = CAIRN_ERROR_NONE;
    }
    if (cairn_itinerary_take_redirect(&follower->itinerary, message)) {
        follower->advice = CAIRN_FOLLOWER_TRY_ELSEWHERE;
    } else if (error->code == CAIRN_ERROR_UNAVAILABLE) {
        follower->advice = CAIRN_FOLLOWER_TRY_LATER;
    }
}

cairn_follower_status cairn_follower_receive(cairn_follower *follower, cairn_bytes *input,
                                             double now, cairn_received *received,
                                             cairn_error *error)
{
    const cairn_document_limits limits = follower->config->limits;
    const size_t max_size =
        follower->phase == CAIRN_FOLLOWER_STREAMING ? limits.max_size : MAX_HANDSHAKE_MESSAGE;
    if (input->size > 0) {
        follower->heard_at = now;
    }
    const cairn_frame_status status =
        cairn_frame_next(&follower->frames, input, max_size, &received->payload, error);
    if (status == CAIRN_FRAME_WAITING) {
        return CAIRN_FOLLOWER_WAITING;
    }
    if (status == CAIRN_FRAME_FAILED ||
        !cairn_message_parse(received->payload, limits, &received->message, error)) {
        return CAIRN_FOLLOWER_BAD_STREAM;
    }
    received->round_trip = NAN;
    const bool is_error = received->message.type == CAIRN_MESSAGE_ERROR;
    if (is_error) {
        read_server_error(follower, &received->message, error);
    } else if (take_message(follower, received, now, error)) {
        return CAIRN_FOLLOWER_MESSAGE;
    }
    cairn_message_free(&received->message);
    return is_error ? CAIRN_FOLLOWER_SERVER_ERROR : CAIRN_FOLLOWER_BAD_STREAM;
}

/* A part of a state is acknowledged at once, since the server may hold back the next until then. */
static void acknowledge(cairn_follower *follower, double now)
{
    const double interval = follower->config->ack_interval;
    const bool is_due = now >= follower->ack_due;
    if (!follower->owes_ack ||
        !(is_due || follower->header.more || follower->unacked_bytes >= MAX_UNACKED_BYTES)) {
        return;
    }
    cairn_ack_write(&follower->output, follower->header.seq);
    follower->owes_ack = false;
    follower->unacked_bytes = 0;
    if (is_due) { /* a late tick does not lower the rate, and a long gap brings no burst */
        follower->ack_due = fmax(follower->ack_due + interval, now + interval / 2);
    }
}

static void ping(cairn_follower *follower, double now)
{
    const double interval = follower->config->ping_interval;
    if (interval > 0 && follower->welcome.features & CAIRN_FEATURE_PING && !follower->awaits_pong &&
        now - follower->pinged_at >= interval) {
        cairn_ping_write(&follower->output, ++follower->pings);
        follower->awaits_pong = true;
        follower->pinged_at = now;
    }
}

/* A machine that is frozen or gone closes no connection, and its world is elsewhere long before the
 * usual timeout. A player cannot wait for that, since its avatar does not. */
double cairn_follower_timeout(const cairn_follower *follower)
{
    const cairn_follower_config *config = follower->config;
    const bool knows_others = follower->itinerary.known_count > 1;
    double limit = INFINITY;
    if (follower->phase == CAIRN_FOLLOWER_HANDSHAKE) {
        const bool has_choice = knows_others || !cairn_itinerary_is_at_given(&follower->itinerary);
        const bool tries_again = config->longest_retry > 0 && follower->failures < QUICK_ATTEMPTS;
        limit = has_choice && tries_again ? FAILOVER_TIMEOUT : INFINITY;
    } else if (knows_others && follower->awaits_pong && follower->welcome.role == CAIRN_ROLE_PLAY) {
        limit = fmax(FAILOVER_TIMEOUT, follower->pinged_at + PONG_TIMEOUT - follower->heard_at);
    }
    return fmin(config->timeout, limit);
}

bool cairn_follower_tick(cairn_follower *follower, double now)
{
    if (follower->phase == CAIRN_FOLLOWER_STREAMING &&
        follower->output.size <= CAIRN_FOLLOWER_MAX_OUTPUT) {
        acknowledge(follower, now);
        ping(follower, now);
    }
    return follower->phase == CAIRN_FOLLOWER_IDLE ||
           now - follower->heard_at <= cairn_follower_timeout(follower);
}

/* Exponential backoff with "equal jitter" (Brooker, "Exponential Backoff And Jitter", 2015), so
 * that clients that were dropped together come back apart:
 *     ceiling = min(first * 2^n, longest),  wait = uniform(ceiling / 2, ceiling)
 * After an attempt that got no welcome, the wait counts from its start: one that timed out has
 * waited already. While a world may be between servers, the ceiling starts low and grows slowly. */
static void back_off(cairn_follower *follower, double now)
{
    const cairn_follower_config *config = follower->config;
    const bool was_welcomed = follower->phase == CAIRN_FOLLOWER_STREAMING;
    const bool was_stable = was_welcomed && now - follower->phase_began >= config->stable_after;
    const double doubled = was_stable ? 0 : 2 * follower->retry_ceiling;
    const bool is_quick =
        follower->failures < QUICK_ATTEMPTS &&
        (follower->advice != CAIRN_FOLLOWER_NO_ADVICE || follower->itinerary.known_count > 0 ||
         !cairn_itinerary_is_at_given(&follower->itinerary));
    const double ceiling =
        is_quick ? fmin(QUICK_RETRY_STEP * (follower->failures + 1), LONGEST_QUICK_RETRY)
                 : fmin(fmax(doubled, config->first_retry), config->longest_retry);
    follower->retry_ceiling = ceiling;
    follower->retry_at = (was_welcomed ? now : follower->phase_began) +
                         cairn_random_between(&follower->jitter, ceiling / 2, ceiling);
    follower->failures += !was_welcomed;
}

void cairn_follower_end(cairn_follower *follower, double now)
{
    if (follower->phase == CAIRN_FOLLOWER_IDLE) {
        return;
    }
    if (follower->advice == CAIRN_FOLLOWER_TRY_ELSEWHERE &&
        follower->itinerary.redirects <= MAX_REDIRECTS) {
        follower->retry_at = now;
    } else {
        back_off(follower, now);
        cairn_itinerary_move_on(&follower->itinerary, follower->advice == CAIRN_FOLLOWER_TRY_LATER);
    }
    follower->phase = CAIRN_FOLLOWER_IDLE;
    cairn_frame_reader_free(&follower->frames);
    cairn_buffer_free(&follower->output);
}
