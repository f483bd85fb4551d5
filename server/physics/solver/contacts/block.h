/* Solves the points of a manifold together: the impulses, none of them negative, that leave no
 * point closing. The answer is unique, so it does not depend on the order of the points. */
#pragma once

#include "server/physics/collision/collide.h"
#include "server/physics/support/lanes.h"
#include "server/physics/tuning.h"

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name */
#define FOR_POINTS(i, first, end) CAIRN_UNROLL for (int i = (first); i < (end); i++)

enum {
    MOST_POINTS = CAIRN_MAX_MANIFOLD_POINTS,
    MOST_PIVOT_ROUNDS = 5
};

typedef struct per_point {
    lanes at[MOST_POINTS];
} per_point;

typedef struct point_set {
    lanes_mask has[MOST_POINTS];
} point_set;

/* How fast each point opens for a unit impulse at each: the lower half of a symmetric matrix. For
 * a single point it holds the inverse instead. */
typedef struct block {
    lanes entries[MOST_POINTS * (MOST_POINTS + 1) / 2];
} block;

CAIRN_INLINE int block_place(int i, int j)
{
    return i > j ? i * (i + 1) / 2 + j : j * (j + 1) / 2 + i;
}

CAIRN_INLINE per_point per_point_of(lanes4 quad)
{
    return (per_point){{quad.x, quad.y, quad.z, quad.w}};
}

CAIRN_INLINE lanes per_point_sum(const per_point *values, int points)
{
    lanes sum = values->at[0];
    FOR_POINTS (i, 1, points) {
        sum += values->at[i];
    }
    return sum;
}

CAIRN_INLINE lanes per_point_dot(const per_point *a, const per_point *b, int points)
{
    lanes sum = a->at[0] * b->at[0];
    FOR_POINTS (i, 1, points) {
        sum += a->at[i] * b->at[i];
    }
    return sum;
}

/* The rates after these further impulses. */
CAIRN_INLINE per_point block_apply(const block *k, per_point rates, const per_point *impulses,
                                   int points)
{
    FOR_POINTS (i, 0, points) {
        FOR_POINTS (j, 0, points) {
            rates.at[i] += k->entries[block_place(i, j)] * impulses->at[j];
        }
    }
    return rates;
}

/* The impulses at the active points that stop those points, by Gaussian elimination. */
CAIRN_INLINE per_point block_stop(block k, const point_set *active, per_point rates, int points)
{
    per_point impulses = {0};
    FOR_POINTS (j, 0, points) {
        const lanes inverse = lanes_keep(active->has[j], 1.0f / k.entries[block_place(j, j)]);
        CAIRN_UNROLL
        for (int i = points - 1; i > j; i--) {
            const lanes share = k.entries[block_place(i, j)] * inverse;
            FOR_POINTS (m, j + 1, i + 1) {
                k.entries[block_place(i, m)] -= share * k.entries[block_place(m, j)];
            }
            rates.at[i] -= share * rates.at[j];
            k.entries[block_place(i, j)] = share;
        }
        impulses.at[j] = -rates.at[j] * inverse;
    }
    CAIRN_UNROLL
    for (int j = points - 2; j >= 0; j--) {
        FOR_POINTS (i, j + 1, points) {
            impulses.at[j] -= k.entries[block_place(i, j)] * impulses.at[i];
        }
    }
    return impulses;
}

/* The change of impulses that unloads the other points and stops the active ones. */
CAIRN_INLINE per_point block_try(const block *k, const point_set *active, const per_point *rates,
                                 const per_point *held, int points)
{
    per_point change = {0};
    FOR_POINTS (i, 0, points) {
        change.at[i] = lanes_keep(~active->has[i], -held->at[i]);
    }
    const per_point stopping =
        block_stop(*k, active, block_apply(k, *rates, &change, points), points);
    FOR_POINTS (i, 0, points) {
        change.at[i] += stopping.at[i];
    }
    return change;
}

/* Where no set of points was found, goes only as far towards the last try as loses energy. */
CAIRN_INLINE per_point block_salvage(const block *k, lanes_mask unsettled, per_point change,
                                     const per_point *rates, const per_point *held, int points)
{
    FOR_POINTS (i, 0, points) {
        change.at[i] = lanes_max(change.at[i], -held->at[i]);
    }
    const per_point response = block_apply(k, (per_point){0}, &change, points);
    const lanes best = -per_point_dot(rates, &change, points) *
                       lanes_reciprocal(per_point_dot(&response, &change, points));
    const lanes share = lanes_min(lanes_positive(best), lanes_all(1));
    FOR_POINTS (i, 0, points) {
        change.at[i] = lanes_select(unsettled, change.at[i] * share, change.at[i]);
    }
    return change;
}

/* Gives the change to the `held` impulses. It guesses which points bear load, solves for those, and
 * swaps any that were wrong: block principal pivoting. The first guess is nearly always right, and
 * a lane that is right stays as it is while others go on. */
CAIRN_INLINE per_point block_solve(const block *k, const per_point *rates, const per_point *held,
                                   int points)
{
    if (points == 1) {
        return (per_point){{lanes_max(-rates->at[0] * k->entries[0], -held->at[0])}};
    }
    point_set active = {0};
    FOR_POINTS (i, 0, points) {
        active.has[i] = (held->at[i] > 0) | (rates->at[i] < -CAIRN_CLOSING_NOISE);
    }
    for (int round = 1;; round++) {
        const per_point change = block_try(k, &active, rates, held, points);
        const per_point after = block_apply(k, *rates, &change, points);
        lanes_mask unsettled = {0};
        FOR_POINTS (i, 0, points) {
            const lanes_mask wrong = (active.has[i] & (change.at[i] < -held->at[i])) |
                                     (~active.has[i] & (after.at[i] < -CAIRN_CLOSING_NOISE));
            active.has[i] ^= wrong;
            unsettled |= wrong;
        }
        if (!lanes_any(unsettled)) {
            return change;
        }
        if (round == MOST_PIVOT_ROUNDS) {
            return block_salvage(k, unsettled, change, rates, held, points);
        }
    }
}
