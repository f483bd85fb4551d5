#include "server/host/runner.h"

#include "common/os/clock.h"
#include "server/host/players.h"
#include "server/host/publisher.h"

enum {
    /* Bodies whose encoding, or first step, may take milliseconds. */
    MANY_BODIES = 2000,
    /* Worlds tick in this many groups, so that one wakeup of a thread serves many. */
    TICK_PHASES = 4,
};

/* Seconds. Dozes end on a grid, for the same reason. */
static const double LONGEST_DOZE = 1;
static const double DOZE_GRID = 0.1;

/* ---- Steps ---- */

static void step(cairn_runner *runner)
{
    cairn_hosted_world *hosted = runner->hosted;
    cairn_world_stats *stats = &hosted->stats;
    const double began = cairn_monotonic_seconds();
    stats->last_due = cairn_ticker_last_due(&runner->ticker);
    runner->awake_at_step = stats->awake;
    cairn_players_apply_inputs(hosted);
    if (cairn_world_step(hosted->world)) {
        cairn_stats_record_step(stats, stats->last_due, began, cairn_monotonic_seconds());
    }
    if (cairn_publish_commit(hosted, 0)) {
        cairn_players_report(hosted);
    }
    cairn_publish_all(hosted);
}

static void take_due_steps(cairn_runner *runner)
{
    cairn_world *world = runner->hosted->world;
    const cairn_wakeup wake = cairn_ticker_wake(&runner->ticker, cairn_monotonic_seconds());
    runner->hosted->stats.dropped_seconds = runner->ticker.dropped;
    cairn_world_take_farthest_move(world); /* discards moves made by `step` commands */
    while (cairn_ticker_take_step(&runner->ticker, cairn_monotonic_seconds())) {
        step(runner);
    }
    cairn_stall_log_record(&runner->stalls, &runner->ticker, wake,
                           cairn_world_take_farthest_move(world));
    const cairn_world_figures figures = cairn_world_get_figures(world);
    cairn_stall_log_divergences(&runner->stalls, &figures, cairn_monotonic_seconds());
    cairn_stall_log_work_limits(&runner->stalls, &figures, cairn_monotonic_seconds());
    if (runner->ticker.steps_this_wake > 0) {
        cairn_dispatcher_begin_tick(&runner->dispatcher);
    }
}

/* ---- Requests ---- */

static void post(void *context, cairn_backend_request *request)
{
    cairn_runner *runner = context;
    request->node.next = NULL;
    pthread_mutex_lock(&runner->inbox_lock);
    const bool was_empty = !runner->inbox;
    *runner->inbox_end = &request->node;
    runner->inbox_end = &request->node.next;
    pthread_mutex_unlock(&runner->inbox_lock);
    if (was_empty) {
        cairn_scheduler_wake(runner->scheduler, runner->job);
    }
}

static cairn_queue_node *empty_inbox(cairn_runner *runner)
{
    pthread_mutex_lock(&runner->inbox_lock);
    cairn_queue_node *first = runner->inbox;
    runner->inbox = NULL;
    runner->inbox_end = &runner->inbox;
    pthread_mutex_unlock(&runner->inbox_lock);
    return first;
}

static void receive(cairn_runner *runner)
{
    for (cairn_queue_node *node = empty_inbox(runner), *next; node; node = next) {
        next = node->next;
        cairn_dispatcher_push(&runner->dispatcher, (cairn_backend_request *)node);
    }
}

void cairn_runner_serve_commands(cairn_runner *runner)
{
    receive(runner);
    cairn_dispatcher_run(&runner->dispatcher, cairn_ticker_next_due(&runner->ticker));
}

/* ---- Dozing ---- */

static bool has_clients(const cairn_runner *runner)
{
    return cairn_request_queue_has_clients(runner->dispatcher.queue);
}

static void take_empty_steps(cairn_runner *runner)
{
    cairn_hosted_world *hosted = runner->hosted;
    uint64_t taken = 0;
    for (uint64_t due = cairn_ticker_catch_up(&runner->ticker, runner->dozing_until,
                                              cairn_monotonic_seconds());
         due > 0; due--) {
        taken += cairn_world_step(hosted->world);
    }
    hosted->stats.steps += taken;
    hosted->stats.last_due = cairn_ticker_last_due(&runner->ticker);
    cairn_dispatcher_begin_tick(&runner->dispatcher);
    cairn_publish_events(hosted);
}

static void end_doze(cairn_runner *runner)
{
    runner->is_dozing = false;
    runner->hosted->stats.dozing_origin = 0;
    cairn_publish_all(runner->hosted);
}

void cairn_runner_rouse(cairn_runner *runner)
{
    if (runner->is_dozing) {
        take_empty_steps(runner);
        end_doze(runner);
    }
}

/* Gives the time at which the doze ends, or 0 if the world may not doze. */
static double plan_doze(cairn_runner *runner)
{
    cairn_hosted_world *hosted = runner->hosted;
    if (hosted->is_default || has_clients(runner)) {
        return 0;
    }
    const uint64_t ticks = cairn_world_quiet_ticks(hosted->world);
    const double period = runner->ticker.period;
    const double seconds = fmin((double)ticks * period, LONGEST_DOZE);
    if (seconds < 2 * DOZE_GRID) {
        return 0;
    }
    if (!runner->is_dozing) {
        cairn_route_suspend(hosted->route);
        cairn_world_shrink(hosted->world);
    }
    /* The list of worlds shows its tick going on. */
    cairn_publish_commit(hosted, hosted->stats.paused ? 0 : (uint64_t)ceil(seconds / period));
    /* Even a turn that comes late may take every empty step, but a stall is still dropped. */
    const double last_due = cairn_ticker_last_due(&runner->ticker);
    const uint64_t most = (uint64_t)ceil(2 * LONGEST_DOZE / period);
    runner->is_dozing = true;
    runner->dozing_until = runner->ticker.steps + (ticks < most ? ticks : most);
    hosted->stats.dozing_origin =
        hosted->stats.paused ? INFINITY : last_due - (double)hosted->stats.tick * period;
    return fmax(floor((last_due + seconds) / DOZE_GRID) * DOZE_GRID, last_due + period);
}

/* ---- Turns ---- */

static bool is_step_due(const cairn_runner *runner)
{
    return cairn_ticker_next_due(&runner->ticker) <= cairn_monotonic_seconds();
}

static void work(cairn_runner *runner)
{
    if (runner->is_dozing) {
        receive(runner);
        take_empty_steps(runner);
        if (!has_clients(runner) && runner->ticker.steps < runner->dozing_until) {
            return;
        }
        end_doze(runner);
    }
    if (is_step_due(runner)) {
        take_due_steps(runner);
    }
    cairn_runner_serve_commands(runner);
}

cairn_job_plan cairn_runner_take_turn(cairn_runner *runner)
{
    cairn_world_stats *stats = &runner->hosted->stats;
    const bool had_clients = has_clients(runner);
    const uint64_t requests = runner->dispatcher.requests;
    work(runner);
    const double now = cairn_monotonic_seconds();
    if (had_clients || runner->dispatcher.requests != requests) {
        runner->had_client_at = now;
    }
    cairn_checkpoint_scheduler_poll(&runner->checkpoints, now);
    const double doze_end = plan_doze(runner);
    if (doze_end == 0) {
        cairn_runner_rouse(runner);
    }
    stats->next_due = doze_end > 0 ? doze_end : cairn_ticker_next_due(&runner->ticker);
    const bool many_woke = stats->awake > 2 * runner->awake_at_step + MANY_BODIES && !stats->paused;
    return (cairn_job_plan){stats->next_due, many_woke ? CAIRN_JOB_LONG : CAIRN_JOB_SHORT};
}

void cairn_runner_start(cairn_runner *runner, cairn_scheduler *disk)
{
    cairn_hosted_world *hosted = runner->hosted;
    const cairn_host_settings *settings = hosted->settings;
    runner->stalls = (cairn_stall_log){
        .log = hosted->log, .stats = &hosted->stats, .far_move = settings->log_move};
    runner->dispatcher = cairn_dispatcher_init(hosted);
    cairn_checkpoint_scheduler_init(&runner->checkpoints, hosted, disk);
    pthread_mutex_init(&runner->inbox_lock, NULL);
    runner->inbox_end = &runner->inbox;

    const bool is_large = cairn_world_get_figures(hosted->world).bodies >= MANY_BODIES;
    hosted->route =
        cairn_route_open(hosted->service, &(cairn_route_config){post, runner, is_large});
    cairn_publish_start(hosted);

    const double now = cairn_monotonic_seconds();
    const double phase = 1 / settings->tick_rate / TICK_PHASES;
    runner->ticker =
        cairn_ticker_start(settings->tick_rate, settings->max_dt, floor(now / phase) * phase);
    runner->had_client_at = now;
    hosted->stats.last_due = cairn_ticker_last_due(&runner->ticker);
    hosted->stats.next_due = cairn_ticker_next_due(&runner->ticker);
}

void cairn_runner_free(cairn_runner *runner, cairn_service *service)
{
    runner->hosted->service = service;
    receive(runner);
    cairn_dispatcher_free(&runner->dispatcher);
    cairn_checkpoint_scheduler_free(&runner->checkpoints);
    pthread_mutex_destroy(&runner->inbox_lock);
}
