/* Levels of detail: how often each of a viewer's cells is sent, so that all fit its allowance. A
 * cell's level rises by two each time that its distance doubles, from a start that is found by
 * bisection. Each change of level costs a key, so the thresholds up and down lie apart. */
#pragma once

#include "server/replication/focus/allowance.h"
#include "server/replication/focus/interest.h"

/* What a cell's update costs in one encoding. */
typedef struct cairn_cost_model {
    double bytes_per_unit; /* of a channel's `cost` */
    double units_per_body; /* before there is anything to measure */
    double growth;         /* from one level to the next: a longer step is harder to predict */
} cairn_cost_model;

typedef struct cairn_cell_demand {
    double rank;  /* 2 log2 of the distance */
    double bytes; /* a second, at level 0 */
} cairn_cell_demand;

/* Zero it, and set the model. */
typedef struct cairn_detail {
    cairn_cost_model model;
    CAIRN_ARRAY(cairn_cell_demand) demands; /* by slot, and then those of `found` */
    double planned_at;
    bool is_limiting; /* some cell is slowed, or is to be */
} cairn_detail;

/* Watches the cells that the interest has found, and moves others between levels. Gives how many
 * it moved. */
uint32_t cairn_detail_update(cairn_detail *detail, cairn_interest *interest,
                             const cairn_allowance *allowance, cairn_position centre, double now);

void cairn_detail_free(cairn_detail *detail);
