#include "server/world/journal/reader.h"

#include "server/world/checkpoint/restore.h"

const char *const CAIRN_SEGMENT_SUFFIXES[CAIRN_SEGMENT_NAMES] = {".journal", ".journal.next",
                                                                 ".journal.new"};

bool cairn_entry_take(cairn_bytes *rest, cairn_entry *entry)
{
    cairn_bytes after = *rest;
    cairn_bytes packed;
    cairn_error ignored;
    uint64_t kind = CAIRN_ENTRY_KINDS;
    if (!cairn_bytes_take_value(&after, &packed) ||
        !cairn_document_parse(packed, CAIRN_DOCUMENT_ANY_SIZE, &entry->document, &ignored)) {
        return false;
    }
    cairn_value_to_uint(cairn_value_at(&entry->document.root, 0), &kind);
    if (kind >= CAIRN_ENTRY_KINDS) {
        cairn_document_free(&entry->document);
        return false;
    }
    entry->kind = (cairn_entry_kind)kind;
    *rest = after;
    return true;
}

/* Takes entries off up to the next mark, and gives that, or 0 if there is none. */
static uint64_t take_mark(cairn_bytes *rest)
{
    uint64_t mark = 0;
    for (cairn_entry entry; mark == 0 && cairn_entry_take(rest, &entry);) {
        if (entry.kind == CAIRN_ENTRY_MARK) {
            cairn_value_to_uint(cairn_entry_value(&entry, 0), &mark);
        }
        cairn_document_free(&entry.document);
    }
    return mark;
}

static void begin_tail(cairn_journal_tail *tail, cairn_segment_name name, cairn_bytes entries)
{
    tail->is_found = true;
    tail->first = tail->last = name;
    tail->head = cairn_buffer_bytes(&tail->files[name].entries);
    cairn_buffer_append(&tail->entries, entries.data, entries.size);
}

static void search(cairn_journal_tail *tail, cairn_segment_name name, uint64_t wanted)
{
    cairn_bytes rest = cairn_buffer_bytes(&tail->files[name].entries);
    for (uint64_t mark; !tail->is_found && (mark = take_mark(&rest)) != 0;) {
        if (mark == wanted) {
            begin_tail(tail, name, rest);
        }
    }
}

/* The next file continues the main one if it begins with the mark that ends that. */
static void follow(cairn_journal_tail *tail)
{
    cairn_bytes next = cairn_buffer_bytes(&tail->files[CAIRN_SEGMENT_NEXT].entries);
    const uint64_t link = take_mark(&next);
    cairn_bytes rest = cairn_buffer_bytes(&tail->entries);
    for (uint64_t mark; link != 0 && (mark = take_mark(&rest)) != 0;) {
        if (mark == link && rest.size == 0) {
            tail->last = CAIRN_SEGMENT_NEXT;
            cairn_buffer_append(&tail->entries, next.data, next.size);
            return;
        }
    }
}

bool cairn_journal_tail_read(cairn_journal_tail *tail, const char *path, uint64_t mark,
                             uint64_t boot, cairn_error *error)
{
    cairn_buffer name = {0};
    bool is_sound = true;
    for (cairn_segment_name i = CAIRN_SEGMENT_NAMES; is_sound && i-- > 0;) {
        cairn_buffer_clear(&name);
        cairn_buffer_printf(&name, "%s%s", path, CAIRN_SEGMENT_SUFFIXES[i]);
        is_sound = cairn_segment_read(cairn_buffer_text(&name), boot, &tail->files[i], error);
        search(tail, i, mark);
    }
    cairn_buffer_free(&name);
    if (is_sound && tail->is_found && tail->first == CAIRN_SEGMENT_MAIN) {
        follow(tail);
    }
    if (tail->entries.failed) {
        cairn_out_of_memory();
    }
    return is_sound;
}

static bool take_own_checkpoint(cairn_bytes *rest, cairn_bytes *checkpoint)
{
    cairn_bytes settings;
    cairn_entry entry = {0};
    const bool has_one = cairn_bytes_take_value(rest, &settings) &&
                         cairn_entry_take(rest, &entry) && entry.kind == CAIRN_ENTRY_CHECKPOINT &&
                         cairn_saved_bytes(cairn_entry_value(&entry, 0), checkpoint);
    cairn_document_free(&entry.document);
    return has_one;
}

bool cairn_journal_tail_read_kept(cairn_journal_tail *tail, const char *path,
                                  cairn_bytes *checkpoint, cairn_error *error)
{
    if (!cairn_segment_read(path, 0, &tail->files[CAIRN_SEGMENT_MAIN], error)) {
        return false;
    }
    cairn_bytes rest = cairn_buffer_bytes(&tail->files[CAIRN_SEGMENT_MAIN].entries);
    if (take_own_checkpoint(&rest, checkpoint)) {
        begin_tail(tail, CAIRN_SEGMENT_MAIN, rest);
    }
    return true;
}

bool cairn_journal_tail_is_kept(const cairn_journal_tail *tail)
{
    cairn_bytes rest = cairn_buffer_bytes(&tail->files[CAIRN_SEGMENT_MAIN].entries);
    return take_own_checkpoint(&rest, &(cairn_bytes){0});
}

void cairn_journal_tail_free(cairn_journal_tail *tail)
{
    for (size_t i = 0; i < CAIRN_SEGMENT_NAMES; i++) {
        cairn_buffer_free(&tail->files[i].entries);
    }
    cairn_buffer_free(&tail->entries);
}
