/* A real Valkey or Redis on a free port of 127.0.0.1, which keeps nothing on disk. */
#pragma once

#include "tests/support/process.h"

typedef struct cairn_test_valkey {
    cairn_test_process process;
    uint16_t port;
    const char *password; /* the caller's to set; may be NULL */
    char url[sizeof "redis://127.0.0.1:65535"];
} cairn_test_valkey;

/* Waits until it answers. One that was killed starts again on the same port, empty. */
void cairn_test_valkey_start(cairn_test_valkey *valkey);

void cairn_test_valkey_kill(cairn_test_valkey *valkey);
