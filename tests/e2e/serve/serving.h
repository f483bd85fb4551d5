/* What the end-to-end tests of cairn-server and cairn-relay share. */
#pragma once

#include "tests/support/http.h"
#include "tests/support/process.h"
#include "tests/support/wait.h"
#include "tests/support/wire/wire.h"

#define SCENE(name) (CAIRN_SOURCE_DIR "/tests/e2e/serve/scenes/" name ".json")

/* Both listen on free ports of 127.0.0.1, for clients and for HTTP. */
#define START_SERVER(...)                                                                          \
    cairn_test_start_server(CAIRN_ARGV("cairn-server", "--http=127.0.0.1:0", __VA_ARGS__))
#define START_RELAY(...)                                                                           \
    cairn_test_start_server(CAIRN_ARGV("cairn-relay", "--http=127.0.0.1:0", __VA_ARGS__))

enum {
    WALKER = 1, /* its id */
    WALKER_SCENE_BODIES = 101,
    FIELD_SCENE_BODIES = 6001,
};

/* Ends the test unless it exits with 0 on SIGTERM, and then frees it. */
void stop_cleanly(cairn_test_process *process);

double metric_of(const cairn_test_process *process, const char *series);

/* Of cairn_refusals_total. */
double refusals_of(const cairn_test_process *process, const char *reason);

int http_status_of(const cairn_test_process *process, const char *path);

/* One number of the result of `status`. */
double status_of(cairn_wire *wire, const char *key);

/* These read up to the first state that is so, and give it. */
const cairn_changes *follow_to_tick(cairn_wire *wire, uint64_t tick);
const cairn_changes *follow_to_pause(cairn_wire *wire);
const cairn_changes *follow_to_full(cairn_wire *wire);

/* Whether the connection ends with an error message that has this code and contains `part`. */
bool is_dismissed(cairn_wire *wire, const char *code, const char *part);
