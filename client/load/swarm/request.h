/* A command's `request` number says what it was for and when it was sent. The reply brings that
 * back, so a client keeps no table of the commands that it has in flight. */
#pragma once

#include <stdint.h>

typedef enum cairn_load_purpose {
    CAIRN_LOAD_FOR_PROBE,
    CAIRN_LOAD_FOR_COMMANDER,
    CAIRN_LOAD_PURPOSE_COUNT,
} cairn_load_purpose;

static inline uint64_t cairn_load_request(cairn_load_purpose purpose, double now)
{
    return (uint64_t)(now * 1e6) * CAIRN_LOAD_PURPOSE_COUNT + purpose;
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
