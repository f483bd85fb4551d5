/* libcairn-client: follows a Cairn world, live or recorded, and gives its bodies at any moment.
 *
 *     cairn_client_options options = CAIRN_CLIENT_OPTIONS_INIT;
 *     options.server = "127.0.0.1:7447";
 *     cairn_client *client = cairn_client_connect(&options);
 *     while (running) {
 *         cairn_client_poll(client);
 *         const cairn_client_frame *frame = cairn_client_sample(client);
 *         draw(frame->bodies, frame->body_count);
 *     }
 *     cairn_client_destroy(client);
 *
 * Units are metres, kilograms, seconds and radians, and y is up. Text is UTF-8 and ends in a NUL.
 *
 * A client belongs to one thread at a time, and clients share nothing. The library prints nothing,
 * raises no signal and never ends the process. Only the calls named `wait` block on the network.
 *
 * The library copies what it is given, and owns what it returns. Later releases may add values to
 * any enum, and fields to the end of any struct that is not marked "frozen". So start from the
 * _INIT macro for the structs that you fill, and keep only pointers to those that you are given. */
#ifndef CAIRN_CLIENT_H
#define CAIRN_CLIENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef _WIN32
#pragma GCC visibility push(default)
#endif

/* ---- Basics ---------------------------------------------------------------------------------- */

typedef struct cairn_client cairn_client;

typedef enum cairn_client_code {
    CAIRN_CLIENT_OK,
    /* The server's refusals. The library also gives the first for a bad argument, and `LIMIT` for
     * a full queue. */
    CAIRN_CLIENT_BAD_REQUEST,
    CAIRN_CLIENT_NOT_FOUND,
    CAIRN_CLIENT_NAME_TAKEN,
    CAIRN_CLIENT_FORBIDDEN,
    CAIRN_CLIENT_LIMIT,
    CAIRN_CLIENT_UNSUPPORTED,
    CAIRN_CLIENT_SERVER_ERROR, /* a refusal with any other code */
    /* The library's own. */
    CAIRN_CLIENT_UNREACHABLE,  /* no connection could be made */
    CAIRN_CLIENT_DISCONNECTED, /* the connection is gone */
    CAIRN_CLIENT_TIMED_OUT,
    CAIRN_CLIENT_BAD_STREAM, /* the server or the recording broke the protocol */
    CAIRN_CLIENT_IO,         /* a file could not be read or written */
    CAIRN_CLIENT_NO_MEMORY,
    CAIRN_CLIENT_STALE, /* the server's refusal of a command whose `epoch` has ended */
    /* The server's reasons for ending a connection for good. */
    CAIRN_CLIENT_KICKED,
    CAIRN_CLIENT_REPLACED, /* by a newer connection of the same player */
    /* The world exists, but cannot be joined just now. The library tries again. */
    CAIRN_CLIENT_UNAVAILABLE,
} cairn_client_code;

/* Such as "not_found". Never NULL. */
const char *cairn_client_code_name(cairn_client_code code);

/* The release, such as "0.1.0". */
const char *cairn_client_version(void);

/* Frozen. */
typedef struct cairn_client_vector {
    double x, y, z;
} cairn_client_vector;

/* A unit quaternion. Frozen. */
typedef struct cairn_client_rotation {
    float x, y, z, w;
} cairn_client_rotation;

/* One encoded msgpack value, or with `size` 0, none. Frozen. */
typedef struct cairn_client_value {
    const uint8_t *data;
    size_t size;
} cairn_client_value;

/* These read a value in place. A missing, damaged or differently typed one gives none, 0, NULL or
 * `fallback`, so calls can be chained. The text has no NUL after it. */
cairn_client_value cairn_client_value_get(cairn_client_value map, const char *key);
cairn_client_value cairn_client_value_at(cairn_client_value array, size_t index);
size_t cairn_client_value_count(cairn_client_value array);
double cairn_client_value_number(cairn_client_value value, double fallback);
uint64_t cairn_client_value_unsigned(cairn_client_value value, uint64_t fallback);
bool cairn_client_value_bool(cairn_client_value value, bool fallback);
const char *cairn_client_value_text(cairn_client_value value, size_t *size);

/* ---- The connection -------------------------------------------------------------------------- */

struct uv_loop_s;

/* The part of a world that a client wants: every body whose shape comes within `radius` of a
 * centre. That is the body with this id or name, or else the avatar, or else the position. */
typedef struct cairn_client_focus {
    size_t struct_size;
    double radius; /* metres */
    cairn_client_vector position;
    uint64_t body;
    const char *body_name;
    bool on_avatar;
} cairn_client_focus;

#define CAIRN_CLIENT_FOCUS_INIT                                                                    \
    {                                                                                              \
        sizeof(cairn_client_focus), 0, {0, 0, 0}, 0, 0, 0                                          \
    }

/* Zero asks for the default, in every field. */
typedef struct cairn_client_options {
    size_t struct_size;
    const char *server; /* "[tls://]HOST:PORT", with IPv6 in brackets; default "127.0.0.1:7447" */
    const char *token;
    double rate;         /* states a second to ask for; by default the server's send rate */
    double timeout;      /* seconds of silence after which the link counts as dead; default 10 */
    size_t memory_limit; /* roughly the most bytes that a server can make it hold; default 1 GiB */

    /* Writes the stream to this file, which is created once the server has let the client in. */
    const char *record_path;

    /* Runs the connection on this libuv loop, so that it needs no polling. `notify` is then called
     * from the loop after something has arrived or the state has changed. It may call anything
     * here, cairn_client_destroy included, except the `wait` calls. */
    struct uv_loop_s *loop;
    void (*notify)(cairn_client *client, void *user);

    /* Seconds on a clock that never runs backwards; by default CLOCK_MONOTONIC. */
    double (*clock)(void *user);
    void *user;

    bool no_reconnect; /* fail at the first lost or failed connection */
    bool plain;        /* ask for the plain encoding, not the packed one */
    bool no_states;    /* only commands and events are wanted, so keep no bodies */

    const char *player; /* the name to play under, where no token gives one */
    double max_delay;   /* seconds by which the display may trail at most; by default, as needed */
    bool predict;       /* show the player's own body at once: see "Playing" */

    const cairn_client_focus *focus; /* by default the whole world */
    double budget;                   /* bytes a second: far bodies come less often, to fit */

    const char *world; /* the one to join; by default the server's "default" */
} cairn_client_options;

#define CAIRN_CLIENT_OPTIONS_INIT                                                                  \
    {                                                                                              \
        sizeof(cairn_client_options), 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0      \
    }

/* Starts to connect, and returns at once. NULL only if memory ran out: every other failure, bad
 * options included, shows in cairn_client_get_info. `options` may be NULL. */
cairn_client *cairn_client_connect(const cairn_client_options *options);

/* For a tls:// server: trusts the certificates in this PEM file, in place of the system's. Call it
 * before the first poll, and again to renew them for later attempts. If the file is bad, or the
 * server is not tls://, the client fails with the code that this gives. */
cairn_client_code cairn_client_set_ca_file(cairn_client *client, const char *path);

/* Replaces the token for later attempts, as before a signed one expires; NULL means none. The
 * present connection goes on. A client whose token was refused tries again. */
cairn_client_code cairn_client_set_token(cairn_client *client, const char *token);

/* Moves the focus, also for later connections; NULL asks for the whole world. Bodies enter and
 * leave the frames as if they were spawned and removed. A reply, as to a command, comes only if
 * `request` is not NULL. CAIRN_CLIENT_UNSUPPORTED if the server has no focus. */
cairn_client_code cairn_client_set_focus(cairn_client *client, const cairn_client_focus *focus,
                                         uint64_t *request);

/* Closes the connection and any recording. Takes NULL. A caller's libuv loop must run once more
 * before it is closed, to release the client's handles. */
void cairn_client_destroy(cairn_client *client);

typedef enum cairn_client_state {
    CAIRN_CLIENT_CONNECTING,   /* the first attempt is under way */
    CAIRN_CLIENT_CONNECTED,    /* the server has let the client in */
    CAIRN_CLIENT_RECONNECTING, /* an attempt failed or the link was lost; the display holds */
    CAIRN_CLIENT_REFUSED, /* final: a wrong token or version, no such world, kicked, replaced */
    CAIRN_CLIENT_FAILED,  /* final: any other failure that is not retried */
    CAIRN_CLIENT_PLAYING, /* a recording is open */
} cairn_client_state;

/* Such as "reconnecting". Never NULL. */
const char *cairn_client_state_name(cairn_client_state state);

/* Sends, receives, acknowledges and reconnects, without blocking. Call it every frame, or at least
 * twice a second. */
cairn_client_state cairn_client_poll(cairn_client *client);

/* Polls, but first blocks until something arrives, the state changes or the time is up. Prefer it
 * to sleeping: it notes when each state arrives, which lets the delay stay short. A signal may end
 * it early. */
cairn_client_state cairn_client_wait(cairn_client *client, double seconds);

/* Waits until the first whole state has come (with `no_states`, the welcome). Gives
 * CAIRN_CLIENT_TIMED_OUT, or the info's `code` if the client was refused or has failed. */
cairn_client_code cairn_client_wait_ready(cairn_client *client, double seconds);

typedef struct cairn_client_info {
    cairn_client_state state;
    cairn_client_code code; /* why it is reconnecting, refused or failed; otherwise OK */
    const char *reason;     /* the same in one printable line; otherwise "" */
    const char *source;     /* the server's address, or the recording's path */
    double retry_in;        /* seconds until the next attempt, while reconnecting */
    uint32_t attempts;      /* that have failed in a row */
    uint32_t reconnects;    /* connections made after the first */
    uint32_t restarts;      /* times the epoch changed: a reset, or a restart that lost the world */

    /* From the last welcome. */
    bool can_command; /* false means view-only */
    uint64_t client_id;
    double tick_rate;
    double send_rate; /* the server lowers it for a client that falls behind */
    cairn_client_value welcome;

    /* The newest state received, which is ahead of what is shown. */
    uint64_t epoch;
    uint64_t tick;
    double silence; /* seconds since anything arrived */

    uint64_t bytes_received;
    uint64_t states_received;
    double bytes_per_second; /* over about the last second */
    double round_trip;       /* seconds; 0 until it is known */

    double delay;    /* seconds by which the display trails the fastest possible arrival */
    double jitter;   /* seconds by which recent states came later than the fastest */
    double buffered; /* seconds of the world that have arrived and are not yet shown */
    uint64_t held_frames;
    uint64_t cuts;

    uint64_t stalls;        /* times that the server dropped time while this client watched */
    double dropped_seconds; /* the time that it dropped in them */

    /* The recording that is played, or for the last two, the one that is written. */
    double position; /* seconds from its start */
    double duration;
    double speed;
    bool playback_paused;
    bool truncated; /* it ends in a cut-off or damaged record, and plays up to there */
    bool recording;
    uint64_t recorded_bytes;

    /* Why cairn_client_send_json last gave CAIRN_CLIENT_BAD_REQUEST; "" once it has not. */
    const char *json_error;

    /* From the last welcome. A reset may give the avatar a new id: see cairn_client_get_play. */
    const char *player; /* the name that the server gave; "" unless it plays */
    uint64_t avatar;    /* 0 if it has none */
} cairn_client_info;

/* Never NULL. Valid until the next call on this client. */
const cairn_client_info *cairn_client_get_info(cairn_client *client);

/* ---- Bodies ---------------------------------------------------------------------------------- */

typedef enum cairn_client_shape_type {
    CAIRN_CLIENT_SHAPE_UNKNOWN, /* from a later server */
    CAIRN_CLIENT_SHAPE_SPHERE,
    CAIRN_CLIENT_SHAPE_BOX,
    CAIRN_CLIENT_SHAPE_CAPSULE,
    CAIRN_CLIENT_SHAPE_CYLINDER,
    CAIRN_CLIENT_SHAPE_HULL,
    CAIRN_CLIENT_SHAPE_COMPOUND,
    CAIRN_CLIENT_SHAPE_MESH,
} cairn_client_shape_type;

/* Frozen. */
typedef struct cairn_client_child {
    const struct cairn_client_shape *shape;
    cairn_client_vector position;
    cairn_client_rotation rotation;
} cairn_client_child;

/* Frozen. Point (i, k) is at x = i * cell and z = k * cell, and its y is
 * base + samples[k * columns + i] * height / 65535. Each cell is two triangles, cut from its corner
 * of greater x to its corner of greater z. */
typedef struct cairn_client_heightfield {
    const uint16_t *samples;
    uint32_t columns, rows; /* each from 2 to 4097 */
    double cell, base, height;
} cairn_client_heightfield;

/* In a shape that the library gives, every number is finite, every index is in range, and
 * compounds nest at most 8 deep. */
typedef struct cairn_client_shape {
    size_t struct_size;
    cairn_client_shape_type type;
    double radius;            /* sphere, capsule, cylinder */
    double length;            /* capsule (between the cap centres), cylinder; along y */
    cairn_client_vector size; /* box: full lengths */

    /* Hull and mesh. Triangles are counter-clockwise seen from outside. */
    const float *vertices; /* x, y, z for each */
    size_t vertex_count;
    const uint32_t *triangles; /* three indices for each; not needed to spawn a hull */
    size_t triangle_count;

    const cairn_client_child *children; /* compound */
    size_t child_count;

    /* Set by the library. */
    uint64_t hash; /* the same for equal shapes: a key for a cache of meshes */
    double reach;  /* no part is farther than this from the shape's origin */

    /* Makes a mesh a height field; otherwise NULL. In a shape that the library gives, the mesh's
     * own triangles are then a stand-in of at most 129 x 129 points. A spawn needs none. */
    const cairn_client_heightfield *heightfield;
} cairn_client_shape;

#define CAIRN_CLIENT_SHAPE_INIT(shape_type)                                                        \
    {                                                                                              \
        sizeof(cairn_client_shape), shape_type, 0, 0, {0, 0, 0}, 0, 0, 0, 0, 0, 0, 0, 0, 0         \
    }

typedef enum cairn_client_body_type {
    CAIRN_CLIENT_DYNAMIC,
    CAIRN_CLIENT_STATIC,
    CAIRN_CLIENT_KINEMATIC,
} cairn_client_body_type;

#define CAIRN_CLIENT_NO_COLOR (-1)

/* What a body is, as opposed to where it is. */
typedef struct cairn_client_definition {
    const char *name; /* NULL if it has none */
    cairn_client_body_type type;
    int32_t color; /* 0xrrggbb, or CAIRN_CLIENT_NO_COLOR */
    bool sensor;
    const cairn_client_shape *shape; /* never NULL */
    cairn_client_value data;         /* the user's own */
    cairn_client_value encoded;      /* the whole definition, as the server sent it */
    const char *owner;               /* a player's name, or NULL */
    bool character;
    uint32_t layers;
} cairn_client_definition;

/* Frozen. */
typedef struct cairn_client_body {
    uint64_t id;
    cairn_client_vector position;
    cairn_client_rotation rotation;
    const cairn_client_definition *definition;
    bool asleep;
    bool changed;    /* it is new, or its pose or sleep may differ from the previous frame's */
    bool teleported; /* since the previous frame */
} cairn_client_body;

/* The world at one moment. */
typedef struct cairn_client_frame {
    double wall;   /* the clock's reading when it was sampled */
    double time;   /* the world time shown. Live, it never runs backwards within an epoch */
    uint64_t tick; /* the last tick at or before `time` */
    uint64_t epoch;

    const cairn_client_body *bodies; /* in no fixed order */
    size_t body_count;
    size_t awake_count; /* dynamic bodies only, as is the next */
    size_t asleep_count;
    uint64_t roster; /* changes whenever the bodies' number, order or definitions do */

    bool ready;  /* false until the first state has come, and then there are no bodies */
    bool paused; /* the world is */
    bool held;   /* the display waits for a state that is late */
    bool cut;    /* it does not follow smoothly from the previous frame */
} cairn_client_frame;

/* What to draw now. Never NULL. The frame and all that it points to stay valid and unchanged until
 * the next call of cairn_client_sample or cairn_client_next_state, whatever else is called. */
const cairn_client_frame *cairn_client_sample(cairn_client *client);

/* A body of the last frame, or NULL. Finding by name reads every body. */
const cairn_client_body *cairn_client_find(const cairn_client *client, uint64_t id);
const cairn_client_body *cairn_client_find_named(const cairn_client *client, const char *name);

typedef enum cairn_client_interpolation {
    CAIRN_CLIENT_CUBIC,  /* the default */
    CAIRN_CLIENT_LINEAR, /* on the same clock */
    CAIRN_CLIENT_NEWEST, /* off: each state is shown as soon as it arrives */
} cairn_client_interpolation;

void cairn_client_set_interpolation(cairn_client *client, cairn_client_interpolation mode);

/* ---- Commands -------------------------------------------------------------------------------- */

/* Each call queues one command, and sends it if it can. CAIRN_CLIENT_OK says only that: the
 * server's answer is a reply that carries `*request`. With a NULL `request`, only a refusal gets a
 * reply, and only while fewer than 256 replies are unread. Commands are taken while connecting or
 * connected, and are never sent twice: if the link is lost, each unanswered one gets a reply with
 * CAIRN_CLIENT_DISCONNECTED. A pointer to a vector or rotation may be NULL, to leave that key out.
 */

/* Any command: a msgpack map of `op` and its keys, without `type` and `request`. */
cairn_client_code cairn_client_send(cairn_client *client, cairn_client_value command,
                                    uint64_t *request);

/* The same from JSON, such as "{\"op\": \"status\"}". For text that is not such an object it gives
 * CAIRN_CLIENT_BAD_REQUEST, and the info's `json_error` says why. */
cairn_client_code cairn_client_send_json(cairn_client *client, const char *text, uint64_t *request);

/* While this is on, each command without an `epoch` gets that of the last sampled frame, or if none
 * has been sampled, of the newest state. A command that a reset overtakes is then refused with
 * CAIRN_CLIENT_STALE, and cannot reach a new body that has the same id. Subscriptions, which
 * outlive epochs, get none, and nor does a command from before the first welcome. Off by default.
 */
void cairn_client_set_epoch_stamping(cairn_client *client, bool on);

typedef struct cairn_client_new_body {
    size_t struct_size;
    const cairn_client_shape *shape; /* required */
    const char *name;
    cairn_client_body_type type;
    int32_t color;
    cairn_client_vector position;
    cairn_client_rotation rotation;
    cairn_client_vector velocity;
    cairn_client_vector angular_velocity;
    double density; /* give this or `mass`, or neither */
    double mass;
    double friction;
    double restitution;
    double rolling_resistance;
    double linear_damping;
    double angular_damping;
    cairn_client_value data;
    cairn_client_value extra; /* a map of any further keys of a body */
    bool can_sleep;
    bool asleep;
    bool sensor;
    bool transient; /* removed when this connection ends */
} cairn_client_new_body;

#define CAIRN_CLIENT_NEW_BODY_INIT                                                                 \
    {                                                                                              \
        sizeof(cairn_client_new_body), 0, 0, CAIRN_CLIENT_DYNAMIC, CAIRN_CLIENT_NO_COLOR,          \
            {0, 0, 0}, {0, 0, 0, 1}, {0, 0, 0}, {0, 0, 0}, 0, 0, 0.6, 0, 0, 0, 0, {0, 0}, {0, 0},  \
            true, false, false, false                                                              \
    }

cairn_client_code cairn_client_spawn(cairn_client *client, const cairn_client_new_body *body,
                                     uint64_t *request);
cairn_client_code cairn_client_remove(cairn_client *client, uint64_t body, uint64_t *request);
cairn_client_code cairn_client_wake(cairn_client *client, uint64_t body, uint64_t *request);
cairn_client_code cairn_client_teleport(cairn_client *client, uint64_t body,
                                        const cairn_client_vector *position,
                                        const cairn_client_rotation *rotation, uint64_t *request);
cairn_client_code cairn_client_set_velocity(cairn_client *client, uint64_t body,
                                            const cairn_client_vector *velocity,
                                            const cairn_client_vector *angular_velocity,
                                            uint64_t *request);
cairn_client_code cairn_client_impulse(cairn_client *client, uint64_t body,
                                       cairn_client_vector impulse,
                                       const cairn_client_vector *point, uint64_t *request);
/* Replaces this client's last force on the body. */
cairn_client_code cairn_client_force(cairn_client *client, uint64_t body,
                                     const cairn_client_vector *force,
                                     const cairn_client_vector *torque, double seconds,
                                     uint64_t *request);
/* The same, at a point that is given in the world and then stays on the body. */
cairn_client_code cairn_client_force_at(cairn_client *client, uint64_t body,
                                        cairn_client_vector force, cairn_client_vector point,
                                        double seconds, uint64_t *request);
/* A kinematic body travels there at a steady speed, and stops. */
cairn_client_code cairn_client_move_to(cairn_client *client, uint64_t body,
                                       const cairn_client_vector *position,
                                       const cairn_client_rotation *rotation, double seconds,
                                       uint64_t *request);
cairn_client_code cairn_client_set_gravity(cairn_client *client, cairn_client_vector gravity,
                                           uint64_t *request);

/* Pushes the bodies within `radius` away from `position`: by `speed` at the centre, whatever their
 * mass, and by nothing at the edge. */
cairn_client_code cairn_client_explode(cairn_client *client, cairn_client_vector position,
                                       double radius, double speed, uint64_t *request);

typedef enum cairn_client_joint_type {
    CAIRN_CLIENT_JOINT_FIXED,
    CAIRN_CLIENT_JOINT_BALL,
    CAIRN_CLIENT_JOINT_HINGE,
    CAIRN_CLIENT_JOINT_SLIDER,
    CAIRN_CLIENT_JOINT_DISTANCE,
    CAIRN_CLIENT_JOINT_GENERIC, /* its `axes` go in `extra` */
    CAIRN_CLIENT_JOINT_WHEEL,   /* as do its `suspension` and `steering` */
} cairn_client_joint_type;

/* Places and directions are in the world frame. */
typedef struct cairn_client_new_joint {
    size_t struct_size;
    cairn_client_joint_type type;
    const char *name;
    uint64_t a;
    uint64_t b;                   /* 0 holds `a` to the world */
    cairn_client_vector anchor;   /* for a distance joint, the one on `a` */
    cairn_client_vector anchor_b; /* distance */
    cairn_client_vector axis;     /* hinge, slider and wheel, as are the next five */
    double low, high;             /* the limits, if `limited` */
    double motor_speed;
    double motor_max_force;   /* 0 for no motor */
    cairn_client_value extra; /* a map of any further keys of a joint */
    bool limited;
} cairn_client_new_joint;

#define CAIRN_CLIENT_NEW_JOINT_INIT(joint_type)                                                    \
    {                                                                                              \
        sizeof(cairn_client_new_joint), joint_type, 0, 0, 0, {0, 0, 0}, {0, 0, 0}, {0, 0, 0}, 0,   \
            0, 0, 0, {0, 0}, false                                                                 \
    }

cairn_client_code cairn_client_add_joint(cairn_client *client, const cairn_client_new_joint *joint,
                                         uint64_t *request);
cairn_client_code cairn_client_remove_joint(cairn_client *client, uint64_t joint,
                                            uint64_t *request);
cairn_client_code cairn_client_set_motor(cairn_client *client, uint64_t joint, double speed,
                                         double max_force, uint64_t *request);
/* Drives a joint's position to `target`, at up to `speed` unless that is 0, and holds it there. */
cairn_client_code cairn_client_set_servo(cairn_client *client, uint64_t joint, double target,
                                         double speed, double max_force, uint64_t *request);
/* Merges a map of a joint's keys into it. Nil removes a key. */
cairn_client_code cairn_client_set_joint(cairn_client *client, uint64_t joint,
                                         cairn_client_value keys, uint64_t *request);

/* Takes hold of a body at a point in the world, pulls that point softly to a target, lets go. */
cairn_client_code cairn_client_grab(cairn_client *client, uint64_t body, cairn_client_vector point,
                                    uint64_t *request);
cairn_client_code cairn_client_drag(cairn_client *client, cairn_client_vector target,
                                    uint64_t *request);
cairn_client_code cairn_client_release(cairn_client *client, uint64_t *request);

cairn_client_code cairn_client_pause(cairn_client *client, uint64_t *request);
cairn_client_code cairn_client_resume(cairn_client *client, uint64_t *request);
cairn_client_code cairn_client_step(cairn_client *client, uint32_t ticks, uint64_t *request);
cairn_client_code cairn_client_reset(cairn_client *client, uint64_t *request);

/* Lockstep, for a paused world: applies the commands, takes the ticks, and observes. */
typedef struct cairn_client_lockstep {
    size_t struct_size;
    uint32_t ticks;
    const cairn_client_value *commands; /* msgpack maps, applied first: all, or none and no step */
    size_t command_count;
    const uint64_t *bodies; /* whose states the reply's result lists, in this order */
    size_t body_count;
    const uint64_t *joints;
    size_t joint_count;
    bool brief; /* each state is a list of numbers, not a map */
} cairn_client_lockstep;

#define CAIRN_CLIENT_LOCKSTEP_INIT                                                                 \
    {                                                                                              \
        sizeof(cairn_client_lockstep), 1, 0, 0, 0, 0, 0, 0, false                                  \
    }

cairn_client_code cairn_client_step_with(cairn_client *client, const cairn_client_lockstep *step,
                                         uint64_t *request);

/* Keep the world in a slot in the server's memory, go back to that in a new epoch, and free it. */
cairn_client_code cairn_client_save(cairn_client *client, const char *slot, uint64_t *request);
cairn_client_code cairn_client_restore(cairn_client *client, const char *slot, uint64_t *request);
cairn_client_code cairn_client_forget(cairn_client *client, const char *slot, uint64_t *request);

/* These need only the right to view. */
cairn_client_code cairn_client_get(cairn_client *client, uint64_t body, uint64_t *request);
cairn_client_code cairn_client_get_named(cairn_client *client, const char *name, uint64_t *request);
cairn_client_code cairn_client_get_joint(cairn_client *client, uint64_t joint, uint64_t *request);
cairn_client_code cairn_client_contacts(cairn_client *client, uint64_t body, uint64_t *request);
cairn_client_code cairn_client_raycast(cairn_client *client, cairn_client_vector origin,
                                       cairn_client_vector direction, double distance,
                                       uint64_t *request);
cairn_client_code cairn_client_status(cairn_client *client, uint64_t *request);

/* These three need control, or for a message a player. `data` is one msgpack value. `to` is a
 * player's name, or NULL: a player's message goes to referees, and a referee's to all. */
cairn_client_code cairn_client_message(cairn_client *client, cairn_client_value data,
                                       const char *to, uint64_t *request);
cairn_client_code cairn_client_message_text(cairn_client *client, const char *text, const char *to,
                                            uint64_t *request);
cairn_client_code cairn_client_kick(cairn_client *client, const char *player, uint64_t *request);

/* ---- Replies --------------------------------------------------------------------------------- */

/* A body's exact state on the server. */
typedef struct cairn_client_motion {
    uint64_t id;
    cairn_client_vector position;
    cairn_client_rotation rotation;
    cairn_client_vector velocity;
    cairn_client_vector angular_velocity;
    bool asleep;
} cairn_client_motion;

typedef struct cairn_client_hit {
    uint64_t body;
    cairn_client_vector point;
    cairn_client_vector normal;
    double distance;
} cairn_client_hit;

typedef struct cairn_client_world_status {
    uint64_t tick;
    uint64_t bodies;
    uint64_t awake;
    uint64_t clients;
    uint64_t stalls;
    double dropped_seconds;
} cairn_client_world_status;

typedef struct cairn_client_reply {
    uint64_t request;
    uint64_t tick;          /* steps done when the command was applied */
    cairn_client_code code; /* CAIRN_CLIENT_OK, or why it was refused or got no answer */
    const char *message;    /* one printable line; "" on success */
    cairn_client_value result;
    cairn_client_value encoded; /* the whole message; none if the link was lost */

    /* The result, read for you. Each is NULL unless the result is of its kind. */
    const uint64_t *ids; /* spawn, overlap, add_joint */
    size_t id_count;
    const cairn_client_motion *motion;       /* get */
    const cairn_client_hit *hit;             /* a cast that hit */
    const cairn_client_world_status *status; /* status */
} cairn_client_reply;

/* The oldest unread reply, or NULL. Valid until the next call of either function below. Unread
 * replies count against the limit of 65,536 commands in flight. */
const cairn_client_reply *cairn_client_next_reply(cairn_client *client);

/* Waits for one reply and takes it, leaving the others unread. NULL if the time ran out. */
const cairn_client_reply *cairn_client_wait_reply(cairn_client *client, uint64_t request,
                                                  double seconds);

/* ---- Casts ----------------------------------------------------------------------------------- */

/* A ray, or a shape that is swept along one. */
typedef struct cairn_client_cast {
    size_t struct_size;
    cairn_client_vector origin;
    cairn_client_vector direction; /* of any length but zero */
    double distance;
    const cairn_client_shape *shape; /* any but a mesh; NULL for a ray */
    cairn_client_rotation rotation;  /* of that shape */
    uint64_t ignore;                 /* a body to pass over, such as the player's own; or 0 */
    uint32_t mask;                   /* only bodies whose `group` shares a bit with it */
    bool sensors;                    /* whether they count */
    uint32_t types; /* only these, as bits such as 1 << CAIRN_CLIENT_STATIC; 0 for all */
} cairn_client_cast;

#define CAIRN_CLIENT_CAST_INIT                                                                     \
    {                                                                                              \
        sizeof(cairn_client_cast), {0, 0, 0}, {0, 0, 0}, 0, 0, {0, 0, 0, 1}, 0, UINT32_MAX, false, \
            0                                                                                      \
    }

/* Casts against the last sampled frame, at once and without the server: for cameras and aiming.
 * `*hit` gets the nearest hit, which is valid until the next such call, or NULL. */
cairn_client_code cairn_client_cast_shown(cairn_client *client, const cairn_client_cast *cast,
                                          const cairn_client_hit **hit);

/* A command: the server casts against its world as it was at `time`, a frame's. So a shot meets
 * what the player saw. CAIRN_CLIENT_UNSUPPORTED unless a welcome has said that it can. */
cairn_client_code cairn_client_cast_rewound(cairn_client *client, const cairn_client_cast *cast,
                                            double time, uint64_t *request);

/* ---- Playing --------------------------------------------------------------------------------- */

/* What a character is asked to do. */
typedef struct cairn_client_input {
    size_t struct_size;
    cairn_client_vector direction; /* a share of its speed, in the world; y is ignored */
    double facing;                 /* radians about y, if `has_facing` */
    uint64_t body;                 /* a character that the player owns; 0 for its avatar */
    bool has_facing;
    bool jump;
} cairn_client_input;

#define CAIRN_CLIENT_INPUT_INIT                                                                    \
    {                                                                                              \
        sizeof(cairn_client_input), {0, 0, 0}, 0, 0, false, false                                  \
    }

/* Sets a player's input, which holds until the next, across reconnections too. A jump is tried
 * once. The library sends it once a tick, from its polls and samples, so make one of those at least
 * 30 times a second. With `predict`, each frame shows the body where the inputs so far will have
 * put it. Gives CAIRN_CLIENT_FORBIDDEN if the client was not welcomed as a player. */
cairn_client_code cairn_client_set_input(cairn_client *client, const cairn_client_input *input);

/* The command `move`, for a referee's characters: not paced, and not predicted. It needs `body`. */
cairn_client_code cairn_client_move(cairn_client *client, const cairn_client_input *input,
                                    uint64_t *request);

typedef struct cairn_client_play {
    uint64_t body;  /* the one that the inputs move; 0 while there is none */
    bool predicted; /* the last frame showed it predicted */

    /* The server's newest report of that body, which is exact, and a round trip behind. */
    cairn_client_vector server_position;
    cairn_client_rotation server_rotation;

    /* As predicted, or else as reported. */
    cairn_client_vector velocity;
    uint64_t ground; /* the body that it stands on, or 0 */

    uint64_t inputs;      /* sent so far */
    uint64_t late_inputs; /* ticks in which the server is known to have lacked one */
    double input_latency; /* seconds from sending one until the report of its result */
    double buffered;      /* inputs that wait at the server, on average */
    uint64_t corrections; /* reports that moved the prediction by over 1 mm */
    double correction;    /* metres by which the last report moved it */
    double largest_correction;
} cairn_client_play;

/* Never NULL. Valid until the next such call. */
const cairn_client_play *cairn_client_get_play(cairn_client *client);

/* ---- Events ---------------------------------------------------------------------------------- */

/* Bits, so that they can be combined. */
typedef enum cairn_client_event_type {
    CAIRN_CLIENT_EVENT_UNKNOWN = 0, /* from a later server */
    CAIRN_CLIENT_EVENT_CONTACT_BEGIN = 1 << 0,
    CAIRN_CLIENT_EVENT_CONTACT_END = 1 << 1,
    CAIRN_CLIENT_EVENT_SENSOR_ENTER = 1 << 2,
    CAIRN_CLIENT_EVENT_SENSOR_LEAVE = 1 << 3,
    CAIRN_CLIENT_EVENT_SLEEP = 1 << 4,
    CAIRN_CLIENT_EVENT_WAKE = 1 << 5,
    CAIRN_CLIENT_EVENT_JOINT_BROKEN = 1 << 6,
    CAIRN_CLIENT_EVENT_LEFT_WORLD = 1 << 7,
    CAIRN_CLIENT_EVENT_ALL = (1 << 8) - 1,   /* those above */
    CAIRN_CLIENT_EVENT_CLIENT_JOIN = 1 << 8, /* only control hears these two */
    CAIRN_CLIENT_EVENT_CLIENT_LEAVE = 1 << 9,
    CAIRN_CLIENT_EVENT_MESSAGE = 1 << 10,
    CAIRN_CLIENT_EVENT_DIVERGED = 1 << 11,
    /* Needs no subscription: events were missed here, through a full queue or a lost link. */
    CAIRN_CLIENT_EVENT_LOST = 1 << 30,
} cairn_client_event_type;

/* Replaces the subscription with these types; 0 ends it. The library renews the last accepted
 * `subscribe` command after a reconnection, whether it came from here or cairn_client_send. */
cairn_client_code cairn_client_subscribe(cairn_client *client, uint32_t types, uint64_t *request);

typedef struct cairn_client_event {
    cairn_client_event_type type;
    uint64_t tick;
    double time;
    uint64_t body;  /* the one it is about: a contact's first, or the visitor of a sensor */
    uint64_t other; /* a contact's second body, or the sensor; otherwise 0 */
    uint64_t joint;
    cairn_client_vector point; /* of a contact that begins, as are the next two */
    cairn_client_vector normal;
    double impulse;
    uint64_t lost_count;        /* 0 if it is not known */
    cairn_client_value encoded; /* the event's map; none if the library made the event */
    const char *body_name;      /* these two are "" for a body with no name */
    const char *other_name;
    uint64_t client;         /* the one that joined, left or sent a message; otherwise 0 */
    const char *player;      /* its name; "" unless it plays */
    cairn_client_value data; /* of a message */
} cairn_client_event;

/* The oldest unread event, or NULL. Valid until the next call of either. The first gives it as
 * soon as it has arrived, for game logic. The second keeps it until a sampled frame has reached
 * its time, for sounds and effects. By default they take from one queue. */
const cairn_client_event *cairn_client_next_event(cairn_client *client);
const cairn_client_event *cairn_client_next_shown_event(cairn_client *client);

/* Gives each of those two calls a queue of its own, so that both deliver every event that arrives
 * from now on. Call it before subscribing, or before the first sample of a recording. */
void cairn_client_split_event_queues(cairn_client *client);

/* ---- Recordings ------------------------------------------------------------------------------ */

/* Ends the recording that `record_path` began, and reports whether all of it reached the disk. A
 * write that fails earlier makes the client fail, with CAIRN_CLIENT_IO. */
cairn_client_code cairn_client_finish_recording(cairn_client *client);

/* Opens a recording, and plays it from the first sample on. Sampling, events and the info work as
 * they do live, and commands give CAIRN_CLIENT_UNSUPPORTED. NULL only if memory ran out: a bad
 * file shows as CAIRN_CLIENT_FAILED. Of `options`, which may be NULL, only the clock and the
 * memory limit count. */
cairn_client *cairn_client_open(const char *path, const cairn_client_options *options);

/* Each gives CAIRN_CLIENT_UNSUPPORTED on a live client. The speed is from 1/64 to 64. A position
 * is clamped to the recording, whose last frame stays on show once it is reached. */
cairn_client_code cairn_client_set_playback_paused(cairn_client *client, bool paused);
cairn_client_code cairn_client_set_playback_speed(cairn_client *client, double speed);
cairn_client_code cairn_client_seek(cairn_client *client, double position);

/* Instead of sampling: the next state exactly as it was sent, with no clock and no interpolation.
 * NULL at the end of a recording, or live, until another has come. */
const cairn_client_frame *cairn_client_next_state(cairn_client *client);

#ifndef _WIN32
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif
