/* Divides the process's descriptors between clients and the backends' files, so that neither can
 * starve the other. Private to server/net. */
#pragma once

#include "server/net/shared.h"

/* Call it once every loop exists, since how many descriptors one takes depends on libuv. */
bool cairn_descriptors_divide(cairn_service_shared *shared, uint32_t limit, cairn_error *error);

/* The most connections that may be admitted now. */
uint32_t cairn_descriptors_max_clients(const cairn_service_shared *shared);
