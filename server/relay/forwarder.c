#include "server/relay/forwarder.h"

#include "common/os/clock.h"
#include "proto/schema/fields.h"
#include "proto/stream/frame.h"
#include "proto/value/writer.h"
#include "server/world/world.h"

#include <inttypes.h>
#include <time.h>

enum {
    /* Bytes, for a server whose welcome does not say. No real query is as large. */
    ASSUMED_MESSAGE_SIZE = 16 * 1024
};

/* A request's backend_flags. */
enum {
    IS_COSTLY = 1,
    WAS_DEFERRED = 2,
};

void cairn_forwarder_open(cairn_forwarder *forwarder)
{
    forwarder->queue = cairn_request_queue_create((cairn_quota){UINT64_MAX, UINT64_MAX});
}

static cairn_pending_query *query_at(cairn_forwarder *forwarder, uint64_t number)
{
    return &forwarder->queries[number % CAIRN_MAX_FORWARDED];
}

void cairn_forwarder_close(cairn_forwarder *forwarder)
{
    for (; forwarder->ended < forwarder->begun; forwarder->ended++) {
        free(query_at(forwarder, forwarder->ended)->request);
        free(query_at(forwarder, forwarder->ended)->refusal);
    }
    cairn_request_queue_destroy(forwarder->queue);
    forwarder->queue = NULL;
}

static bool fail_unlinked(cairn_error *error)
{
    return cairn_fail(error, CAIRN_ERROR_UNSUPPORTED,
                      "this relay has no link to its server just now: try again later");
}

static bool is_about_events(const msgpack_object *command)
{
    const msgpack_object *op = cairn_value_find(command, "op");
    return cairn_value_is_word(op, "subscribe") || cairn_value_is_word(op, "unsubscribe");
}

static bool holds_event_op(const msgpack_object *command)
{
    const msgpack_object *batch = cairn_value_find(command, "commands");
    bool holds = is_about_events(command);
    for (uint32_t i = 0; !holds && i < cairn_value_length(batch); i++) {
        holds = is_about_events(cairn_value_at(batch, i));
    }
    return holds;
}

static bool may_forward(const cairn_forwarder *forwarder, const msgpack_object *command,
                        cairn_error *error)
{
    const msgpack_object *op = cairn_value_find(command, "op");
    if (!cairn_value_is(op, MSGPACK_OBJECT_STR)) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "a command needs a string under \"op\"");
    }
    if (holds_event_op(command)) {
        return cairn_fail(error, CAIRN_ERROR_UNSUPPORTED,
                          "a relay carries no events: subscribe at the server itself");
    }
    if (!cairn_command_is_view_only(command)) {
        return cairn_fail(error, CAIRN_ERROR_FORBIDDEN,
                          "a relay takes only queries: send commands to the server itself");
    }
    return forwarder->is_linked || fail_unlinked(error);
}

/* A server that has no layers keeps every body on the default one, and has no players. */
static bool find_sight(const cairn_forwarder *forwarder, const cairn_backend_request *request,
                       const msgpack_object *command, cairn_sight *sight, cairn_error *error)
{
    *sight = request->sight;
    return cairn_sight_narrow(sight, cairn_value_find(command, "sight"), error) &&
           (forwarder->server_has_layers ||
            (sight->layers & CAIRN_DEFAULT_LAYERS && sight->radius == 0) ||
            cairn_fail(error, CAIRN_ERROR_UNSUPPORTED,
                       "this relay's server cannot hold a query to the token's layers and radius"));
}

/* The command, asked as its viewer would. For a focus, that is a `get` of its body. */
static void write_query(const cairn_forwarder *forwarder, const cairn_pending_query *query,
                        const msgpack_object_map *command, const cairn_sight *sight,
                        cairn_buffer *out)
{
    cairn_buffer pairs = {0};
    uint32_t count = 0;
    for (uint32_t i = 0; i < command->size; i++) {
        const msgpack_object *key = &command->ptr[i].key;
        if (query->is_focus
                ? cairn_value_is_string(key, "body") || cairn_value_is_string(key, "epoch")
                : !cairn_value_is_string(key, "sight")) {
            cairn_write_value(&pairs, key);
            cairn_write_value(&pairs, &command->ptr[i].val);
            count++;
        }
    }
    cairn_write_map(out, count + query->is_focus + forwarder->server_has_layers);
    cairn_buffer_append(out, pairs.data, pairs.size);
    out->failed |= pairs.failed;
    cairn_buffer_free(&pairs);
    if (query->is_focus) {
        cairn_write_string(out, "op");
        cairn_write_string(out, "get");
    }
    if (forwarder->server_has_layers) {
        cairn_write_string(out, "sight");
        cairn_sight_write(out, sight);
    }
}

static bool forward(cairn_forwarder *forwarder, const cairn_pending_query *query,
                    const msgpack_object *command, cairn_error *error)
{
    cairn_sight sight;
    if (!may_forward(forwarder, command, error) ||
        !find_sight(forwarder, query->request, command, &sight, error)) {
        return false;
    }
    cairn_buffer packed = {0};
    write_query(forwarder, query, &command->via.map, &sight, &packed);
    cairn_buffer frame = {0};
    cairn_command_message_write(&frame, forwarder->begun, cairn_buffer_bytes(&packed));
    if (packed.failed || frame.failed) {
        cairn_out_of_memory();
    }
    const cairn_bytes payload = {frame.data + CAIRN_FRAME_HEADER_SIZE,
                                 frame.size - CAIRN_FRAME_HEADER_SIZE};
    const bool fits = cairn_document_check(payload, forwarder->server_limits, error);
    if (fits) {
        forwarder->forwarded++;
        cairn_upstream_send(forwarder->upstream, &frame);
    } else {
        cairn_error_prefix(error, "too much for this relay's server: ");
    }
    cairn_buffer_free(&packed);
    cairn_buffer_free(&frame);
    return fits;
}

static bool check_focus(cairn_pending_query *query, const msgpack_object *command,
                        cairn_error *error)
{
    const cairn_keys keys = {NULL, "position body radius", "op epoch sight"};
    cairn_focus focus;
    const bool is_sound = cairn_fields_check((cairn_fields){command, error}, keys) &&
                          cairn_focus_read(command, query->request->sight.player[0], &focus, error);
    query->is_accepted = is_sound && !cairn_focus_has_body(&focus);
    return is_sound;
}

static void begin_query(cairn_forwarder *forwarder, cairn_backend_request *request)
{
    cairn_message message;
    const msgpack_object command = cairn_request_parse(request, &message);
    cairn_pending_query query = {
        .request = request,
        .is_status = cairn_value_is_word(cairn_value_find(&command, "op"), "status"),
        .is_focus = request->is_focus};
    cairn_error refusal;
    if ((query.is_focus && !check_focus(&query, &command, &refusal)) ||
        (!query.is_accepted && !forward(forwarder, &query, &command, &refusal))) {
        query.refusal = cairn_duplicate(&refusal, sizeof refusal);
    }
    cairn_message_free(&message);
    *query_at(forwarder, forwarder->begun++) = query;
}

static bool is_answered(const cairn_pending_query *query)
{
    return query->refusal || query->is_accepted;
}

/* Those that the relay gives by itself. */
static void send_due_answers(cairn_forwarder *forwarder)
{
    while (forwarder->ended < forwarder->begun &&
           is_answered(query_at(forwarder, forwarder->ended))) {
        const cairn_pending_query *query = query_at(forwarder, forwarder->ended++);
        if (query->is_accepted) {
            cairn_service_reply(forwarder->service, query->request, forwarder->tick,
                                (cairn_bytes){0}, true);
        } else if (query->request) {
            forwarder->refused++;
            cairn_service_refuse(forwarder->service, query->request, forwarder->tick,
                                 query->refusal);
        }
        free(query->refusal);
    }
}

/* Whether its work can grow with the world or with its own size. An unknown op's is assumed to. */
static bool is_costly(const cairn_backend_request *request)
{
    static const char *const cheap_ops[] = {"focus", "get", "get_joint", "raycast", "status"};
    cairn_message message;
    const msgpack_object command = cairn_request_parse(request, &message);
    bool is_cheap = false;
    for (size_t i = 0; i < CAIRN_COUNT_OF(cheap_ops); i++) {
        is_cheap |= cairn_value_is_string(cairn_value_find(&command, "op"), cheap_ops[i]);
    }
    cairn_message_free(&message);
    return !is_cheap;
}

void cairn_forwarder_push(cairn_forwarder *forwarder, cairn_backend_request *request)
{
    request->backend_flags =
        request->kind == CAIRN_REQUEST_COMMAND && is_costly(request) ? IS_COSTLY : 0;
    cairn_request_queue_push(forwarder->queue, request);
}

static bool must_wait(cairn_forwarder *forwarder, const cairn_backend_request *request)
{
    uint32_t own = 0;
    uint32_t costly = 0;
    bool has_costly = false;
    for (uint64_t number = forwarder->ended; number < forwarder->begun; number++) {
        const cairn_backend_request *sent = query_at(forwarder, number)->request;
        if (!sent) {
            continue;
        }
        own += sent->client == request->client;
        if (sent->backend_flags & IS_COSTLY) {
            costly++;
            has_costly |= sent->client == request->client;
        }
    }
    return own >= forwarder->limits.per_viewer ||
           ((request->backend_flags & IS_COSTLY) &&
            (has_costly || costly >= forwarder->limits.costly));
}

static void defer(cairn_forwarder *forwarder, cairn_backend_request *request)
{
    cairn_request_queue_defer_turn(forwarder->queue);
    if (!(request->backend_flags & WAS_DEFERRED)) {
        request->backend_flags |= WAS_DEFERRED;
        forwarder->deferred++;
        cairn_log_limited(forwarder->log, &forwarder->deferral_lines, cairn_monotonic_seconds(),
                          CAIRN_LOG_DEBUG,
                          "a query of client %" PRIu64
                          " waits for earlier ones (--max-forwarded, --max-forwarded-costly)",
                          request->client);
    }
}

void cairn_forwarder_proceed(cairn_forwarder *forwarder)
{
    send_due_answers(forwarder);
    cairn_turn turn;
    while (forwarder->begun - forwarder->ended < CAIRN_MAX_FORWARDED &&
           (turn = cairn_request_queue_begin_turn(forwarder->queue)).request) {
        if (!turn.client_left && must_wait(forwarder, turn.request)) {
            defer(forwarder, turn.request);
            continue;
        }
        cairn_request_queue_end_turn(forwarder->queue, 0, true);
        if (turn.client_left) {
            cairn_service_drop(forwarder->service, turn.request);
        } else {
            begin_query(forwarder, turn.request);
            send_due_answers(forwarder);
        }
    }
}

void cairn_forwarder_note_welcome(cairn_forwarder *forwarder, const cairn_message *welcome)
{
    const msgpack_object *limits = cairn_value_find(&welcome->document.root, "limits");
    uint64_t size = ASSUMED_MESSAGE_SIZE;
    uint64_t depth = CAIRN_DOCUMENT_MAX_DEPTH;
    cairn_value_to_uint(cairn_value_find(limits, "message_size"), &size);
    cairn_value_to_uint(cairn_value_find(limits, "message_depth"), &depth);
    depth = depth < CAIRN_DOCUMENT_MAX_DEPTH ? depth : CAIRN_DOCUMENT_MAX_DEPTH;
    forwarder->server_limits = (cairn_document_limits){size, (uint32_t)depth, SIZE_MAX};
    cairn_welcome read;
    cairn_error ignored;
    forwarder->server_has_layers =
        cairn_welcome_read(welcome, &read, &ignored) && read.features & CAIRN_FEATURE_LAYERS;
    forwarder->is_linked = true;
}

void cairn_forwarder_note_state(cairn_forwarder *forwarder, bool is_paused_at_relay)
{
    if (!is_paused_at_relay) {
        forwarder->reaches_world = true;
    } else if (!forwarder->is_probing &&
               forwarder->begun - forwarder->ended < CAIRN_MAX_FORWARDED) {
        static const uint8_t status[] = "\x81\xa2op\xa6status"; /* msgpack */
        cairn_buffer frame = {0};
        cairn_command_message_write(&frame, forwarder->begun,
                                    (cairn_bytes){status, sizeof status - 1});
        *query_at(forwarder, forwarder->begun++) = (cairn_pending_query){0};
        forwarder->is_probing = true;
        cairn_upstream_send(forwarder->upstream, &frame);
    }
}

/* The server's figures, and this relay's under "relay", in place of any from a relay above. */
static void write_status(const cairn_forwarder *forwarder, const msgpack_object_map *server,
                         cairn_buffer *out)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < server->size; i++) {
        kept += !cairn_value_is_string(&server->ptr[i].key, "relay");
    }
    cairn_write_map(out, kept + 1);
    for (uint32_t i = 0; i < server->size; i++) {
        if (!cairn_value_is_string(&server->ptr[i].key, "relay")) {
            cairn_write_value(out, &server->ptr[i].key);
            cairn_write_value(out, &server->ptr[i].val);
        }
    }
    const cairn_route_stats figures = cairn_route_get_stats(forwarder->route);
    cairn_write_string(out, "relay");
    cairn_write_map(out, 4);
    cairn_write_string(out, "clients");
    cairn_write_uint(out, figures.clients);
    cairn_write_string(out, "bytes_sent");
    cairn_write_uint(out, figures.bytes_sent);
    cairn_write_string(out, "skips");
    cairn_write_uint(out, figures.skips);
    cairn_write_string(out, "cpu_seconds");
    cairn_write_real(out, (double)clock() / CLOCKS_PER_SEC);
}

static void relay_reply(cairn_forwarder *forwarder, const cairn_pending_query *query,
                        const cairn_reply *reply)
{
    if (!query->request) {
        forwarder->is_probing = false;
        forwarder->reaches_world = reply->ok;
        return;
    }
    if (!reply->ok) {
        cairn_service_refuse(forwarder->service, query->request, reply->tick, &reply->refusal);
        return;
    }
    cairn_buffer result = {0};
    if (query->is_status && cairn_value_is(reply->result, MSGPACK_OBJECT_MAP)) {
        write_status(forwarder, &reply->result->via.map, &result);
    } else if (!query->is_focus) {
        cairn_write_value(&result, reply->result);
    }
    if (result.failed) {
        cairn_out_of_memory();
    }
    cairn_service_reply(forwarder->service, query->request, reply->tick,
                        cairn_buffer_bytes(&result), true);
    cairn_buffer_free(&result);
}

bool cairn_forwarder_take_reply(cairn_forwarder *forwarder, const cairn_message *message,
                                cairn_error *error)
{
    cairn_reply reply;
    if (!cairn_reply_read(message, &reply, error)) {
        return false;
    }
    if (forwarder->ended == forwarder->begun || reply.request != forwarder->ended) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "it sent a reply out of turn");
    }
    forwarder->tick = reply.tick;
    relay_reply(forwarder, query_at(forwarder, forwarder->ended++), &reply);
    cairn_request_queue_next_round(forwarder->queue);
    cairn_forwarder_proceed(forwarder);
    return true;
}

void cairn_forwarder_note_loss(cairn_forwarder *forwarder)
{
    forwarder->is_linked = forwarder->is_probing = false;
    forwarder->reaches_world = false;
    cairn_error refusal;
    fail_unlinked(&refusal);
    for (uint64_t number = forwarder->ended; number < forwarder->begun; number++) {
        cairn_pending_query *query = query_at(forwarder, number);
        if (!is_answered(query)) {
            query->refusal = cairn_duplicate(&refusal, sizeof refusal);
        }
    }
    cairn_request_queue_next_round(forwarder->queue);
    cairn_forwarder_proceed(forwarder);
}
