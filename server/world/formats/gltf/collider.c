/* The geometry of colliders and triggers: implicit shapes, meshes and their hulls. */
#include "server/world/formats/gltf/level.h"

#include "common/geometry/shape.h"

typedef enum implicit_type {
    SPHERE,
    BOX,
    CAPSULE,
    CYLINDER,
    PLANE,
} implicit_type;

static const char *const TYPE_NAMES[] = {"sphere", "box", "capsule", "cylinder", "plane", NULL};

enum {
    SIDES = 24, /* of the hull that stands in for a round shape */
    WORK_PER_HULL_POINT = 256,
};

/* Relative. Scales that differ by no more are equal, as an exporter's floats leave them. */
static const double SCALE_TOLERANCE = 1e-4;

typedef struct implicit_shape {
    implicit_type type;
    cairn_dvec3 size;   /* box and plane */
    double height;      /* between the centres of the ends */
    double bottom, top; /* radii */
} implicit_shape;

/* One collider in its body's frame: an implicit shape if the engine has it, or else triangles. */
typedef struct collider {
    cairn_gltf_level *level;
    uint32_t node;
    const cairn_affine *frame;
    cairn_affine pose;
    bool is_exact, is_convex;
    implicit_shape shape;
    cairn_triangle_mesh mesh;
} collider;

static bool read_length(cairn_fields in, const char *key, double *length)
{
    return cairn_read_real(in, key, 0, CAIRN_MAX_NUMBER, length);
}

static bool read_implicit(cairn_fields in, implicit_shape *shape)
{
    uint32_t type = 0;
    if (!cairn_fields_require(in, "type") || !cairn_read_choice(in, "type", TYPE_NAMES, &type)) {
        return false;
    }
    const cairn_fields sizes = cairn_fields_at(in, TYPE_NAMES[type]);
    *shape = (implicit_shape){(implicit_type)type, {1, 1, 1}, 0.5, 0.25, 0.25};
    switch (shape->type) {
    case SPHERE:
        shape->height = 0;
        shape->bottom = shape->top = 0.5;
        return read_length(sizes, "radius", &shape->bottom) &&
               read_length(sizes, "radius", &shape->top);
    case BOX:
        return cairn_gltf_read_vector(sizes, "size", &shape->size);
    case PLANE:
        shape->size = (cairn_dvec3){INFINITY, 0, INFINITY};
        return read_length(sizes, "sizeX", &shape->size.x) &&
               read_length(sizes, "sizeZ", &shape->size.z);
    default:
        return read_length(sizes, "height", &shape->height) &&
               read_length(sizes, "radiusBottom", &shape->bottom) &&
               read_length(sizes, "radiusTop", &shape->top);
    }
}

static bool are_equal(double a, double b)
{
    return fabs(a - b) <= SCALE_TOLERANCE * fmax(a, b);
}

/* False, changing nothing, if the result is no shape that the engine has. */
static bool scale_exactly(implicit_shape *shape, const cairn_affine *stretch)
{
    const cairn_dvec3 *axes = stretch->axes;
    const cairn_dvec3 scale = {fabs(axes[0].x), fabs(axes[1].y), fabs(axes[2].z)};
    const bool is_sheared = fabs(axes[1].x) > SCALE_TOLERANCE * scale.y ||
                            fabs(axes[2].x) + fabs(axes[2].y) > SCALE_TOLERANCE * scale.z;
    const bool stays_round = shape->top == shape->bottom && are_equal(scale.x, scale.z) &&
                             (shape->type == CYLINDER || are_equal(scale.x, scale.y));
    if (is_sheared || shape->type == PLANE || (shape->type != BOX && !stays_round)) {
        return false;
    }
    shape->size =
        (cairn_dvec3){shape->size.x * scale.x, shape->size.y * scale.y, shape->size.z * scale.z};
    shape->height *= scale.y;
    shape->bottom = shape->top = shape->top * scale.x;
    shape->type =
        shape->type == CAPSULE && shape->height < CAIRN_MIN_SHAPE_SIZE ? SPHERE : shape->type;
    return true;
}

static void add_point(collider *made, const cairn_affine *place, cairn_dvec3 point)
{
    cairn_array_push(&made->mesh.vertices, dvec3_round(cairn_affine_point(place, point)));
}

/* Of a multiple of 15°. A table gives the same bits with any maths library. */
static double sine_of(uint32_t step)
{
    static const double SINES[] = {
        0, 0.25881904510252074, 0.5, 0.7071067811865476, 0.8660254037844386, 0.9659258262890683, 1};
    const uint32_t within_half = step % (SIDES / 2);
    const double sine = SINES[within_half <= SIDES / 4 ? within_half : SIDES / 2 - within_half];
    return step % SIDES < SIDES / 2 ? sine : -sine;
}

static void add_ring(collider *made, const cairn_affine *place, double radius, double y)
{
    for (uint32_t i = 0; i < (radius > 0 ? SIDES : 1); i++) {
        add_point(made, place,
                  (cairn_dvec3){radius * sine_of(i), y, radius * sine_of(i + SIDES / 4)});
    }
}

/* A disc, or a whole ball. */
static void add_end(collider *made, const cairn_affine *place, double radius, double y)
{
    if (made->shape.type == CYLINDER) {
        add_ring(made, place, radius, y);
        return;
    }
    for (uint32_t i = 0; i <= SIDES / 2; i++) {
        add_ring(made, place, radius * sine_of(i), y + radius * sine_of(i + SIDES / 4));
    }
}

/* An endless one is as large as a shape can be. */
static void add_plane(collider *made, const cairn_affine *place)
{
    const double x = fmin(made->shape.size.x, CAIRN_MAX_SHAPE_SIZE / dvec3_length(place->axes[0]));
    const double z = fmin(made->shape.size.z, CAIRN_MAX_SHAPE_SIZE / dvec3_length(place->axes[2]));
    for (uint32_t i = 0; i < 4; i++) {
        add_point(made, place, (cairn_dvec3){i & 1 ? x / 2 : -x / 2, 0, i & 2 ? z / 2 : -z / 2});
    }
    for (uint32_t i = 0; i < 6; i++) {
        cairn_array_push(&made->mesh.corners, cairn_cell_corner(2, 0, 0, i));
    }
}

static void place_implicit(collider *made)
{
    const cairn_affine place =
        cairn_affine_relative_to(&made->level->gltf->nodes.items[made->node].world, made->frame);
    const cairn_affine pose = cairn_affine_rigid(&place);
    const cairn_affine stretch = cairn_affine_relative_to(&place, &pose);
    const implicit_shape *shape = &made->shape;
    made->is_convex = shape->type != PLANE;
    made->is_exact = scale_exactly(&made->shape, &stretch);
    if (made->is_exact) {
        made->pose = pose;
    } else if (shape->type == PLANE) {
        add_plane(made, &place);
    } else if (shape->type == BOX) {
        for (uint32_t i = 0; i < 8; i++) {
            const cairn_dvec3 signs = {i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1};
            add_point(made, &place, dvec3_copy_signs(dvec3_scale(shape->size, 0.5), signs));
        }
    } else {
        add_end(made, &place, shape->bottom, -shape->height / 2);
        if (shape->type != SPHERE) {
            add_end(made, &place, shape->top, shape->height / 2);
        }
        cairn_gltf_approximate(made->level, made->node, CAIRN_GLTF_ROUND_HULL);
    }
}

/* The meshes of a node and its descendants, with that node put where the collider's is. */
static bool append_tree(collider *made, uint32_t root)
{
    cairn_gltf *gltf = made->level->gltf;
    const cairn_gltf_node *nodes = gltf->nodes.items;
    const uint32_t first = nodes[root].first;
    cairn_affine *places = cairn_allocate(nodes[root].end - first, sizeof *places);
    bool read = cairn_gltf_spend(gltf, (uint64_t)sizeof *places * (nodes[root].end - first));
    for (uint32_t i = first; read && i < nodes[root].end; i++) {
        const cairn_gltf_node *node = &nodes[gltf->order.items[i]];
        places[i - first] =
            i == first ? nodes[made->node].world
                       : cairn_affine_mul(&places[nodes[node->parent].first - first], &node->local);
        read = cairn_gltf_append_mesh(gltf, gltf->order.items[i], &places[i - first], made->frame,
                                      &made->mesh) ||
               cairn_fault_within(gltf->error, "nodes[%u]", gltf->order.items[i]);
    }
    free(places);
    return read &&
           (made->mesh.corners.count > 0 || cairn_refuse(gltf->error, "node: has no triangles"));
}

static bool read_geometry(collider *made, cairn_fields in)
{
    const cairn_gltf *gltf = made->level->gltf;
    const cairn_fields root = {&gltf->json.root, in.error};
    const cairn_fields shapes =
        cairn_fields_at(cairn_gltf_extension(root, "KHR_implicit_shapes"), "shapes");
    uint32_t shape = 0;
    uint32_t node = 0;
    if (!cairn_fields_check_map(in) || !cairn_fields_need_either(in, "shape", "node") ||
        !cairn_gltf_read_index(in, "shape", shapes.map, &shape) ||
        !cairn_gltf_read_index(in, "node", cairn_gltf_list(gltf, "nodes"), &node) ||
        !cairn_read_bool(in, "convexHull", &made->is_convex)) {
        return false;
    }
    if (shape == CAIRN_NO_INDEX) {
        return append_tree(made, node);
    }
    if (!read_implicit(cairn_fields_item(shapes, shape), &made->shape)) {
        return cairn_fault_within(in.error, "shapes[%u]", shape);
    }
    place_implicit(made);
    return true;
}

/* The extension's first drafts, and one of its own examples, have no `geometry` around the keys. */
static bool read_collider(collider *made, cairn_fields in, bool may_be_mesh)
{
    if (!read_geometry(made, cairn_field(in, "geometry") ? cairn_fields_at(in, "geometry") : in)) {
        return cairn_fault_within(in.error, "geometry");
    }
    if (made->is_exact || (may_be_mesh && !made->is_convex)) {
        return true;
    }
    if (!made->is_convex) {
        cairn_gltf_approximate(made->level, made->node, CAIRN_GLTF_MOVING_MESH);
    }
    cairn_gltf *gltf = made->level->gltf;
    if (!cairn_gltf_spend(gltf, (uint64_t)WORK_PER_HULL_POINT * made->mesh.vertices.count)) {
        return false;
    }
    if (!cairn_triangle_mesh_keep_hull(&made->mesh, (uint32_t)gltf->host.limits->hull_points)) {
        cairn_gltf_approximate(made->level, made->node, CAIRN_GLTF_LARGE_HULL);
    }
    return true;
}

static void write_shape(cairn_buffer *out, const collider *made)
{
    const implicit_shape *shape = &made->shape;
    if (!made->is_exact) {
        cairn_gltf_write_mesh(out, &made->mesh);
        return;
    }
    cairn_map_builder map = cairn_map_open(out);
    cairn_write_string(cairn_map_key(&map, "type"), TYPE_NAMES[shape->type]);
    if (shape->type == BOX) {
        cairn_write_vec3(cairn_map_key(&map, "size"), dvec3_round(shape->size));
    } else {
        cairn_write_float(cairn_map_key(&map, "radius"), (float)shape->top);
    }
    if (shape->type == CAPSULE || shape->type == CYLINDER) {
        cairn_write_float(cairn_map_key(&map, "length"), (float)shape->height);
    }
    cairn_map_close(&map);
}

static void write_child(cairn_buffer *out, const collider *made, uint32_t index, uint32_t count)
{
    if (count == 1 && dvec3_length(made->pose.origin) == 0 &&
        vec3_is_zero(quat_vector(cairn_affine_rotation(&made->pose)))) {
        write_shape(out, made);
        return;
    }
    if (index == 0) {
        cairn_write_map(out, 2);
        cairn_write_string(out, "type");
        cairn_write_string(out, "compound");
        cairn_write_string(out, "children");
        cairn_write_array(out, count);
    }
    cairn_map_builder map = cairn_map_open(out);
    cairn_gltf_put_pose(&map, &made->pose);
    write_shape(cairn_map_key(&map, "shape"), made);
    cairn_map_close(&map);
}

bool cairn_gltf_write_colliders(cairn_gltf_level *level, const cairn_index_array *nodes,
                                const char *key, const cairn_affine *frame, bool is_dynamic)
{
    bool read = true;
    for (uint32_t i = 0; read && i < nodes->count; i++) {
        collider made = {level, nodes->items[i], frame, CAIRN_AFFINE_IDENTITY};
        read = read_collider(&made, cairn_gltf_physics(level->gltf, made.node, key),
                             nodes->count == 1 && !is_dynamic) ||
               cairn_fault_within(level->gltf->error, "%s", key);
        if (read) {
            write_child(&level->bodies, &made, i, nodes->count);
        }
        cairn_triangle_mesh_free(&made.mesh);
    }
    return read;
}
