/* A server and two levels of relays, each with a cairn-load that stays for the whole run. */
#pragma once

#include "common/containers/array.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

enum {
    CAIRN_FLEET_SIZE = 3
};

typedef struct cairn_fleet_member {
    const char *name;
    cairn_test_process process;
    cairn_test_process load;      /* cairn-load, with the lasting clients */
    uint32_t idle_descriptors;    /* before any client came */
    CAIRN_ARRAY(double) resident; /* MiB, sampled as the run goes */
} cairn_fleet_member;

typedef struct cairn_fleet {
    cairn_scratch scratch;
    cairn_fleet_member members[CAIRN_FLEET_SIZE]; /* the server first; each feeds the next */
} cairn_fleet;

void cairn_fleet_start(cairn_fleet *fleet, uint32_t clients_each, double seconds);

/* Ends the run, with the member's log, if it has died. */
void cairn_fleet_require_running(cairn_fleet_member *member);

/* Notes each member's memory. */
void cairn_fleet_sample(cairn_fleet *fleet);

/* Waits for the load testers, prints a table, and stops and frees the fleet. True if all held. */
bool cairn_fleet_finish(cairn_fleet *fleet, bool check_memory);
