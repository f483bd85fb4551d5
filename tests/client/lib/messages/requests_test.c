/* Commands and their replies. What the server makes of each typed call is in tests/e2e/client. */
#include "tests/client/lib/model/checks.h"
#include "tests/client/lib/model/mock.h"

static void answer(cairn_mock *mock, uint64_t request, const char *result)
{
    cairn_mock_send(mock, "{'type': 'reply', 'request': %d, 'ok': true, 'tick': 9, 'result': %s}",
                    (int)request, result);
}

static void refuse(cairn_mock *mock, uint64_t request, const char *code)
{
    cairn_mock_send(mock,
                    "{'type': 'reply', 'request': %d, 'ok': false, 'tick': 9,"
                    " 'error': {'code': '%s', 'message': 'no such thing'}}",
                    (int)request, code);
}

Test(requests, a_command_may_precede_the_welcome)
{
    cairn_mock mock;
    cairn_mock_open(&mock, (cairn_client_options){0});
    uint64_t request = 0;
    cr_assert_eq(cairn_client_remove(mock.client, 4, &request), CAIRN_CLIENT_OK);
    cairn_mock_accept(&mock);
    cairn_assert_has(cairn_mock_expect(&mock, "command"), "'op': 'remove', 'body': 4");
    cairn_mock_welcome(&mock);
    cr_assert_null(cairn_client_wait_reply(mock.client, request, 0));
    answer(&mock, request, "{}");
    const cairn_client_reply *reply = cairn_client_next_reply(mock.client);
    cr_assert(reply->request == request && reply->tick == 9 && reply->code == CAIRN_CLIENT_OK);
    cr_assert(!reply->ids && !reply->motion && !reply->hit && !reply->status);
    cr_assert_null(cairn_client_next_reply(mock.client));
    cairn_mock_close(&mock);
}

Test(requests, waiting_for_one_reply_leaves_the_others)
{
    cairn_mock mock;
    cairn_mock_open_welcomed(&mock, (cairn_client_options){0});
    uint64_t requests[3];
    for (int i = 0; i < 3; i++) {
        cairn_client_pause(mock.client, &requests[i]);
        answer(&mock, requests[i], "{}");
    }
    cr_assert_eq(cairn_client_wait_reply(mock.client, requests[1], 60)->request, requests[1]);
    cr_assert_null(cairn_client_wait_reply(mock.client, requests[1], 60), "it was taken");
    cr_assert_eq(cairn_client_next_reply(mock.client)->request, requests[0]);
    cr_assert_eq(cairn_client_next_reply(mock.client)->request, requests[2]);
    cairn_mock_close(&mock);
}

Test(requests, a_command_that_asks_for_no_reply_gets_only_a_refusal)
{
    cairn_mock mock;
    cairn_mock_open_welcomed(&mock, (cairn_client_options){0});
    for (int i = 0; i < 3; i++) {
        cairn_client_wake(mock.client, 1, NULL);
    }
    answer(&mock, 1, "{}");
    refuse(&mock, 2, "not_found");
    refuse(&mock, 3, "a_later_code");
    const cairn_client_reply *reply = cairn_client_next_reply(mock.client);
    cr_assert_eq(reply->code, CAIRN_CLIENT_NOT_FOUND);
    cr_assert_str_eq(reply->message, "no such thing");
    cr_assert_eq(cairn_client_next_reply(mock.client)->code, CAIRN_CLIENT_SERVER_ERROR);
    cr_assert_null(cairn_client_next_reply(mock.client));
    cairn_mock_close(&mock);
}

Test(requests, a_lost_link_answers_every_command_and_repeats_none)
{
    cairn_mock mock;
    cairn_mock_open_welcomed(&mock, (cairn_client_options){0});
    uint64_t request = 0;
    cairn_client_reset(mock.client, &request);
    cairn_mock_hang_up(&mock);
    const cairn_client_reply *reply = cairn_client_wait_reply(mock.client, request, 60);
    cr_assert_eq(reply->code, CAIRN_CLIENT_DISCONNECTED);
    cairn_assert_has(reply->message, "lost the connection");
    cr_assert_eq(cairn_client_resume(mock.client, &request), CAIRN_CLIENT_DISCONNECTED);
    cr_assert_eq(request, 0);

    cairn_mock_accept_retry(&mock);
    cairn_mock_welcome(&mock);
    cairn_client_pause(mock.client, NULL);
    cairn_assert_has(cairn_mock_expect(&mock, "command"), "'op': 'pause'");
    cairn_mock_close(&mock);
}

Test(requests, the_last_accepted_subscription_is_renewed)
{
    cairn_mock mock;
    cairn_mock_open_welcomed(&mock, (cairn_client_options){0});
    cairn_client_subscribe(mock.client, CAIRN_CLIENT_EVENT_SLEEP | CAIRN_CLIENT_EVENT_WAKE, NULL);
    answer(&mock, 1, "{}");
    cairn_client_subscribe(mock.client, CAIRN_CLIENT_EVENT_LEFT_WORLD, NULL);
    refuse(&mock, 2, "limit");
    cairn_mock_hang_up(&mock);
    cr_assert_eq(cairn_client_next_event(mock.client)->type, CAIRN_CLIENT_EVENT_LOST);
    cairn_mock_accept_retry(&mock);
    cairn_mock_welcome(&mock);
    cairn_assert_has(cairn_mock_expect(&mock, "command"), "'events': ['sleep', 'wake']");
    cairn_mock_close(&mock);
}

Test(requests, what_cannot_be_a_command_is_not_sent)
{
    cairn_mock mock;
    cairn_mock_open_welcomed(&mock, (cairn_client_options){0});
    const char *const commands[] = {"[1]", "{'op': 'pause', 'type': 'ack'}", "{'request': 1}"};
    for (size_t i = 0; i < CAIRN_COUNT_OF(commands); i++) {
        cairn_buffer packed = {0};
        cairn_mock_pack(commands[i], &packed);
        cr_assert_eq(
            cairn_client_send(mock.client, (cairn_client_value){packed.data, packed.size}, NULL),
            CAIRN_CLIENT_BAD_REQUEST);
        cairn_buffer_free(&packed);
    }
    cairn_client_new_body body = CAIRN_CLIENT_NEW_BODY_INIT;
    cr_assert_eq(cairn_client_spawn(mock.client, &body, NULL), CAIRN_CLIENT_BAD_REQUEST);
    cairn_client_shape endless = CAIRN_CLIENT_SHAPE_INIT(CAIRN_CLIENT_SHAPE_COMPOUND);
    const cairn_client_child itself = {.shape = &endless};
    endless.children = &itself;
    endless.child_count = 1;
    body.shape = &endless;
    cr_assert_eq(cairn_client_spawn(mock.client, &body, NULL), CAIRN_CLIENT_BAD_REQUEST);
    cr_assert_eq(cairn_client_add_joint(mock.client, NULL, NULL), CAIRN_CLIENT_BAD_REQUEST);
    cr_assert_eq(cairn_client_get_named(mock.client, "\xff", NULL), CAIRN_CLIENT_BAD_REQUEST);

    cairn_client_pause(mock.client, NULL);
    cairn_assert_has(cairn_mock_expect(&mock, "command"), "'request': 1, 'op': 'pause'");
    cairn_mock_close(&mock);
}

Test(requests, json_is_sent_as_a_command_or_refused_with_its_cause)
{
    cairn_mock mock;
    cairn_mock_open_welcomed(&mock, (cairn_client_options){0});
    const char *const bad[][2] = {{"{\"op\": }", "line 1, column"},
                                  {"[1]", "must be an object"},
                                  {"{}", "no \"op\""},
                                  {"{\"op\": \"get\", \"request\": 1}", "leave out"},
                                  {"", "line 1"},
                                  {NULL, "line 1"}};
    for (size_t i = 0; i < CAIRN_COUNT_OF(bad); i++) {
        uint64_t request = 9;
        cr_assert_eq(cairn_client_send_json(mock.client, bad[i][0], &request),
                     CAIRN_CLIENT_BAD_REQUEST);
        cr_assert_eq(request, 0);
        cairn_assert_has(cairn_mock_info(&mock)->json_error, bad[i][1]);
    }
    uint64_t request = 0;
    cr_assert_eq(cairn_client_send_json(
                     mock.client, "{\"op\": \"set\", \"body\": 3, \"friction\": 0.5}", &request),
                 CAIRN_CLIENT_OK);
    cr_assert_eq(request, 1);
    cr_assert_str_empty(cairn_mock_info(&mock)->json_error);
    cairn_assert_has(cairn_mock_expect(&mock, "command"),
                     "'op': 'set', 'body': 3, 'friction': 0.5");
    cairn_mock_close(&mock);
}

Test(requests, a_stamp_is_the_epoch_that_the_caller_saw)
{
    cairn_mock mock;
    cairn_mock_open_welcomed(&mock, (cairn_client_options){0});
    cairn_client_wake(mock.client, 1, NULL);
    cr_assert_null(strstr(cairn_mock_expect(&mock, "command"), "epoch"));
    cairn_client_set_epoch_stamping(mock.client, true);
    cairn_client_wake(mock.client, 1, NULL);
    cairn_assert_has(cairn_mock_expect(&mock, "command"), "'epoch': 1}");

    cairn_mock_send_ball(&mock, 60, 0);
    cairn_client_sample(mock.client);
    cairn_mock_send(&mock, "{'type': 'state', 'seq': 99, 'tick': 0, 'epoch': 2, 'full': true}");
    cairn_client_wake(mock.client, 1, NULL);
    cairn_assert_has(cairn_mock_expect(&mock, "command"), "'epoch': 1}");
    cairn_client_sample(mock.client);
    cairn_client_wake(mock.client, 1, NULL);
    cairn_assert_has(cairn_mock_expect(&mock, "command"), "'epoch': 2}");

    cairn_client_send_json(mock.client, "{\"epoch\": 7, \"op\": \"pause\"}", NULL);
    cairn_assert_has(cairn_mock_expect(&mock, "command"), "'epoch': 7, 'op': 'pause'}");
    cairn_client_subscribe(mock.client, CAIRN_CLIENT_EVENT_ALL, NULL);
    cr_assert_null(strstr(cairn_mock_expect(&mock, "command"), "epoch"));
    refuse(&mock, 1, "stale");
    cr_assert_str_eq(cairn_client_code_name(cairn_client_next_reply(mock.client)->code), "stale");
    cairn_mock_close(&mock);
}
