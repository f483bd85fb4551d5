#include "client/load/clients/pool.h"

#include "client/load/clients/bot.h"
#include "client/load/clients/commander.h"
#include "client/load/clients/probe.h"
#include "client/load/clients/viewer.h"

#include <math.h>
#include <unistd.h>

/* Seconds without a turn after which this process was frozen, and the server is not to blame for
 * the silence. */
#define OWN_FREEZE_SECONDS 1.0

cairn_load_pool *cairn_load_pool_create(const cairn_load_settings *settings, uint32_t size,
                                        uv_loop_t *loop, const struct addrinfo *endpoint,
                                        cairn_load_stats *stats)
{
    cairn_load_pool *pool = cairn_allocate(1, sizeof *pool);
    pool->settings = settings;
    pool->stats = stats;
    pool->window = &pool->warm_up;
    pool->viewers = cairn_allocate(size, sizeof *pool->viewers);
    pool->size = size;
    pool->random.state = (uint64_t)getpid(); /* so that several copies do not move in step */
    pool->network.loop = loop;
    pool->network.endpoint = endpoint;
    pool->network.tls = settings->tls;
    pool->network.server = &settings->target.server.address;
    pool->network.config = (cairn_follower_config){.limits = CAIRN_SERVER_MESSAGE_LIMITS,
                                                   .timeout = settings->timeout,
                                                   .ack_interval = CAIRN_LOAD_ACK_PERIOD};
    pool->hello = (cairn_hello){CAIRN_PROTOCOL_VERSION,
                                settings->encoding,
                                settings->rate,
                                {settings->token.text, settings->token.size},
                                .format = CAIRN_NEWEST_PACKED_FORMAT,
                                .budget = (double)settings->budget};
    pool->worlds = cairn_allocate(cairn_load_world_count(settings), sizeof *pool->worlds);
    for (uint32_t i = 0; i < cairn_load_world_count(settings); i++) {
        pool->worlds[i].name = cairn_load_world_of(settings, i);
    }
    pool->network.on_message = cairn_load_viewer_on_message;
    pool->network.on_lost = cairn_load_viewer_on_lost;
    return pool;
}

void cairn_load_pool_destroy(cairn_load_pool *pool)
{
    for (uint32_t i = 0; i < pool->launched; i++) {
        cairn_load_link_close(&pool->viewers[i].link);
        cairn_decoder_destroy(pool->viewers[i].decoder);
    }
    uv_run(pool->network.loop, UV_RUN_DEFAULT);
    for (uint32_t i = 0; i < pool->bots.count; i++) {
        cairn_load_bot_destroy(pool->bots.items[i]);
    }
    cairn_array_free(&pool->bots);
    cairn_load_status_free(&pool->probe.latest);
    cairn_array_free(&pool->commanders);
    cairn_array_free(&pool->places);
    cairn_load_network_free(&pool->network);
    free(pool->worlds);
    free(pool->viewers);
    free(pool);
}

void cairn_load_pool_launch(cairn_load_pool *pool, uint32_t count, double now)
{
    while (pool->launched < count && pool->launched < pool->size) {
        cairn_load_viewer *viewer = &pool->viewers[pool->launched++];
        viewer->pool = pool;
        viewer->assignment = cairn_load_assign(pool->settings, pool->size, pool->stats);
        if (viewer->assignment.commands) {
            cairn_array_push(&pool->commanders, viewer);
        }
        if (viewer->assignment.plays) {
            viewer->bot = cairn_load_bot_create(viewer, pool->stats->players);
            cairn_array_push(&pool->bots, viewer->bot);
        }
        cairn_load_viewer_connect(viewer, now);
    }
}

static void poll_viewers(cairn_load_pool *pool, double elapsed, double now)
{
    /* The round covers the clients that are not yet launched too, so that its period never changes.
     */
    pool->polls_owed += fmin(elapsed / CAIRN_LOAD_POLL_PERIOD, 1) * pool->size;
    const uint32_t polls = (uint32_t)pool->polls_owed;
    pool->polls_owed -= polls;
    for (uint32_t i = 0; i < polls; i++) {
        if (pool->next_poll < pool->launched) {
            cairn_load_viewer_poll(&pool->viewers[pool->next_poll], now);
        }
        pool->next_poll = (pool->next_poll + 1) % pool->size;
    }
}

void cairn_load_pool_tick(cairn_load_pool *pool, double now)
{
    const double elapsed = now - pool->ticked_at;
    pool->ticked_at = now;
    if (elapsed > OWN_FREEZE_SECONDS) {
        pool->awake_since = now;
    }
    poll_viewers(pool, elapsed, now);
    for (uint32_t i = 0; i < pool->commanders.count; i++) {
        cairn_load_commander_tick(pool->commanders.items[i], now);
    }
    for (uint32_t i = 0; i < pool->bots.count; i++) {
        cairn_load_bot_tick(pool->bots.items[i], now);
    }
    cairn_load_probe_tick(pool, now);
}

void cairn_load_pool_start_clock(cairn_load_pool *pool)
{
    pool->window = &pool->stats->window;
}

void cairn_load_pool_stop_clock(cairn_load_pool *pool, double now)
{
    for (uint32_t i = 0; i < pool->launched; i++) {
        cairn_load_viewer_count_silence(&pool->viewers[i], now);
    }
    pool->window = &pool->warm_up;
}
