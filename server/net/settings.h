/* The flags that cairn-server and cairn-relay share. docs/server.md gives the reasons. */
#pragma once

#include "common/options/options.h"
#include "server/net/address_limiter.h"

enum {
    CAIRN_DEFAULT_MAX_CLIENTS = 50000,
    CAIRN_MAX_IO_THREADS = 64,
};

typedef struct cairn_service_settings {
    cairn_address listen;
    cairn_address http; /* its host is empty for none */
    const char *view_token_file;
    const char *token_key_file;
    bool guests;
    const char *tls_cert, *tls_key; /* both or neither */
    cairn_option_list allowed_origins;
    uint32_t io_threads;
    double focus_margin; /* metres */

    uint32_t max_clients; /* 0 for the default */
    cairn_address_limits per_address;
    bool limit_loopback;
    uint64_t max_message_size;
    uint32_t max_message_depth;
    uint32_t max_pending_commands;
    uint64_t max_queue_size;
    uint64_t max_buffered;
    double hello_timeout; /* seconds, like the next two */
    double client_timeout;
    double ack_window;
} cairn_service_settings;

cairn_service_settings cairn_service_default_settings(void);

/* NULL, or what is wrong with the flags taken together. */
const char *cairn_service_settings_fault(const cairn_service_settings *settings);

/* Half of the processors that this process may use, from 1 to 8: the world and its viewers each
 * get their share. */
uint32_t cairn_default_thread_count(void);

/* Both are for a cairn_service_settings. */
extern const cairn_option CAIRN_SERVICE_OPTIONS[];
extern const cairn_option CAIRN_SERVICE_LIMIT_OPTIONS[];
