#include "common/containers/array.h"
#include "common/os/address.h"

#include <criterion/criterion.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>

Test(address, prints_what_it_read)
{
    const char *const good[] = {"127.0.0.1:0", "world-0.worlds:65535", "[::1]:7447",
                                "[fe80::1%eth0]:1"};
    for (size_t i = 0; i < CAIRN_COUNT_OF(good); i++) {
        cairn_address address;
        cairn_error error;
        cr_assert(cairn_address_parse(good[i], &address, &error), "%s", error.message);
        const cairn_address_text printed = cairn_address_format(&address);
        cr_expect_str_eq(printed.text, good[i]);
    }
}

Test(address, names_what_is_wrong)
{
    char too_long[CAIRN_HOST_SIZE + 3];
    snprintf(too_long, sizeof too_long, "%0*d:1", CAIRN_HOST_SIZE, 0);
    const char *const cases[][2] = {
        {"", "port is missing"},      {"localhost", "port is missing"},
        {"[::1]", "port is missing"}, {":7447", "host is missing"},
        {"::1:7447", "in brackets"},  {"[localhost]:1", "no IPv6"},
        {"a:65536", "0 to 65535"},    {"a:-1", "0 to 65535"},
        {"a:", "0 to 65535"},         {"tcp://a:1", "neither a name"},
        {too_long, "too long"},
    };
    for (size_t i = 0; i < CAIRN_COUNT_OF(cases); i++) {
        cairn_address address = {"kept", 1};
        cairn_error error;
        cr_assert_not(cairn_address_parse(cases[i][0], &address, &error), "%s", cases[i][0]);
        cr_expect(strstr(error.message, cases[i][1]), "%s", error.message);
        cr_expect_str_eq(address.host, "kept");
    }
}

/* Resolving a numeric host sends nothing. */
static bool is_loopback(cairn_address address)
{
    struct addrinfo *endpoints = NULL;
    cairn_error error;
    cr_assert(cairn_address_resolve(&address, &endpoints, &error), "%s", error.message);
    const cairn_address numeric = cairn_address_of(endpoints->ai_addr);
    cr_assert_str_eq(numeric.host, address.host);
    cr_assert_eq(numeric.port, address.port);
    const bool loopback = cairn_address_is_loopback(endpoints->ai_addr);
    freeaddrinfo(endpoints);
    return loopback;
}

Test(address, knows_loopback)
{
    cr_assert(is_loopback((cairn_address){"127.9.9.9", 80}));
    cr_assert(is_loopback((cairn_address){"::1", 80}));
    cr_assert(is_loopback((cairn_address){"::ffff:127.0.0.1", 80}));
    cr_assert_not(is_loopback((cairn_address){"0.0.0.0", 80}));
    cr_assert_not(is_loopback((cairn_address){"::", 80}));
    cr_assert_not(is_loopback((cairn_address){"::ffff:192.0.2.127", 80}));
}
