#include "proto/stream/changes.h"
#include "server/world/characters.h"
#include "tests/server/world/rig.h"

#define CAPSULE "'shape': {'type': 'capsule', 'radius': 0.3, 'length': 1.2}"
#define HERO                                                                                       \
    "{'bodies': [" GROUND ", {'name': 'hero', 'position': [0, 0.9, 0], 'mass': 80, " CAPSULE       \
    ", 'character': {'speed': 2}}]}"

enum {
    GROUND_ID = 1,
    HERO_ID = 2
};

Test(character_ops, a_move_holds_until_the_next_and_get_names_the_ground)
{
    rig test = rig_open(HERO);
    rig_do(&test, "{'op': 'move', 'body': 'hero', 'direction': [0, 9, -9], 'facing': 1}");
    rig_step(&test, 60);
    rig_expect_near(rig_get(&test, "hero", "velocity.2"), -2, 1e-6);
    rig_expect_near(rig_get(&test, "hero", "rotation.1"), sin(0.5), 1e-6);
    rig_expect_near(rig_get(&test, "hero", "ground"), GROUND_ID, 0);
    rig_do(&test, "{'op': 'move', 'body': 'hero', 'direction': [0, 0, 0], 'jump': true}");
    rig_do(&test, "{'op': 'move', 'body': 'hero', 'direction': [0, 0, 0]}");
    rig_step(&test, 10);
    cr_assert_null(rig_at(rig_do(&test, "{'op': 'get', 'body': 'hero'}"), "ground"));
    rig_step(&test, 100);
    rig_expect_near(rig_get(&test, "hero", "position.1"), 0.9, 1e-4);
    rig_expect_near(rig_get(&test, "hero", "rotation.1"), sin(0.5), 1e-6);
    rig_close(&test);
}

Test(character_ops, a_refusal_names_the_key)
{
    static const char *const CASES[][2] = {
        {"{'op': 'move', 'body': 'ground', 'direction': [1, 0, 0]}", "body: is not a character"},
        {"{'op': 'move', 'body': 'hero'}", "direction"},
        {"{'op': 'move', 'body': 'hero', 'direction': [1, 0, 0], 'facing': 1e9}",
         "facing: must be"},
        {"{'op': 'set', 'body': 'hero', 'character': {'max_slope': 45}}",
         "character.max_slope: must be from 0 to 1.5 radians, not 45"},
        {"{'op': 'set', 'body': 'hero', 'character': {'sped': 1}}", "speed"},
        {"{'op': 'set', 'body': 'hero', 'character': true}", "character: must be"},
        {"{'op': 'set', 'body': 'hero', " BALL "}", "shape: a character"},
        {"{'op': 'set', 'body': 'hero', 'body_type': 'kinematic'}", "a character must be dynamic"},
        {"{'op': 'set', 'body': 'hero', 'sensor': true}", "sensor: a character"},
        {"{'op': 'set', 'body': 'hero', 'locks': ['z']}", "locks: a character"},
        {"{'op': 'spawn', 'body': {" CAPSULE ", 'character': {'speed': -1}}}",
         "body.character.speed: must be from 0 to 100 m/s"},
        {"{'op': 'batch', 'commands': [{'op': 'set', 'body': 'hero', 'character': null},"
         " {'op': 'move', 'body': 'hero', 'direction': [1, 0, 0]}]}",
         "commands[1].body: is not a character"},
    };
    rig test = rig_open(HERO);
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        rig_expect_refusal(&test, CASES[i][0], CAIRN_ERROR_BAD_REQUEST, CASES[i][1]);
    }
    rig_close(&test);
}

Test(character_ops, set_merges_settings_and_nil_leaves_a_capsule_that_can_topple_and_rise)
{
    rig test = rig_open(HERO);
    rig_do(&test, "{'op': 'set', 'body': 'hero', 'character': {'jump_speed': 7}}");
    const msgpack_object *described = rig_do(&test, "{'op': 'describe', 'body': 'hero'}");
    rig_expect_near(rig_number(described, "body.character.speed"), 2, 0);
    rig_expect_near(rig_number(described, "body.character.jump_speed"), 7, 0);
    cr_assert_null(rig_at(described, "body.locks"));

    rig_do(&test, "{'op': 'set', 'body': 'hero', 'character': null}");
    rig_do(&test, "{'op': 'set_velocity', 'body': 'hero', 'angular_velocity': [2, 0, 0]}");
    rig_step(&test, 180);
    rig_expect_near(rig_get(&test, "hero", "position.1"), 0.3, 0.01);

    rig_do(&test, "{'op': 'set', 'body': 'hero', 'character': {}}");
    rig_step(&test, 10);
    rig_expect_near(rig_get(&test, "hero", "position.1"), 0.9, 1e-3);
    rig_expect_near(rig_get(&test, "hero", "rotation.0"), 0, 0);
    described = rig_do(&test, "{'op': 'describe', 'body': 'hero'}");
    rig_expect_near(rig_number(described, "body.character.speed"), 5, 0);
    rig_close(&test);
}

static double streamed_speed(rig *test)
{
    cairn_changes changes = {0};
    cairn_world_take_changes(test->world, &changes);
    cairn_document definition;
    cairn_error error;
    cr_assert_gt(changes.added.count, 0);
    cr_assert(cairn_document_parse(cairn_changes_definition(&changes, changes.added.count - 1),
                                   CAIRN_DOCUMENT_ANY_SIZE, &definition, &error));
    const double speed = rig_number(&definition.root, "character.speed");
    cairn_document_free(&definition);
    cairn_changes_free(&changes);
    return speed;
}

Test(character_ops, clients_get_its_settings_and_each_change_of_them)
{
    rig test = rig_open(HERO);
    rig_expect_near(streamed_speed(&test), 2, 0);
    rig_do(&test, "{'op': 'set', 'body': 'hero', 'character': {'speed': 8}}");
    rig_expect_near(streamed_speed(&test), 8, 0);
    rig_close(&test);
}

Test(character_ops, an_explosion_throws_it_and_a_grab_lifts_it)
{
    rig test = rig_open(HERO);
    rig_step(&test, 60);
    rig_do(&test, "{'op': 'explode', 'position': [-1, 0, 0], 'radius': 6, 'speed': 10}");
    rig_step(&test, 150);
    cr_assert_gt(rig_get(&test, "hero", "position.0"), 3);
    rig_do(&test, "{'op': 'grab', 'body': 'hero', 'target': [0, 5, 0]}");
    rig_step(&test, 120);
    rig_expect_near(rig_get(&test, "hero", "position.1"), 5, 0.1);
    rig_close(&test);
}

Test(character_ops, the_host_applies_an_input_and_reads_the_exact_state)
{
    rig test = rig_open(HERO);
    const cairn_character_input input = {{1, 0, 0}};
    cairn_world_character hero;
    cr_assert_not(cairn_world_move_character(test.world, GROUND_ID, input));
    cr_assert_not(cairn_world_move_character(test.world, HERO_ID, (cairn_character_input){{NAN}}));
    cr_assert_not(cairn_world_get_character(test.world, 99, &hero));
    rig_step(&test, 60);
    cr_assert(cairn_world_move_character(test.world, HERO_ID, input));
    rig_step(&test, 1);
    cr_assert(cairn_world_get_character(test.world, HERO_ID, &hero));
    rig_expect_near(hero.state.pose.position.x, 50 / 3600.0, 1e-6);
    cr_assert_eq(hero.state.ground, GROUND_ID);
    rig_expect_near(hero.ground_pose.position.y, -1, 0);
    rig_close(&test);
}
