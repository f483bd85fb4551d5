/* The viewer with no display. */
#include "common/os/file.h"
#include "tests/e2e/view/desktop.h"

#include <criterion/criterion.h>
#include <string.h>
#include <unistd.h>

static const char *const RECORDING = CAIRN_SOURCE_DIR "/tests/client/lib/recording/format-1.cairn";

#define VIEW(...)                                                                                  \
    cairn_test_run_with(                                                                           \
        (cairn_test_launch){CAIRN_ARGV("cairn-view", "--size=160x90", __VA_ARGS__),                \
                            .environment = CAIRN_ARGV("DISPLAY", "WAYLAND_DISPLAY",                \
                                                      "SDL_VIDEODRIVER", CAIRN_NO_LEAK_CHECK)})

static void assert_ends(cairn_test_process viewer, int status, const char *message)
{
    cr_assert_eq(viewer.status, status, "%s", viewer.err);
    cr_assert_not_null(strstr(viewer.err, message), "%s", viewer.err);
    cairn_test_process_free(&viewer);
}

/* Sleepers on the left and bodies that cannot sleep on the right, seen from 10 m. */
static const char *const SHAPES =
    "{\"world\": {\"gravity\": [0, 0, 0]}, \"bodies\": ["
    "{\"position\": [-4, 0, 0], \"asleep\": true, \"shape\": {\"type\": \"box\", \"size\": [1, 1, "
    "1]}},"
    "{\"position\": [-2, 0, 0], \"asleep\": true, \"shape\": {\"type\": \"compound\", "
    "\"children\": ["
    "  {\"shape\": {\"type\": \"cylinder\", \"radius\": 0.6, \"length\": 1}}]}},"
    "{\"type\": \"static\", \"color\": \"#ff4000\", \"shape\": {\"type\": \"mesh\","
    "  \"vertices\": [[-0.8, -1, 0], [0.8, -1, 0], [0, 2, 0]], \"triangles\": [[0, 1, 2]]}},"
    "{\"position\": [2, 0, 0], \"can_sleep\": false, \"color\": \"#ff4000\", \"shape\": {\"type\": "
    "\"hull\","
    "  \"points\": [[-0.8, -1, 0], [0.8, -1, 0], [0, 2, 0], [0, 0, -1]]}},"
    "{\"position\": [4, 0, 0], \"can_sleep\": false, \"color\": \"#ff4000\","
    "  \"shape\": {\"type\": \"capsule\", \"radius\": 0.8, \"length\": 1}}]}";

Test(screenshot, shows_every_shape_in_its_place_and_sleepers_in_blue)
{
    cairn_scratch scratch = {0};
    const char *path = cairn_scratch_path(&scratch, "shapes.png");
    cairn_test_process server = cairn_test_start_server(
        CAIRN_ARGV("cairn-server", cairn_scratch_text(&scratch, "shapes.json", SHAPES)));
    assert_ends(VIEW("--server", server.address.text, "--screenshot", path, "--scale=2",
                     "--overlay=none", "--yaw=0", "--pitch=0", "--distance=10", "--look-at=0,0,0"),
                0, "");

    const cairn_test_image picture = cairn_test_image_read_png(path);
    cr_assert(picture.width == 320 && picture.height == 180);
    const int pixels_per_place = 53; /* 2 m */
    for (int place = -2; place <= 2; place++) {
        const int x = 160 + place * pixels_per_place;
        const int warmth = cairn_test_image_warmth(&picture, x + 4, 94);
        cr_assert(place < 0 ? warmth < -30 : warmth > 60, "place %d has %d", place, warmth);
        cr_assert_lt(abs(cairn_test_image_warmth(&picture, x + pixels_per_place / 2, 94)), 30);
    }
    free(picture.pixels);

    assert_ends(VIEW("--server", server.address.text, "--screenshot", path, "--select=nobody"), 1,
                "no body is named \"nobody\"");
    assert_ends(VIEW("--server", server.address.text), 1, "no display");
    cairn_test_process_free(&server);
    cairn_scratch_free(&scratch);
}

static cairn_test_image frame_of(const char *recording, const char *seconds, const char *path)
{
    assert_ends(VIEW(recording, "--seconds", seconds, "--screenshot", path, "--overlay=none",
                     "--quality=low"),
                0, "");
    return cairn_test_image_read_png(path);
}

static bool same_picture(cairn_test_image a, cairn_test_image b)
{
    return memcmp(a.pixels, b.pixels, (size_t)a.width * (size_t)a.height * sizeof *a.pixels) == 0;
}

Test(screenshot, a_recording_that_was_cut_off_plays_up_to_the_cut)
{
    cairn_scratch scratch = {0};
    cairn_buffer whole = {0};
    cairn_error error;
    cr_assert(cairn_file_read(RECORDING, 1 << 20, &whole, &error), "%s", error.message);
    const char *cut = cairn_scratch_bytes(&scratch, "cut.cairn", whole.data, whole.size - 100);
    const char *path = cairn_scratch_path(&scratch, "frame.png");
    const cairn_test_image frames[] = {frame_of(RECORDING, "0.1", path), frame_of(cut, "0.1", path),
                                       frame_of(cut, "1000", path)};
    cr_assert(same_picture(frames[0], frames[1]));
    cr_assert_not(same_picture(frames[1], frames[2]));
    for (size_t i = 0; i < CAIRN_COUNT_OF(frames); i++) {
        free(frames[i].pixels);
    }
    cairn_buffer_free(&whole);
    cairn_scratch_free(&scratch);
}

Test(screenshot, a_failure_names_its_cause_and_leaves_no_file)
{
    cairn_scratch scratch = {0};
    const char *path = cairn_scratch_path(&scratch, "never.png");
    const char *scene = cairn_scratch_text(&scratch, "crate.json", CAIRN_CRATE_SCENE);
    assert_ends(VIEW(scene, "--screenshot", path), 1, "crate.json");
    assert_ends(VIEW(RECORDING, "--screenshot", scene, "--size=380x210"), 1, "not a PNG file");
    assert_ends(VIEW(RECORDING, "--screenshot", path, "--look-at=1,2"), 2, "--look-at must be");

    cairn_test_process server = cairn_test_start_server(CAIRN_ARGV("cairn-server", scene));
    cr_assert_eq(cairn_test_stop(&server), 0);
    assert_ends(VIEW("--server", server.address.text, "--screenshot", path), 1,
                server.address.text);
    cr_assert_neq(access(path, F_OK), 0);
    cairn_test_process_free(&server);
    cairn_scratch_free(&scratch);
}

Test(screenshot, a_driver_with_no_multisampling_draws_the_same_picture)
{
    cairn_scratch scratch = {0};
    const char *path = cairn_scratch_path(&scratch, "driver.png");
    static const char *const DRIVERS[] = {"GALLIUM_DRIVER=llvmpipe", "GALLIUM_DRIVER=softpipe"};
    cairn_test_image images[2];
    for (size_t i = 0; i < 2; i++) {
        const cairn_test_launch launch = {
            CAIRN_ARGV("cairn-view", RECORDING, "--size=160x90", "--overlay=none", "--quality=high",
                       "--screenshot", path),
            CAIRN_ARGV("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER", "LIBGL_ALWAYS_SOFTWARE=1",
                       DRIVERS[i], CAIRN_NO_LEAK_CHECK)};
        assert_ends(cairn_test_run_with(launch), 0, "");
        images[i] = cairn_test_image_read_png(path);
    }
    int difference = 0;
    for (int i = 0; i < 160 * 90; i++) {
        difference += abs(cairn_test_image_warmth(&images[0], i % 160, i / 160) -
                          cairn_test_image_warmth(&images[1], i % 160, i / 160));
    }
    cr_assert_lt(difference, 2 * 160 * 90);
    free(images[0].pixels);
    free(images[1].pixels);
    cairn_scratch_free(&scratch);
}
