#include "tests/e2e/serve/serving.h"

#include "tests/support/scratch.h"

#include <criterion/criterion.h>
#include <string.h>

static bool can_command(const cairn_test_process *server, const char *hello_keys)
{
    cairn_wire *wire = cairn_wire_join(server->port, hello_keys);
    const bool may = wire->welcome.can_command;
    const msgpack_object *reply = cairn_wire_ask(wire, "{\"op\": \"wake\", \"body\": 1}");
    cr_assert_eq(cairn_wire_says(reply, "error.code", "forbidden"), !may);
    cr_assert_eq(status_of(wire, "bodies"), WALKER_SCENE_BODIES);
    cairn_wire_close(wire);
    return may;
}

Test(access, tokens_part_strangers_viewers_and_controllers_and_are_never_logged)
{
    const char *const strangers[] = {"", "\"token\": \"\"", "\"token\": \"secret-\""};
    cairn_scratch scratch = {0};
    cairn_test_process server =
        START_SERVER(SCENE("walker"), "--log-level=debug", "--control-token-file",
                     cairn_scratch_text(&scratch, "control", "secret-control\r\n"),
                     "--view-token-file", cairn_scratch_text(&scratch, "view", " secret-view\n"));
    for (size_t i = 0; i < CAIRN_COUNT_OF(strangers); i++) {
        cairn_wire *wire = cairn_wire_open(server.port);
        cairn_wire_send(wire, "{\"type\": \"hello\", \"version\": 1, %s}", strangers[i]);
        cairn_wire_command(wire, "{\"op\": \"remove\", \"body\": 1}");
        cr_assert(cairn_wire_says(cairn_wire_next(wire), "code", "forbidden"));
        cr_assert_null(cairn_wire_next(wire));
        cairn_wire_close(wire);
    }
    cr_assert_eq(refusals_of(&server, "token"), 3);
    cr_assert_not(can_command(&server, "\"token\": \"secret-view\""));
    cr_assert(can_command(&server, "\"token\": \"secret-control\""));
    cr_assert_eq(cairn_test_stop(&server), 0);
    cr_assert_null(strstr(server.err, "secret"));
    cairn_test_process_free(&server);
    cairn_scratch_free(&scratch);
}

Test(access, loopback_may_command_without_a_token)
{
    cairn_test_process server = START_SERVER(SCENE("walker"), "--listen=localhost:0");
    cr_assert(can_command(&server, NULL));
    stop_cleanly(&server);
}

Test(access, any_other_address_is_view_only_and_says_so)
{
    cairn_scratch scratch = {0};
    cairn_test_process server =
        START_SERVER(SCENE("walker"), "--listen=0.0.0.0:0", "--view-token-file",
                     cairn_scratch_text(&scratch, "view", "secret-view"));
    cr_assert(cairn_test_await_output(&server, "view-only"));
    cr_assert_not(can_command(&server, "\"token\": \"secret-view\""));
    stop_cleanly(&server);
    cairn_scratch_free(&scratch);
}
