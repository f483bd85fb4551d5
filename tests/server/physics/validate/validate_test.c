/* Each case breaks one invariant, expects the validator to name it, and puts it back. */
#include "server/physics/broadphase/tree_node.h"
#include "server/physics/state.h"
#include "tests/server/physics/fixture.h"

#include <string.h>

static void expect_failure(const cairn_physics *physics, const char *part)
{
    cairn_error error;
    cr_assert_not(cairn_physics_validate(physics, &error), "nothing noticed \"%s\"", part);
    cr_assert(strstr(error.message, part), "\"%s\" lacks \"%s\"", error.message, part);
}

#define EXPECT_CAUGHT(physics, field, value, part)                                                 \
    do {                                                                                           \
        const __typeof__(field) before = (field);                                                  \
        (field) = (value);                                                                         \
        expect_failure(physics, part);                                                             \
        (field) = before;                                                                          \
    } while (0)

enum {
    CRATE = 1, /* of an island of 27 */
    BOB = 28,
    LONER = 29,
};

static physics_fixture open_world(void)
{
    physics_fixture fixture = fixture_open_grounded();
    fixture_add_block(&fixture, 3, 3);
    const cairn_body_handle bob = fixture_add(&fixture, .at = {20, 9, 0});
    fixture_add(&fixture, .at = {-20, 9, 0});
    fixture_join(&fixture,
                 fixture_joint_def(&fixture, CAIRN_JOINT_BALL, bob, (cairn_body_handle){0},
                                   (cairn_position){20, 11, 0}, (cairn_vec3){1, 0, 0}));
    fixture_run(&fixture, 0.1);
    return fixture;
}

Test(validate, catches_faults_in_bodies_and_the_awake_set)
{
    physics_fixture fixture = open_world();
    cairn_physics *physics = fixture.physics;
    cairn_body *body = &physics->bodies.items[LONER];
    EXPECT_CAUGHT(physics, body->rotation.w, NAN, "not sound");
    EXPECT_CAUGHT(physics, body->velocity.linear.x, 2 * CAIRN_MAX_SPEED, "speed limit");
    EXPECT_CAUGHT(physics, physics->nodes.items[LONER].flags, CAIRN_BODY_IS_DYNAMIC, "not awake");
    EXPECT_CAUGHT(physics, physics->slots.items[LONER].in_awake_set, false, "not in the awake set");
    EXPECT_CAUGHT(physics, physics->slots.items[LONER].generation, 2, "generation");
    EXPECT_CAUGHT(physics, physics->awake.items[0].key, 0, "does not belong");
    EXPECT_CAUGHT(physics, physics->stats.awake_bodies, 0, "statistics");
    fixture_close(&fixture);
}

Test(validate, catches_faults_in_joints)
{
    physics_fixture fixture = open_world();
    cairn_physics *physics = fixture.physics;
    EXPECT_CAUGHT(physics, physics->joints.all.items[0].bodies[0], 99, "is gone");
    EXPECT_CAUGHT(physics, physics->joints.all.items[0].next[0], 0, "joint list is broken");
    EXPECT_CAUGHT(physics, physics->bodies.items[BOB].first_joint, CAIRN_NO_INDEX, "missing");
    EXPECT_CAUGHT(physics, physics->joints.count, 2, "counts");
    fixture_close(&fixture);
}

Test(validate, catches_faults_in_pairs_and_contacts)
{
    physics_fixture fixture = open_world();
    cairn_physics *physics = fixture.physics;
    cairn_pair *pair = &physics->pairs.all.items[cairn_pair_find(physics, 0, CRATE)];
    cairn_contact *contact = &physics->pairs.contacts.items[pair->first_contact];
    EXPECT_CAUGHT(physics, contact->loads[0], NAN, "not finite");
    EXPECT_CAUGHT(physics, contact->loads[0], -1, "pulls");
    EXPECT_CAUGHT(physics, contact->normal.x, 1, "unit length");
    EXPECT_CAUGHT(physics, contact->point_count, 0, "0 points");
    EXPECT_CAUGHT(physics, contact->next, pair->first_contact, "contact list is broken");
    EXPECT_CAUGHT(physics, pair->first_contact, CAIRN_NO_INDEX, "linked with no contact");
    EXPECT_CAUGHT(physics, pair->flags, CAIRN_PAIR_LINKED, "not active");
    EXPECT_CAUGHT(physics, pair->previous[0], 9999, "out of place");
    EXPECT_CAUGHT(physics, physics->pairs.active.items[0].key, 0, "does not match");
    EXPECT_CAUGHT(physics, physics->pairs.free_contacts.count, 9999, "nor free");
    fixture_close(&fixture);
}

Test(validate, catches_faults_in_islands)
{
    physics_fixture fixture = open_world();
    cairn_physics *physics = fixture.physics;
    cairn_island *island = cairn_island_of(physics, CRATE);
    EXPECT_CAUGHT(physics, island->count, 1, "count or last");
    EXPECT_CAUGHT(physics, physics->nodes.items[island->last].next_in_island, LONER, "is broken");
    EXPECT_CAUGHT(physics, physics->nodes.items[0].island, 0, "island disagrees");
    EXPECT_CAUGHT(physics, physics->islands.free_list.count, 0, "nor free");
    cairn_islands_remove(physics, CRATE);
    cairn_islands_add(physics, CRATE);
    expect_failure(physics, "links two islands");
    cairn_islands_link(physics, CRATE, CRATE + 1);
    fixture_close(&fixture);
}

Test(validate, catches_faults_in_the_broad_phase)
{
    physics_fixture fixture = open_world();
    cairn_physics *physics = fixture.physics;
    cairn_tree *tree = &physics->broadphase.moving_tree;
    cairn_tree_node *root = &tree->nodes.items[tree->root];
    EXPECT_CAUGHT(physics, root->high_y[0], 99, "does not fit");
    EXPECT_CAUGHT(physics, tree->nodes.items[root->children[0]].parent, 9999, "wrong parent");
    EXPECT_CAUGHT(physics, root->count, 1, "counts do not match");
    EXPECT_CAUGHT(physics, tree->leaf_of.items[LONER], 9999, "does not belong in leaf");
    EXPECT_CAUGHT(physics, physics->broadphase.proxies.items[LONER].box.low.x, -99, "its proxy");
    EXPECT_CAUGHT(physics, physics->bodies.items[LONER].center.x, 0, "sticks out");
    fixture_teleport(&fixture, fixture.bodies.items[LONER], (cairn_position){0, 1, 0});
    EXPECT_CAUGHT(physics, physics->broadphase.proxies.items[LONER].moved, false, "have no pair");
    fixture_close(&fixture);
}
