#include "tests/server/world/players/arena.h"

#include "common/containers/array.h"
#include "proto/stream/play.h"

/* The ground is 1, `seen` 2 and `secret` 3. The joint `tie` is between the last two. */
#define SECRETS                                                                                    \
    ARENA(", {'name': 'seen', 'position': [5, 0.5, 0], " CUBE "},"                                 \
          " {'name': 'secret', 'layers': 2, 'position': [5, 1.6, 0], " CUBE "}",                   \
          ", 'joints': [{'name': 'tie', 'type': 'distance', 'a': 'seen', 'b': 'secret', "          \
          "'collide': true,"                                                                       \
          " 'anchor_a': [5, 0.5, 0], 'anchor_b': [5, 1.6, 0], 'limits': [0, 5]},"                  \
          " {'name': 'pin', 'type': 'ball', 'a': 'seen', 'anchor': [5, 0.5, 0]}]")

#define RAY_DOWN "'op': 'raycast', 'origin': [5, 9, 0], 'direction': [0, -1, 0], 'distance': 20"

static const cairn_sight OUTSIDER = {.layers = 1};

static rig *with(rig *test, cairn_id client, const cairn_sight *sight)
{
    as(test, client)->caller.sight = sight;
    return test;
}

Test(visibility, a_hidden_body_and_its_joint_are_in_no_query)
{
    cairn_world_config config = cairn_world_default_config();
    config.send_rate = 30;
    rig test = rig_open_with(SECRETS, &config);
    rig_step(&test, 30);
    cr_assert_eq(
        cairn_value_length(rig_at(rig_do(&test, "{'op': 'contacts', 'body': 2}"), "contacts")), 2);
    with(&test, GUEST, &OUTSIDER);
    static const char *const NAMING[][2] = {
        {"{'op': 'get', 'body': 'secret'}", "no body is named 'secret'"},
        {"{'op': 'describe', 'body': 3}", "no body has the id 3"},
        {"{'op': 'contacts', 'body': 3}", "no body has the id 3"},
        {"{'op': 'focus', 'body': 3, 'radius': 9}", "no body has the id 3"},
        {"{'op': 'subscribe', 'bodies': [3]}", "no body has the id 3"},
        {"{" RAY_DOWN ", 'ignore': [3]}", "no body has the id 3"},
        {"{'op': 'get', 'body': 3, 'sight': {'layers': 3}}", "no body has the id 3"},
        {"{'op': 'get_joint', 'joint': 'tie'}", "no joint is named 'tie'"}};
    for (size_t i = 0; i < CAIRN_COUNT_OF(NAMING); i++) {
        rig_expect_refusal(&test, NAMING[i][0], CAIRN_ERROR_NOT_FOUND, NAMING[i][1]);
    }
    cr_assert_eq(rig_number(rig_do(&test, "{" RAY_DOWN "}"), "body"), 2);
    cr_assert_eq(rig_number(rig_do(&test, "{" RAY_DOWN ", 'time': 0.1}"), "body"), 2);
    rig_expect_json(
        rig_at(rig_do(&test, "{'op': 'overlap', 'position': [5, 1, 0], " BALL "}"), "bodies"),
        "[2]");
    cr_assert_eq(
        cairn_value_length(rig_at(rig_do(&test, "{'op': 'contacts', 'body': 2}"), "contacts")), 1);
    cr_assert_eq(cairn_value_length(rig_at(rig_do(&test, "{'op': 'joints'}"), "joints")), 1);
    const msgpack_object *status = rig_do(&test, "{'op': 'status'}");
    cr_assert(rig_number(status, "bodies") == 2 && rig_number(status, "joints") == 1 &&
              rig_number(status, "awake") + rig_number(status, "asleep") == 1);
    rig copy = rig_reload(&test);
    cr_assert(cairn_world_get_figures(copy.world).bodies == 2 &&
              cairn_world_get_figures(copy.world).joints == 1);
    rig_close(&copy);
    rig_close(&test);
}

Test(visibility, layers_can_be_set_and_last_through_an_export_and_a_checkpoint)
{
    rig test = rig_open(SECRETS);
    rig_do(&test, "{'op': 'set', 'body': 'seen', 'layers': 4294967294}");
    rig_do(&test, "{'op': 'set', 'body': 'secret', 'layers': null}");
    rig_do(&test, "{'op': 'set', 'body': 'seen', 'color': '#102030'}");
    rig_expect_refusal(&test, "{'op': 'set', 'body': 2, 'layers': -1}", CAIRN_ERROR_BAD_REQUEST,
                       "layers: ");
    rig copies[] = {rig_reload(&test), rig_restore(&test)};
    for (size_t i = 0; i < CAIRN_COUNT_OF(copies); i++) {
        cr_assert_null(
            rig_try(with(&copies[i], GUEST, &OUTSIDER), "{'op': 'get', 'body': 'seen'}"));
        rig_do(&copies[i], "{'op': 'get', 'body': 'secret'}");
        rig_do(with(&copies[i], GUEST, &(cairn_sight){.layers = 1U << 31}),
               "{'op': 'get', 'body': 'seen'}");
        rig_close(&copies[i]);
    }
    rig_close(&test);
}

Test(visibility, no_event_has_a_hidden_body_even_as_it_is_removed)
{
    rig test = rig_open(SECRETS);
    rig_do(with(&test, GUEST, &OUTSIDER),
           "{'op': 'subscribe', 'events': ['contact_begin', 'contact_end']}");
    rig_step(&test, 30);
    rig_do(as(&test, REFEREE), "{'op': 'remove', 'body': 'secret'}");
    const msgpack_object *events = rig_events(with(&test, GUEST, &OUTSIDER));
    cr_assert_eq(cairn_value_length(events), 1);
    cr_assert_eq(rig_number(events, "0.a") + rig_number(events, "0.b"), 1 + 2);
    rig_close(&test);
}

Test(visibility, a_radius_is_exact_to_the_shape_and_spares_the_players_own)
{
    rig test =
        rig_open(ARENA(", {'name': 'in', 'position': [10.45, 0.5, 0], " CUBE "},"
                       " {'name': 'out', 'position': [-10.55, 0.5, 0], " CUBE "},"
                       " {'name': 'mine', 'owner': 'ann', 'position': [40, 0.5, 0], " CUBE "}",
                       ""));
    const cairn_sight sight = {1, 10, "ann"};
    const cairn_id avatar = join(&test, ANN, "ann", "remove");
    rig_do(with(&test, ANN, &sight), "{'op': 'subscribe', 'events': ['contact_end']}");
    rig_do(&test, "{'op': 'batch', 'commands': [{'op': 'get', 'body': 'in'}, {'op': 'get', 'body': "
                  "'mine'}, {'op': 'get', 'body': 'ground'}]}");
    rig_expect_refusal(&test, "{'op': 'remove', 'body': 'out'}", CAIRN_ERROR_NOT_FOUND, "no body");
    rig_expect_refusal(&test, "{'op': 'remove', 'body': 'in'}", CAIRN_ERROR_FORBIDDEN, "own");
    rig_expect_refusal(
        as(&test, REFEREE),
        "{'op': 'get', 'body': 'out', 'sight': {'layers': 1, 'radius': 10, 'player': 'ann'}}",
        CAIRN_ERROR_NOT_FOUND, "no body");
    rig_step(&test, 5);
    rig_do(&test, "{'op': 'batch', 'commands': [{'op': 'remove', 'body': 'out'}, {'op': 'remove', "
                  "'body': 'in'}]}");
    const msgpack_object *events = rig_events(with(&test, ANN, &sight));
    cr_assert_eq(cairn_value_length(events), 1);
    cr_assert_eq(rig_number(events, "0.a") + rig_number(events, "0.b"), 1 + 2);
    rig_do(as(&test, REFEREE), "{'op': 'remove', 'body': %d}", (int)avatar);
    cr_assert_null(rig_try(with(&test, ANN, &sight), "{'op': 'get', 'body': 'ground'}"));
    rig_close(&test);
}

Test(visibility, a_hidden_ground_is_not_named)
{
    rig test = rig_open(ARENA("", ""));
    cairn_id avatar = CAIRN_NO_ID;
    cairn_own own;
    cr_assert(cairn_world_join(test.world, (cairn_newcomer){ANN, "ann", .hidden_layers = ~1U},
                               &avatar, &(cairn_error){0}));
    rig_step(&test, 10);
    for (cairn_id ground = 2; ground-- > 0;) {
        cr_assert(cairn_world_get_own(test.world, ANN, &own) && own.ground == ground);
        const msgpack_object *state =
            rig_do(with(&test, ANN, &OUTSIDER), "{'op': 'get', 'body': 'player.ann'}");
        cr_assert_eq(rig_at(state, "ground") != NULL, ground == 1);
        rig_do(as(&test, REFEREE), "{'op': 'set', 'body': 'ground', 'layers': 2}");
        rig_step(&test, 1);
    }
    rig_close(&test);
}
