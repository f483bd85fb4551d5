/* A body's `character`, as scenes give it and as its streamed definition repeats it. */
#pragma once

#include "common/geometry/character/settings.h"
#include "proto/schema/fields.h"

/* Reads the map of settings. Those that it leaves out keep their values. Check the result with
 * cairn_character_settings_check. */
bool cairn_character_settings_read(cairn_fields in, cairn_character_settings *settings);

/* Writes every setting, so that a reader needs no defaults. */
void cairn_character_settings_write(cairn_buffer *out, cairn_character_settings settings);
