/* The sun, and the boxes within which it casts shadows. */
#pragma once

#include "client/view/scene/camera.h"

enum {
    CAIRN_CASCADE_COUNT = 2 /* a sharp one around what is looked at, and a wide one behind */
};

/* One cascade of the shadow map: an orthographic frustum along the sun's rays. */
typedef struct cairn_cascade {
    cairn_vec3 right, up, to_sun;
    cairn_vec3 centre; /* from the eye */
    float half_width;  /* m */
} cairn_cascade;

/* Its texels lie on a grid that is fixed in the world, so shadows do not crawl as the eye moves. */
cairn_cascade cairn_sun_cascade(const cairn_viewpoint *viewpoint, unsigned index, int texels);

/* False only if no part of the sphere, whose centre is an offset from the eye, is in the
 * frustum. */
bool cairn_cascade_holds(const cairn_cascade *cascade, cairn_vec3 centre, float radius);
