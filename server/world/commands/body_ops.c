/* Commands that make, change, remove and describe one body. */
#include "server/world/commands/command.h"

#include "common/text/number.h"
#include "server/world/stage/checked.h"
#include "server/world/state.h"

enum {
    DEFINITION_BYTES_PER_WORK = 256, /* to copy them to the stream or a result */
    WORK_PER_GET = 4,
    LINKS_PER_WORK = 8,
};

/* ---- spawn ---- */

static bool read_spawn(void *arguments, cairn_fields in, const cairn_reading *reading)
{
    cairn_body_spec *spec = arguments;
    if (!cairn_body_spec_read(spec, cairn_fields_at(in, "body"), reading)) {
        return cairn_fault_within(in.error, "body");
    }
    const cairn_work each =
        CAIRN_WORK_PER_BODY + cairn_label_weight(spec->label) / DEFINITION_BYTES_PER_WORK;
    return cairn_budget_spend(reading->budget, each * spec->count,
                              spec->count > 1 ? "body.repeat" : "body", in.error);
}

static bool check_spawn(void *arguments, cairn_call *call)
{
    const cairn_body_spec *spec = arguments;
    for (uint32_t i = 0; i < spec->count; i++) {
        if (!cairn_draft_add_body(&call->draft, cairn_body_spec_copy(spec, i), call->error)) {
            return cairn_fault_within(call->error, "body");
        }
    }
    return true;
}

static void perform_spawn(void *arguments, cairn_call *call)
{
    const cairn_body_spec *spec = arguments;
    cairn_stage *stage = call->world->stage;
    cairn_session *owner =
        spec->label->transient ? cairn_sessions_open(&call->world->sessions, call->client) : NULL;
    cairn_write_map(call->result, 1);
    cairn_write_string(call->result, "ids");
    cairn_write_array(call->result, spec->count);
    for (uint32_t i = 0; i < spec->count; i++) {
        const cairn_id id = cairn_stage_add_body(stage, cairn_body_spec_copy(spec, i));
        cairn_write_uint(call->result, id);
        if (owner) {
            cairn_session_add_transient(owner, stage, id);
        }
    }
}

static void release_spawn(void *arguments)
{
    cairn_body_spec_release(arguments);
}

/* ---- remove, wake, get and describe ---- */

typedef struct subject {
    cairn_reference reference;
    cairn_id id; /* noted by the check */
} subject;

static bool read_subject(void *arguments, cairn_fields in, const cairn_reading *reading)
{
    (void)reading;
    return cairn_read_reference(in, "body", &((subject *)arguments)->reference);
}

static cairn_draft_body *find_subject(subject *body, cairn_call *call)
{
    cairn_draft_body *found =
        cairn_draft_find_body(&call->draft, "body", body->reference, call->error);
    body->id = found ? found->record.def.properties.tag : CAIRN_NO_ID;
    return found;
}

/* The engine passes a change on to all that touch the body or are joined to it. */
static cairn_draft_body *find_to_change(subject *body, cairn_call *call)
{
    const cairn_stage *stage = call->world->stage;
    cairn_draft_body *found = find_subject(body, call);
    const cairn_stage_body *live = cairn_stage_body_by_id(stage, body->id);
    const uint32_t links =
        live ? cairn_body_count_links(stage->physics, cairn_stage_handle(stage, live)) : 0;
    return found && cairn_call_pay(call, links / LINKS_PER_WORK, "body") ? found : NULL;
}

static cairn_body_record live_record(const subject *body, const cairn_call *call)
{
    const cairn_stage *stage = call->world->stage;
    return cairn_stage_record(stage, cairn_stage_body_by_id(stage, body->id));
}

static bool check_remove(void *arguments, cairn_call *call)
{
    cairn_draft_body *body = find_to_change(arguments, call);
    if (body) {
        cairn_draft_remove_body(&call->draft, body);
    }
    return body != NULL;
}

static void perform_remove(void *arguments, cairn_call *call)
{
    cairn_stage_remove_body(call->world->stage, ((const subject *)arguments)->id);
}

static bool check_wake(void *arguments, cairn_call *call)
{
    return find_to_change(arguments, call) != NULL;
}

static void perform_wake(void *arguments, cairn_call *call)
{
    const cairn_stage *stage = call->world->stage;
    cairn_body_wake(stage->physics, cairn_stage_handle_of(stage, ((const subject *)arguments)->id));
}

static bool check_get(void *arguments, cairn_call *call)
{
    return find_subject(arguments, call) &&
           cairn_budget_spend(&call->budget, WORK_PER_GET, "body", call->error);
}

/* As the doubles that a reader of cairn-sim's output gets, so the two compare equal. */
static void write_as_printed(cairn_buffer *out, const float *values, uint32_t count)
{
    cairn_write_array(out, count);
    for (uint32_t i = 0; i < count; i++) {
        double printed = values[i];
        cairn_parse_double(cairn_format_float(values[i]).text, &printed);
        msgpack_object real = {MSGPACK_OBJECT_FLOAT64, .via.f64 = printed};
        cairn_write_value(out, &real);
    }
}

static void write_vector_as_printed(cairn_buffer *out, cairn_vec3 v)
{
    write_as_printed(out, (const float[]){v.x, v.y, v.z}, 3);
}

static void write_exact_position(cairn_buffer *out, cairn_position p)
{
    const double coordinates[] = {p.x, p.y, p.z};
    cairn_write_array(out, 3);
    for (size_t i = 0; i < 3; i++) {
        cairn_write_value(out,
                          &(msgpack_object){MSGPACK_OBJECT_FLOAT64, .via.f64 = coordinates[i]});
    }
}

static void perform_get(void *arguments, cairn_call *call)
{
    const cairn_body_record body = live_record(arguments, call);
    const cairn_body_state *state = &body.def.state;
    const cairn_quat q = state->pose.rotation;
    cairn_name storage;
    cairn_map_writer map = cairn_map_open(call->result);
    cairn_write_uint(cairn_map_key(&map, "id"), body.def.properties.tag);
    cairn_map_put_name(&map, "name", cairn_identity_name(body.identity, &storage));
    write_exact_position(cairn_map_key(&map, "position"), state->pose.position);
    write_as_printed(cairn_map_key(&map, "rotation"), (const float[]){q.x, q.y, q.z, q.w}, 4);
    write_vector_as_printed(cairn_map_key(&map, "velocity"), state->velocity);
    write_vector_as_printed(cairn_map_key(&map, "angular_velocity"), state->angular_velocity);
    cairn_write_bool(cairn_map_key(&map, "asleep"), state->asleep);
    cairn_map_close(&map);
}

static bool check_describe(void *arguments, cairn_call *call)
{
    const cairn_draft_body *body = find_subject(arguments, call);
    const cairn_label *label = body ? body->record.identity.label : NULL;
    return label && cairn_budget_spend(&call->budget,
                                       (cairn_label_weight(label) + label->form->source.size) /
                                           DEFINITION_BYTES_PER_WORK,
                                       "body", call->error);
}

static void perform_describe(void *arguments, cairn_call *call)
{
    const cairn_stage *stage = call->world->stage;
    const cairn_body_record body = live_record(arguments, call);
    const cairn_id id = body.def.properties.tag;
    cairn_map_writer map = cairn_map_open(call->result);
    cairn_write_uint(cairn_map_key(&map, "id"), id);
    cairn_write_float(cairn_map_key(&map, "mass"),
                      cairn_body_get_mass(stage->physics, cairn_stage_handle_of(stage, id)));
    cairn_map_writer definition = cairn_map_open(cairn_map_key(&map, "body"));
    cairn_body_write_keys(&definition, &body);
    cairn_map_close(&definition);
    cairn_map_close(&map);
}

/* ---- teleport and set_velocity ---- */

typedef struct motion {
    subject body;
    cairn_body_state state;
    bool has_position, has_rotation, has_velocity, has_angular_velocity;
} motion;

static bool read_teleport(void *arguments, cairn_fields in, const cairn_reading *reading)
{
    motion *change = arguments;
    change->has_position = cairn_field(in, "position") != NULL;
    change->has_rotation = cairn_field(in, "rotation") != NULL;
    return read_subject(&change->body, in, reading) &&
           cairn_fields_need_either(in, "position", "rotation") &&
           cairn_read_point(in, "position", &change->state.pose.position) &&
           cairn_read_rotation(in, "rotation", &change->state.pose.rotation);
}

static bool read_set_velocity(void *arguments, cairn_fields in, const cairn_reading *reading)
{
    motion *change = arguments;
    change->has_velocity = cairn_field(in, "velocity") != NULL;
    change->has_angular_velocity = cairn_field(in, "angular_velocity") != NULL;
    return read_subject(&change->body, in, reading) &&
           cairn_fields_need_either(in, "velocity", "angular_velocity") &&
           cairn_read_vector(in, "velocity", &change->state.velocity) &&
           cairn_read_vector(in, "angular_velocity", &change->state.angular_velocity);
}

static cairn_body_state changed_state(const motion *change, cairn_body_state old)
{
    const cairn_body_state *given = &change->state;
    return (cairn_body_state){
        .pose.position = change->has_position ? given->pose.position : old.pose.position,
        .pose.rotation = change->has_rotation ? given->pose.rotation : old.pose.rotation,
        .velocity = change->has_velocity ? given->velocity : old.velocity,
        .angular_velocity =
            change->has_angular_velocity ? given->angular_velocity : old.angular_velocity};
}

static bool check_motion(void *arguments, cairn_call *call)
{
    motion *change = arguments;
    cairn_draft_body *body = find_to_change(&change->body, call);
    if (!body) {
        return false;
    }
    body->record.def.state = changed_state(change, body->record.def.state);
    return cairn_body_check(&body->record.def, call->error);
}

static void perform_teleport(void *arguments, cairn_call *call)
{
    const motion *change = arguments;
    cairn_stage *stage = call->world->stage;
    cairn_stage_body *body = cairn_stage_body_by_id(stage, change->body.id);
    const cairn_body_state state =
        changed_state(change, live_record(&change->body, call).def.state);
    cairn_was_checked(cairn_body_teleport(stage->physics, cairn_stage_handle(stage, body),
                                          state.pose, call->error),
                      call->error);
    cairn_stage_mark(stage, body, CAIRN_MARK_TELEPORTED);
}

static void perform_set_velocity(void *arguments, cairn_call *call)
{
    const motion *change = arguments;
    const cairn_stage *stage = call->world->stage;
    const cairn_body_state state =
        changed_state(change, live_record(&change->body, call).def.state);
    cairn_was_checked(cairn_body_set_velocity(stage->physics,
                                              cairn_stage_handle_of(stage, change->body.id),
                                              state.velocity, state.angular_velocity, call->error),
                      call->error);
}

/* ---- set ---- */

typedef struct setting {
    subject body;
    cairn_body_patch patch;
} setting;

static bool read_set(void *arguments, cairn_fields in, const cairn_reading *reading)
{
    setting *set = arguments;
    return read_subject(&set->body, in, reading) && cairn_body_patch_read(&set->patch, in, reading);
}

static bool check_set(void *arguments, cairn_call *call)
{
    setting *set = arguments;
    cairn_draft_body *body = find_to_change(&set->body, call);
    if (!body) {
        return false;
    }
    const cairn_body_record changed = cairn_body_patch_apply(&set->patch, body->record);
    const cairn_work work = cairn_label_weight(changed.identity.label) / DEFINITION_BYTES_PER_WORK;
    const bool fits = cairn_budget_spend(&call->budget, work, "body", call->error) &&
                      cairn_draft_change_body(&call->draft, body, &changed, call->error);
    cairn_label_release(changed.identity.label);
    return fits;
}

static void perform_set(void *arguments, cairn_call *call)
{
    const setting *set = arguments;
    const cairn_body_record changed =
        cairn_body_patch_apply(&set->patch, live_record(&set->body, call));
    cairn_stage_change_body(call->world->stage, &changed);
    cairn_label_release(changed.identity.label);
}

static void release_set(void *arguments)
{
    cairn_body_patch_release(&((setting *)arguments)->patch);
}

const cairn_op CAIRN_BODY_OPS[] = {
    {"spawn", "body", .size = sizeof(cairn_body_spec), .read = read_spawn, .check = check_spawn,
     .perform = perform_spawn, .release = release_spawn},
    {"remove", "body", .size = sizeof(subject), .read = read_subject, .check = check_remove,
     .perform = perform_remove},
    {"wake", "body", .size = sizeof(subject), .read = read_subject, .check = check_wake,
     .perform = perform_wake},
    {"get", "body", .view_only = true, .size = sizeof(subject), .read = read_subject,
     .check = check_get, .perform = perform_get},
    {"describe", "body", .view_only = true, .size = sizeof(subject), .read = read_subject,
     .check = check_describe, .perform = perform_describe},
    {"teleport", "body", "position rotation", .size = sizeof(motion), .read = read_teleport,
     .check = check_motion, .perform = perform_teleport},
    {"set_velocity", "body", "velocity angular_velocity", .size = sizeof(motion),
     .read = read_set_velocity, .check = check_motion, .perform = perform_set_velocity},
    {"set", "body", "body_type shape " CAIRN_PROPERTY_KEYS, .size = sizeof(setting),
     .read = read_set, .check = check_set, .perform = perform_set, .release = release_set},
    {0},
};
