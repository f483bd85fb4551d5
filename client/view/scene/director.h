/* Works the camera until the user does: it backs away as the action spreads. It never closes in
 * again, so it comes to rest even in a world that does not. */
#pragma once

#include "client/view/scene/stage.h"

/* A zeroed one leaves the camera alone. */
typedef struct cairn_director {
    bool active;
    cairn_bounds seen; /* all that has been worth looking at */
    float largest;     /* m across: a body that falls for ever is not followed for ever */
    float review_in;   /* seconds */
    uint64_t reviewed; /* the stage's revision */
} cairn_director;

cairn_director cairn_director_make(cairn_bounds subject);

void cairn_director_advance(cairn_director *director, const cairn_stage *stage,
                            cairn_camera *camera, cairn_point window, float seconds);
