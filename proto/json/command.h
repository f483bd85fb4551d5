/* A command that the user gave as JSON. */
#pragma once

#include "common/containers/buffer.h"
#include "common/error.h"

/* Appends it to `command` as a msgpack map. Only its form is checked: the server judges the rest.
 */
bool cairn_json_to_command(cairn_bytes text, cairn_buffer *command, cairn_error *error);
