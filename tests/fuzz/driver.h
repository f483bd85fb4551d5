/* What each fuzzer defines, and what it may call. Seeds are made afresh by the product's own
 * writers, so they never fall behind a format. */
#pragma once

#include "common/containers/buffer.h"

#include <stdlib.h>

typedef struct cairn_fuzz_corpus {
    const char *folder;
    unsigned count;
} cairn_fuzz_corpus;

/* Each fuzzer defines these two. */
void cairn_fuzz_seed(cairn_fuzz_corpus *corpus);
void cairn_fuzz_one(cairn_bytes input);

void cairn_fuzz_add(cairn_fuzz_corpus *corpus, cairn_bytes seed);

/* A file under tests/fuzz/seeds. The caller frees it. */
cairn_buffer cairn_fuzz_read(const char *name);
void cairn_fuzz_add_file(cairn_fuzz_corpus *corpus, const char *name);

/* Takes the next line, without its end, off the front of `rest`. False when none is left. */
bool cairn_fuzz_take_line(cairn_bytes *rest, cairn_bytes *line);

/* A property that holds for every input. */
#define CAIRN_FUZZ_REQUIRE(condition)                                                              \
    ((condition) ? (void)0 : cairn_fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void cairn_fuzz_fail(const char *file, int line, const char *condition);

/* Every refusal has a code and a message. */
void cairn_fuzz_check_error(const cairn_error *error);
