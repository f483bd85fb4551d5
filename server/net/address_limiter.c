#include "server/net/address_limiter.h"

#include "common/containers/array.h"
#include "common/containers/hash_seed.h"
#include "common/containers/index_map.h"
#include "common/containers/list.h"

#include <math.h>
#include <netinet/in.h>
#include <pthread.h>

typedef struct source {
    cairn_list_node idle; /* linked while it has no connection */
    uint64_t key;
    uint32_t admitted, refused; /* connections that are open */
    double refilled_at;         /* when its token bucket will be full again */
} source;

struct cairn_address_limiter {
    cairn_address_limits limits;
    pthread_mutex_t lock; /* guards the rest */
    CAIRN_ARRAY(source *) sources;
    cairn_index_map index_of_key;
    cairn_list_node idle; /* oldest first */
    uint32_t idle_count;
};

/* The key is a seeded hash, so that nobody can choose addresses that collide in the map. */
uint64_t cairn_address_key(const struct sockaddr *endpoint)
{
    const uint8_t *bytes = (const uint8_t *)&((const struct sockaddr_in *)endpoint)->sin_addr;
    size_t size = sizeof(struct in_addr);
    if (endpoint->sa_family == AF_INET6) {
        const struct in6_addr *host = &((const struct sockaddr_in6 *)endpoint)->sin6_addr;
        const bool is_ipv4 = IN6_IS_ADDR_V4MAPPED(host);
        bytes = host->s6_addr + (is_ipv4 ? sizeof *host - size : 0);
        size = is_ipv4 ? size : sizeof *host / 2;
    }
    return cairn_hash_bytes(cairn_hash_seed(), bytes, size) | 1;
}

cairn_address_limiter *cairn_address_limiter_create(cairn_address_limits limits)
{
    cairn_address_limiter *limiter = cairn_allocate(1, sizeof *limiter);
    limiter->limits = limits;
    pthread_mutex_init(&limiter->lock, NULL);
    cairn_list_init(&limiter->idle);
    return limiter;
}

void cairn_address_limiter_destroy(cairn_address_limiter *limiter)
{
    for (uint32_t i = 0; i < limiter->sources.count; i++) {
        free(limiter->sources.items[i]);
    }
    cairn_array_free(&limiter->sources);
    cairn_index_map_free(&limiter->index_of_key);
    pthread_mutex_destroy(&limiter->lock);
    free(limiter);
}

/* An idle address whose bucket is full is the same as one that was never seen. */
static void forget_idle(cairn_address_limiter *limiter, double now)
{
    while (limiter->idle_count > 0) {
        source *oldest = CAIRN_CONTAINER_OF(limiter->idle.next, source, idle);
        if (oldest->refilled_at > now && limiter->idle_count < CAIRN_MAX_IDLE_ADDRESSES) {
            break;
        }
        const uint32_t index = cairn_index_map_get(&limiter->index_of_key, oldest->key);
        const source *last = limiter->sources.items[limiter->sources.count - 1];
        cairn_index_map_put(&limiter->index_of_key, last->key, index);
        cairn_index_map_remove(&limiter->index_of_key, oldest->key);
        cairn_array_swap_remove(&limiter->sources, index);
        cairn_list_remove(&oldest->idle);
        limiter->idle_count--;
        free(oldest);
    }
}

static source *find_or_add(cairn_address_limiter *limiter, uint64_t key)
{
    const uint32_t index = cairn_index_map_get(&limiter->index_of_key, key);
    if (index != CAIRN_NO_INDEX) {
        return limiter->sources.items[index];
    }
    source *added = cairn_allocate(1, sizeof *added);
    added->key = key;
    cairn_index_map_put(&limiter->index_of_key, key, limiter->sources.count);
    cairn_array_push(&limiter->sources, added);
    return added;
}

/* A token bucket, held as one time: it lacks (refilled_at - now) * rate of its `burst` tokens. */
static bool take_token(source *from, cairn_address_limits limits, double now)
{
    if (limits.rate == 0) {
        return true;
    }
    if ((from->refilled_at - now) * limits.rate > limits.burst - 1) {
        return false;
    }
    from->refilled_at = fmax(from->refilled_at, now) + 1 / limits.rate;
    return true;
}

cairn_admission cairn_address_limiter_admit(cairn_address_limiter *limiter, uint64_t key,
                                            double now)
{
    cairn_admission admission = {CAIRN_ADMITTED, key};
    pthread_mutex_lock(&limiter->lock);
    forget_idle(limiter, now);
    source *from = find_or_add(limiter, key);
    limiter->idle_count -= cairn_list_is_linked(&from->idle);
    cairn_list_remove(&from->idle);
    if (limiter->limits.connections > 0 && from->admitted >= limiter->limits.connections) {
        admission.verdict = CAIRN_TOO_MANY_CONNECTIONS;
    } else if (!take_token(from, limiter->limits, now)) {
        admission.verdict = CAIRN_CONNECTS_TOO_OFTEN;
    }
    if (admission.verdict == CAIRN_ADMITTED) {
        from->admitted++;
    } else if (from->refused < CAIRN_MAX_LINGERING_REFUSALS) {
        from->refused++;
    } else {
        admission.key = 0;
    }
    pthread_mutex_unlock(&limiter->lock);
    return admission;
}

void cairn_address_limiter_release(cairn_address_limiter *limiter, cairn_admission admission)
{
    if (admission.key == 0) {
        return;
    }
    pthread_mutex_lock(&limiter->lock);
    source *from = find_or_add(limiter, admission.key);
    (*(admission.verdict == CAIRN_ADMITTED ? &from->admitted : &from->refused))--;
    if (from->admitted + from->refused == 0) {
        cairn_list_move_to_back(&limiter->idle, &from->idle);
        limiter->idle_count++;
    }
    pthread_mutex_unlock(&limiter->lock);
}

uint32_t cairn_address_limiter_size(cairn_address_limiter *limiter)
{
    pthread_mutex_lock(&limiter->lock);
    const uint32_t size = limiter->sources.count;
    pthread_mutex_unlock(&limiter->lock);
    return size;
}
