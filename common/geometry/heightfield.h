/* A height field as plain data: a regular grid of 16-bit heights. */
#pragma once

#include "common/math/vec3.h"

#include <stddef.h>
#include <stdint.h>

enum {
    CAIRN_MAX_HEIGHTFIELD_SIDE = 4097, /* points in a row, and rows */
    CAIRN_MAX_HEIGHT_SAMPLE = UINT16_MAX,
};

/* Each cell is two triangles, cut from its corner of greater x to its corner of greater z. */
typedef struct cairn_heightfield {
    const uint16_t *samples; /* row after row; a row runs along x */
    uint32_t columns, rows;
    double cell;   /* m between neighbouring points */
    double base;   /* the y of a sample of 0 */
    double height; /* from there up to the greatest sample */
} cairn_heightfield;

static inline size_t cairn_heightfield_count(const cairn_heightfield *field)
{
    return (size_t)field->columns * field->rows;
}

static inline float cairn_heightfield_y(const cairn_heightfield *field, uint16_t sample)
{
    return (float)(field->base + sample * (field->height / CAIRN_MAX_HEIGHT_SAMPLE));
}

static inline cairn_vec3 cairn_heightfield_point(const cairn_heightfield *field, uint32_t column,
                                                 uint32_t row)
{
    const uint16_t sample = field->samples[(size_t)row * field->columns + column];
    return (cairn_vec3){(float)(column * field->cell), cairn_heightfield_y(field, sample),
                        (float)(row * field->cell)};
}

/* Every `stride`th column and row of a height field, and its last ones. */
typedef struct cairn_subgrid {
    const cairn_heightfield *field;
    uint32_t stride, columns, rows;
} cairn_subgrid;

/* The finest with at most `max_points`, which is at least 4. */
static inline cairn_subgrid cairn_subgrid_of(const cairn_heightfield *field, uint32_t max_points)
{
    cairn_subgrid grid = {field, 1, field->columns, field->rows};
    while (grid.columns * grid.rows > max_points) {
        grid.stride++;
        grid.columns = (field->columns - 2) / grid.stride + 2;
        grid.rows = (field->rows - 2) / grid.stride + 2;
    }
    return grid;
}

static inline cairn_vec3 cairn_subgrid_point(const cairn_subgrid *grid, uint32_t column,
                                             uint32_t row)
{
    const cairn_heightfield *field = grid->field;
    return cairn_heightfield_point(
        field, column + 1 < grid->columns ? column * grid->stride : field->columns - 1,
        row + 1 < grid->rows ? row * grid->stride : field->rows - 1);
}

/* The six corners of a cell's two triangles, counter-clockwise seen from above, as the indices of
 * points in a grid of so many columns. */
static inline uint32_t cairn_cell_corner(uint32_t columns, uint32_t column, uint32_t row,
                                         uint32_t corner)
{
    const uint32_t offsets[] = {1, 0, columns, 1, columns, columns + 1};
    return row * columns + column + offsets[corner];
}
