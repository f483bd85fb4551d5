/* The rigid-body engine. Units are metres, kilograms, seconds and radians.
 *
 * One thread at a time may call it. The same calls give the same bits on any machine, with any
 * number of threads. A call that fails changes nothing, and its message starts with the offending
 * scene key, as in "friction: must be from 0 to 100, not -1". Each `check` function fails exactly
 * when its twin would. A handle that is out of date is a bug in the caller, and is asserted. */
#pragma once

#include "common/containers/buffer.h"
#include "common/geometry/cast.h"
#include "common/geometry/character/mover.h"
#include "server/physics/ranges.h"

typedef struct cairn_physics cairn_physics;

/* Handles stay good through saving and loading. A zeroed one refers to nothing. Live handles have
 * distinct, small `slot`s, which are used again, so they can index the caller's own arrays. */
typedef struct cairn_body_handle {
    uint32_t slot, generation;
} cairn_body_handle;

typedef struct cairn_joint_handle {
    uint32_t slot, generation;
} cairn_joint_handle;

/* ---- The world ---- */

typedef struct cairn_sleep_settings {
    bool enabled;
    float linear;  /* m/s */
    float angular; /* rad/s */
    float time;    /* for which a body must have rested */
} cairn_sleep_settings;

typedef struct cairn_physics_settings {
    cairn_vec3 gravity;
    cairn_sleep_settings sleep;
    float bounce_threshold; /* m/s: nothing bounces below it */
} cairn_physics_settings;

typedef enum cairn_simd {
    CAIRN_SIMD_BEST, /* the widest that this processor has */
    CAIRN_SIMD_PORTABLE,
    CAIRN_SIMD_AVX2,
} cairn_simd;

/* How the work is done, which never changes the result. A zeroed one is a fair choice. */
typedef struct cairn_physics_machine {
    uint32_t threads; /* counting the caller's */
    cairn_simd simd;
} cairn_physics_machine;

cairn_physics_settings cairn_physics_default_settings(void);
bool cairn_physics_check_settings(const cairn_physics_settings *settings, cairn_error *error);

/* An empty world with the default settings, or NULL if the machine cannot be had. */
cairn_physics *cairn_physics_create(cairn_physics_machine machine, cairn_error *error);
void cairn_physics_destroy(cairn_physics *physics);

cairn_physics_settings cairn_physics_get_settings(const cairn_physics *physics);

/* New gravity wakes every sleeper, and so does turning sleep off. */
bool cairn_physics_set_settings(cairn_physics *physics, const cairn_physics_settings *settings,
                                cairn_error *error);

enum {
    CAIRN_DEFAULT_MAX_CROWDING = 100000,
    CAIRN_DEFAULT_MAX_SOLVER_WORK = 1000000
};

/* Crowding is the sum of the contacts beyond 32 on each body, where a deep one counts as 8. While
 * it is over the limit, bodies with many neighbours get no new pairs. A snapshot does not keep it.
 */
void cairn_physics_limit_crowding(cairn_physics *physics, uint64_t limit);

/* The solves of a constraint that a step may spend on extra sub-steps, and as many again on
 * impacts. Past that, the costliest islands get fewer of them. A snapshot does not keep it. */
void cairn_physics_limit_solver_work(cairn_physics *physics, uint64_t limit);

/* `dt` is above zero and at most a few seconds. A long step is divided, and costs accordingly. */
void cairn_physics_step(cairn_physics *physics, double dt);

/* Of every body's pose, velocity and sleep. Walks them all. */
uint64_t cairn_physics_hash(const cairn_physics *physics);

/* Checks the invariants of the bodies, joints, contacts, islands and broad phase, and names the
 * first that is broken, which is a bug in the engine. For tests: it costs about as much as a step
 * with every body awake. Any time between calls will do. */
bool cairn_physics_validate(const cairn_physics *physics, cairn_error *error);

typedef enum cairn_phase {
    CAIRN_PHASE_BROAD,
    CAIRN_PHASE_NARROW,
    CAIRN_PHASE_ISLANDS,
    CAIRN_PHASE_SOLVE,
    CAIRN_PHASE_FINISH,
    CAIRN_PHASE_COUNT,
} cairn_phase;

typedef struct cairn_physics_stats {
    uint32_t bodies;
    uint32_t dynamic_bodies;
    uint32_t awake_bodies; /* of the dynamic ones */
    uint32_t joints;
    uint32_t pairs;                          /* of bodies whose bounds overlap */
    uint32_t direct_joints;                  /* that the direct solver took in the last step */
    uint32_t solved_manifolds;               /* in the last step */
    uint64_t crowded;                        /* times that a body waited a step for its new pairs */
    uint64_t throttled;                      /* steps that reached the limit on solver work */
    uint64_t divergences;                    /* see CAIRN_EVENT_DIVERGED */
    uint64_t last_diverged_body;             /* its `tag` */
    float farthest_move;                     /* of any body's centre in the last step */
    uint64_t farthest_body;                  /* that body's `tag` */
    double phase_seconds[CAIRN_PHASE_COUNT]; /* wall time, over all steps */
} cairn_physics_stats;

cairn_physics_stats cairn_physics_get_stats(const cairn_physics *physics);

/* Whether no body is awake or on the move, so that a step would change none. */
bool cairn_physics_is_at_rest(const cairn_physics *physics);

/* Frees the working memory of past steps, and spare capacity. It changes no result. */
void cairn_physics_shrink(cairn_physics *physics);
const char *cairn_phase_name(cairn_phase phase);

/* ---- Bodies ---- */

typedef enum cairn_body_type {
    CAIRN_BODY_DYNAMIC,
    CAIRN_BODY_STATIC,
    CAIRN_BODY_KINEMATIC,
} cairn_body_type;

/* Motion that a dynamic body may not have, along or about the world's axes. */
typedef enum cairn_lock {
    CAIRN_LOCK_X = 1 << 0,
    CAIRN_LOCK_Y = 1 << 1,
    CAIRN_LOCK_Z = 1 << 2,
    CAIRN_LOCK_TURN_X = 1 << 3,
    CAIRN_LOCK_TURN_Y = 1 << 4,
    CAIRN_LOCK_TURN_Z = 1 << 5,
} cairn_lock;

/* Where a body's mass lies, if not as in its shape. A zeroed one leaves all to the shape. */
typedef struct cairn_mass_distribution {
    bool has_center, has_inertia;
    cairn_vec3 center;           /* in the body's frame */
    cairn_vec3 inertia;          /* the principal moments about the centre, in kg·m² */
    cairn_quat inertia_rotation; /* turns the body's axes to the principal ones */
} cairn_mass_distribution;

typedef struct cairn_body_properties {
    cairn_shape *shape; /* the body takes its own reference */
    uint64_t tag;       /* the caller's; it names the body in events and query results */
    cairn_body_type type;
    float mass;    /* zero to derive it from `density` */
    float density; /* kg/m³ */
    float friction;
    float restitution;
    float rolling_resistance;
    cairn_vec3 surface_velocity; /* a conveyor's, in the body's frame */
    float linear_damping;        /* per second */
    float angular_damping;
    float gravity_scale;
    uint32_t group; /* bits. Two bodies meet if each has a group in the other's mask */
    uint32_t mask;
    uint8_t locks; /* cairn_lock bits */
    bool sensor;   /* reports overlaps, and pushes nothing */
    bool can_sleep;
    bool kinematic_contacts; /* if it is kinematic, it also reports touching immovable bodies */
    bool is_character; /* a dynamic capsule that walks. It is kept upright, and has no `locks` */
    cairn_character_settings character;
    cairn_mass_distribution distribution;
} cairn_body_properties;

typedef struct cairn_body_state {
    cairn_pose pose;     /* of the shape's origin; a rotation is normalised on its way in */
    cairn_vec3 velocity; /* of the centre of mass */
    cairn_vec3 angular_velocity;
    bool asleep; /* only ever a dynamic body */
} cairn_body_state;

typedef struct cairn_body_def {
    cairn_body_properties properties;
    cairn_body_state state;
} cairn_body_def;

cairn_body_def cairn_body_default_def(void);

/* Also tells whether a teleport, a new velocity or new properties would be accepted. A static body
 * may have no velocity, and nor may one that starts asleep. */
bool cairn_body_check(const cairn_body_def *def, cairn_error *error);

/* The centre of mass, in the body's frame. */
cairn_vec3 cairn_body_local_center(const cairn_body_properties *properties);

bool cairn_body_create(cairn_physics *physics, const cairn_body_def *def, cairn_body_handle *body,
                       cairn_error *error);

/* Removes its joints too, each with a CAIRN_EVENT_JOINT_REMOVED, and wakes what it touched. */
void cairn_body_destroy(cairn_physics *physics, cairn_body_handle body);

bool cairn_body_exists(const cairn_physics *physics, cairn_body_handle body);
cairn_body_state cairn_body_get_state(const cairn_physics *physics, cairn_body_handle body);
cairn_body_properties cairn_body_get_properties(const cairn_physics *physics,
                                                cairn_body_handle body);

/* Zero unless the body is dynamic. */
float cairn_body_get_mass(const cairn_physics *physics, cairn_body_handle body);
cairn_position cairn_body_get_center(const cairn_physics *physics, cairn_body_handle body);

/* Its pairs and joints, which the calls below walk. */
uint32_t cairn_body_count_links(const cairn_physics *physics, cairn_body_handle body);

/* All the contacts between two bodies, as one. */
typedef struct cairn_body_contact {
    uint64_t other;       /* its tag */
    cairn_position point; /* the centre of pressure */
    cairn_vec3 normal;    /* towards the body that was asked about */
    float force;          /* along the normal: the mean of the last step that solved it */
} cairn_body_contact;

/* Calls `found` for each body that it touches, in no set order. It may not change the world. */
void cairn_body_visit_contacts(const cairn_physics *physics, cairn_body_handle body,
                               void (*found)(void *context, const cairn_body_contact *contact),
                               void *context);

/* These wake the body and whatever rests on it or is joined to it. One made static stops. */
bool cairn_body_set_properties(cairn_physics *physics, cairn_body_handle body,
                               const cairn_body_properties *properties, cairn_error *error);
bool cairn_body_teleport(cairn_physics *physics, cairn_body_handle body, cairn_pose pose,
                         cairn_error *error);
bool cairn_body_set_velocity(cairn_physics *physics, cairn_body_handle body, cairn_vec3 velocity,
                             cairn_vec3 angular_velocity, cairn_error *error);
void cairn_body_wake(cairn_physics *physics, cairn_body_handle body);

/* Changes only the velocities in `def`, to those that an impulse at `point` (NULL for the centre of
 * mass) would leave. Fails unless the body is dynamic and stays within the speed limits. */
bool cairn_body_def_apply_impulse(cairn_body_def *def, cairn_vec3 impulse,
                                  const cairn_position *point, cairn_error *error);
bool cairn_body_apply_impulse(cairn_physics *physics, cairn_body_handle body, cairn_vec3 impulse,
                              const cairn_position *point, cairn_error *error);

/* Adds to what acts at a dynamic body's centre of mass throughout the next step, and only then. */
bool cairn_force_check(cairn_vec3 force, cairn_vec3 torque, cairn_error *error);
bool cairn_body_add_force(cairn_physics *physics, cairn_body_handle body, cairn_vec3 force,
                          cairn_vec3 torque, cairn_error *error);

/* ---- Characters: the body must be one ---- */

/* The input holds until the next. A jump is tried once, in the next step, whatever input follows
 * before that. One that asks for nothing new lets a sleeper sleep. */
bool cairn_character_check_input(cairn_character_input input, cairn_error *error);
bool cairn_character_set_input(cairn_physics *physics, cairn_body_handle body,
                               cairn_character_input input, cairn_error *error);
cairn_character_input cairn_character_get_input(const cairn_physics *physics,
                                                cairn_body_handle body);

/* Its `ground` is a tag. Among static and kinematic bodies, cairn_mover_step goes on from it as the
 * engine will. */
cairn_character_state cairn_character_get_state(const cairn_physics *physics,
                                                cairn_body_handle body);

/* ---- Joints ---- */

/* A joint has six axes, each free, locked, limited, sprung or driven. The types are presets. */
typedef enum cairn_joint_type {
    CAIRN_JOINT_FIXED,
    CAIRN_JOINT_BALL,
    CAIRN_JOINT_HINGE,
    CAIRN_JOINT_SLIDER,
    CAIRN_JOINT_DISTANCE,
    CAIRN_JOINT_GRAB,    /* a soft pull of a point of `a` towards a target; there is no `b` */
    CAIRN_JOINT_GENERIC, /* all that it does is in `axes` */
    CAIRN_JOINT_WHEEL,   /* `a` turns about its x, and rides and steers on b's y */
    CAIRN_JOINT_TYPE_COUNT,
} cairn_joint_type;

/* Along and about the axes of the joint's frame. */
typedef enum cairn_axis {
    CAIRN_AXIS_X,
    CAIRN_AXIS_Y,
    CAIRN_AXIS_Z,
    CAIRN_AXIS_ROTATION_X,
    CAIRN_AXIS_ROTATION_Y,
    CAIRN_AXIS_ROTATION_Z,
    CAIRN_AXIS_COUNT,
} cairn_axis;

typedef struct cairn_joint_limits {
    bool enabled;
    float low, high;
} cairn_joint_limits;

typedef struct cairn_joint_motor {
    float speed;     /* for a servo, the most, where zero means no limit */
    float max_force; /* or torque; zero turns the motor off */
    bool servo;      /* it goes to `target`, and holds */
    float target;
} cairn_joint_motor;

/* Either the first pair, which follows the mass that the joint's own two bodies offer, or the
 * second. All zero is no spring. */
typedef struct cairn_joint_spring {
    float frequency;           /* Hz */
    float damping;             /* ratio: 1 is critical */
    float stiffness;           /* N/m, or N·m per radian */
    float damping_coefficient; /* N·s/m, or N·m·s per radian */
} cairn_joint_spring;

/* A zeroed one is locked. */
typedef struct cairn_joint_axis {
    bool unlocked;
    cairn_joint_limits limits;
    cairn_joint_motor motor;
    cairn_joint_spring spring;
    float rest; /* where the spring pulls to */
} cairn_joint_axis;

/* Where a joint sits on its bodies. */
typedef struct cairn_joint_frames {
    cairn_transform a; /* in a's own frame; its x is the axis */
    cairn_pose b;      /* in b's own frame, or the world's if there is no `b` */
    /* Of the free rotations, counting whole turns: a hinge's or an axle's, and then that of the
     * second of two, such as a wheel's steering. */
    float angle, outer_angle;
    float camber;       /* a wheel's: by which its axle leans towards its suspension's axis */
    cairn_quat initial; /* b's rotation at creation, in which a ball's `target_rotation` is given */
} cairn_joint_frames;

/* A joint's position is that of `a` relative to `b`, from zero at creation: a hinge's or an axle's
 * angle, or a slider's travel. A distance joint's is its length. A ball's is the angle by which `a`
 * has swung the axis, and only its upper limit counts. */
typedef struct cairn_joint_def {
    cairn_joint_type type;
    uint64_t tag;
    cairn_body_handle a;
    cairn_body_handle b; /* zeroed for the world */
    cairn_joint_frames frames;
    cairn_joint_limits limits; /* of its position */
    /* Drives its position. A ball's turns it about its axis, or as a servo to `target_rotation`. A
     * grab's `max_force` bounds its pull; zero means 100 g. */
    cairn_joint_motor motor;
    /* Pulls its position to `rest`, and a ball or a fixed joint to its first pose. For a grab, zero
     * means 5 Hz, critically damped. */
    cairn_joint_spring spring;
    float rest; /* a distance joint with no limits, motor or spring is a rod of this length */
    float break_force;  /* zero for never */
    float break_torque; /* zero for never */
    float friction; /* the force or torque that resists its free motions; a wheel's axle alone */
    bool collide;   /* its bodies still collide with each other */
    cairn_joint_limits twist_limits; /* a ball's, about its axis */
    cairn_quat target_rotation;      /* a ball servo's: from the first pose, in the world's axes */
    /* A generic joint's. A wheel has its suspension in CAIRN_AXIS_Y, and its steering, if that is
     * unlocked, in CAIRN_AXIS_ROTATION_Y. */
    cairn_joint_axis axes[CAIRN_AXIS_COUNT];
} cairn_joint_def;

/* Frames for bodies at these poses (`b` is NULL for the world), from anchors and an axis in world
 * coordinates. The anchors differ only for a distance joint. Fails for an axis with no direction
 * or an anchor outside the world. */
bool cairn_joint_make_frames(const cairn_pose *a, const cairn_pose *b, cairn_position anchor_a,
                             cairn_position anchor_b, cairn_vec3 axis, cairn_joint_frames *frames,
                             cairn_error *error);

/* The same for a generic joint, whose frame has this pose in the world. */
bool cairn_joint_make_generic_frames(const cairn_pose *a, const cairn_pose *b, cairn_pose frame,
                                     cairn_joint_frames *frames, cairn_error *error);

/* The same for a wheel. Fails if the axle and the suspension's axis are within 30° of each other.
 */
bool cairn_joint_make_wheel_frames(const cairn_pose *a, const cairn_pose *b, cairn_position anchor,
                                   cairn_vec3 axle, cairn_vec3 suspension,
                                   cairn_joint_frames *frames, cairn_error *error);

/* Checks all but the handles, which must differ. A joint with no dynamic body does nothing. */
bool cairn_joint_check(const cairn_joint_def *def, cairn_error *error);

bool cairn_joint_create(cairn_physics *physics, const cairn_joint_def *def,
                        cairn_joint_handle *joint, cairn_error *error);
void cairn_joint_destroy(cairn_physics *physics, cairn_joint_handle joint);
bool cairn_joint_exists(const cairn_physics *physics, cairn_joint_handle joint);

/* Creating a joint from this gives the same joint, however its bodies have moved since. */
cairn_joint_def cairn_joint_get_def(const cairn_physics *physics, cairn_joint_handle joint);

/* Changes all but the type and the bodies, and wakes those. A grab's target is `frames.b`. */
bool cairn_joint_set_def(cairn_physics *physics, cairn_joint_handle joint,
                         const cairn_joint_def *def, cairn_error *error);

typedef struct cairn_joint_state {
    float position, speed; /* for a generic joint, of its first unlocked axis */
    float axis_positions[CAIRN_AXIS_COUNT];
    float axis_speeds[CAIRN_AXIS_COUNT];
    cairn_vec3 force; /* on `a`, at the end of the last step */
    cairn_vec3 torque;
} cairn_joint_state;

cairn_joint_state cairn_joint_get_state(const cairn_physics *physics, cairn_joint_handle joint);

/* ---- Queries ---- */

typedef struct cairn_query_filter {
    uint32_t mask;                                /* of the groups to find */
    bool sensors;                                 /* find them too */
    bool (*accepts)(void *context, uint64_t tag); /* optional */
    void *context;
    cairn_query_budget *budget; /* optional; if it is exceeded, the result means nothing */
    /* Searches on past a hit. The cost then does not depend on the order of the bodies. */
    bool exhaustive;
} cairn_query_filter;

typedef struct cairn_query_result {
    bool hit;

    uint64_t tag; /* the body that a cast hit first */
    cairn_cast_hit at;
} cairn_query_result;

/* The caller checks that the ray is finite, and the direction and rotation are of unit length. The
 * shape is any but a mesh. See geometry/cast.h for casts that start inside something. */
cairn_query_result cairn_physics_cast_ray(const cairn_physics *physics, const cairn_ray *ray,
                                          const cairn_query_filter *filter);
cairn_query_result cairn_physics_cast_shape(const cairn_physics *physics, const cairn_shape *shape,
                                            cairn_quat rotation, const cairn_ray *ray,
                                            const cairn_query_filter *filter);

/* Calls `found` for each body that the shape overlaps, in no set order. It may not change the
 * world. */
cairn_query_result cairn_physics_overlap(const cairn_physics *physics,
                                         const cairn_placed_shape *shape,
                                         const cairn_query_filter *filter,
                                         void (*found)(void *context, uint64_t tag), void *context);

/* ---- What happened ---- */

typedef enum cairn_event_type {
    CAIRN_EVENT_CONTACT_BEGIN,
    CAIRN_EVENT_CONTACT_END,
    CAIRN_EVENT_SENSOR_ENTER, /* `a` is the sensor */
    CAIRN_EVENT_SENSOR_LEAVE,
    CAIRN_EVENT_SLEEP,
    CAIRN_EVENT_WAKE,
    CAIRN_EVENT_JOINT_BROKEN,  /* the joint is gone */
    CAIRN_EVENT_JOINT_REMOVED, /* with one of its bodies */
    CAIRN_EVENT_LEFT_WORLD,    /* the body is gone */
    CAIRN_EVENT_DIVERGED,      /* the solver's result was unsound, so the body was stopped */
} cairn_event_type;

typedef struct cairn_event {
    cairn_event_type type;
    float impulse;        /* a beginning contact's, over that step; a broken joint's force */
    uint64_t a, b;        /* the bodies' tags; `b` is zero if there is only one */
    uint64_t joint;       /* its tag */
    cairn_position point; /* of a contact, or where the body left the world */
    cairn_vec3 normal;    /* of a contact, from `a` to `b` */
} cairn_event;

/* All since the last clearing, by steps and by calls. Good until the next call that changes the
 * world. */
typedef struct cairn_physics_changes {
    const cairn_event *events; /* in order */
    uint32_t event_count;
    /* Each body whose pose or sleep may have changed, once. Some may have been destroyed since. */
    const cairn_body_handle *changed;
    uint32_t changed_count;
} cairn_physics_changes;

/* Which events to record, as bits 1 << cairn_event_type. At first, none but the last four, which
 * are always recorded. */
void cairn_physics_select_events(cairn_physics *physics, uint32_t types);

cairn_physics_changes cairn_physics_get_changes(const cairn_physics *physics);
void cairn_physics_clear_changes(cairn_physics *physics);

/* ---- Snapshots ---- */

/* Appends a versioned snapshot of everything but the shapes, the changes, and forces that wait for
 * the next step. */
void cairn_physics_save(const cairn_physics *physics, cairn_buffer *snapshot);

/* Lends the shape of the body with this tag, or gives NULL if it knows no such body. */
typedef cairn_shape *cairn_shape_finder(void *context, uint64_t tag);

/* A world that goes on bit for bit as the saved one would, or NULL for a damaged or newer snapshot.
 * A body that was saved with an unsound rotation or velocity is stopped, as a divergence. */
cairn_physics *cairn_physics_load(cairn_bytes snapshot, cairn_physics_machine machine,
                                  cairn_shape_finder *find_shape, void *context,
                                  cairn_error *error);

/* Walk the live handles: start with a zeroed one, and stop at false. */
bool cairn_physics_next_body(const cairn_physics *physics, cairn_body_handle *body);
bool cairn_physics_next_joint(const cairn_physics *physics, cairn_joint_handle *joint);
