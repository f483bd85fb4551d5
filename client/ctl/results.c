#include "client/ctl/results.h"

#include "client/ctl/readable.h"
#include "common/containers/array.h"
#include "proto/value/value.h"

#include <inttypes.h>
#include <string.h>

/* The pairs of a map that is put together from others, whose values it borrows. */
typedef CAIRN_ARRAY(msgpack_object_kv) pair_list;

static msgpack_object text_value(const char *text)
{
    return (msgpack_object){MSGPACK_OBJECT_STR, {.str = {(uint32_t)strlen(text), text}}};
}

static msgpack_object map_value(msgpack_object_kv *pairs, uint32_t count)
{
    return (msgpack_object){MSGPACK_OBJECT_MAP, {.map = {count, pairs}}};
}

static void add_pairs_but(pair_list *pairs, const msgpack_object *map, const char *left_out)
{
    const uint32_t count = cairn_value_is(map, MSGPACK_OBJECT_MAP) ? map->via.map.size : 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!cairn_value_is_string(&map->via.map.ptr[i].key, left_out)) {
            cairn_array_push(pairs, map->via.map.ptr[i]);
        }
    }
}

static void write_and_free(cairn_buffer *out, pair_list *pairs)
{
    const msgpack_object map = map_value(pairs->items, pairs->count);
    cairn_ctl_write_table(out, &map);
    cairn_array_free(pairs);
}

/* A bucket is [microseconds, count]. */
static double bucket_field(const msgpack_object *buckets, uint32_t bucket, uint32_t field)
{
    double value = 0;
    cairn_value_to_real(cairn_value_at(cairn_value_at(buckets, bucket), field), &value);
    return value;
}

/* In milliseconds, from buckets in rising order. */
static msgpack_object_kv percentile(const char *name, const msgpack_object *buckets, double share)
{
    const uint32_t count = cairn_value_length(buckets);
    double total = 0;
    for (uint32_t i = 0; i < count; i++) {
        total += bucket_field(buckets, i, 1);
    }
    double microseconds = 0;
    double seen = 0;
    for (uint32_t i = 0; i < count && seen < share * total; i++) {
        microseconds = bucket_field(buckets, i, 0);
        seen += bucket_field(buckets, i, 1);
    }
    return (msgpack_object_kv){text_value(name),
                               {MSGPACK_OBJECT_FLOAT64, {.f64 = microseconds / 1e3}}};
}

void cairn_ctl_write_status(cairn_buffer *out, const msgpack_object *status)
{
    const msgpack_object *buckets = cairn_value_find(status, "tick_lateness_us");
    msgpack_object_kv lateness[] = {percentile("p50", buckets, 0.5),
                                    percentile("p99", buckets, 0.99),
                                    percentile("max", buckets, 1)};
    pair_list pairs = {0};
    add_pairs_but(&pairs, status, "tick_lateness_us");
    if (cairn_value_length(buckets) > 0) {
        cairn_array_push(&pairs,
                         (msgpack_object_kv){text_value("tick_lateness_ms"),
                                             map_value(lateness, CAIRN_COUNT_OF(lateness))});
    }
    write_and_free(out, &pairs);
}

void cairn_ctl_write_description(cairn_buffer *out, const msgpack_object *description)
{
    const msgpack_object *definition = cairn_value_find(description, "body");
    pair_list pairs = {0};
    add_pairs_but(&pairs, description, "body");
    if (!cairn_value_find(definition, "type")) {
        cairn_array_push(&pairs, (msgpack_object_kv){text_value("type"), text_value("dynamic")});
    }
    add_pairs_but(&pairs, definition, "mass");
    write_and_free(out, &pairs);
}

void cairn_ctl_write_spawned(cairn_buffer *out, const msgpack_object *result)
{
    uint64_t id = 0;
    cairn_value_to_uint(cairn_value_at(cairn_value_find(result, "ids"), 0), &id);
    cairn_buffer_printf(out, ", with id %" PRIu64 "\n", id);
}

void cairn_ctl_write_exploded(cairn_buffer *out, const msgpack_object *result)
{
    uint64_t count = 0;
    cairn_value_to_uint(cairn_value_find(result, "count"), &count);
    cairn_buffer_printf(out, ", pushing %" PRIu64 " %s\n", count, count == 1 ? "body" : "bodies");
}

static void write_tables(cairn_buffer *out, const msgpack_object *list)
{
    for (uint32_t i = 0; i < cairn_value_length(list); i++) {
        const msgpack_object *state = cairn_value_at(list, i);
        cairn_buffer_printf(out, "\n");
        if (cairn_value_is_given(state)) {
            cairn_ctl_write_table(out, state);
        } else {
            cairn_buffer_printf(out, "gone\n");
        }
    }
}

void cairn_ctl_write_observed(cairn_buffer *out, const msgpack_object *result)
{
    cairn_buffer_printf(out, "\n");
    write_tables(out, cairn_value_find(result, "bodies"));
    write_tables(out, cairn_value_find(result, "joints"));
}

void cairn_ctl_write_created(cairn_buffer *out, const msgpack_object *result)
{
    cairn_buffer_printf(out, "created\n");
    cairn_ctl_write_table(out, result);
}

void cairn_ctl_write_removed(cairn_buffer *out, const msgpack_object *result)
{
    cairn_buffer_printf(out, "removed\n");
    cairn_ctl_write_table(out, result);
}
