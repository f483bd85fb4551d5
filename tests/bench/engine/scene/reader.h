/* The parts of reading a scene file. The file is a valid scene, so values need no checks. */
#pragma once

#include "common/containers/array.h"
#include "proto/value/value.h"
#include "tests/bench/engine/scene/scene.h"

typedef CAIRN_ARRAY(const msgpack_object *) bench_value_array;

/* ---- keys.c ---- */

/* Refuses a map with any other key. `known` ends with NULL. */
bool bench_has_only(const msgpack_object *map, const char *const known[], cairn_error *error);

bool bench_has_type(const msgpack_object *map, const char *type);
float bench_real_or(const msgpack_object *map, const char *key, double fallback);
cairn_vec3 bench_vector_at(const msgpack_object *map, const char *key);
cairn_quat bench_rotation_of(const msgpack_object *map);

/* ---- shapes.c ---- */

/* The shape must be freed even if this fails. */
bool bench_read_shape(const msgpack_object *map, bench_shape *shape, cairn_error *error);
void bench_shape_free(bench_shape *shape);

/* ---- joints.c ---- */

/* Reads the joints and the script. `body_names` has each body's name, or NULL. */
bool bench_read_joints(bench_scene *scene, const msgpack_object *root,
                       const bench_value_array *body_names, cairn_error *error);
