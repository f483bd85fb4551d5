/* Builds a batch's rows from its bodies' present poses, and factorises their inverse mass. */
#pragma once

#include "server/physics/solver/joints/batch.h"

/* One side's cairn_solver_pose. */
typedef struct side_pose {
    lanes_quat rotation;
    lanes3 linear, angular;
    lanes3 delta_position;
    lanes3 acceleration; /* gyroscopic */
} side_pose;

typedef struct row_inputs {
    side_pose a, b;
    joint_pose pose;
    /* Those that the rows use. A point joint has no translations here. */
    joint_coordinate coordinates[CAIRN_COORDINATE_COUNT];
} row_inputs;

CAIRN_INLINE side_pose load_side(joint_job job, bool is_a, joint_side *side)
{
    const float *poses[CAIRN_LANES];
    const float *masses[CAIRN_LANES];
    CAIRN_UNROLL
    for (int lane = 0; lane < CAIRN_LANES; lane++) {
        const uint32_t body = is_a ? job.refs[lane].a : job.refs[lane].b;
        poses[lane] = (const float *)&job.context->poses[body];
        masses[lane] = (const float *)&job.context->masses[body];
    }
    const lanes4 diagonal = lanes_gather(masses, FLOAT_OFFSET(cairn_solver_mass, diagonal));
    const lanes4 products = lanes_gather(masses, FLOAT_OFFSET(cairn_solver_mass, products));
    side->inverse_inertia =
        (lanes_symmetric){diagonal.x, diagonal.y, diagonal.z, products.x, products.y, products.z};
    const lanes_quat rotation =
        lanes_quat_of(lanes_gather(poses, FLOAT_OFFSET(cairn_solver_pose, rotation)));
    side->arm = lanes_quat_rotate(rotation, side->anchor);
    const lanes4 linear = lanes_gather(poses, FLOAT_OFFSET(cairn_solver_pose, velocity));
    const lanes4 angular = lanes_gather(poses, FLOAT_OFFSET(cairn_solver_pose, angular_velocity));
    const lanes4 shift = lanes_gather(poses, FLOAT_OFFSET(cairn_solver_pose, delta_position));
    return (side_pose){rotation,
                       lanes3_of(linear),
                       lanes3_of(angular),
                       lanes3_of(shift),
                       {linear.w, angular.w, shift.w}};
}

/* The twist before any force or correction. */
CAIRN_INLINE lanes6 incoming_twist(joint_job job, const row_inputs *in)
{
    return relative_twist(job.batch,
                          &(pair_motion){in->a.linear, in->a.angular, in->b.linear, in->b.angular});
}

/* A translation's axis turns with `b`, so b's arm reaches along the free ones to a's anchor. */
CAIRN_INLINE void measure_translations(joint_job job, row_inputs *in)
{
    const cairn_joint_layout layout = job.structure->layout;
    if (layout.type == CAIRN_JOINT_DISTANCE) {
        in->coordinates[CAIRN_AXIS_X] = measure_length(in->pose.separation);
        return;
    }
    for (int axis = 0; axis < 3; axis++) {
        const joint_coordinate along = in->coordinates[axis] = measure_translation(&in->pose, axis);
        if (!cairn_has_coordinate(layout.locked, axis)) {
            job.batch->b.arm = lanes3_add_scaled(job.batch->b.arm, along.direction, along.value);
        }
    }
}

/* Whether three free rotations need their rotation vector. Friction and speeds need only axes. */
CAIRN_INLINE bool uses_rotation_vector(cairn_joint_layout layout)
{
    const unsigned springs =
        layout.type == CAIRN_JOINT_GRAB ? 0 : layout.drives[CAIRN_DRIVE_SPRING];
    const unsigned servos = layout.type == CAIRN_JOINT_BALL ? 0 : layout.servos;
    return ((springs | servos | layout.drives[CAIRN_DRIVE_LIMITS]) & CAIRN_ROTATIONS) != 0;
}

CAIRN_INLINE void measure_rotations(joint_job job, row_inputs *in, bool with_errors)
{
    const cairn_joint_layout layout = job.structure->layout;
    joint_coordinate *out = &in->coordinates[CAIRN_AXIS_ROTATION_X];
    const bool all_locked = (layout.locked & CAIRN_ROTATIONS) == CAIRN_ROTATIONS;
    if (cairn_layout_has_euler_angles(layout)) {
        const cairn_euler_axes axes = cairn_layout_euler_axes(layout);
        measure_euler_angles(&in->pose, layout, with_errors, out);
        job.batch->angle = out[axes.inner].value;
        if (!cairn_has_coordinate(layout.locked, CAIRN_AXIS_ROTATION_X + axes.outer)) {
            job.batch->outer_angle = out[axes.outer].value;
        }
    } else if (uses_rotation_vector(layout)) {
        measure_rotation_vector(&in->pose, out);
    } else {
        const bool on_a = layout.type == CAIRN_JOINT_BALL || layout.type == CAIRN_JOINT_GRAB;
        const lanes_basis axes = on_a ? lanes_basis_of(in->pose.a) : in->pose.b_axes;
        const lanes3 errors = all_locked && with_errors
                                  ? lanes_quat_log(relative_rotation(&in->pose)).vector
                                  : (lanes3){0};
        for (int axis = 0; axis < 3; axis++) {
            out[axis] = (joint_coordinate){axes.axes[axis], lanes3_component(errors, axis)};
        }
    }
    if (cairn_has_coordinate(layout.drives[CAIRN_DRIVE_LIMITS], CAIRN_COORDINATE_SWING)) {
        in->coordinates[CAIRN_COORDINATE_SWING] = measure_swing(&in->pose);
    }
    if (cairn_has_coordinate(layout.drives[CAIRN_DRIVE_LIMITS], CAIRN_COORDINATE_TWIST)) {
        in->coordinates[CAIRN_COORDINATE_TWIST] = measure_twist(&in->pose);
    }
}

/* The values of locked rotations are measured only `with_errors`. */
CAIRN_INLINE void build_rows(joint_job job, row_inputs *in, bool with_errors)
{
    joint_batch *self = job.batch;
    in->a = load_side(job, true, &self->a);
    in->b = load_side(job, false, &self->b);
    if (!job.form.point || with_errors) {
        in->pose.separation =
            lanes3_add(lanes3_add(self->offset, lanes3_sub(self->a.arm, self->b.arm)),
                       lanes3_sub(in->a.delta_position, in->b.delta_position));
    }
    if (job.form.plain) {
        return;
    }
    in->pose.a = lanes_quat_mul(in->a.rotation, self->frame_a);
    in->pose.b = lanes_quat_mul(in->b.rotation, self->frame_b);
    in->pose.b_axes = lanes_basis_of(in->pose.b);
    in->pose.angle = self->angle;
    in->pose.outer_angle = self->outer_angle;
    in->pose.camber = self->camber;
    if (!job.form.point) {
        measure_translations(job, in);
    }
    measure_rotations(job, in, with_errors);
    for (int row = job.form.point ? 3 : 0; row < job.form.rows; row++) {
        job.rows[row].at = in->coordinates[job.structure->coordinates[row]];
    }
}

/* The twist that a unit impulse causes: V = linear P + couplingᵀ T, and Ω = coupling P + angular T.
 */
typedef struct anchor_response {
    lanes_symmetric linear;
    lanes_basis coupling;
    lanes_symmetric angular;
} anchor_response;

/* With C = I⁻¹ [r]×, the blocks are m⁻¹ - [r]× C, C and I⁻¹. */
CAIRN_INLINE anchor_response response_of_side(const joint_side *side)
{
    const lanes_symmetric *m = &side->inverse_inertia;
    const lanes3 r = side->arm;
    const lanes3 columns[] = {{m->xx, m->xy, m->xz}, {m->xy, m->yy, m->yz}, {m->xz, m->yz, m->zz}};
    const lanes3 x = lanes3_sub(lanes3_scale(columns[1], r.z), lanes3_scale(columns[2], r.y));
    const lanes3 y = lanes3_sub(lanes3_scale(columns[2], r.x), lanes3_scale(columns[0], r.z));
    const lanes3 z = lanes3_sub(lanes3_scale(columns[0], r.y), lanes3_scale(columns[1], r.x));
    const lanes3 from_x = lanes3_cross(x, r);
    const lanes3 from_y = lanes3_cross(y, r);
    const lanes3 mass = side->inverse_mass;
    return (anchor_response){{mass.x + from_x.x, mass.y + from_y.y, mass.z + lanes3_cross(z, r).z,
                              from_x.y, from_x.z, from_y.z},
                             {{x, y, z}},
                             *m};
}

CAIRN_INLINE lanes_symmetric add_symmetric(lanes_symmetric a, lanes_symmetric b)
{
    return (lanes_symmetric){a.xx + b.xx, a.yy + b.yy, a.zz + b.zz,
                             a.xy + b.xy, a.xz + b.xz, a.yz + b.yz};
}

CAIRN_INLINE anchor_response response_of_anchor(const joint_batch *self)
{
    const anchor_response a = response_of_side(&self->a);
    const anchor_response b = response_of_side(&self->b);
    const lanes3 *ca = a.coupling.axes;
    const lanes3 *cb = b.coupling.axes;
    return (anchor_response){
        add_symmetric(a.linear, b.linear),
        {{lanes3_add(ca[0], cb[0]), lanes3_add(ca[1], cb[1]), lanes3_add(ca[2], cb[2])}},
        add_symmetric(a.angular, b.angular)};
}

/* K = J M⁻¹ Jᵀ. */
CAIRN_INLINE void fill_matrix(joint_job job, const anchor_response *w)
{
    if (job.form.point) {
        const lanes block[] = {w->linear.xx, w->linear.xy, w->linear.yy,
                               w->linear.xz, w->linear.yz, w->linear.zz};
        memcpy(job.matrix, block, sizeof block);
    }
    for (int row = job.form.point ? 3 : 0; row < job.form.rows; row++) {
        const lanes3 d = job.rows[row].at.direction;
        const lanes6 twist = is_angular(job, row) ? (lanes6){lanes_basis_unapply(&w->coupling, d),
                                                             lanes_symmetric_apply(&w->angular, d)}
                                                  : (lanes6){lanes_symmetric_apply(&w->linear, d),
                                                             lanes_basis_apply(&w->coupling, d)};
        lanes *entries = &job.matrix[lower(row, 0)];
        if (job.form.point) {
            memcpy(entries, &twist.linear, sizeof twist.linear);
        }
        for (int column = job.form.point ? 3 : 0; column <= row; column++) {
            entries[column] = along_row(job, column, &twist);
        }
    }
}

/* One row of the factorisation. A row along which nothing can move, or which repeats those before
 * it, is left out. Gives the lanes in which it repeats them: only doubles can tell if it must. */
CAIRN_INLINE lanes_mask factorise_row(joint_job job, int row, lanes immobile_below)
{
    lanes *entries = &job.matrix[lower(row, 0)];
    const lanes whole = entries[row];
    lanes scaled[CAIRN_AXIS_COUNT] = {0}; /* L D */
    lanes pivot = whole;
    for (int column = 0; column < job.form.locked && column < row; column++) {
        const lanes *above = &job.matrix[lower(column, 0)];
        lanes entry = entries[column];
        for (int k = 0; k < column; k++) {
            entry -= scaled[k] * above[k];
        }
        scaled[column] = entry;
        entries[column] = entry * above[column];
        pivot -= entry * entries[column];
    }
    for (int column = job.form.locked; column < row; column++) {
        const lanes *above = &job.matrix[lower(column, 0)];
        lanes entry = entries[column];
        for (int k = 0; k < job.form.locked; k++) {
            entry -= scaled[k] * above[k];
        }
        entries[column] = entry;
    }
    const lanes_mask mobile = whole > immobile_below;
    const lanes_mask independent = mobile & (pivot > CAIRN_DEPENDENT_ROW * whole);
    entries[row] = lanes_keep(independent, row < job.form.locked ? 1 / pivot : pivot);
    return mobile & ~independent;
}

/* Gives the lanes that have a dependent row. */
CAIRN_INLINE uint32_t factorise(joint_job job)
{
    const anchor_response w = response_of_anchor(job.batch);
    const lanes linear_floor = CAIRN_IMMOBILE_ROW * job.batch->unlocked_inverse_mass + 1e-30f;
    const lanes angular_floor =
        CAIRN_IMMOBILE_ROW * (w.angular.xx + w.angular.yy + w.angular.zz) + 1e-30f;
    lanes_mask dependent = {0};
    fill_matrix(job, &w);
    for (int row = 0; row < job.form.locked; row++) {
        dependent |= factorise_row(job, row, is_angular(job, row) ? angular_floor : linear_floor);
    }
    for (int row = job.form.locked; row < job.form.rows; row++) {
        dependent |= factorise_row(job, row, is_angular(job, row) ? angular_floor : linear_floor);
    }
    return lanes_bits(dependent);
}

/* Of a free row, with the locked ones holding. Zero if it is left out. */
CAIRN_INLINE lanes inverse_mass_of_row(joint_job job, int row)
{
    return job.matrix[lower(row, row)];
}
