/* Two bodies whose boxes overlap, and the contacts between them. */
#pragma once

#include "common/containers/index_map.h"
#include "server/physics/contacts/contact.h"
#include "server/physics/physics.h"
#include "server/physics/support/sorted_list.h"

typedef enum cairn_pair_flag {
    CAIRN_PAIR_ACTIVE = 1 << 0,   /* in the active list */
    CAIRN_PAIR_DEAD = 1 << 1,     /* destroyed; freed once it is not active */
    CAIRN_PAIR_JOINTED = 1 << 2,  /* so its bodies pass through each other */
    CAIRN_PAIR_SENSOR = 1 << 3,   /* one of its bodies is a sensor */
    CAIRN_PAIR_LINKED = 1 << 4,   /* near enough to be solved, and to share an island */
    CAIRN_PAIR_TOUCHING = 1 << 5, /* between its begin and end events */
    /* All its joints can break. It keeps contacts, unsolved, so that they act as soon as they
     * do. */
    CAIRN_PAIR_BREAKABLE = 1 << 6,
} cairn_pair_flag;

typedef struct cairn_pair {
    uint32_t bodies[2]; /* a, then b, which is the smaller shape */
    uint32_t first_contact;
    uint32_t flags;
    float reuse_distance; /* metres that the bodies may shift before the contacts are made anew */
    float gap_error; /* metres by which the gaps may be out, from steps that did not solve them */
    cairn_collide_hint hint;
    uint32_t next[2]; /* in each body's list */
    uint32_t previous[2];
} cairn_pair;

typedef struct cairn_pairs {
    CAIRN_ARRAY(cairn_pair) all;
    cairn_index_array free_list;
    CAIRN_ARRAY(cairn_contact) contacts;
    cairn_index_array free_contacts;
    /* The pairs that the next step visits, by cairn_pair_key. For one with no contact, `value` is a
     * lower bound on the distance between its bodies. */
    cairn_sorted_list active;
    uint32_t count;
} cairn_pairs;

static inline uint32_t cairn_pair_side(const cairn_pair *pair, uint32_t body)
{
    return pair->bodies[1] == body;
}

static inline uint32_t cairn_pair_other(const cairn_pair *pair, uint32_t body)
{
    return pair->bodies[pair->bodies[0] == body];
}

static inline uint32_t cairn_pair_next(const cairn_pairs *pairs, uint32_t index, uint32_t body)
{
    const cairn_pair *pair = &pairs->all.items[index];
    return pair->next[cairn_pair_side(pair, body)];
}

/* Adds a pair with these sides and flags to its bodies' lists. */
uint32_t cairn_pair_add(cairn_physics *physics, uint32_t a, uint32_t b, uint32_t flags);

/* Creates and activates the pair of two bodies that the broad phase found. */
void cairn_pair_create(cairn_physics *physics, uint32_t first, uint32_t second);

/* Ends its touch and frees its contacts. An active pair stays, dead, until the next step. */
void cairn_pair_destroy(cairn_physics *physics, uint32_t index);

/* CAIRN_NO_INDEX if there is none. */
uint32_t cairn_pair_find(const cairn_physics *physics, uint32_t first, uint32_t second);

/* Recomputes whether the pair is jointed or has a sensor, after either may have changed. */
void cairn_pair_reclassify(cairn_physics *physics, uint32_t index);

void cairn_pair_set_contacts(cairn_pairs *pairs, cairn_pair *pair, const cairn_contact *contacts,
                             uint32_t count);

/* These record an event. Only a sensor pair may begin without a contact. */
void cairn_pair_begin_touch(cairn_physics *physics, cairn_pair *pair);
void cairn_pair_end_touch(cairn_physics *physics, cairn_pair *pair);

void cairn_pairs_free(cairn_pairs *pairs);
