#include "server/physics/dynamics/sleep.h"

#include "server/physics/dynamics/inertia.h"
#include "server/physics/dynamics/state.h"

/* The larger of a twist's two parts, each as a share of its threshold. */
static float share_of_thresholds(cairn_twist twist, const cairn_sleep_settings *sleep)
{
    const float tiny = 1e-20f;
    return cairn_max(vec3_length(twist.linear) / (sleep->linear + tiny),
                     vec3_length(twist.angular) / (sleep->angular + tiny));
}

/* Something must bear a body's weight. One with no weight must be pressed, or else motionless. */
static bool is_held(const cairn_body *body, cairn_vec3 gravity, uint32_t seat_flags, float speed)
{
    if (seat_flags & CAIRN_SEAT_BORNE) {
        return true;
    }
    const bool weightless =
        vec3_is_zero(vec3_mul(gravity, cairn_freedom(body->properties.locks).linear));
    return weightless && ((seat_flags & CAIRN_SEAT_PRESSED) || speed < CAIRN_MOTIONLESS_SHARE);
}

/* A body in balance has a velocity that wavers or dies away. One that is not keeps gaining. */
static void watch_acceleration(cairn_body *body, const cairn_sleep_settings *sleep, float dt)
{
    cairn_rest *rest = &body->rest;
    const cairn_twist gained = {vec3_sub(body->velocity.linear, rest->start.linear),
                                vec3_sub(body->velocity.angular, rest->start.angular)};
    const float change = share_of_thresholds(gained, sleep);
    const float half_the_mean_gain = 0.5f * change * dt / rest->time;
    rest->steady = rest->steady && change - rest->change >= half_the_mean_gain;
    rest->change = change;
}

/* By its velocity, so that the slow undoing of an overlap is not taken for a drift. */
static void add_travel(cairn_twist *travel, const cairn_body *body, float dt)
{
    travel->linear = vec3_add_scaled(travel->linear, body->velocity.linear, dt);
    travel->angular = vec3_add_scaled(travel->angular, body->velocity.angular, dt);
}

static void watch_wander(cairn_body *body, const cairn_sleep_settings *sleep, float dt)
{
    const float same_swing = 1.05f;
    cairn_wander *wander = &body->rest.wander;
    add_travel(&wander->offset, body, dt);
    const float width = share_of_thresholds(wander->offset, sleep);
    if (width > CAIRN_WOBBLE_WIDTH) {
        *wander = (cairn_wander){0};
    } else if (width > wander->widest) {
        *wander = (cairn_wander){wander->offset, same_swing * width};
    } else {
        wander->bounded += dt;
    }
}

static bool covers(cairn_aabb box, cairn_vec3 point)
{
    return aabb_contains(box, (cairn_aabb){point, point});
}

/* Whether a body lies in a heap: among loose ones, with one of them over it or just ahead. It goes
 * by their boxes, since other threads may be moving the bodies. */
static bool is_hemmed_in(const cairn_physics *physics, uint32_t slot)
{
    const cairn_body *body = &physics->bodies.items[slot];
    const cairn_vec3 none = {0, 0, 0};
    const cairn_vec3 center = position_to_vec3(body->center);
    const cairn_vec3 down = vec3_normalize_or(physics->settings.gravity, none);
    const cairn_vec3 heading = vec3_normalize_or(body->rest.travel.linear, none);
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
    return confined && around >= CAIRN_HEAP_NEIGHBOURS;
}

static bool is_drifting(const cairn_physics *physics, uint32_t slot)
{
    const cairn_sleep_settings *sleep = &physics->settings.sleep;
    const bool poised = (physics->seats.items[slot].flags & CAIRN_SEAT_POISED) != 0;
    const float size = poised ? 1 : (float)cairn_island_of(physics, slot)->count;
    const float share =
        cairn_min(CAIRN_DRIFT_SHARE + CAIRN_DRIFT_SHARE_PER_BODY * size, CAIRN_DRIFT_SHARE_MOST);
    const float travel = share_of_thresholds(physics->bodies.items[slot].rest.travel, sleep);
    return travel > share * cairn_max(sleep->time, physics->dt) &&
           physics->bodies.items[slot].rest.wander.bounded < CAIRN_WOBBLE_TIME &&
           !is_hemmed_in(physics, slot);
}

bool cairn_sleep_watch(cairn_physics *physics, uint32_t slot, cairn_twist travel)
{
    const cairn_physics_settings *settings = &physics->settings;
    const cairn_sleep_settings *sleep = &settings->sleep;
    const uint32_t seat_flags = physics->seats.items[slot].flags;
    const float dt = physics->dt;
    cairn_body *body = &physics->bodies.items[slot];
    cairn_rest *rest = &body->rest;
    const float speed = cairn_max(share_of_thresholds(travel, sleep) / dt,
                                  share_of_thresholds(body->velocity, sleep));
    if (!body->properties.can_sleep || (seat_flags & CAIRN_SEAT_DRIVEN) || !(speed < 1) ||
        !is_held(body, settings->gravity, seat_flags, speed)) {
        rest->time = 0;
        rest->wander = (cairn_wander){0};
        return false;
    }
    watch_wander(body, sleep, dt);
    if (rest->time == 0) {
        *rest = (cairn_rest){
            .time = dt, .start = body->velocity, .wander = rest->wander, .steady = true};
        return false;
    }
    add_travel(&rest->travel, body, dt);
    watch_acceleration(body, sleep, dt);
    rest->time += dt;
    if (is_drifting(physics, slot)) {
        rest->time = 0;
        return false;
    }
    return rest->time > sleep->time && !(rest->steady && rest->change > CAIRN_STILL_SHARE);
}

/* Marks each awake island that has a body which is not drowsy. Gives whether any is left. */
static bool find_drowsy_islands(cairn_physics *physics, bool *any_frayed)
{
    const cairn_seat *seats = physics->seats.items;
    cairn_island *islands = physics->islands.all.items;
    for (uint32_t i = 0; i < physics->awake.count; i++) {
        const cairn_seat *seat = &seats[cairn_awake_slot(physics, i)];
        if ((seat->flags & CAIRN_SEAT_DYNAMIC) && !(seat->flags & CAIRN_SEAT_DROWSY)) {
            islands[seat->island].restless = true;
        }
    }
    bool any = false;
    for (uint32_t i = 0; i < physics->awake.count; i++) {
        const cairn_seat *seat = &seats[cairn_awake_slot(physics, i)];
        if ((seat->flags & CAIRN_SEAT_DYNAMIC) && !islands[seat->island].restless) {
            any = true;
            *any_frayed |= islands[seat->island].frayed;
        }
    }
    return any;
}

static void fall_asleep(cairn_physics *physics, uint32_t slot)
{
    cairn_body *body = &physics->bodies.items[slot];
    body->velocity = (cairn_twist){0};
    physics->tickets.items[slot].on_roster = false;
    physics->seats.items[slot].flags = CAIRN_SEAT_DYNAMIC;
    physics->motions.items[slot].next = (cairn_travel){0};
    cairn_array_push(&physics->nudged, slot);
    physics->stats.awake_bodies--;
    cairn_news_tell(&physics->news,
                    (cairn_event){.type = CAIRN_EVENT_SLEEP, .a = body->properties.tag});
}

void cairn_sleep_islands(cairn_physics *physics)
{
    bool any_frayed = false;
    if (!physics->settings.sleep.enabled || !find_drowsy_islands(physics, &any_frayed)) {
        return;
    }
    /* Pieces that slept as one would also wake as one. */
    if (any_frayed) {
        cairn_islands_split(physics);
        find_drowsy_islands(physics, &any_frayed);
    }
    for (uint32_t i = 0; i < physics->awake.count; i++) {
        const uint32_t slot = cairn_awake_slot(physics, i);
        if (cairn_is_dynamic(physics, slot) && !cairn_island_of(physics, slot)->restless) {
            fall_asleep(physics, slot);
            physics->awake.items[i].key = CAIRN_ROSTER_DROPPED;
        }
    }
    cairn_roster_compact(&physics->awake);
}
