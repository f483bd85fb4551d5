/* Copies of a feed's state at places in a recording that it has been through. A recording may hold
 * only one full state, and without these every seek back would decode from there. */
#pragma once

#include "client/lib/recording/tape.h"

typedef struct cairn_bookmark {
    cairn_tape_mark mark; /* just after the state */
    cairn_decoder *decoder;
    cairn_changes world; /* full */
    size_t size;
} cairn_bookmark;

/* A zeroed one is empty. */
typedef struct cairn_bookmarks {
    CAIRN_ARRAY(cairn_bookmark) list; /* by offset */
    size_t size;
    uint32_t thinnings; /* each halved their number and doubled their spacing */
} cairn_bookmarks;

/* Call it after each whole state. It makes a bookmark if none is near and there is memory. */
void cairn_bookmarks_note(cairn_bookmarks *bookmarks, const cairn_feed *feed, uint64_t offset);

/* The last before a moment, or NULL. */
const cairn_bookmark *cairn_bookmarks_find(const cairn_bookmarks *bookmarks, double at);

/* Gives a feed that was rewound to the bookmark's mark its state. False if memory ran out. */
bool cairn_bookmark_restore(const cairn_bookmark *bookmark, cairn_feed *feed);

void cairn_bookmarks_free(cairn_bookmarks *bookmarks);
