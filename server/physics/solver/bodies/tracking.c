#include "server/physics/solver/bodies/tracking.h"

#include "server/physics/bodies/free_rotation.h"
#include "server/physics/bodies/inertia.h"
#include "server/physics/solver/motion.h"

typedef struct tracker {
    uint32_t tracked;     /* a bit for each lane */
    bool any_anisotropic; /* if not, only the fields up to `turned` are used */
    bool any_locked;
    lanes_quat rotation; /* since the step began */
    lanes3 turned;       /* the part of `delta_rotation` that it includes */
    lanes_mask anisotropic, precesses;
    lanes_quat principal; /* the principal axes in the world, when the step began */
    lanes_basis axes;     /* and now */
    rigid_inertia inertia;
    lanes3 inverse_moments;
    lanes3 free_axes;
} tracker;

/* Where each lane's records are. Those of a lane that is not tracked are the sink's. */
typedef struct lane_records {
    float *bodies[CAIRN_LANES], *poses[CAIRN_LANES];
    cairn_solver_body body_sink;
    cairn_solver_pose pose_sink;
} lane_records;

typedef struct tracker_job {
    cairn_solver_context *context;
    tracker *self;
    uint32_t first; /* solver body */
    const lane_records *records;
} tracker_job;

#define BODY_FIELD(field) FLOAT_OFFSET(cairn_solver_body, field)
#define POSE_FIELD(field) FLOAT_OFFSET(cairn_solver_pose, field)

CAIRN_INLINE lanes3 gather_body(tracker_job job, int field)
{
    return lanes3_of(lanes_gather((const float *const *)job.records->bodies, field));
}

CAIRN_INLINE void for_each_tracker(cairn_solver_context *context, uint32_t begin, uint32_t end,
                                   void work(tracker_job job))
{
    lane_records records;
    for (uint32_t i = begin; i < end; i += CAIRN_LANES) {
        tracker *self = (tracker *)context->trackers + i / CAIRN_LANES;
        if (self->tracked == 0) {
            continue;
        }
        records.body_sink = (cairn_solver_body){0};
        CAIRN_UNROLL
        for (uint32_t lane = 0; lane < CAIRN_LANES; lane++) {
            const bool tracked = self->tracked >> lane & 1;
            const uint32_t index = i + 1 + lane;
            records.bodies[lane] =
                (float *)(tracked ? &context->bodies[index] : &records.body_sink);
            records.poses[lane] = (float *)(tracked ? &context->poses[index] : &records.pose_sink);
        }
        work((tracker_job){context, self, i + 1, &records});
    }
}

/* A lock supplies whatever torque it must, which leaves the Schur complement of its axis. */
CAIRN_INLINE void lock_axis(lanes_symmetric *m, lanes3 column, lanes pivot, lanes is_free)
{
    const lanes3 scaled = lanes3_scale(column, lanes_keep(is_free == 0, lanes_reciprocal(pivot)));
    *m = (lanes_symmetric){m->xx - scaled.x * column.x, m->yy - scaled.y * column.y,
                           m->zz - scaled.z * column.z, m->xy - scaled.x * column.y,
                           m->xz - scaled.x * column.z, m->yz - scaled.y * column.z};
}

/* R I⁻¹ Rᵀ, with zeros on the locked axes. */
CAIRN_INLINE lanes_symmetric world_inverse_inertia(const tracker *self)
{
    const lanes3 *axes = self->axes.axes;
    const lanes3 x = {axes[0].x, axes[1].x, axes[2].x};
    const lanes3 y = {axes[0].y, axes[1].y, axes[2].y};
    const lanes3 z = {axes[0].z, axes[1].z, axes[2].z};
    const lanes3 scaled_x = lanes3_mul(x, self->inverse_moments);
    const lanes3 scaled_y = lanes3_mul(y, self->inverse_moments);
    lanes_symmetric m = {lanes3_dot(scaled_x, x),
                         lanes3_dot(scaled_y, y),
                         lanes3_dot(lanes3_mul(z, self->inverse_moments), z),
                         lanes3_dot(scaled_x, y),
                         lanes3_dot(scaled_x, z),
                         lanes3_dot(scaled_y, z)};
    if (!self->any_locked) {
        return m;
    }
    const lanes3 f = self->free_axes;
    lock_axis(&m, (lanes3){m.xx, m.xy, m.xz}, m.xx, f.x);
    lock_axis(&m, (lanes3){m.xy, m.yy, m.yz}, m.yy, f.y);
    lock_axis(&m, (lanes3){m.xz, m.yz, m.zz}, m.zz, f.z);
    return (lanes_symmetric){m.xx * f.x,       m.yy * f.y,       m.zz * f.z,
                             m.xy * f.x * f.y, m.xz * f.x * f.z, m.yz * f.y * f.z};
}

CAIRN_INLINE void update_axes(tracker_job job)
{
    tracker *self = job.self;
    self->axes = lanes_basis_of(lanes_quat_mul(self->rotation, self->principal));
    const lanes_symmetric m = world_inverse_inertia(self);
    cairn_solver_mass sink = {0};
    float *masses[CAIRN_LANES];
    CAIRN_UNROLL
    for (uint32_t lane = 0; lane < CAIRN_LANES; lane++) {
        masses[lane] =
            (float *)(self->anisotropic[lane] ? &job.context->masses[job.first + lane] : &sink);
    }
    const int diagonal = FLOAT_OFFSET(cairn_solver_mass, diagonal);
    const lanes mass_scale = lanes_gather((const float *const *)masses, diagonal).w;
    lanes_scatter(masses, diagonal, (lanes4){m.xx, m.yy, m.zz, mass_scale});
    lanes_scatter(masses, FLOAT_OFFSET(cairn_solver_mass, products), (lanes4){m.xy, m.xz, m.yz});
}

CAIRN_INLINE void publish(tracker_job job, lanes3 linear, lanes3 angular, lanes3 acceleration)
{
    float *const *poses = job.records->poses;
    const lanes_quat rotation = job.self->rotation;
    lanes_scatter(poses, POSE_FIELD(rotation), lanes3_with(rotation.v, rotation.w));
    lanes_scatter(poses, POSE_FIELD(velocity), lanes3_with(linear, acceleration.x));
    lanes_scatter(poses, POSE_FIELD(angular_velocity), lanes3_with(angular, acceleration.y));
    lanes_scatter(poses, POSE_FIELD(delta_position),
                  lanes3_with(gather_body(job, BODY_FIELD(delta_position)), acceleration.z));
}

CAIRN_INLINE void publish_velocities(tracker_job job, lanes3 spin)
{
    const tracker *self = job.self;
    lanes3 acceleration = {0};
    if (self->any_anisotropic) {
        const lanes3 own =
            gyroscopic_acceleration(&self->inertia, lanes_basis_unapply(&self->axes, spin));
        acceleration =
            lanes3_select(self->precesses, lanes_basis_apply(&self->axes, own), (lanes3){0});
    }
    publish(job, gather_body(job, BODY_FIELD(velocity)), spin, acceleration);
}

CAIRN_INLINE void store_spin(tracker_job job, lanes3 spin)
{
    lanes_scatter(job.records->bodies, BODY_FIELD(angular_velocity), lanes3_with(spin, (lanes){0}));
}

/* Applies what impacts and position corrections have added to `delta_rotation`. The angular
 * velocity turns with the body, or a slender one would gain energy. Gives whether there was any. */
CAIRN_INLINE bool apply_correction(tracker_job job, lanes3 *spin)
{
    tracker *self = job.self;
    const lanes3 delta_rotation = gather_body(job, BODY_FIELD(delta_rotation));
    const lanes3 extra = lanes3_sub(delta_rotation, self->turned);
    const lanes_mask corrected = lanes3_dot(extra, extra) > 0;
    if (!lanes_any(corrected)) {
        return false;
    }
    const lanes3 gibbs = lanes3_scale(extra, half_time_of_turn(extra, 1));
    const lanes_quat turned = lanes_quat_turn(self->rotation, gibbs);
    self->rotation = (lanes_quat){lanes3_select(corrected, turned.v, self->rotation.v),
                                  lanes_select(corrected, turned.w, self->rotation.w)};
    self->turned = lanes3_select(corrected, delta_rotation, self->turned);
    if (self->any_anisotropic) {
        const lanes_quat turn = lanes_quat_turn(lanes_quat_all(CAIRN_QUAT_IDENTITY), gibbs);
        *spin = lanes3_select(corrected & self->precesses, lanes_quat_rotate(turn, *spin), *spin);
    }
    return true;
}

CAIRN_INLINE void rotate(tracker_job job)
{
    tracker *self = job.self;
    const float h = job.context->substep;
    lanes3 spin = gather_body(job, BODY_FIELD(angular_velocity));
    const lanes half_time = half_time_of_turn(spin, h);
    self->turned = lanes3_add_scaled(self->turned, spin, lanes_all(h));
    if (self->any_anisotropic) {
        lanes3 own = lanes_basis_unapply(&self->axes, spin);
        /* The axes' rounding would scale ω alike in every sub-step, so it is added back. */
        const lanes3 rounding = lanes3_sub(spin, lanes_basis_apply(&self->axes, own));
        const lanes3 middle =
            lanes_basis_apply(&self->axes, rotate_freely(&self->inertia, &own, half_time));
        const lanes3 axis = lanes3_select(self->precesses, middle, spin);
        self->rotation = lanes_quat_turn(self->rotation, lanes3_scale(axis, half_time));
        apply_correction(job, &spin);
        update_axes(job);
        spin = lanes3_select(self->precesses,
                             lanes3_add(lanes_basis_apply(&self->axes, own), rounding), spin);
        store_spin(job, spin);
    } else {
        self->rotation = lanes_quat_turn(self->rotation, lanes3_scale(spin, half_time));
        apply_correction(job, &spin);
    }
    publish_velocities(job, spin);
}

CAIRN_INLINE void take_corrections(tracker_job job)
{
    lanes3 spin = gather_body(job, BODY_FIELD(angular_velocity));
    if (apply_correction(job, &spin) && job.self->any_anisotropic) {
        update_axes(job);
        store_spin(job, spin);
    }
    publish(job, gather_body(job, BODY_FIELD(delta_position)),
            gather_body(job, BODY_FIELD(delta_rotation)), (lanes3){0});
}

/* What a lane takes from its body, in quads. */
typedef struct lane_start {
    cairn_quad principal;
    cairn_quad moments;   /* per kilogram; w is the inverse mass */
    cairn_quad free_axes; /* w is 0 if it is isotropic, 1 if not, and 2 if it also precesses */
} lane_start;

static lane_start start_of(const cairn_body *body)
{
    const cairn_quat q = quat_mul(body->rotation, body->principal.axes);
    return (lane_start){{q.x, q.y, q.z, q.w},
                        quad_of(body->principal.moments, body->inverse_mass),
                        quad_of(cairn_free_axes(body->properties.locks).angular,
                                cairn_body_precesses(body) ? 2 : 1)};
}

static void load_inertia(tracker *self, const lane_start starts[CAIRN_LANES])
{
    const float *rows[CAIRN_LANES];
    for (int lane = 0; lane < CAIRN_LANES; lane++) {
        rows[lane] = (const float *)&starts[lane];
    }
    const lanes4 moments = lanes_gather(rows, FLOAT_OFFSET(lane_start, moments));
    const lanes4 free_axes = lanes_gather(rows, FLOAT_OFFSET(lane_start, free_axes));
    self->principal = lanes_quat_of(lanes_gather(rows, FLOAT_OFFSET(lane_start, principal)));
    self->axes = lanes_basis_of(self->principal);
    self->inertia = rigid_inertia_of(lanes3_of(moments));
    self->inverse_moments =
        (lanes3){moments.w / moments.x, moments.w / moments.y, moments.w / moments.z};
    self->free_axes = lanes3_of(free_axes);
    self->anisotropic = free_axes.w > 0;
    self->precesses = free_axes.w > 1;
    self->any_locked = lanes_any(self->anisotropic & ~self->precesses);
}

static void load_tracker(const cairn_solver_context *context, tracker *self, uint32_t first)
{
    lane_start starts[CAIRN_LANES];
    self->tracked = 0;
    self->any_anisotropic = false;
    for (uint32_t lane = 0; lane < CAIRN_LANES; lane++) {
        const uint32_t index = first + lane;
        starts[lane] = (lane_start){{0, 0, 0, 1}, {1, 1, 1, 0}, {1, 1, 1, 0}};
        if (index >= context->slots.count || !cairn_is_tracked(context, index)) {
            continue;
        }
        self->tracked |= 1U << lane;
        const cairn_body *body = &context->physics->bodies.items[context->slots.items[index]];
        if (!body->isotropic && body->inverse_mass > 0) {
            starts[lane] = start_of(body);
            self->any_anisotropic = true;
        }
    }
    self->rotation = lanes_quat_all(CAIRN_QUAT_IDENTITY);
    self->turned = (lanes3){0};
    if (self->any_anisotropic) {
        load_inertia(self, starts);
    }
}

CAIRN_INLINE void publish_start(tracker_job job)
{
    publish_velocities(job, gather_body(job, BODY_FIELD(angular_velocity)));
}

static void load_pass(void *argument, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    cairn_solver_context *context = argument;
    for (uint32_t i = begin; i < end; i += CAIRN_LANES) {
        load_tracker(context, (tracker *)context->trackers + i / CAIRN_LANES, i + 1);
    }
    for_each_tracker(context, begin, end, publish_start);
}

static void rotate_pass(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    for_each_tracker(context, begin, end, rotate);
}

static void correction_pass(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    for_each_tracker(context, begin, end, take_corrections);
}

const cairn_tracking_kernel CAIRN_WIDE(cairn_tracking_kernel) = {
    CAIRN_LANES, sizeof(tracker), load_pass, rotate_pass, correction_pass};
