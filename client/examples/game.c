/* Game logic in a process of its own, on a libuv loop: roll a ball into a goal, and score.
 *
 *     cairn-example-game [HOST:PORT [GOALS]]
 *
 * Type w, a, s or d, then Enter, to push the ball that way until the next key; x lets it roll. The
 * goal is straight ahead. Watch with cairn-view. The world needs only a floor at y = 0. */
#include <cairn/client.h>

#include <stdio.h>
#include <stdlib.h>
#include <uv.h>

#define PUSH_NEWTONS 40.0

static const cairn_client_vector kick_off = {0, 0.5, 16};
static const cairn_client_vector goal_place = {0, 1, 10};

typedef struct match {
    cairn_client *client;
    uv_pipe_t keys;
    char typed[64];
    cairn_client_vector push;
    uint64_t ball_request, goal_request;
    uint64_t ball, goal; /* 0 until the server has made them */
    long score, winning_score;
    int exit_status;
} match;

static void end_match(match *game, int exit_status)
{
    game->exit_status = exit_status;
    cairn_client_destroy(game->client);
    game->client = NULL;
    uv_close((uv_handle_t *)&game->keys, NULL);
}

/* Both bodies are transient, so the server removes them when this program ends. */
static void set_up_pitch(match *game)
{
    cairn_client_shape sphere = CAIRN_CLIENT_SHAPE_INIT(CAIRN_CLIENT_SHAPE_SPHERE);
    sphere.radius = 0.5;
    cairn_client_new_body ball = CAIRN_CLIENT_NEW_BODY_INIT;
    ball.shape = &sphere;
    ball.position = kick_off;
    ball.mass = 2;
    ball.linear_damping = 0.5;
    ball.color = 0xf2a03d;
    ball.transient = true;
    cairn_client_spawn(game->client, &ball, &game->ball_request);

    cairn_client_shape box = CAIRN_CLIENT_SHAPE_INIT(CAIRN_CLIENT_SHAPE_BOX);
    box.size = (cairn_client_vector){4, 2, 1};
    cairn_client_new_body goal = CAIRN_CLIENT_NEW_BODY_INIT;
    goal.shape = &box;
    goal.position = goal_place;
    goal.type = CAIRN_CLIENT_STATIC;
    goal.sensor = true;
    goal.transient = true;
    cairn_client_spawn(game->client, &goal, &game->goal_request);

    cairn_client_subscribe(game->client, CAIRN_CLIENT_EVENT_SENSOR_ENTER, NULL);
}

/* A force replaces this client's last one, so there is nothing to cancel. */
static void push_ball(const match *game)
{
    if (game->ball != 0 && game->goal != 0) {
        cairn_client_force(game->client, game->ball, &game->push, NULL, 60, NULL);
    }
}

static void score_goal(match *game)
{
    const cairn_client_vector still = {0, 0, 0};
    printf("goal! score: %ld\n", ++game->score);
    fflush(stdout);
    cairn_client_teleport(game->client, game->ball, &kick_off, NULL, NULL);
    cairn_client_set_velocity(game->client, game->ball, &still, &still, NULL);
}

static bool read_replies(match *game)
{
    for (const cairn_client_reply *reply; (reply = cairn_client_next_reply(game->client));) {
        if (reply->code != CAIRN_CLIENT_OK) {
            fprintf(stderr, "%s\n", reply->message);
            return false;
        }
        if (reply->id_count > 0) {
            *(reply->request == game->ball_request ? &game->ball : &game->goal) = reply->ids[0];
            push_ball(game);
        }
    }
    return true;
}

static void on_news(cairn_client *client, void *user)
{
    match *game = user;
    const cairn_client_info *info = cairn_client_get_info(client);
    if (info->code != CAIRN_CLIENT_OK) {
        fprintf(stderr, "%s\n", info->reason);
        end_match(game, EXIT_FAILURE);
        return;
    }
    if (!read_replies(game)) {
        end_match(game, EXIT_FAILURE);
        return;
    }
    for (const cairn_client_event *event; (event = cairn_client_next_event(client));) {
        if (event->body == game->ball && event->other == game->goal) {
            score_goal(game);
        }
    }
    if (game->score >= game->winning_score) {
        puts("you win");
        end_match(game, EXIT_SUCCESS);
    }
}

static void lend_buffer(uv_handle_t *keys, size_t wanted, uv_buf_t *buffer)
{
    (void)wanted;
    match *game = keys->data;
    *buffer = uv_buf_init(game->typed, sizeof game->typed);
}

static void on_keys(uv_stream_t *keys, ssize_t count, const uv_buf_t *buffer)
{
    match *game = keys->data;
    for (ssize_t i = 0; i < count; i++) {
        const char key = buffer->base[i];
        if (key != '\n') {
            game->push.x = PUSH_NEWTONS * ((key == 'd') - (key == 'a'));
            game->push.z = PUSH_NEWTONS * ((key == 's') - (key == 'w'));
            push_ball(game);
        }
    }
}

static bool listen_to_keys(match *game, uv_loop_t *loop)
{
    const uv_handle_type input = uv_guess_handle(0);
    uv_pipe_init(loop, &game->keys, false);
    game->keys.data = game;
    return (input == UV_TTY || input == UV_NAMED_PIPE) && uv_pipe_open(&game->keys, 0) == 0 &&
           uv_read_start((uv_stream_t *)&game->keys, lend_buffer, on_keys) == 0;
}

int main(int argc, char **argv)
{
    match game = {.winning_score = argc > 2 ? strtol(argv[2], NULL, 10) : 3};
    cairn_client_options options = CAIRN_CLIENT_OPTIONS_INIT;
    options.server = argc > 1 ? argv[1] : NULL;
    options.token = getenv("CAIRN_TOKEN");
    options.loop = uv_default_loop();
    options.notify = on_news;
    options.user = &game;
    options.no_states = true;    /* it draws nothing */
    options.no_reconnect = true; /* its bodies go with its connection */

    game.client = cairn_client_connect(&options);
    if (!listen_to_keys(&game, options.loop) || !game.client) {
        fputs(game.client ? "the keys must come from a terminal or a pipe\n" : "out of memory\n",
              stderr);
        end_match(&game, EXIT_FAILURE);
    } else {
        set_up_pitch(&game);
    }
    uv_run(options.loop, UV_RUN_DEFAULT);
    uv_loop_close(options.loop);
    return game.exit_status;
}
