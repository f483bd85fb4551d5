/* A command's `request` number says what it was for and when it was sent. The reply brings that
 * back, so a client keeps no table of the commands that it has in flight. */
#pragma once

#include "client/load/clients/link.h"
#include "common/os/clock.h"

typedef enum cairn_load_purpose {
    CAIRN_LOAD_FOR_PROBE,
    CAIRN_LOAD_FOR_COMMANDER,
    CAIRN_LOAD_FOR_FOCUS,
    CAIRN_LOAD_PURPOSE_COUNT,
} cairn_load_purpose;

static inline void cairn_load_request_send(cairn_load_link *link, cairn_load_purpose purpose,
                                           cairn_bytes command)
{
    const uint64_t microseconds = (uint64_t)(cairn_monotonic_seconds() * 1e6);
    cairn_command_message_write(&link->follower.output,
                                microseconds * CAIRN_LOAD_PURPOSE_COUNT + purpose, command);
    cairn_load_link_flush(link);
}

static inline cairn_load_purpose cairn_load_request_purpose(uint64_t request)
{
    return (cairn_load_purpose)(request % CAIRN_LOAD_PURPOSE_COUNT);
}

static inline double cairn_load_request_sent_at(uint64_t request)
{
    const uint64_t microseconds = request / CAIRN_LOAD_PURPOSE_COUNT;
    return (double)microseconds / 1e6;
}
