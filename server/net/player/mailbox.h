/* What a player's connection and the backend share: inputs one way, and the body's state the other.
 * The backend polls it once a tick and the connection with each state, so play allocates nothing
 * and wakes no thread. It is lent to the backend from the client's join request to its disconnect.
 */
#pragma once

#include "proto/schema/fields.h"
#include "proto/token/claims.h"
#include "server/net/player/input_buffer.h"

typedef struct cairn_mailbox cairn_mailbox;

cairn_mailbox *cairn_mailbox_create(const cairn_claims *claims, cairn_input_timing timing);

/* Accepts NULL. */
void cairn_mailbox_destroy(cairn_mailbox *mailbox);

/* They never change. */
const cairn_claims *cairn_mailbox_claims(const cairn_mailbox *mailbox);

/* ---- For the connection ---- */

/* `body_name` is empty, or has CAIRN_MAX_NAME_SIZE bytes at most. Inputs that wait and give a name
 * all mean the newest. */
void cairn_mailbox_put_input(cairn_mailbox *mailbox, cairn_input input, cairn_text body_name);

/* False unless one was put since the last call. */
bool cairn_mailbox_take_own(cairn_mailbox *mailbox, cairn_own *own);

/* ---- For the backend, once a tick ---- */

typedef struct cairn_due_input {
    bool has_move;
    cairn_input move;
    cairn_text
        body_name; /* in place of the move's `body`, unless empty; good until the next call */
    cairn_input_progress progress;
    uint64_t repeated, skipped; /* since the last call */
} cairn_due_input;

cairn_due_input cairn_mailbox_take_input(cairn_mailbox *mailbox);
void cairn_mailbox_put_own(cairn_mailbox *mailbox, const cairn_own *own);
