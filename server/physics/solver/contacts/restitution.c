/* Restitution, by Newton's impact law: J v after ≥ -e J v before. Contacts that hit within the
 * sub-step are solved together with those behind them, before its forces. Their impulses are kept
 * apart from the lasting ones, so they are not warm-started. */
#include "server/physics/solver/bodies/bodies.h"
#include "server/physics/solver/contacts/passes.h"

/* The rate at which gravity and forces close the gap. */
CAIRN_INLINE lanes closing_acceleration(batch_job job)
{
    const cairn_integrator_state *states = job.context->integrators;
    lanes3 gain = {0};
    for (int lane = 0; lane < CAIRN_LANES; lane++) {
        const cairn_quad relative = states[job.refs[lane].a].gain - states[job.refs[lane].b].gain;
        gain.x[lane] = relative[0];
        gain.y[lane] = relative[1];
        gain.z[lane] = relative[2];
    }
    return lanes3_dot(gain, job.batch->normal) * (1 / job.context->substep);
}

static void set_impact_time(cairn_solver_context *context, uint32_t body, float seconds)
{
    if (body != CAIRN_SOLVER_GROUND) {
        context->bodies[body].delta_position[3] =
            cairn_max(context->bodies[body].delta_position[3], seconds);
    }
}

CAIRN_INLINE void record_impacts(batch_job job, lanes_mask has_impact, lanes delay)
{
    for (uint32_t bits = lanes_bits(has_impact); bits != 0; bits &= bits - 1) {
        const int lane = __builtin_ctz(bits);
        set_impact_time(job.context, job.refs[lane].a, delay[lane]);
        set_impact_time(job.context, job.refs[lane].b, delay[lane]);
        cairn_set_shared_flag(&job.context->has_impact);
    }
}

/* Finds the points that hit, their time of impact, gap / -rate, and their target velocity. */
CAIRN_INLINE void prepare_batch(batch_job job, int points)
{
    batch *self = job.batch;
    const float h = job.context->substep;
    const pair_motion displacement = gather_motion(job.context, job.refs, DISPLACEMENTS);
    const pair_motion motion = gather_motion(job.context, job.refs, VELOCITIES);
    const per_point gaps = gaps_after(self, &displacement, points);
    const per_point rates = opening(self, &motion, points);
    const lanes_mask elastic = self->extras->restitution > 0;
    const lanes_mask counts =
        job.context->group->bodies.count <= CAIRN_SMALL_GROUP ? ~(lanes_mask){0} : elastic;
    const lanes fall =
        lanes_any(elastic)
            ? lanes_keep(elastic, (1 + self->extras->restitution) * closing_acceleration(job))
            : (lanes){0};
    lanes_mask has_impact = {0};
    lanes delay = lanes_all(h);
    FOR_POINTS (i, 0, points) {
        const lanes gap = lanes_positive(gaps.at[i]);
        const lanes rate = rates.at[i];
        const lanes_mask hit =
            counts & (rate < -CAIRN_RESTITUTION_THRESHOLD) & (gap + rate * h < 0);
        const lanes time = lanes_select(hit, gap / -rate, lanes_all(h));
        /* The rate is half a sub-step old, and gravity goes on acting until the hit. */
        const lanes rebound = self->extras->restitution * rate - fall * (0.5f * h + time);
        ROW(self, BIAS, points)[i] = lanes_select(hit, rebound, lanes_max(gap * (1 / h), rate));
        self->extras->bounce_impulses.at[i] = (lanes){0};
        delay = lanes_min(delay, time);
        has_impact |= hit;
    }
    /* An elastic contact that merely touches waits for the next round, as in Newton's cradle. */
    const lanes_mask waits =
        ~has_impact & elastic & (per_point_sum(ROW(self, IMPULSES, points), points) == 0);
    FOR_POINTS (i, 0, points) {
        ROW(self, BIAS, points)[i] += lanes_keep(waits, lanes_all(CAIRN_NO_GAP));
    }
    record_impacts(job, has_impact, delay);
}

CAIRN_INLINE void solve_impact(batch_job job, int points)
{
    batch *self = job.batch;
    pair_motion motion = gather_motion(job.context, job.refs, VELOCITIES);
    solve_points(self, &motion, ROW(self, BIAS, points), self->extras->bounce_impulses.at, points);
    scatter_motion(job.context, job.refs, VELOCITIES, &motion);
}

CAIRN_INLINE void finish_batch(batch_job job, int points)
{
    batch *self = job.batch;
    const lanes load = per_point_sum(self->extras->bounce_impulses.at, points);
    if (lanes_any(load > 0)) {
        pair_motion motion = gather_motion(job.context, job.refs, VELOCITIES);
        planar accumulated = {0};
        solve_sliding(self, &motion, load, &accumulated);
        scatter_motion(job.context, job.refs, VELOCITIES, &motion);
        self->total_impulse += load;
    }
}

CAIRN_DEFINE_PASS(cairn_contacts_prepare_restitution, prepare_batch)
CAIRN_DEFINE_PASS(cairn_contacts_solve_restitution, solve_impact)
CAIRN_DEFINE_PASS(cairn_contacts_finish_restitution, finish_batch)
