#include "client/load/swarm/viewer.h"

#include "client/load/swarm/commander.h"
#include "client/load/swarm/probe.h"
#include "common/os/clock.h"

#include <math.h>

/* Seconds between acknowledgements: the two a second that the protocol asks for. */
#define ACK_PERIOD 0.5
/* Seconds by which a state may trail its interval, or a resting world's one second, before the
 * client counts as starved. */
#define SILENCE_MARGIN 0.5

static bool is_probe(const cairn_load_viewer *viewer)
{
    return viewer == viewer->swarm->viewers;
}

static void send_outgoing(cairn_load_viewer *viewer)
{
    cairn_buffer *outgoing = &viewer->swarm->outgoing;
    if (outgoing->failed) {
        cairn_out_of_memory();
    }
    cairn_load_link_send(&viewer->link, cairn_buffer_bytes(outgoing));
    cairn_buffer_clear(outgoing);
}

static void acknowledge(cairn_load_viewer *viewer)
{
    viewer->acked_seq = viewer->part_header.seq;
    cairn_ack_write(&viewer->swarm->outgoing, viewer->acked_seq);
    send_outgoing(viewer);
}

static void acknowledge_if_due(cairn_load_viewer *viewer, double now)
{
    if (now >= viewer->ack_due && viewer->part_header.seq != viewer->acked_seq) {
        viewer->ack_due = fmax(viewer->ack_due + ACK_PERIOD, now + ACK_PERIOD / 2);
        acknowledge(viewer);
    }
}

void cairn_load_viewer_command(cairn_load_viewer *viewer, cairn_load_purpose purpose,
                               cairn_bytes command)
{
    const uint64_t request = cairn_load_request(purpose, cairn_monotonic_seconds());
    cairn_command_message_write(&viewer->swarm->outgoing, request, command);
    send_outgoing(viewer);
}

/* ---- Coming and going ---- */

void cairn_load_viewer_connect(cairn_load_viewer *viewer, double now)
{
    if (viewer->part.verifies && !viewer->decoder) {
        viewer->decoder = cairn_decoder_create(CAIRN_DEFAULT_DECODER_LIMITS);
        if (!viewer->decoder) {
            cairn_out_of_memory();
        }
    }
    *viewer = (cairn_load_viewer){.swarm = viewer->swarm,
                                  .part = viewer->part,
                                  .has_ever_joined = viewer->has_ever_joined,
                                  .decoder = viewer->decoder,
                                  .opened_at = cairn_monotonic_seconds()};
    cairn_load_link_open(&viewer->link, &viewer->swarm->network, viewer, now);
}

void cairn_load_viewer_on_open(cairn_load_link *link)
{
    cairn_load_viewer *viewer = link->owner;
    const cairn_load_settings *settings = viewer->swarm->settings;
    const cairn_hello hello = {.version = CAIRN_PROTOCOL_VERSION,
                               .encoding = settings->encoding,
                               .rate = settings->rate,
                               .token = {settings->token.text, settings->token.size}};
    cairn_hello_write(&viewer->swarm->outgoing, &hello);
    send_outgoing(viewer);
}

static void leave(cairn_load_viewer *viewer)
{
    cairn_load_link_close(&viewer->link);
    viewer->swarm->present -= viewer->joined;
    viewer->joined = false;
}

void cairn_load_viewer_on_lost(cairn_load_link *link, const char *cause)
{
    cairn_load_viewer *viewer = link->owner;
    cairn_load_swarm *swarm = viewer->swarm;
    if (viewer->joined) {
        swarm->tally->dropped++;
    } else {
        swarm->tally->failed++;
        swarm->settled += !viewer->has_ever_joined;
    }
    cairn_load_tally_cause(swarm->tally, cause);
    leave(viewer);
}

static void join(cairn_load_viewer *viewer, double now)
{
    cairn_load_swarm *swarm = viewer->swarm;
    cairn_histogram_add(&swarm->tally->join, 1e3 * (now - viewer->opened_at));
    if (viewer->has_ever_joined) {
        swarm->window->rejoins++;
    } else {
        swarm->tally->connected++;
        swarm->tally->steady_connected += viewer->part.role == CAIRN_LOAD_STEADY;
        swarm->settled++;
    }
    swarm->present++;
    viewer->joined = viewer->has_ever_joined = true;
    viewer->ack_due = now + cairn_random_between(&swarm->random, 0, ACK_PERIOD);
    viewer->leaves_at =
        now + swarm->settings->reconnect_every * cairn_random_between(&swarm->random, 0.5, 1.5);
    viewer->link.rationed =
        viewer->part.role == CAIRN_LOAD_SLOW || viewer->part.role == CAIRN_LOAD_STOPPED;
}

/* ---- Reading ---- */

static cairn_load_moment moment_of(const cairn_state_header *header)
{
    return (cairn_load_moment){header->epoch, header->tick, header->dropped_seconds,
                               header->paused};
}

static void measure_state(cairn_load_viewer *viewer, double now)
{
    cairn_load_swarm *swarm = viewer->swarm;
    cairn_load_window *window = swarm->window;
    const cairn_state_header *header = &viewer->part_header;
    const cairn_load_stride stride = cairn_load_stride_between(
        &viewer->state_header, header, swarm->welcome.tick_rate, swarm->welcome.rate);
    window->traffic[viewer->part.role].catch_ups += stride.caught_up;
    if (viewer->part.role != CAIRN_LOAD_STEADY) {
        return;
    }
    window->missed += stride.missed;
    if (stride.moving) {
        cairn_histogram_add(&window->gap, 1e3 * (now - viewer->state_at));
    }
    cairn_histogram_add(&window->age, 1e3 * cairn_load_schedule_age(&swarm->probe.schedule,
                                                                    moment_of(header), now));
}

static void finish_state(cairn_load_viewer *viewer, double now)
{
    viewer->swarm->window->traffic[viewer->part.role].frames++;
    if (is_probe(viewer)) {
        cairn_load_probe_see_state(viewer->swarm, moment_of(&viewer->part_header), now);
    }
    if (viewer->joined) {
        measure_state(viewer, now);
    } else {
        join(viewer, now);
    }
    viewer->state_header = viewer->part_header;
    viewer->state_at = now;
}

static bool verify(cairn_load_viewer *viewer, const cairn_message *message, cairn_error *error)
{
    cairn_decoded_state state;
    if (!cairn_decoder_read(viewer->decoder, message, &state, error)) {
        return false;
    }
    viewer->swarm->tally->verified += state.hash != CAIRN_HASH_ABSENT;
    viewer->swarm->tally->mismatches += state.hash == CAIRN_HASH_MISMATCH;
    viewer->part_header = state.header;
    return true;
}

static bool read_state(cairn_load_viewer *viewer, const cairn_message *message, double now,
                       cairn_error *error)
{
    cairn_state_header *header = &viewer->part_header;
    const bool continues_full = header->more && header->full;
    if (viewer->decoder ? !verify(viewer, message, error)
                        : !cairn_state_header_peek(message, header, error)) {
        cairn_error_prefix(error, "a state could not be read: ");
        return false;
    }
    header->full = header->full || continues_full;
    if (header->more) {
        acknowledge(viewer); /* the next parts may be waiting for it */
    } else {
        finish_state(viewer, now);
        /* Under load the visits come late, and the server would skip a client that is reading. */
        acknowledge_if_due(viewer, now);
    }
    return true;
}

static bool read_welcome(cairn_load_viewer *viewer, const cairn_message *message, double now,
                         cairn_error *error)
{
    cairn_welcome welcome;
    if (!cairn_welcome_read(message, &welcome, error)) {
        return false;
    }
    viewer->welcomed = true;
    viewer->client = welcome.client;
    if (is_probe(viewer)) {
        viewer->swarm->welcome = welcome;
        viewer->swarm->probe.schedule.tick_rate = welcome.tick_rate;
        cairn_load_schedule_see_round_trip(&viewer->swarm->probe.schedule, now - viewer->opened_at);
    }
    return true;
}

/* The probe's replies are this program's overhead, not part of the load: `is_traffic` is cleared.
 */
static bool read_reply(cairn_load_viewer *viewer, const cairn_message *message, double now,
                       bool *is_traffic, cairn_error *error)
{
    cairn_reply reply;
    if (!cairn_reply_read(message, &reply, error)) {
        return false;
    }
    if (cairn_load_request_purpose(reply.request) == CAIRN_LOAD_FOR_COMMANDER) {
        cairn_load_commander_see_reply(viewer, &reply, now);
    } else if (is_probe(viewer)) {
        cairn_load_probe_see_reply(viewer->swarm, &reply, now);
        *is_traffic = false;
    }
    return true;
}

static bool read_message(cairn_load_viewer *viewer, const cairn_message *message, double now,
                         bool *is_traffic, cairn_error *error)
{
    switch (message->type) {
    case CAIRN_MESSAGE_WELCOME:
        return read_welcome(viewer, message, now, error);
    case CAIRN_MESSAGE_STATE:
        return viewer->welcomed
                   ? read_state(viewer, message, now, error)
                   : cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "a state came before the welcome");
    case CAIRN_MESSAGE_REPLY:
        return read_reply(viewer, message, now, is_traffic, error);
    case CAIRN_MESSAGE_ERROR:
        cairn_error_message_read(message, error);
        cairn_error_prefix(error, "the server said: ");
        return false;
    default:
        return true;
    }
}

void cairn_load_viewer_on_message(cairn_load_link *link, cairn_bytes payload, double now)
{
    cairn_load_viewer *viewer = link->owner;
    cairn_message message;
    cairn_error error;
    if (!cairn_message_parse(payload, CAIRN_SERVER_MESSAGE_LIMITS, &message, &error)) {
        cairn_error_prefix(&error, "it does not speak Cairn's protocol: ");
        cairn_load_viewer_on_lost(link, error.message);
        return;
    }
    bool is_traffic = true;
    if (!read_message(viewer, &message, now, &is_traffic, &error)) {
        cairn_load_viewer_on_lost(link, error.message);
    } else if (is_traffic) {
        viewer->swarm->window->traffic[viewer->part.role].bytes +=
            CAIRN_FRAME_HEADER_SIZE + payload.size;
    }
    cairn_message_free(&message);
}

void cairn_load_viewer_count_silence(cairn_load_viewer *viewer, double now)
{
    cairn_load_swarm *swarm = viewer->swarm;
    const double silence = now - viewer->state_at;
    if (viewer->joined && viewer->part.role == CAIRN_LOAD_STEADY &&
        silence > fmax(1, 1 / swarm->welcome.rate) + SILENCE_MARGIN) {
        cairn_histogram_add(&swarm->window->gap, 1e3 * silence);
        swarm->window->missed += (uint64_t)(silence * swarm->welcome.rate);
    }
}

/* ---- Visits ---- */

static void read_slowly(cairn_load_viewer *viewer, double now)
{
    const cairn_load_swarm *swarm = viewer->swarm;
    const double rate =
        swarm->settings->slow_rate > 0 ? swarm->settings->slow_rate : swarm->welcome.rate / 3;
    viewer->ration += rate * CAIRN_LOAD_VISIT_PERIOD;
    const uint32_t states = (uint32_t)viewer->ration;
    viewer->ration -= states;
    if (states > 0) {
        cairn_load_link_allow(&viewer->link, states, now);
    }
}

/* False if the viewer has nothing more to do on this visit. */
static bool play_role(cairn_load_viewer *viewer, double now)
{
    switch (viewer->part.role) {
    case CAIRN_LOAD_SLOW:
        read_slowly(viewer, now);
        break;
    case CAIRN_LOAD_STOPPED:
        if (now >= viewer->ack_due) {
            viewer->ack_due = now + ACK_PERIOD;
            if (cairn_load_link_peer_has_closed(&viewer->link)) {
                viewer->swarm->tally->evicted++;
                leave(viewer);
            }
        }
        return false;
    case CAIRN_LOAD_RECONNECTING:
        if (now >= viewer->leaves_at) {
            viewer->will_return = true;
            leave(viewer);
        }
        break;
    default:
        break;
    }
    return viewer->joined;
}

static bool has_timed_out(const cairn_load_viewer *viewer, double now)
{
    const cairn_load_link *link = &viewer->link;
    const bool is_listening = !link->rationed || link->ration > 0;
    const double heard_at = fmax(link->heard_at, viewer->swarm->awake_since);
    return is_listening && now - heard_at > viewer->swarm->settings->timeout;
}

void cairn_load_viewer_visit(cairn_load_viewer *viewer, double now)
{
    cairn_load_link *link = &viewer->link;
    if (link->state == CAIRN_LOAD_LINK_CLOSED && viewer->will_return) {
        cairn_load_viewer_connect(viewer, now);
    }
    if (link->state == CAIRN_LOAD_LINK_CLOSED || link->state == CAIRN_LOAD_LINK_CLOSING ||
        (viewer->joined && !play_role(viewer, now))) {
        return;
    }
    if (has_timed_out(viewer, now)) {
        cairn_error cause;
        cairn_error_set(&cause, CAIRN_ERROR_IO, "%s for %g s (--timeout)",
                        link->state == CAIRN_LOAD_LINK_OPEN ? "the server sent nothing"
                                                            : "the connection was not accepted",
                        viewer->swarm->settings->timeout);
        cairn_load_viewer_on_lost(link, cause.message);
    } else if (link->unsent.size > 0) {
        cairn_load_link_send(link, (cairn_bytes){0});
    } else {
        acknowledge_if_due(viewer, now);
    }
}
