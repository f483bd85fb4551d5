#include "server/net/web/origin.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* False if it does not fit, or holds a NUL. */
static bool copy_in_lower_case(char *to, size_t capacity, cairn_text text)
{
    if (text.size == 0 || text.size >= capacity || memchr(text.data, '\0', text.size)) {
        return false;
    }
    for (size_t i = 0; i < text.size; i++) {
        to[i] = (char)tolower((unsigned char)text.data[i]);
    }
    to[text.size] = '\0';
    return true;
}

bool cairn_origin_of_host(const char *scheme, cairn_text host, cairn_origin *origin)
{
    char authority[sizeof(cairn_address_text) + sizeof ":443"];
    if (!copy_in_lower_case(authority, sizeof(cairn_address_text), host)) {
        return false;
    }
    if (!strchr(authority, ':') || authority[host.size - 1] == ']') {
        snprintf(authority + host.size, sizeof ":443", strcmp(scheme, "https") ? ":80" : ":443");
    }
    snprintf(origin->scheme, sizeof origin->scheme, "%s", scheme);
    cairn_error error;
    return cairn_address_parse(authority, &origin->address, &error);
}

bool cairn_origin_parse(cairn_text text, cairn_origin *origin)
{
    const char *gap = text.size > 0 ? memmem(text.data, text.size, "://", 3) : NULL;
    char scheme[sizeof origin->scheme];
    if (!gap ||
        !copy_in_lower_case(scheme, sizeof scheme,
                            (cairn_text){text.data, (size_t)(gap - text.data)}) ||
        scheme[strspn(scheme, "abcdefghijklmnopqrstuvwxyz0123456789+-.")] != '\0') {
        return false;
    }
    cairn_text host = {gap + 3, text.size - (size_t)(gap + 3 - text.data)};
    host.size -= host.size > 0 && host.data[host.size - 1] == '/';
    return cairn_origin_of_host(scheme, host, origin);
}

bool cairn_origin_equals(const cairn_origin *a, const cairn_origin *b)
{
    return strcmp(a->scheme, b->scheme) == 0 && a->address.port == b->address.port &&
           strcmp(a->address.host, b->address.host) == 0;
}

/* RFC 6761 reserves "localhost" and the names below it. */
bool cairn_origin_is_loopback(const cairn_origin *origin)
{
    const char *host = origin->address.host;
    struct sockaddr_in v4 = {.sin_family = AF_INET};
    struct sockaddr_in6 v6 = {.sin6_family = AF_INET6};
    if (inet_pton(AF_INET, host, &v4.sin_addr) == 1) {
        return cairn_address_is_loopback((struct sockaddr *)&v4);
    }
    if (inet_pton(AF_INET6, host, &v6.sin6_addr) == 1) {
        return cairn_address_is_loopback((struct sockaddr *)&v6);
    }
    const char *last_dot = strrchr(host, '.');
    return strcmp(last_dot ? last_dot + 1 : host, "localhost") == 0;
}

bool cairn_origin_check(const char *text, cairn_error *error)
{
    cairn_origin origin;
    return cairn_origin_parse(cairn_text_of(text), &origin) ||
           cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                      "must be one origin with no path, such as https://game.example or "
                      "http://localhost:5173, not \"%.300s\"",
                      text);
}
