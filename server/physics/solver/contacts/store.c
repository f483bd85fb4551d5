/* Writes batches back to the contacts, for the next step, for sleep and for events. */
#include "server/physics/solver/contacts/passes.h"

CAIRN_INLINE lanes role_if(lanes_mask condition, cairn_contact_role role)
{
    return lanes_keep(condition, lanes_all((float)role));
}

/* `slip` and `spin` are squared speeds. */
CAIRN_INLINE lanes roles_for_effort(const batch *self, lanes3 down, lanes slip, lanes spin)
{
    const lanes_mask level = lanes_abs(lanes3_dot(self->normal, down)) > CAIRN_LEVEL_COSINE;
    const lanes_mask still = lanes_max(slip, spin) < CAIRN_STEADY_SPEED * CAIRN_STEADY_SPEED;
    const batch_extras *extras = self->extras;
    const lanes least = lanes_min(extras->a.unlocked_inverse_mass, extras->b.unlocked_inverse_mass);
    return role_if(level, CAIRN_CONTACT_IS_LEVEL) + role_if(still, CAIRN_CONTACT_IS_STILL) +
           role_if((least > 0) & (extras->max_inverse_mass > CAIRN_UNEQUAL_MASS_RATIO * least),
                   CAIRN_CONTACT_IS_UNEQUAL);
}

/* A contact supports a body, for sleep, only while it is loaded and its surfaces do not slip. */
CAIRN_INLINE lanes find_roles(batch_job job, lanes load)
{
    const batch *self = job.batch;
    const cairn_sleep_settings *sleep = &job.context->physics->settings.sleep;
    const pair_motion motion = gather_motion(job.context, job.refs, VELOCITIES);
    const lanes3 linear = relative_linear(self, &motion);
    const lanes3 angular = relative_angular(&motion);
    const lanes slip = lanes3_dot(linear, linear);
    const lanes spin = lanes3_dot(angular, angular);
    const lanes3 down = lanes3_all(job.context->down);
    const lanes for_effort = roles_for_effort(self, down, slip, spin);
    if (!sleep->enabled) {
        return for_effort;
    }
    const lanes_mask rests = (load > 0) & (slip < sleep->linear * sleep->linear) &
                             (spin < sleep->angular * sleep->angular);
    const lanes3 force =
        lanes3_add_scaled(from_plane(self, self->slide_impulse), self->normal, load);
    const lanes downward = lanes3_dot(force, down);
    return for_effort + role_if(rests, CAIRN_CONTACT_PRESSES) +
           role_if(rests & (downward > CAIRN_SUPPORT_FRACTION * load), CAIRN_CONTACT_SUPPORTS_A) +
           role_if(rests & (-downward > CAIRN_SUPPORT_FRACTION * load), CAIRN_CONTACT_SUPPORTS_B);
}

CAIRN_INLINE lanes4 quad_of_points(const lanes *values, lanes beyond, int points)
{
    return (lanes4){values[0], points > 1 ? values[1] : beyond, points > 2 ? values[2] : beyond,
                    points > 3 ? values[3] : beyond};
}

CAIRN_INLINE void store_mean_loads(float *const contacts[], const lanes *loads, float dt,
                                   int points)
{
    const int offset = FLOAT_OFFSET(cairn_contact, mean_loads);
    const float fraction = dt / (CAIRN_MEAN_LOAD_TIME + dt);
    per_point means = per_point_of(lanes_gather((const float *const *)contacts, offset));
    FOR_POINTS (i, 0, points) {
        const lanes mean = means.at[i] + fraction * (loads[i] - means.at[i]);
        means.at[i] = lanes_keep(mean > CAIRN_MIN_LOAD, mean);
    }
    lanes_scatter(contacts, offset, quad_of_points(means.at, (lanes){0}, points));
}

CAIRN_INLINE void store_forces(batch_job job, float *const contacts[], int points)
{
    const batch *self = job.batch;
    const lanes load = per_point_sum(ROW(self, IMPULSES, points), points);
    const lanes_mask valid = (load > 0) & (load < CAIRN_MAX_LOAD);
    const float rate = 1 / job.context->substep;
    per_point loads = {0};
    FOR_POINTS (i, 0, points) {
        loads.at[i] = lanes_keep(valid, ROW(self, IMPULSES, points)[i] * rate);
    }
    lanes_scatter(contacts, FLOAT_OFFSET(cairn_contact, loads),
                  quad_of_points(loads.at, (lanes){0}, points));
    store_mean_loads(contacts, loads.at, job.context->physics->dt, points);
    lanes_scatter(contacts, FLOAT_OFFSET(cairn_contact, friction_force),
                  (lanes4){lanes_keep(valid, self->slide_impulse.x * rate),
                           lanes_keep(valid, self->slide_impulse.y * rate),
                           lanes_keep(valid, self->extras->roll_impulse.x * rate),
                           lanes_keep(valid, self->extras->roll_impulse.y * rate)});

    lanes twist = self->twist_impulse;
    if (points > 1) {
        twist += self->extras->center.x * self->slide_impulse.y -
                 self->extras->center.y * self->slide_impulse.x;
    }
    const int summary = FLOAT_OFFSET(cairn_contact, specific_load);
    const lanes total = lanes_keep(self->total_impulse < CAIRN_MAX_LOAD, self->total_impulse);

    const lanes lasting = lanes_min(load * rate, total * (1 / job.context->physics->dt));
    const lanes remembered = lanes_gather((const float *const *)contacts, summary).x;
    const lanes specific_load =
        lanes_max(remembered * CAIRN_PEAK_LOAD_DECAY, lasting * self->extras->max_inverse_mass);
    lanes_scatter(contacts, summary,
                  (lanes4){lanes_keep(specific_load > 1, specific_load), total,
                           find_roles(job, load), lanes_keep(valid, twist * rate)});
}

CAIRN_INLINE void store_batch(batch_job job, int points)
{
    cairn_contact *all = job.context->physics->pairs.contacts.items;
    cairn_contact sink = {0};
    float *contacts[CAIRN_LANES];
    CAIRN_UNROLL
    for (int lane = 0; lane < CAIRN_LANES; lane++) {
        const uint32_t index = job.refs[lane].index;
        cairn_contact *contact = index == CAIRN_NO_INDEX ? &sink : &all[index];
        contact->solved = true;
        contact->current = true;
        contacts[lane] = (float *)contact;
    }
    prefetch_contacts(job);
    const pair_motion displacement = gather_motion(job.context, job.refs, DISPLACEMENTS);
    per_point gaps = gaps_after(job.batch, &displacement, points);
    FOR_POINTS (i, 0, points) {
        gaps.at[i] = lanes_min(gaps.at[i], lanes_all(CAIRN_NO_GAP));
    }
    lanes_scatter(contacts, FLOAT_OFFSET(cairn_contact, gaps),
                  quad_of_points(gaps.at, lanes_all(CAIRN_NO_GAP), points));
    store_forces(job, contacts, points);
}

CAIRN_DEFINE_PASS(cairn_contacts_store, store_batch)
