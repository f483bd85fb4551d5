#include "server/world/stage/stage.h"

void cairn_stage_mark(cairn_stage *stage, cairn_stage_body *body, cairn_mark mark)
{
    if (!stage->is_streamed) {
        return;
    }
    if (!(body->marks & CAIRN_MARK_MOVED)) {
        cairn_array_push(&stage->marked_slots, cairn_stage_handle(stage, body).slot);
    }
    body->marks |= (uint8_t)(CAIRN_MARK_MOVED | mark);
}

static void report(const cairn_stage *stage, const cairn_stage_body *body, uint8_t marks,
                   cairn_changes *changes)
{
    const cairn_body_handle handle = cairn_stage_handle(stage, body);
    if (marks & (CAIRN_MARK_NEW | CAIRN_MARK_REDEFINED)) {
        const cairn_body_properties properties = cairn_body_get_properties(stage->physics, handle);
        const size_t offset = changes->definitions.size;
        cairn_body_write_shown(&changes->definitions, cairn_stage_identity(body), &properties);
        if (!cairn_changes_add_written(changes, body->id, offset)) {
            cairn_out_of_memory();
        }
    }
    const cairn_body_state state = cairn_body_get_state(stage->physics, handle);
    const bool jumped = (marks & CAIRN_MARK_TELEPORTED) && !(marks & CAIRN_MARK_NEW);
    const uint32_t flags =
        (state.asleep ? CAIRN_ROW_ASLEEP : 0U) | (jumped ? CAIRN_ROW_TELEPORTED : 0U);
    cairn_array_push(&changes->rows, (cairn_row){body->id, state.pose, flags});
}

static void report_everything(const cairn_stage *stage, cairn_changes *changes)
{
    cairn_index_array slots = cairn_stage_slots_in_order(stage);
    cairn_array_reserve(&changes->rows, slots.count);
    for (uint32_t i = 0; i < slots.count; i++) {
        report(stage, &stage->bodies.items[slots.items[i]], CAIRN_MARK_NEW, changes);
    }
    cairn_array_free(&slots);
}

void cairn_stage_take_changes(cairn_stage *stage, cairn_changes *changes)
{
    changes->full = !stage->is_streamed;
    if (changes->full) {
        report_everything(stage, changes);
        stage->is_streamed = true;
    }
    for (uint32_t i = 0; i < stage->removed.count; i++) {
        cairn_array_push(&changes->removed, stage->removed.items[i]);
    }
    for (uint32_t i = 0; i < stage->marked_slots.count; i++) {
        cairn_stage_body *body = &stage->bodies.items[stage->marked_slots.items[i]];
        if (body->id != CAIRN_NO_ID) {
            report(stage, body, body->marks, changes);
        }
        body->marks = 0;
    }
    stage->removed.count = 0;
    stage->marked_slots.count = 0;
}
