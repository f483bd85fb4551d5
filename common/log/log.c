#include "common/log/log.h"

#include "common/log/queue.h"
#include "common/os/file.h"
#include "common/os/systemd.h"
#include "common/text/text.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <syslog.h>
#include <time.h>

static const char *const LEVEL_NAMES[] = {"debug", "info", "warn", "error", NULL};
static const int SYSLOG_PRIORITIES[] = {LOG_DEBUG, LOG_INFO, LOG_WARNING, LOG_ERR};
static const char *const FORMAT_NAMES[] = {"text", "json", NULL};

const cairn_option CAIRN_LOG_OPTIONS[] = {
    {"log-level", "LEVEL", "The least severe lines to log.", CAIRN_FIELD(cairn_log_settings, level),
     .choices = LEVEL_NAMES},
    {"log-format", "FORMAT", "The form of a log line.", CAIRN_FIELD(cairn_log_settings, format),
     .choices = FORMAT_NAMES},
    {0},
};

struct cairn_log {
    cairn_log_settings settings;
    cairn_log *parent; /* NULL unless it is a child */
    char *prefix;      /* likewise */
    bool is_journal;
    cairn_line_queue *queue; /* NULL unless `never_block` */
    _Atomic uint64_t dropped;

    pthread_mutex_t lock; /* guards what follows */
    cairn_buffer lines;
    uint64_t reported; /* dropped lines that a notice has already counted */
};

cairn_log *cairn_log_create(cairn_log_settings settings, cairn_error *error)
{
    cairn_log *log = malloc(sizeof *log);
    if (log) {
        *log = (cairn_log){.settings = settings,
                           .is_journal = cairn_systemd_is_journal(settings.descriptor),
                           .lock = PTHREAD_MUTEX_INITIALIZER};
        if (!settings.never_block) {
            return log;
        }
        log->queue = cairn_line_queue_create(settings.descriptor, CAIRN_LOG_QUEUE_SIZE);
        if (log->queue) {
            return log;
        }
    }
    free(log);
    cairn_error_set(error, CAIRN_ERROR_NO_MEMORY, "cannot start the log: out of memory or threads");
    return NULL;
}

cairn_log *cairn_log_create_child(cairn_log *parent, const char *prefix)
{
    cairn_log *log = parent ? malloc(sizeof *log) : NULL;
    if (log) {
        *log = (cairn_log){.settings = parent->settings,
                           .parent = parent,
                           .prefix = strdup(prefix),
                           .lock = PTHREAD_MUTEX_INITIALIZER};
    }
    return log;
}

void cairn_log_destroy(cairn_log *log)
{
    if (!log) {
        return;
    }
    if (log->queue) {
        cairn_line_queue_destroy(log->queue);
    }
    pthread_mutex_destroy(&log->lock);
    cairn_buffer_free(&log->lines);
    free(log->prefix);
    free(log);
}

static void append_time(cairn_buffer *out)
{
    struct timespec now;
    struct tm utc;
    clock_gettime(CLOCK_REALTIME, &now);
    gmtime_r(&now.tv_sec, &utc);
    char text[32];
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", &utc);
    cairn_buffer_printf(out, "%s.%03ldZ", text, now.tv_nsec / 1000000);
}

static void append_line(cairn_log *log, cairn_log_level level, const char *message)
{
    cairn_buffer *out = &log->lines;
    if (log->is_journal) {
        cairn_buffer_printf(out, "<%d>", SYSLOG_PRIORITIES[level]);
    }
    if (log->settings.format == CAIRN_LOG_JSON) {
        cairn_buffer_append_text(out, "{\"time\": \"");
        append_time(out);
        cairn_buffer_printf(out, "\", \"level\": \"%s\", \"message\": ", LEVEL_NAMES[level]);
        cairn_text_append_json(out, message, strlen(message));
        cairn_buffer_append_text(out, "}\n");
    } else {
        append_time(out);
        cairn_buffer_printf(out, " %-5s ", LEVEL_NAMES[level]);
        cairn_text_append_printable(out, message, strlen(message));
        cairn_buffer_append_text(out, "\n");
    }
}

static bool deliver(cairn_log *log)
{
    if (log->lines.failed) {
        return false;
    }
    return log->queue ? cairn_line_queue_offer(log->queue, cairn_buffer_bytes(&log->lines))
                      : cairn_write_all(log->settings.descriptor, log->lines.data, log->lines.size);
}

static void emit(cairn_log *log, cairn_log_level level, const char *message)
{
    pthread_mutex_lock(&log->lock);
    cairn_buffer_clear(&log->lines);
    const uint64_t dropped = log->dropped;
    if (dropped > log->reported) {
        char notice[96];
        snprintf(notice, sizeof notice, "%" PRIu64 " log lines were dropped: nothing read them",
                 dropped - log->reported);
        append_line(log, CAIRN_LOG_WARN, notice);
    }
    append_line(log, level, message);
    if (deliver(log)) {
        log->reported = dropped;
    } else {
        log->dropped++;
    }
    pthread_mutex_unlock(&log->lock);
}

CAIRN_PRINTF(4, 0)
static void format_and_emit(cairn_log *log, cairn_log_level level, uint64_t suppressed,
                            const char *format, va_list arguments)
{
    char message[CAIRN_LOG_MESSAGE_SIZE + 64] = ""; /* with room for the endings below */
    snprintf(message, CAIRN_LOG_MESSAGE_SIZE, "%s", log->prefix ? log->prefix : "");
    const size_t start = strlen(message);
    vsnprintf(message + start, sizeof message - start, format, arguments);
    size_t size = strlen(message);
    if (size > CAIRN_LOG_MESSAGE_SIZE) {
        size = cairn_utf8_fit(message, size, CAIRN_LOG_MESSAGE_SIZE);
        size += (size_t)snprintf(message + size, sizeof message - size, "...");
    }
    if (suppressed > 0) {
        snprintf(message + size, sizeof message - size, " (%" PRIu64 " like this were left out)",
                 suppressed);
    }
    emit(log->parent ? log->parent : log, level, message);
}

static bool wants(const cairn_log *log, cairn_log_level level)
{
    return log && level >= log->settings.level;
}

void cairn_log_write(cairn_log *log, cairn_log_level level, const char *format, ...)
{
    if (wants(log, level)) {
        va_list arguments;
        va_start(arguments, format);
        format_and_emit(log, level, 0, format, arguments);
        va_end(arguments);
    }
}

void cairn_log_limited(cairn_log *log, cairn_log_limiter *limiter, double now,
                       cairn_log_level level, const char *format, ...)
{
    if (!wants(log, level)) {
        return;
    }
    if (limiter->empty_at - now > CAIRN_LOG_BURST - 1) {
        limiter->suppressed++;
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    format_and_emit(log, level, limiter->suppressed, format, arguments);
    va_end(arguments);
    *limiter = (cairn_log_limiter){.empty_at = fmax(limiter->empty_at, now) + 1};
}

uint64_t cairn_log_dropped_lines(cairn_log *log)
{
    return log ? log->dropped : 0;
}
