#include "tests/server/physics/contacts/frame.h"

static void slide_everything(physics_fixture *fixture)
{
    const cairn_shape_def shapes[] = {fixture_box(1, 1, 1), fixture_sphere(0.5f),
                                      fixture_cylinder(0.5f, 1)};
    const uint32_t first = fixture->bodies.count;
    for (size_t i = 0; i < CAIRN_COUNT_OF(shapes); i++) {
        fixture_add(fixture, shapes[i], {0, 0.5, 1.3 * (double)i - 1.2}, .velocity = {5, 0, 0},
                    .slippery = true);
    }
    for (FIXTURE_STEPS(fixture, 4)) {
        for (uint32_t i = first; i < fixture->bodies.count; i++) {
            assert_near(fixture_position(fixture, fixture->bodies.items[i]).y, 0.5, 0.001);
        }
    }
    for (uint32_t i = first; i < fixture->bodies.count; i++) {
        assert_near(fixture_position(fixture, fixture->bodies.items[i]).x, 20, 0.01);
    }
}

Test(seams, nothing_bumps_between_flush_tiles)
{
    physics_fixture fixture = fixture_open();
    for (int i = 0; i < 12; i++) {
        fixture_add(&fixture, fixture_box(2, 1, 8), {2 * i, -0.5, 0}, .type = CAIRN_BODY_STATIC);
    }
    slide_everything(&fixture);
    fixture_close(&fixture);
}

Test(seams, nothing_trips_as_it_lands_by_one)
{
    for (int i = 0; i < 40; i++) {
        physics_fixture fixture = fixture_open();
        for (int tile = 0; tile < 6; tile++) {
            fixture_add(&fixture, fixture_box(2, 1, 8), {2 * tile, -0.5, 0},
                        .type = CAIRN_BODY_STATIC);
        }
        const cairn_body_handle landing = fixture_add(&fixture, .at = {i * 0.05, 1, -2},
                                                      .velocity = {10, -4, 0}, .slippery = true);
        const cairn_body_handle placed = fixture_add(&fixture, .at = {i * 0.05, 0.5, 2},
                                                     .velocity = {10, 0, 0}, .slippery = true);
        fixture_run(&fixture, 0.4);
        assert_near(fixture_state(&fixture, landing).velocity.x, 10, 0.05);
        assert_near(fixture_state(&fixture, placed).velocity.x, 10, 0.05);
        fixture_close(&fixture);
    }
}

#define RAMP_SLOPE 0.0875f /* 5° */

/* A wedge that rises along x from a foot at x = 0, from z = -2 to 2. */
static void add_ramp(physics_fixture *fixture)
{
    const float rise = 10 * RAMP_SLOPE;
    const cairn_vec3 wedge[] = {{0, 0, -2}, {0, 0, 2},      {10, 0, -2},
                                {10, 0, 2}, {10, rise, -2}, {10, rise, 2}};
    fixture_add(fixture, {CAIRN_SHAPE_HULL, .points = wedge, .point_count = CAIRN_COUNT_OF(wedge)},
                .type = CAIRN_BODY_STATIC);
}

Test(seams, a_body_that_passes_beside_a_ramp_does_not_meet_it)
{
    physics_fixture fixture = fixture_open_grounded();
    add_ramp(&fixture);
    const cairn_body_handle puck =
        fixture_add(&fixture, fixture_cylinder(0.25f, 0.3f), {-0.5, 0.15, 2.265},
                    .velocity = {0.5f, 0, 0}, .slippery = true);
    fixture_run(&fixture, 2);
    assert_near(fixture_state(&fixture, puck).velocity.x, 0.5, 1e-4);
    fixture_close(&fixture);
}

Test(seams, bodies_slide_onto_a_ramp_whose_foot_lies_in_the_floor)
{
    const cairn_shape_def shapes[] = {fixture_box(0.4f, 0.2f, 0.4f), fixture_sphere(0.1f),
                                      fixture_cylinder(0.2f, 0.2f)};
    for (int speed = 1; speed <= 16; speed += 3) {
        physics_fixture fixture = fixture_open_grounded();
        add_ramp(&fixture);
        for (int i = 0; i < 3; i++) {
            fixture_add(&fixture, shapes[i], {-0.5, 0.1, i - 1.0}, .velocity = {(float)speed, 0, 0},
                        .mass = 1, .slippery = true);
        }
        const double before = fixture_total(&fixture).energy;
        fixture_run(&fixture, 0.9 / speed);
        assert_near(fixture_total(&fixture).energy, before, 0.02 * 3 * speed * speed / 2);
        for (uint32_t i = 2; i < fixture.bodies.count; i++) {
            const cairn_position at = fixture_position(&fixture, fixture.bodies.items[i]);
            cr_assert_gt(at.x, 0.15);
            assert_near(at.y, 0.1 + at.x * RAMP_SLOPE, 0.01);
        }
        fixture_close(&fixture);
    }
}

Test(seams, nothing_bumps_on_the_inner_edges_of_a_mesh)
{
    enum {
        STRIPS = 25
    };
    cairn_vec3 points[2 * STRIPS + 2];
    cairn_triangle triangles[2 * STRIPS];
    for (uint32_t i = 0; i <= STRIPS; i++) {
        points[2 * i] = (cairn_vec3){(float)i - 2, 0, -3};
        points[2 * i + 1] = (cairn_vec3){(float)i - 2, 0, 3};
    }
    for (uint32_t v = 0; v < 2 * STRIPS; v += 2) {
        triangles[v] = (cairn_triangle){v, v + 1, v + 2};
        triangles[v + 1] = (cairn_triangle){v + 1, v + 3, v + 2};
    }
    physics_fixture fixture = fixture_open();
    fixture_add(&fixture,
                {CAIRN_SHAPE_MESH, .points = points, .point_count = 2 * STRIPS + 2,
                 .triangles = triangles, .triangle_count = 2 * STRIPS},
                .type = CAIRN_BODY_STATIC);
    slide_everything(&fixture);
    fixture_close(&fixture);
}

Test(seams, a_low_kerb_still_stops_a_slab)
{
    physics_fixture fixture = fixture_open_grounded();
    fixture_add(&fixture, fixture_box(2, 1, 8), {3, -0.49, 0}, .type = CAIRN_BODY_STATIC);
    const cairn_body_handle slab = fixture_add(&fixture, fixture_box(1, 0.1f, 1), {0, 0.05, 0},
                                               .velocity = {1, 0, 0}, .slippery = true);
    fixture_run(&fixture, 3);
    cr_assert_lt(fixture_position(&fixture, slab).x, 1.51);
    fixture_close(&fixture);
}

enum {
    ROAD_LENGTH = 64,
    MOST_STRIPS = 5
};

/* Each stretch is cut into its own number of strips, with its own vertices: T-junctions. */
static void add_road(physics_fixture *fixture, const test_frame *frame, float crack)
{
    cairn_vec3 points[4 * ROAD_LENGTH * MOST_STRIPS];
    cairn_triangle triangles[2 * ROAD_LENGTH * MOST_STRIPS];
    cairn_shape_def def = {CAIRN_SHAPE_MESH, .points = points, .triangles = triangles};
    for (uint32_t x = 0; x < ROAD_LENGTH; x++) {
        const uint32_t strips = 2 + x * x % (MOST_STRIPS - 1);
        for (uint32_t strip = 0; strip < strips; strip++) {
            const uint32_t first = def.point_count;
            for (uint32_t corner = 0; corner < 4; corner++) {
                const float across = 8 * (float)(strip + corner % 2) / (float)strips - 4;
                const float along = (float)x - (corner < 2 ? 2 : 1 + crack);
                points[def.point_count++] =
                    vec3_scale((cairn_vec3){along, 0, across}, frame->scale);
            }
            triangles[def.triangle_count++] = (cairn_triangle){first, first + 1, first + 2};
            triangles[def.triangle_count++] = (cairn_triangle){first + 1, first + 3, first + 2};
        }
    }
    frame_add(fixture, frame, def, .type = CAIRN_BODY_STATIC);
}

/* Flush tiles: by turns a box, a hull and a mesh, each a body of its own. */
static void add_tiles(physics_fixture *fixture, const test_frame *frame)
{
    cairn_vec3 corners[8];
    for (uint32_t i = 0; i < 8; i++) {
        const cairn_vec3 corner = {i & 1 ? 0.5f : -0.5f, i & 4 ? -0.1f : 0.1f, i & 2 ? 4 : -4};
        corners[i] = vec3_scale(corner, frame->scale);
    }
    const cairn_triangle top[] = {{0, 2, 1}, {1, 2, 3}};
    const cairn_shape_def tiles[] = {fixture_box(1, 0.2f, 8),
                                     {CAIRN_SHAPE_HULL, .points = corners, .point_count = 8},
                                     {CAIRN_SHAPE_MESH, .points = corners, .point_count = 4,
                                      .triangles = top, .triangle_count = 2}};
    for (int x = 0; x < ROAD_LENGTH; x++) {
        frame_add(fixture, frame, tiles[x % 3], {x - 1.5, -0.1, 0}, .type = CAIRN_BODY_STATIC);
    }
}

/* A wheel and a ball roll, and a crate and a lying capsule slide, for 40 m. */
static void check_stays_level(physics_fixture *fixture, const test_frame *frame, float speed)
{
    const cairn_quat lying = fixture_turn((cairn_vec3){1, 0, 0}, 90);
    const cairn_vec3 velocity = {speed, 0, 0};
    const cairn_vec3 spin = {0, 0, -speed / 0.3f};
    const cairn_body_handle bodies[] = {
        frame_add(fixture, frame, fixture_cylinder(0.3f, 0.2f), {0, 0.3, -2.5}, lying, velocity,
                  spin),
        frame_add(fixture, frame, fixture_sphere(0.3f), {0, 0.3, -1.33}, .velocity = velocity,
                  spin),
        frame_add(fixture, frame, fixture_box(0.9f, 0.6f, 0.7f), {0, 0.3, 0.1},
                  .velocity = velocity, .slippery = true),
        frame_add(fixture, frame, fixture_capsule(0.3f, 1), {0, 0.3, 2.2}, lying, velocity,
                  .slippery = true)};
    for (FIXTURE_STEPS(fixture, cairn_min(40 / speed, 3))) {
        for (size_t i = 0; i < CAIRN_COUNT_OF(bodies); i++) {
            assert_near(frame_position(fixture, frame, bodies[i]).y, 0.3, 0.002 / frame->scale);
            assert_near(frame_velocity(fixture, frame, bodies[i]).x, speed, 0.01 * speed);
        }
    }
}

Test(seams, t_junctions_and_cracks_make_no_bumps)
{
    for (uint32_t i = 0; i < 4 * TEST_FRAME_COUNT; i++) {
        const test_frame frame = frame_number(i % TEST_FRAME_COUNT);
        physics_fixture fixture = frame_open(&frame);
        add_road(&fixture, &frame, i % 2 == 0 ? 0 : 0.0003f / frame.scale);
        check_stays_level(&fixture, &frame, 1 + 2.7f * (float)i);
        fixture_close(&fixture);
    }
}

Test(seams, nor_do_tiles_of_different_shapes)
{
    for (uint32_t i = 0; i < 4 * TEST_FRAME_COUNT; i++) {
        const test_frame frame = frame_number(i % TEST_FRAME_COUNT);
        physics_fixture fixture = frame_open(&frame);
        add_tiles(&fixture, &frame);
        check_stays_level(&fixture, &frame, 1 + 2.7f * (float)i);
        fixture_close(&fixture);
    }
}

Test(seams, a_crate_skims_up_a_curved_ramp_of_separate_boxes)
{
    const double radius = 20;
    for (uint32_t i = 0; i < TEST_FRAME_COUNT; i++) {
        const test_frame frame = frame_number(i);
        physics_fixture fixture = frame_open(&frame);
        frame_add(&fixture, &frame, fixture_box(8, 0.2f, 4), {-4, -0.1, 0},
                  .type = CAIRN_BODY_STATIC);
        for (int k = 0; k < 40; k++) {
            const double angle = k * DEGREE;
            frame_add(&fixture, &frame, fixture_box((float)(radius * DEGREE * 1.02), 0.2f, 4),
                      {(radius + 0.1) * sin(angle), radius - (radius + 0.1) * cos(angle), 0},
                      fixture_turn((cairn_vec3){0, 0, 1}, k), .type = CAIRN_BODY_STATIC);
        }
        const cairn_body_handle crate =
            frame_add(&fixture, &frame, fixture_box(0.5f, 0.5f, 0.5f), {-2, 0.25, 0},
                      .velocity = {25, 0, 0}, .slippery = true);
        fixture_run(&fixture, 0.55);
        const cairn_vec3 at = frame_position(&fixture, &frame, crate);
        const double speed = vec3_length(frame_velocity(&fixture, &frame, crate));
        assert_near(hypot(at.x, radius - at.y), radius - 0.25, 0.02);
        assert_near(speed, sqrt(25 * 25 - 2 * G * (at.y - 0.25)), 0.75);
        fixture_close(&fixture);
    }
}

Test(seams, a_plate_slides_over_a_mesh_far_finer_than_itself)
{
    enum {
        SIDE = 40
    };
    cairn_vec3 points[(SIDE + 1) * (SIDE + 1)];
    cairn_triangle triangles[2 * SIDE * SIDE];
    for (uint32_t i = 0; i < CAIRN_COUNT_OF(points); i++) {
        const uint32_t row = i / (SIDE + 1);
        points[i] = (cairn_vec3){0.1f * (float)row - 1, 0, 0.1f * (float)(i % (SIDE + 1)) - 2};
    }
    for (uint32_t i = 0; i < SIDE * SIDE; i++) {
        const uint32_t v = i + i / SIDE;
        triangles[2 * i] = (cairn_triangle){v, v + 1, v + SIDE + 1};
        triangles[2 * i + 1] = (cairn_triangle){v + 1, v + SIDE + 2, v + SIDE + 1};
    }
    physics_fixture fixture = fixture_open();
    fixture_add(&fixture,
                {CAIRN_SHAPE_MESH, .points = points, .point_count = CAIRN_COUNT_OF(points),
                 .triangles = triangles, .triangle_count = CAIRN_COUNT_OF(triangles)},
                .type = CAIRN_BODY_STATIC);
    const cairn_body_handle plate =
        fixture_add(&fixture, fixture_box(1.5f, 0.1f, 1.5f), {0, 0.1, 0},
                    fixture_turn((cairn_vec3){0.6f, 0, 0.8f}, 2), {2, 0, 0}, .slippery = true);
    fixture_run(&fixture, 1);
    assert_near(fixture_state(&fixture, plate).velocity.x, 2, 0.01);
    assert_near(fixture_position(&fixture, plate).y, 0.05, 0.001);
    fixture_close(&fixture);
}
