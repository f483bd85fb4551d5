#include "client/lib/status.h"

#include "common/containers/array.h"
#include "common/text/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void cairn_client_health_set(cairn_client_health *health, cairn_client_state state,
                             cairn_client_code code, const char *format, ...)
{
    char raw[2 * CAIRN_ERROR_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);

    cairn_buffer printable = {0};
    cairn_text_append_printable(&printable, raw, strlen(raw));
    health->state = state;
    health->code = code;
    cairn_error_set(&health->reason, CAIRN_ERROR_NONE, "%s",
                    printable.failed ? "out of memory" : cairn_buffer_text(&printable));
    cairn_buffer_free(&printable);
}

const char *cairn_client_code_name(cairn_client_code code)
{
    static const char *const names[] = {
        [CAIRN_CLIENT_OK] = "ok",
        [CAIRN_CLIENT_BAD_REQUEST] = "bad_request",
        [CAIRN_CLIENT_NOT_FOUND] = "not_found",
        [CAIRN_CLIENT_NAME_TAKEN] = "name_taken",
        [CAIRN_CLIENT_FORBIDDEN] = "forbidden",
        [CAIRN_CLIENT_LIMIT] = "limit",
        [CAIRN_CLIENT_UNSUPPORTED] = "unsupported",
        [CAIRN_CLIENT_SERVER_ERROR] = "server_error",
        [CAIRN_CLIENT_UNREACHABLE] = "unreachable",
        [CAIRN_CLIENT_DISCONNECTED] = "disconnected",
        [CAIRN_CLIENT_TIMED_OUT] = "timed_out",
        [CAIRN_CLIENT_BAD_STREAM] = "bad_stream",
        [CAIRN_CLIENT_IO] = "io",
        [CAIRN_CLIENT_NO_MEMORY] = "no_memory",
        [CAIRN_CLIENT_STALE] = "stale",
        [CAIRN_CLIENT_KICKED] = "kicked",
        [CAIRN_CLIENT_REPLACED] = "replaced",
        [CAIRN_CLIENT_UNAVAILABLE] = "unavailable",
    };
    return (size_t)code < CAIRN_COUNT_OF(names) ? names[code] : "unknown";
}

const char *cairn_client_state_name(cairn_client_state state)
{
    static const char *const names[] = {
        [CAIRN_CLIENT_CONNECTING] = "connecting",
        [CAIRN_CLIENT_CONNECTED] = "connected",
        [CAIRN_CLIENT_RECONNECTING] = "reconnecting",
        [CAIRN_CLIENT_REFUSED] = "refused",
        [CAIRN_CLIENT_FAILED] = "failed",
        [CAIRN_CLIENT_PLAYING] = "playing",
    };
    return (size_t)state < CAIRN_COUNT_OF(names) ? names[state] : "unknown";
}

const char *cairn_client_version(void)
{
    return CAIRN_VERSION;
}
