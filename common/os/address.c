#include "common/os/address.h"

#include "common/text/number.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define TLS_SCHEME "tls://"

static bool is_name(const char *host)
{
    static const char ALLOWED[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_";
    return *host != '\0' && host[strspn(host, ALLOWED)] == '\0';
}

/* It may end in a zone, as fe80::1%eth0 does. */
static bool is_ipv6(const char *host)
{
    const size_t length = strcspn(host, "%");
    char bare[CAIRN_HOST_SIZE];
    snprintf(bare, sizeof bare, "%.*s", (int)length, host);
    struct in6_addr parsed;
    return inet_pton(AF_INET6, bare, &parsed) == 1 && (!host[length] || is_name(host + length + 1));
}

static const char *parse_host(const char *text, size_t length, char host[CAIRN_HOST_SIZE])
{
    const bool bracketed = length >= 2 && text[0] == '[' && text[length - 1] == ']';
    if (bracketed) {
        text++;
        length -= 2;
    }
    if (length == 0) {
        return "the host is missing";
    }
    if (length >= CAIRN_HOST_SIZE) {
        return "the host is too long";
    }
    snprintf(host, CAIRN_HOST_SIZE, "%.*s", (int)length, text);
    if (bracketed) {
        return is_ipv6(host) ? NULL : "the brackets hold no IPv6 address";
    }
    if (strchr(host, ':') && !strchr(host, '/')) {
        return "an IPv6 address goes in brackets, as in [::1]:7447";
    }
    return is_name(host) ? NULL : "the host is neither a name nor an address";
}

/* NULL, or what is wrong. */
static const char *parse(const char *text, cairn_address *address)
{
    const char *colon = strrchr(text, ':');
    if (!colon || strchr(colon, ']')) {
        return "the port is missing";
    }
    const char *fault = parse_host(text, (size_t)(colon - text), address->host);
    uint64_t port = 0;
    if (!fault && (!cairn_parse_unsigned(colon + 1, &port) || port > UINT16_MAX)) {
        return "the port must be from 0 to 65535";
    }
    address->port = (uint16_t)port;
    return fault;
}

bool cairn_address_parse(const char *text, cairn_address *address, cairn_error *error)
{
    cairn_address parsed = {0};
    const char *fault = parse(text, &parsed);
    if (fault) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "\"%.300s\" is not HOST:PORT: %s", text,
                          fault);
    }
    *address = parsed;
    return true;
}

static cairn_address_text format(const char *scheme, const cairn_address *address)
{
    cairn_address_text result;
    snprintf(result.text, sizeof result.text, strchr(address->host, ':') ? "%s[%s]:%u" : "%s%s:%u",
             scheme, address->host, address->port);
    return result;
}

cairn_address_text cairn_address_format(const cairn_address *address)
{
    return format("", address);
}

bool cairn_address_equals(const cairn_address *a, const cairn_address *b)
{
    return a->port == b->port && strcasecmp(a->host, b->host) == 0;
}

bool cairn_url_parse(const char *text, cairn_url *url, cairn_error *error)
{
    const bool is_tls = strncasecmp(text, TLS_SCHEME, strlen(TLS_SCHEME)) == 0;
    if (!is_tls && strstr(text, "://")) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "\"%.300s\" is not HOST:PORT: the only scheme is tls://, for a server "
                          "that browsers reach by https",
                          text);
    }
    if (!cairn_address_parse(is_tls ? text + strlen(TLS_SCHEME) : text, &url->address, error)) {
        return false;
    }
    url->is_tls = is_tls;
    return true;
}

cairn_address_text cairn_url_format(const cairn_url *url)
{
    return format(url->is_tls ? TLS_SCHEME : "", &url->address);
}
