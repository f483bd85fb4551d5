#include "server/world/limits.h"

#include "common/geometry/shape.h"
#include "server/physics/physics.h"

#define MIB ((uint64_t)1 << 20)

cairn_world_limits cairn_world_default_limits(void)
{
    return (cairn_world_limits){
        .bodies = 250000, /* a reset or a checkpoint lists them all within one tick */
        .joints = 250000,
        .hull_points = CAIRN_MAX_HULL_POINTS,
        .mesh_triangles = 1000000,
        .compound_children = 256,
        .scene_bytes = 256 * MIB,
        .export_bytes = 64 * MIB, /* as JSON it takes some three times that, and must load again */
        .data_bytes = 4096,
        .definition_bytes = 128 * MIB,
        .command_work = 50000, /* half of the default clamp on dt, so no command is a stall */
        .query_results = 4096,
        .step_ticks = 36000, /* ten minutes at 60 Hz */
        .forces = 4096,
        .crowding = CAIRN_DEFAULT_MAX_CROWDING,
        .solver_work = CAIRN_DEFAULT_MAX_SOLVER_WORK,
        .subscribers = 256,
        .players = 4096,
        .message_rate = 60,
        .event_bytes = 2 * MIB, /* some 20,000 contacts */
        .slots = 256,
        .saved_bytes = 256 * MIB,
    };
}

/* Counts are held in 32 bits, and so are msgpack's sizes. */
#define LIMIT(member) LIMIT_UP_TO(member, 1 << 30)
#define LIMIT_UP_TO(member, most) CAIRN_FIELD(cairn_world_limits, member), .min = 1, .max = (most)

const cairn_option CAIRN_WORLD_LIMIT_OPTIONS[] = {
    {"max-bodies", "N", "Bodies in the world.", LIMIT(bodies)},
    {"max-joints", "N", "Joints in the world.", LIMIT(joints)},
    {"max-hull-points", "N", "Points given for one hull.",
     LIMIT_UP_TO(hull_points, CAIRN_MAX_HULL_POINTS)},
    {"max-mesh-triangles", "N", "Triangles of one mesh.",
     LIMIT_UP_TO(mesh_triangles, CAIRN_MAX_MESH_ITEMS)},
    {"max-compound-children", "N", "Children of one compound.",
     LIMIT_UP_TO(compound_children, CAIRN_MAX_COMPOUND_PARTS)},
    {"max-scene-bytes", "BYTES", "Size of a scene with the files that it names.",
     LIMIT(scene_bytes)},
    {"max-export-bytes", "BYTES", "Size of an export, as msgpack.", LIMIT(export_bytes)},
    {"max-data-bytes", "BYTES", "Size of one body's data, as msgpack.", LIMIT(data_bytes)},
    {"max-definition-bytes", "BYTES", "Size of all bodies' definitions together.",
     LIMIT(definition_bytes)},
    {"max-command-work", "N", "Work of one client command, in units of about a microsecond.",
     LIMIT(command_work)},
    {"max-query-results", "N", "Bodies or joints that one query lists.", LIMIT(query_results)},
    {"max-step-ticks", "N", "Ticks of one step command.", LIMIT(step_ticks)},
    {"max-slots", "N", "Slots that save may fill.", LIMIT(slots)},
    {"max-saved-bytes", "BYTES", "Size of all slots together.", LIMIT(saved_bytes)},
    {"max-forces", "N", "Forces and grabs in effect at once.", LIMIT(forces)},
    {"max-crowding", "N",
     "Contacts beyond 32 a body, a deep one counting 8. Past it, bodies in a crowd wait for new "
     "ones.",
     LIMIT(crowding)},
    {"max-solver-work", "N",
     "Solves of a contact or joint that a step may add for tall stacks, and again for impacts.",
     LIMIT(solver_work)},
    {"max-subscribers", "N", "Clients that subscribe to events.", LIMIT(subscribers)},
    {"max-event-bytes", "BYTES", "Events of one wake, for one subscriber.", LIMIT(event_bytes)},
    {"max-players", "N", "Players, counting those whose avatars linger.", LIMIT(players)},
    {"max-message-rate", "HZ",
     "Messages a second from one player, who may save up two seconds' worth.", LIMIT(message_rate)},
    {0},
};
