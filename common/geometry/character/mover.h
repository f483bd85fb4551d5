/* The character mover: an upright capsule that walks, steps, jumps and slides. Up is +y.
 *
 * A step is a pure function of the state, one input and the bodies around, so the server and a
 * predicting client get the same result. Nothing is allocated, and only + - * / and square roots
 * are used. */
#pragma once

#include "common/geometry/aabb.h"
#include "common/geometry/character/settings.h"
#include "common/geometry/shape.h"

/* Seconds. A longer step is divided into equal ones, by the engine and the mover alike. */
#define CAIRN_MAX_STEP (1.0 / 29.9)

/* A zeroed one stands still. The numbers must be finite. */
typedef struct cairn_character_input {
    cairn_vec3 direction; /* a share of its speed; y is ignored, and longer than 1 counts as 1 */
    float facing;         /* radians about y */
    bool has_facing;      /* without one it keeps its facing, and turns with its ground */
    bool jump;
} cairn_character_input;

static inline bool cairn_input_walks(cairn_character_input input)
{
    return input.direction.x != 0 || input.direction.z != 0;
}

/* All that a step remembers. For a new character, give the pose and leave the rest zeroed. */
typedef struct cairn_character_state {
    cairn_pose pose;            /* of the capsule's centre, turned only about y */
    cairn_vec3 velocity;        /* in the world, but without the climb of a slope or a step */
    cairn_vec3 ground_velocity; /* of its ground underfoot; in the air, of the one that it left */
    cairn_vec3 ground_normal;   /* of its ground, or of a slope that it slides down; or zero */
    uint64_t ground;            /* the id of the body that it stands on, or zero */
} cairn_character_state;

/* A body that the character collides with, as it is at the end of the step. */
typedef struct cairn_obstacle {
    uint64_t id; /* not zero */
    const cairn_shape *shape;
    cairn_pose pose;
    cairn_vec3 center;   /* the point that it turns about, in its own frame */
    cairn_vec3 velocity; /* of that point */
    cairn_vec3 angular_velocity;
    cairn_vec3 surface_velocity; /* a conveyor's, in the body's frame */
    bool is_dynamic;             /* so it can stop the character, but does not sweep it along */
} cairn_obstacle;

typedef struct cairn_obstacle_list {
    const cairn_obstacle *items;
    uint32_t count;
} cairn_obstacle_list;

/* Gives at least the bodies whose bounds overlap `box`, without sensors or the character itself.
 * The list must last until the next call. Its order decides ties, and so the last bits. */
typedef cairn_obstacle_list cairn_obstacle_finder(void *context, cairn_aabb box);

typedef struct cairn_capsule_mover {
    const cairn_shape *capsule;
    cairn_character_settings settings;
    cairn_vec3 gravity;
    cairn_obstacle_finder *find_obstacles;
    void *context;
} cairn_capsule_mover;

/* Advances a character by one tick of `dt` seconds. */
void cairn_mover_step(const cairn_capsule_mover *mover, cairn_character_state *state,
                      cairn_character_input input, double dt);

/* The two halves of a step of at most CAIRN_MAX_STEP, between which the engine moves the other
 * bodies. The first applies the input to the velocity and the facing, and looks at no obstacle. */
void cairn_mover_steer(const cairn_capsule_mover *mover, cairn_character_state *state,
                       cairn_character_input input, float dt);
void cairn_mover_move(const cairn_capsule_mover *mover, cairn_character_state *state,
                      cairn_character_input input, float dt);

/* The part of a unit rotation that is about y. One that has no other keeps its bits. */
cairn_quat cairn_upright_rotation(cairn_quat rotation);
