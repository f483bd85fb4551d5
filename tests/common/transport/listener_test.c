#include "common/transport/listener.h"

#include "tests/support/http.h"

#include <criterion/criterion.h>
#include <string.h>
#include <unistd.h>

Test(listener, gives_the_real_port_of_a_host_name)
{
    cairn_listener listener;
    cairn_error error;
    cr_assert(cairn_listener_open(&listener, &(cairn_address){"localhost", 0}, &error));
    cr_assert(listener.is_loopback);
    cr_assert_neq(listener.address.port, 0);
    close(cairn_test_connect(listener.address.port));
    cairn_listener_close(&listener);
}

Test(listener, takes_ipv6)
{
    cairn_listener listener;
    cairn_error error;
    if (!cairn_listener_open(&listener, &(cairn_address){"::1", 0}, &error)) {
        cr_assert_not_null(strstr(error.message, "[::1]:0"));
        cr_skip_test("this machine has no IPv6");
    }
    cr_assert(listener.is_loopback);
    cr_assert_str_eq(listener.address.host, "::1");
    cairn_listener_close(&listener);
}

Test(listener, says_that_a_port_is_taken)
{
    cairn_listener first, second;
    cairn_error error;
    cr_assert(cairn_listener_open(&first, &(cairn_address){"127.0.0.1", 0}, &error));
    cr_assert_not(cairn_listener_open(&second, &first.address, &error));
    cr_assert_not_null(strstr(error.message, "already in use"));
    cr_assert_not_null(strstr(error.message, cairn_address_format(&first.address).text));
    cr_assert_eq(second.socket_count, 0);
    cairn_listener_close(&first);
}
