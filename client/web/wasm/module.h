/* What the WebAssembly module exports, which src/module.ts wraps. Options, commands and results
 * cross as msgpack, and frames as doubles. A result lasts until the next call. */
#pragma once

#include "client/lib/instance.h"

#ifdef __wasm__
#define CAIRN_EXPORT(name) __attribute__((export_name(name)))
#else
#define CAIRN_EXPORT(name) /* for the linter and editors */
#endif

typedef struct cairn_web_client {
    cairn_client *client;
    cairn_buffer argument; /* JavaScript writes a call's msgpack here */
    cairn_buffer output;
    cairn_bytes result;
    CAIRN_ARRAY(cairn_id) listed; /* the bodies of the last frame, in order */
} cairn_web_client;

/* These two give NULL if memory ran out, as do those that give bytes. */
CAIRN_EXPORT("create") cairn_web_client *cairn_web_create(void);
CAIRN_EXPORT("reserve") uint8_t *cairn_web_reserve(cairn_web_client *web, size_t size);

/* These take the argument, and give a cairn_client_code. */
CAIRN_EXPORT("connect") cairn_client_code cairn_web_connect(cairn_web_client *web);
CAIRN_EXPORT("setToken") cairn_client_code cairn_web_set_token(cairn_web_client *web);
CAIRN_EXPORT("input") cairn_client_code cairn_web_input(cairn_web_client *web);

/* These take the argument, and give the request's number, or minus a code. */
CAIRN_EXPORT("setFocus") double cairn_web_set_focus(cairn_web_client *web);
CAIRN_EXPORT("send") double cairn_web_send(cairn_web_client *web);

/* Gives the seconds until the next poll. */
CAIRN_EXPORT("poll") double cairn_web_poll(cairn_web_client *web);

/* Changes with the state, the code, each failed attempt and the first whole state. */
CAIRN_EXPORT("statusKey") uint32_t cairn_web_status_key(const cairn_web_client *web);

CAIRN_EXPORT("codeName") const char *cairn_web_code_name(cairn_client_code code);

/* Each gives a map, or no bytes if there is nothing to give. The last takes the argument. */
CAIRN_EXPORT("info") const cairn_bytes *cairn_web_info(cairn_web_client *web);
CAIRN_EXPORT("play") const cairn_bytes *cairn_web_play(cairn_web_client *web);
CAIRN_EXPORT("nextReply") const cairn_bytes *cairn_web_next_reply(cairn_web_client *web);
CAIRN_EXPORT("nextEvent")
const cairn_bytes *cairn_web_next_event(cairn_web_client *web, bool shown);
CAIRN_EXPORT("raycast") const cairn_bytes *cairn_web_raycast(cairn_web_client *web);

/* A header, then a row for each body that changed or took another place in the list. src/frames.ts
 * reads them. */
CAIRN_EXPORT("sample") const cairn_bytes *cairn_web_sample(cairn_web_client *web);

/* Ends a call that wrote to `output`, and empties that for the next. */
static inline const cairn_bytes *cairn_web_result(cairn_web_client *web)
{
    const bool failed = web->output.failed;
    web->result = cairn_buffer_bytes(&web->output);
    cairn_buffer_clear(&web->output);
    return failed ? NULL : &web->result;
}

static inline cairn_client_value cairn_web_argument(const cairn_web_client *web)
{
    return (cairn_client_value){web->argument.data, web->argument.size};
}
