/* The state of a body or a joint, as `get`, `get_joint` and `step` give it. */
#pragma once

#include "server/world/simulation/simulation.h"
#include "server/world/world.h"

/* Each appends one map. */
void cairn_observe_body(cairn_buffer *out, const cairn_world *world, const cairn_sight *sight,
                        const cairn_simulation_body *live);
void cairn_observe_joint(cairn_buffer *out, const cairn_simulation *sim,
                         const cairn_simulation_joint *joint);

/* Each appends one list: a body's position, rotation and two velocities as 13 numbers, or a joint's
 * position and speed. */
void cairn_observe_body_briefly(cairn_buffer *out, const cairn_simulation *sim,
                                const cairn_simulation_body *live);
void cairn_observe_joint_briefly(cairn_buffer *out, const cairn_simulation *sim,
                                 const cairn_simulation_joint *joint);

/* The keys that `joints` lists too. */
void cairn_observe_joint_summary(cairn_map_builder *map, const cairn_simulation *sim,
                                 const cairn_simulation_joint *joint);
