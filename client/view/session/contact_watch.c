#include "client/view/session/contact_watch.h"

#include "client/view/scene/convert.h"

#define ROUND_SECONDS 0.15

/* An insertion sort into `watch->bodies`. Returns how many there are. */
static uint32_t choose_nearest(cairn_contact_watch *watch, const cairn_client_frame *frame,
                               cairn_position focus)
{
    float distances[CAIRN_MAX_WATCHED_BODIES];
    uint32_t count = 0;
    for (size_t i = 0; i < frame->body_count; i++) {
        const cairn_client_body *body = &frame->bodies[i];
        const float distance =
            vec3_length(position_sub(position_from_client(body->position), focus));
        const bool is_full = count == CAIRN_MAX_WATCHED_BODIES;
        if (body->definition->type != CAIRN_CLIENT_DYNAMIC ||
            (is_full && distance >= distances[count - 1])) {
            continue;
        }
        count += !is_full;
        uint32_t place = count - 1;
        for (; place > 0 && distances[place - 1] > distance; place--) {
            distances[place] = distances[place - 1];
            watch->bodies[place] = watch->bodies[place - 1];
        }
        distances[place] = distance;
        watch->bodies[place] = body->id;
    }
    return count;
}

static void end_round(cairn_contact_watch *watch)
{
    watch->contacts = watch->arriving;
    watch->rounds++;
}

void cairn_contact_watch_poll(cairn_contact_watch *watch, cairn_client *client,
                              const cairn_client_frame *frame, uint64_t selected,
                              cairn_position focus)
{
    if (watch->answered < watch->asked || frame->wall < watch->next_round || !frame->ready) {
        return;
    }
    watch->next_round = frame->wall + ROUND_SECONDS;
    watch->bodies[0] = selected;
    const uint32_t count = selected != 0 ? 1 : choose_nearest(watch, frame, focus);
    watch->asked = watch->answered = watch->arriving.count = 0;
    while (watch->asked < count &&
           cairn_client_contacts(client, watch->bodies[watch->asked],
                                 &watch->requests[watch->asked]) == CAIRN_CLIENT_OK) {
        watch->asked++;
    }
    if (watch->asked == 0) {
        end_round(watch);
    }
}

/* A contact between two watched bodies comes twice. */
static bool is_listed(const cairn_contact_watch *watch, uint64_t other)
{
    for (uint32_t i = 0; i < watch->answered; i++) {
        if (watch->bodies[i] == other) {
            return true;
        }
    }
    return false;
}

/* One client's replies keep the order of its requests. */
bool cairn_contact_watch_take(cairn_contact_watch *watch, const cairn_client_reply *reply)
{
    if (watch->answered == watch->asked || reply->request != watch->requests[watch->answered]) {
        return false;
    }
    const cairn_client_value list = cairn_client_value_get(reply->result, "contacts");
    const size_t count = cairn_client_value_count(list);
    cairn_contact_list *arriving = &watch->arriving;
    for (size_t i = 0; i < count && arriving->count < CAIRN_MAX_SHOWN_CONTACTS; i++) {
        const cairn_client_value item = cairn_client_value_at(list, i);
        if (!is_listed(watch,
                       cairn_client_value_unsigned(cairn_client_value_get(item, "body"), 0))) {
            arriving->items[arriving->count++] = (cairn_shown_contact){
                position_at(item, "point"), position_to_vec3(position_at(item, "normal")),
                cairn_client_value_number(cairn_client_value_get(item, "force"), 0)};
        }
    }
    if (++watch->answered == watch->asked) {
        end_round(watch);
    }
    return true;
}
