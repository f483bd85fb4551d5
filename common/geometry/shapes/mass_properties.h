/* The volume, centre of mass, inertia and radii of each kind of shape. */
#pragma once

#include "common/geometry/shapes/layout.h"

cairn_shape_measures cairn_measure_capsule(float radius, float half_length); /* or a sphere */
cairn_shape_measures cairn_measure_box(cairn_vec3 half);
cairn_shape_measures cairn_measure_cylinder(float radius, float half_length);
cairn_shape_measures cairn_measure_hull(const cairn_hull *hull);

/* Where parts overlap, each counts in full. */
cairn_shape_measures cairn_measure_parts(const cairn_compound_part *parts, uint32_t count);
