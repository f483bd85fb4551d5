#include "client/load/swarm/swarm.h"

#include "client/load/swarm/commander.h"
#include "client/load/swarm/probe.h"
#include "client/load/swarm/viewer.h"

#include <math.h>
#include <unistd.h>

/* Seconds without a turn after which this process was frozen, and the server is not to blame for
 * the silence. */
#define OWN_FREEZE_SECONDS 1.0

cairn_load_swarm *cairn_load_swarm_create(const cairn_load_settings *settings, uint32_t size,
                                          uv_loop_t *loop, const struct sockaddr *endpoint,
                                          cairn_load_tally *tally)
{
    cairn_load_swarm *swarm = cairn_allocate(1, sizeof *swarm);
    swarm->settings = settings;
    swarm->tally = tally;
    swarm->window = &swarm->warm_up;
    swarm->viewers = cairn_allocate(size, sizeof *swarm->viewers);
    swarm->size = size;
    swarm->random.state = (uint64_t)getpid(); /* so that several copies do not move in step */
    swarm->network.loop = loop;
    swarm->network.endpoint = endpoint;
    swarm->network.config = (cairn_follower_config){.limits = CAIRN_SERVER_MESSAGE_LIMITS,
                                                    .timeout = settings->timeout,
                                                    .ack_interval = CAIRN_LOAD_ACK_PERIOD};
    const cairn_hello hello = {CAIRN_PROTOCOL_VERSION,
                               settings->encoding,
                               settings->rate,
                               {settings->token.text, settings->token.size}};
    cairn_hello_write(&swarm->network.config.hello, &hello);
    swarm->network.on_message = cairn_load_viewer_on_message;
    swarm->network.on_lost = cairn_load_viewer_on_lost;
    return swarm;
}

void cairn_load_swarm_destroy(cairn_load_swarm *swarm)
{
    for (uint32_t i = 0; i < swarm->launched; i++) {
        cairn_load_link_close(&swarm->viewers[i].link);
        cairn_decoder_destroy(swarm->viewers[i].decoder);
    }
    uv_run(swarm->network.loop, UV_RUN_DEFAULT);
    cairn_load_status_free(&swarm->probe.latest);
    cairn_array_free(&swarm->commanders);
    cairn_buffer_free(&swarm->network.config.hello);
    free(swarm->viewers);
    free(swarm);
}

void cairn_load_swarm_launch(cairn_load_swarm *swarm, uint32_t count, double now)
{
    while (swarm->launched < count && swarm->launched < swarm->size) {
        cairn_load_viewer *viewer = &swarm->viewers[swarm->launched++];
        viewer->swarm = swarm;
        viewer->part = cairn_load_deal(swarm->settings, swarm->size, swarm->tally);
        if (viewer->part.commands) {
            cairn_array_push(&swarm->commanders, viewer);
        }
        cairn_load_viewer_connect(viewer, now);
    }
}

static void visit_viewers(cairn_load_swarm *swarm, double elapsed, double now)
{
    /* The round covers the seats that are still empty too, so that its period never changes. */
    swarm->visits_owed += fmin(elapsed / CAIRN_LOAD_VISIT_PERIOD, 1) * swarm->size;
    const uint32_t visits = (uint32_t)swarm->visits_owed;
    swarm->visits_owed -= visits;
    for (uint32_t i = 0; i < visits; i++) {
        if (swarm->next_visit < swarm->launched) {
            cairn_load_viewer_visit(&swarm->viewers[swarm->next_visit], now);
        }
        swarm->next_visit = (swarm->next_visit + 1) % swarm->size;
    }
}

void cairn_load_swarm_tend(cairn_load_swarm *swarm, double now)
{
    const double elapsed = now - swarm->tended_at;
    swarm->tended_at = now;
    if (elapsed > OWN_FREEZE_SECONDS) {
        swarm->awake_since = now;
    }
    visit_viewers(swarm, elapsed, now);
    for (uint32_t i = 0; i < swarm->commanders.count; i++) {
        cairn_load_commander_tend(swarm->commanders.items[i], now);
    }
    cairn_load_probe_tend(swarm, now);
}

void cairn_load_swarm_start_clock(cairn_load_swarm *swarm)
{
    swarm->window = &swarm->tally->window;
}

void cairn_load_swarm_stop_clock(cairn_load_swarm *swarm, double now)
{
    for (uint32_t i = 0; i < swarm->launched; i++) {
        cairn_load_viewer_count_silence(&swarm->viewers[i], now);
    }
    swarm->window = &swarm->warm_up;
}
