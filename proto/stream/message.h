/* The protocol's messages (docs/protocol.md). States have encoder.h and decoder.h, and play has
 * play.h. A `write` appends one whole frame: check the buffer's `failed`. A `read` takes a message
 * of its type and ignores unknown keys. What it gives points into the message. */
#pragma once

#include "common/id.h"
#include "proto/stream/focus.h"
#include "proto/value/document.h"
#include "proto/value/value.h"

enum {
    CAIRN_PROTOCOL_VERSION = 1, /* the highest that this build speaks */
    CAIRN_NEWEST_PACKED_FORMAT = 2,
    CAIRN_MAX_SERVER_MESSAGE = 64 * 1024 * 1024, /* bytes; room for a large mesh or export */
};

/* What a client accepts from a server. The count of values bounds the tree to 384 MiB. */
#define CAIRN_SERVER_MESSAGE_LIMITS                                                                \
    ((cairn_document_limits){CAIRN_MAX_SERVER_MESSAGE, CAIRN_DOCUMENT_MAX_DEPTH, 1U << 24})

typedef enum cairn_message_type {
    CAIRN_MESSAGE_UNKNOWN, /* a type of some later version */
    CAIRN_MESSAGE_HELLO,
    CAIRN_MESSAGE_WELCOME,
    CAIRN_MESSAGE_STATE,
    CAIRN_MESSAGE_ACK,
    CAIRN_MESSAGE_COMMAND,
    CAIRN_MESSAGE_REPLY,
    CAIRN_MESSAGE_EVENTS,
    CAIRN_MESSAGE_PING,
    CAIRN_MESSAGE_PONG,
    CAIRN_MESSAGE_ERROR,
    CAIRN_MESSAGE_INPUT,
    CAIRN_MESSAGE_OWN,
} cairn_message_type;

typedef struct cairn_message {
    cairn_message_type type;
    cairn_document document; /* a map, whose strings point into the payload */
} cairn_message;

/* Parses a frame's payload, which must outlive the message. A failure leaves nothing to free. */
bool cairn_message_parse(cairn_bytes payload, cairn_document_limits limits, cairn_message *message,
                         cairn_error *error);

/* The same, with the tree in `arena`: see cairn_document_parse_in. */
bool cairn_message_parse_in(cairn_document_arena *arena, cairn_bytes payload,
                            cairn_document_limits limits, cairn_message *message,
                            cairn_error *error);

void cairn_message_free(cairn_message *message);

/* The type's name on the wire, or "unknown". */
const char *cairn_message_type_name(cairn_message_type type);

typedef enum cairn_encoding {
    CAIRN_ENCODING_PLAIN,
    CAIRN_ENCODING_PACKED,
    CAIRN_ENCODING_COUNT,
} cairn_encoding;

const char *cairn_encoding_name(cairn_encoding encoding);

/* What a server offers beyond plain states. On the wire, a list of names. */
enum {
    CAIRN_FEATURE_PACKED = 1 << 0,
    CAIRN_FEATURE_HASH = 1 << 1,
    CAIRN_FEATURE_PING = 1 << 2,
    CAIRN_FEATURE_COMMANDS = 1 << 3, /* it answers commands, within the client's rights */
    CAIRN_FEATURE_EVENTS = 1 << 4,
    CAIRN_FEATURE_RELAY = 1 << 5,        /* it serves another server's world */
    CAIRN_FEATURE_NIL_KEYS = 1 << 6,     /* a key that is nil or undefined counts as absent */
    CAIRN_FEATURE_WHOLE_FLOATS = 1 << 7, /* a float with a whole value serves as an integer */
    CAIRN_FEATURE_ANY_CASE = 1 << 8, /* a word from a fixed list may have any case and padding */
    CAIRN_FEATURE_EPOCH = 1 << 9,    /* a command may carry `epoch` */
    CAIRN_FEATURE_SIGNED_TOKENS = 1 << 10,   /* it has a key, and takes JSON Web Tokens */
    CAIRN_FEATURE_PLAYERS = 1 << 11,         /* `hello.player`, owners, avatars and `kick` */
    CAIRN_FEATURE_INPUT = 1 << 12,           /* `input` and `own` */
    CAIRN_FEATURE_MESSAGES = 1 << 13,        /* `message`, and the events about clients */
    CAIRN_FEATURE_REWIND = 1 << 14,          /* a query may carry `time` */
    CAIRN_FEATURE_SET_JOINT = 1 << 15,       /* and `speed` in `get_joint` */
    CAIRN_FEATURE_JOINT_DRIVES = 1 << 16,    /* servos, friction, stiffness and the like */
    CAIRN_FEATURE_SIX_AXIS_JOINTS = 1 << 17, /* `generic` and `wheel` */
    CAIRN_FEATURE_MASS_PROPERTIES = 1 << 18, /* `center_of_mass`, `inertia`, `gravity_scale` */
    CAIRN_FEATURE_FORCE_POINT = 1 << 19,
    CAIRN_FEATURE_MOVE_TO = 1 << 20,
    CAIRN_FEATURE_CONTACTS = 1 << 21,
    CAIRN_FEATURE_DIVERGED = 1 << 22,           /* `subscribe` may name that event */
    CAIRN_FEATURE_CONTACT_PROPERTIES = 1 << 23, /* `surface_velocity`, `bounce_threshold` */
    CAIRN_FEATURE_CHARACTERS = 1 << 24,         /* a body's `character`, and `move` */
    CAIRN_FEATURE_WORLDS = 1 << 25,             /* it heeds `hello.world` */
    CAIRN_FEATURE_FOCUS = 1 << 26,              /* `hello.focus`, the op `focus`, and `left` */
    CAIRN_FEATURE_BUDGET = 1 << 27,             /* `hello.budget` */
    CAIRN_FEATURE_FORMAT_2 = 1 << 28,           /* `hello.format` */
    CAIRN_FEATURE_LAYERS = 1 << 29,             /* a body's `layers`, and `sight` on a command */
    CAIRN_FEATURE_LOCKSTEP = 1 << 30, /* `commands` and `observe` in `step`, and the slots */
    CAIRN_FEATURES_OF_STREAM = CAIRN_FEATURE_FOCUS | CAIRN_FEATURE_BUDGET | CAIRN_FEATURE_FORMAT_2 |
                               CAIRN_FEATURE_PACKED | CAIRN_FEATURE_HASH | CAIRN_FEATURE_PING,
};

/* The later bits are beyond an enum's range. */
#define CAIRN_FEATURE_JOURNAL (UINT64_C(1) << 31) /* it has --state or --state-dir */
#define CAIRN_FEATURE_HEIGHTFIELD (UINT64_C(1) << 32)
#define CAIRN_FEATURE_SCALE (UINT64_C(1) << 33)   /* of a hull or a mesh */
#define CAIRN_FEATURE_CLUSTER (UINT64_C(1) << 34) /* it may answer `moved`, and names `servers` */

/* How a server reads commands. A relay has these only if the server behind it does. */
#define CAIRN_FEATURES_OF_COMMANDS                                                                 \
    (CAIRN_FEATURE_NIL_KEYS | CAIRN_FEATURE_WHOLE_FLOATS | CAIRN_FEATURE_ANY_CASE |                \
     CAIRN_FEATURE_EPOCH | CAIRN_FEATURE_REWIND | CAIRN_FEATURE_SET_JOINT |                        \
     CAIRN_FEATURE_JOINT_DRIVES | CAIRN_FEATURE_SIX_AXIS_JOINTS | CAIRN_FEATURE_MASS_PROPERTIES |  \
     CAIRN_FEATURE_FORCE_POINT | CAIRN_FEATURE_MOVE_TO | CAIRN_FEATURE_CONTACTS |                  \
     CAIRN_FEATURE_CONTACT_PROPERTIES | CAIRN_FEATURE_CHARACTERS | CAIRN_FEATURE_LAYERS |          \
     CAIRN_FEATURE_LOCKSTEP | CAIRN_FEATURE_HEIGHTFIELD | CAIRN_FEATURE_SCALE)

typedef enum cairn_role {
    CAIRN_ROLE_VIEW,
    CAIRN_ROLE_PLAY,
    CAIRN_ROLE_CONTROL,
    CAIRN_ROLE_COUNT,
} cairn_role;

/* By cairn_role, then NULL. */
extern const char *const CAIRN_ROLE_NAMES[];

/* `name` is UTF-8. */
bool cairn_player_name_check(cairn_text name, cairn_error *error);

#define CAIRN_DEFAULT_WORLD "default"

enum {
    CAIRN_MAX_WORLD_NAME_SIZE = 80 /* bytes: escaped, it still fits a folder's name */
};

/* `name` is UTF-8. */
bool cairn_world_name_check(cairn_text name, cairn_error *error);

typedef struct cairn_hello {
    uint32_t version; /* written: the highest spoken. Read: the one to speak, for the welcome. */
    cairn_encoding encoding;
    double rate;       /* Hz; 0 for the server's send rate */
    cairn_text token;  /* empty for none */
    cairn_text player; /* the name to play under; empty for none */
    cairn_text world;  /* empty for the default one */
    uint32_t format;   /* the highest packed format that it reads; 0 counts as 1 */
    cairn_focus focus;
    double budget; /* bytes a second; 0 for none */
} cairn_hello;

void cairn_hello_write(cairn_buffer *out, const cairn_hello *hello);

/* Fails with `unsupported` if there is no version or encoding in common. */
bool cairn_hello_read(const cairn_message *message, cairn_hello *hello, cairn_error *error);

enum {
    CAIRN_MAX_WELCOME_SERVERS = 3
};

typedef struct cairn_welcome {
    uint32_t version;
    cairn_encoding encoding;
    double tick_rate; /* Hz */
    double rate;      /* states a second that this client gets */
    bool can_command;
    cairn_id client;
    uint64_t epoch;
    uint64_t features;
    cairn_role role;
    char player[CAIRN_MAX_PLAYER_SIZE + 1]; /* empty unless it plays */
    cairn_id avatar;                        /* CAIRN_NO_ID if it has none */
    /* Others of its cluster, as HOST:PORT. A reader finds them in the message's document. */
    const char *servers[CAIRN_MAX_WELCOME_SERVERS];
    uint32_t server_count;
} cairn_welcome;

/* Fails if the hello named a `world` that the server cannot have heeded. */
bool cairn_welcome_check_world(const cairn_welcome *welcome, cairn_text world, cairn_error *error);

/* One entry of a welcome's `limits`. A reader finds them in the message's document. */
typedef struct cairn_named_limit {
    const char *name;
    uint64_t value;
} cairn_named_limit;

void cairn_welcome_write(cairn_buffer *out, const cairn_welcome *welcome,
                         const cairn_named_limit *limits, uint32_t limit_count);
bool cairn_welcome_read(const cairn_message *message, cairn_welcome *welcome, cairn_error *error);

void cairn_ack_write(cairn_buffer *out, uint64_t seq);
bool cairn_ack_read(const cairn_message *message, uint64_t *seq, cairn_error *error);

/* A server answers a ping at once, with a pong of the same stamp, such as the client's clock. */
void cairn_ping_write(cairn_buffer *out, uint64_t stamp);
void cairn_pong_write(cairn_buffer *out, uint64_t stamp);
bool cairn_stamp_read(const cairn_message *ping_or_pong, uint64_t *stamp, cairn_error *error);

/* `command` is one msgpack map with `op` and its keys. Anything else sets the buffer's `failed`. */
void cairn_command_message_write(cairn_buffer *out, uint64_t request, cairn_bytes command);

/* `command` gets the map without `type` and `request`, just as a script would hold it. Nothing
 * else in it is judged. Reorders the message's keys. */
bool cairn_command_message_read(cairn_message *message, uint64_t *request, msgpack_object *command,
                                cairn_error *error);

typedef struct cairn_reply {
    uint64_t request;
    uint64_t tick;
    bool ok;
    const msgpack_object *result; /* never NULL if `ok` */
    cairn_error refusal;          /* if not `ok` */
} cairn_reply;

/* `result` is one msgpack value, or empty, which is sent as an empty map. */
void cairn_reply_write(cairn_buffer *out, uint64_t request, uint64_t tick, cairn_bytes result);
void cairn_refusal_write(cairn_buffer *out, uint64_t request, uint64_t tick,
                         const cairn_error *refusal);
bool cairn_reply_read(const cairn_message *message, cairn_reply *reply, cairn_error *error);

typedef struct cairn_events_message {
    uint64_t tick;               /* the steps done when the last of them happened */
    uint64_t lost;               /* events left out just before these */
    const msgpack_object *items; /* an array of maps: see docs/commands.md */
} cairn_events_message;

/* `items` is `count` msgpack values, end to end. */
void cairn_events_message_write(cairn_buffer *out, uint64_t tick, uint64_t lost, cairn_bytes items,
                                uint32_t count);
bool cairn_events_message_read(const cairn_message *message, cairn_events_message *events,
                               cairn_error *error);

/* The last message of a connection. */
void cairn_error_message_write(cairn_buffer *out, const cairn_error *cause);

/* Gives the server's words, with control characters blanked. An unknown code reads as
 * CAIRN_ERROR_UNSUPPORTED. Both hold for a reply's refusal too. */
void cairn_error_message_read(const cairn_message *message, cairn_error *cause);
