/* A joint's coordinates between steps. */
#pragma once

#include "server/physics/joints/joint.h"

cairn_joint_state cairn_joint_measure(const cairn_physics *physics, const cairn_joint *joint);

/* After a body has jumped, its joints' angles could be any number of turns from what they were.
 * Takes the number that is within a joint's limits, or nearest to them. */
void cairn_joints_rewind(cairn_physics *physics, uint32_t body);
