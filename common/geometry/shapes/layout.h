/* A shape's representation. Private to common/geometry. */
#pragma once

#include "common/geometry/shape.h"
#include "common/geometry/shapes/triangle_source.h"
#include "common/geometry/tolerances.h"

#include <stddef.h>

/* A flat side of a hull, made of all the corners that lie in one plane. */
typedef struct cairn_hull_face {
    cairn_vec3 normal;
    float offset;          /* of the plane from the origin, along the normal */
    uint32_t first, count; /* in `face_corners`, counter-clockwise from outside */
} cairn_hull_face;

/* The planes of four faces. A spare lane is all zero. */
typedef struct cairn_hull_planes {
    cairn_simd_vec3 normals;
    cairn_simd4 offsets;
} cairn_hull_planes;

typedef struct cairn_hull {
    cairn_vec3 *points;
    cairn_triangle *triangles;
    cairn_hull_face *faces;
    uint32_t *face_corners;
    uint32_t point_count, triangle_count, face_count;
    float flatness;                /* how far from its face's plane a corner may be */
    float reach;                   /* no point is farther from the origin */
    cairn_simd_vec3 *point_groups; /* spare lanes repeat the first point */
    cairn_hull_planes *plane_groups;
    /* The faces that hold point p are fans[fan_starts[p]] up to fans[fan_starts[p + 1]]. */
    uint32_t *fan_starts;
    uint16_t *fans;
} cairn_hull;

/* A convex shape within a compound. */
typedef struct cairn_compound_part {
    const cairn_shape *shape;
    cairn_transform placement;
    float sweep_radius; /* about the compound's centre of mass */
} cairn_compound_part;

enum {
    CAIRN_EXACT_BOUNDS_PARTS = 8 /* a compound with more takes its bounds from its BVH */
};

typedef struct cairn_compound {
    cairn_shape_child *children; /* as given; these hold the references */
    cairn_compound_part *parts;  /* the children, with nested compounds flattened */
    uint32_t child_count, part_count;
    uint32_t depth; /* 1 if no child is a compound */
    cairn_bvh bvh;
} cairn_compound;

typedef struct cairn_mesh {
    cairn_triangle_source source;
    cairn_vec3 *vertices;
    cairn_triangle *given;
    /* Welded, and without the degenerate ones. Each holds its corners, and neighbours lie together,
     * since a search of a large mesh mostly waits for memory. */
    cairn_source_triangle *triangles;
    uint32_t vertex_count, given_count, triangle_count;
} cairn_mesh;

typedef struct cairn_heightfield_source cairn_heightfield_source;

struct cairn_shape {
    cairn_shape_type type;
    /* A sphere is a point, and a capsule a segment, inflated by this. Zero for the others. */
    float convex_radius;
    cairn_vec3 half; /* half the size of a box or cylinder, or of a capsule's segment */
    uint32_t references;
    union {
        cairn_hull *hull;
        cairn_compound *compound;
        cairn_mesh *mesh;
        cairn_heightfield_source *heightfield;
        const cairn_triangle_source *source; /* of any surface */
    };
    cairn_shape_measures measures;
};

static inline bool cairn_shape_is_surface(const cairn_shape *shape)
{
    return shape->measures.is_surface;
}

static inline bool cairn_shape_is_convex(const cairn_shape *shape)
{
    return shape->type < CAIRN_SHAPE_COMPOUND;
}

/* Each checks the definition, and fills in a zeroed shape's own data and measures. After a failure,
 * the matching function below frees whatever the shape was given. */
bool cairn_hull_init(cairn_shape *shape, const cairn_shape_def *def, cairn_error *error);
bool cairn_compound_init(cairn_shape *shape, const cairn_shape_def *def, cairn_error *error);
bool cairn_mesh_init(cairn_shape *shape, const cairn_shape_def *def, cairn_error *error);
bool cairn_heightfield_init(cairn_shape *shape, const cairn_shape_def *def, cairn_error *error);

cairn_heightfield cairn_heightfield_describe(const cairn_heightfield_source *grid);

/* Fills in what follows `flatness`. False if memory ran out. */
bool cairn_hull_build_tables(cairn_hull *hull);

void cairn_hull_free(cairn_hull *hull);
void cairn_compound_free(cairn_compound *compound);
void cairn_mesh_free(cairn_mesh *mesh);
void cairn_heightfield_free(cairn_heightfield_source *grid);

/* Whether the point can be part of a shape: finite, and not absurdly far from its origin. */
bool cairn_shape_point_fits(cairn_vec3 point);

/* Refuses the first point that cannot, as "key[index]: ...". */
bool cairn_shape_check_points(const char *key, const cairn_vec3 *points, uint32_t count,
                              cairn_error *error);

/* NULL if memory ran out. */
void *cairn_shape_copy(const void *items, size_t count, size_t item_size);

/* Gives `allocated`, and sets the error if that is false. */
static inline bool cairn_shape_check_memory(bool allocated, cairn_error *error)
{
    return allocated ||
           cairn_fail(error, CAIRN_ERROR_NO_MEMORY, "type: out of memory for the shape");
}
