/* What is under the pointer. Rays meet the triangles that are drawn, at the moment that is shown,
 * which a ray cast on the server could not do, and they work in recordings too. */
#pragma once

#include "client/view/scene/stage.h"

typedef struct cairn_view_ray {
    cairn_position origin;
    cairn_vec3 direction; /* unit */
} cairn_view_ray;

typedef struct cairn_pick {
    const cairn_actor *actor; /* NULL if the ray met nothing; valid until the stage's update */
    float distance;
    cairn_position point;
} cairn_pick;

/* Metres along the ray to the part, or infinity. */
float cairn_stage_cast_at(const cairn_stage *stage, const cairn_part *part, cairn_view_ray ray);

/* The nearest solid body. `with_glass` lets one of glass count, if only ground is behind it. */
cairn_pick cairn_stage_pick(const cairn_stage *stage, cairn_view_ray ray, bool with_glass);
