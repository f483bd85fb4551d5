/* The cells that one viewer watches, each in a slot that it keeps for as long as it does. */
#pragma once

#include "server/replication/focus/cell_channel.h"

typedef struct cairn_region {
    cairn_position centre;
    double radius; /* metres: infinite for the whole world, and minus that for none of it */
} cairn_region;

typedef struct cairn_watch {
    cairn_cell_channel *channel; /* NULL in a free slot */
    uint64_t version;            /* of the channel's stream, as the client holds it */
    bool is_new; /* the client has yet to hear of this channel, or that there is none */
    uint8_t wanted_level;
    double switched_at;
} cairn_watch;

/* Zero it, and set the first two members. */
typedef struct cairn_interest {
    cairn_cell_tier *tier;
    uint32_t layers;
    cairn_region focus, limit; /* as of the last scan. A cell must be near both. */
    bool is_scanned;
    uint64_t serial; /* of the newest cell that it has looked at */
    CAIRN_ARRAY(cairn_watch) slots;
    cairn_index_map slot_of_cell;
    cairn_index_array free_slots;
    CAIRN_ARRAY(cairn_cell *) found; /* cells that it should watch, and does not yet */
    cairn_id_array dropped; /* if the tier is not chunked: bodies of the cells that it left */
} cairn_interest;

/* Whether the regions have moved so far that all cells must be looked at again. */
bool cairn_interest_is_stale(const cairn_interest *interest, cairn_region focus,
                             cairn_region limit);

/* Drops the cells that are far or have long been empty, and lists in `found` those that are near.
 */
void cairn_interest_update(cairn_interest *interest, cairn_region focus, cairn_region limit);

/* For each of `found`. */
void cairn_interest_watch(cairn_interest *interest, cairn_cell *cell, uint8_t level, float cost);

/* Moves a slot to its wanted level, unless that channel's poses are older than this frame. */
bool cairn_interest_switch(cairn_interest *interest, cairn_watch *watch, float cost);

/* NULL if it does not watch the cell. */
const cairn_watch *cairn_interest_find(const cairn_interest *interest, const cairn_cell *cell);

/* Leaves it as if it were new. */
void cairn_interest_clear(cairn_interest *interest);
