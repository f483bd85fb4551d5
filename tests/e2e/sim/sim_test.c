#include "common/os/file.h"
#include "proto/json/json.h"
#include "proto/value/value.h"
#include "server/world/checkpoint.h"
#include "server/world/state_lock.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define SIM(...) cairn_test_run(CAIRN_ARGV("cairn-sim", __VA_ARGS__))

#define BODIES                                                                                     \
    "\"bodies\": [{\"type\": \"static\", \"position\": [0, -1, 0],\n"                              \
    "\"shape\": {\"type\": \"box\", \"size\": [9, 2, 9]}},\n"                                      \
    "{\"name\": \"a \\\"ball\\\"\\n\", \"position\": [0.1, 1, 0],\n"                               \
    "\"shape\": {\"type\": \"sphere\", \"radius\": 0.5}}]"
#define SCENE "{" BODIES "}"

/* Parses the line that `*rest` points at, and moves that on. */
static cairn_json take_line(const char **rest)
{
    const size_t size = strcspn(*rest, "\n");
    cairn_json line;
    cairn_error error;
    cr_assert(cairn_json_parse(&line, (cairn_bytes){(const uint8_t *)*rest, size}, &error), "%s",
              error.message);
    cr_assert_eq((*rest)[size], '\n');
    *rest += size + 1;
    return line;
}

static double number_at(const cairn_json *line, const char *key)
{
    double number = 0;
    cr_assert(cairn_value_to_real(cairn_value_find(&line->root, key), &number), "no %s", key);
    return number;
}

static void expect_ticks(cairn_test_process run, const char *expected)
{
    cairn_buffer ticks = {0};
    cr_assert(run.status == 0 && run.err[0] == '\0', "%s", run.err);
    for (const char *rest = run.out; *rest != '\0';) {
        cairn_json line = take_line(&rest);
        cairn_buffer_printf(&ticks, "%s%g", ticks.size > 0 ? " " : "", number_at(&line, "tick"));
        cairn_json_free(&line);
    }
    cr_assert_str_eq(cairn_buffer_text(&ticks), expected);
    cairn_buffer_free(&ticks);
    cairn_test_process_free(&run);
}

static void expect_output(cairn_test_process run, const char *part)
{
    cr_assert(run.status == 0 && strstr(run.out, part), "%s%.2000s", run.err, run.out);
    cairn_test_process_free(&run);
}

static void expect_failure(cairn_test_process run, int status, const char *cause)
{
    cr_assert_eq(run.status, status);
    cr_assert(strstr(run.err, cause) && strchr(run.err, '\n') == run.err + strlen(run.err) - 1,
              "%s", run.err);
    cairn_test_process_free(&run);
}

static void expect_same(cairn_test_process a, cairn_test_process b)
{
    cr_assert(a.status == 0 && b.status == 0, "%s%s", a.err, b.err);
    cr_assert(a.out[0] == '{' && strcmp(a.out, b.out) == 0);
    cairn_test_process_free(&a);
    cairn_test_process_free(&b);
}

Test(sim, prints_tick_zero_each_interval_and_the_last_tick)
{
    cairn_scratch scratch = {0};
    const char *scene = cairn_scratch_text(&scratch, "scene.json", SCENE);
    expect_ticks(SIM(scene, "--seconds", "1", "--every", "0.41"), "0 25 50 60");
    expect_ticks(SIM(scene, "--seconds=2", "--tick-rate=10"), "0 10 20");
    expect_ticks(SIM(scene, "--seconds", "0.05", "--every", "0.001"), "0 1 2 3");
    expect_ticks(SIM(scene, "--seconds", "0"), "0");
    cairn_scratch_free(&scratch);
}

Test(sim, lists_every_body_and_counts_the_awake_dynamic_ones)
{
    cairn_scratch scratch = {0};
    const char *scene = cairn_scratch_text(&scratch, "scene.json", SCENE);
#define STILL                                                                                      \
    "\"rotation\": [0, 0, 0, 1], \"velocity\": [0, 0, 0], \"angular_velocity\": [0, 0, 0], "       \
    "\"asleep\": false}"
    expect_output(SIM(scene, "--seconds", "0"),
                  "\"bodies\": [{\"id\": 1, \"position\": [0, -1, 0], " STILL ", {\"id\": 2, "
                  "\"name\": \"a \\\"ball\\\"\\n\", \"position\": [0.1, 1, 0], " STILL "]}\n");
    expect_output(SIM(scene, "--seconds", "2"), "{\"tick\": 120, \"time\": 2, \"awake\": 0, ");
    expect_output(SIM(scene, "--seconds", "2", "--no-sleep"), "\"time\": 2, \"awake\": 1, ");
    expect_output(SIM(scene, "--events"), "\"events\": [{\"type\": \"contact_begin\", \"tick\": ");
    cairn_scratch_free(&scratch);
}

Test(sim, a_summary_is_one_line_with_the_last_frames_hash)
{
    cairn_test_process run = SIM("bridge", "--seconds", "0.5", "--summary");
    const char *rest = run.out;
    cairn_json line = take_line(&rest);
    cr_assert(*rest == '\0' && line.root.via.map.size == 7);
    cr_assert(number_at(&line, "ticks") == 30 && number_at(&line, "bodies") == 19 &&
              number_at(&line, "awake") == 16 && number_at(&line, "step_ms_mean") > 0 &&
              number_at(&line, "step_ms_p50") <= number_at(&line, "step_ms_p99"));
    char *hash = strndup(strstr(run.out, "\"hash\""), sizeof "\"hash\": \"0123456789abcdef\"");
    expect_output(SIM("bridge", "--seconds", "0.5"), hash);
    free(hash);
    cairn_json_free(&line);
    cairn_test_process_free(&run);
}

Test(sim, the_output_is_the_same_with_any_number_of_threads)
{
    expect_same(SIM("fountain", "--seconds", "4", "--events"),
                SIM("fountain", "--seconds", "4", "--events", "--threads", "3"));
}

Test(sim, a_scene_loads_as_a_windows_editor_saves_it)
{
    cairn_scratch scratch = {0};
    cairn_buffer wide = {0};
    cairn_buffer_append(&wide, "\xff\xfe", 2);
    for (const char *c = "// a comment\n{" BODIES ", /* another */\n}\n"; *c != '\0'; c++) {
        cairn_buffer_append(&wide, "\r", *c == '\n' ? 2 : 0);
        cairn_buffer_append(&wide, (const char[]){*c, '\0'}, 2);
    }
    expect_same(SIM(cairn_scratch_text(&scratch, "plain.json", SCENE)),
                SIM(cairn_scratch_bytes(&scratch, "wide.json", wide.data, wide.size)));
    cairn_buffer_free(&wide);
    cairn_scratch_free(&scratch);
}

Test(sim, an_export_loads_again)
{
    cairn_scratch scratch = {0};
    cairn_test_process run = SIM("tower", "--seconds", "1", "--export");
    expect_output(SIM(cairn_scratch_text(&scratch, "saved.json", run.out), "--summary"),
                  "\"bodies\": 344, \"awake\": 0, ");
    cairn_test_process_free(&run);
    cairn_scratch_free(&scratch);
}

Test(sim, a_saved_state_goes_on_as_a_longer_run_does)
{
    const cairn_world_config config = cairn_world_default_config();
    cairn_scratch scratch = {0};
    const char *path = cairn_scratch_path(&scratch, "car.state");
    expect_ticks(SIM("car", "--seconds", "1", "--save-state", path), "0 60");
    cairn_error error;
    cairn_world *world = cairn_checkpoint_resume(path, &config, &error);
    cr_assert_not_null(world, "%s", error.message);
    for (int i = 0; i < 60; i++) {
        cairn_world_step(world);
    }
    char hash[17];
    snprintf(hash, sizeof hash, "%016" PRIx64, cairn_world_hash(world));
    expect_output(SIM("car", "--seconds", "2", "--summary"), hash);
    expect_failure(
        SIM("car", "--seconds", "0", "--save-state", cairn_scratch_path(&scratch, "no/folder")), 1,
        "cannot write a checkpoint");
    cairn_world_destroy(world);
    cairn_scratch_free(&scratch);
}

Test(sim, a_saved_state_replaces_only_a_checkpoint_that_is_not_in_use)
{
    cairn_scratch scratch = {0};
    const char *scene = cairn_scratch_text(&scratch, "scene.json", SCENE);
    const char *state = cairn_scratch_path(&scratch, "world.state");
    expect_failure(SIM(scene, "--save-state", scene), 1, "not a checkpoint");
    expect_ticks(SIM(scene, "--seconds", "1", "--save-state", state), "0 60");
    expect_ticks(SIM(scene, "--seconds", "0", "--save-state", state), "0");

    cairn_state_lock lock = {0};
    cairn_error error;
    cr_assert(cairn_state_lock_take(&lock, state, &error), "%s", error.message);
    expect_failure(SIM(scene, "--save-state", state), 1, "another process is using it");
    cairn_state_lock_release(&lock);
    cairn_scratch_free(&scratch);
}

Test(sim, a_state_is_saved_through_a_symbolic_link)
{
    cairn_scratch scratch = {0};
    const char *link = cairn_scratch_path(&scratch, "link.state");
    cr_assert_eq(symlink("real.state", link), 0);
    expect_ticks(SIM("tower", "--seconds", "0", "--save-state", link), "0");
    cr_assert_eq(access(cairn_scratch_path(&scratch, "real.state"), F_OK), 0);
    char target[16];
    cr_assert_eq(readlink(link, target, sizeof target), (ssize_t)strlen("real.state"));
    cairn_scratch_free(&scratch);
}

Test(sim, a_scripted_query_is_answered_and_a_failure_spoils_only_the_status)
{
    cairn_scratch scratch = {0};
    cairn_test_process run = SIM(cairn_scratch_text(
        &scratch, "scene.json",
        "{" BODIES ", \"script\": [{\"at\": 0, \"op\": \"wake\", \"body\": \"nobody\"},"
        "{\"at\": 0, \"op\": \"pause\"}, {\"at\": 9, \"op\": \"raycast\", \"origin\": [0, 5, 0],"
        "\"direction\": [0, 1, 0], \"distance\": 1}]}"));
    cr_assert(strstr(run.out, "\"results\": [{\"entry\": 2, \"op\": \"raycast\", "
                              "\"result\": {\"hit\": false}}]}\n"));
    expect_failure(run, 1, "scene.json: script[0].body: no body is named \"nobody\"");
    cairn_scratch_free(&scratch);
}

Test(sim, a_bad_scene_or_flag_gets_one_line)
{
    cairn_scratch scratch = {0};
    expect_failure(SIM(cairn_scratch_text(&scratch, "bad.json", "{\n\"bodies\" []}")), 1,
                   "bad.json: line 2, column 10: ");
    expect_failure(SIM("towr"), 1, "--list-scenes");
    expect_failure(SIM("tower", "--max-bodies", "9"), 1, "--max-bodies");
    expect_failure(SIM("--seconds", "1"), 2, "SCENE");
    expect_failure(SIM("tower", "--seconds", "-1"), 2, "--seconds");
    expect_failure(SIM("tower", "--tick-rate", "nan"), 2, "--tick-rate");
    expect_failure(SIM("tower", "--summary", "--export"), 2, "only one of");
    cairn_scratch_free(&scratch);
}

Test(sim, output_that_cannot_be_written_is_a_failure)
{
    const int full = open("/dev/full", O_WRONLY | O_CLOEXEC);
    const cairn_test_launch launch = {CAIRN_ARGV("cairn-sim", "tower"), .out = full};
    expect_failure(cairn_test_run_with(launch), 1, "No space left");
    close(full);
}

Test(sim, lists_the_builtin_scenes)
{
    expect_output(SIM("--list-scenes"), "\nfountain         Never ends");
}

Test(sim, runs_the_example_that_opens_the_manual)
{
    cairn_scratch scratch = {0};
    cairn_buffer page = {0};
    cairn_error error;
    cr_assert(cairn_file_read(CAIRN_SOURCE_DIR "/docs/scenes.md", 1 << 20, &page, &error));
    const char *start = strchr(cairn_buffer_text(&page), '{');
    const size_t size = (size_t)(strstr(start, "```") - start);
    expect_output(SIM(cairn_scratch_bytes(&scratch, "example.json", start, size), "--summary"),
                  "\"bodies\": 6, ");
    cairn_buffer_free(&page);
    cairn_scratch_free(&scratch);
}
