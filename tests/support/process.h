/* Real processes, for tests and benchmarks. A child dies with the thread that started it. What it
 * prints is kept in memory files, so it never blocks. These helpers do not need Criterion: what
 * cannot be done ends the test through cairn_test_abort, with the child's stderr. */
#pragma once

#include "common/containers/buffer.h"
#include "common/os/address.h"

#include <sys/types.h>

/* The first word is a program of this build, such as "cairn-sim", or one on PATH, or a path. */
#define CAIRN_ARGV(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct cairn_test_launch {
    const char *const *argv;
    /* "NAME=value" sets and "NAME" unsets. CAIRN_SERVER, CAIRN_TOKEN and NOTIFY_SOCKET are never
     * inherited. */
    const char *const *environment;
    const char *directory; /* NULL: the test's own */
    const char *input;     /* NULL: none */
    int out, err;          /* descriptors to print to; zero: captured */
} cairn_test_launch;

typedef struct cairn_test_process {
    pid_t pid;
    bool ended;
    int status; /* once ended: the exit status, or 128 + the signal */
    /* What it had printed by the last call that took this process. Never NULL. */
    const char *out, *err;
    /* Set by cairn_test_await_listening. */
    cairn_address_text address, http;
    uint16_t port, http_port;

    struct cairn_test_capture {
        int descriptor;
        cairn_buffer text;
    } captures[2];
} cairn_test_process;

/* Release every process with cairn_test_process_free. */
cairn_test_process cairn_test_start(const char *const argv[]);
cairn_test_process cairn_test_start_with(cairn_test_launch launch);

/* Starts it and waits for its end. */
cairn_test_process cairn_test_run(const char *const argv[]);
cairn_test_process cairn_test_run_with(cairn_test_launch launch);

/* Starts cairn-server or cairn-relay on 127.0.0.1:0, unless argv has a --listen, and waits until
 * it listens. */
cairn_test_process cairn_test_start_server(const char *const argv[]);
void cairn_test_await_listening(cairn_test_process *process);

/* Brings `out`, `err` and `ended` up to date. True while it runs. */
bool cairn_test_poll(cairn_test_process *process);

/* Waits for the text to appear in `out` or `err`. False if it ends or time runs out first. */
bool cairn_test_await_output(cairn_test_process *process, const char *text);

/* Both return the status. The second sends SIGTERM first. */
int cairn_test_wait(cairn_test_process *process);
int cairn_test_stop(cairn_test_process *process);

/* Stops the process for that long, as a stall would. */
void cairn_test_freeze(const cairn_test_process *process, double seconds);

/* Kills it if it still runs. Ends the test if a sanitizer reported a fault in it. */
void cairn_test_process_free(cairn_test_process *process);
