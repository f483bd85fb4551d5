/* Looks at one pair, on any thread. What must change outside the pair is left in a verdict. */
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
    CAIRN_VERDICT_MAY_TOUCH = 1 << 7, /* the solve will tell */
    CAIRN_VERDICT_WAKE = 1 << 8,      /* something was put inside a sleeper */
    CAIRN_VERDICT_DRIVEN = 1 << 9,    /* by a kinematic body that moves */
    CAIRN_VERDICT_MANY = 1 << 10,     /* it has more contacts than the one in `touch` */
} cairn_verdict_flag;

typedef struct cairn_verdict {
    cairn_touch touch; /* of its first contact, if it is linked; `point_count` is zero if not */
    uint16_t flags;
    uint8_t roles;
    uint8_t reviewer; /* whose spill */
    uint8_t spill_count;
    uint32_t spill_first;
} cairn_verdict;

/* New contacts that do not fit where the old ones were. */
typedef CAIRN_ARRAY(cairn_contact) cairn_spill;

void cairn_pair_review(const cairn_physics *physics, cairn_roster_entry *entry, cairn_spill *spill,
                       cairn_verdict *verdict);

cairn_touch cairn_touch_of(const cairn_pair *pair, const cairn_contact *contact, uint32_t index);
