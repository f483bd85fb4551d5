#include "server/net/settings.h"

#include "common/os/process.h"
#include "proto/stream/message.h"
#include "server/net/web/origin.h"
#include "server/replication/stream.h"

enum {
    KIB = 1024,
    MIB = 1024 * KIB,
    MOST_DEFAULT_THREADS = 8,
    DAY = 24 * 60 * 60,
};

uint32_t cairn_default_thread_count(void)
{
    const uint32_t half = cairn_usable_processors() / 2;
    return half < 1 ? 1 : half > MOST_DEFAULT_THREADS ? MOST_DEFAULT_THREADS : half;
}

cairn_service_settings cairn_service_default_settings(void)
{
    return (cairn_service_settings){
        .listen = CAIRN_DEFAULT_ADDRESS,
        .io_threads = cairn_default_thread_count(),
        .focus_margin = CAIRN_DEFAULT_FOCUS_MARGIN,
        .per_address = {.connections = 256, .rate = 32, .burst = 256},
        .max_message_size = MIB,
        .max_message_depth = CAIRN_DOCUMENT_MAX_DEPTH,
        .max_pending_commands = 256,
        .max_queue_size = 4 * MIB,
        .max_buffered = 128 * MIB,
        .hello_timeout = 10,
        .client_timeout = 30,
        .ack_window = 1.5,
    };
}

const char *cairn_service_settings_fault(const cairn_service_settings *settings)
{
    return !settings->tls_cert != !settings->tls_key
               ? "--tls-cert and --tls-key go together; they may name the same file"
               : NULL;
}

#define FIELD(member) CAIRN_FIELD(cairn_service_settings, member)

const cairn_option CAIRN_SERVICE_OPTIONS[] = {
    {"listen", "HOST:PORT", "Where clients and browsers connect. Port 0 picks a free one.",
     FIELD(listen)},
    {"tls-cert", "FILE", "Speak only TLS there, with this PEM certificate and its chain.",
     FIELD(tls_cert)},
    {"tls-key", "FILE", "The certificate's private key, in PEM.", FIELD(tls_key)},
    {"allow-origin", "ORIGIN",
     "Also let pages of this origin connect, such as https://game.example. It may be repeated.",
     FIELD(allowed_origins), .check = cairn_origin_check},
    {"http", "HOST:PORT", "Serve /metrics, /healthz and /readyz there.", FIELD(http)},
    {"view-token-file", "FILE", "Admit only clients that present a token, such as this one.",
     FIELD(view_token_file)},
    {"token-key-file", "FILE",
     "Admit only clients that present a token, such as a JSON Web Token that is signed with HS256 "
     "and this key.",
     FIELD(token_key_file)},
    {"guests", NULL,
     "Let clients without a signed token view, and play under a name of their choice.",
     FIELD(guests)},
    {"focus-margin", "M",
     "How far beyond its radius a client may get bodies. Less makes smaller cells, and more of "
     "them.",
     FIELD(focus_margin), .min = 5, .max = 10000},
    {"io-threads", "N", "Threads that read from and write to clients.", FIELD(io_threads), .min = 1,
     .max = CAIRN_MAX_IO_THREADS, .default_help = "half the processors, up to 8"},
    {0},
};

const cairn_option CAIRN_SERVICE_LIMIT_OPTIONS[] = {
    {"max-clients", "N", "Connections at once. One more is told so, and closed.",
     FIELD(max_clients), .min = 1, .default_help = "50000, or what the descriptor limit allows"},
    {"max-clients-per-address", "N",
     "Connections at once from one IPv4 address or IPv6 /64. 0 is no limit.",
     FIELD(per_address.connections)},
    {"max-connect-rate", "HZ", "New connections a second from one address. 0 is no limit.",
     FIELD(per_address.rate)},
    {"max-connect-burst", "N",
     "New connections that one address may make at once, despite that rate.",
     FIELD(per_address.burst), .min = 1},
    {"limit-loopback", NULL, "Apply those three limits to loopback addresses too.",
     FIELD(limit_loopback)},
    {"max-message-size", "BYTES", "The largest message from a client.", FIELD(max_message_size),
     .min = 2 * KIB, .max = CAIRN_MAX_SERVER_MESSAGE},
    {"max-message-depth", "N", "How deeply a client's message may nest.", FIELD(max_message_depth),
     .min = 2, .max = CAIRN_DOCUMENT_MAX_DEPTH},
    {"max-pending-commands", "N", "Unanswered commands at which a client's next ones must wait.",
     FIELD(max_pending_commands), .min = 1},
    {"max-queue-size", "BYTES", "Replies and events held for one client that is slow to read.",
     FIELD(max_queue_size), .min = KIB},
    {"max-buffered", "BYTES", "Messages held for all clients together, in both directions.",
     FIELD(max_buffered), .min = 64 * KIB},
    {"hello-timeout", "SECONDS", "Close a connection that has not said hello by then.",
     FIELD(hello_timeout), .above_min = true, .max = DAY},
    {"client-timeout", "SECONDS", "Close a client that makes no progress for so long.",
     FIELD(client_timeout), .above_min = true, .max = DAY},
    {"ack-window", "SECONDS", "Skip a client whose acknowledgements are this far behind.",
     FIELD(ack_window), .min = 0.1, .max = 30},
    {0},
};
