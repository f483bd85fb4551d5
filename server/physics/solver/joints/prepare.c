/* Begins a sub-step for joints: their rows, what each must achieve, and the warm start.
 *
 * Bodies that turn move their anchors along arcs, so a row's mean rate over a sub-step is its rate
 * u at the start plus a curvature, c = (h / 2) du/dt. A locked row asks for u + c = 0, which aims
 * along the chord as SHAKE does (Ryckaert, Ciccotti and Berendsen, 1977). Asking for u = 0 would
 * drain a swing of its energy. */
#include "server/physics/solver/joints/drives.h"

/* An anchor's motion about its body's centre, with no force on the body. It has the velocity
 * v = ω × r and the acceleration a = ω × v + α × r, and so turns by θ = h |v| / |r| in a sub-step.
 */
typedef struct anchor_arc {
    lanes3 acceleration; /* a (1 - θ² / 12), to the end of the chord */
    lanes3 shortening;   /* -v θ² / 6: the chord is shorter than the arc */
} anchor_arc;

CAIRN_INLINE anchor_arc arc_of(const side_pose *side, lanes3 arm, float h)
{
    const lanes3 velocity = lanes3_cross(side->angular, arm);
    const lanes3 acceleration =
        lanes3_add(lanes3_cross(side->angular, velocity), lanes3_cross(side->acceleration, arm));
    const lanes square = lanes3_dot(velocity, velocity) * (h * h);
    const lanes fraction = square / (-6 * (lanes3_dot(arm, arm) + square / 20) - 1e-20f);
    return (anchor_arc){lanes3_scale(acceleration, 1 + 0.5f * fraction),
                        lanes3_scale(velocity, fraction)};
}

/* What the turning of a translation's direction adds: V⊥² / length for a distance, and otherwise
 * the Coriolis term, -2 ωb × V. */
CAIRN_INLINE lanes3 turning_acceleration(joint_job job, const row_inputs *in, lanes3 velocity)
{
    if (job.structure->layout.type != CAIRN_JOINT_DISTANCE) {
        return lanes3_scale(lanes3_cross(velocity, in->b.angular), lanes_all(2));
    }
    const joint_coordinate length = in->coordinates[CAIRN_AXIS_X];
    const lanes3 across = lanes3_cross(length.direction, velocity);
    const lanes square = lanes3_dot(across, across);
    const float h = job.context->substep;
    const lanes radius = lanes_sqrt(length.value * length.value + square * (h * h)) + 1e-9f;
    return lanes3_scale(length.direction, square / radius);
}

/* αa - αb + ωa × ωb. The locked axis between two free Euler angles also turns with the outer. */
CAIRN_INLINE lanes3 angular_acceleration(joint_job job, const row_inputs *in, lanes3 spin)
{
    const cairn_joint_layout layout = job.structure->layout;
    const lanes3 sum = lanes3_add(lanes3_sub(in->a.acceleration, in->b.acceleration),
                                  lanes3_cross(in->a.angular, in->b.angular));
    if (__builtin_popcount(layout.locked & CAIRN_ROTATIONS) != 1) {
        return sum;
    }
    const cairn_euler_axes axes = cairn_layout_euler_axes(layout);
    const joint_coordinate *angles = &in->coordinates[CAIRN_AXIS_ROTATION_X];
    return lanes3_add_scaled(sum, angles[axes.middle].direction,
                             lanes3_dot(angles[axes.inner].direction, spin) *
                                 lanes3_dot(angles[axes.outer].direction, spin));
}

CAIRN_INLINE lanes6 curvature_of(joint_job job, const row_inputs *in, const lanes6 *incoming,
                                 lanes3 linear)
{
    const lanes half = lanes_all(job.context->substep / 2);
    if (!job.form.point) {
        linear = lanes3_add(linear, turning_acceleration(job, in, incoming->linear));
    }
    const lanes3 angular =
        job.form.plain ? (lanes3){0} : angular_acceleration(job, in, incoming->angular);
    return (lanes6){lanes3_scale(linear, half), lanes3_scale(angular, half)};
}

/* A locked row does the work λ (u⁻ + u) / 2, where u⁻ is its rate before the sub-step's impulses.
 * In smooth motion u⁻ is the true c, and u = -u⁻ does none. So the estimate of c is moved towards
 * u⁻, unless they differ by so much that u⁻ must be an impact or an error, which is to be absorbed.
 * It is never longer than u⁻, so it can add no energy, except that a new joint's bodies begin on
 * the tangent, with u⁻ = 0. The rows from `first` count as one vector.
 */
CAIRN_INLINE void set_biases(joint_job job, int first, int end, const lanes6 *incoming,
                             const lanes6 *curvature)
{
    lanes rates[3];
    lanes bends[3];
    lanes rate_square = job.context->substeps_done == 0 ? job.batch->is_new : (lanes){0};
    lanes bend_square = {0};
    lanes miss_square = lanes_all(1e-30f);
    for (int i = 0; i < end - first && i < 3; i++) {
        rates[i] = along_row(job, first + i, incoming);
        bends[i] = along_row(job, first + i, curvature);
        rate_square += rates[i] * rates[i];
        bend_square += bends[i] * bends[i];
        miss_square += (rates[i] - bends[i]) * (rates[i] - bends[i]);
    }
    const lanes trusted = (CAIRN_CURVATURE_TRUST * CAIRN_CURVATURE_TRUST) * bend_square;
    const lanes feedback =
        CAIRN_CURVATURE_FEEDBACK * lanes_min(trusted / miss_square, lanes_all(1));
    lanes bias_square = lanes_all(1e-30f);
    for (int i = 0; i < end - first && i < 3; i++) {
        bends[i] += feedback * (rates[i] - bends[i]);
        bias_square += bends[i] * bends[i];
    }
    const lanes scale = lanes_sqrt(lanes_min(rate_square / bias_square, lanes_all(1)));
    for (int i = 0; i < end - first && i < 3; i++) {
        job.rows[first + i].bias = bends[i] * scale;
    }
}

CAIRN_INLINE void set_targets(joint_job job, const row_inputs *in)
{
    const anchor_arc a = arc_of(&in->a, job.batch->a.arm, job.context->substep);
    const anchor_arc b = arc_of(&in->b, job.batch->b.arm, job.context->substep);
    const lanes6 shortening = {lanes3_sub(a.shortening, b.shortening)};
    lanes6 incoming = incoming_twist(job, in);
    incoming.linear = lanes3_add(incoming.linear, shortening.linear);
    lanes6 curvature = curvature_of(job, in, &incoming, lanes3_sub(a.acceleration, b.acceleration));
    const int translations =
        job.form.point ? 3 : __builtin_popcount(job.structure->layout.locked & CAIRN_TRANSLATIONS);
    if (translations > 0) {
        set_biases(job, 0, translations, &incoming, &curvature);
    }
    for (int row = 0; row < translations; row++) {
        job.rows[row].bias += along_row(job, row, &shortening);
    }
    if (job.form.locked > translations) {
        set_biases(job, translations, job.form.locked, &incoming, &curvature);
    }
    if (!job.form.plain) {
        curvature.linear = lanes3_add(curvature.linear, shortening.linear);
        prepare_drives(job, &in->pose, &incoming, &curvature);
    }
}

/* The locked rows, which are orthonormal, take what the drives leave of the last reaction. */
CAIRN_INLINE void project_reaction(joint_job job, lanes6 reaction)
{
    if (!job.form.plain && job.form.locked > (job.form.point ? 3 : 0)) {
        const lanes6 driven = sum_rows(job, NULL, job.form.locked, job.form.rows);
        reaction = (lanes6){lanes3_sub(reaction.linear, driven.linear),
                            lanes3_sub(reaction.angular, driven.angular)};
    }
    for (int row = 0; row < job.form.locked; row++) {
        job.rows[row].impulse =
            lanes_keep(job.matrix[lower(row, row)] > 0, along_row(job, row, &reaction));
    }
}

/* Gives the warm start. The integrator has already given the bodies again what the last sub-step's
 * impulses did, so that is taken back: their directions and the bodies' inertia have turned since.
 */
CAIRN_INLINE pair_motion prepare(joint_job job)
{
    joint_batch *self = job.batch;
    lanes6 reaction;
    pair_motion stale = {0};
    if (job.context->substeps_done == 0) {
        reaction = self->initial;
    } else {
        reaction = reaction_of(job);
        stale = response_to(job, reaction);
        self->total = lanes6_add(self->total, reaction);
    }
    row_inputs in;
    build_rows(job, &in, false);
    const uint32_t dependent = factorise(job);
    set_targets(job, &in);
    request_direct_solver(job, dependent | job.info->persistent);
    project_reaction(job, reaction);
    const pair_motion fresh = response_to(job, reaction_of(job));
    return (pair_motion){
        lanes3_sub(fresh.linear_a, stale.linear_a), lanes3_sub(fresh.angular_a, stale.angular_a),
        lanes3_sub(fresh.linear_b, stale.linear_b), lanes3_sub(fresh.angular_b, stale.angular_b)};
}

CAIRN_INLINE void apply_warm_start(joint_job job, const pair_motion *change)
{
    apply_response(job, VELOCITIES, gather_motion(job.context, job.refs, VELOCITIES), change);
}

CAIRN_INLINE void prepare_batch(joint_job job)
{
    const pair_motion change = prepare(job);
    if (job.context->group->has_impacts) {
        job.batch->pending = change;
    } else {
        apply_warm_start(job, &change);
    }
}

CAIRN_DEFINE_JOINT_PASS(cairn_joints_prepare, prepare_batch)

void CAIRN_WIDE(cairn_joints_warm_start)(void *context, uint32_t begin, uint32_t end,
                                         uint32_t worker)
{
    (void)worker;
    for (size_t i = begin; i < end; i++) {
        const joint_job job = job_at(context, i);
        apply_warm_start(job, &job.batch->pending);
    }
}
