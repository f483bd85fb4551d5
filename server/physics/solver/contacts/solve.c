/* Where a contact is solved: one Gauss–Seidel iteration over its normal impulses, then its rolling,
 * twisting and sliding friction. batch.h has the Jacobian, and block.h the LCP. */
#include "server/physics/solver/contacts/passes.h"

enum {
    UNCACHED_BATCHES = 4096 / CAIRN_LANES
};

/* Friction about the normal: n · (ω_b - ω_a) = 0, with |λ| ≤ μ Σ λ_i radius_i over the points. */
CAIRN_INLINE void solve_twisting(batch *self, pair_motion *motion, int points)
{
    const lanes limit = self->friction * per_point_dot(ROW(self, IMPULSES, points),
                                                       ROW(self, RADII, points), points);
    const lanes rate = lanes3_dot(relative_angular(motion), self->normal);
    const lanes accumulated =
        lanes_min(lanes_max(self->twist_impulse - self->twist_mass * rate, -limit), limit);
    const lanes3 torque = lanes3_scale(self->normal, accumulated - self->twist_impulse);
    self->twist_impulse = accumulated;
    apply_torques(self, motion, torque, torque);
}

/* A face's friction impulses, or the rates that they resist. */
typedef struct face_friction {
    planar slide;
    lanes twist;
} face_friction;

/* As in solve_friction, a step against the slip by a scalar mass, projected onto the limit. */
CAIRN_INLINE face_friction oppose_slip(const batch *self, face_friction rates, lanes radius,
                                       lanes limit)
{
    const lanes square = radius * radius;
    const lanes mass = self->slide_mass.least * self->twist_mass *
                       lanes_reciprocal(self->twist_mass + self->slide_mass.least * square);
    const planar slide = planar_add_scaled(self->slide_impulse, rates.slide, -mass);
    const lanes twist = self->twist_impulse - mass * square * rates.twist;
    const lanes size = lanes_sqrt(planar_square(slide) * square + twist * twist);
    const lanes fraction = lanes_select(size > limit * radius, limit * radius / size, lanes_all(1));
    return (face_friction){{slide.x * fraction, slide.y * fraction}, twist * fraction};
}

/* A face has one budget for both: (λ_t / F)² + (λ_twist / r F)² ≤ 1, for F = μ Σ λ_n and the mean
 * radius r. So one that spins slides easily, and both motions end together (Contensou's effect). */
CAIRN_INLINE void solve_face_friction(batch_job job, pair_motion *motion, lanes load, int points)
{
    batch *self = job.batch;
    const lanes moment =
        per_point_dot(ROW(self, IMPULSES, points), ROW(self, RADII, points), points);
    const lanes radius =
        lanes_max(moment * lanes_reciprocal(load), lanes_all(CAIRN_MIN_FACE_RADIUS));
    const lanes limit = self->friction * load;
    const face_friction rates = {slip_of(job.context, self, motion),
                                 lanes3_dot(relative_angular(motion), self->normal)};
    const lanes stopping_twist = -self->twist_mass * rates.twist;
    const planar slip = planar_add_scaled(rates.slide, self->twist_slip, stopping_twist);
    face_friction next = {stopping_impulse(&self->slide_mass, slip, self->slide_impulse),
                          self->twist_impulse + stopping_twist};
    const lanes_mask sticks =
        next.twist * next.twist < (limit * limit - planar_square(next.slide)) * (radius * radius);
    const lanes_mask slips = ~sticks & (limit > 0);
    const face_friction slipping =
        lanes_any(slips) ? oppose_slip(self, rates, radius, limit) : (face_friction){0};
    next =
        (face_friction){{lanes_select(sticks, next.slide.x, lanes_keep(slips, slipping.slide.x)),
                         lanes_select(sticks, next.slide.y, lanes_keep(slips, slipping.slide.y))},
                        lanes_select(sticks, next.twist, lanes_keep(slips, slipping.twist))};
    const planar change = {next.slide.x - self->slide_impulse.x,
                           next.slide.y - self->slide_impulse.y};
    const lanes3 torque = lanes3_scale(self->normal, next.twist - self->twist_impulse);
    self->slide_impulse = next.slide;
    self->twist_impulse = next.twist;
    apply_impulse(self, motion, from_plane(self, change), &torque);
}

/* Rolling resistance: ω_b - ω_a = 0 about the tangents, with |λ| ≤ rolling_radius × Σ λ_i. */
CAIRN_INLINE void solve_rolling(batch *self, pair_motion *motion, lanes load)
{
    const planar rate = to_plane(self, relative_angular(motion));
    const lanes3 torque =
        from_plane(self, solve_friction(&self->extras->roll_mass, rate, self->rolling_radius * load,
                                        &self->extras->roll_impulse));
    apply_torques(self, motion, torque, torque);
}

/* Worth it only for a group that does not fit the cache. */
CAIRN_INLINE void prefetch_next_batch(batch_job job, int points)
{
    const cairn_solver_context *context = job.context;
    if (context->batch_points.count < UNCACHED_BATCHES ||
        job.index + 2 >= context->batch_points.count) {
        return;
    }
    cairn_prefetch((const char *)job.batch + BATCH_SIZE(points), BATCH_SIZE(1));
    for (const cairn_constraint_ref *ref = job.refs + 2 * CAIRN_LANES;
         ref < job.refs + 3 * CAIRN_LANES; ref++) {
        __builtin_prefetch(&context->bodies[ref->a]);
        __builtin_prefetch(&context->bodies[ref->b]);
    }
}

CAIRN_INLINE void solve_batch(batch_job job, int points)
{
    batch *self = job.batch;
    pair_motion motion = gather_motion(job.context, job.refs, VELOCITIES);
    prefetch_next_batch(job, points);
    solve_points(self, &motion, ROW(self, BIAS, points), ROW(self, IMPULSES, points), points);
    const lanes load = per_point_sum(ROW(self, IMPULSES, points), points);
    if (resists_rolling(self)) {
        solve_rolling(self, &motion, load);
    }
    if (points > 2) {
        solve_face_friction(job, &motion, load, points);
    } else {
        solve_twisting(self, &motion, points);
        solve_sliding(job.context, self, &motion, load, &self->slide_impulse);
    }
    scatter_motion(job.context, job.refs, VELOCITIES, &motion);
}

/* A speculative contact: bias = max(gap, 0) / h, so a point may close its gap in this sub-step and
 * no more. Overlap adds no speed; correct_positions.c removes it. */
CAIRN_INLINE void first_iteration(batch_job job, int points)
{
    batch *self = job.batch;
    const pair_motion displacement = gather_motion(job.context, job.refs, DISPLACEMENTS);
    const per_point gaps = gaps_after(self, &displacement, points);
    FOR_POINTS (i, 0, points) {
        ROW(self, BIAS, points)[i] = lanes_positive(gaps.at[i]) * (1 / job.context->substep);
    }
    solve_batch(job, points);
}

/* Also detects a rebound: a load that is falling fast while still far above its mean. */
CAIRN_INLINE void second_iteration(batch_job job, int points)
{
    solve_batch(job, points);
    batch *self = job.batch;
    const lanes load = per_point_sum(ROW(self, IMPULSES, points), points);
    const lanes_mask rebounds = (self->last_load - load > self->rebound_drop) &
                                (load - 2 * self->usual_load > self->rebound_drop);
    self->excess = lanes_keep(rebounds, 1 - self->usual_load / load);
    self->last_load = load;
    self->total_impulse += load;
    if (lanes_any(rebounds)) {
        cairn_set_shared_flag(&job.context->rebounding);
    }
}

CAIRN_DEFINE_PASS(cairn_contacts_solve_first, first_iteration)
CAIRN_DEFINE_PASS(cairn_contacts_solve_second, second_iteration)
