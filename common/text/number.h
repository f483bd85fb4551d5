/* Numbers to and from text, the same in every locale. */
#pragma once

#include "common/containers/buffer.h"

typedef struct cairn_number_text {
    char text[32]; /* the longest has 25 characters */
} cairn_number_text;

/* The fewest digits that read back as the same value, in JSON's form: 1, -0.25, 1e-9. Both zeros
 * give "0". NaN and infinity, which JSON lacks, give "null". */
cairn_number_text cairn_format_double(double value);

/* The same for single precision: 0.1f gives "0.1". */
cairn_number_text cairn_format_float(float value);

/* The double that cairn_format_float's text reads back as: 0.1f gives 0.1. */
double cairn_widen_as_printed(float value);

/* These leave an uncounted NUL after the number. */
void cairn_text_append_double(cairn_buffer *out, double value);
void cairn_text_append_float(cairn_buffer *out, float value);

/* The whole text must be one finite decimal number. */
bool cairn_parse_double(const char *text, double *value);

/* Exactly `count` numbers, each from `low` to `high`, with `separator` between them. */
bool cairn_parse_doubles(const char *text, char separator, double low, double high, double *numbers,
                         size_t count);

/* The whole text must be decimal digits. */
bool cairn_parse_unsigned(const char *text, uint64_t *value);
