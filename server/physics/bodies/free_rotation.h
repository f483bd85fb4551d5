/* A torque-free rotation in each SIMD lane. Euler's equations in the principal frame are
 *   ω' = f(ω) = (e₁ ω₂ ω₃, e₂ ω₃ ω₁, e₃ ω₁ ω₂),  with e₁ = (I₂ - I₃) / I₁ and so on.
 * The implicit midpoint rule, ωm = ω + τ f(ωm), followed by a turn whose Gibbs vector is τ ωm,
 * conserves both the energy and the angular momentum in the world (Lewis and Simo, "Conserving
 * algorithms for the dynamics of Hamiltonian systems on Lie groups", 1994). */
#pragma once

#include "server/physics/support/lanes_rotation.h"

typedef struct rigid_inertia {
    lanes3 moments;
    lanes3 coefficients; /* e */
} rigid_inertia;

CAIRN_INLINE rigid_inertia rigid_inertia_of(lanes3 m)
{
    return (rigid_inertia){m, {(m.y - m.z) / m.x, (m.z - m.x) / m.y, (m.x - m.y) / m.z}};
}

CAIRN_INLINE lanes3 gyroscopic_acceleration(const rigid_inertia *inertia, lanes3 spin)
{
    return lanes3_mul(inertia->coefficients,
                      (lanes3){spin.y * spin.z, spin.z * spin.x, spin.x * spin.y});
}

/* τ: half of `seconds`, stretched so that the turn is by |ω| × `seconds`. */
CAIRN_INLINE lanes half_time_of_turn(lanes3 spin, float seconds)
{
    const float half = seconds / 2;
    return half * lanes_tan_ratio(lanes3_dot(spin, spin) * (half * half));
}

/* Advances `spin`, and gives ωm. That takes two steps of Newton's method with one Jacobian, of
 * which the first is exact for a body with two equal moments. Any error in energy is scaled away.
 */
CAIRN_INLINE lanes3 rotate_freely(const rigid_inertia *inertia, lanes3 *spin, lanes half_time)
{
    const lanes3 w = *spin;
    const lanes3 e = lanes3_scale(inertia->coefficients, -half_time);
    const lanes one = lanes_all(1);
    const lanes3 x = {one, e.x * w.z, e.x * w.y};
    const lanes3 y = {e.y * w.z, one, e.y * w.x};
    const lanes3 z = {e.z * w.y, e.z * w.x, one};
    const lanes_basis adjugate = {{lanes3_cross(y, z), lanes3_cross(z, x), lanes3_cross(x, y)}};
    const lanes scale = 1 / lanes_max(lanes3_dot(x, adjugate.axes[0]), lanes_all(0.5f));
    lanes3 change = {0};
    for (int i = 0; i < 2; i++) {
        const lanes3 wanted = gyroscopic_acceleration(inertia, lanes3_add(w, change));
        const lanes3 residual = lanes3_sub(lanes3_scale(wanted, half_time), change);
        change = lanes3_add_scaled(change, lanes_basis_apply(&adjugate, residual), scale);
    }
    const lanes3 middle = lanes3_add(w, change);
    const lanes3 next = lanes3_add(middle, change);
    const lanes before = lanes3_dot(w, lanes3_mul(inertia->moments, w));
    const lanes after = lanes3_dot(next, lanes3_mul(inertia->moments, next));
    *spin = lanes3_scale(next, lanes_select(after > 1e-30f, lanes_sqrt(before / after), one));
    return middle;
}
