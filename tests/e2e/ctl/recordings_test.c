#include "tests/e2e/ctl/support.h"

#include <criterion/criterion.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define CTL(...) cairn_test_start(CAIRN_ARGV_AT(&world, "cairn-ctl", __VA_ARGS__))

static off_t size_of(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 ? file.st_size : 0;
}

static uint32_t count_states(const char *path)
{
    cairn_test_process export = cairn_test_run(CAIRN_ARGV("cairn-ctl", "export", path));
    const uint32_t count = cairn_test_count_lines(export.out);
    cairn_test_process_free(&export);
    return count;
}

/* Records some states, among whose bodies is one named like a formula. */
static const char *record(cairn_test_world world, const char *path)
{
    cairn_test_expect_output(CTL("set", "crate", "name==1+1,\"x\""), "changed");
    CAIRN_AWAIT(cairn_test_status(&world, "asleep") == 1);
    cairn_test_process recorder = CTL("record", path);
    cr_assert(cairn_test_await_output(&recorder, "recording until"));
    CAIRN_AWAIT(count_states(path) >= 10);
    cr_assert_eq(cairn_test_stop(&recorder), 0);
    cairn_test_expect_output(recorder, "recorded ");
    return path;
}

Test(recordings, export_gives_each_state_as_it_was_sent)
{
    cairn_test_world world = cairn_test_world_start(NULL);
    const char *path = record(world, cairn_scratch_path(&world.scratch, "run.cairn"));

    cairn_test_process export = cairn_test_run(CAIRN_ARGV("cairn-ctl", "export", path));
    cr_assert_eq(export.status, 0);
    cr_assert_str_empty(export.err);
    double tick = -1;
    for (const char *line = export.out; *line; line = strchr(line, '\n') + 1) {
        cairn_json state = cairn_test_json_line(line);
        cr_assert_gt(cairn_test_json_number(&state, "tick"), tick);
        tick = cairn_test_json_number(&state, "tick");
        cr_assert_float_eq(cairn_test_json_number(&state, "bodies.0.position.0"), tick / 60, 0.001);
        cairn_json_free(&state);
    }
    const uint32_t states = cairn_test_count_lines(export.out);
    cairn_test_expect_output(export, "\"name\": \"=1+1,\\\"x\\\"\"");

    export = cairn_test_run(CAIRN_ARGV("cairn-ctl", "export", path, "--format", "csv"));
    cr_assert_eq(cairn_test_count_lines(export.out), 1 + 2 * states);
    cairn_test_expect_output(export, ",2,\"'=1+1,\"\"x\"\"\",0,10,0,0,0,0,1,true\n");

    export = cairn_test_run(CAIRN_ARGV("cairn-ctl", "export", path, "--format=csv", "--changed"));
    cr_assert_leq(cairn_test_count_lines(export.out), 1 + states + 2);
    cairn_test_expect_output(export, "epoch,tick,time,id,name,x,y,z,qx,qy,qz,qw,asleep\n");

    cairn_test_expect_failure(
        cairn_test_start(CAIRN_ARGV("cairn-ctl", "export", path, "--body", "nobody")), 1, "nobody");
    cairn_test_world_free(&world);
}

Test(recordings, one_that_is_cut_off_is_exported_up_to_the_cut)
{
    cairn_test_world world = cairn_test_world_start(NULL);
    const char *path = record(world, cairn_scratch_path(&world.scratch, "run.cairn"));
    cairn_test_process whole = cairn_test_run(CAIRN_ARGV("cairn-ctl", "export", path));
    cr_assert_eq(truncate(path, size_of(path) - 101), 0);
    cairn_test_process cut = cairn_test_run(CAIRN_ARGV("cairn-ctl", "export", path));
    cr_assert_gt(cairn_test_count_lines(cut.out), 0);
    cr_assert_lt(strlen(cut.out), strlen(whole.out));
    cr_assert_eq(strncmp(cut.out, whole.out, strlen(cut.out)), 0);
    cr_assert_eq(cut.status, 0);
    cairn_test_process_free(&cut);
    cairn_test_process_free(&whole);
    cairn_test_world_free(&world);
}

static bool has_event(const char *path, const char *words)
{
    cairn_test_process export = cairn_test_run(CAIRN_ARGV("cairn-ctl", "export", path, "--events"));
    const bool has = strstr(export.out, words) != NULL;
    cairn_test_process_free(&export);
    return has;
}

Test(recordings, events_are_recorded_and_exported_on_request)
{
    cairn_test_world world = cairn_test_world_start(NULL);
    const char *path = cairn_scratch_path(&world.scratch, "run.cairn");
    CAIRN_AWAIT(cairn_test_status(&world, "asleep") == 1);
    cairn_test_process recorder = CTL("record", path, "--events");
    cr_assert(cairn_test_await_output(&recorder, "recording until"));
    cairn_test_expect_output(CTL("wake", "crate"), "woken");
    CAIRN_AWAIT(has_event(path, "\"type\": \"sleep\""));
    cr_assert_eq(cairn_test_stop(&recorder), 0);
    cairn_test_expect_output(recorder, "recorded ");

    cr_assert(has_event(path, "\"type\": \"wake\""));
    cr_assert_gt(count_states(path), 0);
    cairn_test_expect_failure(CTL("export", path, "--events", "--format=csv"), 2, "--events");
    cairn_test_world_free(&world);
}

Test(recordings, a_refusal_of_events_leaves_the_file_alone)
{
    cairn_test_world world = cairn_test_world_start(NULL);
    cairn_test_process relay = cairn_test_start_server(CAIRN_ARGV_AT(&world, "cairn-relay"));
    const char *old = cairn_scratch_text(&world.scratch, "old.cairn", "old");
    cairn_test_expect_failure(
        cairn_test_start(CAIRN_ARGV("cairn-ctl", "record", old, "--events", "--overwrite",
                                    "--server", relay.address.text)),
        1, "no events");
    cr_assert_eq(size_of(old), strlen("old"));
    cairn_test_process_free(&relay);
    cairn_test_world_free(&world);
}

Test(recordings, a_wrong_file_is_named_and_left_alone)
{
    cairn_test_world world = cairn_test_world_start(NULL);
    const char *notes = cairn_scratch_text(&world.scratch, "notes.txt", "not a recording");
    cairn_test_expect_failure(CTL("export", notes), 1, "notes.txt");
    cairn_test_expect_failure(CTL("record", notes), 1, "--overwrite");
    cr_assert_eq(size_of(notes), strlen("not a recording"));
    cairn_test_expect_failure(CTL("record", cairn_scratch_path(&world.scratch, "no/folder")), 1,
                              "no/folder");

    cairn_test_expect_output(CTL("record", notes, "--overwrite", "--seconds", "0.1", "--json"),
                             "\"states\": ");
    cr_assert_gt(count_states(notes), 0);
    cairn_test_world_free(&world);
}

Test(recordings, the_file_size_limit_is_reported_and_the_recording_opens)
{
    cairn_test_world world = cairn_test_world_start(NULL);
    const char *path = cairn_scratch_path(&world.scratch, "run.cairn");
    const char *ctl = CAIRN_BIN_DIR "/cairn-ctl";
    cairn_test_process recorder =
        cairn_test_run(CAIRN_ARGV_AT(&world, "prlimit", "--fsize=1024", ctl, "record", path));
    cr_assert(recorder.status == 1 && strstr(recorder.err, "File too large"), "%s", recorder.err);
    cairn_test_process_free(&recorder);
    cr_assert_gt(count_states(path), 0);

    /* Its captured output is a file too. */
    cairn_test_expect_failure(
        cairn_test_start(CAIRN_ARGV("prlimit", "--fsize=256", ctl, "export", path)), 1,
        "File too large");
    cairn_test_world_free(&world);
}
