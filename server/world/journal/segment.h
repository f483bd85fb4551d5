/* One file of a journal. Integers are big-endian.
 *
 *     8 bytes   "CAIRNJNL"
 *     8 each    the members of cairn_segment_header, which is written again after each frame
 *     8         cairn_hash_bytes of all that
 *
 * Then a frame for each commit:
 *
 *     4         the size of the entries
 *     entries   see recorder.h
 *     8         cairn_hash_bytes of those two, seeded with the frame's place in the file */
#pragma once

#include "common/containers/buffer.h"

#include <stdatomic.h>

enum {
    CAIRN_JOURNAL_VERSION = 1,
    CAIRN_SEGMENT_HEADER_SIZE = 80,
};

typedef enum cairn_segment_state {
    CAIRN_SEGMENT_OPEN,
    CAIRN_SEGMENT_BROKEN,    /* a write failed, and the world went on */
    CAIRN_SEGMENT_CONTINUED, /* in the next file */
    CAIRN_SEGMENT_FINISHED,  /* and synced; nothing followed */
} cairn_segment_state;

typedef struct cairn_segment_header {
    uint64_t version;
    uint64_t boot;           /* of the machine that wrote it */
    uint64_t identity;       /* of the file, which no copy shares */
    uint64_t is_synchronous; /* 1 if nothing was shown before it was on disk */
    uint64_t state;
    uint64_t replays; /* that have begun, and not ended */
    uint64_t written; /* bytes of the file, up to which clients may have been told */
    uint64_t synced;  /* bytes that are known to be on disk */
} cairn_segment_header;

/* ---- Writing. On failure errno has the cause. ---- */

typedef struct cairn_journal_segment {
    int descriptor;
    cairn_segment_header header; /* only for the world's thread */

    /* Shared with the syncer. */
    _Atomic uint32_t references;
    _Atomic uint64_t written, synced;
    _Atomic int sync_error;
    _Atomic(char *) unsynced_folder; /* its path, owned, until the file's name is on disk */
    _Atomic bool awaits_sync;
    double requested_at;
    struct cairn_journal_segment *next_to_sync;
} cairn_journal_segment;

/* Replaces the file with a new one, so a writer that still has the old one open reaches nobody. */
cairn_journal_segment *cairn_segment_create(const char *path, uint64_t boot, bool is_synchronous);

/* Writes one frame, and syncs it if the segment is synchronous. */
bool cairn_segment_append(cairn_journal_segment *segment, const cairn_buffer *entries);

/* Needs no room on the disk. Drops what a failed append has left. */
bool cairn_segment_set_state(cairn_journal_segment *segment, cairn_segment_state state);

/* The last resort, where a file cannot even be overwritten: cuts it short, which a reader notices.
 */
bool cairn_segment_tear(const cairn_journal_segment *segment);

/* For any thread. After a failure, every append fails too. */
bool cairn_segment_sync(cairn_journal_segment *segment);

/* Accepts NULL. */
void cairn_segment_release(cairn_journal_segment *segment);

/* Changes the header of a file that nobody has open. */
bool cairn_segment_rewrite_header(const char *path, const cairn_segment_header *header);

/* ---- Reading ---- */

typedef struct cairn_segment_content {
    cairn_segment_header header; /* zeroed if the file ends within it */
    cairn_buffer entries;        /* of all whole frames */
    bool exists;
    bool is_copy;
    bool is_cut;       /* it is shorter than it was written */
    size_t torn_bytes; /* after the last whole frame */
} cairn_segment_content;

/* Succeeds if there is no such file. Fails if it is newer, or damaged in a way that no crash
 * explains: `boot` is this machine's, since an earlier one may have lost what was not synced. */
bool cairn_segment_read(const char *path, uint64_t boot, cairn_segment_content *content,
                        cairn_error *error);
