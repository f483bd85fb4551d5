#include "tests/fuzz/driver.h"

#include "common/os/file.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

int LLVMFuzzerInitialize(const int *argc, char **const *argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerInitialize(const int *argc, char **const *argv)
{
    (void)argc, (void)argv;
    cairn_fuzz_corpus corpus = {.folder = getenv("CAIRN_FUZZ_CORPUS")};
    if (corpus.folder) {
        cairn_fuzz_seed(&corpus);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    cairn_fuzz_one((cairn_bytes){data, size});
    return 0;
}

void cairn_fuzz_add(cairn_fuzz_corpus *corpus, cairn_bytes seed)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/seed-%u", corpus->folder, corpus->count++);
    FILE *file = fopen(path, "wbe");
    CAIRN_FUZZ_REQUIRE(file && fwrite(seed.data, seed.size, 1, file) == 1 && fclose(file) == 0);
}

cairn_buffer cairn_fuzz_read(const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/tests/fuzz/seeds/%s", CAIRN_SOURCE_DIR, name);
    cairn_buffer content = {0};
    cairn_error error;
    CAIRN_FUZZ_REQUIRE(cairn_file_read(path, 1 << 20, &content, &error));
    return content;
}

void cairn_fuzz_add_file(cairn_fuzz_corpus *corpus, const char *name)
{
    cairn_buffer content = cairn_fuzz_read(name);
    cairn_fuzz_add(corpus, cairn_buffer_bytes(&content));
    cairn_buffer_free(&content);
}

bool cairn_fuzz_take_line(cairn_bytes *rest, cairn_bytes *line)
{
    if (rest->size == 0) {
        return false;
    }
    const uint8_t *end = memchr(rest->data, '\n', rest->size);
    *line = (cairn_bytes){rest->data, end ? (size_t)(end - rest->data) : rest->size};
    const size_t taken = line->size + (end != NULL);
    *rest = (cairn_bytes){rest->data + taken, rest->size - taken};
    return true;
}

void cairn_fuzz_fail(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: does not hold: %s\n", file, line, condition);
    abort();
}

void cairn_fuzz_check_error(const cairn_error *error)
{
    CAIRN_FUZZ_REQUIRE(error->code != CAIRN_ERROR_NONE && error->message[0] != '\0');
}
