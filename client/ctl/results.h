/* The results that need more than a plain table, as text for people. Keys that a later
 * server adds are still shown. */
#pragma once

#include "common/containers/buffer.h"

#include <msgpack.h>

/* With percentiles in place of the histogram of tick lateness. */
void cairn_ctl_write_status(cairn_buffer *out, const msgpack_object *status);

/* With a line for each key of the body's definition. */
void cairn_ctl_write_description(cairn_buffer *out, const msgpack_object *description);

/* These end the line that confirms the command. */
void cairn_ctl_write_spawned(cairn_buffer *out, const msgpack_object *result);
void cairn_ctl_write_exploded(cairn_buffer *out, const msgpack_object *result);
void cairn_ctl_write_observed(cairn_buffer *out, const msgpack_object *result);

/* These two confirm a command about a world. They give no tick, which would be another world's. */
void cairn_ctl_write_created(cairn_buffer *out, const msgpack_object *result);
void cairn_ctl_write_removed(cairn_buffer *out, const msgpack_object *result);
