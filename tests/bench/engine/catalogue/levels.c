/* Static scenes for characters to walk through. */
#include "tests/bench/engine/catalogue/scenes.h"

/* Flights of eight steps of 0.2 m by 0.3 m, up and down again along x. */
void bench_scene_stairs(bench_writer *out, uint32_t flights)
{
    bench_add_ground(out, 200);
    for (uint32_t flight = 0; flight < flights; flight++) {
        const double x = 6.0 * flight - 3.0 * flights;
        for (int step = 0; step < 8; step++) {
            bench_add_static_box(out, "step", (cairn_position){x, 0.1 + 0.2 * step, 0},
                                 (cairn_position){5.2 - 0.6 * step, 0.2, 120});
        }
    }
}

/* Turned about y, and from ankle to head high, so that some are steps and the rest are walls. */
void bench_scene_box_yard(bench_writer *out, uint32_t count)
{
    bench_add_ground(out, 200);
    for (uint32_t i = 0; i < count; i++) {
        const cairn_position at = bench_random_point(out, 50);
        const double height = cairn_random_between(&out->random, 0.1, i % 2 == 0 ? 0.4 : 2);
        bench_begin_body(out, "box", (cairn_position){at.x, height / 2, at.z});
        bench_write_box(out, (cairn_position){1, height, 1.5});
        bench_write_rotation(out, quat_from_axis_angle((cairn_vec3){0, 1, 0}, (float)at.y));
        bench_write_static(out);
    }
}
