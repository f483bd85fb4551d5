#include "server/physics/contacts/continuous.h"

#include "common/math/rotation_vector.h"
#include "server/physics/broadphase/bounds.h"
#include "server/physics/contacts/assembly.h"
#include "server/physics/state.h"

enum {
    CCD_GRAIN = 16
};

typedef struct ccd_body {
    uint32_t body;
    float kept; /* the fraction of its move before the first impact */
} ccd_body;

struct cairn_ccd {
    CAIRN_ARRAY(ccd_body) found;
    cairn_assemblies assemblies; /* of those that have joints */
    uint32_t threads;
    cairn_index_array hits[]; /* by thread */
};

cairn_ccd *cairn_ccd_create(uint32_t threads)
{
    cairn_ccd *ccd = cairn_allocate(1, sizeof *ccd + threads * sizeof(cairn_index_array));
    ccd->threads = threads;
    return ccd;
}

void cairn_ccd_destroy(cairn_ccd *ccd)
{
    for (uint32_t i = 0; i < ccd->threads; i++) {
        cairn_array_free(&ccd->hits[i]);
    }
    cairn_array_free(&ccd->found);
    cairn_assemblies_free(&ccd->assemblies);
    free(ccd);
}

/* The fraction of `shift`, which ends where the body is, at which its core meets the obstacle. */
static float time_of_impact(const cairn_body *body, cairn_vec3 shift, const cairn_body *obstacle,
                            float safe_distance)
{
    const float distance = vec3_length(shift);
    if (distance <= safe_distance) {
        return 1;
    }
    const cairn_placed_shape target = {obstacle->properties.shape, cairn_body_pose(obstacle)};
    const cairn_vec3 start = vec3_sub(cairn_body_shape_offset(body, body->rotation), shift);
    const cairn_ray path = {position_add(body->center, start), vec3_scale(shift, 1 / distance),
                            distance};
    return cairn_cast_core(&target, body->properties.shape, body->rotation, &path) / distance;
}

/* A rotating obstacle must be hit both in the world's frame and in its own. The first test alone
 * would put a ball back behind the bat that struck it. The second alone takes a chord, which would
 * cut through a wheel that spins beside the body. */
static float time_of_impact_with(const cairn_physics *physics, uint32_t slot, uint32_t other)
{
    const cairn_body *body = &physics->bodies.items[slot];
    const cairn_body *obstacle = &physics->bodies.items[other];
    const cairn_motion_bound moved = physics->motions.items[other].last;
    const cairn_vec3 shift = vec3_sub(physics->motions.items[slot].last.shift, moved.shift);
    const bool sunk = (physics->nodes.items[slot].flags & CAIRN_BODY_IS_SUNK) &&
                      !cairn_is_dynamic(physics, other);
    const float safe_distance = sunk ? CAIRN_MIN_SPEED : body->measures->inner_radius / 2;
    const float fraction = time_of_impact(body, shift, obstacle, safe_distance);
    if (fraction == 1 || moved.swing == 0) {
        return fraction;
    }
    const cairn_vec3 end = position_sub(body->center, obstacle->center);
    const cairn_vec3 start =
        quat_rotate(quat_from_rotation_vector(obstacle->delta_rotation), vec3_sub(end, shift));
    return time_of_impact(body, vec3_sub(end, start), obstacle, safe_distance) < 1 ? fraction : 1;
}

/* Parts of one assembly are left to their contacts, or a flailing limb would stall it in flight. */
static bool is_obstacle(const cairn_physics *physics, uint32_t slot, uint32_t other)
{
    const uint32_t assembly = cairn_assembly_of(&physics->ccd->assemblies, slot);
    return (assembly == CAIRN_NO_INDEX ||
            assembly != cairn_assembly_of(&physics->ccd->assemblies, other)) &&
           cairn_bodies_collide(physics, slot, other);
}

/* A shape that is hollow at its centre has a core in each part. */
static cairn_aabb core_bounds(const cairn_body *body)
{
    const float radius = body->measures->inner_radius;
    if (radius == 0 || body->own_measures) {
        return cairn_bounds_of(body->properties.shape, cairn_body_pose(body));
    }
    const cairn_vec3 center = position_to_vec3(body->center);
    return aabb_grow((cairn_aabb){center, center}, radius + CAIRN_BOX_ROUNDING);
}

static void cast_bodies(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    const cairn_physics *physics = context;
    cairn_index_array *hits = &physics->ccd->hits[worker];
    for (uint32_t i = begin; i < end; i++) {
        ccd_body *traced = &physics->ccd->found.items[i];
        const cairn_aabb path =
            aabb_sweep(core_bounds(&physics->bodies.items[traced->body]),
                       vec3_negate(physics->motions.items[traced->body].last.shift));
        hits->count = 0;
        if (!physics->broadphase.proxies.items[traced->body].deferred) { /* see crowding.h */
            cairn_tree_search(&physics->broadphase.moving_tree, path, hits, UINT32_MAX);
        }
        cairn_tree_search(&physics->broadphase.static_tree, path, hits, UINT32_MAX);
        for (uint32_t k = 0; k < hits->count; k++) {
            if (is_obstacle(physics, traced->body, hits->items[k])) {
                traced->kept = cairn_min(
                    traced->kept, time_of_impact_with(physics, traced->body, hits->items[k]));
            }
        }
    }
}

/* Other bodies can press a sunk one through a surface by many short moves. */
static void flag_sunk_bodies(cairn_physics *physics)
{
    const cairn_body_motion *motions = physics->motions.items;
    for (uint32_t i = 0; i < physics->active_contacts.count; i++) {
        const cairn_active_contact *active = &physics->active_contacts.items[i];
        if ((active->flags & CAIRN_CONTACT_IS_SUNK) &&
            vec3_dot(vec3_sub(motions[active->b].last.shift, motions[active->a].last.shift),
                     physics->pairs.contacts.items[active->contact].normal) < 0) {
            physics->nodes.items[cairn_dynamic_body_of(active)].flags |=
                CAIRN_BODY_IS_SUNK | CAIRN_BODY_NEEDS_CCD;
        }
    }
}

static int compare_times(const void *left, const void *right)
{
    const ccd_body *a = left;
    const ccd_body *b = right;
    return a->kept != b->kept ? (a->kept > b->kept) - (a->kept < b->kept)
                              : (a->body > b->body) - (a->body < b->body);
}

/* Keeps those that hit something, with the earliest first, which then decides for its assembly. */
static void sort_impacts(cairn_ccd *ccd)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < ccd->found.count; i++) {
        ccd->found.items[count] = ccd->found.items[i];
        count += ccd->found.items[i].kept < 1;
    }
    ccd->found.count = count;
    if (count > 1 && ccd->assemblies.members.count > 0) {
        qsort(ccd->found.items, count, sizeof *ccd->found.items, compare_times);
    }
}

static void rewind_to_impact(cairn_physics *physics, ccd_body traced)
{
    cairn_assemblies *assemblies = &physics->ccd->assemblies;
    const cairn_motion_bound last = physics->motions.items[traced.body].last;
    if (last.swing == CAIRN_TELEPORT_SWING) {
        return; /* it has gone back with its assembly */
    }
    if (cairn_assembly_of(assemblies, traced.body) != CAIRN_NO_INDEX &&
        vec3_length(last.shift) * (1 - traced.kept) > CAIRN_LONE_REWIND_DISTANCE) {
        cairn_assembly_rewind(assemblies, physics, traced.body, traced.kept);
    } else {
        cairn_body_rewind(physics, traced.body, traced.kept);
    }
}

void cairn_ccd_rewind_bodies(cairn_physics *physics)
{
    cairn_ccd *ccd = physics->ccd;
    flag_sunk_bodies(physics);
    ccd->found.count = 0;
    for (uint32_t i = 0; i < physics->awake.count; i++) {
        const uint32_t slot = cairn_awake_slot(physics, i);
        if (physics->nodes.items[slot].flags & CAIRN_BODY_NEEDS_CCD) {
            cairn_array_push(&ccd->found, (ccd_body){slot, 1});
            if (physics->bodies.items[slot].first_joint != CAIRN_NO_INDEX) {
                cairn_assemblies_add(&ccd->assemblies, physics, slot);
            }
        }
    }
    cairn_workers_run(physics->workers, cast_bodies, physics, ccd->found.count, CCD_GRAIN);
    sort_impacts(ccd);
    for (uint32_t i = 0; i < ccd->found.count; i++) {
        rewind_to_impact(physics, ccd->found.items[i]);
    }
    cairn_assemblies_clear(&ccd->assemblies);
}
