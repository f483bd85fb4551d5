#include "tests/client/lib/model/match.h"

#include "proto/json/json.h"
#include "proto/stream/frame.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

enum {
    PLAYER = 1, /* clients */
    REFEREE = 2,
    TICKS_PER_STATE = 2,
};

const char CAIRN_MATCH_YARD[] =
    "{'type': 'static', 'shape': {'type': 'box', 'size': [60, 1, 60]}, 'position': [0, -0.5, 0]},"
    "{'type': 'static', 'shape': {'type': 'box', 'size': [1, 9, 40]}, 'position': [8.03, 4, 0],"
    " 'rotation': [0, 0.043, 0, 1], 'repeat': {'count': [2, 1, 1], 'step': [-16.1, 0, 0]}},"
    "{'type': 'static', 'shape': {'type': 'box', 'size': [40, 9, 1]}, 'position': [0, 4, 8.07],"
    " 'rotation': [0, 0.071, 0, 1], 'repeat': {'count': [1, 1, 2], 'step': [0, 0, -16.3]}},"
    "{'type': 'static', 'shape': {'type': 'box', 'size': [9, 0.23, 3]}, 'position': [6.3, 0.115, "
    "0]},"
    "{'type': 'static', 'shape': {'type': 'box', 'size': [9, 0.46, 3]}, 'position': [6.7, 0.23, "
    "0]},"
    "{'type': 'static', 'shape': {'type': 'box', 'size': [9, 0.69, 3]}, 'position': [7.1, 0.345, "
    "0]},"
    "{'type': 'static', 'shape': {'type': 'box', 'size': [40, 0.2, 3]}, 'position': [19, 4.3, 4.1],"
    " 'rotation': [0, 0, 0.103, 1]},"
    "{'type': 'static', 'shape': {'type': 'cylinder', 'radius': 0.4, 'length': 4},"
    " 'position': [-2.11, 2, -3.3], 'repeat': {'count': [3, 1, 1], 'step': [2.37, 0, 0]}},"
    "{'type': 'static', 'position': [-4.2, 0, 3.3], 'rotation': [0.02, 0.3, 0, 1], 'shape':"
    " {'type': 'hull', 'points': [[-1,0,-1], [1,0,-1], [1,0,1], [-1,0,1], [0.2,1.1,0.1]]}},"
    "{'type': 'static', 'position': [-4.6, 0, -0.7], 'rotation': [0, 0.17, 0, 1], 'shape':"
    " {'type': 'mesh', 'vertices': [[-2,0,-2], [2,0,-2], [2,0,2], [-2,0,2], [0,0.8,0]],"
    "  'triangles': [[0,4,1], [1,4,2], [2,4,3], [3,4,0]]}}";

static void require(bool condition, const cairn_error *error)
{
    if (!condition) {
        fprintf(stderr, "the match cannot go on: %s\n", error->message);
        abort();
    }
}

static cairn_bytes with_double_quotes(cairn_buffer *text)
{
    for (size_t i = 0; i < text->size; i++) {
        text->data[i] = text->data[i] == '\'' ? '"' : text->data[i];
    }
    return cairn_buffer_bytes(text);
}

/* Takes the bytes. */
static void transmit(cairn_match *match, cairn_match_pipe *pipe, cairn_buffer *bytes)
{
    const double jitter = match->setup.jitter;
    const double due = match->now + match->setup.round_trip / 2 +
                       cairn_random_between(&match->random, -jitter, jitter);
    if (bytes->size > 0) {
        cairn_array_push(&pipe->packets, (struct cairn_match_packet){due, *bytes});
    } else {
        cairn_buffer_free(bytes);
    }
}

typedef void message_handler(cairn_match *match, cairn_message *message, cairn_bytes payload);

static void deliver(cairn_match *match, cairn_match_pipe *pipe, message_handler *handle)
{
    for (; pipe->next < pipe->packets.count && pipe->packets.items[pipe->next].due <= match->now;
         pipe->next++) {
        cairn_buffer *bytes = &pipe->packets.items[pipe->next].bytes;
        cairn_bytes rest = cairn_buffer_bytes(bytes);
        cairn_frame_reader reader = {0};
        cairn_bytes payload;
        cairn_error error;
        while (cairn_frame_next(&reader, &rest, SIZE_MAX, &payload, &error) == CAIRN_FRAME_READY) {
            cairn_message message;
            require(cairn_message_parse(payload, CAIRN_SERVER_MESSAGE_LIMITS, &message, &error),
                    &error);
            handle(match, &message, payload);
            cairn_message_free(&message);
        }
        cairn_buffer_free(bytes);
    }
}

/* ---- The server ---- */

static void answer(cairn_match *match, cairn_message *message)
{
    uint64_t request = 0;
    msgpack_object command;
    cairn_error error;
    require(cairn_command_message_read(message, &request, &command, &error), &error);
    cairn_buffer result = {0};
    cairn_buffer out = {0};
    const cairn_command_outcome outcome =
        cairn_world_execute(match->world, (cairn_caller){.client = PLAYER}, &command, &result);
    if (outcome.status == CAIRN_COMMAND_DONE) {
        cairn_reply_write(&out, request, 0, cairn_buffer_bytes(&result));
    } else {
        cairn_refusal_write(&out, request, 0, &outcome.error);
    }
    transmit(match, &match->down, &out);
    cairn_buffer_free(&result);
}

static void serve(cairn_match *match, cairn_message *message, cairn_bytes payload)
{
    (void)payload;
    cairn_input input;
    cairn_error error;
    if (message->type == CAIRN_MESSAGE_INPUT) {
        require(cairn_input_read(message, &input, &(cairn_text){0}, &error), &error);
        cairn_input_buffer_put(&match->inputs, &input);
    } else {
        answer(match, message);
    }
}

static void publish(cairn_match *match)
{
    cairn_buffer out = {0};
    cairn_own own;
    if (match->ticks++ % TICKS_PER_STATE == 0 && cairn_world_get_own(match->world, PLAYER, &own)) {
        own.inputs = cairn_input_buffer_progress(&match->inputs);
        cairn_own_write(&out, &own);
    }
    cairn_changes_clear(&match->changes);
    cairn_world_take_changes(match->world, &match->changes);
    match->changes.dropped_seconds = match->dropped_seconds;
    cairn_error error;
    cairn_encoded_state state;
    require(cairn_encoder_apply(match->encoder, &match->changes, &error) &&
                cairn_tier_advance(match->tier, match->now, &out, &state, &error),
            &error);
    transmit(match, &match->down, &out);
}

static void tick(cairn_match *match)
{
    cairn_input move;
    deliver(match, &match->up, serve);
    if (cairn_input_buffer_take(&match->inputs, &move)) {
        cairn_world_apply_input(match->world, PLAYER, &move, cairn_text_of(NULL));
    }
    cairn_world_step(match->world);
    publish(match);
}

static void open_server(cairn_match *match)
{
    cairn_buffer scene = {0};
    cairn_buffer_printf(&scene,
                        "{'version': 1, 'bodies': [%s], 'players': {'spawn_points': [[0, 0.9, 0]],"
                        " 'avatar': {'shape': {'type': 'capsule', 'radius': 0.3, 'length': 1.2},"
                        " 'mass': 80, 'character': {}}}}",
                        match->setup.bodies);
    const cairn_world_config config = cairn_world_default_config();
    cairn_error error;
    match->world = cairn_world_load_text(with_double_quotes(&scene), &config, &error);
    cairn_buffer_free(&scene);
    cairn_welcome welcome = {.version = CAIRN_PROTOCOL_VERSION,
                             .encoding = CAIRN_ENCODING_PACKED,
                             .tick_rate = CAIRN_MATCH_TICK_RATE,
                             .rate = CAIRN_MATCH_STATE_RATE,
                             .client = PLAYER,
                             .epoch = config.epoch,
                             .features = CAIRN_FEATURE_PLAYERS | CAIRN_FEATURE_INPUT,
                             .role = CAIRN_ROLE_PLAY,
                             .player = "ann"};
    const cairn_newcomer joiner = {.client = PLAYER, .player = welcome.player};
    require(match->world && cairn_world_join(match->world, joiner, &welcome.avatar, &error),
            &error);
    match->inputs = cairn_input_buffer_create((cairn_input_timing){.delay = 2, .hold = 6});
    match->encoder =
        cairn_encoder_create((cairn_stream_format){CAIRN_MATCH_TICK_RATE, CAIRN_DEFAULT_PRECISION});
    match->tier = cairn_tier_create(match->encoder, welcome.rate, welcome.encoding, match->now);
    cairn_buffer out = {0};
    cairn_welcome_write(&out, &welcome, NULL, 0);
    transmit(match, &match->down, &out);
    publish(match);
}

bool cairn_match_command(cairn_match *match, const char *json)
{
    cairn_buffer text = {0};
    cairn_buffer_printf(&text, "%s", json);
    cairn_json command = {0};
    cairn_error error;
    require(cairn_json_parse(&command, with_double_quotes(&text), &error), &error);
    const cairn_caller referee = {.client = REFEREE, .can_command = true};
    cairn_command_status status = CAIRN_COMMAND_UNFINISHED;
    while (status == CAIRN_COMMAND_UNFINISHED) {
        status = cairn_world_execute(match->world, referee, &command.root, &text).status;
    }
    cairn_json_free(&command);
    cairn_buffer_free(&text);
    return status == CAIRN_COMMAND_DONE;
}

void cairn_match_stall_server(cairn_match *match, double seconds)
{
    match->next_tick += seconds;
    match->dropped_seconds += seconds;
}

cairn_position cairn_match_truth(const cairn_match *match)
{
    cairn_own own = {0};
    cairn_world_get_own(match->world, PLAYER, &own);
    return own.pose.position;
}

/* ---- The client ---- */

static double client_clock(const cairn_match *match)
{
    return 1000 + match->now * match->setup.clock_speed;
}

static void follow(cairn_match *match, cairn_message *message, cairn_bytes payload)
{
    const cairn_arrival arrival = {client_clock(match), true};
    cairn_error error;
    const cairn_controller_status status =
        cairn_controller_take(&match->controller, message, arrival.wall, &error);
    require(status == CAIRN_CONTROLLER_TAKEN ||
                (status == CAIRN_CONTROLLER_PASSED &&
                 cairn_receiver_take(&match->receiver, message, payload, arrival, &error)),
            &error);
    if (message->type == CAIRN_MESSAGE_WELCOME) {
        cairn_controller_begin(&match->controller, &match->receiver.position.welcome, message);
    }
}

static void poll_client(cairn_match *match)
{
    const cairn_play_figures *figures = &match->controller.figures;
    const uint64_t replays = figures->replays;
    cairn_buffer out = {0};
    deliver(match, &match->down, follow);
    const clock_t began = clock();
    require(cairn_controller_update(&match->controller, client_clock(match),
                                    cairn_playout_time_scale(&match->receiver.playout), &out),
            &(cairn_error){.message = "out of memory"});
    match->predicting_seconds += (double)(clock() - began) / CLOCKS_PER_SEC;
    transmit(match, &match->up, &out);
    if (figures->replays > replays) {
        cairn_array_push(&match->corrections, figures->correction);
    }
}

const cairn_client_body *cairn_match_find(const cairn_match *match, const char *name)
{
    const cairn_client_frame *frame = &match->receiver.playout.display.frame;
    for (size_t i = 0; i < frame->body_count; i++) {
        const char *own = frame->bodies[i].definition->name;
        if (own && strcmp(own, name) == 0) {
            return &frame->bodies[i];
        }
    }
    return NULL;
}

const cairn_client_body *cairn_match_frame(cairn_match *match)
{
    for (; match->next_tick <= match->next_frame; match->next_tick += 1 / CAIRN_MATCH_TICK_RATE) {
        match->now = match->next_tick;
        tick(match);
    }
    match->now = match->next_frame;
    match->next_frame += 1 / match->setup.frame_rate;
    poll_client(match);
    cairn_playout_sample(&match->receiver.playout, client_clock(match));
    cairn_controller_draw(&match->controller);
    return cairn_match_find(match, "player.ann");
}

const cairn_client_body *cairn_match_run(cairn_match *match, double seconds)
{
    const double end = match->now + seconds;
    const cairn_client_body *body = cairn_match_frame(match);
    while (match->now < end) {
        body = cairn_match_frame(match);
    }
    return body;
}

void cairn_match_walk(cairn_match *match, float x, float z, bool jump)
{
    cairn_controller_hold(&match->controller, (cairn_input){.direction = {x, 0, z}, .jump = jump});
}

void cairn_match_wander(cairn_match *match, double seconds)
{
    cairn_random *random = &match->random;
    const double chance = 1 / match->setup.frame_rate; /* once a second */
    double heading = 0;
    float speed = 1;
    for (const double end = match->now + seconds; match->now < end; cairn_match_frame(match)) {
        heading += cairn_random_between(random, -0.05, 0.05);
        if (cairn_random_between(random, 0, 1) < chance) {
            heading = cairn_random_between(random, 0, 2 * M_PI);
            speed = cairn_random_between(random, 0, 1) < 0.15 ? 0 : 1;
        }
        cairn_match_walk(match, speed * (float)cos(heading), speed * (float)sin(heading),
                         cairn_random_between(random, 0, 1) < chance / 2);
    }
}

void cairn_match_stall_client(cairn_match *match, double seconds)
{
    match->next_frame += seconds;
}

static int compare_doubles(const void *left, const void *right)
{
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

double cairn_match_correction(cairn_match *match, double share)
{
    if (match->corrections.count == 0) {
        return NAN;
    }
    qsort(match->corrections.items, match->corrections.count, sizeof(double), compare_doubles);
    return match->corrections.items[(uint32_t)ceil(share * match->corrections.count) - 1];
}

/* ---- Both ---- */

void cairn_match_open(cairn_match *match, cairn_match_setup setup)
{
    setup.frame_rate = setup.frame_rate > 0 ? setup.frame_rate : 60;
    setup.clock_speed = setup.clock_speed > 0 ? setup.clock_speed : 1;
    *match = (cairn_match){
        .setup = setup, .random.state = setup.seed, .next_tick = 1 / CAIRN_MATCH_TICK_RATE};
    match->next_frame = cairn_random_between(&match->random, 0, 1 / setup.frame_rate);
    require(cairn_receiver_init(&match->receiver, CAIRN_DEFAULT_MEMORY_LIMIT, true),
            &(cairn_error){.message = "out of memory"});
    match->receiver.playout.playhead.arrivals.max_delay = setup.max_delay;
    cairn_controller_predict(&match->controller, &match->receiver.playout);
    open_server(match);
    cairn_match_run(match, 2);
    match->corrections.count = 0;
}

static void free_pipe(cairn_match_pipe *pipe)
{
    for (uint32_t i = pipe->next; i < pipe->packets.count; i++) {
        cairn_buffer_free(&pipe->packets.items[i].bytes);
    }
    cairn_array_free(&pipe->packets);
}

void cairn_match_close(cairn_match *match)
{
    cairn_controller_end(&match->controller);
    cairn_receiver_free(&match->receiver);
    cairn_array_free(&match->corrections);
    free_pipe(&match->up);
    free_pipe(&match->down);
    cairn_input_buffer_free(&match->inputs);
    cairn_changes_free(&match->changes);
    cairn_encoder_destroy(match->encoder);
    cairn_world_destroy(match->world);
}
