/* A manifold's effective masses, (J M⁻¹ Jᵀ)⁻¹, found as the response to unit impulses. */
#pragma once

#include "server/physics/solver/contacts/passes.h"

typedef struct rows {
    const float *of[CAIRN_LANES];
} rows;

CAIRN_INLINE void load_mass(batch_side *side, side_mass *mass, const rows *masses)
{
    const lanes4 linear = lanes_gather(masses->of, FLOAT_OFFSET(cairn_solver_mass, linear));
    const lanes4 diagonal = lanes_gather(masses->of, FLOAT_OFFSET(cairn_solver_mass, diagonal));
    const lanes4 products = lanes_gather(masses->of, FLOAT_OFFSET(cairn_solver_mass, products));
    side->inverse_mass = lanes3_of(linear);
    side->inverse_inertia =
        (lanes_symmetric){diagonal.x, diagonal.y, diagonal.z, products.x, products.y, products.z};
    *mass = (side_mass){linear.w, diagonal.w};
}

CAIRN_INLINE void load_masses(batch_job job)
{
    rows a;
    rows b;
    CAIRN_UNROLL
    for (int lane = 0; lane < CAIRN_LANES; lane++) {
        a.of[lane] = (const float *)&job.context->masses[job.refs[lane].a];
        b.of[lane] = (const float *)&job.context->masses[job.refs[lane].b];
    }
    load_mass(&job.batch->a, &job.batch->extras->a, &a);
    load_mass(&job.batch->b, &job.batch->extras->b, &b);
}

/* I_a⁻¹ + I_b⁻¹ in the tangent plane. */
typedef struct angular_response {
    lanes xx, xy, yy;
} angular_response;

/* The change in velocities from a unit impulse along `direction`, at the centre of friction. */
CAIRN_INLINE pair_motion response_to_force(const batch *self, lanes3 direction)
{
    pair_motion motion = {0};
    apply_impulse(self, &motion, direction, NULL);
    return motion;
}

/* (I_a⁻¹ + I_b⁻¹) axis: the change in relative angular velocity from a unit angular impulse. */
CAIRN_INLINE lanes3 response_to_torque(const batch *self, lanes3 axis)
{
    return lanes3_add(lanes_symmetric_apply(&self->a.inverse_inertia, axis),
                      lanes_symmetric_apply(&self->b.inverse_inertia, axis));
}

CAIRN_INLINE angular_response angular_response_of(const batch *self)
{
    const planar first = to_plane(self, response_to_torque(self, self->tangent));
    return (angular_response){
        first.x, first.y, lanes3_dot(response_to_torque(self, self->bitangent), self->bitangent)};
}

/* Fills K[i][j] = 1/m_a + 1/m_b + Σ (r_i × n) · I⁻¹ (r_j × n), summed over both bodies. Returns the
 * effective mass along the normal at the centre of friction. */
CAIRN_INLINE lanes compute_normal_mass(batch *self, int points)
{
    const lanes least = CAIRN_MIN_INVERSE_MASS_FRACTION * (self->extras->a.unlocked_inverse_mass +
                                                           self->extras->b.unlocked_inverse_mass);
    const pair_motion pushed = response_to_force(self, self->normal);
    const lanes central = lanes3_dot(relative_linear(self, &pushed), self->normal);
    const lanes mass = lanes_reciprocal(lanes_max(central, least));
    if (points == 1) {
        self->rows[0] = mass;
        return mass;
    }
    const angular_response k = angular_response_of(self);
    const planar coupling = to_plane(self, relative_angular(&pushed));
    FOR_POINTS (i, 0, points) {
        const planar lever = {ROW(self, ACROSS, points)[i], -ROW(self, ALONG, points)[i]};
        const lanes lift = central + (coupling.x * lever.x + coupling.y * lever.y);
        const planar tilt = {coupling.x + (k.xx * lever.x + k.xy * lever.y),
                             coupling.y + (k.xy * lever.x + k.yy * lever.y)};
        FOR_POINTS (j, 0, i + 1) {
            const lanes entry = lift + (ROW(self, ACROSS, points)[j] * tilt.x -
                                        ROW(self, ALONG, points)[j] * tilt.y);
            self->rows[block_index(i, j)] =
                i == j ? lanes_max(entry * (1 + CAIRN_BLOCK_REGULARISATION), least) : entry;
        }
    }
    return mass;
}
