/* A client on the caller's libuv loop, which nothing polls. */
#include "tests/client/lib/model/checks.h"
#include "tests/client/lib/model/mock.h"

#include <uv.h>

typedef struct host {
    cairn_mock mock; /* first, since it is the client's `user` */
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
        self->mock.client = NULL;
    }
}

static cairn_client_options options_of(host *self)
{
    cr_assert_eq(uv_loop_init(&self->loop), 0);
    return (cairn_client_options){.loop = &self->loop, .notify = on_news};
}

static void finish(host *self)
{
    cairn_mock_close(&self->mock);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    cr_assert_eq(uv_loop_close(&self->loop), 0, "a handle was left behind");
}

Test(poller, the_loop_receives_sends_and_reconnects)
{
    host self = {0};
    cairn_mock_open_welcomed(&self.mock, options_of(&self));
    const int before = self.notices;
    cairn_mock_send_ball(&self.mock, 6, 2);
    cr_assert_eq(self.notices, before + 1);
    cr_assert_eq(cairn_client_sample(self.mock.client)->body_count, 1);

    cairn_mock_hang_up(&self.mock);
    cr_assert_eq(self.notices, before + 2);
    cairn_mock_accept_retry(&self.mock);
    cairn_mock_welcome(&self.mock);
    cairn_client_pause(self.mock.client, NULL);
    cairn_assert_has(cairn_mock_expect(&self.mock, "command"), "'op': 'pause'");
    finish(&self);
}

Test(poller, the_callback_may_destroy_the_client)
{
    host self = {.quit_at_tick = 6};
    cairn_mock_open_welcomed(&self.mock, options_of(&self));
    cairn_mock_send_ball(&self.mock, 6, 2);
    cr_assert_null(self.mock.client);
    finish(&self);
}

Test(poller, a_client_that_has_failed_says_so_and_lets_the_loop_end)
{
    host self = {0};
    cairn_client_options options = options_of(&self);
    options.rate = -1;
    cairn_mock_open(&self.mock, options);
    uv_run(&self.loop, UV_RUN_DEFAULT);
    cr_assert_eq(self.notices, 1);
    cr_assert_eq(cairn_mock_info(&self.mock)->state, CAIRN_CLIENT_FAILED);
    finish(&self);
}
