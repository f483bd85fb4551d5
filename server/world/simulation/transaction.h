/* A copy-on-write view of a simulation, as it would be after some commands. Each command is
 * checked against it and recorded in it, and the simulation changes only once all have passed. So
 * a refusal changes nothing, at a cost that follows the commands and not the size of the world. */
#pragma once

#include "server/world/definition/joint.h"
#include "server/world/simulation/visibility.h"

typedef struct cairn_transaction_body {
    cairn_body_record record; /* owns its metadata */
    uint64_t name_key;
    bool removed;
} cairn_transaction_body;

typedef struct cairn_transaction_joint {
    cairn_joint_record record;
    uint64_t new_name_key; /* if it is `renamed` */
    bool removed, renamed;
} cairn_transaction_joint;

/* Set `sim` and `limits`, and leave the rest zeroed. */
typedef struct cairn_transaction {
    const cairn_simulation *sim;
    const cairn_world_limits *limits;
    /* Unless it is empty, only this player's bodies and the joints between them may be found, made
     * or changed, and they must stay its own. Anything else is `forbidden`. */
    cairn_text player;
    const cairn_sight *sight; /* what it hides is `not_found`. NULL hides nothing. */

    CAIRN_ARRAY(cairn_transaction_body) bodies; /* those that a command has touched */
    cairn_index_map bodies_by_id, bodies_by_name;
    uint64_t added_bodies, removed_bodies;
    uint64_t added_bytes, removed_bytes;

    CAIRN_ARRAY(cairn_transaction_joint) joints;
    cairn_index_map joints_by_id, joints_by_name;
    uint64_t added_joints, removed_joints;

    uint64_t added_forces;
    bool knows_held;
    CAIRN_ARRAY(cairn_id) held; /* the bodies that the caller grabs */
} cairn_transaction;

void cairn_transaction_free(cairn_transaction *txn);

/* NULL, with a fault at `key`, if there is none. The pointer is good until the next look-up. */
cairn_transaction_body *cairn_transaction_find_body(cairn_transaction *txn, const char *key,
                                                    cairn_reference reference, cairn_error *error);

/* Whether there is room for such a body, and its name is free. Leaves the transaction alone. */
bool cairn_transaction_admit_body(const cairn_transaction *txn, cairn_identity identity,
                                  cairn_error *error);

bool cairn_transaction_add_body(cairn_transaction *txn, cairn_body_record body, cairn_error *error);

/* Checks `changed`, and puts it in the place of `body`. */
bool cairn_transaction_change_body(cairn_transaction *txn, cairn_transaction_body *body,
                                   const cairn_body_record *changed, cairn_error *error);

void cairn_transaction_remove_body(cairn_transaction *txn, cairn_transaction_body *body);

/* Whether the find functions would give it. They copy what they find, and these seldom must. */
bool cairn_transaction_has_body(cairn_transaction *txn, const char *key, cairn_reference reference,
                                cairn_error *error);
bool cairn_transaction_has_joint(cairn_transaction *txn, const char *key, cairn_reference reference,
                                 cairn_error *error);

/* Like cairn_transaction_find_body. */
cairn_transaction_joint *cairn_transaction_find_joint(cairn_transaction *txn, const char *key,
                                                      cairn_reference reference,
                                                      cairn_error *error);

/* `joint` gets what to hand the simulation. */
bool cairn_transaction_add_joint(cairn_transaction *txn, const cairn_joint_spec *spec,
                                 cairn_joint_record *joint, cairn_error *error);

/* Of a joint that was found. An empty name removes its name. */
bool cairn_transaction_rename_joint(cairn_transaction *txn, cairn_id id, cairn_text name,
                                    cairn_error *error);

void cairn_transaction_remove_joint(cairn_transaction *txn, cairn_transaction_joint *joint);

/* Counts one more force or grab. */
bool cairn_transaction_add_force(cairn_transaction *txn, cairn_error *error);

/* Brings `held` up to date for `client`, who must be the same in every call. */
void cairn_transaction_list_held(cairn_transaction *txn, cairn_id client);
