/* Persistent islands, as in Box2D: the connected components of the graph of dynamic bodies, whose
 * edges ("links") are contacts and joints. An island is solved, sleeps and wakes as one. Islands
 * merge as soon as a link forms, and are split lazily. */
#pragma once

#include "common/containers/array.h"
#include "server/physics/physics.h"

/* Sums over a structure's contacts of s, the specific load beyond that of a body or two. */
typedef struct cairn_load_sums {
    float plain, squares;
    float steady;   /* of s, over the contacts that are */
    float weighted; /* s times the weighted specific load */
} cairn_load_sums;

typedef struct cairn_island {
    uint32_t first, last; /* bodies */
    uint32_t count;
    bool may_split; /* it has lost a link, so it may be in pieces */

    /* For one step. */
    uint32_t stamp;                 /* the step for which these hold */
    bool stays_awake;               /* one of its bodies is not ready to sleep */
    bool is_crushing;               /* a body bears a far heavier one */
    uint8_t flags;                  /* the cairn_active_contact_flag bits of all its contacts */
    uint8_t doublings;              /* of its sub-steps */
    float reach;                    /* the farthest that any of its bodies is expected to move */
    float contact_load, joint_load; /* the greatest specific loads */
    float mean_load;    /* the same for contacts, by their recent means, if it is extreme */
    float joint_impact; /* m/s: the fastest that a jointed body is struck */
    float joint_gap;    /* metres: the widest that lasts */
    float joint_spin;   /* rad/s: the fastest that a jointed body goes on turning */
    cairn_load_sums loads, supports; /* of all its contacts, and of those with immovable bodies */
    uint32_t impacts;                /* contacts that are closing fast */
    float overload;                  /* of its worst joint, while that is being sought */
    uint32_t group;
} cairn_island;

typedef struct cairn_islands {
    CAIRN_ARRAY(cairn_island) all;
    cairn_index_array free_list;
} cairn_islands;

/* Gives a dynamic body an island of its own. */
void cairn_islands_add(cairn_physics *physics, uint32_t body);

/* Takes a body out. Its pairs and joints must be gone or unlinked. */
void cairn_islands_remove(cairn_physics *physics, uint32_t body);

/* Merges the islands of two bodies, if both are dynamic. An awake one wakes a sleeping one. */
void cairn_islands_link(cairn_physics *physics, uint32_t a, uint32_t b);
void cairn_islands_unlink(cairn_physics *physics, uint32_t a, uint32_t b);

/* Splits each awake island that `may_split`, by building it again from this step's links. With
 * `sleepy_only`, it spares those that are to stay awake. */
void cairn_islands_split(cairn_physics *physics, bool sleepy_only);

/* Wakes the island of a dynamic body. Does nothing for any other. */
void cairn_islands_wake(cairn_physics *physics, uint32_t body);
