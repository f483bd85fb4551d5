#include "client/view/scene/model.h"

#include "common/containers/index_map.h"

#define NO_CREASE 1e4f      /* m: farther than any line is wide */
#define FLAT_COSINE 0.9995f /* faces within about 2° of each other are one surface */

enum {
    MAX_HEIGHTFIELD_POINTS = 1025 * 1025 /* two million triangles */
};

static cairn_model unit_model(cairn_model_material material)
{
    return (cairn_model){.material = material, .low = {-1, -1, -1}, .high = {1, 1, 1}};
}

static void add_vertex(cairn_model *model, cairn_vec3 position, cairn_vec3 normal, float end)
{
    cairn_array_push(&model->vertices,
                     (cairn_vertex){position, end, normal, {NO_CREASE, NO_CREASE, NO_CREASE}});
}

static void add_triangle(cairn_model *model, uint32_t a, uint32_t b, uint32_t c)
{
    cairn_array_push(&model->indices, a);
    cairn_array_push(&model->indices, b);
    cairn_array_push(&model->indices, c);
}

static void add_box_face(cairn_model *model, cairn_vec3 normal)
{
    const cairn_vec3 across = vec3_perpendicular(normal);
    const cairn_vec3 upward = vec3_cross(normal, across);
    const uint32_t first = model->vertices.count;
    for (unsigned i = 0; i < 4; i++) {
        const cairn_vec3 side = vec3_add_scaled(normal, across, i & 1 ? 1 : -1);
        add_vertex(model, vec3_add_scaled(side, upward, i & 2 ? 1 : -1), normal, 0);
    }
    add_triangle(model, first, first + 1, first + 3);
    add_triangle(model, first, first + 3, first + 2);
}

cairn_model cairn_model_box(void)
{
    static const cairn_vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    cairn_model model = unit_model(CAIRN_MATERIAL_BOX);
    for (size_t i = 0; i < CAIRN_COUNT_OF(axes); i++) {
        add_box_face(&model, axes[i]);
        add_box_face(&model, vec3_negate(axes[i]));
    }
    return model;
}

/* A point of an outline that is swept around y, with its normal. */
typedef struct ring {
    float radius, height;
    float normal_out, normal_up;
    float end;
} ring;

static void add_ring(cairn_model *model, uint32_t segments, ring at)
{
    for (uint32_t i = 0; i < segments; i++) {
        const float angle = 2 * (float)CAIRN_PI * (float)i / (float)segments;
        const float x = sinf(angle);
        const float z = cosf(angle);
        add_vertex(model, (cairn_vec3){x * at.radius, at.height, z * at.radius},
                   (cairn_vec3){x * at.normal_out, at.normal_up, z * at.normal_out}, at.end);
    }
}

/* Adds the next ring up an outline, and the band that joins it to the last. */
static void add_band(cairn_model *model, uint32_t segments, ring at)
{
    const uint32_t upper = model->vertices.count;
    const uint32_t lower = upper - segments;
    add_ring(model, segments, at);
    for (uint32_t i = 0; i < segments; i++) {
        const uint32_t next = (i + 1) % segments;
        if (model->vertices.items[lower].position.z != 0) { /* a ring on the axis is a point */
            add_triangle(model, lower + i, lower + next, upper + next);
        }
        if (at.radius > 0) {
            add_triangle(model, lower + i, upper + next, upper + i);
        }
    }
}

/* `fraction` goes from 0 at the equator to 1 at the pole. */
static ring ball_ring(float fraction, float end)
{
    const float latitude = fraction * (float)CAIRN_PI / 2;
    const float radius = fraction < 1 ? cosf(latitude) : 0;
    const float height = end * sinf(latitude);
    return (ring){radius, height, radius, height, end};
}

cairn_model cairn_model_ball(uint32_t segments)
{
    cairn_model model = unit_model(CAIRN_MATERIAL_BALL);
    const uint32_t steps = segments / 4;
    add_ring(&model, segments, ball_ring(1, -1));
    for (uint32_t i = steps; i-- > 0;) {
        add_band(&model, segments, ball_ring((float)i / (float)steps, -1));
    }
    for (uint32_t i = 0; i <= steps; i++) {
        add_band(&model, segments, ball_ring((float)i / (float)steps, 1));
    }
    return model;
}

cairn_model cairn_model_cylinder(uint32_t segments)
{
    static const ring bands[][2] = {
        {{0, -1, 0, -1, 0}, {1, -1, 0, -1, 0}},
        {{1, -1, 1, 0, 0}, {1, 1, 1, 0, 0}},
        {{1, 1, 0, 1, 0}, {0, 1, 0, 1, 0}},
    };
    cairn_model model = unit_model(CAIRN_MATERIAL_CYLINDER);
    for (size_t i = 0; i < CAIRN_COUNT_OF(bands); i++) {
        add_ring(&model, segments, bands[i][0]);
        add_band(&model, segments, bands[i][1]);
    }
    return model;
}

/* Twice the area, along the normal. Zero for a triangle that cannot be drawn. */
static cairn_vec3 facet_area(cairn_facets facets, uint32_t triangle)
{
    const uint32_t *corner = &facets.corners[3 * (size_t)triangle];
    for (unsigned i = 0; i < 3; i++) {
        if (corner[i] >= facets.point_count) {
            return (cairn_vec3){0};
        }
    }
    const cairn_vec3 first = facets.points[corner[0]];
    return vec3_cross(vec3_sub(facets.points[corner[1]], first),
                      vec3_sub(facets.points[corner[2]], first));
}

static cairn_vec3 facet_normal(cairn_facets facets, uint32_t triangle)
{
    return vec3_normalize_or(facet_area(facets, triangle), (cairn_vec3){0});
}

static uint64_t side_key(uint32_t from, uint32_t to)
{
    return ((uint64_t)from << 32 | to) + 1;
}

/* From a triangle's corner to the side opposite, or NO_CREASE if a flat neighbour shares that. */
static float crease_distance(cairn_facets facets, const cairn_index_map *triangle_of_side,
                             uint32_t triangle, unsigned corner)
{
    const uint32_t from = facets.corners[3 * (size_t)triangle + (corner + 1) % 3];
    const uint32_t to = facets.corners[3 * (size_t)triangle + (corner + 2) % 3];
    const uint32_t neighbour = cairn_index_map_get(triangle_of_side, side_key(to, from));
    if (neighbour != CAIRN_NO_INDEX &&
        vec3_dot(facet_normal(facets, triangle), facet_normal(facets, neighbour)) > FLAT_COSINE) {
        return NO_CREASE;
    }
    return vec3_length(facet_area(facets, triangle)) /
           vec3_length(vec3_sub(facets.points[to], facets.points[from]));
}

static void add_facet(cairn_model *model, cairn_facets facets,
                      const cairn_index_map *triangle_of_side, uint32_t triangle)
{
    float at_corner[3];
    float at_side[3];
    for (unsigned i = 0; i < 3; i++) {
        at_corner[i] = crease_distance(facets, triangle_of_side, triangle, i);
        at_side[i] = at_corner[i] == NO_CREASE ? NO_CREASE : 0;
    }
    const cairn_vec3 creases[] = {{at_corner[0], at_side[1], at_side[2]},
                                  {at_side[0], at_corner[1], at_side[2]},
                                  {at_side[0], at_side[1], at_corner[2]}};
    const cairn_vec3 normal = facet_normal(facets, triangle);
    const uint32_t first = model->vertices.count;
    for (unsigned i = 0; i < 3; i++) {
        const cairn_vec3 point = facets.points[facets.corners[3 * (size_t)triangle + i]];
        model->low = first + i == 0 ? point : vec3_min(model->low, point);
        model->high = first + i == 0 ? point : vec3_max(model->high, point);
        cairn_array_push(&model->vertices, (cairn_vertex){point, 0, normal, creases[i]});
    }
    add_triangle(model, first, first + 1, first + 2);
}

cairn_model cairn_model_facets(cairn_facets facets)
{
    cairn_index_map triangle_of_side = {0};
    for (uint32_t i = 0; i < facets.triangle_count; i++) {
        if (!vec3_is_zero(facet_normal(facets, i))) {
            const uint32_t *corner = &facets.corners[3 * (size_t)i];
            for (unsigned k = 0; k < 3; k++) {
                cairn_index_map_put(&triangle_of_side, side_key(corner[k], corner[(k + 1) % 3]), i);
            }
        }
    }
    cairn_model model = {.material = CAIRN_MATERIAL_FACETS};
    for (uint32_t i = 0; i < facets.triangle_count; i++) {
        if (!vec3_is_zero(facet_normal(facets, i))) {
            add_facet(&model, facets, &triangle_of_side, i);
        }
    }
    cairn_index_map_free(&triangle_of_side);
    return model;
}

/* From the slopes between its neighbours on each side. */
static cairn_vec3 grid_normal(const cairn_subgrid *grid, uint32_t column, uint32_t row)
{
    const cairn_vec3 along_x = vec3_sub(cairn_subgrid_point(grid, column + 1, row),
                                        cairn_subgrid_point(grid, column - (column > 0), row));
    const cairn_vec3 along_z = vec3_sub(cairn_subgrid_point(grid, column, row + 1),
                                        cairn_subgrid_point(grid, column, row - (row > 0)));
    return vec3_normalize_or(vec3_cross(along_z, along_x), (cairn_vec3){0, 1, 0});
}

cairn_model cairn_model_heightfield(const cairn_heightfield *field)
{
    const cairn_subgrid grid = cairn_subgrid_of(field, MAX_HEIGHTFIELD_POINTS);
    const cairn_vec3 first = cairn_subgrid_point(&grid, 0, 0);
    cairn_model model = {.material = CAIRN_MATERIAL_FACETS, .low = first, .high = first};
    cairn_array_reserve(&model.vertices, (size_t)grid.columns * grid.rows);
    for (uint32_t row = 0; row < grid.rows; row++) {
        for (uint32_t column = 0; column < grid.columns; column++) {
            const cairn_vec3 point = cairn_subgrid_point(&grid, column, row);
            model.low = vec3_min(model.low, point);
            model.high = vec3_max(model.high, point);
            add_vertex(&model, point, grid_normal(&grid, column, row), 0);
        }
    }
    for (uint32_t row = 0; row + 1 < grid.rows; row++) {
        for (uint32_t i = 0; i + 6 < 6 * grid.columns; i++) {
            cairn_array_push(&model.indices, cairn_cell_corner(grid.columns, i / 6, row, i % 6));
        }
    }
    return model;
}

void cairn_model_free(cairn_model *model)
{
    cairn_array_free(&model->vertices);
    cairn_array_free(&model->indices);
}
