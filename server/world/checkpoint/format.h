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

/* Bytes: many times the largest world that the limits allow. */
#define CAIRN_MAX_STATE_FILE_SIZE (SIZE_MAX > UINT32_MAX ? (size_t)16 << 30 : SIZE_MAX / 2)

struct cairn_checkpoint {
    cairn_checkpoint_kind kind;
    cairn_buffer payload;
};

static inline void cairn_put_big_endian(uint8_t *bytes, size_t size, uint64_t value)
{
    for (size_t i = size; i-- > 0; value >>= 8) {
        bytes[i] = (uint8_t)value;
    }
}

static inline uint64_t cairn_get_big_endian(const uint8_t *bytes, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++) {
        value = value << 8 | bytes[i];
    }
    return value;
}

/* A hash of a file's inode number and creation time, which survive a rename, a chown and a reboot.
 */
typedef struct cairn_file_id {
    uint64_t hash;
    bool is_certain; /* its creation time is known, and it has no second hard link */
} cairn_file_id;

cairn_file_id cairn_file_identity(const char *path);

/* Checks the header and the checksum. `payload` points into `file`. */
bool cairn_checkpoint_unwrap(cairn_bytes file, cairn_bytes *payload, cairn_error *error);

/* Whether `file`, the checked content of `path`, is a final checkpoint, and no copy of one. */
bool cairn_checkpoint_is_last(const char *path, cairn_bytes file);

/* What becomes of the clients that were there at the capture, and of what they held. */
typedef enum cairn_restored_clients {
    CAIRN_CLIENTS_GONE,    /* a new process: their ids mean nothing */
    CAIRN_CLIENTS_SAVED,   /* a replay: all are there, and the journal says when they leave */
    CAIRN_CLIENTS_PRESENT, /* a slot: those that have left since are cleared up after */
} cairn_restored_clients;

cairn_world *cairn_checkpoint_restore_payload(cairn_bytes payload, cairn_restored_clients clients,
                                              const cairn_world_config *config, cairn_error *error);

/* The place in a journal at which it was captured, or 0. */
uint64_t cairn_checkpoint_mark(cairn_bytes payload);

/* A slot holds a payload without the scene. Restoring one begins an epoch. */
cairn_buffer cairn_checkpoint_capture_slot(const cairn_world *world);
bool cairn_checkpoint_restore_slot(cairn_world *world, cairn_bytes payload, cairn_error *error);
