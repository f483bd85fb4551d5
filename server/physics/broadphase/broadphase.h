/* Finds the bodies whose padded boxes have come to overlap. It keeps no list of pairs: two boxes
 * that overlap now and did not at the last search are a new pair. */
#pragma once

#include "server/physics/broadphase/tree.h"
#include "server/physics/support/sorted_list.h"
#include "server/physics/support/workers.h"

typedef struct cairn_proxy {
    cairn_aabb box;
    cairn_aabb searched; /* the box at the last search */
    uint32_t group;
    uint32_t mask;
    bool is_static; /* two static proxies never pair */
    bool moved;     /* since the last search */
    bool deferred;  /* it may lack any of its pairs, so the next search reports them all */
} cairn_proxy;

typedef enum cairn_pair_kind {
    CAIRN_PAIRS_STATIC, /* one of the bodies is static */
    CAIRN_PAIRS_MOVING,
    CAIRN_PAIR_KINDS,
} cairn_pair_kind;

/* A zeroed one is empty. */
typedef struct cairn_broadphase {
    CAIRN_ARRAY(cairn_proxy) proxies; /* by body slot */
    cairn_tree static_tree;
    cairn_tree moving_tree;
    cairn_index_array moved;
    CAIRN_ARRAY(struct cairn_broadphase_searcher) searchers; /* by thread */
    /* Keyed by slot: the proxies that had too many neighbours for the last search. */
    cairn_sorted_list crowded[CAIRN_PAIR_KINDS];
} cairn_broadphase;

static inline uint64_t cairn_pair_key(uint32_t a, uint32_t b)
{
    return a > b ? (uint64_t)a << 32 | b : (uint64_t)b << 32 | a;
}

static inline uint32_t cairn_pair_key_high(uint64_t key)
{
    return (uint32_t)(key >> 32);
}

static inline uint32_t cairn_pair_key_low(uint64_t key)
{
    return (uint32_t)key;
}

static inline bool cairn_proxies_match(const cairn_proxy *a, const cairn_proxy *b)
{
    return (a->group & b->mask) != 0 && (b->group & a->mask) != 0 &&
           !(a->is_static && b->is_static);
}

static inline cairn_pair_kind cairn_pair_kind_of(const cairn_proxy *a, const cairn_proxy *b)
{
    return a->is_static || b->is_static ? CAIRN_PAIRS_STATIC : CAIRN_PAIRS_MOVING;
}

/* The tree that holds a proxy's partners of one kind. */
static inline const cairn_tree *cairn_broadphase_tree_for(const cairn_broadphase *broadphase,
                                                          const cairn_proxy *proxy,
                                                          cairn_pair_kind kind)
{
    return kind == CAIRN_PAIRS_STATIC && !proxy->is_static ? &broadphase->static_tree
                                                           : &broadphase->moving_tree;
}

/* Takes the proxy as given. One that is `moved` is searched next time. */
void cairn_broadphase_add(cairn_broadphase *broadphase, uint32_t slot, cairn_proxy proxy);
void cairn_broadphase_move(cairn_broadphase *broadphase, uint32_t slot, cairn_aabb box);
void cairn_broadphase_remove(cairn_broadphase *broadphase, uint32_t slot);

typedef struct cairn_proxy_move {
    cairn_aabb box;
    uint32_t slot;
} cairn_proxy_move;

/* Moves proxies that are not static. For most of them at once, a new tree is the quicker way. */
void cairn_broadphase_move_all(cairn_broadphase *broadphase, const cairn_proxy_move *moves,
                               uint32_t count, cairn_aligned_scratch *scratch);

/* Rebuilds the trees, if that would soon pay for itself. Call it before a search. No result
 * depends on it. */
void cairn_broadphase_rebuild_trees(cairn_broadphase *broadphase, cairn_aligned_scratch *scratch);

/* Fills `found` with the keys of the new pairs, in order. An entry's `index` is 1 if the pair may
 * have been reported before. A proxy with many neighbours of a kind is listed in `crowded` instead,
 * and the caller must pair it or defer it. */
void cairn_broadphase_search(cairn_broadphase *broadphase, cairn_workers *workers, uint32_t threads,
                             cairn_sorted_list *found);

/* Leaves a crowded proxy to the next search. False if it already was. */
bool cairn_broadphase_defer(cairn_broadphase *broadphase, uint32_t slot);

/* Empties a list of found pairs. A very long one, as after loading a scene, is freed. */
void cairn_broadphase_discard(cairn_sorted_list *found);

/* Frees the working memory of past searches. */
void cairn_broadphase_shrink(cairn_broadphase *broadphase);

void cairn_broadphase_free(cairn_broadphase *broadphase);
