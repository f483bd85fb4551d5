#include "client/ctl/compose.h"

#include "proto/json/json.h"

#include <criterion/criterion.h>
#include <string.h>

typedef void add_keys(cairn_ctl_builder *builder, const cairn_ctl_call *call);

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define NO_FLAGS ((cairn_ctl_keys){0})

/* Expects the command as JSON, or else the message about wrong usage. */
static void assert_composes(add_keys *add, const char *const *words, cairn_ctl_keys keys,
                            const char *expected)
{
    const cairn_ctl_action action = {.op = "op", .add_keys = add};
    const cairn_subcommand subcommand = {.name = "it", .action = &action};
    cairn_ctl_call call = {.settings.keys = keys, .arguments.subcommand = &subcommand};
    for (; *words; words++) {
        call.arguments.operands[call.arguments.operand_count++] = *words;
    }
    cairn_buffer command = {0};
    cairn_buffer json = {0};
    if (cairn_ctl_compose(&call, &command)) {
        cr_assert(
            cairn_json_write_packed(&json, cairn_buffer_bytes(&command), CAIRN_JSON_ONE_LINE));
        cr_assert_str_eq((const char *)json.data, expected);
    } else {
        cr_assert(call.misused);
        cr_assert_str_eq(call.error.message, expected);
    }
    cairn_buffer_free(&command);
    cairn_buffer_free(&json);
}

Test(compose, digits_are_an_id_and_anything_else_a_name)
{
    assert_composes(cairn_ctl_keys_of_body, WORDS("42"), NO_FLAGS,
                    "{\"op\": \"op\", \"body\": 42}");
    assert_composes(cairn_ctl_keys_of_body, WORDS("4.2"), NO_FLAGS,
                    "{\"op\": \"op\", \"body\": \"4.2\"}");
}

Test(compose, vectors_come_from_operands_and_from_flags)
{
    assert_composes(cairn_ctl_keys_of_impulse, WORDS("a", "1", "-2.5", "3e2"),
                    (cairn_ctl_keys){.point = "0, 0.1,-1"},
                    "{\"op\": \"op\", \"body\": \"a\", \"impulse\": [1, -2.5, 300], "
                    "\"point\": [0, 0.1, -1]}");
    assert_composes(cairn_ctl_keys_of_teleport, WORDS("a"), (cairn_ctl_keys){.rotation = "0,1,0,0"},
                    "{\"op\": \"op\", \"body\": \"a\", \"rotation\": [0, 1, 0, 0]}");
}

Test(compose, the_ops_for_players)
{
    assert_composes(cairn_ctl_keys_of_move, WORDS("a", "1", "0", "0"),
                    (cairn_ctl_keys){.jump = true},
                    "{\"op\": \"op\", \"body\": \"a\", \"direction\": [1, 0, 0], \"jump\": true}");
    assert_composes(cairn_ctl_keys_of_message, WORDS("[1]"), (cairn_ctl_keys){.to = "7"},
                    "{\"op\": \"op\", \"data\": [1], \"to\": \"7\"}");
    assert_composes(cairn_ctl_keys_of_kick, WORDS("7"), NO_FLAGS,
                    "{\"op\": \"op\", \"player\": \"7\"}");
    assert_composes(cairn_ctl_keys_of_kick, WORDS("7"), (cairn_ctl_keys){.client = "7"},
                    "kick needs either PLAYER or --client");
}

Test(compose, a_bad_word_is_named_with_its_key)
{
    assert_composes(cairn_ctl_keys_of_gravity, WORDS("0", "-9,81", "0"), NO_FLAGS,
                    "gravity: \"-9,81\" is not a number");
    assert_composes(cairn_ctl_keys_of_gravity, WORDS("0", "nan", "0"), NO_FLAGS,
                    "gravity: \"nan\" is not a number");
    assert_composes(cairn_ctl_keys_of_teleport, WORDS("a", "1", "2"), NO_FLAGS,
                    "position: needs three numbers, X Y Z");
    assert_composes(cairn_ctl_keys_of_teleport, WORDS("a"), NO_FLAGS,
                    "it needs X Y Z, or --rotation, or both");
    assert_composes(cairn_ctl_keys_of_teleport, WORDS("a"), (cairn_ctl_keys){.rotation = "0,1,0"},
                    "rotation: \"0,1,0\" is not 4 numbers with commas between");
    assert_composes(cairn_ctl_keys_of_step, WORDS("1.5"), NO_FLAGS,
                    "ticks: \"1.5\" is not a whole number");
    assert_composes(cairn_ctl_keys_of_spawn, WORDS("sphere", "big"), NO_FLAGS,
                    "radius: \"big\" is not a number");
}

Test(compose, spawn_reads_sizes_by_the_shape)
{
    assert_composes(cairn_ctl_keys_of_spawn, WORDS("box", "2"), (cairn_ctl_keys){.name = "7"},
                    "{\"op\": \"op\", \"body\": {\"shape\": {\"type\": \"box\", \"size\": "
                    "[2, 2, 2]}, \"name\": \"7\"}}");
    assert_composes(cairn_ctl_keys_of_spawn, WORDS("capsule"), NO_FLAGS,
                    "{\"op\": \"op\", \"body\": {\"shape\": {\"type\": \"capsule\", \"radius\": "
                    "0.5, \"length\": 1}}}");
    assert_composes(cairn_ctl_keys_of_spawn, WORDS("cylinder", "1"), NO_FLAGS,
                    "the shape must be sphere [RADIUS], box [EDGE | X Y Z], capsule [RADIUS "
                    "LENGTH] or cylinder [RADIUS LENGTH]");
}

Test(compose, set_takes_json_or_else_text)
{
    assert_composes(cairn_ctl_keys_of_set,
                    WORDS("a", "mass=4", "color=#aa5533", "name=null", "type=static", "data=a=b"),
                    NO_FLAGS,
                    "{\"op\": \"op\", \"body\": \"a\", \"mass\": 4, \"color\": \"#aa5533\", "
                    "\"name\": null, \"body_type\": \"static\", \"data\": \"a=b\"}");
    assert_composes(cairn_ctl_keys_of_set, WORDS("a", "name=4.2"), NO_FLAGS,
                    "{\"op\": \"op\", \"body\": \"a\", \"name\": \"4.2\"}");
    assert_composes(cairn_ctl_keys_of_set, WORDS("a", "request=1"), NO_FLAGS,
                    "\"request\" is not a property");
    assert_composes(cairn_ctl_keys_of_set, WORDS("a", "mass"), NO_FLAGS,
                    "\"mass\" is not KEY=VALUE");
}
