/* A page has no files. */
#include "client/lib/platform/file.h"

static bool refuse(cairn_error *error)
{
    return cairn_fail(error, CAIRN_ERROR_UNSUPPORTED, "this platform has no files");
}

cairn_output_file *cairn_output_file_create(const char *path, cairn_error *error)
{
    (void)path;
    refuse(error);
    return NULL;
}

size_t cairn_output_file_write(cairn_output_file *file, cairn_bytes bytes, cairn_error *error)
{
    (void)file, (void)bytes;
    refuse(error);
    return 0;
}

bool cairn_output_file_sync(cairn_output_file *file, cairn_error *error)
{
    (void)file;
    return refuse(error);
}

void cairn_output_file_close(cairn_output_file *file)
{
    (void)file;
}

FILE *cairn_input_file_open(const char *path, uint64_t *size, cairn_error *error)
{
    (void)path;
    *size = 0;
    refuse(error);
    return NULL;
}
