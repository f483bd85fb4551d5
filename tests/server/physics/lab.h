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
    lab_assert_within((value), (expected), (tolerance), #value, __FILE__, __LINE__)

typedef struct cairn_lab {
    cairn_physics *physics;
    double dt;
    CAIRN_ARRAY(cairn_body_handle) bodies; /* a body's tag is its place here, plus one */
    CAIRN_ARRAY(cairn_shape *) shapes;     /* by the same places */
} cairn_lab;

/* A body, with the usual value for whatever is left zero. */
typedef struct lab_piece {
    cairn_shape_def shape; /* a cube of 1 m */
    cairn_position at;
    cairn_quat rotation;
    cairn_vec3 velocity, spin;
    cairn_body_type type;
    float mass, restitution, rolling_resistance, damping;
    uint8_t locks;
    bool slippery, restless, asleep, sensor;
} lab_piece;

void lab_assert_within(double value, double expected, double tolerance, const char *text,
                       const char *file, int line);

/* At 60 Hz, with gravity along -y. */
cairn_lab lab_open_on(cairn_physics_machine machine);
cairn_lab lab_open(void);
cairn_lab lab_open_weightless(void);
/* With a ground, which is body 0, whose top is at y = 0. */
cairn_lab lab_open_grounded(void);
void lab_close(cairn_lab *lab);

void lab_set_gravity(cairn_lab *lab, cairn_vec3 gravity);
/* Turns gravity so that the ground runs downhill along +x. */
void lab_slope(cairn_lab *lab, double degrees);
void lab_forbid_sleep(cairn_lab *lab);

cairn_shape_def lab_box(float x, float y, float z);
cairn_shape_def lab_sphere(float radius);
cairn_shape_def lab_capsule(float radius, float length);
cairn_shape_def lab_cylinder(float radius, float length);
cairn_quat lab_turn(cairn_vec3 axis, double degrees);

cairn_body_handle lab_add_piece(cairn_lab *lab, lab_piece piece);
#define lab_add(lab, ...) lab_add_piece(lab, (lab_piece){__VA_ARGS__})
void lab_add_ground(cairn_lab *lab);

/* Cubes side by side, standing on the ground. */
void lab_add_block(cairn_lab *lab, int width, int height);
/* Cubes on each other, each up to 1 cm off centre. */
void lab_add_column(cairn_lab *lab, int height);
/* Cubes, balls and capsules above a pen. */
void lab_add_pile(cairn_lab *lab, int width, int layers);
/* Every convex shape, turned and thrown at random, within a few metres of `center`. */
void lab_add_jumble(cairn_lab *lab, cairn_random *random, int count, cairn_position center,
                    float restitution);

/* Between `a` and `b`, which is zeroed for the world. */
cairn_joint_def lab_joint_def(const cairn_lab *lab, cairn_joint_type type, cairn_body_handle a,
                              cairn_body_handle b, cairn_position anchor, cairn_vec3 axis);
cairn_joint_handle lab_join(cairn_lab *lab, cairn_joint_def def);

void lab_set_velocity(cairn_lab *lab, cairn_body_handle body, cairn_vec3 velocity);
void lab_teleport(cairn_lab *lab, cairn_body_handle body, cairn_position position);

/* For `for (LAB_STEPS(&lab, 2)) { look }`: the body of the loop follows each step. */
#define LAB_STEPS(lab, seconds)                                                                    \
    long steps_left = lround((seconds) / (lab)->dt);                                               \
    lab_step_if(lab, steps_left > 0);                                                              \
    steps_left--

bool lab_step_if(cairn_lab *lab, bool condition);
void lab_run(cairn_lab *lab, double seconds);

/* Gives the seconds until all sleep, or infinity after `most`. */
double lab_run_to_sleep(cairn_lab *lab, double most);

/* Gives the farthest that any body gets from where it is now. */
double lab_run_for_drift(cairn_lab *lab, double seconds);

cairn_body_state lab_state(const cairn_lab *lab, cairn_body_handle body);
cairn_position lab_position(const cairn_lab *lab, cairn_body_handle body);
uint32_t lab_awake(const cairn_lab *lab);
uint32_t lab_count_events(const cairn_lab *lab, cairn_event_type type);

/* Of all the dynamic bodies. */
typedef struct lab_totals {
    double mass;
    double energy; /* kinetic and potential */
    cairn_vec3 momentum;
    cairn_vec3 angular_momentum; /* about the origin */
} lab_totals;

lab_totals lab_total(const cairn_lab *lab);
