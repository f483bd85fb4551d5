/* An I/O thread, with its share of the connections. It writes in rounds, in which each channel and
 * each write queue gets a bounded slice, so no group of clients delays the others for long.
 * Calls go one way: worker -> timeouts -> opening or output -> input -> connection ->
 * server/replication. */
#pragma once

#include "server/net/shared.h"

typedef struct cairn_worker cairn_worker;

/* Sets shared->workers[index], which the caller starts. NULL on failure. */
cairn_worker *cairn_worker_create(cairn_service_shared *shared, uint32_t index, cairn_error *error);

/* Closes its connections. Accepts NULL. */
void cairn_worker_destroy(cairn_worker *worker);
