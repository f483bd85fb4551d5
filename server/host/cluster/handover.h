/* Moves a stopping server's worlds to the others. Each world runs until its own transfer: choose a
 * server, save and close, send the clients there, and wait until that server has opened it. Only a
 * few are under way at once, so that none waits in a queue while it is closed. */
#pragma once

#include "server/host/cluster/state.h"

/* Begins the transfers that there is room for, and ends the phase after the last. */
void cairn_handover_advance(cairn_cluster *cluster);

void cairn_handover_take_answer(cairn_cluster *cluster, const cairn_order *answer);

/* Adds the worlds that are closing, with no figures. */
void cairn_handover_report(const cairn_cluster *cluster, cairn_valkey_arguments *report);
