/* The cells that exist, by place and by age. */
#pragma once

#include "server/replication/focus/cell.h"

typedef struct cairn_cell_range {
    int32_t low[3], high[3];
} cairn_cell_range;

typedef struct cairn_cell_map {
    double unit;                      /* metres: a hundredth of the focus margin */
    CAIRN_ARRAY(cairn_cell *) places; /* the first cell at each */
    cairn_index_map index_of_key;
    cairn_cell_range used[CAIRN_SIZE_LARGE]; /* holds every cell that each grid has had */
    CAIRN_ARRAY(cairn_cell *) large;
    cairn_index_map index_of_large; /* by address */
    cairn_list_node by_age;
    uint64_t serial;
} cairn_cell_map;

void cairn_cell_map_init(cairn_cell_map *map, double margin);

/* Every cell must have been released. */
void cairn_cell_map_free(cairn_cell_map *map);

/* The cell for a body at this pose. That is `current`, which may be NULL, if it can stay there. */
cairn_cell *cairn_cell_map_place(cairn_cell_map *map, cairn_cell *current,
                                 const cairn_profile *profile, const cairn_pose *pose);

/* Frees the cell if it has neither members nor watchers. */
void cairn_cell_map_release(cairn_cell_map *map, cairn_cell *cell);

typedef void cairn_cell_visitor(void *context, cairn_cell *cell);

/* Visits at least the cells that are within `radius` of the point, which may be infinite. */
void cairn_cell_map_visit_near(const cairn_cell_map *map, cairn_position point, double radius,
                               cairn_cell_visitor *visit, void *context);

/* Visits those whose serial is above this one. */
void cairn_cell_map_visit_newer(const cairn_cell_map *map, uint64_t serial,
                                cairn_cell_visitor *visit, void *context);
