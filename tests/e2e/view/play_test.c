/* A player's session on a real server, and its keys and mouse on a real display. */
#include "client/view/session/session.h"
#include "tests/e2e/view/desktop.h"
#include "tests/support/wait.h"

#include <criterion/criterion.h>
#include <string.h>

/* The avatar starts at z = 6, with a crate and then a wall behind it. */
static const char YARD[] =
    "{\"bodies\": [{\"type\": \"static\", \"position\": [0, -1, 0],"
    "  \"shape\": {\"type\": \"box\", \"size\": [4000, 2, 4000]}},"
    " {\"type\": \"static\", \"position\": [0, 5, 9.5],"
    "  \"shape\": {\"type\": \"box\", \"size\": [20, 10, 1]}},"
    " {\"position\": [0, 2, 7.5], \"mass\": 10,"
    "  \"shape\": {\"type\": \"box\", \"size\": [1, 4, 1]}}],"
    " \"players\": {\"spawn_points\": [[0, 0.9, 6]], \"avatar\": {\"character\": {}, \"mass\": 80,"
    "  \"shape\": {\"type\": \"capsule\", \"radius\": 0.3, \"length\": 1.2}}}}";

typedef struct yard {
    cairn_scratch scratch;
    cairn_test_process server;
    cairn_client *referee;
} yard;

static cairn_client *join(const yard *place, const char *player)
{
    cairn_client_options options = CAIRN_CLIENT_OPTIONS_INIT;
    options.server = place->server.address.text;
    options.timeout = CAIRN_TEST_PATIENCE_SECONDS;
    options.player = player;
    options.predict = true;
    cairn_client *client = cairn_client_connect(&options);
    cr_assert_eq(cairn_client_wait_ready(client, CAIRN_TEST_PATIENCE_SECONDS), CAIRN_CLIENT_OK);
    return client;
}

static void open_yard(yard *place)
{
    const char *scene = cairn_scratch_text(&place->scratch, "yard.json", YARD);
    place->server = cairn_test_start_server(CAIRN_ARGV("cairn-server", scene));
    place->referee = join(place, NULL);
}

static void close_yard(yard *place)
{
    cairn_client_destroy(place->referee);
    cairn_test_process_free(&place->server);
    cairn_scratch_free(&place->scratch);
}

static cairn_client_motion ann(const yard *place)
{
    uint64_t request = 0;
    cairn_client_get_named(place->referee, "player.ann", &request);
    const cairn_client_reply *reply =
        cairn_client_wait_reply(place->referee, request, CAIRN_TEST_PATIENCE_SECONDS);
    cr_assert(reply && reply->motion);
    return *reply->motion;
}

static const cairn_view_session *advanced(cairn_view_session *session)
{
    cairn_session_advance(session, (cairn_point){800, 600}, (cairn_vec3){0});
    return session;
}

static bool bears(const cairn_contact_list *contacts, double newtons)
{
    for (uint32_t i = 0; i < contacts->count; i++) {
        if (fabs(contacts->items[i].force / newtons - 1) < 0.05) {
            return true;
        }
    }
    return false;
}

Test(play, the_camera_stays_before_a_wall_and_the_server_s_word_is_shown)
{
    yard place = {0};
    open_yard(&place);
    cairn_client *client = join(&place, "ann");
    cairn_view_session session =
        cairn_session_make(client, NULL, (cairn_camera_request){0}, (cairn_point){800, 600});
    CAIRN_AWAIT(cairn_session_is_playing(advanced(&session)));
    cr_assert(session.viewpoint.eye.z > 8.7 && session.viewpoint.eye.z < 8.9);

    session.contacts = session.true_pose = true;
    CAIRN_AWAIT(bears(&advanced(&session)->contact_watch.contacts, 80 * 9.81) &&
                bears(&session.contact_watch.contacts, 10 * 9.81));
    CAIRN_AWAIT(advanced(&session)->scene.ghost_parts.count == 1);
    cr_assert_float_eq(session.scene.ghost_parts.items[0].pose.position.z, 6, 1e-3);

    cairn_client_message_text(place.referee, "Goal!", "ann", NULL);
    CAIRN_AWAIT(strcmp(advanced(&session)->notice, "Goal!") == 0);
    cairn_session_free(&session);
    cairn_client_destroy(client);
    close_yard(&place);
}

static bool has_heard_a_shot(cairn_client *referee)
{
    cairn_client_poll(referee);
    const cairn_client_event *event = cairn_client_next_event(referee);
    return event && cairn_client_value_count(cairn_client_value_get(event->data, "direction")) == 3;
}

Test(play, the_keys_walk_and_jump_and_the_mouse_turns_and_fires)
{
    yard place = {0};
    open_yard(&place);
    cairn_client_subscribe(place.referee, CAIRN_CLIENT_EVENT_MESSAGE, NULL);
    cairn_desktop desktop = {0};
    cairn_desktop_open(&desktop, CAIRN_ARGV("--server", place.server.address.text, "--player=ann"));
    cairn_desktop_await_log(&desktop, "playing as body");
    cairn_desktop_do(&desktop, "keydown w");
    CAIRN_AWAIT(ann(&place).position.z < 5);
    CAIRN_AWAIT(
        (cairn_desktop_do(&desktop, "mousemove_relative 100 0"), ann(&place).velocity.x > 2));
    cairn_desktop_do(&desktop, "keyup w keydown space");
    CAIRN_AWAIT(ann(&place).position.y > 1.5);
    cairn_desktop_do(&desktop, "keyup space click 1");
    CAIRN_AWAIT(has_heard_a_shot(place.referee));
    cr_assert_eq(cairn_desktop_close(&desktop), 0);
    close_yard(&place);
}
