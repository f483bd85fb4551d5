/* The cells of a loose grid. A body is in exactly one cell, with others of its size class and its
 * layers. It stays there until it is SLACK outside, so one that sits on a border is not handed to
 * and fro. A body that is too large for either grid has a cell to itself, which has its bounds.
 *
 * Lengths are in hundredths of the focus margin. A viewer takes a cell when one of its bodies could
 * be within its radius + RESCAN, and drops it at KEEP more. So it holds no body farther out than
 *
 *     2 * SLACK + reach + the cell's diagonal + 2 * RESCAN + KEEP
 *
 * which is 99.1 for small bodies and 99.5 for medium ones. */
#pragma once

#include "common/containers/list.h"
#include "proto/stream/model/id_order.h"
#include "server/replication/focus/profile.h"

enum {
    CAIRN_CELL_SLACK = 4,
    CAIRN_CELL_RESCAN = 2, /* how far a focus moves before its cells are looked for again */
    CAIRN_CELL_KEEP = 8,
    CAIRN_MARGIN_UNITS = 100,
};

typedef enum cairn_size_class {
    CAIRN_SIZE_SMALL,
    CAIRN_SIZE_MEDIUM,
    CAIRN_SIZE_LARGE, /* also the number of the others */
} cairn_size_class;

typedef struct cairn_cell {
    cairn_list_node by_age; /* in its index's list, in order of `serial` */
    uint64_t serial; /* rises when it fills again or moves, so that viewers look at it anew */
    cairn_size_class size_class;
    uint32_t layers;
    uint64_t key;                 /* of its place in the grid; 0 for a large body's */
    struct cairn_cell *next_here; /* of other layers */

    cairn_pose pose;
    cairn_body_bounds bounds; /* at that pose */
    double reach;             /* metres by which its bodies' shapes can stick out of those */

    cairn_id_array members;
    uint64_t emptied_at;      /* the tick */
    cairn_list_node watchers; /* of cairn_cell_changes */
} cairn_cell;

/* What has happened in a cell since one of its channels last looked. Ids may repeat. */
typedef struct cairn_cell_changes {
    cairn_list_node node;
    cairn_id_array roster; /* bodies that came, went or were redefined */
    cairn_id_array moved;  /* since `moves_taken` */
    cairn_revision moves_taken;
    bool has_departures; /* since then, so `moved` may list bodies that are now elsewhere */
} cairn_cell_changes;

/* No shape of the cell's is nearer to the point. It is negative within the cell's reach. */
static inline double cairn_cell_distance(const cairn_cell *cell, cairn_position point)
{
    if (isinf(cell->bounds.radius)) {
        return 0;
    }
    const cairn_vec3 offset =
        vec3_sub(quat_unrotate(cell->pose.rotation, position_sub(point, cell->pose.position)),
                 cell->bounds.centre);
    const cairn_vec3 outside =
        vec3_max(vec3_sub(vec3_abs(offset), cell->bounds.half_size), (cairn_vec3){0});
    return fmax(vec3_length(outside), vec3_length(offset) - cell->bounds.radius) - cell->reach;
}
