#include "common/geometry/shape.h"

#include "common/geometry/shapes/mass_properties.h"

#include <stdlib.h>

static bool check_length(const char *key, float value, float least, cairn_error *error)
{
    if (value >= least && value <= CAIRN_MAX_SHAPE_SIZE) {
        return true;
    }
    return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "%s: must be from %g to %g m, not %g", key,
                      least, CAIRN_MAX_SHAPE_SIZE, value);
}

/* A sphere is a capsule with no length. */
static bool init_capsule(cairn_shape *shape, float radius, float length, cairn_error *error)
{
    if (!check_length("radius", radius, CAIRN_MIN_SHAPE_SIZE, error)) {
        return false;
    }
    shape->convex_radius = radius;
    shape->half.y = length / 2;
    shape->measures = cairn_measure_capsule(radius, shape->half.y);
    return true;
}

static bool init_box(cairn_shape *shape, cairn_vec3 size, cairn_error *error)
{
    if (!check_length("size", size.x, CAIRN_MIN_SHAPE_SIZE, error) ||
        !check_length("size", size.y, CAIRN_MIN_SHAPE_SIZE, error) ||
        !check_length("size", size.z, CAIRN_MIN_SHAPE_SIZE, error)) {
        return false;
    }
    shape->half = vec3_scale(size, 0.5f);
    shape->measures = cairn_measure_box(shape->half);
    return true;
}

static bool init_cylinder(cairn_shape *shape, float radius, float length, cairn_error *error)
{
    if (!check_length("radius", radius, CAIRN_MIN_SHAPE_SIZE, error) ||
        !check_length("length", length, CAIRN_MIN_SHAPE_SIZE, error)) {
        return false;
    }
    shape->half = (cairn_vec3){radius, length / 2, radius};
    shape->measures = cairn_measure_cylinder(radius, shape->half.y);
    return true;
}

static bool init_shape(cairn_shape *shape, const cairn_shape_def *def, cairn_error *error)
{
    switch (def->type) {
    case CAIRN_SHAPE_SPHERE:
        return init_capsule(shape, def->radius, 0, error);
    case CAIRN_SHAPE_CAPSULE:
        return check_length("length", def->length, CAIRN_MIN_SHAPE_SIZE, error) &&
               init_capsule(shape, def->radius, def->length, error);
    case CAIRN_SHAPE_BOX:
        return init_box(shape, def->size, error);
    case CAIRN_SHAPE_CYLINDER:
        return init_cylinder(shape, def->radius, def->length, error);
    case CAIRN_SHAPE_HULL:
        return cairn_hull_init(shape, def, error);
    case CAIRN_SHAPE_COMPOUND:
        return cairn_compound_init(shape, def, error);
    case CAIRN_SHAPE_MESH:
        return cairn_mesh_init(shape, def, error);
    case CAIRN_SHAPE_HEIGHTFIELD:
        return cairn_heightfield_init(shape, def, error);
    }
    return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "type: there is no shape type %d",
                      (int)def->type);
}

static void free_data(const cairn_shape *shape)
{
    if (shape->type == CAIRN_SHAPE_HULL && shape->hull) {
        cairn_hull_free(shape->hull);
    } else if (shape->type == CAIRN_SHAPE_COMPOUND && shape->compound) {
        cairn_compound_free(shape->compound);
    } else if (shape->type == CAIRN_SHAPE_MESH && shape->mesh) {
        cairn_mesh_free(shape->mesh);
    } else if (shape->type == CAIRN_SHAPE_HEIGHTFIELD && shape->heightfield) {
        cairn_heightfield_free(shape->heightfield);
    }
}

cairn_shape *cairn_shape_create(const cairn_shape_def *def, cairn_error *error)
{
    cairn_shape shape = {.type = def->type, .references = 1};
    const bool valid = init_shape(&shape, def, error);
    cairn_shape *made = valid ? cairn_shape_copy(&shape, 1, sizeof shape) : NULL;
    if (!valid || !cairn_shape_check_memory(made != NULL, error)) {
        free_data(&shape);
        return NULL;
    }
    for (uint32_t i = 0; def->type == CAIRN_SHAPE_COMPOUND && i < def->child_count; i++) {
        cairn_shape_retain(def->children[i].shape);
    }
    return made;
}

cairn_shape *cairn_shape_retain(cairn_shape *shape)
{
    shape->references++;
    return shape;
}

void cairn_shape_release(cairn_shape *shape)
{
    if (!shape || --shape->references > 0) {
        return;
    }
    for (uint32_t i = 0; shape->type == CAIRN_SHAPE_COMPOUND && i < shape->compound->child_count;
         i++) {
        cairn_shape_release(shape->compound->children[i].shape);
    }
    free_data(shape);
    free(shape);
}

cairn_shape_def cairn_shape_describe(const cairn_shape *shape)
{
    cairn_shape_def def = {.type = shape->type};
    switch (shape->type) {
    case CAIRN_SHAPE_SPHERE:
    case CAIRN_SHAPE_CAPSULE:
    case CAIRN_SHAPE_CYLINDER:
        def.radius = shape->measures.rolling_radius;
        def.length = 2 * shape->half.y;
        break;
    case CAIRN_SHAPE_BOX:
        def.size = vec3_scale(shape->half, 2);
        break;
    case CAIRN_SHAPE_HULL:
        def.points = shape->hull->points;
        def.point_count = shape->hull->point_count;
        def.triangles = shape->hull->triangles;
        def.triangle_count = shape->hull->triangle_count;
        break;
    case CAIRN_SHAPE_COMPOUND:
        def.children = shape->compound->children;
        def.child_count = shape->compound->child_count;
        break;
    case CAIRN_SHAPE_MESH:
        def.points = shape->mesh->vertices;
        def.point_count = shape->mesh->vertex_count;
        def.triangles = shape->mesh->given;
        def.triangle_count = shape->mesh->given_count;
        break;
    case CAIRN_SHAPE_HEIGHTFIELD:
        def.heightfield = cairn_heightfield_describe(shape->heightfield);
        break;
    }
    return def;
}

const cairn_shape_measures *cairn_shape_measure(const cairn_shape *shape)
{
    return &shape->measures;
}
