#include "server/world/definition/shared_shape.h"

#include "server/world/definition/assets.h"
#include "server/world/definition/map_writer.h"
#include "server/world/obj.h"

enum {
    WORK_PER_SHAPE = 2,
    WORK_PER_HULL = 20,
    POINT_PAIRS_PER_WORK = 32, /* a hull takes time as the square of its points */
    WORK_PER_TRIANGLE = 1,
};

static const char *const TYPES[] = {
    [CAIRN_SHAPE_SPHERE] = "sphere", [CAIRN_SHAPE_CAPSULE] = "capsule",
    [CAIRN_SHAPE_BOX] = "box",       [CAIRN_SHAPE_CYLINDER] = "cylinder",
    [CAIRN_SHAPE_HULL] = "hull",     [CAIRN_SHAPE_COMPOUND] = "compound",
    [CAIRN_SHAPE_MESH] = "mesh",     NULL};

/* A hull's `triangles` are ignored, so that a shape from the stream can be spawned as it is. */
static const cairn_keys KEYS[] = {
    [CAIRN_SHAPE_SPHERE] = {"type radius", NULL, NULL},
    [CAIRN_SHAPE_CAPSULE] = {"type radius length", NULL, NULL},
    [CAIRN_SHAPE_BOX] = {"type size", NULL, NULL},
    [CAIRN_SHAPE_CYLINDER] = {"type radius length", NULL, NULL},
    [CAIRN_SHAPE_HULL] = {"type points", NULL, "triangles"},
    [CAIRN_SHAPE_COMPOUND] = {"type children", NULL, NULL},
    [CAIRN_SHAPE_MESH] = {"type", "vertices triangles file", NULL},
};

/* Where a shape stands in its compound. */
typedef struct nesting {
    uint32_t depth;
    uint64_t *children; /* so far, in the outermost compound */
} nesting;

/* One shape, while it is read. */
typedef struct sketch {
    cairn_fields in;
    const cairn_parse_context *context;
    nesting nesting;
    cairn_shape_def def;
    CAIRN_ARRAY(cairn_vec3) points;
    CAIRN_ARRAY(cairn_triangle) triangles;
    CAIRN_ARRAY(cairn_shape_child) children;
    CAIRN_ARRAY(cairn_shared_shape *) child_shapes;
    cairn_buffer source;
    cairn_buffer streamed;
} sketch;

static cairn_shared_shape *read_form(cairn_fields in, const cairn_parse_context *context,
                                     nesting within);

static bool read_points(sketch *shape, const char *key, uint32_t count)
{
    const cairn_fields list = cairn_fields_at(shape->in, key);
    for (uint32_t i = 0; i < count; i++) {
        double p[3];
        if (!cairn_convert_reals(cairn_fields_item(list, i), 3, p)) {
            return cairn_fault_within(list.error, "%s[%u]", key, i);
        }
        cairn_array_push(&shape->points, (cairn_vec3){(float)p[0], (float)p[1], (float)p[2]});
    }
    return true;
}

static bool read_hull(sketch *shape)
{
    const cairn_parse_context *context = shape->context;
    uint32_t count = 0;
    return cairn_read_list(shape->in, "points", &count) &&
           cairn_limit_check("points", count, "points", context->limits->hull_points,
                             "max-hull-points", shape->in.error) &&
           cairn_budget_spend(context->budget,
                              WORK_PER_HULL + (cairn_work)count * count / POINT_PAIRS_PER_WORK,
                              "points", shape->in.error) &&
           read_points(shape, "points", count);
}

static bool read_triangles(sketch *shape, uint32_t count)
{
    const msgpack_object *list = cairn_field(shape->in, "triangles");
    for (uint32_t i = 0; i < count; i++) {
        const msgpack_object *triangle = cairn_value_at(list, i);
        uint32_t corners[3];
        for (uint32_t k = 0; k < 3; k++) {
            uint64_t index = 0;
            if (cairn_value_length(triangle) != 3 ||
                !cairn_to_whole(cairn_value_at(triangle, k), &index) ||
                index >= shape->points.count) {
                return cairn_refuse(
                    shape->in.error,
                    "triangles[%u]: must be a list of 3 whole numbers that count the %u "
                    "vertices from 0",
                    i, shape->points.count);
            }
            corners[k] = (uint32_t)index;
        }
        cairn_array_push(&shape->triangles, (cairn_triangle){corners[0], corners[1], corners[2]});
    }
    return true;
}

static bool read_inline_mesh(sketch *shape)
{
    const cairn_fields in = shape->in;
    const uint64_t limit = shape->context->limits->mesh_triangles;
    uint32_t vertices = 0;
    uint32_t triangles = 0;
    return cairn_fields_need_either(in, "vertices", "file") &&
           cairn_fields_need_either(in, "triangles", "file") &&
           cairn_read_list(in, "vertices", &vertices) &&
           cairn_read_list(in, "triangles", &triangles) &&
           cairn_limit_check("triangles", triangles, "triangles", limit, "max-mesh-triangles",
                             in.error) &&
           cairn_limit_check("vertices", vertices, "vertices", 3 * limit, "max-mesh-triangles",
                             in.error) &&
           cairn_budget_spend(shape->context->budget,
                              ((cairn_work)triangles + vertices / 3) * WORK_PER_TRIANGLE,
                              "triangles", in.error) &&
           read_points(shape, "vertices", vertices) && read_triangles(shape, triangles);
}

static bool parse_obj(sketch *shape, cairn_text name, cairn_bytes content)
{
    cairn_obj obj = {0};
    const bool parsed =
        cairn_obj_parse(&obj, content, shape->context->limits->mesh_triangles, shape->in.error);
    for (uint32_t i = 0; parsed && i < obj.vertices.count; i++) {
        cairn_array_push(&shape->points, obj.vertices.items[i]);
    }
    for (uint32_t i = 0; parsed && i < obj.corners.count; i += 3) {
        const uint32_t *corners = &obj.corners.items[i];
        cairn_array_push(&shape->triangles, (cairn_triangle){corners[0], corners[1], corners[2]});
    }
    cairn_obj_free(&obj);
    if (!parsed) {
        cairn_error_prefix(shape->in.error, "%s: ", cairn_quote(name).text);
    }
    return parsed;
}

static bool read_mesh_file(sketch *shape)
{
    const cairn_fields in = shape->in;
    cairn_text name = {0};
    cairn_bytes content = {0};
    if (!shape->context->assets) {
        return cairn_fail(in.error, CAIRN_ERROR_UNSUPPORTED,
                          "file: only a scene file may name one; give vertices and triangles");
    }
    if (cairn_field(in, "vertices") || cairn_field(in, "triangles")) {
        return cairn_refuse(in.error, "file: give either this, or vertices and triangles");
    }
    if (!cairn_value_to_text(cairn_field(in, "file"), &name) || name.size == 0) {
        return cairn_refuse(in.error, "file: must be the path of an OBJ file");
    }
    if (!cairn_assets_get(shape->context->assets, name, &content, in.error) ||
        !parse_obj(shape, name, content)) {
        cairn_error_prefix(in.error, "file: ");
        return false;
    }
    return true;
}

static bool read_child(sketch *shape, cairn_fields in)
{
    cairn_transform placement = {.rotation = CAIRN_QUAT_IDENTITY};
    if (!cairn_fields_check(in, (cairn_keys){"shape", "position rotation", NULL}) ||
        !cairn_read_vector(in, "position", &placement.position) ||
        !cairn_read_rotation(in, "rotation", &placement.rotation)) {
        return false;
    }
    const nesting within = {shape->nesting.depth + 1, shape->nesting.children};
    cairn_shared_shape *shared = read_form(cairn_fields_at(in, "shape"), shape->context, within);
    if (!shared) {
        return cairn_fault_within(in.error, "shape");
    }
    cairn_array_push(&shape->child_shapes, shared);
    cairn_array_push(&shape->children, (cairn_shape_child){shared->geometry, placement});
    return true;
}

static bool read_compound(sketch *shape)
{
    const cairn_fields list = cairn_fields_at(shape->in, "children");
    uint32_t count = 0;
    if (shape->nesting.depth >= CAIRN_MAX_WRITTEN_COMPOUND_DEPTH) {
        return cairn_fail(list.error, CAIRN_ERROR_LIMIT,
                          "children: compounds are nested deeper than the limit of %d",
                          CAIRN_MAX_WRITTEN_COMPOUND_DEPTH);
    }
    if (!cairn_read_list(shape->in, "children", &count)) {
        return false;
    }
    *shape->nesting.children += count;
    if (!cairn_limit_check("children", *shape->nesting.children, "children",
                           shape->context->limits->compound_children, "max-compound-children",
                           list.error)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!read_child(shape, cairn_fields_item(list, i))) {
            return cairn_fault_within(list.error, "children[%u]", i);
        }
    }
    return true;
}

static bool read_geometry(sketch *shape)
{
    const cairn_fields in = shape->in;
    switch (shape->def.type) {
    case CAIRN_SHAPE_HULL:
        return read_hull(shape);
    case CAIRN_SHAPE_COMPOUND:
        return read_compound(shape);
    case CAIRN_SHAPE_MESH:
        if (shape->nesting.depth > 0) {
            return cairn_refuse(in.error, "type: a compound cannot hold a mesh");
        }
        return cairn_field(in, "file") ? read_mesh_file(shape) : read_inline_mesh(shape);
    default:
        return cairn_read_float(in, "radius", &shape->def.radius) &&
               cairn_read_float(in, "length", &shape->def.length) &&
               cairn_read_vector(in, "size", &shape->def.size);
    }
}

static bool read_sketch(sketch *shape)
{
    const cairn_fields in = shape->in;
    uint32_t type = 0;
    if (!cairn_fields_check_map(in) || !cairn_read_choice(in, "type", TYPES, &type)) {
        return false;
    }
    if (!cairn_field(in, "type")) {
        return cairn_refuse(in.error, "type: missing");
    }
    shape->def.type = (cairn_shape_type)type;
    if (!cairn_fields_check(in, KEYS[type]) ||
        !cairn_budget_spend(shape->context->budget, WORK_PER_SHAPE, "type", in.error) ||
        !read_geometry(shape)) {
        return false;
    }
    shape->def.points = shape->points.items;
    shape->def.point_count = shape->points.count;
    shape->def.triangles = shape->triangles.items;
    shape->def.triangle_count = shape->triangles.count;
    shape->def.children = shape->children.items;
    shape->def.child_count = shape->children.count;
    return true;
}

static void write_triangles(cairn_buffer *out, const cairn_shape_def *def)
{
    cairn_write_array(out, def->triangle_count);
    for (uint32_t i = 0; i < def->triangle_count; i++) {
        cairn_write_array(out, 3);
        cairn_write_uint(out, def->triangles[i].a);
        cairn_write_uint(out, def->triangles[i].b);
        cairn_write_uint(out, def->triangles[i].c);
    }
}

/* A hull or a mesh. */
static void write_surface(cairn_buffer *out, const cairn_shape_def *def)
{
    cairn_map_writer map = cairn_map_open(out);
    cairn_write_string(cairn_map_key(&map, "type"), TYPES[def->type]);
    cairn_write_array(cairn_map_key(&map, def->type == CAIRN_SHAPE_HULL ? "points" : "vertices"),
                      def->point_count);
    for (uint32_t i = 0; i < def->point_count; i++) {
        cairn_write_vec3(out, def->points[i]);
    }
    write_triangles(cairn_map_key(&map, "triangles"), def);
    cairn_map_close(&map);
}

static void write_compound(cairn_buffer *out, const sketch *shape, bool for_viewers)
{
    cairn_map_writer map = cairn_map_open(out);
    cairn_write_string(cairn_map_key(&map, "type"), TYPES[CAIRN_SHAPE_COMPOUND]);
    cairn_write_array(cairn_map_key(&map, "children"), shape->children.count);
    for (uint32_t i = 0; i < shape->children.count; i++) {
        const cairn_shared_shape *shared = shape->child_shapes.items[i];
        const cairn_transform placement = shape->children.items[i].placement;
        cairn_map_writer child = cairn_map_open(out);
        cairn_map_put_packed(&child, "shape", for_viewers ? shared->streamed : shared->source);
        cairn_write_vec3(cairn_map_key(&child, "position"), placement.position);
        cairn_write_quat(cairn_map_key(&child, "rotation"), placement.rotation);
        cairn_map_close(&child);
    }
    cairn_map_close(&map);
}

/* Numbers stay as the user wrote them where they can, so a radius of 0.1 comes back as 0.1. */
static void write_source(sketch *shape)
{
    if (shape->def.type == CAIRN_SHAPE_COMPOUND) {
        write_compound(&shape->source, shape, false);
    } else if (cairn_field(shape->in, "file")) {
        write_surface(&shape->source, &shape->def);
    } else {
        cairn_map_writer map = cairn_map_open(&shape->source);
        const char *const keys[] = {"type", "radius", "length", "size", "points", "vertices"};
        for (size_t i = 0; i < CAIRN_COUNT_OF(keys); i++) {
            if (cairn_field(shape->in, keys[i])) {
                cairn_write_value(cairn_map_key(&map, keys[i]), cairn_field(shape->in, keys[i]));
            }
        }
        if (shape->def.type == CAIRN_SHAPE_MESH) {
            write_triangles(cairn_map_key(&map, "triangles"), &shape->def);
        }
        cairn_map_close(&map);
    }
}

static cairn_shared_shape *find_or_build(sketch *shape)
{
    cairn_shape_cache *shape_cache = shape->context->shape_cache;
    write_source(shape);
    cairn_shared_shape *known =
        cairn_shared_shape_find(shape_cache, cairn_buffer_bytes(&shape->source));
    if (known) {
        return known;
    }
    cairn_shape *built = cairn_shape_create(&shape->def, shape->in.error);
    if (!built) {
        if (cairn_field(shape->in, "file")) {
            cairn_error_prefix(shape->in.error, "file: ");
        }
        return NULL;
    }
    if (shape->def.type == CAIRN_SHAPE_HULL) {
        const cairn_shape_def hull = cairn_shape_describe(built);
        write_surface(&shape->streamed, &hull);
    } else if (shape->def.type == CAIRN_SHAPE_COMPOUND) {
        write_compound(&shape->streamed, shape, true);
    }
    return cairn_shared_shape_create(shape_cache, built, cairn_buffer_bytes(&shape->source),
                                     cairn_buffer_bytes(&shape->streamed));
}

static cairn_shared_shape *read_form(cairn_fields in, const cairn_parse_context *context,
                                     nesting within)
{
    sketch shape = {.in = in, .context = context, .nesting = within};
    cairn_shared_shape *shared = read_sketch(&shape) ? find_or_build(&shape) : NULL;
    for (uint32_t i = 0; i < shape.child_shapes.count; i++) {
        cairn_shared_shape_release(shape.child_shapes.items[i]);
    }
    cairn_array_free(&shape.points);
    cairn_array_free(&shape.triangles);
    cairn_array_free(&shape.children);
    cairn_array_free(&shape.child_shapes);
    cairn_buffer_free(&shape.source);
    cairn_buffer_free(&shape.streamed);
    return shared;
}

cairn_shared_shape *cairn_shared_shape_read(cairn_fields in, const cairn_parse_context *context)
{
    uint64_t children = 0;
    return read_form(in, context, (nesting){0, &children});
}
