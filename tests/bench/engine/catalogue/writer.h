/* Writes a scene file: its bodies, then any joints, then any script. */
#pragma once

#include "common/containers/buffer.h"
#include "common/math/quat.h"
#include "common/math/random.h"

typedef struct bench_writer {
    cairn_buffer *text;
    cairn_random random;
    const char *list; /* the key of the list that is open */
    uint32_t bodies;
} bench_writer;

/* Appends to the text, as printf does. */
#define bench_write(out, ...) cairn_buffer_printf((out)->text, __VA_ARGS__)

/* Starts an object in that list, and leaves it open for more keys. The next one closes it. */
void bench_begin_item(bench_writer *out, const char *list);
void bench_end_scene(bench_writer *out);

/* Gives the body's id, if no body before it repeats. A shape must be written next. */
uint32_t bench_begin_body(bench_writer *out, const char *name, cairn_position at);

/* Keys of the open object, after its first. */
void bench_write_vector(bench_writer *out, const char *key, cairn_position vector);
void bench_write_rotation(bench_writer *out, cairn_quat rotation);
void bench_write_static(bench_writer *out);

/* Shapes. */
void bench_write_box(bench_writer *out, cairn_position size);
void bench_write_sphere(bench_writer *out, double radius);
void bench_write_capsule(bench_writer *out, double radius, double length);
void bench_write_hull(bench_writer *out, const cairn_position *points, uint32_t count);

/* A mesh over a grid, which faces up if `surface` keeps x and z. It is given points of the plane
 * y = 0, `cell` apart and centred on the origin, and gives the vertices. */
void bench_write_mesh(bench_writer *out, uint32_t columns, uint32_t rows, double cell,
                      cairn_position (*surface)(double x, double z));

/* Whole bodies. The ground's top is at y = 0. */
void bench_add_static_box(bench_writer *out, const char *name, cairn_position at,
                          cairn_position size);
void bench_add_ground(bench_writer *out, double width);

/* Uniform over all unit vectors, or all rotations. */
cairn_position bench_random_direction(bench_writer *out, double length);
cairn_quat bench_random_rotation(bench_writer *out);

/* Uniform in the cube of that half-width about the origin. */
cairn_position bench_random_point(bench_writer *out, double half_width);
