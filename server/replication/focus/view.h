/* One viewer that gets only a part of the world: where it looks, what it may spend, and its states.
 */
#pragma once

#include "server/replication/focus/chunked_view.h"
#include "server/replication/focus/detail.h"
#include "server/replication/focus/private_view.h"
#include "server/replication/stream.h"

/* What a viewer follows: a body by id or by name, or neither. */
typedef struct cairn_view_target {
    cairn_id id;
    uint64_t name; /* a cairn_profile_key, or 0 */
    bool is_known; /* so `position` is where it is, or last was */
    cairn_position position;
} cairn_view_target;

typedef struct cairn_view {
    cairn_view_link *link;
    cairn_world_stream *stream;
    cairn_interest interest;
    cairn_allowance allowance;
    cairn_detail detail;
    cairn_chunked_view chunked;
    cairn_private_view own_states;
    cairn_motion_model *motion; /* in packed format 1 */

    double radius; /* infinite without a focus */
    cairn_view_target target;
    uint64_t owner, avatar_name; /* cairn_profile_keys; 0 unless it plays */

    bool needs_full, was_skipped, was_blocked;
    bool has_time; /* so its next state must follow `time` */
    cairn_world_time time;
    uint64_t seq;
    uint64_t owed_until; /* the tick up to which it gets states, though they be empty */
    double sent_at, hashed_at, dropped_seconds;
    double waiting_since; /* when the oldest state that its connection has not taken was made */
    double burst_at;
    double next_focus_at; /* a new focus waits until the bodies of the last one are paid for */
} cairn_view;

/* Takes one of the link's references over. Its states' seqs follow `last_seq`. */
cairn_view *cairn_view_create(cairn_view_link *link, cairn_world_stream *stream, uint64_t last_seq,
                              double now);
void cairn_view_destroy(cairn_view *view);

/* Leaves every cell. Its next state is a full one of that tier. `is_new_world` if any tick will do.
 */
void cairn_view_restart(cairn_view *view, cairn_cell_tier *tier, bool is_new_world);

/* The tier that it asked for, or a slower one if headers would take too much of its allowance. */
uint8_t cairn_view_pick_tier(cairn_view *view, const cairn_rate_ladder *ladder, double now);

/* Call it for each of its tier's frames. True if the viewer got a state. `content` is scratch. */
bool cairn_view_serve(cairn_view *view, cairn_buffer *content, double now);
