/* Finds the endpoints of an address without blocking. A name is looked up on a thread of its own,
 * because getaddrinfo can take many seconds. */
#pragma once

#include "common/os/address.h"

typedef struct cairn_lookup cairn_lookup;

/* NULL if there is no memory or no thread for it. */
cairn_lookup *cairn_lookup_start(const cairn_address *address);

const char *cairn_lookup_host(const cairn_lookup *lookup);

/* Whether it is done. Its thread has then ended. */
bool cairn_lookup_poll(cairn_lookup *lookup);

/* Once it is done: the endpoints, which the lookup owns, or NULL and why. */
const struct addrinfo *cairn_lookup_result(const cairn_lookup *lookup, cairn_error *error);

/* Takes NULL. Never waits for the resolver: a thread that is still at work cleans up after itself,
 * and its code stays loaded. */
void cairn_lookup_release(cairn_lookup *lookup);
