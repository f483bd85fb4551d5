/* Wherever a checkpoint falls, it and its journal give the same bits. */
#include "server/world/journal/replay.h"

#include "proto/stream/play.h"
#include "tests/server/world/journal/kept_world.h"
#include "tests/server/world/players/arena.h"
#include "tests/server/world/random/stream.h"

#include <inttypes.h>

static void expect_replay(machine *host, const char *suffix, kept_world *run, uint64_t seed)
{
    cr_assert(cairn_journal_commit(run->journal));
    cairn_replay replay;
    cairn_journal_tail tail = {0};
    cairn_error error;
    cr_assert(cairn_replay_open(&replay, &tail, machine_file(host, suffix),
                                cairn_world_default_config(), &error),
              "%s", error.message);
    while (cairn_replay_step(&replay)) {
    }
    cr_assert(!replay.has_diverged && replay.refusals == 0 && !replay.met_nonsense, "seed %" PRIu64,
              seed);
    const cairn_world_figures got = cairn_world_get_figures(replay.world);
    const cairn_world_figures wanted = cairn_world_get_figures(run->test.world);
    cr_assert(got.epoch == wanted.epoch && got.players == wanted.players &&
                  got.paused == wanted.paused,
              "seed %" PRIu64, seed);
    cr_assert_eq(cairn_world_hash(replay.world), cairn_world_hash(run->test.world), "seed %" PRIu64,
                 seed);
    cairn_replay_free(&replay);
    cairn_journal_tail_free(&tail);
}

Test(replay, random_commands_of_clients_that_come_and_go)
{
    const seed_range seeds = random_stream_seeds(25);
    machine host = {0};
    for (uint64_t seed = seeds.first; seed < seeds.first + seeds.count; seed++) {
        random_stream stream = random_stream_open(seed);
        kept_world run = kept_adopt(&host, stream.test);
        const uint32_t checkpoint_at = cairn_random_below(&stream.random, 30);
        for (uint32_t i = 0; i < 40; i++) {
            stream.test.caller.client = 1 + i / 15 + i % 2;
            random_stream_command(&stream);
            rig_step(&stream.test, (int)cairn_random_below(&stream.random, 3));
            if (i % 15 == 14) {
                cairn_world_client_left(stream.test.world, 1 + i / 15);
            }
            if (i == checkpoint_at) {
                kept_checkpoint(&run);
            }
        }
        expect_replay(&host, "", &run, seed);
        cairn_journal_close(run.journal);
        random_stream_close(&stream);
    }
    machine_free(&host);
}

#define MATCH                                                                                      \
    ARENA(", {'name': 'crate', 'position': [1.5, 0.5, 0], 'mass': 5, " CUBE "}"                    \
          ", {'name': 'lift', 'type': 'kinematic', 'position': [0, -0.45, 10], " CUBE "}"          \
          ", {'name': 'arm', 'position': [-9, 3, 0], " CUBE "}"                                    \
          ", {'name': 'tyre', 'position': [-9, 1.5, 0], " BALL "}",                                \
          ", 'joints': [{'type': 'generic', 'a': 'arm', 'anchor': [-8, 3, 0], 'axes':"             \
          " {'rotation_z': {'motor': {'target': 1, 'speed': 1, 'max_force': 9000}}}},"             \
          " {'type': 'wheel', 'a': 'tyre', 'b': 'arm', 'anchor': [-9, 1.5, 0], 'axis': [0, 0, 1]," \
          " 'suspension': {'axis': [0, 1, 0], 'limits': [-0.2, 0.2], 'stiffness': 9000,"           \
          " 'damping_coefficient': 500}, 'motor': {'speed': 3, 'max_force': 90}}],"                \
          " 'script': [{'at': 0.1, 'op': 'save', 'slot': 'kickoff'}]")

static void dismissed(void *context, cairn_id client, const cairn_error *cause)
{
    (void)context;
    (void)client;
    (void)cause;
}

static void act(rig *test, uint32_t tick)
{
    static const struct {
        uint32_t tick;
        cairn_id client;
        const char *command;
    } ACTS[] = {
        {2, REFEREE, "{'op': 'move_to', 'body': 'lift', 'position': [0, 1, 10], 'seconds': 2}"},
        {3, ANN,
         "{'op': 'spawn', 'body': {'name': 'toy', 'position': [3, 2, 0], 'transient': true, " BALL
         "}}"},
        {4, ANN, "{'op': 'grab', 'body': 'toy'}"},
        {5, REFEREE, "{'op': 'force', 'body': 'crate', 'force': [0, 0, 40], 'seconds': 9}"},
        {12, REFEREE, "{'op': 'save', 'slot': 'mine'}"},
        {22, ANN, "{'op': 'drag', 'target': [3, 4, 0]}"},
        {25, REFEREE, "{'op': 'force', 'body': 'crate', 'force': [0, 0, -40], 'seconds': 9}"},
        {31, REFEREE,
         "{'op': 'batch', 'commands': [{'op': 'kick', 'client': 4}, {'op': 'message', 'data': 1},"
         " {'op': 'raycast', 'origin': [0, 9, 0], 'direction': [0, -1, 0], 'distance': 9, 'time': "
         "0.1},"
         " {'op': 'impulse', 'body': 'crate', 'impulse': [0, 9, 0]}]}"},
        {35, REFEREE, "{'op': 'restore', 'slot': 'mine'}"},
        {45, REFEREE, "{'op': 'kick', 'player': 'bob'}"},
        {50, REFEREE, "{'op': 'pause'}"},
        {51, REFEREE,
         "{'op': 'step', 'ticks': 3, 'commands': [{'op': 'impulse', 'body': 'crate', 'impulse': "
         "[9, 0, 0]}]}"},
        {52, REFEREE, "{'op': 'resume'}"},
        {55, REFEREE, "{'op': 'restore', 'slot': 'kickoff'}"},
    };
    for (size_t i = 0; i < CAIRN_COUNT_OF(ACTS); i++) {
        if (ACTS[i].tick == tick) {
            rig_do(as(test, ACTS[i].client), "%s", ACTS[i].command);
        }
    }
    const cairn_input input = {.direction = {1, 0, tick % 2 ? 0.3f : 0},
                               .jump = tick == 16,
                               .facing = 0.01f * (float)tick,
                               .has_facing = tick % 2};
    if (tick % 3 == 0) {
        cairn_world_apply_input(test->world, tick % 9 ? ANN : BOB, &input, (cairn_text){0});
    }
    cairn_world_take_dismissals(test->world, dismissed, NULL);
    if (tick == 62) {
        cairn_world_client_left(test->world, ANN);
    }
}

Test(replay, a_match_with_players_joints_and_slots)
{
    for (uint32_t checkpoint_at = 0; checkpoint_at < 80; checkpoint_at += 7) {
        machine host = {.mode.is_kept = checkpoint_at == 14};
        kept_world run = kept_start(&host, MATCH);
        join(&run.test, REFEREE, NULL, NULL);
        join(&run.test, ANN, "ann", "spawn grab drag");
        join(&run.test, BOB, "bob", NULL);
        join(&run.test, GUEST, NULL, NULL);
        for (uint32_t tick = 0; tick < 130; tick++) {
            if (tick == checkpoint_at) {
                kept_checkpoint(&run);
            }
            act(&run.test, tick);
            kept_step(&run, 1);
            if (tick >= checkpoint_at && tick % 24 == 9) {
                expect_replay(&host, ".journal", &run, checkpoint_at);
            }
        }
        kept_kill(&run);
        machine_free(&host);
    }
}

Test(replay, a_command_spares_what_its_client_could_not_see)
{
    machine host = {0};
    kept_world run =
        kept_start(&host, "{" WEIGHTLESS ", 'bodies': [{'position': [2, 0, 0], " BALL
                          "}, {'name': 'hidden', 'layers': 2, 'position': [-2, 0, 0], " BALL "}]}");
    run.test.caller.sight = &(cairn_sight){.layers = 1};
    rig_do(&run.test, "{'op': 'explode', 'position': [0, 0, 0], 'radius': 5, 'speed': 3}");
    kept_step(&run, 2);
    expect_replay(&host, "", &run, 0);
    kept_kill(&run);
    machine_free(&host);
}

Test(replay, a_reset_that_takes_several_steps)
{
    machine host = {0};
    kept_world run =
        kept_start(&host, "{'bodies': [{'position': [0, -9, 0], " BALL "}, {'type': 'static', " BALL
                          ", 'repeat': {'count': [50, 1, 50], 'step': [2, 0, 2]}}], 'script': "
                          "[{'at': 0.1, 'op': 'reset'}]}");
    kept_step(&run, 8);
    kept_checkpoint(&run);
    kept_step(&run, 5);
    cr_assert_lt(tick_of(&run), 6);
    expect_replay(&host, "", &run, 0);
    kept_kill(&run);
    machine_free(&host);
}

Test(replay, after_a_crash_players_find_their_avatars_and_clients_things_are_gone)
{
    machine host = {0};
    kept_world run = kept_start(&host, ARENA("", ""));
    const cairn_id avatar = join(&run.test, ANN, "ann", "spawn");
    rig_do(as(&run.test, ANN),
           "{'op': 'spawn', 'body': {'name': 'toy', 'position': [0, 1, 5], 'transient': true, " BALL
           "}}");
    cairn_world_apply_input(run.test.world, ANN, &(cairn_input){.direction = {1, 0, 0}},
                            (cairn_text){0});
    kept_step(&run, 30);
    const double x = rig_get(&run.test, "player.ann", "position.0");
    kept_kill(&run);
    run = kept_start(&host, NULL);
    cr_assert(x > 1 && rig_get(&run.test, "player.ann", "position.0") == x &&
              !kept_has(&run, "toy"));
    kept_step(&run, 30);
    cr_assert_eq(rig_get(&run.test, "player.ann", "velocity.0"), 0);
    cr_assert_eq(join(&run.test, BOB, "ann", NULL), avatar);
    kept_kill(&run);
    machine_free(&host);
}

/* A later solver may differ, so the result is judged by mechanics. */
Test(replay, format_1_plays_in_every_release)
{
    cairn_replay replay;
    cairn_journal_tail tail = {0};
    cairn_error error;
    cr_assert(cairn_replay_open(&replay, &tail,
                                CAIRN_SOURCE_DIR "/tests/server/world/journal/format-1.journal",
                                cairn_world_default_config(), &error),
              "%s", error.message);
    while (cairn_replay_step(&replay)) {
    }
    cr_assert(replay.commands == 5 && replay.refusals == 0 && !replay.met_nonsense);
    rig test = rig_adopt(replay.world);
    rig_expect_near(rig_get(&test, "player.ann", "position.0"), 2.75, 0.1);
    rig_expect_near(rig_get(&test, "ball", "position.0"), 1, 0.001);
    test.world = NULL;
    rig_close(&test);
    cairn_replay_free(&replay);
    cairn_journal_tail_free(&tail);
}
