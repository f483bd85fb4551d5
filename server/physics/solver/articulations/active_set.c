/* Motors, friction and limits are inequalities. They are found by block principal pivoting (Júdice
 * and Pires, 1994): solve with a guess of which hold, and change all that came out wrong at once.
 */
#include "server/physics/solver/articulations/system.h"

/* m/s, rad/s, or as displacements. A smaller violation is rounding, and activates nothing. */
#define MIN_VIOLATION 1e-6

static double length_of(const cairn_system_row rows[], uint32_t count)
{
    double square = 0;
    for (uint32_t i = 0; i < count; i++) {
        square += rows[i].impulse * rows[i].impulse;
    }
    return sqrt(square);
}

static void set_active(cairn_system_row rows[], uint32_t count, bool active)
{
    for (uint32_t i = 0; i < count; i++) {
        rows[i].active = active;
    }
}

void cairn_guess_active_set(cairn_system_row rows[], uint32_t count)
{
    for (uint32_t i = 0; i < count; i += rows[i].equation.shared) {
        cairn_system_row *row = &rows[i];
        const cairn_joint_equation *equation = &row->equation;
        if (equation->kind == CAIRN_DRIVE_LIMITS) {
            row->active = row->impulse != 0;
            row->target = row->impulse < 0 ? equation->upper_target : equation->target;
        } else {
            set_active(row, equation->shared,
                       isinf(equation->bound) ||
                           length_of(row, equation->shared) < 0.999 * equation->bound);
        }
    }
}

static bool update_limits(cairn_system_row *row, double rate, bool may_activate)
{
    const cairn_joint_equation *equation = &row->equation;
    if (row->active) {
        const bool pulls = row->impulse < 0 ? row->target != equation->upper_target
                                            : row->target != equation->target;
        row->active = !pulls;
        row->impulse = pulls ? 0 : row->impulse;
        return pulls;
    }
    const bool above = rate > equation->upper_target + MIN_VIOLATION;
    row->active = may_activate && (above || rate < equation->target - MIN_VIOLATION);
    row->target = above ? equation->upper_target : equation->target;
    return row->active;
}

/* A drive leaves its bound when it has pushed its rate beyond its target. */
static bool update_bounded(cairn_system_row rows[], const double rates[], bool may_activate)
{
    const uint32_t count = rows[0].equation.shared;
    const double length = length_of(rows, count);
    if (rows[0].active) {
        const double bound = rows[0].equation.bound;
        for (uint32_t i = 0; i < count && length > bound; i++) {
            rows[i].impulse *= bound / length;
            rows[i].active = false;
        }
        return length > bound;
    }
    double overshoot = 0;
    for (uint32_t i = 0; i < count; i++) {
        overshoot += rows[i].impulse *
                     (rates[i] - rows[i].target + rows[i].equation.compliance * rows[i].impulse);
    }
    set_active(rows, count, may_activate && overshoot > MIN_VIOLATION * length);
    return rows[0].active;
}

bool cairn_update_active_set(cairn_system_row rows[], const double rates[], uint32_t count,
                             bool may_activate)
{
    bool changed = false;
    for (uint32_t i = 0; i < count; i += rows[i].equation.shared) {
        if (rows[i].equation.kind == CAIRN_DRIVE_LIMITS) {
            changed |= update_limits(&rows[i], rates[i], may_activate && rows[i].penalty > 0);
        } else if (!isinf(rows[i].equation.bound)) {
            changed |= update_bounded(&rows[i], &rates[i], may_activate);
        }
    }
    return changed;
}
