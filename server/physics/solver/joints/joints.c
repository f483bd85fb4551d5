#include "server/physics/solver/joints/joints.h"

#include "server/physics/solver/bodies.h"

static cairn_softness spring_softness(cairn_joint_spring spring, float h)
{
    if (spring.frequency == 0) {
        return (cairn_softness){0};
    }
    const float omega = (float)(2 * CAIRN_PI) * spring.frequency;
    const float drag = 2 * spring.damping + h * omega;
    return (cairn_softness){omega / drag, 1 / (1 + h * omega * drag)};
}

static void soften(cairn_solver_joint *self, float h)
{
    const cairn_joint_def *def = &self->joint->def;
    if (def->type == CAIRN_JOINT_GRAB) {
        const cairn_joint_spring usual = {CAIRN_GRAB_FREQUENCY, 1};
        self->held_softness = spring_softness(def->spring.frequency > 0 ? def->spring : usual, h);
        self->sprung_softness = (cairn_softness){0, 1 / (1 + h * CAIRN_GRAB_SPIN_DAMPING)};
    } else {
        self->sprung_softness = spring_softness(def->spring, h);
        self->held_softness =
            def->type == CAIRN_JOINT_FIXED ? self->sprung_softness : (cairn_softness){0};
    }
}

/* Gives the end's centre. One that cannot move is taken to be centred on its anchor. */
static cairn_position load_end(cairn_desk *desk, uint32_t slot, cairn_pose frame,
                               cairn_joint_end *end)
{
    *end = (cairn_joint_end){CAIRN_SOLVER_GROUND, {.rotation = frame.rotation}};
    if (slot == CAIRN_NO_INDEX) {
        return frame.position;
    }
    const cairn_body *body = &desk->physics->bodies.items[slot];
    const cairn_vec3 arm = vec3_sub(position_to_vec3(frame.position), body->measures->center);
    end->body = cairn_desk_seat(desk, slot, CAIRN_NO_INDEX);
    if (end->body != CAIRN_SOLVER_GROUND) {
        end->frame.position = arm;
        return body->center;
    }
    end->frame.rotation = quat_mul(body->rotation, frame.rotation);
    return position_add(body->center, quat_rotate(body->rotation, arm));
}

static cairn_twist twist_lerp(cairn_twist from, cairn_twist to, float fraction)
{
    return (cairn_twist){vec3_lerp(from.linear, to.linear, fraction),
                         vec3_lerp(from.angular, to.angular, fraction)};
}

void cairn_joints_load(cairn_desk *desk)
{
    const cairn_span span = desk->group->joints;
    const float easing = desk->physics->dt / (CAIRN_LOAD_EASING + desk->physics->dt);
    cairn_array_resize(&desk->joints, span.count);
    for (uint32_t i = 0; i < span.count; i++) {
        cairn_solver_joint *self = &desk->joints.items[i];
        cairn_joint *joint =
            &desk->physics->joints.all.items[desk->plan->joints.items[span.first + i]];
        const cairn_joint_frames *frames = &joint->def.frames;
        const cairn_pose frame_a = {position_add((cairn_position){0}, frames->a.position),
                                    frames->a.rotation};
        const cairn_position center_a = load_end(desk, joint->bodies[0], frame_a, &self->a);
        const cairn_position center_b = load_end(desk, joint->bodies[1], frames->b, &self->b);
        self->joint = joint;
        self->offset = position_sub(center_a, center_b);
        self->applied = (cairn_wrench){0};
        self->impulses = cairn_joint_loads_scale(joint->loads, desk->substep);
        self->reaction = cairn_twist_scale(
            twist_lerp(joint->reaction, joint->usual_reaction, easing), desk->substep);
        self->total = (cairn_twist){0};
        soften(self, desk->substep);
        const float pull = vec3_length(joint->mean_reaction.linear);
        desk->tallies.items[self->a.body].tension += pull * vec3_length(self->a.frame.position);
        desk->tallies.items[self->b.body].tension += pull * vec3_length(self->b.frame.position);
    }
}

static cairn_row_masses masses_of(const cairn_desk *desk, const cairn_solver_joint *self)
{
    return (cairn_row_masses){&desk->masses[self->a.body], &desk->masses[self->b.body]};
}

static cairn_response velocities_of(const cairn_desk *desk, const cairn_solver_joint *self)
{
    const cairn_solver_body *a = &desk->bodies[self->a.body];
    const cairn_solver_body *b = &desk->bodies[self->b.body];
    return (cairn_response){a->velocity, a->spin, b->velocity, b->spin};
}

static void set_velocities(cairn_desk *desk, const cairn_solver_joint *self, cairn_response motion)
{
    desk->bodies[self->a.body].velocity = motion.linear_a;
    desk->bodies[self->a.body].spin = motion.angular_a;
    desk->bodies[self->b.body].velocity = motion.linear_b;
    desk->bodies[self->b.body].spin = motion.angular_b;
}

static inline void respond(cairn_response *motion, const cairn_response *response, float impulse)
{
    motion->linear_a += response->linear_a * impulse;
    motion->angular_a += response->angular_a * impulse;
    motion->linear_b += response->linear_b * impulse;
    motion->angular_b += response->angular_b * impulse;
}

/* Turning bodies move in curves. A sub-step aims along the chord, as in the SHAKE method, since
 * going straight and being pulled back would drain a swing of its energy. */
static cairn_twist find_curve(const cairn_desk *desk, const cairn_solver_joint *self,
                              cairn_vec3 separation)
{
    const cairn_response motion = velocities_of(desk, self);
    const cairn_vec3 spin_a = quad_to_vec3(motion.angular_a);
    const cairn_vec3 spin_b = quad_to_vec3(motion.angular_b);
    const cairn_vec3 swing_a = vec3_cross(spin_a, self->rows.arm_a);
    const cairn_vec3 swing_b = vec3_cross(spin_b, self->rows.arm_b);
    const cairn_vec3 parting =
        vec3_add(quad_to_vec3(motion.linear_a - motion.linear_b), vec3_sub(swing_a, swing_b));
    cairn_vec3 bend = vec3_sub(vec3_cross(spin_a, swing_a), vec3_cross(spin_b, swing_b));
    if (self->joint->def.type == CAIRN_JOINT_SLIDER) {
        bend = vec3_add(
            bend, vec3_cross(spin_b, vec3_add_scaled(vec3_cross(spin_b, separation), parting, -2)));
    } else if (self->joint->def.type == CAIRN_JOINT_DISTANCE) {
        const float square = vec3_length_squared(separation) +
                             vec3_length_squared(vec3_scale(parting, desk->substep)) + 1e-12f;
        bend = vec3_add_scaled(bend, separation,
                               vec3_length_squared(vec3_cross(parting, separation)) /
                                   (square * square));
    }
    /* The estimate fades out for turns too large for it to hold. */
    const float turn = desk->substep * (vec3_length(spin_a) + vec3_length(spin_b));
    const float share = desk->substep / 2 * cairn_max(1 - 4 * turn * turn, 0);
    return (cairn_twist){vec3_scale(bend, share), vec3_scale(vec3_cross(spin_a, spin_b), share)};
}

static void build_rows(cairn_desk *desk, cairn_solver_joint *self)
{
    const cairn_quat a = cairn_bodies_rotation(desk, self->a.body);
    const cairn_quat b = cairn_bodies_rotation(desk, self->b.body);
    cairn_rows *rows = &self->rows;
    rows->arm_a = quat_rotate(a, self->a.frame.position);
    rows->arm_b = quat_rotate(b, self->b.frame.position);
    const cairn_vec3 shift =
        quad_to_vec3(desk->bodies[self->a.body].shift - desk->bodies[self->b.body].shift);
    const cairn_joint_pose pose = {
        quat_mul(a, self->a.frame.rotation), quat_mul(b, self->b.frame.rotation),
        vec3_add(vec3_add(self->offset, vec3_sub(rows->arm_a, rows->arm_b)), shift)};
    rows->curve = find_curve(desk, self, pose.separation);
    cairn_rows_build(rows, &self->joint->def, &pose, masses_of(desk, self));
}

/* A ball's swing has no lower limit. */
static float low_limit(const cairn_joint_def *def)
{
    return def->type == CAIRN_JOINT_BALL ? -CAIRN_NO_GAP : def->limits.low;
}

/* Moves the bodies towards where the joint has them, and leaves their velocities alone. */
static void mend(cairn_desk *desk, const cairn_solver_joint *self)
{
    const cairn_rows *rows = &self->rows;
    const cairn_joint_def *def = &self->joint->def;
    const float most = CAIRN_JOINT_MENDING_SPEED * desk->substep;
    cairn_response moved = {0};
    if (self->held_softness.leak == 0) {
        const float share = cairn_min(CAIRN_JOINT_MENDING_SHARE, most / (rows->misfit + 1e-30f));
        for (uint32_t i = 0; i < rows->held_count; i++) {
            const cairn_row *row = &rows->held[i];
            respond(&moved, &row->response, -share * row->mass * row->error);
        }
    }
    if (def->limits.enabled) {
        const cairn_row *row = &rows->drive;
        const float excess = row->error - cairn_clamp(row->error, low_limit(def), def->limits.high);
        respond(&moved, &row->response,
                -row->mass * cairn_clamp(CAIRN_JOINT_MENDING_SHARE * excess, -most, most));
    }
    desk->bodies[self->a.body].shift += moved.linear_a;
    desk->bodies[self->a.body].turn += moved.angular_a;
    desk->bodies[self->b.body].shift += moved.linear_b;
    desk->bodies[self->b.body].turn += moved.angular_b;
}

static cairn_wrench sum_impulses(const cairn_solver_joint *self)
{
    const cairn_rows *rows = &self->rows;
    const cairn_joint_loads *impulses = &self->impulses;
    cairn_wrench sum = {0};
    for (uint32_t i = 0; i < rows->held_count; i++) {
        cairn_wrench_add(&sum, &rows->held[i].wrench, self->held[i]);
    }
    for (uint32_t i = 0; i < rows->sprung_count; i++) {
        cairn_wrench_add(&sum, &rows->sprung[i].wrench, impulses->sprung[i]);
    }
    if (rows->driven) {
        cairn_wrench_add(&sum, &rows->drive.wrench,
                         impulses->motor + impulses->low - impulses->high);
    }
    return sum;
}

/* The bodies have been given the last sub-step's impulse again, so only the difference is added. */
static void warm_start(cairn_desk *desk, cairn_solver_joint *self)
{
    const cairn_wrench last = cairn_wrench_at(&self->rows, self->reaction);
    for (uint32_t i = 0; i < self->rows.held_count; i++) {
        const cairn_row *row = &self->rows.held[i];
        self->held[i] = row->mass * cairn_wrench_rate(&last, row->response);
    }
    cairn_wrench change = sum_impulses(self);
    cairn_wrench_add(&change, &self->applied, -1);
    const cairn_response response = cairn_wrench_response(&change, masses_of(desk, self));
    cairn_response motion = velocities_of(desk, self);
    respond(&motion, &response, 1);
    set_velocities(desk, self, motion);
}

void cairn_joints_aim(cairn_desk *desk)
{
    for (uint32_t i = 0; i < desk->joints.count; i++) {
        build_rows(desk, &desk->joints.items[i]);
        mend(desk, &desk->joints.items[i]);
        warm_start(desk, &desk->joints.items[i]);
    }
}

static inline float rate_of(const cairn_row *row, const cairn_response *motion)
{
    return cairn_wrench_rate(&row->wrench, *motion) + row->drift;
}

static inline void set_impulse(const cairn_row *row, cairn_response *motion, float *held,
                               float wanted)
{
    respond(motion, &row->response, wanted - *held);
    *held = wanted;
}

static inline void solve_soft(const cairn_row *row, cairn_softness softness, cairn_response *motion,
                              float *held)
{
    const float rate = rate_of(row, motion) + softness.bias_rate * row->error;
    set_impulse(row, motion, held, (1 - softness.leak) * (*held - row->mass * rate));
}

/* `side` is 1 for the low limit, and -1 for the high. */
static void solve_limit(const cairn_row *row, float side, float allowed_speed,
                        cairn_response *motion, float *held)
{
    const float rate = side * rate_of(row, motion) + cairn_max(allowed_speed, 0);
    const float wanted = cairn_max(*held - row->mass * rate, 0);
    respond(motion, &row->response, side * (wanted - *held));
    *held = wanted;
}

static void solve_drive(cairn_solver_joint *self, cairn_response *motion, float h)
{
    const cairn_joint_def *def = &self->joint->def;
    const cairn_row *row = &self->rows.drive;
    cairn_joint_loads *impulses = &self->impulses;
    if (def->motor.max_force > 0) {
        const float most = def->motor.max_force * h;
        const float excess = rate_of(row, motion) - def->motor.speed;
        set_impulse(row, motion, &impulses->motor,
                    cairn_clamp(impulses->motor - row->mass * excess, -most, most));
    }
    if (def->limits.enabled) {
        solve_limit(row, 1, (row->error - low_limit(def)) / h, motion, &impulses->low);
        solve_limit(row, -1, (def->limits.high - row->error) / h, motion, &impulses->high);
    }
}

static void limit_grab(const cairn_desk *desk, cairn_solver_joint *self, cairn_response *motion)
{
    const float given = self->joint->def.motor.max_force;
    const float most =
        desk->substep *
        (given > 0 ? given : CAIRN_GRAB_ACCELERATION / desk->masses[self->a.body].linear[3]);
    const float pull = vec3_length(quad_to_vec3(sum_impulses(self).linear));
    for (uint32_t i = 0; i < self->rows.held_count && pull > most; i++) {
        set_impulse(&self->rows.held[i], motion, &self->held[i], self->held[i] * (most / pull));
    }
}

static void solve_joint(cairn_desk *desk, cairn_solver_joint *self)
{
    const cairn_rows *rows = &self->rows;
    cairn_response motion = velocities_of(desk, self);
    for (uint32_t i = 0; i < rows->held_count; i++) {
        solve_soft(&rows->held[i], self->held_softness, &motion, &self->held[i]);
    }
    for (uint32_t i = 0; i < rows->sprung_count; i++) {
        solve_soft(&rows->sprung[i], self->sprung_softness, &motion, &self->impulses.sprung[i]);
    }
    if (rows->driven) {
        solve_drive(self, &motion, desk->substep);
    }
    if (self->joint->def.type == CAIRN_JOINT_GRAB) {
        limit_grab(desk, self, &motion);
    }
    set_velocities(desk, self, motion);
}

void cairn_joints_sweep(cairn_desk *desk)
{
    for (uint32_t i = 0; i < desk->joints.count; i++) {
        solve_joint(desk, &desk->joints.items[i]);
    }
}

static cairn_twist at_anchor(const cairn_solver_joint *self, const cairn_wrench *wrench)
{
    const cairn_vec3 force = quad_to_vec3(wrench->linear);
    return (cairn_twist){
        force, vec3_sub(quad_to_vec3(wrench->turn_a), vec3_cross(self->rows.arm_a, force))};
}

static void add_to_total(cairn_solver_joint *self, cairn_twist impulse)
{
    self->total = (cairn_twist){vec3_add(self->total.linear, impulse.linear),
                                vec3_add(self->total.angular, impulse.angular)};
}

void cairn_joints_conclude(cairn_desk *desk)
{
    for (uint32_t i = desk->joints.count; i-- > 0;) {
        cairn_solver_joint *self = &desk->joints.items[i];
        solve_joint(desk, self);
        self->applied = sum_impulses(self);
        self->reaction = at_anchor(self, &self->applied);
        add_to_total(self, self->reaction);
    }
}

void cairn_joints_brace(cairn_desk *desk)
{
    for (uint32_t i = 0; i < desk->joints.count; i++) {
        build_rows(desk, &desk->joints.items[i]);
    }
}

void cairn_joints_bear_bounce(cairn_desk *desk)
{
    for (uint32_t i = 0; i < desk->joints.count; i++) {
        cairn_solver_joint *self = &desk->joints.items[i];
        cairn_response motion = velocities_of(desk, self);
        cairn_wrench borne = {0};
        for (uint32_t k = 0; k < self->rows.held_count && self->held_softness.leak == 0; k++) {
            const cairn_row *row = &self->rows.held[k];
            const float impulse = -row->mass * cairn_wrench_rate(&row->wrench, motion);
            respond(&motion, &row->response, impulse);
            cairn_wrench_add(&borne, &row->wrench, impulse);
        }
        set_velocities(desk, self, motion);
        add_to_total(self, at_anchor(self, &borne));
    }
}

/* A torque counts as a force at the body's rim. */
static float strain_on(const cairn_desk *desk, const cairn_joint *joint, uint32_t side)
{
    if (joint->bodies[side] == CAIRN_NO_INDEX) {
        return 0;
    }
    const cairn_body *body = &desk->physics->bodies.items[joint->bodies[side]];
    return body->inverse_mass *
           (vec3_length(joint->mean_reaction.linear) +
            vec3_length(joint->mean_reaction.angular) / body->measures->outer_radius);
}

static void store_joint(const cairn_desk *desk, const cairn_solver_joint *self)
{
    const float dt = desk->physics->dt;
    cairn_joint *joint = self->joint;
    const float size = vec3_length(self->total.linear) + vec3_length(self->total.angular);
    if (!isfinite(size + joint->def.frames.angle)) {
        joint->loads = (cairn_joint_loads){0};
        joint->reaction = joint->mean_reaction = joint->usual_reaction = (cairn_twist){0};
        joint->def.frames.angle = 0;
        return;
    }
    joint->loads = cairn_joint_loads_scale(self->impulses, 1 / desk->substep);
    joint->reaction = cairn_twist_scale(self->reaction, 1 / desk->substep);
    joint->mean_reaction = cairn_twist_scale(self->total, 1 / dt);
    joint->usual_reaction =
        twist_lerp(joint->usual_reaction, joint->reaction, dt / (CAIRN_LOAD_MEMORY + dt));
    joint->strain = cairn_max(joint->strain > 1 ? joint->strain * CAIRN_STRAIN_MEMORY : 0,
                              cairn_max(strain_on(desk, joint, 0), strain_on(desk, joint, 1)));
}

void cairn_joints_store(cairn_desk *desk)
{
    for (uint32_t i = 0; i < desk->joints.count; i++) {
        build_rows(desk, &desk->joints.items[i]);
        mend(desk, &desk->joints.items[i]);
        store_joint(desk, &desk->joints.items[i]);
    }
}
