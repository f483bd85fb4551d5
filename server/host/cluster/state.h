/* The inside of a cluster member. Private to server/host/cluster, and to the cluster's thread but
 * for the atomic members. */
#pragma once

#include "common/containers/list.h"
#include "common/os/clamped_clock.h"
#include "server/host/cluster/cluster.h"
#include "server/host/cluster/valkey.h"
#include "server/net/loop_thread.h"

#include <stdio.h>
#include <string.h>

/* "HOST:PORT NONCE", so that a server that starts again is another one. */
typedef struct cairn_server_id {
    char text[sizeof(cairn_address_text) + sizeof " 0123456789abcdef"];
} cairn_server_id;

static inline cairn_server_id cairn_server_id_of(const char *text)
{
    cairn_server_id id;
    snprintf(id.text, sizeof id.text, "%s", text);
    return id;
}

static inline cairn_address_text cairn_server_id_address(const char *id)
{
    cairn_address_text address;
    snprintf(address.text, sizeof address.text, "%.*s", (int)strcspn(id, " "), id);
    return address;
}

/* What one server asks of another, through its inbox. It points into a reply of Valkey's. */
typedef struct cairn_order {
    const char *kind; /* "create", "open", "remove", "report" or "answer" */
    const char *sender;
    uint64_t number; /* the sender's, which the answer repeats */
    const char *world;
    const char *word; /* a scene's name; in an answer, an error's code or "retry" */
    cairn_bytes body; /* a scene's map; in an answer, the error's message */
} cairn_order;

/* Work for the cluster's thread. It is the first member of an allocation. */
typedef struct cairn_cluster_message {
    cairn_queue_node node;
    cairn_cluster *cluster;
    void (*run)(struct cairn_cluster_message *message);
} cairn_cluster_message;

typedef enum cairn_cluster_phase {
    CAIRN_CLUSTER_JOINING,
    CAIRN_CLUSTER_MEMBER,
    CAIRN_CLUSTER_HANDING_OVER,
    CAIRN_CLUSTER_HANDED_OVER,
    CAIRN_CLUSTER_LEFT,
} cairn_cluster_phase;

typedef struct cairn_report_request {
    cairn_server_id sender;
    uint64_t number;
} cairn_report_request;

typedef struct cairn_cluster_lease {
    bool is_renewing; /* one call at a time, so that a report knows of every order before it */
    bool is_wanted;   /* sooner than it is due */
    _Atomic double ends_at; /* at the earliest, on the monotonic clock */
    _Atomic uint64_t term;  /* rises each time that the server joins */
    double due, report_due;
    double sent_at; /* on the monotonic clock */
    double cores;   /* that the process has lately used */
    double cpu_seconds, cpu_read_at;
    CAIRN_ARRAY(cairn_report_request) reports_owed;
} cairn_cluster_lease;

typedef struct cairn_cluster_counters {
    _Atomic bool is_connected;
    _Atomic uint32_t servers, unopened;
    _Atomic uint64_t outages, redirects, taken, handed_over, lost;
} cairn_cluster_counters;

struct cairn_cluster {
    cairn_cluster_config config;
    cairn_server_id id;
    cairn_buffer volume; /* its id */
    cairn_host *host;
    cairn_service *service;
    cairn_loop_thread *thread;
    uv_timer_t timer;
    cairn_clamped_clock clock;
    double now;
    cairn_valkey *valkey;

    _Atomic cairn_cluster_phase phase;
    double phase_deadline;
    uv_sem_t phase_ended; /* the main thread waits on it */
    cairn_error failure;  /* of the joining */

    cairn_cluster_lease lease;
    bool is_scanning;
    uint64_t last_number;
    cairn_list_node requests;  /* of this server's clients: requests.c */
    cairn_list_node tasks;     /* on this server's worlds: orders.c */
    cairn_list_node transfers; /* of worlds to other servers: handover.c */
    cairn_cluster_counters counters;
    cairn_log_limiter failure_lines;
};

/* For the callbacks of a host, which run on any thread. */
typedef struct cairn_cluster_outcome {
    cairn_cluster_message message;
    cairn_error error; /* its code is NONE for a success */
} cairn_cluster_outcome;

static inline void cairn_cluster_post_outcome(void *context, const cairn_error *failure)
{
    cairn_cluster_outcome *outcome = context;
    outcome->error = failure ? *failure : (cairn_error){0};
    cairn_loop_thread_post(outcome->message.cluster->thread, &outcome->message.node);
}

/* Has `run` called on the cluster's thread when the host is done. */
static inline cairn_host_callback cairn_cluster_then(cairn_cluster_outcome *outcome,
                                                     void (*run)(cairn_cluster_message *))
{
    outcome->message.run = run;
    return (cairn_host_callback){cairn_cluster_post_outcome, outcome};
}

static inline void cairn_cluster_end_phase(cairn_cluster *cluster, cairn_cluster_phase next)
{
    cluster->phase = next;
    uv_sem_post(&cluster->phase_ended);
}
