/* The head of one HTTP request, read by http-parser as its bytes arrive. A body is never read. */
#pragma once

#include "common/containers/buffer.h"
#include "proto/value/value.h"

#include <http_parser.h>

enum {
    CAIRN_HTTP_MAX_HEAD = 16 * 1024 /* bytes */
};

/* The headers that are kept. */
typedef enum cairn_http_header {
    CAIRN_HEADER_HOST,
    CAIRN_HEADER_ORIGIN,
    CAIRN_HEADER_WEBSOCKET_KEY,
    CAIRN_HEADER_WEBSOCKET_VERSION,
    /* The rest are lists, which may come in several lines. The first line counts. */
    CAIRN_HEADER_UPGRADE,
    CAIRN_HEADER_ACCEPT_ENCODING,
    CAIRN_HEADER_IF_NONE_MATCH,
    CAIRN_HEADER_COUNT,
} cairn_http_header;

/* Its texts point into the bytes that were parsed. */
typedef struct cairn_http_request {
    const char *fault; /* NULL, or why it is malformed; the rest is then unset */
    bool is_too_large; /* the fault is its size */
    bool is_foreign;   /* the fault is that nothing marks it as HTTP at all */
    enum http_method method;
    bool asks_for_upgrade;                  /* by HTTP/1.1, with both Connection and Upgrade */
    bool has_more;                          /* bytes follow the head */
    cairn_text path;                        /* without the query, and not decoded */
    cairn_text headers[CAIRN_HEADER_COUNT]; /* `data` is NULL for one that is absent */
} cairn_http_request;

/* Offsets, since the bytes move as they grow. */
typedef struct cairn_http_span {
    uint32_t start, end;
} cairn_http_span;

typedef struct cairn_http_reader {
    http_parser parser;
    const char *bytes;
    size_t parsed;
    cairn_http_span target, name, value, headers[CAIRN_HEADER_COUNT];
    bool has_repeat, is_complete, is_upgrade;
} cairn_http_reader;

void cairn_http_reader_init(cairn_http_reader *reader);

/* `received` is all that has come so far. True once `request` is set, be it whole or malformed. */
bool cairn_http_read(cairn_http_reader *reader, cairn_bytes received, cairn_http_request *request);

/* Without regard to the case of ASCII letters. */
bool cairn_http_text_is(cairn_text text, const char *word);

/* Whether a header that is a list has `word`, and does not give it a quality of 0. */
bool cairn_http_list_has(cairn_text list, const char *word);
