#include "server/sim/run.h"

#include "common/containers/array.h"
#include "common/os/clock.h"
#include "server/sim/printer.h"
#include "server/world/checkpoint.h"
#include "server/world/journal/replay.h"
#include "server/world/state_lock.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const double DEFAULT_SECONDS = 10;

/* No client in a journal has its id. */
static const cairn_caller THE_SIMULATOR = {.client = UINT64_MAX - 1, .can_command = true};

typedef struct run {
    const cairn_program *program;
    const cairn_sim_settings *settings;
    const char *scene;
    cairn_world *world;
    cairn_replay *replay; /* NULL for a scene */
    cairn_printer printer;
    CAIRN_ARRAY(float) step_ms;
    bool prints_frames;
    int exit_status;
} run;

static void on_script(void *context, const cairn_script_report *report)
{
    run *sim = context;
    if (report->error) {
        cairn_error error = *report->error;
        cairn_error_prefix(&error, "%s: ", sim->scene);
        sim->exit_status = cairn_program_fail(sim->program, &error);
    } else if (report->is_query && sim->prints_frames) {
        cairn_printer_add_result(&sim->printer, report);
    }
}

static void on_warning(void *context, const char *message)
{
    const run *sim = context;
    fprintf(stderr, "%s: warning: %s\n", sim->program->name, message);
}

static msgpack_object text_object(const char *text)
{
    return (msgpack_object){MSGPACK_OBJECT_STR, .via.str = {(uint32_t)strlen(text), text}};
}

/* Runs a command that has no keys, to its end. */
static bool command(run *sim, const char *op, cairn_buffer *result)
{
    msgpack_object_kv pair = {text_object("op"), text_object(op)};
    const msgpack_object map = {MSGPACK_OBJECT_MAP, .via.map = {1, &pair}};
    cairn_command_outcome outcome;
    do {
        outcome = cairn_world_execute(sim->world, THE_SIMULATOR, &map, result);
    } while (outcome.status == CAIRN_COMMAND_UNFINISHED);
    if (outcome.status == CAIRN_COMMAND_REFUSED) {
        sim->exit_status = cairn_program_fail(sim->program, &outcome.error);
    }
    return outcome.status == CAIRN_COMMAND_DONE;
}

/* False at the end of a replay. */
static bool step(run *sim)
{
    const double start = cairn_monotonic_seconds();
    const bool has_stepped = !sim->replay || cairn_replay_step(sim->replay);
    if (!sim->replay) {
        cairn_world_force_step(sim->world);
    }
    if (sim->settings->summary && has_stepped) {
        cairn_array_push(&sim->step_ms, (float)((cairn_monotonic_seconds() - start) * 1e3));
    }
    cairn_world_take_events(sim->world, cairn_printer_add_events, &sim->printer);
    return has_stepped;
}

static void print_frame(run *sim, uint64_t step_count, double rate)
{
    const uint64_t tick = sim->replay ? cairn_world_get_figures(sim->world).tick : step_count;
    if (sim->prints_frames) {
        cairn_printer_print_frame(&sim->printer, sim->world, tick, (double)tick / rate);
    }
}

/* A replay's last line is after its last commands, even if its tick has had one. */
static void step_to_the_end(run *sim)
{
    const double rate = sim->replay ? sim->replay->tick_rate : sim->settings->world.tick_rate;
    const double unless_given = sim->replay ? (double)UINT32_MAX : DEFAULT_SECONDS;
    const double seconds = sim->settings->seconds >= 0 ? sim->settings->seconds : unless_given;
    const uint64_t last = (uint64_t)round(seconds * rate);
    const uint64_t interval =
        (uint64_t)fmax(1, round(fmin(sim->settings->every * rate, (double)last)));
    bool is_over = false;
    for (uint64_t count = 0; count <= last && !is_over && !ferror(stdout); count++) {
        is_over = count > 0 && !step(sim);
        if (count % interval == 0 || count == last || is_over) {
            print_frame(sim, count, rate);
        }
    }
}

static void check_replay(run *sim)
{
    const cairn_replay *replay = sim->replay;
    cairn_error error = {0};
    if (replay->has_diverged) {
        cairn_error_set(&error, CAIRN_ERROR_UNSUPPORTED,
                        "bodies move otherwise by tick %" PRIu64
                        ", so another version of the engine wrote it",
                        replay->diverged_tick);
    } else if (replay->refusals > 0) {
        cairn_error_set(&error, CAIRN_ERROR_UNSUPPORTED,
                        "%" PRIu64 " of its commands are refused now", replay->refusals);
    } else if (replay->met_gap || replay->met_nonsense) {
        cairn_error_set(&error, CAIRN_ERROR_BAD_REQUEST, "the replay ends early, at %s",
                        replay->met_gap ? "a gap where the disk was full"
                                        : "an entry that makes no sense");
    }
    if (error.code != CAIRN_ERROR_NONE) {
        cairn_error_prefix(&error, "%s: ", sim->scene);
        sim->exit_status = cairn_program_fail(sim->program, &error);
    }
}

/* Not marked final, so that each server that resumes from it starts its own epoch. */
static void save_state(run *sim)
{
    cairn_checkpoint *checkpoint = cairn_checkpoint_capture(sim->world, CAIRN_CHECKPOINT_RUNNING);
    cairn_error error;
    if (!cairn_checkpoint_write(checkpoint, sim->settings->save_state, &error)) {
        sim->exit_status = cairn_program_fail(sim->program, &error);
    }
    cairn_checkpoint_free(checkpoint);
}

static void warn_of_trouble(const run *sim)
{
    const cairn_world_figures figures = cairn_world_get_figures(sim->world);
    if (figures.divergences > 0) {
        fprintf(stderr,
                "%s: warning: the solver diverged, and stopped body %" PRIu64 " (%" PRIu64
                " in all)\n",
                sim->program->name, figures.last_diverged_body, figures.divergences);
    }
    if (figures.crowded > 0) {
        fprintf(stderr,
                "%s: warning: past --max-crowding, bodies in a crowd waited for contacts, and may "
                "have passed through each other (%" PRIu64 " waits in all)\n",
                sim->program->name, figures.crowded);
    }
    if (figures.throttled > 0) {
        fprintf(stderr,
                "%s: warning: past --max-solver-work, tall stacks may have leant, and impacts "
                "were cut short (%" PRIu64 " steps in all)\n",
                sim->program->name, figures.throttled);
    }
}

static void warn_of_torn_tail(const run *sim, const cairn_segment_content *file)
{
    if (file->is_cut || file->torn_bytes > 0) {
        fprintf(stderr, "%s: warning: the journal has a torn tail, whose %zu bytes are dropped\n",
                sim->program->name, file->torn_bytes);
    }
}

static void run_loaded(run *sim)
{
    cairn_buffer result = {0};
    if (sim->settings->events) {
        command(sim, "subscribe", &result);
        cairn_buffer_clear(&result);
    }
    step_to_the_end(sim);
    warn_of_trouble(sim);
    if (sim->replay) {
        check_replay(sim);
    }
    if (sim->settings->save_state && !ferror(stdout)) {
        save_state(sim);
    }
    if (sim->settings->summary) {
        cairn_printer_print_summary(sim->world, sim->step_ms.items, sim->step_ms.count);
    }
    if (sim->settings->export && command(sim, "export", &result)) {
        cairn_printer_print_document(&sim->printer, cairn_buffer_bytes(&result));
    }
    cairn_buffer_free(&result);
}

static int load_and_run(const cairn_program *program, const char *scene,
                        const cairn_sim_settings *settings)
{
    run sim = {program, settings, scene, .prints_frames = !settings->summary && !settings->export};
    cairn_world_config config = settings->world;
    config.context = &sim;
    config.on_script = on_script;
    config.on_warning = on_warning;
    cairn_error error;
    cairn_replay replay = {0};
    cairn_journal_tail tail = {0};
    if (!settings->replay) {
        sim.world = replay.world = cairn_world_load(scene, &config, &error);
    } else if (cairn_replay_open(&replay, &tail, scene, config, &error)) {
        sim.world = replay.world;
        sim.replay = &replay;
        warn_of_torn_tail(&sim, &tail.files[tail.last]);
    }
    if (sim.world) {
        run_loaded(&sim);
    } else {
        sim.exit_status = cairn_program_fail(program, &error);
    }
    if (fflush(stdout) != 0 || ferror(stdout)) {
        cairn_error_set(&error, CAIRN_ERROR_IO, "cannot write the output: %s", strerror(errno));
        sim.exit_status = cairn_program_fail(program, &error);
    }
    cairn_replay_free(&replay);
    cairn_journal_tail_free(&tail);
    cairn_printer_free(&sim.printer);
    cairn_array_free(&sim.step_ms);
    return sim.exit_status;
}

int cairn_sim_run(const cairn_program *program, const char *scene,
                  const cairn_sim_settings *settings)
{
    const char *state = settings->save_state;
    cairn_state_lock lock = {0};
    cairn_error error;
    if (state && !(cairn_checkpoint_may_replace(state, &error) &&
                   cairn_state_lock_take(&lock, state, &error))) {
        return cairn_program_fail(program, &error);
    }
    const int exit_status = load_and_run(program, scene, settings);
    cairn_state_lock_release(&lock);
    return exit_status;
}
