/* Bounds the work that grows with the square of the bodies, as when thousands are put in one spot.
 *
 * A body with few neighbours always gets its pairs, since those cost in proportion to the bodies.
 * The others get theirs here, in turn, while the world's crowding is within its limit. Crowding is
 * the sum of what each body's contacts count beyond an allowance (see tuning.h), so boxes that
 * overlap while their shapes do not add nothing to it. */
#pragma once

#include "server/physics/broadphase/broadphase.h"
#include "server/physics/physics.h"

/* Working memory. A zeroed one is empty. */
typedef struct cairn_crowding {
    cairn_index_array counts;     /* by slot: what its contacts count */
    CAIRN_ARRAY(bool) is_partner; /* by slot: of the body being paired; all false otherwise */
    cairn_index_array hits;
    cairn_sorted_list new_partners;
} cairn_crowding;

/* Creates the pairs that the last search left out, and defers those that the limit has no room for.
 * No pair is ever dropped for room, and pairs with static bodies have an equal limit to themselves.
 */
void cairn_crowding_pair(cairn_physics *physics, cairn_crowding *crowding);

void cairn_crowding_free(cairn_crowding *crowding);
