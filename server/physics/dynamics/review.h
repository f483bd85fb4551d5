/* Looks at listed pairs, on any thread. What must change outside a pair is left in a verdict. */
#pragma once

#include "server/physics/dynamics/state.h"

typedef enum cairn_verdict_flag {
    CAIRN_VERDICT_DESTROY = 1 << 0,
    CAIRN_VERDICT_UNLIST = 1 << 1,
    CAIRN_VERDICT_REPLACE = 1 << 2, /* its contacts, by those in the spill */
    CAIRN_VERDICT_LINK = 1 << 3,
    CAIRN_VERDICT_UNLINK = 1 << 4,
    CAIRN_VERDICT_BEGIN_TOUCH = 1 << 5,
    CAIRN_VERDICT_END_TOUCH = 1 << 6,
    CAIRN_VERDICT_WAKE = 1 << 7, /* a sleeper has something put inside it, or a mover against it */
} cairn_verdict_flag;

typedef struct cairn_verdict {
    uint32_t place; /* on the roster */
    uint16_t flags;
    uint16_t spill_count;
    uint32_t spill_first;
} cairn_verdict;

/* What one thread's reviews have found. A pair with a verdict has no touches here. */
typedef struct cairn_findings {
    cairn_touches touches;
    CAIRN_ARRAY(cairn_verdict) verdicts;
    CAIRN_ARRAY(cairn_contact) spill; /* new contacts that do not fit where the old ones were */
    cairn_index_array may_touch;      /* pairs of which the solve will tell */
    char apart[64];                   /* from the next thread's cache line */
} cairn_findings;

enum {
    CAIRN_REVIEW_RUN = 128
};

/* Reviews up to CAIRN_REVIEW_RUN places of the roster. */
void cairn_pairs_review(const cairn_physics *physics, uint32_t begin, uint32_t end,
                        cairn_findings *findings);

/* For a linked pair. */
void cairn_pair_list_touches(const cairn_physics *physics, const cairn_pair *pair,
                             cairn_touches *touches);
