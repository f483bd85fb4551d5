#include "tests/e2e/serve/serving.h"

#include "common/math/random.h"
#include "common/os/file.h"
#include "tests/support/scratch.h"

#include <criterion/criterion.h>
#include <string.h>
#include <sys/resource.h>

static cairn_buffer content_of(const char *path)
{
    cairn_buffer content = {0};
    cairn_error error;
    cr_assert(cairn_file_read(path, SIZE_MAX / 2, &content, &error), "%s", error.message);
    return content;
}

static bool holds(const char *path, const cairn_buffer *expected)
{
    cairn_buffer content = content_of(path);
    const bool is_same =
        content.size == expected->size && memcmp(content.data, expected->data, content.size) == 0;
    cairn_buffer_free(&content);
    return is_same;
}

static double height_of_ball(cairn_wire *wire)
{
    return cairn_wire_number(cairn_wire_do(wire, "{\"op\": \"get\", \"body\": \"ball\"}"),
                             "position.1");
}

Test(checkpoint, a_clean_restart_goes_on_in_the_same_epoch_and_ignores_the_scene)
{
    cairn_scratch scratch = {0};
    const char *state = cairn_scratch_path(&scratch, "world");
    cairn_test_process server = START_SERVER(SCENE("column"), "--state", state);
    cairn_wire *wire = cairn_wire_join(server.port, NULL);
    CAIRN_AWAIT(status_of(wire, "asleep") == 3);
    cairn_wire_do(wire, "{\"op\": \"pause\"}");
    cairn_wire_do(wire,
                  "{\"op\": \"spawn\", \"body\": {\"name\": \"ball\", \"position\": [9, 9, 0], "
                  "\"shape\": {\"type\": \"sphere\", \"radius\": 1}}}");
    cairn_wire_do(wire, "{\"op\": \"step\", \"ticks\": 20}");
    const double height = height_of_ball(wire);
    const double tick = status_of(wire, "tick");
    const uint64_t epoch = wire->welcome.epoch;
    cairn_wire_close(wire);
    stop_cleanly(&server);

    server = START_SERVER("no-such-scene", "--state", state);
    wire = cairn_wire_join(server.port, NULL);
    cr_assert_eq(wire->welcome.epoch, epoch);
    cr_assert_eq(status_of(wire, "tick"), tick);
    cr_assert_eq(status_of(wire, "asleep"), 3);
    cr_assert_eq(height_of_ball(wire), height);
    cairn_wire_close(wire);
    stop_cleanly(&server);
    cairn_scratch_free(&scratch);
}

static void kill_again_and_again(const char *scene, uint32_t bodies, uint32_t kills)
{
    cairn_scratch scratch = {0};
    cairn_random random = {bodies};
    const char *state = cairn_scratch_path(&scratch, "world");
    double saved_tick = 0;
    uint64_t epoch = 0;
    for (uint32_t i = 0; i <= kills; i++) {
        cairn_test_process server =
            START_SERVER(scene, "--state", state, "--checkpoint-interval=0.001");
        cairn_wire *wire = cairn_wire_join(server.port, "\"encoding\": \"packed\"");
        cr_assert(i == 0 || wire->welcome.epoch == epoch);
        cr_assert_geq((double)cairn_wire_next_state(wire)->tick, saved_tick);
        cr_assert_eq(cairn_decoder_body_count(wire->replica), bodies);
        epoch = wire->welcome.epoch;
        saved_tick = status_of(wire, "tick");
        const double written = metric_of(&server, "cairn_checkpoints_total");
        CAIRN_AWAIT(metric_of(&server, "cairn_checkpoints_total") >= written + 2);
        cairn_sleep_seconds(cairn_random_between(&random, 0, 0.02));
        cairn_test_process_free(&server);
        cairn_wire_close(wire);
    }
    cairn_scratch_free(&scratch);
}

Test(checkpoint, loads_after_a_kill_at_any_moment_and_keeps_the_epoch)
{
    kill_again_and_again(SCENE("walker"), WALKER_SCENE_BODIES, 6);
}

Test(checkpoint, of_a_large_world_loads_after_a_kill_too)
{
    kill_again_and_again(SCENE("field"), FIELD_SCENE_BODIES, 2);
}

Test(checkpoint, that_a_child_is_writing_outlasts_a_sigterm)
{
    cairn_scratch scratch = {0};
    const char *state = cairn_scratch_path(&scratch, "world");
    for (int i = 0; i < 3; i++) {
        cairn_test_process server = START_SERVER(SCENE("field"), "--state", state, "--no-sleep",
                                                 "--checkpoint-interval=0.001");
        CAIRN_AWAIT(metric_of(&server, "cairn_checkpoints_total") >= 2);
        cr_assert_eq(cairn_test_stop(&server), 0, "%s", server.err);
        cr_assert_null(strstr(server.err, "checkpoint failed"), "%s", server.err);
        cairn_test_process_free(&server);
    }
    cairn_scratch_free(&scratch);
}

static void assert_refused(const cairn_buffer *content, const char *cause)
{
    cairn_scratch scratch = {0};
    const char *state = cairn_scratch_bytes(&scratch, "world", content->data, content->size);
    cairn_test_process server = cairn_test_run(
        CAIRN_ARGV("cairn-server", SCENE("column"), "--listen=127.0.0.1:0", "--state", state));
    cr_assert_eq(server.status, 1);
    cr_assert(strstr(server.err, state) && strstr(server.err, cause), "%s", server.err);
    cr_assert(holds(state, content));
    cairn_test_process_free(&server);
    cairn_scratch_free(&scratch);
}

Test(checkpoint, that_is_damaged_or_newer_is_refused_and_left_alone)
{
    enum {
        VERSION_BYTE = 11
    };
    cairn_buffer file =
        content_of(CAIRN_SOURCE_DIR "/tests/server/world/checkpoint/format-1.checkpoint");
    file.data[VERSION_BYTE] = 200;
    assert_refused(&file, "newer");
    file.data[VERSION_BYTE] = 1;
    file.data[file.size / 2] ^= 1;
    assert_refused(&file, "checksum");
    file.size /= 2;
    assert_refused(&file, "damaged");
    file.size = 0;
    assert_refused(&file, "empty");
    cairn_buffer_free(&file);
}

static void limit_file_size(const cairn_test_process *server, rlim_t bytes)
{
    struct rlimit limit;
    cr_assert_eq(prlimit(server->pid, RLIMIT_FSIZE, NULL, &limit), 0);
    limit.rlim_cur = bytes < limit.rlim_max ? bytes : limit.rlim_max;
    cr_assert_eq(prlimit(server->pid, RLIMIT_FSIZE, &limit, NULL), 0);
}

/* A limit on the size of files stands for the full disk. The log stays under it. */
static void outlast_a_full_disk(const char *scene)
{
    cairn_scratch scratch = {0};
    const char *state = cairn_scratch_path(&scratch, "world");
    cairn_test_process server = START_SERVER(scene, "--state", state, "--checkpoint-interval=0.05");
    CAIRN_AWAIT(metric_of(&server, "cairn_checkpoints_total") >= 1);
    limit_file_size(&server, 16 * 1024);
    cr_assert(cairn_test_await_output(&server, "a checkpoint failed, and the world goes on"));
    cairn_buffer last_good = content_of(state);
    const double tick = metric_of(&server, "cairn_tick");
    CAIRN_AWAIT(metric_of(&server, "cairn_checkpoint_failures_total") >= 3);
    cr_assert_gt(metric_of(&server, "cairn_tick"), tick);
    cr_assert(holds(state, &last_good));

    limit_file_size(&server, RLIM_INFINITY);
    cr_assert(cairn_test_await_output(&server, "wrote a checkpoint"));
    limit_file_size(&server, 16 * 1024);
    cr_assert_eq(cairn_test_stop(&server), 1);
    cr_assert_not_null(strstr(server.err, "the last checkpoint failed"));
    cairn_buffer_free(&last_good);
    cairn_test_process_free(&server);
    cairn_scratch_free(&scratch);
}

Test(checkpoint, that_finds_the_disk_full_is_logged_and_the_world_goes_on)
{
    outlast_a_full_disk(SCENE("walker"));
    outlast_a_full_disk(SCENE("field"));
}

Test(checkpoint, file_serves_one_server_at_a_time)
{
    cairn_scratch scratch = {0};
    const char *state = cairn_scratch_path(&scratch, "world");
    cairn_test_process first = START_SERVER(SCENE("column"), "--state", state);
    cairn_test_process second =
        cairn_test_run(CAIRN_ARGV("cairn-server", "--listen=127.0.0.1:0", "--state", state));
    cr_assert(second.status == 1 && strstr(second.err, "another process is using it"));
    cairn_test_process_free(&second);
    stop_cleanly(&first);
    cairn_scratch_free(&scratch);
}
