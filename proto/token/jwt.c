#include "proto/token/jwt.h"

#include "common/os/memory.h"

#include <jansson.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <string.h>

#define HEADER "{\"alg\":\"HS256\",\"typ\":\"JWT\"}"

/* OpenSSL has base64. Its URL form differs in two letters, and has no padding (RFC 4648). */
static void swap_letters(uint8_t *text, size_t size, const char from[2], const char to[2])
{
    for (size_t i = 0; i < size; i++) {
        const char letter = (char)text[i];
        text[i] = (uint8_t)(letter == from[0] ? to[0] : letter == from[1] ? to[1] : letter);
    }
}

static void append_base64url(cairn_buffer *out, const void *bytes, size_t size)
{
    if (cairn_buffer_reserve(out, size / 3 * 4 + sizeof "AAA=")) {
        const size_t unpadded = (4 * size + 2) / 3;
        EVP_EncodeBlock(out->data + out->size, bytes, (int)size);
        swap_letters(out->data + out->size, unpadded, "+/", "-_");
        out->size += unpadded;
        out->data[out->size] = '\0';
    }
}

/* NULL unless the text holds a JSON object. */
static json_t *decode_object(cairn_text text)
{
    const size_t padded_size = (text.size + 3) / 4 * 4;
    uint8_t *padded = cairn_allocate(2, padded_size + 1);
    uint8_t *decoded = padded + padded_size;
    memset(padded, '=', padded_size);
    memcpy(padded, text.data, text.size);
    swap_letters(padded, text.size, "-_", "+/");
    json_t *object = EVP_DecodeBlock(decoded, padded, (int)padded_size) > 0
                         ? json_loadb((char *)decoded, text.size * 3 / 4,
                                      JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, NULL)
                         : NULL;
    free(padded);
    if (!json_is_object(object)) {
        json_decref(object);
        return NULL;
    }
    return object;
}

static void append_signature(cairn_buffer *out, const cairn_token *key, cairn_bytes signed_part)
{
    uint8_t digest[EVP_MAX_MD_SIZE];
    unsigned size = 0;
    if (!HMAC(EVP_sha256(), key->text, (int)key->size, signed_part.data, signed_part.size, digest,
              &size)) {
        out->failed = true;
    }
    append_base64url(out, digest, size);
}

bool cairn_jwt_check_key(const cairn_token *key, const char *path, cairn_error *error)
{
    return key->size >= CAIRN_MIN_KEY_SIZE ||
           cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                      "the key in %s has %zu bytes, and HS256 needs at least %d: make one with "
                      "\"head -c 32 /dev/urandom | base64\"",
                      path, key->size, CAIRN_MIN_KEY_SIZE);
}

void cairn_jwt_sign(cairn_buffer *out, const cairn_token *key, const json_t *claims)
{
    char *payload = json_dumps(claims, JSON_COMPACT);
    if (!payload) {
        out->failed = true;
        return;
    }
    const size_t start = out->size;
    append_base64url(out, HEADER, strlen(HEADER));
    cairn_buffer_append_text(out, ".");
    append_base64url(out, payload, strlen(payload));
    cairn_buffer_append_text(out, ".");
    if (!out->failed) {
        append_signature(out, key, (cairn_bytes){out->data + start, out->size - start - 1});
    }
    free(payload);
}

/* Takes the text up to the next dot off the front of `rest`. False if there is no dot. */
static bool take_part(cairn_text *rest, cairn_text *part)
{
    const char *dot = rest->size > 0 ? memchr(rest->data, '.', rest->size) : NULL;
    if (dot) {
        *part = (cairn_text){rest->data, (size_t)(dot - rest->data)};
        *rest = (cairn_text){dot + 1, rest->size - part->size - 1};
    }
    return dot != NULL;
}

static bool is_signed_by(const cairn_token *key, cairn_bytes signed_part, cairn_text signature)
{
    cairn_buffer expected = {0};
    append_signature(&expected, key, signed_part);
    const bool matches = !expected.failed && expected.size == signature.size &&
                         CRYPTO_memcmp(expected.data, signature.data, signature.size) == 0;
    cairn_buffer_free(&expected);
    return matches;
}

/* `crit` lists extensions that a reader must understand, and none is known here. */
static bool is_plain_hs256(cairn_text encoded_header)
{
    json_t *header = decode_object(encoded_header);
    const char *algorithm = json_string_value(json_object_get(header, "alg"));
    const bool is_plain =
        algorithm && strcmp(algorithm, "HS256") == 0 && !json_object_get(header, "crit");
    json_decref(header);
    return is_plain;
}

json_t *cairn_jwt_verify(cairn_text token, const cairn_token *key, cairn_error *error)
{
    cairn_text signature = token;
    cairn_text header;
    cairn_text payload;
    json_t *claims = NULL;
    const char *fault = NULL;
    if (!take_part(&signature, &header) || !take_part(&signature, &payload)) {
        fault = "the token is not one of this server's, nor a JSON Web Token";
    } else if (!is_signed_by(
                   key, (cairn_bytes){(const uint8_t *)token.data, token.size - signature.size - 1},
                   signature)) {
        fault = "the token is not signed with HS256 and this server's key";
    } else if (!is_plain_hs256(header)) {
        fault = "the token's header must have \"alg\": \"HS256\", and no \"crit\"";
    } else if (!(claims = decode_object(payload))) {
        fault = "the token's claims must be a JSON object with no key twice";
    }
    if (fault) {
        cairn_error_set(error, CAIRN_ERROR_FORBIDDEN, "%s", fault);
    }
    return claims;
}
