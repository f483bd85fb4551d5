/* Makes a viewer's states in the plain encoding or in packed format 1. Neither has chunks, so these
 * are written for it alone, from the bodies that its cells say have changed. */
#pragma once

#include "server/replication/focus/view_frame.h"

/* A zeroed one has sent nothing. */
typedef struct cairn_private_view {
    cairn_baseline baseline;
    cairn_id_array strays; /* held, though their cells are not watched */
} cairn_private_view;

/* Gives the state's content, which lasts until the tier's scratch is used again. */
cairn_state_content cairn_private_view_gather(cairn_private_view *view, cairn_view_frame *frame);

/* Leaves it as if it were new. */
void cairn_private_view_clear(cairn_private_view *view);
