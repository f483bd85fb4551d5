/* A link to Valkey, on one libuv loop, that calls the operations of directory.lua. It has two
 * connections: one for the calls, and one that hears when this server's inbox has something. It
 * connects again by itself. */
#pragma once

#include "common/containers/array.h"
#include "common/containers/buffer.h"
#include "common/os/address.h"
#include "common/os/token.h"

#include <hiredis/hiredis.h>
#include <uv.h>

typedef struct cairn_valkey_config {
    cairn_address address;
    cairn_token password;
    const char *password_file; /* read again at each attempt; may be NULL */
    const char *id;            /* of this server; borrowed */

    void *context;
    void (*on_news)(void *context); /* the link is up, or the inbox has something */
    /* A link or an attempt has ended. `forbidden` is for a refusal that waiting will not mend. */
    void (*on_loss)(void *context, const cairn_error *cause);
} cairn_valkey_config;

typedef struct cairn_valkey cairn_valkey;

cairn_valkey *cairn_valkey_create(uv_loop_t *loop, const cairn_valkey_config *config);

/* Call it several times a second, with a clock that leaves out the process's own stalls. */
void cairn_valkey_tick(cairn_valkey *valkey, double now);

bool cairn_valkey_is_up(const cairn_valkey *valkey);

/* Ends its calls. Destroy it once the loop has ended. */
void cairn_valkey_close(cairn_valkey *valkey);
void cairn_valkey_destroy(cairn_valkey *valkey);

/* The arguments of one call, which it copies. A zeroed one has none. */
typedef struct cairn_valkey_arguments {
    cairn_buffer bytes;
    CAIRN_ARRAY(size_t) sizes;
} cairn_valkey_arguments;

void cairn_valkey_add_bytes(cairn_valkey_arguments *arguments, cairn_bytes bytes);
void cairn_valkey_add_text(cairn_valkey_arguments *arguments, const char *text);
void cairn_valkey_add_number(cairn_valkey_arguments *arguments, uint64_t number);

/* `reply` is NULL if the link failed, and then the call may or may not have been made. */
typedef void cairn_valkey_callback(void *context, const redisReply *reply);

/* Frees the arguments, which may be NULL. `done` may be NULL too, and is called once: in the order
 * of the calls, or at once if the link is down. */
void cairn_valkey_call(cairn_valkey *valkey, const char *op, cairn_valkey_arguments *arguments,
                       cairn_valkey_callback *done, void *context);

/* A reply's parts. These give nil, 0 or "" for what is missing or of another type. */
const redisReply *cairn_valkey_item(const redisReply *array, size_t index);
const char *cairn_valkey_text(const redisReply *array, size_t index);
