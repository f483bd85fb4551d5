#include "tests/support/http.h"

#include "tests/support/wait.h"

#include <arpa/inet.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int cairn_test_connect(uint16_t port)
{
    const struct sockaddr_in endpoint = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const struct timeval patience = {.tv_sec = (time_t)CAIRN_TEST_PATIENCE_SECONDS};
    const int link = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (link < 0 || setsockopt(link, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) != 0 ||
        connect(link, (const struct sockaddr *)&endpoint, sizeof endpoint) != 0) {
        cairn_test_abort("cannot connect to port %u: %s", port, strerror(errno));
    }
    return link;
}

int cairn_test_http_send(uint16_t port, const char *request, cairn_buffer *body)
{
    const int link = cairn_test_connect(port);
    send(link, request, strlen(request), MSG_NOSIGNAL);
    cairn_buffer answer = {0};
    char chunk[4096];
    for (ssize_t size; (size = read(link, chunk, sizeof chunk)) > 0;) {
        cairn_buffer_printf(&answer, "%.*s", (int)size, chunk);
    }
    close(link);

    const char *text = cairn_buffer_text(&answer);
    const char *gap = strstr(text, "\r\n\r\n");
    const char *code = strchr(text, ' ');
    const int status = gap && code ? (int)strtol(code, NULL, 10) : 0;
    cairn_buffer_clear(body);
    cairn_buffer_append_text(body, gap ? gap + 4 : "");
    cairn_buffer_free(&answer);
    return status;
}

int cairn_test_http_get(uint16_t port, const char *path, cairn_buffer *body)
{
    cairn_buffer request = {0};
    cairn_buffer_printf(&request, "GET %s HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n",
                        path);
    const int status = cairn_test_http_send(port, cairn_buffer_text(&request), body);
    cairn_buffer_free(&request);
    return status;
}

double cairn_test_metric(uint16_t port, const char *series)
{
    cairn_buffer page = {0};
    cairn_buffer start = {0};
    cairn_test_http_get(port, "/metrics", &page);
    cairn_buffer_printf(&start, "\n%s ", series);
    const char *line = strstr(cairn_buffer_text(&page), cairn_buffer_text(&start));
    const double value = line ? strtod(line + start.size, NULL) : NAN;
    cairn_buffer_free(&page);
    cairn_buffer_free(&start);
    return value;
}
