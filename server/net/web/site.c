#include "server/net/web/site.h"

#include <openssl/evp.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <string.h>

/* A page loads only its own files, though a server may send its WebSocket on to another. It has no
 * inline script or style, and no other page may frame it, which could trick a user into commanding.
 */
#define SECURITY_POLICY                                                                            \
    "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' data: blob:; "       \
    "connect-src 'self' ws: wss:; "                                                                \
    "object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

/* A world may move to a server that did not exist when the page was loaded. */
#define CLUSTER_POLICY "; connect-src 'self' ws: wss:"

#define WEBSOCKET_GUID "258EAFA5-E914-47DA-95CA-C5AB0DC85B11" /* RFC 6455, section 1.3 */

enum {
    KEY_SIZE = 24,    /* 16 bytes in base64 */
    ACCEPT_SIZE = 28, /* a SHA-1 digest in base64 */
    MOST_QUOTED = 100 /* bytes of a header in an error */
};

static int quoted_size(cairn_text text)
{
    return text.size < MOST_QUOTED ? (int)text.size : MOST_QUOTED;
}

static void begin(cairn_http_response *response, enum http_status status, bool is_in_cluster)
{
    response->status = status;
    cairn_buffer_printf(&response->head,
                        "HTTP/1.1 %d %s\r\nConnection: close\r\n"
                        "X-Content-Type-Options: nosniff\r\nReferrer-Policy: no-referrer\r\n"
                        "Content-Security-Policy: " SECURITY_POLICY "%s\r\n",
                        status, http_status_str(status), is_in_cluster ? CLUSTER_POLICY : "");
}

/* Says what `response->error` holds. */
static void write_error(cairn_http_response *response, enum http_status status, bool has_body)
{
    const char *message = response->error.message;
    begin(response, status, false);
    if (status == HTTP_STATUS_METHOD_NOT_ALLOWED) {
        cairn_buffer_append_text(&response->head, "Allow: GET, HEAD\r\n");
    } else if (status == HTTP_STATUS_UPGRADE_REQUIRED) {
        cairn_buffer_append_text(&response->head, "Connection: Upgrade\r\nUpgrade: websocket\r\n"
                                                  "Sec-WebSocket-Version: 13\r\n");
    }
    cairn_buffer_printf(&response->head,
                        "Content-Type: text/plain; charset=utf-8\r\nContent-Length: %zu\r\n\r\n",
                        strlen(message) + 1);
    if (has_body) {
        cairn_buffer_printf(&response->head, "%s\n", message);
    }
}

static enum http_status refuse(cairn_http_response *response, enum http_status status,
                               const char *message)
{
    cairn_error_set(&response->error, CAIRN_ERROR_BAD_REQUEST, "%s", message);
    return status;
}

static bool is_of_cluster(const cairn_site *site, const cairn_origin *origin)
{
    const bool has_scheme = strcmp(origin->scheme, "https") == 0 ||
                            (!site->is_secure && strcmp(origin->scheme, "http") == 0);
    for (uint32_t i = 0; has_scheme && site->cluster_hosts && i < site->cluster_hosts->count; i++) {
        if (cairn_address_equals(&site->cluster_hosts->items[i], &origin->address)) {
            return true;
        }
    }
    return false;
}

static bool is_listed(const cairn_site *site, const cairn_origin *origin)
{
    for (uint32_t i = 0; i < site->allowed_origins->count; i++) {
        const char *text = site->allowed_origins->items[i];
        cairn_origin allowed;
        if (cairn_origin_parse(cairn_text_of(text), &allowed) &&
            cairn_origin_equals(origin, &allowed)) {
            return true;
        }
    }
    return is_of_cluster(site, origin);
}

/* A page of a plain port has an https origin if a proxy in front speaks TLS. */
static bool is_own(const cairn_site *site, const cairn_origin *origin, cairn_text host)
{
    const bool is_secure = site->is_secure || strcmp(origin->scheme, "https") == 0;
    cairn_origin own;
    return cairn_origin_of_host(is_secure ? "https" : "http", host, &own) &&
           cairn_origin_equals(origin, &own);
}

/* Browsers always send the page's origin. But a page whose name has been pointed at this machine
 * looks like the server's own, and only its Host gives it away. */
static bool check_page(const cairn_site *site, const cairn_http_request *request,
                       cairn_error *error)
{
    const cairn_text page = request->headers[CAIRN_HEADER_ORIGIN];
    const cairn_text host = request->headers[CAIRN_HEADER_HOST];
    cairn_origin origin;
    if (page.data && !(cairn_origin_parse(page, &origin) &&
                       (is_own(site, &origin, host) || is_listed(site, &origin)))) {
        return cairn_fail(error, CAIRN_ERROR_FORBIDDEN,
                          "a page of the origin \"%.*s\" may not connect (--allow-origin)",
                          quoted_size(page), page.data);
    }
    if (site->lets_anybody_command &&
        !(cairn_origin_of_host("http", host, &origin) && cairn_origin_is_loopback(&origin))) {
        return cairn_fail(error, CAIRN_ERROR_FORBIDDEN,
                          "every client may command this server, so it must be reached as "
                          "localhost or by a loopback address, not as \"%.*s\" "
                          "(--control-token-file)",
                          quoted_size(host), host.data);
    }
    return true;
}

/* False unless the key is 16 bytes in base64. */
static bool derive_accept(cairn_text key, unsigned char accept[ACCEPT_SIZE + 1])
{
    unsigned char text[KEY_SIZE + sizeof WEBSOCKET_GUID];
    unsigned char digest[SHA_DIGEST_LENGTH];
    if (key.size != KEY_SIZE || memcmp(key.data + KEY_SIZE - 2, "==", 2) != 0 ||
        EVP_DecodeBlock(text, (const unsigned char *)key.data, KEY_SIZE) < 0) {
        return false;
    }
    memcpy(text, key.data, KEY_SIZE);
    memcpy(text + KEY_SIZE, WEBSOCKET_GUID, sizeof WEBSOCKET_GUID);
    return SHA1(text, sizeof text - 1, digest) && EVP_EncodeBlock(accept, digest, sizeof digest);
}

static enum http_status accept_websocket(const cairn_site *site, const cairn_http_request *request,
                                         cairn_http_response *response)
{
    const cairn_text *headers = request->headers;
    unsigned char accept[ACCEPT_SIZE + 1];
    if (request->method != HTTP_GET || !request->asks_for_upgrade ||
        !cairn_http_list_has(headers[CAIRN_HEADER_UPGRADE], "websocket") ||
        !cairn_http_text_is(headers[CAIRN_HEADER_WEBSOCKET_VERSION], "13")) {
        return refuse(response, HTTP_STATUS_UPGRADE_REQUIRED,
                      "/stream is a WebSocket, of version 13");
    }
    if (!check_page(site, request, &response->error)) {
        return HTTP_STATUS_FORBIDDEN;
    }
    if (!derive_accept(headers[CAIRN_HEADER_WEBSOCKET_KEY], accept)) {
        return refuse(response, HTTP_STATUS_BAD_REQUEST,
                      "Sec-WebSocket-Key must be 16 bytes in base64");
    }
    if (request->has_more) {
        return refuse(response, HTTP_STATUS_BAD_REQUEST,
                      "a client must wait for the answer to its upgrade before it sends more");
    }
    cairn_buffer_printf(&response->head,
                        "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\n"
                        "Upgrade: websocket\r\nSec-WebSocket-Accept: %s\r\n\r\n",
                        accept);
    return HTTP_STATUS_SWITCHING_PROTOCOLS;
}

static const cairn_web_asset *find_asset(const cairn_site *site, cairn_text path)
{
    for (const cairn_web_asset *asset = site->assets; asset && asset->path; asset++) {
        if (cairn_text_equals(path, asset->path) ||
            (cairn_text_equals(path, "/") && strcmp(asset->path, "/index.html") == 0)) {
            return asset;
        }
    }
    return NULL;
}

/* The tag is weak, since both encodings have it. A page of an allowed origin may import the file.
 */
static enum http_status write_asset(const cairn_site *site, const cairn_http_request *request,
                                    const cairn_web_asset *asset, cairn_http_response *response)
{
    const cairn_text cached = request->headers[CAIRN_HEADER_IF_NONE_MATCH];
    const bool is_cached =
        cairn_http_text_is(cached, "*") ||
        (cached.data && memmem(cached.data, cached.size, asset->etag, strlen(asset->etag)));
    cairn_buffer *head = &response->head;
    begin(response, is_cached ? HTTP_STATUS_NOT_MODIFIED : HTTP_STATUS_OK,
          site->cluster_hosts != NULL);
    cairn_buffer_printf(
        head, "ETag: W/%s\r\nCache-Control: no-cache\r\nVary: Accept-Encoding, Origin\r\n",
        asset->etag);
    const cairn_text page = request->headers[CAIRN_HEADER_ORIGIN];
    cairn_origin origin;
    if (cairn_origin_parse(page, &origin) && is_listed(site, &origin)) {
        cairn_buffer_printf(head, "Access-Control-Allow-Origin: %.*s\r\n", (int)page.size,
                            page.data);
    }
    if (!is_cached) {
        const bool is_gzipped =
            asset->gzipped.size > 0 &&
            cairn_http_list_has(request->headers[CAIRN_HEADER_ACCEPT_ENCODING], "gzip");
        const cairn_bytes body = is_gzipped ? asset->gzipped : asset->content;
        cairn_buffer_printf(head, "Content-Type: %s\r\nContent-Length: %zu\r\n%s",
                            asset->media_type, body.size,
                            is_gzipped ? "Content-Encoding: gzip\r\n" : "");
        response->body = request->method == HTTP_GET ? body : (cairn_bytes){0};
    }
    cairn_buffer_append_text(head, "\r\n");
    return response->status;
}

/* Writes the response or, for a status of 400 or more, only its error. */
static enum http_status route(const cairn_site *site, const cairn_http_request *request,
                              cairn_http_response *response)
{
    if (request->fault) {
        cairn_error_set(&response->error, CAIRN_ERROR_BAD_REQUEST, "bad HTTP request: %s",
                        request->fault);
        return request->is_too_large ? HTTP_STATUS_REQUEST_HEADER_FIELDS_TOO_LARGE
                                     : HTTP_STATUS_BAD_REQUEST;
    }
    if (cairn_text_equals(request->path, "/stream")) {
        return accept_websocket(site, request, response);
    }
    if (site->refusal) {
        response->error = *site->refusal;
        return site->refusal->code == CAIRN_ERROR_LIMIT ? HTTP_STATUS_SERVICE_UNAVAILABLE
                                                        : HTTP_STATUS_BAD_REQUEST;
    }
    if (request->method != HTTP_GET && request->method != HTTP_HEAD) {
        return refuse(response, HTTP_STATUS_METHOD_NOT_ALLOWED, "only GET and HEAD are allowed");
    }
    const cairn_web_asset *asset = find_asset(site, request->path);
    return asset ? write_asset(site, request, asset, response)
                 : refuse(response, HTTP_STATUS_NOT_FOUND,
                          "not found: the viewer is at /, and metrics are on the --http port");
}

void cairn_site_respond(const cairn_site *site, const cairn_http_request *request,
                        cairn_http_response *response)
{
    *response = (cairn_http_response){0};
    response->status = route(site, request, response);
    if (response->status >= HTTP_STATUS_BAD_REQUEST) {
        write_error(response, response->status, request->fault || request->method != HTTP_HEAD);
    }
}
