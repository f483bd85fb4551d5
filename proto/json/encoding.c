#include "proto/json/encoding.h"

#include <string.h>

typedef enum encoding {
    UTF8,
    UTF16_LITTLE,
    UTF16_BIG,
    UTF32,
} encoding;

enum {
    BYTE_ORDER_MARK = 0xfeff,
    HIGH_SURROGATES = 0xd800,
    LOW_SURROGATES = 0xdc00,
    SURROGATE_BITS = 10,
};

static bool starts_with(cairn_bytes file, const char *prefix, size_t size)
{
    return file.size >= size && memcmp(file.data, prefix, size) == 0;
}

/* Without a BOM it relies on the first character being ASCII, as that of JSON and OBJ is. */
static encoding detect(cairn_bytes file)
{
    if (file.size < 2) {
        return UTF8;
    }
    const bool wide = file.size >= 4 && file.data[2] == 0 && file.data[3] == 0;
    if (wide || starts_with(file, "\0\0", 2)) {
        return UTF32;
    }
    if (starts_with(file, "\xff\xfe", 2) || file.data[1] == 0) {
        return UTF16_LITTLE;
    }
    return starts_with(file, "\xfe\xff", 2) || file.data[0] == 0 ? UTF16_BIG : UTF8;
}

static void append_character(cairn_buffer *text, uint32_t code)
{
    static const uint8_t LEADS[] = {0x00, 0xc0, 0xe0, 0xf0};
    const size_t trailing = (size_t)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    uint8_t bytes[4];
    for (size_t i = trailing; i > 0; i--) {
        bytes[i] = (uint8_t)(0x80 | (code & 0x3f));
        code >>= 6;
    }
    bytes[0] = (uint8_t)(LEADS[trailing] | code);
    cairn_buffer_append(text, bytes, trailing + 1);
}

static uint32_t unit_at(cairn_bytes file, size_t offset, encoding order)
{
    if (offset + 2 > file.size) {
        return 0;
    }
    const size_t high = order == UTF16_LITTLE;
    return (uint32_t)file.data[offset + high] << 8 | file.data[offset + 1 - high];
}

static bool is_among(uint32_t unit, uint32_t surrogates)
{
    return unit >> SURROGATE_BITS == surrogates >> SURROGATE_BITS;
}

static bool append_utf16(cairn_buffer *text, cairn_bytes file, encoding order, cairn_error *error)
{
    if (file.size % 2 != 0) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "the text begins as UTF-16, but ends in half a character");
    }
    size_t line = 1;
    for (size_t at = unit_at(file, 0, order) == BYTE_ORDER_MARK ? 2 : 0; at < file.size; at += 2) {
        uint32_t code = unit_at(file, at, order);
        const uint32_t next = unit_at(file, at + 2, order);
        if (is_among(code, HIGH_SURROGATES) && is_among(next, LOW_SURROGATES)) {
            code = 0x10000 + ((code - HIGH_SURROGATES) << SURROGATE_BITS) + (next - LOW_SURROGATES);
            at += 2;
        } else if (is_among(code, HIGH_SURROGATES) || is_among(code, LOW_SURROGATES)) {
            return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                              "line %zu: half of a UTF-16 surrogate pair", line);
        }
        line += code == '\n';
        append_character(text, code);
    }
    return true;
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
    const encoding found = detect(file);
    if (found == UTF32) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "this is UTF-32 or no text at all: save it as UTF-8");
    }
    if (found != UTF8 && !append_utf16(text, file, found, error)) {
        return false;
    }
    if (found == UTF8 && file.size > 0) {
        const size_t mark = starts_with(file, "\xef\xbb\xbf", 3) ? 3 : 0;
        cairn_buffer_append(text, file.data + mark, file.size - mark);
    }
    if (!cairn_buffer_reserve(text, 1)) {
        return cairn_fail(error, CAIRN_ERROR_NO_MEMORY, "out of memory");
    }
    text->data[text->size] = '\0';
    unify_line_ends(text, start);
    return true;
}
