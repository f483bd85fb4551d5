/* When a tier's next state is due. The rules are listed at cairn_tier_advance. */
#pragma once

#include "proto/stream/model/quantised_world.h"

/* Times are monotonic, in seconds. */
typedef struct cairn_send_schedule {
    double rate; /* Hz */
    uint64_t seen_tick;
    double seen_tick_at;
    uint64_t sent_tick; /* the newest that any client of the tier has */
    double sent_at;
    double hashed_at;
    double waiting_since; /* when unsent changes were first seen, or infinity */
    double sent_dropped_seconds;
    bool sent_paused;
    bool owes_state; /* clients should get another, though it may be empty */
} cairn_send_schedule;

cairn_send_schedule cairn_send_schedule_start(double rate, const cairn_quantised_world *world,
                                              double now);

/* The number of the interval that a tick lies in. Every tier of one rate, on any server or relay,
 * ends its intervals at the same ticks. */
uint64_t cairn_send_interval(double rate, const cairn_quantised_world *world, uint64_t tick);

/* Looks at the quantised world, and remembers what it saw. */
bool cairn_send_schedule_poll(cairn_send_schedule *schedule, const cairn_quantised_world *world,
                              bool bodies_changed, double now);

/* Records a state, and says whether it should carry the hash. */
bool cairn_send_schedule_send(cairn_send_schedule *schedule, const cairn_quantised_world *world,
                              bool has_bodies, double now);

/* Records a full state that only joiners get. */
void cairn_send_schedule_join(cairn_send_schedule *schedule, const cairn_quantised_world *world);
