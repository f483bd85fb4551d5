/* What a start makes of files that were cut, damaged, copied or never written. */
#include "tests/server/world/journal/kept_world.h"

#include "server/world/journal/reader.h"

#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* Starts, checks and is killed. Gives the epoch. */
static uint64_t expect_start(machine *host, const char *present, const char *absent)
{
    kept_world run = kept_start(host, NULL);
    cr_assert(!present || kept_has(&run, present), "%s is gone", present);
    cr_assert(!absent || !kept_has(&run, absent), "%s is there", absent);
    kept_kill(&run);
    return run.epoch;
}

/* Leaves a journal in which "first" and "second" were spawned. Gives the epoch. */
static uint64_t run_and_kill(machine *host)
{
    kept_world run = kept_start(host, FALLING);
    kept_step(&run, 2);
    kept_spawn(&run, "first");
    kept_step(&run, 2);
    kept_spawn(&run, "second");
    kept_kill(&run);
    return run.epoch;
}

Test(journal, a_kill_at_each_stage_of_a_checkpoint_and_of_the_next_start_loses_nothing)
{
    machine host = {0};
    for (int stage = 0; stage < 4; stage++) {
        kept_world run = kept_start(&host, FALLING);
        char name[2] = {(char)('a' + stage)};
        kept_step(&run, 3);
        const char *path = stage > 0 ? cairn_journal_begin_checkpoint(run.journal) : NULL;
        cr_assert(stage < 2 || kept_write_checkpoint(&run, path));
        kept_spawn(&run, name);
        if (stage == 3) {
            cairn_journal_end_checkpoint(run.journal);
        }
        kept_step(&run, 3);
        const uint64_t hash = cairn_world_hash(run.test.world);
        kept_kill(&run);

        cairn_error error;
        run = kept_try_recover(&host, NULL, &error);
        cairn_journal_close(run.journal); /* killed before its first checkpoint */
        rig_close(&run.test);
        machine_write(&host, stage == 1 || stage == 2 ? ".journal.new" : ".journal.next",
                      (cairn_bytes){0});
        run = kept_start(&host, NULL);
        cr_assert(kept_has(&run, name) && run.epoch == 1000, "stage %d", stage);
        cr_assert_eq(cairn_world_hash(run.test.world), hash);
        cr_assert_neq(access(machine_file(&host, ".journal.new"), F_OK), 0);
        kept_kill(&run);
    }
    machine_free(&host);
}

Test(journal, a_cut_at_any_byte_gives_what_came_before_in_a_new_epoch)
{
    machine host = {0};
    const uint64_t epoch = run_and_kill(&host);
    cairn_buffer file = machine_read(&host, ".journal");
    uint64_t progress = 0;
    for (size_t size = 0; size <= file.size; size++) {
        if (access(machine_file(&host, ".journal"), F_OK) != 0) {
            size += 37; /* it was too short to name its checkpoint, and was set aside */
        }
        machine_write(&host, ".journal", (cairn_bytes){file.data, size});
        cairn_error error;
        kept_world run = kept_try_recover(&host, NULL, &error);
        cr_assert_not_null(run.journal, "at %zu: %s", size, error.message);
        const uint64_t reached = tick_of(&run) + kept_has(&run, "first") + kept_has(&run, "second");
        cr_assert(reached >= progress && (reached == 6) == (size == file.size), "at %zu", size);
        cr_assert(size == file.size || run.epoch != epoch, "at %zu", size);
        progress = reached;
        kept_kill(&run);
    }
    cr_assert_eq(progress, 6);
    cairn_buffer_free(&file);
    machine_free(&host);
}

Test(journal, a_torn_tail_keeps_the_epoch_only_if_nobody_was_told_of_it)
{
    machine host = {0};
    uint64_t epoch = run_and_kill(&host);
    cairn_buffer file = machine_read(&host, ".journal");
    cairn_buffer_append(&file, "\0\0\0\x40half", 8);
    machine_write(&host, ".journal", cairn_buffer_bytes(&file));
    cr_assert_eq(expect_start(&host, "second", NULL), epoch);
    machine_expect_log(&host, "torn tail");
    cairn_buffer_free(&file);

    for (int zeroes = 0; zeroes < 2; zeroes++) {
        cr_assert_eq(unlink(machine_file(&host, "")), 0);
        epoch = run_and_kill(&host);
        file = machine_read(&host, ".journal");
        memset(file.data + file.size - 20, 0, 20);
        machine_write(&host, ".journal", (cairn_bytes){file.data, file.size - (zeroes ? 0 : 20)});
        cr_assert_neq(expect_start(&host, "first", "second"), epoch);
        machine_expect_log(&host, "torn tail");
        cairn_buffer_free(&file);
    }
    machine_free(&host);
}

Test(journal, losing_either_file_of_a_checkpoint_under_way_begins_an_epoch)
{
    for (int cuts_main = 0; cuts_main < 2; cuts_main++) {
        machine host = {0};
        kept_world run = kept_start(&host, FALLING);
        kept_spawn(&run, "first");
        cairn_journal_begin_checkpoint(run.journal);
        kept_spawn(&run, "second");
        kept_kill(&run);
        cairn_buffer file = machine_read(&host, ".journal");
        machine_write(&host, cuts_main ? ".journal" : ".journal.next",
                      (cairn_bytes){file.data, cuts_main ? file.size - 1 : 0});
        cr_assert_neq(expect_start(&host, "first", "second"), run.epoch);
        cairn_buffer_free(&file);
        machine_free(&host);
    }
}

Test(journal, damage_to_any_byte_is_refused_by_name_and_changes_nothing)
{
    machine host = {0};
    const uint64_t epoch = run_and_kill(&host);
    cairn_buffer file = machine_read(&host, ".journal");
    for (size_t at = 0; at < file.size; at++) {
        const uint8_t flip = file.data[at] == 0x10 ? 0x20 : 0x10; /* a last zero would be a tear */
        file.data[at] ^= flip;
        machine_write(&host, ".journal", cairn_buffer_bytes(&file));
        cairn_error error;
        cr_assert_null(kept_try_recover(&host, FALLING, &error).journal, "at %zu", at);
        rig_expect_message(&error, "world.journal: ");
        rig_expect_message(&error, "damaged");
        cairn_buffer after = machine_read(&host, ".journal");
        cr_assert(after.size == file.size && memcmp(after.data, file.data, file.size) == 0);
        cairn_buffer_free(&after);
        file.data[at] ^= flip;
    }
    machine_write(&host, ".journal", cairn_buffer_bytes(&file));
    cr_assert_eq(expect_start(&host, "second", NULL), epoch);
    cairn_buffer_free(&file);
    machine_free(&host);
}

Test(journal, a_power_cut_begins_an_epoch_unless_each_commit_was_synced)
{
    for (int is_synchronous = 0; is_synchronous < 2; is_synchronous++) {
        machine host = {.mode.is_synchronous = is_synchronous};
        const uint64_t epoch = run_and_kill(&host);
        host.reboots++;
        cr_assert_eq(expect_start(&host, "second", NULL) == epoch, is_synchronous);
        machine_free(&host);
    }
}

static cairn_segment_header read_header(machine *host)
{
    cairn_segment_content content;
    cairn_error error;
    cr_assert(cairn_segment_read(machine_file(host, ".journal"), 1, &content, &error));
    cairn_buffer_free(&content.entries);
    return content.header;
}

Test(journal, after_a_power_cut_a_hole_in_what_was_not_synced_is_a_torn_tail)
{
    machine host = {0};
    run_and_kill(&host);
    cairn_segment_header header = read_header(&host);
    header.synced = CAIRN_SEGMENT_HEADER_SIZE;
    cairn_buffer file = machine_read(&host, ".journal");
    memset(file.data + file.size - 40, 0, 20);
    machine_write(&host, ".journal", cairn_buffer_bytes(&file));
    cr_assert(cairn_segment_rewrite_header(machine_file(&host, ".journal"), &header));
    host.reboots++;
    expect_start(&host, "first", "second");
    machine_expect_log(&host, "torn tail");
    cairn_buffer_free(&file);
    machine_free(&host);
}

Test(journal, the_syncer_brings_a_write_to_disk_unasked)
{
    machine host = {0};
    kept_world run = kept_start(&host, FALLING);
    kept_spawn(&run, "first");
    const uint64_t written = read_header(&host).written;
    for (int i = 0; i < 3000 && read_header(&host).synced < written; i++) {
        usleep(10000);
        kept_step(&run, 1);
    }
    cr_assert_geq(read_header(&host).synced, written);
    kept_kill(&run);
    machine_free(&host);
}

Test(journal, backups_begin_an_epoch)
{
    machine host = {0};
    uint64_t epoch = run_and_kill(&host);
    cairn_buffer checkpoint = machine_read(&host, "");
    cairn_buffer journal = machine_read(&host, ".journal");
    cr_assert_eq(expect_start(&host, "second", NULL), epoch);

    machine_write(&host, "", cairn_buffer_bytes(&checkpoint));
    cr_assert_neq(expect_start(&host, "ball", "first"), epoch);
    machine_expect_log(&host, "does not continue it, and is set aside");

    machine_write(&host, "", cairn_buffer_bytes(&checkpoint));
    machine_write(&host, ".journal", cairn_buffer_bytes(&journal));
    cr_assert_neq(expect_start(&host, "second", NULL), epoch);
    machine_expect_log(&host, "is a copy");
    cairn_buffer_free(&checkpoint);
    cairn_buffer_free(&journal);
    machine_free(&host);
}

Test(journal, a_clean_stop_leaves_one_file_and_keeps_the_epoch_through_a_reboot)
{
    machine host = {0};
    kept_world run = kept_start(&host, FALLING);
    kept_spawn(&run, "first");
    kept_stop(&run);
    cr_assert_neq(access(machine_file(&host, ".journal"), F_OK), 0);
    host.reboots++;
    cr_assert_eq(expect_start(&host, "first", NULL), run.epoch);
    machine_free(&host);
}

static void limit_files(rlim_t size)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || signal(SIGXFSZ, SIG_IGN) == SIG_ERR) {
        abort();
    }
    limit.rlim_cur = size < limit.rlim_max ? size : limit.rlim_max;
    setrlimit(RLIMIT_FSIZE, &limit);
}

/* A limit of 0 stands for a disk on which not even the header can be written again. */
Test(journal, a_full_disk_costs_the_epoch_until_a_checkpoint_succeeds)
{
    for (int round = 0; round < 12; round++) {
        const int mending = round % 3; /* none, a checkpoint that begins, and one that ends */
        machine host = {.mode.is_kept = round / 3 % 2};
        kept_world run = kept_start(&host, FALLING);
        kept_spawn(&run, "first");
        kept_step(&run, 1);
        limit_files(round < 6 ? read_header(&host).written + 10 : 0);
        kept_spawn(&run, "second");
        kept_step(&run, 3);
        limit_files(RLIM_INFINITY);
        const cairn_journal_figures figures = cairn_journal_get_figures(run.journal);
        cr_assert(!figures.is_whole && figures.failures == 1);
        cr_assert(cairn_journal_wants_checkpoint(run.journal));
        if (mending == 1) {
            cairn_journal_begin_checkpoint(run.journal);
        } else if (mending == 2) {
            kept_checkpoint(&run);
        }
        cr_assert_eq(cairn_journal_get_figures(run.journal).is_whole, mending == 2);
        kept_spawn(&run, "third");
        kept_kill(&run);
        const uint64_t epoch = mending == 2 ? expect_start(&host, "third", NULL)
                                            : expect_start(&host, "first", "third");
        cr_assert_eq(epoch == run.epoch, mending == 2, "round %d", round);
        machine_free(&host);
    }
}

Test(journal, a_start_on_a_full_disk_serves_the_world_and_spares_the_files)
{
    machine host = {0};
    const uint64_t epoch = run_and_kill(&host);
    limit_files(1000);
    kept_world run = kept_start(&host, NULL);
    limit_files(RLIM_INFINITY);
    cr_assert(run.epoch != epoch && !cairn_journal_get_figures(run.journal).is_whole);
    kept_spawn(&run, "third");
    kept_kill(&run);
    cr_assert_neq(expect_start(&host, "second", "third"), run.epoch);
    machine_free(&host);
}

Test(journal, replays_that_never_end_give_way_to_the_commands_and_then_the_checkpoint)
{
    for (uint64_t crashes = 1; crashes <= 3; crashes++) {
        machine host = {0};
        const uint64_t epoch = run_and_kill(&host);
        cairn_segment_header header = read_header(&host);
        header.replays = crashes;
        cr_assert(cairn_segment_rewrite_header(machine_file(&host, ".journal"), &header));
        kept_world run = kept_start(&host, NULL);
        cr_assert_eq(run.epoch == epoch, crashes == 1);
        cr_assert_eq(tick_of(&run), crashes == 1 ? 4 : 0);
        cr_assert_eq(kept_has(&run, "second"), crashes < 3);
        machine_expect_log(&host, crashes == 1 ? "replayed" : "has crashed its replay");
        kept_kill(&run);
        machine_free(&host);
    }
}

/* Writes the journal again, with one byte of its entries changed. */
static void forge(machine *host, const char *found, size_t size, size_t offset)
{
    cairn_segment_content content;
    cairn_error error;
    cr_assert(cairn_segment_read(machine_file(host, ".journal"), 1, &content, &error));
    uint8_t *place = memmem(content.entries.data, content.entries.size, found, size);
    cr_assert_not_null(place);
    place[offset] ^= 1;
    cairn_journal_segment *segment = cairn_segment_create(machine_file(host, ".journal"), 1, false);
    cr_assert(cairn_segment_append(segment, &content.entries));
    cairn_segment_release(segment);
    cairn_buffer_free(&content.entries);
}

Test(journal, another_engine_gives_all_commands_in_a_new_epoch)
{
    static const char ONE_STEP[] = {'\x93', CAIRN_ENTRY_STEPS, 1, '\xce'}; /* and then its digest */
    for (int by_version = 0; by_version < 2; by_version++) {
        machine host = {0};
        const uint64_t epoch = run_and_kill(&host);
        if (by_version) {
            forge(&host, CAIRN_VERSION, strlen(CAIRN_VERSION), 0);
        } else {
            forge(&host, ONE_STEP, sizeof ONE_STEP, sizeof ONE_STEP);
        }
        cr_assert_neq(expect_start(&host, "second", NULL), epoch);
        machine_expect_log(&host, "another version of the engine");
        machine_free(&host);
    }
}

Test(journal, a_resting_world_writes_next_to_nothing_and_never_goes_back)
{
    machine host = {0};
    kept_world run = kept_start(&host, "{'bodies': [" COLUMN "]}");
    kept_step(&run, 200);
    kept_checkpoint(&run);
    const uint64_t bytes = cairn_journal_get_figures(run.journal).bytes;
    kept_step(&run, 60 * 60 + 17);
    cr_assert_lt(cairn_journal_get_figures(run.journal).bytes - bytes, 60 * 24);
    cr_assert_not(cairn_journal_wants_checkpoint(run.journal));
    const uint64_t tick = tick_of(&run);
    kept_kill(&run);
    run = kept_start(&host, NULL);
    cr_assert(tick_of(&run) >= tick && tick_of(&run) <= tick + 60 && run.epoch == 1000);
    kept_kill(&run);
    machine_free(&host);
}

Test(journal, that_was_kept_outlives_a_start_that_keeps_none)
{
    machine host = {.mode.is_kept = true};
    const uint64_t epoch = run_and_kill(&host);
    host.mode.is_kept = false;
    cr_assert(expect_start(&host, "second", NULL) == epoch &&
              expect_start(&host, "second", NULL) == epoch);
    glob_t found;
    cr_assert(glob(machine_file(&host, ".journal-*"), 0, NULL, &found) == 0 && found.gl_pathc == 1);
    globfree(&found);
    machine_free(&host);
}
