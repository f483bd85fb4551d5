#include "client/load/report/report.h"
#include "common/text/number.h"
#include "common/text/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Starts a member, or with a NULL key an item, after a comma unless it is the first. */
static void begin(cairn_buffer *out, const char *key)
{
    const uint8_t last = out->size > 0 ? out->data[out->size - 1] : '{';
    cairn_buffer_printf(out, "%s", last == '{' || last == '[' ? "" : ", ");
    if (key) {
        cairn_buffer_printf(out, "\"%s\": ", key);
    }
}

static void put_word(cairn_buffer *out, const char *key, const char *word)
{
    begin(out, key);
    cairn_buffer_printf(out, "%s", word);
}

static void put_count(cairn_buffer *out, const char *key, uint64_t count)
{
    begin(out, key);
    cairn_buffer_printf(out, "%" PRIu64, count);
}

/* NaN becomes null. */
static void put_real(cairn_buffer *out, const char *key, double value)
{
    put_word(out, key, cairn_format_double(round(value * 1e3) / 1e3).text);
}

static void put_bool(cairn_buffer *out, const char *key, bool value)
{
    put_word(out, key, value ? "true" : "false");
}

static void put_text(cairn_buffer *out, const char *key, const char *text)
{
    begin(out, key);
    cairn_text_append_json(out, text, strlen(text));
}

static void put_times(cairn_buffer *out, const char *key, const cairn_histogram *times)
{
    put_word(out, key, "{");
    put_real(out, "p50", cairn_histogram_percentile(times, 50));
    put_real(out, "p90", cairn_histogram_percentile(times, 90));
    put_real(out, "p99", cairn_histogram_percentile(times, 99));
    put_real(out, "p999", cairn_histogram_percentile(times, 99.9));
    put_real(out, "max", times->max);
    put_count(out, "count", times->count);
    cairn_buffer_printf(out, "}");
}

static void put_remarks(cairn_buffer *out, const char *key, const cairn_load_remarks *remarks)
{
    put_word(out, key, "[");
    for (uint32_t i = 0; i < remarks->count; i++) {
        put_text(out, NULL, remarks->lines[i]);
    }
    cairn_buffer_printf(out, "]");
}

static void put_clients(cairn_buffer *out, const cairn_load_outcome *outcome)
{
    const cairn_load_stats *stats = &outcome->stats;
    put_count(out, "clients", outcome->clients);
    put_count(out, "connected", stats->connected);
    put_count(out, "failed", cairn_load_outcome_failed(outcome));
    put_count(out, "dropped", stats->dropped);
    put_word(out, "causes", "[");
    for (uint32_t i = 0; i < stats->cause_count; i++) {
        put_word(out, NULL, "{");
        put_text(out, "cause", stats->causes[i].text);
        put_count(out, "count", stats->causes[i].count);
        cairn_buffer_printf(out, "}");
    }
    cairn_buffer_printf(out, "]");
    put_count(out, "verifiers", stats->verifiers);
    put_count(out, "verified", stats->verified);
    put_count(out, "mismatches", stats->mismatches);
}

static void put_traffic(cairn_buffer *out, const cairn_load_outcome *outcome)
{
    const cairn_load_window *window = &outcome->stats.window;
    const cairn_load_traffic total = cairn_load_window_traffic(window);
    put_real(out, "seconds", outcome->seconds);
    put_real(out, "rate", outcome->rate);
    put_count(out, "frames", total.frames);
    put_count(out, "missed", window->missed);
    put_real(out, "delivered_percent", cairn_load_window_delivered_percent(window));
    put_count(out, "bytes", total.bytes);
    put_real(out, "bytes_per_client_second", cairn_load_outcome_bytes_per_client(outcome));
    put_times(out, "frame_age_ms", &window->age);
    put_real(out, "frame_age_error_ms", outcome->age_error_ms);
    put_times(out, "gap_ms", &window->gap);
    put_times(out, "join_ms", &outcome->stats.join);
    put_times(out, "command_ms", &window->command_latency);
}

static void put_roles(cairn_buffer *out, const cairn_load_stats *stats)
{
    static const char *const NAMES[CAIRN_LOAD_ROLE_COUNT] = {"steady", "slow", "stopped",
                                                             "reconnecting"};
    put_word(out, "roles", "{");
    for (int role = 0; role < CAIRN_LOAD_ROLE_COUNT; role++) {
        put_word(out, NAMES[role], "{");
        put_count(out, "clients", stats->roles[role]);
        put_count(out, "frames", stats->window.traffic[role].frames);
        put_count(out, "bytes", stats->window.traffic[role].bytes);
        put_count(out, "catch_ups", stats->window.traffic[role].catch_ups);
        cairn_buffer_printf(out, "}");
    }
    cairn_buffer_printf(out, "}");
    put_count(out, "evicted", stats->evicted);
    put_count(out, "rejoins", stats->window.rejoins);
    put_count(out, "commanders", stats->commanders);
    put_count(out, "commands", stats->window.commands);
    put_count(out, "refusals", stats->window.refusals);
}

static void put_players(cairn_buffer *out, const cairn_load_stats *stats)
{
    const cairn_load_window *window = &stats->window;
    put_count(out, "players", stats->players);
    put_count(out, "inputs", window->inputs);
    put_count(out, "late_inputs", window->late_inputs);
    put_times(out, "input_ms", &window->input_latency);
    put_count(out, "predictors", stats->predictors);
    put_count(out, "corrections", window->corrections);
    put_times(out, "correction_mm", &window->correction_mm);
}

static void put_machines(cairn_buffer *out, cairn_load_report report)
{
    const cairn_load_server_figures *server = &report.outcome->server;
    put_word(out, "server", "{");
    put_real(out, "bodies", server->bodies);
    put_real(out, "awake", server->awake);
    put_real(out, "stalls", server->stalls);
    put_real(out, "dropped_seconds", server->dropped_seconds);
    put_real(out, "speed_percent", server->speed_percent);
    put_real(out, "cpu_percent", server->cpu_percent);
    put_times(out, "tick_lateness_ms", &server->lateness);
    cairn_buffer_printf(out, "}");

    if (!isnan(server->relay_cpu_percent)) {
        put_word(out, "relay", "{");
        put_real(out, "cpu_percent", server->relay_cpu_percent);
        cairn_buffer_printf(out, "}");
    }

    put_word(out, "tester", "{");
    put_real(out, "cpu_percent", report.outcome->own_cpu_percent);
    put_times(out, "lag_ms", &report.outcome->stats.window.own_lag);
    put_bool(out, "bottleneck", report.verdict->self_limited);
    cairn_buffer_printf(out, "}");
}

static void put_search(cairn_buffer *out, const cairn_load_search *search)
{
    static const char *const BOUNDS[] = {[CAIRN_LOAD_BOUND_SERVER] = "server",
                                         [CAIRN_LOAD_BOUND_TESTER] = "tester",
                                         [CAIRN_LOAD_BOUND_CEILING] = "ceiling",
                                         [CAIRN_LOAD_BOUND_INTERRUPTED] = "interrupted"};
    put_count(out, "capacity", search->held);
    put_text(out, "limited_by", BOUNDS[search->bound]);
    put_word(out, "steps", "[");
    for (uint32_t i = 0; i < search->steps.count; i++) {
        const cairn_load_step *step = &search->steps.items[i];
        put_word(out, NULL, "{");
        put_count(out, "clients", step->clients);
        put_bool(out, "held", step->held);
        put_real(out, "delivered_percent", step->delivered_percent);
        put_real(out, "frame_age_p99_ms", step->age_p99_ms);
        put_real(out, "server_cpu_percent", step->server_cpu_percent);
        put_real(out, "tester_cpu_percent", step->own_cpu_percent);
        if (!step->held) {
            put_text(out, "problem", step->problem);
        }
        cairn_buffer_printf(out, "}");
    }
    cairn_buffer_printf(out, "]");
}

void cairn_load_write_json(cairn_buffer *out, cairn_load_report report)
{
    cairn_buffer_printf(out, "{");
    put_bool(out, "passed", report.verdict->problems.count == 0);
    put_clients(out, report.outcome);
    put_traffic(out, report.outcome);
    put_roles(out, &report.outcome->stats);
    put_players(out, &report.outcome->stats);
    put_machines(out, report);
    if (report.search) {
        put_search(out, report.search);
    }
    put_remarks(out, "problems", &report.verdict->problems);
    put_remarks(out, "notes", &report.verdict->notes);
    cairn_buffer_printf(out, "}\n");
}
