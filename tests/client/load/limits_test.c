#include "client/load/limits.h"

#include <criterion/criterion.h>
#include <string.h>

Test(limits, each_is_named_with_the_way_to_raise_it)
{
    cairn_error error;
    const cairn_load_limits few_descriptors = {.descriptors = 1024, .ports = 28232};
    const uint32_t most = cairn_load_limits_most_clients(few_descriptors);
    cr_assert_eq(most, 1024 - CAIRN_LOAD_SPARE_DESCRIPTORS);
    cr_assert(cairn_load_limits_allow(few_descriptors, most, &error));
    cr_assert_not(cairn_load_limits_allow(few_descriptors, most + 1, &error));
    cr_assert_not_null(strstr(error.message, "ulimit -n 1025"), "%s", error.message);

    const cairn_load_limits few_ports = {.descriptors = 1 << 20, .ports = 28232};
    cr_assert_eq(cairn_load_limits_most_clients(few_ports), 28232);
    cr_assert_not(cairn_load_limits_allow(few_ports, 28233, &error));
    cr_assert_not_null(strstr(error.message, "ip_local_port_range"), "%s", error.message);

    cr_assert_eq(cairn_load_limits_most_clients((cairn_load_limits){8, 28232}), 0);
}
