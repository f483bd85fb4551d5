/* Shapes: immutable once made, and shared by counting references. */
#pragma once

#include "common/error.h"
#include "common/geometry/heightfield.h"
#include "common/math/mat3.h"

#include <stdint.h>

enum {
    CAIRN_MAX_HULL_POINTS = 1024,    /* a hull takes time to build as the square of its points */
    CAIRN_MAX_COMPOUND_PARTS = 4096, /* convex ones, counting those of nested compounds */
    CAIRN_MAX_COMPOUND_DEPTH = 32,   /* freeing and describing a compound recurse */
    CAIRN_MAX_MESH_ITEMS = 1 << 24,  /* vertices, and triangles: over a gigabyte once indexed */
};

/* Each coordinate of a position, in metres. A body that moves beyond it leaves the world. */
#define CAIRN_MAX_COORDINATE 10000.0

/* A shape's radius, length or size, in metres. Contacts are resolved to about a millimetre. */
#define CAIRN_MIN_SHAPE_SIZE 0.001f
#define CAIRN_MAX_SHAPE_SIZE 20000.0f

typedef struct cairn_shape cairn_shape;

typedef enum cairn_shape_type {
    CAIRN_SHAPE_SPHERE,
    CAIRN_SHAPE_CAPSULE,
    CAIRN_SHAPE_BOX,
    CAIRN_SHAPE_CYLINDER,
    CAIRN_SHAPE_HULL,
    CAIRN_SHAPE_COMPOUND,
    CAIRN_SHAPE_MESH,
    CAIRN_SHAPE_HEIGHTFIELD,
} cairn_shape_type;

/* Indices of points, counter-clockwise seen from outside. */
typedef struct cairn_triangle {
    uint32_t a, b, c;
} cairn_triangle;

typedef struct cairn_shape_child {
    cairn_shape *shape; /* any but a surface; the compound takes its own reference */
    cairn_transform placement;
} cairn_shape_child;

/* Only the fields of `type` are read. The arrays are copied. */
typedef struct cairn_shape_def {
    cairn_shape_type type;
    float radius;             /* sphere, capsule, cylinder */
    float length;             /* along y: a cylinder's whole, or between a capsule's cap centres */
    cairn_vec3 size;          /* box: full lengths */
    const cairn_vec3 *points; /* a hull's points, or a mesh's vertices */
    uint32_t point_count;
    const cairn_triangle *triangles; /* mesh */
    uint32_t triangle_count;
    const cairn_shape_child *children; /* compound */
    uint32_t child_count;
    cairn_heightfield heightfield;
} cairn_shape_def;

/* A shape's mass properties and bounding radii, in its own frame. */
typedef struct cairn_shape_measures {
    bool is_surface; /* made of triangles, with no inside and no mass, as a mesh is */
    float volume;
    cairn_vec3 center;    /* of mass; for a surface, its origin */
    cairn_mat3 inertia;   /* about `center`, for a mass of 1 kg */
    float outer_radius;   /* no point is farther from `center` */
    float sweep_radius;   /* rotation about `center` moves the surface at most this per radian */
    float inner_radius;   /* of a sphere about `center` that fits inside; zero if there is none */
    float rolling_radius; /* of a sphere, capsule or cylinder, or a compound's largest; else zero */
} cairn_shape_measures;

/* The caller owns one reference. On failure gives NULL, and a message that starts with the
 * offending scene key, as in "radius: must be from 0.001 to 20000 m, not 0". A lack of
 * memory is reported too, as CAIRN_ERROR_NO_MEMORY. */
cairn_shape *cairn_shape_create(const cairn_shape_def *def, cairn_error *error);

/* Not thread-safe. Releasing NULL does nothing. */
cairn_shape *cairn_shape_retain(cairn_shape *shape);
void cairn_shape_release(cairn_shape *shape);

/* A definition of the shape, whose arrays live as long as it does. For a hull, `points` are the
 * corners that were kept, and `triangles` cover its surface. Creating a shape from it gives the
 * same shape, bit for bit. */
cairn_shape_def cairn_shape_describe(const cairn_shape *shape);

const cairn_shape_measures *cairn_shape_measure(const cairn_shape *shape);
