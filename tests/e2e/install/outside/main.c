/* Prints how many bodies the server at argv[1] has. */
#include <cairn/client.h>

#include <stdio.h>

int main(int argc, char *argv[])
{
    cairn_client_options options = CAIRN_CLIENT_OPTIONS_INIT;
    options.server = argc > 1 ? argv[1] : NULL;
    cairn_client *client = cairn_client_connect(&options);
    const bool ready =
        client && cairn_client_wait_ready(client, 60) == CAIRN_CLIENT_OK &&
        cairn_client_send_json(client, "{\"op\": \"status\"}", NULL) == CAIRN_CLIENT_OK;
    if (ready) {
        printf("%zu bodies\n", cairn_client_sample(client)->body_count);
    }
    cairn_client_destroy(client);
    return ready ? 0 : 1;
}
