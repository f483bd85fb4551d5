#include "server/serve/world_loop.h"

#include "common/os/clock.h"
#include "server/serve/checkpoint_scheduler.h"
#include "server/serve/dispatcher.h"
#include "server/serve/players.h"
#include "server/serve/publisher.h"
#include "server/serve/stall_log.h"

struct cairn_world_loop {
    cairn_server_context *server;
    cairn_loop_thread *actor;
    uv_timer_t timer;
    cairn_ticker ticker;
    cairn_stall_log stalls;
    cairn_dispatcher dispatcher;
    cairn_checkpoint_scheduler checkpoints;
};

static void step(cairn_world_loop *loop)
{
    cairn_server_stats *stats = &loop->server->stats;
    const double began = cairn_monotonic_seconds();
    stats->last_due = cairn_ticker_last_due(&loop->ticker);
    cairn_players_apply_inputs(loop->server);
    if (cairn_world_step(loop->server->world)) {
        cairn_stats_record_step(stats, stats->last_due, began, cairn_monotonic_seconds());
    }
    cairn_players_report(loop->server);
    cairn_publish_all(loop->server);
}

static void take_due_steps(cairn_world_loop *loop)
{
    cairn_world *world = loop->server->world;
    const cairn_wakeup wake = cairn_ticker_wake(&loop->ticker, cairn_monotonic_seconds());
    loop->server->stats.dropped_seconds = loop->ticker.dropped;
    cairn_world_take_farthest_move(world); /* discards moves made by `step` commands */
    while (cairn_ticker_take_step(&loop->ticker, cairn_monotonic_seconds())) {
        step(loop);
    }
    cairn_stall_log_record(&loop->stalls, &loop->ticker, wake,
                           cairn_world_take_farthest_move(world));
    const cairn_world_figures figures = cairn_world_get_figures(world);
    cairn_stall_log_divergences(&loop->stalls, &figures, cairn_monotonic_seconds());
    cairn_stall_log_work_limits(&loop->stalls, &figures, cairn_monotonic_seconds());
}

static void on_timer(uv_timer_t *timer);

static void arm_timer(cairn_world_loop *loop)
{
    loop->server->stats.next_due = cairn_ticker_next_due(&loop->ticker);
    uv_update_time(loop->timer.loop); /* or the delay would count from before the steps */
    uv_timer_start(&loop->timer, on_timer,
                   cairn_ticker_delay_ms(&loop->ticker, cairn_monotonic_seconds()), 0);
}

static void serve_commands(void *context)
{
    cairn_world_loop *loop = context;
    cairn_dispatcher_run(&loop->dispatcher, cairn_ticker_next_due(&loop->ticker));
}

static void on_timer(uv_timer_t *timer)
{
    cairn_world_loop *loop = timer->data;
    take_due_steps(loop);
    if (loop->ticker.steps_this_wake > 0) {
        cairn_dispatcher_begin_tick(&loop->dispatcher);
    }
    serve_commands(loop);
    cairn_checkpoint_scheduler_poll(&loop->checkpoints, timer->loop,
                                    loop->server->stats.steps + loop->dispatcher.changes,
                                    cairn_monotonic_seconds());
    arm_timer(loop);
}

static void receive(void *context, cairn_queue_node *letter)
{
    const cairn_world_loop *loop = context;
    cairn_request_queue_push(loop->dispatcher.queue, (cairn_backend_request *)letter);
}

static void discard(void *context, cairn_queue_node *letter)
{
    (void)context;
    cairn_request_free((cairn_backend_request *)letter);
}

cairn_world_loop *cairn_world_loop_create(cairn_server_context *server, cairn_error *error)
{
    static const cairn_loop_callbacks role = {.name = "cairn-world",
                                              .on_message = receive,
                                              .on_wake = serve_commands,
                                              .free_message = discard};
    cairn_world_loop *loop = cairn_allocate(1, sizeof *loop);
    if (!(loop->actor = cairn_loop_thread_create(&role, loop, error))) {
        free(loop);
        return NULL;
    }
    loop->server = server;
    loop->stalls = (cairn_stall_log){
        .log = server->log, .stats = &server->stats, .far_move = server->settings.log_move};
    loop->dispatcher = cairn_dispatcher_init(server);
    loop->checkpoints.server = server;
    uv_timer_init(cairn_loop_thread_loop(loop->actor), &loop->timer);
    loop->timer.data = loop;
    return loop;
}

cairn_loop_thread *cairn_world_loop_actor(cairn_world_loop *loop)
{
    return loop->actor;
}

bool cairn_world_loop_start(cairn_world_loop *loop, cairn_error *error)
{
    cairn_server_context *server = loop->server;
    cairn_publish_start(server);
    loop->ticker = cairn_ticker_start(server->settings.tick_rate, server->settings.max_dt,
                                      cairn_monotonic_seconds());
    server->stats.last_due = cairn_ticker_last_due(&loop->ticker);
    arm_timer(loop);
    return cairn_loop_thread_start(loop->actor, error);
}

void cairn_world_loop_destroy(cairn_world_loop *loop)
{
    if (loop) {
        cairn_loop_thread_destroy(loop->actor);
        cairn_dispatcher_free(&loop->dispatcher);
        free(loop);
    }
}
