#include "common/containers/hash.h"
#include "common/containers/index_map.h"
#include "common/geometry/math/dvec3.h"
#include "common/geometry/shapes/layout.h"

#include <stdlib.h>

static bool check_count(const char *key, uint32_t count, uint32_t least, cairn_error *error)
{
    return (count >= least && count <= CAIRN_MAX_MESH_ITEMS) ||
           cairn_fail(error, count < least ? CAIRN_ERROR_BAD_REQUEST : CAIRN_ERROR_LIMIT,
                      "%s: must have from %u to %d items, not %u", key, least, CAIRN_MAX_MESH_ITEMS,
                      count);
}

static bool check_indices(const cairn_shape_def *def, cairn_error *error)
{
    for (uint32_t i = 0; i < def->triangle_count; i++) {
        const cairn_triangle t = def->triangles[i];
        if (t.a >= def->point_count || t.b >= def->point_count || t.c >= def->point_count) {
            return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                              "triangles[%u]: each index must be from 0 to %u, not [%u, %u, %u]", i,
                              def->point_count - 1, t.a, t.b, t.c);
        }
    }
    return true;
}

/* Round numbers fall in the middle of a cell. The bias makes the conversion round down. */
static uint64_t cell_of(float coordinate)
{
    return (uint64_t)(coordinate / WELD_CELL + (0x1p32 + 0.5));
}

/* Finds, for each vertex, the first one at its place. Like the steps below, it is false if memory
 * ran out. */
static bool weld(const cairn_vec3 *vertices, uint32_t count, uint32_t *first)
{
    cairn_index_map cells = {0};
    bool stored = true;
    for (uint32_t i = 0; stored && i < count; i++) {
        const cairn_vec3 v = vertices[i];
        const uint64_t column = cairn_hash_mix(cairn_hash_mix(cell_of(v.x)) ^ cell_of(v.z));
        const uint64_t key = cairn_hash_mix(column ^ cell_of(v.y)) | 1;
        first[i] = cairn_index_map_get(&cells, key);
        if (first[i] == CAIRN_NO_INDEX ||
            vec3_length(vec3_sub(vertices[first[i]], v)) > 2 * WELD_CELL) {
            first[i] = i;
            stored = cairn_index_map_try_put(&cells, key, i);
        }
    }
    cairn_index_map_free(&cells);
    return stored;
}

static bool has_area(const cairn_vec3 *vertices, cairn_triangle triangle)
{
    const cairn_dvec3 a = dvec3_from(vertices[triangle.a]);
    const cairn_dvec3 ab = dvec3_sub(dvec3_from(vertices[triangle.b]), a);
    const cairn_dvec3 ac = dvec3_sub(dvec3_from(vertices[triangle.c]), a);
    const double square = cairn_dmax(dvec3_length_squared(ab), dvec3_length_squared(ac));
    return dvec3_length(dvec3_cross(ab, ac)) > SLIVER_ASPECT * square;
}

static bool keep_triangles(cairn_mesh *mesh, const cairn_shape_def *def)
{
    uint32_t *welded = calloc(def->point_count, sizeof *welded);
    mesh->triangles = calloc(def->triangle_count, sizeof *mesh->triangles);
    const bool ready = welded && mesh->triangles && weld(def->points, def->point_count, welded);
    for (uint32_t i = 0; ready && i < def->triangle_count; i++) {
        const cairn_triangle given = def->triangles[i];
        const cairn_triangle triangle = {welded[given.a], welded[given.b], welded[given.c]};
        if (has_area(def->points, triangle)) {
            mesh->triangles[mesh->triangle_count++] = (cairn_source_triangle){
                {def->points[triangle.a], def->points[triangle.b], def->points[triangle.c]}};
        }
    }
    free(welded);
    return ready;
}

static bool build_bvh(cairn_mesh *mesh)
{
    cairn_aabb *boxes = calloc(mesh->triangle_count, sizeof *boxes);
    for (uint32_t i = 0; boxes && i < mesh->triangle_count; i++) {
        const cairn_vec3 *v = mesh->triangles[i].vertices;
        boxes[i] = (cairn_aabb){vec3_min(v[0], vec3_min(v[1], v[2])),
                                vec3_max(v[0], vec3_max(v[1], v[2]))};
    }
    cairn_bvh *bvh = &mesh->source.bvh;
    *bvh = (cairn_bvh){.items = mesh->triangles, .item_size = sizeof *mesh->triangles};
    const bool built = boxes && cairn_bvh_build(bvh, boxes, mesh->triangle_count);
    free(boxes);
    cairn_source_triangle *sorted = built ? calloc(mesh->triangle_count, sizeof *sorted) : NULL;
    if (sorted) {
        cairn_bvh_sort_items(bvh, sorted);
        free(mesh->triangles);
        mesh->triangles = sorted;
    }
    return sorted != NULL;
}

static cairn_shape_measures measure(const cairn_shape_def *def)
{
    float square = 0;
    for (uint32_t v = 0; v < def->point_count; v++) {
        square = cairn_max(square, vec3_length_squared(def->points[v]));
    }
    return (cairn_shape_measures){
        .is_surface = true, .outer_radius = sqrtf(square), .sweep_radius = sqrtf(square)};
}

static cairn_source_triangle get_triangle(const cairn_triangle_source *source, uint32_t index)
{
    return ((const cairn_mesh *)source)->triangles[index];
}

static bool next_triangle(const cairn_triangle_source *source, cairn_bvh_iterator *iterator,
                          uint32_t *index)
{
    (void)source;
    return cairn_bvh_iterator_next(iterator, index);
}

static const cairn_triangle_source_ops SOURCE_OPS = {get_triangle, next_triangle};

bool cairn_mesh_init(cairn_shape *shape, const cairn_shape_def *def, cairn_error *error)
{
    if (!check_count("vertices", def->point_count, 3, error) ||
        !check_count("triangles", def->triangle_count, 1, error) ||
        !cairn_shape_check_points("vertices", def->points, def->point_count, error) ||
        !check_indices(def, error)) {
        return false;
    }
    const cairn_mesh empty = {.source.ops = &SOURCE_OPS,
                              .vertex_count = def->point_count,
                              .given_count = def->triangle_count};
    cairn_mesh *mesh = shape->mesh = cairn_shape_copy(&empty, 1, sizeof empty);
    if (!cairn_shape_check_memory(mesh && keep_triangles(mesh, def), error)) {
        return false;
    }
    if (mesh->triangle_count == 0) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "triangles: none of them has any area");
    }
    mesh->vertices = cairn_shape_copy(def->points, def->point_count, sizeof *def->points);
    mesh->given = cairn_shape_copy(def->triangles, def->triangle_count, sizeof *def->triangles);
    shape->measures = measure(def);
    return cairn_shape_check_memory(mesh->vertices && mesh->given && build_bvh(mesh), error);
}

void cairn_mesh_free(cairn_mesh *mesh)
{
    cairn_bvh_free(&mesh->source.bvh);
    free(mesh->vertices);
    free(mesh->given);
    free(mesh->triangles);
    free(mesh);
}
