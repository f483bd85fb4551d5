/* A checkpoint file. Integers are big-endian.
 *
 *     8 bytes   "CAIRNCKP"
 *     4         the format's version
 *     4         0 if the world went on; if it is final, the stamp of the file (see file.c)
 *     8         the size of the payload
 *     payload   one msgpack map (capture.c), and then the engine's snapshot
 *     8         cairn_hash_bytes of the payload, seeded with that of the 24 bytes before it */
#pragma once

#include "server/world/checkpoint.h"

enum {
    CAIRN_CHECKPOINT_VERSION = 1
};

struct cairn_checkpoint {
    cairn_checkpoint_kind kind;
    cairn_buffer payload;
};

/* Checks the header and the checksum. `payload` points into `file`. */
bool cairn_checkpoint_unwrap(cairn_bytes file, cairn_bytes *payload, cairn_error *error);

/* Whether the epoch in `file`, the checked content of `path`, may go on. Only a final checkpoint's
 * may, not a copy's, and only once: it is rewritten as a running one, so a crash starts anew. */
bool cairn_checkpoint_claim_epoch(const char *path, cairn_bytes file);
