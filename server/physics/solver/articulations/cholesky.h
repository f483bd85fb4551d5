/* H = L Lᵀ for a sparse, positive definite matrix of 6×6 blocks, with a block row for each body.
 * Inertias can differ a millionfold, so it is in double precision. */
#pragma once

#include "server/physics/solver/articulations/ordering.h"

/* A body's motion or impulse: three along the world's axes, then three about them. */
typedef struct cairn_spatial_vector {
    double at[6];
} cairn_spatial_vector;

/* Stored by columns. */
typedef struct cairn_spatial_block {
    cairn_spatial_vector columns[6];
} cairn_spatial_block;

typedef struct cairn_block_matrix {
    const cairn_factor_column *columns;
    uint32_t size;
    cairn_spatial_block *diagonal; /* by column */
    cairn_spatial_block *blocks;   /* below the diagonal: see cairn_block_of */
} cairn_block_matrix;

/* Replaces H by L, with the reciprocals of its diagonal entries. */
void cairn_cholesky_factorise(const cairn_block_matrix *matrix);

/* Replaces b by H⁻¹ b. */
void cairn_cholesky_solve(const cairn_block_matrix *factor, cairn_spatial_vector b[]);

static inline double cairn_spatial_dot(const cairn_spatial_vector *a, const cairn_spatial_vector *b)
{
    const double *x = a->at;
    const double *y = b->at;
    return ((x[0] * y[0] + x[2] * y[2]) + x[4] * y[4]) +
           ((x[1] * y[1] + x[3] * y[3]) + x[5] * y[5]);
}

static inline void cairn_spatial_add(cairn_spatial_vector *restrict sum,
                                     const cairn_spatial_vector *restrict term, double scale)
{
    for (int i = 0; i < 6; i++) {
        sum->at[i] += term->at[i] * scale;
    }
}

/* block += scale × column rowᵀ. */
static inline void cairn_block_add_outer(cairn_spatial_block *restrict block,
                                         const cairn_spatial_vector *restrict column,
                                         const cairn_spatial_vector *restrict row, double scale)
{
    for (int k = 0; k < 6; k++) {
        cairn_spatial_add(&block->columns[k], column, row->at[k] * scale);
    }
}
