/* Calls to the engine that were checked beforehand. */
#pragma once

#include "common/error.h"

#include <stdio.h>
#include <stdlib.h>

/* A failure here is a bug: a check that disagrees with its twin. To go on would leave half a batch
 * applied, or the stage and the engine at odds. */
static inline void cairn_was_checked(bool succeeded, const cairn_error *error)
{
    if (!succeeded) {
        fprintf(stderr, "internal error: the engine refused what it had passed: %s\n",
                error->message);
        abort();
    }
}
