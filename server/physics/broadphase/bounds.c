#include "server/physics/broadphase/bounds.h"

#include "server/physics/bodies/inertia.h"
#include "server/physics/broadphase/crowding.h"
#include "server/physics/state.h"
#include "server/physics/support/scratch.h"

enum {
    BODY_GRAIN = 256
};

struct cairn_bounds_workspace {
    cairn_aligned_scratch moves; /* the new box of each awake body that is REFITTED */
    cairn_aligned_scratch tree_items;
    cairn_sorted_list found;
    cairn_crowding crowding;
};

cairn_bounds_workspace *cairn_bounds_create(void)
{
    return cairn_allocate(1, sizeof(cairn_bounds_workspace));
}

void cairn_bounds_destroy(cairn_bounds_workspace *bounds)
{
    free(bounds->moves.memory);
    free(bounds->tree_items.memory);
    cairn_array_free(&bounds->found);
    cairn_crowding_free(&bounds->crowding);
    free(bounds);
}

cairn_aabb cairn_bounds_of(const cairn_shape *shape, cairn_pose pose)
{
    const cairn_aabb box = cairn_shape_bounds(shape, pose.rotation);
    return aabb_grow(aabb_shift(box, position_to_vec3(pose.position)), CAIRN_BOX_ROUNDING);
}

static cairn_aabb resting_box(const cairn_body *body)
{
    return aabb_grow(cairn_bounds_of(body->properties.shape, cairn_body_pose(body)),
                     CAIRN_CONTACT_MARGIN / 2);
}

static float padding_of(const cairn_body *body)
{
    return cairn_min(CAIRN_PADDING_FRACTION * body->measures->outer_radius, CAIRN_MAX_PADDING);
}

cairn_proxy cairn_bounds_make_proxy(const cairn_body *body)
{
    const cairn_body_properties *properties = &body->properties;
    const bool is_static = properties->type == CAIRN_BODY_STATIC;
    return (cairn_proxy){.box = aabb_grow(resting_box(body), is_static ? 0 : padding_of(body)),
                         .searched = CAIRN_AABB_EMPTY,
                         .group = properties->group,
                         .mask = properties->mask,
                         .is_static = is_static,
                         .moved = true};
}

/* The motion expected in this step. Gravity counts only for a body in flight, since it would make
 * every resting one seem to move. */
static cairn_motion_bound predict_motion(const cairn_physics *physics, const cairn_body *body)
{
    const float dt = physics->dt;
    cairn_twist velocity = body->velocity;
    if (body->inverse_mass > 0) {
        cairn_vec3 acceleration = body->constrained
                                      ? (cairn_vec3){0}
                                      : cairn_body_gravity(body, physics->settings.gravity);
        acceleration = vec3_add_scaled(acceleration, body->load.linear, body->inverse_mass);
        acceleration = vec3_mul(acceleration, cairn_free_axes(body->properties.locks).linear);
        velocity.linear = vec3_limit(
            vec3_add_scaled(velocity.linear, acceleration, CAIRN_PREDICTED_ACCELERATION * dt),
            CAIRN_MAX_SPEED);
    }
    const float widest_swing = 2; /* radians: no point gets farther than the diameter */
    const float turn = cairn_min(vec3_length(velocity.angular) * dt, widest_swing);
    return (cairn_motion_bound){vec3_scale(velocity.linear, dt),
                                turn * body->measures->sweep_radius};
}

/* How far ahead a box is stretched. One that would be left in the next step anyway is not. */
static cairn_vec3 lead_of(const cairn_body *body, cairn_vec3 shift)
{
    const float most = body->measures->outer_radius;
    return vec3_length_squared(shift) > 2 * most * most
               ? (cairn_vec3){0}
               : vec3_limit(vec3_scale(shift, CAIRN_PADDING_STEPS), most);
}

static void predict_bodies(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    cairn_physics *physics = context;
    cairn_proxy_move *moves = physics->bounds->moves.memory;
    for (uint32_t i = begin; i < end; i++) {
        const uint32_t slot = cairn_awake_slot(physics, i);
        const cairn_body *body = &physics->bodies.items[slot];
        const cairn_motion_bound next = predict_motion(physics, body);
        physics->motions.items[slot].next = next;

        const cairn_aabb needed = aabb_sweep(aabb_grow(resting_box(body), next.swing), next.shift);
        const cairn_vec3 lead = lead_of(body, next.shift);
        const cairn_aabb padded = aabb_sweep(aabb_grow(needed, padding_of(body)), lead);
        const cairn_aabb present = physics->broadphase.proxies.items[slot].box;
        const bool fits =
            aabb_contains(present, needed) &&
            aabb_half_area(present) < CAIRN_MAX_BOX_AREA_RATIO * aabb_half_area(padded);
        cairn_body_node *node = &physics->nodes.items[slot];
        node->flags &= CAIRN_BODY_PERSISTENT_FLAGS;
        node->flags |= (fits ? 0 : CAIRN_BODY_IS_REFITTED) |
                       (cairn_twist_is_zero(body->load) ? 0 : CAIRN_BODY_IS_DRIVEN);
        moves[i] = (cairn_proxy_move){padded, fits ? CAIRN_NO_INDEX : slot};
    }
}

static void pair_found_bodies(cairn_physics *physics, const cairn_sorted_list *found)
{
    for (uint32_t i = 0; i < found->count; i++) {
        const uint32_t low = cairn_pair_key_low(found->items[i].key);
        const uint32_t high = cairn_pair_key_high(found->items[i].key);
        if (!found->items[i].index || cairn_pair_find(physics, low, high) == CAIRN_NO_INDEX) {
            cairn_pair_create(physics, low, high);
        }
    }
}

void cairn_bounds_update(cairn_physics *physics)
{
    cairn_bounds_workspace *bounds = physics->bounds;
    cairn_broadphase *broadphase = &physics->broadphase;
    const uint32_t count = physics->awake.count;
    cairn_proxy_move *moves = cairn_scratch_take(&bounds->moves, count, sizeof *moves);
    cairn_workers_run(physics->workers, predict_bodies, physics, count, BODY_GRAIN);
    uint32_t refitted = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (moves[i].slot != CAIRN_NO_INDEX) {
            moves[refitted++] = moves[i];
        }
    }
    cairn_broadphase_move_all(broadphase, moves, refitted, &bounds->tree_items);
    for (uint32_t i = 0; i < broadphase->moved.count; i++) {
        cairn_body_node *node = &physics->nodes.items[broadphase->moved.items[i]];
        node->flags |= CAIRN_BODY_IS_REFITTED;
        if (!(node->flags & CAIRN_BODY_IS_AWAKE)) {
            cairn_array_push(&physics->motion_resets, broadphase->moved.items[i]);
        }
    }
    cairn_broadphase_rebuild_trees(broadphase, &bounds->tree_items);
    cairn_broadphase_search(broadphase, physics->workers, physics->threads, &bounds->found);
    pair_found_bodies(physics, &bounds->found);
    cairn_broadphase_discard(&bounds->found);
    cairn_crowding_pair(physics, &bounds->crowding);
}

bool cairn_bounds_cover(const cairn_physics *physics, uint32_t body)
{
    return aabb_contains(physics->broadphase.proxies.items[body].box,
                         resting_box(&physics->bodies.items[body]));
}

void cairn_bounds_refit(cairn_physics *physics, uint32_t body)
{
    if (!cairn_bounds_cover(physics, body)) {
        cairn_broadphase_move(&physics->broadphase, body,
                              cairn_bounds_make_proxy(&physics->bodies.items[body]).box);
    }
}
