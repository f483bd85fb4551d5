#include "client/load/measure/verdict.h"

#include "client/cli/figures.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

/* Beyond this share of its one core, the program cannot be sure of keeping up. */
#define BUSY_CPU_PERCENT 85.0
/* A timer this late, in ms, is no longer the scheduler's ordinary jitter. */
#define NOTABLE_LAG_MS 25.0

static void remark(cairn_load_remarks *remarks, const char *format, ...) CAIRN_PRINTF(2, 3);

static void remark(cairn_load_remarks *remarks, const char *format, ...)
{
    if (remarks->count == CAIRN_LOAD_MAX_REMARKS) {
        return;
    }
    va_list values;
    va_start(values, format);
    vsnprintf(remarks->lines[remarks->count++], CAIRN_LOAD_REMARK_SIZE, format, values);
    va_end(values);
}

static void count_against(cairn_load_verdict *verdict, uint64_t count, const char *one,
                          const char *several)
{
    if (count > 0) {
        remark(&verdict->problems, "%s %s", cairn_figure_count(count).text,
               count == 1 ? one : several);
    }
}

static double p99(const cairn_histogram *histogram)
{
    return histogram->count > 0 ? cairn_histogram_percentile(histogram, 99) : NAN;
}

typedef struct threshold {
    const char *what;
    const char *unit;
    double measured; /* NaN if it was not */
    double given;
    double usual; /* for --find-max; may be CAIRN_LOAD_UNSET */
    bool is_least;
} threshold;

static void hold_to(threshold rule, bool find_max, cairn_load_verdict *verdict)
{
    const bool is_given = rule.given != CAIRN_LOAD_UNSET;
    const double limit = is_given || !find_max ? rule.given : rule.usual;
    if (limit == CAIRN_LOAD_UNSET) {
        return;
    }
    if (isnan(rule.measured) && is_given) {
        remark(&verdict->problems, "%s could not be measured", rule.what);
    } else if (rule.is_least ? rule.measured < limit : rule.measured > limit) {
        remark(&verdict->problems, "%s is %s %s, %s %g %s", rule.what,
               cairn_figure_real(rule.measured).text, rule.unit, rule.is_least ? "under" : "over",
               limit, rule.unit);
    }
}

static void check_thresholds(const cairn_load_settings *settings, const cairn_load_outcome *outcome,
                             cairn_load_verdict *verdict)
{
    const cairn_load_thresholds *given = &settings->thresholds;
    const cairn_load_window *window = &outcome->stats.window;
    const double none = CAIRN_LOAD_UNSET;
    const threshold rules[] = {
        {"the share of frames delivered", "%", cairn_load_window_delivered_percent(window),
         given->delivered_percent, CAIRN_LOAD_USUAL_DELIVERED_PERCENT, true},
        {"p99 frame age", "ms", p99(&window->age), given->age_ms, CAIRN_LOAD_USUAL_AGE_MS, false},
        {"the world's speed", "%", outcome->server.speed_percent, given->speed_percent,
         CAIRN_LOAD_USUAL_SPEED_PERCENT, true},
        {"p99 gap", "ms", p99(&window->gap), given->gap_ms, none, false},
        {"p99 join time", "ms", p99(&outcome->stats.join), given->join_ms, none, false},
        {"p99 command latency", "ms", p99(&window->command_latency), given->command_ms, none,
         false},
        {"p99 input latency", "ms", p99(&window->input_latency), given->input_ms, none, false},
        {"p99 tick lateness", "ms", p99(&outcome->server.lateness), given->lateness_ms, none,
         false},
    };
    for (size_t i = 0; i < CAIRN_COUNT_OF(rules); i++) {
        hold_to(rules[i], settings->find_max, verdict);
    }
}

static void check_self(const cairn_load_outcome *outcome, cairn_load_verdict *verdict)
{
    const double lag = p99(&outcome->stats.window.own_lag);
    const double age = p99(&outcome->stats.window.age);
    if (outcome->own_cpu_percent > BUSY_CPU_PERCENT) {
        remark(&verdict->notes,
               "cairn-load is itself the bottleneck: it used %.0f %% of the one core it runs on. "
               "Share the clients among several copies, best on other machines.",
               outcome->own_cpu_percent);
        verdict->self_limited = true;
    } else if (lag > NOTABLE_LAG_MS && !(age > 2 * lag)) {
        remark(&verdict->notes,
               "cairn-load is itself the bottleneck: it ran %.0f ms late (p99), which is part of "
               "every time shown. Give it a core of its own, or another machine.",
               lag);
        verdict->self_limited = true;
    }
}

static void add_notes(const cairn_load_outcome *outcome, cairn_load_verdict *verdict)
{
    const cairn_load_window *window = &outcome->stats.window;
    check_self(outcome, verdict);
    const double delivered = cairn_load_window_delivered_percent(window);
    if (delivered < CAIRN_LOAD_USUAL_DELIVERED_PERCENT && verdict->problems.count == 0) {
        remark(&verdict->notes,
               "Steady clients missed %.0f %% of their frames. --min-delivered "
               "would make that a failure.",
               100 - delivered);
    }
    if (window->gap.count < window->traffic[CAIRN_LOAD_STEADY].frames / 2) {
        remark(&verdict->notes,
               "The world was mostly at rest or paused, which is a very light load. For a real "
               "one, serve a scene that keeps moving, such as fountain.");
    }
    if (window->refusals > 0 && window->refusals < window->commands) {
        remark(&verdict->notes, "The server refused %s of the commands. The first: %s",
               cairn_figure_count(window->refusals).text, outcome->stats.first_refusal.message);
    }
    if (outcome->interrupted) {
        remark(&verdict->notes, "Stopped early, after %.1f s.", outcome->seconds);
    }
}

void cairn_load_judge(const cairn_load_settings *settings, const cairn_load_outcome *outcome,
                      cairn_load_verdict *verdict)
{
    *verdict = (cairn_load_verdict){0};
    if (outcome->fault.code != CAIRN_ERROR_NONE) {
        remark(&verdict->problems, "%s", outcome->fault.message);
        return;
    }
    const cairn_load_stats *stats = &outcome->stats;
    count_against(verdict, stats->mismatches, "state hash did not match",
                  "state hashes did not match");
    count_against(verdict, stats->failed, "client failed to join", "clients failed to join");
    count_against(verdict, stats->dropped, "client was dropped", "clients were dropped");
    if (stats->window.refusals > 0 && stats->window.refusals == stats->window.commands) {
        remark(&verdict->problems, "every command was refused: %s", stats->first_refusal.message);
    }
    if (outcome->seconds > 0) {
        check_thresholds(settings, outcome, verdict);
        add_notes(outcome, verdict);
    } else if (outcome->interrupted) {
        remark(&verdict->problems, "stopped before every client had joined");
    }
}
