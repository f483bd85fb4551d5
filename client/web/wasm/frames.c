/* Hands a frame to JavaScript, at a cost that follows the bodies that changed. */
#include "client/web/wasm/module.h"

/* A double holds this many bits of a hash. */
#define HASH_BITS 53

static void write_header(cairn_buffer *out, const cairn_client_frame *frame)
{
    const double header[] = {frame->time,
                             (double)frame->tick,
                             (double)frame->epoch,
                             (double)frame->body_count,
                             (double)frame->awake_count,
                             (double)frame->asleep_count,
                             frame->paused,
                             frame->held,
                             frame->cut};
    cairn_buffer_append(out, header, sizeof header);
}

static void write_row(cairn_buffer *out, uint32_t index, const cairn_client_body *body)
{
    const cairn_client_definition *definition = body->definition;
    const double row[] = {index,
                          (double)body->id,
                          body->position.x,
                          body->position.y,
                          body->position.z,
                          body->rotation.x,
                          body->rotation.y,
                          body->rotation.z,
                          body->rotation.w,
                          body->asleep,
                          (double)(uintptr_t)definition->encoded.data,
                          (double)definition->encoded.size,
                          (double)(definition->shape->hash >> (64 - HASH_BITS))};
    cairn_buffer_append(out, row, sizeof row);
}

const cairn_bytes *cairn_web_sample(cairn_web_client *web)
{
    const cairn_client_frame *frame = cairn_client_sample(web->client);
    if (!cairn_array_try_reserve(&web->listed, frame->body_count)) {
        return NULL;
    }
    write_header(&web->output, frame);
    for (uint32_t i = 0; i < frame->body_count; i++) {
        const cairn_client_body *body = &frame->bodies[i];
        if (body->changed || i >= web->listed.count || web->listed.items[i] != body->id) {
            web->listed.items[i] = body->id;
            write_row(&web->output, i, body);
        }
    }
    web->listed.count = (uint32_t)frame->body_count;
    return cairn_web_result(web);
}
