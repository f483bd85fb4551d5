#include "tests/support/wait.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void cairn_test_abort(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    fflush(NULL);
    abort();
}

bool cairn_test_pause_before(double deadline)
{
    cairn_sleep_seconds(0.005);
    return cairn_monotonic_seconds() < deadline;
}
