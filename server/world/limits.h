/* What a world accepts. Each refusal has the code `limit` and names the limit. */
#pragma once

#include <stdint.h>

/* Work is counted, not timed, so that the same command is accepted on every machine. A unit is
 * about a microsecond. */
typedef uint64_t cairn_work;

typedef struct cairn_world_limits {
    uint64_t bodies;
    uint64_t joints;
    uint64_t hull_points;       /* given for one hull */
    uint64_t mesh_triangles;    /* of one mesh, and of its vertices */
    uint64_t compound_children; /* of one compound */
    uint64_t scene_bytes;       /* of a scene with its OBJ files, and of an export */
    uint64_t data_bytes;        /* of one body's `data`, as msgpack */
    uint64_t definition_bytes;  /* of all bodies' definitions, as a joining client gets them */
    uint64_t command_work;      /* of one command from a client: bounds `repeat`, meshes, batches */
    uint64_t query_results;     /* bodies that one `overlap` lists */
    uint64_t step_ticks;        /* of one `step` */
    uint64_t forces;            /* forces and grabs in effect at once */
    uint64_t subscribers;       /* clients with a subscription */
    uint64_t event_bytes;       /* held for one subscriber between collections */
} cairn_world_limits;

cairn_world_limits cairn_world_default_limits(void);
