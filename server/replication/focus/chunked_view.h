/* Makes a viewer's states in format 2, by copying the chunks of its cells. Only a player's own
 * bodies that lie outside those cells are encoded for it alone, in slot 0. */
#pragma once

#include "server/replication/focus/view_frame.h"

/* A zeroed one has sent nothing. */
typedef struct cairn_chunked_view {
    cairn_chunk_stream strays;
    cairn_id_array gone;      /* since the last state that it got */
    cairn_index_array shapes; /* the numbers of those that the client has */
    cairn_index_map index_of_shape;
    uint64_t shapes_dropped; /* the profiles' count, when it last looked */
} cairn_chunked_view;

/* Call it in every frame, skipped or not, before the interest changes. */
void cairn_chunked_view_observe(cairn_chunked_view *view, const cairn_interest *interest);

/* Appends the state's content. */
void cairn_chunked_view_gather(cairn_chunked_view *view, cairn_view_frame *frame,
                               cairn_buffer *content);

/* Leaves it as if it were new. */
void cairn_chunked_view_clear(cairn_chunked_view *view);
