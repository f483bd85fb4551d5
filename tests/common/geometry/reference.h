/* Random shapes and poses, and slow answers about them that share no code with the library. */
#pragma once

#include "common/geometry/collide.h"
#include "common/geometry/math/dvec3.h"
#include "common/math/random.h"

enum {
    CONVEX_TYPES = CAIRN_SHAPE_HULL + 1
};

/* These fail the test if the shape is refused. The caller releases the result. */
cairn_shape *make_shape(cairn_shape_def def);
cairn_shape *make_sphere(float radius);
cairn_shape *make_capsule(float radius, float length);
cairn_shape *make_cylinder(float radius, float length);
cairn_shape *make_box(float x, float y, float z);
cairn_shape *make_box_hull(cairn_vec3 size);
cairn_shape *make_box_mesh(cairn_vec3 size);

/* Square cells of side `cell` about the origin, at the heights that `height` gives. */
cairn_shape *make_terrain(uint32_t cells, float cell, float (*height)(float x, float z));

/* A convex shape about a metre across. */
cairn_shape *random_shape(cairn_random *random, cairn_shape_type type);
cairn_vec3 random_direction(cairn_random *random);
cairn_quat random_rotation(cairn_random *random);

/* Made of quarter turns, so that faces and axes line up exactly or nearly. */
cairn_quat random_square_rotation(cairn_random *random);

cairn_collider collider_at(const cairn_shape *shape, double x, double y, double z);
cairn_collision collide_afresh(const cairn_collider *a, const cairn_collider *b, float margin);
float least_separation(const cairn_collision *collision);

/* The separation between two convex shapes along a direction from a to b. A mesh counts as its
 * hull. */
double reference_separation_along(const cairn_collider *a, const cairn_collider *b,
                                  cairn_dvec3 direction);

/* The widest such separation that a search of directions finds: never above the true one. */
double reference_separation(const cairn_collider *a, const cairn_collider *b,
                            cairn_dvec3 *direction);

/* Moves b along its way out of a, or into it, until their separation is `separation`. */
void place_at_separation(const cairn_collider *a, cairn_collider *b, double separation);

/* Zero on the surface of a convex shape, negative inside, and never more than the distance. */
double reference_height(const cairn_collider *collider, cairn_position point);
