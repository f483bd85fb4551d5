#include "server/net/web/site.h"

#include "common/containers/array.h"
#include "server/net/web/origin.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

#define UPGRADE                                                                                    \
    "GET /stream HTTP/1.1\r\nConnection: keep-alive, Upgrade\r\nUpgrade: WebSocket\r\n"            \
    "Sec-WebSocket-Version: 13\r\n"
#define KEY "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n"

static const cairn_web_asset ASSETS[] = {
    {"/index.html", "text/html", "\"1\"", {(const uint8_t *)"page", 4}},
    {"/a.js",
     "text/javascript",
     "\"2\"",
     {(const uint8_t *)"script", 6},
     {(const uint8_t *)"gz", 2}},
    {0},
};
static const cairn_option_list ALLOWED = {{"HTTPS://Game.Example:443/", "http://[::1]:5173"}, 2};
static const cairn_site LOCAL = {ASSETS, &ALLOWED, .lets_anybody_command = true};

typedef struct answer {
    int status;
    char text[2048];
} answer;

static answer ask_in_steps(const cairn_site *site, const char *text, size_t step)
{
    cairn_http_reader reader;
    cairn_http_request request;
    cairn_http_reader_init(&reader);
    cairn_bytes received = {(const uint8_t *)text, 0};
    do {
        cr_assert_lt(received.size, strlen(text), "no answer to %s", text);
        received.size += step;
    } while (!cairn_http_read(&reader, received, &request));
    cairn_http_response response;
    cairn_site_respond(site, &request, &response);
    answer result = {(int)response.status};
    snprintf(result.text, sizeof result.text, "%s%.*s", cairn_buffer_text(&response.head),
             (int)response.body.size, response.body.data ? (const char *)response.body.data : "");
    cairn_buffer_free(&response.head);
    return result;
}

/* The answer must not depend on how the bytes arrive. */
static answer ask(const cairn_site *site, const char *text)
{
    const answer whole = ask_in_steps(site, text, strlen(text));
    cr_assert_str_eq(ask_in_steps(site, text, 1).text, whole.text);
    return whole;
}

Test(site, answers_each_request_as_http_says)
{
    static const struct {
        const char *request;
        int status;
        const char *part;
    } CASES[] = {
        {"GET /?player=ann HTTP/1.1\r\nHost: a\r\n\r\n", 200, "Length: 4\r\n\r\npage"},
        {"GET http://a HTTP/1.0\r\n\r\n", 200, "frame-ancestors 'none'"},
        {"GET /a.js HTTP/1.0\r\nEmpty:\r\naccept-encoding: br, GZIP;q=0.5\r\n\r\n", 200,
         "gzip\r\n\r\ngz"},
        {"GET /a.js HTTP/1.0\r\nAccept-Encoding: gzip; q=0.0, br\r\n\r\n", 200, "\r\n\r\nscript"},
        {"GET /a.js HTTP/1.0\r\nIf-None-Match: \"0\", W/\"2\"\r\n\r\n", 304, "ETag: W/\"2\""},
        {"GET /a.js HTTP/1.0\r\nIf-None-Match: W/\"1\"\r\n\r\n", 200, "text/javascript"},
        {"GET /a.js HTTP/1.0\r\nOrigin: https://game.example\r\n\r\n", 200,
         "Allow-Origin: https://game.example\r"},
        {"GET /../a.js HTTP/1.0\r\n\r\n", 404, "not found"},
        {"GET /metrics HTTP/1.0\r\n\r\n", 404, "--http"},
        {"POST / HTTP/1.0\r\nContent-Length: 99\r\n\r\n", 405, "Allow: GET, HEAD"},
        {"GET / HTTP/1.1\r\n\r\n", 400, "Host"},
        {"GET / HTTP/1.1\r\nHost: a\r\nhost: b\r\n\r\n", 400, "repeated"},
        {"GET / HTTP/2.0\r\n\r\n", 400, "HTTP/1.1 are"},
        {"HELLO", 400, "method"},
        {"GET /stream HTTP/1.1\r\nHost: localhost\r\n\r\n", 426, "Sec-WebSocket-Version: 13"},
        {UPGRADE "Host: localhost\r\nSec-WebSocket-Key: short==\r\n\r\n", 400, "Key"},
        {UPGRADE KEY "Host: localhost\r\n\r\n", 101, "s3pPLMBiTxaQ9kYGzzhZRbK+xOo="},
    };
    for (size_t i = 0; i < CAIRN_COUNT_OF(CASES); i++) {
        const answer got = ask(&LOCAL, CASES[i].request);
        cr_assert(got.status == CASES[i].status && strstr(got.text, CASES[i].part), "%s gave %s",
                  CASES[i].request, got.text);
    }
    const answer head = ask(&LOCAL, "HEAD / HTTP/1.0\r\nOrigin: https://other.example\r\n\r\n");
    cr_assert_str_eq(strstr(head.text, "Length"), "Length: 4\r\n\r\n");
    cr_assert_null(strstr(head.text, "Allow-Origin"));
}

Test(site, refuses_a_head_past_its_limit)
{
    char text[CAIRN_HTTP_MAX_HEAD + 2];
    for (int excess = 0; excess <= 1; excess++) {
        const int filler = CAIRN_HTTP_MAX_HEAD - (int)strlen("GET / HTTP/1.0\r\nA: \r\n\r\n");
        snprintf(text, sizeof text, "GET / HTTP/1.0\r\nA: %0*d\r\n\r\n", filler + excess, 0);
        cr_assert_eq(ask_in_steps(&LOCAL, text, strlen(text)).status, excess ? 431 : 200);
    }
}

Test(site, lets_in_only_its_own_pages_and_the_allowed_ones)
{
    const cairn_site secure = {ASSETS, &ALLOWED, .is_secure = true};
    const struct {
        const cairn_site *site;
        const char *host, *origin;
        int status;
    } cases[] = {
        {&LOCAL, "127.0.0.1:7447", "http://127.0.0.1:7447", 101},
        {&LOCAL, "[::1]:7447", "http://[::1]:7447", 101},
        {&LOCAL, "App.Localhost", "https://app.localhost", 101},
        {&LOCAL, "localhost:7447", "https://game.example", 101},
        {&LOCAL, "localhost:7447", "http://[::1]:5173", 101},
        {&LOCAL, "localhost:7447", "http://localhost:8000", 403},
        {&LOCAL, "localhost:7447", "http://game.example", 403},
        {&LOCAL, "localhost:7447", "https://game.example:444", 403},
        {&LOCAL, "localhost:7447", "https://game.example.other.example", 403},
        {&LOCAL, "localhost:7447", "null", 403},
        {&LOCAL, "localhost:7447", "", 403},
        {&LOCAL, "other.example:7447", "http://other.example:7447", 403},
        {&LOCAL, "localhost.other.example", "http://localhost.other.example", 403},
        {&LOCAL, "127.0.0.1.other.example", "https://game.example", 403},
        {&LOCAL, "0.0.0.0:7447", "http://0.0.0.0:7447", 403},
        {&secure, "world.example", "https://world.example", 101},
        {&secure, "world.example:7447", "http://world.example:7447", 403},
    };
    for (size_t i = 0; i < CAIRN_COUNT_OF(cases); i++) {
        char text[512];
        snprintf(text, sizeof text, UPGRADE KEY "Origin: %s\r\nHost: %s\r\n\r\n", cases[i].origin,
                 cases[i].host);
        cr_assert_eq(ask(cases[i].site, text).status, cases[i].status, "%s", text);
    }
}

Test(site, an_allowed_origin_must_be_one)
{
    static const char *const BAD[] = {
        "game.example",      "*",      "null", "https://*.example", "https://game.example/play",
        "http://a,http://b", "http://"};
    cairn_error error;
    cr_assert(cairn_origin_check("capacitor://localhost", &error));
    for (size_t i = 0; i < CAIRN_COUNT_OF(BAD); i++) {
        cr_assert_not(cairn_origin_check(BAD[i], &error), "%s", BAD[i]);
    }
}
