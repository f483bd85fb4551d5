/* One option's value, from and to text. */
#pragma once

#include "common/containers/buffer.h"
#include "common/options/options.h"

/* The error reads on from the option's name: "must be ...". `text` is NULL for a switch. */
bool cairn_option_store(const cairn_option *option, const char *text, void *field,
                        cairn_error *error);

/* Appends the values that it takes, such as "from 1 to 1000". False if there is nothing to say. */
bool cairn_option_append_range(cairn_buffer *out, const cairn_option *option);

/* False if the field holds nothing that a user could have given. */
bool cairn_option_append_value(cairn_buffer *out, const cairn_option *option, const void *field);
