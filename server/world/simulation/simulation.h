/* One run of a scene: the engine, with ids and names for its bodies and joints. A reset builds a
 * new one. Nothing here can fail, so each change must first pass a transaction (transaction.h). */
#pragma once

#include "proto/stream/changes.h"
#include "server/world/definition/body.h"
#include "server/world/definition/settings.h"

typedef struct cairn_simulation_body {
    cairn_id id;              /* CAIRN_NO_ID while the slot is free */
    cairn_metadata *metadata; /* owned */
    uint32_t number;
    uint32_t generation; /* of the engine's handle, whose slot is this one's index */
    uint8_t dirty;       /* cairn_dirty_flag bits */
    uint8_t unrecorded;  /* the same, for the history */
    uint16_t teleports;  /* wraps around */
} cairn_simulation_body;

typedef struct cairn_simulation_joint {
    cairn_id id;
    cairn_joint_handle handle;
    char *name; /* owned; NULL if it has none */
    bool gone;
} cairn_simulation_joint;

/* A fraction of a step. Less than this of a force's or a move's time is only rounding error. */
#define CAIRN_NEGLIGIBLE_SHARE 1e-6

/* A force and a torque on a body, from one client. */
typedef struct cairn_timed_force {
    cairn_id client; /* CAIRN_NO_ID if it outlived the process that knew it */
    cairn_id body;
    cairn_vec3 force, torque;
    double seconds; /* still to go */
    bool has_point;
    cairn_vec3 point; /* in the body's frame */
} cairn_timed_force;

/* A kinematic body's travel to a pose. */
typedef struct cairn_timed_move {
    cairn_id body;
    cairn_pose goal;
    double seconds; /* still to go */
} cairn_timed_move;

typedef struct cairn_grab {
    cairn_id client;
    cairn_id body;
    cairn_joint_handle joint; /* its tag is CAIRN_NO_ID */
} cairn_grab;

typedef struct cairn_simulation cairn_simulation;

/* Called while the bodies and the joint of the event can still be looked up. */
typedef void cairn_simulation_listener(void *context, const cairn_simulation *sim,
                                       const cairn_event *event);

struct cairn_simulation {
    cairn_physics *physics;
    cairn_world_bounds bounds;
    uint64_t tick;

    CAIRN_ARRAY(cairn_simulation_body) bodies;
    cairn_index_map bodies_by_id, bodies_by_name;
    cairn_id last_body;
    uint64_t definition_bytes;  /* of all bodies' metadata */
    uint32_t off_default_layer; /* bodies */
    struct {
        cairn_id id;
        cairn_pose pose;
    } last_removed; /* for the events that its removal causes */

    CAIRN_ARRAY(cairn_simulation_joint) joints; /* by rising id, with up to half of them gone */
    cairn_index_map joints_by_name;
    uint32_t joint_count;
    cairn_id last_joint;
    uint64_t joints_revision;

    CAIRN_ARRAY(cairn_timed_force) forces;
    CAIRN_ARRAY(cairn_grab) grabs;
    CAIRN_ARRAY(cairn_timed_move) moves; /* of live kinematic bodies, one each at most */
    cairn_index_map moves_by_body;

    /* False until the first changes are taken. Those list every body, so none is marked before. */
    bool is_streamed;
    cairn_index_array dirty_slots;
    CAIRN_ARRAY(cairn_id) removed;

    bool is_recorded; /* by a history, which takes these after each step */
    cairn_index_array unrecorded_slots;

    cairn_simulation_listener *listener; /* may be NULL */
    void *listener_context;
};

/* ---- simulation.c ---- */

/* Takes over `physics`. */
cairn_simulation *cairn_simulation_create(cairn_physics *physics, cairn_world_bounds bounds);

/* Accepts NULL. */
void cairn_simulation_destroy(cairn_simulation *sim);

void cairn_simulation_step(cairn_simulation *sim, double dt);

/* Drains the engine's events and changed bodies: tells the listener, forgets what was destroyed,
 * and marks what moved as dirty. Call it after changing anything through the engine. */
void cairn_simulation_sync(cairn_simulation *sim);

/* Does nothing if it is gone already. */
void cairn_simulation_remove_body(cairn_simulation *sim, cairn_id id);

/* ---- bodies.c: a pointer to a body is good until the next is added ---- */

/* NULL if there is none. */
cairn_simulation_body *cairn_simulation_body_by_id(const cairn_simulation *sim, cairn_id id);
cairn_simulation_body *cairn_simulation_body_by_name(const cairn_simulation *sim,
                                                     uint64_t name_key);

static inline cairn_body_handle cairn_simulation_handle(const cairn_simulation *sim,
                                                        const cairn_simulation_body *body)
{
    return (cairn_body_handle){(uint32_t)(body - sim->bodies.items), body->generation};
}

static inline cairn_identity cairn_simulation_identity(const cairn_simulation_body *body)
{
    return (cairn_identity){body->metadata, body->number};
}

/* Of a live body. */
cairn_body_handle cairn_simulation_handle_of(const cairn_simulation *sim, cairn_id id);

/* Empty if it has none, or is gone. */
cairn_text cairn_simulation_name_of(const cairn_simulation *sim, cairn_id id, cairn_name *storage);

/* It borrows the metadata. */
cairn_body_record cairn_simulation_record(const cairn_simulation *sim,
                                          const cairn_simulation_body *body);

/* The slots of all bodies, in order of creation. The caller frees them. */
cairn_index_array cairn_simulation_slots_in_order(const cairn_simulation *sim);

cairn_id cairn_simulation_add_body(cairn_simulation *sim, cairn_body_record body);

/* For a body that is in the engine already. */
void cairn_simulation_adopt_body(cairn_simulation *sim, cairn_body_handle handle, cairn_id id,
                                 cairn_identity identity);

/* Gives it the properties and the identity of `body`. */
void cairn_simulation_change_body(cairn_simulation *sim, const cairn_body_record *body);

/* For a body that the engine has destroyed. */
void cairn_simulation_forget_body(cairn_simulation *sim, cairn_id id);

typedef enum cairn_dirty_flag {
    CAIRN_DIRTY_MOVED = 1 << 0, /* the slot is in `dirty_slots`, whichever body has it now */
    CAIRN_DIRTY_TELEPORTED = 1 << 1,
    CAIRN_DIRTY_REDEFINED = 1 << 2,
    CAIRN_DIRTY_NEW = 1 << 3, /* not yet streamed */
} cairn_dirty_flag;

void cairn_simulation_mark_dirty(cairn_simulation *sim, cairn_simulation_body *body,
                                 cairn_dirty_flag flag);

/* ---- joints.c ---- */

/* The index of the first joint, gone or not, whose id is at least `id`. */
uint32_t cairn_simulation_joint_index(const cairn_simulation *sim, cairn_id id);

/* NULL if there is none. */
cairn_simulation_joint *cairn_simulation_joint_by_id(const cairn_simulation *sim, cairn_id id);
cairn_simulation_joint *cairn_simulation_joint_by_name(const cairn_simulation *sim,
                                                       uint64_t name_key);

/* A joint, with its bodies by id. `b` is CAIRN_NO_ID for the world. */
typedef struct cairn_joint_record {
    cairn_joint_def def;
    cairn_id a, b;
} cairn_joint_record;

cairn_joint_record cairn_simulation_joint_record(const cairn_simulation *sim,
                                                 cairn_joint_handle handle);

cairn_id cairn_simulation_add_joint(cairn_simulation *sim, cairn_joint_record joint,
                                    cairn_text name);

/* For a joint that is in the engine already. Its id must be above all others. */
void cairn_simulation_adopt_joint(cairn_simulation *sim, cairn_joint_handle handle, cairn_id id,
                                  cairn_text name);

/* An empty name removes its name. */
void cairn_simulation_rename_joint(cairn_simulation *sim, cairn_id id, cairn_text name);

void cairn_simulation_remove_joint(cairn_simulation *sim, cairn_id id);

/* For a joint or a grab that the engine has destroyed. */
void cairn_simulation_forget_joint(cairn_simulation *sim, cairn_id id);

/* ---- forces.c ---- */

/* NULL if there is none. */
cairn_timed_force *cairn_simulation_find_force(const cairn_simulation *sim, cairn_id client,
                                               cairn_id body);

/* Replaces that client's force on that body. One that has no effect is not kept. */
void cairn_simulation_set_force(cairn_simulation *sim, cairn_timed_force timed);

/* Hands the engine the forces for a step of `dt`, and drops those that are over. */
void cairn_simulation_apply_forces(cairn_simulation *sim, double dt);

/* Replaces that client's grab on that body. */
void cairn_simulation_grab(cairn_simulation *sim, cairn_id client, cairn_id body,
                           cairn_joint_def def);

void cairn_simulation_drag(cairn_simulation *sim, cairn_id client, cairn_id body,
                           cairn_position target);

/* With CAIRN_NO_ID, all that the client holds. */
void cairn_simulation_release(cairn_simulation *sim, cairn_id client, cairn_id body);

/* ---- moves.c ---- */

/* The velocity of the centre of mass, and the angular velocity, that take a body along its move in
 * the next step of `dt`. They may be beyond the speed limits. */
cairn_body_state cairn_timed_move_next(const cairn_timed_move *move, const cairn_body_def *body,
                                       double dt);

/* Those of `move_to`, but for `body`. */
void cairn_timed_move_write_keys(cairn_map_builder *map, const cairn_timed_move *move);

/* Replaces that body's move. */
void cairn_simulation_start_move(cairn_simulation *sim, cairn_timed_move move);

/* Leaves the body its velocity. Gives whether it had a move. */
bool cairn_simulation_drop_move(cairn_simulation *sim, cairn_id body);

/* Stops the body too, if it had one. */
void cairn_simulation_stop_move(cairn_simulation *sim, cairn_id body);

/* Sets the velocities for a step of `dt`. After that step, the second stops those that are there.
 */
void cairn_simulation_apply_moves(cairn_simulation *sim, double dt);
void cairn_simulation_finish_moves(cairn_simulation *sim, double dt);

/* ---- stream.c ---- */

/* Moves the dirty bodies and the removals into `changes`. The first call lists every body. */
void cairn_simulation_take_changes(cairn_simulation *sim, cairn_changes *changes);
