/* Sums up what a viewer saw over some seconds of a trial. */
#pragma once

#include "tests/client/lib/model/trial.h"

/* Speeds are of shown time against wall time, in frames that are not cuts. */
typedef struct cairn_seen {
    double slowest, fastest;
    double least_delay, most_delay; /* behind the server's world */
    double error;                   /* metres */
    double largest_move;            /* of the first body in a frame that is not a cut, m */
    int held, cuts;
    bool went_back; /* within an epoch */
} cairn_seen;

cairn_seen cairn_watch(cairn_trial *trial, double seconds);
