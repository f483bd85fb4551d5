#include "server/relay/relay.h"

#include "common/os/clock.h"
#include "proto/stream/decoder.h"
#include "server/net/daemon.h"
#include "server/ops/metrics.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>

enum {
    /* The rates that a server can have. A welcome with others is not to be believed. */
    HIGHEST_RATE = 100000,
    REPEATED_LOSS_INTERVAL = 30, /* seconds between lines that give the same cause */
};

struct cairn_relay {
    cairn_relay_config config;
    cairn_address_text server;
    cairn_loop_thread *thread;
    cairn_service *service;
    cairn_route *route;
    cairn_upstream *upstream;
    cairn_decoder *decoder;
    cairn_forwarder forwarder;

    cairn_welcome welcome; /* of this link; its version is 0 until it comes */
    cairn_changes last;    /* only the fields that are not lists */

    cairn_error last_loss;
    double loss_logged_at;
    bool has_given_up;

    cairn_token *_Atomic new_token;       /* on its way to the relay's thread; owned */
    _Atomic(cairn_tls_context *) new_tls; /* the same */
    _Atomic bool is_live;
    _Atomic uint64_t links, losses, states, mismatches;
};

static bool take_welcome(cairn_relay *relay, const cairn_message *message, cairn_error *error)
{
    if (!cairn_welcome_read(message, &relay->welcome, error)) {
        return false;
    }
    if (relay->welcome.tick_rate > HIGHEST_RATE || relay->welcome.rate > relay->welcome.tick_rate) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "its welcome has impossible rates");
    }
    if (!cairn_welcome_check_world(&relay->welcome, cairn_text_of(relay->config.world), error)) {
        return false;
    }
    cairn_forwarder_note_welcome(&relay->forwarder, message);
    return true;
}

static void go_live(cairn_relay *relay, const cairn_changes *changes)
{
    relay->is_live = true;
    relay->links++;
    relay->last_loss.message[0] = '\0';
    cairn_log_info(relay->config.log,
                   "relaying %s from tick %" PRIu64 ": bodies %u, states at %g Hz",
                   relay->server.text, changes->tick, changes->rows.count, relay->welcome.rate);
}

static void publish(cairn_relay *relay, const cairn_changes *changes)
{
    if (changes->full) {
        cairn_stream_format format = cairn_decoder_format(relay->decoder);
        format.tick_rate = relay->welcome.tick_rate;
        cairn_service_set_upstream_features(relay->service,
                                            relay->welcome.features & CAIRN_FEATURES_OF_COMMANDS);
        cairn_route_describe(relay->route, (cairn_stream_description){format, relay->welcome.rate});
    }
    cairn_changes copy = {0};
    if (!cairn_changes_copy(&copy, changes)) {
        cairn_out_of_memory();
    }
    relay->last = (cairn_changes){
        .epoch = copy.epoch, .tick = copy.tick, .dropped_seconds = copy.dropped_seconds};
    relay->forwarder.tick = copy.tick;
    relay->states++;
    cairn_route_publish(relay->route, &copy);
}

static bool take_state(cairn_relay *relay, const cairn_message *message, cairn_error *error)
{
    cairn_decoded_state state;
    if (!cairn_decoder_read(relay->decoder, message, &state, error)) {
        return false;
    }
    if (state.hash == CAIRN_HASH_MISMATCH) {
        relay->mismatches++;
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "a state does not match its hash");
    }
    if (!state.changes) {
        return true;
    }
    if (!relay->is_live && !state.changes->full) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "its first state is not full");
    }
    publish(relay, state.changes);
    cairn_forwarder_note_state(&relay->forwarder,
                               state.changes->paused &&
                                   (relay->welcome.features & CAIRN_FEATURE_RELAY));
    if (!relay->is_live) {
        go_live(relay, state.changes);
    }
    return true;
}

static bool on_message(void *context, const cairn_message *message, cairn_error *error)
{
    cairn_relay *relay = context;
    switch (message->type) {
    case CAIRN_MESSAGE_WELCOME:
        return take_welcome(relay, message, error);
    case CAIRN_MESSAGE_STATE:
        return take_state(relay, message, error);
    case CAIRN_MESSAGE_REPLY:
        return cairn_forwarder_take_reply(&relay->forwarder, message, error);
    default:
        return true;
    }
}

/* Viewers see the world paused. That keeps their links alive, and tells them why nothing moves. */
static void publish_pause(cairn_relay *relay)
{
    cairn_changes held = relay->last;
    held.paused = true;
    cairn_route_publish(relay->route, &held);
}

static void log_loss(cairn_relay *relay, const cairn_error *cause, bool was_live)
{
    const double now = cairn_monotonic_seconds();
    if (strcmp(cause->message, relay->last_loss.message) != 0 ||
        now - relay->loss_logged_at >= REPEATED_LOSS_INTERVAL) {
        cairn_log_warn(relay->config.log, "%s the server at %s: %s; trying again",
                       was_live ? "lost" : "cannot connect to", relay->server.text, cause->message);
        relay->last_loss = *cause;
        relay->loss_logged_at = now;
    }
}

static void on_loss(void *context, const cairn_error *cause)
{
    cairn_relay *relay = context;
    const bool was_live = atomic_exchange(&relay->is_live, false);
    relay->welcome = (cairn_welcome){0};
    relay->losses++;
    cairn_forwarder_note_loss(&relay->forwarder);
    if (was_live) {
        publish_pause(relay);
    }
    const bool is_refused = cause->code == CAIRN_ERROR_FORBIDDEN ||
                            (cause->code == CAIRN_ERROR_UNSUPPORTED && relay->config.world);
    const bool is_removed = was_live && cause->code == CAIRN_ERROR_NOT_FOUND;
    if (is_removed) { /* a hello may still find it, so it lasts until the service ends */
        cairn_route_close(cairn_route_retain(relay->route), cause);
    } else if (!is_refused || relay->links > 0) {
        log_loss(relay, cause, was_live);
        return;
    }
    relay->has_given_up = true;
    cairn_error_set(&relay->last_loss, cause->code, "the server at %s refused the relay: %s",
                    relay->server.text, cause->message);
    cairn_upstream_stop(relay->upstream);
    cairn_daemon_request_stop();
}

static bool has_room(void *context)
{
    const cairn_relay *relay = context;
    return cairn_route_wants_changes(relay->route);
}

static void on_request(void *context, cairn_queue_node *node)
{
    cairn_relay *relay = context;
    cairn_forwarder_push(&relay->forwarder, (cairn_backend_request *)node);
}

static void on_wake(void *context)
{
    cairn_relay *relay = context;
    cairn_token *token = atomic_exchange(&relay->new_token, NULL);
    if (token) {
        cairn_upstream_set_token(relay->upstream, token);
        free(token);
    }
    cairn_tls_context *tls = atomic_exchange(&relay->new_tls, NULL);
    if (tls) {
        cairn_upstream_set_tls(relay->upstream, tls);
    }
    cairn_forwarder_proceed(&relay->forwarder);
}

static void on_stop(void *context)
{
    const cairn_relay *relay = context;
    cairn_upstream_stop(relay->upstream);
}

static void free_request(void *context, cairn_queue_node *node)
{
    (void)context;
    free(node);
}

cairn_relay *cairn_relay_create(const cairn_relay_config *config, cairn_error *error)
{
    static const cairn_loop_callbacks callbacks = {"cairn-upstream", on_request, on_wake, on_stop,
                                                   free_request};
    cairn_relay *relay = cairn_allocate(1, sizeof *relay);
    cairn_tls_context *tls = NULL;
    if (!cairn_tls_client_context(&config->server, config->ca_file, &tls, error) ||
        !(relay->thread = cairn_loop_thread_create(&callbacks, relay, error))) {
        cairn_tls_context_release(tls);
        free(relay);
        return NULL;
    }
    if (!(relay->decoder = cairn_decoder_create(CAIRN_DEFAULT_DECODER_LIMITS))) {
        cairn_out_of_memory();
    }
    relay->config = *config;
    relay->server = cairn_url_format(&config->server);
    const cairn_upstream_config link = {.address = config->server.address,
                                        .tls = tls,
                                        .token = config->token,
                                        .world = config->world,
                                        .rate = config->rate,
                                        .timeout = config->timeout,
                                        .context = relay,
                                        .on_message = on_message,
                                        .on_loss = on_loss,
                                        .has_room = has_room};
    relay->upstream = cairn_upstream_create(cairn_loop_thread_loop(relay->thread), &link);
    cairn_forwarder_open(&relay->forwarder);
    relay->forwarder.upstream = relay->upstream;
    relay->forwarder.limits = config->forward_limits;
    relay->forwarder.log = config->log;
    return relay;
}

cairn_loop_thread *cairn_relay_thread(cairn_relay *relay)
{
    return relay->thread;
}

static void post_request(void *context, cairn_backend_request *request)
{
    cairn_loop_thread_post(((cairn_relay *)context)->thread, &request->node);
}

cairn_route *cairn_relay_find_route(void *context, const char *world, cairn_id client,
                                    cairn_error *error)
{
    (void)client;
    const cairn_relay *relay = context;
    const char *own = cairn_relay_world(&relay->config);
    if (strcmp(world, own) == 0) {
        return cairn_route_retain(relay->route);
    }
    cairn_error_set(error, CAIRN_ERROR_NOT_FOUND, "this relay serves the world %s, not %s",
                    cairn_quote(cairn_text_of(own)).text, cairn_quote(cairn_text_of(world)).text);
    return NULL;
}

bool cairn_relay_start(cairn_relay *relay, cairn_service *service, cairn_error *error)
{
    relay->service = relay->forwarder.service = service;
    relay->route = relay->forwarder.route =
        cairn_route_open(service, &(cairn_route_config){.post = post_request, .context = relay});
    return cairn_loop_thread_start(relay->thread, error);
}

const cairn_error *cairn_relay_failure(const cairn_relay *relay)
{
    return relay->has_given_up ? &relay->last_loss : NULL;
}

void cairn_relay_destroy(cairn_relay *relay)
{
    if (relay) {
        cairn_loop_thread_destroy(relay->thread);
        cairn_forwarder_close(&relay->forwarder);
        cairn_upstream_destroy(relay->upstream);
        cairn_decoder_destroy(relay->decoder);
        free(relay->new_token);
        cairn_tls_context_release(relay->new_tls);
        free(relay);
    }
}

void cairn_relay_set_tls(cairn_relay *relay, cairn_tls_context *tls)
{
    cairn_tls_context_release(atomic_exchange(&relay->new_tls, tls));
    cairn_loop_thread_wake(relay->thread);
}

void cairn_relay_set_token(cairn_relay *relay, const cairn_token *token)
{
    free(atomic_exchange(&relay->new_token, cairn_duplicate(token, sizeof *token)));
    cairn_loop_thread_wake(relay->thread);
}

const char *cairn_relay_why_unready(const cairn_relay *relay)
{
    if (!relay->is_live) {
        return "there is no link to the server";
    }
    return relay->forwarder.reaches_world ? NULL : "a relay above has no link to the server";
}

void cairn_relay_write_metrics(const cairn_relay *relay, cairn_buffer *page)
{
    cairn_metrics_gauge(page, "cairn_upstream_live", "1 while states come from the server.",
                        relay->is_live);
    cairn_metrics_gauge(page, "cairn_upstream_world_reachable",
                        "1 while every link from here to the world is live.",
                        relay->forwarder.reaches_world);
    cairn_metrics_counter(page, "cairn_upstream_links_total", "Links to the server that went live.",
                          (double)relay->links);
    cairn_metrics_counter(page, "cairn_upstream_failures_total",
                          "Links that ended, and attempts that failed.", (double)relay->losses);
    cairn_metrics_counter(page, "cairn_upstream_states_total", "States from the server.",
                          (double)relay->states);
    cairn_metrics_counter(page, "cairn_upstream_mismatches_total",
                          "States from the server that did not match their hash.",
                          (double)relay->mismatches);
    cairn_metrics_counter(page, "cairn_queries_forwarded_total", "Queries sent on to the server.",
                          (double)relay->forwarder.forwarded);
    cairn_metrics_counter(page, "cairn_queries_deferred_total",
                          "Queries that waited for replies to earlier ones.",
                          (double)relay->forwarder.deferred);
    cairn_metrics_counter(page, "cairn_commands_refused_total", "Commands that the relay refused.",
                          (double)relay->forwarder.refused);
}
