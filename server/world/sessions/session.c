#include "server/world/sessions/session.h"

#include "server/world/sessions/export.h"

cairn_session *cairn_sessions_find(const cairn_sessions *sessions, cairn_id client)
{
    const uint32_t index = cairn_index_map_get(&sessions->by_client, client);
    return index != CAIRN_NO_INDEX ? &sessions->list.items[index] : NULL;
}

cairn_session *cairn_sessions_open(cairn_sessions *sessions, cairn_id client)
{
    cairn_session *session = cairn_sessions_find(sessions, client);
    if (session) {
        return session;
    }
    cairn_index_map_put(&sessions->by_client, client, sessions->list.count);
    cairn_array_push(&sessions->list, (cairn_session){.client = client});
    return &sessions->list.items[sessions->list.count - 1];
}

void cairn_sessions_end_export(cairn_sessions *sessions, cairn_session *session)
{
    if (session->export) {
        cairn_export_free(session->export);
        session->export = NULL;
        sessions->exports--;
    }
}

void cairn_sessions_close(cairn_sessions *sessions, cairn_session *session)
{
    const uint32_t index = (uint32_t)(session - sessions->list.items);
    cairn_sessions_end_export(sessions, session);
    cairn_array_free(&session->transients);
    cairn_index_map_remove(&sessions->by_client, session->client);
    cairn_array_swap_remove(&sessions->list, index);
    if (index < sessions->list.count) {
        cairn_index_map_put(&sessions->by_client, sessions->list.items[index].client, index);
    }
}

void cairn_sessions_free(cairn_sessions *sessions)
{
    while (sessions->list.count > 0) {
        cairn_sessions_close(sessions, &sessions->list.items[sessions->list.count - 1]);
    }
    cairn_array_free(&sessions->list);
    cairn_index_map_free(&sessions->by_client);
}

void cairn_session_add_transient(cairn_session *session, const cairn_stage *stage, cairn_id body)
{
    /* Weeding only a full list, and leaving it half empty, takes constant time on average. */
    if (session->transients.count == session->transients.capacity) {
        uint32_t kept = 0;
        for (uint32_t i = 0; i < session->transients.count; i++) {
            if (cairn_stage_body_by_id(stage, session->transients.items[i])) {
                session->transients.items[kept++] = session->transients.items[i];
            }
        }
        session->transients.count = kept;
        cairn_array_reserve(&session->transients, 2 * (size_t)kept);
    }
    cairn_array_push(&session->transients, body);
}
