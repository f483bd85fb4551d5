#include "server/world/definition/shape_files.h"

#include "server/world/definition/assets.h"
#include "server/world/formats/heightmap.h"
#include "server/world/formats/obj.h"

#include <inttypes.h>
#include <string.h>

static bool is_scaled(const cairn_shape_description *given)
{
    return cairn_value_find(given->map, "scale") != NULL;
}

bool cairn_shape_needs_content(const cairn_shape_description *given)
{
    return given->file.size > 0 || is_scaled(given);
}

static bool read_beside_gltf(void *context, cairn_text path, cairn_bytes *content,
                             cairn_error *error)
{
    const cairn_shape_files *files = context;
    const cairn_text name = {(const char *)files->gltf_name.data, files->gltf_name.size};
    return cairn_assets_get_beside(files->assets, name, path, content, error);
}

static bool open_gltf(const cairn_parse_context *context, cairn_text name, cairn_bytes file,
                      cairn_error *error)
{
    cairn_shape_files *files = context->files;
    if (files->gltf && files->gltf_name.size == name.size &&
        memcmp(files->gltf_name.data, name.data, name.size) == 0) {
        return true;
    }
    cairn_gltf_close(files->gltf);
    cairn_buffer_clear(&files->gltf_name);
    cairn_buffer_append(&files->gltf_name, name.data, name.size);
    if (files->gltf_name.failed) {
        cairn_out_of_memory();
    }
    files->assets = context->assets;
    files->gltf =
        cairn_gltf_open(file, (cairn_gltf_host){context->limits, files, read_beside_gltf}, error);
    return files->gltf != NULL;
}

static bool decode(cairn_shape_content *content, const cairn_shape_description *given,
                   const cairn_parse_context *context, cairn_bytes file, cairn_shape_def *def,
                   cairn_error *error)
{
    if (given->type == CAIRN_SHAPE_HEIGHTFIELD) {
        content->samples = cairn_heightmap_decode(file, &def->heightfield, error);
        return content->samples != NULL;
    }
    if (cairn_gltf_recognise(given->file, file)) {
        return open_gltf(context, given->file, file, error) &&
               cairn_gltf_read_triangles(context->files->gltf, given->object, &content->mesh,
                                         error);
    }
    return cairn_obj_parse(&content->mesh, file, given->object, context->limits->mesh_triangles,
                           error);
}

static bool load_file(cairn_shape_content *content, const cairn_shape_description *given,
                      const cairn_parse_context *context, cairn_shape_def *def, cairn_error *error)
{
    cairn_bytes file = {0};
    if (!context->assets || !context->files) {
        return cairn_fail(error, CAIRN_ERROR_UNSUPPORTED,
                          "only a scene file may name one; give its numbers instead");
    }
    if (!cairn_assets_get(context->assets, given->file, &file, error)) {
        return false;
    }
    if (!decode(content, given, context, file, def, error)) {
        cairn_error_prefix(error, "%s: ", cairn_quote(given->file).text);
        return false;
    }
    return true;
}

static void copy_lists(cairn_triangle_mesh *mesh, const cairn_shape_description *given)
{
    for (uint32_t i = 0; i < given->point_count; i++) {
        cairn_array_push(&mesh->vertices, given->points[i]);
    }
    for (uint32_t i = 0; i < given->triangle_count; i++) {
        cairn_array_push(&mesh->corners, given->triangles[i].a);
        cairn_array_push(&mesh->corners, given->triangles[i].b);
        cairn_array_push(&mesh->corners, given->triangles[i].c);
    }
}

static void apply_scale(cairn_triangle_mesh *mesh, const double *scale)
{
    for (uint32_t i = 0; i < mesh->vertices.count; i++) {
        const cairn_vec3 v = mesh->vertices.items[i];
        mesh->vertices.items[i] =
            (cairn_vec3){(float)(v.x * scale[0]), (float)(v.y * scale[1]), (float)(v.z * scale[2])};
    }
    if (scale[0] * scale[1] * scale[2] < 0) {
        cairn_triangle_mesh_flip(mesh, 0);
    }
}

bool cairn_shape_content_load(cairn_shape_content *content, const cairn_shape_description *given,
                              const cairn_parse_context *context, cairn_shape_def *def,
                              cairn_error *error)
{
    if (given->file.size == 0) {
        copy_lists(&content->mesh, given);
    } else if (!load_file(content, given, context, def, error)) {
        cairn_error_prefix(error, "file: ");
        return false;
    }
    if (given->type == CAIRN_SHAPE_HEIGHTFIELD) {
        return true;
    }
    apply_scale(&content->mesh, given->scale);
    const uint64_t max_points = context->limits->hull_points;
    if (given->type == CAIRN_SHAPE_HULL &&
        !cairn_triangle_mesh_keep_hull(&content->mesh, (uint32_t)max_points)) {
        return cairn_fail(error, CAIRN_ERROR_LIMIT,
                          "file: the hull of %s has more corners than the limit of %" PRIu64
                          " (--max-hull-points)",
                          cairn_quote(given->file).text, max_points);
    }
    *def = cairn_triangle_mesh_def(&content->mesh, given->type);
    return true;
}

bool cairn_shape_files_charge(const cairn_shape_description *given,
                              const cairn_parse_context *context, size_t bytes, cairn_error *error)
{
    if (given->file.size == 0) {
        return true;
    }
    /* A script may spawn and remove more than the world holds at once. */
    const uint64_t limit = context->limits->definition_bytes + context->limits->scene_bytes;
    context->files->bytes += bytes;
    return cairn_limit_check("file", context->files->bytes, "bytes of shapes", limit,
                             "max-scene-bytes", error);
}

void cairn_shape_content_free(cairn_shape_content *content)
{
    cairn_triangle_mesh_free(&content->mesh);
    free(content->samples);
    content->samples = NULL;
}

void cairn_shape_files_free(cairn_shape_files *files)
{
    cairn_gltf_close(files->gltf);
    cairn_buffer_free(&files->gltf_name);
}
