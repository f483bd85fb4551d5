#include "client/lib/replica/centroid.h"

#include "client/lib/messages/values.h"

#include <string.h>

typedef struct solid {
    float volume;
    cairn_vec3 centroid;
} solid;

static void merge(solid *whole, solid part)
{
    if (part.volume > 0) {
        whole->volume += part.volume;
        whole->centroid = vec3_lerp(whole->centroid, part.centroid, part.volume / whole->volume);
    }
}

static cairn_vec3 corner_of(const cairn_client_shape *hull, size_t index)
{
    cairn_vec3 corner;
    memcpy(&corner, hull->vertices + 3 * (size_t)hull->triangles[index], sizeof corner);
    return corner;
}

/* The tetrahedra from one of its corners to each triangle. */
static solid measure_hull(const cairn_client_shape *hull)
{
    solid whole = {0};
    for (size_t i = 0; i < hull->triangle_count; i++) {
        const cairn_vec3 apex = corner_of(hull, 0);
        const cairn_vec3 a = vec3_sub(corner_of(hull, 3 * i), apex);
        const cairn_vec3 b = vec3_sub(corner_of(hull, 3 * i + 1), apex);
        const cairn_vec3 c = vec3_sub(corner_of(hull, 3 * i + 2), apex);
        merge(&whole, (solid){vec3_dot(a, vec3_cross(b, c)) / 6,
                              vec3_add_scaled(apex, vec3_add(a, vec3_add(b, c)), 0.25f)});
    }
    return whole;
}

static solid measure(const cairn_client_shape *shape);

static solid measure_compound(const cairn_client_shape *compound)
{
    solid whole = {0};
    for (size_t i = 0; i < compound->child_count; i++) {
        const cairn_client_child *child = &compound->children[i];
        const cairn_transform place = {cairn_vec3_of_vector(child->position),
                                       cairn_quat_of_rotation(child->rotation)};
        const solid part = measure(child->shape);
        merge(&whole, (solid){part.volume, transform_point(place, part.centroid)});
    }
    return whole;
}

static solid measure(const cairn_client_shape *shape)
{
    const double disc = CAIRN_PI * shape->radius * shape->radius;
    switch (shape->type) {
    case CAIRN_CLIENT_SHAPE_SPHERE:
    case CAIRN_CLIENT_SHAPE_CAPSULE:
        return (solid){(float)(disc * (shape->length + shape->radius * 4 / 3))};
    case CAIRN_CLIENT_SHAPE_CYLINDER:
        return (solid){(float)(disc * shape->length)};
    case CAIRN_CLIENT_SHAPE_BOX:
        return (solid){(float)(shape->size.x * shape->size.y * shape->size.z)};
    case CAIRN_CLIENT_SHAPE_HULL:
        return measure_hull(shape);
    case CAIRN_CLIENT_SHAPE_COMPOUND:
        return measure_compound(shape);
    default:
        return (solid){0};
    }
}

cairn_vec3 cairn_client_shape_centroid(const cairn_client_shape *shape)
{
    return measure(shape).centroid;
}
