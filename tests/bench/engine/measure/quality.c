#include "tests/bench/engine/measure/quality.h"

#include "common/containers/array.h"
#include "common/geometry/collide.h"

static bool is_finite(cairn_pose pose)
{
    return vec3_is_finite(position_to_vec3(pose.position)) &&
           isfinite(quat_dot(pose.rotation, pose.rotation));
}

double bench_drift(const bench_scene *scene, const cairn_pose *poses)
{
    float farthest = 0;
    for (uint32_t i = 0; i < scene->body_count; i++) {
        if (scene->bodies[i].motion == BENCH_DYNAMIC) {
            const cairn_vec3 moved =
                position_sub(poses[i].position, scene->bodies[i].pose.position);
            farthest = fmaxf(farthest, vec3_length(moved));
        }
    }
    return farthest;
}

/* ---- Stretch ---- */

/* A joint's anchor, and the line along which it may travel, as one of its bodies has carried them.
 */
typedef struct joint_end {
    cairn_position anchor;
    cairn_vec3 travel;
} joint_end;

static joint_end end_on(uint32_t body, const bench_joint *joint, const bench_scene *scene,
                        const cairn_pose *poses)
{
    const cairn_vec3 travel = joint->type == BENCH_WHEEL ? joint->normal : joint->axis;
    if (body == BENCH_WORLD) {
        return (joint_end){joint->anchor, travel};
    }
    const cairn_pose start = scene->bodies[body].pose;
    const cairn_quat turn = quat_mul(poses[body].rotation, quat_inverse(start.rotation));
    const cairn_vec3 arm = quat_rotate(turn, position_sub(joint->anchor, start.position));
    return (joint_end){position_add(poses[body].position, arm), quat_rotate(turn, travel)};
}

static float gap_in(const bench_joint *joint, const bench_scene *scene, const cairn_pose *poses)
{
    const joint_end a = end_on(joint->a, joint, scene, poses);
    const joint_end b = end_on(joint->b, joint, scene, poses);
    const cairn_vec3 gap = position_sub(a.anchor, b.anchor);
    float allowed = 0;
    if (joint->type == BENCH_SLIDER || joint->type == BENCH_WHEEL) {
        const float along = vec3_dot(gap, b.travel);
        allowed = joint->limits.enabled ? cairn_clamp(along, joint->limits.low, joint->limits.high)
                                        : along;
    }
    return vec3_length(vec3_add_scaled(gap, b.travel, -allowed));
}

double bench_stretch(const bench_scene *scene, const cairn_pose *poses)
{
    float widest = 0;
    for (uint32_t i = 0; i < scene->joint_count; i++) {
        const bench_joint *joint = &scene->joints[i];
        const bool is_meant_to_give = joint->type == BENCH_FIXED && joint->spring.frequency > 0;
        if (!is_meant_to_give) {
            widest = fmaxf(widest, gap_in(joint, scene, poses));
        }
    }
    return widest;
}

/* ---- Overlap ---- */

typedef struct placed_body {
    uint32_t index;
    cairn_collider collider;
    cairn_aabb bounds;
} placed_body;

static placed_body place(const bench_scene *scene, const cairn_pose *poses, uint32_t index)
{
    const cairn_shape *shape = scene->shapes[scene->bodies[index].shape].geometry;
    const cairn_pose pose = poses[index];
    return (placed_body){
        index,
        {.shape = shape, .pose = pose},
        aabb_shift(cairn_shape_bounds(shape, pose.rotation), position_to_vec3(pose.position))};
}

static int compare_left_edges(const void *first, const void *second)
{
    const float a = ((const placed_body *)first)->bounds.low.x;
    const float b = ((const placed_body *)second)->bounds.low.x;
    return (a > b) - (a < b);
}

static bool are_joined(const bench_scene *scene, uint32_t a, uint32_t b)
{
    for (uint32_t i = 0; i < scene->joint_count; i++) {
        const bench_joint *joint = &scene->joints[i];
        if ((joint->a == a && joint->b == b) || (joint->a == b && joint->b == a)) {
            return true;
        }
    }
    return false;
}

static bool should_collide(const bench_scene *scene, uint32_t a, uint32_t b)
{
    const bench_body *first = &scene->bodies[a];
    const bench_body *second = &scene->bodies[b];
    return (first->motion == BENCH_DYNAMIC || second->motion == BENCH_DYNAMIC) &&
           bench_filters_meet(first->filter, second->filter) && !are_joined(scene, a, b);
}

static float overlap_of(const placed_body *a, const placed_body *b)
{
    const bool a_is_larger = aabb_half_area(a->bounds) > aabb_half_area(b->bounds);
    cairn_collide_hint hint = {0};
    cairn_collision collision;
    cairn_collide(a_is_larger ? &a->collider : &b->collider,
                  a_is_larger ? &b->collider : &a->collider, 0, &hint, &collision);
    float deepest = 0;
    for (uint32_t i = 0; i < collision.count; i++) {
        deepest = fmaxf(deepest, -cairn_manifold_separation(&collision.manifolds[i]));
    }
    return deepest;
}

/* Sweep and prune, along x. */
double bench_deepest_overlap(const bench_scene *scene, const cairn_pose *poses)
{
    placed_body *bodies = cairn_allocate(scene->body_count, sizeof *bodies);
    uint32_t count = 0;
    for (uint32_t i = 0; i < scene->body_count; i++) {
        if (is_finite(poses[i])) {
            bodies[count++] = place(scene, poses, i);
        }
    }
    qsort(bodies, count, sizeof *bodies, compare_left_edges);
    const placed_body *end = bodies + count;
    float deepest = 0;
    for (const placed_body *a = bodies; a < end; a++) {
        for (const placed_body *b = a + 1; b < end && b->bounds.low.x < a->bounds.high.x; b++) {
            if (aabb_overlaps(a->bounds, b->bounds) && should_collide(scene, a->index, b->index)) {
                deepest = fmaxf(deepest, overlap_of(a, b));
            }
        }
    }
    free(bodies);
    return deepest;
}

/* ---- Lost bodies ---- */

/* The static and kinematic bodies, taken together. */
typedef struct scenery {
    cairn_aabb bounds;
    bench_filter filter;
} scenery;

static scenery scenery_of(const bench_scene *scene, const cairn_pose *poses)
{
    scenery all = {.bounds = CAIRN_AABB_EMPTY};
    for (uint32_t i = 0; i < scene->body_count; i++) {
        const bench_body *body = &scene->bodies[i];
        if (body->motion != BENCH_DYNAMIC && is_finite(poses[i])) {
            all.bounds = aabb_union(all.bounds, place(scene, poses, i).bounds);
            all.filter.group |= body->filter.group;
            all.filter.mask |= body->filter.mask;
        }
    }
    return all;
}

static bool is_lost(const bench_scene *scene, const scenery *all, const bench_body *body,
                    cairn_pose pose)
{
    if (!is_finite(pose)) {
        return true;
    }
    const cairn_vec3 offset = cairn_shape_measure(scene->shapes[body->shape].geometry)->center;
    const cairn_vec3 center =
        position_to_vec3(position_add(pose.position, quat_rotate(pose.rotation, offset)));
    const bool is_out = scene->traits.is_enclosed
                            ? !aabb_contains(all->bounds, (cairn_aabb){center, center})
                            : center.y < all->bounds.low.y;
    return is_out && bench_filters_meet(body->filter, all->filter);
}

uint32_t bench_lost_bodies(const bench_scene *scene, const cairn_pose *poses)
{
    const scenery all = scenery_of(scene, poses);
    uint32_t lost = 0;
    for (uint32_t i = 0; i < scene->body_count; i++) {
        const bench_body *body = &scene->bodies[i];
        lost += body->motion == BENCH_DYNAMIC && is_lost(scene, &all, body, poses[i]);
    }
    return lost;
}
