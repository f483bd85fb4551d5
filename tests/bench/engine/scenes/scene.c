#include "tests/bench/engine/scenes/scene.h"

#include "common/containers/array.h"
#include "common/os/file.h"
#include "proto/json/json.h"
#include "proto/value/value.h"
#include "server/world/world.h"
#include "tests/bench/engine/scenes/catalogue.h"

#include <string.h>

typedef struct reader {
    CAIRN_ARRAY(bench_form) forms;
    CAIRN_ARRAY(const msgpack_object *) shapes; /* what each form was read from */
    CAIRN_ARRAY(bench_body) bodies;
    cairn_error *error;
} reader;

static bool has_only(const msgpack_object *map, const char *const known[], cairn_error *error)
{
    for (uint32_t i = 0; map && i < map->via.map.size; i++) {
        const msgpack_object *key = &map->via.map.ptr[i].key;
        const char *const *match = known;
        while (*match && !cairn_value_is_string(key, *match)) {
            match++;
        }
        if (!*match) {
            return cairn_fail(error, CAIRN_ERROR_UNSUPPORTED, "the peers cannot be given \"%.*s\"",
                              (int)key->via.str.size, key->via.str.ptr);
        }
    }
    return true;
}

static float real_or(const msgpack_object *map, const char *key, double value)
{
    cairn_value_to_real(cairn_value_find(map, key), &value);
    return (float)value;
}

static cairn_vec3 vector_at(const msgpack_object *map, const char *key)
{
    cairn_vec3 vector = {0};
    cairn_value_to_vec3(cairn_value_find(map, key), &vector);
    return vector;
}

static cairn_quat rotation_of(const msgpack_object *map)
{
    cairn_quat rotation = CAIRN_QUAT_IDENTITY;
    cairn_value_to_quat(cairn_value_find(map, "rotation"), &rotation);
    return quat_normalize(rotation);
}

static bool has_type(const msgpack_object *map, const char *type)
{
    return cairn_value_is_string(cairn_value_find(map, "type"), type);
}

static bool read_part(const msgpack_object *shape, bench_part *part, cairn_error *error)
{
    part->radius = real_or(shape, "radius", 0);
    if (has_type(shape, "box")) {
        part->shape = BENCH_BOX;
        part->half_size = vec3_scale(vector_at(shape, "size"), 0.5f);
    } else if (has_type(shape, "capsule")) {
        part->shape = BENCH_CAPSULE;
        part->half_size.y = real_or(shape, "length", 0) / 2;
    } else if (has_type(shape, "sphere")) {
        part->shape = BENCH_SPHERE;
    } else {
        return cairn_fail(
            error, CAIRN_ERROR_UNSUPPORTED,
            "the peers can be given only boxes, spheres, capsules and their compounds");
    }
    return true;
}

static bool read_form(reader *in, const msgpack_object *shape, uint32_t *index)
{
    for (*index = 0; *index < in->shapes.count; ++*index) {
        if (msgpack_object_equal(*in->shapes.items[*index], *shape)) {
            return true;
        }
    }
    const msgpack_object *children = cairn_value_find(shape, "children");
    const uint32_t count = children ? cairn_value_length(children) : 1;
    bench_part *parts = cairn_allocate(count, sizeof *parts);
    cairn_array_push(&in->forms, (bench_form){parts, count, children != NULL});
    cairn_array_push(&in->shapes, shape);
    for (uint32_t i = 0; i < count; i++) {
        const msgpack_object *child = cairn_value_at(children, i);
        parts[i].placement = (cairn_transform){vector_at(child, "position"), rotation_of(child)};
        if (!read_part(child ? cairn_value_find(child, "shape") : shape, &parts[i], in->error)) {
            return false;
        }
    }
    return true;
}

static void add_copies(reader *in, bench_body body, const msgpack_object *repeat)
{
    const cairn_position origin = body.pose.position;
    cairn_position count = {1, 1, 1};
    cairn_position step = {0};
    cairn_value_to_position(cairn_value_find(repeat, "count"), &count);
    cairn_value_to_position(cairn_value_find(repeat, "step"), &step);
    for (uint32_t y = 0; y < count.y; y++) {
        for (uint32_t z = 0; z < count.z; z++) {
            for (uint32_t x = 0; x < count.x; x++) {
                body.pose.position = (cairn_position){origin.x + x * step.x, origin.y + y * step.y,
                                                      origin.z + z * step.z};
                cairn_array_push(&in->bodies, body);
            }
        }
    }
}

static bool read_body(reader *in, const msgpack_object *map)
{
    static const char *const KEYS[] = {
        "name",    "type", "shape",    "position",    "rotation",  "velocity", "angular_velocity",
        "density", "mass", "friction", "restitution", "can_sleep", "repeat",   "color",
        NULL};
    bench_body body = {
        .motion = has_type(map, "static")      ? BENCH_STATIC
                  : has_type(map, "kinematic") ? BENCH_KINEMATIC
                                               : BENCH_DYNAMIC,
        .pose.rotation = rotation_of(map),
        .velocity = vector_at(map, "velocity"),
        .angular_velocity = vector_at(map, "angular_velocity"),
        .friction = real_or(map, "friction", 0.6),
        .restitution = real_or(map, "restitution", 0),
        .can_sleep = true,
    };
    if (!has_only(map, KEYS, in->error) ||
        !read_form(in, cairn_value_find(map, "shape"), &body.form)) {
        return false;
    }
    const bench_form *form = &in->forms.items[body.form];
    if (form->is_compound && body.motion == BENCH_DYNAMIC) {
        return cairn_fail(in->error, CAIRN_ERROR_UNSUPPORTED,
                          "the peers cannot be given a dynamic compound");
    }
    const float mass = real_or(map, "mass", 0);
    body.density = mass > 0 ? mass / bench_form_volume(form) : real_or(map, "density", 1000);
    cairn_value_to_position(cairn_value_find(map, "position"), &body.pose.position);
    cairn_value_to_bool(cairn_value_find(map, "can_sleep"), &body.can_sleep);
    add_copies(in, body, cairn_value_find(map, "repeat"));
    return true;
}

/* The text is a valid scene, so values need no checks here. */
static bool read_scene(bench_scene *scene, const msgpack_object *root, cairn_error *error)
{
    static const char *const KEYS[] = {"version", "world", "bodies", NULL};
    static const char *const WORLD_KEYS[] = {"gravity", NULL};
    const msgpack_object *world = cairn_value_find(root, "world");
    const msgpack_object *bodies = cairn_value_find(root, "bodies");
    reader in = {.error = error};
    bool ok = has_only(root, KEYS, error) && has_only(world, WORLD_KEYS, error);
    for (uint32_t i = 0; ok && i < cairn_value_length(bodies); i++) {
        ok = read_body(&in, cairn_value_at(bodies, i));
        if (!ok) {
            cairn_error_prefix(error, "bodies[%u]: ", i);
        }
    }
    cairn_array_free(&in.shapes);

    scene->gravity = (cairn_vec3){0, -9.81f, 0};
    cairn_value_to_vec3(cairn_value_find(world, "gravity"), &scene->gravity);
    scene->forms = in.forms.items;
    scene->form_count = in.forms.count;
    scene->bodies = in.bodies.items;
    scene->body_count = in.bodies.count;
    for (uint32_t i = 0; i < scene->body_count; i++) {
        scene->dynamic_count += scene->bodies[i].motion == BENCH_DYNAMIC;
    }
    return ok;
}

static bool is_valid_scene(cairn_bytes text, cairn_error *error)
{
    const cairn_world_config config = cairn_world_default_config();
    cairn_world *world = cairn_world_load_text(text, &config, error);
    if (world) {
        cairn_world_destroy(world);
    }
    return world != NULL;
}

bool bench_scene_load(bench_scene *scene, const char *name, cairn_error *error)
{
    *scene = (bench_scene){.name = name};
    cairn_buffer text = {0};
    const bool is_file = !bench_catalogue_write(name, &text, &scene->flows);
    if (is_file && !cairn_file_read(name, SIZE_MAX / 2, &text, error)) {
        return false;
    }
    if (text.failed) {
        cairn_out_of_memory();
    }
    scene->text = (char *)text.data;
    scene->text_size = text.size;

    cairn_json json = {0};
    const bool ok = (!is_file || is_valid_scene(cairn_buffer_bytes(&text), error)) &&
                    cairn_json_parse(&json, cairn_buffer_bytes(&text), error) &&
                    read_scene(scene, &json.root, error);
    cairn_json_free(&json);
    if (!ok) {
        cairn_error_prefix(error, "%s: ", name);
        bench_scene_free(scene);
    }
    return ok;
}

void bench_scene_free(bench_scene *scene)
{
    for (uint32_t i = 0; i < scene->form_count; i++) {
        free(scene->forms[i].parts);
    }
    free(scene->forms);
    free(scene->bodies);
    free(scene->text);
    *scene = (bench_scene){0};
}

float bench_form_volume(const bench_form *form)
{
    float volume = 0;
    for (uint32_t i = 0; i < form->part_count; i++) {
        const cairn_vec3 half = form->parts[i].half_size;
        const float radius = form->parts[i].radius;
        volume += 8 * half.x * half.y * half.z +
                  (float)CAIRN_PI * radius * radius * (2 * half.y + radius * 4 / 3);
    }
    return volume;
}
