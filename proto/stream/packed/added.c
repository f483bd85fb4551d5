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

/* How a template that is new to a chunk of format 2 comes about, in entries of the cache. */
typedef struct template_route {
    uint32_t source; /* 0 for the template before */
    bool is_edited;
    uint32_t target; /* 0 for none */
} template_route;

static template_route choose_route(const cairn_added_coder *state, cairn_template *template)
{
    cairn_template_cache *cache = state->cache;
    if (!cache || template->size > CAIRN_LARGEST_CACHED_TEMPLATE) {
        return (template_route){.is_edited = true};
    }
    const uint32_t found = cairn_template_cache_find(cache, template);
    if (state->is_key) {
        return (template_route){.is_edited = true, .target = found};
    }
    if (found > 0) {
        cairn_template_cache_put(cache, found, template); /* the one that bodies now have */
        return (template_route){found};
    }
    const bool has_newest = cache->newest > 0 && cache->entries[cache->newest - 1];
    return (template_route){state->template == 0 && has_newest ? cache->newest : 0, true,
                            ~state->cached ? cairn_template_cache_vacancy(cache) : 0};
}

static template_route code_route(cairn_added_coder *state, cairn_coder *coder,
                                 cairn_template *template)
{
    const uint32_t most = state->cache ? CAIRN_CACHED_TEMPLATES : 0;
    template_route route = template ? choose_route(state, template) : (template_route){0};
    route.source = (uint32_t)cairn_code_bounded(coder, &state->models.source, route.source, most);
    route.is_edited =
        route.source == 0 || cairn_code_bit(coder, &state->models.is_edited, route.is_edited);
    if (route.is_edited) {
        route.target =
            (uint32_t)cairn_code_bounded(coder, &state->models.target, route.target, most);
    }
    return route;
}

static cairn_bytes source_of(const cairn_added_coder *state, cairn_coder *coder, uint32_t source)
{
    const cairn_template *entry =
        source > 0 && state->cache ? state->cache->entries[source - 1] : NULL;
    coder->failed |= source > 0 && !entry;
    return entry ? (cairn_bytes){entry->bytes, entry->size}
                 : template_numbered(state, state->template);
}

/* False if memory ran out. */
static bool fill_entry(cairn_added_coder *state, uint32_t target, const cairn_added_body *body,
                       cairn_bytes bytes)
{
    if (target == 0 || !state->cache) {
        return true;
    }
    state->cached |= UINT64_C(1) << (target - 1);
    state->cache->newest = target;
    if (!body->template) {
        return cairn_template_cache_put_bytes(state->cache, target, bytes);
    }
    cairn_template_cache_put(state->cache, target, body->template);
    return true;
}

/* Gives its number. */
static uint32_t code_new_template(cairn_added_coder *state, cairn_coder *coder,
                                  const cairn_added_body *body)
{
    const cairn_bytes template = body->definition.template;
    const template_route route = state->is_chunked ? code_route(state, coder, body->template)
                                                   : (template_route){.is_edited = true};
    const cairn_bytes source = source_of(state, coder, route.source);
    cairn_buffer edited = {0};
    if (route.is_edited) {
        edited = code_edit(state, coder, source, template);
    } else {
        append_slice(&edited, source, 0, source.size);
    }
    const bool is_usable =
        cairn_coder_is_reading(coder)
            ? is_one_map(cairn_buffer_bytes(&edited))
            : cairn_index_map_try_put(&state->template_of_address, (uintptr_t) template.data,
                                      state->template_ends.count + 1);
    coder->failed |=
        is_usable && !fill_entry(state, route.target, body, cairn_buffer_bytes(&edited));
    cairn_buffer_append(&state->template_bytes, edited.data, edited.size);
    cairn_buffer_free(&edited);
    coder->failed |= !is_usable || state->template_bytes.failed ||
                     !cairn_array_try_push(&state->template_ends, state->template_bytes.size);
    return state->template_ends.count;
}

static cairn_bytes code_template(cairn_added_coder *state, cairn_coder *coder,
                                 const cairn_added_body *body)
{
    const uint32_t known =
        cairn_index_map_get(&state->template_of_address, (uintptr_t)body->definition.template.data);
    if (!cairn_code_bit(coder, &state->models.is_same_template, known == state->template)) {
        const uint32_t number = (uint32_t)cairn_code_bounded(coder, &state->models.template,
                                                             known != CAIRN_NO_INDEX ? known : 0,
                                                             state->template_ends.count);
        state->template = number > 0 ? number : code_new_template(state, coder, body);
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
    body->definition.template = code_template(state, coder, body);
    body->flags = cairn_code_two_bits(coder, state->models.flags, body->flags);
    code_pose(state, coder, &body->pose);
    if (state->is_chunked) {
        cairn_code_spin(coder, &state->models.spin, &body->spin);
    }
}

void cairn_added_coder_free(cairn_added_coder *state)
{
    cairn_buffer_free(&state->name);
    cairn_buffer_free(&state->template_bytes);
    cairn_array_free(&state->template_ends);
    cairn_index_map_free(&state->template_of_address);
}
