#include "client/load/clients/probe.h"

#include "client/load/clients/request.h"
#include "proto/value/writer.h"

#include <math.h>

enum {
    /* Asked one after another before the load begins. The best of them sets the clock. */
    FIRST_ANSWERS = 4
};

/* Seconds between later questions, which catch the drift between two machines' clocks. */
#define ASKING_PERIOD 5.0

bool cairn_load_probe_can_ask(const cairn_load_pool *pool)
{
    return pool->viewers[0].joined && (pool->welcome.features & CAIRN_FEATURE_COMMANDS);
}

bool cairn_load_probe_is_ready(const cairn_load_pool *pool)
{
    return pool->probe.answers >= FIRST_ANSWERS || !cairn_load_probe_can_ask(pool);
}

void cairn_load_probe_ask(cairn_load_pool *pool, double now)
{
    if (!cairn_load_probe_can_ask(pool)) {
        return;
    }
    cairn_buffer command = {0};
    cairn_write_map(&command, 1);
    cairn_write_string(&command, "op");
    cairn_write_string(&command, "status");
    cairn_load_request_send(&pool->viewers[0].link, CAIRN_LOAD_FOR_PROBE,
                            cairn_buffer_bytes(&command));
    cairn_buffer_free(&command);
    pool->probe.unanswered++;
    pool->probe.due = now + ASKING_PERIOD;
}

void cairn_load_probe_tick(cairn_load_pool *pool, double now)
{
    const cairn_load_probe *probe = &pool->probe;
    if (probe->unanswered == 0 && (now >= probe->due || probe->answers < FIRST_ANSWERS)) {
        cairn_load_probe_ask(pool, now);
    }
}

void cairn_load_probe_see_state(cairn_load_pool *pool, cairn_load_moment moment, double now)
{
    cairn_load_schedule *schedule = &pool->worlds[0].schedule;
    if (!moment.paused && (!schedule->known || moment.epoch != schedule->epoch)) {
        pool->probe.due = now; /* the origin has moved */
    }
    cairn_load_schedule_see_state(schedule, moment, now);
}

void cairn_load_probe_see_reply(cairn_load_pool *pool, const cairn_reply *reply, double now)
{
    cairn_load_probe *probe = &pool->probe;
    probe->unanswered -= probe->unanswered > 0;
    probe->answers++;
    if (!reply->ok) {
        return;
    }
    const msgpack_object *status = reply->result;
    cairn_load_status_read(&probe->latest, status, now);

    cairn_load_moment moment = {.dropped_seconds = probe->latest.dropped_seconds};
    double tick_age = NAN;
    cairn_value_to_bool(cairn_value_find(status, "paused"), &moment.paused);
    cairn_value_to_real(cairn_value_find(status, "tick_age"), &tick_age);
    if (cairn_value_to_uint(cairn_value_find(status, "epoch"), &moment.epoch) &&
        cairn_value_to_uint(cairn_value_find(status, "tick"), &moment.tick) &&
        !isnan(moment.dropped_seconds)) {
        cairn_load_schedule_see_status(&pool->worlds[0].schedule, moment, tick_age,
                                       cairn_load_request_sent_at(reply->request), now);
    }
}
