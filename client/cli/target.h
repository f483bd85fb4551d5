/* The server that a client program talks to, as its user names it. */
#pragma once

#include "common/options/options.h"
#include "common/os/token.h"

typedef struct cairn_target {
    cairn_url server;
    const char *ca_file;    /* NULL for the system's certificates */
    const char *token_file; /* NULL if not given */
    const char *player;     /* likewise */
    const char *world;      /* likewise */
} cairn_target;

#define CAIRN_TARGET_DEFAULTS ((cairn_target){.server = CAIRN_DEFAULT_URL})

/* --server (or CAIRN_SERVER), --ca-file, --token-file, --world and --player, for a cairn_target. */
extern const cairn_option CAIRN_TARGET_OPTIONS[];

/* The token in --token-file, or else in CAIRN_TOKEN, or else none, whose text is empty. */
bool cairn_target_token(const cairn_target *target, cairn_token *token, cairn_error *error);
