/* What the threads of one service share. Private to server/net. */
#pragma once

#include "common/containers/list.h"
#include "server/net/certificate.h"
#include "server/net/service.h"
#include "server/ops/metrics.h"

#include <pthread.h>

enum {
    CAIRN_MAX_ENCODERS = CAIRN_MAX_IO_THREADS + 1
};

/* Why a connection was closed with an error. */
typedef enum cairn_refusal_reason {
    CAIRN_REFUSAL_MAX_CLIENTS,
    CAIRN_REFUSAL_CLIENTS_PER_ADDRESS,
    CAIRN_REFUSAL_CONNECT_RATE,
    CAIRN_REFUSAL_HELLO_TIMEOUT,
    CAIRN_REFUSAL_TOKEN,
    CAIRN_REFUSAL_MALFORMED,
    CAIRN_REFUSAL_MESSAGE_SIZE,
    CAIRN_REFUSAL_MESSAGE_DEPTH,
    CAIRN_REFUSAL_MAX_BUFFERED,
    CAIRN_REFUSAL_CLIENT_TIMEOUT,
    CAIRN_REFUSAL_NO_WORLD,
    CAIRN_REFUSAL_ORIGIN,
    CAIRN_REFUSAL_TLS,
    CAIRN_REFUSAL_PLAYER,
    CAIRN_REFUSAL_KICKED,
    CAIRN_REFUSAL_REPLACED,
    CAIRN_REFUSAL_COUNT,
} cairn_refusal_reason;

/* Since the start. */
typedef struct cairn_service_counters {
    _Atomic uint64_t connections;
    _Atomic uint64_t tls_handshakes, websockets, web_responses;
    _Atomic uint64_t refusals[CAIRN_REFUSAL_COUNT];
    _Atomic uint64_t bytes_sent, bytes_received;
    _Atomic uint64_t states_sent;
    _Atomic uint64_t throttles;
    _Atomic uint64_t results_withheld;
    _Atomic uint64_t events_lost;
    _Atomic uint64_t inputs, inputs_over_rate;
    cairn_duration_metric encode_time;
} cairn_service_counters;

/* Over the streams of many routes. */
typedef struct cairn_stream_totals {
    uint64_t state_bytes;
    uint64_t states_encoded, keyframes_encoded, skips, replays, demotions, promotions;
    uint64_t chunks_encoded, keys_encoded, detail_switches, detail_cuts, view_deferrals;
} cairn_stream_totals;

typedef struct cairn_service_shared {
    /* These do not change once the threads run. */
    cairn_service_config config; /* with the default of settings.max_clients filled in */
    uint32_t descriptors;        /* for clients and `files` to share */
    uint32_t spare_sockets;      /* beyond those, for connections that are being refused */
    cairn_address_limiter *addresses;
    cairn_certificate *certificate; /* NULL on a port without TLS */
    uint32_t encoder_count;
    cairn_loop_thread *encoders[CAIRN_MAX_ENCODERS];
    cairn_loop_thread *workers[CAIRN_MAX_IO_THREADS];

    pthread_mutex_t access_lock; /* guards the next three */
    cairn_access access;         /* config.access, until it is replaced */
    cairn_addresses peers, page_hosts;

    pthread_mutex_t routes_lock; /* guards the next three */
    cairn_list_node routes;
    uint32_t routes_opened;
    cairn_stream_totals of_closed_routes;

    _Atomic uint64_t upstream_features; /* for the welcome, beside config.features */
    _Atomic uint32_t files;             /* that backends keep open */
    _Atomic uint32_t sockets;           /* accepted, and not yet closed */
    _Atomic uint32_t admitted;          /* those that count toward max_clients */
    _Atomic uint32_t clients;           /* admitted and welcomed */
    _Atomic uint64_t buffered_bytes;    /* what max_buffered bounds */
    cairn_service_counters counters;
} cairn_service_shared;

typedef struct cairn_encoder_thread cairn_encoder_thread;

struct cairn_service {
    cairn_service_shared shared;
    cairn_listener listener;
    struct cairn_acceptor *acceptor;
    cairn_encoder_thread *encoders[CAIRN_MAX_ENCODERS];
    struct cairn_worker *workers[CAIRN_MAX_IO_THREADS];
};

/* Clients are assigned to workers round-robin, by id. */
static inline cairn_loop_thread *cairn_worker_of(const cairn_service_shared *shared,
                                                 cairn_id client)
{
    return shared->workers[client % shared->config.settings.io_threads];
}

/* Watermarks, in quarters of max_buffered. What lies above HIGH is kept for clients that read. */
typedef enum cairn_buffer_watermark {
    CAIRN_BUFFERS_LOW = 2,
    CAIRN_BUFFERS_HIGH = 3,
    CAIRN_BUFFERS_FULL = 4,
} cairn_buffer_watermark;

static inline bool cairn_buffers_exceed(const cairn_service_shared *shared,
                                        cairn_buffer_watermark mark)
{
    return shared->buffered_bytes >
           shared->config.settings.max_buffered / CAIRN_BUFFERS_FULL * mark;
}

static inline size_t cairn_request_footprint(const cairn_backend_request *request)
{
    return sizeof *request + request->size;
}

void cairn_service_shared_write_metrics(cairn_service_shared *shared, cairn_buffer *page);
