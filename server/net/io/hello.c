#include "server/net/io/hello.h"

#include "common/os/clock.h"
#include "server/net/io/focus.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    OWN_LIMITS = 5
};

/* Each client is told of different ones, so that their fallbacks spread over the cluster. */
static void name_peers(cairn_service_shared *shared, cairn_welcome *welcome,
                       cairn_address_text names[CAIRN_MAX_WELCOME_SERVERS])
{
    pthread_mutex_lock(&shared->access_lock);
    const cairn_addresses *peers = &shared->peers;
    for (uint32_t i = 0; i < peers->count && i < CAIRN_MAX_WELCOME_SERVERS; i++) {
        names[i] = cairn_address_format(&peers->items[(welcome->client + i) % peers->count]);
        welcome->servers[welcome->server_count++] = names[i].text;
    }
    pthread_mutex_unlock(&shared->access_lock);
}

static void write_welcome(cairn_buffer *out, const cairn_connection *connection, cairn_id avatar)
{
    const cairn_io_context *io = connection->io;
    const cairn_service_config *config = &io->shared->config;
    cairn_named_limit limits[OWN_LIMITS + CAIRN_MAX_BACKEND_LIMITS] = {
        {"message_size", config->settings.max_message_size},
        {"message_depth", config->settings.max_message_depth},
        {"pending_commands", config->settings.max_pending_commands},
        {"ack_window_ms", (uint64_t)(config->settings.ack_window * 1000)},
        {"client_timeout_ms", (uint64_t)(config->settings.client_timeout * 1000)},
    };
    uint32_t count = OWN_LIMITS;
    for (uint32_t i = 0; i < CAIRN_MAX_BACKEND_LIMITS && config->limits[i].name; i++) {
        limits[count++] = config->limits[i];
    }
    cairn_welcome welcome = {
        .version = connection->version,
        .encoding = connection->flow.encoding,
        .tick_rate = connection->flow.fanout->rates.tick_rate,
        .rate = connection->flow.fanout->rates.ladder.rates[connection->flow.rate.tier],
        .can_command = connection->role == CAIRN_ROLE_CONTROL,
        .client = connection->client,
        .epoch = connection->route->stream.epoch,
        .features = CAIRN_FEATURES_OF_STREAM | config->features | io->shared->upstream_features |
                    (config->access.key.size > 0 ? CAIRN_FEATURE_SIGNED_TOKENS : 0U),
        .role = connection->role,
        .avatar = avatar,
    };
    if (connection->mailbox) {
        memcpy(welcome.player, cairn_mailbox_claims(connection->mailbox)->player,
               sizeof welcome.player);
    }
    cairn_address_text names[CAIRN_MAX_WELCOME_SERVERS];
    if (!connection->is_in_default) {
        name_peers(io->shared, &welcome, names);
    }
    cairn_welcome_write(out, &welcome, limits, count);
    cairn_log_debug(config->log, "client %" PRIu64 " joined: %s at %g Hz, to %s%s%s",
                    connection->client, cairn_encoding_name(welcome.encoding), welcome.rate,
                    CAIRN_ROLE_NAMES[welcome.role], connection->mailbox ? " as " : "",
                    welcome.player);
}

static bool check_access(const cairn_connection *connection, const cairn_hello *hello,
                         cairn_claims *claims, cairn_violation *fault)
{
    cairn_io_context *io = connection->io;
    const bool has_world = io->shared->config.hosts_players;
    if (hello->player.size > 0 && !has_world) {
        fault->reason = CAIRN_REFUSAL_PLAYER;
        return cairn_fail(&fault->error, CAIRN_ERROR_UNSUPPORTED,
                          "a relay takes only viewers: to play, connect to the server itself");
    }
    pthread_mutex_lock(&io->shared->access_lock);
    const cairn_access access = io->shared->access;
    pthread_mutex_unlock(&io->shared->access_lock);
    if (!cairn_access_grant(&access, hello, cairn_unix_seconds(), claims, &fault->error) ||
        !cairn_access_check_world(&access, hello, claims, io->shared->config.default_world,
                                  &fault->error)) {
        fault->reason = CAIRN_REFUSAL_TOKEN;
        return false;
    }
    if (claims->role == CAIRN_ROLE_VIEW && hello->token.size > 0 && access.control.size > 0 &&
        access.view.size == 0 && access.key.size == 0) {
        cairn_log_limited(io->shared->config.log, &io->token_lines, io->now, CAIRN_LOG_WARN,
                          "client %" PRIu64 " at %s gave a wrong token, so it may only view",
                          connection->client, cairn_connection_peer(connection).text);
    }
    return true;
}

static cairn_route *find_route(const cairn_connection *connection, const cairn_hello *hello,
                               cairn_error *error)
{
    const cairn_service_config *config = &connection->io->shared->config;
    char name[CAIRN_MAX_WORLD_NAME_SIZE + 1];
    snprintf(name, sizeof name, "%.*s", (int)hello->world.size, hello->world.data);
    error->code = CAIRN_ERROR_NONE;
    return config->find_route(config->context, name[0] ? name : config->default_world,
                              connection->client, error);
}

/* It waits for the backend as for a reply. */
static void begin_wait(cairn_connection *connection)
{
    connection->awaits_welcome = true;
    connection->pending_commands++;
}

static void join_stream(cairn_connection *connection, const cairn_hello *hello)
{
    cairn_io_context *io = connection->io;
    cairn_fanout *fanout = &connection->route->fanouts[io->index].fanout;
    connection->phase = CAIRN_PHASE_SERVING;
    connection->flow =
        (cairn_flow){.fanout = fanout,
                     .client = connection->client,
                     .encoding = hello->encoding,
                     .reads_chunks = hello->format >= 2,
                     .hides_layers = connection->layers != CAIRN_ALL_LAYERS,
                     .window.length = io->settings->ack_window,
                     .rate = cairn_rate_control_start(&fanout->rates.ladder, hello->rate, io->now)};
    connection->progress_at = io->now;
    io->shared->clients++;
    connection->route->clients++;
    cairn_flow_join(&connection->flow);
}

bool cairn_connection_greet(cairn_connection *connection, const cairn_message *message,
                            cairn_violation *fault)
{
    if (message->type != CAIRN_MESSAGE_HELLO) {
        return cairn_fail(&fault->error, CAIRN_ERROR_BAD_REQUEST,
                          "the first message must be of the type \"hello\"");
    }
    cairn_hello hello;
    cairn_claims claims;
    if (!cairn_hello_read(message, &hello, &fault->error) ||
        !check_access(connection, &hello, &claims, fault)) {
        return false;
    }
    const cairn_sight sight = cairn_access_sight(&claims);
    if (!cairn_focus_check_centre(&hello.focus, sight.player[0], &fault->error)) {
        cairn_error_prefix(&fault->error, "hello: focus.");
        return false;
    }
    if (!(connection->route = find_route(connection, &hello, &fault->error))) {
        fault->reason = CAIRN_REFUSAL_NO_WORLD;
        if (fault->error.code != CAIRN_ERROR_NONE) {
            return false;
        }
        begin_wait(connection);
        cairn_connection_drain(connection);
        return true;
    }
    const cairn_service_config *config = &connection->io->shared->config;
    connection->is_in_default =
        hello.world.size == 0 || cairn_text_equals(hello.world, config->default_world);
    connection->is_confined = claims.world[0] != '\0';
    connection->version = hello.version;
    const bool only_views = !config->hosts_players && config->access.key.size > 0;
    connection->role = only_views ? CAIRN_ROLE_VIEW : claims.role;
    connection->layers = sight.layers;
    join_stream(connection, &hello);
    cairn_connection_choose_view(connection, &hello, &sight);
    if (connection->role == CAIRN_ROLE_PLAY) {
        connection->mailbox = cairn_mailbox_create(&claims, config->input_timing);
        begin_wait(connection);
    } else {
        write_welcome(&connection->queue, connection, CAIRN_NO_ID);
        cairn_connection_schedule_write(connection);
    }
    if (config->hosts_players) {
        cairn_connection_notify_backend(connection, CAIRN_REQUEST_JOIN);
    }
    return true;
}

/* Puts `first` before what the queue has gathered meanwhile, such as pongs. */
static void end_wait(cairn_connection *connection, cairn_buffer first)
{
    cairn_buffer_append(&first, connection->queue.data, connection->queue.size);
    cairn_buffer_free(&connection->queue);
    connection->queue = first;
    connection->awaits_welcome = false;
    connection->pending_commands--;
    cairn_connection_schedule_write(connection);
}

void cairn_connection_welcome_player(cairn_connection *connection, cairn_id avatar)
{
    cairn_buffer welcome = {0};
    write_welcome(&welcome, connection, avatar);
    end_wait(connection, welcome);
    cairn_connection_update(connection);
}

void cairn_connection_dismiss(cairn_connection *connection, const cairn_error *cause)
{
    if (connection->awaits_welcome) {
        cairn_buffer_free(&connection->queue);
        connection->is_turned_away = true;
        end_wait(connection, (cairn_buffer){0});
    }
    if (!connection->route ||
        (connection->is_cut_off && connection->phase == CAIRN_PHASE_SERVING)) {
        cairn_connection_refuse(connection, CAIRN_REFUSAL_NO_WORLD, cause);
    } else if (connection->phase == CAIRN_PHASE_SERVING) {
        cairn_connection_refuse(connection,
                                cause->code == CAIRN_ERROR_KICKED     ? CAIRN_REFUSAL_KICKED
                                : cause->code == CAIRN_ERROR_REPLACED ? CAIRN_REFUSAL_REPLACED
                                                                      : CAIRN_REFUSAL_PLAYER,
                                cause);
    }
    cairn_connection_update(connection);
}

void cairn_connection_cut_off(cairn_connection *connection, const cairn_error *cause)
{
    connection->is_cut_off = true;
    connection->pending_commands = connection->awaits_welcome;
    connection->pending_bytes = 0;
    cairn_connection_schedule_write(connection);
    cairn_connection_dismiss(connection, cause);
}
