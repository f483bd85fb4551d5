/* Triangle models of shapes. The round ones and the box are of unit size, so that one model serves
 * every body of its kind. */
#pragma once

#include "common/containers/array.h"
#include "common/geometry/heightfield.h"
#include "common/math/quat.h"

/* A model's procedural material. The body shader has the same list. */
typedef enum cairn_model_material {
    CAIRN_MATERIAL_BOX,      /* bevelled edges */
    CAIRN_MATERIAL_BALL,     /* markings that show spin */
    CAIRN_MATERIAL_CYLINDER, /* both */
    CAIRN_MATERIAL_FACETS,   /* lines along creases */
    CAIRN_MATERIAL_COUNT
} cairn_model_material;

/* The body shader reads this layout. */
typedef struct cairn_vertex {
    cairn_vec3 position;
    float end; /* +1 or -1 on the halves of a ball, which a capsule draws apart along y */
    cairn_vec3 normal;
    cairn_vec3 creases; /* m to each side of its triangle; huge for a side that is no crease */
} cairn_vertex;

/* Triangles are counter-clockwise from outside. Release with cairn_model_free. */
typedef struct cairn_model {
    cairn_model_material material;
    CAIRN_ARRAY(cairn_vertex) vertices;
    cairn_index_array indices;
    cairn_vec3 low, high; /* of the vertices */
} cairn_model;

/* Borrowed triangles. */
typedef struct cairn_facets {
    const cairn_vec3 *points;
    uint32_t point_count;
    const uint32_t *corners; /* three indices a triangle */
    uint32_t triangle_count;
} cairn_facets;

/* These reach from -1 to 1 on each axis. `segments` go around y, and are a multiple of four. */
cairn_model cairn_model_box(void);
cairn_model cairn_model_ball(uint32_t segments);
cairn_model cairn_model_cylinder(uint32_t segments);

/* Flat-shaded. Triangles with no area, or with an index out of range, are left out. */
cairn_model cairn_model_facets(cairn_facets facets);

/* Smooth-shaded. A field of more than 1,025 points square is drawn with fewer. */
cairn_model cairn_model_heightfield(const cairn_heightfield *field);

void cairn_model_free(cairn_model *model);
