#include "server/world/formats/gltf/affine.h"

/* Smaller terms are what rounding leaves of a zero. Without them, the copies of a mesh come out
 * alike, and share one shape. */
static const double ROUNDING = 1e-11;

cairn_affine cairn_affine_from_matrix(const double *numbers)
{
    const double *m = numbers;
    return (cairn_affine){{{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}},
                          {m[12], m[13], m[14]}};
}

cairn_affine cairn_affine_compose(cairn_dvec3 translation, const double *rotation,
                                  cairn_dvec3 scale)
{
    const cairn_dvec3 u = {rotation[0], rotation[1], rotation[2]};
    const double w = rotation[3];
    const double factor = 2 / (dvec3_length_squared(u) + w * w);
    const double scales[] = {scale.x, scale.y, scale.z};
    cairn_affine made = CAIRN_AFFINE_IDENTITY;
    for (int i = 0; i < 3; i++) {
        /* v' = v + 2 u × (u × v + w v) / |q|² */
        const cairn_dvec3 v = made.axes[i];
        const cairn_dvec3 turn = dvec3_cross(u, dvec3_add_scaled(dvec3_cross(u, v), v, w));
        made.axes[i] = dvec3_scale(dvec3_add_scaled(v, turn, factor), scales[i]);
    }
    made.origin = translation;
    return made;
}

cairn_dvec3 cairn_affine_vector(const cairn_affine *affine, cairn_dvec3 vector)
{
    const cairn_dvec3 *axes = affine->axes;
    return dvec3_add_scaled(dvec3_add_scaled(dvec3_scale(axes[0], vector.x), axes[1], vector.y),
                            axes[2], vector.z);
}

cairn_dvec3 cairn_affine_point(const cairn_affine *affine, cairn_dvec3 point)
{
    return dvec3_add(cairn_affine_vector(affine, point), affine->origin);
}

cairn_affine cairn_affine_mul(const cairn_affine *outer, const cairn_affine *inner)
{
    return (cairn_affine){{cairn_affine_vector(outer, inner->axes[0]),
                           cairn_affine_vector(outer, inner->axes[1]),
                           cairn_affine_vector(outer, inner->axes[2])},
                          cairn_affine_point(outer, inner->origin)};
}

bool cairn_affine_mirrors(const cairn_affine *affine)
{
    return dvec3_dot(dvec3_cross(affine->axes[0], affine->axes[1]), affine->axes[2]) < 0;
}

bool cairn_affine_is_collapsed(const cairn_affine *affine)
{
    return dvec3_length_squared(affine->axes[0]) + dvec3_length_squared(affine->axes[1]) +
               dvec3_length_squared(affine->axes[2]) ==
           0;
}

/* Gram-Schmidt. Of a mirrored set of axes it reverses the one that leaves the least turn. */
cairn_affine cairn_affine_rigid(const cairn_affine *affine)
{
    const cairn_dvec3 *given = affine->axes;
    const cairn_dvec3 x = dvec3_normalize_or(
        given[0], dvec3_normalize_or(dvec3_cross(given[1], given[2]), (cairn_dvec3){1, 0, 0}));
    const cairn_dvec3 y =
        dvec3_normalize_or(dvec3_reject(given[1], x),
                           dvec3_normalize_or(dvec3_cross(given[2], x), dvec3_perpendicular(x)));
    cairn_affine rigid = {{x, y, dvec3_cross(x, y)}, affine->origin};
    if (cairn_affine_mirrors(affine)) {
        rigid.axes[2] = dvec3_negate(rigid.axes[2]);
        const double z = rigid.axes[2].z;
        const int reversed = x.x <= y.y && x.x <= z ? 0 : y.y <= z ? 1 : 2;
        rigid.axes[reversed] = dvec3_negate(rigid.axes[reversed]);
    }
    return rigid;
}

static cairn_dvec3 along_axes(cairn_dvec3 vector, const cairn_affine *frame)
{
    double parts[3];
    for (int i = 0; i < 3; i++) {
        parts[i] = dvec3_dot(vector, frame->axes[i]);
        parts[i] = fabs(parts[i]) < ROUNDING ? 0 : parts[i];
    }
    return (cairn_dvec3){parts[0], parts[1], parts[2]};
}

cairn_affine cairn_affine_relative_to(const cairn_affine *affine, const cairn_affine *frame)
{
    return (cairn_affine){{along_axes(affine->axes[0], frame), along_axes(affine->axes[1], frame),
                           along_axes(affine->axes[2], frame)},
                          along_axes(dvec3_sub(affine->origin, frame->origin), frame)};
}

/* Each row is the quaternion times four times one of its own parts. The largest is the most exact.
 */
cairn_quat cairn_affine_rotation(const cairn_affine *rigid)
{
    const cairn_dvec3 x = rigid->axes[0];
    const cairn_dvec3 y = rigid->axes[1];
    const cairn_dvec3 z = rigid->axes[2];
    const double rows[4][4] = {{1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y},
                               {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
                               {x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x},
                               {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z}};
    int best = 3;
    for (int i = 0; i < 3; i++) {
        best = rows[i][i] > rows[best][best] ? i : best;
    }
    const double *q = rows[best];
    const double scale = (q[3] < 0 ? -0.5 : 0.5) / sqrt(q[best]);
    return (cairn_quat){(float)(q[0] * scale), (float)(q[1] * scale), (float)(q[2] * scale),
                        (float)(q[3] * scale)};
}
