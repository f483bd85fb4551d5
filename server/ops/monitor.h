/* Serves /metrics, /healthz and /readyz over HTTP. It has a thread of its own, so it still answers
 * when the world is stuck, and a scrape never delays a tick. */
#pragma once

#include "common/containers/buffer.h"
#include "common/log/log.h"
#include "common/os/address.h"

enum {
    /* A few scrapers and probes need far fewer. One more than this closes the oldest, so idle
     * connections cannot lock a probe out. */
    CAIRN_MONITOR_MAX_CONNECTIONS = 32,
    /* The most that a monitor holds open, for a server to leave free. */
    CAIRN_MONITOR_DESCRIPTORS = 2 * CAIRN_MONITOR_MAX_CONNECTIONS + 4,
    /* Bytes for a connection's request and headers. Probes send a few hundred. */
    CAIRN_MONITOR_MAX_REQUEST_SIZE = 16 * 1024,
    CAIRN_MONITOR_IDLE_SECONDS = 10,
};

/* The callbacks run on the monitor's thread, one at a time. They must read only atomics, or what a
 * briefly held lock guards. */
typedef struct cairn_monitor_source {
    /* Appends with server/ops/metrics.h. The monitor adds cairn_build_info, cairn_process_*,
     * cairn_log_* and cairn_http_*. */
    void (*collect)(void *context, cairn_buffer *page);
    /* Each gives NULL if all is well, and otherwise a static line that says what is not. */
    const char *(*why_unhealthy)(void *context); /* a restart would help */
    const char *(*why_unready)(void *context);   /* new clients should go elsewhere */
    void *context;
} cairn_monitor_source;

typedef struct cairn_monitor cairn_monitor;

/* NULL on failure, such as a taken port. The source's context and the log must outlive it. */
cairn_monitor *cairn_monitor_start(const cairn_address *address, cairn_monitor_source source,
                                   cairn_log *log, cairn_error *error);

/* Where it listens, with the real port. */
cairn_address cairn_monitor_address(const cairn_monitor *monitor);

/* No callback runs once this returns. Accepts NULL. */
void cairn_monitor_stop(cairn_monitor *monitor);
