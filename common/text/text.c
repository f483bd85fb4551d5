#include "common/text/text.h"

#include <string.h>

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

typedef struct character {
    uint32_t code;
    uint8_t size;
    bool valid; /* if not, `code` is the one bad byte */
} character;

static bool is_continuation(char byte)
{
    return ((uint8_t)byte & 0xc0) == 0x80;
}

static character decode(const char *text, size_t available)
{
    static const uint32_t LEAST_OF_SIZE[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t lead = (uint8_t)text[0];
    const character lone_byte = {lead, 1, lead < 0x80};
    const uint8_t size = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (lead < 0xc0 || lead >= 0xf8 || size > available) {
        return lone_byte;
    }
    uint32_t code = lead & (0x7fU >> size);
    for (uint8_t i = 1; i < size; i++) {
        if (!is_continuation(text[i])) {
            return lone_byte;
        }
        code = code << 6 | ((uint8_t)text[i] & 0x3fU);
    }
    const bool surrogate = code >= 0xd800 && code <= 0xdfff;
    if (code < LEAST_OF_SIZE[size] || code > 0x10ffff || surrogate) {
        return lone_byte;
    }
    return (character){code, size, true};
}

bool cairn_utf8_is_valid(const char *text, size_t size)
{
    for (size_t at = 0; at < size;) {
        const character next = decode(text + at, size - at);
        if (!next.valid) {
            return false;
        }
        at += next.size;
    }
    return true;
}

size_t cairn_utf8_fit(const char *text, size_t size, size_t limit)
{
    if (size <= limit) {
        return size;
    }
    size_t end = limit;
    while (end > 0 && limit - end < 3 && is_continuation(text[end])) {
        end--;
    }
    return end;
}

/* C0 and C1 controls, the line separators, and the marks that reverse the direction of text. */
static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

static void append_control(cairn_buffer *out, uint32_t code)
{
    if (code == '\n' || code == '\r' || code == '\t') {
        cairn_buffer_append_text(out, code == '\n' ? "\\n" : code == '\r' ? "\\r" : "\\t");
    } else {
        cairn_buffer_printf(out, "\\u%04x", code);
    }
}

/* Appends what stands for the character. False, with nothing appended, if it stands for itself. */
typedef bool escaper(cairn_buffer *out, character next);

static bool escape_for_json(cairn_buffer *out, character next)
{
    if (!next.valid) {
        cairn_buffer_append_text(out, REPLACEMENT_CHARACTER);
    } else if (is_control(next.code)) {
        append_control(out, next.code);
    } else if (next.code == '"' || next.code == '\\') {
        cairn_buffer_append_text(out, next.code == '"' ? "\\\"" : "\\\\");
    } else {
        return false;
    }
    return true;
}

static bool escape_for_csv(cairn_buffer *out, character next)
{
    if (!next.valid || next.code == '\0') {
        cairn_buffer_append_text(out, REPLACEMENT_CHARACTER);
    } else if (next.code == '"') {
        cairn_buffer_append_text(out, "\"\"");
    } else {
        return false;
    }
    return true;
}

static bool escape_for_terminal(cairn_buffer *out, character next)
{
    if (!next.valid) {
        cairn_buffer_printf(out, "\\x%02x", next.code);
    } else if (is_control(next.code)) {
        append_control(out, next.code);
    } else {
        return false;
    }
    return true;
}

static void append_escaped(cairn_buffer *out, const char *text, size_t size, escaper *escape,
                           const char *quote)
{
    cairn_buffer_append_text(out, quote);
    for (size_t at = 0; at < size;) {
        const character next = decode(text + at, size - at);
        if (!escape(out, next)) {
            cairn_buffer_append(out, text + at, next.size);
        }
        at += next.size;
    }
    cairn_buffer_append_text(out, quote);
}

void cairn_text_append_json(cairn_buffer *out, const char *text, size_t size)
{
    append_escaped(out, text, size, escape_for_json, "\"");
}

void cairn_text_append_printable(cairn_buffer *out, const char *text, size_t size)
{
    append_escaped(out, text, size, escape_for_terminal, "");
}

static bool is_one_of(char byte, const char *set)
{
    return byte != '\0' && strchr(set, byte);
}

void cairn_text_append_csv(cairn_buffer *out, const char *text, size_t size)
{
    bool quoted = false;
    for (size_t i = 0; i < size; i++) {
        quoted = quoted || is_one_of(text[i], ",;\" \t\r\n");
    }
    const bool formula = size > 0 && is_one_of(text[0], "=+-@\t\r");
    cairn_buffer_append_text(out, quoted ? "\"" : "");
    cairn_buffer_append_text(out, formula ? "'" : "");
    append_escaped(out, text, size, escape_for_csv, "");
    cairn_buffer_append_text(out, quoted ? "\"" : "");
}
