/* Origins (RFC 6454) and Host headers: which web page is asking, and by what name. */
#pragma once

#include "common/containers/array.h"
#include "common/os/address.h"
#include "proto/value/value.h"

typedef CAIRN_ARRAY(cairn_address) cairn_addresses;

typedef struct cairn_origin {
    char scheme[32];       /* in lower case, like the host */
    cairn_address address; /* with the scheme's own port if none is written */
} cairn_origin;

/* Reads SCHEME://HOST[:PORT], which may end in a slash. */
bool cairn_origin_parse(cairn_text text, cairn_origin *origin);

/* The origin of a page that was fetched by `scheme` with this Host header. */
bool cairn_origin_of_host(const char *scheme, cairn_text host, cairn_origin *origin);

bool cairn_origin_equals(const cairn_origin *a, const cairn_origin *b);

/* Whether its host means this machine, whatever any name server says. */
bool cairn_origin_is_loopback(const cairn_origin *origin);

/* For a flag's value. */
bool cairn_origin_check(const char *text, cairn_error *error);
