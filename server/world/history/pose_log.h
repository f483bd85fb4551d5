/* The poses of all bodies, in the order of their recording. A step appends to one place in memory,
 * where an array for each body would cost a cache miss for each. */
#pragma once

#include "common/containers/array.h"

/* Positions are kept to 8 µm and rotations to 0.002°, far finer than states show them. */
typedef struct cairn_logged_pose {
    uint64_t tick;
    int32_t x, y, z;
    int16_t qx, qy, qz, qw;
    uint32_t gap : 31;   /* how many places before it lies the body's previous; 0 for none */
    uint32_t jumped : 1; /* the body did not pass through the places in between */
} cairn_logged_pose;

/* A zeroed one is empty. Places count from 0 for as long as it lives. */
typedef struct cairn_pose_log {
    CAIRN_ARRAY(struct cairn_pose_block *) blocks;
    uint64_t first, end; /* places; `first` begins a block */
} cairn_pose_log;

/* Gives its place. */
uint64_t cairn_pose_log_append(cairn_pose_log *log, cairn_logged_pose sample);

/* NULL if that place has been dropped. */
const cairn_logged_pose *cairn_pose_log_at(const cairn_pose_log *log, uint64_t place);

/* Drops whole blocks from the front, while they hold only ticks before this. */
void cairn_pose_log_trim(cairn_pose_log *log, uint64_t tick);

void cairn_pose_log_free(cairn_pose_log *log);
