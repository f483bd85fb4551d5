#include "client/load/clients/commander.h"

#include "client/load/clients/request.h"
#include "proto/value/writer.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum {
    MAX_UNANSWERED = 1024 /* more would only add load to a server that is behind */
};

/* Seconds of commands that are still sent after this program was itself held up. */
#define MAX_CATCH_UP 0.1

/* A marker is a small sensor that hops about above the origin. So it costs the server what any
 * moving body does, disturbs nothing, and goes when its client does. */
#define MARKER_RADIUS 0.05
#define MARKER_HEIGHT 20.0
#define MARKER_RANGE 5.0

/* By name, since after a reset its id would be another body's. */
static void write_marker_name(cairn_buffer *out, const cairn_load_viewer *viewer)
{
    char name[48];
    snprintf(name, sizeof name, "cairn-load.%" PRIu64, viewer->link.follower.welcome.client);
    cairn_write_string(out, name);
}

static void write_position_key(cairn_buffer *out, cairn_random *random)
{
    const double x = cairn_random_between(random, -MARKER_RANGE, MARKER_RANGE);
    const double z = cairn_random_between(random, -MARKER_RANGE, MARKER_RANGE);
    cairn_write_string(out, "position");
    cairn_write_position(out, (cairn_position){x, MARKER_HEIGHT, z});
}

static void write_spawn(cairn_buffer *out, cairn_load_viewer *viewer)
{
    cairn_write_map(out, 2);
    cairn_write_string(out, "op");
    cairn_write_string(out, "spawn");
    cairn_write_string(out, "body");
    cairn_write_map(out, 6);
    cairn_write_string(out, "name");
    write_marker_name(out, viewer);
    cairn_write_string(out, "type");
    cairn_write_string(out, "kinematic");
    cairn_write_string(out, "sensor");
    cairn_write_bool(out, true);
    cairn_write_string(out, "transient");
    cairn_write_bool(out, true);
    write_position_key(out, &viewer->pool->random);
    cairn_write_string(out, "shape");
    cairn_write_map(out, 2);
    cairn_write_string(out, "type");
    cairn_write_string(out, "sphere");
    cairn_write_string(out, "radius");
    cairn_write_real(out, MARKER_RADIUS);
}

static void write_teleport(cairn_buffer *out, cairn_load_viewer *viewer)
{
    cairn_write_map(out, 3);
    cairn_write_string(out, "op");
    cairn_write_string(out, "teleport");
    cairn_write_string(out, "body");
    write_marker_name(out, viewer);
    write_position_key(out, &viewer->pool->random);
}

static void send_command(cairn_load_viewer *viewer)
{
    const cairn_buffer *command = &viewer->pool->settings->command;
    cairn_buffer own = {0};
    if (command->size == 0) {
        (viewer->commander.has_marker ? write_teleport : write_spawn)(&own, viewer);
        viewer->commander.has_marker = true;
        command = &own;
    }
    cairn_load_request_send(&viewer->link, CAIRN_LOAD_FOR_COMMANDER, cairn_buffer_bytes(command));
    cairn_buffer_free(&own);
    viewer->commander.unanswered++;
}

void cairn_load_commander_tick(cairn_load_viewer *viewer, double now)
{
    cairn_load_commander *commander = &viewer->commander;
    const double period = 1 / viewer->pool->settings->command_rate;
    if (!viewer->joined) {
        return;
    }
    if (commander->due < now - MAX_CATCH_UP) {
        commander->due = now + cairn_random_between(&viewer->pool->random, 0, period);
    }
    while (commander->due <= now && commander->unanswered < MAX_UNANSWERED) {
        send_command(viewer);
        /* At uneven times, or every command would meet the same phase of the tick. */
        commander->due += period * cairn_random_between(&viewer->pool->random, 0.5, 1.5);
    }
}

void cairn_load_commander_see_reply(cairn_load_viewer *viewer, const cairn_reply *reply, double now)
{
    cairn_load_window *window = viewer->pool->window;
    cairn_load_stats *stats = viewer->pool->stats;
    viewer->commander.unanswered -= viewer->commander.unanswered > 0;
    window->commands++;
    cairn_histogram_add(&window->command_latency,
                        1e3 * (now - cairn_load_request_sent_at(reply->request)));
    if (reply->ok) {
        return;
    }
    window->refusals++;
    if (stats->first_refusal.code == CAIRN_ERROR_NONE) {
        stats->first_refusal = reply->refusal;
    }
    if (reply->refusal.code == CAIRN_ERROR_NOT_FOUND) {
        viewer->commander.has_marker = false; /* a reset took it */
    }
}
