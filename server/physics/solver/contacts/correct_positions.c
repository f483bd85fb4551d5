/* Position correction by split impulses: solves J Δx ≥ -β (gap + slop) for the displacements Δx
 * with the block solver, where β is Baumgarte's factor. Velocities are untouched, so it adds no
 * kinetic energy. It is the last pass to need the masses, and leaves them changed. */
#include "server/physics/solver/contacts/effective_mass.h"
#include "server/physics/solver/contacts/passes.h"

/* Makes a body as heavy as all that it supports, or a light one under a load would stay crushed. */
CAIRN_INLINE void scale_mass(batch_side *side, side_mass *mass)
{
    const lanes_symmetric *m = &side->inverse_inertia;
    const lanes mass_scale = mass->mass_scale;
    mass->unlocked_inverse_mass *= mass_scale;
    side->inverse_mass = lanes3_scale(side->inverse_mass, mass_scale);
    side->inverse_inertia =
        (lanes_symmetric){m->xx * mass_scale, m->yy * mass_scale, m->zz * mass_scale,
                          m->xy * mass_scale, m->xz * mass_scale, m->yz * mass_scale};
}

CAIRN_INLINE void correct_batch(batch_job job, int points)
{
    batch *self = job.batch;
    pair_motion displacement = gather_motion(job.context, job.refs, DISPLACEMENTS);
    const per_point opened = opening(self, &displacement, points);
    const lanes deepest = lanes_all(-CAIRN_MAX_DEPENETRATION_SPEED * job.context->physics->dt);
    per_point bias = {0};
    lanes_mask overlaps = {0};
    FOR_POINTS (i, 0, points) {
        const lanes gap = ROW(self, GAPS, points)[i] + opened.at[i] + self->extras->slop;
        const lanes target = lanes_max(gap, lanes_max(gap * CAIRN_BAUMGARTE, deepest));
        bias.at[i] = target - opened.at[i];
        overlaps |= gap < 0;
    }
    if (lanes_any(overlaps)) {
        per_point accumulated = {0};
        scale_mass(&self->a, &self->extras->a);
        scale_mass(&self->b, &self->extras->b);
        compute_normal_mass(self, points);
        solve_points(self, &displacement, bias.at, accumulated.at, points);
        scatter_motion(job.context, job.refs, DISPLACEMENTS, &displacement);
    }
}

CAIRN_DEFINE_PASS(cairn_contacts_correct_positions, correct_batch)
