#include "server/world/formats/gltf/document.h"

#include <inttypes.h>

bool cairn_gltf_read_index(cairn_fields in, const char *key, const msgpack_object *list,
                           uint32_t *index)
{
    uint64_t given = CAIRN_NO_INDEX;
    if (!cairn_read_whole(in, key, 0, CAIRN_NO_INDEX - 1, &given)) {
        return false;
    }
    *index = (uint32_t)given;
    return given == CAIRN_NO_INDEX ||
           cairn_value_is(cairn_value_at(list, *index), MSGPACK_OBJECT_MAP) ||
           cairn_refuse(in.error, "%s: the file has none with the index %u", key, *index);
}

bool cairn_gltf_read_vector(cairn_fields in, const char *key, cairn_dvec3 *vector)
{
    double v[3] = {vector->x, vector->y, vector->z};
    const bool read = cairn_read_reals(in, key, 3, v);
    *vector = (cairn_dvec3){v[0], v[1], v[2]};
    return read;
}

bool cairn_gltf_blame_node(const cairn_gltf *gltf, uint32_t node)
{
    const cairn_text name = cairn_gltf_name(cairn_gltf_item(gltf, "nodes", node));
    cairn_fault_add_step(gltf->error, "nodes[%u]", node);
    if (name.size > 0) {
        cairn_error_prefix(gltf->error, "in %s: ", cairn_quote(name).text);
    }
    return false;
}

bool cairn_gltf_spend(cairn_gltf *gltf, uint64_t work)
{
    const uint64_t limit = gltf->host.limits->definition_bytes;
    gltf->work += work;
    return gltf->work <= limit ||
           cairn_fail(gltf->error, CAIRN_ERROR_LIMIT,
                      ": with every use of each mesh, the file has over %" PRIu64
                      " numbers (--max-definition-bytes)",
                      limit);
}
