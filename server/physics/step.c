/* A step, phase by phase: broad phase, narrow phase, islands, solver, and what follows the
 * solver. */
#include "common/math/rotation_vector.h"
#include "common/os/clock.h"
#include "server/physics/bodies/divergence.h"
#include "server/physics/bodies/lifecycle.h"
#include "server/physics/broadphase/bounds.h"
#include "server/physics/contacts/continuous.h"
#include "server/physics/contacts/narrowphase.h"
#include "server/physics/islands/awake_set.h"
#include "server/physics/islands/sleep.h"
#include "server/physics/solver/solver.h"
#include "server/physics/state.h"
#include "server/physics/workspace.h"

#include <assert.h>

static void find_pairs(cairn_physics *physics)
{
    cairn_awake_set_compact(physics);
    cairn_joints_wake_from_kinematics(physics);
    cairn_sorted_list_sort(&physics->awake);
    cairn_characters_steer(physics);
    cairn_bounds_update(physics);
}

static void find_contacts(cairn_physics *physics)
{
    cairn_narrowphase_update(physics);
    for (uint32_t i = 0; i < physics->motion_resets.count; i++) {
        const uint32_t slot = physics->motion_resets.items[i];
        physics->motions.items[slot].last = (cairn_motion_bound){0};
        physics->nodes.items[slot].flags &= ~(uint32_t)CAIRN_BODY_IS_REFITTED;
    }
    physics->motion_resets.count = 0;
}

static void group_islands(cairn_physics *physics)
{
    cairn_sorted_list_sort(&physics->awake);
    cairn_characters_push(physics);
    cairn_joints_gather(physics);
    cairn_solver_make_plan(physics);
}

/* In double precision, so that it keeps its velocity however small that is. */
static void move_kinematic(cairn_physics *physics, uint32_t slot, double dt)
{
    cairn_body *body = &physics->bodies.items[slot];
    const cairn_vec3 velocity = body->velocity.linear;
    body->center =
        (cairn_position){body->center.x + velocity.x * dt, body->center.y + velocity.y * dt,
                         body->center.z + velocity.z * dt};
    const cairn_vec3 turn = vec3_scale(body->velocity.angular, physics->dt);
    const uint32_t steps =
        1 + (uint32_t)cairn_min(CAIRN_MIN_KINEMATIC_TURN / (vec3_length(turn) + 1e-30f), 1e9f);
    if ((physics->steps + steps / 2) % steps == 0 && !vec3_is_zero(turn)) {
        body->rotation = quat_integrate(body->rotation, vec3_scale(turn, (float)steps));
    }
    body->delta_rotation = turn;
    physics->motions.items[slot].last = physics->motions.items[slot].next;
    physics->nodes.items[slot].flags |= CAIRN_BODY_NEEDS_BOUNDS_CHECK;
}

static void move_kinematics(cairn_physics *physics, double dt)
{
    if (physics->awake.count == physics->stats.awake_bodies) {
        return;
    }
    for (uint32_t i = 0; i < physics->awake.count; i++) {
        if (cairn_is_moving_kinematic(physics, cairn_awake_slot(physics, i))) {
            move_kinematic(physics, cairn_awake_slot(physics, i), dt);
        }
    }
}

/* Logs each awake body as changed, reports divergences, and refits the boxes that bodies have left.
 * Returns whether any body has left the world. */
static bool note_moves(cairn_physics *physics, uint32_t steps_in_one)
{
    bool any_outside = false;
    float farthest = 0;
    uint32_t farthest_slot = CAIRN_NO_INDEX;
    for (uint32_t i = 0; i < physics->awake.count; i++) {
        const uint32_t slot = cairn_awake_slot(physics, i);
        cairn_note_change(physics, slot);
        if (physics->nodes.items[slot].flags & CAIRN_BODY_DIVERGED) {
            cairn_body_report_divergence(physics, slot);
        }
        const float square = vec3_length_squared(physics->motions.items[slot].last.shift);
        if (square > farthest) {
            farthest = square;
            farthest_slot = slot;
        }
        if (physics->nodes.items[slot].flags & CAIRN_BODY_NEEDS_BOUNDS_CHECK) {
            cairn_bounds_refit(physics, slot);
            any_outside |= cairn_body_is_outside(&physics->bodies.items[slot]);
        }
    }
    const float move = sqrtf(farthest) * (float)steps_in_one;
    if (move > physics->stats.farthest_move) {
        physics->stats.farthest_move = move;
        physics->stats.farthest_body = physics->bodies.items[farthest_slot].properties.tag;
    }
    return any_outside;
}

static void remove_bodies_outside_world(cairn_physics *physics)
{
    for (uint32_t i = 0; i < physics->awake.count; i++) {
        const uint32_t slot = cairn_awake_slot(physics, i);
        const cairn_body *body = &physics->bodies.items[slot];
        if (cairn_body_in_use(body) && cairn_body_is_outside(body)) {
            const cairn_event event = {.type = CAIRN_EVENT_LEFT_WORLD,
                                       .a = body->properties.tag,
                                       .point = cairn_body_pose(body).position};
            cairn_body_remove(physics, slot);
            cairn_change_log_add_event(&physics->changes, event);
        }
    }
}

static void finish(cairn_physics *physics, double dt, uint32_t steps_in_one)
{
    move_kinematics(physics, dt);
    cairn_ccd_rewind_bodies(physics);
    cairn_characters_move(physics);
    const bool any_outside = note_moves(physics, steps_in_one);
    cairn_narrowphase_begin_touches(physics);
    cairn_joints_break(physics);
    if (++physics->steps % CAIRN_SPLIT_INTERVAL == 0) {
        cairn_islands_split(physics, false);
    }
    cairn_sleep_islands(physics);
    if (any_outside) {
        remove_bodies_outside_world(physics);
    }
}

/* Adds the time since `*mark` to a phase's statistics. */
static void clock_phase(cairn_physics *physics, cairn_phase phase, double *mark)
{
    const double now = cairn_monotonic_seconds();
    physics->stats.phase_seconds[phase] += now - *mark;
    *mark = now;
}

void cairn_physics_step(cairn_physics *physics, double dt)
{
    assert(dt > 0);
    const uint32_t pieces = (uint32_t)ceil(dt / CAIRN_MAX_STEP);
    double mark = cairn_monotonic_seconds();
    physics->dt = (float)(dt / pieces);
    physics->stats.farthest_move = 0;
    physics->stats.farthest_body = 0;
    for (uint32_t piece = 0; piece < pieces; piece++) {
        find_pairs(physics);
        clock_phase(physics, CAIRN_PHASE_BROAD, &mark);
        find_contacts(physics);
        clock_phase(physics, CAIRN_PHASE_NARROW, &mark);
        group_islands(physics);
        clock_phase(physics, CAIRN_PHASE_ISLANDS, &mark);
        cairn_solver_run(physics);
        clock_phase(physics, CAIRN_PHASE_SOLVE, &mark);
        finish(physics, dt / pieces, pieces);
        clock_phase(physics, CAIRN_PHASE_FINISH, &mark);
    }
    while (physics->loaded.count > 0) {
        physics->bodies.items[cairn_array_pop(&physics->loaded)].load = (cairn_twist){0};
    }
    cairn_workers_rest(physics->workers);
    cairn_workspace_trim(physics);
}
