#include "server/physics/solver/articulations/cholesky.h"

#include <math.h>

/* Rounding could leave a pivot at or below zero. It keeps at least this fraction of its entry. */
#define MIN_PIVOT 1e-15

/* Reads and writes the lower triangle. What lies above it has no meaning. */
static void factorise_diagonal(cairn_spatial_block *block)
{
    for (int j = 0; j < 6; j++) {
        cairn_spatial_vector column = block->columns[j];
        const double least = MIN_PIVOT * fabs(column.at[j]);
        for (int k = 0; k < j; k++) {
            cairn_spatial_add(&column, &block->columns[k], -block->columns[k].at[j]);
        }
        const double inverse = 1 / sqrt(column.at[j] > least ? column.at[j] : least);
        for (int i = 0; i < 6; i++) {
            block->columns[j].at[i] = i > j ? column.at[i] * inverse : 0;
        }
        block->columns[j].at[j] = inverse;
    }
}

/* block ← block L⁻ᵀ. */
static void divide_block(cairn_spatial_block *restrict block,
                         const cairn_spatial_block *restrict diagonal)
{
    for (int j = 0; j < 6; j++) {
        cairn_spatial_vector column = block->columns[j];
        for (int k = 0; k < j; k++) {
            cairn_spatial_add(&column, &block->columns[k], -diagonal->columns[k].at[j]);
        }
        for (int i = 0; i < 6; i++) {
            block->columns[j].at[i] = column.at[i] * diagonal->columns[j].at[j];
        }
    }
}

/* target -= left rightᵀ. */
static void subtract_product(cairn_spatial_block *restrict target, const cairn_spatial_block *left,
                             const cairn_spatial_block *right)
{
    for (int j = 0; j < 6; j++) {
        cairn_spatial_vector column = target->columns[j];
        for (int k = 0; k < 6; k++) {
            cairn_spatial_add(&column, &left->columns[k], -right->columns[k].at[j]);
        }
        target->columns[j] = column;
    }
}

void cairn_cholesky_factorise(const cairn_block_matrix *matrix)
{
    for (uint32_t j = 0; j < matrix->size; j++) {
        const cairn_factor_column *column = &matrix->columns[j];
        cairn_spatial_block *below = &matrix->blocks[column->first_block];
        factorise_diagonal(&matrix->diagonal[j]);
        for (uint32_t i = 0; i < column->count; i++) {
            divide_block(&below[i], &matrix->diagonal[j]);
            subtract_product(&matrix->diagonal[column->rows[i]], &below[i], &below[i]);
            for (uint32_t k = 0; k < i; k++) {
                const uint32_t fill =
                    cairn_block_of(&matrix->columns[column->rows[k]], column->rows[i]);
                subtract_product(&matrix->blocks[fill], &below[i], &below[k]);
            }
        }
    }
}

static void substitute_forward(const cairn_block_matrix *factor, cairn_spatial_vector b[])
{
    for (uint32_t j = 0; j < factor->size; j++) {
        const cairn_factor_column *column = &factor->columns[j];
        const cairn_spatial_vector *diagonal = factor->diagonal[j].columns;
        cairn_spatial_vector y = b[j];
        for (int k = 0; k < 6; k++) {
            y.at[k] *= diagonal[k].at[k];
            for (int i = k + 1; i < 6; i++) {
                y.at[i] -= diagonal[k].at[i] * y.at[k];
            }
        }
        b[j] = y;
        for (uint32_t i = 0; i < column->count; i++) {
            cairn_spatial_vector later = b[column->rows[i]];
            for (int k = 0; k < 6; k++) {
                cairn_spatial_add(&later, &factor->blocks[column->first_block + i].columns[k],
                                  -y.at[k]);
            }
            b[column->rows[i]] = later;
        }
    }
}

static void substitute_backward(const cairn_block_matrix *factor, cairn_spatial_vector b[])
{
    for (uint32_t j = factor->size; j-- > 0;) {
        const cairn_factor_column *column = &factor->columns[j];
        const cairn_spatial_vector *diagonal = factor->diagonal[j].columns;
        cairn_spatial_vector x = b[j];
        for (uint32_t i = 0; i < column->count; i++) {
            for (int k = 0; k < 6; k++) {
                x.at[k] -= cairn_spatial_dot(&factor->blocks[column->first_block + i].columns[k],
                                             &b[column->rows[i]]);
            }
        }
        for (int k = 6; k-- > 0;) {
            x.at[k] *= diagonal[k].at[k];
            for (int i = 0; i < k; i++) {
                x.at[i] -= diagonal[i].at[k] * x.at[k];
            }
        }
        b[j] = x;
    }
}

void cairn_cholesky_solve(const cairn_block_matrix *factor, cairn_spatial_vector b[])
{
    substitute_forward(factor, b);
    substitute_backward(factor, b);
}
