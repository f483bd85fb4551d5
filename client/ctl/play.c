/* Plays: takes inputs as JSON lines on stdin, and prints frames with the own body predicted. */
#include "client/ctl/frames.h"
#include "client/ctl/watch.h"
#include "common/os/clock.h"
#include "proto/json/json.h"
#include "proto/schema/fields.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

/* Seconds between looks at stdin: a fraction of a tick. */
#define READ_INTERVAL 0.004

enum {
    MAX_LINE_SIZE = 4096 /* bytes */
};

typedef struct input_reader {
    char text[MAX_LINE_SIZE]; /* read, and not yet a whole line */
    size_t size;
    uint64_t lines;
    bool has_ended;
} input_reader;

static bool is_players(cairn_client *client, const cairn_client_body *body)
{
    const char *owner = body ? body->definition->owner : NULL;
    return owner && body->definition->character &&
           strcmp(owner, cairn_client_get_info(client)->player) == 0;
}

/* The body of --body if the player can move it, or else 0, for its avatar. */
static uint64_t usual_body(const cairn_ctl_session *session, const cairn_client_frame *frame)
{
    cairn_ctl_selection chosen = {.body = session->call->settings.body};
    if (chosen.body) {
        cairn_ctl_select(&chosen, frame);
    }
    const cairn_client_body *body = chosen.bodies.count > 0 ? chosen.bodies.items[0] : NULL;
    const bool is_other = is_players(session->client, body) &&
                          body->id != cairn_client_get_info(session->client)->avatar;
    const uint64_t id = is_other ? body->id : 0;
    cairn_ctl_selection_free(&chosen);
    return id;
}

static bool read_body(const cairn_ctl_session *session, cairn_fields in, uint64_t *id)
{
    const cairn_client_frame *frame = cairn_client_sample(session->client);
    cairn_reference given = {0};
    if (!cairn_field(in, "body")) {
        *id = usual_body(session, frame);
        return true;
    }
    if (!cairn_read_reference(in, "body", &given)) {
        return false;
    }
    char name[CAIRN_MAX_NAME_SIZE + 1] = "";
    if (given.name.size > 0 && given.name.size < sizeof name) {
        memcpy(name, given.name.data, given.name.size);
    }
    const cairn_client_body *body = given.id != CAIRN_NO_ID
                                        ? cairn_client_find(session->client, given.id)
                                        : cairn_client_find_named(session->client, name);
    if (!is_players(session->client, body)) {
        return cairn_refuse(in.error, "body: is not a character that this player owns");
    }
    *id = body->id;
    return true;
}

static bool read_input(const cairn_ctl_session *session, cairn_fields in, cairn_client_input *input)
{
    cairn_vec3 direction = {0};
    input->has_facing = cairn_field(in, "facing") != NULL;
    const bool ok =
        cairn_fields_check(in, (cairn_keys){NULL, "direction jump facing body", NULL}) &&
        cairn_read_vector(in, "direction", &direction) &&
        cairn_read_bool(in, "jump", &input->jump) &&
        cairn_read_real(in, "facing", -CAIRN_MAX_NUMBER, CAIRN_MAX_NUMBER, &input->facing) &&
        read_body(session, in, &input->body);
    input->direction = (cairn_client_vector){direction.x, direction.y, direction.z};
    if (!ok) {
        cairn_fault_finish(in.error, "an input");
    }
    return ok;
}

static bool is_blank(cairn_bytes line)
{
    while (line.size > 0 && strchr(" \t\r", line.data[line.size - 1])) {
        line.size--;
    }
    return line.size == 0;
}

static bool take_line(cairn_ctl_session *session, input_reader *reader, cairn_bytes line)
{
    cairn_error *error = &session->call->error;
    reader->lines++;
    if (is_blank(line)) {
        return true;
    }
    cairn_json json = {0};
    cairn_client_input input = CAIRN_CLIENT_INPUT_INIT;
    const bool ok = cairn_json_parse(&json, line, error) &&
                    read_input(session, (cairn_fields){&json.root, error}, &input);
    cairn_json_free(&json);
    if (ok) {
        cairn_client_set_input(session->client, &input); /* the next wait reports a failed client */
    } else {
        cairn_error_prefix(error, "input %" PRIu64 ": ", reader->lines);
    }
    return ok;
}

static bool take_lines(cairn_ctl_session *session, input_reader *reader)
{
    cairn_bytes rest = {(const uint8_t *)reader->text, reader->size};
    for (const uint8_t *end; (end = memchr(rest.data, '\n', rest.size));) {
        const size_t size = (size_t)(end - rest.data);
        if (!take_line(session, reader, (cairn_bytes){rest.data, size})) {
            return false;
        }
        rest = (cairn_bytes){end + 1, rest.size - size - 1};
    }
    if (reader->has_ended) {
        return take_line(session, reader, rest);
    }
    memmove(reader->text, rest.data, rest.size);
    reader->size = rest.size;
    return rest.size < MAX_LINE_SIZE ||
           cairn_fail(&session->call->error, CAIRN_ERROR_LIMIT,
                      "input %" PRIu64 ": a line may have at most %d bytes", reader->lines + 1,
                      MAX_LINE_SIZE - 1);
}

static bool read_stdin(cairn_ctl_session *session, void *context)
{
    input_reader *reader = context;
    struct pollfd wanted = {.fd = STDIN_FILENO, .events = POLLIN};
    if (reader->has_ended || poll(&wanted, 1, 0) <= 0) {
        return true;
    }
    const ssize_t size =
        read(STDIN_FILENO, reader->text + reader->size, sizeof reader->text - reader->size);
    if (size < 0) {
        return errno == EINTR || errno == EAGAIN ||
               cairn_fail(&session->call->error, CAIRN_ERROR_IO, "cannot read the inputs: %s",
                          strerror(errno));
    }
    reader->size += (size_t)size;
    reader->has_ended = size == 0;
    return take_lines(session, reader);
}

static bool shows_body(const cairn_ctl_session *session)
{
    cairn_ctl_selection chosen = {.body = session->call->settings.body};
    cairn_ctl_select(&chosen, cairn_client_sample(session->client));
    const bool is_shown = chosen.bodies.count > 0;
    cairn_ctl_selection_free(&chosen);
    return is_shown;
}

/* The first state may be older than the body of --body, and inputs would then move the avatar. */
static void await_body(cairn_ctl_session *session)
{
    const double deadline = cairn_monotonic_seconds() + session->call->settings.timeout;
    bool is_due = cairn_ctl_find_body(session);
    while (is_due && !shows_body(session)) {
        const double now = cairn_monotonic_seconds();
        is_due = now < deadline && cairn_ctl_session_wait(session, now + READ_INTERVAL);
    }
}

static bool begin_playing(cairn_ctl_session *session)
{
    await_body(session);
    cairn_client_input input = CAIRN_CLIENT_INPUT_INIT;
    input.body = usual_body(session, cairn_client_sample(session->client));
    if (cairn_client_set_input(session->client, &input) != CAIRN_CLIENT_OK) {
        return cairn_fail(&session->call->error, CAIRN_ERROR_FORBIDDEN,
                          "this client is not a player: give --player NAME, or a player's token");
    }
    if (input.body == 0 && cairn_client_get_info(session->client)->avatar == 0) {
        cairn_ctl_note(session->call, "the scene has no avatars, so only inputs that name a "
                                      "body will move one");
    }
    return true;
}

bool cairn_ctl_run_play(cairn_ctl_call *call)
{
    cairn_ctl_session session;
    if (!cairn_ctl_session_open(&session, call, (cairn_client_options){.predict = true})) {
        return false;
    }
    input_reader reader = {0};
    const bool ok =
        begin_playing(&session) &&
        cairn_ctl_print_frames(&session, &(cairn_ctl_task){read_stdin, &reader, READ_INTERVAL});
    cairn_ctl_session_close(&session);
    return ok;
}
