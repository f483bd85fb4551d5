#include "server/physics/dynamics/stray.h"

#include "common/geometry/turn.h"
#include "server/physics/dynamics/bounds.h"
#include "server/physics/dynamics/state.h"

enum {
    STRAY_GRAIN = 16
};

typedef struct stray {
    uint32_t body;
    float kept; /* the share of its move that it may keep */
} stray;

struct cairn_strays {
    CAIRN_ARRAY(stray) found;
    uint32_t threads;
    cairn_index_array hits[]; /* by thread */
};

cairn_strays *cairn_strays_create(uint32_t threads)
{
    cairn_strays *strays = cairn_allocate(1, sizeof *strays + threads * sizeof(cairn_index_array));
    strays->threads = threads;
    return strays;
}

void cairn_strays_destroy(cairn_strays *strays)
{
    for (uint32_t i = 0; i < strays->threads; i++) {
        cairn_array_free(&strays->hits[i]);
    }
    cairn_array_free(&strays->found);
    free(strays);
}

static bool can_stop(const cairn_physics *physics, uint32_t slot, uint32_t other)
{
    const cairn_proxy *proxies = physics->broadphase.proxies.items;
    return other != slot && cairn_proxies_match(&proxies[slot], &proxies[other]) &&
           !physics->bodies.items[other].properties.sensor &&
           cairn_joint_bond(physics, slot, other) == CAIRN_BOND_NONE;
}

/* The share of `shift`, which ends where the body is, that comes before the obstacle. */
static float share_along(const cairn_body *body, cairn_vec3 shift, const cairn_body *obstacle)
{
    const float distance = vec3_length(shift);
    if (distance <= body->measures->inner_radius / 2) {
        return 1;
    }
    const cairn_placed_shape target = {obstacle->properties.shape, cairn_body_pose(obstacle)};
    const cairn_ray path = {position_add(body->center, vec3_negate(shift)),
                            vec3_scale(shift, 1 / distance), distance};
    return cairn_cast_core(&target, body->properties.shape, body->rotation, &path) / distance;
}

/* A turning obstacle must be in the way both as the world saw the path and as it saw it itself. The
 * first alone would put a ball back behind the bat that struck it. The second alone would cut
 * through a wheel that spins beside the body. */
static float share_before(const cairn_physics *physics, uint32_t slot, uint32_t other)
{
    const cairn_body *body = &physics->bodies.items[slot];
    const cairn_body *obstacle = &physics->bodies.items[other];
    const cairn_travel moved = physics->motions.items[other].last;
    const cairn_vec3 shift = vec3_sub(physics->motions.items[slot].last.shift, moved.shift);
    const float share = share_along(body, shift, obstacle);
    if (share == 1 || moved.swing == 0) {
        return share;
    }
    const cairn_vec3 end = position_sub(body->center, obstacle->center);
    const cairn_vec3 start = quat_rotate(quat_from_turn(obstacle->turn), vec3_sub(end, shift));
    return share_along(body, vec3_sub(end, start), obstacle) < 1 ? share : 1;
}

static void trace_strays(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    const cairn_physics *physics = context;
    cairn_index_array *hits = &physics->strays->hits[worker];
    for (uint32_t i = begin; i < end; i++) {
        stray *traced = &physics->strays->found.items[i];
        const cairn_body *body = &physics->bodies.items[traced->body];
        const cairn_aabb path =
            aabb_sweep(cairn_bounds_of(body->properties.shape, cairn_body_pose(body)),
                       vec3_negate(physics->motions.items[traced->body].last.shift));
        hits->count = 0;
        cairn_tree_search(&physics->broadphase.loose, path, hits, UINT32_MAX);
        cairn_tree_search(&physics->broadphase.fixed, path, hits, UINT32_MAX);
        for (uint32_t k = 0; k < hits->count; k++) {
            if (can_stop(physics, traced->body, hits->items[k])) {
                traced->kept =
                    cairn_min(traced->kept, share_before(physics, traced->body, hits->items[k]));
            }
        }
    }
}

void cairn_strays_hold_back(cairn_physics *physics)
{
    cairn_strays *strays = physics->strays;
    strays->found.count = 0;
    for (uint32_t i = 0; i < physics->awake.count; i++) {
        const uint32_t slot = cairn_awake_slot(physics, i);
        if (physics->seats.items[slot].flags & CAIRN_SEAT_STRAYED) {
            cairn_array_push(&strays->found, (stray){slot, 1});
        }
    }
    cairn_workers_run(physics->workers, trace_strays, physics, strays->found.count, STRAY_GRAIN);
    for (uint32_t i = 0; i < strays->found.count; i++) {
        const stray traced = strays->found.items[i];
        if (traced.kept < 1) {
            cairn_body *body = &physics->bodies.items[traced.body];
            cairn_travel *last = &physics->motions.items[traced.body].last;
            body->center = position_add(body->center, vec3_scale(last->shift, traced.kept - 1));
            *last = (cairn_travel){vec3_scale(last->shift, traced.kept), CAIRN_JUMP};
            physics->seats.items[traced.body].flags |= CAIRN_SEAT_ESCAPED;
        }
    }
}
