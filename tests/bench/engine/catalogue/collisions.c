/* Scenes of hulls, compounds, meshes and fast bodies. They are the kinds of work that Box3D's and
 * Jolt's own benchmarks measure. */
#include "common/containers/array.h"
#include "tests/bench/engine/catalogue/scenes.h"

static const double TURN = 2 * CAIRN_PI;

static void write_damping(bench_writer *out)
{
    bench_write(out, ", \"linear_damping\": 0.05, \"angular_damping\": 0.05");
}

/* Starts a compound's next child, which is a shape at the compound's origin. */
static void begin_child(bench_writer *out, bool is_first)
{
    bench_write(out,
                "%s{\"shape\": ", is_first ? "{\"type\": \"compound\", \"children\": [" : "}, ");
}

static void end_compound(bench_writer *out)
{
    bench_write(out, "}]}");
}

void bench_scene_convex_pile(bench_writer *out, uint32_t side)
{
    cairn_position corners[32];
    for (size_t i = 0; i < CAIRN_COUNT_OF(corners); i++) {
        corners[i] = bench_random_direction(out, 2);
    }
    bench_add_ground(out, 500);
    bench_begin_body(out, "stone", (cairn_position){-2.0 * side, 2, -2.0 * side});
    bench_write_hull(out, corners, CAIRN_COUNT_OF(corners));
    bench_write(out, ", \"repeat\": {\"count\": [%u, 16, %u], \"step\": [4, 4, 4]}", side, side);
}

static cairn_position hills(double x, double z)
{
    return (cairn_position){x, 5 + 5 * sin(x / 6 + 25) * cos(z / 6 + 25), z};
}

void bench_scene_convex_on_terrain(bench_writer *out, uint32_t side)
{
    static const char MATERIAL[] = ", \"friction\": 0.5, \"restitution\": 0.6";
    static const cairn_position PYRAMID[] = {
        {0, 1, 0}, {1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}};
    bench_begin_body(out, "hills", (cairn_position){0});
    bench_write_mesh(out, 100, 100, 3, hills);
    bench_write_static(out);
    bench_write(out, "%s", MATERIAL);

    const double corner = -7.5 * floor(side / 2.0);
    for (uint32_t layer = 0; layer < 4; layer++) {
        bench_begin_body(out, "piece", (cairn_position){corner, 15 + 2.0 * layer, corner});
        if (layer == 0) {
            bench_write_box(out, (cairn_position){1, 1.5, 2});
        } else if (layer == 1) {
            bench_write_sphere(out, 0.5);
        } else if (layer == 2) {
            bench_write_capsule(out, 0.5, 1.5);
        } else {
            bench_write_hull(out, PYRAMID, CAIRN_COUNT_OF(PYRAMID));
        }
        write_damping(out);
        bench_write(out, "%s, \"repeat\": {\"count\": [%u, 1, %u], \"step\": [7.5, 0, 7.5]}",
                    MATERIAL, side, side);
    }
}

/* A piece of a tube about z, from `inner` to two more in radius, before it is scaled. */
static void write_wedge(bench_writer *out, double scale, double inner, double from, double to)
{
    cairn_position corners[8];
    for (size_t i = 0; i < CAIRN_COUNT_OF(corners); i++) {
        const double radius = scale * (i & 4 ? inner + 2 : inner);
        const double angle = i & 2 ? to : from;
        corners[i] =
            (cairn_position){radius * cos(angle), radius * sin(angle), scale * (i & 1 ? 10 : -10)};
    }
    bench_write_hull(out, corners, CAIRN_COUNT_OF(corners));
}

/* The drum is open at both ends, and grows with its load. */
void bench_scene_washer(bench_writer *out, uint32_t side)
{
    enum {
        STAVES = 36,
        STAVES_PER_PADDLE = 9
    };
    const double scale = side / 20.0;
    const double arc = TURN / STAVES;
    const double height = 21 * scale;
    bench_add_ground(out, 120);
    bench_begin_body(out, "drum", (cairn_position){0, height, 0});
    for (uint32_t i = 0; i < STAVES; i++) {
        begin_child(out, i == 0);
        write_wedge(out, scale, 16, (i - 0.1) * arc, (i + 1.1) * arc);
    }
    for (uint32_t i = 0; i < STAVES; i += STAVES_PER_PADDLE) {
        begin_child(out, false);
        write_wedge(out, scale, 14, i * arc, (i + 1) * arc);
    }
    end_compound(out);
    bench_write(out, ", \"type\": \"kinematic\"");
    bench_write_vector(out, "angular_velocity", (cairn_position){0, 0, TURN * 25 / 360});

    const double corner = -0.4 * side;
    bench_begin_body(out, "cube", (cairn_position){corner, height + corner, corner});
    bench_write_box(out, (cairn_position){0.4, 0.4, 0.4});
    bench_write(out, ", \"repeat\": {\"count\": [%u, %u, %u], \"step\": [0.8, 0.8, 0.8]}", side,
                side, side);
}

static void add_room(bench_writer *out, double half_width)
{
    const double width = 2 * half_width;
    const cairn_position sizes[] = {{0.4, width, width}, {width, 0.4, width}, {width, width, 0.4}};
    for (int axis = 0; axis < 3; axis++) {
        for (int sign = -1; sign <= 1; sign += 2) {
            const double at = sign * half_width;
            const cairn_position middles[] = {{at, 0, 0}, {0, at, 0}, {0, 0, at}};
            bench_add_static_box(out, "wall", middles[axis], sizes[axis]);
            bench_write(out, ", \"friction\": 1, \"restitution\": 1");
        }
    }
}

static void write_l_shape(bench_writer *out)
{
    begin_child(out, true);
    bench_write_capsule(out, 0.125, 1);
    bench_write_vector(out, "position", (cairn_position){0, 0.5, 0});
    begin_child(out, false);
    bench_write_box(out, (cairn_position){1, 0.25, 0.25});
    bench_write_vector(out, "position", (cairn_position){0.5, 0, 0});
    end_compound(out);
}

/* Each body has 200 m³ of the room. */
void bench_scene_fast_bodies(bench_writer *out, uint32_t count)
{
    const double half_width = round(100 * cbrt(200.0 * count) / 2) / 100;
    add_room(out, half_width);
    for (uint32_t i = 0; i < count; i++) {
        bench_begin_body(out, "shot", bench_random_point(out, 0.9 * half_width));
        if (i % 3 == 0) {
            bench_write_sphere(out, 0.5);
        } else if (i % 3 == 1) {
            bench_write_box(out, (cairn_position){0.5, 1, 1});
        } else {
            write_l_shape(out);
        }
        bench_write_rotation(out, bench_random_rotation(out));
        bench_write_vector(out, "velocity", bench_random_direction(out, 250));
        bench_write(out, ", \"friction\": %g", cairn_random_between(&out->random, 0.5, 1));
        bench_write(out, ", \"restitution\": %g", cairn_random_between(&out->random, 0.9, 1));
        write_damping(out);
    }
}

void bench_scene_large_world(bench_writer *out, uint32_t side)
{
    enum {
        BALLS_A_SIDE = 10
    };
    const double corner = -5.0 * (side - 1);
    bench_add_static_box(out, "tile", (cairn_position){corner, 0, corner},
                         (cairn_position){10, 0.5, 10});
    bench_write(out, ", \"repeat\": {\"count\": [%u, 1, %u], \"step\": [10, 0, 10]}", side, side);
    for (uint32_t i = 0; i < BALLS_A_SIDE; i++) {
        for (uint32_t k = 0; k < BALLS_A_SIDE; k++) {
            const double x = 8.0 * side * ((i + 0.5) / BALLS_A_SIDE - 0.5);
            const double z = 8.0 * side * ((k + 0.5) / BALLS_A_SIDE - 0.5);
            const cairn_position velocity = bench_random_point(out, 8);
            bench_begin_body(out, "ball", (cairn_position){x, 1.5, z});
            bench_write_sphere(out, 0.5);
            bench_write_vector(out, "velocity", (cairn_position){velocity.x, 0, velocity.z});
        }
    }
}

/* Hexagonal prisms that taper upwards. Gives the height of their centre of mass. */
static double write_trunk(bench_writer *out)
{
    double bottom = 0.25;
    double radius = 0.75;
    double mass = 0;
    double moment = 0;
    for (int log = 0; log < 22; log++) {
        const double length = 1.5 + 2 * radius;
        cairn_position corners[12];
        for (int i = 0; i < 12; i++) {
            const double angle = TURN * (i % 6) / 6;
            corners[i] = (cairn_position){radius * cos(angle), i < 6 ? bottom : bottom + length,
                                          radius * sin(angle)};
        }
        begin_child(out, log == 0);
        bench_write_hull(out, corners, CAIRN_COUNT_OF(corners));
        mass += radius * radius * length;
        moment += radius * radius * length * (bottom + length / 2);
        bottom += length;
        radius *= 0.95;
    }
    end_compound(out);
    return moment / mass;
}

static cairn_position waves(double x, double z)
{
    return (cairn_position){x, 0.4 * sin(TURN * x / 10) * sin(TURN * z / 20), z};
}

/* They start to turn about their feet, to the left and right by turns. */
void bench_scene_falling_trees(bench_writer *out, uint32_t count)
{
    bench_begin_body(out, "field", (cairn_position){0});
    bench_write_mesh(out, 300, 6 * count + 60, 0.5, waves);
    bench_write_static(out);
    for (uint32_t i = 0; i < count; i++) {
        const double spin = (i % 2 ? -0.25 : 0.25) * (1 + (double)i / count);
        bench_begin_body(out, "tree", (cairn_position){0, 1, 3.0 * i - 1.5 * count});
        const double center = write_trunk(out);
        bench_write(out, ", \"density\": 1, \"friction\": 0.9");
        bench_write_vector(out, "angular_velocity", (cairn_position){0, 0, spin});
        bench_write_vector(out, "velocity", (cairn_position){-spin * center, 0, 0});
    }
}
