/* Automatic framing: until the user moves the camera, it zooms out as the bodies spread. It never
 * zooms in again, so it comes to rest even in a world that does not. */
#pragma once

#include "client/view/scene/scene.h"

/* A zeroed one leaves the camera alone. */
typedef struct cairn_auto_frame {
    bool active;
    cairn_view_bounds seen;    /* the union of all bounds of interest so far */
    float largest;             /* m across: a body that falls for ever is not followed for ever */
    float check_in;            /* seconds */
    uint64_t checked_revision; /* the scene's revision at the last check */
} cairn_auto_frame;

cairn_auto_frame cairn_auto_frame_make(cairn_view_bounds subject);

void cairn_auto_frame_advance(cairn_auto_frame *auto_frame, const cairn_view_scene *scene,
                              cairn_camera *camera, cairn_point window, float seconds);
