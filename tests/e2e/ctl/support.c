#include "tests/e2e/ctl/support.h"

#include "common/text/number.h"

#include <errno.h>
#include <fcntl.h>
#include <pty.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char SCENE[] =
    "{\"world\": {\"gravity\": [0, 0, 0]}, \"bodies\": ["
    "{\"name\": \"walker\", \"velocity\": [1, 0, 0], \"can_sleep\": false,"
    " \"shape\": {\"type\": \"sphere\", \"radius\": 0.5}},"
    "{\"name\": \"crate\", \"position\": [0, 10, 0], \"asleep\": true, \"mass\": 2,"
    " \"shape\": {\"type\": \"box\", \"size\": [1, 1, 1]}}]}";

static cairn_test_world serve(cairn_test_world world, const char *const flags[])
{
    const char *argv[16] = {"cairn-server", world.scene};
    for (size_t i = 0; flags && flags[i] && i + 3 < CAIRN_COUNT_OF(argv); i++) {
        argv[2 + i] = flags[i];
    }
    world.server = cairn_test_start_server(argv);
    return world;
}

cairn_test_world cairn_test_world_start(const char *const flags[])
{
    cairn_test_world world = {0};
    world.scene = cairn_scratch_text(&world.scratch, "scene.json", SCENE);
    return serve(world, flags);
}

cairn_test_world cairn_test_arena_start(const char *const flags[])
{
    return serve((cairn_test_world){.scene = CAIRN_TEST_ARENA}, flags);
}

void cairn_test_world_free(cairn_test_world *world)
{
    cairn_test_process_free(&world->server);
    cairn_scratch_free(&world->scratch);
}

cairn_json cairn_test_json_line(const char *text)
{
    cairn_json json;
    cairn_error error;
    if (!cairn_json_parse(&json, (cairn_bytes){(const uint8_t *)text, strcspn(text, "\n")},
                          &error)) {
        cairn_test_abort("not JSON (%s): %s", error.message, text);
    }
    return json;
}

const msgpack_object *cairn_test_json_at(const cairn_json *json, const char *path)
{
    char steps[128];
    snprintf(steps, sizeof steps, "%s", path);
    const msgpack_object *value = &json->root;
    for (char *rest = steps; rest;) {
        const char *step = strsep(&rest, ".");
        uint64_t index = 0;
        value = cairn_parse_unsigned(step, &index) ? cairn_value_at(value, (uint32_t)index)
                                                   : cairn_value_find(value, step);
    }
    return value;
}

double cairn_test_json_number(const cairn_json *json, const char *path)
{
    const msgpack_object *value = cairn_test_json_at(json, path);
    bool truth = false;
    double number = 0;
    if (cairn_value_to_bool(value, &truth)) {
        return truth;
    }
    if (!cairn_value_to_real(value, &number)) {
        cairn_test_abort("%s is %s", path, cairn_value_kind(value));
    }
    return number;
}

double cairn_test_ask(const char *const argv[], const char *path)
{
    cairn_test_process process = cairn_test_run(argv);
    if (process.status != 0) {
        cairn_test_abort("%s %s exited %d: %s", argv[0], argv[1], process.status, process.err);
    }
    cairn_json json = cairn_test_json_line(process.out);
    const double number = cairn_test_json_number(&json, path);
    cairn_json_free(&json);
    cairn_test_process_free(&process);
    return number;
}

double cairn_test_status(const cairn_test_world *world, const char *key)
{
    return cairn_test_ask(CAIRN_ARGV_AT(world, "cairn-ctl", "status", "--json"), key);
}

uint32_t cairn_test_count_lines(const char *text)
{
    uint32_t count = 0;
    for (; *text; text++) {
        count += *text == '\n';
    }
    return count;
}

void cairn_test_expect_output(cairn_test_process process, const char *words)
{
    if (cairn_test_wait(&process) != 0 || !strstr(process.out, words)) {
        cairn_test_abort("wanted \"%s\", but it exited %d: %s%s", words, process.status,
                         process.out, process.err);
    }
    cairn_test_process_free(&process);
}

void cairn_test_expect_failure(cairn_test_process process, int status, const char *words)
{
    if (cairn_test_wait(&process) != status || !strstr(process.err, words) ||
        cairn_test_count_lines(process.err) != 1) {
        cairn_test_abort("wanted status %d and one line with \"%s\", but got %d: %s", status, words,
                         process.status, process.err);
    }
    cairn_test_process_free(&process);
}

cairn_test_terminal cairn_test_terminal_open(void)
{
    cairn_test_terminal terminal = {0};
    if (openpty(&terminal.screen, &terminal.device, NULL, NULL, NULL) != 0 ||
        fcntl(terminal.screen, F_SETFL, O_NONBLOCK) != 0) {
        cairn_test_abort("cannot open a terminal: %s", strerror(errno));
    }
    return terminal;
}

void cairn_test_terminal_close(cairn_test_terminal *terminal)
{
    close(terminal->device);
    close(terminal->screen);
    cairn_buffer_free(&terminal->shown);
}

bool cairn_test_terminal_has_shown(cairn_test_terminal *terminal, const char *text)
{
    cairn_buffer *shown = &terminal->shown;
    char bytes[4096];
    for (ssize_t size; (size = read(terminal->screen, bytes, sizeof bytes)) > 0;) {
        cairn_buffer_append(shown, bytes, (size_t)size);
    }
    return shown->size > 0 && memmem(shown->data, shown->size, text, strlen(text));
}
