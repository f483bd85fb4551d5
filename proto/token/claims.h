/* What a signed token says of its holder (docs/server.md). */
#pragma once

#include "proto/stream/message.h"
#include "proto/token/jwt.h"

/* Begins the name of each player who has no token, on a server that has a key. */
#define CAIRN_GUEST_PREFIX "guest."

enum {
    CAIRN_MAX_OPS_SIZE = 511,  /* bytes: every op that there is, twice over */
    CAIRN_MAX_WORLD_SIZE = 255 /* bytes of a world's name */
};

/* A zeroed one is a viewer's, with no restriction. */
typedef struct cairn_claims {
    cairn_role role;
    char player[CAIRN_MAX_PLAYER_SIZE + 1]; /* empty unless the role is play */
    char ops[CAIRN_MAX_OPS_SIZE + 1];       /* granted to a player: words with spaces between */
    char world[CAIRN_MAX_WORLD_SIZE + 1];   /* the only one that it may join; empty for any */
    bool has_layers;
    uint32_t layers;
    double radius; /* metres that a player sees; 0 for no bound */
} cairn_claims;

/* `now` is Unix time. Fails with `forbidden`, and names the claim at fault. */
bool cairn_claims_verify(cairn_text token, const cairn_token *key, double now, cairn_claims *claims,
                         cairn_error *error);

typedef struct cairn_token_request {
    cairn_role role;
    const char *player; /* may be NULL */
    const char *ops;    /* words with commas between; may be NULL */
    double expires;     /* Unix time */
    uint32_t layers;    /* 0 to leave the claim out, like the next */
    double radius;
    const char *world; /* may be NULL */
} cairn_token_request;

/* Appends a token as text. Fails for claims that cairn_claims_verify would refuse. */
bool cairn_claims_sign(cairn_buffer *out, const cairn_token *key,
                       const cairn_token_request *request, cairn_error *error);
