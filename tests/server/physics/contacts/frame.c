#include "tests/server/physics/contacts/frame.h"

test_frame frame_number(uint32_t number)
{
    const cairn_quat heading = fixture_turn((cairn_vec3){0, 1, 0}, 37);
    const cairn_quat askew = fixture_turn((cairn_vec3){0.48f, 0.6f, 0.64f}, 71);
    const test_frame frames[TEST_FRAME_COUNT] = {{{0, 0, 0}, CAIRN_QUAT_IDENTITY, 1},
                                                 {{9000, 30, -7000}, heading, 1},
                                                 {{-3, 500, 11}, askew, 1},
                                                 {{40, 0, 0}, heading, 0.25f},
                                                 {{0, -80, 600}, askew, 4}};
    return frames[number];
}

static cairn_vec3 to_world(const test_frame *frame, cairn_vec3 v)
{
    return vec3_scale(quat_rotate(frame->rotation, v), frame->scale);
}

static cairn_vec3 from_world(const test_frame *frame, cairn_vec3 v)
{
    return vec3_scale(quat_rotate(quat_inverse(frame->rotation), v), 1 / frame->scale);
}

physics_fixture frame_open(const test_frame *frame)
{
    physics_fixture fixture = fixture_open();
    fixture_set_gravity(&fixture, to_world(frame, (cairn_vec3){0, (float)-G, 0}));
    cairn_physics_select_events(fixture.physics, UINT32_MAX);
    return fixture;
}

cairn_body_handle frame_add_body(physics_fixture *fixture, const test_frame *frame,
                                 fixture_body spec)
{
    const bool is_turned = spec.rotation.w != 0 || !vec3_is_zero(quat_vector(spec.rotation));
    spec.rotation = is_turned ? quat_mul(frame->rotation, spec.rotation) : frame->rotation;
    spec.at = position_add(frame->origin, to_world(frame, position_to_vec3(spec.at)));
    spec.velocity = to_world(frame, spec.velocity);
    spec.spin = quat_rotate(frame->rotation, spec.spin);
    spec.shape.radius *= frame->scale;
    spec.shape.length *= frame->scale;
    spec.shape.size = vec3_scale(spec.shape.size, frame->scale);
    return fixture_add_body(fixture, spec);
}

cairn_vec3 frame_position(const physics_fixture *fixture, const test_frame *frame,
                          cairn_body_handle body)
{
    return from_world(frame, position_sub(fixture_position(fixture, body), frame->origin));
}

cairn_vec3 frame_velocity(const physics_fixture *fixture, const test_frame *frame,
                          cairn_body_handle body)
{
    return from_world(frame, fixture_state(fixture, body).velocity);
}
