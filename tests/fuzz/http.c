/* Requests to a real monitor on loopback, which must answer or close, and keep serving. */
#include "tests/support/http.h"
#include "common/containers/array.h"
#include "server/ops/monitor.h"
#include "tests/fuzz/driver.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

void cairn_fuzz_seed(cairn_fuzz_corpus *corpus)
{
    static const char *const REQUESTS[] = {
        "GET /metrics HTTP/1.1\r\nHost: localhost\r\nAccept: text/plain\r\n\r\n",
        "HEAD /healthz?a=%20b HTTP/1.0\r\n\r\n",
        "GET /readyz HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\n\r\n",
        "POST / HTTP/1.1\r\nContent-Length: 2\r\nExpect: 100-continue\r\n\r\nab",
    };
    for (size_t i = 0; i < CAIRN_COUNT_OF(REQUESTS); i++) {
        cairn_fuzz_add(corpus, (cairn_bytes){(const uint8_t *)REQUESTS[i], strlen(REQUESTS[i])});
    }
}

static void collect(void *context, cairn_buffer *page)
{
    (void)context, (void)page;
}

static const char *no_fault(void *context)
{
    (void)context;
    return NULL;
}

void cairn_fuzz_one(cairn_bytes input)
{
    cairn_error error;
    cairn_monitor *monitor =
        cairn_monitor_start(&(cairn_address){"127.0.0.1", 0},
                            (cairn_monitor_source){collect, no_fault, no_fault}, NULL, &error);
    CAIRN_FUZZ_REQUIRE(monitor);
    const uint16_t port = cairn_monitor_address(monitor).port;
    const int link = cairn_test_connect(port);
    send(link, input.data, input.size, MSG_NOSIGNAL);
    shutdown(link, SHUT_WR);
    char answer[4096];
    ssize_t size = 0;
    while ((size = read(link, answer, sizeof answer)) > 0) {
    }
    CAIRN_FUZZ_REQUIRE(size == 0 || errno != EAGAIN);
    close(link);
    cairn_monitor_stop(monitor);
}
