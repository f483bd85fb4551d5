#include "server/world/simulation/simulation.h"

static void report(const cairn_simulation *sim, const cairn_simulation_body *body, uint8_t dirty,
                   cairn_changes *changes)
{
    const cairn_body_handle handle = cairn_simulation_handle(sim, body);
    if (dirty & (CAIRN_DIRTY_NEW | CAIRN_DIRTY_REDEFINED)) {
        const cairn_body_properties properties = cairn_body_get_properties(sim->physics, handle);
        const size_t offset = changes->definitions.size;
        cairn_body_write_streamed(&changes->definitions, cairn_simulation_identity(body),
                                  &properties);
        if (!cairn_changes_add_written(changes, body->id, offset)) {
            cairn_out_of_memory();
        }
    }
    const cairn_body_state state = cairn_body_get_state(sim->physics, handle);
    const bool jumped = (dirty & CAIRN_DIRTY_TELEPORTED) && !(dirty & CAIRN_DIRTY_NEW);
    const uint32_t flags =
        (state.asleep ? CAIRN_ROW_ASLEEP : 0U) | (jumped ? CAIRN_ROW_TELEPORTED : 0U);
    const cairn_vec3 spin = quat_unrotate(state.pose.rotation, state.angular_velocity);
    cairn_array_push(&changes->rows, (cairn_row){body->id, state.pose, flags, .spin = spin});
}

static void report_everything(const cairn_simulation *sim, cairn_changes *changes)
{
    cairn_index_array slots = cairn_simulation_slots_in_order(sim);
    cairn_array_reserve(&changes->rows, slots.count);
    for (uint32_t i = 0; i < slots.count; i++) {
        report(sim, &sim->bodies.items[slots.items[i]], CAIRN_DIRTY_NEW, changes);
    }
    cairn_array_free(&slots);
}

void cairn_simulation_take_changes(cairn_simulation *sim, cairn_changes *changes)
{
    changes->full = !sim->is_streamed;
    changes->has_exact_spins = true;
    if (changes->full) {
        report_everything(sim, changes);
        sim->is_streamed = true;
    }
    for (uint32_t i = 0; i < sim->removed.count; i++) {
        cairn_array_push(&changes->removed, sim->removed.items[i]);
    }
    for (uint32_t i = 0; i < sim->dirty_slots.count; i++) {
        cairn_simulation_body *body = &sim->bodies.items[sim->dirty_slots.items[i]];
        if (body->id != CAIRN_NO_ID) {
            report(sim, body, body->dirty, changes);
        }
        body->dirty = 0;
    }
    sim->removed.count = 0;
    sim->dirty_slots.count = 0;
}
