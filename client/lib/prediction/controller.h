/* A player's side of play, with no I/O and no clock: it numbers and paces the inputs, and may
 * predict the body that they move. Its driver owns the connection:
 *
 *     at each welcome:               cairn_controller_begin
 *     for each other message:        cairn_controller_take
 *     at least once a tick:          cairn_controller_update, and send what that appends
 *     after each frame is sampled:   cairn_controller_draw
 *     when the connection ends:      cairn_controller_end */
#pragma once

#include "client/lib/playout/playout.h"
#include "client/lib/prediction/pacer.h"
#include "client/lib/prediction/smoother.h"

typedef struct cairn_play_figures {
    uint64_t inputs;       /* sent */
    uint64_t acknowledged; /* reports that showed a new input applied */
    double latency;        /* seconds from sending the last such input until its report came */
    double mean_latency;
    uint64_t late_ticks; /* in which the server is known to have repeated an input */

    uint64_t replays;     /* reports from which the prediction went on without a cut */
    uint64_t corrections; /* those that moved it by more than CAIRN_NOTICEABLE_CORRECTION */
    double correction;    /* metres, of the last replay */
    double largest_correction;
} cairn_play_figures;

#define CAIRN_NOTICEABLE_CORRECTION 1e-3

/* A zeroed one sends inputs once it has been given one, and predicts nothing. */
typedef struct cairn_controller {
    cairn_playout *playout; /* borrowed; NULL unless it predicts */
    bool has_input;
    cairn_input held;

    cairn_input_history history; /* it has no ring while the connection takes no inputs */
    cairn_pacer pacer;
    bool has_own;
    cairn_own own; /* the newest */

    cairn_predictor predictor;
    cairn_smoother smoother;
    cairn_id drawn; /* the body that was predicted in the last frame, or CAIRN_NO_ID */
    cairn_play_figures figures;
} cairn_controller;

/* Makes it predict against this playout's bodies, and so send inputs from the start. */
void cairn_controller_predict(cairn_controller *controller, cairn_playout *playout);

/* Does nothing unless the welcome lets the client play. False if memory ran out. */
bool cairn_controller_begin(cairn_controller *controller, const cairn_welcome *welcome,
                            const cairn_message *message);

/* The input holds until the next. A jump is sent once, whatever input follows before that. */
void cairn_controller_hold(cairn_controller *controller, cairn_input input);

typedef enum cairn_controller_status {
    CAIRN_CONTROLLER_PASSED, /* the message is not for it */
    CAIRN_CONTROLLER_TAKEN,
    CAIRN_CONTROLLER_BAD_MESSAGE,
} cairn_controller_status;

/* Takes each `own`, and the replies to its own commands. */
cairn_controller_status cairn_controller_take(cairn_controller *controller,
                                              const cairn_message *message, double now,
                                              cairn_error *error);

/* Appends the messages that are due, and brings the prediction up to date. `time_scale` is the
 * world's speed. False if memory ran out. */
bool cairn_controller_update(cairn_controller *controller, double now, double time_scale,
                             cairn_buffer *out);

/* Seconds until the next input is due; infinite if none will be. */
double cairn_controller_wait(const cairn_controller *controller, double now);

/* Puts the predicted body in its place in the frame that the playout has just made. */
void cairn_controller_draw(cairn_controller *controller);

/* Frees all that it holds. It keeps the held input and its figures for the next connection. */
void cairn_controller_end(cairn_controller *controller);
