/* Prints the stream of a moving focus, for page_test.py: in format 2, or with any argument, in the
 * plain encoding. */
#include "tests/server/replication/focus/country.h"

#include <stdio.h>

int main(int argc, char *argv[])
{
    (void)argv;
    cairn_buffer out = {0};
    country_sweep(&out, argc > 1 ? CAIRN_VIEW_PLAIN : CAIRN_VIEW_CHUNKED, 120);
    const bool is_written = fwrite(out.data, 1, out.size, stdout) == out.size;
    cairn_buffer_free(&out);
    return is_written ? EXIT_SUCCESS : EXIT_FAILURE;
}
