#include "client/load/swarm/viewer.h"

#include "client/load/swarm/commander.h"
#include "client/load/swarm/probe.h"
#include "client/load/swarm/request.h"

#include <math.h>

/* Seconds by which a state may trail its interval, or a resting world's one second, before the
 * client counts as starved. */
#define SILENCE_MARGIN 0.5

static bool is_probe(const cairn_load_viewer *viewer)
{
    return viewer == viewer->swarm->viewers;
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
    viewer->check_due = viewer->link.follower.ack_due =
        now + cairn_random_between(&swarm->random, 0, CAIRN_LOAD_ACK_PERIOD);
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
    return true;
}

static bool read_state(cairn_load_viewer *viewer, const cairn_message *message, double now,
                       cairn_error *error)
{
    cairn_state_header *header = &viewer->part_header;
    const bool continues_full = header->more && header->full;
    if (viewer->decoder && !verify(viewer, message, error)) {
        cairn_error_prefix(error, "a state could not be read: ");
        return false;
    }
    *header = viewer->link.follower.header;
    header->full = header->full || continues_full;
    if (!header->more) {
        finish_state(viewer, now);
    }
    return true;
}

static void note_first_welcome(cairn_load_viewer *viewer, double now)
{
    cairn_load_swarm *swarm = viewer->swarm;
    swarm->welcome = viewer->link.follower.welcome;
    swarm->probe.schedule.tick_rate = swarm->welcome.tick_rate;
    cairn_load_schedule_see_round_trip(&swarm->probe.schedule, now - viewer->opened_at);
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

bool cairn_load_viewer_on_message(cairn_load_link *link, const cairn_received *received, double now,
                                  cairn_error *error)
{
    cairn_load_viewer *viewer = link->owner;
    const cairn_message *message = &received->message;
    bool is_traffic = true;
    if (message->type == CAIRN_MESSAGE_WELCOME && is_probe(viewer)) {
        note_first_welcome(viewer, now);
    }
    if ((message->type == CAIRN_MESSAGE_STATE && !read_state(viewer, message, now, error)) ||
        (message->type == CAIRN_MESSAGE_REPLY &&
         !read_reply(viewer, message, now, &is_traffic, error))) {
        return false;
    }
    if (is_traffic) {
        viewer->swarm->window->traffic[viewer->part.role].bytes +=
            CAIRN_FRAME_HEADER_SIZE + received->payload.size;
    }
    return true;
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
        if (now >= viewer->check_due) {
            viewer->check_due = now + CAIRN_LOAD_ACK_PERIOD;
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
    cairn_load_link_tick(link, now, viewer->swarm->awake_since);
}
