/* A thread with a libuv loop and a mailbox. Threads of a service share nothing but letters,
 * immutable states and a few atomic counters. */
#pragma once

#include "common/error.h"

#include <uv.h>

/* The first member of whatever is posted. */
typedef struct cairn_letter {
    struct cairn_letter *next;
} cairn_letter;

typedef struct cairn_actor_role {
    const char *name; /* of the thread: at most 15 characters */
    /* On the actor's thread, in the order of posting. Takes the letter over. May be NULL for an
     * actor that gets none, and then so may `discard`. */
    void (*receive)(void *context, cairn_letter *letter);
    /* On the actor's thread, after each batch of letters and each wake. May be NULL. */
    void (*react)(void *context);
    /* On the actor's thread, last of all. Handles that it leaves open are closed for it, with no
     * callback. May be NULL. */
    void (*finish)(void *context);
    /* Releases a letter that was never received. */
    void (*discard)(void *context, cairn_letter *letter);
} cairn_actor_role;

typedef struct cairn_actor cairn_actor;

/* NULL on failure. Until it is started, the caller may set up handles on its loop. */
cairn_actor *cairn_actor_create(const cairn_actor_role *role, void *context, cairn_error *error);

uv_loop_t *cairn_actor_loop(cairn_actor *actor);

bool cairn_actor_start(cairn_actor *actor, cairn_error *error);

/* Any thread may call these two, even once the actor has stopped. */
void cairn_actor_post(cairn_actor *actor, cairn_letter *letter);
void cairn_actor_wake(cairn_actor *actor);

/* Lets it receive what was posted so far, and waits for its end. Accepts NULL, and an actor that
 * never started or has stopped already. */
void cairn_actor_stop(cairn_actor *actor);

/* Stops it first. No thread may post to it any more. Accepts NULL. */
void cairn_actor_destroy(cairn_actor *actor);
