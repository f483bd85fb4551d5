#include "server/world/stage/draft.h"

#include <inttypes.h>

void cairn_draft_free(cairn_draft *draft)
{
    for (uint32_t i = 0; i < draft->bodies.count; i++) {
        cairn_label_release(draft->bodies.items[i].record.identity.label);
    }
    cairn_array_free(&draft->bodies);
    cairn_index_map_free(&draft->bodies_by_id);
    cairn_index_map_free(&draft->bodies_by_name);
    cairn_array_free(&draft->joints);
    cairn_index_map_free(&draft->joints_by_id);
    cairn_index_map_free(&draft->joints_by_name);
    cairn_array_free(&draft->held);
}

static void *fail_missing(const char *key, const char *noun, cairn_reference reference,
                          cairn_error *error)
{
    if (reference.id != CAIRN_NO_ID) {
        cairn_error_set(error, CAIRN_ERROR_NOT_FOUND, "%s: no %s has the id %" PRIu64, key, noun,
                        reference.id);
    } else {
        cairn_error_set(error, CAIRN_ERROR_NOT_FOUND, "%s: no %s is named %s", key, noun,
                        cairn_quote(reference.name).text);
    }
    return NULL;
}

static bool fail_taken(const char *noun, cairn_text name, cairn_error *error)
{
    return cairn_fail(error, CAIRN_ERROR_NAME_TAKEN, "name: another %s is named %s", noun,
                      cairn_quote(name).text);
}

/* ---- Bodies ---- */

static cairn_draft_body *touched_body(const cairn_draft *draft, const cairn_index_map *map,
                                      uint64_t key)
{
    const uint32_t index = cairn_index_map_get(map, key);
    return index != CAIRN_NO_INDEX ? &draft->bodies.items[index] : NULL;
}

static bool is_removed(const cairn_draft *draft, cairn_id id)
{
    const cairn_draft_body *body = touched_body(draft, &draft->bodies_by_id, id);
    return body && body->removed;
}

static cairn_id body_named(const cairn_draft *draft, uint64_t name_key)
{
    const cairn_draft_body *body = touched_body(draft, &draft->bodies_by_name, name_key);
    if (body) {
        const bool still_has_it = !body->removed && body->name_key == name_key;
        return still_has_it ? body->record.def.properties.tag : CAIRN_NO_ID;
    }
    const cairn_stage_body *live = cairn_stage_body_by_name(draft->stage, name_key);
    return live ? live->id : CAIRN_NO_ID;
}

static void pencil_name(cairn_draft *draft, cairn_draft_body *body)
{
    body->name_key = cairn_identity_key(body->record.identity);
    if (body->name_key != 0) {
        cairn_index_map_put(&draft->bodies_by_name, body->name_key,
                            (uint32_t)(body - draft->bodies.items));
    }
}

static cairn_draft_body *pencil_body(cairn_draft *draft, cairn_body_record record)
{
    cairn_label_retain(record.identity.label);
    cairn_index_map_put(&draft->bodies_by_id, record.def.properties.tag, draft->bodies.count);
    cairn_array_push(&draft->bodies, (cairn_draft_body){.record = record});
    cairn_draft_body *body = &draft->bodies.items[draft->bodies.count - 1];
    pencil_name(draft, body);
    return body;
}

cairn_draft_body *cairn_draft_find_body(cairn_draft *draft, const char *key,
                                        cairn_reference reference, cairn_error *error)
{
    const cairn_id id = reference.id != CAIRN_NO_ID
                            ? reference.id
                            : body_named(draft, cairn_name_key(reference.name));
    cairn_draft_body *body = touched_body(draft, &draft->bodies_by_id, id);
    const cairn_stage_body *live = body ? NULL : cairn_stage_body_by_id(draft->stage, id);
    if (live) {
        body = pencil_body(draft, cairn_stage_record(draft->stage, live));
    }
    return body && !body->removed ? body : fail_missing(key, "body", reference, error);
}

static bool check_weight(const cairn_draft *draft, uint64_t gained, uint64_t lost,
                         cairn_error *error)
{
    const uint64_t weight =
        draft->stage->weight + draft->added_weight + gained - draft->removed_weight - lost;
    return gained <= lost ||
           cairn_limit_check("", weight, "bytes of definitions", draft->limits->definition_bytes,
                             "max-definition-bytes", error);
}

static bool check_name(const cairn_draft *draft, cairn_identity identity, cairn_id owner,
                       cairn_error *error)
{
    cairn_name storage;
    const cairn_text name = cairn_identity_name(identity, &storage);
    const cairn_id holder = body_named(draft, cairn_name_key(name));
    return holder == CAIRN_NO_ID || holder == owner || fail_taken("body", name, error);
}

bool cairn_draft_admit_body(const cairn_draft *draft, cairn_identity identity, cairn_error *error)
{
    const uint64_t count =
        draft->stage->bodies_by_id.count + draft->added_bodies + 1 - draft->removed_bodies;
    return cairn_limit_check(identity.number == CAIRN_UNNUMBERED ? "" : "repeat", count, "bodies",
                             draft->limits->bodies, "max-bodies", error) &&
           check_weight(draft, cairn_label_weight(identity.label), 0, error) &&
           check_name(draft, identity, CAIRN_NO_ID, error);
}

bool cairn_draft_add_body(cairn_draft *draft, cairn_body_record body, cairn_error *error)
{
    if (!cairn_draft_admit_body(draft, body.identity, error)) {
        return false;
    }
    body.def.properties.tag = draft->stage->last_body + ++draft->added_bodies;
    draft->added_weight += cairn_label_weight(body.identity.label);
    pencil_body(draft, body);
    return true;
}

bool cairn_draft_change_body(cairn_draft *draft, cairn_draft_body *body,
                             const cairn_body_record *changed, cairn_error *error)
{
    cairn_label *old = body->record.identity.label;
    const uint64_t gained = cairn_label_weight(changed->identity.label);
    const uint64_t lost = cairn_label_weight(old);
    if (!cairn_body_check(&changed->def, error) || !check_weight(draft, gained, lost, error) ||
        !check_name(draft, changed->identity, changed->def.properties.tag, error)) {
        return false;
    }
    draft->added_weight += gained;
    draft->removed_weight += lost;
    cairn_label_retain(changed->identity.label);
    cairn_label_release(old);
    body->record = *changed;
    pencil_name(draft, body);
    return true;
}

void cairn_draft_remove_body(cairn_draft *draft, cairn_draft_body *body)
{
    body->removed = true;
    draft->removed_bodies++;
    draft->removed_weight += cairn_label_weight(body->record.identity.label);
}

/* ---- Joints ---- */

static cairn_draft_joint *pencil_joint(cairn_draft *draft, cairn_joint_record record)
{
    cairn_index_map_put(&draft->joints_by_id, record.def.tag, draft->joints.count);
    cairn_array_push(&draft->joints, (cairn_draft_joint){.record = record});
    return &draft->joints.items[draft->joints.count - 1];
}

static cairn_id last_joint_named(const cairn_draft *draft, uint64_t name_key)
{
    const uint32_t index = cairn_index_map_get(&draft->joints_by_name, name_key);
    if (index != CAIRN_NO_INDEX) {
        return draft->joints.items[index].record.def.tag;
    }
    const cairn_stage_joint *live = cairn_stage_joint_by_name(draft->stage, name_key);
    return live ? live->id : CAIRN_NO_ID;
}

/* NULL if it is gone, by itself or with one of its bodies. */
static cairn_draft_joint *look_up_joint(cairn_draft *draft, cairn_reference reference)
{
    const cairn_id id = reference.id != CAIRN_NO_ID
                            ? reference.id
                            : last_joint_named(draft, cairn_name_key(reference.name));
    const uint32_t index = cairn_index_map_get(&draft->joints_by_id, id);
    cairn_draft_joint *joint = index != CAIRN_NO_INDEX ? &draft->joints.items[index] : NULL;
    const cairn_stage_joint *live = joint ? NULL : cairn_stage_joint_by_id(draft->stage, id);
    if (live) {
        joint = pencil_joint(draft, cairn_stage_joint_record(draft->stage, live->handle));
    }
    const bool is_there = joint && !joint->removed && !is_removed(draft, joint->record.a) &&
                          !is_removed(draft, joint->record.b);
    return is_there ? joint : NULL;
}

cairn_draft_joint *cairn_draft_find_joint(cairn_draft *draft, const char *key,
                                          cairn_reference reference, cairn_error *error)
{
    cairn_draft_joint *joint = look_up_joint(draft, reference);
    return joint ? joint : fail_missing(key, "joint", reference, error);
}

static bool find_end(cairn_draft *draft, const char *key, cairn_reference reference, cairn_id *id,
                     cairn_pose *pose, cairn_error *error)
{
    const cairn_draft_body *body = cairn_draft_find_body(draft, key, reference, error);
    if (body) {
        *id = body->record.def.properties.tag;
        *pose = body->record.def.state.pose;
    }
    return body != NULL;
}

static bool place_joint(cairn_draft *draft, const cairn_joint_spec *spec, cairn_joint_record *joint,
                        cairn_error *error)
{
    const bool has_b = spec->b.id != CAIRN_NO_ID || spec->b.name.size > 0;
    cairn_pose a;
    cairn_pose b;
    joint->b = CAIRN_NO_ID;
    return find_end(draft, "a", spec->a, &joint->a, &a, error) &&
           (!has_b || find_end(draft, "b", spec->b, &joint->b, &b, error)) &&
           (joint->a != joint->b || cairn_refuse(error, "b: must be another body than a")) &&
           cairn_joint_spec_place(spec, &a, has_b ? &b : NULL, &joint->def, error);
}

bool cairn_draft_add_joint(cairn_draft *draft, const cairn_joint_spec *spec,
                           cairn_joint_record *joint, cairn_error *error)
{
    const uint64_t count =
        draft->stage->joint_count + draft->added_joints + 1 - draft->removed_joints;
    if (spec->name.size > 0 && look_up_joint(draft, (cairn_reference){.name = spec->name})) {
        return fail_taken("joint", spec->name, error);
    }
    if (!cairn_limit_check("", count, "joints", draft->limits->joints, "max-joints", error) ||
        !place_joint(draft, spec, joint, error)) {
        return false;
    }
    joint->def.tag = draft->stage->last_joint + ++draft->added_joints;
    if (spec->name.size > 0) {
        cairn_index_map_put(&draft->joints_by_name, cairn_name_key(spec->name),
                            draft->joints.count);
    }
    pencil_joint(draft, *joint);
    return true;
}

void cairn_draft_remove_joint(cairn_draft *draft, cairn_draft_joint *joint)
{
    joint->removed = true;
    draft->removed_joints++;
}

/* ---- Forces and grabs ---- */

bool cairn_draft_add_force(cairn_draft *draft, cairn_error *error)
{
    const cairn_stage *stage = draft->stage;
    const uint64_t count = stage->pushes.count + stage->grabs.count + ++draft->added_forces;
    return cairn_limit_check("", count, "forces and grabs", draft->limits->forces, "max-forces",
                             error);
}

void cairn_draft_list_held(cairn_draft *draft, cairn_id client)
{
    for (uint32_t i = 0; !draft->knows_held && i < draft->stage->grabs.count; i++) {
        const cairn_grab *grab = &draft->stage->grabs.items[i];
        if (grab->client == client) {
            cairn_array_push(&draft->held, grab->body);
        }
    }
    draft->knows_held = true;
    for (uint32_t i = draft->held.count; i-- > 0;) {
        if (is_removed(draft, draft->held.items[i])) {
            cairn_array_swap_remove(&draft->held, i);
        }
    }
}
