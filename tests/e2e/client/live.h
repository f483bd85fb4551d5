/* A real cairn-server, and clients of it. */
#pragma once

#include "tests/client/lib/model/checks.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"
#include "tests/support/wait.h"

/* A floor at y = 0, whose id is 1. */
extern const char CAIRN_LIVE_FLOOR[];

/* One body, "walker", that moves at 1 m/s, so that its x is the world's time. */
extern const char CAIRN_LIVE_WALKER[];

typedef struct cairn_live {
    cairn_scratch scratch;
    const char *scene; /* its path */
    cairn_test_process server;
    cairn_client *client; /* ready */
} cairn_live;

void cairn_live_start(cairn_live *live, const char *scene);
void cairn_live_stop(cairn_live *live);

/* Another client, which is ready. Fills in the options' size, server and timeout. */
cairn_client *cairn_live_join(const cairn_live *live, cairn_client_options options);

/* Waits for a frame's time, then samples. */
const cairn_client_frame *cairn_live_frame(cairn_client *client);

/* The reply, which must be a success. */
const cairn_client_reply *cairn_live_reply(cairn_client *client, const uint64_t *request,
                                           cairn_client_code sent);

/* Calls a command with the arguments before its `request`, and gives its successful reply. It needs
 * a variable named `request`. */
#define CAIRN_LIVE_DO(command, ...)                                                                \
    cairn_live_reply(CAIRN_LIVE_FIRST(__VA_ARGS__, 0), &request, command(__VA_ARGS__, &request))
#define CAIRN_LIVE_FIRST(first, ...) first
