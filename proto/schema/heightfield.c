#include "proto/schema/heightfield.h"

#include "proto/value/writer.h"

#include <ctype.h>

enum {
    /* Every client is sent the mesh, at about 30 bytes a point, so a larger field's is coarser. */
    MAX_MESH_POINTS = 129 * 129,
};

/* Of a step. A height this near a multiple of the step is taken for it: so is a float32. */
static const double ON_STEP_TOLERANCE = 0.02;

static bool check_side(const char *key, const char *what, uint64_t count, cairn_error *error)
{
    return (count >= 2 && count <= CAIRN_MAX_HEIGHTFIELD_SIDE) ||
           cairn_fail(error, count < 2 ? CAIRN_ERROR_BAD_REQUEST : CAIRN_ERROR_LIMIT,
                      "%s: must have from 2 to %d %s, not %lu", key, CAIRN_MAX_HEIGHTFIELD_SIDE,
                      what, (unsigned long)count);
}

static bool count_heights(cairn_fields in, cairn_heightfield *field)
{
    const msgpack_object *rows = cairn_field(in, "heights");
    field->columns = cairn_value_length(cairn_value_at(rows, 0));
    if (!cairn_read_list(in, "heights", &field->rows) ||
        !check_side("heights", "rows", field->rows, in.error) ||
        !check_side("heights[0]", "numbers in a list", field->columns, in.error)) {
        return false;
    }
    for (uint32_t row = 1; row < field->rows; row++) {
        if (cairn_value_length(cairn_value_at(rows, row)) != field->columns) {
            return cairn_refuse(in.error, "heights[%u]: must be a list of %u numbers, as the first",
                                row, field->columns);
        }
    }
    return true;
}

static bool count_samples(cairn_fields in, cairn_heightfield *field)
{
    const msgpack_object *samples = cairn_field(in, "samples");
    uint64_t columns = 0;
    if (!cairn_read_whole(in, "columns", 2, CAIRN_MAX_HEIGHTFIELD_SIDE, &columns)) {
        return false;
    }
    const bool is_binary = cairn_value_is(samples, MSGPACK_OBJECT_BIN);
    const uint64_t row_size = (is_binary ? 2 : 4) * columns;
    cairn_text digits = {0};
    cairn_value_to_text(samples, &digits);
    const uint64_t size = is_binary ? samples->via.bin.size : digits.size;
    if (size == 0 || row_size == 0 || size % row_size != 0) {
        return cairn_refuse(in.error, "samples: must be whole rows, of two bytes or four "
                                      "hexadecimal digits for each column");
    }
    field->columns = (uint32_t)columns;
    field->rows = (uint32_t)(size / row_size);
    return check_side("samples", "rows", field->rows, in.error);
}

static bool refuse_beside(cairn_fields in, const char *key, const char *form)
{
    return !cairn_field(in, key) || cairn_refuse(in.error, "%s: cannot go with %s", key, form);
}

bool cairn_heightfield_read_sizes(cairn_fields in, cairn_heightfield *field)
{
    if (!cairn_read_real(in, "cell", 0, CAIRN_MAX_NUMBER, &field->cell) ||
        !cairn_read_real(in, "base", -CAIRN_MAX_NUMBER, CAIRN_MAX_NUMBER, &field->base) ||
        !cairn_read_real(in, "height", 0, CAIRN_MAX_NUMBER, &field->height)) {
        return false;
    }
    if (cairn_field(in, "file")) {
        return refuse_beside(in, "heights", "file") && refuse_beside(in, "samples", "file") &&
               refuse_beside(in, "columns", "file") && cairn_fields_require(in, "height");
    }
    if (cairn_field(in, "samples")) {
        return refuse_beside(in, "heights", "samples") &&
               cairn_fields_require(in, "columns height") && count_samples(in, field);
    }
    return cairn_fields_need_either(in, "heights", "file") &&
           refuse_beside(in, "height", "heights") && refuse_beside(in, "base", "heights") &&
           refuse_beside(in, "columns", "heights") && count_heights(in, field);
}

static double height_at(const msgpack_object *rows, const cairn_heightfield *field, uint32_t index)
{
    double height = NAN;
    cairn_value_to_real(
        cairn_value_at(cairn_value_at(rows, index / field->columns), index % field->columns),
        &height);
    return height;
}

/* Rounds each height to a multiple of `step` above the base. With `exactly`, it gives up at the
 * first that is no multiple already. */
static bool quantise(const msgpack_object *rows, cairn_heightfield *field, double step,
                     bool exactly, uint16_t *samples)
{
    for (uint32_t i = 0; i < cairn_heightfield_count(field); i++) {
        const double steps = (height_at(rows, field, i) - field->base) / step;
        samples[i] = (uint16_t)(steps + 0.5);
        if (exactly && fabs(steps - samples[i]) > ON_STEP_TOLERANCE) {
            return false;
        }
    }
    field->height = step * CAIRN_MAX_HEIGHT_SAMPLE;
    return true;
}

/* The first power of `radix` that is at least `least`. */
static double round_up_to_power(double least, double radix)
{
    double power = 1;
    while (power < least) {
        power *= radix;
    }
    while (power / radix >= least) {
        power /= radix;
    }
    return power;
}

/* Heights that were typed in decimals, or made by halving, are kept exactly where 16 bits allow. */
static bool read_heights(cairn_fields in, cairn_heightfield *field, uint16_t *samples)
{
    const msgpack_object *rows = cairn_field(in, "heights");
    double low = INFINITY;
    double high = -INFINITY;
    for (uint32_t i = 0; i < cairn_heightfield_count(field); i++) {
        const double height = height_at(rows, field, i);
        if (!(fabs(height) <= CAIRN_MAX_NUMBER)) {
            return cairn_refuse(in.error, "heights[%u][%u]: must be a finite number",
                                i / field->columns, i % field->columns);
        }
        low = height < low ? height : low;
        high = height > high ? height : high;
    }
    field->base = low;
    const double finest = fmax((high - low) / CAIRN_MAX_HEIGHT_SAMPLE, 1e-9);
    return quantise(rows, field, round_up_to_power(finest, 10), true, samples) ||
           quantise(rows, field, round_up_to_power(finest, 2), true, samples) ||
           quantise(rows, field, finest, false, samples);
}

static unsigned hex_value(char digit)
{
    return digit <= '9' ? (unsigned)(digit - '0') : (unsigned)((digit | 0x20) - 'a' + 10);
}

/* JSON has no binary, so an export holds the same bytes as text. */
static bool read_hex(const char *digits, size_t count, uint16_t *samples, cairn_error *error)
{
    for (size_t i = 0; i < count; i++) {
        unsigned value = 0;
        for (size_t k = 4 * i; k < 4 * i + 4; k++) {
            if (!isxdigit((unsigned char)digits[k])) {
                return cairn_refuse(error, "samples: character %zu is no hexadecimal digit", k + 1);
            }
            value = value << 4 | hex_value(digits[k]);
        }
        samples[i] = (uint16_t)(value >> 8 | value << 8);
    }
    return true;
}

bool cairn_heightfield_read_samples(cairn_fields in, cairn_heightfield *field, uint16_t *samples)
{
    const msgpack_object *given = cairn_field(in, "samples");
    field->samples = samples;
    if (!given) {
        return read_heights(in, field, samples);
    }
    if (given->type == MSGPACK_OBJECT_STR) {
        return read_hex(given->via.str.ptr, cairn_heightfield_count(field), samples, in.error);
    }
    const uint8_t *bytes = (const uint8_t *)given->via.bin.ptr;
    for (size_t i = 0; i < cairn_heightfield_count(field); i++) {
        samples[i] = (uint16_t)(bytes[2 * i] | bytes[2 * i + 1] << 8);
    }
    return true;
}

static cairn_buffer *write_key(cairn_buffer *out, const char *key)
{
    cairn_write_string(out, key);
    return out;
}

void cairn_heightfield_write(cairn_buffer *out, const cairn_heightfield *field)
{
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "samples are written as they lie");
    cairn_write_map(out, 6);
    cairn_write_string(write_key(out, "type"), "heightfield");
    cairn_write_real(write_key(out, "cell"), field->cell);
    cairn_write_uint(write_key(out, "columns"), field->columns);
    cairn_write_real(write_key(out, "base"), field->base);
    cairn_write_real(write_key(out, "height"), field->height);
    cairn_write_binary(write_key(out, "samples"),
                       (cairn_bytes){(const uint8_t *)field->samples,
                                     cairn_heightfield_count(field) * sizeof *field->samples});
}

static void write_cell(cairn_buffer *out, uint32_t columns, uint32_t column, uint32_t row)
{
    for (uint32_t corner = 0; corner < 6; corner++) {
        if (corner % 3 == 0) {
            cairn_write_array(out, 3);
        }
        cairn_write_uint(out, cairn_cell_corner(columns, column, row, corner));
    }
}

void cairn_heightfield_write_mesh(cairn_buffer *out, const cairn_heightfield *field)
{
    const cairn_subgrid grid = cairn_subgrid_of(field, MAX_MESH_POINTS);
    cairn_write_map(out, 4);
    cairn_write_string(write_key(out, "type"), "mesh");
    cairn_write_array(write_key(out, "vertices"), grid.columns * grid.rows);
    for (uint32_t row = 0; row < grid.rows; row++) {
        for (uint32_t column = 0; column < grid.columns; column++) {
            cairn_write_vec3(out, cairn_subgrid_point(&grid, column, row));
        }
    }
    cairn_write_array(write_key(out, "triangles"), 2 * (grid.columns - 1) * (grid.rows - 1));
    for (uint32_t row = 0; row + 1 < grid.rows; row++) {
        for (uint32_t column = 0; column + 1 < grid.columns; column++) {
            write_cell(out, grid.columns, column, row);
        }
    }
    write_key(out, "heightfield");
}
