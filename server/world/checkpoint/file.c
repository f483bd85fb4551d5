/* Writes checkpoint files to disk, and checks the header and checksum of one that was read. */
#include "server/world/checkpoint/format.h"

#include "common/containers/hash.h"
#include "common/os/file.h"
#include "server/world/state.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAGIC "CAIRNCKP"

enum {
    VERSION_OFFSET = sizeof MAGIC - 1,
    STAMP_OFFSET = VERSION_OFFSET + 4,
    SIZE_OFFSET = STAMP_OFFSET + 4,
    HEADER_SIZE = SIZE_OFFSET + 8,
    CHECKSUM_SIZE = 8,
};

static uint64_t checksum_of(const uint8_t *header, cairn_bytes payload)
{
    return cairn_hash_bytes(cairn_hash_bytes(0, header, HEADER_SIZE), payload.data, payload.size);
}

static cairn_bytes payload_of(cairn_bytes file)
{
    return (cairn_bytes){file.data + HEADER_SIZE, file.size - HEADER_SIZE - CHECKSUM_SIZE};
}

bool cairn_checkpoint_unwrap(cairn_bytes file, cairn_bytes *payload, cairn_error *error)
{
    if (file.size < VERSION_OFFSET || memcmp(file.data, MAGIC, VERSION_OFFSET) != 0) {
        return cairn_refuse(error, "this is not a checkpoint, or it is damaged: %s",
                            file.size > 0 ? "it does not begin as one" : "it is empty");
    }
    if (file.size < HEADER_SIZE + CHECKSUM_SIZE) {
        return cairn_refuse(error, "the checkpoint is damaged: it is cut short");
    }
    const uint64_t version = cairn_get_big_endian(file.data + VERSION_OFFSET, 4);
    if (version > CAIRN_CHECKPOINT_VERSION) {
        return cairn_fail(error, CAIRN_ERROR_UNSUPPORTED,
                          "the checkpoint has version %" PRIu64
                          ", newer than the %d that this release reads",
                          version, CAIRN_CHECKPOINT_VERSION);
    }
    *payload = payload_of(file);
    const uint64_t size = cairn_get_big_endian(file.data + SIZE_OFFSET, 8);
    if (size != payload->size) {
        return cairn_refuse(error, "the checkpoint is damaged: it holds %zu bytes of %" PRIu64,
                            payload->size, size);
    }
    return cairn_get_big_endian(payload->data + size, CHECKSUM_SIZE) ==
               checksum_of(file.data, *payload) ||
           cairn_refuse(error, "the checkpoint is damaged: its checksum does not match");
}

cairn_file_id cairn_file_identity(const char *path)
{
    struct statx status = {0};
    statx(AT_FDCWD, path, 0, STATX_INO | STATX_NLINK | STATX_BTIME, &status);
    const bool has_birth = status.stx_mask & STATX_BTIME;
    const struct statx_timestamp birth = has_birth ? status.stx_btime : (struct statx_timestamp){0};
    const uint64_t hash = cairn_hash_word(cairn_hash_mix(status.stx_ino), (uint64_t)birth.tv_sec);
    return (cairn_file_id){cairn_hash_word(hash, birth.tv_nsec),
                           has_birth && status.stx_nlink == 1};
}

/* Tells a file from its copies, whose epoch another run may have continued. It is 0, which matches
 * nothing, unless that is certain. It is never 1, with which release 0.1.0 marked a final
 * checkpoint and so its copies too. */
static uint32_t stamp_of(const char *path)
{
    const cairn_file_id identity = cairn_file_identity(path);
    return identity.is_certain ? (uint32_t)identity.hash | 2 : 0;
}

/* A new file, since a server that lost the world may still have the old one open. On failure errno
 * has the cause. */
static bool write_synced(const char *path, cairn_checkpoint_kind kind, cairn_bytes payload)
{
    unlink(path);
    const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0) {
        return false;
    }
    uint8_t header[HEADER_SIZE] = MAGIC;
    uint8_t checksum[CHECKSUM_SIZE];
    cairn_put_big_endian(header + VERSION_OFFSET, 4, CAIRN_CHECKPOINT_VERSION);
    cairn_put_big_endian(header + STAMP_OFFSET, 4,
                         kind == CAIRN_CHECKPOINT_FINAL ? stamp_of(path) : 0);
    cairn_put_big_endian(header + SIZE_OFFSET, 8, payload.size);
    cairn_put_big_endian(checksum, sizeof checksum, checksum_of(header, payload));
    const bool written = cairn_write_all(file, header, sizeof header) &&
                         cairn_write_all(file, payload.data, payload.size) &&
                         cairn_write_all(file, checksum, sizeof checksum) && fsync(file) == 0;
    const int cause = errno;
    const bool closed = close(file) == 0;
    errno = written ? errno : cause;
    return written && closed;
}

static bool replace_file(const char *path, cairn_checkpoint_kind kind, cairn_bytes payload,
                         cairn_error *error)
{
    cairn_buffer followed = {0};
    cairn_path_follow_links(&followed, path);
    const char *target = cairn_buffer_text(&followed);
    char *temporary = NULL;
    if (followed.failed || asprintf(&temporary, "%s.tmp", target) < 0) {
        cairn_out_of_memory();
    }
    const bool replaced = write_synced(temporary, kind, payload) && rename(temporary, target) == 0;
    if (replaced) {
        cairn_folder_sync(dirname(temporary));
    } else {
        cairn_error_set(error, CAIRN_ERROR_IO, "cannot write the checkpoint %s: %s", path,
                        strerror(errno));
        unlink(temporary);
    }
    free(temporary);
    cairn_buffer_free(&followed);
    return replaced;
}

bool cairn_checkpoint_write(const cairn_checkpoint *checkpoint, const char *path,
                            cairn_error *error)
{
    return replace_file(path, checkpoint->kind, cairn_buffer_bytes(&checkpoint->payload), error);
}

bool cairn_checkpoint_may_replace(const char *path, cairn_error *error)
{
    struct stat status;
    const bool special = stat(path, &status) == 0 && !S_ISREG(status.st_mode);
    return !(special || cairn_file_is_foreign(path, MAGIC)) ||
           cairn_fail(error, CAIRN_ERROR_IO,
                      "%s: it is not a checkpoint, so it will not be replaced", path);
}

bool cairn_checkpoint_is_last(const char *path, cairn_bytes file)
{
    const uint64_t stamp = cairn_get_big_endian(file.data + STAMP_OFFSET, 4);
    return stamp != 0 && stamp == stamp_of(path);
}
