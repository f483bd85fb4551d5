/* The commands about worlds: create_world, remove_world and worlds. A client's world reads one, and
 * hands it to the directory, which answers later and from any thread. */
#pragma once

#include "server/net/route.h"

typedef struct cairn_world_name {
    char text[CAIRN_MAX_WORLD_NAME_SIZE + 1];
} cairn_world_name;

/* Cuts a name that is too long, so check it first. */
cairn_world_name cairn_world_name_of(cairn_text text);

/* Where a new world comes from: one of the two. */
typedef struct cairn_scene_source {
    cairn_world_name name; /* of a built-in scene, or of one in --scene-dir */
    cairn_buffer map;      /* msgpack, from a client */
} cairn_scene_source;

typedef enum cairn_admin_op {
    CAIRN_ADMIN_CREATE,
    CAIRN_ADMIN_REMOVE,
    CAIRN_ADMIN_LIST,
    CAIRN_ADMIN_OP_COUNT,
} cairn_admin_op;

typedef struct cairn_admin_command {
    cairn_admin_op op;
    cairn_world_name world; /* for a list, the name after which it begins, or empty */
    cairn_scene_source scene;

    /* For the answer. All are zero in a removal that --world-ttl orders. */
    cairn_service *service;
    cairn_route *route; /* retained */
    cairn_backend_request *request;
    uint64_t tick;
} cairn_admin_command;

/* What knows where worlds are. The host is its own, unless it is given another. No function
 * may block, and all are called on any thread. */
typedef struct cairn_directory {
    void *context;
    /* Takes the command over, and must end it with cairn_admin_finish before the service ends. */
    void (*perform)(void *context, cairn_admin_command *command);
    /* Takes a hello for a world that does not run here, and must answer it with
     * cairn_service_dismiss. If this is NULL, the answer is `not_found`. */
    void (*locate)(void *context, const char *world, cairn_id client);
    /* Hears that another server has taken a world that ran here, which now closes. May be NULL. */
    void (*lost)(void *context, const char *world);
} cairn_directory;

/* CAIRN_ADMIN_OP_COUNT for any other command. */
cairn_admin_op cairn_admin_op_of(const msgpack_object *command);

/* Checks the client's right and the keys. `epoch` is that of the client's world. NULL on failure.
 */
cairn_admin_command *cairn_admin_read(const cairn_backend_request *request,
                                      const msgpack_object *command, uint64_t epoch,
                                      cairn_error *error);

/* Replies with `refusal`, or if that is NULL with `result`, which may be empty. Lets the client's
 * next command begin, and frees this one. */
void cairn_admin_finish(cairn_admin_command *command, cairn_bytes result,
                        const cairn_error *refusal);

/* One line of `worlds`. */
typedef struct cairn_world_summary {
    cairn_world_name name;
    uint32_t bodies, awake, clients;
    uint64_t tick;
} cairn_world_summary;

typedef CAIRN_ARRAY(cairn_world_summary) cairn_world_summaries;

enum {
    CAIRN_WORLDS_PER_PAGE = 1000
};

/* Appends the result of `worlds`, around `count` maps that the next function wrote. */
void cairn_world_page_write(cairn_buffer *out, const cairn_buffer *rows, uint32_t count,
                            bool has_more);

/* Appends a map. `server` is left out if it is NULL. */
void cairn_world_summary_write(cairn_buffer *out, const cairn_world_summary *summary,
                               const char *server);
