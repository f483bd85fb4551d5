/* A height field as a source of triangles. It stores none. A search walks the grid from near to
 * far, and skips the blocks of cells that it passes over or under, by a pyramid of their least and
 * greatest heights (a min-max mipmap). */
#include "common/geometry/shapes/layout.h"

#include <stdlib.h>

enum {
    /* A block of level n is 2^n cells square. Those of the lowest levels are read from the samples,
     * so that the pyramid adds only a third of a byte a point. */
    FIRST_STORED_LEVEL = 2,
    LEVEL_COUNT = 12,
    COORDINATE_BITS = 12,
    START = 0, /* on the stack of a search that has not begun */
};

_Static_assert(CAIRN_MAX_HEIGHTFIELD_SIDE - 1 <= 1 << COORDINATE_BITS, "a block fits its code");
_Static_assert(CAIRN_MAX_HEIGHTFIELD_SIDE - 1 <= 2 << (LEVEL_COUNT - 1), "2 × 2 blocks cover all");

typedef struct sample_range {
    uint16_t low, high;
} sample_range;

typedef struct block {
    uint32_t level, x, z;
} block;

struct cairn_heightfield_source {
    cairn_triangle_source source;
    cairn_heightfield field;
    sample_range *pyramid;
    uint32_t level_starts[LEVEL_COUNT];
    uint16_t samples[];
};

static uint32_t lesser(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

/* Along a side of this many points. */
static uint32_t count_blocks(uint32_t points, uint32_t level)
{
    return ((points - 2) >> level) + 1;
}

static bool is_in_field(const cairn_heightfield *field, block at)
{
    return at.x < count_blocks(field->columns, at.level) &&
           at.z < count_blocks(field->rows, at.level);
}

static sample_range range_union(sample_range a, sample_range b)
{
    return (sample_range){a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high};
}

static sample_range scan_block(const cairn_heightfield *field, block at)
{
    const uint32_t last_column = lesser((at.x + 1) << at.level, field->columns - 1);
    const uint32_t last_row = lesser((at.z + 1) << at.level, field->rows - 1);
    sample_range range = {UINT16_MAX, 0};
    for (uint32_t row = at.z << at.level; row <= last_row; row++) {
        const uint16_t *samples = &field->samples[(size_t)row * field->columns];
        for (uint32_t column = at.x << at.level; column <= last_column; column++) {
            range = range_union(range, (sample_range){samples[column], samples[column]});
        }
    }
    return range;
}

static uint32_t place_of(const cairn_heightfield_source *grid, block at)
{
    return grid->level_starts[at.level] + at.z * count_blocks(grid->field.columns, at.level) + at.x;
}

/* Of the 2 × 2 blocks from `first` on. */
static block block_in_quad(block first, uint32_t lane)
{
    return (block){first.level, first.x + lane % 2, first.z + lane / 2};
}

static sample_range merge_quad(const cairn_heightfield_source *grid, block first)
{
    sample_range range = {UINT16_MAX, 0};
    for (uint32_t lane = 0; lane < 4; lane++) {
        const block at = block_in_quad(first, lane);
        if (is_in_field(&grid->field, at)) {
            range = range_union(range, grid->pyramid[place_of(grid, at)]);
        }
    }
    return range;
}

/* ---- Triangles ---- */

static cairn_source_triangle get_triangle(const cairn_triangle_source *source, uint32_t index)
{
    const cairn_heightfield *field = &((const cairn_heightfield_source *)source)->field;
    const uint32_t row = index / 2 / (field->columns - 1);
    const uint32_t column = index / 2 % (field->columns - 1);
    const uint32_t far = index % 2;
    return (cairn_source_triangle){{cairn_heightfield_point(field, column + 1, row),
                                    cairn_heightfield_point(field, column, row + far),
                                    cairn_heightfield_point(field, column + far, row + 1)}};
}

/* ---- Searching ---- */

static uint32_t encode(block at)
{
    return ((at.level + 1) << COORDINATE_BITS | at.z) << COORDINATE_BITS | at.x;
}

static block decode(uint32_t code)
{
    const uint32_t mask = (1U << COORDINATE_BITS) - 1;
    return (block){(code >> 2 * COORDINATE_BITS) - 1, code & mask, code >> COORDINATE_BITS & mask};
}

/* Where the nth block of a level begins, along a side of this many points. */
static float edge_of(const cairn_heightfield *field, uint32_t points, uint32_t level, uint32_t n)
{
    return (float)(lesser(n << level, points - 1) * field->cell);
}

static void visit_quad(const cairn_heightfield_source *grid, cairn_bvh_iterator *iterator,
                       block first)
{
    const cairn_heightfield *field = &grid->field;
    float x[3];
    float z[3];
    for (uint32_t i = 0; i < 3; i++) {
        x[i] = edge_of(field, field->columns, first.level, first.x + i);
        z[i] = edge_of(field, field->rows, first.level, first.z + i);
    }
    cairn_bvh_boxes quad = {.low = {.x = {x[0], x[1], x[0], x[1]}, .z = {z[0], z[0], z[1], z[1]}},
                            .high = {.x = {x[1], x[2], x[1], x[2]}, .z = {z[1], z[1], z[2], z[2]}}};
    for (uint32_t lane = 0; lane < 4; lane++) {
        const block at = block_in_quad(first, lane);
        if (is_in_field(field, at)) {
            const sample_range range = at.level < FIRST_STORED_LEVEL
                                           ? scan_block(field, at)
                                           : grid->pyramid[place_of(grid, at)];
            quad.low.y[lane] = cairn_heightfield_y(field, range.low);
            quad.high.y[lane] = cairn_heightfield_y(field, range.high);
            quad.codes[lane] = encode(at);
        }
    }
    cairn_bvh_iterator_push(iterator, &quad);
}

static uint32_t cell_at(const cairn_heightfield *field, uint32_t points, float coordinate)
{
    const double cell = coordinate / field->cell;
    return cell >= points - 2 ? points - 2 : cell > 0 ? (uint32_t)cell : 0;
}

/* The first of the smallest 2 × 2 blocks that hold the whole sweep. What lies outside them is
 * culled unseen, so it bounds the clearance. */
static block find_start(const cairn_heightfield *field, cairn_bvh_iterator *iterator)
{
    const float margin = iterator->clearance > 0 ? HEIGHTFIELD_CLEARANCE : 0;
    const cairn_simd4 move = iterator->fraction / iterator->inverse_translation;
    const cairn_simd4 reach = iterator->padding + margin + simd4_abs(move) * BVH_RELATIVE_ERROR;
    const cairn_simd4 low = iterator->low + simd4_min(move, simd4_splat(0)) - reach;
    const cairn_simd4 high = iterator->high + simd4_max(move, simd4_splat(0)) + reach;
    block first = {0, cell_at(field, field->columns, low[0]), cell_at(field, field->rows, low[2])};
    block last = {0, cell_at(field, field->columns, high[0]), cell_at(field, field->rows, high[2])};
    while (last.x > first.x + 1 || last.z > first.z + 1) {
        first = (block){first.level + 1, first.x / 2, first.z / 2};
        last = (block){first.level, last.x / 2, last.z / 2};
    }
    iterator->clearance = cairn_min(iterator->clearance, margin);
    return first;
}

static bool next_in_cell(const cairn_triangle_source *source, cairn_bvh_iterator *iterator,
                         uint32_t *index)
{
    while (iterator->next_item < iterator->end_item) {
        *index = iterator->next_item++;
        const cairn_source_triangle triangle = get_triangle(source, *index);
        const cairn_simd4 a = simd4_from(triangle.vertices[0]);
        const cairn_simd4 b = simd4_from(triangle.vertices[1]);
        const cairn_simd4 c = simd4_from(triangle.vertices[2]);
        if (cairn_bvh_iterator_overlaps(iterator, simd4_min(a, simd4_min(b, c)),
                                        simd4_max(a, simd4_max(b, c)))) {
            return true;
        }
    }
    return false;
}

static bool next_triangle(const cairn_triangle_source *source, cairn_bvh_iterator *iterator,
                          uint32_t *index)
{
    const cairn_heightfield_source *grid = (const cairn_heightfield_source *)source;
    while (!next_in_cell(source, iterator, index)) {
        uint32_t code = START;
        if (!cairn_bvh_iterator_pop(iterator, &code)) {
            return false;
        }
        const block at = decode(code);
        if (code == START) {
            visit_quad(grid, iterator, find_start(&grid->field, iterator));
        } else if (at.level > 0) {
            visit_quad(grid, iterator, (block){at.level - 1, 2 * at.x, 2 * at.z});
        } else {
            iterator->next_item = 2 * (at.z * (grid->field.columns - 1) + at.x);
            iterator->end_item = iterator->next_item + 2;
        }
    }
    return true;
}

/* ---- Building ---- */

static bool check_field(const cairn_heightfield *field, cairn_error *error)
{
    const uint32_t longer = field->columns > field->rows ? field->columns : field->rows;
    if (!field->samples || lesser(field->columns, field->rows) < 2 ||
        longer > CAIRN_MAX_HEIGHTFIELD_SIDE) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "heights: must be from 2 to %d points each way, not %u by %u",
                          CAIRN_MAX_HEIGHTFIELD_SIDE, field->columns, field->rows);
    }
    const double widest = (double)CAIRN_MAX_SHAPE_SIZE / (longer - 1);
    if (!((float)field->cell >= CAIRN_MIN_SHAPE_SIZE && field->cell <= widest)) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "cell: must be from %g to %g m for %u points, not %g",
                          CAIRN_MIN_SHAPE_SIZE, widest, longer, field->cell);
    }
    return (field->height >= 0 && isfinite(field->base + field->height)) ||
           cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "height: must be at least 0, not %g",
                      field->height);
}

/* False if memory ran out. */
static bool build_pyramid(cairn_heightfield_source *grid)
{
    const cairn_heightfield *field = &grid->field;
    uint32_t count = 0;
    for (uint32_t level = FIRST_STORED_LEVEL; level < LEVEL_COUNT; level++) {
        grid->level_starts[level] = count;
        count += count_blocks(field->columns, level) * count_blocks(field->rows, level);
    }
    grid->pyramid = calloc(count, sizeof *grid->pyramid);
    for (uint32_t level = FIRST_STORED_LEVEL; grid->pyramid && level < LEVEL_COUNT; level++) {
        for (uint32_t z = 0; z < count_blocks(field->rows, level); z++) {
            for (uint32_t x = 0; x < count_blocks(field->columns, level); x++) {
                const block at = {level, x, z};
                grid->pyramid[place_of(grid, at)] =
                    level == FIRST_STORED_LEVEL
                        ? scan_block(field, at)
                        : merge_quad(grid, (block){level - 1, 2 * x, 2 * z});
            }
        }
    }
    return grid->pyramid != NULL;
}

static cairn_aabb find_bounds(const cairn_heightfield_source *grid)
{
    const cairn_heightfield *field = &grid->field;
    const sample_range range = merge_quad(grid, (block){LEVEL_COUNT - 1, 0, 0});
    const cairn_vec3 last = cairn_heightfield_point(field, field->columns - 1, field->rows - 1);
    return (cairn_aabb){{0, cairn_heightfield_y(field, range.low), 0},
                        {last.x, cairn_heightfield_y(field, range.high), last.z}};
}

bool cairn_heightfield_init(cairn_shape *shape, const cairn_shape_def *def, cairn_error *error)
{
    static const cairn_triangle_source_ops OPS = {get_triangle, next_triangle};
    if (!check_field(&def->heightfield, error)) {
        return false;
    }
    const size_t size = cairn_heightfield_count(&def->heightfield) * sizeof(uint16_t);
    cairn_heightfield_source *grid = shape->heightfield = malloc(sizeof *grid + size);
    if (!grid) {
        return cairn_shape_check_memory(false, error);
    }
    *grid = (cairn_heightfield_source){.source.ops = &OPS, .field = def->heightfield};
    grid->field.samples = memcpy(grid->samples, def->heightfield.samples, size);
    if (!cairn_shape_check_memory(build_pyramid(grid), error)) {
        return false;
    }
    const cairn_aabb bounds = grid->source.bvh.bounds = find_bounds(grid);
    const float radius = vec3_length(vec3_max(bounds.high, vec3_negate(bounds.low)));
    shape->measures =
        (cairn_shape_measures){.is_surface = true, .outer_radius = radius, .sweep_radius = radius};
    return (cairn_shape_point_fits(bounds.low) && cairn_shape_point_fits(bounds.high)) ||
           cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                      "heights: must be from %g to %g m, not from %g to %g", -CAIRN_MAX_SHAPE_SIZE,
                      CAIRN_MAX_SHAPE_SIZE, bounds.low.y, bounds.high.y);
}

cairn_heightfield cairn_heightfield_describe(const cairn_heightfield_source *grid)
{
    return grid->field;
}

void cairn_heightfield_free(cairn_heightfield_source *grid)
{
    free(grid->pyramid);
    free(grid);
}
