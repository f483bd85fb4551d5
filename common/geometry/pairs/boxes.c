/* Two boxes: the fifteen separating axes three at a time, then a face clipped in one pass. */
#include "common/geometry/pairs/box_frame.h"
#include "common/geometry/pairs/reduce.h"

/* A face of b must be better than one of a by this share of b's thickness, and a pair of edges by
 * twice as much. So rounding never changes the choice for boxes at rest. */
static const float PREFERENCE = 2e-4f;

/* The squared sine of the angle under which two edges give no axis. */
static const float PARALLEL = 1e-5f;

/* The cosine of the angle within which crossed edges count as a face's contact, and get its points.
 */
static const float NEARLY_FLAT = 0.99f;

/* One box as the other sees it. */
typedef struct view {
    cairn_quad_matrix axes; /* of the other box */
    cairn_quad center;      /* of the other box */
    cairn_quad half;        /* of this one */
    cairn_quad gaps;        /* along this one's axes */
} view;

/* A face of the reference box. Its sides run along the two axes that follow its own. */
typedef struct face {
    uint32_t axis, u, v;
    float sign;
} face;

static inline uint32_t next_axis(uint32_t axis)
{
    return (0x9U >> (2 * axis)) & 3;
}

static inline void measure_faces(view *own, cairn_quad other_half)
{
    const cairn_quad_matrix spread = quad_matrix_abs(&own->axes);
    own->gaps = quad_abs(own->center) - own->half - quad_matrix_apply(&spread, other_half);
}

/* The gaps along the products of a's three axes with one of b's. */
static inline cairn_quad edge_gaps(const view *a, cairn_quad half_b, uint32_t axis)
{
    const uint32_t u = next_axis(axis);
    const uint32_t v = next_axis(u);
    const cairn_quad edge = a->axes.column[axis];
    const cairn_quad size = quad_abs(edge);
    const cairn_quad square = QUAD_YZX(edge * edge) + QUAD_ZXY(edge * edge);
    const cairn_quad extent_a =
        QUAD_YZX(a->half) * QUAD_ZXY(size) + QUAD_ZXY(a->half) * QUAD_YZX(size);
    const cairn_quad extent_b =
        quad_abs(a->axes.column[v]) * half_b[u] + quad_abs(a->axes.column[u]) * half_b[v];
    const cairn_quad gaps = (quad_abs(quad_cross(edge, a->center)) - extent_a - extent_b) /
                            quad_sqrt(quad_max(square, quad_all(PARALLEL)));
    return quad_select(square > PARALLEL, gaps, quad_all(-INFINITY));
}

/* The other box's face that looks most towards the reference face: its middle and half its sides,
 * each as u, v and height over that face. */
typedef struct incident {
    cairn_vec3 middle, first, second;
} incident;

static inline incident find_incident(const view *own, const view *other, face side)
{
    const cairn_quad row = other->axes.column[side.axis];
    const uint32_t axis = quad_greatest3(quad_abs(row));
    const uint32_t u = next_axis(axis);
    const uint32_t v = next_axis(u);
    const cairn_quad middle =
        own->center - own->axes.column[axis] * copysignf(other->half[axis], row[axis] * side.sign);
    const cairn_quad first = own->axes.column[u] * other->half[u];
    const cairn_quad second = own->axes.column[v] * other->half[v];
    return (incident){
        {middle[side.u], middle[side.v], middle[side.axis] * side.sign - own->half[side.axis]},
        {first[side.u], first[side.v], first[side.axis] * side.sign},
        {second[side.u], second[side.v], second[side.axis] * side.sign}};
}

static inline cairn_point_group corners_of(const incident *quad)
{
    const cairn_quad s = {1, -1, -1, 1};
    const cairn_quad t = {1, 1, -1, -1};
    return (cairn_point_group){quad->middle.x + s * quad->first.x + t * quad->second.x,
                               quad->middle.y + s * quad->first.y + t * quad->second.y,
                               quad->middle.z + s * quad->first.z + t * quad->second.z};
}

/* Where each of the four edges enters the rectangle and leaves it, after Liang and Barsky. An edge
 * that ends inside leaves that point to the next edge. */
static inline void clip_edges(cairn_point_group corners, float half_u, float half_v,
                              cairn_point_group ends[2])
{
    const cairn_quad du = QUAD_SHUFFLE(corners.u, 1, 2, 3, 0) - corners.u;
    const cairn_quad dv = QUAD_SHUFFLE(corners.v, 1, 2, 3, 0) - corners.v;
    const cairn_quad rise = QUAD_SHUFFLE(corners.separation, 1, 2, 3, 0) - corners.separation;
    const cairn_quad pace_u = 1 / quad_max(quad_abs(du), quad_all(1e-12f));
    const cairn_quad pace_v = 1 / quad_max(quad_abs(dv), quad_all(1e-12f));
    const cairn_quad to_u = -quad_times_sign(corners.u, du);
    const cairn_quad to_v = -quad_times_sign(corners.v, dv);
    const cairn_quad enter =
        quad_max(quad_max((to_u - half_u) * pace_u, (to_v - half_v) * pace_v), quad_all(0));
    const cairn_quad leave =
        quad_min(quad_min((to_u + half_u) * pace_u, (to_v + half_v) * pace_v), quad_all(1));
    const cairn_quad_mask crosses = enter <= leave;
    const cairn_quad from = quad_select(crosses, enter, quad_all(0));
    const cairn_quad to = quad_select(crosses, leave, quad_all(0));
    const cairn_quad none = quad_all(INFINITY);
    ends[0] = (cairn_point_group){corners.u + du * from, corners.v + dv * from,
                                  quad_select(crosses, corners.separation + rise * from, none)};
    ends[1] = (cairn_point_group){
        corners.u + du * to, corners.v + dv * to,
        quad_select(crosses & (leave < 1), corners.separation + rise * to, none)};
}

/* The rectangle's own corners that are under the incident face. */
static inline cairn_point_group covered_corners(const incident *quad, float half_u, float half_v)
{
    const cairn_quad u = (cairn_quad){1, -1, -1, 1} * half_u;
    const cairn_quad v = (cairn_quad){1, 1, -1, -1} * half_v;
    const cairn_quad du = u - quad->middle.x;
    const cairn_quad dv = v - quad->middle.y;
    const float inverse = 1 / (quad->first.x * quad->second.y - quad->first.y * quad->second.x);
    const cairn_quad s = (du * quad->second.y - dv * quad->second.x) * inverse;
    const cairn_quad t = (dv * quad->first.x - du * quad->first.y) * inverse;
    const cairn_quad heights = quad->middle.z + s * quad->first.z + t * quad->second.z;
    return (cairn_point_group){
        u, v, quad_select(quad_max(quad_abs(s), quad_abs(t)) <= 1, heights, quad_all(INFINITY))};
}

/* Gives the points of the incident face that are over the reference face and within reach. */
static inline uint32_t clip_faces(const view *own, const view *other, face side, float border,
                                  float reach, cairn_point_group groups[3], uint32_t chosen[4])
{
    const incident quad = find_incident(own, other, side);
    const cairn_point_group corners = corners_of(&quad);
    const float half_u = own->half[side.u];
    const float half_v = own->half[side.v];
    const uint32_t inside = quad_bits((quad_abs(corners.u) <= half_u + border) &
                                      (quad_abs(corners.v) <= half_v + border));
    if (inside != 0xf) {
        clip_edges(corners, half_u + border, half_v + border, groups);
        groups[2] = covered_corners(&quad, half_u, half_v);
        return cairn_reduce_groups(groups, 3, reach, chosen);
    }
    const uint32_t near = quad_bits(corners.separation <= reach);
    uint32_t count = 0;
    groups[0] = corners;
    for (uint32_t i = 0; i < 4; i++) {
        chosen[count] = i;
        count += near >> i & 1;
    }
    return count;
}

typedef struct box_pair {
    view views[2]; /* from a, and from b */
    cairn_quad_matrix world_a;
    float preference;
} box_pair;

static inline face face_of(uint32_t axis, float toward)
{
    return (face){axis, next_axis(axis), next_axis(next_axis(axis)), copysignf(1, toward)};
}

/* One of a box's axes, in the world. */
static inline cairn_quad world_axis(const box_pair *pair, uint32_t owner, uint32_t axis)
{
    return owner == 0 ? pair->world_a.column[axis]
                      : quad_matrix_apply(&pair->world_a, pair->views[0].axes.column[axis]);
}

/* `slant` is the cosine between the face's normal and the manifold's. */
static void add_face_points(const box_pair *pair, uint32_t owner, face side, float slant,
                            const cairn_probe *probe, cairn_manifold *manifold)
{
    const view *own = &pair->views[owner];
    cairn_point_group groups[3];
    uint32_t chosen[4];
    manifold->point_count = clip_faces(own, &pair->views[1 - owner], side, pair->preference,
                                       cairn_probe_reach(probe, manifold->normal), groups, chosen);
    const cairn_quad along_u = world_axis(pair, owner, side.u);
    const cairn_quad along_v = world_axis(pair, owner, side.v);
    const cairn_quad outward = world_axis(pair, owner, side.axis) * side.sign;
    /* On a's face, a point is lifted to b's surface and measured from b's origin. */
    const float of_a = owner == 0 ? 1 : 0;
    const cairn_quad middle =
        outward * own->half[side.axis] - quad_matrix_apply(&pair->world_a, own->center) * of_a;
    const cairn_quad lift = outward * of_a;
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        const cairn_point_group *group = &groups[chosen[i] / 4];
        const uint32_t lane = chosen[i] % 4;
        const float height = group->separation[lane];
        const cairn_quad offset =
            middle + along_u * group->u[lane] + along_v * group->v[lane] + lift * height;
        manifold->points[i] = (cairn_manifold_point){quad_to_vec3(offset), height * slant};
    }
}

/* The point of b's edge that is nearest to a's. `normals` is the normal as each box sees it. */
static cairn_vec3 edge_point(const box_pair *pair, uint32_t axis_a, uint32_t axis_b,
                             const cairn_quad normals[2])
{
    const view *a = &pair->views[0];
    const cairn_quad half_b = pair->views[1].half;
    cairn_quad on_a = quad_times_sign(a->half, normals[0]);
    cairn_quad on_b = quad_times_sign(half_b, -normals[1]);
    on_a[axis_a] = 0;
    on_b[axis_b] = 0;
    const cairn_quad arm = quad_matrix_apply(&a->axes, on_b);
    const cairn_quad edge = a->axes.column[axis_b];
    const cairn_quad between = on_a - a->center - arm;
    cairn_quad across = edge;
    across[axis_a] = 0;
    const float along = quad_dot(between, across)[0] / quad_dot(across, across)[0];
    const cairn_quad point = arm + edge * cairn_clamp(along, -half_b[axis_b], half_b[axis_b]);
    return quad_to_vec3(quad_matrix_apply(&pair->world_a, point));
}

static void touch_edges(const box_pair *pair, const cairn_quad gaps[3], float gap,
                        const cairn_probe *probe, cairn_manifold *manifold)
{
    const uint32_t best = (quad_bits(gaps[0] == gap) & 7) | (quad_bits(gaps[1] == gap) & 7) << 4 |
                          quad_bits(gaps[2] == gap) << 8;
    const uint32_t axis_a = (uint32_t)__builtin_ctz(best) % 4;
    const uint32_t axis_b = (uint32_t)__builtin_ctz(best) / 4;
    const view *a = &pair->views[0];
    cairn_quad unit = {0};
    unit[axis_a] = 1;
    cairn_quad normal = quad_cross(unit, a->axes.column[axis_b]);
    normal =
        quad_times_sign(normal / quad_sqrt(quad_dot(normal, normal)), quad_dot(normal, a->center));
    manifold->normal = quad_to_vec3(quad_matrix_apply(&pair->world_a, normal));
    if (gap > probe->within) {
        return;
    }
    const cairn_quad normals[2] = {normal, quad_matrix_apply(&pair->views[1].axes, normal)};
    const float slants[2] = {quad_max3(quad_abs(normals[0]))[0],
                             quad_max3(quad_abs(normals[1]))[0]};
    const uint32_t owner = slants[1] > slants[0];
    if (slants[owner] > NEARLY_FLAT) {
        const uint32_t axis = quad_greatest3(quad_abs(normals[owner]));
        const face side = face_of(axis, owner == 0 ? normal[axis] : -normals[1][axis]);
        add_face_points(pair, owner, side, slants[owner], probe, manifold);
        return;
    }
    manifold->points[0] = (cairn_manifold_point){edge_point(pair, axis_a, axis_b, normals), gap};
    manifold->point_count = 1;
}

static inline void set_views(box_pair *pair, const cairn_piece *a, const cairn_piece *b,
                             const cairn_probe *probe)
{
    cairn_box_frame frame;
    cairn_box_frame_set(&frame, a, b, probe);
    view *from_a = &pair->views[0];
    view *from_b = &pair->views[1];
    pair->world_a = frame.axes;
    pair->preference = PREFERENCE * b->shape->measures.inner_radius;
    from_a->axes =
        quad_matrix_from_quat(quat_mul(quat_inverse(a->pose.rotation), b->pose.rotation));
    from_a->center = frame.center;
    from_a->half = frame.half;
    from_b->axes = quad_matrix_transpose(&from_a->axes);
    from_b->center = -quad_matrix_apply(&from_b->axes, frame.center);
    from_b->half = quad_from(b->shape->half);
    measure_faces(from_a, from_b->half);
    measure_faces(from_b, from_a->half);
}

float cairn_touch_boxes(const cairn_piece *a, const cairn_piece *b, const cairn_probe *probe,
                        cairn_manifold *manifold)
{
    box_pair pair;
    set_views(&pair, a, b, probe);
    const view *views = pair.views;
    const float face_gaps[2] = {quad_max3(views[0].gaps)[0], quad_max3(views[1].gaps)[0]};
    const uint32_t owner = face_gaps[1] > face_gaps[0] + pair.preference;
    const uint32_t axis = quad_greatest3(views[owner].gaps);
    const face side = face_of(axis, views[owner].center[axis]);
    float gap = face_gaps[owner];
    manifold->normal =
        quad_to_vec3(world_axis(&pair, owner, axis) * (owner == 0 ? side.sign : -side.sign));
    manifold->point_count = 0;
    if (gap > probe->within) {
        return gap;
    }
    const cairn_quad gaps[3] = {edge_gaps(views, views[1].half, 0),
                                edge_gaps(views, views[1].half, 1),
                                edge_gaps(views, views[1].half, 2)};
    const float edge_gap = quad_max3(quad_max(gaps[0], quad_max(gaps[1], gaps[2])))[0];
    if (edge_gap > gap + 2 * pair.preference) {
        gap = edge_gap;
        touch_edges(&pair, gaps, gap, probe, manifold);
    } else {
        add_face_points(&pair, owner, side, 1, probe, manifold);
    }
    /* Boxes that are near only corner to corner have no face or edge across from each other. */
    const bool missed = manifold->point_count == 0 && gap <= probe->within;
    return missed ? cairn_touch_solids(a, b, probe, manifold) : gap;
}
