/* The GLB container, and what a file demands of its reader. */
#include "server/world/formats/gltf/document.h"

#include <string.h>
#include <strings.h>

enum {
    HEADER_SIZE = 12,
    CHUNK_HEADER_SIZE = 8,
};

/* The starts of the names of extensions that are read here, or that bear only on looks. */
static const char *const HONOURED[] = {CAIRN_GLTF_PHYSICS,
                                       "KHR_implicit_shapes",
                                       "KHR_mesh_quantization",
                                       "KHR_materials_",
                                       "KHR_texture_",
                                       "EXT_texture_",
                                       "KHR_lights_",
                                       "EXT_lights_",
                                       "KHR_animation_pointer",
                                       "KHR_node_visibility",
                                       "KHR_xmp"};

static bool is_glb(cairn_bytes file)
{
    return file.size >= 4 && memcmp(file.data, "glTF", 4) == 0;
}

static bool ends_with(cairn_text name, const char *suffix)
{
    const size_t size = strlen(suffix);
    return name.size >= size && strncasecmp(name.data + name.size - size, suffix, size) == 0;
}

bool cairn_gltf_recognise(cairn_text name, cairn_bytes file)
{
    return is_glb(file) || ends_with(name, ".gltf") || ends_with(name, ".glb");
}

static uint32_t word_at(const uint8_t *bytes)
{
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static bool split_glb(cairn_gltf *gltf, cairn_bytes file, cairn_bytes *json)
{
    if (file.size >= HEADER_SIZE && word_at(file.data + 4) != 2) {
        return cairn_fail(gltf->error, CAIRN_ERROR_UNSUPPORTED,
                          "it is GLB version %u, and only version 2 is read",
                          word_at(file.data + 4));
    }
    if (file.size < HEADER_SIZE || word_at(file.data + 8) > file.size) {
        return cairn_refuse(gltf->error, "the GLB file is cut off after %zu bytes", file.size);
    }
    const size_t end = word_at(file.data + 8);
    *json = (cairn_bytes){0};
    for (size_t at = HEADER_SIZE; at + CHUNK_HEADER_SIZE <= end;) {
        const uint8_t *type = file.data + at + 4;
        const cairn_bytes chunk = {type + 4, word_at(file.data + at)};
        if (chunk.size > end - at - CHUNK_HEADER_SIZE) {
            return cairn_refuse(gltf->error, "the GLB chunk at byte %zu runs past the end", at);
        }
        if (at == HEADER_SIZE && memcmp(type, "JSON", 4) == 0) {
            *json = chunk;
        } else if (!gltf->binary_chunk.data && memcmp(type, "BIN", 4) == 0) {
            gltf->binary_chunk = chunk;
        }
        at += CHUNK_HEADER_SIZE + chunk.size;
    }
    while (json->size > 0 && json->data[json->size - 1] == '\0') { /* some pad it with zeros */
        json->size--;
    }
    return json->size > 0 || cairn_refuse(gltf->error, "the GLB file does not begin with JSON");
}

static bool starts_with(cairn_text text, const char *start)
{
    return text.size >= strlen(start) && memcmp(text.data, start, strlen(start)) == 0;
}

static bool check_version(cairn_fields root)
{
    cairn_text version = {0};
    if (!cairn_value_to_text(cairn_field(cairn_fields_at(root, "asset"), "version"), &version)) {
        return cairn_refuse(root.error, "asset.version: missing, so this is no glTF file");
    }
    return starts_with(version, "2.") ||
           cairn_fail(root.error, CAIRN_ERROR_UNSUPPORTED,
                      "asset.version: is %s, and only glTF 2 is read", cairn_quote(version).text);
}

static bool check_extensions(cairn_fields root)
{
    const msgpack_object *required = cairn_field(root, "extensionsRequired");
    for (uint32_t i = 0; i < cairn_value_length(required); i++) {
        cairn_text name = {"", 0};
        cairn_value_to_text(cairn_value_at(required, i), &name);
        size_t known = 0;
        while (known < CAIRN_COUNT_OF(HONOURED) && !starts_with(name, HONOURED[known])) {
            known++;
        }
        if (known == CAIRN_COUNT_OF(HONOURED)) {
            return cairn_fail(root.error, CAIRN_ERROR_UNSUPPORTED,
                              "extensionsRequired: %s is not supported; export the file without it",
                              cairn_quote(name).text);
        }
    }
    return true;
}

cairn_gltf *cairn_gltf_open(cairn_bytes file, cairn_gltf_host host, cairn_error *error)
{
    cairn_gltf *gltf = cairn_allocate(1, sizeof *gltf);
    *gltf = (cairn_gltf){.host = host, .error = error};
    const cairn_fields root = {&gltf->json.root, error};
    cairn_bytes json = file;
    if ((is_glb(file) && !split_glb(gltf, file, &json)) ||
        !cairn_json_parse(&gltf->json, json, error) || !check_version(root) ||
        !check_extensions(root) || !cairn_gltf_read_nodes(gltf)) {
        cairn_gltf_close(gltf);
        return NULL;
    }
    for (uint32_t i = 0; i < cairn_value_length(cairn_field(root, "buffers")); i++) {
        cairn_array_push(&gltf->buffers, (cairn_gltf_buffer){0});
    }
    return gltf;
}

void cairn_gltf_close(cairn_gltf *gltf)
{
    if (!gltf) {
        return;
    }
    for (uint32_t i = 0; i < gltf->buffers.count; i++) {
        cairn_buffer_free(&gltf->buffers.items[i].decoded);
    }
    cairn_array_free(&gltf->buffers);
    cairn_array_free(&gltf->nodes);
    cairn_array_free(&gltf->order);
    cairn_json_free(&gltf->json);
    free(gltf);
}
