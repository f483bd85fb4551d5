/* Updates active pairs, on any thread. What must change outside a pair is left in a
 * cairn_pair_change, for the calling thread to apply. */
#pragma once

#include "server/physics/state.h"

typedef enum cairn_pair_change_flag {
    CAIRN_CHANGE_DESTROY = 1 << 0,
    CAIRN_CHANGE_DEACTIVATE = 1 << 1,
    CAIRN_CHANGE_REPLACE = 1 << 2, /* its contacts, by some of `new_contacts` */
    CAIRN_CHANGE_LINK = 1 << 3,
    CAIRN_CHANGE_UNLINK = 1 << 4,
    CAIRN_CHANGE_BEGIN_TOUCH = 1 << 5,
    CAIRN_CHANGE_END_TOUCH = 1 << 6,
    CAIRN_CHANGE_WAKE = 1 << 7, /* a sleeper is overlapped, or a kinematic body pushes it */
} cairn_pair_change_flag;

typedef struct cairn_pair_change {
    uint32_t place; /* in the list of active pairs */
    uint16_t flags;
    uint16_t contact_count;
    uint32_t first_contact;
} cairn_pair_change;

/* One thread's results. A pair that has a change lists its active contacts when that is applied. */
typedef struct cairn_narrowphase_output {
    cairn_active_contacts active_contacts;
    CAIRN_ARRAY(cairn_pair_change) changes;
    CAIRN_ARRAY(cairn_contact)
    new_contacts;                /* new contacts that do not fit where the old ones were */
    cairn_index_array may_touch; /* pairs that the solve may bring to touch */
    char cache_line_padding[64]; /* from the next thread's cache line */
} cairn_narrowphase_output;

enum {
    CAIRN_PAIR_CHUNK = 128
};

/* Updates up to CAIRN_PAIR_CHUNK entries of the active list. */
void cairn_pairs_update(const cairn_physics *physics, uint32_t begin, uint32_t end,
                        cairn_narrowphase_output *output);

/* Appends the contacts of a linked pair. */
void cairn_pair_list_active_contacts(const cairn_physics *physics, const cairn_pair *pair,
                                     cairn_active_contacts *active_contacts);
