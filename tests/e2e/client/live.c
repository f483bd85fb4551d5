#include "tests/e2e/client/live.h"

const char CAIRN_LIVE_FLOOR[] =
    "{\"bodies\": [{\"name\": \"floor\", \"type\": \"static\", \"position\": [0, -1, 0],"
    " \"shape\": {\"type\": \"box\", \"size\": [400, 2, 400]}}]}";

const char CAIRN_LIVE_WALKER[] =
    "{\"world\": {\"gravity\": [0, 0, 0]}, \"bodies\": [{\"name\": \"walker\","
    " \"velocity\": [1, 0, 0], \"shape\": {\"type\": \"sphere\", \"radius\": 0.5}}]}";

void cairn_live_start(cairn_live *live, const char *scene)
{
    *live = (cairn_live){0};
    live->scene = cairn_scratch_text(&live->scratch, "scene.json", scene);
    live->server = cairn_test_start_server(CAIRN_ARGV("cairn-server", live->scene));
    live->client = cairn_live_join(live, (cairn_client_options){0});
}

void cairn_live_stop(cairn_live *live)
{
    cairn_client_destroy(live->client);
    cairn_test_process_free(&live->server);
    cairn_scratch_free(&live->scratch);
}

cairn_client *cairn_live_join(const cairn_live *live, cairn_client_options options)
{
    options.struct_size = sizeof options;
    options.server = live->server.address.text;
    options.timeout = CAIRN_TEST_PATIENCE_SECONDS;
    cairn_client *client = cairn_client_connect(&options);
    const cairn_client_code code = cairn_client_wait_ready(client, CAIRN_TEST_PATIENCE_SECONDS);
    cr_assert_eq(code, CAIRN_CLIENT_OK, "%s", cairn_client_get_info(client)->reason);
    return client;
}

const cairn_client_frame *cairn_live_frame(cairn_client *client)
{
    cairn_client_wait(client, 1 / 60.0);
    return cairn_client_sample(client);
}

const cairn_client_reply *cairn_live_reply(cairn_client *client, const uint64_t *request,
                                           cairn_client_code sent)
{
    cr_assert_eq(sent, CAIRN_CLIENT_OK);
    const cairn_client_reply *reply =
        cairn_client_wait_reply(client, *request, CAIRN_TEST_PATIENCE_SECONDS);
    cr_assert_not_null(reply);
    cr_assert_eq(reply->code, CAIRN_CLIENT_OK, "%s", reply->message);
    return reply;
}
