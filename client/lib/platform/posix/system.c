#include "client/lib/platform/system.h"

#include "common/containers/hash.h"

#include <unistd.h>

uint64_t cairn_system_seed(void)
{
    return cairn_hash_word((uint64_t)(cairn_monotonic_seconds() * 1e9), (uint64_t)getpid());
}
