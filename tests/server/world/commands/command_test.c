/* What holds for every command: absent keys, words, whole floats and epochs. */
#include "tests/server/world/rig.h"

#define CRATE                                                                                      \
    "{'bodies': [{'name': 'a', 'color': '#102030', 'data': 1, 'mass': 5, 'friction': 2, 'locks': " \
    "['x'], " CUBE "}]}"

static const msgpack_object *definition(rig *test)
{
    return rig_at(rig_do(test, "{'op': 'describe', 'body': 1}"), "body");
}

Test(command, an_optional_key_that_is_nil_or_undefined_is_absent)
{
    /* Each @ is the value under test. */
    static const char *const COMMANDS[] = {
        "{'op': 'impulse', 'body': 1, 'impulse': [0, 1, 0], 'point': @, 'epoch': @}",
        "{'op': 'teleport', 'body': 1, 'position': [0, 1, 0], 'rotation': @}",
        "{'op': 'spawn', 'body': {'type': @, 'position': @, 'mass': @, 'density': 5, 'repeat': @, "
        "'locks': @,"
        " 'data': @, 'shape': {'type': 'compound', 'children': [{'rotation': @, " BALL "}]}}}",
        "{'op': 'spawn', 'body': {'type': 'static', 'shape': {'type': 'mesh', 'file': @,"
        " 'vertices': [[0, 0, 0], [0, 0, 1], [1, 0, 0]], 'triangles': [[0.0, 1.0, 2.0]]}}}",
        "{'op': 'add_joint', 'joint': {'type': 'fixed', 'a': 1.0, 'b': @, 'spring': @, 'frames': "
        "@}}",
        "{'op': 'explode', 'position': [0, 0, 0], 'radius': 1, 'speed': 1, 'impulse': @, 'ignore': "
        "@}",
        "{'op': 'batch', 'commands': [{'op': 'subscribe', 'events': @, 'bodies': @}]}",
        "{'op': 'set', 'body': 1, 'restitution': 1, 'friction': @, 'shape': @, 'body_type': @}",
    };
    for (size_t i = 0; i < 2 * sizeof COMMANDS / sizeof *COMMANDS; i++) {
        rig test = rig_open(CRATE);
        cairn_buffer text = {0};
        for (const char *c = COMMANDS[i / 2]; *c; c++) {
            cairn_buffer_append_text(&text, *c != '@' ? (char[]){*c, '\0'}
                                            : i % 2   ? "null"
                                                      : "'undefined'");
        }
        cr_assert(rig_try_undefined(&test, cairn_buffer_text(&text)), "%s",
                  test.outcome.error.message);
        cr_assert_eq(rig_number(definition(&test), "friction"), 2);
        cairn_buffer_free(&text);
        rig_close(&test);
    }
}

Test(command, a_required_key_that_is_nil_is_missing)
{
    rig test = rig_open(CRATE);
    rig_expect_refusal(&test, "{'op': 'wake', 'body': null}", CAIRN_ERROR_BAD_REQUEST,
                       "body: missing");
    rig_expect_refusal(&test, "{'op': 'set', 'body': 1, 'friction': null}", CAIRN_ERROR_BAD_REQUEST,
                       "has no property to set");
    rig_expect_refusal(&test, "{'op': 'set', 'body': 1, 'colour': null}", CAIRN_ERROR_BAD_REQUEST,
                       "colour: unknown key");
    rig_expect_refusal(&test, "{'op': 'wake', 'body': 1.5}", CAIRN_ERROR_BAD_REQUEST, "not 1.5");
    rig_close(&test);
}

Test(command, in_set_nil_removes_a_key_and_undefined_leaves_it)
{
    rig test = rig_open(CRATE);
    const uint64_t digest = rig_digest(&test);
    cr_assert(rig_try_undefined(
        &test, "{'op': 'set', 'body': 1, 'friction': 2, 'name': 'undefined', 'color': 'undefined',"
               " 'data': 'undefined', 'mass': 'undefined', 'locks': 'undefined'}"));
    cr_assert_eq(rig_digest(&test), digest);
    rig_do(&test, "{'op': 'set', 'body': 1, 'name': null, 'color': null, 'data': null, 'mass': "
                  "null, 'locks': null}");
    rig_expect_json(definition(&test), "{" CUBE ", 'position': [0, 0, 0], 'friction': 2}");
    cr_assert_eq(rig_number(&test.result.root, "mass"), 1000);
    rig_close(&test);
}

Test(command, a_word_may_have_any_case_and_padding_and_is_kept_canonical)
{
    rig plain = rig_open(
        "{'bodies': [{'type': 'kinematic', 'locks': ['rotation_x'], 'shape': {'type': 'compound', "
        "'children': [{" CUBE "}]}}],"
        " 'joints': [{'type': 'fixed', 'a': 1}], 'script': [{'at': 0, 'op': 'wake', 'body': 1}]}");
    rig test = rig_open(
        "{'bodies': [{'type': 'KINEMATIC', 'locks': [' Rotation_X'], 'shape': {'type': "
        "'Compound\\t',"
        " 'children': [{'shape': {'type': ' Box ', 'size': [1, 1, 1]}}]}}],"
        " 'joints': [{'type': 'Fixed ', 'a': 1}], 'script': [{'at': 0, 'op': 'Wake', 'body': 1}]}");
    cr_assert_eq(rig_digest(&test), rig_digest(&plain));
    test.caller.can_command = false;
    rig_do(&test, "{'op': ' SUBSCRIBE', 'type': 'Command', 'events': ['Sleep']}");
    rig_expect_json(
        rig_at(rig_do(&test,
                      "{'op': 'Overlap', 'position': [0, 0, 0], 'types': ['Kinematic'], " BALL "}"),
               "bodies"),
        "[1]");
    rig_expect_refusal(&test, "{'op': 'Reset'}", CAIRN_ERROR_FORBIDDEN, "reset needs");
    rig_expect_refusal(&test, "{'op': 'overlap', 'position': [0, 0, 0], 'shape': {'type': 'Mesh'}}",
                       CAIRN_ERROR_UNSUPPORTED, "cannot use a mesh");
    rig_expect_refusal(&test, "{'op': 'sta tus'}", CAIRN_ERROR_BAD_REQUEST, "there is no command");
    rig_close(&plain);
    rig_close(&test);
}

Test(command, from_another_epoch_is_stale)
{
    rig test = rig_open(CRATE);
    rig_do(&test, "{'op': 'wake', 'body': 1, 'epoch': 1}");
    rig_do(&test, "{'op': 'reset', 'epoch': 1.0}");
    static const char *const STALE[][2] = {
        {"{'op': 'remove', 'body': 1, 'epoch': 1}", "epoch: is 1, but the world is in epoch 2"},
        {"{'op': 'get', 'body': 99, 'epoch': 0}", "epoch: is 0"},
        {"{'op': 'reset', 'epoch': 1}", "epoch: is 1"},
        {"{'op': 'batch', 'epoch': 3, 'commands': [{'op': 'remove', 'body': 1}]}", "epoch: is 3"},
        {"{'op': 'batch', 'commands': [{'op': 'remove', 'body': 1, 'epoch': 2}, {'op': 'pause', "
         "'epoch': 1}]}",
         "commands[1].epoch: is 1"},
    };
    for (size_t i = 0; i < sizeof STALE / sizeof *STALE; i++) {
        rig_expect_refusal(&test, STALE[i][0], CAIRN_ERROR_STALE, STALE[i][1]);
    }
    rig_expect_refusal(&test, "{'op': 'status', 'epoch': '2'}", CAIRN_ERROR_BAD_REQUEST,
                       "epoch: must be a whole number");
    rig_close(&test);
}

Test(command, an_unfinished_step_ends_when_it_becomes_stale)
{
    const char *step = "{'op': 'step', 'ticks': 50, 'epoch': 1}";
    rig test = rig_open(CRATE);
    rig_do(&test, "{'op': 'pause'}");
    cr_assert_eq(rig_slice(&test, step), CAIRN_COMMAND_UNFINISHED);
    test.caller.client = 2;
    rig_do(&test, "{'op': 'reset'}");
    test.caller.client = 1;
    cr_assert(rig_slice(&test, step) == CAIRN_COMMAND_REFUSED &&
              test.outcome.error.code == CAIRN_ERROR_STALE);
    rig_do(&test, "{'op': 'step', 'ticks': 2}");
    cr_assert_eq(cairn_world_get_figures(test.world).tick, 2);
    rig_close(&test);
}

Test(command, a_reset_is_charged_by_the_size_of_the_world)
{
    rig small = rig_open(CRATE);
    rig large =
        rig_open("{'bodies': [{" BALL ", 'repeat': {'count': [50, 1, 50], 'step': [2, 0, 2]}}]}");
    rig_do(&small, "{'op': 'reset'}");
    rig_do(&large, "{'op': 'reset'}");
    cr_assert_lt(small.outcome.work, 1100);
    cr_assert_gt(large.outcome.work, 7000);
    rig_close(&small);
    rig_close(&large);
}
