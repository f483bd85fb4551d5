/* Casts and overlaps against a whole world. */
#include "server/physics/broadphase/bounds.h"
#include "server/physics/state.h"

/* In the units of cairn_query_budget. */
enum {
    COST_OF_NODE = 8,  /* of the broad phase, which tests the boxes of its eight children */
    COST_OF_BODY = 16, /* to fetch and filter one */
};

typedef struct query {
    const cairn_physics *physics;
    const cairn_query_filter *filter;
    const cairn_placed_shape *shape; /* NULL for a ray */
    const cairn_ray *ray;
    cairn_resting_planes resting;
    cairn_query_result result;
} query;

/* Whether the filter lets the body be tested, and the budget pays for that. */
static bool admit(const query *self, const cairn_body *body)
{
    const cairn_query_filter *filter = self->filter;
    return cairn_query_spend(filter->budget, COST_OF_BODY) &&
           (body->properties.group & filter->mask) != 0 &&
           (filter->sensors || !body->properties.sensor) &&
           (!filter->accepts || filter->accepts(filter->context, body->properties.tag));
}

/* A tie goes to the lower tag, so the answer does not depend on the tree's shape. */
static float cast_at(void *context, uint32_t slot, float distance)
{
    query *self = context;
    const cairn_body *body = &self->physics->bodies.items[slot];
    cairn_query_budget *budget = self->filter->budget;
    if (!admit(self, body)) {
        return !cairn_query_spend(budget, 0) ? -1 : distance;
    }
    const cairn_placed_shape target = {body->properties.shape, cairn_body_pose(body)};
    cairn_cast_hit hit;
    const bool met =
        self->shape ? cairn_cast_resting_shape(&self->resting, &target, self->shape->shape,
                                               self->shape->pose.rotation, self->ray, &hit, budget)
                    : cairn_cast_ray(&target, self->ray, 0, &hit, budget);
    cairn_query_result *best = &self->result;
    if (met && (!best->hit || hit.distance < best->at.distance ||
                (hit.distance == best->at.distance && body->properties.tag < best->tag))) {
        best->hit = true;
        best->tag = body->properties.tag;
        best->at = hit;
        return self->filter->exhaustive ? distance : hit.distance;
    }
    return distance;
}

static cairn_query_result cast(query *self, cairn_aabb box)
{
    cairn_tree_sweep sweep = {box, self->ray->direction, self->ray->distance};
    uint64_t nodes = cairn_tree_cast(&self->physics->broadphase.static_tree, sweep, cast_at, self);
    sweep.distance =
        self->result.hit && !self->filter->exhaustive ? self->result.at.distance : sweep.distance;
    nodes += cairn_tree_cast(&self->physics->broadphase.moving_tree, sweep, cast_at, self);
    cairn_query_spend(self->filter->budget, nodes * COST_OF_NODE);
    return self->result;
}

cairn_query_result cairn_physics_cast_ray(const cairn_physics *physics, const cairn_ray *ray,
                                          const cairn_query_filter *filter)
{
    query self = {.physics = physics, .filter = filter, .ray = ray};
    const cairn_vec3 origin = position_to_vec3(ray->origin);
    return cast(&self, (cairn_aabb){origin, origin});
}

/* Gives the bodies whose boxes overlap `box`, or enough of them to exceed the budget. */
static cairn_index_array find_near(const query *self, cairn_aabb box)
{
    const cairn_query_budget *budget = self->filter->budget;
    const uint64_t affordable = budget ? budget->limit / COST_OF_BODY : UINT32_MAX;
    const uint32_t most = affordable < UINT32_MAX ? (uint32_t)affordable + 1 : UINT32_MAX;
    cairn_index_array near = {0};
    cairn_tree_search(&self->physics->broadphase.static_tree, box, &near, most);
    cairn_tree_search(&self->physics->broadphase.moving_tree, box, &near, most);
    return near;
}

static int compare_slots(const void *left, const void *right)
{
    const uint32_t a = *(const uint32_t *)left;
    const uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

/* In order of slot, so that the planes do not depend on the tree's shape. */
static void find_resting_planes(query *self, cairn_aabb box)
{
    cairn_query_budget *budget = self->filter->budget;
    cairn_index_array near = find_near(self, box);
    if (near.count > 1) {
        qsort(near.items, near.count, sizeof *near.items, compare_slots);
    }
    for (uint32_t i = 0; i < near.count && cairn_query_spend(budget, 0); i++) {
        const cairn_body *body = &self->physics->bodies.items[near.items[i]];
        const cairn_placed_shape target = {body->properties.shape, cairn_body_pose(body)};
        if (admit(self, body)) {
            cairn_resting_planes_add(&self->resting, &target, self->shape->shape,
                                     self->shape->pose.rotation, self->ray, budget);
        }
    }
    cairn_array_free(&near);
}

cairn_query_result cairn_physics_cast_shape(const cairn_physics *physics, const cairn_shape *shape,
                                            cairn_quat rotation, const cairn_ray *ray,
                                            const cairn_query_filter *filter)
{
    const cairn_placed_shape placed = {shape, {ray->origin, rotation}};
    query self = {.physics = physics, .filter = filter, .shape = &placed, .ray = ray};
    const cairn_aabb box = cairn_bounds_of(shape, placed.pose);
    find_resting_planes(&self, box);
    return cast(&self, box);
}

cairn_query_result cairn_physics_overlap(const cairn_physics *physics,
                                         const cairn_placed_shape *shape,
                                         const cairn_query_filter *filter,
                                         void (*found)(void *context, uint64_t tag), void *context)
{
    query self = {.physics = physics, .filter = filter};
    cairn_index_array near = find_near(&self, cairn_bounds_of(shape->shape, shape->pose));
    for (uint32_t i = 0; i < near.count && cairn_query_spend(filter->budget, 0); i++) {
        const cairn_body *body = &physics->bodies.items[near.items[i]];
        const cairn_placed_shape target = {body->properties.shape, cairn_body_pose(body)};
        if (admit(&self, body) && cairn_shapes_overlap(&target, shape, filter->budget)) {
            self.result.hit = true;
            found(context, body->properties.tag);
        }
    }
    cairn_array_free(&near);
    return self.result;
}
