#include "common/text/text.h"
#include "client/cli/figures.h"
#include "client/load/report/report.h"

#include <math.h>
#include <string.h>

enum {
    LINE_WIDTH = 78,
    LABEL_WIDTH = 12
};

static void write_label(cairn_buffer *out, const char *label)
{
    cairn_buffer_printf(out, "%-*s", LABEL_WIDTH, label);
}

/* Wraps between words. The text may hold the server's words. */
static void write_paragraph(cairn_buffer *out, const char *label, const char *text)
{
    write_label(out, label);
    for (size_t column = LABEL_WIDTH; *text; text += strspn(text, " ")) {
        const size_t word = strcspn(text, " ");
        if (column > LABEL_WIDTH && column + 1 + word > LINE_WIDTH) {
            cairn_buffer_printf(out, "\n%*s", LABEL_WIDTH, "");
            column = LABEL_WIDTH;
        } else if (column > LABEL_WIDTH) {
            cairn_buffer_printf(out, " ");
            column++;
        }
        cairn_text_append_printable(out, text, word);
        column += word;
        text += word;
    }
    cairn_buffer_printf(out, "\n");
}

static void write_clients(cairn_buffer *out, const cairn_load_stats *stats)
{
    write_label(out, "Clients");
    cairn_buffer_printf(
        out, "%s connected, %s failed, %s dropped\n", cairn_figure_count(stats->connected).text,
        cairn_figure_count(stats->failed).text, cairn_figure_count(stats->dropped).text);
    for (uint32_t i = 0; i < stats->cause_count; i++) {
        cairn_buffer line = {0};
        cairn_buffer_printf(&line, "%s x %s", cairn_figure_count(stats->causes[i].count).text,
                            stats->causes[i].text);
        write_paragraph(out, "", line.failed ? "" : (const char *)line.data);
        cairn_buffer_free(&line);
    }
    write_label(out, "Hashes");
    cairn_buffer_printf(out, "%s checked by %s of the clients, %s wrong\n",
                        cairn_figure_count(stats->verified).text,
                        cairn_figure_count(stats->verifiers).text,
                        cairn_figure_count(stats->mismatches).text);
}

static void write_traffic(cairn_buffer *out, const cairn_load_outcome *outcome)
{
    const cairn_load_window *window = &outcome->stats.window;
    const cairn_load_traffic total = cairn_load_window_traffic(window);
    write_label(out, "Frames");
    if (total.frames == 0) {
        cairn_buffer_printf(out, "none received, %s missed\n",
                            cairn_figure_count(window->missed).text);
        return;
    }
    cairn_buffer_printf(out, "%s received, %s missed: %.1f %% delivered\n",
                        cairn_figure_count(total.frames).text,
                        cairn_figure_count(window->missed).text,
                        fmax(0, floor(10 * cairn_load_window_delivered_percent(window)) / 10));
    write_label(out, "Traffic");
    cairn_buffer_printf(out, "%s/s a client, %s/s in all, %s a frame\n",
                        cairn_figure_bytes(cairn_load_outcome_bytes_per_client(outcome)).text,
                        cairn_figure_bytes((double)total.bytes / outcome->seconds).text,
                        cairn_figure_bytes((double)total.bytes / (double)total.frames).text);
}

static void write_roles(cairn_buffer *out, const cairn_load_outcome *outcome)
{
    const cairn_load_stats *stats = &outcome->stats;
    const cairn_load_window *window = &stats->window;
    const uint32_t *roles = stats->roles;
    if (roles[CAIRN_LOAD_SLOW] > 0) {
        const cairn_load_traffic *slow = &window->traffic[CAIRN_LOAD_SLOW];
        write_label(out, "Slow");
        cairn_buffer_printf(
            out, "%s, each reading %s frames a second; caught up %s times\n",
            cairn_figure_count(roles[CAIRN_LOAD_SLOW]).text,
            cairn_figure_real((double)slow->frames / outcome->seconds / roles[CAIRN_LOAD_SLOW])
                .text,
            cairn_figure_count(slow->catch_ups).text);
    }
    if (roles[CAIRN_LOAD_STOPPED] > 0) {
        write_label(out, "Stopped");
        cairn_buffer_printf(out, "%s, of which the server closed %s\n",
                            cairn_figure_count(roles[CAIRN_LOAD_STOPPED]).text,
                            cairn_figure_count(stats->evicted).text);
    }
    if (roles[CAIRN_LOAD_RECONNECTING] > 0) {
        write_label(out, "Returning");
        cairn_buffer_printf(out, "%s, which joined again %s times\n",
                            cairn_figure_count(roles[CAIRN_LOAD_RECONNECTING]).text,
                            cairn_figure_count(window->rejoins).text);
    }
    if (stats->commanders > 0) {
        write_label(out, "Commanding");
        cairn_buffer_printf(out, "%s, with %s commands answered, %s of them refused\n",
                            cairn_figure_count(stats->commanders).text,
                            cairn_figure_count(window->commands).text,
                            cairn_figure_count(window->refusals).text);
    }
}

static void write_players(cairn_buffer *out, const cairn_load_outcome *outcome)
{
    const cairn_load_stats *stats = &outcome->stats;
    const cairn_load_window *window = &stats->window;
    if (stats->players == 0) {
        return;
    }
    write_label(out, "Playing");
    cairn_buffer_printf(
        out, "%s, each sending %s inputs a second; %s came late\n",
        cairn_figure_count(stats->players).text,
        cairn_figure_real((double)window->inputs / outcome->seconds / stats->players).text,
        cairn_figure_count(window->late_inputs).text);
    write_label(out, "Predicting");
    cairn_buffer_printf(out, "%s of them, corrected by over 1 mm in %s of %s replays\n",
                        cairn_figure_count(stats->predictors).text,
                        cairn_figure_count(window->corrections).text,
                        cairn_figure_count(window->correction_mm.count).text);
}

static void write_machines(cairn_buffer *out, const cairn_load_outcome *outcome)
{
    const cairn_load_server_figures *server = &outcome->server;
    if (!isnan(server->speed_percent)) {
        write_label(out, "World");
        cairn_buffer_printf(out, "%.0f bodies, %.0f awake; %.1f %% of real time, %.0f stall%s\n",
                            server->bodies, server->awake, server->speed_percent, server->stalls,
                            server->stalls == 1 ? "" : "s");
    }
    write_label(out, "CPU");
    if (!isnan(server->cpu_percent)) {
        cairn_buffer_printf(out, "the server %.0f %% of a core, ", server->cpu_percent);
    }
    if (!isnan(server->relay_cpu_percent)) {
        cairn_buffer_printf(out, "the relay %.0f %%, ", server->relay_cpu_percent);
    }
    cairn_buffer_printf(out, "cairn-load %.0f %%%s\n", outcome->own_cpu_percent,
                        isnan(server->cpu_percent) ? " of a core" : "");
}

static void write_times(cairn_buffer *out, const char *label, const cairn_histogram *times)
{
    static const double PERCENTS[] = {50, 90, 99, 99.9};
    if (times->count == 0) {
        return;
    }
    cairn_buffer_printf(out, "%-22s", label);
    for (size_t i = 0; i < CAIRN_COUNT_OF(PERCENTS); i++) {
        cairn_buffer_printf(out, " %8s",
                            cairn_figure_real(cairn_histogram_percentile(times, PERCENTS[i])).text);
    }
    cairn_buffer_printf(out, " %8s\n", cairn_figure_real(times->max).text);
}

static void write_table(cairn_buffer *out, const cairn_load_outcome *outcome)
{
    const cairn_load_window *window = &outcome->stats.window;
    cairn_buffer_printf(out, "\n%-22s %8s %8s %8s %8s %8s\n", "Milliseconds", "p50", "p90", "p99",
                        "p99.9", "max");
    write_times(out, "frame age", &window->age);
    write_times(out, "gap between frames", &window->gap);
    write_times(out, "join time", &outcome->stats.join);
    write_times(out, "command latency", &window->command_latency);
    write_times(out, "input latency", &window->input_latency);
    write_times(out, "server's tick lateness", &outcome->server.lateness);
    write_times(out, "cairn-load's own lag", &window->own_lag);
    if (window->correction_mm.count > 0) {
        cairn_buffer_printf(out, "Millimetres\n");
        write_times(out, "correction", &window->correction_mm);
    }
}

static void write_capacity(cairn_buffer *out, cairn_load_report report)
{
    const cairn_load_search *search = report.search;
    const cairn_load_step *broken = cairn_load_search_breaking_step(search);
    const bool is_exact = search->bound == CAIRN_LOAD_BOUND_SERVER;
    cairn_buffer line = {0};
    cairn_buffer_printf(&line, "%s%s client%s.", is_exact ? "" : "At least ",
                        cairn_figure_count(search->held).text, search->held == 1 ? "" : "s");
    if (broken) {
        cairn_buffer_printf(&line, " With %s, %s.", cairn_figure_count(broken->clients).text,
                            broken->problem);
    }
    const char *const reasons[] = {
        [CAIRN_LOAD_BOUND_SERVER] = "",
        [CAIRN_LOAD_BOUND_TESTER] = " But cairn-load was itself the bottleneck by then.",
        [CAIRN_LOAD_BOUND_CEILING] =
            search->held == report.settings->clients
                ? " That is all that --clients allows."
                : " This machine's file descriptors (ulimit -n) or local ports allow no more.",
        [CAIRN_LOAD_BOUND_INTERRUPTED] = " The search was not finished.",
    };
    cairn_buffer_printf(&line, "%s", reasons[search->bound]);
    write_paragraph(out, "Capacity", line.failed ? "" : (const char *)line.data);
    cairn_buffer_free(&line);
}

void cairn_load_write_text(cairn_buffer *out, cairn_load_report report)
{
    const cairn_load_outcome *outcome = report.outcome;
    const cairn_load_verdict *verdict = report.verdict;
    cairn_buffer_printf(out, "%s%s client%s of %s at %g Hz, %s, for %.1f s\n\n",
                        report.search ? "\n" : "", cairn_figure_count(outcome->clients).text,
                        outcome->clients == 1 ? "" : "s",
                        cairn_url_format(&report.settings->target.server).text, outcome->rate,
                        cairn_encoding_name(report.settings->encoding), outcome->seconds);
    write_clients(out, &outcome->stats);
    if (outcome->seconds > 0) {
        write_traffic(out, outcome);
        write_roles(out, outcome);
        write_players(out, outcome);
        write_machines(out, outcome);
        write_table(out, outcome);
    }
    cairn_buffer_printf(out, "\n");
    for (uint32_t i = 0; i < verdict->notes.count; i++) {
        write_paragraph(out, "Note", verdict->notes.lines[i]);
    }
    for (uint32_t i = 0; i < verdict->problems.count; i++) {
        write_paragraph(out, "FAILED", verdict->problems.lines[i]);
    }
    if (report.search) {
        write_capacity(out, report);
    } else if (verdict->problems.count == 0) {
        cairn_buffer_printf(out, "Passed\n");
    }
}

void cairn_load_write_step(cairn_buffer *out, const cairn_load_step *step, bool is_first)
{
#define ROW "%8s %12s %11s %13s %10s  "
    if (is_first) {
        cairn_buffer_printf(out, ROW "result\n", "clients", "delivered %", "p99 age ms",
                            "server CPU %", "own CPU %");
    }
    cairn_buffer_printf(out, ROW, cairn_figure_count(step->clients).text,
                        cairn_figure_real(step->delivered_percent).text,
                        cairn_figure_real(step->age_p99_ms).text,
                        cairn_figure_real(step->server_cpu_percent).text,
                        cairn_figure_real(step->own_cpu_percent).text);
#undef ROW
    const char *result = step->held ? "holds" : step->problem;
    cairn_text_append_printable(out, result, strlen(result));
    cairn_buffer_printf(out, "\n");
}
