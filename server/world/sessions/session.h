/* What a world remembers of a client. Most clients only watch, and have no session. */
#pragma once

#include "server/world/stage/stage.h"

/* The client in whose name the script acts. */
#define CAIRN_SCRIPT_CLIENT UINT64_MAX

typedef struct cairn_session {
    cairn_id client;
    CAIRN_ARRAY(cairn_id) transients; /* some may be gone */
    uint64_t steps_left;              /* of an unfinished `step` */
    struct cairn_export *export;      /* owned, while an `export` is unfinished */
} cairn_session;

/* A zeroed one is empty. A pointer to a session is good until the next is opened or closed. */
typedef struct cairn_sessions {
    CAIRN_ARRAY(cairn_session) list;
    cairn_index_map by_client;
    uint32_t exports; /* under way */
} cairn_sessions;

/* NULL if the client has none. */
cairn_session *cairn_sessions_find(const cairn_sessions *sessions, cairn_id client);

/* Finds or makes it. */
cairn_session *cairn_sessions_open(cairn_sessions *sessions, cairn_id client);

void cairn_sessions_close(cairn_sessions *sessions, cairn_session *session);

/* Does nothing if it has none. */
void cairn_sessions_end_export(cairn_sessions *sessions, cairn_session *session);

void cairn_sessions_free(cairn_sessions *sessions);

void cairn_session_add_transient(cairn_session *session, const cairn_stage *stage, cairn_id body);
