#include "common/text/number.h"

#include <errno.h>
#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__extension__ typedef unsigned __int128 fixed_point;

enum {
    MAX_FRACTION_BITS = 124, /* leaves room to multiply a fixed_point by ten */
    /* Outside these powers of ten a number gets an exponent. JSON readers take one without for an
     * integer, which must fit 63 bits. */
    LEAST_PLAIN_POINT = -5,
    GREATEST_PLAIN_POINT = 18,
};

/* 0.DIGITS × 10^point */
typedef struct decimal {
    char digits[DBL_DECIMAL_DIG + 1];
    int count;
    int point;
} decimal;

static void put_whole_part(decimal *number, uint64_t whole)
{
    for (uint64_t rest = whole; rest > 0; rest /= 10) {
        number->count++;
    }
    number->point = number->count;
    for (int i = number->count - 1; i >= 0; i--, whole /= 10) {
        number->digits[i] = (char)('0' + whole % 10);
    }
}

/* Steele and White's method: give digits until they name a point that is nearer to this value than
 * to either neighbour. Exact in 128 bits for everyday magnitudes, and false for the others. */
static bool find_digits_directly(double value, int precision, decimal *number)
{
    int exponent = 0;
    const double mantissa = frexp(value, &exponent);
    const int fraction_bits = precision - exponent + 2; /* counts in quarters of the last place */
    if (fraction_bits < 2 || fraction_bits > MAX_FRACTION_BITS) {
        return false;
    }
    const fixed_point one = (fixed_point)1 << fraction_bits;
    fixed_point rest = (uint64_t)ldexp(mantissa, precision + 2);
    put_whole_part(number, (uint64_t)(rest >> fraction_bits));
    rest &= one - 1;
    fixed_point above = 2;
    fixed_point below =
        mantissa == 0.5 ? 1 : 2; /* values lie twice as close under a power of two */
    for (bool done = rest == 0; !done;) {
        rest *= 10;
        above *= 10;
        below *= 10;
        int digit = (int)(rest >> fraction_bits);
        rest &= one - 1;
        const bool may_round_down = rest < below;
        const bool may_round_up = one - rest < above;
        digit += may_round_up && (!may_round_down || rest > one / 2);
        if (digit == 0 && number->count == 0) {
            number->point--;
        } else {
            number->digits[number->count++] = (char)('0' + digit);
        }
        done = may_round_down || may_round_up;
    }
    return true;
}

/* The locale's decimal point is written and read back by libc alone, and then skipped. */
static void find_digits_by_trial(double value, int precision, decimal *number)
{
    char text[48];
    for (int decimals = 0; decimals < DBL_DECIMAL_DIG; decimals++) {
        snprintf(text, sizeof text, "%.*e", decimals, value);
        if ((precision == FLT_MANT_DIG ? strtof(text, NULL) : strtod(text, NULL)) == value) {
            break;
        }
    }
    const char *next = text;
    for (; *next != 'e'; next++) {
        if (*next >= '0' && *next <= '9') {
            number->digits[number->count++] = *next;
        }
    }
    number->point = (int)strtol(next + 1, NULL, 10) + 1;
}

static void write_plain(const decimal *number, char *out)
{
    const int end = number->count > number->point ? number->count : number->point;
    for (int i = number->point > 0 ? 0 : number->point - 1; i < end; i++) {
        if (i == number->point) {
            *out++ = '.';
        }
        *out++ = (char)(i >= 0 && i < number->count ? number->digits[i] : '0');
    }
}

static cairn_number_text format(double value, int precision)
{
    if (!isfinite(value) || value == 0) {
        return value == 0 ? (cairn_number_text){"0"} : (cairn_number_text){"null"};
    }
    decimal number = {0};
    if (!find_digits_directly(fabs(value), precision, &number)) {
        find_digits_by_trial(fabs(value), precision, &number);
    }
    cairn_number_text result = {"-"};
    char *out = result.text + (value < 0);
    if (number.point >= LEAST_PLAIN_POINT && number.point <= GREATEST_PLAIN_POINT) {
        write_plain(&number, out);
    } else {
        snprintf(out, sizeof result.text - 1, "%c%s%.16se%d", number.digits[0],
                 number.count > 1 ? "." : "", number.digits + 1, number.point - 1);
    }
    return result;
}

cairn_number_text cairn_format_double(double value)
{
    return format(value, DBL_MANT_DIG);
}

cairn_number_text cairn_format_float(float value)
{
    return format(value, FLT_MANT_DIG);
}

/* Where the digits and the power of ten are both exact, one division rounds as strtod does. */
double cairn_widen_as_printed(float value)
{
    static const double POWERS[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    if (value == 0) {
        return 0;
    }
    decimal number = {0};
    if (isfinite(value) && find_digits_directly(fabsf(value), FLT_MANT_DIG, &number) &&
        number.count - number.point < (int)(sizeof POWERS / sizeof *POWERS)) {
        int64_t digits = 0;
        for (int i = 0; i < number.count; i++) {
            digits = 10 * digits + (number.digits[i] - '0');
        }
        return (double)(value < 0 ? -digits : digits) / POWERS[number.count - number.point];
    }
    double printed = value;
    cairn_parse_double(cairn_format_float(value).text, &printed);
    return printed;
}

void cairn_text_append_double(cairn_buffer *out, double value)
{
    cairn_buffer_append_text(out, cairn_format_double(value).text);
}

void cairn_text_append_float(cairn_buffer *out, float value)
{
    cairn_buffer_append_text(out, cairn_format_float(value).text);
}

static bool consists_of(const char *text, const char *allowed)
{
    return *text != '\0' && text[strspn(text, allowed)] == '\0';
}

bool cairn_parse_double(const char *text, double *value)
{
    const locale_t neutral =
        consists_of(text, "0123456789+-.eE") ? newlocale(LC_ALL_MASK, "C", NULL) : NULL;
    if (!neutral) {
        return false;
    }
    char *end = NULL;
    const double parsed = strtod_l(text, &end, neutral);
    freelocale(neutral);
    if (*end != '\0' || !isfinite(parsed)) {
        return false;
    }
    *value = parsed;
    return true;
}

bool cairn_parse_unsigned(const char *text, uint64_t *value)
{
    errno = 0;
    const uint64_t parsed = strtoull(text, NULL, 10);
    if (!consists_of(text, "0123456789") || errno == ERANGE) {
        return false;
    }
    *value = parsed;
    return true;
}

bool cairn_parse_doubles(const char *text, char separator, double low, double high, double *numbers,
                         size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *end = strchr(text, i + 1 < count ? separator : '\0');
        char word[64];
        if (!end || (size_t)(end - text) >= sizeof word) {
            return false;
        }
        snprintf(word, sizeof word, "%.*s", (int)(end - text), text);
        if (!cairn_parse_double(word, &numbers[i]) || numbers[i] < low || numbers[i] > high) {
            return false;
        }
        text = end + 1;
    }
    return true;
}
