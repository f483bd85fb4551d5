#include "client/load/clients/viewer.h"

#include "client/load/clients/bot.h"
#include "client/load/clients/commander.h"
#include "client/load/clients/probe.h"
#include "client/load/clients/request.h"
#include "client/load/clients/wanderer.h"

#include <math.h>

/* Seconds by which a state may trail its interval, or a resting world's one second, before the
 * client counts as starved. */
#define SILENCE_MARGIN 0.5

static bool is_probe(const cairn_load_viewer *viewer)
{
    return viewer == viewer->pool->viewers;
}

static bool is_first_of_world(const cairn_load_viewer *viewer)
{
    return viewer - viewer->pool->viewers < cairn_load_world_count(viewer->pool->settings);
}

void cairn_load_viewer_connect(cairn_load_viewer *viewer, double now)
{
    const bool explores = is_probe(viewer) && viewer->pool->settings->radius > 0;
    if ((viewer->assignment.verifies || explores) && !viewer->decoder) {
        viewer->decoder = cairn_decoder_create(CAIRN_DEFAULT_DECODER_LIMITS);
        if (!viewer->decoder) {
            cairn_out_of_memory();
        }
    }
    *viewer = (cairn_load_viewer){.pool = viewer->pool,
                                  .assignment = viewer->assignment,
                                  .has_ever_joined = viewer->has_ever_joined,
                                  .decoder = viewer->decoder,
                                  .bot = viewer->bot,
                                  .opened_at = cairn_monotonic_seconds()};
    cairn_load_network *network = &viewer->pool->network;
    cairn_hello hello = viewer->pool->hello;
    hello.world = cairn_text_of(cairn_load_viewer_world(viewer)->name.text);
    hello.focus = cairn_load_wanderer_begin(viewer, now);
    cairn_buffer_clear(&network->config.hello);
    cairn_hello_write(&network->config.hello, &hello);
    cairn_load_link_open(&viewer->link, network,
                         viewer->bot ? cairn_load_bot_config(viewer->bot) : &network->config,
                         viewer, now);
}

static void leave(cairn_load_viewer *viewer)
{
    cairn_load_link_close(&viewer->link);
    viewer->pool->present -= viewer->joined;
    viewer->joined = false;
}

void cairn_load_viewer_on_lost(cairn_load_link *link, const char *cause)
{
    cairn_load_viewer *viewer = link->owner;
    cairn_load_pool *pool = viewer->pool;
    if (viewer->joined) {
        pool->stats->dropped++;
    } else {
        pool->stats->failed++;
        pool->settled += !viewer->has_ever_joined;
    }
    cairn_load_stats_cause(pool->stats, cause);
    leave(viewer);
}

static void join(cairn_load_viewer *viewer, double now)
{
    cairn_load_pool *pool = viewer->pool;
    cairn_histogram_add(&pool->stats->join, 1e3 * (now - viewer->opened_at));
    if (viewer->has_ever_joined) {
        pool->window->rejoins++;
    } else {
        pool->stats->connected++;
        pool->stats->steady_connected += viewer->assignment.role == CAIRN_LOAD_STEADY;
        pool->settled++;
    }
    pool->present++;
    viewer->joined = viewer->has_ever_joined = true;
    viewer->check_due = viewer->link.follower.ack_due =
        now + cairn_random_between(&pool->random, 0, CAIRN_LOAD_ACK_PERIOD);
    viewer->leaves_at =
        now + pool->settings->reconnect_every * cairn_random_between(&pool->random, 0.5, 1.5);
    viewer->link.throttled =
        viewer->assignment.role == CAIRN_LOAD_SLOW || viewer->assignment.role == CAIRN_LOAD_STOPPED;
}

static cairn_load_moment moment_of(const cairn_state_header *header)
{
    return (cairn_load_moment){header->epoch, header->tick, header->dropped_seconds,
                               header->paused};
}

static void measure_state(cairn_load_viewer *viewer, double now)
{
    cairn_load_pool *pool = viewer->pool;
    cairn_load_window *window = pool->window;
    const cairn_state_header *header = &viewer->part_header;
    const cairn_load_gap gap = cairn_load_gap_between(&viewer->state_header, header,
                                                      pool->welcome.tick_rate, pool->welcome.rate);
    window->traffic[viewer->assignment.role].catch_ups += gap.caught_up;
    if (viewer->assignment.role != CAIRN_LOAD_STEADY) {
        return;
    }
    window->missed += gap.missed;
    if (gap.moving) {
        cairn_histogram_add(&window->gap, 1e3 * (now - viewer->state_at));
    }
    cairn_histogram_add(&window->age,
                        1e3 * cairn_load_schedule_age(&cairn_load_viewer_world(viewer)->schedule,
                                                      moment_of(header), now));
}

static void finish_state(cairn_load_viewer *viewer, double now)
{
    viewer->pool->window->traffic[viewer->assignment.role].frames++;
    if (is_probe(viewer)) {
        cairn_load_probe_see_state(viewer->pool, moment_of(&viewer->part_header), now);
    } else if (is_first_of_world(viewer)) {
        cairn_load_schedule_see_state(&cairn_load_viewer_world(viewer)->schedule,
                                      moment_of(&viewer->part_header), now);
    }
    if (viewer->joined) {
        measure_state(viewer, now);
    } else {
        join(viewer, now);
    }
    viewer->state_header = viewer->part_header;
    viewer->state_at = now;
}

static bool verify(cairn_load_viewer *viewer, const cairn_message *message, double now,
                   cairn_error *error)
{
    cairn_decoded_state state;
    if (!cairn_decoder_read(viewer->decoder, message, &state, error)) {
        return false;
    }
    viewer->pool->stats->verified += state.hash != CAIRN_HASH_ABSENT;
    viewer->pool->stats->mismatches += state.hash == CAIRN_HASH_MISMATCH;
    if (state.changes && viewer->pool->settings->radius > 0 && viewer->pool->places.count == 0) {
        cairn_load_places_learn(viewer->pool, state.changes);
    }
    return !viewer->bot || !state.changes ||
           cairn_load_bot_see_changes(viewer->bot, state.changes, now, error);
}

static bool read_state(cairn_load_viewer *viewer, const cairn_message *message, double now,
                       cairn_error *error)
{
    cairn_state_header *header = &viewer->part_header;
    const bool continues_full = header->more && header->full;
    if (viewer->decoder && !verify(viewer, message, now, error)) {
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

static bool take_welcome(cairn_load_viewer *viewer, double now, cairn_error *error)
{
    const cairn_welcome *welcome = &viewer->link.follower.welcome;
    cairn_load_world *world = cairn_load_viewer_world(viewer);
    if (is_probe(viewer)) {
        viewer->pool->welcome = *welcome;
    }
    if (is_first_of_world(viewer)) { /* the others join a busy server, so they borrow the probe's */
        world->schedule.tick_rate = welcome->tick_rate;
        cairn_load_schedule_see_round_trip(
            &world->schedule, is_probe(viewer) ? now - viewer->opened_at
                                               : viewer->pool->worlds[0].schedule.round_trip);
    }
    if (viewer->pool->settings->radius > 0 && !(welcome->features & CAIRN_FEATURE_FOCUS)) {
        return cairn_fail(error, CAIRN_ERROR_UNSUPPORTED,
                          "--radius needs a server with the feature \"focus\"");
    }
    return cairn_welcome_check_world(welcome, cairn_text_of(world->name.text), error);
}

bool cairn_load_viewer_on_message(cairn_load_link *link, const cairn_received *received, double now,
                                  cairn_error *error)
{
    cairn_load_viewer *viewer = link->owner;
    cairn_load_pool *pool = viewer->pool;
    const cairn_message *message = &received->message;
    const cairn_controller_status played =
        viewer->bot ? cairn_load_bot_see_message(viewer->bot, message, now, error)
                    : CAIRN_CONTROLLER_PASSED;
    if (played == CAIRN_CONTROLLER_BAD_MESSAGE) {
        return false;
    }
    if (message->type == CAIRN_MESSAGE_WELCOME && !take_welcome(viewer, now, error)) {
        return false;
    }
    if (message->type == CAIRN_MESSAGE_STATE && !read_state(viewer, message, now, error)) {
        return false;
    }
    if (message->type == CAIRN_MESSAGE_REPLY && played == CAIRN_CONTROLLER_PASSED) {
        cairn_reply reply;
        if (!cairn_reply_read(message, &reply, error)) {
            return false;
        }
        if (cairn_load_request_purpose(reply.request) == CAIRN_LOAD_FOR_COMMANDER) {
            cairn_load_commander_see_reply(viewer, &reply, now);
        } else if (cairn_load_request_purpose(reply.request) == CAIRN_LOAD_FOR_PROBE) {
            cairn_load_probe_see_reply(pool, &reply, now);
            return true; /* this program's overhead, and not part of the load */
        }
    }
    pool->window->traffic[viewer->assignment.role].bytes +=
        CAIRN_FRAME_HEADER_SIZE + received->payload.size;
    return true;
}

void cairn_load_viewer_count_silence(cairn_load_viewer *viewer, double now)
{
    cairn_load_pool *pool = viewer->pool;
    const double silence = now - viewer->state_at;
    if (viewer->joined && viewer->assignment.role == CAIRN_LOAD_STEADY &&
        silence > fmax(1, 1 / pool->welcome.rate) + SILENCE_MARGIN) {
        cairn_histogram_add(&pool->window->gap, 1e3 * silence);
        pool->window->missed += (uint64_t)(silence * pool->welcome.rate);
    }
}

static void read_slowly(cairn_load_viewer *viewer, double now)
{
    const cairn_load_pool *pool = viewer->pool;
    const double rate =
        pool->settings->slow_rate > 0 ? pool->settings->slow_rate : pool->welcome.rate / 3;
    viewer->quota += rate * CAIRN_LOAD_POLL_PERIOD;
    const uint32_t states = (uint32_t)viewer->quota;
    viewer->quota -= states;
    if (states > 0) {
        cairn_load_link_allow(&viewer->link, states, now);
    }
}

/* False if the viewer has nothing more to do on this poll. */
static bool play_role(cairn_load_viewer *viewer, double now)
{
    switch (viewer->assignment.role) {
    case CAIRN_LOAD_SLOW:
        read_slowly(viewer, now);
        break;
    case CAIRN_LOAD_STOPPED:
        if (now >= viewer->check_due) {
            viewer->check_due = now + CAIRN_LOAD_ACK_PERIOD;
            if (cairn_load_link_peer_has_closed(&viewer->link)) {
                viewer->pool->stats->evicted++;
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

void cairn_load_viewer_poll(cairn_load_viewer *viewer, double now)
{
    cairn_load_link *link = &viewer->link;
    if (link->state == CAIRN_LOAD_LINK_CLOSED && viewer->will_return) {
        cairn_load_viewer_connect(viewer, now);
    }
    if (link->state == CAIRN_LOAD_LINK_CLOSED || link->state == CAIRN_LOAD_LINK_CLOSING ||
        (viewer->joined && !play_role(viewer, now))) {
        return;
    }
    if (viewer->joined) {
        cairn_load_wanderer_poll(viewer, now);
    }
    cairn_load_link_tick(link, now, viewer->pool->awake_since);
}
