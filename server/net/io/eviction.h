/* Frees --max-buffered at the cost of the clients that hold it. */
#pragma once

#include "server/net/io/connection.h"

/* Above the high watermark, closes this worker's overdue connections until the low one is reached.
 * Those with the most byte-seconds (bytes held, times how long) go first. */
void cairn_evict_overdue_connections(cairn_io_context *io);
