/* Which server a client tries next. It starts at the one that it was given, and follows `moved`.
 * When a server fails it goes round the others that it knows, since the given one may be gone. */
#pragma once

#include "common/os/address.h"
#include "proto/stream/message.h"

typedef struct cairn_itinerary {
    cairn_address given;
    cairn_address current;
    /* From the last welcome: the server that sent it, and the others that it named. */
    cairn_address known[1 + CAIRN_MAX_WELCOME_SERVERS];
    uint32_t known_count; /* 0 outside a cluster */
    uint32_t turn;        /* of `given` at 0, and then of each known one */
    uint32_t redirects;   /* in a row */
    uint32_t waits;       /* in a row, at a server that said `unavailable` */
} cairn_itinerary;

static inline cairn_itinerary cairn_itinerary_from(const cairn_address *given)
{
    return (cairn_itinerary){.given = *given, .current = *given};
}

void cairn_itinerary_take_welcome(cairn_itinerary *itinerary, const cairn_message *welcome);

/* Goes to the server that a `moved` error names. False if it names none. */
bool cairn_itinerary_take_redirect(cairn_itinerary *itinerary, const cairn_message *error);

/* After an attempt that ended in any other way. */
void cairn_itinerary_move_on(cairn_itinerary *itinerary, bool was_unavailable);

bool cairn_itinerary_is_at_given(const cairn_itinerary *itinerary);
