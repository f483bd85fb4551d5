/* One run of cairn-ctl: what the user asked for, and the subcommands that can do it. */
#pragma once

#include "client/cli/focus_flags.h"
#include "client/cli/target.h"
#include "common/containers/buffer.h"
#include "proto/stream/message.h"

#include <msgpack.h>

typedef enum cairn_ctl_format {
    CAIRN_CTL_JSON_LINES,
    CAIRN_CTL_CSV,
} cairn_ctl_format;

/* Flags that become keys of a command. They are kept as typed, and are NULL if not given. */
typedef struct cairn_ctl_keys {
    const char *name, *type, *color;
    const char *position, *rotation, *velocity, *angular_velocity, *point, *torque;
    const char *mass, *density, *friction, *restitution;
    const char *center_of_mass, *inertia, *inertia_rotation, *gravity_scale, *surface_velocity;
    const char *radius, *speed, *distance, *seconds, *min_impulse;
    const char *owner, *layers, *time, *facing, *to, *client;
    const char *commands;
    cairn_option_list observed_bodies, observed_joints;
    bool jump;
} cairn_ctl_keys;

typedef struct cairn_ctl_token_settings {
    const char *key_file, *ops;
    uint32_t layers; /* 0 if not given, like the next */
    double radius;
    cairn_role role; /* CAIRN_ROLE_COUNT if not given */
} cairn_ctl_token_settings;

typedef struct cairn_ctl_settings {
    cairn_target target;
    cairn_focus_flags focus_flags;
    double timeout; /* seconds of silence after which the server counts as gone */
    bool json;

    double seconds; /* 0: until stopped */
    double fps;
    double rate;      /* 0: the server's send rate */
    double max_delay; /* seconds; 0: as needed */
    double interval;
    uint32_t count; /* 0: no end */
    const char *body;
    cairn_ctl_format format;
    bool changed_only;
    bool overwrite;
    bool events;
    cairn_ctl_keys keys;
    cairn_ctl_token_settings token;
} cairn_ctl_settings;

typedef struct cairn_ctl_call {
    const cairn_program *program;
    cairn_ctl_settings settings;
    cairn_arguments arguments;
    cairn_buffer out; /* text on its way to stdout */
    cairn_error error;
    bool misused; /* the error is in the command line */
} cairn_ctl_call;

struct cairn_ctl_builder;

/* What a cairn_subcommand's `action` points to. */
typedef struct cairn_ctl_action {
    bool (*run)(cairn_ctl_call *call);

    /* The rest is for cairn_ctl_run_command and cairn_ctl_compose. */
    const char *op;
    void (*add_keys)(struct cairn_ctl_builder *builder,
                     const cairn_ctl_call *call); /* may be NULL */
    const char *done; /* such as "removed", to confirm a command that changes the world */
    /* The result as text. NULL: a table, or nothing after `done`. */
    void (*write_result)(cairn_buffer *out, const msgpack_object *result);
} cairn_ctl_action;

/* The subcommands. Each is false with the call's `error` set. */
bool cairn_ctl_run_command(cairn_ctl_call *call);
bool cairn_ctl_run_send(cairn_ctl_call *call);
bool cairn_ctl_run_scene(cairn_ctl_call *call);
bool cairn_ctl_run_list(cairn_ctl_call *call);
bool cairn_ctl_run_joints(cairn_ctl_call *call);
bool cairn_ctl_run_worlds(cairn_ctl_call *call);
bool cairn_ctl_run_watch(cairn_ctl_call *call);
bool cairn_ctl_run_play(cairn_ctl_call *call);
bool cairn_ctl_run_events(cairn_ctl_call *call);
bool cairn_ctl_run_top(cairn_ctl_call *call);
bool cairn_ctl_run_token(cairn_ctl_call *call);
bool cairn_ctl_run_record(cairn_ctl_call *call);
bool cairn_ctl_run_export(cairn_ctl_call *call);
