/* A world as users know it: a scene, its script, and the commands of its clients, on top of the
 * engine. It has no clock and no sockets. One thread at a time may use it. */
#pragma once

#include "common/containers/buffer.h"
#include "common/error.h"
#include "common/id.h"
#include "common/math/quat.h"
#include "proto/stream/focus.h"
#include "server/world/limits.h"

#include <msgpack.h>

struct cairn_changes;
struct cairn_input;
struct cairn_own;

typedef struct cairn_world cairn_world;

/* What became of one entry of the scene's script. */
typedef struct cairn_script_report {
    uint32_t index;
    const char *op;
    bool is_query;
    cairn_bytes result;       /* a msgpack map */
    const cairn_error *error; /* NULL on success; else its message begins "script[3]" */
} cairn_script_report;

/* The callbacks are optional, are given `context`, and must not call back into the world. */
typedef struct cairn_world_config {
    double tick_rate; /* Hz */
    uint32_t threads; /* that step the world, the caller's included */
    bool no_sleep;    /* overrides the scene */
    bool paused;      /* at first, unless a checkpoint says */
    uint64_t epoch;   /* the first one. Must differ from run to run: pass Unix time in ms */
    cairn_world_limits limits;
    double history; /* seconds by which a query can be rewound */
    double
        send_rate; /* Hz at which clients get states; 0 if none do, and only the script queries */

    void *context;
    void (*on_script)(void *context, const cairn_script_report *report);
    /* While a level loads: something in it that the world has only approximately. */
    void (*on_warning)(void *context, const char *message);
    /* Appends the host's own keys and values to the result of `status`, and says how many pairs.
     * The world gives tick, time, tick_rate, paused, epoch, bodies, awake, asleep, joints,
     * joints_revision and gravity. */
    uint32_t (*write_status)(void *context, cairn_buffer *pairs);
} cairn_world_config;

/* 60 Hz, one thread, epoch 1, a second of history and the default limits. */
cairn_world_config cairn_world_default_config(void);

/* `scene` is a file or, if no file has that name, a built-in scene (server/scenes/builtin.h). NULL
 * on failure, with a message that names the file and the place in it. */
cairn_world *cairn_world_load(const char *scene, const cairn_world_config *config,
                              cairn_error *error);

/* The same from a scene's text, which then cannot refer to files. */
cairn_world *cairn_world_load_text(cairn_bytes text, const cairn_world_config *config,
                                   cairn_error *error);

/* The same from a client's scene, as a msgpack map. Reading and building it, and later its script
 * in each step, are held to limits.command_work. */
cairn_world *cairn_world_load_map(cairn_bytes map, const cairn_world_config *config,
                                  cairn_error *error);

void cairn_world_destroy(cairn_world *world);

/* ---- Time ---- */

/* Applies the script's due entries, then takes one step. False if the world is paused, and then no
 * step was taken. Call it every tick even so: it also clears up after clients that have left. */
bool cairn_world_step(cairn_world *world);

/* The same, but steps even if paused: for an offline run, which nobody could resume. */
void cairn_world_force_step(cairn_world *world);

/* How many calls of cairn_world_step are sure to move and change nothing but the tick, if no client
 * acts. Zero while there are changes to take. */
uint64_t cairn_world_quiet_ticks(const cairn_world *world);

/* Frees the working memory of past steps, for a world that may rest for long. */
void cairn_world_shrink(cairn_world *world);

typedef struct cairn_world_move {
    cairn_id body; /* CAIRN_NO_ID if nothing moved */
    double metres;
} cairn_world_move;

/* For the steps since the last call, so call it once a wake: the sum of each step's farthest move,
 * which no body exceeded, and the body that made the longest of them. Teleports do not count. */
cairn_world_move cairn_world_take_farthest_move(cairn_world *world);

/* ---- Commands (docs/commands.md) ---- */

typedef struct cairn_caller {
    cairn_id client;          /* positive, and never reused while the world lives */
    bool can_command;         /* otherwise it may view, and play if it joined as a player */
    const cairn_sight *sight; /* NULL if it sees everything */
} cairn_caller;

typedef enum cairn_command_status {
    CAIRN_COMMAND_DONE,
    CAIRN_COMMAND_REFUSED, /* and nothing changed */
    /* `step`, `reset` and `export` work in slices of one step, or a few milliseconds. Pass the same
     * command again, at once or in a later wake, and before any other of this client's. Steps and
     * other clients' commands may come between. */
    CAIRN_COMMAND_UNFINISHED,
} cairn_command_status;

typedef struct cairn_command_outcome {
    cairn_command_status status;
    cairn_work work;  /* of this call, refused or not */
    bool is_lockstep; /* `step`, `save` or `restore`, done in a paused world */
    cairn_error error;
    /* With the code `limit`: the flag that sets it, such as "max-bodies", or "fixed" if none does.
     * Static. Otherwise NULL. */
    const char *limit;
} cairn_command_outcome;

/* `command` is a map with `op`, not trusted beyond its depth and size being bounded. The envelope's
 * `type` and `request` are ignored. When done, one msgpack map has been appended to `result`. That
 * of `export` may be as large as limits.export_bytes. */
cairn_command_outcome cairn_world_execute(cairn_world *world, cairn_caller caller,
                                          const msgpack_object *command, cairn_buffer *result);

/* Whether the right to view is enough for `command`. Needs no world. */
bool cairn_command_is_view_only(const msgpack_object *command);

/* Removes its transient bodies, and ends its grabs, its subscription and its unfinished command.
 * Its forces run their course, and its avatar lingers. Cheap for a client that left no trace. */
void cairn_world_client_left(cairn_world *world, cairn_id client);

/* ---- Players (docs/server.md) ---- */

typedef struct cairn_newcomer {
    cairn_id client;
    const char *player;     /* NULL unless it plays */
    const char *ops;        /* that its token grants: words with spaces between, or NULL */
    uint32_t hidden_layers; /* those that its token lacks */
} cairn_newcomer;

/* Only a client that has joined is announced, and can be kicked. A player gets its avatar, or
 * CAIRN_NO_ID if the scene has none, and replaces its earlier connection. */
bool cairn_world_join(cairn_world *world, cairn_newcomer newcomer, cairn_id *avatar,
                      cairn_error *error);

/* Holds until the next, as `move` does. The input's body is its id, or else `body_name`, or else
 * the avatar. False if that is not a character which the client's player owns. */
bool cairn_world_apply_input(cairn_world *world, cairn_id client, const struct cairn_input *input,
                             cairn_text body_name);

/* Fills all but its `inputs`. False if the client has no body. */
bool cairn_world_get_own(const cairn_world *world, cairn_id client, struct cairn_own *own);

typedef void cairn_dismissal_sink(void *context, cairn_id client, const cairn_error *cause);

/* Hands over the clients that were kicked or replaced since the last call, and clears up after
 * them. The host must close them, and still report that they left. */
void cairn_world_take_dismissals(cairn_world *world, cairn_dismissal_sink *sink, void *context);

/* ---- What happened ---- */

/* Records in `changes`, which must be empty, all that changed since the last call, at a cost that
 * follows their number. The first call, and the first in each new epoch, lists every body. The
 * dropped time is left to the caller. */
void cairn_world_take_changes(cairn_world *world, struct cairn_changes *changes);

/* `items` is `count` msgpack maps, end to end, valid during the call. */
typedef void cairn_event_sink(void *context, cairn_id client, cairn_bytes items, uint32_t count);

/* Hands each subscriber's events since the last call to `sink`, oldest first. Commands cause events
 * too, so call it once a wake even when paused. Beyond limits.event_bytes, an `overflow` item
 * counts those that were lost. */
void cairn_world_take_events(cairn_world *world, cairn_event_sink *sink, void *context);

/* ---- Looking ---- */

typedef struct cairn_world_figures {
    uint64_t tick;
    uint64_t epoch;
    bool paused;
    uint32_t bodies;
    uint32_t awake;  /* dynamic bodies only */
    uint32_t asleep; /* likewise */
    uint32_t joints;
    uint32_t subscribers;
    uint32_t players; /* that are connected */
    uint32_t slots;
    uint64_t saved_bytes; /* in the slots */
    uint64_t events_lost; /* since the start, over all subscribers */
    uint64_t crowded;     /* since the start: times that a body waited a step for new contacts */
    uint64_t throttled;   /* since the start: steps that reached the limit on solver work */
    uint64_t divergences; /* since the start: times that the engine had to stop a body */
    cairn_id last_diverged_body;
} cairn_world_figures;

/* Takes constant time. */
cairn_world_figures cairn_world_get_figures(const cairn_world *world);

/* Of every body's exact state. Walks them all. */
uint64_t cairn_world_hash(const cairn_world *world);

typedef struct cairn_world_body {
    cairn_id id;
    const char *name; /* NULL if it has none; valid during the visit */
    cairn_pose pose;
    cairn_vec3 velocity;
    cairn_vec3 angular_velocity;
    bool asleep;
} cairn_world_body;

typedef void cairn_body_visitor(void *context, const cairn_world_body *body);

/* Visits every body, in order of creation. */
void cairn_world_visit_bodies(const cairn_world *world, cairn_body_visitor *visit, void *context);
