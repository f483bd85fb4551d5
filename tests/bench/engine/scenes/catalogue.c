#include "tests/bench/engine/scenes/catalogue.h"

#include "common/containers/array.h"
#include "common/math/vec3.h"
#include "common/text/number.h"

#include <string.h>

#define CRATE "{\"type\": \"box\", \"size\": [1, 1, 1]}"
#define BALL "{\"type\": \"sphere\", \"radius\": 0.5}"
#define CAPSULE "{\"type\": \"capsule\", \"radius\": 0.3, \"length\": 0.8}"

enum {
    MAX_SIZE = 1000000, /* the N in a name */
    LAYERS = 5,         /* of the scenes that grow sideways */
};

/* Metres between the pieces of a pile or drum: none touch at first. */
static const double PITCH = 1.5;

typedef struct script {
    cairn_buffer *text;
    uint32_t bodies;
    uint32_t seed;
} script;

/* In [-1, 1). */
static double noise(script *out)
{
    out->seed = out->seed * 1664525 + 1013904223;
    return (out->seed >> 8) * 0x1p-23 - 1;
}

/* Leaves the body open for more keys. The next one, or the end of the scene, closes it. */
static void begin_body(script *out, const char *name, cairn_position at, const char *shape)
{
    cairn_buffer_printf(
        out->text, "%s\n{\"name\": \"%s%u\", \"position\": [%s, %s, %s], \"shape\": %s",
        out->bodies > 0 ? "}," : "", name, out->bodies, cairn_format_double(at.x).text,
        cairn_format_double(at.y).text, cairn_format_double(at.z).text, shape);
    out->bodies++;
}

static void repeat(script *out, uint32_t side, uint32_t layers, double spacing)
{
    cairn_buffer_printf(out->text, ", \"repeat\": {\"count\": [%u, %u, %u], \"step\": [%g, 1, %g]}",
                        side, layers, side, spacing, spacing);
}

static void add_static_box(script *out, const char *name, cairn_position at, cairn_position size)
{
    begin_body(out, name, at, "");
    cairn_buffer_printf(out->text,
                        "{\"type\": \"box\", \"size\": [%g, %g, %g]}, \"type\": \"static\"", size.x,
                        size.y, size.z);
}

static void add_ground(script *out, double size)
{
    add_static_box(out, "ground", (cairn_position){0, -1, 0}, (cairn_position){size, 2, size});
}

static void add_piece(script *out, uint32_t number, cairn_position at)
{
    static const char *const SHAPES[] = {CRATE, BALL, CAPSULE};
    at.x += noise(out) / 10;
    at.z += noise(out) / 10;
    begin_body(out, "piece", at, SHAPES[number % CAIRN_COUNT_OF(SHAPES)]);
}

static void write_tower(script *out, uint32_t side)
{
    const double corner = (1.0 - side) / 2;
    add_ground(out, 400);
    begin_body(out, "crate", (cairn_position){corner, 0.5, corner}, CRATE);
    repeat(out, side, side, 1);
}

static void write_pyramid(script *out, uint32_t base)
{
    add_ground(out, 400);
    for (uint32_t side = base; side > 0; side--) {
        const double corner = (1.0 - side) / 2;
        begin_body(out, "layer", (cairn_position){corner, base - side + 0.5, corner}, CRATE);
        repeat(out, side, 1, 1);
    }
}

static void add_pen_of_pieces(script *out, uint32_t side, uint32_t layers)
{
    const double width = side * 1.7 + 2;
    add_ground(out, fmax(400, width));
    for (int sign = -1; sign <= 1; sign += 2) {
        const double middle = sign * (width - 1) / 2;
        add_static_box(out, "wall", (cairn_position){middle, 20, 0},
                       (cairn_position){1, 40, width});
        add_static_box(out, "wall", (cairn_position){0, 20, middle},
                       (cairn_position){width, 40, 1});
    }
    const double centre = (side - 1) / 2.0;
    for (uint32_t n = 0; n < side * side * layers; n++) {
        const uint32_t layer = n / (side * side);
        const uint32_t row = n / side % side;
        const uint32_t column = n % side;
        /* By place and not by `n`, so that a piece has the same neighbours in a pen of any size. */
        add_piece(
            out, layer + 2 * row + column,
            (cairn_position){(row - centre) * PITCH, 1 + layer * PITCH, (column - centre) * PITCH});
    }
}

static void write_pile(script *out, uint32_t layers)
{
    add_pen_of_pieces(out, 20, layers);
}

static uint32_t side_for(uint32_t bodies)
{
    return (uint32_t)ceil(sqrt((double)bodies / LAYERS));
}

static void write_heap(script *out, uint32_t bodies)
{
    add_pen_of_pieces(out, side_for(bodies), LAYERS);
}

static void add_field_of_crates(script *out, uint32_t side, uint32_t layers)
{
    const double corner = floor(side / 2.0) * -2.5;
    add_ground(out, side * 2.5 + 200);
    begin_body(out, "crate", (cairn_position){corner, 0.5, corner}, CRATE);
    repeat(out, side, layers, 2.5);
}

static void write_stacks(script *out, uint32_t bodies)
{
    add_field_of_crates(out, side_for(bodies), LAYERS);
}

static void write_sleepers(script *out, uint32_t side)
{
    add_field_of_crates(out, side, 1);
    begin_body(out, "ball", (cairn_position){-98.75, 3, -98.75}, BALL);
    repeat(out, 10, 1, 20);
    cairn_buffer_append_text(out->text, ", \"restitution\": 0.9, \"can_sleep\": false");
}

static void write_column(script *out, uint32_t height)
{
    add_ground(out, 400);
    for (uint32_t i = 0; i < height; i++) {
        const double x = noise(out) / 100;
        const double z = noise(out) / 100;
        begin_body(out, "crate", (cairn_position){x, i + 0.5, z}, CRATE);
    }
}

static void write_ratio(script *out, uint32_t ratio)
{
    add_ground(out, 400);
    begin_body(out, "light", (cairn_position){0, 0.5, 0}, CRATE);
    cairn_buffer_append_text(out->text, ", \"mass\": 1");
    begin_body(out, "heavy", (cairn_position){0, 1.5, 0}, CRATE);
    cairn_buffer_printf(out->text, ", \"mass\": %u", ratio);
}

/* A box of the drum: placed `at`, then turned about the drum's axis, z. */
static void add_plank(script *out, cairn_position at, cairn_position size, double angle)
{
    cairn_buffer_printf(out->text,
                        "\n {\"shape\": {\"type\": \"box\", \"size\": [%g, %g, %g]}, "
                        "\"position\": [%.5f, %.5f, %g], \"rotation\": [0, 0, %.7f, %.7f]}",
                        size.x, size.y, size.z, at.x * cos(angle), at.x * sin(angle), at.z,
                        sin(angle / 2), cos(angle / 2));
}

/* Inside, it is 28 m across and 30 m long. Ribs on every third stave lift the load. */
static void add_drum(script *out)
{
    enum {
        STAVES = 24
    };
    begin_body(out, "drum", (cairn_position){0}, "{\"type\": \"compound\", \"children\": [");
    for (uint32_t i = 0; i < STAVES; i++) {
        const double angle = 2 * CAIRN_PI * i / STAVES;
        add_plank(out, (cairn_position){.x = 14.5}, (cairn_position){1, 4, 30}, angle);
        cairn_buffer_append_text(out->text, ",");
        if (i % 3 == 0) {
            add_plank(out, (cairn_position){.x = 13.75}, (cairn_position){1.5, 0.5, 30}, angle);
            cairn_buffer_append_text(out->text, ",");
        }
    }
    add_plank(out, (cairn_position){.z = -15.5}, (cairn_position){30, 30, 1}, 0);
    cairn_buffer_append_text(out->text, ",");
    add_plank(out, (cairn_position){.z = 15.5}, (cairn_position){30, 30, 1}, 0);
    cairn_buffer_append_text(out->text,
                             "]}, \"type\": \"kinematic\", \"angular_velocity\": [0, 0, 0.4]");
}

static void write_drum(script *out, uint32_t pieces)
{
    add_drum(out);
    uint32_t placed = 0;
    for (int y = -8; y <= 8; y++) {
        for (int x = -8; x <= 8; x++) {
            const bool is_clear_of_the_ribs = hypot(x, y) * PITCH <= 12.1;
            for (int z = -10; z <= 10 && is_clear_of_the_ribs && placed < pieces; z++) {
                add_piece(out, placed++, (cairn_position){x * PITCH, y * PITCH, z * 1.4});
            }
        }
    }
}

typedef struct entry {
    const char *name;
    void (*write)(script *out, uint32_t size);
    uint32_t size; /* zero if it follows the name */
    bool flows;
} entry;

static const entry ENTRIES[] = {
    {"tower", write_tower, 7, false},        {"pyramid", write_pyramid, 20, false},
    {"pile", write_pile, 25, true},          {"drum", write_drum, 4000, true},
    {"sleepers", write_sleepers, 316, true}, {"column-", write_column, 0, false},
    {"ratio-", write_ratio, 0, false},       {"stacks-", write_stacks, 0, false},
    {"heap-", write_heap, 0, true},
};

/* Zero unless `name` means this entry. */
static uint32_t size_named(const entry *scene, const char *name)
{
    if (scene->size > 0) {
        return strcmp(name, scene->name) == 0 ? scene->size : 0;
    }
    const size_t stem = strlen(scene->name);
    uint64_t size = 0;
    const bool matches = strncmp(name, scene->name, stem) == 0 &&
                         cairn_parse_unsigned(name + stem, &size) && size <= MAX_SIZE;
    return matches ? (uint32_t)size : 0;
}

bool bench_catalogue_write(const char *name, cairn_buffer *text, bool *flows)
{
    for (size_t i = 0; i < CAIRN_COUNT_OF(ENTRIES); i++) {
        const uint32_t size = size_named(&ENTRIES[i], name);
        if (size > 0) {
            cairn_buffer_append_text(text, "{\"version\": 1, \"bodies\": [");
            ENTRIES[i].write(&(script){.text = text, .seed = 12345}, size);
            cairn_buffer_append_text(text, "}\n]}\n");
            *flows = ENTRIES[i].flows;
            return true;
        }
    }
    return false;
}
