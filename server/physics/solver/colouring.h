/* Colours a group's contacts, so that those of one colour share no body and can be solved at once.
 * The colours depend on neither the SIMD width nor the threads, and so nor does the result. */
#pragma once

#include "server/physics/solver/desk.h"

typedef struct cairn_coloured_link {
    cairn_link link;
    uint32_t bucket; /* of its colour and size */
} cairn_coloured_link;

/* Fills the desk's links, batch sizes and stages. */
void cairn_colour_contacts(cairn_desk *desk, uint32_t width);
