#include "client/lib/platform/system.h"

#include "client/lib/platform/web/host.h"

double cairn_monotonic_seconds(void)
{
    return cairn_host_now();
}

uint64_t cairn_system_seed(void)
{
    return cairn_host_random();
}
