#include "proto/stream/plain/plain.h"

#include "proto/stream/frame.h"
#include "proto/stream/model/spin.h"
#include "proto/value/writer.h"

/* The items of an array, gathered before their number is known. */
typedef struct item_list {
    cairn_buffer items;
    uint32_t count;
} item_list;

typedef struct part_lists {
    item_list removed;
    item_list left;
    item_list added;
    item_list bodies;
    item_list slow;
    item_list spins;
} part_lists;

/* A map whose header is corrected as it grows. A state's keys all fit a header of one byte. */
typedef struct short_map {
    cairn_buffer *out;
    size_t header_at;
} short_map;

/* Writes a key, and gives the buffer for its value. */
static cairn_buffer *key(short_map map, const char *name)
{
    cairn_write_string(map.out, name);
    if (!map.out->failed) {
        map.out->data[map.header_at]++;
    }
    return map.out;
}

static void write_flag(short_map map, const char *name, bool is_set)
{
    if (is_set) {
        cairn_write_bool(key(map, name), true);
    }
}

static void write_stream(short_map map, const cairn_state_header *header)
{
    cairn_write_map(key(map, "stream"), 4);
    cairn_write_string(map.out, "tick_rate");
    cairn_write_real(map.out, header->format.tick_rate);
    cairn_write_string(map.out, "rate");
    cairn_write_real(map.out, header->rate);
    cairn_write_string(map.out, "position_bits");
    cairn_write_uint(map.out, header->format.precision.position_bits);
    cairn_write_string(map.out, "rotation_bits");
    cairn_write_uint(map.out, header->format.precision.rotation_bits);
}

static void write_header(short_map map, const cairn_state_header *header, bool has_dropped)
{
    cairn_write_string(key(map, "type"), "state");
    cairn_write_uint(key(map, "seq"), header->seq);
    cairn_write_uint(key(map, "tick"), header->tick);
    cairn_write_uint(key(map, "since"), header->since);
    write_flag(map, "paused", header->paused);
    write_flag(map, "full", header->full);
    write_flag(map, "more", header->more);
    if (header->full) {
        cairn_write_uint(key(map, "epoch"), header->epoch);
        write_stream(map, header);
    }
    if (has_dropped) {
        cairn_write_real(key(map, "dropped_seconds"), header->dropped_seconds);
    }
    if (header->has_hash) {
        cairn_write_uint(key(map, "hash"), header->hash);
    }
}

/* Empties the list. */
static void write_list(short_map map, const char *name, item_list *list)
{
    if (list->count > 0) {
        cairn_write_array(key(map, name), list->count);
        cairn_buffer_append(map.out, list->items.data, list->items.size);
    }
    map.out->failed |= list->items.failed;
    cairn_buffer_clear(&list->items);
    list->count = 0;
}

static void write_part(cairn_buffer *out, const cairn_state_header *header, bool has_dropped,
                       part_lists *lists)
{
    const size_t start = cairn_frame_begin(out);
    const short_map map = {out, out->size};
    cairn_write_map(out, 0);
    write_header(map, header, has_dropped);
    write_list(map, "removed", &lists->removed);
    write_list(map, "left", &lists->left);
    write_list(map, "added", &lists->added);
    write_list(map, "bodies", &lists->bodies);
    write_list(map, "slow", &lists->slow);
    write_list(map, "spins", &lists->spins);
    cairn_frame_end(out, start);
}

static cairn_buffer *next_item(item_list *list)
{
    list->count++;
    return &list->items;
}

static void write_row(cairn_buffer *out, const cairn_listing *listing, cairn_precision precision)
{
    const cairn_pose pose = cairn_grid_expand(&listing->body->pose, precision);
    cairn_write_array(out, CAIRN_PLAIN_ROW_LENGTH);
    cairn_write_uint(out, listing->body->id);
    cairn_write_real(out, pose.position.x);
    cairn_write_real(out, pose.position.y);
    cairn_write_real(out, pose.position.z);
    cairn_write_float(out, pose.rotation.x);
    cairn_write_float(out, pose.rotation.y);
    cairn_write_float(out, pose.rotation.z);
    cairn_write_float(out, pose.rotation.w);
    cairn_write_uint(out, listing->flags);
}

static void write_spin(cairn_buffer *out, const cairn_quantised_body *body)
{
    cairn_write_array(out, 4);
    cairn_write_uint(out, body->id);
    cairn_write_float(out, body->spin.x);
    cairn_write_float(out, body->spin.y);
    cairn_write_float(out, body->spin.z);
}

/* Items count the removals first, and then the listings. */
static void gather_item(part_lists *lists, const cairn_outgoing_state *state, size_t item)
{
    const cairn_state_content *content = &state->content;
    if (item < content->removed.count) {
        const cairn_id id = content->removed.items[item];
        cairn_write_uint(next_item(&lists->removed), id);
        if (cairn_ids_contain(&content->left, id)) {
            cairn_write_uint(next_item(&lists->left), id);
        }
        return;
    }
    const cairn_listing *listing = &content->listings.items[item - content->removed.count];
    if (!listing->held) {
        const cairn_definition_parts parts = cairn_quantised_world_definition(listing->body);
        cairn_definition_join(next_item(&lists->added), listing->body->id, &parts);
    }
    write_row(next_item(&lists->bodies), listing, state->header.format.precision);
    if (listing->period > 0) {
        cairn_write_array(next_item(&lists->slow), 2);
        cairn_write_uint(&lists->slow.items, listing->body->id);
        cairn_write_uint(&lists->slow.items, listing->period);
    }
    if (cairn_spin_is_fast(listing->body->spin, cairn_outgoing_seconds(state, listing->period))) {
        write_spin(next_item(&lists->spins), listing->body);
    }
}

static bool has_room(const part_lists *lists)
{
    return lists->removed.items.size + lists->added.items.size + lists->bodies.items.size <
           CAIRN_STATE_PART_SIZE;
}

uint32_t cairn_plain_write(cairn_buffer *out, const cairn_outgoing_state *state)
{
    const size_t item_count = (size_t)state->content.removed.count + state->content.listings.count;
    part_lists lists = {0};
    size_t item = 0;
    uint32_t parts = 0;
    do {
        while (item < item_count && has_room(&lists)) {
            gather_item(&lists, state, item++);
        }
        const cairn_state_header header = cairn_outgoing_part(state, parts, item == item_count);
        write_part(out, &header, state->has_dropped && parts == 0, &lists);
        parts++;
    } while (item < item_count);
    cairn_buffer_free(&lists.removed.items);
    cairn_buffer_free(&lists.left.items);
    cairn_buffer_free(&lists.slow.items);
    cairn_buffer_free(&lists.spins.items);
    cairn_buffer_free(&lists.added.items);
    cairn_buffer_free(&lists.bodies.items);
    return parts;
}
