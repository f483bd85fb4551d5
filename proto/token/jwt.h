/* JSON Web Tokens (RFC 7519) in compact form, signed with HMAC-SHA256. No message quotes one. */
#pragma once

#include "common/containers/buffer.h"
#include "common/os/token.h"
#include "proto/value/value.h"

enum {
    CAIRN_MIN_KEY_SIZE = 32 /* bytes: RFC 7518, section 3.2 */
};

struct json_t;

/* That the key, which was read from `path`, is long enough. */
bool cairn_jwt_check_key(const cairn_token *key, const char *path, cairn_error *error);

/* Appends the token as text. Check the buffer's `failed`. */
void cairn_jwt_sign(cairn_buffer *out, const cairn_token *key, const struct json_t *claims);

/* The claims, as a JSON object that the caller releases. NULL, with `forbidden`, unless `key`
 * signed the token. Nothing in it is parsed before that is known. */
struct json_t *cairn_jwt_verify(cairn_text token, const cairn_token *key, cairn_error *error);
