/* Answers HTTP requests: with an embedded file, or by accepting the WebSocket at /stream. It does
 * no I/O. Any answer but that acceptance ends its connection. */
#pragma once

#include "common/options/options.h"
#include "server/net/web/assets.h"
#include "server/net/web/http_request.h"
#include "server/net/web/origin.h"

typedef struct cairn_site {
    const cairn_web_asset *assets; /* may be NULL */
    const cairn_option_list *allowed_origins;
    bool is_secure;            /* the request came through this server's own TLS */
    bool lets_anybody_command; /* so a page that rebinds its name to this machine must be stopped */
    const cairn_error *refusal;           /* NULL, or why this connection will not be served */
    const cairn_addresses *cluster_hosts; /* whose pages may connect; NULL outside a cluster */
} cairn_site;

typedef struct cairn_http_response {
    enum http_status status;
    cairn_buffer head; /* the caller's to free; it includes the text of an error */
    cairn_bytes body;  /* of an asset */
    cairn_error error; /* for a status of 400 or more */
} cairn_http_response;

/* A refused connection still gets its WebSocket, since a page can read the cause only from there.
 */
void cairn_site_respond(const cairn_site *site, const cairn_http_request *request,
                        cairn_http_response *response);
