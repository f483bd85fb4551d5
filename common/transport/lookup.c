#include "common/transport/lookup.h"

#include "common/transport/lookup_thread.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <stdatomic.h>
#include <stdlib.h>

struct cairn_lookup {
    atomic_int owners;
    atomic_bool done;
    bool has_thread;
    cairn_lookup_thread thread;
    cairn_address address;
    struct addrinfo *endpoints;
    cairn_error error;
};

static bool is_numeric(const char *host)
{
    struct in6_addr parsed;
    return inet_pton(AF_INET, host, &parsed) == 1 || inet_pton(AF_INET6, host, &parsed) == 1;
}

static void resolve(cairn_lookup *lookup)
{
    if (!cairn_address_resolve(&lookup->address, &lookup->endpoints, &lookup->error)) {
        lookup->endpoints = NULL;
    }
    atomic_store(&lookup->done, true);
}

static void drop_reference(cairn_lookup *lookup)
{
    if (atomic_fetch_sub(&lookup->owners, 1) == 1) {
        if (lookup->endpoints) {
            freeaddrinfo(lookup->endpoints);
        }
        free(lookup);
    }
}

static void *resolve_and_release(void *lookup)
{
    resolve(lookup);
    drop_reference(lookup);
    return NULL;
}

static bool start_thread(cairn_lookup *lookup)
{
    lookup->thread = (cairn_lookup_thread){resolve_and_release, lookup};
    lookup->has_thread = cairn_lookup_thread_start(&lookup->thread);
    return lookup->has_thread;
}

cairn_lookup *cairn_lookup_start(const cairn_address *address)
{
    cairn_lookup *lookup = calloc(1, sizeof *lookup);
    if (!lookup) {
        return NULL;
    }
    const bool numeric = is_numeric(address->host);
    lookup->address = *address;
    atomic_init(&lookup->owners, numeric ? 1 : 2);
    atomic_init(&lookup->done, false);
    if (numeric) {
        resolve(lookup);
    } else if (!start_thread(lookup)) {
        free(lookup);
        return NULL;
    }
    return lookup;
}

const char *cairn_lookup_host(const cairn_lookup *lookup)
{
    return lookup->address.host;
}

bool cairn_lookup_poll(cairn_lookup *lookup)
{
    const bool is_done = atomic_load(&lookup->done);
    if (is_done && lookup->has_thread) {
        cairn_lookup_thread_join(&lookup->thread);
        lookup->has_thread = false;
    }
    return is_done;
}

const struct addrinfo *cairn_lookup_result(const cairn_lookup *lookup, cairn_error *error)
{
    if (!lookup->endpoints) {
        *error = lookup->error;
    }
    return lookup->endpoints;
}

void cairn_lookup_release(cairn_lookup *lookup)
{
    if (!lookup) {
        return;
    }
    if (!cairn_lookup_poll(lookup)) {
        cairn_lookup_thread_abandon(&lookup->thread); /* getaddrinfo cannot be interrupted */
    }
    drop_reference(lookup);
}
