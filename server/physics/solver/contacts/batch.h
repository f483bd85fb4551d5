/* A batch of contact constraints: one manifold in each SIMD lane. With normal n from a to b, and
 * arms r from the centres of mass, a point's gap opens at the rate
 *
 *   J v = n · (v_b + ω_b × r_b - v_a - ω_a × r_a)
 *
 * and an impulse P on b changes v_b by P / m_b and ω_b by I_b⁻¹ (r_b × P), and a's oppositely. */
#pragma once

#include "server/physics/solver/contacts/block.h"
#include "server/physics/solver/contacts/friction.h"
#include "server/physics/solver/motion.h"

typedef struct batch_side {
    lanes3 inverse_mass;
    lanes_symmetric inverse_inertia;
    lanes3 arm; /* to the centre of friction */
} batch_side;

/* See cairn_solver_mass. */
typedef struct side_mass {
    lanes unlocked_inverse_mass; /* the inverse mass as if no axis were locked */
    lanes mass_scale;
} side_mass;

/* What most iterations do not read. It is stored apart, since a large island is memory-bound. */
typedef struct batch_extras {
    side_mass a, b;
    lanes max_inverse_mass; /* of the two bodies, ignoring axis locks */
    planar center;          /* of friction, from the middle of the points */
    lanes slop;
    friction_mass roll_mass;
    planar roll_impulse;
    lanes restitution;
    per_point bounce_impulses;
    planar surface_velocity; /* of b's surface over a's; only if the world has conveyors */
} batch_extras;

/* Impulses are those on b, accumulated within one sub-step. */
typedef struct batch {
    batch_side a, b;
    lanes3 normal, tangent, bitangent;
    lanes friction;
    friction_mass slide_mass;
    planar slide_impulse;
    lanes twist_mass, twist_impulse;
    planar twist_slip;   /* the slip that a unit twist adds */
    lanes total_impulse; /* along the normal, over the step */
    lanes rolling_radius;
    lanes last_load;    /* the points' impulses, summed, after the last sub-step */
    lanes usual_load;   /* the same for their recent means */
    lanes rebound_drop; /* a fall in that sum which means a rebound */
    lanes excess;       /* the fraction of the impulses that a rebound gives up */
    batch_extras *extras;
    lanes rows[]; /* the matrix K of block.h, then each point_row, sized for its points */
} batch;

typedef enum point_row {
    IMPULSES,
    BIAS,  /* the speed at which each point may close */
    GAPS,  /* at the start of the step */
    RADII, /* the lever arm of each point's friction about the normal */
    ALONG, /* from the centre of friction; a single point has neither */
    ACROSS,
    POINT_ROWS,
} point_row;

#define BATCH_SIZE(points)                                                                         \
    (sizeof(batch) + sizeof(lanes) * (size_t)(BLOCK_ENTRIES(points) +                              \
                                              (points) * ((points) > 1 ? POINT_ROWS : ALONG)))

/* A row of a batch, as the first of `points` values. */
#define ROW(self, row, points) (&(self)->rows[BLOCK_ENTRIES(points) + (row) * (points)])

/* Of b relative to a, at the centre of friction. */
CAIRN_INLINE lanes3 relative_linear(const batch *self, const pair_motion *motion)
{
    return lanes3_sub(lanes3_add(motion->linear_b, lanes3_cross(motion->angular_b, self->b.arm)),
                      lanes3_add(motion->linear_a, lanes3_cross(motion->angular_a, self->a.arm)));
}

CAIRN_INLINE lanes3 relative_angular(const pair_motion *motion)
{
    return lanes3_sub(motion->angular_b, motion->angular_a);
}

CAIRN_INLINE planar to_plane(const batch *self, lanes3 v)
{
    return (planar){lanes3_dot(v, self->tangent), lanes3_dot(v, self->bitangent)};
}

CAIRN_INLINE lanes3 from_plane(const batch *self, planar v)
{
    return lanes3_add_scaled(lanes3_scale(self->tangent, v.x), self->bitangent, v.y);
}

/* J v for each point. Given displacements for velocities, it is the change in each gap. */
CAIRN_INLINE per_point opening(const batch *self, const pair_motion *motion, int points)
{
    const lanes central = lanes3_dot(relative_linear(self, motion), self->normal);
    per_point each = {{central}};
    if (points > 1) {
        const planar tilt = to_plane(self, relative_angular(motion));
        FOR_POINTS (i, 0, points) {
            each.at[i] = central + (ROW(self, ACROSS, points)[i] * tilt.x -
                                    ROW(self, ALONG, points)[i] * tilt.y);
        }
    }
    return each;
}

CAIRN_INLINE per_point gaps_after(const batch *self, const pair_motion *displacement, int points)
{
    per_point gaps = opening(self, displacement, points);
    FOR_POINTS (i, 0, points) {
        gaps.at[i] += ROW(self, GAPS, points)[i];
    }
    return gaps;
}

CAIRN_INLINE void apply_torques(const batch *self, pair_motion *motion, lanes3 on_a, lanes3 on_b)
{
    motion->angular_a =
        lanes3_sub(motion->angular_a, lanes_symmetric_apply(&self->a.inverse_inertia, on_a));
    motion->angular_b =
        lanes3_add(motion->angular_b, lanes_symmetric_apply(&self->b.inverse_inertia, on_b));
}

/* `torque` is NULL for none. */
CAIRN_INLINE void apply_impulse(const batch *self, pair_motion *motion, lanes3 force,
                                const lanes3 *torque)
{
    motion->linear_a = lanes3_sub(motion->linear_a, lanes3_mul(self->a.inverse_mass, force));
    motion->linear_b = lanes3_add(motion->linear_b, lanes3_mul(self->b.inverse_mass, force));
    const lanes3 on_a = lanes3_cross(self->a.arm, force);
    const lanes3 on_b = lanes3_cross(self->b.arm, force);
    apply_torques(self, motion, torque ? lanes3_add(on_a, *torque) : on_a,
                  torque ? lanes3_add(on_b, *torque) : on_b);
}

/* The torque of the points' impulses about the centre of friction. */
CAIRN_INLINE planar tilt_of(const batch *self, const lanes *impulses, int points)
{
    return (planar){per_point_dot(impulses, ROW(self, ACROSS, points), points),
                    -per_point_dot(impulses, ROW(self, ALONG, points), points)};
}

/* The non-penetration constraint: J v + bias ≥ 0, λ ≥ 0, and one of the two is zero at each point
 * (Signorini's condition). The points are solved as a block, which gives the change in λ. */
CAIRN_INLINE per_point find_impulses(const batch *self, const pair_motion *motion,
                                     const lanes *bias, const lanes *accumulated, int points)
{
    per_point rates = opening(self, motion, points);
    FOR_POINTS (i, 0, points) {
        rates.at[i] += bias[i];
    }
    return block_solve(self->rows, rates.at, accumulated, points);
}

/* Applies them as one. */
CAIRN_INLINE void add_impulses(const batch *self, pair_motion *motion, const per_point *change,
                               lanes *accumulated, int points)
{
    FOR_POINTS (i, 0, points) {
        accumulated[i] = lanes_positive(accumulated[i] + change->at[i]);
    }
    const lanes3 force = lanes3_scale(self->normal, per_point_sum(change->at, points));
    if (points == 1) {
        apply_impulse(self, motion, force, NULL);
    } else {
        const lanes3 torque = from_plane(self, tilt_of(self, change->at, points));
        apply_impulse(self, motion, force, &torque);
    }
}

CAIRN_INLINE void solve_points(const batch *self, pair_motion *motion, const lanes *bias,
                               lanes *accumulated, int points)
{
    const per_point change = find_impulses(self, motion, bias, accumulated, points);
    add_impulses(self, motion, &change, accumulated, points);
}

/* The velocity of b's surface over a's, at the centre of friction. */
CAIRN_INLINE planar slip_of(const cairn_solver_context *context, const batch *self,
                            const pair_motion *motion)
{
    const planar slip = to_plane(self, relative_linear(self, motion));
    return context->physics->has_conveyors
               ? planar_add_scaled(slip, self->extras->surface_velocity, lanes_all(1))
               : slip;
}

/* Coulomb friction, |λ_t| ≤ μ Σ λ_n, at one central point of the manifold, as in Box3D. */
CAIRN_INLINE void solve_sliding(const cairn_solver_context *context, const batch *self,
                                pair_motion *motion, lanes load, planar *accumulated)
{
    const planar change = solve_friction(&self->slide_mass, slip_of(context, self, motion),
                                         self->friction * load, accumulated);
    apply_impulse(self, motion, from_plane(self, change), NULL);
}

CAIRN_INLINE bool resists_rolling(const batch *self)
{
    return lanes_any(self->rolling_radius > 0);
}
