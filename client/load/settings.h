/* What the user asked cairn-load for. */
#pragma once

#include "client/cli/target.h"
#include "common/containers/buffer.h"
#include "common/transport/tls.h"
#include "proto/stream/message.h"

/* Stands for a flag that was not given, where zero has a meaning. */
#define CAIRN_LOAD_UNSET (-1.0)

/* Percentages of the clients. The first three add up to 100 at most. */
typedef struct cairn_load_shares {
    double slow, stopped, reconnecting;
    double verifying; /* of any role; may be CAIRN_LOAD_UNSET */
} cairn_load_shares;

/* Each may be CAIRN_LOAD_UNSET. Times are 99th percentiles. */
typedef struct cairn_load_thresholds {
    double age_ms, gap_ms, join_ms, command_ms, lateness_ms;
    double delivered_percent, speed_percent;
    double input_ms;
} cairn_load_thresholds;

typedef struct cairn_load_settings {
    cairn_target target;
    uint32_t clients; /* with `find_max`, the most to try */
    double seconds;
    double rate; /* 0: the server's send rate */
    double ramp; /* connections a second; 0: all at once */
    double timeout;
    cairn_encoding encoding;
    double radius;       /* of each client's focus, in metres; 0 for none */
    double wander_speed; /* m/s */
    uint64_t budget;     /* bytes a second; 0 for none */

    uint32_t worlds;   /* 0: the target's one */
    const char *scene; /* from which to make them; NULL if they exist */

    cairn_load_shares shares;
    double slow_rate;       /* states a second that a slow client reads; 0: a third of its rate */
    double reconnect_every; /* seconds, on average */

    uint32_t players;
    const char *key_file; /* that signs the players' tokens, or NULL */

    uint32_t commanders;
    double command_rate;
    const char *command_json; /* NULL: each commander moves a marker of its own */

    cairn_load_thresholds thresholds;
    bool find_max;
    bool json;
    bool quiet;

    /* Derived from the above. */
    cairn_token token, key;
    cairn_tls_context *tls; /* NULL for no TLS */
    cairn_buffer command;   /* `command_json` as msgpack */
} cairn_load_settings;
