#include "server/replication/view_link.h"

cairn_view_link *cairn_view_link_create(const cairn_view_request *request, const cairn_focus *focus)
{
    cairn_view_link *link = cairn_allocate(1, sizeof *link);
    link->request = *request;
    link->references = 2;
    link->tier = request->tier;
    pthread_mutex_init(&link->lock, NULL);
    cairn_view_link_put_focus(link, focus);
    return link;
}

void cairn_view_link_release(cairn_view_link *link)
{
    if (--link->references > 0) {
        return;
    }
    for (uint32_t i = 0; i < link->states.count; i++) {
        cairn_shared_state_release(link->states.items[i]);
    }
    cairn_array_free(&link->states);
    pthread_mutex_destroy(&link->lock);
    free(link);
}

void cairn_view_link_put_focus(cairn_view_link *link, const cairn_focus *focus)
{
    pthread_mutex_lock(&link->lock);
    link->focus = *focus;
    link->has_new_focus = true;
    pthread_mutex_unlock(&link->lock);
}

bool cairn_view_link_take_focus(cairn_view_link *link, cairn_focus *focus)
{
    if (!link->has_new_focus) {
        return false;
    }
    pthread_mutex_lock(&link->lock);
    *focus = link->focus;
    link->has_new_focus = false;
    pthread_mutex_unlock(&link->lock);
    return true;
}

void cairn_view_link_put_state(cairn_view_link *link, cairn_shared_state *state)
{
    pthread_mutex_lock(&link->lock);
    cairn_array_push(&link->states, state);
    link->has_states = true;
    pthread_mutex_unlock(&link->lock);
}

void cairn_view_link_take_states(cairn_view_link *link, cairn_state_history *history, double now)
{
    pthread_mutex_lock(&link->lock);
    for (uint32_t i = 0; i < link->states.count; i++) {
        cairn_state_history_push(history, link->states.items[i], now);
    }
    link->states.count = 0;
    link->has_states = false;
    pthread_mutex_unlock(&link->lock);
}
