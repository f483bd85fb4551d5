#include "server/physics/solver/contacts/block.h"

#include "tests/server/physics/fixture.h"

enum {
    TRIALS = 3000
};

/* Four points under a cube of 1 m and 1 kg. */
typedef struct manifold {
    double x[MAX_POINTS], z[MAX_POINTS], rate[MAX_POINTS], held[MAX_POINTS];
} manifold;

static double coupling(const manifold *m, int i, int j)
{
    return (1 + 6 * (m->x[i] * m->x[j] + m->z[i] * m->z[j])) *
           (i == j ? 1 + CAIRN_BLOCK_REGULARISATION : 1);
}

static manifold random_manifold(cairn_random *random)
{
    manifold m;
    const double fall = cairn_random_between(random, -2, 0.5);
    const double pitch = cairn_random_between(random, -3, 3);
    const double roll = cairn_random_between(random, -3, 3);
    for (int i = 0; i < MAX_POINTS; i++) {
        m.x[i] = cairn_random_between(random, 0.1, 0.5) * (i & 1 ? 1 : -1);
        m.z[i] = cairn_random_between(random, 0.1, 0.5) * (i & 2 ? 1 : -1);
        m.rate[i] = fall + pitch * m.x[i] + roll * m.z[i];
        m.held[i] = fmax(cairn_random_between(random, -1, 1), 0);
    }
    return m;
}

/* Each lane gets the points in another order. Gives the changes in the first order. */
static per_point solve_in_four_orders(const manifold *m)
{
    static const int orders[CAIRN_LANES][MAX_POINTS] = {
        {0, 1, 2, 3}, {3, 2, 1, 0}, {2, 0, 3, 1}, {1, 3, 2, 0}};
    lanes k[BLOCK_ENTRIES(MAX_POINTS)] = {0};
    per_point rates = {0};
    per_point held = {0};
    for (int lane = 0; lane < CAIRN_LANES; lane++) {
        for (int i = 0; i < MAX_POINTS; i++) {
            rates.at[i][lane] = (float)m->rate[orders[lane][i]];
            held.at[i][lane] = (float)m->held[orders[lane][i]];
            for (int j = 0; j <= i; j++) {
                k[block_index(i, j)][lane] = (float)coupling(m, orders[lane][i], orders[lane][j]);
            }
        }
    }
    const per_point change = block_solve(k, rates.at, held.at, MAX_POINTS);
    per_point sorted = {0};
    for (int lane = 0; lane < CAIRN_LANES; lane++) {
        for (int i = 0; i < MAX_POINTS; i++) {
            sorted.at[orders[lane][i]][lane] = change.at[i][lane];
        }
    }
    return sorted;
}

static double rate_after(const manifold *m, const lanes *change, int point, int lane)
{
    double rate = m->rate[point];
    for (int j = 0; j < MAX_POINTS; j++) {
        rate += coupling(m, point, j) * change[j][lane];
    }
    return rate;
}

Test(block, the_order_of_the_points_does_not_matter)
{
    cairn_random random = {1};
    double worst = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        const manifold m = random_manifold(&random);
        const per_point change = solve_in_four_orders(&m);
        for (int lane = 1; lane < CAIRN_LANES; lane++) {
            for (int i = 0; i < MAX_POINTS; i++) {
                worst = fmax(worst, fabs(rate_after(&m, change.at, i, lane) -
                                         rate_after(&m, change.at, i, 0)));
            }
        }
    }
    assert_near(worst, 0, 1e-4);
}

Test(block, one_solve_stops_every_point_and_pulls_on_none)
{
    cairn_random random = {2};
    int unsolved = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        const manifold m = random_manifold(&random);
        const per_point change = solve_in_four_orders(&m);
        bool solved = true;
        for (int i = 0; i < MAX_POINTS; i++) {
            const double impulse = m.held[i] + change.at[i][0];
            const double rate = rate_after(&m, change.at, i, 0);
            cr_assert_geq(impulse, -1e-6);
            solved &= rate > -1e-4 && (rate < 1e-4 || impulse < 1e-6);
        }
        unsolved += !solved;
    }
    /* The pivoting is cut short now and then, and the next sweep finishes the job. */
    cr_assert_leq(unsolved, TRIALS / 100, "%d", unsolved);
}
