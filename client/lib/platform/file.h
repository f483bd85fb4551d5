/* The files of recordings. Paths are UTF-8, and an error's message is the cause alone. */
#pragma once

#include "common/containers/buffer.h"
#include "common/error.h"

#include <stdio.h>

typedef struct cairn_output_file cairn_output_file;

/* Makes it, or empties it. NULL on failure. */
cairn_output_file *cairn_output_file_create(const char *path, cairn_error *error);

/* Appends the start of `bytes`, which is not empty. Gives how many it took, or 0 on failure. */
size_t cairn_output_file_write(cairn_output_file *file, cairn_bytes bytes, cairn_error *error);

/* Waits until what was written is on the disk. */
bool cairn_output_file_sync(cairn_output_file *file, cairn_error *error);

/* Takes NULL. */
void cairn_output_file_close(cairn_output_file *file);

/* A regular file, for fread, fseeko and fclose. NULL on failure. */
FILE *cairn_input_file_open(const char *path, uint64_t *size, cairn_error *error);
