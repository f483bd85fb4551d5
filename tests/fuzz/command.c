/* Commands, one JSON line each, on a live world. A refused one must change nothing. */
#include "proto/json/json.h"
#include "tests/fuzz/driver.h"
#include "tests/fuzz/sample.h"

enum {
    MAX_COMMANDS = 8
};

void cairn_fuzz_seed(cairn_fuzz_corpus *corpus)
{
    cairn_buffer commands = cairn_fuzz_read("commands.jsonl");
    cairn_bytes rest = cairn_buffer_bytes(&commands);
    for (cairn_bytes line; cairn_fuzz_take_line(&rest, &line);) {
        cairn_fuzz_add(corpus, (cairn_bytes){line.data, line.size + 1});
    }
    cairn_buffer_free(&commands);
}

static void execute(cairn_world *world, const msgpack_object *command)
{
    const uint64_t before = cairn_world_hash(world);
    cairn_buffer result = {0};
    cairn_command_outcome outcome;
    do {
        outcome = cairn_world_execute(world, (cairn_caller){1, true}, command, &result);
    } while (outcome.status == CAIRN_COMMAND_UNFINISHED);
    if (outcome.status == CAIRN_COMMAND_REFUSED) {
        cairn_fuzz_check_error(&outcome.error);
        CAIRN_FUZZ_REQUIRE(cairn_world_hash(world) == before);
    } else {
        CAIRN_FUZZ_REQUIRE(cairn_document_check(cairn_buffer_bytes(&result),
                                                CAIRN_DOCUMENT_ANY_SIZE, &outcome.error));
        cairn_fuzz_exercise(world, 2);
    }
    cairn_buffer_free(&result);
}

void cairn_fuzz_one(cairn_bytes input)
{
    cairn_world *world = NULL; /* made only for input that parses */
    cairn_bytes line;
    for (int i = 0; i < MAX_COMMANDS && cairn_fuzz_take_line(&input, &line); i++) {
        cairn_json command = {0};
        cairn_error error;
        if (cairn_json_parse(&command, line, &error)) {
            world = world ? world : cairn_fuzz_sample_world();
            execute(world, &command.root);
        }
        cairn_json_free(&command);
    }
    if (world) {
        cairn_world_client_left(world, 1);
        cairn_fuzz_exercise(world, 1);
        cairn_world_destroy(world);
    }
}
