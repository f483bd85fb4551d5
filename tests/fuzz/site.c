/* Requests to the clients' port. The input's first byte is the size of the runs that they come in.
 * A response is well formed, and holds nothing of the request in its headers but a listed origin.
 */
#include "server/net/web/site.h"
#include "common/containers/array.h"
#include "tests/fuzz/driver.h"

#include <string.h>

void cairn_fuzz_seed(cairn_fuzz_corpus *corpus)
{
    static const char *const REQUESTS[] = {
        "\x01GET /stream HTTP/1.1\r\nHost: localhost:7447\r\nOrigin: http://localhost:7447\r\n"
        "Connection: keep-alive, Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
        "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n\r\n",
        "\x07GET /?a=b HTTP/1.1\r\nHost: [::1]\r\nAccept-Encoding: br;q=0, gzip;q=0.5\r\n\r\n",
        "\xffHEAD http://a/ HTTP/1.0\r\nIf-None-Match: W/\"1\"\r\nOrigin: https://a\r\n\r\n",
    };
    for (size_t i = 0; i < CAIRN_COUNT_OF(REQUESTS); i++) {
        cairn_fuzz_add(corpus, (cairn_bytes){(const uint8_t *)REQUESTS[i], strlen(REQUESTS[i])});
    }
}

static void check_response(const cairn_http_request *request)
{
    static const cairn_web_asset ASSETS[] = {{"/index.html",
                                              "text/html",
                                              "\"1\"",
                                              {(const uint8_t *)"ab", 2},
                                              {(const uint8_t *)"z", 1}},
                                             {0}};
    static const cairn_option_list ALLOWED = {{"https://a.example"}, 1};
    cairn_http_response response;
    cairn_site_respond(&(cairn_site){ASSETS, &ALLOWED, .lets_anybody_command = true}, request,
                       &response);
    const char *head = cairn_buffer_text(&response.head);
    const char *allowed = strstr(head, "\r\nAccess-Control-Allow-Origin: ");
    const char *end = strstr(head, "\r\n\r\n");
    CAIRN_FUZZ_REQUIRE(strncmp(head, "HTTP/1.1 ", 9) == 0 && end);
    CAIRN_FUZZ_REQUIRE(!allowed || allowed > end || strcasestr(allowed, ": https://a.example"));
    if (response.status >= HTTP_STATUS_BAD_REQUEST) {
        cairn_fuzz_check_error(&response.error);
    } else {
        CAIRN_FUZZ_REQUIRE(!request->fault && end[4] == '\0');
    }
    cairn_buffer_free(&response.head);
}

void cairn_fuzz_one(cairn_bytes input)
{
    cairn_http_reader reader;
    cairn_http_reader_init(&reader);
    cairn_buffer received = {0};
    for (size_t at = 1; at < input.size; at = 1 + received.size) {
        const size_t step = input.data[0] + 1U;
        cairn_buffer_append(&received, input.data + at,
                            input.size - at < step ? input.size - at : step);
        cairn_http_request request;
        if (cairn_http_read(&reader, cairn_buffer_bytes(&received), &request)) {
            check_response(&request);
            break;
        }
        CAIRN_FUZZ_REQUIRE(received.size < CAIRN_HTTP_MAX_HEAD);
    }
    cairn_buffer_free(&received);
}
