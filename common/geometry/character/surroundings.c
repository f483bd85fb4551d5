#include "common/geometry/character/surroundings.h"

#include "common/geometry/character/tolerances.h"
#include "common/geometry/collide.h"
#include "common/math/rotation_vector.h"

static cairn_dvec3 arm_to(const cairn_surroundings *around, const cairn_obstacle *obstacle,
                          cairn_dvec3 point)
{
    const cairn_position center = position_add(
        obstacle->pose.position, quat_rotate(obstacle->pose.rotation, obstacle->center));
    return dvec3_add(dvec3_sub(around->origin, center), point);
}

cairn_dvec3 cairn_obstacle_shift(const cairn_surroundings *around, const cairn_obstacle *obstacle,
                                 cairn_dvec3 point)
{
    const cairn_dvec3 travel = dvec3_scale(dvec3_from(obstacle->velocity), around->dt);
    if (vec3_is_zero(obstacle->angular_velocity)) {
        return travel;
    }
    const cairn_dvec3 arm = dvec3_add(arm_to(around, obstacle, point), travel);
    const cairn_dmat3 turn = dmat3_from_quat(
        quat_from_rotation_vector(vec3_scale(obstacle->angular_velocity, (float)around->dt)));
    return dvec3_add(travel, dvec3_sub(dmat3_apply(&turn, arm), arm));
}

cairn_dvec3 cairn_conveyor_velocity(const cairn_obstacle *obstacle, cairn_dvec3 normal)
{
    if (vec3_is_zero(obstacle->surface_velocity)) {
        return (cairn_dvec3){0};
    }
    return dvec3_reject(
        dvec3_from(quat_rotate(obstacle->pose.rotation, obstacle->surface_velocity)), normal);
}

cairn_dvec3 cairn_obstacle_velocity(const cairn_surroundings *around,
                                    const cairn_obstacle *obstacle, cairn_dvec3 point,
                                    cairn_dvec3 normal)
{
    const cairn_dvec3 turning =
        dvec3_cross(dvec3_from(obstacle->angular_velocity), arm_to(around, obstacle, point));
    return dvec3_add(dvec3_add(dvec3_from(obstacle->velocity), turning),
                     cairn_conveyor_velocity(obstacle, normal));
}

static cairn_obstacle_kind kind_of(const cairn_obstacle *obstacle)
{
    if (obstacle->is_dynamic) {
        return CAIRN_OBSTACLE_DYNAMIC;
    }
    return vec3_is_zero(obstacle->velocity) && vec3_is_zero(obstacle->angular_velocity)
               ? CAIRN_OBSTACLE_FIXED
               : CAIRN_OBSTACLE_MOVING;
}

static cairn_aabb grow_by_capsule(const cairn_surroundings *around, cairn_aabb box)
{
    const float across = (float)(around->radius + MOVER_BOUNDS_MARGIN);
    const cairn_vec3 half = {across, across + (float)around->half_length, across};
    return (cairn_aabb){vec3_sub(box.low, half), vec3_add(box.high, half)};
}

static cairn_aabb bounds_of(const cairn_piece *piece, const cairn_convex *convex)
{
    if (convex->type != CAIRN_CONVEX_TRIANGLE) {
        return aabb_shift(cairn_shape_bounds(piece->shape, piece->pose.rotation),
                          dvec3_round(convex->origin));
    }
    cairn_aabb box = CAIRN_AABB_EMPTY;
    for (uint32_t i = 0; i < 3; i++) {
        const cairn_vec3 corner = dvec3_round(dvec3_add(convex->origin, convex->corners[i]));
        box = aabb_union(box, (cairn_aabb){corner, corner});
    }
    return box;
}

static void visit_obstacle(const cairn_surroundings *around, const cairn_obstacle *obstacle,
                           cairn_aabb region, cairn_piece_visitor *visit, void *context)
{
    cairn_obstacle_piece found;
    found.kind = kind_of(obstacle);
    found.obstacle = obstacle;
    found.shift = found.kind == CAIRN_OBSTACLE_MOVING
                      ? cairn_obstacle_shift(around, obstacle, (cairn_dvec3){0})
                      : (cairn_dvec3){0};
    const cairn_vec3 shift = dvec3_round(found.shift);
    const cairn_aabb swept = aabb_sweep(region, shift);
    const cairn_vec3 size = aabb_size(swept);
    const cairn_vec3 foot = {aabb_center(swept).x, swept.low.y, aabb_center(swept).z};
    const cairn_swept_bounds column = {around->mover->capsule,
                                       {position_add(around->origin, foot), CAIRN_QUAT_IDENTITY},
                                       {0, size.y, 0},
                                       sqrtf(size.x * size.x + size.z * size.z) / 2 +
                                           (float)MOVER_BOUNDS_MARGIN};
    cairn_piece_iterator iterator;
    cairn_piece_iterator_start(&iterator, obstacle->shape, obstacle->pose, &column);
    for (cairn_piece piece; cairn_piece_iterator_next(&iterator, &piece);) {
        cairn_convex_place(&found.convex, &piece, around->origin);
        found.measured_at = (cairn_dvec3){0};
        found.gap = (cairn_gap){.separation = -INFINITY};
        found.bounds = aabb_sweep(grow_by_capsule(around, bounds_of(&piece, &found.convex)),
                                  vec3_negate(shift));
        if (aabb_overlaps(found.bounds, region)) {
            visit(context, &found);
        }
    }
}

static void cache_piece(void *context, cairn_obstacle_piece *piece)
{
    cairn_surroundings *around = context;
    if (around->count < CAIRN_CACHED_PIECES) {
        around->pieces[around->count] = *piece;
    }
    around->count++;
    around->any_moving |= piece->kind == CAIRN_OBSTACLE_MOVING;
}

static void gather(cairn_surroundings *around, cairn_aabb region)
{
    const cairn_capsule_mover *mover = around->mover;
    around->region = region;
    around->obstacles =
        mover->find_obstacles(mover->context, aabb_shift(grow_by_capsule(around, region),
                                                         position_to_vec3(around->origin)));
    around->count = 0;
    around->any_moving = false;
    for (uint32_t i = 0; i < around->obstacles.count; i++) {
        visit_obstacle(around, &around->obstacles.items[i], region, cache_piece, around);
    }
}

void cairn_surroundings_start(cairn_surroundings *around, const cairn_capsule_mover *mover,
                              cairn_position origin, double dt, cairn_aabb region)
{
    around->mover = mover;
    around->origin = origin;
    around->dt = dt;
    around->radius = mover->capsule->convex_radius;
    around->half_length = mover->capsule->half.y;
    gather(around, region);
}

const cairn_obstacle *cairn_surroundings_find(const cairn_surroundings *around, uint64_t id)
{
    for (uint32_t i = 0; i < around->obstacles.count; i++) {
        if (around->obstacles.items[i].id == id) {
            return &around->obstacles.items[i];
        }
    }
    return NULL;
}

void cairn_surroundings_visit(cairn_surroundings *around, cairn_dvec3 from, cairn_dvec3 to,
                              cairn_piece_visitor *visit, void *context)
{
    const cairn_aabb path = {vec3_min(dvec3_round(from), dvec3_round(to)),
                             vec3_max(dvec3_round(from), dvec3_round(to))};
    if (!aabb_contains(around->region, path)) {
        gather(around, aabb_union(around->region, aabb_grow(path, (float)around->radius)));
    }
    if (around->count > CAIRN_CACHED_PIECES) {
        for (uint32_t i = 0; i < around->obstacles.count; i++) {
            visit_obstacle(around, &around->obstacles.items[i], path, visit, context);
        }
        return;
    }
    for (uint32_t i = 0; i < around->count; i++) {
        if (aabb_overlaps(around->pieces[i].bounds, path)) {
            visit(context, &around->pieces[i]);
        }
    }
}
