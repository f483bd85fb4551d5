#include "common/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Drops the last character of a message that was cut, since it may have lost its final bytes. */
static void drop_last_character(char *message)
{
    size_t length = strlen(message);
    while (length > 0 && ((unsigned char)message[length - 1] & 0xc0) == 0x80) {
        length--;
    }
    message[length > 0 ? length - 1 : 0] = '\0';
}

void cairn_error_set(cairn_error *error, cairn_error_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    if (length >= CAIRN_ERROR_MESSAGE_SIZE) {
        drop_last_character(error->message);
    }
    error->code = code;
}

void cairn_error_prefix(cairn_error *error, const char *format, ...)
{
    const cairn_error cause = *error;
    char prefix[CAIRN_ERROR_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(prefix, sizeof prefix, format, arguments);
    va_end(arguments);
    if (length >= CAIRN_ERROR_MESSAGE_SIZE) {
        drop_last_character(prefix);
    }
    cairn_error_set(error, cause.code, "%s%s", prefix, cause.message);
}

const char *cairn_error_code_name(cairn_error_code code)
{
    static const char *const names[] = {
        [CAIRN_ERROR_NONE] = "none",
        [CAIRN_ERROR_BAD_REQUEST] = "bad_request",
        [CAIRN_ERROR_NOT_FOUND] = "not_found",
        [CAIRN_ERROR_NAME_TAKEN] = "name_taken",
        [CAIRN_ERROR_FORBIDDEN] = "forbidden",
        [CAIRN_ERROR_LIMIT] = "limit",
        [CAIRN_ERROR_UNSUPPORTED] = "unsupported",
        [CAIRN_ERROR_STALE] = "stale",
        [CAIRN_ERROR_IO] = "io",
        [CAIRN_ERROR_NO_MEMORY] = "no_memory",
        [CAIRN_ERROR_KICKED] = "kicked",
        [CAIRN_ERROR_REPLACED] = "replaced",
        [CAIRN_ERROR_UNAVAILABLE] = "unavailable",
    };
    return names[code];
}
