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
    cairn_index_array crowded;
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

void cairn_broadphase_move(cairn_broadphase *broadphase, uint32_t slot, cairn_aabb box)
{
    cairn_proxy *proxy = &broadphase->proxies.items[slot];
    if (!proxy->moved) {
        cairn_array_push(&broadphase->moved, slot);
    }
    proxy->box = box;
    proxy->moved = true;
    proxy->report_all |= proxy->crowded;
    cairn_tree_move(tree_of(broadphase, proxy), slot, box);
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

/* Whether the body has too many neighbours of its own size to pair with: see tuning.h. */
static bool is_crowd(const cairn_broadphase *broadphase, const cairn_proxy *proxy,
                     const cairn_index_array *hits)
{
    const uint32_t affordable = CAIRN_NEIGHBOUR_BUDGET / broadphase->moved.count;
    if (hits->count <= CAIRN_FEW_NEIGHBOURS) {
        return false;
    }
    const float least_area = aabb_half_area(proxy->box) / 4;
    const cairn_vec3 third = vec3_scale(aabb_size(proxy->box), 1.0f / 3);
    const cairn_aabb middle = {vec3_add(proxy->box.low, third), vec3_sub(proxy->box.high, third)};
    uint32_t peers = 0;
    uint32_t inside = 0;
    for (uint32_t i = 0; i < hits->count; i++) {
        const cairn_proxy *other = &broadphase->proxies.items[hits->items[i]];
        if (aabb_half_area(other->box) >= least_area && cairn_proxies_match(proxy, other)) {
            const cairn_vec3 center = aabb_center(other->box);
            peers++;
            inside += aabb_contains(middle, (cairn_aabb){center, center});
        }
    }
    return inside > CAIRN_MAX_COINCIDENT_BODIES || peers > CAIRN_MAX_NEIGHBOURS ||
           (peers > CAIRN_FEW_NEIGHBOURS && peers > affordable);
}

/* Gives false for a body in a crowd. A large body may rightly have any number of small neighbours,
 * so the search widens until it has them all, or too many of the body's own size. */
static bool find_moving_neighbours(const cairn_broadphase *broadphase, const cairn_proxy *proxy,
                                   cairn_index_array *hits)
{
    for (uint32_t most = 2 * CAIRN_MAX_COINCIDENT_BODIES;; most *= 4) {
        hits->count = 0;
        const bool whole = cairn_tree_search(&broadphase->moving_tree, proxy->box, hits, most);
        if (is_crowd(broadphase, proxy, hits)) {
            hits->count = 0;
            return false;
        }
        if (whole) {
            return true;
        }
    }
}

static void search_around(const cairn_broadphase *broadphase, uint32_t slot, searcher *self)
{
    const cairn_proxy *proxy = &broadphase->proxies.items[slot];
    if (!find_moving_neighbours(broadphase, proxy, &self->hits)) {
        cairn_array_push(&self->crowded, slot);
    }
    if (!proxy->is_static) {
        cairn_tree_search(&broadphase->static_tree, proxy->box, &self->hits, UINT32_MAX);
    }
    for (uint32_t i = 0; i < self->hits.count; i++) {
        const uint32_t hit = self->hits.items[i];
        const cairn_proxy *other = &broadphase->proxies.items[hit];
        const bool old = aabb_overlaps(proxy->searched, other->searched);
        if ((!old || proxy->report_all) && hit != slot && cairn_proxies_match(proxy, other)) {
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
        proxy->moved = proxy->report_all = proxy->crowded = false;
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
    for (uint32_t i = 0; i < from->crowded.count; i++) {
        broadphase->proxies.items[from->crowded.items[i]].crowded = true;
    }
    broadphase->crowded += from->crowded.count;
    cairn_broadphase_discard(&from->found);
    from->crowded.count = 0;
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
    for (uint32_t i = 0; i < threads; i++) {
        collect(broadphase, &broadphase->searchers.items[i], found);
    }
    cairn_sorted_list_sort(found);
    drop_repeats(found);
}

void cairn_broadphase_free(cairn_broadphase *broadphase)
{
    for (uint32_t i = 0; i < broadphase->searchers.count; i++) {
        cairn_array_free(&broadphase->searchers.items[i].hits);
        cairn_array_free(&broadphase->searchers.items[i].found);
        cairn_array_free(&broadphase->searchers.items[i].crowded);
    }
    cairn_array_free(&broadphase->searchers);
    cairn_array_free(&broadphase->proxies);
    cairn_array_free(&broadphase->moved);
    cairn_tree_free(&broadphase->static_tree);
    cairn_tree_free(&broadphase->moving_tree);
}
