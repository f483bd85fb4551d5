/* The referee of a two-player match on football.json. docs/game.md explains it.
 *
 *     cairn-example-referee [HOST:PORT [GOALS]]
 *
 * The first two players get the teams. A click in cairn-view kicks the ball, if it is near. */
#include <cairn/client.h>

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REPLY_SECONDS 10.0
#define KICK_REACH 2.0  /* m, between the centres of the player and the ball */
#define KICK_SPEED 14.0 /* m/s, as is the next */
#define KICK_LIFT 3.0

enum {
    NAME_SIZE = 129, /* a player's name has at most 128 bytes */
    LINE_SIZE = 512
};

typedef struct team {
    const char *color;
    const char *target; /* the goal at which it shoots */
    cairn_client_vector start;
    char player[NAME_SIZE]; /* "" while the place is free */
    long score;
} team;

typedef struct match {
    cairn_client *client;
    team teams[2];
    long winning_score;
    bool is_over;
} match;

/* To the terminal, and to every viewer. */
__attribute__((format(printf, 2, 3))) static void announce(const match *game, const char *format,
                                                           ...)
{
    char line[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    puts(line);
    fflush(stdout);
    uint64_t request = 0;
    cairn_client_message_text(game->client, line, NULL, &request);
    cairn_client_wait_reply(game->client, request, REPLY_SECONDS);
}

/* Its exact state. The id is 0 if there is no such body. */
static cairn_client_motion find_body(const match *game, const char *prefix, const char *name)
{
    char whole[LINE_SIZE];
    snprintf(whole, sizeof whole, "%s%s", prefix, name);
    uint64_t request = 0;
    cairn_client_get_named(game->client, whole, &request);
    const cairn_client_reply *reply = cairn_client_wait_reply(game->client, request, REPLY_SECONDS);
    return reply && reply->motion ? *reply->motion : (cairn_client_motion){0};
}

static team *team_of(match *game, const char *player)
{
    for (int i = 0; i < 2; i++) {
        if (strcmp(game->teams[i].player, player) == 0) {
            return &game->teams[i];
        }
    }
    return NULL;
}

/* A reset puts the ball back, and gives each player a new avatar. */
static void kick_off(const match *game)
{
    cairn_client_reset(game->client, NULL);
    for (const team *side = game->teams; side < game->teams + 2; side++) {
        const uint64_t avatar = find_body(game, "player.", side->player).id;
        if (avatar != 0) {
            char paint[LINE_SIZE];
            snprintf(paint, sizeof paint, "{\"op\": \"set\", \"body\": %llu, \"color\": \"%s\"}",
                     (unsigned long long)avatar, side->color);
            cairn_client_send_json(game->client, paint, NULL);
            cairn_client_teleport(game->client, avatar, &side->start, NULL, NULL);
        }
    }
}

static void on_join(match *game, const char *player)
{
    team *vacant = team_of(game, "");
    if (team_of(game, player)) {
        return;
    }
    if (!vacant) {
        cairn_client_kick(game->client, player, NULL);
        return;
    }
    snprintf(vacant->player, sizeof vacant->player, "%s", player);
    game->teams[0].score = game->teams[1].score = 0;
    kick_off(game);
    if (team_of(game, "")) {
        announce(game, "%s is waiting for an opponent", player);
    } else {
        announce(game, "Kick-off: %s against %s", game->teams[0].player, game->teams[1].player);
    }
}

static void on_leave(match *game, const char *player)
{
    team *side = team_of(game, player);
    if (side) {
        side->player[0] = '\0';
        announce(game, "%s has left", player);
    }
}

/* A player can send anything, so only the way to kick is taken from the message. */
static void on_message(const match *game, const char *player, cairn_client_value data)
{
    const cairn_client_value aim = cairn_client_value_get(data, "direction");
    const double x = cairn_client_value_number(cairn_client_value_at(aim, 0), 0);
    const double z = cairn_client_value_number(cairn_client_value_at(aim, 2), 0);
    const double length = hypot(x, z);
    const cairn_client_motion foot = find_body(game, "player.", player);
    const cairn_client_motion ball = find_body(game, "", "ball");
    const double gap =
        hypot(hypot(ball.position.x - foot.position.x, ball.position.z - foot.position.z),
              ball.position.y - foot.position.y);
    if (foot.id != 0 && ball.id != 0 && gap <= KICK_REACH && isnormal(length)) {
        const cairn_client_vector shot = {x / length * KICK_SPEED, KICK_LIFT,
                                          z / length * KICK_SPEED};
        cairn_client_set_velocity(game->client, ball.id, &shot, NULL, NULL);
    }
}

static void on_goal(match *game, const char *goal)
{
    const team *red = &game->teams[0];
    const team *blue = &game->teams[1];
    team *scorer = &game->teams[strcmp(goal, red->target) == 0 ? 0 : 1];
    kick_off(game);
    if (team_of(game, "")) {
        return; /* only practice */
    }
    game->is_over = ++scorer->score == game->winning_score;
    announce(game, "%s %s! %s %ld, %s %ld", scorer->player, game->is_over ? "wins" : "scores",
             red->player, red->score, blue->player, blue->score);
}

static void on_event(match *game, const cairn_client_event *event)
{
    const bool is_player = event->player[0] != '\0'; /* spectators come and go too */
    const bool is_ball = strcmp(event->body_name, "ball") == 0;
    if (is_player && event->type == CAIRN_CLIENT_EVENT_CLIENT_JOIN) {
        on_join(game, event->player);
    } else if (is_player && event->type == CAIRN_CLIENT_EVENT_CLIENT_LEAVE) {
        on_leave(game, event->player);
    } else if (is_player && event->type == CAIRN_CLIENT_EVENT_MESSAGE) {
        on_join(game, event->player); /* in case it was there before the referee */
        on_message(game, event->player, event->data);
    } else if (is_ball && event->type == CAIRN_CLIENT_EVENT_SENSOR_ENTER) {
        on_goal(game, event->other_name);
    } else if (is_ball && event->type == CAIRN_CLIENT_EVENT_LEFT_WORLD) {
        kick_off(game);
        announce(game, "Out");
    }
}

static bool follow_match(match *game)
{
    uint64_t request = 0;
    cairn_client_subscribe(game->client,
                           CAIRN_CLIENT_EVENT_CLIENT_JOIN | CAIRN_CLIENT_EVENT_CLIENT_LEAVE |
                               CAIRN_CLIENT_EVENT_MESSAGE | CAIRN_CLIENT_EVENT_SENSOR_ENTER |
                               CAIRN_CLIENT_EVENT_LEFT_WORLD,
                           &request);
    cairn_client_wait_reply(game->client, request, REPLY_SECONDS);
    announce(game, "The referee is ready");
    while (!game->is_over) {
        const cairn_client_event *event = cairn_client_next_event(game->client);
        const cairn_client_reply *refusal = cairn_client_next_reply(game->client);
        if (refusal) {
            fprintf(stderr, "%s\n", refusal->message);
        }
        if (event) {
            on_event(game, event);
        } else if (cairn_client_wait(game->client, 1) != CAIRN_CLIENT_CONNECTED) {
            return false;
        }
    }
    return true;
}

int main(int argc, char **argv)
{
    cairn_client_options options = CAIRN_CLIENT_OPTIONS_INIT;
    options.server = argc > 1 ? argv[1] : NULL;
    options.token = getenv("CAIRN_TOKEN");
    options.no_states = true;    /* it draws nothing */
    options.no_reconnect = true; /* it would have missed goals */
    match game = {
        .client = cairn_client_connect(&options),
        .teams = {{"#d9432f", "blue-goal", {-5, 0.9, 0}}, {"#3b7dd8", "red-goal", {5, 0.9, 0}}},
        .winning_score = argc > 2 ? strtol(argv[2], NULL, 10) : 3};
    if (!game.client) {
        fputs("out of memory\n", stderr);
        return EXIT_FAILURE;
    }
    const bool is_ready = cairn_client_wait_ready(game.client, REPLY_SECONDS) == CAIRN_CLIENT_OK;
    if (is_ready && !cairn_client_get_info(game.client)->can_command) {
        fputs("a referee needs control: put its token in CAIRN_TOKEN\n", stderr);
    } else if (!is_ready || !follow_match(&game)) {
        fprintf(stderr, "%s\n", cairn_client_get_info(game.client)->reason);
    }
    cairn_client_destroy(game.client);
    return game.is_over ? EXIT_SUCCESS : EXIT_FAILURE;
}
