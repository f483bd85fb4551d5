/* What is drawn between states, against the true paths. */
#include "client/lib/collision/collider.h"
#include "client/lib/messages/values.h"
#include "client/lib/replica/centroid.h"
#include "common/math/rotation_vector.h"
#include "tests/client/lib/model/trial.h"

#include <criterion/criterion.h>

#define GRAVITY 9.81

/* Runs the statement after it for each frame up to a world time. */
#define EACH_FRAME(frame, trial, end)                                                              \
    for (const cairn_client_frame *(frame) = cairn_trial_frame(trial); (frame)->time < (end);      \
         (frame) = cairn_trial_frame(trial))

static cairn_model_body truth_of(const cairn_trial *trial, const cairn_client_body *body,
                                 double time)
{
    return cairn_model_world_truth(&trial->world, (uint32_t)body->id - 1, time);
}

static void fly(uint32_t index, double time, cairn_model_body *body)
{
    const double speed = 15 + 0.1 * index;
    body->pose.position = (cairn_position){3 * time, (speed - GRAVITY * time / 2) * time, -time};
}

Test(paths, free_flight_is_exact_over_its_top_too)
{
    cairn_trial trial = {.world = {.path = fly, .count = 10, .send_rate = 10}};
    cairn_trial_start(&trial);
    double cubic = 0;
    EACH_FRAME(frame, &trial, 3)
    {
        cubic = fmax(cubic, frame->time > 0.1 ? cairn_trial_error(&trial, frame) : 0);
    }
    double linear = 0;
    trial.receiver.playout.mode = CAIRN_CLIENT_LINEAR;
    EACH_FRAME(frame, &trial, 4)
    {
        linear = fmax(linear, cairn_trial_error(&trial, frame));
    }
    cr_assert_leq(cubic, 0.0015, "%g", cubic);
    cr_assert_geq(linear, 0.01, "%g", linear);
    cairn_trial_free(&trial);
}

/* Above a floor: each body drops from its own height, with its own restitution, down to none. */
static double bouncing_height(uint32_t index, double time)
{
    const double restitution = (index % 8) * 0.12;
    double speed = sqrt(2 * GRAVITY * (0.3 + 0.031 * index));
    time += speed / GRAVITY;
    while (speed > 0.05) {
        if (time < 2 * speed / GRAVITY) {
            return (speed - GRAVITY * time / 2) * time;
        }
        time -= 2 * speed / GRAVITY;
        speed *= restitution;
    }
    return 0;
}

static void bounce_on_floor(uint32_t index, double time, cairn_model_body *body)
{
    body->pose.position = (cairn_position){time * (index % 3), bouncing_height(index, time), 0};
}

/* The same, on a slope that rises 3 in 4 along x. */
static void bounce_on_slope(uint32_t index, double time, cairn_model_body *body)
{
    const double along = -time * (index % 3) - time * time;
    const double height = bouncing_height(index, time);
    body->pose.position =
        (cairn_position){0.8 * along - 0.6 * height, 0.6 * along + 0.8 * height, 0};
}

static double lowest_height(cairn_model_path *path, cairn_vec3 normal, double send_rate,
                            cairn_trial_link link)
{
    cairn_trial trial = {.world = {.path = path, .count = 200, .send_rate = send_rate},
                         .link = link,
                         .frame_rate = 144};
    cairn_trial_start(&trial);
    double lowest = 0;
    EACH_FRAME(frame, &trial, 4)
    {
        for (size_t i = 0; i < frame->body_count; i++) {
            const cairn_client_vector p = frame->bodies[i].position;
            lowest = fmin(lowest, p.x * normal.x + p.y * normal.y);
        }
    }
    cairn_trial_free(&trial);
    return lowest;
}

Test(paths, no_landing_or_bounce_is_drawn_under_the_floor)
{
    const double rates[] = {30, 10, 5};
    for (size_t i = 0; i < 2 * CAIRN_COUNT_OF(rates); i++) {
        const cairn_trial_link link = {.delay = 0.1, .jitter = i % 2 ? 0.1 : 0};
        const double lowest =
            lowest_height(bounce_on_floor, (cairn_vec3){0, 1, 0}, rates[i / 2], link);
        cr_assert_geq(lowest, -1e-6, "%g Hz: %g", rates[i / 2], lowest);
    }
}

Test(paths, a_landing_is_drawn_less_than_a_centimetre_into_a_slope)
{
    const double rates[] = {30, 10};
    for (size_t i = 0; i < CAIRN_COUNT_OF(rates); i++) {
        const double lowest = lowest_height(bounce_on_slope, (cairn_vec3){-0.6f, 0.8f, 0}, rates[i],
                                            (cairn_trial_link){0});
        cr_assert_geq(lowest, -0.01, "%g Hz: %g", rates[i], lowest);
    }
}

/* To and fro between walls at -1 and 1, along x or y. */
static void rattle(uint32_t index, double time, cairn_model_body *body)
{
    const double place = fabs(fmod(time * (0.5 + 0.07 * index), 4) - 2) - 1;
    body->pose.position = (cairn_position){index % 2 ? place : 0, index % 2 ? 0 : place, 0};
}

Test(paths, nothing_passes_a_wall_or_a_ceiling)
{
    cairn_trial trial = {.world = {.path = rattle, .count = 200, .send_rate = 10}};
    cairn_trial_start(&trial);
    double farthest = 0;
    EACH_FRAME(frame, &trial, 6)
    {
        for (size_t i = 0; i < frame->body_count; i++) {
            const cairn_client_vector p = frame->bodies[i].position;
            farthest = fmax(farthest, fmax(fabs(p.x), fabs(p.y)));
        }
    }
    cr_assert_leq(farthest, 1.001, "%g", farthest);
    cairn_trial_free(&trial);
}

static void spin(uint32_t index, double time, cairn_model_body *body)
{
    const double angle = fmod(time * (1 + 3 * index), 4 * CAIRN_PI);
    body->pose.rotation = quat_from_axis_angle((cairn_vec3){0.6f, 0, 0.8f}, (float)angle);
}

Test(paths, a_spin_is_even_up_to_nearly_half_a_turn_a_state)
{
    cairn_trial trial = {.world = {.path = spin, .count = 10, .send_rate = 10}};
    cairn_trial_start(&trial);
    double worst = 0;
    EACH_FRAME(frame, &trial, 5)
    {
        for (size_t i = 0; i < frame->body_count; i++) {
            const cairn_client_rotation r = frame->bodies[i].rotation;
            const cairn_quat shown = {r.x, r.y, r.z, r.w};
            const cairn_quat real = truth_of(&trial, &frame->bodies[i], frame->time).pose.rotation;
            worst = fmax(worst, 2 * vec3_length(quat_vector(quat_mul(shown, quat_inverse(real)))));
            cr_assert_float_eq(quat_dot(shown, shown), 1, 1e-5);
        }
    }
    cr_assert_leq(worst * 180 / CAIRN_PI, 0.35, "%g degrees", worst * 180 / CAIRN_PI);
    cairn_trial_free(&trial);
}

/* The first walks throughout. Each other starts at a tick of its own. */
static void join_in(uint32_t index, double time, cairn_model_body *body)
{
    const double start = index == 0 ? 0 : 1 + index / 60.0;
    body->pose.position.x = fmax(time - start, 0);
    body->asleep = time <= start && index > 0;
}

Test(paths, a_body_that_wakes_among_moving_ones_starts_at_its_own_time)
{
    cairn_trial trial = {.world = {.path = join_in, .count = 13, .send_rate = 10}};
    cairn_trial_start(&trial);
    EACH_FRAME(frame, &trial, 2)
    {
        const double error = cairn_trial_error(&trial, frame);
        cr_assert_leq(error, 0.002, "%g at %g", error, frame->time);
        for (size_t i = 0; i < frame->body_count; i++) {
            cr_assert(!frame->bodies[i].asleep || frame->bodies[i].position.x == 0);
        }
    }
    cairn_trial_free(&trial);
}

/* The first walks throughout. Each other falls from rest: the odd ones are let go at a tick of
 * their own, and the even ones are born on a state. */
static void drop(uint32_t index, double time, cairn_model_body *body)
{
    const double age = time - (index % 2 ? 1 + (index - 1) / 120.0 : index / 10.0) + 1e-9;
    if (index == 0) {
        body->pose.position.x = time;
    } else if (age > 0) {
        body->pose.position.y = -GRAVITY * age * age / 2;
    } else {
        *(index % 2 ? &body->asleep : &body->absent) = true;
    }
}

Test(paths, a_fall_from_rest_starts_gently)
{
    cairn_trial trial = {.world = {.path = drop, .count = 14, .send_rate = 10}};
    cairn_trial_start(&trial);
    EACH_FRAME(frame, &trial, 2)
    {
        const double error = cairn_trial_error(&trial, frame);
        cr_assert_leq(error, 0.004, "%g at %g", error, frame->time);
    }
    cairn_trial_free(&trial);
}

/* Each is born, teleported, put to sleep and removed on a state of its own, at 10 Hz. */
static void live(uint32_t index, double time, cairn_model_body *body)
{
    const double age = time - 0.1 * index + 1e-9;
    body->absent = age < 0.5 || age >= 3;
    body->jumps = age >= 1;
    body->asleep = age >= 2;
    body->pose.position.x = fmin(time, 2 + 0.1 * index) + (body->jumps ? 100 : 0);
}

static void check_life(const cairn_trial *trial, const cairn_client_frame *frame,
                       const cairn_client_body *body, double time_before)
{
    const cairn_model_body real = truth_of(trial, body, frame->time);
    const cairn_model_body before = truth_of(trial, body, time_before);
    cr_assert_not(real.absent);
    cr_assert_eq(body->asleep, real.asleep);
    cr_assert_eq(body->teleported, real.jumps != before.jumps);
    cr_assert_float_eq(body->position.x, real.pose.position.x, real.asleep ? 0.0005 : 0.101);
    cr_assert(!(real.asleep && before.asleep && body->changed), "a sleeper was touched");
    cr_assert(body->changed || !before.absent);
}

Test(paths, spawns_teleports_sleep_and_removals_show_at_their_own_time)
{
    cairn_trial trial = {.world = {.path = live, .count = 30, .send_rate = 10}};
    cairn_trial_start(&trial);
    cairn_client_frame before = {0};
    EACH_FRAME(frame, &trial, 7)
    {
        size_t present = 0;
        size_t asleep = 0;
        for (uint32_t i = 0; i < trial.world.count; i++) {
            const cairn_model_body real = cairn_model_world_truth(&trial.world, i, frame->time);
            present += !real.absent;
            asleep += !real.absent && real.asleep;
        }
        cr_assert_eq(frame->body_count, present, "at %g", frame->time);
        cr_assert_eq(frame->asleep_count, asleep);
        cr_assert_eq(frame->awake_count, present - asleep);
        cr_assert(frame->body_count == before.body_count || frame->roster != before.roster);
        for (size_t i = 0; i < frame->body_count; i++) {
            check_life(&trial, frame, &frame->bodies[i], before.time);
        }
        before = *frame;
    }
    cairn_trial_free(&trial);
}

Test(paths, a_catch_up_misses_no_removal_and_smears_no_teleport)
{
    for (int tenths = 5; tenths < 30; tenths++) {
        cairn_trial trial = {.world = {.path = live, .count = 30}};
        cairn_trial_start(&trial);
        EACH_FRAME(frame, &trial, tenths / 10.0 - 0.1)
        {
        }
        if (tenths % 2) {
            cairn_trial_freeze(&trial, 2);
        } else {
            cairn_trial_set_rate(&trial, 10);
        }
        EACH_FRAME(frame, &trial, 7)
        {
            for (size_t i = 0; i < frame->body_count; i++) {
                const double x = frame->bodies[i].position.x;
                cr_assert(x < 5 || x > 100, "drawn at %g", x);
            }
        }
        cr_assert_eq(trial.receiver.playout.display.frame.body_count, 0);
        cairn_trial_free(&trial);
    }
}

/* Body 0 turns at 40 rad/s and each next at 35 more, on a car that steers at 1 rad/s. */
static void spin_wheel(uint32_t index, double time, cairn_model_body *body)
{
    const double angle = fmod((40 + 35 * index) * time, 4 * CAIRN_PI);
    body->pose.rotation = quat_mul(quat_from_axis_angle((cairn_vec3){0, 1, 0}, (float)time),
                                   quat_from_axis_angle((cairn_vec3){0.6f, 0, 0.8f}, (float)angle));
}

Test(paths, a_fast_wheel_turns_the_right_way_at_any_rate)
{
    static const double RATES[] = {30, 10, 5};
    for (size_t r = 0; r < CAIRN_COUNT_OF(RATES); r++) {
        cairn_trial trial = {.world = {.path = spin_wheel,
                                       .count = 4,
                                       .send_rate = RATES[r],
                                       .measures_spins = true},
                             .frame_rate = 144};
        cairn_trial_start(&trial);
        float worst = 0; /* radians */
        EACH_FRAME(frame, &trial, 3)
        {
            for (size_t i = 0; i < frame->body_count; i++) {
                const cairn_client_body *body = &frame->bodies[i];
                const cairn_quat error =
                    quat_mul(quat_inverse(truth_of(&trial, body, frame->time).pose.rotation),
                             cairn_quat_of_rotation(body->rotation));
                worst = fmaxf(worst, vec3_length(quat_to_rotation_vector(error)));
            }
        }
        cr_assert_leq(worst, 0.25, "%g rad at %g Hz", (double)worst, RATES[r]);
        cairn_trial_free(&trial);
    }
}

static const cairn_vec3 HAMMER_HEAD = {2, 0, 0.5f};

static void throw_hammer(uint32_t index, double time, cairn_model_body *body)
{
    fly(index, time, body);
    body->pose.rotation =
        quat_from_axis_angle((cairn_vec3){0, 0, 1}, (float)time * 8 * (float)(index + 1));
    body->pose.position = position_add(body->pose.position,
                                       vec3_negate(quat_rotate(body->pose.rotation, HAMMER_HEAD)));
}

Test(paths, a_body_turns_about_its_centre_of_mass)
{
    cairn_trial trial = {.world = {.path = throw_hammer,
                                   .count = 6,
                                   .send_rate = 10,
                                   .measures_spins = true,
                                   .center = HAMMER_HEAD}};
    cairn_trial_start(&trial);
    double worst = 0;
    EACH_FRAME(frame, &trial, 3)
    {
        worst = fmax(worst, frame->time > 0.1 ? cairn_trial_error(&trial, frame) : 0);
    }
    cr_assert_leq(worst, 0.02, "%g", worst);
    cairn_trial_free(&trial);
}

Test(paths, a_centroid_is_the_engines)
{
    static const float CORNERS[] = {1, 1, 1, 4, 1, 1, 1, 3, 1, 1, 1, 2};
    static const uint32_t FACES[] = {0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3};
    const size_t size = sizeof(cairn_client_shape);
    const cairn_client_shape parts[] = {
        {size, CAIRN_CLIENT_SHAPE_HULL, .vertices = CORNERS, 4, FACES, 4},
        {size, CAIRN_CLIENT_SHAPE_SPHERE, .radius = 0.5},
        {size, CAIRN_CLIENT_SHAPE_CAPSULE, .radius = 0.3, .length = 2},
        {size, CAIRN_CLIENT_SHAPE_CYLINDER, .radius = 0.4, .length = 1},
        {size, CAIRN_CLIENT_SHAPE_BOX, .size = {1, 2, 0.5}}};
    cairn_client_child children[CAIRN_COUNT_OF(parts)];
    for (uint32_t i = 0; i < CAIRN_COUNT_OF(parts); i++) {
        children[i] = (cairn_client_child){&parts[i], {i, i * i, -3}, {0.6f, 0, 0, 0.8f}};
    }
    const cairn_client_shape whole = {size, CAIRN_CLIENT_SHAPE_COMPOUND, .children = children,
                                      .child_count = CAIRN_COUNT_OF(children)};
    cairn_shape *built = cairn_collision_shape_create(&whole, &(cairn_error){0});
    cr_assert_not_null(built);
    cr_assert_leq(vec3_length(vec3_sub(cairn_client_shape_centroid(&whole),
                                       cairn_shape_measure(built)->center)),
                  1e-4);
    cairn_shape_release(built);
}
