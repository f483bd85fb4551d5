/* Builds and reads a scene that is turned, moved and scaled. Gravity turns and scales with it, so
 * in the frame's own units every value stays the same. */
#pragma once

#include "tests/server/physics/fixture.h"

enum {
    TEST_FRAME_COUNT = 5
};

typedef struct test_frame {
    cairn_position origin;
    cairn_quat rotation;
    float scale;
} test_frame;

/* The first is the world's own. */
test_frame frame_number(uint32_t number);

/* It records every event. */
physics_fixture frame_open(const test_frame *frame);

/* The points of a hull or a mesh must be scaled already. */
cairn_body_handle frame_add_body(physics_fixture *fixture, const test_frame *frame,
                                 fixture_body spec);
#define frame_add(fixture, frame, ...) frame_add_body(fixture, frame, (fixture_body){__VA_ARGS__})

cairn_vec3 frame_position(const physics_fixture *fixture, const test_frame *frame,
                          cairn_body_handle body);
cairn_vec3 frame_velocity(const physics_fixture *fixture, const test_frame *frame,
                          cairn_body_handle body);
