#include "tests/bench/engine/scene/reader.h"

bool bench_has_only(const msgpack_object *map, const char *const known[], cairn_error *error)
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

bool bench_has_type(const msgpack_object *map, const char *type)
{
    return cairn_value_is_string(cairn_value_find(map, "type"), type);
}

float bench_real_or(const msgpack_object *map, const char *key, double fallback)
{
    double value = fallback;
    cairn_value_to_real(cairn_value_find(map, key), &value);
    return (float)value;
}

cairn_vec3 bench_vector_at(const msgpack_object *map, const char *key)
{
    cairn_vec3 vector = {0};
    cairn_value_to_vec3(cairn_value_find(map, key), &vector);
    return vector;
}

cairn_quat bench_rotation_of(const msgpack_object *map)
{
    cairn_quat rotation = CAIRN_QUAT_IDENTITY;
    cairn_value_to_quat(cairn_value_find(map, "rotation"), &rotation);
    return quat_normalize(rotation);
}
