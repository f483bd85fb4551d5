/* GNU libmicrohttpd reads the requests, and runs everything here but start and stop on its thread.
 */
#include "server/ops/monitor.h"

#include "common/os/clock.h"
#include "common/os/memory.h"
#include "common/os/usage.h"
#include "common/transport/listener.h"
#include "server/ops/metrics.h"

#include <errno.h>
#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PLAIN_TEXT "text/plain; charset=utf-8"
#define PROMETHEUS_TEXT "text/plain; version=0.0.4; charset=utf-8"

struct cairn_monitor {
    struct MHD_Daemon *daemon;
    cairn_address address;
    cairn_monitor_source source;
    cairn_log *log;
    double started; /* Unix seconds */

    int connections[CAIRN_MONITOR_MAX_CONNECTIONS]; /* sockets, oldest first */
    uint32_t connection_count;
    uint64_t requests, evictions;
    cairn_log_limiter eviction_lines;
    cairn_buffer page;
};

static void append_own_metrics(cairn_monitor *monitor, cairn_buffer *page)
{
    const cairn_usage usage = cairn_usage_of(getpid());
    cairn_metrics_family(page, "cairn_build_info", "The version that runs.", CAIRN_METRIC_GAUGE);
    cairn_metrics_labelled(page, "cairn_build_info", "version", CAIRN_VERSION, 1);
    cairn_metrics_gauge(page, "cairn_process_start_time_seconds", "When it started, in Unix time.",
                        monitor->started);
    cairn_metrics_counter(page, "cairn_process_cpu_seconds_total", "CPU time of all threads.",
                          usage.cpu_seconds);
    cairn_metrics_gauge(page, "cairn_process_resident_memory_bytes", "Memory in use.",
                        (double)usage.resident_bytes);
    cairn_metrics_gauge(page, "cairn_process_open_fds", "Open descriptors.", usage.descriptors);
    cairn_metrics_gauge(page, "cairn_process_max_fds", "The limit on open descriptors.",
                        (double)sysconf(_SC_OPEN_MAX));
    cairn_metrics_counter(page, "cairn_log_dropped_lines_total",
                          "Log lines lost because nothing read them.",
                          (double)cairn_log_dropped_lines(monitor->log));
    cairn_metrics_counter(page, "cairn_http_requests_total", "HTTP requests answered.",
                          (double)monitor->requests);
    cairn_metrics_counter(page, "cairn_http_evictions_total",
                          "HTTP connections closed to make room for newer ones.",
                          (double)monitor->evictions);
}

static unsigned write_probe_result(cairn_buffer *page, const char *fault)
{
    cairn_buffer_printf(page, "%s\n", fault ? fault : "ok");
    return fault ? MHD_HTTP_SERVICE_UNAVAILABLE : MHD_HTTP_OK;
}

/* Returns the status. */
static unsigned write_page(cairn_monitor *monitor, const char *path)
{
    const cairn_monitor_source *source = &monitor->source;
    cairn_buffer *page = &monitor->page;
    if (strcmp(path, "/metrics") == 0) {
        source->collect(source->context, page);
        append_own_metrics(monitor, page);
        return MHD_HTTP_OK;
    }
    if (strcmp(path, "/healthz") == 0) {
        return write_probe_result(page, source->why_unhealthy(source->context));
    }
    if (strcmp(path, "/readyz") == 0) {
        return write_probe_result(page, source->why_unready(source->context));
    }
    cairn_buffer_append_text(page, "not found: the pages are /metrics, /healthz and /readyz\n");
    return MHD_HTTP_NOT_FOUND;
}

static enum MHD_Result send_page(struct MHD_Connection *connection, unsigned status,
                                 const char *type, const cairn_buffer *page)
{
    struct MHD_Response *response =
        page->failed
            ? NULL
            : MHD_create_response_from_buffer(page->size, page->data, MHD_RESPMEM_MUST_COPY);
    if (!response) {
        return MHD_NO;
    }
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONNECTION, "close");
    const enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

/* Answers as soon as the headers are in, so a body is never read. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *body, size_t *body_size, void **request_state)
{
    (void)version, (void)body, (void)request_state;
    *body_size = 0;
    cairn_monitor *monitor = context;
    monitor->requests++;
    cairn_buffer_clear(&monitor->page);
    if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0) {
        cairn_buffer_append_text(&monitor->page, "only GET and HEAD are allowed\n");
        return send_page(connection, MHD_HTTP_METHOD_NOT_ALLOWED, PLAIN_TEXT, &monitor->page);
    }
    const unsigned status = write_page(monitor, path);
    const char *type = strcmp(path, "/metrics") == 0 ? PROMETHEUS_TEXT : PLAIN_TEXT;
    return send_page(connection, status, type, &monitor->page);
}

static void forget_connection(cairn_monitor *monitor, int socket)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < monitor->connection_count; i++) {
        if (monitor->connections[i] != socket) {
            monitor->connections[kept++] = monitor->connections[i];
        }
    }
    monitor->connection_count = kept;
}

/* libmicrohttpd sees the shutdown, and closes the socket. */
static void evict_oldest(cairn_monitor *monitor)
{
    shutdown(monitor->connections[0], SHUT_RDWR);
    forget_connection(monitor, monitor->connections[0]);
    monitor->evictions++;
    cairn_log_limited(monitor->log, &monitor->eviction_lines, cairn_monotonic_seconds(),
                      CAIRN_LOG_WARN, "more than %d HTTP connections are open: closed the oldest",
                      CAIRN_MONITOR_MAX_CONNECTIONS);
}

static void on_connection(void *context, struct MHD_Connection *connection, void **state,
                          enum MHD_ConnectionNotificationCode event)
{
    (void)state;
    cairn_monitor *monitor = context;
    const int socket =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
        forget_connection(monitor, socket);
        return;
    }
    if (monitor->connection_count == CAIRN_MONITOR_MAX_CONNECTIONS) {
        evict_oldest(monitor);
    }
    monitor->connections[monitor->connection_count++] = socket;
}

cairn_monitor *cairn_monitor_start(const cairn_address *address, cairn_monitor_source source,
                                   cairn_log *log, cairn_error *error)
{
    cairn_listener bound;
    if (!cairn_listener_open(&bound, address, error)) {
        cairn_error_prefix(error, "cannot serve HTTP: ");
        return NULL;
    }
    while (bound.socket_count > 1) { /* libmicrohttpd takes one socket */
        close(bound.sockets[--bound.socket_count]);
    }
    const int listener = bound.sockets[0];
    cairn_monitor *monitor = cairn_allocate(1, sizeof *monitor);
    *monitor = (cairn_monitor){
        .address = bound.address, .source = source, .log = log, .started = cairn_unix_seconds()};
    /* clang-format off */
    monitor->daemon = MHD_start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, on_request, monitor,
        MHD_OPTION_LISTEN_SOCKET, listener,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, monitor,
        MHD_OPTION_CONNECTION_LIMIT, 2U * CAIRN_MONITOR_MAX_CONNECTIONS, /* with the evicted */
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CAIRN_MONITOR_MAX_REQUEST_SIZE,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)CAIRN_MONITOR_IDLE_SECONDS,
        MHD_OPTION_END);
    /* clang-format on */
    if (!monitor->daemon) {
        cairn_error_set(error, CAIRN_ERROR_IO, "cannot start the HTTP server: %s", strerror(errno));
        close(listener);
        free(monitor);
        return NULL;
    }
    return monitor;
}

cairn_address cairn_monitor_address(const cairn_monitor *monitor)
{
    return monitor->address;
}

void cairn_monitor_stop(cairn_monitor *monitor)
{
    if (monitor) {
        MHD_stop_daemon(monitor->daemon);
        cairn_buffer_free(&monitor->page);
        free(monitor);
    }
}
