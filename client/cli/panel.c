#include "client/cli/panel.h"

#include "common/containers/array.h"

#include <math.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define ERASE_TO_LINE_END "\x1b[K"
#define ERASE_TO_SCREEN_END "\x1b[J"

bool cairn_terminal_is_live(int descriptor)
{
    const char *kind = getenv("TERM");
    return isatty(descriptor) && kind && strcmp(kind, "dumb") != 0;
}

cairn_terminal_size cairn_terminal_size_of(int descriptor)
{
    struct winsize size;
    if (ioctl(descriptor, TIOCGWINSZ, &size) != 0 || size.ws_col == 0 || size.ws_row == 0) {
        return (cairn_terminal_size){80, 24};
    }
    return (cairn_terminal_size){size.ws_col, size.ws_row};
}

bool cairn_terminal_has_unicode(void)
{
    static const char *const BY_PRECEDENCE[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < CAIRN_COUNT_OF(BY_PRECEDENCE); i++) {
        const char *locale = getenv(BY_PRECEDENCE[i]);
        if (locale && *locale) {
            return strcasestr(locale, "UTF-8") || strcasestr(locale, "UTF8");
        }
    }
    return false;
}

void cairn_panel_draw(cairn_panel *panel, cairn_terminal_size size, cairn_bytes lines,
                      cairn_buffer *out)
{
    cairn_buffer_printf(out, "\r");
    if (panel->rows > 0) {
        cairn_buffer_printf(out, "\x1b[%uA", panel->rows);
    }
    panel->rows = 0;
    uint32_t column = 0;
    /* The last column and the last row are left to the cursor. */
    for (size_t i = 0; i < lines.size && panel->rows + 1 < size.rows; i++) {
        const uint8_t byte = lines.data[i];
        const bool starts_character = (byte & 0xc0) != 0x80;
        column += starts_character;
        if (byte == '\n') {
            cairn_buffer_printf(out, ERASE_TO_LINE_END "\n");
            panel->rows++;
            column = 0;
        } else if (column < size.columns) {
            cairn_buffer_append(out, &byte, 1);
        }
    }
    cairn_buffer_printf(out, ERASE_TO_SCREEN_END);
}

void cairn_trend_add(cairn_trend *trend, double value)
{
    if (trend->count == CAIRN_TREND_LENGTH) {
        memmove(trend->values, trend->values + 1, --trend->count * sizeof *trend->values);
    }
    trend->values[trend->count++] = isfinite(value) && value > 0 ? value : 0;
}

void cairn_trend_draw(const cairn_trend *trend, bool unicode, cairn_buffer *out)
{
    static const char *const BLOCKS[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const MARKS[] = {"_", ".", ":", "-", "=", "+", "*", "#"};
    const size_t top = CAIRN_COUNT_OF(BLOCKS) - 1;
    double greatest = 0;
    for (uint32_t i = 0; i < trend->count; i++) {
        greatest = fmax(greatest, trend->values[i]);
    }
    for (uint32_t i = 0; i < trend->count; i++) {
        const double share = greatest > 0 ? trend->values[i] / greatest : 0;
        cairn_buffer_printf(out, "%s", (unicode ? BLOCKS : MARKS)[lround(share * (double)top)]);
    }
}
