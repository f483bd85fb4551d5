/* A small live world, and the JSON that programs print about it. */
#pragma once

#include "proto/json/json.h"
#include "proto/value/value.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"
#include "tests/support/wait.h"

/* There is no gravity. "walker" (id 1) moves at 1 m/s, so its x is the world's time. "crate" (id 2)
 * is asleep at [0, 10, 0]. */
typedef struct cairn_test_world {
    cairn_scratch scratch;
    const char *scene;
    cairn_test_process server;
} cairn_test_world;

/* `flags` are the server's, and may be NULL. */
cairn_test_world cairn_test_world_start(const char *const flags[]);

/* The same for a world of one body, "ground", where the first avatar stands at [0, 0.9, 0]. */
cairn_test_world cairn_test_arena_start(const char *const flags[]);

void cairn_test_world_free(cairn_test_world *world);

/* A program's words, with --server added. */
#define CAIRN_ARGV_AT(world, ...) CAIRN_ARGV(__VA_ARGS__, "--server", (world)->server.address.text)

/* Parses the first line of the text, and ends the test if that is not JSON. */
cairn_json cairn_test_json_line(const char *text);

/* The value at a path such as "bodies.0.name", or NULL. */
const msgpack_object *cairn_test_json_at(const cairn_json *json, const char *path);

/* A number, or a truth value as 0 or 1. Ends the test if there is neither. */
double cairn_test_json_number(const cairn_json *json, const char *path);

/* Runs a program, which must succeed, and reads one number from its first line. */
double cairn_test_ask(const char *const argv[], const char *path);

/* A figure of `status`. */
double cairn_test_status(const cairn_test_world *world, const char *key);

uint32_t cairn_test_count_lines(const char *text);

/* Both wait for the program's end, and free it. The first wants status 0 and the words on stdout.
 * The second wants that status, and one line on stderr with the words in it. */
void cairn_test_expect_output(cairn_test_process process, const char *words);
void cairn_test_expect_failure(cairn_test_process process, int status, const char *words);

/* A pseudo-terminal. Give a program `device` to print to. */
typedef struct cairn_test_terminal {
    int device, screen;
    cairn_buffer shown;
} cairn_test_terminal;

cairn_test_terminal cairn_test_terminal_open(void);
void cairn_test_terminal_close(cairn_test_terminal *terminal);

/* Whether these bytes have been printed to it so far. Never blocks. */
bool cairn_test_terminal_has_shown(cairn_test_terminal *terminal, const char *text);
