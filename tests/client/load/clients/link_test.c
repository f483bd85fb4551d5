#include "client/load/clients/link.h"
#include "tests/support/full_listener.h"

#include <criterion/criterion.h>

/* The inode tells two sockets apart even if they share a descriptor or a port. */
static ino_t socket_of(const cairn_load_link *link)
{
    struct stat status;
    cr_assert(link->transport.type && fstat(link->transport.socket, &status) == 0);
    return status.st_ino;
}

Test(link, an_unanswered_connect_is_repeated_every_two_seconds)
{
    const cairn_full_listener listener = cairn_full_listener_open();
    uv_loop_t loop;
    uv_loop_init(&loop);
    struct sockaddr_in address = listener.endpoint;
    const struct addrinfo endpoint = {
        .ai_family = AF_INET, .ai_addrlen = sizeof address, .ai_addr = (struct sockaddr *)&address};
    cairn_load_network network = {&loop, &CAIRN_DEFAULT_ADDRESS, &endpoint, .config.timeout = 60};
    cairn_load_link link;
    cairn_load_link_open(&link, &network, &network.config, NULL, 0);
    for (int now = 1; now <= 8; now++) {
        const ino_t before = socket_of(&link);
        cairn_load_link_tick(&link, now, 0);
        uv_run(&loop, UV_RUN_NOWAIT);
        cr_assert_eq(socket_of(&link) != before, now % 2 == 0, "at %d s", now);
    }
    cairn_load_link_tick(&link, 10, 0);
    cairn_load_link_close(&link);
    uv_run(&loop, UV_RUN_DEFAULT);
    cr_assert(link.state == CAIRN_LOAD_LINK_CLOSED && uv_loop_close(&loop) == 0);
    cairn_full_listener_close(&listener);
}
