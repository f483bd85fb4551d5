#include "proto/follower/itinerary.h"

#include <string.h>

enum {
    MAX_WAITS = 3 /* it may be loading the world, or may be unable to say where that is */
};

static bool read_address(const msgpack_object *value, cairn_address *address)
{
    cairn_text text;
    cairn_address_text copy = {0};
    if (!cairn_value_to_text(value, &text) || text.size >= sizeof copy.text) {
        return false;
    }
    memcpy(copy.text, text.data, text.size);
    cairn_error ignored;
    return cairn_address_parse(copy.text, address, &ignored);
}

void cairn_itinerary_take_welcome(cairn_itinerary *itinerary, const cairn_message *welcome)
{
    const msgpack_object *servers = cairn_value_find(&welcome->document.root, "servers");
    uint32_t count = 0;
    for (uint32_t i = 0; i < CAIRN_MAX_WELCOME_SERVERS; i++) {
        count += read_address(cairn_value_at(servers, i), &itinerary->known[count]);
    }
    if (servers) {
        itinerary->known[count++] = itinerary->current;
    }
    itinerary->known_count = count;
    itinerary->turn = itinerary->redirects = itinerary->waits = 0;
}

bool cairn_itinerary_take_redirect(cairn_itinerary *itinerary, const cairn_message *error)
{
    const msgpack_object *root = &error->document.root;
    const bool is_redirect = cairn_value_is_string(cairn_value_find(root, "code"), "moved") &&
                             read_address(cairn_value_find(root, "server"), &itinerary->current);
    if (is_redirect) {
        itinerary->redirects++;
        itinerary->waits = 0;
    }
    return is_redirect;
}

void cairn_itinerary_move_on(cairn_itinerary *itinerary, bool was_unavailable)
{
    itinerary->redirects = 0;
    if (was_unavailable && ++itinerary->waits < MAX_WAITS) {
        return;
    }
    itinerary->waits = 0;
    const cairn_address failed = itinerary->current;
    const uint32_t count = 1 + itinerary->known_count;
    for (uint32_t i = 0; i < count && cairn_address_equals(&itinerary->current, &failed); i++) {
        const uint32_t turn = itinerary->turn++ % count;
        itinerary->current = turn == 0 ? itinerary->given : itinerary->known[turn - 1];
    }
}

bool cairn_itinerary_is_at_given(const cairn_itinerary *itinerary)
{
    return cairn_address_equals(&itinerary->current, &itinerary->given);
}
