/* HOST:PORT, where HOST is a name, an IPv4 address, or an IPv6 address in brackets. */
#pragma once

#include "common/error.h"

#include <stdint.h>

struct addrinfo;
struct sockaddr;

enum {
    CAIRN_HOST_SIZE = 256, /* DNS allows 253 characters */
    CAIRN_DEFAULT_PORT = 7447
};

typedef struct cairn_address {
    char host[CAIRN_HOST_SIZE]; /* without brackets; empty for "no address" */
    uint16_t port;
} cairn_address;

#define CAIRN_DEFAULT_ADDRESS ((cairn_address){"127.0.0.1", CAIRN_DEFAULT_PORT})

typedef struct cairn_address_text {
    char text[CAIRN_HOST_SIZE + sizeof "tls://[]:65535"];
} cairn_address_text;

/* Checks the form only, and accepts port 0. */
bool cairn_address_parse(const char *text, cairn_address *address, cairn_error *error);

/* The form that cairn_address_parse reads: printf("%s", cairn_address_format(&a).text). */
cairn_address_text cairn_address_format(const cairn_address *address);

/* As they are written: no name is looked up. */
bool cairn_address_equals(const cairn_address *a, const cairn_address *b);

/* A server as a client names it: HOST:PORT, or tls://HOST:PORT. */
typedef struct cairn_url {
    cairn_address address;
    bool is_tls;
} cairn_url;

#define CAIRN_DEFAULT_URL ((cairn_url){CAIRN_DEFAULT_ADDRESS, false})

bool cairn_url_parse(const char *text, cairn_url *url, cairn_error *error);
cairn_address_text cairn_url_format(const cairn_url *url);

/* The TCP endpoints, best first. Blocks while a name is looked up. Release with freeaddrinfo(). */
bool cairn_address_resolve(const cairn_address *address, struct addrinfo **endpoints,
                           cairn_error *error);

/* The numeric form of an IPv4 or IPv6 endpoint. */
cairn_address cairn_address_of(const struct sockaddr *endpoint);

/* Whether only this machine can reach the endpoint. */
bool cairn_address_is_loopback(const struct sockaddr *endpoint);
