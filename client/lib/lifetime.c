/* Creating and destroying a client. */
#include "client/lib/instance.h"
#include "client/lib/messages/values.h"
#include "common/text/text.h"

#include <string.h>

/* Seconds. Twice the longest stall that a viewer should ride out without reconnecting. */
#define DEFAULT_TIMEOUT 10.0

/* Hz. A client that keeps no bodies asks for as few states as a world at rest sends. */
#define IDLE_RATE 1.0

static bool refuse(cairn_client *client, const char *reason)
{
    cairn_client_health_set(&client->health, CAIRN_CLIENT_FAILED, CAIRN_CLIENT_BAD_REQUEST, "%s",
                            reason);
    return false;
}

static bool read_options(cairn_client *client, const cairn_client_options *given,
                         cairn_client_options *options)
{
    if (given && !cairn_copy_sized(options, sizeof *options, given)) {
        return refuse(client, "the options must start from CAIRN_CLIENT_OPTIONS_INIT");
    }
    if (options->memory_limit > 0 && options->memory_limit < CAIRN_MIN_MEMORY_LIMIT) {
        return refuse(client, "the memory limit must be at least 1 MiB");
    }
    client->clock = (cairn_clock){options->clock, options->user};
    return true;
}

/* NULL if memory ran out. With bad options, the client has already failed. */
static cairn_client *create(const cairn_client_options *given, cairn_client_options *options,
                            const char *path)
{
    cairn_client *client = calloc(1, sizeof *client);
    if (!client) {
        return NULL;
    }
    *options = (cairn_client_options)CAIRN_CLIENT_OPTIONS_INIT;
    read_options(client, given, options);
    const cairn_address_text usual = cairn_address_format(&CAIRN_DEFAULT_ADDRESS);
    client->source_name = strdup(path ? path : options->server ? options->server : usual.text);
    const size_t limit = options->memory_limit ? options->memory_limit : CAIRN_DEFAULT_MEMORY_LIMIT;
    if (!cairn_receiver_init(&client->receiver, limit, path || !options->no_states) ||
        !client->source_name) {
        cairn_client_destroy(client);
        return NULL;
    }
    return client;
}

/* `given` may be NULL. `check` refuses a name that `storage` has no room for. */
static bool keep_name(cairn_client *client, const char *given,
                      bool (*check)(cairn_text, cairn_error *), char *storage, cairn_text *kept)
{
    if (!given) {
        return true;
    }
    const cairn_text name = cairn_text_of(given);
    cairn_error error;
    if (!cairn_utf8_is_valid(name.data, name.size)) {
        return refuse(client, "the name of the player or the world is not UTF-8");
    }
    if (!check(name, &error)) {
        return refuse(client, error.message);
    }
    *kept = (cairn_text){memcpy(storage, name.data, name.size), name.size};
    return true;
}

static bool configure_play(cairn_client *client, const cairn_client_options *options)
{
    if (!(options->max_delay >= 0)) {
        return refuse(client, "the longest delay must be a number from 0 up");
    }
    client->receiver.playout.playhead.arrivals.max_delay = options->max_delay;
    if (options->predict && options->no_states) {
        return refuse(client, "prediction needs the bodies, so it cannot go with no_states");
    }
    if (options->predict) {
        cairn_controller_predict(&client->connection.controller, &client->receiver.playout);
    }
    return keep_name(client, options->player, cairn_player_name_check, client->player_name,
                     &client->connection.hello.player);
}

static bool configure(cairn_client *client, const cairn_client_options *options)
{
    cairn_client_connection *connection = &client->connection;
    *connection = (cairn_client_connection){
        .reconnect = !options->no_reconnect,
        .clock = client->clock,
        .receiver = &client->receiver,
        .health = &client->health,
        .config.timeout = options->timeout > 0 ? options->timeout : DEFAULT_TIMEOUT,
    };
    cairn_error error;
    if (!cairn_url_parse(client->source_name, &connection->server, &error)) {
        cairn_error_prefix(&error, "bad server address: ");
        return refuse(client, error.message);
    }
    if (!(options->rate >= 0 && isfinite(options->rate) && options->timeout >= 0)) {
        return refuse(client, "the rate and the timeout must be numbers from 0 up");
    }
    const cairn_text token = cairn_text_of(options->token);
    if (!cairn_utf8_is_valid(token.data, token.size)) {
        return refuse(client, "the token is not UTF-8");
    }
    cairn_focus focus;
    if (!cairn_client_focus_read(options->focus, &focus)) {
        return refuse(client, "the focus needs a radius above 0, and a finite position or a body");
    }
    if (!(options->budget >= 0 && isfinite(options->budget))) {
        return refuse(client, "the budget must be a number from 0 up");
    }
    const bool idle = options->no_states && !options->record_path && options->rate == 0;
    connection->hello =
        (cairn_hello){.version = CAIRN_PROTOCOL_VERSION,
                      .encoding = options->plain ? CAIRN_ENCODING_PLAIN : CAIRN_ENCODING_PACKED,
                      .rate = idle ? IDLE_RATE : options->rate,
                      .format = options->plain ? 0 : CAIRN_NEWEST_PACKED_FORMAT,
                      .focus = focus,
                      .budget = options->budget};
    return keep_name(client, options->world, cairn_world_name_check, client->world_name,
                     &connection->hello.world) &&
           configure_play(client, options);
}

/* `notify` comes last, because it may destroy the client. */
static void on_loop_wake(void *context)
{
    cairn_client *client = context;
    cairn_client_poll(client);
    const bool has_changed = client->notified != client->connection.change_count;
    client->notified = client->connection.change_count;
    if (cairn_client_health_is_final(&client->health)) {
        cairn_poller_close(client->poller);
        client->poller = NULL;
    }
    if (client->notify && (has_changed || !client->poller)) {
        client->notify(client, client->user);
    }
}

/* False if memory ran out. */
static bool ensure_poller(cairn_client *client)
{
    if (client->loop && !client->poller) {
        client->poller =
            cairn_poller_start(client->loop, CAIRN_POLL_INTERVAL, on_loop_wake, client);
    }
    return client->poller || !client->loop;
}

/* False if memory ran out. */
static bool start(cairn_client *client, const cairn_client_options *options)
{
    client->notify = options->notify;
    client->user = options->user;
    client->loop = options->loop;
    if (!ensure_poller(client)) {
        return false;
    }
    if (cairn_client_health_is_final(&client->health) || !configure(client, options)) {
        return true;
    }
    if (!cairn_client_connection_set_token(&client->connection, cairn_text_of(options->token))) {
        return false;
    }
    client->source = CAIRN_SOURCE_SERVER;
    if (!cairn_client_connection_start(&client->connection)) {
        return false;
    }
    cairn_recorder *recorder = &client->connection.recorder;
    recorder->path = options->record_path ? strdup(options->record_path) : NULL;
    return recorder->path || !options->record_path;
}

cairn_client *cairn_client_connect(const cairn_client_options *options)
{
    cairn_client_options own;
    cairn_client *client = create(options, &own, NULL);
    if (client && !start(client, &own)) {
        cairn_client_destroy(client);
        return NULL;
    }
    return client;
}

cairn_client_code cairn_client_set_ca_file(cairn_client *client, const char *path)
{
    if (client->source == CAIRN_SOURCE_FILE) {
        return CAIRN_CLIENT_UNSUPPORTED;
    }
    if (cairn_client_health_is_final(&client->health) ||
        !cairn_client_connection_trust(&client->connection, path)) {
        cairn_client_update_poller(client);
        return client->health.code;
    }
    return CAIRN_CLIENT_OK;
}

cairn_client_code cairn_client_set_token(cairn_client *client, const char *token)
{
    const cairn_text text = cairn_text_of(token);
    if (client->source != CAIRN_SOURCE_SERVER) {
        return cairn_client_code_without_server(client);
    }
    if (!cairn_utf8_is_valid(text.data, text.size)) {
        return CAIRN_CLIENT_BAD_REQUEST;
    }
    cairn_client_health *health = &client->health;
    const bool revives =
        health->state == CAIRN_CLIENT_REFUSED && health->code == CAIRN_CLIENT_FORBIDDEN;
    if (!cairn_client_connection_set_token(&client->connection, text) ||
        (revives && !ensure_poller(client))) {
        return CAIRN_CLIENT_NO_MEMORY;
    }
    if (revives) {
        health->state = CAIRN_CLIENT_RECONNECTING;
    }
    return CAIRN_CLIENT_OK;
}

static cairn_client_code code_of_bad_file(cairn_error_code code)
{
    switch (code) {
    case CAIRN_ERROR_IO:
        return CAIRN_CLIENT_IO;
    case CAIRN_ERROR_NO_MEMORY:
        return CAIRN_CLIENT_NO_MEMORY;
    case CAIRN_ERROR_LIMIT:
    case CAIRN_ERROR_UNSUPPORTED:
        return cairn_client_code_of(code);
    default:
        return CAIRN_CLIENT_BAD_STREAM;
    }
}

cairn_client *cairn_client_open(const char *path, const cairn_client_options *options)
{
    cairn_client_options own;
    cairn_client *client = create(options, &own, path ? path : "");
    if (!client || cairn_client_health_is_final(&client->health)) {
        return client;
    }
    cairn_error error;
    if (cairn_player_open(&client->player, &client->receiver, client->source_name, &error)) {
        client->source = CAIRN_SOURCE_FILE;
        client->health.state = CAIRN_CLIENT_PLAYING;
    } else {
        cairn_client_health_set(&client->health, CAIRN_CLIENT_FAILED, code_of_bad_file(error.code),
                                "cannot play %s: %s", client->source_name, error.message);
    }
    return client;
}

void cairn_client_destroy(cairn_client *client)
{
    if (client) {
        cairn_poller_close(client->poller);
        cairn_client_connection_free(&client->connection);
        cairn_player_close(&client->player);
        cairn_receiver_free(&client->receiver);
        free(client->source_name);
        free(client);
    }
}
