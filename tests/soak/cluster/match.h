/* One world of the cluster's soak, and its clients: players with a focus who walk in circles, and a
 * referee who checks that every acknowledged command has lasted. All speak TLS, and all were given
 * one server of the three. */
#pragma once

#include "common/containers/array.h"

#include <cairn/client.h>

enum {
    CAIRN_SOAK_MARKS = 8 /* so that a command of unknown outcome hides the loss of no other */
};

typedef enum cairn_soak_mark {
    CAIRN_MARK_ABSENT,
    CAIRN_MARK_PRESENT,
    CAIRN_MARK_UNKNOWN,
} cairn_soak_mark;

typedef struct cairn_soak_client {
    cairn_client *client;
    uint64_t avatar, tick;
    double ticked_at; /* when `tick` last rose */
} cairn_soak_client;

typedef struct cairn_soak_match {
    char world[32];
    CAIRN_ARRAY(cairn_soak_client) clients; /* the referee first */
    cairn_soak_mark
        marks[CAIRN_SOAK_MARKS]; /* bodies that the referee spawns and removes in turn */
    uint64_t commands, acknowledged;
    bool awaits_reply;
    double longest_pause; /* seconds without a new tick, of any client; the caller may clear it */
} cairn_soak_match;

/* Creates the world, and joins it. */
void cairn_soak_match_start(cairn_soak_match *match, uint32_t number, uint32_t players,
                            const char *server, const char *ca_file);

/* Ends the run at any fault. True if every client has seen a new tick since `since`. */
bool cairn_soak_match_poll(cairn_soak_match *match, double since);

void cairn_soak_match_free(cairn_soak_match *match);
