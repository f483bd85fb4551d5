#include "server/physics/bodies/inertia.h"

#include "server/physics/tuning.h"

enum {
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
