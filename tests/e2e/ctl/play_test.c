#include "tests/e2e/ctl/support.h"

#include <criterion/criterion.h>
#include <string.h>

static cairn_test_process play(const cairn_test_world *world, const char *body, const char *input)
{
    return cairn_test_start_with((cairn_test_launch){
        CAIRN_ARGV_AT(world, "cairn-ctl", "play", "--player", "ann", "--body", body),
        .input = input});
}

static double coordinate(const cairn_test_world *world, const char *body, const char *path)
{
    return cairn_test_ask(CAIRN_ARGV_AT(world, "cairn-ctl", "get", body, "--json"), path);
}

Test(play, the_last_input_holds_however_the_lines_were_saved)
{
    cairn_test_world world = cairn_test_arena_start(NULL);
    cairn_test_process player = play(&world, "player.ann",
                                     "\xef\xbb\xbf{\"direction\": [0, 0, 1]}\r\n \r\n"
                                     "{\"direction\": [-1, 0, 0], \"facing\": 100}");
    cr_assert(cairn_test_await_output(&player, "\"position\": [-1."), "%s", player.err);
    CAIRN_AWAIT(coordinate(&world, "player.ann", "position.0") < -1);
    cr_assert_eq(cairn_test_stop(&player), 0);
    cr_assert_null(strstr(player.out, "ground"));
    cairn_test_process_free(&player);
    cairn_test_world_free(&world);
}

Test(play, it_moves_another_character_that_the_player_owns)
{
    cairn_test_world world = cairn_test_arena_start(NULL);
    const char *const spawn =
        "{\"op\": \"spawn\", \"body\": {\"name\": \"dog\", \"owner\": \"ann\", \"character\": {},"
        " \"position\": [5, 0.5, 5], \"shape\": {\"type\": \"capsule\", \"radius\": 0.3, "
        "\"length\": 0.4}}}";
    cairn_test_expect_output(cairn_test_start(CAIRN_ARGV_AT(&world, "cairn-ctl", "send", spawn)),
                             "ids");
    cairn_test_process player = play(&world, "dog", "{\"direction\": [1, 0, 0]}\n");
    CAIRN_AWAIT(coordinate(&world, "dog", "position.0") > 6);
    cr_assert_eq(coordinate(&world, "player.ann", "position.0"), 0);
    cairn_test_process_free(&player);
    cairn_test_world_free(&world);
}

Test(play, a_bad_input_is_named_by_its_line)
{
    cairn_test_world world = cairn_test_arena_start(NULL);
    cairn_test_expect_failure(play(&world, "ground", "{}\n{\"direction\": [1, 0]}\n"), 1,
                              "input 2: direction");
    cairn_test_expect_failure(play(&world, "ground", "{\"body\": \"ground\"}\n"), 1,
                              "input 1: body: is not a character that this player owns");
    char endless[5000] = "";
    memset(endless, ' ', sizeof endless - 1);
    cairn_test_expect_failure(play(&world, "ground", endless), 1, "at most 4095 bytes");
    cairn_test_expect_failure(cairn_test_start(CAIRN_ARGV_AT(&world, "cairn-ctl", "play")), 1,
                              "give --player NAME");
    cairn_test_world_free(&world);
}
