#include "tests/server/world/journal/kept_world.h"

#include "common/os/file.h"
#include "server/world/checkpoint.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

const char *machine_file(machine *host, const char *suffix)
{
    char name[64];
    snprintf(name, sizeof name, "world%s", suffix);
    return cairn_scratch_path(&host->scratch, name);
}

cairn_buffer machine_read(machine *host, const char *suffix)
{
    cairn_buffer file = {0};
    cairn_error error;
    cr_assert(cairn_file_read(machine_file(host, suffix), SIZE_MAX / 2, &file, &error), "%s",
              error.message);
    return file;
}

void machine_write(machine *host, const char *suffix, cairn_bytes content)
{
    const int file = open(machine_file(host, suffix), O_WRONLY | O_CREAT, 0666);
    cr_assert(cairn_write_all(file, content.data, content.size) &&
              ftruncate(file, (off_t)content.size) == 0);
    close(file);
}

void machine_expect_log(machine *host, const char *part)
{
    cairn_buffer text = machine_read(host, "-log");
    cr_assert_not_null(strstr(cairn_buffer_text(&text), part), "no \"%s\" in: %s", part,
                       cairn_buffer_text(&text));
    cr_assert_eq(ftruncate(host->log_descriptor, 0), 0);
    cairn_buffer_free(&text);
}

void machine_free(machine *host)
{
    cairn_syncer_destroy(host->syncer);
    cairn_log_destroy(host->log);
    close(host->log_descriptor);
    cairn_scratch_free(&host->scratch);
}

static cairn_journal *open_journal(machine *host)
{
    cairn_error error;
    if (!host->syncer) {
        host->log_descriptor =
            open(machine_file(host, "-log"), O_WRONLY | O_CREAT | O_APPEND, 0666);
        host->log =
            cairn_log_create((cairn_log_settings){.descriptor = host->log_descriptor}, &error);
        host->syncer = cairn_syncer_create(NULL, &error);
    }
    const cairn_journal_config config = {machine_file(host, ""), host->mode, host->syncer,
                                         host->log, 1 + host->reboots};
    cairn_journal *journal = cairn_journal_open(&config, &error);
    cr_assert_not_null(journal, "%s", error.message);
    return journal;
}

kept_world kept_try_recover(machine *host, const char *scene, cairn_error *error)
{
    cairn_journal *journal = open_journal(host);
    cairn_world_config config = cairn_world_default_config();
    config.epoch = 1000 * ++host->starts;
    config.send_rate = 30;
    cairn_world *world = cairn_journal_recover(journal, &config, error);
    if (!world && error->code == CAIRN_ERROR_NOT_FOUND && scene) {
        world = rig_try_load(scene, &config, error);
    }
    if (!world) {
        cairn_journal_close(journal);
        return (kept_world){0};
    }
    return (kept_world){rig_adopt(world), journal, cairn_world_get_figures(world).epoch};
}

kept_world kept_start(machine *host, const char *scene)
{
    cairn_error error;
    kept_world run = kept_try_recover(host, scene, &error);
    cr_assert_not_null(run.journal, "%s", error.message);
    cairn_journal_attach(run.journal, run.test.world, &error);
    run.epoch = cairn_world_get_figures(run.test.world).epoch;
    return run;
}

kept_world kept_adopt(machine *host, rig test)
{
    const kept_world run = {test, open_journal(host), cairn_world_get_figures(test.world).epoch};
    cairn_error error;
    cr_assert(cairn_journal_attach(run.journal, test.world, &error), "%s", error.message);
    return run;
}

void kept_step(kept_world *run, int ticks)
{
    for (int i = 0; i < ticks; i++) {
        rig_step(&run->test, 1);
        cr_assert(cairn_journal_commit(run->journal));
    }
}

void kept_spawn(kept_world *run, const char *name)
{
    rig_do(&run->test,
           "{'op': 'spawn', 'body': {'name': '%s', 'type': 'static', 'position': [9, 9, 9], " BALL
           "}}",
           name);
    cr_assert(cairn_journal_confirm(run->journal));
}

bool kept_has(kept_world *run, const char *name)
{
    return rig_try(&run->test, "{'op': 'get', 'body': '%s'}", name) != NULL;
}

bool kept_write_checkpoint(kept_world *run, const char *path)
{
    cairn_error error;
    cairn_checkpoint *checkpoint =
        cairn_checkpoint_capture(run->test.world, CAIRN_CHECKPOINT_RUNNING);
    const bool is_written = cairn_checkpoint_write(checkpoint, path, &error);
    cairn_checkpoint_free(checkpoint);
    return is_written;
}

void kept_checkpoint(kept_world *run)
{
    cr_assert(kept_write_checkpoint(run, cairn_journal_begin_checkpoint(run->journal)));
    cairn_journal_end_checkpoint(run->journal);
}

void kept_kill(kept_world *run)
{
    cairn_journal_close(run->journal);
    rig_close(&run->test);
}

void kept_stop(kept_world *run)
{
    cairn_error error;
    cr_assert(cairn_journal_finish(run->journal, &error), "%s", error.message);
    kept_kill(run);
}
