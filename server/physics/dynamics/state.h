/* The parts of a world, as the engine's own files share them. */
#pragma once

#include "server/physics/broadphase/broadphase.h"
#include "server/physics/dynamics/body.h"
#include "server/physics/dynamics/island.h"
#include "server/physics/dynamics/joint.h"
#include "server/physics/dynamics/news.h"
#include "server/physics/dynamics/pair.h"
#include "server/physics/support/pool.h"
#include "server/physics/tuning.h"

typedef enum cairn_touch_flag {
    CAIRN_TOUCH_BOUNCY = 1 << 0,
    CAIRN_TOUCH_A_IMMOVABLE = 1 << 1, /* it is static or kinematic */
    CAIRN_TOUCH_B_IMMOVABLE = 1 << 2,
    CAIRN_TOUCH_HARD = 1 << 3,    /* its bodies are closing fast */
    CAIRN_TOUCH_BRITTLE = 1 << 4, /* it acts only once their joints are torn */
    CAIRN_TOUCH_IMMOVABLE = CAIRN_TOUCH_A_IMMOVABLE | CAIRN_TOUCH_B_IMMOVABLE,
} cairn_touch_flag;

/* A contact of a linked pair: what the solver may have to solve in this step. */
typedef struct cairn_touch {
    uint32_t a, b;
    uint32_t contact;
    float leeway; /* metres that the bodies can close before it must be solved */
    float strain;
    float load;          /* N, of late */
    uint8_t point_count; /* zero if it is not to be solved */
    uint8_t flags;
    uint8_t roles;
} cairn_touch;

typedef CAIRN_ARRAY(cairn_touch) cairn_touches;

static inline uint32_t cairn_touch_dynamic_body(const cairn_touch *touch)
{
    return touch->flags & CAIRN_TOUCH_B_IMMOVABLE ? touch->a : touch->b;
}

struct cairn_physics {
    cairn_physics_settings settings;
    cairn_physics_stats stats;
    uint64_t steps;
    float dt; /* of the step in hand */

    /* By slot. */
    CAIRN_ARRAY(cairn_body) bodies;
    CAIRN_ARRAY(cairn_body_motion) motions;
    CAIRN_ARRAY(cairn_seat) seats;
    CAIRN_ARRAY(cairn_ticket) tickets;
    cairn_index_array spare_bodies;

    cairn_roster awake; /* keyed by slot; between steps, some may have stopped or gone */
    cairn_index_array
        nudged; /* bodies whose motion must be forgotten once their pairs have seen it */
    cairn_index_array loaded; /* bodies with a force for the next step */
    cairn_broadphase broadphase;
    cairn_pairs pairs;
    cairn_joints joints;
    cairn_islands islands;
    cairn_news news;
    cairn_touches touches;

    uint32_t threads;
    cairn_workers *workers;
    const struct cairn_kernel *kernel;
    uint32_t busiest; /* bodies, since the working memory was last trimmed */

    /* Each phase's working memory. */
    struct cairn_bounds *bounds;
    struct cairn_narrowphase *narrowphase;
    struct cairn_seams *seams;
    struct cairn_solver *solver;
    struct cairn_strays *strays;
};

static inline uint32_t cairn_awake_slot(const cairn_physics *physics, uint32_t place)
{
    return (uint32_t)physics->awake.items[place].key;
}

static inline cairn_joint *cairn_awake_joint(const cairn_physics *physics, uint32_t place)
{
    return &physics->joints.all.items[physics->joints.awake.items[place].key];
}

static inline cairn_island *cairn_island_of(const cairn_physics *physics, uint32_t body)
{
    return &physics->islands.all.items[physics->seats.items[body].island];
}

static inline bool cairn_is_mesh(const cairn_physics *physics, uint32_t body)
{
    return physics->bodies.items[body].measures->volume == 0;
}

static inline bool cairn_is_dynamic(const cairn_physics *physics, uint32_t body)
{
    return (physics->seats.items[body].flags & CAIRN_SEAT_DYNAMIC) != 0;
}

static inline bool cairn_is_asleep(const cairn_physics *physics, uint32_t body)
{
    return (physics->seats.items[body].flags & CAIRN_SEAT_LASTING) == CAIRN_SEAT_DYNAMIC;
}

/* A kinematic body that is moving. */
static inline bool cairn_is_mover(const cairn_physics *physics, uint32_t body)
{
    return (physics->seats.items[body].flags & CAIRN_SEAT_LASTING) == CAIRN_SEAT_AWAKE;
}

/* Tells the caller that a body's pose or sleep may have changed. */
static inline void cairn_note_change(cairn_physics *physics, uint32_t body)
{
    cairn_ticket *ticket = &physics->tickets.items[body];
    if (!ticket->in_news) {
        ticket->in_news = true;
        cairn_array_push(&physics->news.changed, (cairn_body_handle){body, ticket->generation});
    }
}
