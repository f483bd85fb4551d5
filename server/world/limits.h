/* What a world accepts. Each refusal has the code `limit` and names the limit. */
#pragma once

#include "common/options/options.h"

#include <stdint.h>

enum {
    CAIRN_MIN_TICK_RATE = 1,    /* Hz: the engine divides a longer step, but not without end */
    CAIRN_MAX_TICK_RATE = 1000, /* Hz: timers resolve a millisecond */
};

/* Work is counted, not timed, so that the same command is accepted on every machine. A unit is
 * about a microsecond. */
typedef uint64_t cairn_work;

typedef struct cairn_world_limits {
    uint64_t bodies;
    uint64_t joints;
    uint64_t hull_points;       /* given for one hull */
    uint64_t mesh_triangles;    /* of one mesh */
    uint64_t compound_children; /* of one compound, its children's included */
    uint64_t scene_bytes;       /* of a scene with the files that it names */
    uint64_t export_bytes;      /* of the result of `export` */
    uint64_t data_bytes;        /* of one body's `data`, as msgpack */
    uint64_t definition_bytes;  /* of all bodies' definitions, as a joining client gets them */
    uint64_t command_work;      /* of one command from a client: bounds `repeat`, meshes, batches */
    uint64_t query_results;     /* that one `overlap` or `joints` lists */
    uint64_t step_ticks;        /* of one `step` */
    uint64_t forces;            /* forces and grabs in effect at once */
    uint64_t players;           /* connected, or with an avatar that lingers */
    uint64_t message_rate;      /* a second, from one player */
    uint64_t crowding;          /* see cairn_physics_limit_crowding; it refuses nothing */
    uint64_t solver_work;       /* see cairn_physics_limit_solver_work; nor does it */
    uint64_t subscribers;       /* clients with a subscription to more than `message` */
    uint64_t event_bytes;       /* held for one subscriber between collections */
    uint64_t slots;             /* that `save` has filled */
    uint64_t saved_bytes;       /* in all of them */
} cairn_world_limits;

cairn_world_limits cairn_world_default_limits(void);

/* A flag for each, such as --max-bodies, for a cairn_world_limits. */
extern const cairn_option CAIRN_WORLD_LIMIT_OPTIONS[];
