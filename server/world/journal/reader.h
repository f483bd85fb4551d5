/* Finds, in a journal's files, the entries that follow a checkpoint.
 *
 * They are in FILE.journal. While a checkpoint is being written they go on in FILE.journal.next,
 * which then takes the other's place. A start that still needs both begins FILE.journal.new. */
#pragma once

#include "proto/value/document.h"
#include "server/world/journal/recorder.h"
#include "server/world/journal/segment.h"

typedef enum cairn_segment_name {
    CAIRN_SEGMENT_MAIN,
    CAIRN_SEGMENT_NEXT,
    CAIRN_SEGMENT_NEW,
    CAIRN_SEGMENT_NAMES,
} cairn_segment_name;

/* What each adds to the checkpoint's path. */
extern const char *const CAIRN_SEGMENT_SUFFIXES[CAIRN_SEGMENT_NAMES];

typedef struct cairn_entry {
    cairn_entry_kind kind;
    cairn_document document; /* the caller frees it */
} cairn_entry;

/* Parses the first of `rest`, and takes it off. False at the end, or if that is no entry. */
bool cairn_entry_take(cairn_bytes *rest, cairn_entry *entry);

/* Counts from 0, after the kind. NULL if there are fewer. */
static inline const msgpack_object *cairn_entry_value(const cairn_entry *entry, uint32_t index)
{
    return cairn_value_at(&entry->document.root, index + 1);
}

/* A zeroed one holds nothing. */
typedef struct cairn_journal_tail {
    cairn_segment_content files[CAIRN_SEGMENT_NAMES];
    bool is_found;                  /* the rest is set only then */
    cairn_segment_name first, last; /* the files that it lies in */
    cairn_bytes head;               /* the first file's entries, which begin with the settings */
    cairn_buffer entries;
} cairn_journal_tail;

/* Reads the files beside the checkpoint at `path`, whose mark is given. Fails if one is damaged.
 * Free the tail whether or not this succeeds. */
bool cairn_journal_tail_read(cairn_journal_tail *tail, const char *path, uint64_t mark,
                             uint64_t boot, cairn_error *error);

/* Reads one file that begins with its own checkpoint, whose payload `checkpoint` then points to.
 * `is_found` stays false for any other journal. */
bool cairn_journal_tail_read_kept(cairn_journal_tail *tail, const char *path,
                                  cairn_bytes *checkpoint, cairn_error *error);

/* Whether the main file begins with its own checkpoint. */
bool cairn_journal_tail_is_kept(const cairn_journal_tail *tail);

void cairn_journal_tail_free(cairn_journal_tail *tail);
