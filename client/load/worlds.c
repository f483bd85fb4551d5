#include "client/load/worlds.h"

#include "common/os/memory.h"
#include "proto/value/writer.h"

#include <cairn/client.h>
#include <stdio.h>

cairn_load_world_name cairn_load_world_of(const cairn_load_settings *settings, uint32_t client)
{
    const char *given = settings->target.world;
    cairn_load_world_name name;
    if (settings->worlds == 0) {
        snprintf(name.text, sizeof name.text, "%s", given ? given : "");
    } else {
        snprintf(name.text, sizeof name.text, "%s.%u", given ? given : "load",
                 client % settings->worlds + 1);
    }
    return name;
}

static cairn_client *connect_to_ask(const cairn_load_settings *settings)
{
    const cairn_address_text server = cairn_url_format(&settings->target.server);
    cairn_client_options options = CAIRN_CLIENT_OPTIONS_INIT;
    options.server = server.text;
    options.token = settings->token.size > 0 ? settings->token.text : NULL;
    options.timeout = settings->timeout;
    options.no_states = options.no_reconnect = true;
    cairn_client *client = cairn_client_connect(&options);
    if (!client) {
        cairn_out_of_memory();
    }
    if (settings->target.ca_file) { /* a failure shows in the client's state */
        cairn_client_set_ca_file(client, settings->target.ca_file);
    }
    return client;
}

/* With a scene it makes the world, and with NULL it removes it. */
static bool ask(cairn_client *client, const char *world, const char *scene, cairn_error *error)
{
    const char *const words[] = {
        "op", scene ? "create_world" : "remove_world", "world", world, "scene", scene};
    const uint32_t pairs = scene ? 3 : 2;
    cairn_buffer command = {0};
    cairn_write_map(&command, pairs);
    for (uint32_t i = 0; i < 2 * pairs; i++) {
        cairn_write_string(&command, words[i]);
    }
    uint64_t request = 0;
    const cairn_client_code code =
        cairn_client_send(client, (cairn_client_value){command.data, command.size}, &request);
    cairn_buffer_free(&command);
    const cairn_client_reply *reply = NULL;
    while (code == CAIRN_CLIENT_OK && !reply) {
        reply = cairn_client_wait_reply(client, request, 1);
    }
    return (reply && reply->code == CAIRN_CLIENT_OK) ||
           cairn_fail(error, CAIRN_ERROR_IO, "cannot %s the world %s: %s",
                      scene ? "make" : "remove", world,
                      reply ? reply->message : cairn_client_get_info(client)->reason);
}

/* Says for how many it succeeded. */
static uint32_t ask_for_each(const cairn_load_settings *settings, uint32_t count, const char *scene,
                             cairn_error *error)
{
    cairn_client *client = count > 0 ? connect_to_ask(settings) : NULL;
    uint32_t done = 0;
    while (done < count && ask(client, cairn_load_world_of(settings, done).text, scene, error)) {
        done++;
    }
    cairn_client_destroy(client);
    return done;
}

bool cairn_load_create_worlds(const cairn_load_settings *settings, uint32_t *made,
                              cairn_error *error)
{
    const uint32_t count = settings->scene ? settings->worlds : 0;
    return (*made = ask_for_each(settings, count, settings->scene, error)) == count;
}

bool cairn_load_remove_worlds(const cairn_load_settings *settings, uint32_t count,
                              cairn_error *error)
{
    return ask_for_each(settings, count, NULL, error) == count;
}
