#include "server/physics/broadphase/broadphase.h"

#include "server/physics/tuning.h"

enum {
    SEARCH_GRAIN = 64,
    MAX_PAIRS_KEPT = 1 << 16,
    ITEMS_A_SEARCH = 32, /* items that a rebuild may sort for each search in the step */
};

typedef struct cairn_broadphase_searcher {
    cairn_index_array hits;
    cairn_sorted_list found;
    cairn_index_array crowded[CAIRN_PAIR_KINDS];
    char cache_line_padding[64]; /* from the next thread's cache line */
} searcher;

static cairn_tree *tree_of(cairn_broadphase *broadphase, const cairn_proxy *proxy)
{
    return proxy->is_static ? &broadphase->static_tree : &broadphase->moving_tree;
}

void cairn_broadphase_add(cairn_broadphase *broadphase, uint32_t slot, cairn_proxy proxy)
{
    while (broadphase->proxies.count <= slot) {
        cairn_array_push(&broadphase->proxies, (cairn_proxy){0});
    }
    /* A slot that was emptied since the last search may still be listed. */
    const bool listed = broadphase->proxies.items[slot].moved;
    if (proxy.moved && !listed) {
        cairn_array_push(&broadphase->moved, slot);
    }
    proxy.moved |= listed;
    broadphase->proxies.items[slot] = proxy;
    cairn_tree_insert(tree_of(broadphase, &proxy), slot, proxy.box);
}

static cairn_proxy *move_proxy(cairn_broadphase *broadphase, uint32_t slot, cairn_aabb box)
{
    cairn_proxy *proxy = &broadphase->proxies.items[slot];
    if (!proxy->moved) {
        cairn_array_push(&broadphase->moved, slot);
    }
    proxy->box = box;
    proxy->moved = true;
    return proxy;
}

void cairn_broadphase_move(cairn_broadphase *broadphase, uint32_t slot, cairn_aabb box)
{
    cairn_tree_move(tree_of(broadphase, move_proxy(broadphase, slot, box)), slot, box);
}

void cairn_broadphase_move_all(cairn_broadphase *broadphase, const cairn_proxy_move *moves,
                               uint32_t count, cairn_aligned_scratch *scratch)
{
    cairn_tree *tree = &broadphase->moving_tree;
    const bool rebuilds = count > tree->count / 2;
    for (uint32_t i = 0; i < count; i++) {
        move_proxy(broadphase, moves[i].slot, moves[i].box);
        (rebuilds ? cairn_tree_move_for_rebuild : cairn_tree_move)(tree, moves[i].slot,
                                                                   moves[i].box);
    }
    if (rebuilds) {
        cairn_tree_rebuild(tree, scratch);
    }
}

void cairn_broadphase_remove(cairn_broadphase *broadphase, uint32_t slot)
{
    cairn_proxy *proxy = &broadphase->proxies.items[slot];
    cairn_tree_remove(tree_of(broadphase, proxy), slot);
    *proxy = (cairn_proxy){.box = CAIRN_AABB_EMPTY, .moved = proxy->moved};
}

static void rebuild_if_worthwhile(cairn_tree *tree, uint32_t searches,
                                  cairn_aligned_scratch *scratch)
{
    if (tree->insertions > tree->count / 2 && searches > tree->count / ITEMS_A_SEARCH) {
        cairn_tree_rebuild(tree, scratch);
    }
}

void cairn_broadphase_rebuild_trees(cairn_broadphase *broadphase, cairn_aligned_scratch *scratch)
{
    rebuild_if_worthwhile(&broadphase->static_tree, broadphase->moved.count, scratch);
    rebuild_if_worthwhile(&broadphase->moving_tree, broadphase->moved.count, scratch);
}

static void find_neighbours(const cairn_broadphase *broadphase, uint32_t slot, cairn_pair_kind kind,
                            searcher *self)
{
    const cairn_proxy *proxy = &broadphase->proxies.items[slot];
    const uint32_t before = self->hits.count;
    if (!cairn_tree_search(cairn_broadphase_tree_for(broadphase, proxy, kind), proxy->box,
                           &self->hits, before + CAIRN_MANY_NEIGHBOURS)) {
        self->hits.count = before;
        cairn_array_push(&self->crowded[kind], slot);
    }
}

static void search_around(const cairn_broadphase *broadphase, uint32_t slot, searcher *self)
{
    const cairn_proxy *proxy = &broadphase->proxies.items[slot];
    self->hits.count = 0;
    find_neighbours(broadphase, slot, CAIRN_PAIRS_STATIC, self);
    if (!proxy->is_static) {
        find_neighbours(broadphase, slot, CAIRN_PAIRS_MOVING, self);
    }
    for (uint32_t i = 0; i < self->hits.count; i++) {
        const uint32_t hit = self->hits.items[i];
        const cairn_proxy *other = &broadphase->proxies.items[hit];
        const bool old = aabb_overlaps(proxy->searched, other->searched);
        if ((!old || proxy->deferred) && hit != slot && cairn_proxies_match(proxy, other)) {
            cairn_array_push(&self->found,
                             (cairn_sorted_entry){.key = cairn_pair_key(slot, hit), .index = old});
        }
    }
}

static void search_moved(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    const cairn_broadphase *broadphase = context;
    for (uint32_t i = begin; i < end; i++) {
        search_around(broadphase, broadphase->moved.items[i], &broadphase->searchers.items[worker]);
    }
}

static void mark_searched(cairn_broadphase *broadphase)
{
    for (uint32_t i = 0; i < broadphase->moved.count; i++) {
        cairn_proxy *proxy = &broadphase->proxies.items[broadphase->moved.items[i]];
        proxy->searched = proxy->box;
        proxy->moved = proxy->deferred = false;
    }
    broadphase->moved.count = 0;
}

void cairn_broadphase_discard(cairn_sorted_list *found)
{
    if (found->count > MAX_PAIRS_KEPT) {
        cairn_array_free(found);
    }
    cairn_sorted_list_clear(found);
}

static void collect(cairn_broadphase *broadphase, searcher *from, cairn_sorted_list *found)
{
    for (uint32_t i = 0; i < from->found.count; i++) {
        cairn_array_push(found, from->found.items[i]);
    }
    cairn_broadphase_discard(&from->found);
    for (cairn_pair_kind kind = 0; kind < CAIRN_PAIR_KINDS; kind++) {
        while (from->crowded[kind].count > 0) {
            const uint32_t slot = cairn_array_pop(&from->crowded[kind]);
            cairn_array_push(&broadphase->crowded[kind], (cairn_sorted_entry){.key = slot});
        }
    }
}

/* Two bodies that both moved have each found the other. */
static void drop_repeats(cairn_sorted_list *found)
{
    for (uint32_t i = 1; i < found->count; i++) {
        if (found->items[i - 1].key == found->items[i].key) {
            found->items[i - 1].key = CAIRN_DROPPED_KEY;
        }
    }
    cairn_sorted_list_compact(found);
}

void cairn_broadphase_search(cairn_broadphase *broadphase, cairn_workers *workers, uint32_t threads,
                             cairn_sorted_list *found)
{
    while (broadphase->searchers.count < threads) {
        cairn_array_push(&broadphase->searchers, (searcher){0});
    }
    cairn_workers_run(workers, search_moved, broadphase, broadphase->moved.count, SEARCH_GRAIN);
    mark_searched(broadphase);
    cairn_sorted_list_clear(found);
    cairn_sorted_list_clear(&broadphase->crowded[CAIRN_PAIRS_STATIC]);
    cairn_sorted_list_clear(&broadphase->crowded[CAIRN_PAIRS_MOVING]);
    for (uint32_t i = 0; i < threads; i++) {
        collect(broadphase, &broadphase->searchers.items[i], found);
    }
    cairn_sorted_list_sort(found);
    drop_repeats(found);
    cairn_sorted_list_sort(&broadphase->crowded[CAIRN_PAIRS_STATIC]);
    cairn_sorted_list_sort(&broadphase->crowded[CAIRN_PAIRS_MOVING]);
}

bool cairn_broadphase_defer(cairn_broadphase *broadphase, uint32_t slot)
{
    cairn_proxy *proxy = &broadphase->proxies.items[slot];
    if (proxy->deferred) {
        return false;
    }
    proxy->moved = proxy->deferred = true;
    cairn_array_push(&broadphase->moved, slot);
    return true;
}

static void free_searchers(cairn_broadphase *broadphase)
{
    for (uint32_t i = 0; i < broadphase->searchers.count; i++) {
        cairn_array_free(&broadphase->searchers.items[i].hits);
        cairn_array_free(&broadphase->searchers.items[i].found);
        cairn_array_free(&broadphase->searchers.items[i].crowded[CAIRN_PAIRS_STATIC]);
        cairn_array_free(&broadphase->searchers.items[i].crowded[CAIRN_PAIRS_MOVING]);
    }
    cairn_array_free(&broadphase->searchers);
}

void cairn_broadphase_shrink(cairn_broadphase *broadphase)
{
    free_searchers(broadphase);
    cairn_array_shrink(&broadphase->moved);
}

void cairn_broadphase_free(cairn_broadphase *broadphase)
{
    free_searchers(broadphase);
    cairn_array_free(&broadphase->crowded[CAIRN_PAIRS_STATIC]);
    cairn_array_free(&broadphase->crowded[CAIRN_PAIRS_MOVING]);
    cairn_array_free(&broadphase->proxies);
    cairn_array_free(&broadphase->moved);
    cairn_tree_free(&broadphase->static_tree);
    cairn_tree_free(&broadphase->moving_tree);
}
