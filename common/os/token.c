#include "common/os/token.h"

#include "common/os/file.h"
#include "common/text/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    MAX_FILE_SIZE = 4 * CAIRN_MAX_TOKEN_SIZE /* leaves room for white space */
};

static bool is_space(char byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static bool take(const char *text, size_t size, const char *source, cairn_token *token,
                 cairn_error *error)
{
    const char *end = text + size;
    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0) {
        text += strlen(BYTE_ORDER_MARK);
    }
    while (text < end && is_space(*text)) {
        text++;
    }
    while (text < end && is_space(end[-1])) {
        end--;
    }
    size = (size_t)(end - text);
    if (size == 0) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "%s is empty: it must hold a token",
                          source);
    }
    if (size > CAIRN_MAX_TOKEN_SIZE) {
        return cairn_fail(error, CAIRN_ERROR_LIMIT, "the token in %s is longer than %d bytes",
                          source, CAIRN_MAX_TOKEN_SIZE);
    }
    if (!cairn_utf8_is_valid(text, size) || memchr(text, '\0', size) || memchr(text, '\n', size)) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "the token in %s must be one line of UTF-8 text", source);
    }
    *token = (cairn_token){.size = size};
    memcpy(token->text, text, size);
    return true;
}

bool cairn_token_read(const char *path, cairn_token *token, cairn_error *error)
{
    cairn_buffer file = {0};
    const bool taken = cairn_file_read(path, MAX_FILE_SIZE, &file, error) &&
                       take(cairn_buffer_text(&file), file.size, path, token, error);
    cairn_buffer_free(&file);
    return taken;
}

bool cairn_token_reload(const char *path, cairn_token *token, cairn_error *error)
{
    struct stat status;
    const bool is_stream =
        path && stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
    return !path || is_stream || cairn_token_read(path, token, error);
}

bool cairn_token_from(const char *path, const char *variable, cairn_token *token,
                      cairn_error *error)
{
    if (path) {
        return cairn_token_read(path, token, error);
    }
    *token = (cairn_token){0};
    const char *text = getenv(variable);
    return !text || !*text || take(text, strlen(text), variable, token, error);
}

bool cairn_token_for_client(const char *path, cairn_token *token, cairn_error *error)
{
    return cairn_token_from(path, "CAIRN_TOKEN", token, error);
}

bool cairn_token_matches(const cairn_token *token, const char *offered, size_t size)
{
    if (size == 0 || size > CAIRN_MAX_TOKEN_SIZE) {
        return false;
    }
    /* Volatile, so that the compiler cannot leave the loop at the first difference. */
    volatile size_t difference = token->size ^ size;
    for (size_t i = 0; i < size; i++) {
        difference |= (unsigned char)(token->text[i] ^ offered[i]);
    }
    return difference == 0;
}
