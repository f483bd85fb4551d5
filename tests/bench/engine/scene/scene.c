#include "tests/bench/engine/scene/scene.h"

#include "common/os/file.h"
#include "proto/json/json.h"
#include "server/world/world.h"
#include "tests/bench/engine/scene/reader.h"

typedef struct reader {
    CAIRN_ARRAY(bench_shape) shapes;
    bench_value_array shape_maps; /* what each shape was read from */
    CAIRN_ARRAY(bench_body) bodies;
    bench_value_array body_names;
    cairn_error *error;
} reader;

static bool find_or_read_shape(reader *in, const msgpack_object *map, uint32_t *index)
{
    for (*index = 0; *index < in->shape_maps.count; ++*index) {
        if (msgpack_object_equal(*in->shape_maps.items[*index], *map)) {
            return true;
        }
    }
    cairn_array_push(&in->shapes, (bench_shape){0});
    cairn_array_push(&in->shape_maps, map);
    return bench_read_shape(map, &in->shapes.items[*index], in->error);
}

static void add_copies(reader *in, bench_body body, const msgpack_object *map)
{
    const msgpack_object *repeat = cairn_value_find(map, "repeat");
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
                cairn_array_push(&in->body_names, repeat ? NULL : cairn_value_find(map, "name"));
            }
        }
    }
}

static bench_filter filter_of(const msgpack_object *map)
{
    double group = 1;
    double mask = UINT32_MAX;
    cairn_value_to_real(cairn_value_find(map, "group"), &group);
    cairn_value_to_real(cairn_value_find(map, "mask"), &mask);
    return (bench_filter){(uint32_t)group, (uint32_t)mask};
}

static bool read_body(reader *in, const msgpack_object *map)
{
    static const char *const KEYS[] = {"name",
                                       "type",
                                       "shape",
                                       "position",
                                       "rotation",
                                       "velocity",
                                       "angular_velocity",
                                       "density",
                                       "mass",
                                       "friction",
                                       "restitution",
                                       "rolling_resistance",
                                       "linear_damping",
                                       "angular_damping",
                                       "group",
                                       "mask",
                                       "can_sleep",
                                       "repeat",
                                       "color",
                                       NULL};
    bench_body body = {
        .motion = bench_has_type(map, "static")      ? BENCH_STATIC
                  : bench_has_type(map, "kinematic") ? BENCH_KINEMATIC
                                                     : BENCH_DYNAMIC,
        .pose.rotation = bench_rotation_of(map),
        .velocity = bench_vector_at(map, "velocity"),
        .angular_velocity = bench_vector_at(map, "angular_velocity"),
        .density = bench_real_or(map, "density", 1000),
        .friction = bench_real_or(map, "friction", 0.6),
        .restitution = bench_real_or(map, "restitution", 0),
        .rolling_resistance = bench_real_or(map, "rolling_resistance", 0),
        .linear_damping = bench_real_or(map, "linear_damping", 0),
        .angular_damping = bench_real_or(map, "angular_damping", 0),
        .filter = filter_of(map),
        .can_sleep = true,
    };
    if (!bench_has_only(map, KEYS, in->error) ||
        !find_or_read_shape(in, cairn_value_find(map, "shape"), &body.shape)) {
        return false;
    }
    const float mass = bench_real_or(map, "mass", 0);
    if (mass > 0 && body.motion == BENCH_DYNAMIC) {
        body.density = mass / cairn_shape_measure(in->shapes.items[body.shape].geometry)->volume;
    }
    cairn_value_to_position(cairn_value_find(map, "position"), &body.pose.position);
    cairn_value_to_bool(cairn_value_find(map, "can_sleep"), &body.can_sleep);
    add_copies(in, body, map);
    return true;
}

static bool read_world(bench_scene *scene, const msgpack_object *world, cairn_error *error)
{
    static const char *const KEYS[] = {"gravity", "sleep", NULL};
    static const char *const SLEEP_KEYS[] = {"enabled", NULL};
    const msgpack_object *sleep = cairn_value_find(world, "sleep");
    scene->gravity = (cairn_vec3){0, -9.81f, 0};
    cairn_value_to_vec3(cairn_value_find(world, "gravity"), &scene->gravity);
    scene->sets_sleep = cairn_value_to_bool(cairn_value_find(sleep, "enabled"), &scene->sleep);
    return bench_has_only(world, KEYS, error) && bench_has_only(sleep, SLEEP_KEYS, error);
}

/* Whether it starts fast enough to pass its own radius in a step. */
static bool is_fast(const bench_scene *scene, const bench_body *body)
{
    const float radius = cairn_shape_measure(scene->shapes[body->shape].geometry)->outer_radius;
    return vec3_length(body->velocity) * (float)BENCH_STEP_SECONDS > radius;
}

static bool read_scene(bench_scene *scene, const msgpack_object *root, cairn_error *error)
{
    static const char *const KEYS[] = {"version", "world", "bodies", "joints", "script", NULL};
    const msgpack_object *bodies = cairn_value_find(root, "bodies");
    reader in = {.error = error};
    bool ok = bench_has_only(root, KEYS, error) &&
              read_world(scene, cairn_value_find(root, "world"), error);
    for (uint32_t i = 0; ok && i < cairn_value_length(bodies); i++) {
        ok = read_body(&in, cairn_value_at(bodies, i));
        if (!ok) {
            cairn_error_prefix(error, "bodies[%u]: ", i);
        }
    }
    scene->shapes = in.shapes.items;
    scene->shape_count = in.shapes.count;
    scene->bodies = in.bodies.items;
    scene->body_count = in.bodies.count;
    for (uint32_t i = 0; i < scene->body_count; i++) {
        scene->dynamic_count += scene->bodies[i].motion == BENCH_DYNAMIC;
        scene->traits.needs_ccd |= is_fast(scene, &scene->bodies[i]);
    }
    ok = ok && bench_read_joints(scene, root, &in.body_names, error);
    cairn_array_free(&in.shape_maps);
    cairn_array_free(&in.body_names);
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
    const bool is_file = !bench_catalogue_write(name, &text, &scene->traits);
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
    for (uint32_t i = 0; i < scene->shape_count; i++) {
        bench_shape_free(&scene->shapes[i]);
    }
    free(scene->shapes);
    free(scene->bodies);
    free(scene->joints);
    free(scene->commands);
    free(scene->text);
    *scene = (bench_scene){0};
}

cairn_aabb bench_scene_bounds(const bench_scene *scene)
{
    cairn_aabb all = CAIRN_AABB_EMPTY;
    for (uint32_t i = 0; i < scene->body_count; i++) {
        const bench_body *body = &scene->bodies[i];
        const cairn_aabb own =
            cairn_shape_bounds(scene->shapes[body->shape].geometry, body->pose.rotation);
        all = aabb_union(all, aabb_shift(own, position_to_vec3(body->pose.position)));
    }
    return all;
}
