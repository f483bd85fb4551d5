#include "server/sim/printer.h"

#include "common/os/memory.h"
#include "common/text/number.h"
#include "common/text/text.h"
#include "proto/json/json.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FLUSH_SIZE = 64 * 1024 /* bytes: the line of a large world is never held whole */
};

static void flush(cairn_buffer *text)
{
    if (text->failed) {
        cairn_out_of_memory();
    }
    if (text->size > 0) {
        fwrite(text->data, 1, text->size, stdout);
    }
    cairn_buffer_clear(text);
}

static void append(cairn_buffer *text, const char *literal)
{
    cairn_buffer_append(text, literal, strlen(literal));
}

static void append_floats(cairn_buffer *text, const char *opening, const float *values, int count)
{
    for (int i = 0; i < count; i++) {
        append(text, i == 0 ? opening : ", ");
        cairn_text_append_float(text, values[i]);
    }
    append(text, "]");
}

static void append_vector(cairn_buffer *text, const char *opening, cairn_vec3 v)
{
    append_floats(text, opening, (const float[]){v.x, v.y, v.z}, 3);
}

static void print_body(void *context, const cairn_world_body *body)
{
    cairn_printer *printer = context;
    cairn_buffer *text = &printer->line;
    const cairn_position p = body->pose.position;
    const cairn_quat q = body->pose.rotation;
    cairn_buffer_printf(text, "%s{\"id\": %" PRIu64, printer->needs_comma ? ", " : "", body->id);
    if (body->name) {
        append(text, ", \"name\": ");
        cairn_text_append_json(text, body->name, strlen(body->name));
    }
    cairn_buffer_printf(text, ", \"position\": [%s, %s, %s]", cairn_format_double(p.x).text,
                        cairn_format_double(p.y).text, cairn_format_double(p.z).text);
    append_floats(text, ", \"rotation\": [", (const float[]){q.x, q.y, q.z, q.w}, 4);
    append_vector(text, ", \"velocity\": [", body->velocity);
    append_vector(text, ", \"angular_velocity\": [", body->angular_velocity);
    append(text, body->asleep ? ", \"asleep\": true}" : ", \"asleep\": false}");
    printer->needs_comma = true;
    if (text->size > FLUSH_SIZE) {
        flush(text);
    }
}

void cairn_printer_add_events(void *printer, cairn_id client, cairn_bytes items, uint32_t count)
{
    (void)client;
    cairn_buffer *text = &((cairn_printer *)printer)->events;
    msgpack_unpacked item;
    msgpack_unpacked_init(&item);
    size_t offset = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (msgpack_unpack_next(&item, (const char *)items.data, items.size, &offset) <= 0) {
            cairn_out_of_memory();
        }
        append(text, text->size > 0 ? ", " : "");
        cairn_json_write(text, &item.data, CAIRN_JSON_ONE_LINE);
    }
    msgpack_unpacked_destroy(&item);
}

void cairn_printer_add_result(cairn_printer *printer, const cairn_script_report *report)
{
    cairn_buffer *text = &printer->results;
    cairn_buffer_printf(text, "%s{\"entry\": %u, \"op\": \"%s\", \"result\": ",
                        text->size > 0 ? ", " : "", report->index, report->op);
    cairn_json_write_packed(text, report->result, CAIRN_JSON_ONE_LINE);
    append(text, "}");
}

static void print_list_if_any(const char *key, cairn_buffer *items)
{
    if (items->size > 0) {
        printf(", \"%s\": [", key);
        flush(items);
        printf("]");
    }
}

void cairn_printer_print_frame(cairn_printer *printer, const cairn_world *world, uint64_t tick,
                               double time)
{
    printf("{\"tick\": %" PRIu64 ", \"time\": %s, \"awake\": %u, \"hash\": \"%016" PRIx64
           "\", \"bodies\": [",
           tick, cairn_format_double(time).text, cairn_world_get_figures(world).awake,
           cairn_world_hash(world));
    printer->needs_comma = false;
    cairn_world_visit_bodies(world, print_body, printer);
    append(&printer->line, "]");
    flush(&printer->line);
    print_list_if_any("events", &printer->events);
    print_list_if_any("results", &printer->results);
    printf("}\n");
}

static int compare_floats(const void *left, const void *right)
{
    const float a = *(const float *)left;
    const float b = *(const float *)right;
    return (a > b) - (a < b);
}

/* By nearest rank. */
static double percentile(const float *sorted, uint32_t count, uint64_t percent)
{
    return count > 0 ? sorted[(count * percent + 99) / 100 - 1] : 0;
}

void cairn_printer_print_summary(const cairn_world *world, float *step_ms, uint32_t ticks)
{
    double total = 0;
    for (uint32_t i = 0; i < ticks; i++) {
        total += step_ms[i];
    }
    if (ticks > 0) {
        qsort(step_ms, ticks, sizeof *step_ms, compare_floats);
    }
    const cairn_world_figures figures = cairn_world_get_figures(world);
    printf("{\"ticks\": %u, \"bodies\": %u, \"awake\": %u, \"hash\": \"%016" PRIx64
           "\", \"step_ms_mean\": %.4g, \"step_ms_p50\": %.4g, \"step_ms_p99\": %.4g}\n",
           ticks, figures.bodies, figures.awake, cairn_world_hash(world),
           ticks > 0 ? total / ticks : 0, percentile(step_ms, ticks, 50),
           percentile(step_ms, ticks, 99));
}

void cairn_printer_print_document(cairn_printer *printer, cairn_bytes packed)
{
    cairn_json_write_packed(&printer->line, packed, CAIRN_JSON_INDENTED);
    append(&printer->line, "\n");
    flush(&printer->line);
}

void cairn_printer_free(cairn_printer *printer)
{
    cairn_buffer_free(&printer->line);
    cairn_buffer_free(&printer->events);
    cairn_buffer_free(&printer->results);
}
