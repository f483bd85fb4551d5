/* The worlds of one process. Each is a job on a shared pool of threads (scheduler.h), which loads
 * it, runs it (runner.h) and closes it, and each has a route in the network service. */
#pragma once

#include "server/host/admin.h"
#include "server/host/settings.h"

typedef struct cairn_host cairn_host;

typedef struct cairn_host_config {
    cairn_host_settings settings;
    cairn_log *log;
    /* Zeroed for a server on its own. Another directory shares --state-dir with other servers, so
     * the host then takes no lock there, fences each world by its generation, keeps no default
     * world there, and opens only what it is told to. */
    cairn_directory directory;
} cairn_host_config;

/* It has no world yet, but can be asked for its metrics and health. */
cairn_host *cairn_host_create(const cairn_host_config *config);

/* Loads the default world, and those of --state-dir, on the caller's thread. */
bool cairn_host_load(cairn_host *host, cairn_error *error);

/* For the service, with the host as the context. */
cairn_route_finder cairn_host_find_route;

/* Those that the loading has opened, for cairn_service_config. */
uint32_t cairn_host_count_journals(const cairn_host *host);

bool cairn_host_start(cairn_host *host, cairn_service *service, cairn_error *error);

/* Ends the turns, and saves every world that is kept. False if one could not be saved, which it has
 * logged. `cause` is for the log. Destroy the service next, and then the host. */
bool cairn_host_stop(cairn_host *host, const char *cause);

/* Accepts NULL. */
void cairn_host_destroy(cairn_host *host);

/* ---- For any thread, once it has started. None blocks. ---- */

/* Called once, on any thread, and perhaps before the call that takes it returns. `failure` is NULL
 * on success. */
typedef struct cairn_host_callback {
    void (*call)(void *context, const cairn_error *failure); /* may be NULL */
    void *context;
    /* May be NULL. An opening asks it just before it begins, and if not, fails with `stale`. */
    bool (*is_wanted)(void *context);
} cairn_host_callback;

/* With a `scene`, which must last until `done`, it makes a new world. With NULL it opens the world
 * from its folder in --state-dir, and takes it from any other server. By `done` the world can be
 * joined, and its folder is on disk. */
void cairn_host_open(cairn_host *host, const char *world, const cairn_scene_source *scene,
                     cairn_host_callback done);

/* What becomes of a world's folder when it closes. */
typedef enum cairn_closing_kind {
    CAIRN_CLOSE_AND_SAVE,   /* whoever opens it next goes on in the same epoch */
    CAIRN_CLOSE_AND_DELETE, /* if that fails, the world goes on */
    CAIRN_CLOSE_UNSAVED,    /* nothing more is written, since the folder may be another's by now */
} cairn_closing_kind;

/* The world takes no more steps, commands or hellos. `done` follows the work on its folder, and
 * then its clients get `cause` as their error. */
void cairn_host_close(cairn_host *host, const char *world, cairn_closing_kind kind,
                      const cairn_error *cause, cairn_host_callback done);

/* Closes it, and deletes its folder. */
void cairn_host_remove(cairn_host *host, const char *world, cairn_host_callback done);

cairn_world_summary cairn_host_summarise_default(const cairn_host *host);

/* Appends up to `most` of the worlds that run, in the order of their names' bytes, from the first
 * that follows `after`. True if there are more. */
bool cairn_host_list(cairn_host *host, const char *after, uint32_t most,
                     cairn_world_summaries *list);

/* Does the command on this server alone, and finishes it. */
void cairn_host_perform(cairn_host *host, cairn_admin_command *command);

/* ---- For any thread, at any time ---- */

void cairn_host_write_metrics(cairn_host *host, cairn_buffer *page);

/* Health checks use only the default world: a restart for another's sake would stop them all. */
bool cairn_host_is_ticking(const cairn_host *host);
bool cairn_host_is_stuck(const cairn_host *host);
