/* Affine transforms, which may scale, shear and mirror. */
#pragma once

#include "common/geometry/math/dvec3.h"

typedef struct cairn_affine {
    cairn_dvec3 axes[3];
    cairn_dvec3 origin;
} cairn_affine;

#define CAIRN_AFFINE_IDENTITY ((cairn_affine){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {0, 0, 0}})

/* From the 16 numbers of a matrix, column after column. */
cairn_affine cairn_affine_from_matrix(const double *numbers);

/* `rotation` is x, y, z and w, of any length but zero. */
cairn_affine cairn_affine_compose(cairn_dvec3 translation, const double *rotation,
                                  cairn_dvec3 scale);

cairn_dvec3 cairn_affine_vector(const cairn_affine *affine, cairn_dvec3 vector);
cairn_dvec3 cairn_affine_point(const cairn_affine *affine, cairn_dvec3 point);
cairn_affine cairn_affine_mul(const cairn_affine *outer, const cairn_affine *inner);
bool cairn_affine_mirrors(const cairn_affine *affine);

/* Whether it scales everything to a point, which is how glTF turns a node off. */
bool cairn_affine_is_collapsed(const cairn_affine *affine);

/* The same place and turn, without scale, shear or mirroring. */
cairn_affine cairn_affine_rigid(const cairn_affine *affine);

/* `affine` as seen from a rigid `frame`. */
cairn_affine cairn_affine_relative_to(const cairn_affine *affine, const cairn_affine *frame);

/* Of a rigid one. */
cairn_quat cairn_affine_rotation(const cairn_affine *rigid);
