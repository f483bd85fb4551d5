/* One articulation as a system of equations. The solve finds the motion u that minimises
 *
 *   ½ |u - u₀|²_M  +  ½ Σ κ (J u - target)²  +  ½ |u - ū|²_D
 *
 * where u₀ is the motion without the joints, and the sum is over the active rows, each of which
 * then has the impulse λ = -κ (J u - target). A rigid row's κ is a large penalty. That makes the
 * matrix H = M + Σ κ Jᵀ J + D positive definite and as sparse as the joints' graph, whether or not
 * some rows repeat others.
 *
 * D is geometric stiffness (Tournier and others, "Stable constrained dynamics", 2015; as a diagonal
 * term, Andrews, Teichmann and Kry, 2017). A light link under great tension would swing faster than
 * the sub-steps can follow. D acts only on such a link, and only against departures from its recent
 * mean motion ū, so it leaves a steady swing alone. */
#pragma once

#include "server/physics/solver/articulations/cholesky.h"
#include "server/physics/solver/joints/kernel.h"

/* A joint's place in the batches, its solver bodies, and their columns. */
typedef struct cairn_articulated_joint {
    uint32_t place;
    uint32_t a, b;
    cairn_graph_edge columns;
} cairn_articulated_joint;

/* ū of a solver body. */
typedef struct cairn_mean_motion {
    cairn_twist twist;
    uint32_t good_for; /* one more than the sub-step that may use it; zero for none */
} cairn_mean_motion;

/* What is to be solved. */
typedef struct cairn_articulation_job {
    cairn_solver_context *context;
    cairn_solve_level level;
    const cairn_factor_column *columns;
    uint32_t column_count;
    const cairn_articulated_joint *joints;
    uint32_t joint_count;
    cairn_mean_motion *means; /* by solver body */
} cairn_articulation_job;

/* A value for translation, and one for each principal axis. */
typedef struct cairn_body_diagonal {
    double linear;
    double angular[3];
} cairn_body_diagonal;

typedef struct cairn_system_body {
    cairn_spatial_vector motion, incoming, mean; /* as the iterations left it, before them, and ū */
    cairn_spatial_vector free_axes;              /* one or zero */
    cairn_vec3 axes[3];                          /* principal, in the world */
    cairn_body_diagonal mass, damping, stiffness; /* M, D, and what the last impulses call for */
} cairn_system_body;

typedef struct cairn_system_row {
    cairn_spatial_vector on_a, on_b; /* J, without the axes that are locked */
    cairn_joint_equation equation;
    double rate, incoming_rate; /* for the bodies' `motion` and `incoming` */
    double penalty;             /* κ; zero if nothing can move along it */
    double target;              /* the equation's, or the limit that is active */
    double impulse;
    bool active; /* if not, its impulse is fixed at a bound */
} cairn_system_row;

typedef struct cairn_system_joint {
    cairn_index_span rows;
    cairn_graph_edge columns;
    cairn_vec3 arm_a, arm_b;
    float length;
} cairn_system_joint;

/* Working memory, which one thread uses for one articulation after another. */
typedef struct cairn_joint_system {
    CAIRN_ARRAY(cairn_system_body) bodies; /* by column */
    CAIRN_ARRAY(cairn_system_joint) joints;
    CAIRN_ARRAY(cairn_system_row) rows;
    CAIRN_ARRAY(cairn_spatial_block) blocks;
    CAIRN_ARRAY(cairn_spatial_vector) change; /* from `motion` to u, by column */
    CAIRN_ARRAY(double) rates;                /* J u, by row */
    cairn_block_matrix matrix;
    bool may_be_redundant; /* it has a loop, or a body with a lock */
    bool any_damped;       /* D is not zero */
    bool any_new;          /* a joint is in its first sub-step */
} cairn_joint_system;

void cairn_system_load(cairn_joint_system *system, const cairn_articulation_job *job);
void cairn_system_solve(cairn_joint_system *system, const cairn_articulation_job *job);
void cairn_system_store(const cairn_joint_system *system, const cairn_articulation_job *job);
void cairn_system_free(cairn_joint_system *system);

/* Whether the solution's locked rows, limits, friction and D together do work on the bodies. */
bool cairn_system_adds_energy(const cairn_joint_system *system);

/* Gives up curvature and ū, after which they can only take energy away. */
void cairn_system_make_dissipative(cairn_joint_system *system);

/* Moves rows between the active set and their bounds, by the last solution, and gives whether any
 * moved. `rates` are those of that solution. Without `may_activate`, rows only leave the set. */
bool cairn_update_active_set(cairn_system_row rows[], const double rates[], uint32_t count,
                             bool may_activate);

/* The set that the iterations' impulses suggest. */
void cairn_guess_active_set(cairn_system_row rows[], uint32_t count);

static inline cairn_spatial_vector cairn_spatial_of(cairn_vec3 linear, cairn_vec3 angular)
{
    return (cairn_spatial_vector){{linear.x, linear.y, linear.z, angular.x, angular.y, angular.z}};
}

/* The product of a body's diagonal matrix, M or D, and a motion. */
static inline cairn_spatial_vector cairn_diagonal_apply(const cairn_system_body *body,
                                                        const cairn_body_diagonal *diagonal,
                                                        const cairn_spatial_vector *motion)
{
    cairn_spatial_vector product = {0};
    for (int k = 0; k < 3; k++) {
        const cairn_spatial_vector axis = cairn_spatial_of((cairn_vec3){0}, body->axes[k]);
        product.at[k] = diagonal->linear * motion->at[k];
        cairn_spatial_add(&product, &axis, diagonal->angular[k] * cairn_spatial_dot(&axis, motion));
    }
    for (int k = 0; k < 6; k++) {
        product.at[k] *= body->free_axes.at[k];
    }
    return product;
}

/* -D (u - ū), for u = `motion` + `change`. */
static inline cairn_spatial_vector cairn_damping_impulse(const cairn_system_body *body,
                                                         const cairn_spatial_vector *change)
{
    cairn_spatial_vector lag = body->mean;
    cairn_spatial_add(&lag, &body->motion, -1);
    cairn_spatial_add(&lag, change, -1);
    return cairn_diagonal_apply(body, &body->damping, &lag);
}

static inline bool cairn_is_damped(const cairn_system_body *body)
{
    const cairn_body_diagonal *d = &body->damping;
    return d->linear + d->angular[0] + d->angular[1] + d->angular[2] > 0;
}
