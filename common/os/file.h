/* Files and descriptors. */
#pragma once

#include "common/containers/buffer.h"

/* Replaces `content` with the whole file, which may be a pipe, and an uncounted NUL. The caller
 * frees `content`; after a failure it holds no memory. Errors name the path: NOT_FOUND if it is
 * absent, LIMIT if it has more than `max_size` bytes, and otherwise IO or NO_MEMORY. */
bool cairn_file_read(const char *path, size_t max_size, cairn_buffer *content, cairn_error *error);

/* The same for a descriptor that is open already, which errors call `name`. */
bool cairn_descriptor_read(int descriptor, const char *name, size_t max_size, cairn_buffer *content,
                           cairn_error *error);

/* Sets `target` to `path`, or if that is a symbolic link, to where it leads, even to no file. */
void cairn_path_follow_links(cairn_buffer *target, const char *path);

/* Whether `path` is a regular file with content that does not begin with `signature`, or that
 * cannot be read. Ask before replacing a file, so that a mistyped path destroys nothing. */
bool cairn_file_is_foreign(const char *path, const char *signature);

/* Goes on through short writes and signals. On failure errno has the cause. */
bool cairn_write_all(int descriptor, const void *bytes, size_t size);

/* Makes a rename or a new file in it durable. Not every file system can, so a failure is ignored.
 */
void cairn_folder_sync(const char *path);

/* Raises the process's limit on open descriptors as far as it may go, and returns it. */
uint32_t cairn_raise_descriptor_limit(void);
