/* Looks at listed pairs, on any thread. What must change outside a pair is left in a verdict. */
#pragma once

#include "server/physics/state.h"

typedef enum cairn_pair_change_flag {
    CAIRN_CHANGE_DESTROY = 1 << 0,
    CAIRN_CHANGE_DEACTIVATE = 1 << 1,
    CAIRN_CHANGE_REPLACE = 1 << 2, /* its contacts, by those in the spill */
    CAIRN_CHANGE_LINK = 1 << 3,
    CAIRN_CHANGE_UNLINK = 1 << 4,
    CAIRN_CHANGE_BEGIN_TOUCH = 1 << 5,
    CAIRN_CHANGE_END_TOUCH = 1 << 6,
    CAIRN_CHANGE_WAKE = 1 << 7, /* a sleeper has something put inside it, or a mover against it */
} cairn_pair_change_flag;

typedef struct cairn_pair_change {
    uint32_t place; /* on the roster */
    uint16_t flags;
    uint16_t contact_count;
    uint32_t first_contact;
} cairn_pair_change;

/* What one thread's reviews have found. A pair with a verdict has no touches here. */
typedef struct cairn_narrowphase_output {
    cairn_active_contacts active_contacts;
    CAIRN_ARRAY(cairn_pair_change) changes;
    CAIRN_ARRAY(cairn_contact)
    new_contacts;                /* new contacts that do not fit where the old ones were */
    cairn_index_array may_touch; /* pairs of which the solve will tell */
    char cache_line_padding[64]; /* from the next thread's cache line */
} cairn_narrowphase_output;

enum {
    CAIRN_PAIR_CHUNK = 128
};

/* Reviews up to CAIRN_PAIR_CHUNK places of the roster. */
void cairn_pairs_update(const cairn_physics *physics, uint32_t begin, uint32_t end,
                        cairn_narrowphase_output *output);

/* For a linked pair. */
void cairn_pair_list_active_contacts(const cairn_physics *physics, const cairn_pair *pair,
                                     cairn_active_contacts *active_contacts);
