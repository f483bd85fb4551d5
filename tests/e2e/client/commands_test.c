/* Every typed call means to a real server what the header says. The world is stepped by command. */
#include "tests/e2e/client/live.h"

typedef cairn_client_vector vector;

static const vector zero = {0, 0, 0};

static cairn_client *start_paused(cairn_live *live)
{
    uint64_t request = 0;
    cairn_live_start(live, CAIRN_LIVE_FLOOR);
    CAIRN_LIVE_DO(cairn_client_pause, live->client);
    CAIRN_LIVE_DO(cairn_client_reset, live->client);
    return live->client;
}

/* Of 2 kg and 1 m across. */
static uint64_t spawn_ball(cairn_client *client, const char *name, vector position)
{
    uint64_t request = 0;
    cairn_client_shape sphere = CAIRN_CLIENT_SHAPE_INIT(CAIRN_CLIENT_SHAPE_SPHERE);
    sphere.radius = 0.5;
    cairn_client_new_body ball = CAIRN_CLIENT_NEW_BODY_INIT;
    ball.shape = &sphere;
    ball.name = name;
    ball.position = position;
    ball.mass = 2;
    const cairn_client_reply *reply = CAIRN_LIVE_DO(cairn_client_spawn, client, &ball);
    cr_assert_eq(reply->id_count, 1);
    return reply->ids[0];
}

static cairn_client_motion motion_after(cairn_client *client, uint64_t body, uint32_t ticks)
{
    uint64_t request = 0;
    if (ticks > 0) {
        CAIRN_LIVE_DO(cairn_client_step, client, ticks);
    }
    const cairn_client_motion *motion = CAIRN_LIVE_DO(cairn_client_get, client, body)->motion;
    cr_assert(motion && motion->id == body);
    return *motion;
}

Test(commands, each_push_moves_a_body_as_it_should)
{
    cairn_live live;
    cairn_client *client = start_paused(&live);
    uint64_t request = 0;
    const uint64_t ball = spawn_ball(client, "ball", (vector){0, 5, 0});
    CAIRN_LIVE_DO(cairn_client_set_gravity, client, zero);
    CAIRN_LIVE_DO(cairn_client_wake, client, ball);
    CAIRN_LIVE_DO(cairn_client_impulse, client, ball, (vector){4, 0, 0}, NULL);
    CAIRN_ASSERT_NEAR(motion_after(client, ball, 30).position.x, 1, 1e-3);

    CAIRN_LIVE_DO(cairn_client_set_velocity, client, ball, &zero, &(vector){0, 3, 0});
    CAIRN_LIVE_DO(cairn_client_force, client, ball, &(vector){0, 0, 8}, NULL, 0.5);
    const cairn_client_motion pushed = motion_after(client, ball, 60);
    CAIRN_ASSERT_NEAR(pushed.velocity.z, 2, 1e-3);
    CAIRN_ASSERT_NEAR(pushed.angular_velocity.y, 3, 1e-3);

    CAIRN_LIVE_DO(cairn_client_teleport, client, ball, &(vector){1, 9, 0},
                  &(cairn_client_rotation){1, 0, 0, 0});
    CAIRN_LIVE_DO(cairn_client_set_velocity, client, ball, &zero, &zero);
    CAIRN_LIVE_DO(cairn_client_explode, client, (vector){0, 9, 0}, 2, 10);
    const cairn_client_motion blown = motion_after(client, ball, 0);
    cr_assert(blown.position.y == 9 && blown.rotation.x == 1);
    CAIRN_ASSERT_NEAR(blown.velocity.x, 5, 1e-3);

    CAIRN_LIVE_DO(cairn_client_grab, client, ball, blown.position);
    CAIRN_LIVE_DO(cairn_client_drag, client, (vector){-2, 9, 0});
    CAIRN_ASSERT_NEAR(motion_after(client, ball, 120).position.x, -2, 0.05);
    CAIRN_LIVE_DO(cairn_client_release, client);
    cairn_live_stop(&live);
}

Test(commands, queries_and_refusals_are_read)
{
    cairn_live live;
    cairn_client *client = start_paused(&live);
    uint64_t request = 0;
    const uint64_t ball = spawn_ball(client, "ball", (vector){0, 5, 0});
    const cairn_client_hit *hit =
        CAIRN_LIVE_DO(cairn_client_raycast, client, (vector){0, 9, 0}, (vector){0, -1, 0}, 20)->hit;
    cr_assert(hit && hit->body == ball && hit->normal.y > 0.99);
    CAIRN_ASSERT_NEAR(hit->distance, 3.5, 1e-4);
    hit = CAIRN_LIVE_DO(cairn_client_raycast, client, (vector){0, 9, 0}, (vector){0, 1, 0}, 9)->hit;
    cr_assert_null(hit);
    const cairn_client_reply *reply = CAIRN_LIVE_DO(cairn_client_get_named, client, "ball");
    cr_assert_eq(reply->motion->id, ball);

    CAIRN_LIVE_DO(cairn_client_step, client, 7);
    const cairn_client_world_status *status = CAIRN_LIVE_DO(cairn_client_status, client)->status;
    cr_assert(status->tick == 7 && status->bodies == 2 && status->awake == 1);
    cr_assert_eq(status->clients, 1);

    CAIRN_LIVE_DO(cairn_client_remove, client, ball);
    CAIRN_LIVE_DO(cairn_client_resume, client);
    cairn_client_remove(client, ball, &request);
    reply = cairn_client_wait_reply(client, request, CAIRN_TEST_PATIENCE_SECONDS);
    cr_assert_eq(reply->code, CAIRN_CLIENT_NOT_FOUND);
    cairn_live_stop(&live);
}

Test(commands, every_joint_is_made_and_a_motor_drives_to_its_limit)
{
    cairn_live live;
    cairn_client *client = start_paused(&live);
    uint64_t request = 0;
    cairn_client_new_joint joint = CAIRN_CLIENT_NEW_JOINT_INIT(CAIRN_CLIENT_JOINT_FIXED);
    joint.a = spawn_ball(client, NULL, (vector){0, 5, 0});
    joint.anchor = (vector){0, 5, 0};
    joint.anchor_b = (vector){0, 7, 0};
    joint.axis = (vector){1, 0, 0};
    for (; joint.type <= CAIRN_CLIENT_JOINT_DISTANCE; joint.type++) {
        const uint64_t id = CAIRN_LIVE_DO(cairn_client_add_joint, client, &joint)->ids[0];
        CAIRN_ASSERT_NEAR(motion_after(client, joint.a, 20).position.y, 5, 0.01);
        CAIRN_LIVE_DO(cairn_client_remove_joint, client, id);
    }
    joint.type = CAIRN_CLIENT_JOINT_SLIDER;
    joint.limited = true;
    joint.low = -1;
    joint.high = 0.5;
    joint.motor_speed = 2;
    joint.motor_max_force = 100;
    const uint64_t slider = CAIRN_LIVE_DO(cairn_client_add_joint, client, &joint)->ids[0];
    CAIRN_ASSERT_NEAR(motion_after(client, joint.a, 60).position.x, 0.5, 0.02);
    CAIRN_LIVE_DO(cairn_client_set_motor, client, slider, -2, 100);
    CAIRN_ASSERT_NEAR(motion_after(client, joint.a, 90).position.x, -1, 0.02);
    CAIRN_LIVE_DO(cairn_client_set_servo, client, slider, 0.25, 0, 1e5);
    CAIRN_ASSERT_NEAR(motion_after(client, joint.a, 90).position.x, 0.25, 0.002);
    static const uint8_t LIMITS[] = "\x81\xa6limits\x92\xff\x00"; /* [-1, 0] */
    CAIRN_LIVE_DO(cairn_client_set_joint, client, slider,
                  (cairn_client_value){LIMITS, sizeof LIMITS - 1});
    motion_after(client, joint.a, 60);
    const cairn_client_value state = CAIRN_LIVE_DO(cairn_client_get_joint, client, slider)->result;
    CAIRN_ASSERT_NEAR(cairn_client_value_number(cairn_client_value_get(state, "position"), 9), 0,
                      0.01);
    cairn_live_stop(&live);
}

Test(commands, a_body_is_moved_and_one_is_pushed_at_a_point)
{
    cairn_live live;
    cairn_client *client = start_paused(&live);
    uint64_t request = 0;
    const uint64_t ball = spawn_ball(client, NULL, (vector){0, 50, 0});
    CAIRN_LIVE_DO(cairn_client_subscribe, client, CAIRN_CLIENT_EVENT_DIVERGED);
    CAIRN_LIVE_DO(cairn_client_force_at, client, ball, (vector){0, 9, 0}, (vector){1, 50, 0}, 0.1);
    cr_assert_gt(motion_after(client, ball, 6).angular_velocity.z, 0);
    const cairn_client_value found = CAIRN_LIVE_DO(cairn_client_contacts, client, ball)->result;
    cr_assert_gt(cairn_client_value_get(found, "contacts").size, 0);

    cairn_client_shape sphere = CAIRN_CLIENT_SHAPE_INIT(CAIRN_CLIENT_SHAPE_SPHERE);
    sphere.radius = 1;
    cairn_client_new_body deck = CAIRN_CLIENT_NEW_BODY_INIT;
    deck.shape = &sphere;
    deck.type = CAIRN_CLIENT_KINEMATIC;
    const uint64_t id = CAIRN_LIVE_DO(cairn_client_spawn, client, &deck)->ids[0];
    CAIRN_LIVE_DO(cairn_client_move_to, client, id, &(vector){4, 0, 0}, NULL, 1);
    CAIRN_ASSERT_NEAR(motion_after(client, id, 30).position.x, 2, 1e-5);
    cairn_live_stop(&live);
}

static void assert_comes_back(cairn_client *client, const cairn_client_shape *shape, double reach)
{
    uint64_t request = 0;
    cairn_client_new_body body = CAIRN_CLIENT_NEW_BODY_INIT;
    body.shape = shape;
    body.type = CAIRN_CLIENT_STATIC;
    body.color = 0x123456;
    body.data = (cairn_client_value){(const uint8_t[]){42}, 1};
    const uint64_t id = CAIRN_LIVE_DO(cairn_client_spawn, client, &body)->ids[0];
    CAIRN_AWAIT((cairn_live_frame(client), cairn_client_find(client, id)));
    const cairn_client_definition *shown = cairn_client_find(client, id)->definition;
    cr_assert(shown->type == body.type && shown->color == body.color);
    cr_assert_eq(cairn_client_value_number(shown->data, 0), 42);
    cr_assert_eq(shown->shape->type, shape->type);
    cr_assert_eq(shown->shape->triangle_count > 0,
                 shape->type == CAIRN_CLIENT_SHAPE_HULL || shape->type == CAIRN_CLIENT_SHAPE_MESH);
    CAIRN_ASSERT_NEAR(shown->shape->reach, reach, 1e-4);
}

Test(commands, every_shape_comes_back_as_it_was_spawned)
{
    cairn_live live;
    cairn_client *client = start_paused(&live);
    cairn_client_shape part = CAIRN_CLIENT_SHAPE_INIT(CAIRN_CLIENT_SHAPE_SPHERE);
    part.radius = 1;
    const cairn_client_shape every = {
        sizeof every,
        .radius = 3,
        .length = 8,
        .size = {2, 4, 4},
        .vertices = (const float[]){0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 2},
        .vertex_count = 4,
        .triangles = (const uint32_t[]){0, 1, 3, 0, 2, 1},
        .triangle_count = 2,
        .children = &(cairn_client_child){&part, {0, 5, 0}, {0, 0, 0, 1}},
        .child_count = 1,
    };
    const double reaches[] = {
        [CAIRN_CLIENT_SHAPE_SPHERE] = 3,  [CAIRN_CLIENT_SHAPE_BOX] = 3,
        [CAIRN_CLIENT_SHAPE_CAPSULE] = 7, [CAIRN_CLIENT_SHAPE_CYLINDER] = 5,
        [CAIRN_CLIENT_SHAPE_HULL] = 2,    [CAIRN_CLIENT_SHAPE_COMPOUND] = 6,
        [CAIRN_CLIENT_SHAPE_MESH] = 2,
    };
    cairn_client_shape shape = every;
    for (shape.type = CAIRN_CLIENT_SHAPE_SPHERE; shape.type <= CAIRN_CLIENT_SHAPE_MESH;
         shape.type++) {
        assert_comes_back(client, &shape, reaches[shape.type]);
    }
    cairn_live_stop(&live);
}

Test(commands, a_landing_is_heard_when_it_is_seen_and_the_sleeper_is_drawn_where_it_lies)
{
    cairn_live live;
    cairn_client *client = start_paused(&live);
    uint64_t request = 0;
    CAIRN_LIVE_DO(cairn_client_subscribe, client, CAIRN_CLIENT_EVENT_ALL);
    const uint64_t ball = spawn_ball(client, "ball", (vector){0, 1.5, 0});
    CAIRN_LIVE_DO(cairn_client_resume, client);
    uint32_t heard = 0;
    const cairn_client_body *shown = NULL;
    const double deadline = cairn_monotonic_seconds() + CAIRN_TEST_PATIENCE_SECONDS;
    while (!(shown && shown->asleep && heard & CAIRN_CLIENT_EVENT_SLEEP)) {
        const cairn_client_frame *frame = cairn_live_frame(client);
        cr_assert_lt(frame->wall, deadline);
        shown = cairn_client_find(client, ball);
        cr_assert(!shown || shown->position.y > 0.48);
        for (const cairn_client_event *event; (event = cairn_client_next_shown_event(client));) {
            cr_assert(event->body == ball || event->other == ball);
            cr_assert_leq(event->tick, frame->tick);
            heard |= event->type;
        }
    }
    cr_assert(heard & CAIRN_CLIENT_EVENT_CONTACT_BEGIN);
    CAIRN_ASSERT_NEAR(motion_after(client, ball, 0).position.y, shown->position.y, 0.001);
    cairn_live_stop(&live);
}

Test(commands, a_stamped_command_from_before_a_reset_is_stale)
{
    cairn_live live;
    cairn_client *client = start_paused(&live);
    uint64_t request = 0;
    const uint64_t epoch = cairn_client_value_unsigned(
        cairn_client_value_get(CAIRN_LIVE_DO(cairn_client_status, client)->result, "epoch"), 0);
    CAIRN_AWAIT(cairn_live_frame(client)->epoch == epoch);
    cairn_client_set_epoch_stamping(client, true);
    CAIRN_LIVE_DO(cairn_client_send_json, client,
                  "{\"op\": \"batch\", \"commands\": [{\"op\": \"get\", \"body\": 1}]}");
    CAIRN_LIVE_DO(cairn_client_reset, client);
    cairn_client_remove(client, 1, &request);
    cr_assert_eq(cairn_client_wait_reply(client, request, CAIRN_TEST_PATIENCE_SECONDS)->code,
                 CAIRN_CLIENT_STALE);
    CAIRN_AWAIT(cairn_live_frame(client)->epoch != epoch);
    CAIRN_LIVE_DO(cairn_client_remove, client, 1);
    cairn_live_stop(&live);
}
