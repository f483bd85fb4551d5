/* A pool of threads that gives jobs turns, when they are due or woken. A job runs on one thread at
 * a time, and a turn is never interrupted. Of the jobs that are ready, the one that has used the
 * least time goes first, as in start-time fair queuing. Jobs with long turns may not fill the pool.
 */
#pragma once

#include "common/error.h"

#include <stdint.h>

/* Also the number of threads that such turns, and longer ones, leave to the shorter. */
typedef enum cairn_job_length {
    CAIRN_JOB_SHORT,
    CAIRN_JOB_MEDIUM, /* over 4 ms of CPU time */
    CAIRN_JOB_LONG,   /* over 35 ms */
    CAIRN_JOB_LENGTH_COUNT,
} cairn_job_length;

/* What a job asks for at the end of a turn. */
typedef struct cairn_job_plan {
    double due;                /* on the monotonic clock; INFINITY to wait for a wake */
    cairn_job_length at_least; /* of the next turn, if its recent ones would not show that */
    bool is_finished; /* the scheduler never touches it again, so it may be freed already */
} cairn_job_plan;

typedef struct cairn_job cairn_job;
typedef cairn_job_plan cairn_job_turn(cairn_job *job);

/* Embed it in its owner. Its members are the scheduler's. */
struct cairn_job {
    cairn_job_turn *take_turn;
    struct cairn_job_heap *heap; /* NULL while it runs, or waits for a wake */
    uint32_t place;              /* in that heap */
    double key;                  /* its due time, or once it is ready, its virtual time */
    double virtual_time;
    bool is_running, was_woken;
    cairn_job_length length, measured;
    double measured_until;
};

typedef struct cairn_scheduler cairn_scheduler;

/* `name` is for the threads: at most 15 characters. NULL on failure. */
cairn_scheduler *cairn_scheduler_start(const char *name, uint32_t threads, cairn_error *error);

/* Gives a job that is new or finished a turn as soon as may be. */
void cairn_scheduler_add(cairn_scheduler *scheduler, cairn_job *job, cairn_job_turn *take_turn,
                         cairn_job_length length);

/* Gives it a turn as soon as may be, or another if it is having one. From any thread. */
void cairn_scheduler_wake(cairn_scheduler *scheduler, cairn_job *job);

/* Waits for the turns that have begun. No others follow, though jobs may still be added and woken.
 * The threads last until it is destroyed, since a child that a turn forked dies with its thread.
 * Both accept NULL. */
void cairn_scheduler_stop(cairn_scheduler *scheduler);
void cairn_scheduler_destroy(cairn_scheduler *scheduler);
