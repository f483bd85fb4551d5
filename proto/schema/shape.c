#include "proto/schema/shape.h"

#include "proto/schema/heightfield.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

struct cairn_shape_block {
    struct cairn_shape_block *next;
    max_align_t items[];
};

const char *const CAIRN_SHAPE_TYPE_NAMES[] = {[CAIRN_SHAPE_SPHERE] = "sphere",
                                              [CAIRN_SHAPE_CAPSULE] = "capsule",
                                              [CAIRN_SHAPE_BOX] = "box",
                                              [CAIRN_SHAPE_CYLINDER] = "cylinder",
                                              [CAIRN_SHAPE_HULL] = "hull",
                                              [CAIRN_SHAPE_COMPOUND] = "compound",
                                              [CAIRN_SHAPE_MESH] = "mesh",
                                              [CAIRN_SHAPE_HEIGHTFIELD] = "heightfield",
                                              NULL};

/* A hull's `triangles` are ignored, so that a shape from the stream can be spawned as it is. */
static const cairn_keys KEYS[] = {
    [CAIRN_SHAPE_SPHERE] = {"type radius", NULL, NULL},
    [CAIRN_SHAPE_CAPSULE] = {"type radius length", NULL, NULL},
    [CAIRN_SHAPE_BOX] = {"type size", NULL, NULL},
    [CAIRN_SHAPE_CYLINDER] = {"type radius length", NULL, NULL},
    [CAIRN_SHAPE_HULL] = {"type", "points file object scale", "triangles"},
    [CAIRN_SHAPE_COMPOUND] = {"type children", NULL, NULL},
    [CAIRN_SHAPE_MESH] = {"type", "vertices triangles file object scale", NULL},
    [CAIRN_SHAPE_HEIGHTFIELD] = {"type cell", "heights file height base samples columns", NULL},
};

void *cairn_shape_arena_allocate(cairn_shape_arena *arena, uint32_t count, size_t item_size,
                                 cairn_error *error)
{
    const size_t room = arena->limit > arena->size ? arena->limit - arena->size : 0;
    if (count > room / item_size) {
        cairn_error_set(error, CAIRN_ERROR_LIMIT, ": does not fit the client's memory limit");
        return NULL;
    }
    const size_t size = sizeof(struct cairn_shape_block) + count * item_size;
    struct cairn_shape_block *block = calloc(1, size);
    if (!block) {
        cairn_error_set(error, CAIRN_ERROR_NO_MEMORY, ": out of memory");
        return NULL;
    }
    block->next = arena->blocks;
    arena->blocks = block;
    arena->size += size;
    return block->items;
}

void cairn_shape_arena_free(cairn_shape_arena *arena)
{
    while (arena->blocks) {
        struct cairn_shape_block *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
}

static const char *points_key(const cairn_shape_description *shape)
{
    return shape->type == CAIRN_SHAPE_HULL ? "points" : "vertices";
}

static bool read_points(cairn_shape_arena *arena, cairn_fields in, cairn_shape_description *shape)
{
    const cairn_fields list = cairn_fields_at(in, points_key(shape));
    shape->points =
        cairn_shape_arena_allocate(arena, shape->point_count, sizeof(cairn_vec3), in.error);
    for (uint32_t i = 0; shape->points && i < shape->point_count; i++) {
        double p[3];
        if (!cairn_convert_reals(cairn_fields_item(list, i), 3, p)) {
            return cairn_fault_within(in.error, "%s[%u]", points_key(shape), i);
        }
        shape->points[i] = (cairn_vec3){(float)p[0], (float)p[1], (float)p[2]};
    }
    return shape->points != NULL;
}

static bool read_triangles(cairn_shape_arena *arena, cairn_fields in,
                           cairn_shape_description *shape)
{
    const msgpack_object *list = cairn_field(in, "triangles");
    shape->triangles =
        cairn_shape_arena_allocate(arena, shape->triangle_count, sizeof(cairn_triangle), in.error);
    for (uint32_t i = 0; shape->triangles && i < shape->triangle_count; i++) {
        const msgpack_object *triangle = cairn_value_at(list, i);
        uint64_t corners[3] = {0};
        for (uint32_t k = 0; k < 3; k++) {
            if (cairn_value_length(triangle) != 3 ||
                !cairn_value_to_uint(cairn_value_at(triangle, k), &corners[k]) ||
                corners[k] >= shape->point_count) {
                return cairn_refuse(
                    in.error,
                    "triangles[%u]: must be a list of 3 whole numbers that count the %u "
                    "vertices from 0",
                    i, shape->point_count);
            }
        }
        shape->triangles[i] =
            (cairn_triangle){(uint32_t)corners[0], (uint32_t)corners[1], (uint32_t)corners[2]};
    }
    return shape->triangles != NULL;
}

static bool read_samples(cairn_shape_arena *arena, cairn_fields in, cairn_heightfield *field)
{
    uint16_t *samples = cairn_shape_arena_allocate(arena, (uint32_t)cairn_heightfield_count(field),
                                                   sizeof *samples, in.error);
    return samples && cairn_heightfield_read_samples(in, field, samples);
}

static bool read_path(cairn_fields in, cairn_text *path)
{
    const msgpack_object *value = cairn_field(in, "file");
    return !value ||
           (cairn_value_to_text(value, path) && path->size > 0 &&
            !memchr(path->data, '\0', path->size)) ||
           cairn_refuse(in.error, "file: must be the path of a file");
}

static bool read_scale(cairn_fields in, double *scale)
{
    const bool is_list = cairn_value_is(cairn_field(in, "scale"), MSGPACK_OBJECT_ARRAY);
    scale[0] = 1;
    if (is_list ? !cairn_read_reals(in, "scale", 3, scale)
                : !cairn_read_real(in, "scale", -CAIRN_MAX_NUMBER, CAIRN_MAX_NUMBER, scale)) {
        return false;
    }
    if (!is_list) {
        scale[1] = scale[2] = scale[0];
    }
    return (scale[0] != 0 && scale[1] != 0 && scale[2] != 0) ||
           cairn_refuse(in.error, "scale: must not be zero");
}

/* A user's hull or mesh has either lists of its own or a file. */
static bool read_origin(cairn_fields in, cairn_shape_description *shape)
{
    const bool is_mesh = shape->type == CAIRN_SHAPE_MESH;
    if (!cairn_field(in, "file")) {
        return cairn_fields_need_either(in, points_key(shape), "file") &&
               (!is_mesh || cairn_fields_need_either(in, "triangles", "file")) &&
               (!cairn_field(in, "object") || cairn_refuse(in.error, "object: needs a file")) &&
               read_scale(in, shape->scale);
    }
    if (cairn_field(in, points_key(shape)) || cairn_field(in, "triangles")) {
        return cairn_refuse(in.error, "file: give either this, or %s",
                            is_mesh ? "vertices and triangles" : "points");
    }
    return read_path(in, &shape->file) && cairn_read_name(in, "object", &shape->object) &&
           read_scale(in, shape->scale);
}

/* The shape's own numbers, and the lengths of its lists. */
static bool read_sizes(const cairn_shape_parser *parser, cairn_fields in, uint32_t depth,
                       cairn_shape_description *shape)
{
    switch (shape->type) {
    case CAIRN_SHAPE_BOX:
        return cairn_read_reals(in, "size", 3, shape->size);
    case CAIRN_SHAPE_HULL:
        return (parser->from_server ? cairn_fields_require(in, "points")
                                    : read_origin(in, shape)) &&
               cairn_read_list(in, "points", &shape->point_count) &&
               (!parser->from_server || cairn_read_list(in, "triangles", &shape->triangle_count));
    case CAIRN_SHAPE_MESH:
        return (parser->from_server || read_origin(in, shape)) &&
               cairn_read_list(in, "vertices", &shape->point_count) &&
               cairn_read_list(in, "triangles", &shape->triangle_count);
    case CAIRN_SHAPE_HEIGHTFIELD:
        return (parser->from_server ? cairn_fields_require(in, "samples")
                                    : read_path(in, &shape->file)) &&
               cairn_heightfield_read_sizes(in, &shape->heightfield);
    case CAIRN_SHAPE_COMPOUND:
        return depth < parser->max_depth
                   ? cairn_read_list(in, "children", &shape->child_count)
                   : cairn_fail(in.error, CAIRN_ERROR_LIMIT,
                                "children: compounds are nested deeper than the limit of %u",
                                depth);
    default:
        return cairn_read_real(in, "radius", -CAIRN_MAX_NUMBER, CAIRN_MAX_NUMBER, &shape->radius) &&
               (shape->type == CAIRN_SHAPE_SPHERE ||
                cairn_read_real(in, "length", -CAIRN_MAX_NUMBER, CAIRN_MAX_NUMBER, &shape->length));
    }
}

static bool parse(const cairn_shape_parser *parser, cairn_fields in, uint32_t depth,
                  cairn_shape_description *shape);

static bool read_child(const cairn_shape_parser *parser, cairn_fields in, uint32_t depth,
                       cairn_shape_description *child)
{
    double p[3] = {0};
    child->pose.rotation = CAIRN_QUAT_IDENTITY;
    if (!(parser->from_server ||
          cairn_fields_check(in, (cairn_keys){"shape", "position rotation", NULL})) ||
        !cairn_read_reals(in, "position", 3, p) ||
        !cairn_read_rotation(in, "rotation", &child->pose.rotation)) {
        return false;
    }
    child->pose.position = (cairn_position){p[0], p[1], p[2]};
    return parse(parser, cairn_fields_at(in, "shape"), depth, child) ||
           cairn_fault_within(in.error, "shape");
}

static bool read_children(const cairn_shape_parser *parser, cairn_fields in, uint32_t depth,
                          cairn_shape_description *shape)
{
    const cairn_fields list = cairn_fields_at(in, "children");
    shape->children =
        cairn_shape_arena_allocate(parser->arena, shape->child_count, sizeof *shape, in.error);
    for (uint32_t i = 0; shape->children && i < shape->child_count; i++) {
        if (!read_child(parser, cairn_fields_item(list, i), depth + 1, &shape->children[i])) {
            return cairn_fault_within(in.error, "children[%u]", i);
        }
    }
    return shape->children != NULL;
}

/* States carry a height field inside a mesh of it, which only a client has a use for. */
static bool parse_streamed_heightfield(const cairn_shape_parser *parser, cairn_fields in,
                                       uint32_t depth, cairn_shape_description *shape)
{
    const cairn_fields inner = cairn_fields_at(in, "heightfield");
    if (!cairn_value_is_word(cairn_field(inner, "type"), "heightfield")) {
        return cairn_refuse(in.error, "heightfield: must be a shape of that type");
    }
    if (!parse(parser, inner, depth, shape)) {
        return cairn_fault_within(in.error, "heightfield");
    }
    return !parser->from_server ||
           (cairn_read_list(in, "vertices", &shape->point_count) &&
            cairn_read_list(in, "triangles", &shape->triangle_count) &&
            read_points(parser->arena, in, shape) && read_triangles(parser->arena, in, shape));
}

static bool parse(const cairn_shape_parser *parser, cairn_fields in, uint32_t depth,
                  cairn_shape_description *shape)
{
    uint32_t type = 0;
    if (cairn_field(in, "heightfield") && cairn_value_is_word(cairn_field(in, "type"), "mesh")) {
        return parse_streamed_heightfield(parser, in, depth, shape);
    }
    shape->map = in.map;
    shape->is_known = cairn_fields_check_map(in) && cairn_fields_require(in, "type") &&
                      cairn_read_choice(in, "type", CAIRN_SHAPE_TYPE_NAMES, &type);
    if (!shape->is_known) {
        return parser->from_server;
    }
    shape->type = (cairn_shape_type)type;
    if (depth > 0 && type >= CAIRN_SHAPE_MESH && !parser->from_server) {
        return cairn_refuse(in.error, "type: a compound cannot hold a %s",
                            CAIRN_SHAPE_TYPE_NAMES[type]);
    }
    const bool has_keys = parser->from_server ? cairn_fields_require(in, KEYS[type].required)
                                              : cairn_fields_check(in, KEYS[type]);
    if (!has_keys || !read_sizes(parser, in, depth, shape) ||
        (parser->admit && !parser->admit(parser->context, shape, in.error))) {
        return false;
    }
    if (shape->type == CAIRN_SHAPE_HEIGHTFIELD) {
        return shape->file.size > 0 || read_samples(parser->arena, in, &shape->heightfield);
    }
    if (shape->type == CAIRN_SHAPE_HULL || shape->type == CAIRN_SHAPE_MESH) {
        return read_points(parser->arena, in, shape) && read_triangles(parser->arena, in, shape);
    }
    return shape->type != CAIRN_SHAPE_COMPOUND || read_children(parser, in, depth, shape);
}

bool cairn_shape_parse(const cairn_shape_parser *parser, cairn_fields in,
                       cairn_shape_description *shape)
{
    *shape = (cairn_shape_description){0};
    return parse(parser, in, 0, shape);
}
