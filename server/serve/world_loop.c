#include "server/serve/world_loop.h"

#include "common/os/clock.h"
#include "server/serve/desk.h"
#include "server/serve/keeper.h"
#include "server/serve/publisher.h"
#include "server/serve/wake_log.h"

struct cairn_world_loop {
    cairn_stage *stage;
    cairn_actor *actor;
    uv_timer_t timer;
    cairn_ticker ticker;
    cairn_wake_log wakes;
    cairn_desk desk;
    cairn_keeper keeper;
};

static void step(cairn_world_loop *loop)
{
    cairn_vitals *vitals = &loop->stage->vitals;
    const double began = cairn_monotonic_seconds();
    vitals->last_due = cairn_ticker_last_due(&loop->ticker);
    if (cairn_world_step(loop->stage->world)) {
        cairn_vitals_note_step(vitals, vitals->last_due, began, cairn_monotonic_seconds());
    }
    cairn_publish_all(loop->stage);
}

static void take_due_steps(cairn_world_loop *loop)
{
    cairn_world *world = loop->stage->world;
    const cairn_wake wake = cairn_ticker_wake(&loop->ticker, cairn_monotonic_seconds());
    loop->stage->vitals.dropped_seconds = loop->ticker.dropped;
    cairn_world_take_farthest_move(world); /* that of `step` commands is no wake's */
    while (cairn_ticker_take_step(&loop->ticker, cairn_monotonic_seconds())) {
        step(loop);
    }
    cairn_wake_log_note(&loop->wakes, &loop->ticker, wake, cairn_world_take_farthest_move(world));
}

static void on_timer(uv_timer_t *timer);

static void arm_timer(cairn_world_loop *loop)
{
    loop->stage->vitals.next_due = cairn_ticker_next_due(&loop->ticker);
    uv_update_time(loop->timer.loop); /* or the delay would count from before the steps */
    uv_timer_start(&loop->timer, on_timer,
                   cairn_ticker_delay_ms(&loop->ticker, cairn_monotonic_seconds()), 0);
}

static void serve_commands(void *context)
{
    cairn_world_loop *loop = context;
    cairn_desk_serve(&loop->desk, cairn_ticker_next_due(&loop->ticker));
}

static void on_timer(uv_timer_t *timer)
{
    cairn_world_loop *loop = timer->data;
    take_due_steps(loop);
    if (loop->ticker.steps_this_wake > 0) {
        cairn_desk_begin_tick(&loop->desk);
    }
    serve_commands(loop);
    cairn_keeper_tend(&loop->keeper, timer->loop, loop->stage->vitals.steps + loop->desk.changes,
                      cairn_monotonic_seconds());
    arm_timer(loop);
}

static void receive(void *context, cairn_letter *letter)
{
    const cairn_world_loop *loop = context;
    cairn_request_queue_push(loop->desk.queue, (cairn_request *)letter);
}

static void discard(void *context, cairn_letter *letter)
{
    (void)context;
    free(letter);
}

cairn_world_loop *cairn_world_loop_create(cairn_stage *stage, cairn_error *error)
{
    static const cairn_actor_role role = {
        .name = "cairn-world", .receive = receive, .react = serve_commands, .discard = discard};
    cairn_world_loop *loop = cairn_allocate(1, sizeof *loop);
    if (!(loop->actor = cairn_actor_create(&role, loop, error))) {
        free(loop);
        return NULL;
    }
    loop->stage = stage;
    loop->wakes = (cairn_wake_log){
        .log = stage->log, .vitals = &stage->vitals, .far_move = stage->settings.log_move};
    loop->desk = cairn_desk_open(stage);
    loop->keeper.stage = stage;
    uv_timer_init(cairn_actor_loop(loop->actor), &loop->timer);
    loop->timer.data = loop;
    return loop;
}

cairn_actor *cairn_world_loop_actor(cairn_world_loop *loop)
{
    return loop->actor;
}

bool cairn_world_loop_start(cairn_world_loop *loop, cairn_error *error)
{
    cairn_stage *stage = loop->stage;
    cairn_publish_start(stage);
    loop->ticker = cairn_ticker_start(stage->settings.tick_rate, stage->settings.max_dt,
                                      cairn_monotonic_seconds());
    stage->vitals.last_due = cairn_ticker_last_due(&loop->ticker);
    arm_timer(loop);
    return cairn_actor_start(loop->actor, error);
}

void cairn_world_loop_destroy(cairn_world_loop *loop)
{
    if (loop) {
        cairn_actor_destroy(loop->actor);
        cairn_desk_close(&loop->desk);
        free(loop);
    }
}
