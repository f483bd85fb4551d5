/* A recording of format 1, which every release must play. Never make it anew.
 *
 * It was taken from a real server. Three crates land and sleep while a kinematic mill drifts. A
 * ball is spawned at 0.5 s and teleported at 1 s, a crate is removed at 1.5 s, and at 2.5 s the
 * world pauses. The last poses below are those that the server gave to `get`. */
#include "common/containers/array.h"
#include "tests/client/lib/model/checks.h"

static cairn_client *open_fixture(void)
{
    cairn_client *player =
        cairn_client_open(CAIRN_SOURCE_DIR "/tests/client/lib/recording/format-1.cairn", NULL);
    cairn_assert_state(player, CAIRN_CLIENT_PLAYING, CAIRN_CLIENT_OK, "");
    return player;
}

Test(fixture, format_1_gives_every_state_and_event)
{
    cairn_client *player = open_fixture();
    int states = 0;
    int teleports = 0;
    for (const cairn_client_frame *frame; (frame = cairn_client_next_state(player)); states++) {
        const cairn_client_body *ball = cairn_client_find_named(player, "ball");
        cr_assert_eq(ball != NULL, frame->tick > 30);
        cr_assert_eq(cairn_client_find_named(player, "crate.1") != NULL, frame->tick <= 90);
        teleports += ball && ball->teleported;
    }
    cr_assert(states == 77 && teleports == 1);
    cr_assert_not(cairn_client_get_info(player)->truncated);

    const cairn_client_event *first = cairn_client_next_event(player);
    cr_assert(first->type == CAIRN_CLIENT_EVENT_CONTACT_BEGIN && first->tick == 31);
    cr_assert_str_eq(first->other_name, "ball");
    int later = 0;
    while (cairn_client_next_event(player)) {
        later++;
    }
    cr_assert_eq(later, 8);
    cairn_client_destroy(player);
}

Test(fixture, format_1_ends_in_the_servers_world)
{
    const struct {
        const char *name;
        cairn_client_vector position;
        double w; /* of the rotation, either way round */
    } ends[] = {
        {"ball", {12.14286, 0.5, 10}, 0.93875},
        {"mill", {2.61696, 5, -4.76665}, 0.31532},
        {"crate.2", {4, 0.5, 0}, 1},
    };
    cairn_client *player = open_fixture();
    cairn_client_seek(player, INFINITY);
    const cairn_client_frame *frame = cairn_client_sample(player);
    cr_assert(frame->tick == 150 && frame->paused);
    cr_assert(frame->body_count == 5 && frame->asleep_count == 2);
    for (size_t i = 0; i < CAIRN_COUNT_OF(ends); i++) {
        const cairn_client_body *body = cairn_client_find_named(player, ends[i].name);
        CAIRN_ASSERT_NEAR(body->position.x, ends[i].position.x, 0.001);
        CAIRN_ASSERT_NEAR(body->position.y, ends[i].position.y, 0.001);
        CAIRN_ASSERT_NEAR(body->position.z, ends[i].position.z, 0.001);
        CAIRN_ASSERT_NEAR(fabsf(body->rotation.w), ends[i].w, 0.001);
    }
    cr_assert_eq(cairn_client_find_named(player, "crate.2")->definition->color, 0xaa5533);
    cr_assert_eq(cairn_client_find_named(player, "mill")->definition->shape->child_count, 2);
    cairn_client_destroy(player);
}
