#include "server/world/simulation/simulation.h"

#include "server/world/simulation/checked.h"

#include <string.h>

uint32_t cairn_simulation_joint_index(const cairn_simulation *sim, cairn_id id)
{
    uint32_t low = 0;
    uint32_t high = sim->joints.count;
    /* Ids rise by one, unless gaps have been closed. */
    const cairn_id guess = high > 0 ? id - sim->joints.items[0].id : 0;
    if (guess < high && sim->joints.items[guess].id == id) {
        return (uint32_t)guess;
    }
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (sim->joints.items[middle].id < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

cairn_simulation_joint *cairn_simulation_joint_by_id(const cairn_simulation *sim, cairn_id id)
{
    const uint32_t index = cairn_simulation_joint_index(sim, id);
    cairn_simulation_joint *joint = index < sim->joints.count ? &sim->joints.items[index] : NULL;
    return joint && joint->id == id && !joint->gone ? joint : NULL;
}

cairn_simulation_joint *cairn_simulation_joint_by_name(const cairn_simulation *sim,
                                                       uint64_t name_key)
{
    const uint32_t index = cairn_index_map_get(&sim->joints_by_name, name_key);
    return index != CAIRN_NO_INDEX ? &sim->joints.items[index] : NULL;
}

cairn_joint_record cairn_simulation_joint_record(const cairn_simulation *sim,
                                                 cairn_joint_handle handle)
{
    const cairn_joint_def def = cairn_joint_get_def(sim->physics, handle);
    const bool has_b = cairn_body_exists(sim->physics, def.b);
    return (cairn_joint_record){def, sim->bodies.items[def.a.slot].id,
                                has_b ? sim->bodies.items[def.b.slot].id : CAIRN_NO_ID};
}

static void index_name(cairn_simulation *sim, uint32_t index)
{
    const char *name = sim->joints.items[index].name;
    if (name) {
        cairn_index_map_put(&sim->joints_by_name, cairn_name_key(cairn_text_of(name)), index);
    }
}

static void append(cairn_simulation *sim, cairn_simulation_joint joint)
{
    cairn_array_push(&sim->joints, joint);
    index_name(sim, sim->joints.count - 1);
}

static char *copy_name(cairn_text name)
{
    return name.size > 0 ? memcpy(cairn_allocate(name.size + 1, 1), name.data, name.size) : NULL;
}

static void free_name(cairn_simulation *sim, const cairn_simulation_joint *joint)
{
    cairn_index_map_remove(&sim->joints_by_name, cairn_name_key(cairn_text_of(joint->name)));
    free(joint->name);
}

void cairn_simulation_rename_joint(cairn_simulation *sim, cairn_id id, cairn_text name)
{
    const uint32_t index = cairn_simulation_joint_index(sim, id);
    free_name(sim, &sim->joints.items[index]);
    sim->joints.items[index].name = copy_name(name);
    index_name(sim, index);
    sim->joints_revision++;
}

void cairn_simulation_adopt_joint(cairn_simulation *sim, cairn_joint_handle handle, cairn_id id,
                                  cairn_text name)
{
    append(sim, (cairn_simulation_joint){.id = id, .handle = handle, .name = copy_name(name)});
    sim->joint_count++;
    sim->joints_revision++;
}

cairn_id cairn_simulation_add_joint(cairn_simulation *sim, cairn_joint_record joint,
                                    cairn_text name)
{
    cairn_joint_handle handle;
    cairn_error error;
    joint.def.tag = ++sim->last_joint;
    joint.def.a = cairn_simulation_handle_of(sim, joint.a);
    joint.def.b =
        joint.b != CAIRN_NO_ID ? cairn_simulation_handle_of(sim, joint.b) : (cairn_body_handle){0};
    cairn_was_checked(cairn_joint_create(sim->physics, &joint.def, &handle, &error), &error);
    cairn_simulation_adopt_joint(sim, handle, sim->last_joint, name);
    return sim->last_joint;
}

void cairn_simulation_remove_joint(cairn_simulation *sim, cairn_id id)
{
    const uint32_t index = cairn_simulation_joint_index(sim, id);
    cairn_joint_destroy(sim->physics, sim->joints.items[index].handle);
    cairn_simulation_forget_joint(sim, id);
}

static void close_gaps(cairn_simulation *sim)
{
    const uint32_t count = sim->joints.count;
    sim->joints.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!sim->joints.items[i].gone) {
            append(sim, sim->joints.items[i]);
        }
    }
}

static void forget_dead_grabs(cairn_simulation *sim)
{
    for (uint32_t i = sim->grabs.count; i-- > 0;) {
        if (!cairn_joint_exists(sim->physics, sim->grabs.items[i].joint)) {
            cairn_array_swap_remove(&sim->grabs, i);
        }
    }
}

void cairn_simulation_forget_joint(cairn_simulation *sim, cairn_id id)
{
    cairn_simulation_joint *joint = cairn_simulation_joint_by_id(sim, id);
    if (!joint) {
        forget_dead_grabs(sim);
        return;
    }
    free_name(sim, joint);
    *joint = (cairn_simulation_joint){.id = id, .gone = true};
    sim->joint_count--;
    sim->joints_revision++;
    if (sim->joint_count < sim->joints.count / 2) {
        close_gaps(sim);
    }
}
