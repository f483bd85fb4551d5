#include "client/cli/figures.h"

#include "common/containers/array.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

cairn_figure cairn_figure_count(uint64_t count)
{
    char digits[24];
    const int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    cairn_figure figure = {0};
    char *next = figure.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0) {
            *next++ = ',';
        }
        *next++ = digits[i];
    }
    return figure;
}

cairn_figure cairn_figure_real(double value)
{
    if (!isfinite(value)) {
        return (cairn_figure){"-"};
    }
    if (value >= 99.95 && value < 1e15) {
        return cairn_figure_count((uint64_t)round(value));
    }
    cairn_figure figure;
    if (fabs(value) < 9.995) {
        snprintf(figure.text, sizeof figure.text, "%.2f", value);
    } else {
        snprintf(figure.text, sizeof figure.text, fabs(value) < 99.95 ? "%.1f" : "%.3g", value);
    }
    return figure;
}

cairn_figure cairn_figure_bytes(double bytes)
{
    static const char *const UNITS[] = {"B", "kB", "MB", "GB", "TB"};
    size_t unit = 0;
    for (; bytes >= 999.5 && unit + 1 < CAIRN_COUNT_OF(UNITS); unit++) {
        bytes /= 1000;
    }
    const cairn_figure number = unit == 0 && bytes >= 0 ? cairn_figure_count((uint64_t)round(bytes))
                                                        : cairn_figure_real(bytes);
    cairn_figure figure;
    snprintf(figure.text, sizeof figure.text, "%.30s %.2s", number.text, UNITS[unit]);
    return figure;
}
