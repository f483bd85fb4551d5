/* Who may view, and who may command. */
#pragma once

#include "common/os/token.h"
#include "proto/value/value.h"

typedef enum cairn_rights {
    CAIRN_RIGHTS_NONE,
    CAIRN_RIGHTS_VIEW,
    CAIRN_RIGHTS_COMMAND,
} cairn_rights;

/* A zeroed one lets everybody view, and nobody command. */
typedef struct cairn_access {
    cairn_token control;
    cairn_token view;
    bool trusts_all; /* every viewer may command, unless there is a control token */
} cairn_access;

/* Reads the tokens. Either path may be NULL. */
bool cairn_access_load(cairn_access *access, const char *control_path, const char *view_path,
                       cairn_error *error);

/* Whether a client with no token may command. */
bool cairn_access_is_open(const cairn_access *access);

/* The time taken does not depend on either token. */
cairn_rights cairn_access_grant(const cairn_access *access, cairn_text offered);
