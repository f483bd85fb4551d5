/* A log of one line per message, as text or JSON. Any thread may write to it. Whatever a message
 * holds is escaped, so users' text can neither forge a line nor steer a terminal. A NULL log
 * discards everything. In systemd's journal, each line has the priority of its level.
 *
 *     2026-01-05T09:30:00.123Z warn  stall of 1.84 s
 *     {"time": "2026-01-05T09:30:00.123Z", "level": "warn", "message": "stall of 1.84 s"} */
#pragma once

#include "common/error.h"
#include "common/options/options.h"

#include <stdint.h>

typedef enum cairn_log_level {
    CAIRN_LOG_DEBUG,
    CAIRN_LOG_INFO,
    CAIRN_LOG_WARN,
    CAIRN_LOG_ERROR,
} cairn_log_level;

typedef enum cairn_log_format {
    CAIRN_LOG_TEXT,
    CAIRN_LOG_JSON,
} cairn_log_format;

enum {
    CAIRN_LOG_MESSAGE_SIZE = 1024,     /* a longer message is cut */
    CAIRN_LOG_QUEUE_SIZE = 256 * 1024, /* bytes: a few thousand lines */
    CAIRN_LOG_BURST = 10,              /* lines that a limiter lets through at once */
};

typedef struct cairn_log_settings {
    cairn_log_level level; /* the lowest that is written */
    cairn_log_format format;
    int descriptor; /* stays the caller's */
    /* Lines go through a bounded queue to a thread of the log's own, so a blocked pipe never holds
     * up a caller. Lines that do not fit are dropped, counted, and reported later in the log. */
    bool never_block;
} cairn_log_settings;

/* Text on stderr, from "info" up. */
#define CAIRN_LOG_DEFAULTS ((cairn_log_settings){.level = CAIRN_LOG_INFO, .descriptor = 2})

/* --log-level and --log-format, for a cairn_log_settings. */
extern const cairn_option CAIRN_LOG_OPTIONS[];

typedef struct cairn_log cairn_log;

/* NULL on failure. */
cairn_log *cairn_log_create(cairn_log_settings settings, cairn_error *error);

/* A log that writes to `parent`, with `prefix` before each message. NULL if `parent` is, or if
 * memory runs out. Destroy it first. */
cairn_log *cairn_log_create_child(cairn_log *parent, const char *prefix);

/* Waits for queued lines to be written, but for a second at most. */
void cairn_log_destroy(cairn_log *log);

void cairn_log_write(cairn_log *log, cairn_log_level level, const char *format, ...)
    CAIRN_PRINTF(3, 4);

#define cairn_log_debug(log, ...) cairn_log_write(log, CAIRN_LOG_DEBUG, __VA_ARGS__)
#define cairn_log_info(log, ...) cairn_log_write(log, CAIRN_LOG_INFO, __VA_ARGS__)
#define cairn_log_warn(log, ...) cairn_log_write(log, CAIRN_LOG_WARN, __VA_ARGS__)
#define cairn_log_error(log, ...) cairn_log_write(log, CAIRN_LOG_ERROR, __VA_ARGS__)

uint64_t cairn_log_dropped_lines(cairn_log *log);

/* A leaky-bucket rate limit for one kind of line: a burst, and then one a second. A zeroed one is
 * ready. Not thread-safe. */
typedef struct cairn_log_limiter {
    double empty_at; /* when the bucket will have drained; each line adds a second */
    uint64_t suppressed;
} cairn_log_limiter;

/* `now` is in seconds on any monotonic clock. The next line that passes says how many did not. */
void cairn_log_limited(cairn_log *log, cairn_log_limiter *limiter, double now,
                       cairn_log_level level, const char *format, ...) CAIRN_PRINTF(5, 6);
