/* The turns of a world that runs. Each clamps dt, takes the due steps and publishes them, executes
 * queued commands, and starts a checkpoint if one is due.
 *
 * A world with no clients, in which nothing moves, dozes: it has a turn about once a second, and
 * takes its empty steps together. The default world never does. */
#pragma once

#include "server/host/checkpoint_scheduler.h"
#include "server/host/dispatcher.h"
#include "server/host/stall_log.h"

typedef struct cairn_runner {
    cairn_hosted_world *hosted;
    cairn_scheduler *scheduler;
    cairn_job *job; /* that a request wakes */
    cairn_ticker ticker;
    cairn_stall_log stalls;
    cairn_dispatcher dispatcher;
    cairn_checkpoint_scheduler checkpoints;
    uint32_t awake_at_step; /* bodies, when the last step began */
    bool is_dozing;
    uint64_t dozing_until; /* the count of the ticker's steps up to which nothing can happen */
    double had_client_at;

    pthread_mutex_t inbox_lock;
    cairn_queue_node *inbox, **inbox_end;
} cairn_runner;

/* Opens the route of a world that is loaded, and starts its clock. Set `hosted`, its `service`,
 * `scheduler` and `job` first. Checkpoints are written on `disk`. */
void cairn_runner_start(cairn_runner *runner, cairn_scheduler *disk);

cairn_job_plan cairn_runner_take_turn(cairn_runner *runner);

/* Executes the commands that it has, for as long as one turn may. */
void cairn_runner_serve_commands(cairn_runner *runner);

/* Brings a dozing world up to the present, and ends its doze. */
void cairn_runner_rouse(cairn_runner *runner);

/* Once no request can come. Those that wait are dropped through `service`, or else just freed. */
void cairn_runner_free(cairn_runner *runner, cairn_service *service);
