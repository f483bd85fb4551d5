#include "client/load/clients/wanderer.h"

#include "client/load/clients/request.h"

enum {
    MOST_PLACES = 4096
};

/* Seconds between a client's commands. */
#define STEP_PERIOD 1.0

static uint32_t pick(cairn_load_pool *pool, uint32_t count)
{
    return (uint32_t)fmin(cairn_random_between(&pool->random, 0, count), count - 1);
}

void cairn_load_places_learn(cairn_load_pool *pool, const cairn_changes *world)
{
    const uint32_t count = world->rows.count;
    for (uint32_t i = 0; i < count && i < MOST_PLACES; i++) {
        const uint32_t row = count <= MOST_PLACES ? i : pick(pool, count);
        cairn_array_push(&pool->places, world->rows.items[row].pose.position);
    }
    if (count == 0) {
        cairn_array_push(&pool->places, (cairn_position){0});
    }
}

static cairn_position pick_place(cairn_load_pool *pool)
{
    return pool->places.items[pick(pool, pool->places.count)];
}

static cairn_focus focus_of(const cairn_load_viewer *viewer)
{
    return (cairn_focus){viewer->pool->settings->radius, true, viewer->wanderer.position};
}

cairn_focus cairn_load_wanderer_begin(cairn_load_viewer *viewer, double now)
{
    cairn_load_pool *pool = viewer->pool;
    if (pool->places.count == 0) {
        return (cairn_focus){0};
    }
    const double first_wait = cairn_random_between(&pool->random, 0, STEP_PERIOD);
    viewer->wanderer = (cairn_load_wanderer){pick_place(pool), pick_place(pool), now + first_wait};
    return focus_of(viewer);
}

void cairn_load_wanderer_poll(cairn_load_viewer *viewer, double now)
{
    cairn_load_pool *pool = viewer->pool;
    cairn_load_wanderer *wanderer = &viewer->wanderer;
    if (pool->places.count == 0 || viewer->bot || now < wanderer->due) {
        return;
    }
    if (wanderer->due == 0) { /* the first client, which has had the whole world */
        cairn_load_wanderer_begin(viewer, now);
    }
    const float stride = (float)(pool->settings->wander_speed * STEP_PERIOD);
    const cairn_vec3 way = position_sub(wanderer->goal, wanderer->position);
    wanderer->position = position_add(wanderer->position, vec3_limit(way, stride));
    if (vec3_length(way) <= stride) {
        wanderer->goal = pick_place(pool);
    }
    wanderer->due = fmax(wanderer->due + STEP_PERIOD, now + STEP_PERIOD / 2);
    const cairn_focus focus = focus_of(viewer);
    cairn_buffer command = {0};
    cairn_focus_write(&command, &focus, "focus");
    cairn_load_request_send(&viewer->link, CAIRN_LOAD_FOR_FOCUS, cairn_buffer_bytes(&command));
    cairn_buffer_free(&command);
}
