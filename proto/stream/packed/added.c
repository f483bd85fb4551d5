#include "proto/stream/packed/added.h"

#include "common/text/text.h"
#include "proto/value/document.h"

static size_t common_start(cairn_bytes a, cairn_bytes b)
{
    size_t size = 0;
    while (size < a.size && size < b.size && a.data[size] == b.data[size]) {
        size++;
    }
    return size;
}

static size_t common_end(cairn_bytes a, cairn_bytes b, size_t start)
{
    size_t size = 0;
    while (start + size < a.size && start + size < b.size &&
           a.data[a.size - 1 - size] == b.data[b.size - 1 - size]) {
        size++;
    }
    return size;
}

static void append_slice(cairn_buffer *out, cairn_bytes from, size_t start, size_t size)
{
    if (size > 0) {
        cairn_buffer_append(out, from.data + start, size);
    }
}

/* Codes `text` as the start and the end of `old`, with literal bytes between them. Gives it in a
 * buffer that the caller frees, and whose `data` is NULL only after a failure. */
static cairn_buffer code_edit(cairn_added_coder *state, cairn_coder *coder, cairn_bytes old,
                              cairn_bytes text)
{
    const size_t start =
        cairn_code_bounded(coder, &state->models.kept_start, common_start(old, text), old.size);
    const size_t end = cairn_code_bounded(coder, &state->models.kept_end,
                                          common_end(old, text, start), old.size - start);
    cairn_bytes *in = &state->literals_in;
    const size_t middle = cairn_code_bounded(coder, &state->models.literal, text.size - start - end,
                                             state->literals_out ? SIZE_MAX : in->size);
    cairn_buffer edited = {0};
    cairn_buffer_reserve(&edited, start + middle + end + 1);
    append_slice(&edited, old, 0, start);
    if (state->literals_out) {
        append_slice(state->literals_out, text, start, middle);
        append_slice(&edited, text, start, middle);
    } else {
        append_slice(&edited, *in, 0, middle);
        *in = (cairn_bytes){in->data + middle, in->size - middle};
    }
    append_slice(&edited, old, old.size - end, end);
    coder->failed |= edited.failed;
    return edited;
}

/* Adds 1 to the decimal number that ends the name. No digits count as 0. */
static void increment_name(cairn_buffer *name)
{
    size_t at = name->size;
    while (at > 0 && name->data[at - 1] == '9') {
        name->data[--at] = '0';
    }
    if (at > 0 && name->data[at - 1] >= '0' && name->data[at - 1] < '9') {
        name->data[at - 1]++;
        return;
    }
    cairn_buffer_append(name, "0", 1);
    if (!name->failed) {
        name->data[at] = '1';
    }
}

static cairn_bytes code_name(cairn_added_coder *state, cairn_coder *coder, cairn_bytes name)
{
    if (!cairn_code_bit(coder, &state->models.has_name, name.data)) {
        return (cairn_bytes){0};
    }
    increment_name(&state->name);
    coder->failed |= state->name.failed;
    const cairn_bytes next = cairn_buffer_bytes(&state->name);
    const bool is_next = name.size == next.size && common_start(name, next) == next.size;
    if (!cairn_code_bit(coder, &state->models.is_next_name, is_next)) {
        const cairn_buffer edited = code_edit(state, coder, next, name);
        cairn_buffer_free(&state->name);
        state->name = edited;
        coder->failed |= cairn_coder_is_reading(coder) &&
                         !cairn_utf8_is_valid((const char *)edited.data, edited.size);
    }
    return cairn_buffer_bytes(&state->name);
}

/* Number 0 is empty. */
static cairn_bytes template_numbered(const cairn_added_coder *state, uint32_t number)
{
    if (number == 0) {
        return (cairn_bytes){0};
    }
    const size_t start = number > 1 ? state->template_ends.items[number - 2] : 0;
    return (cairn_bytes){state->template_bytes.data + start,
                         state->template_ends.items[number - 1] - start};
}

static bool is_one_map(cairn_bytes bytes)
{
    cairn_error unused;
    uint32_t pair_count = 0;
    return cairn_document_check(bytes, CAIRN_DOCUMENT_ANY_SIZE, &unused) &&
           cairn_bytes_take_map(&bytes, &pair_count);
}

/* Gives its number. */
static uint32_t code_new_template(cairn_added_coder *state, cairn_coder *coder,
                                  cairn_bytes template)
{
    cairn_buffer edited =
        code_edit(state, coder, template_numbered(state, state->template), template);
    const bool is_usable =
        cairn_coder_is_reading(coder)
            ? is_one_map(cairn_buffer_bytes(&edited))
            : cairn_index_map_try_put(&state->template_of_address, (uintptr_t) template.data,
                                      state->template_ends.count + 1);
    cairn_buffer_append(&state->template_bytes, edited.data, edited.size);
    cairn_buffer_free(&edited);
    coder->failed |= !is_usable || state->template_bytes.failed ||
                     !cairn_array_try_push(&state->template_ends, state->template_bytes.size);
    return state->template_ends.count;
}

static cairn_bytes code_template(cairn_added_coder *state, cairn_coder *coder, cairn_bytes template)
{
    const uint32_t known =
        cairn_index_map_get(&state->template_of_address, (uintptr_t) template.data);
    if (!cairn_code_bit(coder, &state->models.is_same_template, known == state->template)) {
        const uint32_t number = (uint32_t)cairn_code_bounded(coder, &state->models.template,
                                                             known != CAIRN_NO_INDEX ? known : 0,
                                                             state->template_ends.count);
        state->template = number > 0 ? number : code_new_template(state, coder, template);
    }
    coder->failed |= state->template == 0;
    return template_numbered(state, state->template);
}

/* Bodies are often laid out in rows, so each is expected one stride on from the last. */
static void code_pose(cairn_added_coder *state, cairn_coder *coder, cairn_grid_pose *pose)
{
    pose->pole = cairn_code_two_bits(coder, state->models.pole, pose->pole);
    for (uint32_t axis = 0; axis < CAIRN_GRID_AXES; axis++) {
        const int64_t last = state->pose.axes[axis];
        pose->axes[axis] = (int32_t)cairn_code_near(coder, &state->models.axes[axis],
                                                    pose->axes[axis], last + state->stride[axis],
                                                    cairn_grid_reach(axis, state->precision));
        state->stride[axis] = axis < CAIRN_GRID_FIRST_TURN ? pose->axes[axis] - last : 0;
    }
    state->pose = *pose;
}

void cairn_added_coder_code(cairn_added_coder *state, cairn_coder *coder, cairn_added_body *body)
{
    body->definition.name = code_name(state, coder, body->definition.name);
    body->definition.template = code_template(state, coder, body->definition.template);
    body->flags = cairn_code_two_bits(coder, state->models.flags, body->flags);
    code_pose(state, coder, &body->pose);
}

void cairn_added_coder_free(cairn_added_coder *state)
{
    cairn_buffer_free(&state->name);
    cairn_buffer_free(&state->template_bytes);
    cairn_array_free(&state->template_ends);
    cairn_index_map_free(&state->template_of_address);
}
