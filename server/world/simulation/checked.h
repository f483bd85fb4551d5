/* Calls to the engine that were checked beforehand. */
#pragma once

#include "common/error.h"

#include <stdio.h>
#include <stdlib.h>

/* Aborts if the engine refuses a change that passed its check, which is a bug. Going on would
 * leave half a batch applied. */
static inline void cairn_was_checked(bool succeeded, const cairn_error *error)
{
    if (!succeeded) {
        fprintf(stderr, "internal error: the engine refused what it had passed: %s\n",
                error->message);
        abort();
    }
}
