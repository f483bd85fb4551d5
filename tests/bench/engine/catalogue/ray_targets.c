/* Static scenes to cast rays at. */
#include "common/containers/array.h"
#include "tests/bench/engine/catalogue/scenes.h"

/* Somewhere in a cube with 125 m³ for each body. A shape must be written next. */
static void begin_scattered_body(bench_writer *out, uint32_t count)
{
    bench_begin_body(out, "target", bench_random_point(out, 2.5 * cbrt(count)));
}

void bench_scene_box_field(bench_writer *out, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        begin_scattered_body(out, count);
        bench_write_box(out, (cairn_position){1, 1.5, 2});
        bench_write_rotation(out, bench_random_rotation(out));
        bench_write_static(out);
    }
}

void bench_scene_hull_field(bench_writer *out, uint32_t count)
{
    cairn_position corners[24];
    for (size_t i = 0; i < CAIRN_COUNT_OF(corners); i++) {
        corners[i] = bench_random_direction(out, 1.2);
    }
    for (uint32_t i = 0; i < count; i++) {
        begin_scattered_body(out, count);
        bench_write_hull(out, corners, CAIRN_COUNT_OF(corners));
        bench_write_rotation(out, bench_random_rotation(out));
        bench_write_static(out);
    }
}

static cairn_position rough_hills(double x, double z)
{
    return (cairn_position){x, 8 * sin(x / 15) * cos(z / 19) + sin(x / 2) * sin(z / 3), z};
}

void bench_scene_terrain(bench_writer *out, uint32_t side)
{
    bench_begin_body(out, "terrain", (cairn_position){0});
    bench_write_mesh(out, side, side, 1, rough_hills);
    bench_write_static(out);
}
