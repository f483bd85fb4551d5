#include "client/lib/messages/receiver.h"

#include <inttypes.h>

/* Hz. Far outside any real setting, and they keep every time and interval finite. */
#define MIN_RATE 1e-3
#define MAX_RATE 1e6

/* A double holds every tick up to here. */
#define MAX_TICK (UINT64_C(1) << 53)

cairn_playout_rates cairn_stream_position_rates(const cairn_stream_position *position)
{
    const cairn_state_header *header = &position->header;
    return (cairn_playout_rates){header->format.tick_rate > 0 ? header->format.tick_rate
                                                              : position->welcome.tick_rate,
                                 header->rate > 0 ? header->rate : position->welcome.rate};
}

static bool check_rates(const cairn_stream_position *position, cairn_error *error)
{
    const cairn_playout_rates rates = cairn_stream_position_rates(position);
    return (fmin(rates.ticks, rates.states) >= MIN_RATE &&
            fmax(rates.ticks, rates.states) <= MAX_RATE) ||
           cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "%g ticks and %g states a second are absurd",
                      rates.ticks, rates.states);
}

static bool check_welcomed(const cairn_stream_position *position, cairn_error *error)
{
    return position->welcome.version > 0 ||
           cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "the stream does not begin with a welcome");
}

bool cairn_stream_position_welcome(cairn_stream_position *position, const cairn_message *message,
                                   cairn_error *error)
{
    cairn_stream_position next = {0};
    if (!cairn_welcome_read(message, &next.welcome, error) || !check_rates(&next, error)) {
        return false;
    }
    next.header.epoch = next.welcome.epoch;
    *position = next;
    return true;
}

bool cairn_stream_position_state(cairn_stream_position *position, const cairn_message *message,
                                 cairn_error *error)
{
    cairn_stream_position next = *position;
    if (!check_welcomed(position, error) ||
        !cairn_state_header_read(message, &next.header, error) || !check_rates(&next, error)) {
        return false;
    }
    if (next.header.tick > MAX_TICK) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "tick %" PRIu64 " is absurd",
                          next.header.tick);
    }
    if (!position->has_state && !position->header.more && !next.header.full) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "the first state is not full");
    }
    next.has_state |= !next.header.more;
    *position = next;
    return true;
}

bool cairn_receiver_init(cairn_receiver *receiver, size_t memory_limit, bool keep_bodies)
{
    const cairn_budget budget = cairn_budget_of(memory_limit);
    *receiver = (cairn_receiver){
        .budget = budget,
        .decoder = keep_bodies ? cairn_decoder_create(budget.decoder) : NULL,
        .playout.timeline.budget = budget,
        .events = {{.limit = budget.events}, {.limit = budget.events}},
        .queue_count = 1,
    };
    return receiver->decoder || !keep_bodies;
}

static bool take_welcome(cairn_receiver *receiver, const cairn_message *message,
                         cairn_bytes payload, cairn_error *error)
{
    if (!cairn_stream_position_welcome(&receiver->position, message, error)) {
        return false;
    }
    cairn_timeline *timeline = &receiver->playout.timeline;
    timeline->interrupted = true;
    if (!timeline->timebase.started) {
        timeline->timebase.tick_rate = receiver->position.welcome.tick_rate; /* for early events */
    }
    cairn_buffer_clear(&receiver->welcome);
    cairn_buffer_append(&receiver->welcome, payload.data, payload.size);
    return !receiver->welcome.failed || cairn_fail(error, CAIRN_ERROR_NO_MEMORY, "out of memory");
}

static bool decode_state(cairn_receiver *receiver, const cairn_message *message,
                         cairn_arrival arrival, cairn_error *error)
{
    cairn_decoded_state state;
    if (!cairn_decoder_read(receiver->decoder, message, &state, error)) {
        return false;
    }
    if (state.hash == CAIRN_HASH_MISMATCH) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "the world at tick %" PRIu64 " does not match its hash",
                          state.header.tick);
    }
    return !state.changes ||
           cairn_playout_add(&receiver->playout, state.changes,
                             cairn_stream_position_rates(&receiver->position), arrival, error);
}

/* `follows` is false for the first state of a connection, whose dropped time is from before it. */
static void count_state(cairn_receiver *receiver, bool follows)
{
    const cairn_state_header *header = &receiver->position.header;
    if (follows && header->dropped_seconds > receiver->dropped_total) {
        receiver->stalls++;
        receiver->dropped_seconds += header->dropped_seconds - receiver->dropped_total;
    }
    receiver->dropped_total = header->dropped_seconds;
    receiver->restarts += receiver->states > 0 && header->epoch != receiver->epoch;
    receiver->epoch = header->epoch;
    receiver->states++;
}

static bool take_state(cairn_receiver *receiver, const cairn_message *message,
                       cairn_arrival arrival, cairn_error *error)
{
    const bool follows = receiver->position.has_state;
    if (!cairn_stream_position_state(&receiver->position, message, error) ||
        (receiver->decoder && !decode_state(receiver, message, arrival, error))) {
        return false;
    }
    if (!receiver->position.header.more) {
        count_state(receiver, follows);
    }
    return true;
}

static bool take_events(cairn_receiver *receiver, const cairn_message *message, cairn_bytes payload,
                        cairn_error *error)
{
    cairn_events_message events;
    if (!check_welcomed(&receiver->position, error) ||
        !cairn_events_message_read(message, &events, error)) {
        return false;
    }
    for (uint32_t i = 0; i < receiver->queue_count; i++) {
        cairn_event_queue_add(&receiver->events[i], payload, &receiver->playout.timeline.timebase);
    }
    return true;
}

bool cairn_receiver_take(cairn_receiver *receiver, const cairn_message *message,
                         cairn_bytes payload, cairn_arrival arrival, cairn_error *error)
{
    switch (message->type) {
    case CAIRN_MESSAGE_WELCOME:
        return take_welcome(receiver, message, payload, error);
    case CAIRN_MESSAGE_STATE:
        return take_state(receiver, message, arrival, error);
    case CAIRN_MESSAGE_EVENTS:
        return take_events(receiver, message, payload, error);
    default:
        return true;
    }
}

void cairn_receiver_free(cairn_receiver *receiver)
{
    cairn_decoder_destroy(receiver->decoder);
    cairn_buffer_free(&receiver->welcome);
    cairn_playout_free(&receiver->playout);
    for (uint32_t i = 0; i < receiver->queue_count; i++) {
        cairn_event_queue_free(&receiver->events[i]);
    }
}
