#include "tests/server/world/formats/levels.h"

#include <png.h>

#define FIELD(keys)                                                                                \
    "{'bodies': [{'name': 'land', 'type': 'static', 'shape': {'type': 'heightfield', " keys "}}]}"
#define STEPS "'cell': 2, 'heights': [[0, 1.1, 2.2], [-3, 4.05, 20]]"

static void expect_steps(rig *test)
{
    rig_expect_near(level_height(test, 2, 0), 1.1, 1e-6);
    rig_expect_near(level_height(test, 0, 2), -3, 1e-6);
    rig_expect_near(level_height(test, 2, 2), 4.05, 1e-6);
    rig_expect_near(level_height(test, 1, 1), (1.1 - 3) / 2, 1e-6);
    cr_assert(isnan(level_height(test, 4.1, 1)));
}

Test(heightfield, typed_heights_are_exact_and_survive_an_export_and_a_checkpoint)
{
    rig test = rig_open(FIELD(STEPS));
    rig reloaded = rig_reload(&test);
    rig restored = rig_restore(&test);
    expect_steps(&test);
    expect_steps(&reloaded);
    expect_steps(&restored);
    rig_expect_json(rig_at(rig_do(&test, "{'op': 'describe', 'body': 'land'}"), "body.shape"),
                    "{'type': 'heightfield', " STEPS "}");
    rig_close(&restored);
    rig_close(&reloaded);
    rig_close(&test);
}

Test(heightfield, can_be_spawned_as_states_carry_it)
{
    rig test = rig_open("{'bodies': []}");
    rig_do(&test, "{'op': 'spawn', 'body': {'type': 'static', 'shape': {'type': 'mesh', "
                  "'vertices': [], 'heightfield': "
                  "{'type': 'heightfield', 'cell': 1, 'columns': 2, 'base': 1, 'height': 65.535, "
                  "'samples': '00000001FFFF0000'}}}}");
    rig_expect_near(level_height(&test, 1, 0), 1.256, 1e-6);
    rig_expect_near(level_height(&test, 0, 1), 66.535, 1e-5);
    rig_close(&test);
}

Test(heightfield, a_character_walks_and_a_crate_slides_over_it_without_a_bump)
{
    rig test =
        rig_open("{'bodies': [{'type': 'static', 'friction': 0, 'shape': {'type': 'heightfield', "
                 "'cell': 2, 'heights': "
                 "[[1,1,1,1,1,1,1,1], [1,1,1,1,1,1,1,1], [1,1,1,1,1,1,1,1], [1,1,1,1,1,1,1,1]]}},"
                 "{'name': 'crate', 'position': [1, 1.5, 1], 'velocity': [5, 0, 0.5], " CUBE "},"
                 "{'name': 'walker', 'position': [1, 1.9, 5], 'character': {}, 'shape': {'type': "
                 "'capsule', 'radius': 0.3, 'length': 1.2}}]}");
    rig_do(&test, "{'op': 'move', 'body': 'walker', 'direction': [1, 0, 0]}");
    rig_step(&test, 120);
    rig_expect_near(rig_get(&test, "crate", "velocity.0"), 5, 1e-3);
    rig_expect_near(rig_get(&test, "walker", "velocity.0"), 5, 1e-3);
    rig_expect_near(rig_get(&test, "walker", "position.1"), 1.9, 0.03);
    rig_close(&test);
}

Test(heightfield, faults_are_named)
{
    static const char *const CASES[][2] = {
        {FIELD("'cell': 1, 'heights': [[0, 1]]"), "heights: must have from 2 to 4097 rows, not 1"},
        {FIELD("'cell': 1, 'heights': [[0, 1], [0]]"), "heights[1]: must be a list of 2 numbers"},
        {FIELD("'cell': 1, 'heights': [[0, 1], [0, '2']]"),
         "heights[1][1]: must be a finite number"},
        {FIELD("'cell': 1, 'heights': [[0, 1], [0, 1e9]]"),
         "heights: must be from -20000 to 20000 m"},
        {FIELD("'cell': 0, 'heights': [[0, 1], [0, 1]]"), "cell: must be from 0.001"},
        {FIELD(STEPS ", 'height': 3"), "height: cannot go with heights"},
        {FIELD("'cell': 1, 'file': 'a.png'"), "height: missing"},
        {FIELD("'cell': 1, 'columns': 2, 'height': 1, 'samples': '000000'"),
         "samples: must be whole rows"},
        {FIELD("'cell': 1, 'columns': 2, 'height': 1, 'samples': '000000000000000g'"),
         "character 16"},
        {"{'bodies': [{'shape': {'type': 'heightfield', " STEPS "}}]}",
         "a height field must be static"},
    };
    const cairn_world_config config = cairn_world_default_config();
    for (size_t i = 0; i < CAIRN_COUNT_OF(CASES); i++) {
        cairn_error error;
        cr_assert_null(rig_try_load(CASES[i][0], &config, &error));
        rig_expect_message(&error, CASES[i][1]);
    }
}

static void write_png(const char *path, uint32_t width, uint32_t format, const void *pixels)
{
    png_image image = {.version = PNG_IMAGE_VERSION, .width = width, .height = 2, .format = format};
    cr_assert(png_image_write_to_file(&image, path, 0, pixels, 0, NULL));
}

static void expect_corner(const char *scene, double height)
{
    rig test = level_open(scene);
    rig reloaded = rig_reload(&test);
    rig restored = rig_restore(&test);
    rig_expect_near(level_height(&test, 1, 0), 100, 1e-5);
    rig_expect_near(level_height(&test, 0, 1), height, 1e-5);
    cr_assert_eq(level_height(&reloaded, 0, 1), level_height(&test, 0, 1));
    cr_assert_eq(level_height(&restored, 0, 1), level_height(&test, 0, 1));
    rig_close(&restored);
    rig_close(&reloaded);
    rig_close(&test);
}

Test(heightfield, a_png_is_read_as_it_is_stored_whatever_its_gamma)
{
    cairn_scratch scratch = {0};
    const char *scene =
        level_write(&scratch, "scene.json", FIELD("'cell': 1, 'height': 100, 'file': 'land.png'"));
    const char *image = cairn_scratch_path(&scratch, "land.png");
    write_png(image, 2, PNG_FORMAT_LINEAR_Y, (const uint16_t[]){0, 65535, 12345, 0});
    expect_corner(scene, 100.0 * 12345 / 65535);
    write_png(image, 2, PNG_FORMAT_GRAY, (const uint8_t[]){0, 255, 51, 0});
    expect_corner(scene, 20);
    write_png(image, 2, PNG_FORMAT_RGBA,
              (const uint8_t[16]){0, 0, 0, 0, 255, 255, 255, 9, 51, 51, 51, 9});
    expect_corner(scene, 20);
    write_png(image, 2, PNG_FORMAT_RGB, (const uint8_t[12]){0, 0, 0, 1, 2, 3});
    level_expect_fault(scene, "must be grey, but the pixel at 1, 0 has a colour");
    write_png(image, 4098, PNG_FORMAT_GRAY, (const uint8_t[2 * 4098]){0});
    level_expect_fault(scene, "must be from 2 to 4097 pixels each way, not 4098 by 2");
    cairn_scratch_text(&scratch, "land.png", "\x89PNG\r\n\x1a\n");
    level_expect_fault(scene, "file: 'land.png': the PNG image is damaged: it is cut off");
    cairn_scratch_free(&scratch);
}
