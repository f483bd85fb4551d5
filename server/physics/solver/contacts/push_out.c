/* Undoes overlaps. It solves for displacements as the sweeps do for velocities, so it adds no
 * motion. It is the last pass to need the masses, and leaves them changed. */
#include "server/physics/solver/contacts/passes.h"
#include "server/physics/solver/contacts/weigh.h"

CAIRN_INLINE void burden(batch_side *side, side_weight *weight)
{
    const lanes_symmetric *m = &side->inverse_inertia;
    const lanes give = weight->give;
    weight->lightness *= give;
    side->inverse_mass = lanes3_scale(side->inverse_mass, give);
    side->inverse_inertia = (lanes_symmetric){m->xx * give, m->yy * give, m->zz * give,
                                              m->xy * give, m->xz * give, m->yz * give};
}

CAIRN_INLINE void push_batch_out(batch_job job, int points)
{
    batch *self = job.batch;
    couple displacement = couple_load(job.desk, job.links, DISPLACEMENTS);
    const per_point opened = opening(self, &displacement, points);
    const lanes deepest = lanes_all(-CAIRN_PUSH_OUT_SPEED * job.desk->physics->dt);
    per_point bias = {0};
    lanes_mask overlaps = {0};
    FOR_POINTS (i, 0, points) {
        const lanes gap = ROW(self, GAPS, points)[i] + opened.at[i] + self->extras->slop;
        const lanes target = lanes_max(gap, lanes_max(gap * CAIRN_PUSH_OUT_SHARE, deepest));
        bias.at[i] = target - opened.at[i];
        overlaps |= gap < 0;
    }
    if (lanes_any(overlaps)) {
        per_point held = {0};
        burden(&self->a, &self->extras->a);
        burden(&self->b, &self->extras->b);
        weigh_points(self, points);
        solve_points(self, &displacement, bias.at, held.at, points);
        couple_store(job.desk, job.links, DISPLACEMENTS, &displacement);
    }
}

CAIRN_DEFINE_PASS(cairn_contacts_push_out, push_batch_out)
