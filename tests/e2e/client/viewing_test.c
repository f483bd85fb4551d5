/* What a viewer of a real server sees. How soon it sees it is tested on a simulated clock. */
#include "tests/e2e/client/live.h"

#include <signal.h>

/* Checks a frame of the walker against its true path, and against the frame before. */
static const cairn_client_frame *watch_walker(cairn_client *client, cairn_client_frame *before)
{
    const cairn_client_frame *frame = cairn_live_frame(client);
    CAIRN_ASSERT_NEAR(frame->bodies[0].position.x, frame->time, 0.002);
    if (before->ready && before->epoch == frame->epoch) {
        const double elapsed = frame->wall - before->wall;
        cr_assert_geq(frame->time, before->time);
        cr_assert(frame->cut || frame->time - before->time <= 1.1 * elapsed + 1e-9);
    }
    *before = *frame;
    return frame;
}

Test(viewing, both_encodings_follow_the_true_path)
{
    cairn_live live;
    cairn_live_start(&live, CAIRN_LIVE_WALKER);
    cairn_client *plain = cairn_live_join(&live, (cairn_client_options){.plain = true, .rate = 10});
    cairn_client_frame before[2] = {0};
    CAIRN_AWAIT(fmin(watch_walker(live.client, &before[0])->time,
                     watch_walker(plain, &before[1])->time) > 1);
    cr_assert_leq(cairn_client_get_info(plain)->send_rate, 10);
    CAIRN_AWAIT((cairn_client_poll(plain), cairn_client_get_info(plain)->round_trip > 0));
    cairn_client_destroy(plain);
    cairn_live_stop(&live);
}

Test(viewing, a_stall_is_held_through_and_counted)
{
    cairn_live live;
    cairn_live_start(&live, CAIRN_LIVE_WALKER);
    cairn_client_frame before = {0};
    CAIRN_AWAIT(watch_walker(live.client, &before)->time > 0.3);
    kill(live.server.pid, SIGSTOP);
    CAIRN_AWAIT(watch_walker(live.client, &before)->held &&
                cairn_client_get_info(live.client)->silence > 0.7);
    const double held_at = before.time;
    kill(live.server.pid, SIGCONT);
    CAIRN_AWAIT(watch_walker(live.client, &before)->time > held_at + 0.5);
    const cairn_client_info *info = cairn_client_get_info(live.client);
    cr_assert(info->stalls > 0 && info->dropped_seconds > 0 && info->reconnects == 0);
    cairn_live_stop(&live);
}

Test(viewing, a_restarted_server_is_found_again_and_all_of_it_is_recorded)
{
    cairn_live live;
    cairn_live_start(&live, CAIRN_LIVE_WALKER);
    const char *path = cairn_scratch_path(&live.scratch, "walk.cairn");
    cairn_client *client = cairn_live_join(&live, (cairn_client_options){.record_path = path});
    cairn_client_frame before = {0};
    CAIRN_AWAIT(watch_walker(client, &before)->time > 0.3);
    const uint64_t first_epoch = before.epoch;

    const cairn_address_text address = live.server.address;
    cairn_test_process_free(&live.server);
    live.server =
        cairn_test_start_server(CAIRN_ARGV("cairn-server", live.scene, "--listen", address.text));
    CAIRN_AWAIT(watch_walker(client, &before)->epoch != first_epoch && before.time > 0.3);
    cr_assert_eq(cairn_client_finish_recording(client), CAIRN_CLIENT_OK);
    const cairn_client_info *info = cairn_client_get_info(client);
    cr_assert(info->restarts == 1 && info->reconnects == 1);

    cairn_client *player = cairn_client_open(path, NULL);
    uint64_t states = 0;
    for (const cairn_client_frame *frame; (frame = cairn_client_next_state(player)); states++) {
        CAIRN_ASSERT_NEAR(frame->bodies[0].position.x, frame->time, 0.001);
    }
    cr_assert_eq(states, info->states_received);
    cr_assert_eq(cairn_client_get_info(player)->epoch, info->epoch);
    cairn_client_destroy(player);
    cairn_client_destroy(client);
    cairn_live_stop(&live);
}

Test(viewing, a_token_decides_between_refused_and_view_only)
{
    cairn_live live = {0};
    live.server = cairn_test_start_server(CAIRN_ARGV(
        "cairn-server", cairn_scratch_text(&live.scratch, "scene.json", CAIRN_LIVE_WALKER),
        "--control-token-file", cairn_scratch_text(&live.scratch, "control", "control-0123456789"),
        "--view-token-file", cairn_scratch_text(&live.scratch, "view", "view-0123456789abc")));
    live.client = cairn_live_join(&live, (cairn_client_options){.token = "view-0123456789abc"});
    cr_assert_not(cairn_client_get_info(live.client)->can_command);
    uint64_t request = 0;
    cairn_client_pause(live.client, &request);
    const cairn_client_reply *reply =
        cairn_client_wait_reply(live.client, request, CAIRN_TEST_PATIENCE_SECONDS);
    cr_assert_eq(reply->code, CAIRN_CLIENT_FORBIDDEN);

    const cairn_client_options options = {sizeof options, live.server.address.text, "wrong"};
    cairn_client *stranger = cairn_client_connect(&options);
    cairn_client_wait_ready(stranger, CAIRN_TEST_PATIENCE_SECONDS);
    cairn_assert_state(stranger, CAIRN_CLIENT_REFUSED, CAIRN_CLIENT_FORBIDDEN, "token");
    cairn_client_destroy(stranger);
    cairn_live_stop(&live);
}
