#include "server/world/simulation/transaction.h"

#include "server/world/definition/player_settings.h"

#include <inttypes.h>

void cairn_transaction_free(cairn_transaction *txn)
{
    for (uint32_t i = 0; i < txn->bodies.count; i++) {
        cairn_metadata_release(txn->bodies.items[i].record.identity.metadata);
    }
    cairn_array_free(&txn->bodies);
    cairn_index_map_free(&txn->bodies_by_id);
    cairn_index_map_free(&txn->bodies_by_name);
    cairn_array_free(&txn->joints);
    cairn_index_map_free(&txn->joints_by_id);
    cairn_index_map_free(&txn->joints_by_name);
    cairn_array_free(&txn->held);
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

/* ---- A player's rights ---- */

static bool check_owner(const cairn_transaction *txn, const char *key,
                        const cairn_metadata *metadata, const char *fault, cairn_error *error)
{
    return txn->player.size == 0 || cairn_metadata_is_owned_by(metadata, txn->player) ||
           cairn_fail(error, CAIRN_ERROR_FORBIDDEN, "%s: %s", key, fault);
}

/* A player could otherwise keep another out by taking its avatar's name, or gather avatars. `old`
 * is NULL for a new body. */
static bool check_players_change(const cairn_transaction *txn, const cairn_identity *old,
                                 cairn_identity changed, cairn_error *error)
{
    if (txn->player.size == 0) {
        return true;
    }
    cairn_name storage;
    const bool keeps_name = old && cairn_identity_key(*old) == cairn_identity_key(changed);
    return check_owner(txn, "owner", changed.metadata, "a player's bodies must stay its own",
                       error) &&
           (keeps_name ||
            !(cairn_is_avatar_name(cairn_identity_name(changed, &storage)) ||
              (old && cairn_is_avatar_name(cairn_identity_name(*old, &storage)))) ||
            cairn_fail(
                error, CAIRN_ERROR_FORBIDDEN,
                "name: a player cannot give or change one that begins with \"" CAIRN_AVATAR_PREFIX
                "\""));
}

static bool check_not_to_world(const cairn_transaction *txn, const char *key, bool has_b,
                               cairn_error *error)
{
    return txn->player.size == 0 || has_b ||
           cairn_fail(error, CAIRN_ERROR_FORBIDDEN,
                      "%s: a player's joints are between its own bodies, and not to the world",
                      key);
}

/* ---- Bodies ---- */

static cairn_transaction_body *touched_body(const cairn_transaction *txn,
                                            const cairn_index_map *map, uint64_t key)
{
    const uint32_t index = cairn_index_map_get(map, key);
    return index != CAIRN_NO_INDEX ? &txn->bodies.items[index] : NULL;
}

static bool is_removed(const cairn_transaction *txn, cairn_id id)
{
    const cairn_transaction_body *body = touched_body(txn, &txn->bodies_by_id, id);
    return body && body->removed;
}

static cairn_id body_named(const cairn_transaction *txn, uint64_t name_key)
{
    const cairn_transaction_body *body = touched_body(txn, &txn->bodies_by_name, name_key);
    if (body) {
        const bool still_has_it = !body->removed && body->name_key == name_key;
        return still_has_it ? body->record.def.properties.tag : CAIRN_NO_ID;
    }
    const cairn_simulation_body *live = cairn_simulation_body_by_name(txn->sim, name_key);
    return live ? live->id : CAIRN_NO_ID;
}

static void index_name(cairn_transaction *txn, cairn_transaction_body *body)
{
    body->name_key = cairn_identity_key(body->record.identity);
    if (body->name_key != 0) {
        cairn_index_map_put(&txn->bodies_by_name, body->name_key,
                            (uint32_t)(body - txn->bodies.items));
    }
}

static cairn_transaction_body *touch_body(cairn_transaction *txn, cairn_body_record record)
{
    cairn_metadata_retain(record.identity.metadata);
    cairn_index_map_put(&txn->bodies_by_id, record.def.properties.tag, txn->bodies.count);
    cairn_array_push(&txn->bodies, (cairn_transaction_body){.record = record});
    cairn_transaction_body *body = &txn->bodies.items[txn->bodies.count - 1];
    index_name(txn, body);
    return body;
}

cairn_transaction_body *cairn_transaction_find_body(cairn_transaction *txn, const char *key,
                                                    cairn_reference reference, cairn_error *error)
{
    const cairn_id id = reference.id != CAIRN_NO_ID
                            ? reference.id
                            : body_named(txn, cairn_name_key(reference.name));
    cairn_transaction_body *body = touched_body(txn, &txn->bodies_by_id, id);
    const cairn_simulation_body *live = body ? NULL : cairn_simulation_body_by_id(txn->sim, id);
    if (live && cairn_sight_shows(txn->sight, txn->sim, id)) {
        body = touch_body(txn, cairn_simulation_record(txn->sim, live));
    }
    if (!body || body->removed) {
        return fail_missing(key, "body", reference, error);
    }
    return check_owner(txn, key, body->record.identity.metadata,
                       "reaches a body that is not this player's own", error)
               ? body
               : NULL;
}

static bool check_definition_bytes(const cairn_transaction *txn, uint64_t gained, uint64_t lost,
                                   cairn_error *error)
{
    const uint64_t definition_bytes =
        txn->sim->definition_bytes + txn->added_bytes + gained - txn->removed_bytes - lost;
    return gained <= lost ||
           cairn_limit_check("", definition_bytes, "bytes of definitions",
                             txn->limits->definition_bytes, "max-definition-bytes", error);
}

static bool check_name(const cairn_transaction *txn, cairn_identity identity, cairn_id owner,
                       cairn_error *error)
{
    cairn_name storage;
    const cairn_text name = cairn_identity_name(identity, &storage);
    const cairn_id holder = body_named(txn, cairn_name_key(name));
    return holder == CAIRN_NO_ID || holder == owner || fail_taken("body", name, error);
}

bool cairn_transaction_admit_body(const cairn_transaction *txn, cairn_identity identity,
                                  cairn_error *error)
{
    const uint64_t count =
        txn->sim->bodies_by_id.count + txn->added_bodies + 1 - txn->removed_bodies;
    return cairn_limit_check(identity.number == CAIRN_UNNUMBERED ? "" : "repeat", count, "bodies",
                             txn->limits->bodies, "max-bodies", error) &&
           check_definition_bytes(txn, cairn_metadata_size(identity.metadata), 0, error) &&
           check_name(txn, identity, CAIRN_NO_ID, error);
}

bool cairn_transaction_add_body(cairn_transaction *txn, cairn_body_record body, cairn_error *error)
{
    if (!check_players_change(txn, NULL, body.identity, error) ||
        !cairn_transaction_admit_body(txn, body.identity, error)) {
        return false;
    }
    body.def.properties.tag = txn->sim->last_body + ++txn->added_bodies;
    txn->added_bytes += cairn_metadata_size(body.identity.metadata);
    touch_body(txn, body);
    return true;
}

bool cairn_transaction_change_body(cairn_transaction *txn, cairn_transaction_body *body,
                                   const cairn_body_record *changed, cairn_error *error)
{
    cairn_metadata *old = body->record.identity.metadata;
    const uint64_t gained = cairn_metadata_size(changed->identity.metadata);
    const uint64_t lost = cairn_metadata_size(old);
    if (!check_players_change(txn, &body->record.identity, changed->identity, error) ||
        !cairn_body_check(&changed->def, error) ||
        !check_definition_bytes(txn, gained, lost, error) ||
        !check_name(txn, changed->identity, changed->def.properties.tag, error)) {
        return false;
    }
    txn->added_bytes += gained;
    txn->removed_bytes += lost;
    cairn_metadata_retain(changed->identity.metadata);
    cairn_metadata_release(old);
    body->record = *changed;
    index_name(txn, body);
    return true;
}

void cairn_transaction_remove_body(cairn_transaction *txn, cairn_transaction_body *body)
{
    body->removed = true;
    txn->removed_bodies++;
    txn->removed_bytes += cairn_metadata_size(body->record.identity.metadata);
}

/* ---- Joints ---- */

static cairn_transaction_joint *touch_joint(cairn_transaction *txn, cairn_joint_record record)
{
    cairn_index_map_put(&txn->joints_by_id, record.def.tag, txn->joints.count);
    cairn_array_push(&txn->joints, (cairn_transaction_joint){.record = record});
    return &txn->joints.items[txn->joints.count - 1];
}

static cairn_id last_joint_named(const cairn_transaction *txn, uint64_t name_key)
{
    const uint32_t index = cairn_index_map_get(&txn->joints_by_name, name_key);
    if (index != CAIRN_NO_INDEX) {
        return txn->joints.items[index].record.def.tag;
    }
    const cairn_simulation_joint *live = cairn_simulation_joint_by_name(txn->sim, name_key);
    return live ? live->id : CAIRN_NO_ID;
}

/* NULL if it is gone, by itself or with one of its bodies. */
static cairn_transaction_joint *look_up_joint(cairn_transaction *txn, cairn_reference reference)
{
    const cairn_id id = reference.id != CAIRN_NO_ID
                            ? reference.id
                            : last_joint_named(txn, cairn_name_key(reference.name));
    const uint32_t index = cairn_index_map_get(&txn->joints_by_id, id);
    cairn_transaction_joint *joint = index != CAIRN_NO_INDEX ? &txn->joints.items[index] : NULL;
    const cairn_simulation_joint *live = joint ? NULL : cairn_simulation_joint_by_id(txn->sim, id);
    if (live) {
        joint = touch_joint(txn, cairn_simulation_joint_record(txn->sim, live->handle));
    }
    const bool is_there = joint && !joint->removed && !is_removed(txn, joint->record.a) &&
                          !is_removed(txn, joint->record.b);
    const bool lost_name = is_there && joint->renamed && reference.id == CAIRN_NO_ID &&
                           joint->new_name_key != cairn_name_key(reference.name);
    return is_there && !lost_name ? joint : NULL;
}

/* A body that the transaction has touched was in sight then, or is its own work. */
static bool is_in_sight(const cairn_transaction *txn, cairn_id body)
{
    return touched_body(txn, &txn->bodies_by_id, body) ||
           cairn_sight_shows(txn->sight, txn->sim, body);
}

cairn_transaction_joint *cairn_transaction_find_joint(cairn_transaction *txn, const char *key,
                                                      cairn_reference reference, cairn_error *error)
{
    cairn_transaction_joint *joint = look_up_joint(txn, reference);
    if (!joint || !(is_in_sight(txn, joint->record.a) && is_in_sight(txn, joint->record.b))) {
        return fail_missing(key, "joint", reference, error);
    }
    const bool is_allowed =
        txn->player.size == 0 ||
        (check_not_to_world(txn, key, joint->record.b != CAIRN_NO_ID, error) &&
         cairn_transaction_find_body(txn, key, (cairn_reference){joint->record.a}, error) &&
         cairn_transaction_find_body(txn, key, (cairn_reference){joint->record.b}, error));
    return is_allowed ? joint : NULL;
}

/* If so, an id that the simulation has is good here too. */
static bool reaches_all(const cairn_transaction *txn)
{
    return txn->removed_bodies + txn->removed_joints == 0 && txn->player.size == 0 &&
           !cairn_sight_hides_any(txn->sight, txn->sim);
}

bool cairn_transaction_has_body(cairn_transaction *txn, const char *key, cairn_reference reference,
                                cairn_error *error)
{
    return (reference.id != CAIRN_NO_ID && reaches_all(txn) &&
            cairn_simulation_body_by_id(txn->sim, reference.id)) ||
           cairn_transaction_find_body(txn, key, reference, error);
}

bool cairn_transaction_has_joint(cairn_transaction *txn, const char *key, cairn_reference reference,
                                 cairn_error *error)
{
    return (reference.id != CAIRN_NO_ID && reaches_all(txn) &&
            cairn_simulation_joint_by_id(txn->sim, reference.id)) ||
           cairn_transaction_find_joint(txn, key, reference, error);
}

static bool find_end(cairn_transaction *txn, const char *key, cairn_reference reference,
                     cairn_id *id, cairn_pose *pose, cairn_error *error)
{
    const cairn_transaction_body *body = cairn_transaction_find_body(txn, key, reference, error);
    if (body) {
        *id = body->record.def.properties.tag;
        *pose = body->record.def.state.pose;
    }
    return body != NULL;
}

static bool place_joint(cairn_transaction *txn, const cairn_joint_spec *spec,
                        cairn_joint_record *joint, cairn_error *error)
{
    const bool has_b = spec->b.id != CAIRN_NO_ID || spec->b.name.size > 0;
    cairn_pose a;
    cairn_pose b;
    joint->b = CAIRN_NO_ID;
    return check_not_to_world(txn, "b", has_b, error) &&
           find_end(txn, "a", spec->a, &joint->a, &a, error) &&
           (!has_b || find_end(txn, "b", spec->b, &joint->b, &b, error)) &&
           (joint->a != joint->b || cairn_refuse(error, "b: must be another body than a")) &&
           cairn_joint_spec_place(spec, &a, has_b ? &b : NULL, &joint->def, error);
}

bool cairn_transaction_add_joint(cairn_transaction *txn, const cairn_joint_spec *spec,
                                 cairn_joint_record *joint, cairn_error *error)
{
    const uint64_t count = txn->sim->joint_count + txn->added_joints + 1 - txn->removed_joints;
    if (spec->name.size > 0 && look_up_joint(txn, (cairn_reference){.name = spec->name})) {
        return fail_taken("joint", spec->name, error);
    }
    if (!cairn_limit_check("", count, "joints", txn->limits->joints, "max-joints", error) ||
        !place_joint(txn, spec, joint, error)) {
        return false;
    }
    joint->def.tag = txn->sim->last_joint + ++txn->added_joints;
    if (spec->name.size > 0) {
        cairn_index_map_put(&txn->joints_by_name, cairn_name_key(spec->name), txn->joints.count);
    }
    touch_joint(txn, *joint);
    return true;
}

bool cairn_transaction_rename_joint(cairn_transaction *txn, cairn_id id, cairn_text name,
                                    cairn_error *error)
{
    const uint32_t index = cairn_index_map_get(&txn->joints_by_id, id);
    if (name.size > 0) {
        const cairn_transaction_joint *holder = look_up_joint(txn, (cairn_reference){.name = name});
        if (holder && holder->record.def.tag != id) {
            return fail_taken("joint", name, error);
        }
        cairn_index_map_put(&txn->joints_by_name, cairn_name_key(name), index);
    }
    txn->joints.items[index].renamed = true;
    txn->joints.items[index].new_name_key = cairn_name_key(name);
    return true;
}

void cairn_transaction_remove_joint(cairn_transaction *txn, cairn_transaction_joint *joint)
{
    joint->removed = true;
    txn->removed_joints++;
}

/* ---- Forces and grabs ---- */

bool cairn_transaction_add_force(cairn_transaction *txn, cairn_error *error)
{
    const cairn_simulation *sim = txn->sim;
    const uint64_t count = sim->forces.count + sim->grabs.count + ++txn->added_forces;
    return cairn_limit_check("", count, "forces and grabs", txn->limits->forces, "max-forces",
                             error);
}

void cairn_transaction_list_held(cairn_transaction *txn, cairn_id client)
{
    for (uint32_t i = 0; !txn->knows_held && i < txn->sim->grabs.count; i++) {
        const cairn_grab *grab = &txn->sim->grabs.items[i];
        if (grab->client == client) {
            cairn_array_push(&txn->held, grab->body);
        }
    }
    txn->knows_held = true;
    for (uint32_t i = txn->held.count; i-- > 0;) {
        if (is_removed(txn, txn->held.items[i])) {
            cairn_array_swap_remove(&txn->held, i);
        }
    }
}
