#include "tests/server/world/journal/kept_world.h"

#include <unistd.h>

Test(fencing, a_server_that_was_frozen_changes_nothing_and_learns_of_it)
{
    for (int stage = 0; stage < 3; stage++) {
        machine host = {.mode.is_fenced = true};
        kept_world old = kept_start(&host, FALLING);
        kept_spawn(&old, "first");
        const char *path = stage > 0 ? cairn_journal_begin_checkpoint(old.journal) : NULL;
        cr_assert(stage < 2 || kept_write_checkpoint(&old, path));

        kept_world new = kept_start(&host, NULL);
        cr_assert(new.epoch == old.epoch &&kept_has(&new, "first"));
        cr_assert_eq(cairn_journal_get_figures(new.journal).generation, 2);
        cairn_journal_begin_checkpoint(new.journal);
        kept_spawn(&new, "second");

        rig_do(&old.test, "{'op': 'spawn', 'body': {'name': 'ghost', " BALL "}}");
        if (stage < 2) {
            cr_assert_not(kept_write_checkpoint(
                &old, path ? path : cairn_journal_begin_checkpoint(old.journal)));
        } else {
            cairn_journal_end_checkpoint(old.journal);
        }
        cairn_error error;
        cr_assert_not(cairn_journal_commit(old.journal));
        cr_assert_not(cairn_journal_finish(old.journal, &error));
        cr_assert_not(cairn_journal_erase(old.journal, &error));
        rig_expect_message(&error, "another server has taken the world");
        kept_kill(&old);
        kept_kill(&new);

        new = kept_start(&host, NULL);
        cr_assert(new.epoch == old.epoch &&kept_has(&new, "second") && !kept_has(&new, "ghost"));
        kept_kill(&new);
        machine_free(&host);
    }
}

Test(fencing, a_reply_that_wrote_nothing_is_checked_too)
{
    machine host = {.mode.is_fenced = true};
    kept_world old = kept_start(&host, FALLING);
    cr_assert(cairn_journal_confirm(old.journal));
    kept_world new = kept_start(&host, NULL);
    cr_assert_not(cairn_journal_confirm(old.journal));
    kept_kill(&old);
    kept_kill(&new);
    machine_free(&host);
}

Test(fencing, another_machine_keeps_the_epoch_after_a_handover_but_not_after_unsynced_writes)
{
    machine host = {.mode.is_fenced = true};
    kept_world run = kept_start(&host, FALLING);
    kept_step(&run, 5);
    kept_stop(&run);
    host.reboots++;
    run = kept_start(&host, NULL);
    cr_assert(run.epoch == 1000 && tick_of(&run) == 5);
    kept_step(&run, 5);
    kept_kill(&run);
    host.reboots++;
    run = kept_start(&host, NULL);
    cr_assert(run.epoch != 1000 && tick_of(&run) == 10);
    kept_kill(&run);
    machine_free(&host);
}

Test(fencing, a_new_world_of_the_same_name_is_not_an_old_owners)
{
    machine host = {.mode.is_fenced = true};
    kept_world old = kept_start(&host, FALLING);
    kept_world run = kept_start(&host, NULL);
    cairn_error error;
    cr_assert(cairn_journal_erase(run.journal, &error));
    cr_assert_neq(access(machine_file(&host, ".owner"), F_OK), 0);
    kept_kill(&run);
    run = kept_start(&host, FALLING);
    cr_assert_eq(cairn_journal_get_figures(run.journal).generation, 1);
    cr_assert_not(cairn_journal_confirm(old.journal));
    kept_kill(&old);
    kept_kill(&run);
    machine_free(&host);
}
