/* A thread with a libuv loop and a mailbox. Threads of a service share nothing but messages,
 * immutable states and a few atomic counters. */
#pragma once

#include "common/error.h"

#include <uv.h>

/* The first member of whatever is posted. */
typedef struct cairn_queue_node {
    struct cairn_queue_node *next;
} cairn_queue_node;

typedef struct cairn_loop_callbacks {
    const char *name; /* of the thread: at most 15 characters */
    /* On the thread's thread, in the order of posting. Takes the node over. May be NULL for an
     * thread that gets none, and then so may `discard`. */
    void (*on_message)(void *context, cairn_queue_node *node);
    /* On the thread's thread, after each batch of messages and each wake. May be NULL. */
    void (*on_wake)(void *context);
    /* On the thread's thread, last of all. Handles that it leaves open are closed for it, with no
     * callback. May be NULL. */
    void (*on_stop)(void *context);
    /* Releases a node that was never received. */
    void (*free_message)(void *context, cairn_queue_node *node);
} cairn_loop_callbacks;

typedef struct cairn_loop_thread cairn_loop_thread;

/* NULL on failure. Until it is started, the caller may set up handles on its loop. */
cairn_loop_thread *cairn_loop_thread_create(const cairn_loop_callbacks *callbacks, void *context,
                                            cairn_error *error);

uv_loop_t *cairn_loop_thread_loop(cairn_loop_thread *thread);

bool cairn_loop_thread_start(cairn_loop_thread *thread, cairn_error *error);

/* Any thread may call these two, even once the thread has stopped. */
void cairn_loop_thread_post(cairn_loop_thread *thread, cairn_queue_node *node);
void cairn_loop_thread_wake(cairn_loop_thread *thread);

/* Lets it receive what was posted so far, and waits for its end. Accepts NULL, and an thread that
 * never started or has stopped already. */
void cairn_loop_thread_stop(cairn_loop_thread *thread);

/* Stops it first. No thread may post to it any more. Accepts NULL. */
void cairn_loop_thread_destroy(cairn_loop_thread *thread);
