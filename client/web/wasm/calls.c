/* The calls that make the client act. */
#include "client/lib/messages/values.h"
#include "client/web/wasm/module.h"

#include <stdlib.h>
#include <string.h>

cairn_web_client *cairn_web_create(void)
{
    return calloc(1, sizeof(cairn_web_client));
}

uint8_t *cairn_web_reserve(cairn_web_client *web, size_t size)
{
    cairn_buffer_clear(&web->argument);
    if (!cairn_buffer_reserve(&web->argument, size)) {
        return NULL;
    }
    web->argument.size = size;
    return web->argument.data;
}

/* NULL if the key is absent. JavaScript ends each such text with a NUL. */
static const char *text_at(cairn_client_value map, const char *key)
{
    size_t size = 0;
    return cairn_client_value_text(cairn_client_value_get(map, key), &size);
}

static bool flag_at(cairn_client_value map, const char *key, bool fallback)
{
    return cairn_client_value_bool(cairn_client_value_get(map, key), fallback);
}

/* Reads the map's `focus` into `storage`. NULL if it has none, which asks for the whole world. */
static const cairn_client_focus *focus_at(cairn_client_value map, cairn_client_focus *storage)
{
    const cairn_client_value given = cairn_client_value_get(map, "focus");
    *storage = (cairn_client_focus)CAIRN_CLIENT_FOCUS_INIT;
    storage->radius = cairn_encoded_number(given, "radius");
    storage->position = cairn_encoded_vector(given, "position");
    storage->body = cairn_encoded_unsigned(given, "body");
    storage->body_name = text_at(given, "body");
    storage->on_avatar = !cairn_encoded_has(given, "position") && !cairn_encoded_has(given, "body");
    return given.size > 0 ? storage : NULL;
}

cairn_client_code cairn_web_connect(cairn_web_client *web)
{
    const cairn_client_value given = cairn_web_argument(web);
    cairn_client_options options = CAIRN_CLIENT_OPTIONS_INIT;
    options.server = text_at(given, "server");
    options.token = text_at(given, "token");
    options.world = text_at(given, "world");
    options.player = text_at(given, "player");
    cairn_client_focus focus;
    options.focus = focus_at(given, &focus);
    options.budget = cairn_encoded_number(given, "budget");
    options.rate = cairn_encoded_number(given, "rate");
    options.timeout = cairn_encoded_number(given, "timeout");
    options.max_delay = cairn_encoded_number(given, "maxDelay");
    options.no_reconnect = !flag_at(given, "reconnect", true);
    options.no_states = !flag_at(given, "states", true);
    options.predict = flag_at(given, "predict", !options.no_states);
    web->client = cairn_client_connect(&options);
    if (!web->client) {
        return CAIRN_CLIENT_NO_MEMORY;
    }
    cairn_client_split_event_queues(web->client);
    cairn_client_set_epoch_stamping(web->client, flag_at(given, "stampEpoch", false));
    return CAIRN_CLIENT_OK;
}

cairn_client_code cairn_web_set_token(cairn_web_client *web)
{
    return cairn_client_set_token(web->client, text_at(cairn_web_argument(web), "token"));
}

cairn_client_code cairn_web_input(cairn_web_client *web)
{
    const cairn_client_value given = cairn_web_argument(web);
    cairn_client_input input = CAIRN_CLIENT_INPUT_INIT;
    input.direction = cairn_encoded_vector(given, "direction");
    input.has_facing = cairn_encoded_has(given, "facing");
    input.facing = cairn_encoded_number(given, "facing");
    input.body = cairn_encoded_unsigned(given, "body");
    input.jump = flag_at(given, "jump", false);
    return cairn_client_set_input(web->client, &input);
}

double cairn_web_send(cairn_web_client *web)
{
    uint64_t request = 0;
    const cairn_client_code code =
        cairn_client_send(web->client, cairn_web_argument(web), &request);
    return code == CAIRN_CLIENT_OK ? (double)request : -(double)code;
}

double cairn_web_set_focus(cairn_web_client *web)
{
    uint64_t request = 0;
    cairn_client_focus focus;
    const cairn_client_code code =
        cairn_client_set_focus(web->client, focus_at(cairn_web_argument(web), &focus), &request);
    return code == CAIRN_CLIENT_OK ? (double)request : -(double)code;
}

double cairn_web_poll(cairn_web_client *web)
{
    cairn_client_poll(web->client);
    return cairn_client_connection_patience(&web->client->connection);
}
