/* A world for tests to build and measure. Any call that the engine refuses fails the test. */
#pragma once

#include "common/containers/array.h"
#include "common/math/random.h"
#include "server/physics/physics.h"

#include <criterion/criterion.h>

#define G 9.81
#define DEGREE (CAIRN_PI / 180)

/* Unlike Criterion's own, this evaluates its arguments once and prints them. */
#define assert_near(value, expected, tolerance)                                                    \
    fixture_assert_within((value), (expected), (tolerance), #value, __FILE__, __LINE__)

/* A change to a test's world that should make no difference. The fixture applies it to all that
 * goes in, and undoes it in the states that come out. A zeroed one changes nothing. */
typedef struct fixture_variation {
    double heading; /* degrees about y */
    cairn_position origin;
    float scale;         /* of lengths, and so of speeds and gravity, since time is the same */
    uint32_t bystanders; /* that tumble on each other far overhead, and never sleep */
} fixture_variation;

/* A test that also runs in each variation. Its body has `variation`. */
#define InvariantTest(suite, name)                                                                 \
    static void name(fixture_variation variation);                                                 \
    Test(suite, name)                                                                              \
    {                                                                                              \
        name((fixture_variation){0});                                                              \
    }                                                                                              \
    Test(suite, name##_turned_and_moved)                                                           \
    {                                                                                              \
        name((fixture_variation){37, {9000, -700, -8000}});                                        \
    }                                                                                              \
    Test(suite, name##_scaled_among_bystanders)                                                    \
    {                                                                                              \
        name((fixture_variation){.scale = 1.7f, .bystanders = 3});                                 \
    }                                                                                              \
    static void name(fixture_variation variation)

typedef struct physics_fixture {
    cairn_physics *physics;
    double dt;
    CAIRN_ARRAY(cairn_body_handle) bodies; /* a body's tag is its place here, plus one */
    CAIRN_ARRAY(cairn_shape *) shapes;     /* by the same places */
    fixture_variation variation;
} physics_fixture;

/* A body, with the usual value for whatever is left zero. */
typedef struct fixture_body {
    cairn_shape_def shape; /* a cube of 1 m */
    cairn_position at;
    cairn_quat rotation;
    cairn_vec3 velocity, spin;
    cairn_body_type type;
    float mass, restitution, rolling_resistance, damping;
    uint8_t locks;
    cairn_vec3 surface_velocity;
    bool slippery, never_sleeps, asleep, sensor;
} fixture_body;

void fixture_assert_within(double value, double expected, double tolerance, const char *text,
                           const char *file, int line);

/* At 60 Hz, with gravity along -y. */
physics_fixture fixture_open_on(cairn_physics_machine machine);
physics_fixture fixture_open(void);
physics_fixture fixture_open_weightless(void);
/* With a ground, which is body 0, whose top is at y = 0. */
physics_fixture fixture_open_grounded(void);
physics_fixture fixture_open_varied(fixture_variation variation);
physics_fixture fixture_open_grounded_varied(fixture_variation variation);
void fixture_close(physics_fixture *fixture);

/* A new world from a snapshot of this one, or NULL. */
cairn_physics *fixture_load(physics_fixture *fixture, cairn_bytes snapshot, cairn_error *error);
/* Replaces the world by what saving and loading it gives. */
void fixture_reload(physics_fixture *fixture);

void fixture_set_gravity(physics_fixture *fixture, cairn_vec3 gravity);
/* Turns gravity so that the ground runs downhill along +x. */
void fixture_slope(physics_fixture *fixture, double degrees);
void fixture_forbid_sleep(physics_fixture *fixture);

cairn_shape_def fixture_box(float x, float y, float z);
cairn_shape_def fixture_sphere(float radius);
cairn_shape_def fixture_capsule(float radius, float length);
cairn_shape_def fixture_cylinder(float radius, float length);
cairn_quat fixture_turn(cairn_vec3 axis, double degrees);

cairn_body_handle fixture_add_body(physics_fixture *fixture, fixture_body spec);
#define fixture_add(fixture, ...) fixture_add_body(fixture, (fixture_body){__VA_ARGS__})
void fixture_add_ground(physics_fixture *fixture);

/* Cubes side by side, standing on the ground. */
void fixture_add_block(physics_fixture *fixture, int width, int height);
/* Cubes on each other, each up to 1 cm off centre. */
void fixture_add_column(physics_fixture *fixture, int height);
/* Cubes, balls and capsules above a pen. */
void fixture_add_pile(physics_fixture *fixture, int width, int layers);
/* Every convex shape, turned and thrown at random, within a few metres of `center`. */
void fixture_add_jumble(physics_fixture *fixture, cairn_random *random, int count,
                        cairn_position center, float restitution);

/* Between `a` and `b`, which is zeroed for the world. */
cairn_joint_def fixture_joint_def(const physics_fixture *fixture, cairn_joint_type type,
                                  cairn_body_handle a, cairn_body_handle b, cairn_position anchor,
                                  cairn_vec3 axis);
cairn_joint_handle fixture_join(physics_fixture *fixture, cairn_joint_def def);

void fixture_set_velocity(physics_fixture *fixture, cairn_body_handle body, cairn_vec3 velocity);
void fixture_teleport(physics_fixture *fixture, cairn_body_handle body, cairn_position position);

/* For `for (FIXTURE_STEPS(&fixture, 2)) { look }`: the body of the loop follows each step. */
#define FIXTURE_STEPS(fixture, seconds)                                                            \
    long steps_left = lround((seconds) / (fixture)->dt);                                           \
    fixture_step_if(fixture, steps_left > 0);                                                      \
    steps_left--

/* Fails the test if an invariant is broken. Closing does this, and so does each step of a small
 * world. */
void fixture_validate(const physics_fixture *fixture);

bool fixture_step_if(physics_fixture *fixture, bool condition);
void fixture_run(physics_fixture *fixture, double seconds);

/* Gives the seconds until all sleep, or infinity after `most`. */
double fixture_run_to_sleep(physics_fixture *fixture, double most);

/* Gives the farthest that any body gets from where it is now. */
double fixture_run_for_drift(physics_fixture *fixture, double seconds);

cairn_body_state fixture_state(const physics_fixture *fixture, cairn_body_handle body);
cairn_position fixture_position(const physics_fixture *fixture, cairn_body_handle body);
uint32_t fixture_awake(const physics_fixture *fixture);
uint32_t fixture_count_events(const physics_fixture *fixture, cairn_event_type type);

/* Of all the dynamic bodies. */
typedef struct fixture_totals {
    double mass;
    double energy; /* kinetic and potential */
    cairn_vec3 momentum;
    cairn_vec3 angular_momentum; /* about the origin */
} fixture_totals;

fixture_totals fixture_total(const physics_fixture *fixture);
