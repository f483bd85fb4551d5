/* Allocation for code that could not go on without the memory, such as a half-done step. These end
 * the process with a message when memory runs out, so libcairn-client never calls them. Release
 * what they give with free(). */
#pragma once

#include <stddef.h>

_Noreturn void cairn_out_of_memory(void);

/* Zeroed memory for `count` items. */
void *cairn_allocate(size_t count, size_t item_size) __attribute__((returns_nonnull));

void *cairn_duplicate(const void *bytes, size_t size) __attribute__((returns_nonnull));

/* Returns freed memory to the system. It takes time as the size of the heap, and holds up threads
 * that allocate meanwhile. */
void cairn_give_back_memory(void);
