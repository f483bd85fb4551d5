/* Builds a command's msgpack map from the words of a command line. It checks only the form of each
 * word: what a value may be is for the server to say. */
#pragma once

#include "common/containers/buffer.h"

/* A zeroed one is an empty map. */
typedef struct cairn_ctl_builder {
    cairn_buffer pairs;
    uint32_t pair_count;
    cairn_error fault; /* the first, if its code is set */
} cairn_ctl_builder;

/* Adds a key. The caller writes its value to the buffer that this returns. */
cairn_buffer *cairn_ctl_builder_key(cairn_ctl_builder *builder, const char *key);

/* Each of these adds a key and its value, or nothing if the word is NULL. */
void cairn_ctl_builder_text(cairn_ctl_builder *builder, const char *key, const char *word);
void cairn_ctl_builder_real(cairn_ctl_builder *builder, const char *key, const char *word);
void cairn_ctl_builder_whole(cairn_ctl_builder *builder, const char *key, const char *word);
/* From one word of `count` numbers, such as "0,1.5,0". */
void cairn_ctl_builder_list(cairn_ctl_builder *builder, const char *key, const char *word,
                            uint32_t count);
/* From three words. */
void cairn_ctl_builder_vector(cairn_ctl_builder *builder, const char *key,
                              const char *const words[3]);
/* The value is JSON if it reads as JSON, and otherwise text. */
void cairn_ctl_builder_json(cairn_ctl_builder *builder, const char *key, const char *word);
/* From "KEY=VALUE". The value is read in the same way. */
void cairn_ctl_builder_assignment(cairn_ctl_builder *builder, const char *word);

/* These write a value for a key that was just added, or an item of its array. */
void cairn_ctl_builder_write_text(cairn_ctl_builder *builder, const char *word);
/* An id if the word is all digits, and otherwise a name. */
void cairn_ctl_builder_write_body(cairn_ctl_builder *builder, const char *word);

/* Adds `inner` as the key's value, and frees it. */
void cairn_ctl_builder_nest(cairn_ctl_builder *builder, const char *key, cairn_ctl_builder *inner);

void cairn_ctl_builder_fail(cairn_ctl_builder *builder, const char *format, ...) CAIRN_PRINTF(2, 3);

/* Appends the map to `out`, or gives the first fault. Frees the builder either way. */
bool cairn_ctl_builder_finish(cairn_ctl_builder *builder, cairn_buffer *out, cairn_error *error);
