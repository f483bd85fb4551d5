#include "server/world/stage/stage.h"

#include "server/world/stage/checked.h"

#include <string.h>

uint32_t cairn_stage_joint_index(const cairn_stage *stage, cairn_id id)
{
    uint32_t low = 0;
    uint32_t high = stage->joints.count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (stage->joints.items[middle].id < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

cairn_stage_joint *cairn_stage_joint_by_id(const cairn_stage *stage, cairn_id id)
{
    const uint32_t index = cairn_stage_joint_index(stage, id);
    cairn_stage_joint *joint = index < stage->joints.count ? &stage->joints.items[index] : NULL;
    return joint && joint->id == id && !joint->gone ? joint : NULL;
}

cairn_stage_joint *cairn_stage_joint_by_name(const cairn_stage *stage, uint64_t name_key)
{
    const uint32_t index = cairn_index_map_get(&stage->joints_by_name, name_key);
    return index != CAIRN_NO_INDEX ? &stage->joints.items[index] : NULL;
}

cairn_joint_record cairn_stage_joint_record(const cairn_stage *stage, cairn_joint_handle handle)
{
    const cairn_joint_def def = cairn_joint_get_def(stage->physics, handle);
    const bool has_b = cairn_body_exists(stage->physics, def.b);
    return (cairn_joint_record){def, stage->bodies.items[def.a.slot].id,
                                has_b ? stage->bodies.items[def.b.slot].id : CAIRN_NO_ID};
}

static void append(cairn_stage *stage, cairn_stage_joint joint)
{
    if (joint.name) {
        cairn_index_map_put(&stage->joints_by_name, cairn_name_key(cairn_text_of(joint.name)),
                            stage->joints.count);
    }
    cairn_array_push(&stage->joints, joint);
}

void cairn_stage_adopt_joint(cairn_stage *stage, cairn_joint_handle handle, cairn_id id,
                             cairn_text name)
{
    cairn_stage_joint joint = {.id = id, .handle = handle};
    if (name.size > 0) {
        joint.name = memcpy(cairn_allocate(name.size + 1, 1), name.data, name.size);
    }
    append(stage, joint);
    stage->joint_count++;
    stage->joints_revision++;
}

cairn_id cairn_stage_add_joint(cairn_stage *stage, cairn_joint_record joint, cairn_text name)
{
    cairn_joint_handle handle;
    cairn_error error;
    joint.def.tag = ++stage->last_joint;
    joint.def.a = cairn_stage_handle_of(stage, joint.a);
    joint.def.b =
        joint.b != CAIRN_NO_ID ? cairn_stage_handle_of(stage, joint.b) : (cairn_body_handle){0};
    cairn_was_checked(cairn_joint_create(stage->physics, &joint.def, &handle, &error), &error);
    cairn_stage_adopt_joint(stage, handle, stage->last_joint, name);
    return stage->last_joint;
}

void cairn_stage_remove_joint(cairn_stage *stage, cairn_id id)
{
    const uint32_t index = cairn_stage_joint_index(stage, id);
    cairn_joint_destroy(stage->physics, stage->joints.items[index].handle);
    cairn_stage_forget_joint(stage, id);
}

static void close_gaps(cairn_stage *stage)
{
    const uint32_t count = stage->joints.count;
    stage->joints.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!stage->joints.items[i].gone) {
            append(stage, stage->joints.items[i]);
        }
    }
}

static void forget_dead_grabs(cairn_stage *stage)
{
    for (uint32_t i = stage->grabs.count; i-- > 0;) {
        if (!cairn_joint_exists(stage->physics, stage->grabs.items[i].joint)) {
            cairn_array_swap_remove(&stage->grabs, i);
        }
    }
}

void cairn_stage_forget_joint(cairn_stage *stage, cairn_id id)
{
    cairn_stage_joint *joint = cairn_stage_joint_by_id(stage, id);
    if (!joint) {
        forget_dead_grabs(stage);
        return;
    }
    cairn_index_map_remove(&stage->joints_by_name, cairn_name_key(cairn_text_of(joint->name)));
    free(joint->name);
    *joint = (cairn_stage_joint){.id = id, .gone = true};
    stage->joint_count--;
    stage->joints_revision++;
    if (stage->joint_count < stage->joints.count / 2) {
        close_gaps(stage);
    }
}
