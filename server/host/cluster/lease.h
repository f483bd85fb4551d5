/* Renews this server's lease, four times a second and whenever its inbox has something. The same
 * call reports its worlds, expels servers whose leases have ended, and fetches its orders. */
#pragma once

#include "server/host/cluster/state.h"

/* Makes the call if it is due or wanted, and the last one has been answered. */
void cairn_lease_advance(cairn_cluster *cluster);
