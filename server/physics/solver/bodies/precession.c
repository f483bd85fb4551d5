#include "server/physics/solver/bodies/precession.h"

#include "server/physics/bodies/free_rotation.h"
#include "server/physics/solver/bodies/bodies.h"

/* A body in each lane. Its vectors and rotations are along its principal axes. */
typedef struct rotor {
    lanes_quat principal; /* those axes in the world, when the step began */
    lanes_basis axes;     /* the same */
    rigid_inertia inertia;
    lanes3 roots, inverse_roots; /* of the moments */
    lanes3 lag;       /* the fraction of a turn about each axis that the frame does not follow */
    lanes3 figure;    /* the figure axis */
    lanes3 node_rate; /* its dot product with the ω that contacts see is the frame's twist */
    lanes3 steering;  /* see keep_steering */
    lanes3 lead;      /* what contacts see beyond its ω: see set_lead */
    lanes lead_fraction;
    lanes_quat rotation; /* since the step began */
    lanes_quat in_frame; /* the part of it that the frame has not followed */
    lanes3 own, seen;    /* ω after the last sub-step, in the body and as contacts see it */
    lanes3 turned;       /* the part of `delta_rotation` that it includes */
} rotor;

typedef struct rotor_job {
    cairn_solver_context *context;
    rotor *self;
    const uint32_t *indices; /* of its solver bodies */
    uint32_t count;          /* of lanes in use */
    float *const *bodies;
} rotor_job;

enum {
    SPIN = FLOAT_OFFSET(cairn_solver_body, angular_velocity),
    TURN = FLOAT_OFFSET(cairn_solver_body, delta_rotation),
};

CAIRN_INLINE void for_each_rotor(cairn_solver_context *context, uint32_t begin, uint32_t end,
                                 void work(rotor_job job))
{
    cairn_solver_body sink = {0};
    float *bodies[CAIRN_LANES];
    for (uint32_t i = begin; i < end; i++) {
        const uint32_t *indices = context->precessing.items + (size_t)i * CAIRN_LANES;
        const uint32_t left = context->precessing.count - i * CAIRN_LANES;
        CAIRN_UNROLL
        for (uint32_t lane = 0; lane < CAIRN_LANES; lane++) {
            bodies[lane] = (float *)(lane < left ? &context->bodies[indices[lane]] : &sink);
        }
        work((rotor_job){context, (rotor *)context->rotors + i, indices,
                         left < CAIRN_LANES ? left : CAIRN_LANES, bodies});
    }
}

CAIRN_INLINE lanes3 gather(rotor_job job, int field)
{
    return lanes3_of(lanes_gather((const float *const *)job.bodies, field));
}

CAIRN_INLINE void scatter(rotor_job job, int field, lanes3 value)
{
    lanes_scatter(job.bodies, field, lanes3_with(value, (lanes){0}));
}

/* `q`, turned further about its own axes by a Gibbs vector. */
CAIRN_INLINE lanes_quat turn_within(lanes_quat q, lanes3 gibbs)
{
    return lanes_quat_inverse(
        lanes_quat_turn(lanes_quat_inverse(q), (lanes3){-gibbs.x, -gibbs.y, -gibbs.z}));
}

/* From the ω that contacts see to the body's own, and back. */
CAIRN_INLINE lanes3 to_body(const rotor *self, lanes3 seen)
{
    const lanes3 scaled = lanes3_mul(lanes_basis_unapply(&self->axes, seen), self->roots);
    return lanes3_mul(lanes_quat_rotate(lanes_quat_inverse(self->in_frame), scaled),
                      self->inverse_roots);
}

CAIRN_INLINE lanes3 to_frame(const rotor *self, lanes3 own)
{
    const lanes3 scaled = lanes_quat_rotate(self->in_frame, lanes3_mul(own, self->roots));
    return lanes_basis_apply(&self->axes, lanes3_mul(scaled, self->inverse_roots));
}

/* The frame of a body that is nearly isotropic hardly swings: its figure axis means little. Gives
 * the fraction of the swing that it follows. */
CAIRN_INLINE lanes find_figure_axis(rotor *self, lanes3 m)
{
    const lanes least = lanes_min(m.x, lanes_min(m.y, m.z));
    const lanes most = lanes_max(m.x, lanes_max(m.y, m.z));
    const lanes middle = lanes_max(lanes_min(m.x, m.y), lanes_min(lanes_max(m.x, m.y), m.z));
    const lanes slenderness = middle / least;
    const lanes flatness = most / middle;
    const lanes figure = lanes_select(slenderness > flatness, least, most);
    const lanes across =
        lanes_positive((CAIRN_DISTINCT_MOMENT_RATIO - lanes_max(slenderness, flatness)) *
                       (1 / (CAIRN_DISTINCT_MOMENT_RATIO - 1)));
    const lanes one = lanes_all(1);
    self->figure = (lanes3){lanes_keep(m.x == figure, one), lanes_keep(m.y == figure, one),
                            lanes_keep(m.z == figure, one)};
    self->lag = (lanes3){lanes_max(self->figure.x, across), lanes_max(self->figure.y, across),
                         lanes_max(self->figure.z, across)};
    return 1 - across;
}

/* Whether one point is clearly the lowest. Loads would not tell, since a fast roller skips. */
static bool touches_at_a_point(const cairn_contact *contact)
{
    const float near = cairn_contact_gap(contact) + CAIRN_PIVOT_CLEARANCE;
    const float *gaps = contact->gaps;
    return (gaps[0] < near) + (gaps[1] < near) + (gaps[2] < near) + (gaps[3] < near) == 1;
}

/* The normal at the one point that bears most of a body's load, or else zero. */
static cairn_vec3 pivot_normal(const cairn_solver_context *context, uint32_t index)
{
    const cairn_contact_totals *totals = &context->contact_totals.items[index];
    if (totals->colours == 0) {
        return (cairn_vec3){0};
    }
    const cairn_active_contact *active = &context->physics->active_contacts.items[totals->active];
    const cairn_contact *contact = &context->physics->pairs.contacts.items[active->contact];
    const bool pivots = active->load >= CAIRN_PIVOT_LOAD_SHARE * totals->supported_load &&
                        !(active->flags & CAIRN_CONTACT_IS_IMPACT) && !contact->swept &&
                        (active->load > 0 || contact->restitution == 0) &&
                        touches_at_a_point(contact);
    return pivots ? contact->normal : (cairn_vec3){0};
}

/* An upright wheel is held up by steering: as it turns about the normal, friction must turn its
 * path too. A frame that followed that turn would hide it until the next step, and the delay would
 * feed a wobble. So the frame stays behind by the fraction that lets contacts see the axle's true
 * direction, √(I⊥ / I∥). That fades as the wheel leans, since its arm then swings with the turn.
 * `steering` is the normal across the axle, times the root of that fraction. */
CAIRN_INLINE void keep_steering(rotor *self, lanes3 across, lanes followed, lanes step_turn)
{
    const lanes3 own = lanes_basis_unapply(&self->axes, across);
    const lanes upright = lanes3_dot(own, own);
    const lanes3 r = self->roots;
    const lanes axial = lanes3_dot(r, self->figure);
    const lanes ratio = (r.x + r.y + r.z - axial) / (2 * axial);
    const lanes slow =
        lanes_min(lanes_positive(5 - step_turn * (4 / CAIRN_STEERING_TURN)), lanes_all(1));
    const lanes fraction = lanes_keep(ratio < 1, ratio * followed * slow);
    self->steering = lanes3_scale(own, lanes_sqrt(fraction) * upright);
}

/* A figure axis at θ from the normal n precesses about it at ω · n⊥ / sin²θ, where n⊥ is the part
 * of n across that axis. A frame that does so too twists at cos θ times that. */
CAIRN_INLINE void follow_nodes(rotor_job job, lanes fraction)
{
    lanes3 normal = {0};
    for (uint32_t lane = 0; lane < job.count; lane++) {
        const cairn_vec3 n = pivot_normal(job.context, job.indices[lane]);
        normal.x[lane] = n.x;
        normal.y[lane] = n.y;
        normal.z[lane] = n.z;
    }
    rotor *self = job.self;
    const lanes3 axis = lanes_basis_apply(&self->axes, self->figure);
    const lanes cosine = lanes3_dot(normal, axis);
    const lanes3 across = lanes3_add_scaled(normal, axis, -cosine);
    const lanes square =
        lanes_max(lanes3_dot(across, across),
                  lanes_all(CAIRN_MIN_PRECESSION_TILT * CAIRN_MIN_PRECESSION_TILT));
    self->node_rate = lanes3_scale(across, fraction * cosine / square);
    const lanes speed = lanes3_length(gather(job, SPIN));
    keep_steering(self, across, fraction, speed * job.context->physics->dt);
    const lanes turn = speed * job.context->substep;
    self->lead_fraction = lanes_keep(
        lanes3_dot(normal, normal) > 0,
        CAIRN_PIVOT_LEAD * fraction *
            lanes_min(lanes_positive(2 - turn * (1 / CAIRN_PIVOT_LEAD_TURN)), lanes_all(1)));
}

/* Only the change is converted, or the same rounding would scale ω in every sub-step. */
CAIRN_INLINE lanes3 own_spin(const rotor *self, lanes3 seen)
{
    return lanes3_add(self->own, to_body(self, lanes3_sub(seen, self->seen)));
}

/* Turns freely for `h` seconds from that ω, and gives half of its change. */
CAIRN_INLINE lanes3 advance(rotor *self, lanes3 before, float h)
{
    lanes3 own = own_spin(self, before);
    const lanes half_time = half_time_of_turn(own, h);
    const lanes3 gibbs = lanes3_scale(rotate_freely(&self->inertia, &own, half_time), half_time);
    self->rotation = turn_within(self->rotation, gibbs);
    const lanes twist = lanes3_dot(self->node_rate, before) * (-h / 2);
    const lanes steer =
        lanes3_dot(self->steering, lanes_basis_unapply(&self->axes, before)) * (h / 2);
    self->in_frame = lanes_quat_turn(
        turn_within(self->in_frame, lanes3_mul(gibbs, self->lag)),
        lanes3_add_scaled(lanes3_scale(self->figure, twist), self->steering, steer));
    self->own = own;
    self->seen = to_frame(self, own);
    return lanes3_scale(lanes3_sub(self->seen, before), lanes_all(0.5f));
}

/* A pivot must hold for the mean ω of the coming sub-step, or each impulse would be an inelastic
 * impact, and a coin would soon roll down. The last change predicts that, if it is a slow one. */
CAIRN_INLINE void set_lead(rotor_job job, lanes3 spin, lanes3 half_change)
{
    job.self->lead = lanes3_scale(half_change, job.self->lead_fraction);
    scatter(job, SPIN, lanes3_add(spin, job.self->lead));
}

CAIRN_INLINE void load(rotor_job job)
{
    const cairn_body *all = job.context->physics->bodies.items;
    const float *bodies[CAIRN_LANES];
    for (uint32_t lane = 0; lane < CAIRN_LANES; lane++) {
        const uint32_t index = job.indices[lane < job.count ? lane : 0];
        bodies[lane] = (const float *)&all[job.context->slots.items[index]];
    }
    rotor *self = job.self;
    const lanes3 m = lanes3_of(lanes_gather(bodies, FLOAT_OFFSET(cairn_body, principal.moments)));
    self->principal = lanes_quat_mul(
        lanes_quat_of(lanes_gather(bodies, FLOAT_OFFSET(cairn_body, rotation))),
        lanes_quat_of(lanes_gather(bodies, FLOAT_OFFSET(cairn_body, principal.axes))));
    self->axes = lanes_basis_of(self->principal);
    self->inertia = rigid_inertia_of(m);
    self->roots = (lanes3){lanes_sqrt(m.x), lanes_sqrt(m.y), lanes_sqrt(m.z)};
    self->inverse_roots = (lanes3){1 / self->roots.x, 1 / self->roots.y, 1 / self->roots.z};
    self->rotation = self->in_frame = lanes_quat_all(CAIRN_QUAT_IDENTITY);
    self->own = self->seen = self->turned = self->lead = (lanes3){0};
    follow_nodes(job, find_figure_axis(self, m));
    if (lanes_any(self->lead_fraction > 0)) {
        const lanes3 spin = gather(job, SPIN);
        rotor trial = *self;
        set_lead(job, spin, advance(&trial, spin, job.context->substep));
    }
}

/* ω changes as the body turns, so `delta_rotation` is made to take the mean. */
CAIRN_INLINE void rotate(rotor_job job)
{
    rotor *self = job.self;
    const lanes h = lanes_all(job.context->substep);
    const lanes3 before = lanes3_sub(gather(job, SPIN), self->lead);
    const lanes3 half_change = advance(self, before, job.context->substep);
    self->turned = lanes3_add_scaled(self->turned, lanes3_add(before, half_change), h);
    scatter(job, TURN,
            lanes3_add_scaled(gather(job, TURN), lanes3_sub(half_change, self->lead), h));
    set_lead(job, self->seen, half_change);
}

/* Also applies what impacts and position corrections have added to `delta_rotation`. */
CAIRN_INLINE void finish(rotor_job job)
{
    const rotor *self = job.self;
    const lanes3 extra = to_body(self, lanes3_sub(gather(job, TURN), self->turned));
    const lanes_quat own_turn =
        turn_within(self->rotation, lanes3_scale(extra, half_time_of_turn(extra, 1)));
    const lanes_quat axes = lanes_quat_mul(self->principal, own_turn);
    scatter(job, SPIN,
            lanes_quat_rotate(axes, own_spin(self, lanes3_sub(gather(job, SPIN), self->lead))));
    const lanes_quat turn = {lanes_basis_apply(&self->axes, own_turn.v), own_turn.w};
    for (uint32_t lane = 0; lane < job.count; lane++) {
        cairn_quat *rotation = &job.context->integrators[job.indices[lane]].rotation;
        *rotation = quat_normalize(quat_mul(lanes_quat_at(turn, (int)lane), *rotation));
    }
}

static void load_pass(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    for_each_rotor(context, begin, end, load);
}

static void rotate_pass(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    for_each_rotor(context, begin, end, rotate);
}

static void finish_pass(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    for_each_rotor(context, begin, end, finish);
}

const cairn_precession_kernel CAIRN_WIDE(cairn_precession_kernel) = {
    CAIRN_LANES, sizeof(rotor), load_pass, rotate_pass, finish_pass};
