#include "client/load/trial.h"

#include "client/cli/stop.h"
#include "client/load/clients/probe.h"
#include "client/load/limits.h"
#include "common/os/clock.h"

#include <math.h>
#include <netdb.h>
#include <time.h>

enum {
    TURN_MS = 5 /* between turns of the timer that ticks the pool */
};

/* Seconds to wait for `status`. A server that takes longer leaves its own figures unknown. */
#define STATUS_TIMEOUT 3.0
/* Seconds of the ramp that one turn makes up for. A turn in which ten thousand clients each read a
 * state is well within it. */
#define LONGEST_RAMP_TURN 0.5

typedef struct trial {
    const cairn_load_settings *settings;
    cairn_load_progress *progress;
    cairn_load_outcome *outcome;
    cairn_load_pool *pool;
    uv_loop_t loop;
    uv_timer_t timer;
    double now; /* of the last turn */
} trial;

static double own_cpu_seconds(void)
{
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

static void on_turn(uv_timer_t *timer)
{
    uv_stop(timer->loop);
}

/* Serves the connections until the next turn. False once the user has asked to stop. */
static bool take_turn(trial *run)
{
    uv_update_time(&run->loop);
    uv_timer_start(&run->timer, on_turn, TURN_MS, 0);
    uv_run(&run->loop, UV_RUN_DEFAULT);

    /* One sample for each turn that was due, so a long lag weighs as much as it lasted. */
    const double turn = TURN_MS / 1e3;
    const double now = cairn_monotonic_seconds();
    const uint64_t turns = (uint64_t)fmax(1, (now - run->now) / turn);
    for (uint64_t i = 1; i <= turns; i++) {
        cairn_histogram_add(&run->pool->window->own_lag, 1e3 * (now - run->now - (double)i * turn));
    }
    run->now = now;
    cairn_load_pool_tick(run->pool, now);
    run->outcome->interrupted = cairn_stop_requested();
    return !run->outcome->interrupted;
}

static bool check_rights(trial *run)
{
    const cairn_load_settings *settings = run->settings;
    return settings->commanders == 0 || settings->command.size > 0 ||
           run->pool->welcome.can_command ||
           cairn_fail(&run->outcome->fault, CAIRN_ERROR_FORBIDDEN,
                      "--commanders needs the right to command, and the server is view-only for "
                      "these clients. Give a query as --command, or the control token if it is "
                      "not a relay");
}

/* The first client comes alone, to set the clock while the server is still idle. */
static bool connect_first(trial *run)
{
    cairn_load_pool *pool = run->pool;
    cairn_load_pool_launch(pool, 1, run->now);
    while (pool->settled == 0 && take_turn(run)) {
    }
    if (pool->stats->failed > 0) {
        return cairn_fail(&run->outcome->fault, CAIRN_ERROR_IO, "cannot join %s: %s",
                          cairn_url_format(&run->settings->target.server).text,
                          pool->stats->causes[0].text);
    }
    if (run->outcome->interrupted || !check_rights(run)) {
        return false;
    }
    run->outcome->rate = pool->welcome.rate;
    const double deadline = run->now + STATUS_TIMEOUT;
    while (!cairn_load_probe_is_ready(pool) && run->now < deadline && take_turn(run)) {
    }
    return !run->outcome->interrupted;
}

static bool has_failed_early(const trial *run)
{
    const cairn_load_stats *stats = run->pool->stats;
    return run->settings->find_max && stats->failed + stats->dropped + stats->mismatches > 0;
}

static bool ramp_up(trial *run)
{
    cairn_load_pool *pool = run->pool;
    const double ramp = run->settings->ramp > 0 ? run->settings->ramp : INFINITY;
    double allowed = 1;
    for (double before = run->now; pool->settled < pool->size; before = run->now) {
        if (has_failed_early(run) || !take_turn(run)) {
            return false;
        }
        /* Time in which this program was held up does not become a burst. */
        allowed += ramp * cairn_dt_clamp(run->now - before, LONGEST_RAMP_TURN).used;
        cairn_load_pool_launch(pool, (uint32_t)fmin(allowed, pool->size), run->now);
        cairn_load_progress_joining(run->progress, run->outcome, run->now);
    }
    return !has_failed_early(run);
}

/* Moves the server's answer into `status`, which stays as it was if none comes. */
static void fetch_status(trial *run, cairn_load_status *status)
{
    cairn_load_probe *probe = &run->pool->probe;
    const double asked = run->now;
    cairn_load_probe_ask(run->pool, asked);
    while (probe->unanswered > 0 && cairn_load_probe_can_ask(run->pool) &&
           run->now < asked + STATUS_TIMEOUT) {
        take_turn(run);
    }
    if (probe->unanswered == 0 && probe->latest.at >= asked) {
        *status = probe->latest;
        probe->latest = (cairn_load_status){0};
    }
}

static void measure(trial *run)
{
    cairn_load_pool *pool = run->pool;
    cairn_load_outcome *outcome = run->outcome;
    const double started = run->now;
    const double cpu_before = own_cpu_seconds();
    cairn_load_pool_start_clock(pool);
    while (take_turn(run) && run->now < started + run->settings->seconds && pool->present > 0 &&
           !has_failed_early(run)) {
        outcome->seconds = run->now - started;
        cairn_load_progress_measuring(run->progress, outcome, pool->present, run->now);
    }
    cairn_load_pool_stop_clock(pool, run->now);
    outcome->seconds = run->now - started;
    outcome->own_cpu_percent = 100 * (own_cpu_seconds() - cpu_before) / outcome->seconds;
    outcome->age_error_ms = 1e3 * cairn_load_schedule_error(&pool->worlds[0].schedule);
}

static void run_phases(trial *run)
{
    cairn_load_status opening = {0};
    cairn_load_status closing = {0};
    if (connect_first(run) && ramp_up(run)) {
        fetch_status(run, &opening);
        measure(run);
        fetch_status(run, &closing);
    }
    cairn_load_server_figures_between(&opening, &closing, &run->outcome->server);
    cairn_load_status_free(&opening);
    cairn_load_status_free(&closing);
}

static void run_against(trial *run, uint32_t clients, const struct addrinfo *endpoint)
{
    cairn_load_outcome_reset(run->outcome, clients);
    const int status = uv_loop_init(&run->loop);
    if (status != 0) {
        cairn_error_set(&run->outcome->fault, CAIRN_ERROR_IO, "%s", cairn_load_explain(status));
        return;
    }
    uv_timer_init(&run->loop, &run->timer);
    run->now = cairn_monotonic_seconds();
    run->pool =
        cairn_load_pool_create(run->settings, clients, &run->loop, endpoint, &run->outcome->stats);
    run_phases(run);
    uv_close((uv_handle_t *)&run->timer, NULL);
    cairn_load_pool_destroy(run->pool);
    uv_loop_close(&run->loop);
}

void cairn_load_run_trial(const cairn_load_settings *settings, uint32_t clients,
                          cairn_load_progress *progress, cairn_load_outcome *outcome)
{
    cairn_load_outcome_reset(outcome, clients);
    struct addrinfo *endpoints = NULL;
    if (!cairn_address_resolve(&settings->target.server.address, &endpoints, &outcome->fault)) {
        return;
    }
    /* A name may stand for several addresses, of which the server listens on one. */
    trial run = {.settings = settings, .progress = progress, .outcome = outcome};
    for (const struct addrinfo *endpoint = endpoints; endpoint; endpoint = endpoint->ai_next) {
        run_against(&run, clients, endpoint);
        if (outcome->stats.connected > 0 || outcome->interrupted) {
            break;
        }
    }
    freeaddrinfo(endpoints);
    cairn_load_progress_clear(progress);
}
