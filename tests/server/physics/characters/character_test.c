#include "tests/server/physics/fixture.h"

#define STANDING 0.9

static const double RATES[] = {60, 20, 144};

/* The body of the loop gets a world with a ground, at each tick rate. */
#define EACH_RATE(fixture)                                                                         \
    for (size_t rate = 0; rate < CAIRN_COUNT_OF(RATES); rate++)                                    \
        for (physics_fixture fixture = open_at(RATES[rate]); (fixture).physics;                    \
             fixture_close(&(fixture)), (fixture).physics = NULL)

static physics_fixture open_at(double rate)
{
    physics_fixture fixture = fixture_open_grounded();
    fixture.dt = 1 / rate;
    return fixture;
}

static cairn_body_handle add_with(physics_fixture *fixture, cairn_position at,
                                  cairn_character_settings settings)
{
    const cairn_body_handle body =
        fixture_add(fixture, fixture_capsule(0.3f, 1.2f), at, .mass = 80);
    cairn_body_properties properties = cairn_body_get_properties(fixture->physics, body);
    properties.is_character = true;
    properties.character = settings;
    cairn_error error;
    cr_assert(cairn_body_set_properties(fixture->physics, body, &properties, &error));
    return body;
}

static cairn_body_handle add_character(physics_fixture *fixture, double x, double y, double z)
{
    return add_with(fixture, (cairn_position){x, y, z}, CAIRN_DEFAULT_CHARACTER);
}

static void give(physics_fixture *fixture, cairn_body_handle body, cairn_character_input input)
{
    cairn_error error;
    cr_assert(cairn_character_set_input(fixture->physics, body, input, &error));
}

static void walk(physics_fixture *fixture, cairn_body_handle body, float x, float z)
{
    give(fixture, body, (cairn_character_input){{x, 0, z}});
}

static uint64_t ground_of(const physics_fixture *fixture, cairn_body_handle body)
{
    return cairn_character_get_state(fixture->physics, body).ground;
}

static cairn_transform place_on(const physics_fixture *fixture, cairn_body_handle rider,
                                cairn_body_handle platform)
{
    return pose_relative_to(fixture_state(fixture, rider).pose,
                            fixture_state(fixture, platform).pose);
}

Test(character, it_sleeps_at_rest_and_wakes_to_walk_or_when_its_ground_goes)
{
    EACH_RATE(fixture)
    {
        const cairn_body_handle shelf =
            fixture_add(&fixture, fixture_box(20, 1, 20), {0, 2, 0}, .type = CAIRN_BODY_STATIC);
        const cairn_body_handle hero = add_character(&fixture, 0, 4, 0);
        cr_assert_lt(fixture_run_to_sleep(&fixture, 5), 1.1);
        walk(&fixture, hero, 0, 0);
        cr_assert_eq(fixture_awake(&fixture), 0);
        walk(&fixture, hero, 0.002f, 0);
        fixture_run(&fixture, 2);
        assert_near(fixture_position(&fixture, hero).x, 0.02, 1e-3);
        walk(&fixture, hero, 0, 0);
        cr_assert_lt(fixture_run_to_sleep(&fixture, 5), 0.7);
        cairn_body_destroy(fixture.physics, shelf);
        cr_assert_eq(ground_of(&fixture, hero), 0);
        fixture_run(&fixture, 1);
        assert_near(fixture_position(&fixture, hero).y, STANDING, 1e-4);
    }
}

Test(character, it_rides_and_turns_with_a_platform_that_starts_and_stops)
{
    EACH_RATE(fixture)
    {
        const cairn_body_handle deck = fixture_add(&fixture, fixture_box(9, 0.2f, 9), {0, 50, 0},
                                                   .type = CAIRN_BODY_KINEMATIC);
        const cairn_body_handle hero = add_character(&fixture, 3, 51, 0);
        fixture_run(&fixture, 1);
        const cairn_vec3 velocities[] = {{8, 4, 0}, {0, -6, -3}, {0, 0, 0}, {20, 0, 0}};
        for (size_t i = 0; i < CAIRN_COUNT_OF(velocities); i++) {
            cairn_error error;
            cr_assert(cairn_body_set_velocity(fixture.physics, deck, velocities[i],
                                              (cairn_vec3){0, (float)i, 0}, &error));
            for (FIXTURE_STEPS(&fixture, 2)) {
                const cairn_transform place = place_on(&fixture, hero, deck);
                assert_near(vec3_length(vec3_sub(place.position, (cairn_vec3){3, 1, 0})), 0, 1e-3);
                assert_near(place.rotation.y, 0, 1e-3);
            }
        }
    }
}

Test(character, it_jumps_in_a_fast_rising_cabin_as_it_would_at_rest)
{
    EACH_RATE(fixture)
    {
        const cairn_vec3 velocity = {30, 3, 0};
        const cairn_body_handle deck =
            fixture_add(&fixture, fixture_box(4, 0.2f, 4), {0, 5, 0}, .velocity = velocity,
                        .type = CAIRN_BODY_KINEMATIC);
        fixture_add(&fixture, fixture_box(0.1f, 6, 4), {-0.36, 8, 0}, .velocity = velocity,
                    .type = CAIRN_BODY_KINEMATIC);
        const cairn_body_handle hero = add_character(&fixture, 0, 6, 0);
        fixture_set_velocity(&fixture, hero, velocity);
        fixture_run(&fixture, 0.5);
        give(&fixture, hero, (cairn_character_input){.jump = true});
        float highest = 0;
        for (FIXTURE_STEPS(&fixture, 1.5)) {
            highest = cairn_max(highest, place_on(&fixture, hero, deck).position.y);
            assert_near(place_on(&fixture, hero, deck).position.x, 0, 1e-3);
        }
        assert_near(highest, 1 + 25 / 2.0 / G, 0.005);
        cr_assert_eq(ground_of(&fixture, hero), 2);
    }
}

Test(character, a_moving_wall_sweeps_it_along_but_not_through_a_fixed_one)
{
    EACH_RATE(fixture)
    {
        fixture_add(&fixture, fixture_box(0.05f, 3, 9), {-2, 1.5, 0}, .velocity = {4, 0, 0},
                    .type = CAIRN_BODY_KINEMATIC);
        fixture_add(&fixture, fixture_box(0.05f, 3, 9), {8, 1.5, 0}, .type = CAIRN_BODY_STATIC);
        const cairn_body_handle hero = add_character(&fixture, 0, STANDING, 0);
        fixture_run(&fixture, 2);
        assert_near(fixture_position(&fixture, hero).x, 6.325, 0.003);
        for (FIXTURE_STEPS(&fixture, 2)) {
            cr_assert_lt(fixture_position(&fixture, hero).x, 7.68);
            cr_assert_gt(fixture_position(&fixture, hero).y, STANDING - 0.003);
        }
    }
}

static double push_crate(double rate, float mass, float push_force)
{
    physics_fixture fixture = open_at(rate);
    const cairn_body_handle crate = fixture_add(&fixture, .at = {2, 0.5, 0}, .mass = mass);
    cairn_character_settings settings = CAIRN_DEFAULT_CHARACTER;
    settings.push_force = push_force;
    const cairn_body_handle hero = add_with(&fixture, (cairn_position){0, STANDING, 0}, settings);
    walk(&fixture, hero, 0.6f, 0);
    for (FIXTURE_STEPS(&fixture, 3)) {
        assert_near(fixture_position(&fixture, crate).y, 0.5, 0.01);
        cr_assert_gt(place_on(&fixture, crate, hero).position.x, 0.795);
    }
    const double moved = fixture_position(&fixture, crate).x - 2;
    fixture_close(&fixture);
    return moved;
}

Test(character, it_pushes_with_no_more_than_its_push_force)
{
    for (size_t i = 0; i < CAIRN_COUNT_OF(RATES); i++) {
        assert_near(push_crate(RATES[i], 2, 1000), 7.4, 0.4);
        assert_near(push_crate(RATES[i], 20, 1000), 7.4, 0.5);
        /* Friction holds 150 kg with 883 N, and 180 kg with 1,059. */
        assert_near(push_crate(RATES[i], 150, 1000), 0.5 * (117.0 / 150) * 2.55 * 2.55, 0.3);
        assert_near(push_crate(RATES[i], 180, 1000), 0, 0.002);
        assert_near(push_crate(RATES[i], 2, 0), 0, 0.002);
    }
}

Test(character, it_pushes_a_heavy_crate_through_a_light_one)
{
    EACH_RATE(fixture)
    {
        fixture_add(&fixture, .at = {1, 0.5, 0}, .mass = 1);
        const cairn_body_handle crate = fixture_add(&fixture, .at = {2, 0.5, 0}, .mass = 60);
        walk(&fixture, add_character(&fixture, 0, STANDING, 0), 0.4f, 0);
        fixture_run(&fixture, 2);
        assert_near(fixture_position(&fixture, crate).x, 5, 0.7);
    }
}

Test(character, characters_part_from_one_spot_and_carry_one_on_their_head)
{
    EACH_RATE(fixture)
    {
        cairn_body_handle crowd[4];
        for (int i = 0; i < 4; i++) {
            crowd[i] = add_character(&fixture, 0, STANDING, 0);
        }
        const cairn_body_handle porter = add_character(&fixture, 9, STANDING, 0);
        const cairn_body_handle rider = add_character(&fixture, 9.05, 3, 0);
        fixture_run(&fixture, 1);
        for (int i = 0; i < 4; i++) {
            for (int k = 0; k < i; k++) {
                cr_assert_gt(vec3_length(place_on(&fixture, crowd[i], crowd[k]).position), 0.59);
            }
        }
        walk(&fixture, porter, 0.3f, 0);
        fixture_run(&fixture, 2);
        assert_near(fixture_position(&fixture, porter).x, 12, 0.05);
        assert_near(fixture_position(&fixture, rider).x, 12.05, 0.1);
    }
}

Test(character, it_can_jump_in_its_first_step)
{
    EACH_RATE(fixture)
    {
        const cairn_body_handle hero = add_character(&fixture, 0, STANDING, 0);
        give(&fixture, hero, (cairn_character_input){.jump = true});
        fixture_run(&fixture, 0.5);
        assert_near(fixture_position(&fixture, hero).y, STANDING + 1.27, 0.02);
    }
}

Test(character, it_kicks_a_ball_without_breaking_stride)
{
    EACH_RATE(fixture)
    {
        cairn_physics_select_events(fixture.physics, 1U << CAIRN_EVENT_CONTACT_BEGIN);
        const cairn_body_handle ball = fixture_add(&fixture, fixture_sphere(0.11f), {3, 0.11, 0},
                                                   .mass = 0.43f, .restitution = 0.7f);
        const cairn_body_handle hero = add_character(&fixture, 0, STANDING, 0);
        fixture_run(&fixture, 1);
        cairn_physics_clear_changes(fixture.physics);
        walk(&fixture, hero, 1, 0);
        for (FIXTURE_STEPS(&fixture, 1)) {
            assert_near(fixture_position(&fixture, hero).y, STANDING, 1e-3);
        }
        cr_assert_gt(fixture_position(&fixture, hero).x, 4.7);
        cr_assert_gt(fixture_state(&fixture, ball).velocity.x, 5.5);
        cr_assert_gt(fixture_count_events(&fixture, CAIRN_EVENT_CONTACT_BEGIN), 0);
    }
}

Test(character, it_weighs_on_what_it_stands_on_and_does_not_drag_it)
{
    EACH_RATE(fixture)
    {
        fixture_forbid_sleep(&fixture);
        const cairn_body_handle pan =
            fixture_add(&fixture, fixture_box(12, 0.2f, 4), {0, 2, 0}, .mass = 10);
        const cairn_joint_handle scale = fixture_join(
            &fixture, fixture_joint_def(&fixture, CAIRN_JOINT_FIXED, pan, (cairn_body_handle){0},
                                        (cairn_position){0, 2, 0}, (cairn_vec3){1, 0, 0}));
        const cairn_body_handle hero = add_character(&fixture, 0, 3.2, 0);
        for (int pace = 0; pace < 2; pace++) {
            walk(&fixture, hero, 0.4f * (float)pace, 0);
            fixture_run(&fixture, 1.5);
            const cairn_vec3 force = cairn_joint_get_state(fixture.physics, scale).force;
            assert_near(force.y, 90 * G, 20);
            assert_near(force.x, 0, 20);
        }
    }
}

Test(character, it_tips_a_seesaw_and_sleeps_on_a_light_crate)
{
    EACH_RATE(fixture)
    {
        const cairn_body_handle plank =
            fixture_add(&fixture, fixture_box(6, 0.1f, 1), {0, 0.6, 0}, .mass = 20);
        fixture_join(&fixture,
                     fixture_joint_def(&fixture, CAIRN_JOINT_HINGE, plank, (cairn_body_handle){0},
                                       (cairn_position){0, 0.6, 0}, (cairn_vec3){0, 0, 1}));
        const cairn_body_handle rider = add_character(&fixture, 2, 1.6, 0);
        const cairn_body_handle crate = fixture_add(&fixture, .at = {0, 0.5, 5}, .mass = 1);
        const cairn_body_handle hero = add_character(&fixture, 0.2, 3, 5);
        cr_assert_lt(fixture_run_to_sleep(&fixture, 10), 4);
        assert_near(fixture_state(&fixture, plank).pose.rotation.z, -0.092, 0.005);
        assert_near(fixture_position(&fixture, rider).x, 2, 0.15);
        cr_assert_eq(ground_of(&fixture, rider), 2);
        assert_near(fixture_position(&fixture, crate).x, 0, 0.01);
        assert_near(fixture_position(&fixture, hero).y, 1 + STANDING, 0.005);
    }
}

Test(character, an_impulse_throws_it_and_a_force_must_overcome_its_feet)
{
    EACH_RATE(fixture)
    {
        const cairn_body_handle hero = add_character(&fixture, 0, STANDING, 0);
        fixture_run(&fixture, 1);
        cairn_error error;
        for (FIXTURE_STEPS(&fixture, 0.5)) {
            cr_assert(cairn_body_add_force(fixture.physics, hero, (cairn_vec3){3000, 700, 0},
                                           (cairn_vec3){0, 9, 9}, &error));
        }
        fixture_run(&fixture, 0.25);
        assert_near(fixture_position(&fixture, hero).x, 0, 1e-4);
        cr_assert(cairn_body_apply_impulse(fixture.physics, hero,
                                           (cairn_vec3){480, 80 * (float)G / 2, 0},
                                           &(cairn_position){0, 5, 0}, &error));
        fixture_run(&fixture, 2);
        assert_near(fixture_position(&fixture, hero).x, 6 + 36.0 / 100, 0.15);
        assert_near(fixture_state(&fixture, hero).pose.rotation.w, 1, 0);
    }
}

Test(character, a_heavy_body_knocks_it_back_and_a_light_one_bounces_off)
{
    for (int heavy = 0; heavy < 2; heavy++) {
        EACH_RATE(fixture)
        {
            const cairn_body_handle hero = add_character(&fixture, 0, STANDING, 0);
            fixture_run(&fixture, 1);
            const cairn_body_handle ball =
                fixture_add(&fixture, fixture_sphere(0.4f), {-1.5, 1, 0}, .velocity = {12, 0, 0},
                            .mass = heavy ? 500 : 0.5f, .restitution = 0.5f);
            fixture_run(&fixture, 0.25);
            const double x = fixture_position(&fixture, hero).x;
            cr_assert(heavy ? x > 1.5 : x < 0.01, "it is at %g", x);
            const float speed = fixture_state(&fixture, ball).velocity.x;
            cr_assert(heavy ? speed > 5 && speed < 10.5 : speed < -4, "the ball has %g m/s", speed);
        }
    }
}

Test(character, it_keeps_the_momentum_of_a_blow_in_empty_space)
{
    physics_fixture fixture = fixture_open_weightless();
    add_character(&fixture, 0, 0, 0);
    fixture_add(&fixture, fixture_sphere(0.4f), {-2, 0, 0}, .velocity = {7, 0, 0}, .mass = 40);
    fixture_run(&fixture, 1);
    assert_near(fixture_total(&fixture).momentum.x, 280, 1);
    fixture_close(&fixture);
}

Test(character, a_heavy_crate_crushes_it_neither_through_a_wall_nor_into_the_floor)
{
    EACH_RATE(fixture)
    {
        fixture_add(&fixture, fixture_box(0.02f, 4, 9), {2, 2, 0}, .type = CAIRN_BODY_STATIC);
        fixture_add(&fixture, fixture_box(2, 2, 2), {-2, 1, 0}, .velocity = {9, 0, 0},
                    .mass = 3000);
        const cairn_body_handle pinned = add_character(&fixture, 0, STANDING, 0);
        const cairn_body_handle load = fixture_add(&fixture, .at = {0, 3, 9}, .mass = 500,
                                                   .locks = CAIRN_LOCK_TURN_X | CAIRN_LOCK_TURN_Z);
        const cairn_body_handle porter = add_character(&fixture, 0, STANDING, 9);
        cr_assert_lt(fixture_run_to_sleep(&fixture, 10), 4);
        assert_near(fixture_position(&fixture, pinned).x, 1.69, 0.003);
        assert_near(fixture_position(&fixture, porter).y, STANDING, 1e-3);
        assert_near(fixture_position(&fixture, load).y, 2.3, 0.005);
    }
}

Test(character, a_crowd_that_presses_on_one_spot_never_overlaps)
{
    EACH_RATE(fixture)
    {
        enum {
            CROWD = 16
        };
        const cairn_body_handle statue = add_character(&fixture, 0, STANDING, 0);
        cairn_body_handle crowd[CROWD];
        for (int i = 0; i < CROWD; i++) {
            crowd[i] = add_character(&fixture, 4 * cos(i * 0.39), STANDING, 4 * sin(i * 0.39));
        }
        for (FIXTURE_STEPS(&fixture, 2)) {
            for (int i = 0; i < CROWD; i++) {
                const cairn_vec3 inward = place_on(&fixture, statue, crowd[i]).position;
                walk(&fixture, crowd[i], inward.x, inward.z);
                assert_near(inward.y, 0, 1e-3);
                for (int k = 0; k < i; k++) {
                    cr_assert_gt(vec3_length(place_on(&fixture, crowd[k], crowd[i]).position),
                                 0.595);
                }
            }
        }
        assert_near(
            hypot(fixture_position(&fixture, statue).x, fixture_position(&fixture, statue).z), 0,
            0.01);
    }
}

Test(character, it_trips_a_sensor_and_touches_a_wall_once)
{
    EACH_RATE(fixture)
    {
        fixture_add(&fixture, fixture_box(1, 3, 3), {2, 1.5, 0}, .type = CAIRN_BODY_STATIC,
                    .sensor = true);
        fixture_add(&fixture, fixture_box(1, 3, 3), {6, 1.5, 0}, .type = CAIRN_BODY_STATIC);
        const cairn_body_handle hero = add_character(&fixture, 0, STANDING, 0);
        cairn_physics_select_events(fixture.physics, UINT32_MAX);
        walk(&fixture, hero, 1, 0);
        fixture_run(&fixture, 3);
        cr_assert_eq(fixture_count_events(&fixture, CAIRN_EVENT_SENSOR_ENTER), 1);
        cr_assert_eq(fixture_count_events(&fixture, CAIRN_EVENT_SENSOR_LEAVE), 1);
        cr_assert_eq(fixture_count_events(&fixture, CAIRN_EVENT_CONTACT_BEGIN), 2);
        cr_assert_eq(fixture_count_events(&fixture, CAIRN_EVENT_CONTACT_END), 0);
        give(&fixture, hero, (cairn_character_input){{-1, 0, 0}, .jump = true});
        fixture_run(&fixture, 1.5);
        cr_assert_eq(fixture_count_events(&fixture, CAIRN_EVENT_CONTACT_BEGIN), 3);
        cr_assert_eq(fixture_count_events(&fixture, CAIRN_EVENT_CONTACT_END), 2);
    }
}

static void tie(physics_fixture *fixture, cairn_body_handle body, cairn_position post, float length)
{
    const cairn_pose pose = fixture_state(fixture, body).pose;
    cairn_joint_def rope = {.type = CAIRN_JOINT_DISTANCE, .a = body, .limits = {true, 0, length}};
    cairn_error error;
    cr_assert(cairn_joint_make_frames(&pose, NULL, pose.position, post, (cairn_vec3){1, 0, 0},
                                      &rope.frames, &error));
    fixture_join(fixture, rope);
}

Test(character, a_rope_holds_it_back_and_it_swings_on_one)
{
    EACH_RATE(fixture)
    {
        const cairn_body_handle dog = add_character(&fixture, 1, STANDING, 0);
        const cairn_body_handle bob = add_character(&fixture, 3, 6, 9);
        tie(&fixture, dog, (cairn_position){0, STANDING, 0}, 3);
        tie(&fixture, bob, (cairn_position){0, 10, 9}, 5);
        walk(&fixture, dog, 1, 0);
        double farthest = 0;
        for (FIXTURE_STEPS(&fixture, 3)) {
            const cairn_position at = fixture_position(&fixture, bob);
            assert_near(hypot(at.x, at.y - 10), 5, 0.01);
            farthest = fmin(farthest, at.x);
        }
        assert_near(farthest, -3, 0.1);
        assert_near(fixture_position(&fixture, dog).x, 3, 0.01);
    }
}

static cairn_obstacle_list list_obstacles(void *context, cairn_aabb box)
{
    (void)box;
    return *(const cairn_obstacle_list *)context;
}

Test(character, among_static_bodies_the_mover_alone_gives_the_same_bits)
{
    EACH_RATE(fixture)
    {
        cairn_random random = {rate};
        cairn_obstacle obstacles[30];
        for (uint32_t i = 0; i < CAIRN_COUNT_OF(obstacles); i++) {
            if (i > 0) {
                fixture_add(&fixture, .at = {i % 6 * 2.0 - 5, 0.02 * i - 0.4, i % 5 * 2.0 - 4},
                            .rotation = fixture_turn((cairn_vec3){0, 0, 1}, i % 3 * 20),
                            .type = CAIRN_BODY_STATIC);
            }
            obstacles[i] = (cairn_obstacle){i + 1, fixture.shapes.items[i],
                                            fixture_state(&fixture, fixture.bodies.items[i]).pose};
        }
        const cairn_body_handle hero = add_character(&fixture, 0, 2, 0);
        cairn_obstacle_list list = {obstacles, CAIRN_COUNT_OF(obstacles)};
        const cairn_capsule_mover mover = {fixture.shapes.items[list.count],
                                           CAIRN_DEFAULT_CHARACTER,
                                           {0, (float)-G, 0},
                                           list_obstacles,
                                           &list};
        cairn_character_state predicted = cairn_character_get_state(fixture.physics, hero);
        for (int tick = 0; tick < 400; tick++) {
            const float angle = (float)(tick * fixture.dt * 1.5);
            const cairn_character_input input = {
                {cosf(angle), 0, sinf(angle)}, angle, true, cairn_random_below(&random, 60) == 0};
            give(&fixture, hero, input);
            fixture_run(&fixture, fixture.dt);
            cairn_mover_step(&mover, &predicted, input, fixture.dt);
            cr_assert(vec3_is_zero(
                position_sub(fixture_position(&fixture, hero), predicted.pose.position)));
            cr_assert_eq(ground_of(&fixture, hero), predicted.ground);
        }
    }
}

static uint64_t hash_of_brawl(cairn_physics_machine machine, bool reloads)
{
    physics_fixture fixture = fixture_open_on(machine);
    cairn_random random = {5};
    fixture_add_ground(&fixture);
    fixture_add_jumble(&fixture, &random, 18, (cairn_position){0, 1.5, 0}, 0.2f);
    fixture_add(&fixture, fixture_box(4, 0.3f, 4), {4, 0, 0}, .spin = {0, 1, 0},
                .type = CAIRN_BODY_KINEMATIC);
    cairn_body_handle crowd[12];
    for (int i = 0; i < 12; i++) {
        crowd[i] = add_character(&fixture, 4 * cos(i * 0.5), 1.2, 4 * sin(i * 0.5));
    }
    for (int round = 0; round < 60; round++) {
        const cairn_body_handle hero = crowd[cairn_random_below(&random, 12)];
        const cairn_vec3 at = position_to_vec3(fixture_position(&fixture, hero));
        give(&fixture, hero,
             (cairn_character_input){vec3_negate(at), at.x, round % 2 == 0, round % 3 == 0});
        if (reloads) {
            fixture_reload(&fixture);
        }
        fixture_run(&fixture, 0.05);
    }
    const uint64_t hash = cairn_physics_hash(fixture.physics);
    fixture_close(&fixture);
    return hash;
}

Test(character, threads_and_snapshots_change_no_bit)
{
    const uint64_t hash = hash_of_brawl((cairn_physics_machine){1, CAIRN_SIMD_PORTABLE}, false);
    cr_assert_eq(hash_of_brawl((cairn_physics_machine){3, CAIRN_SIMD_BEST}, false), hash);
    cr_assert_eq(hash_of_brawl((cairn_physics_machine){1, CAIRN_SIMD_BEST}, true), hash);
}
