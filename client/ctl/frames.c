#include "client/ctl/frames.h"

#include "common/text/number.h"
#include "common/text/text.h"

#include <inttypes.h>
#include <string.h>

static int compare_ids(const void *left, const void *right)
{
    const uint64_t a = (*(const cairn_client_body *const *)left)->id;
    const uint64_t b = (*(const cairn_client_body *const *)right)->id;
    return (a > b) - (a < b);
}

static bool is_called(const cairn_client_body *body, const char *name_or_id)
{
    uint64_t id = 0;
    if (cairn_parse_unsigned(name_or_id, &id)) {
        return body->id == id;
    }
    return body->definition->name && strcmp(body->definition->name, name_or_id) == 0;
}

void cairn_ctl_select(cairn_ctl_selection *selection, const cairn_client_frame *frame)
{
    selection->bodies.count = 0;
    bool in_order = true;
    uint64_t last_id = 0;
    for (size_t i = 0; i < frame->body_count; i++) {
        const cairn_client_body *body = &frame->bodies[i];
        if ((body->changed || !selection->changed_only) &&
            (!selection->body || is_called(body, selection->body))) {
            cairn_array_push(&selection->bodies, body);
            in_order = in_order && body->id > last_id;
            last_id = body->id;
        }
    }
    if (!in_order) {
        qsort(selection->bodies.items, selection->bodies.count, sizeof *selection->bodies.items,
              compare_ids);
    }
}

void cairn_ctl_selection_free(cairn_ctl_selection *selection)
{
    cairn_array_free(&selection->bodies);
}

static void write_position(cairn_buffer *out, cairn_client_vector position, const char *comma)
{
    cairn_text_append_double(out, position.x);
    cairn_buffer_append_text(out, comma);
    cairn_text_append_double(out, position.y);
    cairn_buffer_append_text(out, comma);
    cairn_text_append_double(out, position.z);
}

static void write_rotation(cairn_buffer *out, cairn_client_rotation rotation, const char *comma)
{
    cairn_text_append_float(out, rotation.x);
    cairn_buffer_append_text(out, comma);
    cairn_text_append_float(out, rotation.y);
    cairn_buffer_append_text(out, comma);
    cairn_text_append_float(out, rotation.z);
    cairn_buffer_append_text(out, comma);
    cairn_text_append_float(out, rotation.w);
}

void cairn_ctl_write_body_keys(cairn_buffer *out, const cairn_client_body *body)
{
    cairn_buffer_printf(out, "\"id\": %" PRIu64, body->id);
    const char *name = body->definition->name;
    if (name) {
        cairn_buffer_append_text(out, ", \"name\": ");
        cairn_text_append_json(out, name, strlen(name));
    }
    cairn_buffer_append_text(out, ", \"position\": [");
    write_position(out, body->position, ", ");
    cairn_buffer_append_text(out, "], \"rotation\": [");
    write_rotation(out, body->rotation, ", ");
    cairn_buffer_append_text(out, body->asleep ? "], \"asleep\": true" : "], \"asleep\": false");
}

void cairn_ctl_write_bodies(cairn_buffer *out, const cairn_ctl_selection *selection)
{
    cairn_buffer_append_text(out, "[");
    for (uint32_t i = 0; i < selection->bodies.count; i++) {
        cairn_buffer_append_text(out, i > 0 ? ", {" : "{");
        cairn_ctl_write_body_keys(out, selection->bodies.items[i]);
        cairn_buffer_append_text(out, "}");
    }
    cairn_buffer_append_text(out, "]");
}

void cairn_ctl_write_csv(cairn_buffer *out, const cairn_client_frame *frame,
                         const cairn_ctl_selection *selection)
{
    const cairn_number_text time = cairn_format_double(frame->time);
    for (uint32_t i = 0; i < selection->bodies.count; i++) {
        const cairn_client_body *body = selection->bodies.items[i];
        cairn_buffer_printf(out, "%" PRIu64 ",%" PRIu64 ",%s,%" PRIu64 ",", frame->epoch,
                            frame->tick, time.text, body->id);
        if (body->definition->name) {
            cairn_text_append_csv(out, body->definition->name, strlen(body->definition->name));
        }
        cairn_buffer_append_text(out, ",");
        write_position(out, body->position, ",");
        cairn_buffer_append_text(out, ",");
        write_rotation(out, body->rotation, ",");
        cairn_buffer_append_text(out, body->asleep ? ",true\n" : ",false\n");
    }
}
