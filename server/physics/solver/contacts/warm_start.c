/* Warm starting: v += M⁻¹ Jᵀ λ, with the impulses λ that the last step ended with. */
#include "server/physics/solver/contacts/passes.h"

CAIRN_INLINE void apply_accumulated(batch_job job, lanes fraction, int points)
{
    const batch *self = job.batch;
    planar tilt = resists_rolling(self) ? self->extras->roll_impulse : (planar){0};
    if (points > 1) {
        const planar of_points = tilt_of(self, ROW(self, IMPULSES, points), points);
        tilt = (planar){tilt.x + of_points.x, tilt.y + of_points.y};
    }
    const lanes3 force = lanes3_add_scaled(from_plane(self, self->slide_impulse), self->normal,
                                           per_point_sum(ROW(self, IMPULSES, points), points));
    const lanes3 torque = lanes3_scale(
        lanes3_add_scaled(from_plane(self, tilt), self->normal, self->twist_impulse), fraction);
    pair_motion motion = gather_motion(job.context, job.refs, VELOCITIES);
    apply_impulse(self, &motion, lanes3_scale(force, fraction), &torque);
    scatter_motion(job.context, job.refs, VELOCITIES, &motion);
}

CAIRN_INLINE void warm_start(batch_job job, int points)
{
    apply_accumulated(job, lanes_all(1), points);
}

/* Takes back the `excess`. Impulses that stopped a heavy body through a light one would otherwise
 * be warm-started again, and throw it back. */
CAIRN_INLINE void damp_rebound(batch_job job, int points)
{
    batch *self = job.batch;
    if (!lanes_any(self->excess > 0)) {
        return;
    }
    apply_accumulated(job, -self->excess, points);
    const lanes kept = 1 - self->excess;
    FOR_POINTS (i, 0, points) {
        ROW(self, IMPULSES, points)[i] *= kept;
    }
    self->slide_impulse = (planar){self->slide_impulse.x * kept, self->slide_impulse.y * kept};
    self->extras->roll_impulse =
        (planar){self->extras->roll_impulse.x * kept, self->extras->roll_impulse.y * kept};
    self->twist_impulse *= kept;
    self->last_load *= kept;
}

CAIRN_DEFINE_PASS(cairn_contacts_warm_start, warm_start)
CAIRN_DEFINE_PASS(cairn_contacts_damp_rebound, damp_rebound)
