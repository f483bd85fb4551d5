#include "server/physics/islands/sleep.h"

#include "server/physics/bodies/inertia.h"
#include "server/physics/state.h"

/* The larger of a twist's two parts, each as a fraction of its threshold. */
static float fraction_of_thresholds(cairn_twist twist, const cairn_sleep_settings *sleep)
{
    const float tiny = 1e-20f;
    return cairn_max(vec3_length(twist.linear) / (sleep->linear + tiny),
                     vec3_length(twist.angular) / (sleep->angular + tiny));
}

/* Something must support a body's weight. One with no weight must be pressed, or else
 * motionless. */
static bool is_supported(const cairn_body *body, cairn_vec3 gravity, uint32_t body_flags,
                         float speed)
{
    if (body_flags & CAIRN_BODY_IS_SUPPORTED) {
        return true;
    }
    const bool weightless =
        vec3_is_zero(vec3_mul(gravity, cairn_free_axes(body->properties.locks).linear));
    return weightless &&
           ((body_flags & CAIRN_BODY_IS_PRESSED) || speed < CAIRN_MOTIONLESS_FRACTION);
}

/* A body in equilibrium has a velocity that wavers or dies away. One that is toppling keeps
 * gaining: in each step at least half of its mean gain so far. */
static void track_acceleration(cairn_body *body, const cairn_sleep_settings *sleep, float dt)
{
    cairn_sleep_timer *timer = &body->timer;
    const cairn_twist gained = {vec3_sub(body->velocity.linear, timer->start.linear),
                                vec3_sub(body->velocity.angular, timer->start.angular)};
    const float change = fraction_of_thresholds(gained, sleep);
    const float half_the_mean_gain = 0.5f * change * dt / timer->time;
    timer->steady = timer->steady && change - timer->change >= half_the_mean_gain;
    timer->change = change;
}

/* By its velocity, so that the slow undoing of an overlap is not taken for a drift. */
static void add_travel(cairn_twist *travel, const cairn_body *body, float dt)
{
    travel->linear = vec3_add_scaled(travel->linear, body->velocity.linear, dt);
    travel->angular = vec3_add_scaled(travel->angular, body->velocity.angular, dt);
}

static void track_oscillation(cairn_body *body, const cairn_sleep_settings *sleep, float dt)
{
    cairn_oscillation *oscillation = &body->timer.oscillation;
    add_travel(&oscillation->offset, body, dt);
    const float width = fraction_of_thresholds(oscillation->offset, sleep);
    if (width > CAIRN_OSCILLATION_AMPLITUDE) {
        *oscillation = (cairn_oscillation){0};
    } else if (width > oscillation->widest) {
        *oscillation = (cairn_oscillation){oscillation->offset, CAIRN_OSCILLATION_GROWTH * width};
    } else {
        oscillation->bounded += dt;
    }
}

static bool covers(cairn_aabb box, cairn_vec3 point)
{
    return aabb_contains(box, (cairn_aabb){point, point});
}

/* Whether a body is among dynamic ones, with one of them over it or just ahead. It goes by their
 * boxes, since other threads may be moving the bodies. */
static bool is_in_pile(const cairn_physics *physics, uint32_t slot)
{
    const cairn_body *body = &physics->bodies.items[slot];
    const cairn_vec3 none = {0, 0, 0};
    const cairn_vec3 center = position_to_vec3(body->center);
    const cairn_vec3 down =
        vec3_normalize_or(cairn_body_gravity(body, physics->settings.gravity), none);
    const cairn_vec3 heading = vec3_normalize_or(body->timer.travel.linear, none);
    const float radius = body->measures->outer_radius;
    uint32_t around = 0;
    bool confined = false;
    for (uint32_t index = body->first_pair; index != CAIRN_NO_INDEX;
         index = cairn_pair_next(&physics->pairs, index, slot)) {
        const uint32_t other = cairn_pair_other(&physics->pairs.all.items[index], slot);
        const cairn_aabb box = physics->broadphase.proxies.items[other].box;
        if (physics->bodies.items[other].inverse_mass > 0 &&
            vec3_dot(vec3_sub(aabb_center(box), center), down) < body->measures->inner_radius) {
            around++;
            confined |= covers(box, vec3_add_scaled(center, heading, radius)) ||
                        covers(box, vec3_add_scaled(center, down, -radius));
        }
    }
    return confined && around >= CAIRN_PILE_NEIGHBOURS;
}

/* Whether the body has crept too far since its timer started, although under the thresholds. */
static bool is_drifting(const cairn_physics *physics, uint32_t slot)
{
    const cairn_sleep_settings *sleep = &physics->settings.sleep;
    const bool on_point_or_edge =
        (physics->nodes.items[slot].flags & CAIRN_BODY_ON_POINT_OR_EDGE) != 0;
    const float size = on_point_or_edge ? 1 : (float)cairn_island_of(physics, slot)->count;
    const float fraction = cairn_min(CAIRN_DRIFT_FRACTION + CAIRN_DRIFT_FRACTION_PER_BODY * size,
                                     CAIRN_MAX_DRIFT_FRACTION);
    const float travel = fraction_of_thresholds(physics->bodies.items[slot].timer.travel, sleep);
    return travel > fraction * cairn_max(sleep->time, physics->dt) &&
           physics->bodies.items[slot].timer.oscillation.bounded < CAIRN_OSCILLATION_TIME &&
           !is_in_pile(physics, slot);
}

bool cairn_sleep_update_timer(cairn_physics *physics, uint32_t slot, cairn_twist travel)
{
    const cairn_physics_settings *settings = &physics->settings;
    const cairn_sleep_settings *sleep = &settings->sleep;
    const uint32_t body_flags = physics->nodes.items[slot].flags;
    const float dt = physics->dt;
    cairn_body *body = &physics->bodies.items[slot];
    cairn_sleep_timer *timer = &body->timer;
    const float speed = cairn_max(fraction_of_thresholds(travel, sleep) / dt,
                                  fraction_of_thresholds(body->velocity, sleep));
    if (!body->properties.can_sleep || (body_flags & CAIRN_BODY_IS_DRIVEN) || !(speed < 1) ||
        !is_supported(body, cairn_body_gravity(body, settings->gravity), body_flags, speed)) {
        timer->time = 0;
        timer->oscillation = (cairn_oscillation){0};
        return false;
    }
    track_oscillation(body, sleep, dt);
    if (timer->time == 0) {
        *timer = (cairn_sleep_timer){
            .time = dt, .start = body->velocity, .oscillation = timer->oscillation, .steady = true};
        return false;
    }
    add_travel(&timer->travel, body, dt);
    track_acceleration(body, sleep, dt);
    timer->time += dt;
    if (is_drifting(physics, slot)) {
        timer->time = 0;
        return false;
    }
    return timer->time > sleep->time &&
           !(timer->steady && timer->change > CAIRN_SPEED_NOISE_FRACTION);
}

/* Marks each awake island that has a body which is not sleepy. Returns whether any is unmarked. */
static bool find_sleepy_islands(cairn_physics *physics, bool *any_may_split)
{
    const cairn_body_node *nodes = physics->nodes.items;
    cairn_island *islands = physics->islands.all.items;
    for (uint32_t i = 0; i < physics->awake.count; i++) {
        const cairn_body_node *node = &nodes[cairn_awake_slot(physics, i)];
        if ((node->flags & CAIRN_BODY_IS_DYNAMIC) && !(node->flags & CAIRN_BODY_IS_SLEEPY)) {
            islands[node->island].stays_awake = true;
        }
    }
    bool any = false;
    for (uint32_t i = 0; i < physics->awake.count; i++) {
        const cairn_body_node *node = &nodes[cairn_awake_slot(physics, i)];
        if ((node->flags & CAIRN_BODY_IS_DYNAMIC) && !islands[node->island].stays_awake) {
            any = true;
            *any_may_split |= islands[node->island].may_split;
        }
    }
    return any;
}

static void fall_asleep(cairn_physics *physics, uint32_t slot)
{
    cairn_body *body = &physics->bodies.items[slot];
    body->velocity = (cairn_twist){0};
    physics->slots.items[slot].in_awake_set = false;
    physics->nodes.items[slot].flags = CAIRN_BODY_IS_DYNAMIC;
    physics->motions.items[slot].next = (cairn_motion_bound){0};
    cairn_array_push(&physics->motion_resets, slot);
    physics->stats.awake_bodies--;
    cairn_change_log_add_event(&physics->changes,
                               (cairn_event){.type = CAIRN_EVENT_SLEEP, .a = body->properties.tag});
}

void cairn_sleep_islands(cairn_physics *physics)
{
    bool any_may_split = false;
    if (!physics->settings.sleep.enabled || !find_sleepy_islands(physics, &any_may_split)) {
        return;
    }
    /* Pieces that slept as one would also wake as one. */
    if (any_may_split) {
        cairn_islands_split(physics, true);
        find_sleepy_islands(physics, &any_may_split);
    }
    for (uint32_t i = 0; i < physics->awake.count; i++) {
        const uint32_t slot = cairn_awake_slot(physics, i);
        if (cairn_is_dynamic(physics, slot) && !cairn_island_of(physics, slot)->stays_awake) {
            fall_asleep(physics, slot);
            physics->awake.items[i].key = CAIRN_DROPPED_KEY;
        }
    }
    cairn_sorted_list_compact(&physics->awake);
}
