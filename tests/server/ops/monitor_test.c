#include "server/ops/metrics.h"
#include "server/ops/monitor.h"
#include "tests/support/http.h"

#include <criterion/criterion.h>
#include <string.h>
#include <unistd.h>

typedef struct service {
    _Atomic bool stuck;
    cairn_monitor_source source;
    cairn_monitor *monitor;
    uint16_t port;
    cairn_buffer body;
} service;

static void collect(void *context, cairn_buffer *page)
{
    cairn_metrics_gauge(page, "cairn_stuck", "Whether it is.", ((service *)context)->stuck);
}

static const char *why_unhealthy(void *context)
{
    return ((service *)context)->stuck ? "stuck" : NULL;
}

static const char *why_unready(void *context)
{
    (void)context;
    return "loading";
}

static void start(service *s)
{
    *s = (service){.source = {collect, why_unhealthy, why_unready, s}};
    cairn_error error;
    s->monitor = cairn_monitor_start(&(cairn_address){"127.0.0.1", 0}, s->source, NULL, &error);
    cr_assert_not_null(s->monitor, "%s", error.message);
    s->port = cairn_monitor_address(s->monitor).port;
}

static void stop_while_healthy(service *s)
{
    cr_assert_eq(cairn_test_http_get(s->port, "/healthz", &s->body), 200);
    cairn_monitor_stop(s->monitor);
    cairn_buffer_free(&s->body);
}

Test(monitor, reports_its_source)
{
    service s;
    start(&s);
    s.stuck = true;
    cr_assert_eq(cairn_test_http_get(s.port, "/healthz?verbose", &s.body), 503);
    cr_assert_str_eq(cairn_buffer_text(&s.body), "stuck\n");
    cr_assert_eq(cairn_test_http_get(s.port, "/readyz", &s.body), 503);
    cr_assert_str_eq(cairn_buffer_text(&s.body), "loading\n");
    cr_assert_eq(cairn_test_metric(s.port, "cairn_stuck"), 1);
    cr_assert_eq(cairn_test_metric(s.port, "cairn_http_requests_total"), 4);
    s.stuck = false;
    stop_while_healthy(&s);
}

Test(monitor, refuses_what_it_does_not_serve)
{
    service s;
    start(&s);
    cr_assert_eq(cairn_test_http_get(s.port, "/", &s.body), 404);
    cr_assert_eq(cairn_test_http_send(s.port, "POST /metrics HTTP/1.0\r\n\r\n", &s.body), 405);
    cr_assert_neq(cairn_test_http_send(s.port, "nonsense\r\n\r\n", &s.body), 200);
    cr_assert_eq(cairn_test_http_send(s.port, "HEAD /metrics HTTP/1.0\r\n\r\n", &s.body), 200);
    cr_assert_eq(s.body.size, 0);

    cairn_buffer huge = {0};
    cairn_buffer_printf(&huge, "GET /healthz HTTP/1.0\r\nX: %0*d\r\n\r\n",
                        CAIRN_MONITOR_MAX_REQUEST_SIZE, 0);
    cr_assert_neq(cairn_test_http_send(s.port, cairn_buffer_text(&huge), &s.body), 200);
    cairn_buffer_free(&huge);
    stop_while_healthy(&s);
}

Test(monitor, idle_connections_do_not_lock_a_probe_out)
{
    service s;
    start(&s);
    int idle[4 * CAIRN_MONITOR_MAX_CONNECTIONS];
    const size_t count = sizeof idle / sizeof idle[0];
    for (size_t i = 0; i < count; i++) {
        idle[i] = cairn_test_connect(s.port);
    }
    cr_assert_eq(cairn_test_metric(s.port, "cairn_http_evictions_total"),
                 count + 1 - CAIRN_MONITOR_MAX_CONNECTIONS);
    cr_assert_eq(read(idle[0], &(char){0}, 1), 0);
    stop_while_healthy(&s);
}

Test(monitor, names_a_taken_port)
{
    service s;
    start(&s);
    const cairn_address taken = cairn_monitor_address(s.monitor);
    cairn_error error;
    cr_assert_null(cairn_monitor_start(&taken, s.source, NULL, &error));
    cr_assert(strstr(error.message, cairn_address_format(&taken).text));
    cr_assert(strstr(error.message, "in use"));
    stop_while_healthy(&s);
}
