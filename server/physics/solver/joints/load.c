/* Fills batches from the joints and their bodies, once a step. */
#include "server/physics/solver/joints/batch.h"

/* One end of a joint, in the world's axes. One that cannot move is centred on its anchor. */
typedef struct joint_end {
    const cairn_body *body; /* NULL unless it is dynamic */
    cairn_position center;
    cairn_transform frame; /* about that centre */
} joint_end;

/* What a lane takes from its joint. Each w is named after the vector. */
typedef struct lane_start {
    cairn_quad anchor_a_size, anchor_b_camber, offset_force_load;
    cairn_quad force_angle, torque_outer_angle, pivot_torque_load;
    cairn_quat frame_a, frame_b, goal;
} lane_start;

#define START_QUAD(starts, field) lanes_gather(starts, FLOAT_OFFSET(lane_start, field))

CAIRN_INLINE joint_end end_of(const cairn_physics *physics, uint32_t slot, uint32_t solver_body,
                              cairn_pose frame, bool with_rotation)
{
    if (slot == CAIRN_NO_INDEX) {
        return (joint_end){NULL, frame.position, {.rotation = frame.rotation}};
    }
    const cairn_body *body = &physics->bodies.items[slot];
    const cairn_vec3 arm = quat_rotate(
        body->rotation, vec3_sub(position_to_vec3(frame.position), body->measures->center));
    const cairn_quat rotation =
        with_rotation ? quat_mul(body->rotation, frame.rotation) : CAIRN_QUAT_IDENTITY;
    if (solver_body == CAIRN_SOLVER_GROUND) {
        return (joint_end){NULL, position_add(body->center, arm), {.rotation = rotation}};
    }
    return (joint_end){body->inverse_mass > 0 ? body : NULL, body->center, {arm, rotation}};
}

static float inverse_inertia_of(const joint_end *end)
{
    const cairn_vec3 moments = end->body ? end->body->principal.moments : (cairn_vec3){1, 1, 1};
    return end->body ? end->body->inverse_mass / (moments.x + moments.y + moments.z) : 0;
}

/* A fixed joint's `frequency` is that of all its ways of moving. That needs six independent springs
 * where the bodies' motions do not couple: at the point between their centres that their inverse
 * inertias weight, along the lighter one's principal axes. Gives how far a's anchor moves. */
static cairn_vec3 decouple_frames(joint_end *a, joint_end *b)
{
    const float weight = inverse_inertia_of(a) / (inverse_inertia_of(a) + inverse_inertia_of(b));
    const joint_end *lighter = !b->body || (a->body && weight >= 0.5f) ? a : b;
    const cairn_transform shift = {
        vec3_negate(vec3_lerp(quat_unrotate(b->frame.rotation, b->frame.position),
                              quat_unrotate(a->frame.rotation, a->frame.position), weight)),
        quat_mul(quat_inverse(lighter->frame.rotation),
                 quat_mul(lighter->body->rotation, lighter->body->principal.axes))};
    const cairn_vec3 before = a->frame.position;
    a->frame = transform_mul(a->frame, shift);
    b->frame = transform_mul(b->frame, shift);
    return vec3_sub(a->frame.position, before);
}

/* The target, from the world's axes as they were at the joint's creation to b's frame. */
static cairn_quat goal_of(const cairn_joint_def *def)
{
    const cairn_quat first = quat_mul(def->frames.initial, def->frames.b.rotation);
    return quat_normalize(quat_mul(quat_inverse(first), quat_mul(def->target_rotation, first)));
}

static bool is_leaf(const cairn_solver_context *context, uint32_t body)
{
    return body != CAIRN_SOLVER_GROUND && body <= context->group->bodies.count &&
           __builtin_popcount(context->contact_totals.items[body].joint_colours) == 1;
}

/* An error in a locked rotation moves all that lies beyond the joint, and not just its own body. */
CAIRN_INLINE float leverage_of(joint_job job, cairn_constraint_ref ref)
{
    const bool locks_rotation = !job.form.plain && (job.structure->layout.locked & CAIRN_ROTATIONS);
    return locks_rotation && !is_leaf(job.context, ref.a) && !is_leaf(job.context, ref.b)
               ? CAIRN_JOINT_LEVERAGE
               : 1;
}

/* The warm start is the last reaction, eased towards its mean as a contact's is. */
CAIRN_INLINE void load_reaction(lane_start *start, const cairn_joint *joint,
                                const cairn_solver_context *context, cairn_vec3 pivot)
{
    const float dt = context->physics->dt;
    const float easing = dt / (CAIRN_WARM_START_RELAX_TIME + dt);
    const cairn_joint_results *solved = &joint->solved;
    const cairn_vec3 force =
        vec3_lerp(solved->reaction.linear, solved->usual_reaction.linear, easing);
    const cairn_vec3 torque =
        vec3_sub(vec3_lerp(solved->reaction.angular, solved->usual_reaction.angular, easing),
                 vec3_cross(pivot, force));
    start->force_angle = quad_of(vec3_scale(force, context->substep), joint->def.frames.angle);
    start->torque_outer_angle =
        quad_of(vec3_scale(torque, context->substep), joint->def.frames.outer_angle);
}

CAIRN_INLINE void load_lane(joint_job job, int lane, const cairn_joint *joint, lane_start *start)
{
    const cairn_physics *physics = job.context->physics;
    const cairn_joint_frames *frames = &joint->def.frames;
    const cairn_pose on_a = {position_add((cairn_position){0}, frames->a.position),
                             frames->a.rotation};
    joint_end a = end_of(physics, joint->bodies[0], job.refs[lane].a, on_a, !job.form.plain);
    joint_end b = end_of(physics, joint->bodies[1], job.refs[lane].b, frames->b, !job.form.plain);
    if (!a.body && !b.body) {
        __builtin_unreachable(); /* only a dynamic body lists a joint */
    }
    cairn_vec3 pivot = {0};
    if (!job.form.point && joint->layout.type == CAIRN_JOINT_FIXED &&
        joint->def.spring.frequency > 0) {
        pivot = decouple_frames(&a, &b);
    }
    const cairn_body *first = a.body ? a.body : b.body;
    const cairn_body *second = b.body ? b.body : a.body;
    const float radii[] = {first->measures->outer_radius, second->measures->outer_radius};
    const float leverage = leverage_of(job, job.refs[lane]);
    start->anchor_a_size = quad_of(a.frame.position, leverage * cairn_max(radii[0], radii[1]));
    start->anchor_b_camber = quad_of(b.frame.position, frames->camber);
    start->offset_force_load = quad_of(position_sub(a.center, b.center),
                                       cairn_max(first->inverse_mass, second->inverse_mass));
    start->pivot_torque_load =
        quad_of(pivot, leverage * cairn_max(first->inverse_mass / radii[0],
                                            second->inverse_mass / radii[1]));
    start->frame_a = a.frame.rotation;
    start->frame_b = b.frame.rotation;
    const bool has_goal = joint->layout.type == CAIRN_JOINT_BALL && joint->layout.servos != 0;
    start->goal = has_goal ? goal_of(&joint->def) : CAIRN_QUAT_IDENTITY;
    load_reaction(start, joint, job.context, pivot);
}

static void load_spring(joint_job job, joint_drive *drive, int lane, const cairn_joint *joint,
                        int coordinate)
{
    const cairn_joint_axis axis = cairn_joint_coordinate(&joint->def, coordinate);
    const float omega = (float)(2 * CAIRN_PI) * axis.spring.frequency;
    const bool is_grab = joint->layout.type == CAIRN_JOINT_GRAB;
    drive->spring.tuned_mass[lane] = joint->solved.spring_masses[coordinate];
    if (is_grab && coordinate >= CAIRN_AXIS_ROTATION_X) {
        drive->spring.damping_per_mass[lane] = CAIRN_GRAB_SPIN_DAMPING;
        return;
    }
    drive->spring.stiffness[lane] = axis.spring.stiffness;
    drive->spring.damping[lane] = axis.spring.damping_coefficient;
    drive->spring.rest[lane] = axis.rest;
    drive->spring.stiffness_per_mass[lane] = omega * omega;
    drive->spring.damping_per_mass[lane] = 2 * axis.spring.damping * omega;
    drive->spring.may_be_stiff[lane] = joint->was_direct && omega == 0 ? -1 : 0;
    if (is_grab) {
        const float given = joint->def.motor.max_force;
        const float inverse_mass =
            job.context->physics->bodies.items[joint->bodies[0]].inverse_mass;
        drive->bound[lane] =
            job.context->substep * (given > 0 ? given : CAIRN_GRAB_ACCELERATION / inverse_mass);
    }
}

static void load_drives(joint_job job, int lane, const cairn_joint *joint)
{
    const float h = job.context->substep;
    for (int i = 0; i < drive_count(job); i++) {
        const cairn_drive_entry entry = job.structure->drives[i];
        const int coordinate = job.structure->coordinates[entry.row];
        joint_drive *drive = &job.drives[i];
        drive->impulse[lane] = joint->solved.forces[entry.kind][coordinate] * h;
        if (entry.kind == CAIRN_DRIVE_SPRING) {
            load_spring(job, drive, lane, joint, coordinate);
        } else if (entry.kind == CAIRN_DRIVE_FRICTION) {
            drive->bound[lane] = joint->def.friction * h;
        } else if (entry.kind == CAIRN_DRIVE_MOTOR) {
            const cairn_joint_motor motor = cairn_joint_coordinate(&joint->def, coordinate).motor;
            const float most = motor.speed != 0 ? fabsf(motor.speed) : CAIRN_MAX_SPEED;
            drive->bound[lane] = motor.max_force * h;
            drive->motor.speed[lane] = motor.servo ? most : motor.speed;
            drive->motor.goal[lane] = motor.target;
        } else {
            const cairn_joint_limits limits =
                cairn_joint_coordinate(&joint->def, coordinate).limits;
            drive->limits.low[lane] = limits.low;
            drive->limits.high[lane] = limits.high;
        }
    }
}

CAIRN_INLINE void load_starts(joint_job job, const float *const starts[])
{
    joint_batch *self = job.batch;
    const lanes4 anchor_a = START_QUAD(starts, anchor_a_size);
    const lanes4 anchor_b = START_QUAD(starts, anchor_b_camber);
    const lanes4 offset = START_QUAD(starts, offset_force_load);
    const lanes4 force = START_QUAD(starts, force_angle);
    const lanes4 torque = START_QUAD(starts, torque_outer_angle);
    const lanes4 pivot = START_QUAD(starts, pivot_torque_load);
    self->a.anchor = lanes3_of(anchor_a);
    self->b.anchor = lanes3_of(anchor_b);
    self->offset = lanes3_of(offset);
    self->initial = (lanes6){lanes3_of(force), lanes3_of(torque)};
    self->total = (lanes6){0};
    self->pivot = lanes3_of(pivot);
    self->size = anchor_a.w;
    self->load_per_force = offset.w;
    self->load_per_torque = pivot.w;
    if (!job.form.plain) {
        self->frame_a = lanes_quat_of(START_QUAD(starts, frame_a));
        self->frame_b = lanes_quat_of(START_QUAD(starts, frame_b));
        self->goal = lanes_quat_of(START_QUAD(starts, goal));
        self->angle = force.w;
        self->outer_angle = torque.w;
        self->camber = anchor_b.w;
    }
}

CAIRN_INLINE void load_masses(joint_job job)
{
    const float *a[CAIRN_LANES];
    const float *b[CAIRN_LANES];
    CAIRN_UNROLL
    for (int lane = 0; lane < CAIRN_LANES; lane++) {
        a[lane] = (const float *)&job.context->masses[job.refs[lane].a];
        b[lane] = (const float *)&job.context->masses[job.refs[lane].b];
    }
    const lanes4 of_a = lanes_gather(a, FLOAT_OFFSET(cairn_solver_mass, linear));
    const lanes4 of_b = lanes_gather(b, FLOAT_OFFSET(cairn_solver_mass, linear));
    job.batch->a.inverse_mass = lanes3_of(of_a);
    job.batch->b.inverse_mass = lanes3_of(of_b);
    job.batch->unlocked_inverse_mass = of_a.w + of_b.w;
}

static bool wants_direct_solver(const cairn_joint *joint)
{
    return !joint->settled || joint->solved.specific_load > CAIRN_DIRECT_LOAD ||
           joint->solved.gap > CAIRN_DIRECT_LASTING_GAP;
}

CAIRN_INLINE void load_batch(joint_job job)
{
    static const lane_start blank = {
        .frame_a = {0, 0, 0, 1}, .frame_b = {0, 0, 0, 1}, .goal = {0, 0, 0, 1}};
    const cairn_joints *joints = &job.context->physics->joints;
    lane_start starts[CAIRN_LANES];
    const float *rows[CAIRN_LANES];
    job.batch->is_new = (lanes){0};
    for (int i = 0; i < drive_count(job); i++) {
        job.drives[i] = (joint_drive){.bound = lanes_all(INFINITY)};
    }
#pragma GCC unroll 1
    for (int lane = 0; lane < CAIRN_LANES; lane++) {
        rows[lane] = (const float *)&blank;
        if (job.refs[lane].index == CAIRN_NO_INDEX) {
            continue;
        }
        const cairn_joint *joint = &joints->all.items[job.refs[lane].index];
        load_lane(job, lane, joint, &starts[lane]);
        if (!job.form.plain) {
            load_drives(job, lane, joint);
        }
        rows[lane] = (const float *)&starts[lane];
        job.batch->is_new[lane] = joint->settled ? 0 : INFINITY;
        job.info->eligible |= (uint8_t)((joint->in_net_at != joints->topology) << lane);
        job.info->persistent |= (uint8_t)(wants_direct_solver(joint) << lane);
    }
    load_starts(job, rows);
    load_masses(job);
}

CAIRN_DEFINE_JOINT_PASS(cairn_joints_load, load_batch)
