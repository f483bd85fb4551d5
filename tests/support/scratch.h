/* Files for one test, in a folder of its own under the build tree. A test that fails leaves them
 * there to be looked at. */
#pragma once

#include "common/containers/array.h"

/* A zeroed one is ready. It owns the paths that it gives out. */
typedef struct cairn_scratch {
    char *folder; /* NULL until the first path is asked for */
    CAIRN_ARRAY(char *) paths;
} cairn_scratch;

/* An absolute path. No file is made. */
const char *cairn_scratch_path(cairn_scratch *scratch, const char *name);

/* These write the file and return its path. */
const char *cairn_scratch_text(cairn_scratch *scratch, const char *name, const char *text);
const char *cairn_scratch_bytes(cairn_scratch *scratch, const char *name, const void *bytes,
                                size_t size);

/* Removes the folder with all that is in it. */
void cairn_scratch_free(cairn_scratch *scratch);
