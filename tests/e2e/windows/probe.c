/* Uses cairn-client.dll as a game would. wine.sh runs it, since Criterion has no Windows package.
 *
 *     probe join SERVER [CA_FILE]    prints the code and the reason
 *     probe play SERVER              commands, plays, records and plays back
 *     probe trust DER_FILE           adds a root to the user's certificate store
 */
#include <cairn/client.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <windows.h>

#define RECORDING "\xc3\xa9\xe4\xb8\x96.rec" /* no code page has both characters */
#define PATIENCE 60                          /* seconds */

#define CHECK(condition) check(condition, #condition)

/* Polls and samples until the condition holds. */
#define AWAIT(client, condition)                                                                   \
    for (const time_t began = time(NULL); cairn_client_sample(client), !(condition);               \
         cairn_client_wait(client, 0.01)) {                                                        \
        check(time(NULL) - began < PATIENCE, #condition);                                          \
    }

static void check(bool holds, const char *claim)
{
    if (!holds) {
        fprintf(stderr, "FAILED: %s\n", claim);
        exit(EXIT_FAILURE);
    }
}

static void join(const char *server, const char *ca_path)
{
    cairn_client_options options = CAIRN_CLIENT_OPTIONS_INIT;
    options.server = server;
    options.timeout = PATIENCE;
    options.no_reconnect = true;
    cairn_client *client = cairn_client_connect(&options);
    if (ca_path) {
        cairn_client_set_ca_file(client, ca_path);
    }
    const cairn_client_code code = cairn_client_wait_ready(client, PATIENCE);
    CHECK(code != CAIRN_CLIENT_OK || cairn_client_sample(client)->body_count >= 3);
    printf("%s: %s\n", cairn_client_code_name(code), cairn_client_get_info(client)->reason);
    cairn_client_destroy(client);
}

static void send_commands(cairn_client *client)
{
    uint64_t request = 0;
    for (int i = 0; i < 2000; i++) {
        CHECK(cairn_client_get_named(client, "ball", &request) == CAIRN_CLIENT_OK);
    }
    const cairn_client_reply *reply = cairn_client_wait_reply(client, request, PATIENCE);
    CHECK(reply && reply->motion && reply->motion->position.x == -10);
    CHECK(cairn_client_send_json(client, "{\"op\": \"status\"}", NULL) == CAIRN_CLIENT_BAD_REQUEST);
    CHECK(strstr(cairn_client_get_info(client)->json_error, "no JSON") != NULL);
}

static void walk_over_the_ramp(cairn_client *client)
{
    cairn_client_input input = CAIRN_CLIENT_INPUT_INIT;
    input.direction.x = 1;
    CHECK(cairn_client_set_input(client, &input) == CAIRN_CLIENT_OK);
    AWAIT(client, cairn_client_get_play(client)->server_position.x > 7);
    const cairn_client_play *play = cairn_client_get_play(client);
    CHECK(play->predicted);
    printf("%u inputs, %u late, %u corrections\n", (unsigned)play->inputs,
           (unsigned)play->late_inputs, (unsigned)play->corrections);
}

static void play_back(void)
{
    cairn_client *client = cairn_client_open(RECORDING, NULL);
    CHECK(cairn_client_get_info(client)->state == CAIRN_CLIENT_PLAYING);
    CHECK(!cairn_client_get_info(client)->truncated);
    cairn_client_seek(client, cairn_client_get_info(client)->duration);
    cairn_client_sample(client);
    const cairn_client_body *avatar = cairn_client_find_named(client, "player.ann");
    CHECK(avatar && avatar->position.x > 6);
    cairn_client_destroy(client);

    client = cairn_client_open("NUL", NULL);
    CHECK(strstr(cairn_client_get_info(client)->reason, "not a file") != NULL);
    cairn_client_destroy(client);
}

static void play(const char *server)
{
    cairn_client_options options = CAIRN_CLIENT_OPTIONS_INIT;
    options.server = server;
    options.timeout = PATIENCE;
    options.player = "ann";
    options.predict = true;
    options.record_path = RECORDING;
    cairn_client *client = cairn_client_connect(&options);
    CHECK(cairn_client_wait_ready(client, PATIENCE) == CAIRN_CLIENT_OK);
    send_commands(client);
    walk_over_the_ramp(client);
    CHECK(cairn_client_finish_recording(client) == CAIRN_CLIENT_OK);
    cairn_client_destroy(client);
    play_back();
}

static void trust(const char *path)
{
    BYTE certificate[4096];
    FILE *file = fopen(path, "rb");
    CHECK(file != NULL);
    const DWORD size = (DWORD)fread(certificate, 1, sizeof certificate, file);
    fclose(file);
    HCERTSTORE store = CertOpenSystemStoreW(0, L"ROOT");
    CHECK(store && CertAddEncodedCertificateToStore(store, X509_ASN_ENCODING, certificate, size,
                                                    CERT_STORE_ADD_ALWAYS, NULL));
    CertCloseStore(store, 0);
}

int main(int argc, char **argv)
{
    CHECK(argc > 2);
    if (strcmp(argv[1], "join") == 0) {
        join(argv[2], argv[3]);
    } else if (strcmp(argv[1], "play") == 0) {
        play(argv[2]);
    } else {
        CHECK(strcmp(argv[1], "trust") == 0);
        trust(argv[2]);
    }
    return EXIT_SUCCESS;
}
