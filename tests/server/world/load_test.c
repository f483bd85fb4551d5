#include "tests/server/world/rig.h"

#include "server/world/checkpoint.h"
#include "tests/support/scratch.h"

#include <unistd.h>

#define FLOOR_OBJ "v -5 2 -5\r\nv -5 2 5\r\nv 5 2 5\r\nv 5 2 -5\r\nf 1 2 3 4\r\n"

static const char *write_scene(cairn_scratch *scratch)
{
    cairn_buffer text = rig_requote(
        "{'bodies': [{'type': 'static', 'shape': {'type': 'mesh', 'file': '.\\\\floor.obj'}},"
        "{'name': 'crate', 'position': [0, 3, 0], " CUBE "}]}");
    const char *path = cairn_scratch_text(scratch, "scene.json", cairn_buffer_text(&text));
    cairn_buffer_free(&text);
    return path;
}

static void expect_crate_to_land(rig *test)
{
    rig_do(test, "{'op': 'reset'}");
    rig_step(test, 60);
    rig_expect_near(rig_get(test, "crate", "position.1"), 2.5, 0.01);
}

static void expect_fault(const char *scene, const cairn_world_config *config, const char *message)
{
    cairn_error error;
    cr_assert_null(cairn_world_load(scene, config, &error));
    rig_expect_message(&error, message);
}

Test(load, a_mesh_file_is_found_beside_the_scene_and_never_needed_again)
{
    const cairn_world_config config = cairn_world_default_config();
    cairn_scratch scratch = {0};
    cairn_error error;
    const char *mesh = cairn_scratch_text(&scratch, "floor.obj", FLOOR_OBJ);
    rig test = rig_adopt(cairn_world_load(write_scene(&scratch), &config, &error));
    cr_assert_eq(unlink(mesh), 0);
    expect_crate_to_land(&test);
    rig_expect_json(rig_at(rig_do(&test, "{'op': 'export'}"), "bodies.0.shape.vertices.0"),
                    "[-5, 2, -5]");

    const char *state = cairn_scratch_path(&scratch, "state");
    cairn_checkpoint *checkpoint = cairn_checkpoint_capture(test.world, CAIRN_CHECKPOINT_FINAL);
    cr_assert(cairn_checkpoint_write(checkpoint, state, &error));
    rig restored = rig_adopt(cairn_checkpoint_resume(state, &config, &error));
    expect_crate_to_land(&restored);
    cairn_checkpoint_free(checkpoint);
    rig_close(&restored);
    rig_close(&test);
    cairn_scratch_free(&scratch);
}

Test(load, a_client_cannot_name_a_file_even_one_that_the_scene_uses)
{
    const cairn_world_config config = cairn_world_default_config();
    cairn_scratch scratch = {0};
    cairn_error error;
    cairn_scratch_text(&scratch, "floor.obj", FLOOR_OBJ);
    rig test = rig_adopt(cairn_world_load(write_scene(&scratch), &config, &error));
#define FROM_FILE "'shape': {'type': 'mesh', 'file': '.\\\\floor.obj'}"
    rig_expect_refusal(&test, "{'op': 'spawn', 'body': {'type': 'static', " FROM_FILE "}}",
                       CAIRN_ERROR_UNSUPPORTED, "body.shape.file: only a scene file");
    rig_expect_refusal(&test,
                       "{'op': 'batch', 'commands': [{'op': 'set', 'body': 1, " FROM_FILE "}]}",
                       CAIRN_ERROR_UNSUPPORTED, "commands[0].shape.file: only a scene file");
    rig_close(&test);
    cairn_scratch_free(&scratch);
}

Test(load, faults_name_the_file)
{
    cairn_world_config config = cairn_world_default_config();
    cairn_scratch scratch = {0};
    const char *scene = write_scene(&scratch);
    expect_fault("towr", &config, "no built-in scene");
    expect_fault(scratch.folder, &config, "directory");
    expect_fault(scene, &config, "floor.obj");
    cairn_scratch_text(&scratch, "floor.obj", FLOOR_OBJ "f 1 2 9");
    expect_fault(scene, &config, "scene.json: bodies[0].shape.file: '.\\\\floor.obj': line 6: ");
    config.limits.scene_bytes = 200;
    expect_fault(scene, &config, "file: the scene is too large (--max-scene-bytes)");
    config.limits.scene_bytes = 100;
    expect_fault(scene, &config, "--max-scene-bytes");
    cairn_scratch_free(&scratch);
}
