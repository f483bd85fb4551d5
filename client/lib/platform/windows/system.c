#include "client/lib/platform/system.h"

#include "common/containers/hash.h"

#include <windows.h>

double cairn_monotonic_seconds(void)
{
    LARGE_INTEGER count;
    LARGE_INTEGER frequency;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&frequency);
    return (double)count.QuadPart / (double)frequency.QuadPart;
}

uint64_t cairn_system_seed(void)
{
    return cairn_hash_word((uint64_t)(cairn_monotonic_seconds() * 1e9), GetCurrentProcessId());
}
