#include "server/world/checkpoint.h"

#include "common/math/random.h"
#include "common/os/file.h"
#include "tests/server/world/rig.h"
#include "tests/support/scratch.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define FIXTURE CAIRN_SOURCE_DIR "/tests/server/world/checkpoint/format-1"

static rig open_sample(int ticks)
{
    const cairn_world_config config = cairn_world_default_config();
    cairn_error error;
    rig test = rig_adopt(cairn_world_load(FIXTURE ".json", &config, &error));
    rig_step(&test, ticks);
    return test;
}

static bool try_save(const rig *test, cairn_checkpoint_kind kind, const char *path,
                     cairn_error *error)
{
    cairn_checkpoint *checkpoint = cairn_checkpoint_capture(test->world, kind);
    const bool written = cairn_checkpoint_write(checkpoint, path, error);
    cairn_checkpoint_free(checkpoint);
    return written;
}

static const char *save(const rig *test, cairn_checkpoint_kind kind, cairn_scratch *scratch)
{
    const char *path = cairn_scratch_path(scratch, "world.state");
    cairn_error error;
    cr_assert(try_save(test, kind, path, &error), "%s", error.message);
    return path;
}

static rig resume(const char *path, double tick_rate)
{
    cairn_world_config config = cairn_world_default_config();
    config.threads = 2;
    config.epoch = 1000;
    config.tick_rate = tick_rate;
    cairn_error error;
    cairn_world *world = cairn_checkpoint_resume(path, &config, &error);
    cr_assert_not_null(world, "%s", error.message);
    return rig_adopt(world);
}

static cairn_buffer read_file(const char *path)
{
    cairn_buffer file = {0};
    cairn_error error;
    cr_assert(cairn_file_read(path, SIZE_MAX / 2, &file, &error), "%s", error.message);
    return file;
}

Test(checkpoint, a_restored_world_goes_on_bit_for_bit)
{
    cairn_scratch scratch = {0};
    for (int ticks = 0; ticks < 300; ticks += 59) {
        rig test = open_sample(ticks);
        rig copy = resume(save(&test, CAIRN_CHECKPOINT_FINAL, &scratch), 60);
        for (int i = 0; i < 150; i++) {
            cr_assert_eq(cairn_world_hash(copy.world), cairn_world_hash(test.world),
                         "%d ticks after tick %d", i, ticks);
            rig_step(&test, 1);
            rig_step(&copy, 1);
        }
        cr_assert_eq(rig_digest(&copy), rig_digest(&test));
        const char *spawn = "{'op': 'spawn', 'body': {" BALL "}}";
        cr_assert_eq(rig_number(rig_do(&copy, "%s", spawn), "ids.0"),
                     rig_number(rig_do(&test, "%s", spawn), "ids.0"));
        rig_close(&copy);
        rig_close(&test);
    }
    cairn_scratch_free(&scratch);
}

static uint64_t epoch_on_resuming(const char *path)
{
    rig test = resume(path, 60);
    const uint64_t epoch = cairn_world_get_figures(test.world).epoch;
    rig_close(&test);
    return epoch;
}

Test(checkpoint, the_epoch_is_kept_only_when_nothing_can_have_been_lost)
{
    cairn_scratch scratch = {0};
    rig test = open_sample(1);
    const char *path = save(&test, CAIRN_CHECKPOINT_FINAL, &scratch);
    cr_assert_eq(epoch_on_resuming(path), 1);
    cr_assert_eq(epoch_on_resuming(save(&test, CAIRN_CHECKPOINT_RUNNING, &scratch)), 1000);
    rig_close(&test);
    cairn_scratch_free(&scratch);
}

Test(checkpoint, a_copy_begins_a_new_epoch_however_it_comes_back)
{
    cairn_scratch scratch = {0};
    rig test = open_sample(1);
    const char *path = save(&test, CAIRN_CHECKPOINT_FINAL, &scratch);
    cairn_buffer backup = read_file(path);
    const char *elsewhere = cairn_scratch_bytes(&scratch, "copy", backup.data, backup.size);
    cr_assert_eq(epoch_on_resuming(elsewhere), 1000);
    cr_assert_eq(epoch_on_resuming(path), 1);
    save(&test, CAIRN_CHECKPOINT_RUNNING, &scratch);
    cairn_scratch_bytes(&scratch, "world.state", backup.data, backup.size);
    cr_assert_eq(epoch_on_resuming(path), 1000, "written over the file in place");

    cr_assert_eq(unlink(elsewhere), 0);
    cr_assert_eq(link(save(&test, CAIRN_CHECKPOINT_FINAL, &scratch), elsewhere), 0);
    const uint64_t first = epoch_on_resuming(path);
    save(&test, CAIRN_CHECKPOINT_FINAL, &scratch);
    cr_assert_eq(rename(elsewhere, path), 0);
    cr_assert_not(first == 1 && epoch_on_resuming(path) == 1, "a hard link went on twice");
    cairn_buffer_free(&backup);
    rig_close(&test);
    cairn_scratch_free(&scratch);
}

Test(checkpoint, a_rename_or_a_chmod_keeps_the_epoch)
{
    cairn_scratch scratch = {0};
    rig test = open_sample(1);
    const char *moved = cairn_scratch_path(&scratch, "moved.state");
    cr_assert_eq(rename(save(&test, CAIRN_CHECKPOINT_FINAL, &scratch), moved), 0);
    cr_assert_eq(chmod(moved, 0600), 0);
    cr_assert_eq(epoch_on_resuming(moved), 1);
    rig_close(&test);
    cairn_scratch_free(&scratch);
}

Test(checkpoint, keeps_a_pause_and_the_time_but_not_what_belongs_to_clients)
{
    cairn_scratch scratch = {0};
    rig test = open_sample(60);
    rig_do(&test, "{'op': 'spawn', 'body': {'name': 'avatar', 'transient': true, " BALL "}}");
    rig_do(&test, "{'op': 'grab', 'body': 'gem'}");
    rig_do(&test, "{'op': 'pause'}");
    rig copy = resume(save(&test, CAIRN_CHECKPOINT_FINAL, &scratch), 30);
    const cairn_world_figures figures = cairn_world_get_figures(copy.world);
    cr_assert(figures.paused && figures.tick == 30 && figures.epoch == 1000);
    cr_assert_null(rig_try(&copy, "{'op': 'get', 'body': 'avatar'}"));
    cr_assert_null(rig_try(&copy, "{'op': 'release', 'body': 'gem'}"));
    rig_close(&copy);
    rig_close(&test);
    cairn_scratch_free(&scratch);
}

static void expect_refusal(cairn_scratch *scratch, cairn_bytes file, const char *message)
{
    const cairn_world_config config = cairn_world_default_config();
    const char *path = cairn_scratch_bytes(scratch, "bad.state", file.data, file.size);
    cairn_error error;
    cr_assert_null(cairn_checkpoint_resume(path, &config, &error));
    cr_assert_neq(error.code, CAIRN_ERROR_NOT_FOUND, "that code would let it be overwritten");
    rig_expect_message(&error, path);
    rig_expect_message(&error, message);
    cairn_buffer after = read_file(path);
    cr_assert(after.size == file.size && memcmp(after.data, file.data, file.size) == 0);
    cairn_buffer_free(&after);
}

Test(checkpoint, a_damaged_or_newer_file_is_refused_and_left_alone)
{
    enum {
        VERSION_END = 12
    };
    cairn_scratch scratch = {0};
    rig test = open_sample(30);
    cairn_buffer file = read_file(save(&test, CAIRN_CHECKPOINT_FINAL, &scratch));
    for (size_t at = 0; at < file.size; at += at < 32 ? 1 : 251) {
        expect_refusal(&scratch, (cairn_bytes){file.data, at}, "damaged");
        file.data[at] ^= 2;
        expect_refusal(&scratch, cairn_buffer_bytes(&file),
                       at >= VERSION_END - 4 && at < VERSION_END ? "newer" : "damaged");
        file.data[at] ^= 2;
    }
    cairn_buffer_free(&file);
    rig_close(&test);
    cairn_scratch_free(&scratch);
}

/* As server/world/checkpoint/format.h describes it. */
static void repair_checksum(const cairn_buffer *file)
{
    const uint64_t sum =
        cairn_hash_bytes(cairn_hash_bytes(0, file->data, 24), file->data + 24, file->size - 32);
    for (size_t i = 0; i < 8; i++) {
        file->data[file->size - 1 - i] = (uint8_t)(sum >> 8 * i);
    }
}

Test(checkpoint, damage_behind_a_good_checksum_is_refused_or_harmless)
{
    const cairn_world_config config = cairn_world_default_config();
    cairn_scratch scratch = {0};
    rig test = open_sample(30);
    cairn_buffer file = read_file(save(&test, CAIRN_CHECKPOINT_RUNNING, &scratch));
    cairn_random random = {9};
    int refusals = 0;
    for (int round = 0; round < 300; round++) {
        uint8_t *byte = &file.data[cairn_random_below(&random, (uint32_t)file.size)];
        const uint8_t flip = (uint8_t)(1U << cairn_random_below(&random, 8));
        *byte ^= flip;
        repair_checksum(&file);
        cairn_error error;
        cairn_world *world = cairn_checkpoint_restore(cairn_buffer_bytes(&file), &config, &error);
        *byte ^= flip;
        refusals += !world;
        if (world) {
            rig copy = rig_adopt(world);
            rig_step(&copy, 3);
            rig_do(&copy, "{'op': 'export'}");
            rig_close(&copy);
        }
    }
    cr_assert(refusals > 0 && refusals < 300);
    cairn_buffer_free(&file);
    rig_close(&test);
    cairn_scratch_free(&scratch);
}

Test(checkpoint, a_write_that_fails_leaves_the_last_one)
{
    cairn_scratch scratch = {0};
    rig test = open_sample(10);
    const char *path = save(&test, CAIRN_CHECKPOINT_RUNNING, &scratch);
    rig_step(&test, 10);
    struct rlimit usual;
    cairn_error error;
    cr_assert(getrlimit(RLIMIT_FSIZE, &usual) == 0 && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, usual.rlim_max});
    const bool written = try_save(&test, CAIRN_CHECKPOINT_RUNNING, path, &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    cr_assert_not(written);
    rig_expect_message(&error, path);
    cr_assert_neq(access(cairn_scratch_path(&scratch, "world.state.tmp"), F_OK), 0);
    rig copy = resume(path, 60);
    cr_assert_eq(cairn_world_get_figures(copy.world).tick, 10);
    rig_close(&copy);
    rig_close(&test);
    cairn_scratch_free(&scratch);
}

/* A later solver may differ, so what follows the restored state is judged by mechanics. */
Test(checkpoint, format_1_opens_in_every_release)
{
    rig test = resume(FIXTURE ".checkpoint", 60);
    const cairn_world_figures figures = cairn_world_get_figures(test.world);
    cr_assert(figures.tick == 90 && figures.bodies == 12 && figures.joints == 1);
    cr_assert_eq(rig_get(&test, "crate.2", "asleep"), true);
    cr_assert_eq(rig_get(&test, "gem", "position.0"), 5.110673462237173);
    rig_expect_json(rig_at(rig_do(&test, "{'op': 'describe', 'body': 'crate.1'}"), "body.data"),
                    "{'score': 3}");
    rig_step(&test, 180);
    rig_expect_near(rig_get(&test, "crate.2", "position.1"), 1.5, 0.01);
    rig_expect_near(rig_get(&test, "ball", "velocity.0"), 3 * 5.0 / 7, 0.05);
    rig_expect_near(rig_get(&test, "wheel", "angular_velocity.1"), 2, 0.01);
    rig_expect_near(rig_get(&test, "gate", "position.0"), -6.55, 0.001);
    cr_assert_gt(rig_get(&test, "hammer", "position.1"), 2);
    cr_assert_null(rig_try(&test, "{'op': 'get', 'body': 10}"), "it has left the bounds");
    rig_do(&test, "{'op': 'reset'}");
    cr_assert_eq(rig_get(&test, "crate.0", "position.1"), 0.5);
    rig_close(&test);
}
