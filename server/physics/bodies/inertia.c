#include "server/physics/bodies/inertia.h"

#include "common/math/rotation_vector.h"
#include "server/physics/bodies/free_rotation.h"
#include "server/physics/tuning.h"

enum {
    MIDPOINT_ROUNDS = 3,
    MAX_PIECES = 64,
    JACOBI_ROTATIONS = 15
};

float cairn_mass_of(const cairn_body_properties *properties)
{
    return properties->mass != 0
               ? properties->mass
               : properties->density * cairn_shape_measure(properties->shape)->volume;
}

cairn_shape_measures cairn_measures_of(const cairn_body_properties *properties)
{
    const cairn_mass_distribution *given = &properties->distribution;
    cairn_shape_measures measures = *cairn_shape_measure(properties->shape);
    if (given->has_center) {
        measures.sweep_radius += vec3_length(vec3_sub(given->center, measures.center));
        measures.center = given->center;
    }
    if (given->has_inertia && properties->type == CAIRN_BODY_DYNAMIC) {
        const cairn_vec3 moments = vec3_scale(given->inertia, 1 / cairn_mass_of(properties));
        measures.inertia = mat3_turn_tensor(
            mat3_diagonal(moments), mat3_from_quat(quat_normalize(given->inertia_rotation)));
    }
    return measures;
}

bool cairn_is_isotropic(const cairn_mat3 *inertia)
{
    const float anisotropy = fabsf(inertia->y.y - inertia->x.x) +
                             fabsf(inertia->z.z - inertia->x.x) + fabsf(inertia->x.y) +
                             fabsf(inertia->x.z) + fabsf(inertia->y.z);
    return anisotropy <= CAIRN_ISOTROPY_TOLERANCE * inertia->x.x;
}

/* Jacobi's eigenvalue method: each rotation about one axis cancels the product of the other two,
 * by the angle whose tangent t solves t² + 2 t (Iqq - Ipp) / (2 Ipq) = 1. */
cairn_principal_inertia cairn_principal_inertia_of(const cairn_mat3 *inertia)
{
    cairn_quat axes = CAIRN_QUAT_IDENTITY;
    cairn_mat3 m = *inertia;
    for (int i = 0; i < JACOBI_ROTATIONS; i++) {
        const float moments[] = {m.x.x, m.y.y, m.z.z};
        const float products[] = {m.y.z, m.x.z, m.x.y};
        int axis = fabsf(products[1]) > fabsf(products[0]) ? 1 : 0;
        axis = fabsf(products[2]) > fabsf(products[axis]) ? 2 : axis;
        if (fabsf(products[axis]) <= 1e-7f * (m.x.x + m.y.y + m.z.z)) {
            break;
        }
        const float ratio =
            (moments[(axis + 1) % 3] - moments[(axis + 2) % 3]) / (2 * products[axis]);
        const float tangent =
            (ratio < 0 ? -1.0f : 1.0f) / (fabsf(ratio) + sqrtf(ratio * ratio + 1));
        float turn[3] = {0};
        turn[axis] = tangent / (1 + sqrtf(1 + tangent * tangent));
        axes = quat_normalize(quat_mul(axes, (cairn_quat){turn[0], turn[1], turn[2], 1}));
        m = mat3_turn_tensor(*inertia, mat3_from_quat(quat_inverse(axes)));
    }
    const float least = 1e-8f * (m.x.x + m.y.y + m.z.z);
    return (cairn_principal_inertia){
        vec3_max((cairn_vec3){m.x.x, m.y.y, m.z.z}, (cairn_vec3){least, least, least}), axes};
}

static cairn_mat3 mask_tensor(cairn_mat3 tensor, cairn_vec3 mask)
{
    return (cairn_mat3){vec3_scale(vec3_mul(tensor.x, mask), mask.x),
                        vec3_scale(vec3_mul(tensor.y, mask), mask.y),
                        vec3_scale(vec3_mul(tensor.z, mask), mask.z)};
}

/* A lock supplies whatever torque it must, so only the free axes' block is inverted. */
static cairn_mat3 invert_free_axes(cairn_mat3 inertia, cairn_vec3 free_axes)
{
    const cairn_vec3 locked = vec3_sub((cairn_vec3){1, 1, 1}, free_axes);
    const cairn_mat3 filled = mat3_add(mask_tensor(inertia, free_axes), mat3_diagonal(locked));
    return mask_tensor(mat3_inverse(filled), free_axes);
}

cairn_mat3 cairn_body_inverse_inertia(const cairn_body *body, cairn_quat rotation)
{
    const cairn_mat3 *inertia = &body->measures->inertia;
    const cairn_vec3 free_axes = cairn_free_axes(body->properties.locks).angular;
    if (body->isotropic) {
        return mat3_diagonal(vec3_scale(free_axes, body->inverse_mass / inertia->x.x));
    }
    /* Inverting before turning keeps a thin rod's small moment from drowning in rounding. */
    const cairn_mat3 turn = mat3_from_quat(rotation);
    const cairn_mat3 inverse = cairn_body_precesses(body)
                                   ? mat3_turn_tensor(mat3_inverse(*inertia), turn)
                                   : invert_free_axes(mat3_turn_tensor(*inertia, turn), free_axes);
    return mat3_scale(inverse, body->inverse_mass);
}

/* Euler's equations in the body's frame, I ω' = I ω × ω, by the implicit midpoint rule:
 *   ω₁ = ω₀ + t I⁻¹ (I ω × ω), with ω = (ω₀ + ω₁) / 2
 * It conserves quadratic invariants, so the energy and |L| (Hairer, Lubich and Wanner, "Geometric
 * Numerical Integration"). The energy error that fixed-point iteration leaves is scaled away. */
static cairn_vec3 advance_spin(const cairn_mat3 *inertia, const cairn_mat3 *inverse,
                               cairn_vec3 spin, float seconds)
{
    cairn_vec3 next = spin;
    for (int round = 0; round < MIDPOINT_ROUNDS; round++) {
        const cairn_vec3 middle = vec3_lerp(spin, next, 0.5f);
        const cairn_vec3 torque = vec3_cross(mat3_apply(*inertia, middle), middle);
        next = vec3_add_scaled(spin, mat3_apply(*inverse, torque), seconds);
    }
    const float before = vec3_dot(spin, mat3_apply(*inertia, spin));
    const float after = vec3_dot(next, mat3_apply(*inertia, next));
    return after > 0 ? vec3_scale(next, sqrtf(before / after)) : spin;
}

static int count_pieces(cairn_vec3 spin, float seconds)
{
    return 1 + (int)cairn_min(vec3_length(spin) * seconds / CAIRN_MAX_MIDPOINT_TURN, MAX_PIECES);
}

/* Advances a spin in the body's frame, and the rotation with it. */
static cairn_vec3 integrate_free_rotation(const cairn_mat3 *inertia, cairn_quat *rotation,
                                          cairn_vec3 spin, float seconds)
{
    const cairn_mat3 inverse = mat3_inverse(*inertia);
    const int pieces = count_pieces(spin, seconds);
    const float piece = seconds / (float)pieces;
    for (int i = 0; i < pieces; i++) {
        const cairn_vec3 next = advance_spin(inertia, &inverse, spin, piece);
        *rotation = quat_mul(
            *rotation, quat_from_rotation_vector(vec3_scale(vec3_add(spin, next), piece / 2)));
        spin = next;
    }
    return spin;
}

cairn_vec3 cairn_gyroscopic_acceleration(const cairn_mat3 *inertia, cairn_quat rotation,
                                         cairn_vec3 spin, float seconds)
{
    const cairn_vec3 own_spin = quat_unrotate(rotation, spin);
    cairn_quat turn = CAIRN_QUAT_IDENTITY;
    const cairn_vec3 next = integrate_free_rotation(inertia, &turn, own_spin, seconds);
    const cairn_vec3 change = vec3_sub(quat_rotate(quat_normalize(turn), next), own_spin);
    return vec3_scale(quat_rotate(rotation, change), 1 / seconds);
}

void cairn_spin_freely(const cairn_principal_inertia *inertia, cairn_quat *rotation,
                       cairn_vec3 *spin, float seconds)
{
    const rigid_inertia moments = rigid_inertia_of(lanes3_all(inertia->moments));
    const cairn_quat start = quat_mul(*rotation, inertia->axes);
    const int pieces = count_pieces(*spin, seconds);
    lanes3 own_spin = lanes3_all(quat_unrotate(start, *spin));
    cairn_quat end = start;
    for (int i = 0; i < pieces; i++) {
        const lanes half_time = half_time_of_turn(own_spin, seconds / (float)pieces);
        const lanes3 middle = rotate_freely(&moments, &own_spin, half_time);
        const cairn_vec3 gibbs = lanes3_at(lanes3_scale(middle, half_time), 0);
        end = quat_normalize(quat_mul(end, (cairn_quat){gibbs.x, gibbs.y, gibbs.z, 1}));
    }
    *spin = quat_rotate(end, lanes3_at(own_spin, 0));
    *rotation = quat_normalize(quat_mul(end, quat_inverse(inertia->axes)));
}

cairn_vec3 cairn_spin_after_turn(const cairn_mat3 *inertia, cairn_quat from, cairn_quat to,
                                 cairn_vec3 spin)
{
    const cairn_vec3 momentum = quat_rotate(from, mat3_apply(*inertia, quat_unrotate(from, spin)));
    const cairn_vec3 next =
        quat_rotate(to, mat3_apply(mat3_inverse(*inertia), quat_unrotate(to, momentum)));
    const float before = vec3_dot(momentum, spin);
    const float after = vec3_dot(momentum, next);
    return after > before && before > 0 ? vec3_scale(next, sqrtf(before / after)) : next;
}
