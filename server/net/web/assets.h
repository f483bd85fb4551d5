/* The files that the port serves. They are part of the program, so no request reaches the file
 * system. embed_assets.cmake writes the table. */
#pragma once

#include "common/containers/buffer.h"

typedef struct cairn_web_asset {
    const char *path; /* such as "/cairn.js" */
    const char *media_type;
    const char *etag; /* with its quotes */
    cairn_bytes content;
    cairn_bytes gzipped; /* empty if it would be no smaller */
} cairn_web_asset;

/* Ends with {0}. */
extern const cairn_web_asset CAIRN_WEB_ASSETS[];
