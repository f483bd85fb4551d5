/* Position correction by split impulses: solves J Δx ≥ -β (gap + slop) for the displacements Δx
 * with the block solver, where β is Baumgarte's factor. Velocities are untouched, so it adds no
 * kinetic energy. It leaves the batch's masses changed. */
#include "server/physics/solver/contacts/effective_mass.h"
#include "server/physics/solver/contacts/passes.h"

/* Makes a body as heavy as all that it supports, or a light one under a load would stay crushed. */
CAIRN_INLINE void scale_mass(batch_side *side, const side_mass *mass)
{
    const lanes_symmetric *m = &side->inverse_inertia;
    const lanes mass_scale = mass->mass_scale;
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

CAIRN_INLINE lanes_mask is_static(const cairn_constraint_ref *refs)
{
    lanes_mask found = {0};
    for (int lane = 0; lane < CAIRN_LANES; lane++) {
        found[lane] =
            -((refs[lane].a == CAIRN_SOLVER_GROUND) != (refs[lane].b == CAIRN_SOLVER_GROUND));
    }
    return found;
}

/* A static body has the last word. Whatever else has pushed or pulled, a body ends the step within
 * a few slops of its surface, or, if it began deeper, no deeper. Only the first iteration
 * lifts it out, so that one static body cannot push it into another. */
CAIRN_INLINE void keep_out_of_static(batch_job job, int points)
{
    const lanes_mask counts = is_static(job.refs);
    if (!lanes_any(counts)) {
        return;
    }
    batch *self = job.batch;
    pair_motion displacement = gather_motion(job.context, job.refs, DISPLACEMENTS);
    const per_point opened = opening(self, &displacement, points);
    const lanes farthest = lanes_all(
        job.context->lifting ? CAIRN_MAX_DEPENETRATION_SPEED * job.context->physics->dt : 0);
    per_point bias = {0};
    lanes_mask too_deep = {0};
    FOR_POINTS (i, 0, points) {
        const lanes room = ROW(self, GAPS, points)[i] + CAIRN_STATIC_DEPTH * self->extras->slop;
        bias.at[i] = lanes_max(room, lanes_max(room * CAIRN_BAUMGARTE, -farthest));
        too_deep |= counts & (opened.at[i] + bias.at[i] < -self->extras->slop);
    }
    if (lanes_any(too_deep)) {
        FOR_POINTS (i, 0, points) {
            bias.at[i] = lanes_select(too_deep, bias.at[i], lanes_all(CAIRN_NO_GAP));
        }
        per_point accumulated = {0};
        load_masses(job);
        compute_normal_mass(self, points);
        solve_points(self, &displacement, bias.at, accumulated.at, points);
        scatter_motion(job.context, job.refs, DISPLACEMENTS, &displacement);
        cairn_set_shared_flag(&job.context->too_deep);
    }
}

CAIRN_DEFINE_PASS(cairn_contacts_correct_positions, correct_batch)
CAIRN_DEFINE_PASS(cairn_contacts_keep_out, keep_out_of_static)
