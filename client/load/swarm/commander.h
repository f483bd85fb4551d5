/* A client that pokes the world and times the reply. It sends by the clock, not when the last reply
 * has come: one that waited would send least just when the server is slowest, and hide that. */
#pragma once

#include "client/load/swarm/swarm.h"

void cairn_load_commander_tend(cairn_load_viewer *viewer, double now);
void cairn_load_commander_see_reply(cairn_load_viewer *viewer, const cairn_reply *reply,
                                    double now);
