#include "server/world/history/pose_log.h"

#include <string.h>

enum {
    BLOCK_SIZE = 1024 /* samples: 32 kB, so that a small world holds little */
};

typedef struct cairn_pose_block {
    uint64_t last_tick; /* the highest of its samples' */
    cairn_logged_pose samples[BLOCK_SIZE];
} cairn_pose_block;

uint64_t cairn_pose_log_append(cairn_pose_log *log, cairn_logged_pose sample)
{
    if (log->end % BLOCK_SIZE == 0) {
        cairn_array_push(&log->blocks, cairn_allocate(1, sizeof(cairn_pose_block)));
    }
    cairn_pose_block *block = log->blocks.items[log->blocks.count - 1];
    block->samples[log->end % BLOCK_SIZE] = sample;
    block->last_tick = sample.tick > block->last_tick ? sample.tick : block->last_tick;
    return log->end++;
}

const cairn_logged_pose *cairn_pose_log_at(const cairn_pose_log *log, uint64_t place)
{
    return place >= log->first
               ? &log->blocks.items[(place - log->first) / BLOCK_SIZE]->samples[place % BLOCK_SIZE]
               : NULL;
}

void cairn_pose_log_trim(cairn_pose_log *log, uint64_t tick)
{
    uint32_t dropped = 0;
    while (dropped < log->blocks.count && log->blocks.items[dropped]->last_tick < tick) {
        free(log->blocks.items[dropped++]);
    }
    if (dropped > 0) {
        log->blocks.count -= dropped;
        memmove(log->blocks.items, log->blocks.items + dropped,
                log->blocks.count * sizeof(cairn_pose_block *));
        log->first += (uint64_t)dropped * BLOCK_SIZE;
        log->end = log->end > log->first ? log->end : log->first;
    }
}

void cairn_pose_log_free(cairn_pose_log *log)
{
    cairn_pose_log_trim(log, UINT64_MAX);
    cairn_array_free(&log->blocks);
}
