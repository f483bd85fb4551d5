/* The limits, caches and work budget under which a definition or a command is parsed. */
#pragma once

#include "proto/value/value.h"
#include "server/world/limits.h"

typedef struct cairn_work_budget {
    cairn_work spent;
    cairn_work limit;
} cairn_work_budget;

/* For what comes from the operator's own files. */
#define CAIRN_UNLIMITED_BUDGET ((cairn_work_budget){0, UINT64_MAX})

typedef struct cairn_parse_context {
    const cairn_world_limits *limits;
    struct cairn_shape_cache *shape_cache;
    struct cairn_assets *assets; /* the scene's, or NULL for what comes from a client */
    cairn_work_budget *budget;
    bool from_client;                /* else it was stored, by this release or an earlier one */
    cairn_text default_owner;        /* the player whose command it is; otherwise empty */
    struct cairn_shape_files *files; /* while a scene is read; otherwise NULL */
    bool is_continuation; /* a later slice of a `step`, whose `commands` have been applied */
} cairn_parse_context;

/* Call it before the work is done. A refusal blames `key`, and spends nothing. */
bool cairn_budget_spend(cairn_work_budget *budget, cairn_work work, const char *key,
                        cairn_error *error);

/* That `amount` of `what` is within the limit that `flag` sets. */
bool cairn_limit_check(const char *key, uint64_t amount, const char *what, uint64_t limit,
                       const char *flag, cairn_error *error);

/* The flag that a refusal by either of those names, "fixed" for another `limit`, or else NULL. */
const char *cairn_limit_behind(const cairn_error *error);
