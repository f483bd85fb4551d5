/* What the WebAssembly module imports from JavaScript, which client/web/src/module.ts provides.
 * Each instance of the module has one client, and so one socket. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __wasm__
#define CAIRN_IMPORT(name) __attribute__((import_module("host"), import_name(name)))
#else
#define CAIRN_IMPORT(name) /* for the linter and editors */
#endif

/* Seconds. */
CAIRN_IMPORT("now") double cairn_host_now(void);

CAIRN_IMPORT("random") uint32_t cairn_host_random(void);

/* Begins to open a WebSocket to HOST:PORT. */
CAIRN_IMPORT("open") void cairn_host_open(const char *address, bool is_tls);

/* Whether it has opened, even if it has closed since. */
CAIRN_IMPORT("hasOpened") bool cairn_host_has_opened(void);

/* Whether it has closed, and all that it brought was read. If so, `cause` gets the reason. */
CAIRN_IMPORT("hasEnded") bool cairn_host_has_ended(char *cause, size_t capacity);

/* The messages that have come, each after its length. Gives the number of bytes. */
CAIRN_IMPORT("read") size_t cairn_host_read(uint8_t *into, size_t capacity);

/* One message. False if the socket holds too much already. */
CAIRN_IMPORT("send") bool cairn_host_send(const uint8_t *payload, size_t size);

CAIRN_IMPORT("close") void cairn_host_close(void);
