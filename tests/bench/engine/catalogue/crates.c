/* Scenes of crates, balls and capsules. */
#include "common/containers/array.h"
#include "tests/bench/engine/catalogue/scenes.h"

#define CRATE "{\"type\": \"box\", \"size\": [1, 1, 1]}"
#define BALL "{\"type\": \"sphere\", \"radius\": 0.5}"
#define CAPSULE "{\"type\": \"capsule\", \"radius\": 0.3, \"length\": 0.8}"

enum {
    LAYERS = 5 /* of the scenes that grow sideways */
};

/* Metres between the pieces of a pile or drum: none touch at first. */
static const double PITCH = 1.5;

/* In [-1, 1). A linear congruential generator, on whose offsets the published drifts depend. */
static double noise(bench_writer *out)
{
    out->random.state = (uint32_t)(out->random.state * 1664525 + 1013904223);
    return (double)(out->random.state >> 8) * 0x1p-23 - 1;
}

static void begin_body(bench_writer *out, const char *name, cairn_position at, const char *shape)
{
    bench_begin_body(out, name, at);
    bench_write(out, "%s", shape);
}

static void repeat(bench_writer *out, uint32_t side, uint32_t layers, double spacing)
{
    bench_write(out, ", \"repeat\": {\"count\": [%u, %u, %u], \"step\": [%g, 1, %g]}", side, layers,
                side, spacing, spacing);
}

static void add_piece(bench_writer *out, uint32_t number, cairn_position at)
{
    static const char *const SHAPES[] = {CRATE, BALL, CAPSULE};
    at.x += noise(out) / 10;
    at.z += noise(out) / 10;
    begin_body(out, "piece", at, SHAPES[number % CAIRN_COUNT_OF(SHAPES)]);
}

void bench_scene_tower(bench_writer *out, uint32_t side)
{
    const double corner = (1.0 - side) / 2;
    bench_add_ground(out, 400);
    begin_body(out, "crate", (cairn_position){corner, 0.5, corner}, CRATE);
    repeat(out, side, side, 1);
}

void bench_scene_pyramid(bench_writer *out, uint32_t base)
{
    bench_add_ground(out, 400);
    for (uint32_t side = base; side > 0; side--) {
        const double corner = (1.0 - side) / 2;
        begin_body(out, "layer", (cairn_position){corner, base - side + 0.5, corner}, CRATE);
        repeat(out, side, 1, 1);
    }
}

static void add_pen_of_pieces(bench_writer *out, uint32_t side, uint32_t layers)
{
    const double width = side * 1.7 + 2;
    bench_add_ground(out, fmax(400, width));
    for (int sign = -1; sign <= 1; sign += 2) {
        const double middle = sign * (width - 1) / 2;
        bench_add_static_box(out, "wall", (cairn_position){middle, 20, 0},
                             (cairn_position){1, 40, width});
        bench_add_static_box(out, "wall", (cairn_position){0, 20, middle},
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

void bench_scene_pile(bench_writer *out, uint32_t layers)
{
    add_pen_of_pieces(out, 20, layers);
}

static uint32_t side_for(uint32_t bodies)
{
    return (uint32_t)ceil(sqrt((double)bodies / LAYERS));
}

void bench_scene_heap(bench_writer *out, uint32_t bodies)
{
    add_pen_of_pieces(out, side_for(bodies), LAYERS);
}

static void add_field_of_crates(bench_writer *out, uint32_t side, uint32_t layers)
{
    const double corner = floor(side / 2.0) * -2.5;
    bench_add_ground(out, side * 2.5 + 200);
    begin_body(out, "crate", (cairn_position){corner, 0.5, corner}, CRATE);
    repeat(out, side, layers, 2.5);
}

void bench_scene_stacks(bench_writer *out, uint32_t bodies)
{
    add_field_of_crates(out, side_for(bodies), LAYERS);
}

void bench_scene_sleepers(bench_writer *out, uint32_t side)
{
    add_field_of_crates(out, side, 1);
    begin_body(out, "ball", (cairn_position){-98.75, 3, -98.75}, BALL);
    repeat(out, 10, 1, 20);
    bench_write(out, ", \"restitution\": 0.9, \"can_sleep\": false");
}

void bench_scene_column(bench_writer *out, uint32_t height)
{
    bench_add_ground(out, 400);
    for (uint32_t i = 0; i < height; i++) {
        const double x = noise(out) / 100;
        const double z = noise(out) / 100;
        begin_body(out, "crate", (cairn_position){x, i + 0.5, z}, CRATE);
    }
}

void bench_scene_ratio(bench_writer *out, uint32_t ratio)
{
    bench_add_ground(out, 400);
    begin_body(out, "light", (cairn_position){0, 0.5, 0}, CRATE);
    bench_write(out, ", \"mass\": 1");
    begin_body(out, "heavy", (cairn_position){0, 1.5, 0}, CRATE);
    bench_write(out, ", \"mass\": %u", ratio);
}

/* A box of the drum: placed `at`, then turned about the drum's axis, z. */
static void add_plank(bench_writer *out, cairn_position at, cairn_position size, double angle)
{
    bench_write(out,
                "\n {\"shape\": {\"type\": \"box\", \"size\": [%g, %g, %g]}, "
                "\"position\": [%.5f, %.5f, %g], \"rotation\": [0, 0, %.7f, %.7f]}",
                size.x, size.y, size.z, at.x * cos(angle), at.x * sin(angle), at.z, sin(angle / 2),
                cos(angle / 2));
}

/* Inside, it is 28 m across and 30 m long. Ribs on every third stave lift the load. */
static void add_drum(bench_writer *out)
{
    enum {
        STAVES = 24
    };
    begin_body(out, "drum", (cairn_position){0}, "{\"type\": \"compound\", \"children\": [");
    for (uint32_t i = 0; i < STAVES; i++) {
        const double angle = 2 * CAIRN_PI * i / STAVES;
        add_plank(out, (cairn_position){.x = 14.5}, (cairn_position){1, 4, 30}, angle);
        bench_write(out, ",");
        if (i % 3 == 0) {
            add_plank(out, (cairn_position){.x = 13.75}, (cairn_position){1.5, 0.5, 30}, angle);
            bench_write(out, ",");
        }
    }
    add_plank(out, (cairn_position){.z = -15.5}, (cairn_position){30, 30, 1}, 0);
    bench_write(out, ",");
    add_plank(out, (cairn_position){.z = 15.5}, (cairn_position){30, 30, 1}, 0);
    bench_write(out, "]}, \"type\": \"kinematic\", \"angular_velocity\": [0, 0, 0.4]");
}

void bench_scene_drum(bench_writer *out, uint32_t pieces)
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

/* Each is one crate thick, and touches no other. */
void bench_scene_many_pyramids(bench_writer *out, uint32_t side)
{
    enum {
        BASE = 10
    };
    bench_add_ground(out, 24.0 * side);
    for (uint32_t i = 0; i < side; i++) {
        for (uint32_t k = 0; k < side; k++) {
            for (uint32_t row = 0; row < BASE; row++) {
                const double left = 11.0 * i - 5.0 * side + (row + 1.0 - BASE) / 2;
                begin_body(out, "row", (cairn_position){left, row + 0.5, 11.0 * k - 5.0 * side},
                           CRATE);
                bench_write(
                    out,
                    ", \"density\": 100, \"repeat\": {\"count\": [%u, 1, 1], \"step\": [1, 0, 0]}",
                    BASE - row);
            }
        }
    }
}
