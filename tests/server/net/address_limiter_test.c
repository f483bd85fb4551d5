#include "server/net/address_limiter.h"

#include <arpa/inet.h>
#include <criterion/criterion.h>

static uint64_t key_of(const char *text)
{
    struct sockaddr_in v4 = {.sin_family = AF_INET};
    struct sockaddr_in6 v6 = {.sin6_family = AF_INET6};
    if (inet_pton(AF_INET, text, &v4.sin_addr) == 1) {
        return cairn_address_key((struct sockaddr *)&v4);
    }
    cr_assert_eq(inet_pton(AF_INET6, text, &v6.sin6_addr), 1);
    return cairn_address_key((struct sockaddr *)&v6);
}

/* Whether a connection that closes at once was admitted. */
static bool visit(cairn_address_limiter *limiter, uint64_t key, double now)
{
    const cairn_admission admission = cairn_address_limiter_admit(limiter, key, now);
    cairn_address_limiter_release(limiter, admission);
    return admission.verdict == CAIRN_ADMITTED;
}

Test(address_limiter, groups_ipv6_by_its_first_64_bits_and_mapped_ipv4_by_address)
{
    cr_assert_eq(key_of("2001:db8:0:1::1"), key_of("2001:db8:0:1:ffff::2"));
    cr_assert_neq(key_of("2001:db8:0:1::1"), key_of("2001:db8:0:2::1"));
    cr_assert_eq(key_of("::ffff:192.0.2.1"), key_of("192.0.2.1"));
    cr_assert_neq(key_of("::ffff:192.0.2.1"), key_of("::ffff:192.0.2.2"));
}

Test(address_limiter, bounds_open_connections_and_lingering_refusals)
{
    cairn_address_limiter *limiter =
        cairn_address_limiter_create((cairn_address_limits){.connections = 1});
    const cairn_admission first = cairn_address_limiter_admit(limiter, 1, 0);
    cr_assert_eq(first.verdict, CAIRN_ADMITTED);
    for (uint32_t i = 0; i <= CAIRN_MAX_LINGERING_REFUSALS; i++) {
        const cairn_admission refused = cairn_address_limiter_admit(limiter, 1, 0);
        cr_assert_eq(refused.verdict, CAIRN_TOO_MANY_CONNECTIONS);
        cr_assert_eq(refused.key != 0, i < CAIRN_MAX_LINGERING_REFUSALS);
    }
    cr_assert(visit(limiter, 2, 0));
    cairn_address_limiter_release(limiter, first);
    cr_assert(visit(limiter, 1, 0));
    cairn_address_limiter_destroy(limiter);
}

Test(address_limiter, allows_a_burst_and_then_the_rate)
{
    cairn_address_limiter *limiter =
        cairn_address_limiter_create((cairn_address_limits){.rate = 4, .burst = 10});
    uint32_t admitted = 0;
    for (uint32_t i = 0; i <= 640; i++) {
        admitted += visit(limiter, 1, 100 + i / 64.0);
    }
    cr_assert_eq(admitted, 10 + 4 * 10);
    cairn_address_limiter_destroy(limiter);
}

Test(address_limiter, keeps_its_memory_bounded_and_gives_it_back)
{
    cairn_address_limiter *limiter =
        cairn_address_limiter_create((cairn_address_limits){.rate = 1, .burst = 1});
    for (uint32_t key = 1; key <= 2 * CAIRN_MAX_IDLE_ADDRESSES; key++) {
        visit(limiter, key, 0);
    }
    cr_assert_eq(cairn_address_limiter_size(limiter), CAIRN_MAX_IDLE_ADDRESSES);
    cr_assert(visit(limiter, 1, 2));
    cr_assert_eq(cairn_address_limiter_size(limiter), 1);
    cairn_address_limiter_destroy(limiter);
}
