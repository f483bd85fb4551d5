/* Frames built by hand, as the client library would give them. */
#pragma once

#include "client/view/scene/scene.h"

enum {
    CAIRN_FIXTURE_MAX_BODIES = 512
};

/* A zeroed one is empty. It points into itself, so it must not be moved. */
typedef struct cairn_fixture {
    cairn_client_frame frame;
    cairn_client_body bodies[CAIRN_FIXTURE_MAX_BODIES];
    cairn_client_definition definitions[CAIRN_FIXTURE_MAX_BODIES];
    cairn_client_shape shapes[CAIRN_FIXTURE_MAX_BODIES];
} cairn_fixture;

cairn_client_shape cairn_fixture_box(double x, double y, double z);

/* A sphere, capsule or cylinder. */
cairn_client_shape cairn_fixture_round(cairn_client_shape_type type, double radius, double length);

/* A hull with its points at ±1 on each axis. */
cairn_client_shape cairn_fixture_octahedron(void);

/* Adds a dynamic body, and returns its index. Its id is one more. */
size_t cairn_fixture_add(cairn_fixture *fixture, const char *name, cairn_client_shape shape,
                         cairn_client_vector position);

size_t cairn_fixture_add_static(cairn_fixture *fixture, cairn_client_shape shape,
                                cairn_client_vector position);

/* A floor 400 m wide, with its top at y = 0. */
size_t cairn_fixture_add_ground(cairn_fixture *fixture);

/* A scene that shows the frame. Release with cairn_view_scene_free. */
cairn_view_scene cairn_fixture_scene(const cairn_fixture *fixture);

/* From the +z side, level, in a window of 800 by 600. */
cairn_viewpoint cairn_fixture_viewpoint(cairn_position target, float distance);
