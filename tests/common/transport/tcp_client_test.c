#include "common/transport/tcp_client.h"
#include "tests/support/full_listener.h"
#include "tests/support/wait.h"

#include <criterion/criterion.h>

static void dial(cairn_tcp_client *client, const cairn_full_listener *listener, bool redials)
{
    cairn_address address;
    cairn_error error;
    cr_assert(cairn_address_parse(listener->address, &address, &error));
    cr_assert(cairn_tcp_client_open(client, &address, redials, &error));
    cr_assert(cairn_tcp_client_advance(client, 0, &error));
    cr_assert(cairn_tcp_client_advance(client, 1.9, &error));
    cr_assert(client->phase == CAIRN_TCP_CLIENT_CONNECTING && client->generation == 1);
}

Test(tcp_client, an_unanswered_connect_fails_after_two_seconds)
{
    const cairn_full_listener listener = cairn_full_listener_open();
    cairn_tcp_client client = {0};
    cairn_error error;
    dial(&client, &listener, false);
    cr_assert_not(cairn_tcp_client_advance(&client, 2, &error));
    cr_assert(strstr(error.message, "timed out"), "%s", error.message);
    cairn_tcp_client_close(&client);
    cairn_full_listener_close(&listener);
}

Test(tcp_client, one_that_redials_does_so_every_two_seconds)
{
    const cairn_full_listener listener = cairn_full_listener_open();
    cairn_tcp_client client = {0};
    cairn_error error;
    dial(&client, &listener, true);
    for (int now = 2; now <= 24; now += 2) {
        const uint64_t before = client.generation;
        cr_assert(cairn_tcp_client_advance(&client, now, &error));
        cr_assert_neq(client.generation, before);
    }
    cairn_full_listener_admit(&listener);
    CAIRN_AWAIT(cairn_tcp_client_advance(&client, 26, &error) &&
                client.phase == CAIRN_TCP_CLIENT_OPEN);
    cairn_tcp_client_close(&client);
    cairn_full_listener_close(&listener);
}
