#include "client/lib/prediction/obstacles.h"

#include "client/lib/replica/definition.h"
#include "common/geometry/collide.h"

/* Seconds of walking that the region covers, so that a pose is asked for well before it is needed.
 */
#define LOOKAHEAD_SECONDS 1.0f

/* Metres, for a character that is thrown rather than walks. */
#define LEAST_LOOKAHEAD 2.0f

/* Seconds. Two reports that are further apart say little of the ground's present velocity. */
#define LONGEST_FIT 0.25

/* Metres, and radians: a little more than the stream's rounding by default. */
#define PATH_TOLERANCE 0.003f

static float distance_to(cairn_aabb box, cairn_position position)
{
    const cairn_vec3 point = position_to_vec3(position);
    return vec3_length(vec3_sub(point, vec3_max(box.low, vec3_min(point, box.high))));
}

static bool is_moving(const cairn_client_replica *replica, const cairn_known_body *body)
{
    return body->motion.state == replica->states && body->motion.interpolated && !body->asleep;
}

/* By its bounding sphere, wherever extrapolation may take it. */
static bool may_reach(const cairn_client_replica *replica, const cairn_known_body *body,
                      cairn_aabb box)
{
    const double speed = is_moving(replica, body) ? vec3_length(body->motion.velocity) : 0;
    return distance_to(box, body->pose.position) <=
           body->definition->shape->reach + speed * CAIRN_LONGEST_EXTRAPOLATION;
}

static int compare_ids(const void *left, const void *right)
{
    const cairn_id a = (*(const cairn_known_body *const *)left)->id;
    const cairn_id b = (*(const cairn_known_body *const *)right)->id;
    return (a > b) - (a < b);
}

/* The order is that of creation, as it nearly always is on the server, where it decides ties. */
static void gather(cairn_obstacles *obstacles, cairn_aabb box)
{
    const cairn_client_replica *replica = &obstacles->timeline->replica;
    const float lookahead =
        cairn_max(obstacles->own->character.speed * LOOKAHEAD_SECONDS, LEAST_LOOKAHEAD);
    const cairn_aabb searched = aabb_grow(box, 2 * lookahead);
    obstacles->region = aabb_grow(box, lookahead);
    obstacles->state = replica->states;
    obstacles->has_unasked = true;
    obstacles->near.count = 0;
    for (uint32_t i = 0; i < replica->bodies.count; i++) {
        const cairn_known_body *body = &replica->bodies.items[i];
        if (may_reach(replica, body, searched) && !body->definition->sensor) {
            obstacles->out_of_memory |= !cairn_array_try_push(&obstacles->near, body);
        }
    }
    if (obstacles->near.count > 1) {
        qsort(obstacles->near.items, obstacles->near.count, sizeof(const cairn_known_body *),
              compare_ids);
    }
}

static double newest_time(const cairn_timeline *timeline)
{
    return (double)timeline->timebase.tick / timeline->timebase.tick_rate;
}

static cairn_trajectory streamed_path(const cairn_obstacles *obstacles,
                                      const cairn_known_body *body)
{
    const cairn_client_replica *replica = &obstacles->timeline->replica;
    const cairn_pose *exact = body->fixed ? cairn_exact_poses_find(&obstacles->exact, body) : NULL;
    cairn_trajectory path = {.pose = exact ? *exact : body->pose,
                             .time = newest_time(obstacles->timeline),
                             .center = body->center};
    if (is_moving(replica, body)) {
        const float seconds = (float)(replica->newest.at - replica->newest.since);
        const cairn_vec3 swing =
            quat_swing(body->center, body->earlier_rotation, path.pose.rotation);
        cairn_trajectory_fit(&path, vec3_sub(vec3_scale(body->motion.velocity, seconds), swing),
                             body->earlier_rotation, seconds);
    }
    return path;
}

static cairn_trajectory trajectory_of(const cairn_obstacles *obstacles,
                                      const cairn_known_body *body)
{
    const bool is_ridden = body->id == obstacles->ridden;
    cairn_trajectory path = is_ridden && obstacles->has_ridden_path
                                ? obstacles->ridden_path
                                : streamed_path(obstacles, body);
    if (body->definition->type == CAIRN_CLIENT_DYNAMIC) {
        path.angular_velocity = (cairn_vec3){0}; /* a wobble would become a somersault */
        if (body->definition->character) {
            path.velocity.y = 0; /* a step or a jump is soon over */
        } else if (!is_ridden) {
            path.time = obstacles->time;
        }
    }
    return path;
}

/* Carries the ridden body's path on to the newest state, as long as that bears it out. */
static void confirm_ridden_path(cairn_obstacles *obstacles)
{
    const cairn_known_body *body =
        cairn_client_replica_find(&obstacles->timeline->replica, obstacles->ridden);
    cairn_trajectory *path = &obstacles->ridden_path;
    if (!body || !obstacles->has_ridden_path) {
        obstacles->has_ridden_path = false;
        return;
    }
    const double time = newest_time(obstacles->timeline);
    path->pose = cairn_trajectory_pose(path, time);
    path->time = time;
    const cairn_transform error = pose_relative_to(path->pose, body->pose);
    obstacles->has_ridden_path = vec3_length(error.position) <= PATH_TOLERANCE &&
                                 2 * vec3_length(quat_vector(error.rotation)) <= PATH_TOLERANCE;
}

void cairn_obstacles_note_own(cairn_obstacles *obstacles, const cairn_own *own)
{
    const cairn_own before = obstacles->report;
    obstacles->report = *own;
    confirm_ridden_path(obstacles);
    const cairn_known_body *ground =
        cairn_client_replica_find(&obstacles->timeline->replica, own->ground);
    const cairn_client_collider *collider =
        ground ? cairn_definition_collider(ground->definition) : NULL;
    if (!collider || !collider->shape) {
        return;
    }
    cairn_trajectory *path = &obstacles->ridden_path;
    if (own->ground != obstacles->ridden || !obstacles->has_ridden_path) {
        *path = streamed_path(obstacles, ground);
    }
    obstacles->ridden = own->ground;
    obstacles->has_ridden_path = true;
    const double tick_rate = obstacles->timeline->timebase.tick_rate;
    const double seconds = ((double)own->tick - (double)before.tick) / tick_rate;
    const bool has_jumped =
        ground->motion.state == obstacles->timeline->replica.states && !ground->motion.interpolated;
    path->pose = own->ground_pose;
    path->time = (double)own->tick / tick_rate;
    if (before.ground == own->ground && before.epoch == own->epoch && !has_jumped && seconds > 0 &&
        seconds <= LONGEST_FIT) {
        cairn_trajectory_fit(path, position_sub(path->pose.position, before.ground_pose.position),
                             before.ground_pose.rotation, (float)seconds);
    }
}

/* NULL if the character passes through the body. */
static const cairn_client_collider *solid_collider(cairn_obstacles *obstacles,
                                                   const cairn_known_body *body)
{
    const cairn_client_collider *collider = cairn_definition_collider(body->definition);
    obstacles->out_of_memory |= !collider;
    return collider && collider->shape && collider->group & obstacles->own->mask &&
                   collider->mask & obstacles->own->group
               ? collider
               : NULL;
}

static void add_if_within(cairn_obstacles *obstacles, const cairn_known_body *body, cairn_aabb box)
{
    const cairn_client_collider *collider = solid_collider(obstacles, body);
    if (!collider) {
        return;
    }
    const cairn_trajectory path = trajectory_of(obstacles, body);
    const cairn_obstacle obstacle = {.id = body->id,
                                     .shape = collider->shape,
                                     .pose = cairn_trajectory_pose(&path, obstacles->time),
                                     .center = path.center,
                                     .velocity = path.velocity,
                                     .angular_velocity = path.angular_velocity,
                                     .surface_velocity = collider->surface_velocity,
                                     .is_dynamic = body->definition->type == CAIRN_CLIENT_DYNAMIC};
    const cairn_aabb bounds = aabb_shift(cairn_shape_bounds(obstacle.shape, obstacle.pose.rotation),
                                         position_to_vec3(obstacle.pose.position));
    const float step = (float)CAIRN_MAX_STEP;
    if (aabb_overlaps(aabb_sweep(bounds, vec3_scale(path.velocity, -step)), box)) {
        obstacles->out_of_memory |= !cairn_array_try_push(&obstacles->found, obstacle);
    }
}

cairn_obstacle_list cairn_obstacles_find(void *context, cairn_aabb box)
{
    cairn_obstacles *obstacles = context;
    const cairn_client_replica *replica = &obstacles->timeline->replica;
    if (obstacles->state != replica->states || !aabb_contains(obstacles->region, box)) {
        gather(obstacles, box);
    }
    obstacles->found.count = 0;
    for (uint32_t i = 0; i < obstacles->near.count; i++) {
        const cairn_known_body *body = obstacles->near.items[i];
        if (body->id != obstacles->self && may_reach(replica, body, box)) {
            add_if_within(obstacles, body, box);
        }
    }
    return (cairn_obstacle_list){obstacles->found.items, obstacles->found.count};
}

bool cairn_obstacles_trajectory(cairn_obstacles *obstacles, cairn_id id,
                                cairn_trajectory *trajectory)
{
    const cairn_known_body *body = cairn_client_replica_find(&obstacles->timeline->replica, id);
    const cairn_client_collider *collider =
        body && !body->fixed ? solid_collider(obstacles, body) : NULL;
    if (collider) {
        *trajectory = trajectory_of(obstacles, body);
    }
    return collider != NULL;
}

static const cairn_known_body *nearest_unasked(const cairn_obstacles *obstacles)
{
    const cairn_known_body *nearest = NULL;
    double least = INFINITY;
    for (uint32_t i = 0; i < obstacles->near.count; i++) {
        const cairn_known_body *body = obstacles->near.items[i];
        if (body->fixed && !cairn_exact_poses_find(&obstacles->exact, body)) {
            const cairn_vec3 way =
                position_sub(body->pose.position, obstacles->report.pose.position);
            const double gap = vec3_length(way) - body->definition->shape->reach;
            nearest = gap < least ? body : nearest;
            least = fmin(gap, least);
        }
    }
    return nearest;
}

void cairn_obstacles_request_poses(cairn_obstacles *obstacles, cairn_buffer *out)
{
    const cairn_client_replica *replica = &obstacles->timeline->replica;
    cairn_exact_poses_trim(&obstacles->exact, replica);
    while (obstacles->has_unasked && obstacles->state == replica->states &&
           cairn_exact_poses_can_ask(&obstacles->exact) && !obstacles->out_of_memory) {
        const cairn_known_body *body = nearest_unasked(obstacles);
        obstacles->has_unasked = body != NULL;
        obstacles->out_of_memory |= body && !cairn_exact_poses_ask(&obstacles->exact, body, out);
    }
}

void cairn_obstacles_free(cairn_obstacles *obstacles)
{
    cairn_exact_poses_free(&obstacles->exact);
    cairn_array_free(&obstacles->near);
    cairn_array_free(&obstacles->found);
    *obstacles = (cairn_obstacles){.timeline = obstacles->timeline};
}
