/* Servers that share a real Valkey or Redis, and a folder. */
#pragma once

#include "tests/e2e/serve/serving.h"
#include "tests/support/scratch.h"
#include "tests/support/valkey.h"

#include <cairn/client.h>
#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>

#define CREATE "{\"op\": \"create_world\", \"world\": \"%s\", \"scene\": %s}"
#define REMOVE "{\"op\": \"remove_world\", \"world\": \"%s\"}"
#define LIST "{\"op\": \"worlds\"}"
#define SPAWN                                                                                      \
    "{\"op\": \"spawn\", \"body\": {\"name\": \"%s\", \"type\": \"static\", \"position\": [0, "    \
    "50, 0],"                                                                                      \
    "\"shape\": {\"type\": \"sphere\", \"radius\": 1}}}"
#define GET "{\"op\": \"get\", \"body\": \"%s\"}"

/* A floor, and avatars that wait long for their players. */
#define MATCH                                                                                      \
    "{\"bodies\": [{\"type\": \"static\", \"position\": [0, -1, 0],"                               \
    "\"shape\": {\"type\": \"box\", \"size\": [99, 2, 99]}}], \"players\": {\"linger\": 600,"      \
    "\"spawn_points\": [[0, 1, 0]], \"avatar\": {\"character\": {},"                               \
    "\"shape\": {\"type\": \"capsule\", \"radius\": 0.3, \"length\": 1.2}}}}"

typedef struct cairn_test_cluster {
    cairn_scratch scratch;
    cairn_test_valkey valkey;
    const char *state_dir;
} cairn_test_cluster;

/* Starts the Valkey of a zeroed one. */
void open_cluster(cairn_test_cluster *cluster);
void close_cluster(cairn_test_cluster *cluster);

#define MEMBER_ARGV(cluster, ...)                                                                  \
    CAIRN_ARGV("cairn-server", SCENE("walker"), "--http=127.0.0.1:0", "--cluster",                 \
               (cluster).valkey.url, "--state-dir", (cluster).state_dir, __VA_ARGS__)
#define START_MEMBER_WITH(cluster, ...) cairn_test_start_server(MEMBER_ARGV(cluster, __VA_ARGS__))
#define START_MEMBER(cluster) START_MEMBER_WITH(cluster, "--threads=1")

/* With the scene MATCH. */
void create_match(const cairn_test_process *server, const char *world);

/* "welcome", or the error's code, and after "moved" a space and the server. */
typedef struct cairn_test_greeting {
    char text[128];
} cairn_test_greeting;

cairn_test_greeting greet(const cairn_test_process *server, const char *world);

bool answers(const cairn_test_process *server, const char *world, const char *code);
bool redirects(const cairn_test_process *from, const char *world, const cairn_test_process *to);

/* Waits until the server has the world. */
cairn_wire *join_world(const cairn_test_process *server, const char *world);

/* Waits until the server knows of so many, itself included. */
void await_members(const cairn_test_process *server, uint32_t count);

/* It is ready. */
cairn_client *connect_player(const cairn_test_process *server, const char *world, const char *name);

/* Waits until it is connected again, for the first time. */
void await_return(cairn_client *player);
