/* Commands about joints. */
#include "server/world/commands/command.h"

#include "server/world/stage/checked.h"
#include "server/world/state.h"

/* ---- add_joint ---- */

typedef struct joining {
    cairn_joint_spec spec;
    cairn_joint_record joint; /* noted by the check */
} joining;

static bool read_add(void *arguments, cairn_fields in, const cairn_reading *reading)
{
    return cairn_budget_spend(reading->budget, CAIRN_WORK_PER_BODY, "joint", in.error) &&
           (cairn_joint_spec_read(&((joining *)arguments)->spec, cairn_fields_at(in, "joint")) ||
            cairn_fault_within(in.error, "joint"));
}

static bool check_add(void *arguments, cairn_call *call)
{
    joining *add = arguments;
    return cairn_draft_add_joint(&call->draft, &add->spec, &add->joint, call->error) ||
           cairn_fault_within(call->error, "joint");
}

static void perform_add(void *arguments, cairn_call *call)
{
    const joining *add = arguments;
    cairn_write_map(call->result, 1);
    cairn_write_string(call->result, "id");
    cairn_write_uint(call->result,
                     cairn_stage_add_joint(call->world->stage, add->joint, add->spec.name));
}

/* ---- remove_joint, set_motor and get_joint ---- */

typedef struct subject {
    cairn_reference reference;
    cairn_joint_motor motor; /* the check fills in what was not given */
    bool has_speed, has_max_force;
    cairn_id id; /* noted by the check */
} subject;

static bool read_subject(void *arguments, cairn_fields in, const cairn_reading *reading)
{
    (void)reading;
    return cairn_read_reference(in, "joint", &((subject *)arguments)->reference);
}

static cairn_draft_joint *find_subject(subject *joint, cairn_call *call)
{
    cairn_draft_joint *found =
        cairn_draft_find_joint(&call->draft, "joint", joint->reference, call->error);
    joint->id = found ? found->record.def.tag : CAIRN_NO_ID;
    return found;
}

static const cairn_stage_joint *live_joint(const subject *joint, const cairn_call *call)
{
    return cairn_stage_joint_by_id(call->world->stage, joint->id);
}

static bool check_remove(void *arguments, cairn_call *call)
{
    cairn_draft_joint *joint = find_subject(arguments, call);
    if (joint) {
        cairn_draft_remove_joint(&call->draft, joint);
    }
    return joint != NULL;
}

static void perform_remove(void *arguments, cairn_call *call)
{
    cairn_stage_remove_joint(call->world->stage, ((const subject *)arguments)->id);
}

static bool read_motor(void *arguments, cairn_fields in, const cairn_reading *reading)
{
    subject *joint = arguments;
    joint->has_speed = cairn_field(in, "speed") != NULL;
    joint->has_max_force = cairn_field(in, "max_force") != NULL;
    return read_subject(joint, in, reading) && cairn_fields_need_either(in, "speed", "max_force") &&
           cairn_read_float(in, "speed", &joint->motor.speed) &&
           cairn_read_float(in, "max_force", &joint->motor.max_force);
}

static bool check_motor(void *arguments, cairn_call *call)
{
    subject *joint = arguments;
    cairn_draft_joint *found = find_subject(joint, call);
    if (!found) {
        return false;
    }
    cairn_joint_def *def = &found->record.def;
    if (def->type == CAIRN_JOINT_FIXED || def->type == CAIRN_JOINT_BALL) {
        return cairn_refuse(call->error, "joint: a %s joint has no motor",
                            CAIRN_JOINT_TYPE_NAMES[def->type]);
    }
    joint->motor.speed = joint->has_speed ? joint->motor.speed : def->motor.speed;
    joint->motor.max_force = joint->has_max_force ? joint->motor.max_force : def->motor.max_force;
    def->motor = joint->motor;
    return cairn_joint_check(def, call->error);
}

static void perform_motor(void *arguments, cairn_call *call)
{
    const subject *joint = arguments;
    cairn_physics *physics = call->world->stage->physics;
    const cairn_joint_handle handle = live_joint(joint, call)->handle;
    cairn_joint_def def = cairn_joint_get_def(physics, handle);
    def.motor = joint->motor;
    cairn_was_checked(cairn_joint_set_def(physics, handle, &def, call->error), call->error);
}

static void write_outline(cairn_map_writer *map, const cairn_stage *stage,
                          const cairn_stage_joint *joint)
{
    const cairn_joint_record record = cairn_stage_joint_record(stage, joint->handle);
    const cairn_joint_frames *frames = &record.def.frames;
    cairn_write_uint(cairn_map_key(map, "id"), joint->id);
    cairn_map_put_name(map, "name", cairn_text_of(joint->name));
    cairn_write_string(cairn_map_key(map, "type"), CAIRN_JOINT_TYPE_NAMES[record.def.type]);
    cairn_write_uint(cairn_map_key(map, "a"), record.a);
    if (record.b != CAIRN_NO_ID) {
        cairn_write_uint(cairn_map_key(map, "b"), record.b);
    }
    cairn_write_vec3(cairn_map_key(map, "local_anchor_a"), frames->a.position);
    cairn_write_position(cairn_map_key(map, "local_anchor_b"), frames->b.position);
    cairn_write_vec3(cairn_map_key(map, "local_axis"),
                     quat_rotate(frames->a.rotation, (cairn_vec3){1, 0, 0}));
}

static bool check_get(void *arguments, cairn_call *call)
{
    return find_subject(arguments, call) != NULL;
}

static void perform_get(void *arguments, cairn_call *call)
{
    const cairn_stage *stage = call->world->stage;
    const cairn_stage_joint *joint = live_joint(arguments, call);
    const cairn_joint_state state = cairn_joint_get_state(stage->physics, joint->handle);
    cairn_map_writer map = cairn_map_open(call->result);
    write_outline(&map, stage, joint);
    cairn_write_float(cairn_map_key(&map, "position"), state.position);
    cairn_write_vec3(cairn_map_key(&map, "force"), state.force);
    cairn_write_vec3(cairn_map_key(&map, "torque"), state.torque);
    cairn_map_close(&map);
}

/* ---- joints ---- */

static bool read_list(void *after, cairn_fields in, const cairn_reading *reading)
{
    (void)reading;
    return cairn_read_whole(in, "after", 0, INT64_MAX, after);
}

static bool check_list(void *after, cairn_call *call)
{
    const uint64_t count = call->world->stage->joint_count + call->draft.added_joints;
    const uint64_t limit = call->world->config.limits.query_results;
    (void)after;
    return cairn_budget_spend(&call->budget, count < limit ? count : limit, "op", call->error);
}

static void perform_list(void *after, cairn_call *call)
{
    const cairn_stage *stage = call->world->stage;
    const uint32_t first = cairn_stage_joint_index(stage, *(const cairn_id *)after + 1);
    uint32_t end = first;
    uint32_t count = 0;
    for (; end < stage->joints.count; end++) {
        if (!stage->joints.items[end].gone && count == call->world->config.limits.query_results) {
            break;
        }
        count += !stage->joints.items[end].gone;
    }
    cairn_map_writer map = cairn_map_open(call->result);
    cairn_write_array(cairn_map_key(&map, "joints"), count);
    for (uint32_t i = first; i < end; i++) {
        if (!stage->joints.items[i].gone) {
            cairn_map_writer item = cairn_map_open(call->result);
            write_outline(&item, stage, &stage->joints.items[i]);
            cairn_map_close(&item);
        }
    }
    cairn_write_bool(cairn_map_key(&map, "more"), end < stage->joints.count);
    cairn_write_uint(cairn_map_key(&map, "revision"), stage->joints_revision);
    cairn_map_close(&map);
}

const cairn_op CAIRN_JOINT_OPS[] = {
    {"add_joint", "joint", .size = sizeof(joining), .read = read_add, .check = check_add,
     .perform = perform_add},
    {"remove_joint", "joint", .size = sizeof(subject), .read = read_subject, .check = check_remove,
     .perform = perform_remove},
    {"set_motor", "joint", "speed max_force", .size = sizeof(subject), .read = read_motor,
     .check = check_motor, .perform = perform_motor},
    {"get_joint", "joint", .view_only = true, .size = sizeof(subject), .read = read_subject,
     .check = check_get, .perform = perform_get},
    {"joints", NULL, "after", .view_only = true, .size = sizeof(cairn_id), .read = read_list,
     .check = check_list, .perform = perform_list},
    {0},
};
