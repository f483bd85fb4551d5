/* Accessors: typed, strided and perhaps sparse arrays of numbers. */
#include "server/world/definition/parse_context.h"
#include "server/world/formats/gltf/document.h"

#include <string.h>

typedef enum component_type {
    BYTE = 5120,
    UNSIGNED_BYTE = 5121,
    SHORT = 5122,
    UNSIGNED_SHORT = 5123,
    UNSIGNED_INT = 5125,
    FLOAT = 5126,
} component_type;

/* Elements in a buffer, all of which lie within it. */
typedef struct element_array {
    component_type type;
    bool normalized;
    uint32_t width; /* components of an element */
    uint64_t count;
    const uint8_t *first;
    uint64_t stride;
} element_array;

static uint64_t size_of(component_type type)
{
    return type <= UNSIGNED_BYTE ? 1 : type <= UNSIGNED_SHORT ? 2 : 4;
}

static double component_at(const element_array *array, uint64_t element, uint32_t component)
{
    union {
        int8_t i8;
        uint8_t u8;
        int16_t i16;
        uint16_t u16;
        uint32_t u32;
        float f32;
    } raw = {0};
    const uint64_t size = size_of(array->type);
    memcpy(&raw, array->first + element * array->stride + component * size, size);
    switch (array->type) {
    case BYTE:
        return array->normalized ? fmax(raw.i8 / (double)INT8_MAX, -1) : raw.i8;
    case UNSIGNED_BYTE:
        return array->normalized ? raw.u8 / (double)UINT8_MAX : raw.u8;
    case SHORT:
        return array->normalized ? fmax(raw.i16 / (double)INT16_MAX, -1) : raw.i16;
    case UNSIGNED_SHORT:
        return array->normalized ? raw.u16 / (double)UINT16_MAX : raw.u16;
    case UNSIGNED_INT:
        return raw.u32;
    default:
        return raw.f32;
    }
}

static bool read_component_type(cairn_fields in, component_type *type)
{
    uint64_t given = 0;
    if (!cairn_fields_require(in, "componentType") ||
        !cairn_read_whole(in, "componentType", BYTE, FLOAT, &given)) {
        return false;
    }
    *type = (component_type)given;
    return given != UNSIGNED_INT - 1 ||
           cairn_refuse(in.error, "componentType: glTF has no signed 32-bit integers");
}

/* Finds the array in the view that `in` names. */
static bool locate(cairn_gltf *gltf, cairn_fields in, element_array *array)
{
    uint32_t view = 0;
    uint64_t offset = 0;
    cairn_bytes bytes = {0};
    if (!cairn_fields_require(in, "bufferView") ||
        !cairn_gltf_read_index(in, "bufferView", cairn_gltf_list(gltf, "bufferViews"), &view) ||
        !cairn_read_whole(in, "byteOffset", 0, UINT32_MAX, &offset) ||
        !cairn_gltf_read_view(gltf, view, &bytes, &array->stride)) {
        return false;
    }
    const uint64_t size = array->width * size_of(array->type);
    array->stride = array->stride == 0 ? size : array->stride;
    if (array->stride < size) {
        return cairn_refuse(in.error, ": its view's byteStride is less than an element");
    }
    if (offset + (array->count - 1) * array->stride + size > bytes.size) {
        return cairn_refuse(in.error, ": runs past the end of its buffer view");
    }
    array->first = bytes.data + offset;
    return true;
}

static void copy_element(const element_array *array, uint64_t element, double *to)
{
    for (uint32_t i = 0; i < array->width; i++) {
        to[i] = component_at(array, element, i);
    }
}

static bool apply_sparse(cairn_gltf *gltf, cairn_fields in, element_array whole, double *numbers)
{
    element_array values = whole;
    if (!cairn_fields_require(in, "count indices values") ||
        !cairn_read_whole(in, "count", 1, whole.count, &values.count)) {
        return false;
    }
    element_array places = {.width = 1, .count = values.count};
    if (!read_component_type(cairn_fields_at(in, "indices"), &places.type) ||
        !locate(gltf, cairn_fields_at(in, "indices"), &places)) {
        return cairn_fault_within(in.error, "indices");
    }
    if (!locate(gltf, cairn_fields_at(in, "values"), &values)) {
        return cairn_fault_within(in.error, "values");
    }
    for (uint64_t i = 0; i < values.count; i++) {
        const double place = component_at(&places, i, 0);
        if (!(place >= 0 && place < (double)whole.count)) {
            return cairn_refuse(in.error, "indices: %g is beyond the accessor's elements", place);
        }
        copy_element(&values, i, &numbers[(size_t)place * whole.width]);
    }
    return true;
}

static bool read_layout(cairn_gltf *gltf, cairn_fields in, element_array *array)
{
    static const char *const TYPES[] = {[1] = "SCALAR", [3] = "VEC3", [4] = "VEC4", [16] = "MAT4"};
    if (!cairn_value_is_string(cairn_field(in, "type"), TYPES[array->width])) {
        return cairn_refuse(in.error, "type: must be \"%s\"", TYPES[array->width]);
    }
    return read_component_type(in, &array->type) &&
           cairn_read_bool(in, "normalized", &array->normalized) &&
           cairn_fields_require(in, "count") &&
           cairn_read_whole(in, "count", 1, UINT64_MAX, &array->count) &&
           cairn_limit_check("count", array->count, "elements",
                             3 * gltf->host.limits->mesh_triangles, "max-mesh-triangles",
                             in.error) &&
           cairn_gltf_spend(gltf, array->count * array->width) &&
           (!cairn_field(in, "bufferView") || locate(gltf, in, array));
}

static bool read_numbers(cairn_gltf *gltf, cairn_fields in, uint32_t width,
                         cairn_gltf_numbers *numbers)
{
    element_array array = {.width = width};
    if (!read_layout(gltf, in, &array)) {
        return false;
    }
    cairn_array_resize(numbers, (uint32_t)array.count * width);
    for (uint32_t i = 0; i < numbers->count; i++) {
        numbers->items[i] = array.first ? component_at(&array, i / width, i % width) : 0;
    }
    if (cairn_field(in, "sparse") &&
        !apply_sparse(gltf, cairn_fields_at(in, "sparse"), array, numbers->items)) {
        return cairn_fault_within(in.error, "sparse");
    }
    for (uint32_t i = 0; i < numbers->count; i++) {
        if (!isfinite(numbers->items[i])) {
            return cairn_refuse(in.error, ": element %u is NaN or infinite", i / width);
        }
    }
    return true;
}

bool cairn_gltf_read_accessor(cairn_gltf *gltf, cairn_fields in, const char *key, uint32_t width,
                              cairn_gltf_numbers *numbers)
{
    uint32_t index = 0;
    return cairn_fields_require(in, key) &&
           cairn_gltf_read_index(in, key, cairn_gltf_list(gltf, "accessors"), &index) &&
           (read_numbers(gltf, cairn_gltf_item(gltf, "accessors", index), width, numbers) ||
            cairn_fault_within(in.error, "accessors[%u]", index));
}
