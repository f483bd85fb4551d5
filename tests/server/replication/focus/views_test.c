#include "tests/server/replication/focus/country.h"

#include <criterion/criterion.h>

#define FOR_EACH_FORMAT(format)                                                                    \
    for (cairn_view_format format = 0; (format) <= CAIRN_VIEW_CHUNKED; (format)++)

static const cairn_view_request CHUNKED = {.format = CAIRN_VIEW_CHUNKED};

static void bounce(stage *world, country made, double seconds)
{
    for (uint32_t i = 0; i < seconds * STAGE_TICK_RATE; i++) {
        country_bounce(world, made);
        stage_step(world, 1);
    }
}

static void look_at(stage_client *client, double x, double radius)
{
    const cairn_focus focus = stage_focus_at(x, 0, radius);
    cairn_view_link_put_focus(client->link, &focus);
}

static void count_removals(stage_client *client, const cairn_changes *changes)
{
    *(uint32_t *)client->context += changes->removed.count;
}

Test(views, a_body_or_a_focus_that_trembles_at_any_border_does_not_flicker)
{
    FOR_EACH_FORMAT(format)
    {
        stage *world = stage_create();
        for (int x = -200; x <= 200; x++) {
            stage_add(world, stage_cube_at(x, 0, 0));
        }
        uint32_t removals = 0;
        stage_client *client =
            stage_join(world, (cairn_view_request){.format = format}, stage_focus_at(0, 0, 61));
        client->context = &removals;
        for (int swing = 0; swing < 12; swing++) {
            client->on_state = swing > 3 ? count_removals : NULL;
            look_at(client, swing % 2 * 3, 61);
            for (cairn_id id = 1; id < world->bodies.count; id++) {
                world->bodies.items[id].pose.position.x += swing % 2 ? 3 : -3;
                stage_move(world, id, 0);
            }
            stage_step(world, 2);
        }
        cr_assert_eq(removals, 0);
        cr_assert_eq(client->full_states, 1);
        stage_destroy(world);
    }
}

Test(views, more_viewers_cost_no_more_chunks_and_unwatched_cells_cost_none)
{
    uint64_t chunks[2];
    for (int crowded = 0; crowded < 2; crowded++) {
        stage *world = stage_create();
        const country made = country_build(world, 2000, 20, 1000);
        for (int i = 0; i < (crowded ? 20 : 1); i++) {
            stage_join(world, CHUNKED, stage_focus_at(0, 0, 100));
        }
        bounce(world, made, 1);
        chunks[crowded] = world->stream.chunks_encoded;
        stage_destroy(world);
    }
    cr_assert_eq(chunks[0], chunks[1]);
    cr_assert(chunks[0] > 0 && chunks[0] <= 30 * STAGE_SEND_RATE);
}

Test(views, a_large_shape_is_sent_once_however_often_it_comes_into_view)
{
    FOR_EACH_FORMAT(format)
    {
        stage *world = stage_create();
        stage_body mesh = stage_cube_at(0, 0, 0);
        mesh.is_static = true;
        mesh.padding = 50000;
        const cairn_id id = stage_add(world, mesh);
        stage_client *client =
            stage_join(world, (cairn_view_request){.format = format}, stage_focus_at(1000, 0, 50));
        stage_step(world, 4);
        cr_assert_null(cairn_decoder_find(client->decoder, id));
        for (int visit = 0; visit < 3; visit++) {
            look_at(client, 0, 50);
            stage_step(world, 4);
            cr_assert_not_null(cairn_decoder_find(client->decoder, id));
            look_at(client, 1000, 50);
            stage_step(world, 4);
            cr_assert_eq(!cairn_decoder_find(client->decoder, id), format == CAIRN_VIEW_CHUNKED);
        }
        cr_assert(client->bytes > 50000 && client->bytes < 52000);
        stage_remove(world, id);
        stage_step(world, 4);
        cr_assert_null(cairn_decoder_find(client->decoder, id));
        stage_destroy(world);
    }
}

Test(views, bodies_on_a_hidden_layer_change_not_a_byte_count)
{
    FOR_EACH_FORMAT(format)
    {
        uint64_t bytes[2];
        for (int has_secrets = 0; has_secrets < 2; has_secrets++) {
            stage *world = stage_create();
            stage_add(world, stage_cube_at(0, 0, 0));
            const country made = country_build(world, 200, 0, has_secrets ? 50 : 0);
            for (uint32_t i = 0; i < made.balls; i++) {
                world->bodies.items[made.first_ball + i].layers = 2;
                stage_redefine(world, made.first_ball + i);
            }
            const stage_client *client = stage_join(world, (cairn_view_request){.format = format},
                                                    stage_focus_at(0, 0, 100));
            bounce(world, made, 2);
            bytes[has_secrets] = client->bytes;
            cr_assert_leq(client->states, 4);
            stage_destroy(world);
        }
        cr_assert_eq(bytes[0], bytes[1]);
    }
}

typedef struct row_log {
    uint64_t last[1000], longest_gap[1000]; /* ticks, by id */
} row_log;

static void log_rows(stage_client *client, const cairn_changes *changes)
{
    row_log *log = client->context;
    for (uint32_t i = 0; i < changes->rows.count; i++) {
        const cairn_id id = changes->rows.items[i].id;
        const uint64_t gap = log->last[id] > 0 ? changes->tick - log->last[id] : 0;
        log->longest_gap[id] = gap > log->longest_gap[id] ? gap : log->longest_gap[id];
        log->last[id] = changes->tick;
    }
}

/* Ball 1 is at the focus. Gives the bytes a second, and the ticks for which any ball waited. */
static double measure(stage *world, stage_client *client, country made, uint64_t *nearest_gap,
                      uint64_t *longest_gap)
{
    row_log log = {0};
    const uint64_t before = client->bytes;
    client->on_state = log_rows;
    client->context = &log;
    bounce(world, made, 4);
    client->on_state = NULL;
    *nearest_gap = log.longest_gap[1];
    *longest_gap = 0;
    for (cairn_id id = 1; id <= made.balls; id++) {
        cr_assert_gt(log.longest_gap[id], 0);
        *longest_gap = log.longest_gap[id] > *longest_gap ? log.longest_gap[id] : *longest_gap;
    }
    return (double)(client->bytes - before) / 4;
}

static stage *field_of_balls(country *made)
{
    stage *world = stage_create();
    *made = country_build(world, 300, 0, 900);
    world->bodies.items[1].pose.position = (cairn_position){0};
    return world;
}

Test(views, a_budget_slows_far_bodies_keeps_near_ones_fresh_and_starves_none)
{
    static const double BUDGETS[] = {
        [CAIRN_VIEW_PLAIN] = 300000, [CAIRN_VIEW_PACKED_1] = 9000, [CAIRN_VIEW_CHUNKED] = 9000};
    FOR_EACH_FORMAT(format)
    {
        country made;
        stage *world = field_of_balls(&made);
        stage_client *client =
            stage_join(world, (cairn_view_request){.format = format, .budget = BUDGETS[format]},
                       stage_focus_at(0, 0, 250));
        uint64_t nearest_gap = 0;
        uint64_t longest_gap = 0;
        bounce(world, made, 3);
        const double rate = measure(world, client, made, &nearest_gap, &longest_gap);
        cr_assert(rate <= BUDGETS[format] && rate > BUDGETS[format] / 2, "format %d: %g B/s",
                  format, rate);
        cr_assert_leq(nearest_gap, 4); /* it can be at one height twice, at the top */
        cr_assert(longest_gap > 4 && longest_gap <= 3 * STAGE_TICK_RATE);
        stage_destroy(world);
    }
}

Test(views, one_who_falls_behind_loses_far_detail_before_its_rate_and_gets_it_back)
{
    country made;
    stage *world = field_of_balls(&made);
    stage_client *client = stage_join(world, CHUNKED, stage_focus_at(0, 0, 250));
    uint64_t nearest_gap = 0;
    uint64_t longest_gap = 0;
    bounce(world, made, 1);
    const double whole = measure(world, client, made, &nearest_gap, &longest_gap);
    client->link->behind = 0.7;
    bounce(world, made, 1);
    cr_assert_lt(measure(world, client, made, &nearest_gap, &longest_gap), 0.75 * whole);
    cr_assert(nearest_gap <= 4 && longest_gap > 4 && client->full_states == 1);
    bounce(world, made, 12);
    measure(world, client, made, &nearest_gap, &longest_gap);
    cr_assert_leq(longest_gap, 4);
    for (int fall = 0; fall < 2; fall++) {
        client->link->behind = 0.1;
        bounce(world, made, 0.5);
        cr_assert_eq(client->header.rate < STAGE_SEND_RATE, fall == 1);
    }
    stage_destroy(world);
}

Test(views, new_viewers_wait_while_too_many_bytes_are_unread)
{
    stage *world = stage_create();
    country_build(world, 100, 10, 0);
    world->stream.max_view_bytes = 100;
    stage_client *first = stage_join(world, CHUNKED, stage_focus_at(0, 0, 100));
    const stage_client *second = stage_join(world, CHUNKED, stage_focus_at(0, 0, 100));
    stage_apply(world);
    stage_encode(world);
    cr_assert(first->link->has_states != second->link->has_states &&
              world->stream.view_deferrals == 1);
    stage_step(world, 4);
    cr_assert(first->full_states == 1 && second->full_states == 1);
    stage_destroy(world);
}

Test(views, a_focus_that_brought_many_bodies_holds_back_the_next)
{
    stage *world = stage_create();
    country_build(world, 500, 150, 0);
    stage_client *client = stage_join(world, CHUNKED, stage_focus_at(0, 0, 500));
    stage_step(world, 1);
    look_at(client, 5000, 10);
    stage_step(world, 10);
    cr_assert_eq(cairn_decoder_body_count(client->decoder), 150 * 150);
    stage_step(world, 10);
    cr_assert_eq(cairn_decoder_body_count(client->decoder), 0);
    stage_destroy(world);
}

Test(views, an_encoder_that_is_behind_leaves_states_out_but_not_for_over_a_second)
{
    stage *world = stage_create();
    const country made = country_build(world, 100, 0, 10);
    const stage_client *client = stage_join(world, CHUNKED, stage_focus_at(0, 0, 100));
    world->stream.tick = 150;
    bounce(world, made, 2.2);
    cr_assert(client->states == 3 && world->stream.view_deferrals > 0);
    bounce(world, made, 1);
    cr_assert(client->states > 3 + 20 && client->full_states == 1);
    stage_destroy(world);
}

Test(views, a_state_after_a_skip_says_that_its_bodies_moved_all_the_while)
{
    stage *world = stage_create();
    const country made = country_build(world, 100, 0, 10);
    stage_client *client = stage_join(world, CHUNKED, stage_focus_at(0, 0, 100));
    bounce(world, made, 0.2);
    const uint64_t last = client->header.tick;
    client->link->is_held = client->is_stalled = true;
    bounce(world, made, 1);
    client->link->is_held = client->is_stalled = false;
    while (client->header.tick == last) {
        bounce(world, made, 0.01);
    }
    cr_assert(client->header.tick > last + STAGE_TICK_RATE && client->header.since == last);
    stage_destroy(world);
}
