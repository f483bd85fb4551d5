#include "tests/proto/stream/churn.h"

#include "proto/value/writer.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static bool one_in(churn *world, uint32_t odds)
{
    return cairn_random_below(&world->random, odds) == 0;
}

static float within(cairn_random *random, float reach)
{
    return (float)cairn_random_between(random, -reach, reach);
}

static cairn_vec3 vector_within(cairn_random *random, float reach)
{
    const float x = within(random, reach);
    const float y = within(random, reach);
    return (cairn_vec3){x, y, within(random, reach)};
}

cairn_quat churn_rotation(cairn_random *random)
{
    const cairn_vec3 v = vector_within(random, 1);
    return quat_normalize((cairn_quat){v.x, v.y, v.z, within(random, 1)});
}

void churn_write_definition(cairn_buffer *out, cairn_id id, uint32_t look)
{
    char name[64];
    snprintf(name, sizeof name, look % 5 == 1 ? "caisse n°%" PRIu64 "b" : "crate.%" PRIu64, id);
    const bool has_name = look % 5 != 0;
    cairn_write_map(out, has_name ? 4 : 3);
    cairn_write_string(out, "id");
    cairn_write_uint(out, id);
    if (has_name) {
        cairn_write_string(out, "name");
        cairn_write_string(out, look % 31 == 2 ? "" : name);
    }
    cairn_write_string(out, "shape");
    cairn_write_map(out, 2);
    cairn_write_string(out, "radius");
    cairn_write_real(out, 0.25 * (1 + look % 7));
    cairn_write_string(out, "type");
    cairn_write_string(out, "sphere");
    cairn_write_string(out, "type");
    cairn_write_string(out, look % 11 == 3 ? "kinematic" : "dynamic");
}

static void define(churn *world, churn_body *body)
{
    body->look = cairn_random_below(&world->random, 1000);
    const size_t offset = world->changes.definitions.size;
    churn_write_definition(&world->changes.definitions, body->row.id, body->look);
    if (!cairn_changes_add_written(&world->changes, body->row.id, offset)) {
        cairn_out_of_memory();
    }
}

static void kick(churn *world, churn_body *body)
{
    static const float strengths[] = {0, 0.01f, 0.3f, 8, 300};
    body->velocity =
        vector_within(&world->random, strengths[cairn_random_below(&world->random, 5)]);
    body->spin = vector_within(&world->random, strengths[cairn_random_below(&world->random, 4)]);
    body->row.flags = 0;
}

static void scatter(churn *world, churn_body *body)
{
    const cairn_vec3 place = vector_within(&world->random, one_in(world, 4) ? 10000 : 20);
    body->row.pose.position = position_add((cairn_position){0.1, 0.2, 0.3}, place);
    body->row.pose.rotation =
        one_in(world, 3) ? CAIRN_QUAT_IDENTITY : churn_rotation(&world->random);
}

static void spawn(churn *world, churn_body *body)
{
    world->last_id += one_in(world, 40) ? UINT64_C(1) << 40 : 1;
    *body = (churn_body){.row.id = world->last_id};
    scatter(world, body);
    kick(world, body);
    define(world, body);
}

static void fly(churn_body *body, float seconds)
{
    cairn_pose *pose = &body->row.pose;
    const cairn_vec3 turn = vec3_scale(body->spin, seconds / 2);
    body->velocity.y -= body->velocity.y != 0 ? fabsf(body->velocity.x) * seconds : 0;
    pose->position = position_add(pose->position, vec3_scale(body->velocity, seconds));
    pose->rotation =
        quat_normalize(quat_mul((cairn_quat){turn.x, turn.y, turn.z, 1}, pose->rotation));
}

/* Whether the body needs a row. */
static bool step_live_body(churn *world, churn_body *body, uint32_t ticks)
{
    const bool was_asleep = body->row.flags & CAIRN_ROW_ASLEEP;
    if (!was_asleep) {
        fly(body, (float)ticks / CHURN_TICK_RATE);
    }
    switch (cairn_random_below(&world->random, 200)) {
    case 0:
        scatter(world, body);
        body->teleported_in_step = world->steps;
        return true;
    case 1:
        define(world, body);
        return true;
    case 2:
    case 3:
        body->row.flags = CAIRN_ROW_ASLEEP;
        return true;
    case 4:
    case 5:
    case 6:
        kick(world, body);
        return true;
    default:
        return !was_asleep;
    }
}

static void step_slot(churn *world, churn_body *body, uint32_t ticks)
{
    if (body->row.id == CAIRN_NO_ID) {
        if (!one_in(world, world->changes.full ? 2 : 20)) {
            return;
        }
        spawn(world, body);
    } else if (one_in(world, 100)) {
        cairn_array_push(&world->changes.removed, body->row.id);
        body->row.id = CAIRN_NO_ID;
        return;
    } else if (!step_live_body(world, body, ticks)) {
        return;
    }
    cairn_row row = body->row;
    row.flags |= body->teleported_in_step == world->steps ? CAIRN_ROW_TELEPORTED : 0U;
    cairn_array_push(&world->changes.rows, row);
}

static void reset(churn *world)
{
    memset(world->bodies, 0, sizeof world->bodies);
    world->last_id = 0;
    world->changes.full = true;
    world->changes.epoch++;
    world->changes.tick = 0;
}

churn churn_start(uint64_t seed, uint32_t slots)
{
    return (churn){.random = {seed}, .slots = slots};
}

const cairn_changes *churn_step(churn *world)
{
    cairn_changes *changes = &world->changes;
    cairn_changes_clear(changes);
    changes->paused ^= one_in(world, changes->paused ? 20 : 150);
    changes->dropped_seconds += one_in(world, 100) ? 0.31 : 0;
    const uint32_t ticks = changes->paused ? 0 : one_in(world, 30) ? 3 : 1;
    changes->tick += ticks;
    if (world->steps++ == 0 || one_in(world, 500)) {
        reset(world);
    }
    const bool is_lull = world->steps % 400 > 310; /* long enough for states at rest */
    for (uint32_t i = 0; i < world->slots && (changes->full || !is_lull); i++) {
        step_slot(world, &world->bodies[i], ticks);
    }
    return changes;
}

void churn_free(churn *world)
{
    cairn_changes_free(&world->changes);
}
