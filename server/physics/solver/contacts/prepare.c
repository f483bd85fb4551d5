/* Fills batches from the contacts and their bodies. */
#include "server/physics/solver/contacts/effective_mass.h"
#include "server/physics/solver/contacts/passes.h"

static const cairn_contact blank = {
    .gaps = {CAIRN_NO_GAP, CAIRN_NO_GAP, CAIRN_NO_GAP, CAIRN_NO_GAP}};

#define CONTACT_QUAD(contacts, field)                                                              \
    lanes_gather((contacts)->of, FLOAT_OFFSET(cairn_contact, field))

/* The centre of friction: the mean of the points that touch. Weighting them by load would feed
 * back, since a spinning body's friction shifts the loads. */
CAIRN_INLINE planar find_center(const batch *self, int points)
{
    lanes deepest = ROW(self, GAPS, points)[0];
    FOR_POINTS (i, 1, points) {
        deepest = lanes_min(deepest, ROW(self, GAPS, points)[i]);
    }
    per_point weights = {0};
    FOR_POINTS (i, 0, points) {
        const lanes nearness =
            2 - (ROW(self, GAPS, points)[i] - deepest) * (1 / CAIRN_FRICTION_PATCH_DEPTH);
        weights.at[i] = lanes_min(lanes_positive(nearness), lanes_all(1));
    }
    const lanes scale = lanes_reciprocal(per_point_sum(weights.at, points));
    return (planar){per_point_dot(weights.at, ROW(self, ALONG, points), points) * scale,
                    per_point_dot(weights.at, ROW(self, ACROSS, points), points) * scale};
}

CAIRN_INLINE void spread_points(batch *self, const rows *contacts, int points)
{
    const per_point along = per_point_of(CONTACT_QUAD(contacts, along));
    const per_point across = per_point_of(CONTACT_QUAD(contacts, across));
    FOR_POINTS (i, 0, points) {
        ROW(self, ALONG, points)[i] = along.at[i];
        ROW(self, ACROSS, points)[i] = across.at[i];
    }
    self->extras->center = find_center(self, points);
    const lanes patch_radius = ROW(self, RADII, points)[0];
    const lanes inward = CONTACT_QUAD(contacts, next).w; /* its mean_radius */
    FOR_POINTS (i, 0, points) {
        const lanes x = ROW(self, ALONG, points)[i] -= self->extras->center.x;
        const lanes y = ROW(self, ACROSS, points)[i] -= self->extras->center.y;
        ROW(self, RADII, points)[i] = lanes_max(inward * lanes_sqrt(x * x + y * y), patch_radius);
    }
    const lanes3 offset = from_plane(self, self->extras->center);
    self->a.arm = lanes3_add(self->a.arm, offset);
    self->b.arm = lanes3_add(self->b.arm, offset);
    self->twist_impulse -= self->extras->center.x * self->slide_impulse.y -
                           self->extras->center.y * self->slide_impulse.x;
}

CAIRN_INLINE void load_contacts(batch *self, const rows *contacts,
                                const cairn_solver_context *context, int points)
{
    const float h = context->substep;
    const float dt = context->physics->dt;
    const lanes4 normal = CONTACT_QUAD(contacts, normal);
    const lanes4 tangent = CONTACT_QUAD(contacts, tangent);
    const lanes4 arm_a = CONTACT_QUAD(contacts, arm_a);
    const lanes4 arm_b = CONTACT_QUAD(contacts, arm_b);
    self->normal = lanes3_of(normal);
    self->tangent = lanes3_of(tangent);
    self->bitangent = lanes3_cross(self->normal, self->tangent);
    self->a.arm = lanes3_of(arm_a);
    self->b.arm = lanes3_of(arm_b);
    self->friction = normal.w;
    self->rolling_radius = tangent.w;
    ROW(self, RADII, points)[0] = arm_a.w;
    self->extras->restitution = arm_b.w;
    self->extras->slop =
        lanes_min(arm_a.w * (CAIRN_SLOP_FRACTION / CAIRN_PATCH_FRACTION), lanes_all(CAIRN_SLOP));

    const per_point gaps = per_point_of(CONTACT_QUAD(contacts, gaps));
    const per_point loads = per_point_of(CONTACT_QUAD(contacts, loads));
    const per_point means = per_point_of(CONTACT_QUAD(contacts, mean_loads));
    /* The warm start relaxes towards the mean load, which damps a stack's sway. */
    const float easing = dt / (CAIRN_WARM_START_RELAX_TIME + dt);
    FOR_POINTS (i, 0, points) {
        const lanes eased = loads.at[i] + easing * (means.at[i] - loads.at[i]);
        ROW(self, GAPS, points)[i] = gaps.at[i];
        ROW(self, IMPULSES, points)[i] = lanes_keep(loads.at[i] > 0, eased * h);
    }
    self->last_load = per_point_sum(ROW(self, IMPULSES, points), points);
    self->usual_load = per_point_sum(means.at, points) * h;
    const lanes4 resistances = CONTACT_QUAD(contacts, friction_force);
    self->slide_impulse = (planar){resistances.x * h, resistances.y * h};
    self->extras->roll_impulse = (planar){resistances.z * h, resistances.w * h};
    self->twist_impulse = CONTACT_QUAD(contacts, specific_load).w * h;
    self->total_impulse = (lanes){0};
    if (points > 1) {
        spread_points(self, contacts, points);
    }
}

CAIRN_INLINE void compute_friction_mass(batch *self)
{
    const pair_motion along = response_to_force(self, self->tangent);
    const pair_motion across = response_to_force(self, self->bitangent);
    const planar first = to_plane(self, relative_linear(self, &along));
    self->slide_mass = friction_mass_of(
        first.x, first.y, lanes3_dot(relative_linear(self, &across), self->bitangent));
    self->twist_slip = (planar){lanes3_dot(relative_angular(&along), self->normal),
                                lanes3_dot(relative_angular(&across), self->normal)};
    self->twist_mass =
        lanes_reciprocal(lanes3_dot(response_to_torque(self, self->normal), self->normal));
    if (resists_rolling(self)) {
        const angular_response tilt = angular_response_of(self);
        self->extras->roll_mass = friction_mass_of(tilt.xx, tilt.xy, tilt.yy);
    }
}

CAIRN_INLINE void load_surface_velocities(batch_job job)
{
    lanes3 velocities = {0};
    for (int lane = 0; lane < CAIRN_LANES; lane++) {
        if (job.refs[lane].index != CAIRN_NO_INDEX) {
            const cairn_vec3 velocity =
                job.context->plan->surface_velocities.items[job.refs[lane].index];
            velocities.x[lane] = velocity.x;
            velocities.y[lane] = velocity.y;
            velocities.z[lane] = velocity.z;
        }
    }
    job.batch->extras->surface_velocity = to_plane(job.batch, velocities);
}

CAIRN_INLINE void prepare_batch(batch_job job, int points)
{
    const cairn_contact *all = job.context->physics->pairs.contacts.items;
    rows contacts;
    CAIRN_UNROLL
    for (int lane = 0; lane < CAIRN_LANES; lane++) {
        const uint32_t index = job.refs[lane].index;
        contacts.of[lane] = (const float *)(index == CAIRN_NO_INDEX ? &blank : &all[index]);
    }
    batch_extras *extras = (batch_extras *)job.context->batch_extras + job.index;
    job.batch->extras = extras;
    prefetch_contacts(job);
    load_masses(job);
    load_contacts(job.batch, &contacts, job.context, points);
    job.batch->rebound_drop = CAIRN_REBOUND_SPEED * compute_normal_mass(job.batch, points);
    extras->max_inverse_mass =
        lanes_max(extras->a.unlocked_inverse_mass, extras->b.unlocked_inverse_mass);
    compute_friction_mass(job.batch);
    if (job.context->physics->has_conveyors) {
        load_surface_velocities(job);
    }
}

CAIRN_DEFINE_PASS(cairn_contacts_prepare, prepare_batch)
