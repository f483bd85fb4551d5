/* Restitution, by Newton's impact law: J v after ≥ -e J v before. Contacts that hit within the
 * sub-step are solved together with those behind them, before its forces. Their impulses are kept
 * apart from the lasting ones, so they are not warm-started. */
#include "server/physics/solver/bodies/bodies.h"
#include "server/physics/solver/contacts/passes.h"
#include "server/physics/solver/disturbance.h"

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

CAIRN_INLINE void record_impacts(batch_job job, lanes_mask has_impact, lanes delay, lanes speed)
{
    for (uint32_t bits = lanes_bits(has_impact); bits != 0; bits &= bits - 1) {
        const int lane = __builtin_ctz(bits);
        set_impact_time(job.context, job.refs[lane].a, delay[lane]);
        set_impact_time(job.context, job.refs[lane].b, delay[lane]);
    }
    disturb(job.context, job.refs, has_impact,
            speed * lanes_select(job.batch->extras->restitution > 0,
                                 lanes_all(CAIRN_ELASTIC_TOLERANCE),
                                 lanes_all(CAIRN_INELASTIC_TOLERANCE)));
}

/* The speed that a contact's lasting load stops in each sub-step. */
CAIRN_INLINE lanes pressing_speed(const batch *self, int points)
{
    const lanes load = per_point_sum(ROW(self, IMPULSES, points), points);
    return lanes_min(load, self->usual_load) * self->extras->max_inverse_mass;
}

/* An elastic contact that merely touches waits for the next round, as in Newton's cradle. */
CAIRN_INLINE lanes_mask merely_touches(batch_job job, int points)
{
    return (job.batch->extras->restitution > 0) &
           (pressing_speed(job.batch, points) < CAIRN_TOUCHING_LOAD * job.context->substep);
}

/* Gives the points that hit their target velocity. Their time of impact is gap / -rate. */
CAIRN_INLINE void aim_rebounds(batch_job job, const point_set *hits, const per_point *gaps,
                               const per_point *rates, lanes_mask has_impact, int points)
{
    batch *self = job.batch;
    const float h = job.context->substep;
    const lanes restitution = self->extras->restitution;
    const lanes threshold = lanes_all(job.context->physics->settings.bounce_threshold);
    const lanes fall = (1 + restitution) * closing_acceleration(job);
    lanes delay = lanes_all(h);
    lanes speed = {0};
    FOR_POINTS (i, 0, points) {
        const lanes rate = rates->at[i];
        const lanes time =
            lanes_select(hits->has[i], lanes_positive(gaps->at[i]) / -rate, lanes_all(h));
        /* The rate is half a sub-step old, and gravity goes on acting until the hit. */
        const lanes rebound = lanes_keep((restitution > 0) & (-rate > threshold),
                                         restitution * rate - fall * (0.5f * h + time));
        ROW(self, BIAS, points)
        [i] = lanes_select(hits->has[i], rebound, ROW(self, BIAS, points)[i]);
        delay = lanes_min(delay, time);
        speed = lanes_max(speed, lanes_keep(hits->has[i], -rate));
    }
    record_impacts(job, has_impact, delay, speed);
}

/* The least closing speed at which each contact is an impact. One that is slower than the pressing
 * speed is only what the iterations have left, and would keep a stack trembling. */
CAIRN_INLINE lanes impact_speeds(batch_job job, int points)
{
    const float threshold =
        cairn_max(job.context->physics->settings.bounce_threshold, CAIRN_MIN_BOUNCE_SPEED);
    const lanes bounce = lanes_max(lanes_all(threshold), pressing_speed(job.batch, points));
    const lanes stop =
        lanes_all(job.context->group->has_inelastic_impacts ? CAIRN_IMPACT_SPEED : INFINITY);
    return lanes_select(job.batch->extras->restitution > 0, lanes_min(bounce, stop), stop);
}

/* Finds the points that hit within the sub-step. The others may close their gaps, and no more. */
CAIRN_INLINE void prepare_batch(batch_job job, int points)
{
    const uint32_t stale_since = job.context->impacts.stale_since;
    if (stale_since > 0 && !any_disturbed_since(job.context, job.refs, stale_since)) {
        return;
    }
    batch *self = job.batch;
    const float h = job.context->substep;
    const pair_motion displacement = gather_motion(job.context, job.refs, DISPLACEMENTS);
    const pair_motion motion = gather_motion(job.context, job.refs, VELOCITIES);
    const per_point gaps = gaps_after(self, &displacement, points);
    const per_point rates = opening(self, &motion, points);
    const lanes least = impact_speeds(job, points);
    point_set hits = {0};
    lanes_mask has_impact = {0};
    FOR_POINTS (i, 0, points) {
        hits.has[i] = (-rates.at[i] > least) & (lanes_positive(gaps.at[i]) + rates.at[i] * h < 0);
        has_impact |= hits.has[i];
    }
    const lanes waiting =
        lanes_keep(~has_impact & merely_touches(job, points), lanes_all(CAIRN_NO_GAP));
    FOR_POINTS (i, 0, points) {
        ROW(self, BIAS, points)
        [i] = lanes_max(lanes_positive(gaps.at[i]) * (1 / h), rates.at[i]) + waiting;
        self->extras->bounce_impulses.at[i] = (lanes){0};
    }
    if (lanes_any(has_impact)) {
        aim_rebounds(job, &hits, &gaps, &rates, has_impact, points);
    }
}

/* Whether the impulses change the rate of any point by more than the tolerance. */
CAIRN_INLINE lanes_mask is_felt(const batch *self, const per_point *change, lanes tolerances,
                                int points)
{
    if (points == 1) {
        return lanes_abs(change->at[0]) > tolerances * self->rows[0];
    }
    const per_point rates = block_apply(self->rows, (per_point){0}.at, change->at, points);
    lanes_mask felt = {0};
    FOR_POINTS (i, 0, points) {
        felt |= (lanes_abs(rates.at[i]) > tolerances) & (change->at[i] != 0);
    }
    return felt;
}

CAIRN_INLINE void solve_impact(batch_job job, int points)
{
    lanes tolerances = {0};
    if (!find_tolerances(job.context, job.refs, &tolerances)) {
        return;
    }
    batch *self = job.batch;
    lanes *accumulated = self->extras->bounce_impulses.at;
    pair_motion motion = gather_motion(job.context, job.refs, VELOCITIES);
    per_point change = find_impulses(self, &motion, ROW(self, BIAS, points), accumulated, points);
    const lanes_mask felt = is_felt(self, &change, tolerances, points);
    if (lanes_any(felt)) {
        FOR_POINTS (i, 0, points) {
            change.at[i] = lanes_keep(felt, change.at[i]);
        }
        add_impulses(self, &motion, &change, accumulated, points);
        scatter_motion(job.context, job.refs, VELOCITIES, &motion);
        disturb(job.context, job.refs, felt, tolerances);
    }
}

CAIRN_INLINE void finish_batch(batch_job job, int points)
{
    batch *self = job.batch;
    const lanes load = per_point_sum(self->extras->bounce_impulses.at, points);
    if (lanes_any(load > 0)) {
        pair_motion motion = gather_motion(job.context, job.refs, VELOCITIES);
        planar accumulated = {0};
        solve_sliding(job.context, self, &motion, load, &accumulated);
        scatter_motion(job.context, job.refs, VELOCITIES, &motion);
        self->total_impulse += load;
    }
}

CAIRN_DEFINE_PASS(cairn_contacts_prepare_restitution, prepare_batch)
CAIRN_DEFINE_PASS(cairn_contacts_solve_restitution, solve_impact)
CAIRN_DEFINE_PASS(cairn_contacts_finish_restitution, finish_batch)
