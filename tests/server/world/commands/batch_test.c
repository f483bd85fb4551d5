#include "tests/server/world/rig.h"

#include "common/containers/array.h"
#include "common/math/random.h"

#include <stdio.h>

Test(batch, later_commands_see_what_earlier_ones_did)
{
    rig test = rig_open("{'bodies': [" COLUMN "]}");
    const msgpack_object *result = rig_do(
        &test, "{'op': 'batch', 'commands': [{'op': 'remove', 'body': 'crate.2'},"
               "{'op': 'spawn', 'body': {'name': 'crate.2', 'position': [0, 9, 0], " BALL "}},"
               "{'op': 'add_joint', 'joint': {'type': 'fixed', 'a': 'crate.2'}},"
               "{'op': 'overlap', 'position': [0, 9, 0], " BALL "}]}");
    rig_expect_json(result,
                    "{'results': [{}, {'ids': [5]}, {'id': 1}, {'bodies': [5], 'more': false}]}");
    rig_close(&test);
}

Test(batch, a_refusal_names_its_command_and_undoes_all)
{
    rig test = rig_open("{'bodies': [" COLUMN "]}");
    rig_step(&test, 90);
    rig_expect_refusal(&test,
                       "{'op': 'batch', 'commands': [{'op': 'spawn', 'body': {" BALL "}},"
                       "{'op': 'remove', 'body': 2}, {'op': 'wake', 'body': 'crate.0'}]}",
                       CAIRN_ERROR_NOT_FOUND, "commands[2].body: no body is named 'crate.0'");
    rig_expect_refusal(&test, "{'op': 'batch', 'commands': [{'op': 'reset'}]}",
                       CAIRN_ERROR_UNSUPPORTED, "commands[0].op: ");
    rig_expect_refusal(&test, "{'op': 'batch', 'commands': [{'op': 'batch', 'commands': []}]}",
                       CAIRN_ERROR_UNSUPPORTED, "commands[0].op: ");
    rig_expect_json(rig_do(&test, "{'op': 'spawn', 'body': {" BALL "}}"), "{'ids': [5]}");
    rig_close(&test);
}

/* In these, each ? stands for a random digit from 0 to 2. */
static const char *const PATTERNS[] = {
    ("{'op': 'spawn', 'body': {'name': 'crate.?', 'mass': 1, 'position': [?, 4, ?], " BALL "}}"),
    ("{'op': 'spawn', 'body': {'name': 'crate.?', 'position': [?, 2, ?], " CUBE "}}"),
    "{'op': 'remove', 'body': 'crate.?'}",
    "{'op': 'set', 'body': 'crate.?', 'name': 'crate.?', 'mass': 1?}",
    "{'op': 'set', 'body': 'crate.?', 'body_type': 'static'}",
    "{'op': 'set', 'body': 'crate.?', 'body_type': 'dynamic', 'sensor': false}",
    "{'op': 'teleport', 'body': 'crate.?', 'position': [?, ?, 0], 'rotation': [?, ?, 0, 1]}",
    "{'op': 'set_velocity', 'body': 'crate.?', 'velocity': [?, 0, 0]}",
    "{'op': 'impulse', 'body': 'crate.?', 'impulse': [0, ?e3, 0], 'point': [0, ?, 0]}",
    "{'op': 'force', 'body': 'crate.?', 'force': [?, 0, 0], 'seconds': ?}",
    "{'op': 'grab', 'body': 'crate.?'}",
    "{'op': 'drag', 'target': [?, 2, ?]}",
    "{'op': 'release'}",
    "{'op': 'add_joint', 'joint': {'name': 'j?', 'type': 'fixed', 'a': 'crate.?', 'b': 'crate.?'}}",
    "{'op': 'add_joint', 'joint': {'name':'j?', 'type':'slider', 'a':'crate.?', 'axis':[1,?,0]}}",
    "{'op': 'remove_joint', 'joint': 'j?'}",
    "{'op': 'set_motor', 'joint': 'j?', 'speed': ?, 'max_force': 10}",
};

static void invent(cairn_random *random, char command[static 200])
{
    snprintf(command, 200, "%s", PATTERNS[cairn_random_below(random, CAIRN_COUNT_OF(PATTERNS))]);
    for (char *c = command; *c != '\0'; c++) {
        if (*c == '?') {
            *c = (char)('0' + cairn_random_below(random, 3));
        }
    }
}

/* Builds a batch from the commands that `single` accepts one by one. Whenever it refuses one,
 * `batched` must refuse the batch so far with that one added, and stay as it was. */
static void compare_one_batch(rig *single, rig *batched, cairn_random *random, int *refusals)
{
    cairn_buffer accepted = {0};
    const uint64_t before = rig_digest(batched);
    for (int i = 0; i < 10; i++) {
        char command[200];
        invent(random, command);
        if (rig_try(single, "%s", command)) {
            cairn_buffer_printf(&accepted, "%s,", command);
            continue;
        }
        cr_assert_null(rig_try(batched, "{'op': 'batch', 'commands': [%s%s]}",
                               cairn_buffer_text(&accepted), command));
        cr_assert_eq(batched->outcome.error.code, single->outcome.error.code);
        ++*refusals;
    }
    cr_assert_eq(rig_digest(batched), before);
    rig_do(batched, "{'op': 'batch', 'commands': [%s]}", cairn_buffer_text(&accepted));
    cairn_buffer_free(&accepted);
}

Test(batch, is_accepted_just_when_its_commands_are_and_has_their_effect)
{
    cairn_random random = {11};
    rig single = rig_open("{'bodies': [" COLUMN "]}");
    rig batched = rig_open("{'bodies': [" COLUMN "]}");
    int refusals = 0;
    for (int round = 0; round < 300; round++) {
        compare_one_batch(&single, &batched, &random, &refusals);
        rig_step(&single, 2);
        rig_step(&batched, 2);
        cr_assert_eq(rig_digest(&single), rig_digest(&batched), "round %d", round);
    }
    cr_assert(refusals > 300 && refusals < 2400, "%d refusals", refusals);
    rig_close(&single);
    rig_close(&batched);
}
