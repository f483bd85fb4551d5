#include "common/text/number.h"
#include "server/net/descriptors.h"
#include "server/net/route_state.h"

/* Every route of a service has the same tiers. */
typedef struct route_totals {
    cairn_stream_totals streams;
    double tier_rates[CAIRN_MAX_TIERS];
    uint32_t tier_clients[CAIRN_MAX_TIERS];
} route_totals;

static void add_route(route_totals *totals, const cairn_world_stream *stream)
{
    cairn_stream_totals_add(&totals->streams, stream);
    for (uint32_t tier = 0; tier < CAIRN_MAX_TIERS; tier++) {
        totals->tier_rates[tier] = fmax(totals->tier_rates[tier], stream->tier_rates[tier]);
        for (uint32_t format = 0; format < CAIRN_VIEW_FORMATS; format++) {
            totals->tier_clients[tier] +=
                stream->viewers[cairn_channel_index(tier, format, false)] +
                stream->viewers[cairn_channel_index(tier, format, true)];
        }
        totals->tier_clients[tier] += stream->view_counts[tier];
    }
}

static route_totals sum_routes(cairn_service_shared *shared)
{
    pthread_mutex_lock(&shared->routes_lock);
    route_totals totals = {.streams = shared->of_closed_routes};
    for (cairn_list_node *node = shared->routes.next; node != &shared->routes; node = node->next) {
        add_route(&totals, &CAIRN_CONTAINER_OF(node, cairn_route, node)->stream);
    }
    pthread_mutex_unlock(&shared->routes_lock);
    return totals;
}

static void write_clients(const cairn_service_shared *shared, const route_totals *totals,
                          cairn_buffer *page)
{
    cairn_metrics_gauge(page, "cairn_clients", "Clients that were welcomed and are still served.",
                        shared->clients);
    cairn_metrics_gauge(page, "cairn_max_clients", "The most connections that are admitted.",
                        cairn_descriptors_max_clients(shared));
    cairn_metrics_gauge(page, "cairn_tracked_addresses",
                        "Addresses that the per-address limits remember.",
                        shared->addresses ? cairn_address_limiter_size(shared->addresses) : 0);
    cairn_metrics_family(page, "cairn_tier_clients", "Clients by the states a second they get.",
                         CAIRN_METRIC_GAUGE);
    for (uint32_t tier = 0; tier < CAIRN_MAX_TIERS; tier++) {
        const double rate = totals->tier_rates[tier];
        if (rate > 0) {
            cairn_metrics_labelled(page, "cairn_tier_clients", "rate",
                                   cairn_format_float((float)rate).text,
                                   totals->tier_clients[tier]);
        }
    }
}

static void write_refusals(const cairn_service_counters *counters, cairn_buffer *page)
{
    static const char *const reasons[CAIRN_REFUSAL_COUNT] = {
        [CAIRN_REFUSAL_MAX_CLIENTS] = "max_clients",
        [CAIRN_REFUSAL_CLIENTS_PER_ADDRESS] = "max_clients_per_address",
        [CAIRN_REFUSAL_CONNECT_RATE] = "max_connect_rate",
        [CAIRN_REFUSAL_HELLO_TIMEOUT] = "hello_timeout",
        [CAIRN_REFUSAL_TOKEN] = "token",
        [CAIRN_REFUSAL_MALFORMED] = "malformed",
        [CAIRN_REFUSAL_MESSAGE_SIZE] = "max_message_size",
        [CAIRN_REFUSAL_MESSAGE_DEPTH] = "max_message_depth",
        [CAIRN_REFUSAL_MAX_BUFFERED] = "max_buffered",
        [CAIRN_REFUSAL_CLIENT_TIMEOUT] = "client_timeout",
        [CAIRN_REFUSAL_NO_WORLD] = "no_world",
        [CAIRN_REFUSAL_ORIGIN] = "origin",
        [CAIRN_REFUSAL_TLS] = "tls",
        [CAIRN_REFUSAL_PLAYER] = "player",
        [CAIRN_REFUSAL_KICKED] = "kicked",
        [CAIRN_REFUSAL_REPLACED] = "replaced",
    };
    cairn_metrics_family(page, "cairn_refusals_total", "Connections closed with an error message.",
                         CAIRN_METRIC_COUNTER);
    for (cairn_refusal_reason reason = 0; reason < CAIRN_REFUSAL_COUNT; reason++) {
        cairn_metrics_labelled(page, "cairn_refusals_total", "reason", reasons[reason],
                               (double)counters->refusals[reason]);
    }
}

static void write_counters(const cairn_service_counters *counters,
                           const cairn_stream_totals *stream, cairn_buffer *page)
{
    const struct {
        const char *name, *help;
        uint64_t value;
    } rows[] = {
        {"cairn_connections_total", "Connections accepted.", counters->connections},
        {"cairn_tls_handshakes_total", "TLS handshakes completed.", counters->tls_handshakes},
        {"cairn_websockets_total", "Connections upgraded to WebSockets.", counters->websockets},
        {"cairn_web_responses_total", "Other HTTP requests answered on the clients' port.",
         counters->web_responses},
        {"cairn_sent_bytes_total", "Bytes sent to clients.", counters->bytes_sent},
        {"cairn_received_bytes_total", "Bytes received from clients.", counters->bytes_received},
        {"cairn_states_sent_total", "States sent, over all clients.", counters->states_sent},
        {"cairn_states_encoded_total", "States encoded, each for all clients of a tier.",
         stream->states_encoded},
        {"cairn_full_states_encoded_total", "Full states encoded for clients to start from.",
         stream->keyframes_encoded},
        {"cairn_skips_total", "Times that a client fell behind and its states stopped.",
         stream->skips},
        {"cairn_replays_total", "Skips that ended with the missed states rather than a full one.",
         stream->replays},
        {"cairn_demotions_total", "Moves of a client to a slower tier.", stream->demotions},
        {"cairn_promotions_total", "Moves of a client back to a faster tier.", stream->promotions},
        {"cairn_chunks_encoded_total",
         "Chunks encoded, each for all who watch its cell at its rate.", stream->chunks_encoded},
        {"cairn_key_chunks_encoded_total",
         "Key chunks encoded for clients that begin to watch a cell.", stream->keys_encoded},
        {"cairn_detail_switches_total", "Moves of one client's cell to another rate.",
         stream->detail_switches},
        {"cairn_detail_cuts_total", "Times that a client fell behind and lost far detail.",
         stream->detail_cuts},
        {"cairn_focus_deferrals_total",
         "Times that focused states were put off, for max-buffered or overload.",
         stream->view_deferrals},
        {"cairn_throttles_total", "Times that a client's input was left unread until it had room.",
         counters->throttles},
        {"cairn_results_withheld_total", "Queries refused for lack of room for their results.",
         counters->results_withheld},
        {"cairn_queue_events_lost_total", "Events that did not fit a client's queue.",
         counters->events_lost},
        {"cairn_inputs_total", "Inputs received from players.", counters->inputs},
        {"cairn_inputs_over_rate_total", "Inputs dropped at max-input-rate.",
         counters->inputs_over_rate},
    };
    for (size_t i = 0; i < CAIRN_COUNT_OF(rows); i++) {
        cairn_metrics_counter(page, rows[i].name, rows[i].help, (double)rows[i].value);
    }
}

void cairn_service_shared_write_metrics(cairn_service_shared *shared, cairn_buffer *page)
{
    const route_totals totals = sum_routes(shared);
    write_clients(shared, &totals, page);
    write_refusals(&shared->counters, page);
    write_counters(&shared->counters, &totals.streams, page);
    cairn_metrics_gauge(page, "cairn_buffered_bytes", "Commands, replies and events in memory.",
                        (double)shared->buffered_bytes);
    cairn_metrics_gauge(page, "cairn_shared_state_bytes", "Encoded states in memory.",
                        (double)totals.streams.state_bytes);
    cairn_metrics_durations(page, "cairn_encode_seconds",
                            "Time to encode one tick's changes for every tier.",
                            &shared->counters.encode_time);
}
