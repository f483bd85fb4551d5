/* The motion model that the encoder and decoder of a packed stream both keep. It changes by integer
 * arithmetic alone, from what the stream has carried, so the two never drift apart. */
#pragma once

#include "proto/stream/model/dirty_list.h"
#include "proto/stream/packed/predictor.h"
#include "proto/stream/packed/spin.h"
#include "proto/stream/packed/template_cache.h"

enum {
    CAIRN_MOTION_MAX_SPAN = 1 << 12, /* ticks between states that the predictor tells apart */
    CAIRN_LISTED_CONTEXTS = 8 * CAIRN_HISTORY_ACTIVITIES,
};

/* A body that has moved recently. */
typedef struct cairn_track {
    cairn_id id;
    uint8_t listed; /* a bit for each of the last 8 states, the newest lowest. 0 if it is new. */
    uint32_t body;  /* where a reader last found it in the replica: only a guess */
    cairn_track_history history;
    cairn_grid_spin spin; /* in format 2 */
} cairn_track;

typedef struct cairn_motion_model {
    CAIRN_ARRAY(cairn_track) tracks; /* in order of id */
    uint32_t span;                   /* the ticks that each step of a history stands for */
    uint64_t tick;                   /* of the last state with bodies; only the writer needs it */
    cairn_pose_predictor predictor;
    cairn_bit_model is_listed[CAIRN_LISTED_CONTEXTS];
    cairn_bit_model has_flags[2];
    cairn_bit_model changes_pole[2];
    cairn_template_cache templates; /* in format 2 */
    bool is_rounded;                /* for a key, since the last chunk; only the writer needs it */
} cairn_motion_model;

/* NULL if memory ran out. */
cairn_motion_model *cairn_motion_create(void);
cairn_motion_model *cairn_motion_clone(const cairn_motion_model *motion);

void cairn_motion_reset(cairn_motion_model *motion);

/* Accepts NULL. */
void cairn_motion_destroy(cairn_motion_model *motion);

/* Both take ids in rising order. Starting fails if one has a track, or memory runs out. Stopping
 * accepts a NULL model. */
void cairn_motion_stop_tracks(cairn_motion_model *motion, const cairn_id_array *ids);
bool cairn_motion_start_tracks(cairn_motion_model *motion, const cairn_id_array *ids);

/* One state's walk over the tracks, in order. */
typedef struct cairn_motion_pass {
    cairn_motion_model *motion;
    cairn_coder *coder;
    cairn_precision precision;
    bool is_chunked; /* it is of format 2 */
    bool last_was_listed;
    bool last_had_flags;
    bool drops_tracks;
    cairn_neighbour neighbour;
    cairn_spin_model spin_model;
} cairn_motion_pass;

typedef struct cairn_move {
    cairn_grid_pose pose;
    uint32_t flags;
    cairn_grid_spin spin;
} cairn_move;

/* Codes the span: the ticks since the last state. */
cairn_motion_pass cairn_motion_begin(cairn_motion_model *motion, cairn_coder *coder,
                                     cairn_precision precision, bool is_chunked, uint64_t span);

/* For every track. If it is listed, its move comes next. */
bool cairn_motion_code_listed(cairn_motion_pass *pass, cairn_track *track, bool is_listed);
void cairn_motion_code_move(cairn_motion_pass *pass, cairn_track *track,
                            const cairn_grid_pose *held, cairn_move *move);

/* Drops the tracks of bodies that have fallen asleep or kept still. */
void cairn_motion_end(const cairn_motion_pass *pass);

/* Codes every bit model of a motion model. */
typedef void cairn_odds_coder(cairn_motion_model *motion, cairn_coder *coder);

/* The one of format 1. */
void cairn_motion_code_exact_models(cairn_motion_model *motion, cairn_coder *coder);

/* Codes the whole model but its templates, for a full state. Writing changes nothing. Reading needs
 * it reset. */
void cairn_motion_code_all(cairn_motion_model *motion, cairn_coder *coder,
                           cairn_odds_coder *code_odds, uint32_t most_tracks);

/* What format 2 adds to that. */
void cairn_motion_code_spins(cairn_motion_model *motion, cairn_coder *coder);

/* About how many bytes it takes. Accepts NULL. */
size_t cairn_motion_size(const cairn_motion_model *motion);
