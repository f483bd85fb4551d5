#include "server/physics/bodies/inertia.h"

#include "common/math/rotation_vector.h"
#include "server/physics/tuning.h"

enum {
    MIDPOINT_ROUNDS = 3,
    MAX_PIECES = 64
};

float cairn_mass_of(const cairn_body_properties *properties)
{
    return properties->mass != 0
               ? properties->mass
               : properties->density * cairn_shape_measure(properties->shape)->volume;
}

bool cairn_is_isotropic(const cairn_mat3 *inertia)
{
    const float anisotropy = fabsf(inertia->y.y - inertia->x.x) +
                             fabsf(inertia->z.z - inertia->x.x) + fabsf(inertia->x.y) +
                             fabsf(inertia->x.z) + fabsf(inertia->y.z);
    return anisotropy <= CAIRN_ISOTROPY_TOLERANCE * inertia->x.x;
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

void cairn_spin_freely(const cairn_mat3 *inertia, cairn_quat *rotation, cairn_vec3 *spin,
                       float seconds)
{
    const cairn_vec3 none = {0, 0, 0};
    const cairn_vec3 own_spin = quat_unrotate(*rotation, *spin);
    const cairn_vec3 momentum = quat_rotate(*rotation, mat3_apply(*inertia, own_spin));
    const cairn_vec3 next = integrate_free_rotation(inertia, rotation, own_spin, seconds);
    /* The rotation's small error shows as a change in the direction of L, which is rotated back. */
    const cairn_vec3 swung = quat_rotate(*rotation, mat3_apply(*inertia, next));
    *rotation = quat_integrate(
        *rotation, vec3_cross(vec3_normalize_or(swung, none), vec3_normalize_or(momentum, none)));
    *spin = quat_rotate(*rotation, next);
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
