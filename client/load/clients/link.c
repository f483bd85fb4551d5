#include "client/load/clients/link.h"

#include "client/load/limits.h"
#include "common/os/clock.h"
#include "common/os/memory.h"
#include "common/transport/tcp_client.h"

#include <errno.h>
#include <math.h>
#include <netdb.h>
#include <poll.h>

static void dial(cairn_load_link *link);
static void on_socket(uv_poll_t *poll, int status, int events);

static void finish_closing(cairn_load_link *link)
{
    cairn_follower_end(&link->follower, 0);
    cairn_buffer_free(&link->backlog);
    link->state = CAIRN_LOAD_LINK_CLOSED;
}

static void dial_if_due(cairn_load_link *link, double now)
{
    if (cairn_follower_should_connect(&link->follower, now)) {
        cairn_follower_begin(&link->follower, now);
        link->dialled_at = now;
    }
    link->is_resting = link->follower.phase == CAIRN_FOLLOWER_IDLE;
    if (!link->is_resting) {
        dial(link);
    }
}

static void on_closed(uv_handle_t *poll)
{
    cairn_load_link *link = poll->data;
    if (link->state == CAIRN_LOAD_LINK_CONNECTING) {
        dial_if_due(link, cairn_monotonic_seconds());
    } else {
        finish_closing(link);
    }
}

static void reset_socket(cairn_load_link *link)
{
    if (link->transport.type) {
        uv_close((uv_handle_t *)&link->poll, on_closed);
        setsockopt(link->transport.socket, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0},
                   sizeof(struct linger));
        link->transport.type->close(&link->transport);
        link->transport.type = NULL;
    }
}

void cairn_load_link_close(cairn_load_link *link)
{
    if (link->is_resting) {
        link->is_resting = false;
        finish_closing(link);
    } else if (link->state != CAIRN_LOAD_LINK_CLOSED) {
        link->state = CAIRN_LOAD_LINK_CLOSING;
        reset_socket(link);
    }
}

static void lose(cairn_load_link *link, const char *cause)
{
    cairn_load_link_close(link);
    link->network->on_lost(link, cause);
}

static bool wants_messages(const cairn_load_link *link)
{
    return link->state == CAIRN_LOAD_LINK_OPEN && (!link->throttled || link->quota > 0);
}

/* A hello that gets `moved` or `unavailable` is said again, for as long as the timeout. */
static bool follow_advice(cairn_load_link *link, double now)
{
    cairn_follower *follower = &link->follower;
    if (follower->advice == CAIRN_FOLLOWER_NO_ADVICE ||
        follower->phase != CAIRN_FOLLOWER_HANDSHAKE ||
        now - link->opened_at >= follower->config->timeout) {
        return false;
    }
    cairn_follower_end(follower, now);
    link->state = CAIRN_LOAD_LINK_CONNECTING;
    reset_socket(link);
    return true;
}

/* Takes messages off the front of `input` for as long as they are wanted. */
static void deliver(cairn_load_link *link, cairn_bytes *input, double now)
{
    while (wants_messages(link)) {
        cairn_received received;
        cairn_error error;
        const cairn_follower_status status =
            cairn_follower_receive(&link->follower, input, now, &received, &error);
        if (status == CAIRN_FOLLOWER_WAITING || follow_advice(link, now)) {
            break;
        }
        bool is_taken = false;
        if (status == CAIRN_FOLLOWER_MESSAGE) {
            link->quota -= link->throttled;
            is_taken = link->network->on_message(link, &received, now, &error);
            cairn_message_free(&received.message);
        } else {
            cairn_error_prefix(&error, "%s: ",
                               status == CAIRN_FOLLOWER_SERVER_ERROR
                                   ? "the server said"
                                   : "it does not speak Cairn's protocol");
        }
        if (!is_taken) {
            lose(link, error.message);
        }
    }
    /* Under load the timed ticks come late, and the server would skip a client that is reading. */
    cairn_follower_tick(&link->follower, now);
    cairn_load_link_flush(link);
}

static void receive(cairn_load_link *link)
{
    uint8_t *buffer = link->network->input;
    const cairn_io_result got =
        link->transport.type->read(&link->transport, buffer, sizeof link->network->input);
    if (got.status != CAIRN_IO_OK) {
        lose(link, cairn_load_explain(got.status == CAIRN_IO_EOF ? UV_EOF : -errno));
        return;
    }
    cairn_bytes input = {buffer, got.size};
    deliver(link, &input, cairn_monotonic_seconds());
    if (link->state == CAIRN_LOAD_LINK_OPEN && !wants_messages(link)) {
        cairn_buffer_append(&link->backlog, input.data, input.size);
    }
}

static void watch(cairn_load_link *link)
{
    if (!link->transport.type) {
        return;
    }
    const bool reads = link->state == CAIRN_LOAD_LINK_IN_HANDSHAKE || wants_messages(link);
    const bool writes = link->state == CAIRN_LOAD_LINK_CONNECTING ||
                        cairn_transport_has_work(&link->transport, wants_messages(link));
    const int events = (reads ? UV_READABLE : 0) | (writes ? UV_WRITABLE : 0);
    if (events != link->watched_events) {
        link->watched_events = events;
        uv_poll_start(&link->poll, events, on_socket);
    }
}

void cairn_load_link_allow(cairn_load_link *link, uint32_t messages, double now)
{
    if (!wants_messages(link)) {
        link->follower.heard_at = now;
    }
    link->quota = messages;
    if (link->backlog.failed) {
        cairn_out_of_memory();
    }
    cairn_bytes input = cairn_buffer_bytes(&link->backlog);
    deliver(link, &input, now);
    cairn_buffer_consume(&link->backlog, link->backlog.size - input.size);
}

static void finish_dialling(cairn_load_link *link)
{
    const cairn_load_network *network = link->network;
    const int failure = cairn_tcp_dial_outcome(&link->transport);
    cairn_error error;
    if (failure != 0) {
        lose(link, cairn_load_explain(-failure));
    } else if (!network->tls) {
        link->state = CAIRN_LOAD_LINK_OPEN;
    } else if (cairn_tls_wrap(&link->transport, network->tls, link->follower.itinerary.current.host,
                              &error)) {
        link->state = CAIRN_LOAD_LINK_IN_HANDSHAKE;
    } else {
        lose(link, error.message);
    }
}

static void shake_hands(cairn_load_link *link)
{
    cairn_error error;
    const cairn_tls_status status = cairn_tls_handshake(&link->transport, &error);
    if (status == CAIRN_TLS_FAILED) {
        lose(link, error.message);
    } else if (status == CAIRN_TLS_ESTABLISHED) {
        link->state = CAIRN_LOAD_LINK_OPEN;
    }
}

static void on_socket(uv_poll_t *poll, int status, int events)
{
    (void)events;
    cairn_load_link *link = poll->data;
    if (status < 0) {
        link->watched_events = 0; /* libuv has stopped the handle; a read will give the cause */
    }
    if (wants_messages(link)) {
        receive(link);
    }
    if (link->state == CAIRN_LOAD_LINK_CONNECTING && link->transport.type) {
        finish_dialling(link);
    }
    if (link->state == CAIRN_LOAD_LINK_IN_HANDSHAKE) {
        shake_hands(link);
    }
    cairn_load_link_flush(link);
}

/* It blocks, but only once for each server. Of several addresses, it takes one of the family that
 * reached the given server. */
static const struct addrinfo *find_endpoint(cairn_load_link *link, cairn_error *error)
{
    cairn_load_network *network = link->network;
    if (cairn_itinerary_is_at_given(&link->follower.itinerary)) {
        return network->endpoint;
    }
    cairn_load_peer peer = {link->follower.itinerary.current};
    for (uint32_t i = 0; i < network->peers.count && !peer.endpoints; i++) {
        const cairn_load_peer *each = &network->peers.items[i];
        peer.endpoints =
            cairn_address_equals(&each->address, &peer.address) ? each->endpoints : NULL;
    }
    if (!peer.endpoints) {
        if (!cairn_address_resolve(&peer.address, &peer.endpoints, error)) {
            return NULL;
        }
        cairn_array_push(&network->peers, peer);
    }
    const struct addrinfo *endpoint = peer.endpoints;
    while (endpoint && endpoint->ai_family != network->endpoint->ai_family) {
        endpoint = endpoint->ai_next;
    }
    return endpoint ? endpoint : peer.endpoints;
}

void cairn_load_network_free(cairn_load_network *network)
{
    for (uint32_t i = 0; i < network->peers.count; i++) {
        freeaddrinfo(network->peers.items[i].endpoints);
    }
    cairn_array_free(&network->peers);
    cairn_buffer_free(&network->config.hello);
}

static void dial(cairn_load_link *link)
{
    cairn_error error;
    const struct addrinfo *endpoint = find_endpoint(link, &error);
    int status = endpoint ? -cairn_tcp_dial(&link->transport, endpoint) : UV_EAI_FAIL;
    if (status == 0 &&
        (status = uv_poll_init(link->network->loop, &link->poll, link->transport.socket)) != 0) {
        link->transport.type->close(&link->transport);
        link->transport.type = NULL;
    }
    if (status != 0) {
        finish_closing(link);
        lose(link, endpoint ? cairn_load_explain(status) : error.message);
        return;
    }
    link->poll.data = link;
    link->watched_events = 0;
    watch(link);
}

void cairn_load_link_open(cairn_load_link *link, cairn_load_network *network,
                          const cairn_follower_config *config, void *owner, double now)
{
    *link = (cairn_load_link){.state = CAIRN_LOAD_LINK_CONNECTING,
                              .opened_at = now,
                              .dialled_at = now,
                              .owner = owner,
                              .network = network,
                              .follower.config = config,
                              .follower.itinerary = cairn_itinerary_from(network->server)};
    cairn_follower_begin(&link->follower, now);
    dial(link);
}

void cairn_load_link_flush(cairn_load_link *link)
{
    cairn_buffer *unsent = &link->follower.output;
    if (unsent->failed) {
        cairn_out_of_memory();
    }
    /* A broken connection is left for the reading side to report, with the server's last words. */
    if (link->state == CAIRN_LOAD_LINK_OPEN &&
        cairn_transport_send(&link->transport, unsent) != CAIRN_IO_OK) {
        cairn_buffer_clear(unsent);
    }
    watch(link);
}

void cairn_load_link_tick(cairn_load_link *link, double now, double awake_since)
{
    if (link->is_resting) {
        dial_if_due(link, now);
        return;
    }
    const bool is_listening = !link->throttled || link->quota > 0;
    link->follower.heard_at = is_listening ? fmax(link->follower.heard_at, awake_since) : now;
    if (cairn_follower_tick(&link->follower, now)) {
        cairn_load_link_flush(link);
        if (link->state == CAIRN_LOAD_LINK_CONNECTING &&
            now - link->dialled_at >= CAIRN_CONNECT_SECONDS && link->transport.type) {
            link->dialled_at = now;
            reset_socket(link);
        }
        return;
    }
    cairn_error cause;
    cairn_error_set(&cause, CAIRN_ERROR_IO, "%s for %g s (--timeout)",
                    link->state == CAIRN_LOAD_LINK_OPEN ? "the server sent nothing"
                    : link->state == CAIRN_LOAD_LINK_IN_HANDSHAKE
                        ? "the TLS handshake was not answered"
                        : "the connection was not accepted",
                    link->network->config.timeout);
    lose(link, cause.message);
}

bool cairn_load_link_peer_has_closed(const cairn_load_link *link)
{
    struct pollfd socket = {link->transport.socket, .events = POLLRDHUP};
    return link->transport.type && poll(&socket, 1, 0) > 0;
}
