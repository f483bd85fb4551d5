/* A thread with a libuv loop and a message queue. The callbacks run on that thread. */
#pragma once

#include "common/error.h"

#include <uv.h>

/* The first member of every message. */
typedef struct cairn_queue_node {
    struct cairn_queue_node *next;
} cairn_queue_node;

typedef struct cairn_loop_callbacks {
    const char *name; /* of the thread: at most 15 characters */
    /* In the order of posting. Takes the message over. May be NULL if none is ever posted. */
    void (*on_message)(void *context, cairn_queue_node *node);
    /* After each batch of messages, and each wake. May be NULL. */
    void (*on_wake)(void *context);
    /* Last of all. Handles that it leaves open are closed with no callback. May be NULL. */
    void (*on_stop)(void *context);
    /* Frees a message that was never delivered. Runs on the thread that destroys this one. */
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

/* Delivers what was posted so far, and joins. Accepts NULL, and a thread that is not running. */
void cairn_loop_thread_stop(cairn_loop_thread *thread);

/* Stops it first. No thread may post to it any more. Accepts NULL. */
void cairn_loop_thread_destroy(cairn_loop_thread *thread);
