#include "common/geometry/shapes/mass_properties.h"

#include "common/geometry/math/dvec3.h"

/* The volume integrals of 1, p and p pᵀ. */
typedef struct moments {
    double volume;
    cairn_dvec3 first;
    cairn_dmat3 second;
} moments;

static cairn_mat3 axial_inertia(double across, double along)
{
    return mat3_diagonal((cairn_vec3){(float)across, (float)along, (float)across});
}

/* A cylinder and two hemispheres, moved to the centre by the parallel axis theorem. */
cairn_shape_measures cairn_measure_capsule(float radius, float half_length)
{
    const double r = radius;
    const double h = half_length;
    const double cylinder = 2 * CAIRN_PI * r * r * h;
    const double sphere = 4 * CAIRN_PI * r * r * r / 3;
    const double along = (cylinder / 2 + sphere * 0.4) * r * r;
    const double across =
        cylinder * (r * r / 4 + h * h / 3) + sphere * (0.4 * r * r + h * h + 0.75 * h * r);
    return (cairn_shape_measures){
        .volume = (float)(cylinder + sphere),
        .inertia = axial_inertia(across / (cylinder + sphere), along / (cylinder + sphere)),
        .outer_radius = radius + half_length,
        .sweep_radius = half_length,
        .inner_radius = radius,
        .rolling_radius = radius};
}

cairn_shape_measures cairn_measure_box(cairn_vec3 half)
{
    const cairn_vec3 third = vec3_scale(vec3_mul(half, half), 1.0f / 3);
    return (cairn_shape_measures){.volume = 8 * half.x * half.y * half.z,
                                  .inertia = mat3_diagonal((cairn_vec3){
                                      third.y + third.z, third.x + third.z, third.x + third.y}),
                                  .outer_radius = vec3_length(half),
                                  .sweep_radius = vec3_length(half),
                                  .inner_radius = cairn_min(half.x, cairn_min(half.y, half.z))};
}

cairn_shape_measures cairn_measure_cylinder(float radius, float half_length)
{
    const double r = radius;
    const double h = half_length;
    return (cairn_shape_measures){.volume = (float)(2 * CAIRN_PI * r * r * h),
                                  .inertia = axial_inertia(r * r / 4 + h * h / 3, r * r / 2),
                                  .outer_radius = (float)sqrt(r * r + h * h),
                                  .sweep_radius = cairn_max(radius, half_length),
                                  .inner_radius = cairn_min(radius, half_length),
                                  .rolling_radius = radius};
}

/* Adds weight × u vᵀ. */
static void add_outer(cairn_dmat3 *sum, cairn_dvec3 u, cairn_dvec3 v, double weight)
{
    sum->x = dvec3_add_scaled(sum->x, u, v.x * weight);
    sum->y = dvec3_add_scaled(sum->y, u, v.y * weight);
    sum->z = dvec3_add_scaled(sum->z, u, v.z * weight);
}

/* From moments about `origin`: the centre is c = ∫p / V, the covariance is C = ∫p pᵀ / V - c cᵀ,
 * and the inertia per unit mass is tr(C) I - C. */
static cairn_shape_measures measure_moments(moments sum, cairn_dvec3 origin)
{
    const cairn_dvec3 center = dvec3_scale(sum.first, 1 / sum.volume);
    add_outer(&sum.second, center, center, -sum.volume);
    const cairn_dvec3 x = dvec3_scale(sum.second.x, 1 / sum.volume);
    const cairn_dvec3 y = dvec3_scale(sum.second.y, 1 / sum.volume);
    const cairn_dvec3 z = dvec3_scale(sum.second.z, 1 / sum.volume);
    return (cairn_shape_measures){.volume = (float)sum.volume,
                                  .center = dvec3_round(dvec3_add(origin, center)),
                                  .inertia = {dvec3_round((cairn_dvec3){y.y + z.z, -x.y, -x.z}),
                                              dvec3_round((cairn_dvec3){-x.y, x.x + z.z, -y.z}),
                                              dvec3_round((cairn_dvec3){-x.z, -y.z, x.x + y.y})}};
}

/* For the tetrahedron (0, a, b, c), with s = a + b + c: V = a·(b × c) / 6, ∫p = V s / 4 and ∫p pᵀ =
 * V (a aᵀ + b bᵀ + c cᵀ + s sᵀ) / 20 (Blow and Binstock, "How to find the inertia tensor (or other
 * mass properties) of a 3D solid body represented by a triangle mesh", 2004). */
static void add_tetrahedron(moments *sum, cairn_dvec3 a, cairn_dvec3 b, cairn_dvec3 c)
{
    const double volume = dvec3_dot(a, dvec3_cross(b, c)) / 6;
    const cairn_dvec3 total = dvec3_add(dvec3_add(a, b), c);
    sum->volume += volume;
    sum->first = dvec3_add_scaled(sum->first, total, volume / 4);
    add_outer(&sum->second, a, a, volume / 20);
    add_outer(&sum->second, b, b, volume / 20);
    add_outer(&sum->second, c, c, volume / 20);
    add_outer(&sum->second, total, total, volume / 20);
}

cairn_shape_measures cairn_measure_hull(const cairn_hull *hull)
{
    const cairn_dvec3 origin = dvec3_from(hull->points[0]);
    moments sum = {0};
    for (uint32_t i = 0; i < hull->triangle_count; i++) {
        const cairn_triangle triangle = hull->triangles[i];
        add_tetrahedron(&sum, dvec3_sub(dvec3_from(hull->points[triangle.a]), origin),
                        dvec3_sub(dvec3_from(hull->points[triangle.b]), origin),
                        dvec3_sub(dvec3_from(hull->points[triangle.c]), origin));
    }
    cairn_shape_measures measures = measure_moments(sum, origin);
    for (uint32_t i = 0; i < hull->point_count; i++) {
        const float distance = vec3_length(vec3_sub(hull->points[i], measures.center));
        measures.outer_radius = cairn_max(measures.outer_radius, distance);
    }
    measures.sweep_radius = measures.inner_radius = measures.outer_radius;
    for (uint32_t i = 0; i < hull->face_count; i++) {
        const float depth =
            hull->faces[i].offset - vec3_dot(hull->faces[i].normal, measures.center);
        measures.inner_radius = cairn_clamp(depth, 0, measures.inner_radius);
    }
    return measures;
}

static void add_part(moments *sum, const cairn_compound_part *part)
{
    const cairn_shape_measures *own = &part->shape->measures;
    const cairn_dmat3 axes = dmat3_from_quat(part->placement.rotation);
    const cairn_dvec3 center =
        position_add(dmat3_apply(&axes, dvec3_from(own->center)), part->placement.position);
    const double volume = own->volume;
    sum->volume += volume;
    sum->first = dvec3_add_scaled(sum->first, center, volume);
    add_outer(&sum->second, center, center, volume);

    /* The second moment about its own centre is half the inertia's trace, less the inertia. */
    const double half_trace = ((double)own->inertia.x.x + own->inertia.y.y + own->inertia.z.z) / 2;
    sum->second.x.x += half_trace * volume;
    sum->second.y.y += half_trace * volume;
    sum->second.z.z += half_trace * volume;
    add_outer(&sum->second, dmat3_apply(&axes, dvec3_from(own->inertia.x)), axes.x, -volume);
    add_outer(&sum->second, dmat3_apply(&axes, dvec3_from(own->inertia.y)), axes.y, -volume);
    add_outer(&sum->second, dmat3_apply(&axes, dvec3_from(own->inertia.z)), axes.z, -volume);
}

cairn_shape_measures cairn_measure_parts(const cairn_compound_part *parts, uint32_t count)
{
    moments sum = {0};
    for (uint32_t i = 0; i < count; i++) {
        add_part(&sum, &parts[i]);
    }
    cairn_shape_measures all = measure_moments(sum, (cairn_dvec3){0});
    for (uint32_t i = 0; i < count; i++) {
        const cairn_shape_measures *own = &parts[i].shape->measures;
        const float distance =
            vec3_length(vec3_sub(transform_point(parts[i].placement, own->center), all.center));
        all.outer_radius = cairn_max(all.outer_radius, distance + own->outer_radius);
        all.sweep_radius = cairn_max(all.sweep_radius, distance + own->sweep_radius);
        all.inner_radius = cairn_max(all.inner_radius, own->inner_radius - distance);
        all.rolling_radius = cairn_max(all.rolling_radius, own->rolling_radius);
    }
    return all;
}
