/* The invariants of islands: they partition the dynamic bodies, and no constraint spans two. */
#include "server/physics/validate/validate.h"

/* Checking each body's back link also rules out a loop. */
static bool validate_island(const cairn_physics *physics, uint32_t index, cairn_error *error)
{
    const cairn_island *island = &physics->islands.all.items[index];
    const cairn_body_node *nodes = physics->nodes.items;
    uint32_t count = 0;
    uint32_t previous = CAIRN_NO_INDEX;
    for (uint32_t body = island->first; body != CAIRN_NO_INDEX; body = nodes[body].next_in_island) {
        REQUIRE(body < physics->nodes.count && nodes[body].island == index &&
                    nodes[body].previous_in_island == previous,
                "island %u: its list is broken at body %u", index, body);
        REQUIRE(cairn_is_asleep(physics, body) == cairn_is_asleep(physics, island->first),
                "island %u: is partly asleep", index);
        previous = body;
        count++;
    }
    REQUIRE(count == island->count && previous == island->last,
            "island %u: its count or last body is wrong", index);
    return true;
}

static bool spans_islands(const cairn_physics *physics, const uint32_t bodies[2])
{
    return bodies[1] != CAIRN_NO_INDEX && cairn_is_dynamic(physics, bodies[0]) &&
           cairn_is_dynamic(physics, bodies[1]) &&
           cairn_island_of(physics, bodies[0]) != cairn_island_of(physics, bodies[1]);
}

static bool validate_links(const cairn_physics *physics, cairn_error *error)
{
    for (uint32_t index = 0; index < physics->pairs.all.count; index++) {
        const cairn_pair *pair = &physics->pairs.all.items[index];
        REQUIRE(!(pair->flags & CAIRN_PAIR_LINKED) || !spans_islands(physics, pair->bodies),
                "pair %u: links two islands", index);
    }
    for (cairn_joint_handle joint = {0}; cairn_physics_next_joint(physics, &joint);) {
        REQUIRE(!spans_islands(physics, physics->joints.all.items[joint.slot].bodies),
                "joint %u: links two islands", joint.slot);
    }
    return true;
}

bool cairn_validate_islands(const cairn_physics *physics, cairn_error *error)
{
    const cairn_islands *islands = &physics->islands;
    uint32_t in_use = 0;
    uint32_t members = 0;
    for (uint32_t body = 0; body < physics->bodies.count; body++) {
        const uint32_t index = physics->nodes.items[body].island;
        REQUIRE(cairn_is_dynamic(physics, body) ? index < islands->all.count
                                                : index == CAIRN_NO_INDEX,
                "body %u: its island disagrees with its type", body);
        if (index != CAIRN_NO_INDEX && islands->all.items[index].first == body) {
            if (!validate_island(physics, index, error)) {
                return false;
            }
            in_use++;
            members += islands->all.items[index].count;
        }
    }
    REQUIRE(members == physics->stats.dynamic_bodies, "islands: hold %u of %u dynamic bodies",
            members, physics->stats.dynamic_bodies);
    REQUIRE(in_use + islands->free_list.count == islands->all.count,
            "islands: some are neither in use nor free");
    return validate_links(physics, error);
}
