#include "proto/json/encoding.h"

#include <iconv.h>
#include <string.h>

static bool starts_with(cairn_bytes file, const char *prefix, size_t size)
{
    return file.size >= size && memcmp(file.data, prefix, size) == 0;
}

/* iconv's name for it, or NULL for UTF-8. JSON and OBJ begin with an ASCII character, whose zero
 * byte gives the order where there is no BOM. */
static const char *utf16_order(cairn_bytes file)
{
    if (file.size < 2) {
        return NULL;
    }
    if (starts_with(file, "\xff\xfe", 2) || file.data[1] == 0) {
        return "UTF-16LE";
    }
    return starts_with(file, "\xfe\xff", 2) || file.data[0] == 0 ? "UTF-16BE" : NULL;
}

/* `text` must have room for three bytes for every two of `file`. */
static bool append_utf16(cairn_buffer *text, cairn_bytes file, const char *order,
                         cairn_error *error)
{
    iconv_t converter = iconv_open("UTF-8", order);
    if ((intptr_t)converter == -1) {
        return cairn_fail(error, CAIRN_ERROR_UNSUPPORTED,
                          "this system cannot convert %s: save the file as UTF-8", order);
    }
    char *in =
        (char *)(uintptr_t)file.data; /* NOLINT(performance-no-int-to-ptr): iconv lacks the const */
    char *out = (char *)text->data + text->size;
    size_t room = text->capacity - text->size;
    iconv(converter, &in, &file.size, &out, &room);
    iconv_close(converter);
    size_t line = 1;
    for (; text->size < text->capacity - room; text->size++) {
        line += text->data[text->size] == '\n';
    }
    return file.size == 0 ||
           cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "line %zu: %s", line,
                      file.size % 2 != 0 ? "the text begins as UTF-16, but ends in half a character"
                                         : "half of a UTF-16 surrogate pair");
}

/* CR CR LF is what a second conversion to Windows line ends leaves. */
static void unify_line_ends(cairn_buffer *text, size_t start)
{
    if (!memchr(text->data + start, '\r', text->size - start)) {
        return;
    }
    size_t kept = start;
    for (size_t i = start; i < text->size; i++) {
        const uint8_t *next = text->data + i;
        const bool before_feed = next[0] == '\r' && (next[1] == '\n' || /* the NUL stops these */
                                                     (next[1] == '\r' && next[2] == '\n'));
        if (!before_feed) {
            text->data[kept++] = next[0] == '\r' ? '\n' : next[0];
        }
    }
    text->size = kept;
    text->data[kept] = '\0';
}

bool cairn_text_file_decode(cairn_buffer *text, cairn_bytes file, cairn_error *error)
{
    const size_t start = text->size;
    const char *order = utf16_order(file);
    if (starts_with(file, "\0\0", 2) ||
        (file.size >= 4 && file.data[2] == 0 && file.data[3] == 0)) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "this is UTF-32 or no text at all: save it as UTF-8");
    }
    if (!cairn_buffer_reserve(text, (order ? file.size / 2 * 3 : file.size) + 1)) {
        return cairn_fail(error, CAIRN_ERROR_NO_MEMORY, "out of memory");
    }
    if (!order) {
        cairn_buffer_append(text, file.data, file.size);
    } else if (!append_utf16(text, file, order, error)) {
        return false;
    }
    if (starts_with((cairn_bytes){text->data + start, text->size - start}, "\xef\xbb\xbf", 3)) {
        text->size -= 3;
        memmove(text->data + start, text->data + start + 3, text->size - start);
    }
    text->data[text->size] = '\0';
    unify_line_ends(text, start);
    return true;
}
