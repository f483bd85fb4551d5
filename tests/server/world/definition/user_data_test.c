#include "tests/server/world/rig.h"

#include "proto/stream/changes.h"
#include "server/world/checkpoint.h"
#include "tests/support/scratch.h"

#define STORED "[{'__proto__': {'__proto__': 1}, '__proto___': null}, '__proto__']"

static void expect_stored_and_streamed(rig *test)
{
    rig_expect_json(rig_at(rig_do(test, "{'op': 'describe', 'body': 1}"), "body.data"), STORED);
    cairn_changes changes = {0};
    cairn_document definition;
    cairn_error error;
    cairn_world_take_changes(test->world, &changes);
    cr_assert(cairn_document_parse(cairn_changes_definition(&changes, 0), CAIRN_DOCUMENT_ANY_SIZE,
                                   &definition, &error));
    rig_expect_json(rig_at(&definition.root, "data"),
                    "[{'__proto____': {'__proto___': 1}, '__proto___': null}, '__proto__']");
    cairn_document_free(&definition);
    cairn_changes_free(&changes);
}

Test(user_data, a_stored_proto_key_opens_whole_and_is_streamed_under_another_name)
{
    rig test = rig_open("{'bodies': [{" BALL ", 'data': " STORED "}]}");
    expect_stored_and_streamed(&test);

    const cairn_world_config config = cairn_world_default_config();
    cairn_error error;
    cairn_scratch scratch = {0};
    const char *path = cairn_scratch_path(&scratch, "world.state");
    cairn_checkpoint *checkpoint = cairn_checkpoint_capture(test.world, CAIRN_CHECKPOINT_RUNNING);
    cr_assert(cairn_checkpoint_write(checkpoint, path, &error), "%s", error.message);
    cairn_checkpoint_free(checkpoint);
    rig restored = rig_adopt(cairn_checkpoint_resume(path, &config, &error));
    expect_stored_and_streamed(&restored);
    cairn_scratch_free(&scratch);
    rig_close(&restored);
    rig_close(&test);
}

Test(user_data, a_client_cannot_give_a_proto_key)
{
    rig test = rig_open("{'bodies': [{" BALL "}]}");
    rig_expect_refusal(&test,
                       "{'op': 'spawn', 'body': {" BALL ", 'data': [{'a': {'__proto__': 1}}]}}",
                       CAIRN_ERROR_BAD_REQUEST, "body.data: cannot have the key '__proto__'");
    rig_expect_refusal(&test, "{'op': 'set', 'body': 1, 'data': {'__proto__': null}}",
                       CAIRN_ERROR_BAD_REQUEST, "JavaScript");
    rig_close(&test);
}

Test(user_data, undefined_leaves_a_map_and_is_nil_in_a_list)
{
    rig test = rig_open("{'bodies': [{" BALL "}]}");
    cr_assert(rig_try_undefined(
        &test,
        "{'op': 'set', 'body': 1, 'data': {'a': 'undefined', 'b': ['undefined'], 'c': null}}"));
    rig_expect_json(rig_at(rig_do(&test, "{'op': 'describe', 'body': 1}"), "body.data"),
                    "{'b': [null], 'c': null}");
    rig_close(&test);
}
