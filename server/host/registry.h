/* The inside of a host: its worlds by name. Private to server/host. */
#pragma once

#include "server/host/host.h"
#include "server/host/runner.h"
#include "server/world/state_lock.h"

typedef enum cairn_world_phase {
    CAIRN_WORLD_LOADING,
    CAIRN_WORLD_RUNNING,
    CAIRN_WORLD_DAMAGED, /* its folder would not open, so it can only be removed */
} cairn_world_phase;

typedef struct cairn_world_closing {
    cairn_closing_kind kind;
    cairn_error cause;
    cairn_host_callback done;
} cairn_world_closing;

typedef struct cairn_host_entry {
    cairn_host *host;
    cairn_job job;
    _Atomic cairn_world_phase phase;
    _Atomic(cairn_world_closing *) closing; /* owned; set under the host's lock */
    bool is_winding_up;                     /* its next turn is the long one that closes it */
    bool has_expired;
    bool has_moved;      /* since it last dozed */
    bool reserves_file;  /* with the service, for its journal */
    bool has_metrics;    /* it has series of its own; under the host's lock */
    double confirmed_at; /* when it was last seen to be this server's, on a shared volume */
    uint64_t epoch;
    const cairn_scene_source *scene; /* these two are for while it loads */
    cairn_host_callback opened;
    cairn_hosted_world hosted;
    cairn_runner runner; /* started once it runs */
} cairn_host_entry;

typedef struct cairn_host_counters {
    _Atomic uint64_t opened, closed, expired, refused;
} cairn_host_counters;

struct cairn_host {
    cairn_host_settings settings;
    cairn_log *log;
    cairn_directory directory;
    bool shares_state_dir;
    cairn_state_lock state_lock, state_dir_lock;
    cairn_service *service;
    cairn_scheduler *pool, *disk;
    cairn_syncer *_Atomic syncer; /* NULL if no world is kept */
    uint64_t boot;
    cairn_host_entry *main; /* the default world */
    cairn_host_counters counters;
    _Atomic uint64_t bodies_released; /* in worlds that began to doze or closed, since a trim */

    pthread_mutex_t lock;                    /* guards the rest */
    CAIRN_ARRAY(cairn_host_entry *) entries; /* in the order of their names */
    bool is_stopping;
    uint64_t last_epoch;
    uint32_t with_metrics;
    cairn_world_stats of_closed_worlds; /* only the counters */
    cairn_log_limiter limit_lines;
};

/* Hold the host's lock for these. */

/* The place of the first entry whose name is not before `name`. */
uint32_t cairn_registry_search(const cairn_host *host, const char *name);

/* NULL if there is none. */
cairn_host_entry *cairn_registry_find(const cairn_host *host, const char *name);

/* Adds an entry that is loading, for a name that has none. */
cairn_host_entry *cairn_registry_add(cairn_host *host, const char *name);

/* Only takes it out. */
void cairn_registry_remove(cairn_host_entry *entry);

/* For an entry that has left the registry, and that no request can reach. `service` is NULL once
 * that is destroyed. It needs no lock. */
void cairn_host_entry_destroy(cairn_host_entry *entry, cairn_service *service);
