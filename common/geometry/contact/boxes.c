/* Two boxes, by the separating axis test (Gottschalk, Lin and Manocha, "OBBTree", 1996). Along a
 * unit axis L, the separation is |c·L| - Σ hA_i |A_i·L| - Σ hB_i |B_i·L|. The 15 axes are tested
 * three at a time. Then the incident face is clipped against the reference face. */
#include "common/geometry/contact/box_frame.h"
#include "common/geometry/contact/reduce.h"

/* The pair in one box's local frame. */
typedef struct local_frame {
    cairn_simd_mat3 axes;    /* of the other box */
    cairn_simd4 center;      /* of the other box */
    cairn_simd4 half;        /* of this one */
    cairn_simd4 separations; /* along this one's axes */
} local_frame;

/* A face of the reference box. Its sides run along the two axes that follow its own. */
typedef struct face {
    uint32_t axis, u, v;
    float sign;
} face;

static inline uint32_t next_axis(uint32_t axis)
{
    return (0x9U >> (2 * axis)) & 3;
}

static inline void measure_faces(local_frame *own, cairn_simd4 other_half)
{
    const cairn_simd_mat3 absolute = simd_mat3_abs(&own->axes);
    own->separations = simd4_abs(own->center) - own->half - simd_mat3_apply(&absolute, other_half);
}

/* The separations along the cross products of a's three axes with one of b's. */
static inline cairn_simd4 edge_separations(const local_frame *a, cairn_simd4 half_b, uint32_t axis)
{
    const uint32_t u = next_axis(axis);
    const uint32_t v = next_axis(u);
    const cairn_simd4 edge = a->axes.column[axis];
    const cairn_simd4 size = simd4_abs(edge);
    const cairn_simd4 square = SIMD4_YZX(edge * edge) + SIMD4_ZXY(edge * edge);
    const cairn_simd4 extent_a =
        SIMD4_YZX(a->half) * SIMD4_ZXY(size) + SIMD4_ZXY(a->half) * SIMD4_YZX(size);
    const cairn_simd4 extent_b =
        simd4_abs(a->axes.column[v]) * half_b[u] + simd4_abs(a->axes.column[u]) * half_b[v];
    const cairn_simd4 separations =
        (simd4_abs(simd4_cross(edge, a->center)) - extent_a - extent_b) /
        simd4_sqrt(simd4_max(square, simd4_splat(SAT_PARALLEL_SINE2)));
    return simd4_select(square > SAT_PARALLEL_SINE2, separations, simd4_splat(-INFINITY));
}

/* The incident face, which is the other box's most anti-parallel to the reference face: its centre
 * and half edges, each as u, v and height over the reference face. */
typedef struct incident {
    cairn_vec3 middle, first, second;
} incident;

static inline incident find_incident(const local_frame *own, const local_frame *other, face side)
{
    const cairn_simd4 row = other->axes.column[side.axis];
    const uint32_t axis = simd4_argmax3(simd4_abs(row));
    const uint32_t u = next_axis(axis);
    const uint32_t v = next_axis(u);
    const cairn_simd4 middle =
        own->center - own->axes.column[axis] * copysignf(other->half[axis], row[axis] * side.sign);
    const cairn_simd4 first = own->axes.column[u] * other->half[u];
    const cairn_simd4 second = own->axes.column[v] * other->half[v];
    return (incident){
        {middle[side.u], middle[side.v], middle[side.axis] * side.sign - own->half[side.axis]},
        {first[side.u], first[side.v], first[side.axis] * side.sign},
        {second[side.u], second[side.v], second[side.axis] * side.sign}};
}

static inline cairn_point_group corners_of(const incident *polygon)
{
    const cairn_simd4 s = {1, -1, -1, 1};
    const cairn_simd4 t = {1, 1, -1, -1};
    return (cairn_point_group){polygon->middle.x + s * polygon->first.x + t * polygon->second.x,
                               polygon->middle.y + s * polygon->first.y + t * polygon->second.y,
                               polygon->middle.z + s * polygon->first.z + t * polygon->second.z};
}

/* Liang-Barsky clipping (1984) of four edges p + t d at once: each enters the rectangle at the
 * largest t of its slab entries, and leaves at the smallest of its exits. An edge that ends inside
 * leaves that point to the next edge. */
static inline void clip_edges(cairn_point_group corners, float half_u, float half_v,
                              cairn_point_group ends[2])
{
    const cairn_simd4 du = SIMD4_SHUFFLE(corners.u, 1, 2, 3, 0) - corners.u;
    const cairn_simd4 dv = SIMD4_SHUFFLE(corners.v, 1, 2, 3, 0) - corners.v;
    const cairn_simd4 rise = SIMD4_SHUFFLE(corners.separation, 1, 2, 3, 0) - corners.separation;
    const cairn_simd4 inverse_du = 1 / simd4_max(simd4_abs(du), simd4_splat(MIN_DIVISOR));
    const cairn_simd4 inverse_dv = 1 / simd4_max(simd4_abs(dv), simd4_splat(MIN_DIVISOR));
    const cairn_simd4 to_u = -simd4_times_sign(corners.u, du);
    const cairn_simd4 to_v = -simd4_times_sign(corners.v, dv);
    const cairn_simd4 enter = simd4_max(
        simd4_max((to_u - half_u) * inverse_du, (to_v - half_v) * inverse_dv), simd4_splat(0));
    const cairn_simd4 leave = simd4_min(
        simd4_min((to_u + half_u) * inverse_du, (to_v + half_v) * inverse_dv), simd4_splat(1));
    const cairn_mask4 crosses = enter <= leave;
    const cairn_simd4 from = simd4_select(crosses, enter, simd4_splat(0));
    const cairn_simd4 to = simd4_select(crosses, leave, simd4_splat(0));
    const cairn_simd4 none = simd4_splat(INFINITY);
    ends[0] = (cairn_point_group){corners.u + du * from, corners.v + dv * from,
                                  simd4_select(crosses, corners.separation + rise * from, none)};
    ends[1] = (cairn_point_group){
        corners.u + du * to, corners.v + dv * to,
        simd4_select(crosses & (leave < 1), corners.separation + rise * to, none)};
}

/* The rectangle's own corners that are under the incident face. */
static inline cairn_point_group covered_corners(const incident *polygon, float half_u, float half_v)
{
    const cairn_simd4 u = (cairn_simd4){1, -1, -1, 1} * half_u;
    const cairn_simd4 v = (cairn_simd4){1, 1, -1, -1} * half_v;
    const cairn_simd4 du = u - polygon->middle.x;
    const cairn_simd4 dv = v - polygon->middle.y;
    const float inverse =
        1 / (polygon->first.x * polygon->second.y - polygon->first.y * polygon->second.x);
    const cairn_simd4 s = (du * polygon->second.y - dv * polygon->second.x) * inverse;
    const cairn_simd4 t = (dv * polygon->first.x - du * polygon->first.y) * inverse;
    const cairn_simd4 heights = polygon->middle.z + s * polygon->first.z + t * polygon->second.z;
    return (cairn_point_group){
        u, v,
        simd4_select(simd4_max(simd4_abs(s), simd4_abs(t)) <= 1, heights, simd4_splat(INFINITY))};
}

/* Gives the points of the incident face that are over the reference face and within
 * `max_separation`. */
static inline uint32_t clip_faces(const local_frame *own, const local_frame *other, face side,
                                  float border, float max_separation, cairn_point_group groups[3],
                                  uint32_t chosen[4])
{
    const incident polygon = find_incident(own, other, side);
    const cairn_point_group corners = corners_of(&polygon);
    const float half_u = own->half[side.u];
    const float half_v = own->half[side.v];
    const uint32_t inside = simd4_movemask((simd4_abs(corners.u) <= half_u + border) &
                                           (simd4_abs(corners.v) <= half_v + border));
    if (inside != 0xf) {
        clip_edges(corners, half_u + border, half_v + border, groups);
        groups[2] = covered_corners(&polygon, half_u, half_v);
        return cairn_reduce_groups(groups, 3, max_separation, chosen);
    }
    const uint32_t near = simd4_movemask(corners.separation <= max_separation);
    uint32_t count = 0;
    groups[0] = corners;
    for (uint32_t i = 0; i < 4; i++) {
        chosen[count] = i;
        count += near >> i & 1;
    }
    return count;
}

typedef struct box_pair {
    local_frame frames[2]; /* from a, and from b */
    cairn_simd_mat3 world_a;
    float bias;
} box_pair;

static inline face face_of(uint32_t axis, float toward)
{
    return (face){axis, next_axis(axis), next_axis(next_axis(axis)), copysignf(1, toward)};
}

/* One of a box's axes, in the world. */
static inline cairn_simd4 world_axis(const box_pair *pair, uint32_t owner, uint32_t axis)
{
    return owner == 0 ? pair->world_a.column[axis]
                      : simd_mat3_apply(&pair->world_a, pair->frames[0].axes.column[axis]);
}

/* `cosine` is the cosine between the face's normal and the manifold's. */
static void add_face_points(const box_pair *pair, uint32_t owner, face side, float cosine,
                            const cairn_contact_query *query, cairn_manifold *manifold)
{
    const local_frame *own = &pair->frames[owner];
    cairn_point_group groups[3];
    uint32_t chosen[4];
    manifold->point_count =
        clip_faces(own, &pair->frames[1 - owner], side, pair->bias,
                   cairn_contact_max_separation(query, manifold->normal), groups, chosen);
    const cairn_simd4 along_u = world_axis(pair, owner, side.u);
    const cairn_simd4 along_v = world_axis(pair, owner, side.v);
    const cairn_simd4 outward = world_axis(pair, owner, side.axis) * side.sign;
    /* On a's face, a point is lifted to b's surface and measured from b's origin. */
    const float of_a = owner == 0 ? 1 : 0;
    const cairn_simd4 middle =
        outward * own->half[side.axis] - simd_mat3_apply(&pair->world_a, own->center) * of_a;
    const cairn_simd4 lift = outward * of_a;
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        const cairn_point_group *group = &groups[chosen[i] / 4];
        const uint32_t lane = chosen[i] % 4;
        const float height = group->separation[lane];
        const cairn_simd4 offset =
            middle + along_u * group->u[lane] + along_v * group->v[lane] + lift * height;
        manifold->points[i] = (cairn_manifold_point){simd4_to_vec3(offset), height * cosine};
    }
}

/* The point of b's edge that is nearest to a's. `normals` is the normal as each box sees it. */
static cairn_vec3 edge_point(const box_pair *pair, uint32_t axis_a, uint32_t axis_b,
                             const cairn_simd4 normals[2])
{
    const local_frame *a = &pair->frames[0];
    const cairn_simd4 half_b = pair->frames[1].half;
    cairn_simd4 on_a = simd4_times_sign(a->half, normals[0]);
    cairn_simd4 on_b = simd4_times_sign(half_b, -normals[1]);
    on_a[axis_a] = 0;
    on_b[axis_b] = 0;
    const cairn_simd4 arm = simd_mat3_apply(&a->axes, on_b);
    const cairn_simd4 edge = a->axes.column[axis_b];
    const cairn_simd4 between = on_a - a->center - arm;
    cairn_simd4 across = edge;
    across[axis_a] = 0;
    const float along = simd4_dot(between, across)[0] / simd4_dot(across, across)[0];
    const cairn_simd4 point = arm + edge * cairn_clamp(along, -half_b[axis_b], half_b[axis_b]);
    return simd4_to_vec3(simd_mat3_apply(&pair->world_a, point));
}

static void collide_edges(const box_pair *pair, const cairn_simd4 separations[3], float separation,
                          const cairn_contact_query *query, cairn_manifold *manifold)
{
    const uint32_t best = (simd4_movemask(separations[0] == separation) & 7) |
                          (simd4_movemask(separations[1] == separation) & 7) << 4 |
                          simd4_movemask(separations[2] == separation) << 8;
    const uint32_t axis_a = (uint32_t)__builtin_ctz(best) % 4;
    const uint32_t axis_b = (uint32_t)__builtin_ctz(best) / 4;
    const local_frame *a = &pair->frames[0];
    cairn_simd4 unit = {0};
    unit[axis_a] = 1;
    cairn_simd4 normal = simd4_cross(unit, a->axes.column[axis_b]);
    normal = simd4_times_sign(normal / simd4_sqrt(simd4_dot(normal, normal)),
                              simd4_dot(normal, a->center));
    manifold->normal = simd4_to_vec3(simd_mat3_apply(&pair->world_a, normal));
    if (separation > query->margin) {
        return;
    }
    const cairn_simd4 normals[2] = {normal, simd_mat3_apply(&pair->frames[1].axes, normal)};
    const float cosines[2] = {simd4_max3(simd4_abs(normals[0]))[0],
                              simd4_max3(simd4_abs(normals[1]))[0]};
    const uint32_t owner = cosines[1] > cosines[0];
    if (cosines[owner] > SAT_FACE_COSINE) {
        const uint32_t axis = simd4_argmax3(simd4_abs(normals[owner]));
        const face side = face_of(axis, owner == 0 ? normal[axis] : -normals[1][axis]);
        add_face_points(pair, owner, side, cosines[owner], query, manifold);
        return;
    }
    manifold->points[0] =
        (cairn_manifold_point){edge_point(pair, axis_a, axis_b, normals), separation};
    manifold->point_count = 1;
}

static inline void set_frames(box_pair *pair, const cairn_piece *a, const cairn_piece *b,
                              const cairn_contact_query *query)
{
    cairn_box_frame frame;
    cairn_box_frame_set(&frame, a, b, query);
    local_frame *from_a = &pair->frames[0];
    local_frame *from_b = &pair->frames[1];
    pair->world_a = frame.axes;
    pair->bias = SAT_BIAS * b->shape->measures.inner_radius;
    from_a->axes = simd_mat3_from_quat(quat_mul(quat_inverse(a->pose.rotation), b->pose.rotation));
    from_a->center = frame.center;
    from_a->half = frame.half;
    from_b->axes = simd_mat3_transpose(&from_a->axes);
    from_b->center = -simd_mat3_apply(&from_b->axes, frame.center);
    from_b->half = simd4_from(b->shape->half);
    measure_faces(from_a, from_b->half);
    measure_faces(from_b, from_a->half);
}

float cairn_collide_boxes(const cairn_piece *a, const cairn_piece *b,
                          const cairn_contact_query *query, cairn_manifold *manifold)
{
    box_pair pair;
    set_frames(&pair, a, b, query);
    const local_frame *frames = pair.frames;
    const float face_separations[2] = {simd4_max3(frames[0].separations)[0],
                                       simd4_max3(frames[1].separations)[0]};
    const uint32_t owner = face_separations[1] > face_separations[0] + pair.bias;
    const uint32_t axis = simd4_argmax3(frames[owner].separations);
    const face side = face_of(axis, frames[owner].center[axis]);
    float separation = face_separations[owner];
    manifold->normal =
        simd4_to_vec3(world_axis(&pair, owner, axis) * (owner == 0 ? side.sign : -side.sign));
    manifold->point_count = 0;
    if (separation > query->margin) {
        return separation;
    }
    const cairn_simd4 separations[3] = {edge_separations(frames, frames[1].half, 0),
                                        edge_separations(frames, frames[1].half, 1),
                                        edge_separations(frames, frames[1].half, 2)};
    const float edge_separation =
        simd4_max3(simd4_max(separations[0], simd4_max(separations[1], separations[2])))[0];
    if (edge_separation > separation + 2 * pair.bias) {
        separation = edge_separation;
        collide_edges(&pair, separations, separation, query, manifold);
    } else {
        add_face_points(&pair, owner, side, 1, query, manifold);
    }
    /* Boxes whose closest features are two vertices leave nothing to clip, and need GJK. */
    const bool missed = manifold->point_count == 0 && separation <= query->margin;
    return missed ? cairn_collide_convex(a, b, query, manifold) : separation;
}
