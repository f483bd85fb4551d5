/* Standard output, unbuffered, with every failure reported. */
#pragma once

#include "common/containers/buffer.h"

/* Call it first. It makes a closed pipe, or a file at its size limit, an error rather than a
 * signal, and keeps a socket from taking the place of a standard stream that was closed. */
void cairn_output_prepare(void);

/* Writes the text and empties the buffer. If the reader has stopped reading and the user asks the
 * program to stop (see stop.h), the rest is given up, and that is no failure. */
bool cairn_output_flush(cairn_buffer *text, cairn_error *error);
