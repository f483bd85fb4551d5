#include "tests/server/world/random/stream.h"

#include "common/text/number.h"
#include "server/world/state.h"

#include <stdio.h>

#define say(stream, ...) cairn_buffer_printf(&(stream)->text, __VA_ARGS__)

/* Each draw is a statement of its own, since compilers order a call's arguments differently. */

static uint32_t below(random_stream *stream, uint32_t bound)
{
    return cairn_random_below(&stream->random, bound);
}

static bool one_in(random_stream *stream, uint32_t count)
{
    return below(stream, count) == 0;
}

static double between(random_stream *stream, double low, double high)
{
    return cairn_random_between(&stream->random, low, high);
}

static void say_real(random_stream *stream, const char *key, double low, double high)
{
    say(stream, "'%s': %.9g, ", key, between(stream, low, high));
}

/* Evenly spread over the powers of ten from `low` to `high`. */
static void say_magnitude(random_stream *stream, const char *key, double low, double high)
{
    say(stream, "'%s': %.6g, ", key, pow(10, between(stream, low, high)));
}

static void say_list(random_stream *stream, const char *key, int count, double low, double high)
{
    say(stream, "'%s': [", key);
    for (int i = 0; i < count; i++) {
        say(stream, "%.9g, ", between(stream, low, high));
    }
    say(stream, "], ");
}

/* Near the floor's middle, so that bodies meet. Some coincide exactly. */
static void say_place(random_stream *stream, const char *key)
{
    if (one_in(stream, 8)) {
        say(stream, "'%s': [0, 1, 0], ", key);
    } else {
        say_list(stream, key, 3, 0, 2.5);
    }
}

/* Often along an axis of the world, where it is parallel to locks and to other joints. */
static void say_axis(random_stream *stream, const char *key)
{
    const uint32_t axis = below(stream, 6);
    if (axis < 3) {
        say(stream, "'%s': [%d, %d, %d], ", key, axis == 0, axis == 1, axis == 2);
    } else {
        say_list(stream, key, 3, -1, 1);
    }
}

static void say_hull(random_stream *stream)
{
    say(stream, "'type': 'hull', 'points': [");
    for (uint32_t i = 4 + below(stream, 5); i > 0; i--) {
        say(stream, "[");
        for (int axis = 0; axis < 3; axis++) {
            say(stream, "%.6g, ", between(stream, -0.8, 0.8));
        }
        say(stream, "], ");
    }
    say(stream, "]");
}

static void say_mesh(random_stream *stream)
{
    say(stream,
        "'shape': {'type': 'mesh', 'triangles': [[0, 1, 4], [1, 2, 4], [2, 3, 4], [3, 0, 4]],"
        " 'vertices': [[-3, 0, -3], [-3, 0, 3], [3, 0, 3], [3, 0, -3], [0, %.4g, 0]]}, ",
        between(stream, -0.5, 0.5));
}

/* Any but a mesh, with compounds up to `depth` deep. */
static void say_shape(random_stream *stream, int depth)
{
    static const char *const ROUND[] = {"sphere", "capsule", "cylinder"};
    const uint32_t type = below(stream, depth > 0 ? 6 : 5);
    say(stream, "'shape': {");
    if (type < 3) {
        say(stream, "'type': '%s', ", ROUND[type]);
        say_magnitude(stream, "radius", -1.5, 0);
        if (type > 0) {
            say_magnitude(stream, "length", -1.5, 0.3);
        }
    } else if (type == 3) {
        say(stream, "'type': 'box', ");
        say_list(stream, "size", 3, 0.02, 1.5);
    } else if (type == 4) {
        say_hull(stream);
    } else {
        say(stream, "'type': 'compound', 'children': [");
        for (uint32_t i = 1 + below(stream, 2); i > 0; i--) {
            say(stream, "{");
            say_shape(stream, depth - 1);
            say_list(stream, "position", 3, -0.7, 0.7);
            say_list(stream, "rotation", 4, -1, 1);
            say(stream, "}, ");
        }
        say(stream, "]");
    }
    say(stream, "}, ");
}

static void say_locks(random_stream *stream)
{
    static const char *const LOCKS[] = {"x", "y", "z", "rotation_x", "rotation_y", "rotation_z"};
    say(stream, "'locks': [");
    for (size_t i = 0; i < CAIRN_COUNT_OF(LOCKS); i++) {
        if (one_in(stream, 3)) {
            say(stream, "'%s', ", LOCKS[i]);
        }
    }
    say(stream, "], ");
}

static void say_mass_distribution(random_stream *stream)
{
    if (one_in(stream, 6)) {
        say_list(stream, "center_of_mass", 3, -0.5, 0.5);
    }
    if (one_in(stream, 8)) {
        const double size = pow(10, between(stream, -1, 2));
        say_list(stream, "inertia", 3, size, 2 * size);
        say_list(stream, "inertia_rotation", 4, -1, 1);
    }
    if (one_in(stream, 8)) {
        say_real(stream, "gravity_scale", -2, 3);
    }
    if (one_in(stream, 8)) {
        say_list(stream, "surface_velocity", 3, -3, 3);
    }
}

static void say_properties(random_stream *stream)
{
    static const struct {
        const char *key;
        double most;
        uint32_t one_in; /* bounces are rare, since they cost most of a step */
    } REALS[] = {{"friction", 2, 5},
                 {"restitution", 1, 40},
                 {"rolling_resistance", 0.5, 5},
                 {"linear_damping", 3, 5},
                 {"angular_damping", 3, 5}};
    for (size_t i = 0; i < CAIRN_COUNT_OF(REALS); i++) {
        if (one_in(stream, REALS[i].one_in)) {
            say_real(stream, REALS[i].key, 0, REALS[i].most);
        }
    }
    if (one_in(stream, 3)) {
        const bool is_extreme = one_in(stream, 5);
        say_magnitude(stream, "mass", is_extreme ? -6 : -1, is_extreme ? 12 : 4);
    } else if (one_in(stream, 4)) {
        say_magnitude(stream, "density", 1, 4);
    }
    say_mass_distribution(stream);
    if (one_in(stream, 3)) {
        say_locks(stream);
    }
    if (one_in(stream, 8)) {
        const uint32_t group = 1 + below(stream, 3);
        say(stream, "'group': %u, 'mask': %u, ", group, below(stream, 4));
    }
    say(stream, "'sensor': %s, ", one_in(stream, 8) ? "true" : "false");
    say(stream, "'kinematic_contacts': %s, ", one_in(stream, 2) ? "true" : "false");
    say(stream, "'can_sleep': %s, ", one_in(stream, 8) ? "false" : "true");
}

/* A live body, which is dynamic if that is asked for and any is. */
static cairn_id pick_body(random_stream *stream, bool dynamic)
{
    const cairn_simulation *sim = stream->test.world->sim;
    const uint32_t start = below(stream, sim->bodies.count);
    for (uint32_t i = 0; i < sim->bodies.count; i++) {
        const cairn_simulation_body *body = &sim->bodies.items[(start + i) % sim->bodies.count];
        if (body->id != CAIRN_NO_ID &&
            (!dynamic ||
             cairn_simulation_record(sim, body).def.properties.type == CAIRN_BODY_DYNAMIC)) {
            return body->id;
        }
    }
    return 1;
}

static void say_body(random_stream *stream, const char *key, bool dynamic)
{
    say(stream, "'%s': %u, ", key, (unsigned)pick_body(stream, dynamic));
}

static void say_velocities(random_stream *stream)
{
    const bool is_extreme = one_in(stream, 12);
    say_list(stream, "velocity", 3, is_extreme ? -1100 : -5, is_extreme ? 1100 : 5);
    say_list(stream, "angular_velocity", 3, is_extreme ? -570 : -10, is_extreme ? 570 : 10);
}

static void say_spawn(random_stream *stream)
{
    static const char *const TYPES[] = {"static", "kinematic", "dynamic"};
    const uint32_t type = one_in(stream, 6) ? below(stream, 2) : 2;
    say(stream, "'body': {'type': '%s', ", TYPES[type]);
    if (one_in(stream, 2)) {
        say(stream, "'name': 'b%u', ", stream->names++);
    }
    if (type < 2 && one_in(stream, 2)) {
        say_mesh(stream);
    } else {
        say_shape(stream, 2);
    }
    say_place(stream, "position");
    if (one_in(stream, 2)) {
        say_list(stream, "rotation", 4, -1, 1);
    }
    if (type > 0 && one_in(stream, 2)) {
        say_velocities(stream);
    } else if (type == 2 && one_in(stream, 4)) {
        say(stream, "'asleep': true, ");
    }
    if (one_in(stream, 12)) {
        say(stream, "'repeat': {'count': [1, 2, 1], 'step': [0, 0.5, 0]}, ");
    }
    say_properties(stream);
    say(stream, "}");
}

static void say_walk_settings(random_stream *stream)
{
    say(stream, "'character': {");
    for (size_t i = 0; i < CAIRN_CHARACTER_KEY_COUNT; i++) {
        const cairn_character_key *key = &CAIRN_CHARACTER_KEYS[i];
        if (one_in(stream, 8)) {
            say(stream, "'%s': %g, ", key->name, key->most * (float)below(stream, 3) / 2);
        }
    }
    say(stream, "}, ");
}

static void say_spawn_character(random_stream *stream)
{
    say(stream, "'body': {'name': 'hero%u', 'shape': {'type': 'capsule', ", below(stream, 2));
    say_magnitude(stream, "radius", -1.5, 0);
    say_magnitude(stream, "length", -1.5, 0.3);
    say(stream, "}, ");
    say_place(stream, "position");
    say_magnitude(stream, "mass", -1, 4);
    say_walk_settings(stream);
    say(stream, "}");
}

static void say_set_character(random_stream *stream)
{
    say_body(stream, "body", true);
    if (one_in(stream, 3)) {
        say(stream, "'character': null");
        return;
    }
    say(stream, "'shape': {'type': 'capsule', 'radius': 0.3, 'length': 1}, ");
    say_walk_settings(stream);
}

static void say_move(random_stream *stream)
{
    say(stream, "'body': 'hero%u', ", below(stream, 2));
    say_list(stream, "direction", 3, -1, 1);
    say(stream, "'jump': %s, ", one_in(stream, 3) ? "true" : "false");
    if (one_in(stream, 2)) {
        say_real(stream, "facing", -9, 9);
    }
}

static void say_limits(random_stream *stream, const char *key, bool from_zero)
{
    if (one_in(stream, 3)) {
        const double low = from_zero ? 0 : between(stream, -1, 0);
        say(stream, "'%s': [%.6g, %.6g], ", key, low, between(stream, 0.01, 2));
    }
}

static void say_motor(random_stream *stream, const char *key, bool is_ball)
{
    if (!one_in(stream, 3)) {
        return;
    }
    say(stream, "'%s': {", key);
    say_real(stream, "speed", -5, 5);
    say_magnitude(stream, "max_force", 0, 7);
    if (is_ball && one_in(stream, 2)) {
        say_list(stream, "target", 4, -1, 1);
    } else if (!is_ball && one_in(stream, 2)) {
        say_real(stream, "target", -1, 2);
    }
    say(stream, "}, ");
}

static void say_spring_keys(random_stream *stream)
{
    if (one_in(stream, 2)) {
        say_magnitude(stream, "frequency", -1, 3);
        say_real(stream, "damping", 0, 2);
    } else {
        say_magnitude(stream, "stiffness", 0, 7);
        say_magnitude(stream, "damping_coefficient", -1, 4);
    }
}

static void say_spring(random_stream *stream)
{
    if (one_in(stream, 4)) {
        say(stream, "'spring': {");
        say_spring_keys(stream);
        say(stream, "}, ");
    } else if (one_in(stream, 8)) {
        say(stream, "'spring': null, ");
    }
}

static void say_axes(random_stream *stream)
{
    say(stream, "'axes': {");
    for (cairn_axis axis = 0; axis < CAIRN_AXIS_COUNT; axis++) {
        const char *key = cairn_joint_axis_key(CAIRN_JOINT_GENERIC, axis);
        if (one_in(stream, 2)) {
            say(stream, "'%s': {", key);
            say_limits(stream, "limits", false);
            say_motor(stream, "motor", false);
            say_spring(stream);
            say(stream, "}, ");
        } else if (one_in(stream, 2)) {
            say(stream, "'%s': null, ", key);
        }
    }
    say(stream, "}, ");
}

static void say_wheel(random_stream *stream, bool is_new)
{
    say(stream, "'suspension': {");
    if (is_new) {
        say_axis(stream, "axis");
    }
    say_limits(stream, "limits", false);
    say_spring_keys(stream);
    say(stream, "}, ");
    say_motor(stream, "steering", false);
    say_motor(stream, "motor", false);
}

static void say_joint_options(random_stream *stream, cairn_joint_type type, bool is_new)
{
    if (type == CAIRN_JOINT_GENERIC) {
        say_axes(stream);
    } else if (type == CAIRN_JOINT_WHEEL) {
        say_wheel(stream, is_new);
    } else {
        say_spring(stream);
        if (type != CAIRN_JOINT_FIXED) {
            say_limits(stream, "limits", type == CAIRN_JOINT_BALL || type == CAIRN_JOINT_DISTANCE);
            say_motor(stream, "motor", type == CAIRN_JOINT_BALL);
        }
    }
    if (type == CAIRN_JOINT_BALL) {
        say_limits(stream, "twist_limits", false);
    }
    if (one_in(stream, 5)) {
        say_magnitude(stream, "friction", -2, 4);
    }
    if (one_in(stream, 5)) {
        say_magnitude(stream, one_in(stream, 2) ? "break_force" : "break_torque", 1, 6);
    }
    say(stream, "'collide': %s, ", one_in(stream, 5) ? "true" : "false");
}

static void say_add_joint(random_stream *stream)
{
    static const cairn_joint_type TYPES[] = {
        CAIRN_JOINT_FIXED,    CAIRN_JOINT_BALL,    CAIRN_JOINT_HINGE, CAIRN_JOINT_SLIDER,
        CAIRN_JOINT_DISTANCE, CAIRN_JOINT_GENERIC, CAIRN_JOINT_WHEEL};
    const cairn_joint_type type = TYPES[below(stream, CAIRN_COUNT_OF(TYPES))];
    const cairn_id a = pick_body(stream, !one_in(stream, 8));
    const cairn_id b = pick_body(stream, !one_in(stream, 8));
    say(stream, "'joint': {'type': '%s', 'a': %u, ", CAIRN_JOINT_TYPE_NAMES[type], (unsigned)a);
    if (b != a) {
        say(stream, "'b': %u, ", (unsigned)b);
    }
    if (one_in(stream, 3)) {
        say(stream, "'name': 'j%u', ", stream->names++);
    }
    say_place(stream, type == CAIRN_JOINT_DISTANCE ? "anchor_a" : "anchor");
    if (type == CAIRN_JOINT_DISTANCE) {
        say_place(stream, "anchor_b");
    } else if (type == CAIRN_JOINT_GENERIC) {
        say_list(stream, "rotation", 4, -1, 1);
    } else if (type != CAIRN_JOINT_FIXED) {
        say_axis(stream, "axis");
    }
    say_joint_options(stream, type, true);
    say(stream, "}");
}

static void say_set_joint(random_stream *stream)
{
    const cairn_simulation *sim = stream->test.world->sim;
    const cairn_simulation_joint *joint =
        sim->joints.count > 0 ? &sim->joints.items[below(stream, sim->joints.count)] : NULL;
    const bool is_live = joint && !joint->gone;
    say(stream, "'joint': %u, ", joint ? (unsigned)joint->id : 1);
    if (one_in(stream, 5)) {
        say(stream, "'name': 'j%u', ", below(stream, stream->names + 1));
        stream->names++;
    }
    say_joint_options(
        stream, is_live ? cairn_joint_get_def(sim->physics, joint->handle).type : CAIRN_JOINT_HINGE,
        false);
}

static void say_some_joint(random_stream *stream)
{
    const cairn_simulation *sim = stream->test.world->sim;
    const uint32_t count = sim->joints.count;
    say(stream, "'joint': %u, ",
        count > 0 ? (unsigned)sim->joints.items[below(stream, count)].id : 1);
}

static void say_set_motor(random_stream *stream)
{
    say_some_joint(stream);
    say_real(stream, "speed", -10, 10);
    say_magnitude(stream, "max_force", 0, 7);
}

static void say_any_body(random_stream *stream)
{
    say_body(stream, "body", !one_in(stream, 6));
}

static void say_set(random_stream *stream)
{
    say_any_body(stream);
    if (one_in(stream, 3)) {
        say(stream, "'body_type': '%s', ", CAIRN_BODY_TYPE_NAMES[below(stream, 3)]);
    }
    if (one_in(stream, 4)) {
        say_shape(stream, 1);
    }
    say_properties(stream);
}

static void say_teleport(random_stream *stream)
{
    say_any_body(stream);
    say_place(stream, "position");
    say_list(stream, "rotation", 4, -1, 1);
}

static void say_set_velocity(random_stream *stream)
{
    say_body(stream, "body", true);
    say_velocities(stream);
}

static void say_impulse(random_stream *stream)
{
    say_body(stream, "body", true);
    say_list(stream, "impulse", 3, -100, 100);
    if (one_in(stream, 2)) {
        say_place(stream, "point");
    }
}

static void say_force(random_stream *stream)
{
    say_body(stream, "body", true);
    say_list(stream, "force", 3, -1e4, 1e4);
    say_list(stream, "torque", 3, -1e3, 1e3);
    say_real(stream, "seconds", 0, 0.3);
    if (one_in(stream, 2)) {
        say_place(stream, "point");
    }
}

static void say_move_to(random_stream *stream)
{
    say_body(stream, "body", false);
    say_place(stream, "position");
    say_list(stream, "rotation", 4, -1, 1);
    say_real(stream, "seconds", 0, 0.3);
}

static void say_explode(random_stream *stream)
{
    say_place(stream, "position");
    say_real(stream, "radius", 1, 6);
    say_real(stream, one_in(stream, 2) ? "speed" : "impulse", -20, 50);
}

static void say_grab(random_stream *stream)
{
    say_body(stream, "body", true);
    say_place(stream, "point");
    say_place(stream, "target");
}

static void say_gravity(random_stream *stream)
{
    say_list(stream, "gravity", 3, -20, 20);
}

static void say_shape_cast(random_stream *stream)
{
    say_shape(stream, 1);
    say_place(stream, "origin");
    say_axis(stream, "direction");
    say_real(stream, "distance", 0, 10);
}

static void say_batch(random_stream *stream);

static const struct {
    const char *name;
    uint32_t weight;
    void (*say_keys)(random_stream *stream);
} OPS[RANDOM_STREAM_OPS] = {
    {"spawn", 5, say_spawn},
    {"add_joint", 12, say_add_joint},
    {"set", 5, say_set},
    {"spawn", 3, say_spawn_character},
    {"set", 1, say_set_character},
    {"move", 4, say_move},
    {"teleport", 3, say_teleport},
    {"set_velocity", 3, say_set_velocity},
    {"impulse", 2, say_impulse},
    {"force", 2, say_force},
    {"explode", 2, say_explode},
    {"grab", 1, say_grab},
    {"release", 1, NULL},
    {"remove", 2, say_any_body},
    {"remove_joint", 1, say_some_joint},
    {"set_motor", 1, say_set_motor},
    {"set_joint", 3, say_set_joint},
    {"move_to", 1, say_move_to},
    {"contacts", 1, say_any_body},
    {"set_gravity", 1, say_gravity},
    {"shape_cast", 1, say_shape_cast},
    {"batch", 3, say_batch},
    {"reset", 1, NULL},
};

enum {
    OPS_IN_A_BATCH = RANDOM_STREAM_OPS - 2
};

/* One of the first `count` ops. Returns which. */
static uint32_t say_command(random_stream *stream, uint32_t count)
{
    uint32_t total = 0;
    for (uint32_t i = 0; i < count; i++) {
        total += OPS[i].weight;
    }
    uint32_t op = 0;
    for (uint32_t drawn = below(stream, total); drawn >= OPS[op].weight; op++) {
        drawn -= OPS[op].weight;
    }
    say(stream, "{'op': '%s', ", OPS[op].name);
    if (OPS[op].say_keys) {
        OPS[op].say_keys(stream);
    }
    say(stream, "}");
    return op;
}

static void say_batch(random_stream *stream)
{
    say(stream, "'commands': [");
    for (uint32_t i = 2 + below(stream, 3); i > 0; i--) {
        say_command(stream, OPS_IN_A_BATCH);
        say(stream, ", ");
    }
    say(stream, "]");
}

static uint64_t number_from_environment(const char *name, uint64_t number)
{
    const char *text = getenv(name);
    cr_assert(!text || cairn_parse_unsigned(text, &number), "%s must be a whole number", name);
    return number;
}

seed_range random_stream_seeds(uint64_t usual_count)
{
    return (seed_range){number_from_environment("CAIRN_TEST_SEED", 1),
                        number_from_environment("CAIRN_TEST_STREAMS", usual_count)};
}

random_stream random_stream_open(uint64_t seed)
{
    random_stream stream = {
        .random = {seed}, .seed = seed, .is_traced = random_stream_seeds(0).count == 1};
    say(&stream, "{'world': {'sleep': {'time': 0.1}}, 'bodies': [" GROUND);
    for (int i = 0; i < 3; i++) {
        say(&stream, ", {");
        say_shape(&stream, 1);
        say_place(&stream, "position");
        say(&stream, "'mass': 10, ");
        say_locks(&stream);
        say(&stream, "}");
    }
    say(&stream, "]}");

    cairn_world_config config = cairn_world_default_config();
    config.tick_rate = one_in(&stream, 4) ? 60 : 240; /* a short step has fewer sub-steps */
    if (stream.is_traced) {
        fprintf(stderr, "at %g Hz: %s\n", config.tick_rate, cairn_buffer_text(&stream.text));
    }
    cairn_error error;
    cairn_world *world = rig_try_load(cairn_buffer_text(&stream.text), &config, &error);
    /* A random hull may be too flat to build. */
    stream.test = world ? rig_adopt(world) : rig_open("{'bodies': [" COLUMN "]}");
    return stream;
}

void random_stream_close(random_stream *stream)
{
    rig_close(&stream->test);
    cairn_buffer_free(&stream->text);
}

void random_stream_command(random_stream *stream)
{
    cairn_buffer_clear(&stream->text);
    const uint32_t op = say_command(stream, RANDOM_STREAM_OPS);
    if (stream->is_traced) {
        fprintf(stderr, "tick %u: %s\n", (unsigned)stream->test.world->sim->tick,
                cairn_buffer_text(&stream->text));
    }

    stream->accepted[op] += rig_try(&stream->test, "%s", cairn_buffer_text(&stream->text)) != NULL;
}
