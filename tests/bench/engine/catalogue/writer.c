#include "tests/bench/engine/catalogue/writer.h"

#include "common/text/number.h"

#include <string.h>

void bench_begin_item(bench_writer *out, const char *list)
{
    if (out->list && strcmp(out->list, list) == 0) {
        bench_write(out, "},\n{");
    } else {
        bench_write(out, "%s, \"%s\": [\n{", out->list ? "}\n]" : "", list);
    }
    out->list = list;
}

void bench_end_scene(bench_writer *out)
{
    bench_write(out, "}\n]}\n");
}

static void write_triple(bench_writer *out, cairn_position p)
{
    bench_write(out, "[%s, %s, %s]", cairn_format_double(p.x).text, cairn_format_double(p.y).text,
                cairn_format_double(p.z).text);
}

/* An item of a list of points. Shapes are kept as floats, so more digits would be wasted. */
static void write_point(bench_writer *out, cairn_position p, bool is_first)
{
    bench_write(out, "%s[%.6f, %.6f, %.6f]", is_first ? "" : ", ", p.x, p.y, p.z);
}

uint32_t bench_begin_body(bench_writer *out, const char *name, cairn_position at)
{
    bench_begin_item(out, "bodies");
    bench_write(out, "\"name\": \"%s%u\"", name, out->bodies);
    bench_write_vector(out, "position", at);
    bench_write(out, ", \"shape\": ");
    return ++out->bodies;
}

void bench_write_vector(bench_writer *out, const char *key, cairn_position vector)
{
    bench_write(out, ", \"%s\": ", key);
    write_triple(out, vector);
}

void bench_write_rotation(bench_writer *out, cairn_quat rotation)
{
    bench_write(out, ", \"rotation\": [%.7f, %.7f, %.7f, %.7f]", (double)rotation.x,
                (double)rotation.y, (double)rotation.z, (double)rotation.w);
}

void bench_write_static(bench_writer *out)
{
    bench_write(out, ", \"type\": \"static\"");
}

void bench_write_box(bench_writer *out, cairn_position size)
{
    bench_write(out, "{\"type\": \"box\", \"size\": [%g, %g, %g]}", size.x, size.y, size.z);
}

void bench_write_sphere(bench_writer *out, double radius)
{
    bench_write(out, "{\"type\": \"sphere\", \"radius\": %g}", radius);
}

void bench_write_capsule(bench_writer *out, double radius, double length)
{
    bench_write(out, "{\"type\": \"capsule\", \"radius\": %g, \"length\": %g}", radius, length);
}

void bench_write_hull(bench_writer *out, const cairn_position *points, uint32_t count)
{
    bench_write(out, "{\"type\": \"hull\", \"points\": [");
    for (uint32_t i = 0; i < count; i++) {
        write_point(out, points[i], i == 0);
    }
    bench_write(out, "]}");
}

void bench_write_mesh(bench_writer *out, uint32_t columns, uint32_t rows, double cell,
                      cairn_position (*surface)(double x, double z))
{
    bench_write(out, "{\"type\": \"mesh\", \"vertices\": [");
    for (uint32_t x = 0; x <= columns; x++) {
        for (uint32_t z = 0; z <= rows; z++) {
            write_point(out, surface((x - columns / 2.0) * cell, (z - rows / 2.0) * cell),
                        x + z == 0);
        }
    }
    bench_write(out, "], \"triangles\": [");
    for (uint32_t x = 0; x < columns; x++) {
        for (uint32_t z = 0; z < rows; z++) {
            const uint32_t left = x * (rows + 1) + z;
            const uint32_t right = left + rows + 1;
            bench_write(out, "%s[%u, %u, %u], [%u, %u, %u]", x + z == 0 ? "" : ", ", left, left + 1,
                        right, right, left + 1, right + 1);
        }
    }
    bench_write(out, "]}");
}

void bench_add_static_box(bench_writer *out, const char *name, cairn_position at,
                          cairn_position size)
{
    bench_begin_body(out, name, at);
    bench_write_box(out, size);
    bench_write_static(out);
}

void bench_add_ground(bench_writer *out, double width)
{
    bench_add_static_box(out, "ground", (cairn_position){0, -1, 0},
                         (cairn_position){width, 2, width});
}

cairn_position bench_random_direction(bench_writer *out, double length)
{
    const double y = cairn_random_between(&out->random, -1, 1);
    const double angle = cairn_random_between(&out->random, 0, 2 * CAIRN_PI);
    const double radius = length * sqrt(1 - y * y);
    return (cairn_position){radius * cos(angle), length * y, radius * sin(angle)};
}

/* Shoemake's method, from Graphics Gems III. */
cairn_quat bench_random_rotation(bench_writer *out)
{
    const double share = cairn_random_between(&out->random, 0, 1);
    const double first = cairn_random_between(&out->random, 0, 2 * CAIRN_PI);
    const double second = cairn_random_between(&out->random, 0, 2 * CAIRN_PI);
    return (cairn_quat){(float)(sqrt(share) * sin(first)), (float)(sqrt(share) * cos(first)),
                        (float)(sqrt(1 - share) * sin(second)),
                        (float)(sqrt(1 - share) * cos(second))};
}

cairn_position bench_random_point(bench_writer *out, double half_width)
{
    const double x = cairn_random_between(&out->random, -half_width, half_width);
    const double y = cairn_random_between(&out->random, -half_width, half_width);
    const double z = cairn_random_between(&out->random, -half_width, half_width);
    return (cairn_position){x, y, z};
}
