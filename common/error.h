/* Why something failed: a stable code for programs and one line for people. */
#pragma once

#include <stdbool.h>

typedef enum cairn_error_code {
    CAIRN_ERROR_NONE,
    CAIRN_ERROR_BAD_REQUEST,
    CAIRN_ERROR_NOT_FOUND,
    CAIRN_ERROR_NAME_TAKEN,
    CAIRN_ERROR_FORBIDDEN,
    CAIRN_ERROR_LIMIT,
    CAIRN_ERROR_UNSUPPORTED,
    CAIRN_ERROR_STALE,
    CAIRN_ERROR_IO,
    CAIRN_ERROR_NO_MEMORY,
    CAIRN_ERROR_KICKED, /* these two end a connection for good */
    CAIRN_ERROR_REPLACED,
    CAIRN_ERROR_UNAVAILABLE, /* the world exists, but cannot be joined just now */
    CAIRN_ERROR_CODE_COUNT,
} cairn_error_code;

enum {
    CAIRN_ERROR_MESSAGE_SIZE = 512
};

typedef struct cairn_error {
    cairn_error_code code;
    char message[CAIRN_ERROR_MESSAGE_SIZE]; /* one line; a long one is cut between characters */
} cairn_error;

#define CAIRN_PRINTF(format_index, first_index)                                                    \
    __attribute__((format(printf, format_index, first_index)))

void cairn_error_set(cairn_error *error, cairn_error_code code, const char *format, ...)
    CAIRN_PRINTF(3, 4);

/* Puts text, such as the place of the fault, in front of the message. */
void cairn_error_prefix(cairn_error *error, const char *format, ...) CAIRN_PRINTF(2, 3);

/* Sets the error and is false, for `return cairn_fail(...)`. A macro, so analysers see that. */
#define cairn_fail(error, code, ...) (cairn_error_set(error, code, __VA_ARGS__), false)

/* The code's name on the wire, such as "bad_request". */
const char *cairn_error_code_name(cairn_error_code code);
