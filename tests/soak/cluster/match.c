#include "tests/soak/cluster/match.h"

#include "tests/support/wait.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* The paddle keeps the stream busy, and is within every player's focus. */
static const char CREATE[] =
    "{\"op\": \"create_world\", \"world\": \"%s\", \"scene\": {\"bodies\": ["
    "{\"type\": \"static\", \"position\": [0, -1, 0],"
    " \"shape\": {\"type\": \"box\", \"size\": [4000, 2, 4000]}},"
    "{\"type\": \"kinematic\", \"position\": [0, 6, 0], \"angular_velocity\": [0, 1, 0],"
    " \"shape\": {\"type\": \"box\", \"size\": [6, 0.5, 0.2]}},"
    "{\"position\": [-2, 0.5, -2], \"shape\": {\"type\": \"box\", \"size\": [1, 1, 1]},"
    " \"repeat\": {\"count\": [3, 2, 3], \"step\": [1.1, 1, 1.1]}}],"
    "\"players\": {\"spawn_points\": [[4, 1, 0], [-4, 1, 0], [0, 1, 4], [0, 1, -4]],"
    " \"avatar\": {\"character\": {},"
    " \"shape\": {\"type\": \"capsule\", \"radius\": 0.3, \"length\": 1.2}}}}}";

static const char SPAWN[] =
    "{\"op\": \"spawn\", \"body\": {\"name\": \"mark.%u\", \"type\": \"static\","
    " \"position\": [0, 9, 0], \"shape\": {\"type\": \"sphere\", \"radius\": 0.1}}}";

static const char REMOVE[] = "{\"op\": \"remove\", \"body\": \"mark.%u\"}";

static cairn_client *join(cairn_client_options options, const char *ca_file)
{
    options.struct_size = sizeof options;
    cairn_client *client = cairn_client_connect(&options);
    cairn_client_set_ca_file(client, ca_file);
    if (cairn_client_wait_ready(client, CAIRN_TEST_PATIENCE_SECONDS) != CAIRN_CLIENT_OK) {
        cairn_test_abort("%s", cairn_client_get_info(client)->reason);
    }
    return client;
}

static void create_world(const char *world, const char *server, const char *ca_file)
{
    cairn_client *admin = join((cairn_client_options){.server = server}, ca_file);
    char command[sizeof CREATE + 32];
    snprintf(command, sizeof command, CREATE, world);
    uint64_t request = 0;
    cairn_client_send_json(admin, command, &request);
    const cairn_client_reply *reply =
        cairn_client_wait_reply(admin, request, CAIRN_TEST_PATIENCE_SECONDS);
    if (!reply || reply->code != CAIRN_CLIENT_OK) {
        cairn_test_abort("cannot create %s: %s", world, reply ? reply->message : "no reply");
    }
    cairn_client_destroy(admin);
}

void cairn_soak_match_start(cairn_soak_match *match, uint32_t number, uint32_t players,
                            const char *server, const char *ca_file)
{
    *match = (cairn_soak_match){0};
    snprintf(match->world, sizeof match->world, "match.%u", number);
    create_world(match->world, server, ca_file);
    const cairn_client_focus focus = {sizeof focus, .radius = 30, .on_avatar = true};
    for (uint32_t i = 0; i <= players; i++) {
        char name[32];
        snprintf(name, sizeof name, "p%u", i);
        const cairn_client_options options = {.server = server,
                                              .world = match->world,
                                              .player = i > 0 ? name : NULL,
                                              .focus = i > 0 ? &focus : NULL,
                                              .predict = i > 0};
        cairn_client *client = join(options, ca_file);
        cairn_array_push(&match->clients,
                         (cairn_soak_client){client, cairn_client_get_info(client)->avatar});
    }
}

static void take_reply(cairn_soak_match *match, const cairn_client_reply *reply)
{
    cairn_soak_mark *mark = &match->marks[match->commands++ % CAIRN_SOAK_MARKS];
    const bool was_spawn = *mark != CAIRN_MARK_PRESENT;
    match->awaits_reply = false;
    if (reply->encoded.size == 0) {
        *mark = CAIRN_MARK_UNKNOWN;
    } else if (reply->code == CAIRN_CLIENT_OK ||
               (*mark == CAIRN_MARK_UNKNOWN && reply->code == CAIRN_CLIENT_NAME_TAKEN)) {
        *mark = was_spawn ? CAIRN_MARK_PRESENT : CAIRN_MARK_ABSENT;
        match->acknowledged++;
    } else {
        cairn_test_abort("%s lost an acknowledged command: %s", match->world, reply->message);
    }
}

static void referee(cairn_soak_match *match, cairn_client *client)
{
    const cairn_client_reply *reply = cairn_client_next_reply(client);
    if (reply) {
        take_reply(match, reply);
    }
    if (!match->awaits_reply) {
        const uint32_t mark = match->commands % CAIRN_SOAK_MARKS;
        char command[sizeof SPAWN + 16];
        snprintf(command, sizeof command, match->marks[mark] == CAIRN_MARK_PRESENT ? REMOVE : SPAWN,
                 mark);
        uint64_t request = 0;
        match->awaits_reply = cairn_client_send_json(client, command, &request) == CAIRN_CLIENT_OK;
    }
}

/* Toward a point that circles the origin, so that it never strays. */
static void walk(cairn_client *client, double angle)
{
    const cairn_client_vector at = cairn_client_get_play(client)->server_position;
    cairn_client_input input = CAIRN_CLIENT_INPUT_INIT;
    input.direction = (cairn_client_vector){5 * cos(angle) - at.x, 0, 5 * sin(angle) - at.z};
    cairn_client_set_input(client, &input);
    cairn_client_sample(client);
}

static void check(cairn_soak_match *match, cairn_soak_client *each, double now)
{
    const cairn_client_state state = cairn_client_poll(each->client);
    const cairn_client_info *info = cairn_client_get_info(each->client);
    const char *fault = NULL;
    if (state == CAIRN_CLIENT_REFUSED || state == CAIRN_CLIENT_FAILED ||
        info->code == CAIRN_CLIENT_BAD_STREAM) {
        fault = "gave up, or got a wrong hash";
    } else if (state == CAIRN_CLIENT_CONNECTED && info->avatar != each->avatar) {
        fault = "came back in another avatar";
    } else if (info->restarts > 0) {
        fault = "saw a new epoch";
    } else if (info->tick > 0 && info->tick < each->tick) { /* 0 just after a welcome */
        fault = "saw the world go back";
    } else if (each->ticked_at > 0 && now - each->ticked_at > CAIRN_TEST_PATIENCE_SECONDS) {
        fault = "never got its world back";
    }
    if (fault) {
        cairn_test_abort("a client of %s %s, from tick %" PRIu64 " to %" PRIu64 ". %s",
                         match->world, fault, each->tick, info->tick, info->reason);
    }
    if (info->tick > each->tick) {
        match->longest_pause =
            fmax(match->longest_pause, each->ticked_at > 0 ? now - each->ticked_at : 0);
        each->tick = info->tick;
        each->ticked_at = now;
    }
}

bool cairn_soak_match_poll(cairn_soak_match *match, double since)
{
    const double now = cairn_monotonic_seconds();
    bool is_live = true;
    for (uint32_t i = 0; i < match->clients.count; i++) {
        cairn_soak_client *each = &match->clients.items[i];
        check(match, each, now);
        if (i == 0) {
            referee(match, each->client);
        } else {
            walk(each->client, now / 2 + i);
        }
        is_live = is_live && each->ticked_at > since &&
                  cairn_client_get_info(each->client)->state == CAIRN_CLIENT_CONNECTED;
    }
    return is_live;
}

void cairn_soak_match_free(cairn_soak_match *match)
{
    for (uint32_t i = 0; i < match->clients.count; i++) {
        cairn_client_destroy(match->clients.items[i].client);
    }
    cairn_array_free(&match->clients);
}
