/* Who may view, who may play, and who may command. */
#pragma once

#include "proto/token/claims.h"

/* A zeroed one lets everybody view, and nobody play or command. */
typedef struct cairn_access {
    cairn_token control;
    cairn_token view;
    cairn_token key;    /* that signs tokens */
    bool admits_guests; /* who view and play without a token */
    bool trusts_all;    /* every viewer may command, unless there is a control token or a key */
} cairn_access;

/* Any may be NULL. */
typedef struct cairn_access_files {
    const char *control, *view, *key;
} cairn_access_files;

/* Reads the tokens and the key. On failure `access` is as it was. */
bool cairn_access_load(cairn_access *access, cairn_access_files files, cairn_error *error);

/* The same, but keeps what came through a pipe. */
bool cairn_access_reload(cairn_access *access, cairn_access_files files, cairn_error *error);

/* Whether a client with no token may command. */
bool cairn_access_is_open(const cairn_access *access);

/* What the client of this hello may do, or why it is refused. `now` is Unix time. The time taken
 * does not depend on the server's secrets. */
bool cairn_access_grant(const cairn_access *access, const cairn_hello *hello, double now,
                        cairn_claims *claims, cairn_error *error);

/* Whether the client, once granted those claims, may join the world that its hello asks for. */
bool cairn_access_check_world(const cairn_access *access, const cairn_hello *hello,
                              const cairn_claims *claims, const char *default_world,
                              cairn_error *error);

/* What the holder of these claims may see. */
cairn_sight cairn_access_sight(const cairn_claims *claims);
