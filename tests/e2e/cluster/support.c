#include "tests/e2e/cluster/support.h"

#include <stdio.h>

void open_cluster(cairn_test_cluster *cluster)
{
    cairn_test_valkey_start(&cluster->valkey);
    cluster->state_dir = cairn_scratch_path(&cluster->scratch, "worlds");
}

void close_cluster(cairn_test_cluster *cluster)
{
    cairn_test_valkey_kill(&cluster->valkey);
    cairn_scratch_free(&cluster->scratch);
}

void create_match(const cairn_test_process *server, const char *world)
{
    cairn_wire *admin = cairn_wire_join(server->port, NULL);
    cairn_wire_do(admin, CREATE, world, MATCH);
    cairn_wire_close(admin);
}

cairn_test_greeting greet(const cairn_test_process *server, const char *world)
{
    cairn_wire *wire = cairn_wire_open(server->port);
    cairn_wire_send(wire, "{\"type\": \"hello\", \"version\": 1, \"world\": \"%s\"}", world);
    const msgpack_object *answer = cairn_wire_next(wire);
    cairn_text code = cairn_text_of("welcome");
    cairn_text other = cairn_text_of("");
    cr_assert_not_null(answer);
    cairn_value_to_text(cairn_value_find(answer, "code"), &code);
    cairn_value_to_text(cairn_value_find(answer, "server"), &other);
    cairn_test_greeting greeting;
    snprintf(greeting.text, sizeof greeting.text, "%.*s%s%.*s", (int)code.size, code.data,
             other.size > 0 ? " " : "", (int)other.size, other.data);
    cairn_wire_close(wire);
    return greeting;
}

bool answers(const cairn_test_process *server, const char *world, const char *code)
{
    return strcmp(greet(server, world).text, code) == 0;
}

bool redirects(const cairn_test_process *from, const char *world, const cairn_test_process *to)
{
    char expected[sizeof to->address + sizeof "moved "];
    snprintf(expected, sizeof expected, "moved %s", to->address.text);
    return answers(from, world, expected);
}

cairn_wire *join_world(const cairn_test_process *server, const char *world)
{
    char keys[128];
    snprintf(keys, sizeof keys, "\"world\": \"%s\"", world);
    CAIRN_AWAIT(answers(server, world, "welcome"));
    return cairn_wire_join(server->port, keys);
}

void await_members(const cairn_test_process *server, uint32_t count)
{
    CAIRN_AWAIT(metric_of(server, "cairn_cluster_connected") == 1 &&
                metric_of(server, "cairn_cluster_servers") == count);
}

cairn_client *connect_player(const cairn_test_process *server, const char *world, const char *name)
{
    cairn_client_options options = CAIRN_CLIENT_OPTIONS_INIT;
    options.server = server->address.text;
    options.world = world;
    options.player = name;
    options.timeout = CAIRN_TEST_PATIENCE_SECONDS;
    cairn_client *player = cairn_client_connect(&options);
    cr_assert_eq(cairn_client_wait_ready(player, CAIRN_TEST_PATIENCE_SECONDS), CAIRN_CLIENT_OK,
                 "%s", cairn_client_get_info(player)->reason);
    return player;
}

void await_return(cairn_client *player)
{
    CAIRN_AWAIT(cairn_client_wait(player, 0.01) == CAIRN_CLIENT_CONNECTED &&
                cairn_client_get_info(player)->reconnects > 0);
}
