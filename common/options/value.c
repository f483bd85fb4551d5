#include "common/options/value.h"

#include "common/text/number.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const char SIZE_SUFFIXES[] = "KMG";

static double greatest(const cairn_option *option)
{
    if (option->max != 0) {
        return option->max;
    }
    /* Whole numbers pass through a double, which holds them exactly up to 2^53. */
    return option->kind == CAIRN_OPTION_COUNT  ? UINT32_MAX
           : option->kind == CAIRN_OPTION_SIZE ? 0x1p53
                                               : DBL_MAX;
}

static bool in_range(const cairn_option *option, double value)
{
    return (option->above_min ? value > option->min : value >= option->min) &&
           value <= greatest(option);
}

static void append_number(cairn_buffer *out, const cairn_option *option, double value)
{
    /* A large count is read as a size is, but "4K" would be a strange way to show one. */
    const bool is_size = option->kind == CAIRN_OPTION_SIZE && strcmp(option->value_name, "N") != 0;
    size_t scale = 0;
    while (is_size && SIZE_SUFFIXES[scale] && value > 0 && fmod(value, 1024) == 0) {
        value /= 1024;
        scale++;
    }
    cairn_text_append_double(out, value);
    if (scale > 0) {
        cairn_buffer_printf(out, "%c", SIZE_SUFFIXES[scale - 1]);
    }
}

static void append_choices(cairn_buffer *out, const char *const *choices)
{
    for (size_t i = 0; choices[i]; i++) {
        cairn_buffer_printf(out, "%s%s", i == 0 ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
    }
}

bool cairn_option_append_range(cairn_buffer *out, const cairn_option *option)
{
    if (option->choices) {
        append_choices(out, option->choices);
        return true;
    }
    const bool capped = option->max != 0;
    if (!capped && option->min == 0 && !option->above_min) {
        return false;
    }
    cairn_buffer_append_text(out, option->above_min ? "above " : capped ? "from " : "at least ");
    append_number(out, option, option->min);
    if (capped) {
        cairn_buffer_append_text(out, option->above_min ? " and at most " : " to ");
        append_number(out, option, option->max);
    }
    return true;
}

static bool parse_whole(const char *text, bool may_have_suffix, double *value)
{
    char digits[32];
    const int length = snprintf(digits, sizeof digits, "%s", text);
    if (length <= 0 || (size_t)length >= sizeof digits) {
        return false;
    }
    const char *suffix = may_have_suffix ? strchr(SIZE_SUFFIXES, digits[length - 1]) : NULL;
    if (suffix) {
        digits[length - 1] = '\0';
    }
    uint64_t whole = 0;
    const bool parsed = cairn_parse_unsigned(digits, &whole);
    *value = ldexp((double)whole, suffix ? 10 * (int)(suffix - SIZE_SUFFIXES + 1) : 0);
    return parsed;
}

static bool parse_number(const cairn_option *option, const char *text, double *value)
{
    if (option->choices) {
        uint32_t index = 0;
        while (option->choices[index] && strcmp(option->choices[index], text) != 0) {
            index++;
        }
        *value = index;
        return option->choices[index] != NULL;
    }
    const bool parsed = option->kind == CAIRN_OPTION_REAL
                            ? cairn_parse_double(text, value)
                            : parse_whole(text, option->kind == CAIRN_OPTION_SIZE, value);
    return parsed && in_range(option, *value);
}

static bool refuse_number(const cairn_option *option, const char *text, cairn_error *error)
{
    const char *kind = option->choices                     ? ""
                       : option->kind == CAIRN_OPTION_REAL ? "a number, "
                       : option->kind == CAIRN_OPTION_SIZE
                           ? "a whole number, or one with K, M or G for powers of 1024, "
                           : "a whole number, ";
    cairn_buffer range = {0};
    const bool ranged = cairn_option_append_range(&range, option);
    cairn_error_set(error, CAIRN_ERROR_BAD_REQUEST, "must be %s%s, not \"%s\"", kind,
                    ranged ? cairn_buffer_text(&range) : "at least 0", text);
    cairn_buffer_free(&range);
    return false;
}

static bool store_number(const cairn_option *option, const char *text, void *field,
                         cairn_error *error)
{
    double value = 0;
    if (!parse_number(option, text, &value)) {
        return refuse_number(option, text, error);
    }
    if (option->kind == CAIRN_OPTION_COUNT) {
        *(uint32_t *)field = (uint32_t)value;
    } else if (option->kind == CAIRN_OPTION_SIZE) {
        *(uint64_t *)field = (uint64_t)value;
    } else {
        *(double *)field = value;
    }
    return true;
}

static bool add_to_list(const cairn_option *option, const char *text, cairn_option_list *list,
                        cairn_error *error)
{
    if (list->count == CAIRN_MAX_REPEATS) {
        return cairn_fail(error, CAIRN_ERROR_LIMIT, "may be given at most %d times",
                          CAIRN_MAX_REPEATS);
    }
    list->items[list->count++] = text;
    return !option->check || option->check(text, error);
}

bool cairn_option_store(const cairn_option *option, const char *text, void *field,
                        cairn_error *error)
{
    switch (option->kind) {
    case CAIRN_OPTION_SWITCH:
        *(bool *)field = true;
        return true;
    case CAIRN_OPTION_TEXT:
        *(const char **)field = text;
        return *text != '\0' || cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "must not be empty");
    case CAIRN_OPTION_ADDRESS:
        return cairn_address_parse(text, field, error);
    case CAIRN_OPTION_URL:
        return cairn_url_parse(text, field, error);
    case CAIRN_OPTION_LIST:
        return add_to_list(option, text, field, error);
    default:
        return store_number(option, text, field, error);
    }
}

static bool append_numeric_value(cairn_buffer *out, const cairn_option *option, double value)
{
    if (!in_range(option, value)) {
        return false;
    }
    append_number(out, option, value);
    return true;
}

static bool append_unless_empty(cairn_buffer *out, const char *text)
{
    cairn_buffer_append_text(out, text ? text : "");
    return text && *text != '\0';
}

static bool append_choice(cairn_buffer *out, const char *const *choices, uint32_t index)
{
    for (; *choices && index > 0; index--) {
        choices++;
    }
    return append_unless_empty(out, *choices);
}

bool cairn_option_append_value(cairn_buffer *out, const cairn_option *option, const void *field)
{
    switch (option->kind) {
    case CAIRN_OPTION_TEXT:
        return append_unless_empty(out, *(const char *const *)field);
    case CAIRN_OPTION_ADDRESS:
        return ((const cairn_address *)field)->host[0] != '\0' &&
               append_unless_empty(out, cairn_address_format(field).text);
    case CAIRN_OPTION_URL:
        return append_unless_empty(out, cairn_url_format(field).text);
    case CAIRN_OPTION_COUNT:
        return option->choices ? append_choice(out, option->choices, *(const uint32_t *)field)
                               : append_numeric_value(out, option, *(const uint32_t *)field);
    case CAIRN_OPTION_SIZE:
        return append_numeric_value(out, option, (double)*(const uint64_t *)field);
    case CAIRN_OPTION_REAL:
        return append_numeric_value(out, option, *(const double *)field);
    default:
        return false;
    }
}
