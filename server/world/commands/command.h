/* A command has three phases. `read` parses it and needs no world, so a script is parsed once, with
 * its scene. `check` tries it on a transaction. `perform` applies it, and cannot fail. A batch
 * checks all of its commands before it performs the first. */
#pragma once

#include "server/world/players/roster.h"
#include "server/world/simulation/transaction.h"
#include "server/world/world.h"

enum {
    CAIRN_WORK_PER_COMMAND = 4,
    CAIRN_WORK_PER_BODY = 3, /* to make one, or a joint */
};

/* A force or a move outlasts its client, so it must end by itself. */
#define CAIRN_MAX_COMMAND_SECONDS 86400.0

/* One run of a command. */
typedef struct cairn_call {
    cairn_world *world;
    cairn_id client;
    bool has_control;
    cairn_world_player *player; /* NULL unless the client plays */
    const cairn_sight *sight;   /* NULL if it sees everything */
    cairn_work_budget budget;
    cairn_work extra_work; /* done in performing, where nothing can be refused any more */
    cairn_transaction txn;
    bool changes_world; /* a command checked so far changes the world */
    bool needs_record;  /* and in a way that a replay must repeat */
    bool takes_step;    /* the caller must now step the world once, for `step` */
    cairn_buffer *result;
    cairn_error *error;
} cairn_call;

/* Each function takes the op's own struct of `size` bytes, which starts zeroed. `check` may note in
 * it what `perform` needs. All are optional, and no op has both `perform` and `proceed`. */
typedef struct cairn_op {
    const char *name;
    const char *required_keys, *optional_keys;
    bool view_only;
    bool needs_client;    /* so a script cannot use it */
    bool leaves_no_trace; /* on the simulation, by itself, though it is not `view_only` */
    bool takes_commands;  /* its `commands` are checked and performed before it, all or none */
    bool is_lockstep;
    size_t size;
    bool (*read)(void *arguments, cairn_fields in, const cairn_parse_context *context);
    bool (*check)(void *arguments, cairn_call *call);
    /* Appends one map to the result, or nothing for an empty one. */
    void (*perform)(void *arguments, cairn_call *call);
    /* Does a slice of a long job, which no batch can hold. */
    cairn_command_status (*proceed)(void *arguments, cairn_call *call);
    /* Appends the result, after the step that the last slice asked for. */
    void (*conclude)(void *arguments, cairn_call *call);
    /* Called whether or not `read` succeeded. */
    void (*release)(void *arguments);
} cairn_op;

/* Each ends with {0}. */
extern const cairn_op CAIRN_BODY_OPS[];
extern const cairn_op CAIRN_FORCE_OPS[];
extern const cairn_op CAIRN_MOVE_OPS[];
extern const cairn_op CAIRN_CONTACT_OPS[];
extern const cairn_op CAIRN_CHARACTER_OPS[];
extern const cairn_op CAIRN_JOINT_OPS[];
extern const cairn_op CAIRN_SEARCH_OPS[];
extern const cairn_op CAIRN_EVENT_OPS[];
extern const cairn_op CAIRN_FOCUS_OPS[];
extern const cairn_op CAIRN_PLAYER_OPS[];
extern const cairn_op CAIRN_WORLD_OPS[];
extern const cairn_op CAIRN_LOCKSTEP_OPS[];

/* Its names point into the bytes of the document that it was read from. */
typedef struct cairn_command {
    const cairn_op *op;
    void *arguments;
    CAIRN_ARRAY(struct cairn_command) commands; /* of an op that takes them */
    bool has_epoch;
    uint64_t epoch; /* the only one in which it may run */
} cairn_command;

typedef enum cairn_command_origin {
    CAIRN_FROM_WIRE,
    CAIRN_FROM_SCRIPT,
    CAIRN_FROM_BATCH,
} cairn_command_origin;

/* Refuses, as `forbidden`, the ops that the player may not use, or with NULL a viewer. */
bool cairn_command_check_rights(cairn_fields in, const cairn_world_player *player);

/* `command` must be zeroed. Free it whether or not this succeeds. */
bool cairn_command_read(cairn_command *command, cairn_fields in, cairn_command_origin origin,
                        const cairn_parse_context *context);

/* Checks it, then performs it. */
cairn_command_status cairn_command_run(const cairn_command *command, cairn_call *call);

void cairn_command_free(cairn_command *command);

/* Charges work that grows with the world, not with the command. At most a quarter of the budget is
 * charged, so one such command always fits, but a batch can hold only a few. */
static inline bool cairn_call_charge(cairn_call *call, cairn_work work, const char *key)
{
    const cairn_work most = call->budget.limit / 4;
    call->extra_work += work > most ? work - most : 0;
    return cairn_budget_spend(&call->budget, work > most ? most : work, key, call->error);
}

/* Of making all of its copies. */
cairn_work cairn_spawn_work(const cairn_body_spec *spec);
