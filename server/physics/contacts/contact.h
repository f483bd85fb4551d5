/* A persistent contact: a manifold, with the forces that warm-start its next solve. A load is a
 * force along the normal. */
#pragma once

#include "common/geometry/collide.h"

/* What the solver found that a contact does. The first three need it loaded and at rest. */
typedef enum cairn_contact_role {
    CAIRN_CONTACT_PRESSES = 1 << 0,
    CAIRN_CONTACT_SUPPORTS_A = 1 << 1, /* against gravity */
    CAIRN_CONTACT_SUPPORTS_B = 1 << 2,
    CAIRN_CONTACT_IS_LEVEL = 1 << 3,
    CAIRN_CONTACT_IS_STILL = 1 << 4,
    CAIRN_CONTACT_IS_UNEQUAL = 1 << 5, /* one of two dynamic bodies is far the heavier */
    CAIRN_CONTACT_IS_STEADY = CAIRN_CONTACT_IS_LEVEL | CAIRN_CONTACT_IS_STILL, /* either */
    CAIRN_CONTACT_ALL_ROLES = (1 << 6) - 1,
} cairn_contact_role;

/* The solver gathers this four floats at a time, so the fields come in fours. Vectors are in world
 * axes. The second tangent is normal × tangent. */
typedef struct cairn_contact {
    float gaps[CAIRN_MAX_MANIFOLD_POINTS];       /* CAIRN_NO_GAP beyond `point_count` */
    float loads[CAIRN_MAX_MANIFOLD_POINTS];      /* N */
    float mean_loads[CAIRN_MAX_MANIFOLD_POINTS]; /* over about CAIRN_MEAN_LOAD_TIME */

    float specific_load; /* m/s²: its recent load over the lighter body's mass */
    float impulse;       /* N·s: along the normal, over the last step */
    float roles;         /* cairn_contact_role bits */
    float twist;         /* N·m about the normal */

    uint32_t next; /* the pair's next contact */
    uint16_t part_a, part_b;
    uint8_t point_count;
    bool swept;
    bool solved;       /* at least once, so that zero loads mean that it is unloaded */
    bool current;      /* the last step solved it, and so kept its gaps up to date */
    float mean_radius; /* of the face or line that the points stand for, as a fraction of theirs */

    float friction_force[2]; /* N, along the tangents */
    float rolling_torque[2]; /* N·m, about the tangents */

    cairn_vec3 normal; /* from a to b */
    float friction;
    cairn_vec3 tangent;
    float rolling_radius; /* the resisting torque for each newton of load */
    cairn_vec3 arm_a;     /* from a's centre of mass to the middle of the points on a */
    float patch_radius;
    cairn_vec3 arm_b;
    float restitution;

    float along[CAIRN_MAX_MANIFOLD_POINTS]; /* each point, from the middle along the tangents */
    float across[CAIRN_MAX_MANIFOLD_POINTS];
} cairn_contact;

_Static_assert(sizeof(cairn_contact) == 12 * sizeof(float[4]), "the fields come in fours");

/* Metres: a gap that never closes. */
#define CAIRN_NO_GAP 1e6f

static inline float cairn_contact_gap(const cairn_contact *contact)
{
    const float *gaps = contact->gaps;
    return cairn_min(cairn_min(gaps[0], gaps[1]), cairn_min(gaps[2], gaps[3]));
}

static inline float cairn_loads_sum(const float loads[CAIRN_MAX_MANIFOLD_POINTS])
{
    return (loads[0] + loads[1]) + (loads[2] + loads[3]);
}

static inline uint32_t cairn_contact_loaded_points(const cairn_contact *contact)
{
    const float *loads = contact->loads;
    return (uint32_t)((loads[0] > 0) + (loads[1] > 0) + (loads[2] > 0) + (loads[3] > 0));
}

static inline cairn_vec3 cairn_contact_bitangent(const cairn_contact *contact)
{
    return vec3_cross(contact->normal, contact->tangent);
}

/* A point's offset from the middle. */
static inline cairn_vec3 cairn_contact_point_offset(const cairn_contact *contact, uint32_t point)
{
    return vec3_add_scaled(vec3_scale(contact->tangent, contact->along[point]),
                           cairn_contact_bitangent(contact), contact->across[point]);
}

/* Where the two bodies' centres of mass are, from b's origin. */
typedef struct cairn_contact_centers {
    cairn_vec3 a, b;
} cairn_contact_centers;

/* Sets the geometry from a manifold, and zeroes the rest. `shift` is b's motion relative to a in
 * the step. */
void cairn_contact_from_manifold(cairn_contact *contact, const cairn_manifold *manifold,
                                 cairn_contact_centers centers, cairn_vec3 shift);

/* Copies the warm start from the contact that it replaces. */
void cairn_contact_inherit(cairn_contact *contact, const cairn_contact *old);

/* Multiplies its cached forces by `fraction`. */
void cairn_contact_scale_warm_start(cairn_contact *contact, float fraction);

/* Discards all that the solver wrote, which need not be finite. It must then be generated anew. */
void cairn_contact_clear_results(cairn_contact *contact);
