/* A few threads that bring the journals of all worlds to disk, soon after each write. They sleep
 * while nothing is written. */
#pragma once

#include "common/log/log.h"

/* Seconds: the most that a power cut should lose. */
#define CAIRN_SYNC_DEADLINE 0.1

typedef struct cairn_syncer cairn_syncer;
struct cairn_journal_segment;

/* NULL on failure. */
cairn_syncer *cairn_syncer_create(cairn_log *log, cairn_error *error);

/* Does what is still asked for. Accepts NULL. */
void cairn_syncer_destroy(cairn_syncer *syncer);

/* Keeps the segment alive until it is synced. Cheap if it is waiting already. */
void cairn_syncer_request(cairn_syncer *syncer, struct cairn_journal_segment *segment);

/* How many syncs have ended after the deadline. */
uint64_t cairn_syncer_late_count(cairn_syncer *syncer);
