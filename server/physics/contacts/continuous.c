#include "server/physics/contacts/continuous.h"

#include "common/math/rotation_vector.h"
#include "server/physics/broadphase/bounds.h"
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

static void cast_bodies(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    const cairn_physics *physics = context;
    cairn_index_array *hits = &physics->ccd->hits[worker];
    for (uint32_t i = begin; i < end; i++) {
        ccd_body *traced = &physics->ccd->found.items[i];
        const cairn_body *body = &physics->bodies.items[traced->body];
        const cairn_aabb path =
            aabb_sweep(cairn_bounds_of(body->properties.shape, cairn_body_pose(body)),
                       vec3_negate(physics->motions.items[traced->body].last.shift));
        hits->count = 0;
        if (!physics->broadphase.proxies.items[traced->body].deferred) { /* see crowding.h */
            cairn_tree_search(&physics->broadphase.moving_tree, path, hits, UINT32_MAX);
        }
        cairn_tree_search(&physics->broadphase.static_tree, path, hits, UINT32_MAX);
        for (uint32_t k = 0; k < hits->count; k++) {
            if (cairn_bodies_collide(physics, traced->body, hits->items[k])) {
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

void cairn_ccd_rewind_bodies(cairn_physics *physics)
{
    cairn_ccd *ccd = physics->ccd;
    flag_sunk_bodies(physics);
    ccd->found.count = 0;
    for (uint32_t i = 0; i < physics->awake.count; i++) {
        const uint32_t slot = cairn_awake_slot(physics, i);
        if (physics->nodes.items[slot].flags & CAIRN_BODY_NEEDS_CCD) {
            cairn_array_push(&ccd->found, (ccd_body){slot, 1});
        }
    }
    cairn_workers_run(physics->workers, cast_bodies, physics, ccd->found.count, CCD_GRAIN);
    for (uint32_t i = 0; i < ccd->found.count; i++) {
        const ccd_body traced = ccd->found.items[i];
        if (traced.kept < 1) {
            cairn_body *body = &physics->bodies.items[traced.body];
            cairn_motion_bound *last = &physics->motions.items[traced.body].last;
            body->center = position_add(body->center, vec3_scale(last->shift, traced.kept - 1));
            *last =
                (cairn_motion_bound){vec3_scale(last->shift, traced.kept), CAIRN_TELEPORT_SWING};
            physics->nodes.items[traced.body].flags |= CAIRN_BODY_NEEDS_BOUNDS_CHECK;
        }
    }
}
