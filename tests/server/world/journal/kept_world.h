/* A world with a journal, as one run of a server keeps it. */
#pragma once

#include "server/world/journal.h"
#include "tests/server/world/rig.h"
#include "tests/support/scratch.h"

#define FALLING "{'bodies': [" GROUND ", {'name': 'ball', 'position': [0, 500, 0], " BALL "}]}"

/* What outlives a run. A zeroed one is ready. */
typedef struct machine {
    cairn_scratch scratch;
    cairn_journal_mode mode;
    uint64_t reboots;
    uint64_t starts;
    cairn_syncer *syncer;
    cairn_log *log;
    int log_descriptor;
} machine;

typedef struct kept_world {
    rig test;
    cairn_journal *journal;
    uint64_t epoch; /* at its start */
} kept_world;

const char *machine_file(machine *host, const char *suffix);
cairn_buffer machine_read(machine *host, const char *suffix);

/* Overwrites it in place, so that it stays the same file. */
void machine_write(machine *host, const char *suffix, cairn_bytes content);

/* That the log has this since the last call. */
void machine_expect_log(machine *host, const char *part);

void machine_free(machine *host);

/* Recovers the world, or if there is none loads `scene`. The journal is NULL after a refusal. */
kept_world kept_try_recover(machine *host, const char *scene, cairn_error *error);

/* The same, and attaches it. */
kept_world kept_start(machine *host, const char *scene);

/* Takes over the world. */
kept_world kept_adopt(machine *host, rig test);

/* Each commits. */
void kept_step(kept_world *run, int ticks);
void kept_spawn(kept_world *run, const char *name);

bool kept_has(kept_world *run, const char *name);

/* Writes a checkpoint that has begun, as of now. */
bool kept_write_checkpoint(kept_world *run, const char *path);
void kept_checkpoint(kept_world *run);

/* As kill -9 does. */
void kept_kill(kept_world *run);
void kept_stop(kept_world *run);

static inline uint64_t tick_of(const kept_world *run)
{
    return cairn_world_get_figures(run->test.world).tick;
}
