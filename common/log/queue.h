/* A bounded queue of lines, which a thread of its own writes to a descriptor. */
#pragma once

#include "common/containers/buffer.h"

typedef struct cairn_line_queue cairn_line_queue;

/* NULL if memory or a thread cannot be had. */
cairn_line_queue *cairn_line_queue_create(int descriptor, size_t capacity);

/* Takes all of the bytes, or none if they do not fit. Never waits for the descriptor. */
bool cairn_line_queue_offer(cairn_line_queue *queue, cairn_bytes lines);

/* If the queue has not drained within a second, its thread is left to finish and free it. */
void cairn_line_queue_destroy(cairn_line_queue *queue);
