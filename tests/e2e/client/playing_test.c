#include "tests/e2e/client/live.h"

#include <uv.h>

static const char ARENA[] =
    "{\"bodies\": [{\"name\": \"floor\", \"type\": \"static\", \"position\": [0, -1, 0],"
    "  \"shape\": {\"type\": \"box\", \"size\": [4000, 2, 4000]}},"
    " {\"name\": \"target\", \"type\": \"kinematic\", \"position\": [0, 9, 0], \"group\": 2,"
    "  \"velocity\": [20, 0, 0], \"shape\": {\"type\": \"sphere\", \"radius\": 0.1}},"
    " {\"name\": \"goal\", \"type\": \"static\", \"position\": [0, 1, -5], \"sensor\": true,"
    "  \"shape\": {\"type\": \"box\", \"size\": [2, 2, 2]}},"
    " {\"name\": \"post\", \"type\": \"static\", \"position\": [0, 1, -9], \"shape\": {\"type\":"
    "  \"compound\", \"children\": [{\"position\": [0, 0, 1], \"shape\": {\"type\": \"hull\","
    "  \"points\": [[-1,-1,0], [1,-1,0], [0,1,0], [0,0,-1]]}}]}}],"
    " \"players\": {\"spawn_points\": [[0, 0.9, 0]], \"avatar\": {\"character\": {}, \"mass\": 80,"
    "  \"shape\": {\"type\": \"capsule\", \"radius\": 0.3, \"length\": 1.2}}}}";

static cairn_client *join_as_ann(const cairn_live *live)
{
    return cairn_live_join(live, (cairn_client_options){.player = "ann", .predict = true});
}

static const cairn_client_play *play_after_a_frame(cairn_client *client)
{
    cairn_live_frame(client);
    return cairn_client_get_play(client);
}

static bool rests_where_the_server_has_it(cairn_client *client)
{
    const cairn_client_play *play = play_after_a_frame(client);
    const cairn_client_body *body = cairn_client_find(client, play->body);
    return !body->changed && fabs(body->position.x - play->server_position.x) < 1e-4;
}

Test(playing, the_own_body_leads_the_server_and_comes_to_rest_with_it)
{
    cairn_live live;
    cairn_live_start(&live, ARENA);
    cairn_client *ann = join_as_ann(&live);
    const uint64_t avatar = cairn_client_get_info(ann)->avatar;
    cr_assert_str_eq(cairn_client_get_info(ann)->player, "ann");
    CAIRN_AWAIT(play_after_a_frame(ann)->predicted);
    const cairn_client_definition *definition = cairn_client_find(ann, avatar)->definition;
    cr_assert(definition->character && strcmp(definition->owner, "ann") == 0);

    cairn_client_input input = CAIRN_CLIENT_INPUT_INIT;
    input.direction.x = NAN;
    cr_assert_eq(cairn_client_set_input(ann, &input), CAIRN_CLIENT_BAD_REQUEST);
    input.direction.x = 1e300;
    cr_assert_eq(cairn_client_set_input(live.client, &input), CAIRN_CLIENT_FORBIDDEN);
    cr_assert_eq(cairn_client_set_input(ann, &input), CAIRN_CLIENT_OK);
    CAIRN_AWAIT(play_after_a_frame(ann)->server_position.x > 1 &&
                cairn_client_find(ann, avatar)->position.x >
                    cairn_client_get_play(ann)->server_position.x);
    input.direction.x = 0;
    cairn_client_set_input(ann, &input);
    CAIRN_AWAIT(rests_where_the_server_has_it(ann));
    cr_assert_eq(cairn_client_get_play(ann)->ground, 1);
    cr_assert_null(cairn_client_next_reply(ann), "the library's own queries are not the caller's");
    cairn_client_destroy(ann);
    cairn_live_stop(&live);
}

static bool has_walked_on_its_loop(uv_loop_t *loop, cairn_client *client)
{
    uv_run(loop, UV_RUN_ONCE);
    return cairn_client_get_play(client)->server_position.z > 1;
}

Test(playing, inputs_flow_on_a_libuv_loop_without_prediction)
{
    cairn_live live;
    cairn_live_start(&live, ARENA);
    uv_loop_t loop;
    uv_loop_init(&loop);
    cairn_client_options options = CAIRN_CLIENT_OPTIONS_INIT;
    options.server = live.server.address.text;
    options.player = "bob";
    options.no_states = true;
    options.loop = &loop;
    cairn_client *bob = cairn_client_connect(&options);
    cairn_client_input input = CAIRN_CLIENT_INPUT_INIT;
    input.direction.z = 1;
    cr_assert_eq(cairn_client_set_input(bob, &input), CAIRN_CLIENT_OK);
    CAIRN_AWAIT(has_walked_on_its_loop(&loop, bob));
    cairn_client_destroy(bob);
    uv_run(&loop, UV_RUN_DEFAULT);
    cr_assert_eq(uv_loop_close(&loop), 0);
    cairn_live_stop(&live);
}

static const cairn_client_event *await_event(cairn_client *client, cairn_client_event_type type)
{
    const cairn_client_event *event = NULL;
    CAIRN_AWAIT((cairn_client_wait(client, 0.01), event = cairn_client_next_event(client)));
    cr_assert_eq(event->type, type);
    return event;
}

static void assert_ends_for_good(cairn_client *client, cairn_client_code code)
{
    CAIRN_AWAIT(cairn_client_wait(client, 0.01) != CAIRN_CLIENT_CONNECTED);
    cr_assert_eq(cairn_client_set_token(client, "another"), CAIRN_CLIENT_OK);
    cairn_assert_state(client, CAIRN_CLIENT_REFUSED, code, "disconnected by");
    cairn_client_destroy(client);
}

Test(playing, a_referee_hears_joins_and_messages_and_a_kick_is_final)
{
    cairn_live live;
    cairn_live_start(&live, ARENA);
    uint64_t request = 0;
    CAIRN_LIVE_DO(cairn_client_subscribe, live.client,
                  CAIRN_CLIENT_EVENT_CLIENT_JOIN | CAIRN_CLIENT_EVENT_CLIENT_LEAVE |
                      CAIRN_CLIENT_EVENT_MESSAGE);
    cairn_client *ann = join_as_ann(&live);
    const cairn_client_event *event = await_event(live.client, CAIRN_CLIENT_EVENT_CLIENT_JOIN);
    cr_assert_eq(event->client, cairn_client_get_info(ann)->client_id);

    CAIRN_LIVE_DO(cairn_client_subscribe, ann, CAIRN_CLIENT_EVENT_MESSAGE);
    CAIRN_LIVE_DO(cairn_client_message, ann, ((cairn_client_value){(const uint8_t *)"\x2a", 1}),
                  NULL);
    event = await_event(live.client, CAIRN_CLIENT_EVENT_MESSAGE);
    cr_assert(strcmp(event->player, "ann") == 0 &&
              cairn_client_value_unsigned(event->data, 0) == 42);
    CAIRN_LIVE_DO(cairn_client_message_text, live.client, "goal", "ann");
    size_t size = 0;
    const char *text =
        cairn_client_value_text(await_event(ann, CAIRN_CLIENT_EVENT_MESSAGE)->data, &size);
    cr_assert(size == 4 && memcmp(text, "goal", size) == 0);

    CAIRN_LIVE_DO(cairn_client_kick, live.client, "ann");
    assert_ends_for_good(ann, CAIRN_CLIENT_KICKED);
    cr_assert_str_eq(await_event(live.client, CAIRN_CLIENT_EVENT_CLIENT_LEAVE)->player, "ann");

    cairn_client *first = join_as_ann(&live);
    cairn_client *second = join_as_ann(&live);
    assert_ends_for_good(first, CAIRN_CLIENT_REPLACED);
    cairn_client_input move = CAIRN_CLIENT_INPUT_INIT;
    move.body = cairn_client_get_info(second)->avatar;
    cairn_client_destroy(second);
    move.direction.x = -1;
    CAIRN_AWAIT(
        (CAIRN_LIVE_DO(cairn_client_move, live.client, &move),
         CAIRN_LIVE_DO(cairn_client_get, live.client, move.body)->motion->position.x < -0.2));
    cairn_live_stop(&live);
}

static const cairn_client_hit *cast_shown(cairn_client *client, const cairn_client_cast *cast)
{
    const cairn_client_hit *hit = NULL;
    cr_assert_eq(cairn_client_cast_shown(client, cast, &hit), CAIRN_CLIENT_OK);
    return hit;
}

Test(playing, a_cast_meets_what_is_shown_here_and_on_the_server)
{
    cairn_live live;
    cairn_live_start(&live, ARENA);
    cairn_client *client = live.client;
    cairn_client_cast cast = CAIRN_CLIENT_CAST_INIT;
    cast.direction.z = -7;
    cast.distance = 20;
    cast.types = 1U << CAIRN_CLIENT_KINEMATIC;
    const cairn_client_reply *reply = NULL;
    while (!reply || reply->code == CAIRN_CLIENT_LIMIT) { /* a busy machine outran the history */
        const double time = cairn_live_frame(client)->time;
        cast.origin = cairn_client_find_named(client, "target")->position;
        cast.origin.z = 9;
        CAIRN_ASSERT_NEAR(cast_shown(client, &cast)->distance, 8.9, 1e-5);
        uint64_t request = 0;
        cr_assert_eq(cairn_client_cast_rewound(client, &cast, time, &request), CAIRN_CLIENT_OK);
        reply = cairn_client_wait_reply(client, request, CAIRN_TEST_PATIENCE_SECONDS);
    }
    cr_assert_not_null(reply->hit, "%s", reply->message);
    CAIRN_ASSERT_NEAR(reply->hit->distance, 8.9, 0.002);
    cast.mask = 1;
    cr_assert_null(cast_shown(client, &cast));
    cairn_live_stop(&live);
}

Test(playing, local_casts_take_shapes_and_filters)
{
    cairn_live live;
    cairn_live_start(&live, ARENA);
    cairn_client *client = live.client;
    cairn_live_frame(client);
    cairn_client_shape ball = CAIRN_CLIENT_SHAPE_INIT(CAIRN_CLIENT_SHAPE_SPHERE);
    ball.radius = 0.5;
    cairn_client_cast cast = CAIRN_CLIENT_CAST_INIT;
    cast.origin.y = 0.5; /* it rests on the floor */
    cast.direction.z = -1;
    cast.distance = INFINITY;
    cast.shape = &ball;
    const cairn_client_hit *hit = cast_shown(client, &cast);
    cr_assert(hit->body == 4 && fabs(hit->distance - 7.5) < 1e-3 && hit->normal.z > 0.999);
    cast.sensors = true;
    CAIRN_ASSERT_NEAR(cast_shown(client, &cast)->distance, 3.5, 1e-3);
    cast.ignore = 3;
    cr_assert_eq(cast_shown(client, &cast)->body, 4);
    cast.types = 1U << CAIRN_CLIENT_DYNAMIC | 1U << CAIRN_CLIENT_KINEMATIC;
    cr_assert_null(cast_shown(client, &cast));
    cast.types = 1U << CAIRN_CLIENT_STATIC;
    cr_assert_eq(cast_shown(client, &cast)->body, 4);
    cast.distance = 7;
    cr_assert_null(cast_shown(client, &cast));

    ball.radius = -1;
    cr_assert_eq(cairn_client_cast_shown(client, &cast, &hit), CAIRN_CLIENT_BAD_REQUEST);
    cast.shape = NULL;
    cast.direction.z = 0;
    cr_assert_eq(cairn_client_cast_shown(client, &cast, &hit), CAIRN_CLIENT_BAD_REQUEST);
    cr_assert_null(hit);
    cairn_live_stop(&live);
}

Test(playing, a_spawned_height_field_is_cast_against_and_walked_on_in_full_detail)
{
    enum {
        SIDE = 200
    };
    static uint16_t samples[SIDE * SIDE];
    samples[101 * SIDE + 101] = UINT16_MAX; /* a peak that the stand-in mesh passes by */
    const cairn_client_heightfield field = {samples, SIDE, SIDE, 0.5, 0.25, 3};
    cairn_client_shape shape = CAIRN_CLIENT_SHAPE_INIT(CAIRN_CLIENT_SHAPE_MESH);
    shape.heightfield = &field;
    cairn_client_new_body land = CAIRN_CLIENT_NEW_BODY_INIT;
    land.shape = &shape;
    land.type = CAIRN_CLIENT_STATIC;
    land.position = (cairn_client_vector){-10, -0.2, -10};
    cairn_live live;
    cairn_live_start(&live, ARENA);
    uint64_t request = 0;
    const uint64_t id = CAIRN_LIVE_DO(cairn_client_spawn, live.client, &land)->ids[0];
    cairn_client *ann = join_as_ann(&live);
    CAIRN_AWAIT(play_after_a_frame(ann)->predicted && cairn_client_get_play(ann)->ground == id);

    const cairn_client_shape *got = cairn_client_find(ann, id)->definition->shape;
    cr_assert(got->type == CAIRN_CLIENT_SHAPE_MESH && got->vertex_count == (size_t)101 * 101);
    cr_assert_arr_eq(got->heightfield->samples, samples, sizeof samples);
    cairn_client_cast down = CAIRN_CLIENT_CAST_INIT;
    down.origin = (cairn_client_vector){40.5, 5, 40.5};
    down.direction.y = -1;
    down.distance = 9;
    const cairn_client_hit *hit = NULL;
    cr_assert_eq(cairn_client_cast_shown(ann, &down, &hit), CAIRN_CLIENT_OK);
    cr_assert_float_eq(hit->point.y, 3.05, 0.02);
    cairn_client_destroy(ann);
    cairn_live_stop(&live);
}
