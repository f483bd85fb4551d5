/* The block solver for a manifold's points: the linear complementarity problem (LCP)
 *
 *   w = K Δλ + rates,  w ≥ 0,  λ + Δλ ≥ 0,  w · (λ + Δλ) = 0
 *
 * where K = J M⁻¹ Jᵀ and λ is the accumulated impulses. K is regularised to be positive definite,
 * so the solution is unique and does not depend on the order of the points. */
#pragma once

#include "common/geometry/collide.h"
#include "server/physics/support/lanes.h"
#include "server/physics/tuning.h"

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name */
#define FOR_POINTS(i, first, end) CAIRN_UNROLL for (int i = (first); i < (end); i++)

enum {
    MAX_POINTS = CAIRN_MAX_MANIFOLD_POINTS,
    MAX_PIVOT_ROUNDS = 5
};

typedef struct per_point {
    lanes at[MAX_POINTS];
} per_point;

typedef struct point_set {
    lanes_mask has[MAX_POINTS];
} point_set;

/* K is stored as its lower triangle, row by row. For a single point it is stored inverted. */
#define BLOCK_ENTRIES(points) ((points) * ((points) + 1) / 2)

CAIRN_INLINE int block_index(int i, int j)
{
    return i > j ? i * (i + 1) / 2 + j : j * (j + 1) / 2 + i;
}

CAIRN_INLINE per_point per_point_of(lanes4 quad)
{
    return (per_point){{quad.x, quad.y, quad.z, quad.w}};
}

CAIRN_INLINE lanes per_point_sum(const lanes *values, int points)
{
    lanes sum = values[0];
    FOR_POINTS (i, 1, points) {
        sum += values[i];
    }
    return sum;
}

CAIRN_INLINE lanes per_point_dot(const lanes *a, const lanes *b, int points)
{
    lanes sum = a[0] * b[0];
    FOR_POINTS (i, 1, points) {
        sum += a[i] * b[i];
    }
    return sum;
}

/* rates + K impulses. */
CAIRN_INLINE per_point block_apply(const lanes *k, const lanes *rates, const lanes *impulses,
                                   int points)
{
    per_point after = {0};
    FOR_POINTS (i, 0, points) {
        after.at[i] = rates[i];
        FOR_POINTS (j, 0, points) {
            after.at[i] += k[block_index(i, j)] * impulses[j];
        }
    }
    return after;
}

/* Solves K x = -rates on the active points, with x = 0 on the rest, by LDLᵀ elimination. */
CAIRN_INLINE per_point block_solve_active(const lanes *block, const point_set *active,
                                          per_point rates, int points)
{
    lanes k[BLOCK_ENTRIES(MAX_POINTS)];
    FOR_POINTS (i, 0, BLOCK_ENTRIES(points)) {
        k[i] = block[i];
    }
    per_point impulses = {0};
    FOR_POINTS (j, 0, points) {
        const lanes inverse = lanes_keep(active->has[j], 1.0f / k[block_index(j, j)]);
        CAIRN_UNROLL
        for (int i = points - 1; i > j; i--) {
            const lanes fraction = k[block_index(i, j)] * inverse;
            FOR_POINTS (m, j + 1, i + 1) {
                k[block_index(i, m)] -= fraction * k[block_index(m, j)];
            }
            rates.at[i] -= fraction * rates.at[j];
            k[block_index(i, j)] = fraction;
        }
        impulses.at[j] = -rates.at[j] * inverse;
    }
    CAIRN_UNROLL
    for (int j = points - 2; j >= 0; j--) {
        FOR_POINTS (i, j + 1, points) {
            impulses.at[j] -= k[block_index(i, j)] * impulses.at[i];
        }
    }
    return impulses;
}

/* The Δλ that makes w zero at the active points, and λ + Δλ zero at the rest. */
CAIRN_INLINE per_point block_try(const lanes *k, const point_set *active, const lanes *rates,
                                 const lanes *accumulated, int points)
{
    per_point change = {0};
    FOR_POINTS (i, 0, points) {
        change.at[i] = lanes_keep(~active->has[i], -accumulated[i]);
    }
    const per_point stopping =
        block_solve_active(k, active, block_apply(k, rates, change.at, points), points);
    FOR_POINTS (i, 0, points) {
        change.at[i] += stopping.at[i];
    }
    return change;
}

/* For lanes where pivoting did not converge: projects the last try d onto λ + d ≥ 0, and scales it
 * by t = -rates · d / (d · K d), within [0, 1], which minimises the kinetic energy along it. */
CAIRN_INLINE per_point block_line_search(const lanes *k, lanes_mask unsettled, per_point change,
                                         const lanes *rates, const lanes *accumulated, int points)
{
    FOR_POINTS (i, 0, points) {
        change.at[i] = lanes_max(change.at[i], -accumulated[i]);
    }
    const per_point response = block_apply(k, (per_point){0}.at, change.at, points);
    const lanes best = -per_point_dot(rates, change.at, points) *
                       lanes_reciprocal(per_point_dot(response.at, change.at, points));
    const lanes fraction = lanes_min(lanes_positive(best), lanes_all(1));
    FOR_POINTS (i, 0, points) {
        change.at[i] = lanes_select(unsettled, change.at[i] * fraction, change.at[i]);
    }
    return change;
}

/* Returns Δλ, by block principal pivoting (Júdice and Pires, 1994): guess the active points, solve
 * for those, and swap all that break a bound. The first guess is nearly always right, and a lane
 * that is right stays as it is while others go on. */
CAIRN_INLINE per_point block_solve(const lanes *k, const lanes *rates, const lanes *accumulated,
                                   int points)
{
    if (points == 1) {
        return (per_point){{lanes_max(-rates[0] * k[0], -accumulated[0])}};
    }
    point_set active = {0};
    FOR_POINTS (i, 0, points) {
        active.has[i] = (accumulated[i] > 0) | (rates[i] < -CAIRN_CLOSING_NOISE);
    }
    for (int round = 1;; round++) {
        const per_point change = block_try(k, &active, rates, accumulated, points);
        const per_point after = block_apply(k, rates, change.at, points);
        lanes_mask unsettled = {0};
        FOR_POINTS (i, 0, points) {
            const lanes_mask wrong = (active.has[i] & (change.at[i] < -accumulated[i])) |
                                     (~active.has[i] & (after.at[i] < -CAIRN_CLOSING_NOISE));
            active.has[i] ^= wrong;
            unsettled |= wrong;
        }
        if (!lanes_any(unsettled)) {
            return change;
        }
        if (round == MAX_PIVOT_ROUNDS) {
            return block_line_search(k, unsettled, change, rates, accumulated, points);
        }
    }
}
