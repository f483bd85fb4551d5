/* What a running process uses, from /proc. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

typedef struct cairn_test_usage {
    uint64_t resident_bytes;
    uint32_t descriptors;
    double cpu_seconds; /* of all its threads, in user and kernel mode */
} cairn_test_usage;

cairn_test_usage cairn_test_usage_of(pid_t pid);
