#include "tests/bench/engine/catalogue/catalogue.h"

#include "common/containers/array.h"
#include "common/text/number.h"
#include "tests/bench/engine/catalogue/scenes.h"

#include <string.h>

enum {
    MAX_SIZE = 1000000 /* the N in a name */
};

/* Values of a scene's `world`. Where it says nothing of sleep, the mode decides. */
static const char PLAIN[] = "{}";
static const char AWAKE[] = "{\"gravity\": [0, -10, 0], \"sleep\": {\"enabled\": false}}";
static const char SLEEPY[] = "{\"gravity\": [0, -10, 0], \"sleep\": {\"enabled\": true}}";

typedef struct entry {
    const char *name;
    bench_scene_writer *write;
    const char *world;
    uint32_t size; /* zero if it follows the name */
    bench_traits traits;
} entry;

static const entry ENTRIES[] = {
    {"tower", bench_scene_tower, PLAIN, 7, {0}},
    {"pyramid", bench_scene_pyramid, PLAIN, 20, {0}},
    {"pile", bench_scene_pile, PLAIN, 25, {.flows = true}},
    {"drum", bench_scene_drum, PLAIN, 4000, {.flows = true}},
    {"many-pyramids", bench_scene_many_pyramids, AWAKE, 7, {.steps = 100}},
    {"convex-pile", bench_scene_convex_pile, SLEEPY, 8, {500, .flows = true}},
    {"convex-on-terrain", bench_scene_convex_on_terrain, SLEEPY, 21, {500, .flows = true}},
    {"washer", bench_scene_washer, SLEEPY, 12, {500, .flows = true}},
    {"fast-bodies",
     bench_scene_fast_bodies,
     SLEEPY,
     1000,
     {100, .flows = true, .is_enclosed = true, .needs_ccd = true}},
    {"large-world", bench_scene_large_world, SLEEPY, 300, {500, .flows = true}},
    {"falling-trees", bench_scene_falling_trees, SLEEPY, 20, {500, .flows = true}},
    {"joint-grid", bench_scene_joint_grid, AWAKE, 50, {100, .flows = true}},
    {"ragdoll-rain", bench_scene_ragdoll_rain, SLEEPY, 5, {400, .flows = true, .needs_ccd = true}},
    {"cart-poles", bench_scene_cart_poles, AWAKE, 256, {600, .flows = true}},
    {"cars", bench_scene_cars, AWAKE, 100, {600, .flows = true}},
    {"box-field", bench_scene_box_field, PLAIN, 10000, {0}},
    {"hull-field", bench_scene_hull_field, PLAIN, 10000, {0}},
    {"terrain", bench_scene_terrain, PLAIN, 256, {0}},
    {"stairs", bench_scene_stairs, PLAIN, 20, {0}},
    {"box-yard", bench_scene_box_yard, PLAIN, 2000, {0}},
    {"sleepers", bench_scene_sleepers, PLAIN, 316, {.flows = true}},
    {"column-", bench_scene_column, PLAIN, 0, {0}},
    {"ratio-", bench_scene_ratio, PLAIN, 0, {0}},
    {"stacks-", bench_scene_stacks, PLAIN, 0, {0}},
    {"heap-", bench_scene_heap, PLAIN, 0, {.flows = true}},
};

/* Zero unless `name` means this entry. */
static uint32_t size_named(const entry *scene, const char *name)
{
    if (scene->size > 0) {
        return strcmp(name, scene->name) == 0 ? scene->size : 0;
    }
    const size_t stem = strlen(scene->name);
    uint64_t size = 0;
    const bool matches = strncmp(name, scene->name, stem) == 0 &&
                         cairn_parse_unsigned(name + stem, &size) && size <= MAX_SIZE;
    return matches ? (uint32_t)size : 0;
}

bool bench_catalogue_write(const char *name, cairn_buffer *text, bench_traits *traits)
{
    for (size_t i = 0; i < CAIRN_COUNT_OF(ENTRIES); i++) {
        const uint32_t size = size_named(&ENTRIES[i], name);
        if (size > 0) {
            bench_writer out = {.text = text, .random = {12345}};
            bench_write(&out, "{\"version\": 1, \"world\": %s", ENTRIES[i].world);
            ENTRIES[i].write(&out, size);
            bench_end_scene(&out);
            *traits = ENTRIES[i].traits;
            return true;
        }
    }
    return false;
}
