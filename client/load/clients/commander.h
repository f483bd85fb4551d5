/* A client that sends commands and times the replies. It sends by the clock, not when the last
 * reply has come: one that waited would send least just when the server is slowest, and hide that
 * (coordinated omission). */
#pragma once

#include "client/load/clients/pool.h"

void cairn_load_commander_tick(cairn_load_viewer *viewer, double now);
void cairn_load_commander_see_reply(cairn_load_viewer *viewer, const cairn_reply *reply,
                                    double now);
