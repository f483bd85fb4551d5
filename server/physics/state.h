/* The whole state of a world, which the engine's own files share. */
#pragma once

#include "server/physics/bodies/body.h"
#include "server/physics/broadphase/broadphase.h"
#include "server/physics/change_log.h"
#include "server/physics/characters/character.h"
#include "server/physics/contacts/pair.h"
#include "server/physics/islands/island.h"
#include "server/physics/joints/joint.h"
#include "server/physics/support/pool.h"
#include "server/physics/tuning.h"

typedef enum cairn_active_contact_flag {
    CAIRN_CONTACT_HAS_RESTITUTION = 1 << 0,
    CAIRN_CONTACT_A_IMMOVABLE = 1 << 1, /* it is static or kinematic */
    CAIRN_CONTACT_B_IMMOVABLE = 1 << 2,
    CAIRN_CONTACT_IS_IMPACT = 1 << 3,    /* its bodies are closing fast */
    CAIRN_CONTACT_AWAITS_BREAK = 1 << 4, /* it acts only once their joints have broken */
    CAIRN_CONTACT_IS_SUNK = 1 << 5, /* an immovable surface is near the dynamic body's centre */
    CAIRN_CONTACT_ONE_IMMOVABLE = CAIRN_CONTACT_A_IMMOVABLE | CAIRN_CONTACT_B_IMMOVABLE,
} cairn_active_contact_flag;

/* A contact of a linked pair, summarised for the solver's plan. The list is made in each step. */
typedef struct cairn_active_contact {
    uint32_t a, b;
    uint32_t contact;
    float clearance;       /* metres that the bodies can close before it must be solved */
    float specific_load;   /* m/s², weighted by how much it makes a stack lean */
    float unweighted_load; /* the same, as it is */
    float load;            /* N: its recent mean */
    uint8_t point_count;   /* zero if it is not to be solved */
    uint8_t flags;
    uint8_t roles;
} cairn_active_contact;

typedef CAIRN_ARRAY(cairn_active_contact) cairn_active_contacts;

static inline uint32_t cairn_dynamic_body_of(const cairn_active_contact *active)
{
    return active->flags & CAIRN_CONTACT_B_IMMOVABLE ? active->a : active->b;
}

struct cairn_physics {
    cairn_physics_settings settings;
    cairn_physics_stats stats;
    uint64_t max_crowding;
    uint64_t max_solver_work;
    bool has_conveyors; /* some body has had a surface velocity */
    uint64_t steps;
    float dt; /* of the current step */

    /* By slot. */
    CAIRN_ARRAY(cairn_body) bodies;
    CAIRN_ARRAY(cairn_body_motion) motions;
    CAIRN_ARRAY(cairn_body_node) nodes;
    CAIRN_ARRAY(cairn_body_slot) slots;
    cairn_index_array free_bodies;

    cairn_sorted_list awake; /* keyed by slot; between steps, some may have stopped or gone */
    cairn_index_array
        motion_resets;        /* bodies whose `last` motion is zeroed after the narrow phase */
    cairn_index_array loaded; /* bodies with a force for the next step */
    cairn_broadphase broadphase;
    cairn_pairs pairs;
    cairn_joints joints;
    cairn_islands islands;
    cairn_characters characters;
    cairn_change_log changes;
    cairn_active_contacts active_contacts;

    uint32_t threads;
    cairn_workers *workers;
    const struct cairn_contact_kernel *kernel;
    uint32_t peak_awake; /* bodies, since the working memory was last trimmed */

    /* Each phase's working memory. */
    struct cairn_bounds_workspace *bounds;
    struct cairn_narrowphase *narrowphase;
    struct cairn_solver *solver;
    struct cairn_ccd *ccd;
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
    return &physics->islands.all.items[physics->nodes.items[body].island];
}

static inline bool cairn_is_mesh(const cairn_physics *physics, uint32_t body)
{
    return physics->bodies.items[body].measures->is_surface;
}

static inline bool cairn_body_is_live(const cairn_physics *physics, uint32_t slot)
{
    return slot < physics->bodies.count && cairn_body_in_use(&physics->bodies.items[slot]);
}

static inline bool cairn_is_dynamic(const cairn_physics *physics, uint32_t body)
{
    return (physics->nodes.items[body].flags & CAIRN_BODY_IS_DYNAMIC) != 0;
}

static inline bool cairn_is_asleep(const cairn_physics *physics, uint32_t body)
{
    return (physics->nodes.items[body].flags & CAIRN_BODY_PERSISTENT_FLAGS) ==
           CAIRN_BODY_IS_DYNAMIC;
}

/* A kinematic body that is moving. */
static inline bool cairn_is_moving_kinematic(const cairn_physics *physics, uint32_t body)
{
    return (physics->nodes.items[body].flags & CAIRN_BODY_PERSISTENT_FLAGS) == CAIRN_BODY_IS_AWAKE;
}

/* Whether two bodies that are not dynamic have contacts, which are reported but never solved. */
static inline bool cairn_reports_kinematic_contacts(const cairn_physics *physics, uint32_t a,
                                                    uint32_t b)
{
    const cairn_body_properties *first = &physics->bodies.items[a].properties;
    const cairn_body_properties *second = &physics->bodies.items[b].properties;
    return (first->type == CAIRN_BODY_KINEMATIC && first->kinematic_contacts) ||
           (second->type == CAIRN_BODY_KINEMATIC && second->kinematic_contacts);
}

/* Whether another body is solid to this one. */
static inline bool cairn_bodies_collide(const cairn_physics *physics, uint32_t slot, uint32_t other)
{
    const cairn_proxy *proxies = physics->broadphase.proxies.items;
    return other != slot && cairn_proxies_match(&proxies[slot], &proxies[other]) &&
           !physics->bodies.items[other].properties.sensor &&
           cairn_joints_between(physics, slot, other) == CAIRN_NOT_JOINTED;
}

/* Records that a body's pose or sleep may have changed. */
static inline void cairn_note_change(cairn_physics *physics, uint32_t body)
{
    cairn_body_slot *entry = &physics->slots.items[body];
    if (!entry->in_change_log) {
        entry->in_change_log = true;
        cairn_array_push(&physics->changes.changed, (cairn_body_handle){body, entry->generation});
    }
}
