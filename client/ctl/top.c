/* Live figures of the world, the server and this client's own stream. */
#include "client/cli/figures.h"
#include "client/cli/keyboard.h"
#include "client/cli/output.h"
#include "client/cli/panel.h"
#include "client/cli/stop.h"
#include "client/ctl/session.h"
#include "common/os/clock.h"
#include "proto/json/json.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

/* What a server or a relay does for its clients. In `rates`, the totals are by the second. */
typedef struct service {
    double clients, cpu_seconds, bytes_sent;
} service;

/* One answer to `status`. A figure that the server does not give is NaN. */
typedef struct reading {
    double at; /* monotonic seconds; 0 before the first */
    double tick, bodies, awake, asleep, stalls, dropped_seconds, step_ms;
    service server, relay;
    bool paused;
} reading;

/* What changed between two readings, by the second. */
typedef struct rates {
    double ticks;
    service server, relay;
} rates;

typedef struct display {
    cairn_ctl_session session;
    bool live; /* redrawn in place, rather than a line at a time */
    bool unicode;
    bool asking;
    reading last;
    rates rates;
    cairn_keyboard keyboard;
    cairn_panel panel;
    cairn_trend tick_trend, awake_trend, step_trend, client_trend, relay_trend, stream_trend;
} display;

static double figure_of(cairn_client_value map, const char *key)
{
    return cairn_client_value_number(cairn_client_value_get(map, key), NAN);
}

static service read_service(cairn_client_value figures)
{
    return (service){figure_of(figures, "clients"), figure_of(figures, "cpu_seconds"),
                     figure_of(figures, "bytes_sent")};
}

static reading read_status(cairn_client_value status)
{
    return (reading){
        .at = cairn_monotonic_seconds(),
        .tick = figure_of(status, "tick"),
        .bodies = figure_of(status, "bodies"),
        .awake = figure_of(status, "awake"),
        .asleep = figure_of(status, "asleep"),
        .stalls = figure_of(status, "stalls"),
        .dropped_seconds = figure_of(status, "dropped_seconds"),
        .step_ms = figure_of(cairn_client_value_get(status, "step_ms"), "p50"),
        .server = read_service(status),
        .relay = read_service(cairn_client_value_get(status, "relay")),
        .paused = cairn_client_value_bool(cairn_client_value_get(status, "paused"), false),
    };
}

/* NaN for a counter that started again, at a reset or a restart. */
static double per_second(double before, double after, double seconds)
{
    return after >= before ? (after - before) / seconds : NAN;
}

static service service_per_second(service before, service after, double seconds)
{
    return (service){after.clients, per_second(before.cpu_seconds, after.cpu_seconds, seconds),
                     per_second(before.bytes_sent, after.bytes_sent, seconds)};
}

static void take_reading(display *top, reading now)
{
    const reading before = top->last;
    const double seconds = before.at > 0 ? now.at - before.at : NAN;
    top->last = now;
    top->rates = (rates){per_second(before.tick, now.tick, seconds),
                         service_per_second(before.server, now.server, seconds),
                         service_per_second(before.relay, now.relay, seconds)};
    if (before.at > 0) {
        cairn_trend_add(&top->tick_trend, top->rates.ticks);
        cairn_trend_add(&top->awake_trend, now.awake);
        cairn_trend_add(&top->step_trend, now.step_ms);
        cairn_trend_add(&top->client_trend, now.server.clients);
        cairn_trend_add(&top->relay_trend, now.relay.clients);
        cairn_trend_add(&top->stream_trend,
                        cairn_client_get_info(top->session.client)->bytes_per_second);
    }
}

static cairn_figure whole(double value)
{
    return value >= 0 && value < 0x1p63 ? cairn_figure_count((uint64_t)round(value))
                                        : cairn_figure_real(NAN);
}

static void write_row(const display *top, cairn_buffer *out, const char *label, cairn_figure figure,
                      const cairn_trend *trend)
{
    cairn_buffer_printf(out, "  %-19s %10s  ", label, figure.text);
    if (trend) {
        cairn_trend_draw(trend, top->unicode, out);
    }
    cairn_buffer_printf(out, "\n");
}

static void write_service(const display *top, cairn_buffer *out, service rate,
                          const cairn_trend *client_trend)
{
    write_row(top, out, "CPU, % of a core", whole(100 * rate.cpu_seconds), NULL);
    write_row(top, out, "clients", whole(rate.clients), client_trend);
    write_row(top, out, "sent a second", cairn_figure_bytes(rate.bytes_sent), NULL);
}

static const char *condition(const display *top)
{
    if (top->session.lost) {
        return "reconnecting";
    }
    if (top->asking &&
        cairn_monotonic_seconds() - top->last.at > 2 * top->session.call->settings.interval) {
        return "not answering";
    }
    return top->last.paused ? "paused" : "running";
}

static void write_panel(const display *top, const cairn_client_info *info, cairn_buffer *out)
{
    const reading *now = &top->last;
    cairn_buffer_printf(out, "%s  %s  tick %s\nWorld\n", info->source, condition(top),
                        whole(now->tick).text);
    write_row(top, out, "bodies", whole(now->bodies), NULL);
    write_row(top, out, "awake", whole(now->awake), &top->awake_trend);
    write_row(top, out, "asleep", whole(now->asleep), NULL);
    cairn_buffer_printf(out, "Server\n");
    write_row(top, out, "ticks a second", whole(top->rates.ticks), &top->tick_trend);
    write_row(top, out, "step, ms", cairn_figure_real(now->step_ms), &top->step_trend);
    write_row(top, out, "stalls", whole(now->stalls), NULL);
    write_row(top, out, "time dropped, s", cairn_figure_real(now->dropped_seconds), NULL);
    write_service(top, out, top->rates.server, &top->client_trend);
    if (!isnan(now->relay.clients)) {
        cairn_buffer_printf(out, "Relay\n");
        write_service(top, out, top->rates.relay, &top->relay_trend);
    }
    cairn_buffer_printf(out, "This viewer\n");
    write_row(top, out, "received a second", cairn_figure_bytes(info->bytes_per_second),
              &top->stream_trend);
    write_row(top, out, "round trip, ms", cairn_figure_real(1e3 * info->round_trip), NULL);
    write_row(top, out, "playout delay, ms", whole(1e3 * info->delay), NULL);
}

static void write_line(const display *top, const cairn_client_info *info, cairn_buffer *out)
{
    const reading *now = &top->last;
    cairn_buffer_printf(out, "tick %s%s  bodies %s  awake %s  asleep %s  clients %s  ",
                        whole(now->tick).text, now->paused ? " (paused)" : "",
                        whole(now->bodies).text, whole(now->awake).text, whole(now->asleep).text,
                        whole(now->server.clients).text);
    if (!isnan(now->relay.clients)) {
        cairn_buffer_printf(out, "relay's clients %s  ", whole(now->relay.clients).text);
    }
    cairn_buffer_printf(out, "step %s ms  stalls %s  stream %s/s\n",
                        cairn_figure_real(now->step_ms).text, whole(now->stalls).text,
                        cairn_figure_bytes(info->bytes_per_second).text);
}

static void redraw(display *top)
{
    cairn_buffer lines = {0};
    write_panel(top, cairn_client_get_info(top->session.client), &lines);
    cairn_panel_draw(&top->panel, cairn_terminal_size_of(STDOUT_FILENO), cairn_buffer_bytes(&lines),
                     &top->session.call->out);
    cairn_buffer_free(&lines);
}

static bool take_reply(display *top, const cairn_client_reply *reply)
{
    cairn_ctl_call *call = top->session.call;
    top->asking = false;
    if (reply->code != CAIRN_CLIENT_OK) {
        /* A link that was lost is asked again once it is back. */
        return reply->encoded.size == 0 || cairn_fail(&call->error, CAIRN_ERROR_BAD_REQUEST,
                                                      "status was refused: %s", reply->message);
    }
    take_reading(top, read_status(reply->result));
    if (call->settings.json) {
        cairn_json_write_packed(&call->out, (cairn_bytes){reply->result.data, reply->result.size},
                                CAIRN_JSON_ONE_LINE);
        cairn_buffer_printf(&call->out, "\n");
    } else if (top->live) {
        redraw(top);
    } else {
        write_line(top, cairn_client_get_info(top->session.client), &call->out);
    }
    return true;
}

static void ask(display *top)
{
    if (top->live && (top->asking || top->session.lost)) {
        redraw(top);
    }
    uint64_t request = 0;
    top->asking =
        top->asking || cairn_client_status(top->session.client, &request) == CAIRN_CLIENT_OK;
}

static bool follow(display *top)
{
    cairn_ctl_session *session = &top->session;
    cairn_ctl_call *call = session->call;
    double due = 0;
    while (cairn_ctl_session_goes_on(session)) {
        if (cairn_keyboard_was_pressed(&top->keyboard, 'q')) {
            return true;
        }
        if (cairn_monotonic_seconds() >= due) {
            ask(top);
            due = cairn_monotonic_seconds() + call->settings.interval;
        }
        if (!cairn_ctl_session_wait(session, due)) {
            return false;
        }
        cairn_client_sample(session->client); /* keeps the playout clock going */
        const cairn_client_reply *reply = cairn_client_next_reply(session->client);
        if ((reply && !take_reply(top, reply)) || !cairn_output_flush(&call->out, &call->error)) {
            return false;
        }
    }
    return cairn_ctl_session_ended_well(session);
}

bool cairn_ctl_run_top(cairn_ctl_call *call)
{
    display top = {.live = !call->settings.json && cairn_terminal_is_live(STDOUT_FILENO),
                   .unicode = cairn_terminal_has_unicode()};
    if (!cairn_ctl_session_open(&top.session, call, (cairn_client_options){0})) {
        return false;
    }
    top.session.quiet = top.live;
    cairn_stop_catch_signals();
    if (top.live) {
        top.keyboard = cairn_keyboard_take();
    }
    const bool ok = follow(&top);
    cairn_keyboard_give_back(&top.keyboard);
    cairn_ctl_session_close(&top.session);
    return ok;
}
