#include "common/geometry/character/mover.h"

#include "common/geometry/character/motion.h"
#include "common/geometry/character/tolerances.h"
#include "common/math/rotation_vector.h"

cairn_quat cairn_upright_rotation(cairn_quat rotation)
{
    const cairn_quat yaw = {0, rotation.y, 0, rotation.w};
    if (rotation.x == 0 && rotation.z == 0) {
        return yaw;
    }
    return quat_dot(yaw, yaw) > 1e-6f ? quat_normalize(yaw) : CAIRN_QUAT_IDENTITY;
}

static cairn_dvec3 limit_length(cairn_dvec3 v, double longest)
{
    const double length = dvec3_length(v);
    return length > longest ? dvec3_scale(v, longest / length) : v;
}

static void leave_ground(cairn_character_state *state)
{
    state->ground = 0;
    state->ground_normal = (cairn_vec3){0};
}

/* The change of horizontal velocity that the input asks for, if nothing limited it. */
static cairn_dvec3 wanted_change(const cairn_capsule_mover *mover,
                                 const cairn_character_state *state, cairn_dvec3 direction)
{
    const cairn_dvec3 over_ground = dvec3_from(vec3_sub(state->velocity, state->ground_velocity));
    return dvec3_sub(dvec3_scale(limit_length(direction, 1), mover->settings.speed),
                     cairn_horizontal(over_ground));
}

/* With no direction it does not brake, so a blow carries it. It cannot push itself into a slope
 * that it is sliding down, which would hold it there. */
static cairn_dvec3 steer_in_air(const cairn_capsule_mover *mover,
                                const cairn_character_state *state, cairn_dvec3 direction, float dt)
{
    if (dvec3_length_squared(direction) == 0) {
        return direction;
    }
    const cairn_dvec3 change =
        limit_length(wanted_change(mover, state, direction),
                     mover->settings.acceleration * mover->settings.air_control * dt);
    const cairn_dvec3 downhill =
        dvec3_normalize_or(cairn_horizontal(dvec3_from(state->ground_normal)), (cairn_dvec3){0});
    return dvec3_dot(change, downhill) < 0 ? dvec3_reject(change, downhill) : change;
}

/* Its feet resist a sideways pull, as they do its momentum. */
static cairn_dvec3 steer_on_ground(const cairn_capsule_mover *mover,
                                   const cairn_character_state *state, cairn_dvec3 direction,
                                   float dt)
{
    const cairn_dvec3 pull = dvec3_scale(cairn_horizontal(dvec3_from(mover->gravity)), dt);
    return dvec3_add(pull, limit_length(dvec3_sub(wanted_change(mover, state, direction), pull),
                                        mover->settings.acceleration * dt));
}

static void try_jump(const cairn_capsule_mover *mover, cairn_character_state *state,
                     cairn_character_input input)
{
    if (state->ground != 0 && input.jump && mover->settings.jump_speed > 0) {
        state->velocity.y = state->ground_velocity.y + mover->settings.jump_speed;
        leave_ground(state);
    }
}

void cairn_mover_steer(const cairn_capsule_mover *mover, cairn_character_state *state,
                       cairn_character_input input, float dt)
{
    if (input.has_facing) {
        state->pose.rotation =
            quat_normalize(quat_from_rotation_vector((cairn_vec3){0, input.facing, 0}));
    }
    const float rise = state->velocity.y - state->ground_velocity.y;
    if (state->ground != 0 && (rise > MOVER_TAKEOFF_SPEED || mover->gravity.y > 0)) {
        leave_ground(state);
    }
    const cairn_dvec3 direction = cairn_horizontal(dvec3_from(input.direction));
    const cairn_dvec3 change = state->ground != 0 ? steer_on_ground(mover, state, direction, dt)
                                                  : steer_in_air(mover, state, direction, dt);
    state->velocity = dvec3_round(dvec3_add(dvec3_from(state->velocity), change));
    try_jump(mover, state, input);
}

static void stand_on(cairn_character_state *state, const cairn_touch *ground, cairn_dvec3 velocity)
{
    state->ground = ground->id;
    state->ground_normal = dvec3_round(ground->normal);
    state->ground_velocity = dvec3_round(ground->velocity);
    state->velocity = (cairn_vec3){(float)velocity.x, state->ground_velocity.y, (float)velocity.z};
}

/* Under constant gravity, x += v t + g t² / 2 is exact, so a jump is as high at any tick rate. */
static void fly(cairn_motion *motion, cairn_character_state *state)
{
    const double dt = motion->around.dt;
    const cairn_dvec3 gain = dvec3_scale(dvec3_from(motion->around.mover->gravity), dt);
    const cairn_dvec3 mean = dvec3_add_scaled(dvec3_from(state->velocity), gain, 0.5);
    const cairn_dvec3 velocity = dvec3_add(dvec3_from(state->velocity), gain);
    const cairn_blockers met =
        cairn_slide(motion, (cairn_sweep){.shift = dvec3_scale(mean, dt),
                                          .remaining = 1,
                                          .last_kind = CAIRN_OBSTACLE_DYNAMIC});
    cairn_depenetrate(motion, false);
    const cairn_dvec3 flown = motion->center;
    cairn_touch ground;
    if (met.beneath.y > 0 && cairn_settle(motion, MOVER_LANDING_DEPTH, INFINITY, &ground) &&
        velocity.y <= cairn_dmax(ground.velocity.y, 0) + MOVER_TAKEOFF_SPEED) {
        stand_on(state, &ground, cairn_planes_clip(&met.walls, cairn_horizontal(velocity)));
        return;
    }
    motion->center = flown;
    leave_ground(state);
    state->velocity = dvec3_round(cairn_deflect(motion, &met.all, velocity));
    if (met.beneath.y < motion->walkable) {
        state->ground_normal = dvec3_round(met.beneath);
    }
}

static cairn_dvec3 point_underfoot(const cairn_motion *motion, cairn_dvec3 normal)
{
    cairn_dvec3 point = dvec3_add_scaled(motion->center, normal, -motion->around.radius);
    point.y -= motion->around.half_length;
    return point;
}

/* Carries it with its ground, and lets moving walls sweep it along. Gives its new velocity over
 * that ground. A dynamic one has only the grip of its feet, or a kicked plank would fling it. */
static cairn_dvec3 ride(cairn_motion *motion, cairn_character_state *state, cairn_obstacle ground)
{
    const cairn_surroundings *around = &motion->around;
    const cairn_dvec3 normal = dvec3_from(state->ground_normal);
    const cairn_dvec3 point = point_underfoot(motion, normal);
    const cairn_dvec3 now = cairn_obstacle_velocity(around, &ground, point, normal);
    cairn_dvec3 over_ground = dvec3_from(vec3_sub(state->velocity, state->ground_velocity));
    if (ground.is_dynamic) {
        const cairn_dvec3 jerk = dvec3_sub(now, dvec3_from(state->ground_velocity));
        const cairn_dvec3 grip =
            limit_length(jerk, around->mover->settings.acceleration * around->dt);
        over_ground = dvec3_sub(over_ground, dvec3_sub(jerk, grip));
    }
    state->ground_velocity = dvec3_round(now);
    const cairn_dvec3 shift =
        dvec3_add_scaled(cairn_obstacle_shift(around, &ground, point),
                         cairn_conveyor_velocity(&ground, normal), around->dt);
    if (around->any_moving || dvec3_length_squared(shift) > 0) {
        cairn_slide(
            motion,
            (cairn_sweep){.shift = shift, .remaining = 1, .last_kind = CAIRN_OBSTACLE_MOVING});
    }
    return cairn_horizontal(over_ground);
}

static void walk(cairn_motion *motion, cairn_character_state *state, cairn_obstacle ground)
{
    const cairn_dvec3 normal = dvec3_from(state->ground_normal);
    cairn_dvec3 over_ground = ride(motion, state, ground);
    const cairn_dvec3 carried = dvec3_from(state->ground_velocity);
    const cairn_dvec3 shift = dvec3_scale(over_ground, motion->around.dt);
    const double from_height = motion->center.y;
    const double floor_height = point_underfoot(motion, normal).y;
    const cairn_clip_planes walls = cairn_walk(motion, shift, normal, carried);
    over_ground = cairn_planes_clip(&walls, over_ground);
    cairn_depenetrate(motion, true);

    const double steepest = sqrt(1 - motion->walkable * motion->walkable) / motion->walkable;
    const double depth = cairn_dmax(cairn_feet_height(motion) - floor_height, 0) +
                         motion->step_height + steepest * dvec3_length(shift);
    cairn_touch next;
    if (cairn_settle(motion, depth, from_height, &next)) {
        stand_on(state, &next,
                 dvec3_add(over_ground, next.id == ground.id ? next.velocity : carried));
    } else {
        leave_ground(state);
        state->velocity = dvec3_round(dvec3_add(over_ground, carried));
    }
}

static bool is_thrown(const cairn_motion *motion, const cairn_character_state *state,
                      const cairn_obstacle *ground)
{
    const cairn_dvec3 normal = dvec3_from(state->ground_normal);
    return ground->is_dynamic &&
           state->ground_velocity.y - cairn_obstacle_velocity(&motion->around, ground,
                                                              point_underfoot(motion, normal),
                                                              normal)
                                          .y >
               MOVER_THROW_SPEED;
}

/* Where its centre is likely to go. A sweep that leaves this only costs another search. */
static cairn_aabb expected_region(const cairn_capsule_mover *mover,
                                  const cairn_character_state *state, float dt)
{
    const cairn_vec3 shift = vec3_scale(vec3_add_scaled(state->velocity, mover->gravity, dt), dt);
    const float aside = cairn_min(vec3_length(shift), mover->capsule->convex_radius);
    const float climb = state->ground != 0 ? mover->settings.step_height + aside : 0;
    const cairn_aabb near = {{-aside, -aside - climb, -aside}, {aside, aside + climb, aside}};
    return aabb_grow(aabb_union(near, aabb_sweep((cairn_aabb){0}, shift)),
                     (float)MOVER_LANDING_DEPTH);
}

void cairn_mover_move(const cairn_capsule_mover *mover, cairn_character_state *state,
                      cairn_character_input input, float dt)
{
    cairn_motion motion;
    motion.center = (cairn_dvec3){0};
    motion.walkable = cairn_walkable_cosine(&mover->settings);
    motion.step_height = mover->settings.step_height + MOVER_STEP_TOLERANCE;
    cairn_surroundings_start(&motion.around, mover, state->pose.position, dt,
                             expected_region(mover, state, dt));
    const cairn_obstacle *ground = cairn_surroundings_find(&motion.around, state->ground);
    if (!ground || is_thrown(&motion, state, ground)) {
        fly(&motion, state);
        /* It may have just landed, or been put on a ground that it did not know of. */
        try_jump(mover, state, input);
    } else {
        if (!input.has_facing && ground->angular_velocity.y != 0) {
            state->pose.rotation = quat_integrate(
                state->pose.rotation, (cairn_vec3){0, ground->angular_velocity.y * dt, 0});
        }
        walk(&motion, state, *ground);
    }
    state->pose.position = dvec3_add(state->pose.position, motion.center);
}

void cairn_mover_step(const cairn_capsule_mover *mover, cairn_character_state *state,
                      cairn_character_input input, double dt)
{
    const uint32_t pieces = (uint32_t)ceil(dt / CAIRN_MAX_STEP);
    for (uint32_t piece = 0; piece < pieces; piece++) {
        cairn_mover_steer(mover, state, input, (float)(dt / pieces));
        cairn_mover_move(mover, state, input, (float)(dt / pieces));
        input.jump = false;
    }
}
