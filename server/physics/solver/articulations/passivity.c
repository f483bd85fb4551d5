/* Keeps an articulation's passive rows from adding energy, by watching the work that they do
 * (Hannaford and Ryu, "Time-domain passivity control of haptic interfaces", 2002). Curvature and ū
 * both assume a smooth motion. When a chain snaps taut there is none, and they could feed it. */
#include "server/physics/solver/articulations/system.h"

static bool is_passive(const cairn_system_row *row)
{
    return row->equation.kind != CAIRN_DRIVE_SPRING && row->equation.kind != CAIRN_DRIVE_MOTOR;
}

/* An impulse p does the work p · (u⁻ + u) / 2. Both sums are doubled. */
bool cairn_system_adds_energy(const cairn_joint_system *system)
{
    double work = 0;
    double energy = 0;
    for (uint32_t i = 0; i < system->rows.count; i++) {
        const cairn_system_row *row = &system->rows.items[i];
        work += is_passive(row) ? row->impulse * (row->incoming_rate + system->rates.items[i]) : 0;
    }
    if (work <= 0 && !system->any_damped) {
        return false;
    }
    for (uint32_t i = 0; i < system->bodies.count; i++) {
        const cairn_system_body *body = &system->bodies.items[i];
        const cairn_spatial_vector momentum =
            cairn_diagonal_apply(body, &body->mass, &body->incoming);
        const cairn_spatial_vector impulse = cairn_damping_impulse(body, &system->change.items[i]);
        energy += cairn_spatial_dot(&momentum, &body->incoming);
        work += cairn_spatial_dot(&impulse, &body->incoming) +
                cairn_spatial_dot(&impulse, &body->motion) +
                cairn_spatial_dot(&impulse, &system->change.items[i]);
    }
    return work > energy * (system->any_new ? CAIRN_NEW_JOINT_WORK : CAIRN_PASSIVE_WORK);
}

void cairn_system_make_dissipative(cairn_joint_system *system)
{
    for (uint32_t i = 0; i < system->bodies.count; i++) {
        system->bodies.items[i].mean = (cairn_spatial_vector){0};
    }
    for (uint32_t i = 0; i < system->rows.count; i++) {
        cairn_system_row *row = &system->rows.items[i];
        cairn_joint_equation *equation = &row->equation;
        if (equation->kind == CAIRN_DRIVE_LIMITS) {
            equation->target = cairn_min(equation->target, 0);
            equation->upper_target = cairn_max(equation->upper_target, 0);
        } else if (is_passive(row)) {
            row->target = 0;
        }
    }
}
