/* A client on the caller's libuv loop, which nothing polls. */
#include "tests/client/lib/model/checks.h"
#include "tests/client/lib/model/stage.h"

#include <uv.h>

typedef struct host {
    cairn_stage stage; /* first, since it is the client's `user` */
    uv_loop_t loop;
    int notices;
    uint64_t quit_at_tick;
} host;

static void on_news(cairn_client *client, void *user)
{
    host *self = user;
    self->notices++;
    if (self->quit_at_tick > 0 && cairn_client_get_info(client)->tick == self->quit_at_tick) {
        cairn_client_destroy(client);
        self->stage.client = NULL;
    }
}

static cairn_client_options options_of(host *self)
{
    cr_assert_eq(uv_loop_init(&self->loop), 0);
    return (cairn_client_options){.loop = &self->loop, .notify = on_news};
}

static void finish(host *self)
{
    cairn_stage_close(&self->stage);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    cr_assert_eq(uv_loop_close(&self->loop), 0, "a handle was left behind");
}

Test(watcher, the_loop_receives_sends_and_reconnects)
{
    host self = {0};
    cairn_stage_open_welcomed(&self.stage, options_of(&self));
    const int before = self.notices;
    cairn_stage_say_ball(&self.stage, 6, 2);
    cr_assert_eq(self.notices, before + 1);
    cr_assert_eq(cairn_client_sample(self.stage.client)->body_count, 1);

    cairn_stage_hang_up(&self.stage);
    cr_assert_eq(self.notices, before + 2);
    cairn_stage_accept_retry(&self.stage);
    cairn_stage_welcome(&self.stage);
    cairn_client_pause(self.stage.client, NULL);
    cairn_assert_has(cairn_stage_hear(&self.stage, "command"), "'op': 'pause'");
    finish(&self);
}

Test(watcher, the_callback_may_destroy_the_client)
{
    host self = {.quit_at_tick = 6};
    cairn_stage_open_welcomed(&self.stage, options_of(&self));
    cairn_stage_say_ball(&self.stage, 6, 2);
    cr_assert_null(self.stage.client);
    finish(&self);
}

Test(watcher, a_client_that_has_failed_says_so_and_lets_the_loop_end)
{
    host self = {0};
    cairn_client_options options = options_of(&self);
    options.rate = -1;
    cairn_stage_open(&self.stage, options);
    uv_run(&self.loop, UV_RUN_DEFAULT);
    cr_assert_eq(self.notices, 1);
    cr_assert_eq(cairn_stage_info(&self.stage)->state, CAIRN_CLIENT_FAILED);
    finish(&self);
}
