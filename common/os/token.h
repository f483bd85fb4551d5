/* Access tokens. No error message ever holds any part of one. */
#pragma once

#include "common/error.h"

#include <stddef.h>

enum {
    CAIRN_MAX_TOKEN_SIZE = 1024 /* bytes; far more than any key needs */
};

/* A zeroed one is "no token". */
typedef struct cairn_token {
    char text[CAIRN_MAX_TOKEN_SIZE + 1]; /* UTF-8, padded with NULs */
    size_t size;
} cairn_token;

/* Ignores a BOM and the white space around the token. An empty token is an error, since it would
 * leave open a server that was meant to be closed. */
bool cairn_token_read(const char *path, cairn_token *token, cairn_error *error);

/* Reads `path` again, unless it is NULL, or a pipe or a device: those give their token only once,
 * and reading could block. `token` changes only if a new one was read. */
bool cairn_token_reload(const char *path, cairn_token *token, cairn_error *error);

/* The token in `path` if that is not NULL, or else the one in the variable, or else none. */
bool cairn_token_from(const char *path, const char *variable, cairn_token *token,
                      cairn_error *error);

/* What a client presents: the same, with the variable CAIRN_TOKEN. */
bool cairn_token_for_client(const char *path, cairn_token *token, cairn_error *error);

/* The time taken does not depend on the token. "No token" matches nothing. */
bool cairn_token_matches(const cairn_token *token, const char *offered, size_t size);
