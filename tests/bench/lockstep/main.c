/* cairn-bench-lockstep: cart-poles in a real server on loopback, stepped through the library. */
#include "common/options/options.h"
#include "common/os/clock.h"
#include "common/os/usage.h"
#include "proto/value/document.h"
#include "proto/value/writer.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

#include <cairn/client.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

typedef struct settings {
    uint32_t poles;
    double seconds;
    bool has_journal, is_full;
} settings;

static const cairn_option OPTIONS[] = {
    {"poles", "N", "Cart-poles in the world.", CAIRN_FIELD(settings, poles), .min = 1, .max = 2048},
    {"seconds", "S", "Time to step for.", CAIRN_FIELD(settings, seconds), .min = 0.1},
    {"journal", NULL, "Run the server with --state.", CAIRN_FIELD(settings, has_journal)},
    {"full", NULL, "Observe whole maps, not brief lists.", CAIRN_FIELD(settings, is_full)},
    {0},
};

static const cairn_program PROGRAM = {
    .name = "cairn-bench-lockstep",
    .summary = "measure environment steps a second",
    .description = "Each round trip pushes every cart, takes one tick, and observes both joints of "
                   "each. A linear controller keeps the poles up.",
    .groups = (const cairn_option_group[]){{"Options", OPTIONS, 0}, {0}},
};

/* Cart-pole i has the ids 2i + 1 and 2i + 2, for its bodies and for its joints. */
static void write_scene(cairn_buffer *out, uint32_t poles)
{
    cairn_buffer_printf(out, "{\"bodies\": [");
    for (uint32_t i = 0; i < poles; i++) {
        cairn_buffer_printf(out,
                            "%s{\"name\": \"c%u\", \"position\": [0, 0, %u], \"mass\": 1, "
                            "\"shape\": {\"type\": \"box\", \"size\": [0.4, 0.2, 0.2]}},"
                            " {\"name\": \"p%u\", \"position\": [0, 0.5, %u], \"mass\": 0.1, "
                            "\"shape\": {\"type\": \"box\", \"size\": [0.05, 1, 0.05]}}",
                            i > 0 ? "," : "", i, i, i, i);
    }
    cairn_buffer_printf(out, "], \"joints\": [");
    for (uint32_t i = 0; i < poles; i++) {
        cairn_buffer_printf(
            out,
            "%s{\"type\": \"slider\", \"a\": \"c%u\", \"anchor\": [0, 0, %u], \"axis\": [1, 0, 0]},"
            " {\"type\": \"hinge\", \"a\": \"p%u\", \"b\": \"c%u\", \"anchor\": [0, 0, %u], "
            "\"axis\": [0, 0, -1]}",
            i > 0 ? "," : "", i, i, i, i, i);
    }
    cairn_buffer_printf(out, "]}");
}

/* In the order of a brief observation. */
typedef enum joint_measure {
    POSITION,
    SPEED,
} joint_measure;

static double observed(const msgpack_object *joints, uint32_t index, joint_measure measure)
{
    static const char *const KEYS[] = {[POSITION] = "position", [SPEED] = "speed"};
    double value = 0;
    const msgpack_object *joint = cairn_value_at(joints, index);
    cairn_value_to_real(cairn_value_length(joint) > 0 ? cairn_value_at(joint, measure)
                                                      : cairn_value_find(joint, KEYS[measure]),
                        &value);
    return value;
}

/* Ten newtons for a tick, one way or the other. `joints` is NULL at first. */
static void write_push(cairn_buffer *out, const msgpack_object *joints, uint32_t pole)
{
    const double lean =
        0.1 * observed(joints, 2 * pole, POSITION) + 0.2 * observed(joints, 2 * pole, SPEED) +
        3 * observed(joints, 2 * pole + 1, POSITION) + observed(joints, 2 * pole + 1, SPEED);
    cairn_buffer_clear(out);
    cairn_write_map(out, 3);
    cairn_write_string(out, "op");
    cairn_write_string(out, "impulse");
    cairn_write_string(out, "body");
    cairn_write_uint(out, 2 * pole + 1);
    cairn_write_string(out, "impulse");
    cairn_write_vec3(out, (cairn_vec3){lean > 0 ? 10.0f / 60 : -10.0f / 60, 0, 0});
}

typedef struct trainer {
    cairn_client *client;
    uint32_t poles;
    bool is_brief;
    cairn_buffer *pushes;
    cairn_client_value *commands;
    uint64_t *joints;
    double steepest; /* radians, of any pole so far */
    size_t reply_size;
} trainer;

static void choose_pushes(trainer *run, const msgpack_object *joints)
{
    for (uint32_t i = 0; i < run->poles; i++) {
        write_push(&run->pushes[i], joints, i);
        run->commands[i] = (cairn_client_value){run->pushes[i].data, run->pushes[i].size};
        run->steepest = fmax(run->steepest, fabs(observed(joints, 2 * i + 1, POSITION)));
    }
}

static bool take_step(trainer *run, cairn_error *error)
{
    cairn_client_lockstep step = CAIRN_CLIENT_LOCKSTEP_INIT;
    step.commands = run->commands;
    step.command_count = run->poles;
    step.joints = run->joints;
    step.joint_count = 2 * (size_t)run->poles;
    step.brief = run->is_brief;
    uint64_t request = 0;
    cairn_client_step_with(run->client, &step, &request);
    const cairn_client_reply *reply = cairn_client_wait_reply(run->client, request, 10);
    if (!reply || reply->code != CAIRN_CLIENT_OK) {
        return cairn_fail(error, CAIRN_ERROR_IO, "a step failed: %s",
                          reply ? reply->message : "no reply");
    }
    cairn_document result;
    if (!cairn_document_parse((cairn_bytes){reply->result.data, reply->result.size},
                              CAIRN_DOCUMENT_ANY_SIZE, &result, error)) {
        return false;
    }
    run->reply_size = reply->result.size;
    choose_pushes(run, cairn_value_find(&result.root, "joints"));
    cairn_document_free(&result);
    return true;
}

static bool measure(trainer *run, pid_t server, double seconds, cairn_error *error)
{
    const double server_cpu = cairn_usage_of(server).cpu_seconds;
    const double own_cpu = cairn_usage_of(getpid()).cpu_seconds;
    const double began = cairn_monotonic_seconds();
    double steps = 0;
    while (cairn_monotonic_seconds() - began < seconds) {
        if (!take_step(run, error)) {
            return false;
        }
        steps++;
    }
    const double wall = cairn_monotonic_seconds() - began;
    const double in_server = cairn_usage_of(server).cpu_seconds - server_cpu;
    const double in_client = cairn_usage_of(getpid()).cpu_seconds - own_cpu;
    printf("environment steps a second: %.0f, or %.0f by the CPU time of both ends\n"
           "ms a round trip: %.3f, with %.3f of CPU in the server and %.3f in the client\n"
           "bytes a reply: %zu; the steepest pole: %.3f rad\n",
           steps * run->poles / wall, steps * run->poles / (in_server + in_client),
           1e3 * wall / steps, 1e3 * in_server / steps, 1e3 * in_client / steps, run->reply_size,
           run->steepest);
    return true;
}

static bool train(const cairn_test_process *server, const settings *chosen, cairn_error *error)
{
    trainer run = {.poles = chosen->poles,
                   .is_brief = !chosen->is_full,
                   .pushes = cairn_allocate(chosen->poles, sizeof *run.pushes),
                   .commands = cairn_allocate(chosen->poles, sizeof *run.commands),
                   .joints = cairn_allocate(2 * (size_t)chosen->poles, sizeof *run.joints)};
    for (uint32_t i = 0; i < 2 * run.poles; i++) {
        run.joints[i] = i + 1;
    }
    choose_pushes(&run, NULL);
    cairn_client_options options = CAIRN_CLIENT_OPTIONS_INIT;
    options.server = server->address.text;
    options.rate = 1;
    run.client = cairn_client_connect(&options);
    const bool is_done = (cairn_client_wait_ready(run.client, 10) == CAIRN_CLIENT_OK ||
                          cairn_fail(error, CAIRN_ERROR_IO, "cannot join the server")) &&
                         take_step(&run, error) &&
                         measure(&run, server->pid, chosen->seconds, error);
    cairn_client_destroy(run.client);
    for (uint32_t i = 0; i < run.poles; i++) {
        cairn_buffer_free(&run.pushes[i]);
    }
    free(run.pushes);
    free(run.commands);
    free(run.joints);
    return is_done;
}

int main(int argc, char **argv)
{
    settings chosen = {.poles = 256, .seconds = 5};
    cairn_arguments arguments;
    if (!cairn_options_parse(&PROGRAM, argc, argv, &chosen, &arguments)) {
        return arguments.exit_status;
    }
    cairn_scratch scratch = {0};
    cairn_buffer scene = {0};
    write_scene(&scene, chosen.poles);
    cairn_test_process server = cairn_test_start_server(CAIRN_ARGV(
        "cairn-server", cairn_scratch_text(&scratch, "poles.json", cairn_buffer_text(&scene)),
        "--paused", "--no-sleep", chosen.has_journal ? "--state" : NULL,
        cairn_scratch_path(&scratch, "state")));
    cairn_error error;
    const bool is_done = train(&server, &chosen, &error);
    cairn_test_process_free(&server);
    cairn_buffer_free(&scene);
    cairn_scratch_free(&scratch);
    return is_done ? EXIT_SUCCESS : cairn_program_fail(&PROGRAM, &error);
}
