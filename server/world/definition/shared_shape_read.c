#include "server/world/definition/shared_shape.h"

#include "proto/schema/heightfield.h"
#include "proto/schema/shape.h"
#include "server/world/definition/faceted_shape.h"
#include "server/world/definition/map_builder.h"
#include "server/world/definition/shape_files.h"

enum {
    WORK_PER_SHAPE = 2,
    WORK_PER_HULL = 20,
    POINT_PAIRS_PER_WORK = 32, /* a hull takes time as the square of its points */
    WORK_PER_TRIANGLE = 1,
    SAMPLES_PER_WORK = 16,
    /* A larger height field is described by `samples`, at two bytes a point and not nine. */
    MAX_WRITTEN_HEIGHTS = 257 * 257,
};

typedef struct admission {
    const cairn_parse_context *context;
    uint64_t children; /* so far, in the outermost compound */
} admission;

/* Holds each shape to the limits, and charges for it, before its lists are read. */
static bool admit(void *state, const cairn_shape_description *shape, cairn_error *error)
{
    admission *so_far = state;
    const cairn_world_limits *limits = so_far->context->limits;
    cairn_work_budget *budget = so_far->context->budget;
    const uint64_t points = shape->point_count;
    const uint64_t triangles = shape->triangle_count;
    if (!cairn_budget_spend(budget, WORK_PER_SHAPE, "type", error)) {
        return false;
    }
    if (shape->type == CAIRN_SHAPE_HULL) {
        return cairn_limit_check("points", points, "points", limits->hull_points, "max-hull-points",
                                 error) &&
               cairn_budget_spend(budget, WORK_PER_HULL + points * points / POINT_PAIRS_PER_WORK,
                                  "points", error);
    }
    if (shape->type == CAIRN_SHAPE_HEIGHTFIELD) {
        return cairn_budget_spend(budget,
                                  cairn_heightfield_count(&shape->heightfield) / SAMPLES_PER_WORK,
                                  "heights", error);
    }
    so_far->children += shape->child_count;
    return cairn_limit_check("children", so_far->children, "children", limits->compound_children,
                             "max-compound-children", error) &&
           cairn_limit_check("triangles", triangles, "triangles", limits->mesh_triangles,
                             "max-mesh-triangles", error) &&
           cairn_limit_check("vertices", points, "vertices", 3 * limits->mesh_triangles,
                             "max-mesh-triangles", error) &&
           cairn_budget_spend(budget, (triangles + points / 3) * WORK_PER_TRIANGLE, "triangles",
                              error);
}

/* One shape, while it is built. */
typedef struct builder {
    const cairn_shape_description *given;
    const cairn_parse_context *context;
    cairn_error *error;
    cairn_shape_def def;
    cairn_shape_content content;
    cairn_shape *geometry; /* owned, once it is built */
    CAIRN_ARRAY(cairn_shape_child) children;
    CAIRN_ARRAY(cairn_shared_shape *) child_shapes; /* owned */
    cairn_buffer definitions;                       /* the two below */
    cairn_byte_range source, streamed;
} builder;

static cairn_shared_shape *build(const cairn_shape_description *given,
                                 const cairn_parse_context *context, cairn_error *error);

static bool build_children(builder *shape)
{
    for (uint32_t i = 0; i < shape->given->child_count; i++) {
        const cairn_shape_description *child = &shape->given->children[i];
        const cairn_transform placement = {position_to_vec3(child->pose.position),
                                           child->pose.rotation};
        cairn_shared_shape *shared = build(child, shape->context, shape->error);
        if (!shared) {
            return cairn_fault_within(shape->error, "children[%u].shape", i);
        }
        cairn_array_push(&shape->child_shapes, shared);
        cairn_array_push(&shape->children, (cairn_shape_child){shared->geometry, placement});
    }
    shape->def.children = shape->children.items;
    shape->def.child_count = shape->children.count;
    return true;
}

static void write_compound(cairn_buffer *out, const builder *shape, bool for_viewers)
{
    cairn_map_builder map = cairn_map_open(out);
    cairn_write_string(cairn_map_key(&map, "type"), CAIRN_SHAPE_TYPE_NAMES[CAIRN_SHAPE_COMPOUND]);
    cairn_write_array(cairn_map_key(&map, "children"), shape->children.count);
    for (uint32_t i = 0; i < shape->children.count; i++) {
        const cairn_shared_shape *shared = shape->child_shapes.items[i];
        const cairn_transform placement = shape->children.items[i].placement;
        cairn_map_builder child = cairn_map_open(out);
        cairn_map_put_packed(&child, "shape", for_viewers ? shared->streamed : shared->source);
        cairn_write_vec3(cairn_map_key(&child, "position"), placement.position);
        cairn_write_quat(cairn_map_key(&child, "rotation"), placement.rotation);
        cairn_map_close(&child);
    }
    cairn_map_close(&map);
}

/* Numbers stay as the user wrote them, so a radius of 0.1 comes back as 0.1. */
static void write_as_given(cairn_buffer *out, const builder *shape)
{
    cairn_map_builder map = cairn_map_open(out);
    cairn_write_string(cairn_map_key(&map, "type"), CAIRN_SHAPE_TYPE_NAMES[shape->def.type]);
    const char *const keys[] = {"radius",   "length", "size",   "points",
                                "vertices", "cell",   "heights"};
    for (size_t i = 0; i < CAIRN_COUNT_OF(keys); i++) {
        if (cairn_value_find(shape->given->map, keys[i])) {
            cairn_write_value(cairn_map_key(&map, keys[i]),
                              cairn_value_find(shape->given->map, keys[i]));
        }
    }
    if (shape->def.type == CAIRN_SHAPE_MESH) {
        cairn_write_triangles(cairn_map_key(&map, "triangles"), &shape->def);
    }
    cairn_map_close(&map);
}

/* The streamed definition ends with the samples, which a large field's source shares. */
static void write_heightfield(builder *shape)
{
    cairn_buffer *out = &shape->definitions;
    const cairn_heightfield *field = &shape->def.heightfield;
    cairn_heightfield_write_mesh(out, field);
    shape->source.start = out->size;
    cairn_heightfield_write(out, field);
    shape->streamed.end = out->size;
    if (cairn_value_find(shape->given->map, "heights") &&
        cairn_heightfield_count(field) <= MAX_WRITTEN_HEIGHTS) {
        shape->source.start = out->size;
        write_as_given(out, shape);
    }
}

static cairn_bytes write_source(builder *shape)
{
    cairn_buffer *out = &shape->definitions;
    if (shape->def.type == CAIRN_SHAPE_COMPOUND) {
        write_compound(out, shape, false);
    } else if (shape->def.type == CAIRN_SHAPE_HEIGHTFIELD) {
        write_heightfield(shape);
    } else if (cairn_shape_needs_content(shape->given)) {
        cairn_write_faceted_shape(out, &shape->def);
    } else {
        write_as_given(out, shape);
    }
    if (out->failed) {
        cairn_out_of_memory();
    }
    shape->source.end = out->size;
    return (cairn_bytes){out->data + shape->source.start, out->size - shape->source.start};
}

static void write_streamed(builder *shape, const cairn_shape *built)
{
    cairn_buffer *out = &shape->definitions;
    if (shape->def.type == CAIRN_SHAPE_HULL) {
        const cairn_shape_def hull = cairn_shape_describe(built);
        cairn_write_faceted_shape(out, &hull);
        shape->streamed = (cairn_byte_range){shape->source.end, out->size};
    } else if (shape->def.type == CAIRN_SHAPE_COMPOUND) {
        write_compound(out, shape, true);
        shape->streamed = (cairn_byte_range){shape->source.end, out->size};
    } else if (shape->def.type != CAIRN_SHAPE_HEIGHTFIELD) {
        shape->streamed = shape->source;
    }
}

static bool create_geometry(builder *shape)
{
    shape->geometry = cairn_shape_create(&shape->def, shape->error);
    if (!shape->geometry && shape->given->file.size > 0 &&
        shape->def.type != CAIRN_SHAPE_HEIGHTFIELD) {
        cairn_error_prefix(shape->error, "file: ");
    }
    return shape->geometry != NULL;
}

static cairn_shared_shape *find_or_build(builder *shape)
{
    /* A height field is quick to build, and doing that first saves a third copy of its samples. */
    if (shape->def.type == CAIRN_SHAPE_HEIGHTFIELD) {
        if (!create_geometry(shape)) {
            return NULL;
        }
        shape->def = cairn_shape_describe(shape->geometry);
        cairn_shape_content_free(&shape->content);
    }
    cairn_shape_cache *shape_cache = shape->context->shape_cache;
    cairn_shared_shape *known = cairn_shared_shape_find(shape_cache, write_source(shape));
    if (known) {
        return known;
    }
    if (!cairn_shape_files_charge(shape->given, shape->context, shape->definitions.size,
                                  shape->error) ||
        (!shape->geometry && !create_geometry(shape))) {
        return NULL;
    }
    write_streamed(shape, shape->geometry);
    return cairn_shared_shape_create(shape_cache, cairn_shape_retain(shape->geometry),
                                     &shape->definitions, shape->source, shape->streamed);
}

static cairn_shared_shape *build(const cairn_shape_description *given,
                                 const cairn_parse_context *context, cairn_error *error)
{
    const double *size = given->size;
    builder shape = {.given = given, .context = context, .error = error};
    shape.def = (cairn_shape_def){.type = given->type,
                                  .radius = (float)given->radius,
                                  .length = (float)given->length,
                                  .size = {(float)size[0], (float)size[1], (float)size[2]},
                                  .points = given->points,
                                  .point_count = given->point_count,
                                  .triangles = given->triangles,
                                  .triangle_count = given->triangle_count,
                                  .heightfield = given->heightfield};
    const bool has_parts =
        cairn_shape_needs_content(given)
            ? cairn_shape_content_load(&shape.content, given, context, &shape.def, error)
            : build_children(&shape);
    cairn_shared_shape *shared = has_parts ? find_or_build(&shape) : NULL;
    for (uint32_t i = 0; i < shape.child_shapes.count; i++) {
        cairn_shared_shape_release(shape.child_shapes.items[i]);
    }
    cairn_shape_content_free(&shape.content);
    cairn_shape_release(shape.geometry);
    cairn_array_free(&shape.children);
    cairn_array_free(&shape.child_shapes);
    cairn_buffer_free(&shape.definitions);
    return shared;
}

cairn_shared_shape *cairn_shared_shape_read(cairn_fields in, const cairn_parse_context *context)
{
    cairn_shape_arena arena = {.limit = SIZE_MAX};
    const cairn_shape_parser parser = {&arena, CAIRN_MAX_WRITTEN_COMPOUND_DEPTH, false, admit,
                                       &(admission){context, 0}};
    cairn_shape_description given;
    cairn_shared_shape *shared =
        cairn_shape_parse(&parser, in, &given) ? build(&given, context, in.error) : NULL;
    cairn_shape_arena_free(&arena);
    return shared;
}
