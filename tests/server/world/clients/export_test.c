#include "tests/server/world/rig.h"

#include "proto/json/json.h"
#include "proto/value/writer.h"
#include "server/scenes/builtin.h"
#include "server/world/state.h"
#include "tests/server/world/random/stream.h"

#include <inttypes.h>
#include <string.h>

/* The same structure and text, and numbers that differ by rounding at most. */
static bool is_alike(const msgpack_object *a, const msgpack_object *b)
{
    double x = 0;
    double y = 0;
    if (cairn_value_to_real(a, &x) && cairn_value_to_real(b, &y)) {
        return fabs(x - y) <= 1e-5 * (1 + fabs(x));
    }
    if (a->type == MSGPACK_OBJECT_BIN && b->type == MSGPACK_OBJECT_STR) { /* as JSON has it */
        return b->via.str.size == 2 * a->via.bin.size;
    }
    if (a->type != b->type || (a->type != MSGPACK_OBJECT_ARRAY && a->type != MSGPACK_OBJECT_MAP)) {
        return msgpack_object_equal(*a, *b);
    }
    const bool is_map = a->type == MSGPACK_OBJECT_MAP;
    bool alike =
        is_map ? a->via.map.size == b->via.map.size : a->via.array.size == b->via.array.size;
    for (uint32_t i = 0; alike && i < cairn_value_length(a); i++) {
        alike = is_alike(cairn_value_at(a, i), cairn_value_at(b, i));
    }
    for (uint32_t i = 0; alike && is_map && i < a->via.map.size; i++) {
        alike = is_alike(&a->via.map.ptr[i].key, &b->via.map.ptr[i].key) &&
                is_alike(&a->via.map.ptr[i].val, &b->via.map.ptr[i].val);
    }
    return alike;
}

Test(export, of_each_builtin_scene_loads_as_the_same_world)
{
    const cairn_world_config config = cairn_world_default_config();
    for (size_t i = 0; cairn_builtin_scene_at(i); i++) {
        const cairn_builtin_scene *scene = cairn_builtin_scene_at(i);
        cairn_error error;
        rig test = rig_adopt(cairn_world_load_text(scene->text, &config, &error));
        rig_step(&test, 10);
        rig copy = rig_reload(&test);
        cr_assert(is_alike(&test.result.root, rig_do(&copy, "{'op': 'export'}")), "%s",
                  scene->name);
        rig_close(&copy);
        rig_close(&test);
    }
}

Test(export, keeps_a_joints_zero_and_its_unnamed_bodies)
{
    rig test =
        rig_open("{" WEIGHTLESS ", 'bodies': [{'position': [9, 9, 9], " BALL "}, {" CUBE "}],"
                 "'joints': [{'type': 'hinge', 'a': 2, 'anchor': [0, 0, 0], 'axis': [0, 1, 0],"
                 "'limits': [0, 1], 'motor': {'speed': 1, 'max_force': 1e4}}]}");
    rig_do(&test, "{'op': 'remove', 'body': 1}");
    rig_step(&test, 30);
    rig copy = rig_reload(&test);
    rig_step(&copy, 90);
    rig_expect_near(rig_number(rig_do(&copy, "{'op': 'get', 'body': 1}"), "rotation.1"), sin(0.5),
                    0.01);
    rig_close(&copy);
    rig_close(&test);
}

Test(export, keeps_sleepers_asleep_and_they_still_wake_when_their_support_goes)
{
    rig test = rig_open("{'bodies': [" COLUMN "]}");
    rig_step(&test, 90);
    rig copy = rig_reload(&test);
    rig_step(&copy, 5);
    cr_assert_eq(cairn_world_get_figures(copy.world).asleep, 3);
    rig_do(&copy, "{'op': 'remove', 'body': 'crate.0'}");
    rig_step(&copy, 120);
    rig_expect_near(rig_get(&copy, "crate.2", "position.1"), 1.5, 0.01);
    rig_close(&copy);
    rig_close(&test);
}

Test(export, of_a_large_world_comes_in_slices_and_shows_one_tick)
{
    rig test =
        rig_open("{'bodies': [{" BALL ", 'repeat': {'count': [80, 1, 80], 'step': [2, 0, 2]}}]}");
    const uint64_t before = rig_digest(&test);
    cr_assert_eq(rig_slice(&test, "{'op': 'export'}"), CAIRN_COMMAND_UNFINISHED);
    test.caller.client = 2;
    rig_do(&test, "{'op': 'remove', 'body': 6400}");
    rig_step(&test, 1);
    cr_assert_eq(rig_slice(&test, "{'op': 'export'}"), CAIRN_COMMAND_UNFINISHED);
    cairn_world_client_left(test.world, 2);
    test.caller.client = 1;
    cr_assert_eq(rig_digest(&test), before);
    rig_close(&test);
}

static void write_random_number(cairn_buffer *out, cairn_random *random)
{
    const uint64_t bits = cairn_random_next(random);
    const double real = (bits & 1 ? -1 : 1) * pow(10, cairn_random_between(random, -8, 24));
    switch (cairn_random_below(random, 4)) {
    case 0:
        cairn_write_int(out, (int64_t)bits >> cairn_random_below(random, 64));
        break;
    case 1:
        cairn_write_float(out, (float)real);
        break;
    case 2:
        cairn_write_real(out, ldexp(real, (int)cairn_random_below(random, 1800) - 900));
        break;
    default:
        cairn_write_real(out, real);
    }
}

static void write_random_data(cairn_buffer *out, cairn_random *random, int depth)
{
    static const cairn_text TEXTS[] = {
        {"", 0}, {"a\"\\\n/*", 6}, {"\xf0\x9f\xaa\xa8//", 6}, {"\x01\x7f,]", 4}, {"\0", 1}};
    const uint32_t kind = cairn_random_below(random, depth > 0 ? 7 : 4);
    const uint32_t count = cairn_random_below(random, 5);
    if (kind < 2) {
        write_random_number(out, random);
    } else if (kind == 2) {
        cairn_write_text(out, TEXTS[count]);
    } else if (kind == 3) {
        cairn_write_binary(out, (cairn_bytes){(const uint8_t *)"\xff\0\x10\x80", count});
    } else {
        (kind == 4 ? cairn_write_map : cairn_write_array)(out, count);
        for (uint32_t i = 0; i < count; i++) {
            if (kind == 4) {
                cairn_write_text(out, TEXTS[i]);
            }
            write_random_data(out, random, depth - 1);
        }
    }
}

/* Spawns a body with this msgpack as its data. */
static void spawn_with_data(rig *test, cairn_bytes data)
{
    cairn_buffer text = rig_requote("{'op': 'spawn', 'body': {'data': 0, " BALL "}}");
    cairn_json command;
    cairn_document document;
    cairn_error error;
    cr_assert(cairn_json_parse(&command, cairn_buffer_bytes(&text), &error));
    cr_assert(cairn_document_parse(data, CAIRN_DOCUMENT_ANY_SIZE, &document, &error));
    command.root.via.map.ptr[1].val.via.map.ptr[0].val = document.root;
    cr_assert(rig_try_value(test, &command.root), "%s", test->outcome.error.message);
    cairn_document_free(&document);
    cairn_json_free(&command);
    cairn_buffer_free(&text);
}

Test(export, of_any_random_world_loads_as_the_same_world)
{
    const seed_range seeds = random_stream_seeds(200);
    for (uint64_t seed = seeds.first; seed < seeds.first + seeds.count; seed++) {
        random_stream stream = random_stream_open(seed);
        for (int i = 0; i < 16; i++) {
            rig_step(&stream.test, 1);
            random_stream_command(&stream);
        }
        while (stream.test.world->sim->moves.count > 0) {
            rig_step(&stream.test, 1); /* in the copy, a move would wait in the script */
        }
        cairn_buffer data = {0};
        write_random_data(&data, &stream.random, 3);
        spawn_with_data(&stream.test, cairn_buffer_bytes(&data));
        cairn_buffer_free(&data);
        cairn_buffer text = {0};
        cairn_json_write(&text, rig_do(&stream.test, "{'op': 'export'}"), CAIRN_JSON_ONE_LINE);
        if (strstr(cairn_buffer_text(&text), "motor")) {
            /* Loading wakes what a running motor drives, so wake everything in both worlds. */
            rig_do(&stream.test, "{'op': 'set_gravity', 'gravity': [0, -1, 0]}");
        }
        cairn_buffer_free(&text);
        rig copy = rig_reload(&stream.test);
        const msgpack_object *again = rig_do(&copy, "{'op': 'export'}");
        if (stream.is_traced) {
            msgpack_object_print(stderr, stream.test.result.root);
            msgpack_object_print(stderr, *again);
        }
        cr_expect(is_alike(&stream.test.result.root, again), "seed %" PRIu64, seed);
        rig_close(&copy);
        random_stream_close(&stream);
    }
}

Test(export, loads_though_json_makes_data_at_the_limit_larger)
{
    static const uint8_t BYTES[4093] = {0};
    rig test = rig_open("{'bodies': []}");
    cairn_buffer data = {0};
    cairn_write_binary(&data, (cairn_bytes){BYTES, sizeof BYTES});
    spawn_with_data(&test, cairn_buffer_bytes(&data));
    cairn_buffer_clear(&data);
    cairn_write_array(&data, 818);
    for (int i = 0; i < 818; i++) {
        cairn_write_float(&data, i % 2 ? 0.1f : 1e10f);
    }
    spawn_with_data(&test, cairn_buffer_bytes(&data));
    rig copy = rig_reload(&test);
    cr_assert(is_alike(&test.result.root, rig_do(&copy, "{'op': 'export'}")));
    cairn_buffer_free(&data);
    rig_close(&copy);
    rig_close(&test);
}

Test(export, of_the_first_release_loads_with_its_large_reals)
{
    rig test =
        rig_open("{'bodies': [{" BALL ", 'data': [10000000000000000000, -123456789012345670000,"
                 " 9223372036854775807, 9223372036854776000, 10000000000000000000.5]}]}");
    rig_expect_json(
        rig_at(rig_do(&test, "{'op': 'export'}"), "bodies.0.data"),
        "[1e19, -1.2345678901234567e20, 9223372036854775807, 9.223372036854776e18, 1e19]");
    rig_close(&test);
}
