/* A blocking client of the wire protocol, for tests and benchmarks. It reads and acknowledges only
 * within these calls, so a test that leaves it alone has a client that stopped. Messages are
 * written as JSON. Whatever cannot be done ends the test through cairn_test_abort. */
#pragma once

#include "proto/stream/decoder.h"
#include "proto/stream/frame.h"
#include "tests/support/route.h"

typedef struct cairn_wire {
    int socket;
    cairn_transport transport; /* on that socket */
    bool withholds_acks; /* the caller's to set; otherwise each state is acknowledged as it is read
                          */
    cairn_welcome welcome;

    cairn_message message;     /* the last one read */
    cairn_decoded_state state; /* the last part read */
    cairn_decoder *replica;
    uint64_t states, full_states; /* whole ones, so far */
    uint64_t requests;            /* the number of the last command */

    cairn_frame_reader reader;
    cairn_bytes unread;
    uint8_t input[64 * 1024];
} cairn_wire;

/* Connects to 127.0.0.1 and says nothing. Release with cairn_wire_close, like the next three. */
cairn_wire *cairn_wire_open(uint16_t port);

cairn_wire *cairn_wire_open_by(uint16_t port, cairn_test_route route);

/* Takes a connected socket over. */
cairn_wire *cairn_wire_adopt(int socket);

/* Connects, then greets. */
cairn_wire *cairn_wire_join(uint16_t port, const char *hello_keys);

/* Says hello and reads the welcome. `hello_keys` is NULL, or such as "\"rate\": 5". */
void cairn_wire_greet(cairn_wire *wire, const char *hello_keys);

void cairn_wire_close(cairn_wire *wire);

/* These two ignore a connection that the server has closed. */
void cairn_wire_send_bytes(cairn_wire *wire, const void *bytes, size_t size);
void cairn_wire_send(cairn_wire *wire, const char *json_format, ...) CAIRN_PRINTF(2, 3);

/* What the rest give lasts until the next read. */

/* NULL once the server has closed the connection. A state updates the replica, and must have a
 * higher seq than the last and match its hash. */
const msgpack_object *cairn_wire_next(cairn_wire *wire);

/* Reads up to the next message of that type. */
const msgpack_object *cairn_wire_await(cairn_wire *wire, cairn_message_type type);

/* Reads up to the end of the next state. */
const cairn_changes *cairn_wire_next_state(cairn_wire *wire);

/* Sends a command, such as "{\"op\": \"status\"}", and does not wait. */
void cairn_wire_command(cairn_wire *wire, const char *json_format, ...) CAIRN_PRINTF(2, 3);

/* Sends a command, and gives its whole reply. */
const msgpack_object *cairn_wire_ask(cairn_wire *wire, const char *json_format, ...)
    CAIRN_PRINTF(2, 3);

/* Sends a command that must succeed, and gives its result. */
const msgpack_object *cairn_wire_do(cairn_wire *wire, const char *json_format, ...)
    CAIRN_PRINTF(2, 3);

/* Whether both replicas hold the same bodies, with the same poses and flags. */
bool cairn_wire_replicas_match(const cairn_wire *a, const cairn_wire *b);

/* A path is keys and indices between dots, such as "result.position.1". NULL if it leads nowhere.
 */
const msgpack_object *cairn_wire_find(const msgpack_object *value, const char *path);

/* It must be a number. A boolean gives 0 or 1. */
double cairn_wire_number(const msgpack_object *value, const char *path);

/* Whether it is a string that contains `part`. */
bool cairn_wire_says(const msgpack_object *value, const char *path, const char *part);
