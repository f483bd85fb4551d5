#include "client/load/run.h"

#include "client/cli/output.h"
#include "client/cli/stop.h"
#include "client/load/limits.h"
#include "client/load/report/report.h"
#include "client/load/trial.h"
#include "common/os/clock.h"

#include <unistd.h>

/* Seconds between trials, in which the server lets go of the last one's clients. */
#define REST_SECONDS 0.5

typedef struct finding {
    cairn_load_outcome outcome;
    cairn_load_verdict verdict;
} finding;

typedef struct job {
    const cairn_load_settings *settings;
    cairn_load_limits limits;
    cairn_load_progress progress;
    cairn_load_search search;
    finding latest;
    finding kept; /* the one to report */
    cairn_buffer out;
} job;

static void try_clients(job *work, uint32_t clients)
{
    finding *latest = &work->latest;
    cairn_load_outcome_reset(&latest->outcome, clients);
    if (cairn_load_limits_allow(work->limits, clients, &latest->outcome.fault)) {
        cairn_load_run_trial(work->settings, clients, &work->progress, &latest->outcome);
    }
    cairn_load_judge(work->settings, &latest->outcome, &latest->verdict);
}

/* A wrong hash or a vanished server is a fault, not a matter of capacity. */
static bool ends_search(const cairn_load_outcome *outcome)
{
    return outcome->fault.code != CAIRN_ERROR_NONE || outcome->stats.mismatches > 0;
}

static bool search_capacity(job *work, cairn_error *error)
{
    const cairn_load_settings *settings = work->settings;
    cairn_load_search *search = &work->search;
    const uint32_t most = cairn_load_limits_most_clients(work->limits);
    search->ceiling = settings->clients > 0 && settings->clients < most ? settings->clients : most;
    search->ceiling += search->ceiling == 0; /* so that a trial explains why none can connect */

    for (uint32_t clients = cairn_load_search_next(search); clients > 0;) {
        try_clients(work, clients);
        const cairn_load_outcome *outcome = &work->latest.outcome;
        const bool held = work->latest.verdict.problems.count == 0 && !outcome->interrupted;
        if (held || search->held == 0 || ends_search(outcome)) {
            work->kept = work->latest;
        }
        if (outcome->interrupted || ends_search(outcome)) {
            search->bound = CAIRN_LOAD_BOUND_INTERRUPTED;
            break;
        }
        const cairn_load_step *step =
            cairn_load_search_record(search, outcome, &work->latest.verdict);
        if (!settings->json) {
            cairn_load_write_step(&work->out, step, search->steps.count == 1);
        }
        if (!cairn_output_flush(&work->out, error)) {
            return false;
        }
        clients = cairn_load_search_next(search);
        cairn_sleep_seconds(clients > 0 ? REST_SECONDS : 0);
    }
    return true;
}

static bool print_report(job *work, cairn_error *error)
{
    const cairn_load_settings *settings = work->settings;
    const cairn_load_report report = {settings, &work->kept.outcome, &work->kept.verdict,
                                      settings->find_max ? &work->search : NULL};
    if (settings->json) {
        cairn_load_write_json(&work->out, report);
    } else if (report.outcome->fault.code == CAIRN_ERROR_NONE) {
        cairn_load_write_text(&work->out, report);
    }
    return cairn_output_flush(&work->out, error);
}

static bool check_verdict(const finding *found, cairn_error *error)
{
    const cairn_load_stats *stats = &found->outcome.stats;
    const bool has_cause = stats->cause_count > 0 && stats->mismatches == 0 &&
                           found->outcome.fault.code == CAIRN_ERROR_NONE;
    return found->verdict.problems.count == 0 ||
           cairn_fail(error, CAIRN_ERROR_LIMIT, "%s%s%s", found->verdict.problems.lines[0],
                      has_cause ? ": " : "", has_cause ? stats->causes[0].text : "");
}

bool cairn_load_run(const cairn_load_settings *settings, cairn_error *error)
{
    job *work = cairn_allocate(1, sizeof *work);
    work->settings = settings;
    work->limits = cairn_load_limits_find();
    work->progress.shown = !settings->quiet && cairn_terminal_is_live(STDERR_FILENO);
    work->progress.seconds = settings->seconds;
    cairn_stop_catch_signals();

    bool ok = true;
    if (settings->find_max) {
        ok = search_capacity(work, error);
    } else {
        try_clients(work, settings->clients);
        work->kept = work->latest;
    }
    ok = ok && print_report(work, error) && check_verdict(&work->kept, error);

    cairn_load_search_free(&work->search);
    cairn_buffer_free(&work->out);
    free(work);
    return ok;
}
