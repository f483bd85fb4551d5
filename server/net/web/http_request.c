#include "server/net/web/http_request.h"

#include <string.h>
#include <strings.h>

static const char *const HEADER_NAMES[CAIRN_HEADER_COUNT] = {
    [CAIRN_HEADER_HOST] = "Host",
    [CAIRN_HEADER_ORIGIN] = "Origin",
    [CAIRN_HEADER_WEBSOCKET_KEY] = "Sec-WebSocket-Key",
    [CAIRN_HEADER_WEBSOCKET_VERSION] = "Sec-WebSocket-Version",
    [CAIRN_HEADER_UPGRADE] = "Upgrade",
    [CAIRN_HEADER_ACCEPT_ENCODING] = "Accept-Encoding",
    [CAIRN_HEADER_IF_NONE_MATCH] = "If-None-Match",
};

bool cairn_http_text_is(cairn_text text, const char *word)
{
    return text.data && text.size == strlen(word) && strncasecmp(text.data, word, text.size) == 0;
}

static cairn_text trim(const char *start, const char *end)
{
    while (start < end && (*start == ' ' || *start == '\t')) {
        start++;
    }
    while (start < end && (end[-1] == ' ' || end[-1] == '\t')) {
        end--;
    }
    return (cairn_text){start, (size_t)(end - start)};
}

/* Takes what comes before the separator, and that too, off the front of `rest`. */
static cairn_text take_until(cairn_text *rest, char separator)
{
    const char *start = rest->data;
    const char *found = memchr(start, separator, rest->size);
    const char *end = start + rest->size;
    *rest = found ? trim(found + 1, end) : (cairn_text){end, 0};
    return trim(start, found ? found : end);
}

/* Such as "q=0" or "q=0.000". */
static bool is_zero_quality(cairn_text parameter)
{
    if (!cairn_http_text_is(take_until(&parameter, '='), "q")) {
        return false;
    }
    while (parameter.size > 0 && (*parameter.data == '0' || *parameter.data == '.')) {
        parameter = (cairn_text){parameter.data + 1, parameter.size - 1};
    }
    return parameter.size == 0;
}

bool cairn_http_list_has(cairn_text list, const char *word)
{
    while (list.size > 0) {
        cairn_text item = take_until(&list, ',');
        if (cairn_http_text_is(take_until(&item, ';'), word)) {
            return !is_zero_quality(item);
        }
    }
    return false;
}

static cairn_text text_of(const cairn_http_reader *reader, cairn_http_span span)
{
    return span.end > 0 ? trim(reader->bytes + span.start, reader->bytes + span.end)
                        : (cairn_text){0};
}

/* The parser gives each text in as many runs as it arrived in. No text starts at offset 0. */
static int extend(const cairn_http_reader *reader, cairn_http_span *span, const char *run,
                  size_t size)
{
    const uint32_t start = (uint32_t)(run - reader->bytes);
    *span = (cairn_http_span){span->end > 0 ? span->start : start, start + (uint32_t)size};
    return 0;
}

static void finish_header(cairn_http_reader *reader)
{
    for (cairn_http_header header = 0; header < CAIRN_HEADER_COUNT; header++) {
        if (!cairn_http_text_is(text_of(reader, reader->name), HEADER_NAMES[header])) {
            continue;
        }
        if (reader->headers[header].end == 0) {
            reader->headers[header] = reader->value;
        } else if (header < CAIRN_HEADER_UPGRADE) {
            reader->has_repeat = true;
        }
    }
    reader->name = reader->value = (cairn_http_span){0};
}

static int on_target(http_parser *parser, const char *run, size_t size)
{
    cairn_http_reader *reader = parser->data;
    return extend(reader, &reader->target, run, size);
}

static int on_name(http_parser *parser, const char *run, size_t size)
{
    cairn_http_reader *reader = parser->data;
    if (reader->value.end > 0) {
        finish_header(reader);
    }
    return extend(reader, &reader->name, run, size);
}

static int on_value(http_parser *parser, const char *run, size_t size)
{
    cairn_http_reader *reader = parser->data;
    return extend(reader, &reader->value, run, size);
}

static int on_head(http_parser *parser)
{
    enum {
        STOP_WITHOUT_BODY = 2 /* it also sets `upgrade`, so that is read first */
    };
    cairn_http_reader *reader = parser->data;
    finish_header(reader);
    reader->is_complete = true;
    reader->is_upgrade = parser->upgrade;
    return STOP_WITHOUT_BODY;
}

/* NULL, or the fault. */
static const char *describe(const cairn_http_reader *reader, cairn_http_request *request)
{
    const http_parser *parser = &reader->parser;
    const cairn_text target = text_of(reader, reader->target);
    struct http_parser_url url;
    http_parser_url_init(&url);
    if (parser->http_major != 1) {
        return "only HTTP/1.0 and HTTP/1.1 are spoken here";
    }
    if (reader->has_repeat) {
        return "a header that may come once is repeated";
    }
    if (parser->http_minor > 0 && reader->headers[CAIRN_HEADER_HOST].end == 0) {
        return "the Host header is missing";
    }
    if (http_parser_parse_url(target.data, target.size, parser->method == HTTP_CONNECT, &url)) {
        return "the target is not a URL";
    }
    request->method = parser->method;
    request->asks_for_upgrade = reader->is_upgrade && parser->http_minor > 0;
    request->path =
        url.field_set & 1 << UF_PATH
            ? (cairn_text){target.data + url.field_data[UF_PATH].off, url.field_data[UF_PATH].len}
            : (cairn_text){"/", 1};
    for (cairn_http_header header = 0; header < CAIRN_HEADER_COUNT; header++) {
        request->headers[header] = text_of(reader, reader->headers[header]);
    }
    return NULL;
}

void cairn_http_reader_init(cairn_http_reader *reader)
{
    *reader = (cairn_http_reader){0};
    http_parser_init(&reader->parser, HTTP_REQUEST);
}

bool cairn_http_read(cairn_http_reader *reader, cairn_bytes received, cairn_http_request *request)
{
    static const http_parser_settings CALLBACKS = {.on_url = on_target,
                                                   .on_header_field = on_name,
                                                   .on_header_value = on_value,
                                                   .on_headers_complete = on_head};
    const size_t size = received.size < CAIRN_HTTP_MAX_HEAD ? received.size : CAIRN_HTTP_MAX_HEAD;
    reader->parser.data = reader;
    reader->bytes = (const char *)received.data;
    if (size > reader->parsed) { /* to the parser, no bytes mean the end of the stream */
        reader->parsed += http_parser_execute(
            &reader->parser, &CALLBACKS, reader->bytes + reader->parsed, size - reader->parsed);
    }
    *request = (cairn_http_request){.has_more = received.size > reader->parsed};
    if (HTTP_PARSER_ERRNO(&reader->parser) != HPE_OK) {
        request->fault = http_errno_description(HTTP_PARSER_ERRNO(&reader->parser));
        request->is_foreign = HTTP_PARSER_ERRNO(&reader->parser) == HPE_INVALID_METHOD &&
                              !memmem(reader->bytes, size, " HTTP/", strlen(" HTTP/"));
    } else if (reader->is_complete) {
        request->fault = describe(reader, request);
    } else if (size == CAIRN_HTTP_MAX_HEAD) {
        request->fault = "its headers are over the limit of 16384 bytes";
        request->is_too_large = true;
    }
    return request->fault || reader->is_complete;
}
