/* Scenes of joints. */
#include "common/containers/array.h"
#include "tests/bench/engine/catalogue/scenes.h"

static const double DEGREE = CAIRN_PI / 180;

static cairn_position sum(cairn_position a, cairn_position b)
{
    return (cairn_position){a.x + b.x, a.y + b.y, a.z + b.z};
}

/* Without `b`, to the world. It is named after `a`, with `name` in front. */
static void begin_joint(bench_writer *out, const char *name, const char *type, uint32_t a,
                        uint32_t b, cairn_position anchor)
{
    bench_begin_item(out, "joints");
    bench_write(out, "\"name\": \"%s%u\", \"type\": \"%s\", \"a\": %u", name, a, type, a);
    if (b != 0) {
        bench_write(out, ", \"b\": %u", b);
    }
    bench_write_vector(out, "anchor", anchor);
}

/* From `start` on, sets a joint's `key.field` to `value` and its negative by turns. */
static void alternate(bench_writer *out, const char *name, uint32_t a, const char *key,
                      const char *field, double value, double start, double period)
{
    for (int half = 0; half < 2; half++) {
        bench_begin_item(out, "script");
        bench_write(out,
                    "\"at\": %g, \"every\": %g, \"op\": \"set_joint\", \"joint\": \"%s%u\", "
                    "\"%s\": {\"%s\": %g}",
                    start + half * period / 2, period, name, a, key, field, half ? -value : value);
    }
}

/* ---- A net that hangs from its top row. Nothing collides. ---- */

void bench_scene_joint_grid(bench_writer *out, uint32_t side)
{
    for (uint32_t x = 0; x < side; x++) {
        for (uint32_t y = 0; y < side; y++) {
            bench_begin_body(out, "knot", (cairn_position){x, 0.0 - y, 0});
            bench_write_sphere(out, 0.4);
            bench_write(out, ", \"type\": \"%s\", \"group\": 2, \"mask\": 1",
                        y ? "dynamic" : "static");
        }
    }
    for (uint32_t x = 0; x < side; x++) {
        for (uint32_t y = 1; y < side; y++) {
            const uint32_t id = x * side + y + 1;
            begin_joint(out, "above", "ball", id, id - 1, (cairn_position){x, 0.5 - y, 0});
            if (x > 0) {
                begin_joint(out, "beside", "ball", id, id - side,
                            (cairn_position){x - 0.5, 0.0 - y, 0});
            }
        }
    }
}

/* ---- Ragdolls ---- */

/* A capsule, and its joint to an earlier one. */
typedef struct bone {
    double radius, length;
    cairn_position center;
    cairn_position anchor, axis;
    double limit; /* degrees: a cone's half-angle, or how far a hinge bends */
    uint32_t parent;
    bool lies; /* along x */
    bool is_hinged;
} bone;

/* In a T pose: pelvis, spine, neck and head, then a leg and an arm for each side. */
static const bone SKELETON[] = {
    {0.11, 0.14, {0, 0.96, 0}, .lies = true},
    {0.10, 0.14, {0, 1.10, 0}, {0, 1.03, 0}, {0, 1, 0}, 25, 0, true, false},
    {0.10, 0.14, {0, 1.24, 0}, {0, 1.17, 0}, {0, 1, 0}, 25, 1, true, false},
    {0.12, 0.14, {0, 1.38, 0}, {0, 1.31, 0}, {0, 1, 0}, 15, 2, true, false},
    {0.055, 0.05, {0, 1.54, 0}, {0, 1.48, 0}, {0, 1, 0}, 45, 3, false, false},
    {0.10, 0.04, {0, 1.70, 0}, {0, 1.60, 0}, {0, 1, 0}, 15, 4, false, false},

    {0.08, 0.28, {-0.11, 0.68, 0}, {-0.11, 0.88, 0}, {0, -1, 0}, 40, 0, false, false},
    {0.065, 0.32, {-0.11, 0.25, 0}, {-0.11, 0.48, 0}, {1, 0, 0}, 60, 6, false, true},
    {0.06, 0.18, {-0.35, 1.42, 0}, {-0.22, 1.42, 0}, {-1, 0, 0}, 60, 3, true, false},
    {0.05, 0.22, {-0.64, 1.42, 0}, {-0.49, 1.42, 0}, {0, 1, 0}, 60, 8, true, true},

    {0.08, 0.28, {0.11, 0.68, 0}, {0.11, 0.88, 0}, {0, -1, 0}, 40, 0, false, false},
    {0.065, 0.32, {0.11, 0.25, 0}, {0.11, 0.48, 0}, {1, 0, 0}, 60, 10, false, true},
    {0.06, 0.18, {0.35, 1.42, 0}, {0.22, 1.42, 0}, {1, 0, 0}, 60, 3, true, false},
    {0.05, 0.22, {0.64, 1.42, 0}, {0.49, 1.42, 0}, {0, -1, 0}, 60, 12, true, true},
};

typedef struct ragdoll {
    cairn_position origin;
    uint32_t first_id;
} ragdoll;

static ragdoll add_bones(bench_writer *out, cairn_position origin)
{
    const ragdoll doll = {origin, out->bodies + 1};
    for (size_t i = 0; i < CAIRN_COUNT_OF(SKELETON); i++) {
        bench_begin_body(out, "bone", sum(origin, SKELETON[i].center));
        bench_write_capsule(out, SKELETON[i].radius, SKELETON[i].length);
        bench_write(out, ", \"rolling_resistance\": 0.2");
        if (SKELETON[i].lies) {
            bench_write_rotation(out,
                                 quat_from_axis_angle((cairn_vec3){0, 0, 1}, (float)CAIRN_PI / 2));
        }
    }
    return doll;
}

static void join_bones(bench_writer *out, ragdoll doll)
{
    for (uint32_t i = 1; i < CAIRN_COUNT_OF(SKELETON); i++) {
        const bone *child = &SKELETON[i];
        begin_joint(out, "joint", child->is_hinged ? "hinge" : "ball", doll.first_id + i,
                    doll.first_id + child->parent, sum(doll.origin, child->anchor));
        bench_write_vector(out, "axis", child->axis);
        bench_write(out, ", \"limits\": [%g, %g], \"spring\": {\"frequency\": 1, \"damping\": 0.7}",
                    child->is_hinged ? -5 * DEGREE : 0, child->limit * DEGREE);
        if (child->is_hinged) {
            bench_write(out, ", \"motor\": {\"speed\": 0, \"max_force\": 5}");
        }
    }
}

static cairn_position plane(double x, double z)
{
    return (cairn_position){x, 0, z};
}

/* x and z count whole turns, about the ring and about its tube. */
static cairn_position torus(double x, double z)
{
    const double around = 2 * CAIRN_PI * fmod(x + 1, 1);
    const double over = 2 * CAIRN_PI * fmod(z + 1, 1);
    const double radius = 3.75 + cos(over);
    return (cairn_position){radius * cos(around), sin(over), radius * sin(around)};
}

/* Three fall on each tile, inside a ring, and some land on each other. */
void bench_scene_ragdoll_rain(bench_writer *out, uint32_t side)
{
    CAIRN_ARRAY(ragdoll) dolls = {0};
    for (uint32_t i = 0; i < side; i++) {
        for (uint32_t k = 0; k < side; k++) {
            const cairn_position tile = {15.0 * i, 0, 15.0 * k};
            bench_begin_body(out, "tile", tile);
            bench_write_mesh(out, 8, 8, 15.0 / 8, plane);
            bench_write_static(out);
            bench_begin_body(out, "ring", tile);
            bench_write_mesh(out, 16, 16, 1.0 / 16, torus);
            bench_write_static(out);
            for (int n = 0; n < 3; n++) {
                const double x = 0.75 * n + cairn_random_between(&out->random, 0, 1);
                const double z = cairn_random_between(&out->random, -0.3, 0.3);
                const cairn_position offset = {x, 6 + 14.0 * i / side + 2 * n, z};
                cairn_array_push(&dolls, add_bones(out, sum(tile, offset)));
            }
        }
    }
    for (uint32_t i = 0; i < dolls.count; i++) {
        join_bones(out, dolls.items[i]);
    }
    cairn_array_free(&dolls);
}

/* ---- Machines that a script drives ---- */

/* The place of one of `count` things in a square grid about the origin. */
static cairn_position grid_place(uint32_t index, uint32_t count, double spacing, double height)
{
    const uint32_t side = (uint32_t)ceil(sqrt(count));
    const uint32_t row = index / side;
    return (cairn_position){spacing * (index % side - side / 2.0), height,
                            spacing * (row - side / 2.0)};
}

/* Each cart runs to and fro at its own pace, and its pole swings freely. */
void bench_scene_cart_poles(bench_writer *out, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        bench_begin_body(out, "cart", grid_place(i, count, 8, 2));
        bench_write_box(out, (cairn_position){0.5, 0.3, 0.3});
        bench_write(out, ", \"mass\": 1");
        bench_begin_body(out, "pole", grid_place(i, count, 8, 2.5));
        bench_write_capsule(out, 0.05, 1);
        bench_write(out, ", \"mass\": 0.1");
    }
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t cart = 2 * i + 1;
        begin_joint(out, "rail", "slider", cart, 0, grid_place(i, count, 8, 2));
        bench_write(out, ", \"axis\": [1, 0, 0], \"limits\": [-2.4, 2.4], \"motor\": {\"speed\": "
                         "0, \"max_force\": 10}");
        begin_joint(out, "pivot", "hinge", cart + 1, cart, grid_place(i, count, 8, 2));
        bench_write(out, ", \"axis\": [0, 0, 1]");
    }
    for (uint32_t i = 0; i < count; i++) {
        alternate(out, "rail", 2 * i + 1, "motor", "speed", 2, 0, 0.2 + 0.1 * (i % 16));
    }
}

/* From the chassis's centre. A car drives along x, and the first two steer. */
static const cairn_position WHEELS[] = {
    {1.3, -0.35, -0.9}, {1.3, -0.35, 0.9}, {-1.3, -0.35, -0.9}, {-1.3, -0.35, 0.9}};

static uint32_t chassis_id(uint32_t car)
{
    return 2 + 5 * car; /* after the ground, and the five bodies of each car before */
}

static void join_wheels(bench_writer *out, uint32_t chassis, cairn_position center)
{
    for (uint32_t i = 0; i < CAIRN_COUNT_OF(WHEELS); i++) {
        begin_joint(out, "axle", "wheel", chassis + 1 + i, chassis, sum(center, WHEELS[i]));
        bench_write(
            out,
            ", \"axis\": [0, 0, 1], \"suspension\": {\"axis\": [0, 1, 0], \"limits\": [-0.2, 0.2], "
            "\"stiffness\": 35000, \"damping_coefficient\": 3500}, %s",
            i < 2 ? "\"steering\": {\"target\": 0, \"max_force\": 2000}"
                  : "\"motor\": {\"speed\": -20, \"max_force\": 500}");
    }
}

/* Cars of 1,080 kg speed up to 8 m/s, and weave. Wheels are balls: Box3D has no cylinder. */
void bench_scene_cars(bench_writer *out, uint32_t count)
{
    bench_add_ground(out, 20 * sqrt(count) + 1000);
    for (uint32_t i = 0; i < count; i++) {
        const cairn_position center = grid_place(i, count, 20, 0.75);
        bench_begin_body(out, "chassis", center);
        bench_write_box(out, (cairn_position){4, 0.6, 1.6});
        bench_write(out, ", \"mass\": 1000");
        for (size_t k = 0; k < CAIRN_COUNT_OF(WHEELS); k++) {
            bench_begin_body(out, "wheel", sum(center, WHEELS[k]));
            bench_write_sphere(out, 0.4);
            bench_write(out, ", \"mass\": 20, \"friction\": 1.5");
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        join_wheels(out, chassis_id(i), grid_place(i, count, 20, 0.75));
    }
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t k = 1; k <= 2; k++) {
            alternate(out, "axle", chassis_id(i) + k, "steering", "target", 0.2, 1 + 0.1 * (i % 5),
                      3);
        }
    }
}
