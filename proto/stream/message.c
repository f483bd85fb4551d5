#include "proto/stream/message.h"

#include "common/containers/array.h"
#include "common/text/text.h"
#include "proto/stream/message_fields.h"
#include "proto/stream/moved.h"

#include <inttypes.h>
#include <string.h>

enum {
    LONGEST_QUOTE = 64 /* bytes of a peer's text in an error message */
};

static const char *const type_names[] = {
    [CAIRN_MESSAGE_UNKNOWN] = "unknown", [CAIRN_MESSAGE_HELLO] = "hello",
    [CAIRN_MESSAGE_WELCOME] = "welcome", [CAIRN_MESSAGE_STATE] = "state",
    [CAIRN_MESSAGE_ACK] = "ack",         [CAIRN_MESSAGE_COMMAND] = "command",
    [CAIRN_MESSAGE_REPLY] = "reply",     [CAIRN_MESSAGE_EVENTS] = "events",
    [CAIRN_MESSAGE_PING] = "ping",       [CAIRN_MESSAGE_PONG] = "pong",
    [CAIRN_MESSAGE_ERROR] = "error",     [CAIRN_MESSAGE_INPUT] = "input",
    [CAIRN_MESSAGE_OWN] = "own",
};

static const char *const encoding_names[CAIRN_ENCODING_COUNT] = {"plain", "packed"};

const char *const CAIRN_ROLE_NAMES[] = {"view", "play", "control", NULL};

/* In the order of their bits. */
static const char *const feature_names[] = {
    "packed",          "hash",          "ping",
    "commands",        "events",        "relay",
    "nil_keys",        "whole_floats",  "any_case",
    "epoch",           "signed_tokens", "players",
    "input",           "messages",      "rewind",
    "set_joint",       "joint_drives",  "six_axis_joints",
    "mass_properties", "force_point",   "move_to",
    "contacts",        "diverged",      "contact_properties",
    "characters",      "worlds",        "focus",
    "budget",          "format_2",      "layers",
    "lockstep",        "journal",       "heightfield",
    "scale",           "cluster"};

/* `count` if the value is none of the names. */
static uint32_t index_of_name(const msgpack_object *value, const char *const *names, uint32_t count)
{
    uint32_t index = 0;
    while (index < count && !cairn_value_is_word(value, names[index])) {
        index++;
    }
    return index;
}

const char *cairn_message_type_name(cairn_message_type type)
{
    return type_names[type];
}

const char *cairn_encoding_name(cairn_encoding encoding)
{
    return encoding_names[encoding];
}

bool cairn_message_parse(cairn_bytes payload, cairn_document_limits limits, cairn_message *message,
                         cairn_error *error)
{
    return cairn_message_parse_in(NULL, payload, limits, message, error);
}

bool cairn_message_parse_in(cairn_document_arena *arena, cairn_bytes payload,
                            cairn_document_limits limits, cairn_message *message,
                            cairn_error *error)
{
    message->type = CAIRN_MESSAGE_UNKNOWN;
    if (!cairn_document_parse_in(arena, payload, limits, &message->document, error)) {
        return false;
    }
    const msgpack_object *type = cairn_message_field(message, "type");
    if (!cairn_value_is(type, MSGPACK_OBJECT_STR)) {
        cairn_message_free(message);
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "a message must be a map with a string under \"type\"");
    }
    const uint32_t index = index_of_name(type, type_names, CAIRN_COUNT_OF(type_names));
    message->type = index < CAIRN_COUNT_OF(type_names) ? index : CAIRN_MESSAGE_UNKNOWN;
    return true;
}

void cairn_message_free(cairn_message *message)
{
    cairn_document_free(&message->document);
}

static bool read_rate(const cairn_message *message, const char *key, double *rate,
                      cairn_error *error)
{
    return (cairn_value_to_real(cairn_message_field(message, key), rate) && *rate > 0) ||
           cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "%s: \"%s\" must be a number of Hz above 0",
                      type_names[message->type], key);
}

/* A whole rate is sent as an integer. */
static void write_rate(cairn_buffer *out, double rate)
{
    if (rate >= 0 && rate <= UINT32_MAX && rate == floor(rate)) {
        cairn_write_uint(out, (uint64_t)rate);
    } else {
        cairn_write_real(out, rate);
    }
}

void cairn_hello_write(cairn_buffer *out, const cairn_hello *hello)
{
    const bool has_rate = hello->rate > 0;
    const bool has_token = hello->token.size > 0;
    const bool has_player = hello->player.size > 0;
    const bool has_world = hello->world.size > 0;
    const bool has_format = hello->format > 1;
    const bool has_focus = hello->focus.radius > 0;
    const bool has_budget = hello->budget > 0;
    const size_t start = cairn_message_begin(out, CAIRN_MESSAGE_HELLO,
                                             2U + has_format + has_focus + has_budget + has_rate +
                                                 has_token + has_player + has_world);
    cairn_write_uint(cairn_message_key(out, "version"), hello->version);
    cairn_write_string(cairn_message_key(out, "encoding"), encoding_names[hello->encoding]);
    if (has_rate) {
        write_rate(cairn_message_key(out, "rate"), hello->rate);
    }
    if (has_token) {
        cairn_write_text(cairn_message_key(out, "token"), hello->token);
    }
    if (has_player) {
        cairn_write_text(cairn_message_key(out, "player"), hello->player);
    }
    if (has_world) {
        cairn_write_text(cairn_message_key(out, "world"), hello->world);
    }
    if (has_format) {
        cairn_write_uint(cairn_message_key(out, "format"), hello->format);
    }
    if (has_focus) {
        cairn_focus_write(cairn_message_key(out, "focus"), &hello->focus, NULL);
    }
    if (has_budget) {
        write_rate(cairn_message_key(out, "budget"), hello->budget);
    }
    cairn_frame_end(out, start);
}

static bool read_encoding(const cairn_message *message, cairn_encoding *encoding,
                          cairn_error *error)
{
    *encoding = CAIRN_ENCODING_PLAIN;
    if (!cairn_message_field(message, "encoding")) {
        return true;
    }
    const msgpack_object *value = cairn_message_field(message, "encoding");
    cairn_text name;
    if (!cairn_value_to_text(value, &name)) {
        return cairn_message_refuse(message, "encoding", "a string", error);
    }
    *encoding = index_of_name(value, encoding_names, CAIRN_ENCODING_COUNT);
    name = cairn_text_truncate(name, LONGEST_QUOTE);
    return *encoding < CAIRN_ENCODING_COUNT ||
           cairn_fail(error, CAIRN_ERROR_UNSUPPORTED,
                      "%s: the encoding \"%.*s\" is neither \"plain\" nor \"packed\"",
                      type_names[message->type], (int)name.size, name.data);
}

static bool refuse_version(const cairn_message *message, uint64_t version, cairn_error *error)
{
    return cairn_fail(error, CAIRN_ERROR_UNSUPPORTED,
                      "%s: protocol version %" PRIu64 " is not spoken here; the newest is %d",
                      type_names[message->type], version, CAIRN_PROTOCOL_VERSION);
}

static bool check_name(cairn_text name, const char *owner, size_t max_size, cairn_error *error)
{
    if (name.size == 0 || name.size > max_size) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "a %s's name must have from 1 to %zu bytes, not %zu", owner, max_size,
                          name.size);
    }
    for (size_t i = 0; i < name.size; i++) {
        if ((unsigned char)name.data[i] < 0x20 || name.data[i] == 0x7f) {
            return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                              "a %s's name may hold no control character", owner);
        }
    }
    return true;
}

bool cairn_player_name_check(cairn_text name, cairn_error *error)
{
    return check_name(name, "player", CAIRN_MAX_PLAYER_SIZE, error);
}

bool cairn_world_name_check(cairn_text name, cairn_error *error)
{
    if (!check_name(name, "world", CAIRN_MAX_WORLD_NAME_SIZE, error)) {
        return false;
    }
    if (memchr(name.data, '/', name.size) || memchr(name.data, '\\', name.size)) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "a world's name may hold no slash or backslash");
    }
    return (name.data[0] != '.' && name.data[0] != ' ' && name.data[name.size - 1] != ' ') ||
           cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                      "a world's name may not begin with a dot, or begin or end with a space");
}

/* Leaves `name` alone if there is none. */
static bool read_name(const cairn_message *message, const char *key,
                      bool (*check)(cairn_text, cairn_error *), cairn_text *name,
                      cairn_error *error)
{
    const msgpack_object *value = cairn_message_field(message, key);
    return !value || (cairn_value_to_text(value, name)
                          ? check(*name, error)
                          : cairn_message_refuse(message, key, "a string", error));
}

/* Only its token may show that a client is no player, so that is left to the caller. */
static bool read_view(const cairn_message *message, cairn_hello *hello, cairn_error *error)
{
    const msgpack_object *focus = cairn_message_field(message, "focus");
    const msgpack_object *budget = cairn_message_field(message, "budget");
    uint64_t format = 1;
    if (cairn_message_field(message, "format") &&
        !cairn_message_read_uint(message, "format", &format, error)) {
        return false;
    }
    hello->format =
        format < CAIRN_NEWEST_PACKED_FORMAT ? (uint32_t)format : CAIRN_NEWEST_PACKED_FORMAT;
    if (budget && !(cairn_value_to_real(budget, &hello->budget) && hello->budget > 0)) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "hello: \"budget\" must be a number of bytes a second above 0");
    }
    if (focus && !cairn_value_is(focus, MSGPACK_OBJECT_MAP)) {
        return cairn_message_refuse(message, "focus", "a map", error);
    }
    if (!cairn_focus_read(focus, true, &hello->focus, error)) {
        cairn_error_prefix(error, "hello: focus.");
        return false;
    }
    return true;
}

bool cairn_hello_read(const cairn_message *message, cairn_hello *hello, cairn_error *error)
{
    *hello = (cairn_hello){
        .token = cairn_text_of(NULL), .player = cairn_text_of(NULL), .world = cairn_text_of(NULL)};
    uint64_t version = 0;
    if (!cairn_message_read_uint(message, "version", &version, error)) {
        return false;
    }
    if (version == 0) {
        return refuse_version(message, version, error);
    }
    hello->version = version < CAIRN_PROTOCOL_VERSION ? (uint32_t)version : CAIRN_PROTOCOL_VERSION;
    if (cairn_message_field(message, "token") &&
        !cairn_value_to_text(cairn_message_field(message, "token"), &hello->token)) {
        return cairn_message_refuse(message, "token", "a string", error);
    }
    return read_encoding(message, &hello->encoding, error) &&
           read_name(message, "player", cairn_player_name_check, &hello->player, error) &&
           read_name(message, "world", cairn_world_name_check, &hello->world, error) &&
           read_view(message, hello, error) &&
           (!cairn_message_field(message, "rate") ||
            read_rate(message, "rate", &hello->rate, error));
}

bool cairn_welcome_check_world(const cairn_welcome *welcome, cairn_text world, cairn_error *error)
{
    return world.size == 0 || welcome->features & CAIRN_FEATURE_WORLDS ||
           cairn_text_equals(world, CAIRN_DEFAULT_WORLD) ||
           cairn_fail(error, CAIRN_ERROR_UNSUPPORTED,
                      "the server lacks the feature \"worlds\", so it has no world \"%.*s\": it "
                      "needs a newer release",
                      (int)world.size, world.data);
}

static void write_features(cairn_buffer *out, uint64_t features)
{
    features &= (UINT64_C(1) << CAIRN_COUNT_OF(feature_names)) - 1;
    cairn_write_array(out, (uint32_t)__builtin_popcountll(features));
    for (uint32_t bit = 0; bit < CAIRN_COUNT_OF(feature_names); bit++) {
        if (features >> bit & 1) {
            cairn_write_string(out, feature_names[bit]);
        }
    }
}

static uint64_t read_features(const msgpack_object *names)
{
    uint64_t features = 0;
    for (uint32_t i = 0; i < cairn_value_length(names); i++) {
        const uint32_t bit =
            index_of_name(cairn_value_at(names, i), feature_names, CAIRN_COUNT_OF(feature_names));
        features |= bit < CAIRN_COUNT_OF(feature_names) ? UINT64_C(1) << bit : 0;
    }
    return features;
}

void cairn_welcome_write(cairn_buffer *out, const cairn_welcome *welcome,
                         const cairn_named_limit *limits, uint32_t limit_count)
{
    const bool has_player = welcome->player[0] != '\0';
    const bool has_avatar = welcome->avatar != CAIRN_NO_ID;
    const bool has_servers = (welcome->features & CAIRN_FEATURE_CLUSTER) != 0;
    const size_t start = cairn_message_begin(out, CAIRN_MESSAGE_WELCOME,
                                             10U + has_player + has_avatar + has_servers);
    cairn_write_uint(cairn_message_key(out, "version"), welcome->version);
    cairn_write_string(cairn_message_key(out, "encoding"), encoding_names[welcome->encoding]);
    write_rate(cairn_message_key(out, "tick_rate"), welcome->tick_rate);
    write_rate(cairn_message_key(out, "rate"), welcome->rate);
    cairn_write_bool(cairn_message_key(out, "can_command"), welcome->can_command);
    cairn_write_string(cairn_message_key(out, "role"), CAIRN_ROLE_NAMES[welcome->role]);
    if (has_player) {
        cairn_write_string(cairn_message_key(out, "player"), welcome->player);
    }
    if (has_avatar) {
        cairn_write_uint(cairn_message_key(out, "avatar"), welcome->avatar);
    }
    cairn_write_uint(cairn_message_key(out, "client"), welcome->client);
    cairn_write_uint(cairn_message_key(out, "epoch"), welcome->epoch);
    write_features(cairn_message_key(out, "features"), welcome->features);
    if (has_servers) {
        cairn_write_array(cairn_message_key(out, "servers"), welcome->server_count);
        for (uint32_t i = 0; i < welcome->server_count; i++) {
            cairn_write_string(out, welcome->servers[i]);
        }
    }
    cairn_write_map(cairn_message_key(out, "limits"), limit_count);
    for (uint32_t i = 0; i < limit_count; i++) {
        cairn_write_uint(cairn_message_key(out, limits[i].name), limits[i].value);
    }
    cairn_frame_end(out, start);
}

/* Release 0.1.0 sends no role. */
static bool read_identity(const cairn_message *message, cairn_welcome *welcome, cairn_error *error)
{
    const uint32_t role =
        index_of_name(cairn_message_field(message, "role"), CAIRN_ROLE_NAMES, CAIRN_ROLE_COUNT);
    const cairn_role implied = welcome->can_command ? CAIRN_ROLE_CONTROL : CAIRN_ROLE_VIEW;
    cairn_text player = cairn_text_of(NULL);
    welcome->role = role < CAIRN_ROLE_COUNT ? role : implied;
    cairn_value_to_uint(cairn_message_field(message, "avatar"), &welcome->avatar);
    if (!read_name(message, "player", cairn_player_name_check, &player, error)) {
        return false;
    }
    memcpy(welcome->player, player.data, player.size);
    return true;
}

bool cairn_welcome_read(const cairn_message *message, cairn_welcome *welcome, cairn_error *error)
{
    *welcome = (cairn_welcome){.features = read_features(cairn_message_field(message, "features"))};
    uint64_t version = 0;
    if (!cairn_message_read_uint(message, "version", &version, error)) {
        return false;
    }
    if (version == 0 || version > CAIRN_PROTOCOL_VERSION) {
        return refuse_version(message, version, error);
    }
    welcome->version = (uint32_t)version;
    cairn_value_to_bool(cairn_message_field(message, "can_command"), &welcome->can_command);
    cairn_value_to_uint(cairn_message_field(message, "client"), &welcome->client);
    cairn_value_to_uint(cairn_message_field(message, "epoch"), &welcome->epoch);
    return read_encoding(message, &welcome->encoding, error) &&
           read_identity(message, welcome, error) &&
           read_rate(message, "tick_rate", &welcome->tick_rate, error) &&
           read_rate(message, "rate", &welcome->rate, error);
}

static void write_number_message(cairn_buffer *out, cairn_message_type type, const char *name,
                                 uint64_t number)
{
    const size_t start = cairn_message_begin(out, type, 1);
    cairn_write_uint(cairn_message_key(out, name), number);
    cairn_frame_end(out, start);
}

void cairn_ack_write(cairn_buffer *out, uint64_t seq)
{
    write_number_message(out, CAIRN_MESSAGE_ACK, "seq", seq);
}

bool cairn_ack_read(const cairn_message *message, uint64_t *seq, cairn_error *error)
{
    return cairn_message_read_uint(message, "seq", seq, error);
}

void cairn_ping_write(cairn_buffer *out, uint64_t stamp)
{
    write_number_message(out, CAIRN_MESSAGE_PING, "stamp", stamp);
}

void cairn_pong_write(cairn_buffer *out, uint64_t stamp)
{
    write_number_message(out, CAIRN_MESSAGE_PONG, "stamp", stamp);
}

bool cairn_stamp_read(const cairn_message *ping_or_pong, uint64_t *stamp, cairn_error *error)
{
    return cairn_message_read_uint(ping_or_pong, "stamp", stamp, error);
}

void cairn_command_message_write(cairn_buffer *out, uint64_t request, cairn_bytes command)
{
    uint32_t pair_count = 0;
    if (!cairn_bytes_take_map(&command, &pair_count)) {
        out->failed = true;
        return;
    }
    const size_t start = cairn_message_begin(out, CAIRN_MESSAGE_COMMAND, 1 + pair_count);
    cairn_write_uint(cairn_message_key(out, "request"), request);
    cairn_buffer_append(out, command.data, command.size);
    cairn_frame_end(out, start);
}

/* Moves the first pair with that key in front of the rest, which keep their order, and leaves it
 * out of `map`. */
static void set_aside(msgpack_object_map *map, const char *name)
{
    for (uint32_t i = 0; i < map->size; i++) {
        const msgpack_object_kv pair = map->ptr[i];
        if (cairn_value_is_string(&pair.key, name)) {
            memmove(map->ptr + 1, map->ptr, i * sizeof pair);
            map->ptr[0] = pair;
            *map = (msgpack_object_map){map->size - 1, map->ptr + 1};
            return;
        }
    }
}

bool cairn_command_message_read(cairn_message *message, uint64_t *request, msgpack_object *command,
                                cairn_error *error)
{
    if (!cairn_message_read_uint(message, "request", request, error)) {
        return false;
    }
    *command = message->document.root;
    set_aside(&command->via.map, "type");
    set_aside(&command->via.map, "request");
    return true;
}

static size_t begin_reply(cairn_buffer *out, uint64_t request, uint64_t tick, bool ok)
{
    const size_t start = cairn_message_begin(out, CAIRN_MESSAGE_REPLY, 4);
    cairn_write_uint(cairn_message_key(out, "request"), request);
    cairn_write_bool(cairn_message_key(out, "ok"), ok);
    cairn_write_uint(cairn_message_key(out, "tick"), tick);
    return start;
}

void cairn_reply_write(cairn_buffer *out, uint64_t request, uint64_t tick, cairn_bytes result)
{
    const size_t start = begin_reply(out, request, tick, true);
    if (result.size > 0) {
        cairn_buffer_append(cairn_message_key(out, "result"), result.data, result.size);
    } else {
        cairn_write_map(cairn_message_key(out, "result"), 0);
    }
    cairn_frame_end(out, start);
}

/* Two pairs. A message that quotes broken text must not make the whole frame unreadable. */
static void write_cause(cairn_buffer *out, const cairn_error *cause)
{
    cairn_error sent = *cause;
    const size_t size = strlen(sent.message);
    if (!cairn_utf8_is_valid(sent.message, size)) {
        for (size_t i = 0; i < size; i++) {
            if ((unsigned char)sent.message[i] >= 0x80) {
                sent.message[i] = '?';
            }
        }
    }
    cairn_write_string(cairn_message_key(out, "code"),
                       cairn_moved_server(cause) ? "moved" : cairn_error_code_name(sent.code));
    cairn_write_string(cairn_message_key(out, "message"), sent.message);
}

static void read_cause(const msgpack_object *map, cairn_error *cause)
{
    cause->code = CAIRN_ERROR_UNSUPPORTED;
    for (cairn_error_code code = CAIRN_ERROR_BAD_REQUEST; code < CAIRN_ERROR_CODE_COUNT; code++) {
        if (cairn_value_is_string(cairn_value_find(map, "code"), cairn_error_code_name(code))) {
            cause->code = code;
        }
    }
    cairn_text text = cairn_text_of("the server gave no reason");
    cairn_value_to_text(cairn_value_find(map, "message"), &text);
    text = cairn_text_truncate(text, sizeof cause->message - 1);
    for (size_t i = 0; i < text.size; i++) {
        const unsigned char byte = (unsigned char)text.data[i];
        cause->message[i] = (char)(byte < 0x20 || byte == 0x7f ? ' ' : byte);
    }
    cause->message[text.size] = '\0';
}

void cairn_refusal_write(cairn_buffer *out, uint64_t request, uint64_t tick,
                         const cairn_error *refusal)
{
    const size_t start = begin_reply(out, request, tick, false);
    cairn_write_map(cairn_message_key(out, "error"), 2);
    write_cause(out, refusal);
    cairn_frame_end(out, start);
}

bool cairn_reply_read(const cairn_message *message, cairn_reply *reply, cairn_error *error)
{
    static const msgpack_object empty_map = {.type = MSGPACK_OBJECT_MAP};
    *reply = (cairn_reply){0};
    if (!cairn_value_to_bool(cairn_message_field(message, "ok"), &reply->ok)) {
        return cairn_message_refuse(message, "ok", "a boolean", error);
    }
    cairn_value_to_uint(cairn_message_field(message, "tick"), &reply->tick);
    if (reply->ok) {
        const msgpack_object *result = cairn_message_field(message, "result");
        reply->result = result ? result : &empty_map;
    } else {
        read_cause(cairn_message_field(message, "error"), &reply->refusal);
    }
    return cairn_message_read_uint(message, "request", &reply->request, error);
}

void cairn_events_message_write(cairn_buffer *out, uint64_t tick, uint64_t lost, cairn_bytes items,
                                uint32_t count)
{
    const size_t start = cairn_message_begin(out, CAIRN_MESSAGE_EVENTS, lost > 0 ? 3 : 2);
    cairn_write_uint(cairn_message_key(out, "tick"), tick);
    if (lost > 0) {
        cairn_write_uint(cairn_message_key(out, "lost"), lost);
    }
    cairn_write_array(cairn_message_key(out, "events"), count);
    cairn_buffer_append(out, items.data, items.size);
    cairn_frame_end(out, start);
}

bool cairn_events_message_read(const cairn_message *message, cairn_events_message *events,
                               cairn_error *error)
{
    *events = (cairn_events_message){.items = cairn_message_field(message, "events")};
    if (!cairn_value_is(events->items, MSGPACK_OBJECT_ARRAY)) {
        return cairn_message_refuse(message, "events", "an array", error);
    }
    cairn_value_to_uint(cairn_message_field(message, "lost"), &events->lost);
    return cairn_message_read_uint(message, "tick", &events->tick, error);
}

void cairn_error_message_write(cairn_buffer *out, const cairn_error *cause)
{
    const char *server = cairn_moved_server(cause);
    const size_t start = cairn_message_begin(out, CAIRN_MESSAGE_ERROR, server ? 3 : 2);
    write_cause(out, cause);
    if (server) {
        cairn_write_string(cairn_message_key(out, "server"), server);
    }
    cairn_frame_end(out, start);
}

void cairn_error_message_read(const cairn_message *message, cairn_error *cause)
{
    read_cause(&message->document.root, cause);
}
