/* Waiting for a condition rather than for a time, so that tests pass on a busy machine. */
#pragma once

#include "common/error.h"
#include "common/os/clock.h"

/* Only a failing test waits this long. */
#define CAIRN_TEST_PATIENCE_SECONDS 60.0

/* Prints the reason, and ends the test as a crash. */
_Noreturn void cairn_test_abort(const char *format, ...) CAIRN_PRINTF(1, 2);

/* Sleeps for a moment. False once the monotonic clock has passed `deadline`. */
bool cairn_test_pause_before(double deadline);

/* Evaluates the condition again and again until it holds. Ends the test if it never does. */
#define CAIRN_AWAIT(condition)                                                                     \
    do {                                                                                           \
        const double await_deadline = cairn_monotonic_seconds() + CAIRN_TEST_PATIENCE_SECONDS;     \
        while (!(condition)) {                                                                     \
            if (!cairn_test_pause_before(await_deadline)) {                                        \
                cairn_test_abort("%s:%d: never held: %s", __FILE__, __LINE__, #condition);         \
            }                                                                                      \
        }                                                                                          \
    } while (false)
