/* What is under the pointer. Rays meet the bodies at the moment that is shown, which a ray cast on
 * the server could not do, and they work in recordings too. */
#pragma once

#include "client/view/scene/scene.h"
#include "common/geometry/cast.h"

typedef struct cairn_pick {
    const cairn_view_object
        *object; /* NULL if the ray met nothing; valid until the scene's update */
    float distance;
    cairn_position point;
} cairn_pick;

/* Metres along the ray to the part, or infinity. A primitive that the ray starts in is missed. */
float cairn_view_scene_cast_at(const cairn_view_scene *scene, const cairn_view_part *part,
                               cairn_ray ray);

/* The nearest opaque body. `with_transparent` lets a transparent one count, if only ground is
 * behind it. */
cairn_pick cairn_view_scene_pick(const cairn_view_scene *scene, cairn_ray ray,
                                 bool with_transparent);
