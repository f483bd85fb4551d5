/* cairn-ctl: its command line. */
#include "client/cli/output.h"
#include "client/ctl/compose.h"
#include "client/ctl/results.h"

#include <stdlib.h>

#define FIELD(member) CAIRN_FIELD(cairn_ctl_settings, member)

/* clang-format off */
#define SECONDS_OPTION                                                                             \
    {"seconds", "S", "Stop after this long.", FIELD(seconds), .above_min = true,                   \
     .default_help = "at Ctrl-C"}
#define RATE_OPTION                                                                                \
    {"rate", "HZ", "States a second to ask for.", FIELD(rate), .above_min = true, .max = 1000,     \
     .default_help = "the server's send rate"}
#define FPS_OPTION {"fps", "N", "Frames a second.", FIELD(fps), .min = 0.01, .max = 1000}
#define DELAY_OPTION                                                                               \
    {"max-delay", "S", "The most by which frames may trail the stream.", FIELD(max_delay),         \
     .above_min = true, .default_help = "as much as the link needs"}
#define FOCUS_OPTIONS(usual) CAIRN_FOCUS_OPTIONS(cairn_ctl_settings, usual)
#define ROTATION_OPTION {"rotation", "X,Y,Z,W", "A quaternion.", FIELD(keys.rotation)}
#define SPIN_OPTION                                                                                \
    {"angular-velocity", "X,Y,Z", "In radians a second.", FIELD(keys.angular_velocity)}

#define POINT_OPTION \
    {"point", "X,Y,Z", "Where it acts, if not at the centre of mass.", FIELD(keys.point)}
#define RUN(function) &(const cairn_ctl_action){.run = (function)}
#define COMMAND(name, ...)                                                                         \
    &(const cairn_ctl_action){.run = cairn_ctl_run_command, .op = (name), __VA_ARGS__}
/* clang-format on */

static const cairn_option GENERAL[] = {
    {"json", NULL, "Print JSON, a value a line, instead of text.", FIELD(json)},
    {"timeout", "S", "Give up on a server that is silent for this long.", FIELD(timeout),
     .min = 0.1, .max = 86400},
    {0},
};

static const cairn_option WATCH[] = {
    FPS_OPTION,  SECONDS_OPTION, {"body", "BODY", "Show only this body.", FIELD(body)},
    RATE_OPTION, DELAY_OPTION,   FOCUS_OPTIONS("the origin"),
    {0},
};

static const cairn_option PLAY[] = {
    FPS_OPTION,
    SECONDS_OPTION,
    {"body", "BODY", "Show only this body. If it is a character of the player's, move it.",
     FIELD(body)},
    RATE_OPTION,
    DELAY_OPTION,
    FOCUS_OPTIONS("the avatar"),
    {0},
};

static const cairn_option LIST[] = {FOCUS_OPTIONS("the origin"), {0}};

static const cairn_option TOP[] = {
    {"interval", "S", "Seconds between readings.", FIELD(interval), .min = 0.05, .max = 3600},
    SECONDS_OPTION,
    {0},
};

static const cairn_option EVENTS[] = {
    {"body", "BODY", "Only events that involve this body.", FIELD(body)},
    {"min-impulse", "N", "Only contacts that begin at least this hard, in newton seconds.",
     FIELD(keys.min_impulse)},
    {"count", "N", "Stop after this many events.", FIELD(count), .min = 1},
    SECONDS_OPTION,
    {0},
};

static const cairn_option SPAWN[] = {
    {"name", "NAME", "A name that no live body has.", FIELD(keys.name)},
    {"owner", "PLAYER", "The player whose body it is.", FIELD(keys.owner)},
    {"layers", "BITS", "Only clients with one of these layers see it.", FIELD(keys.layers)},
    {"type", "TYPE", "dynamic, static or kinematic.", FIELD(keys.type)},
    {"position", "X,Y,Z", "In metres.", FIELD(keys.position)},
    ROTATION_OPTION,
    {"velocity", "X,Y,Z", "In metres a second.", FIELD(keys.velocity)},
    SPIN_OPTION,
    {"mass", "KG", "Give this or --density.", FIELD(keys.mass)},
    {"density", "D", "In kilograms a cubic metre.", FIELD(keys.density)},
    {"center-of-mass", "X,Y,Z", "In the body's frame.", FIELD(keys.center_of_mass)},
    {"inertia", "X,Y,Z", "The principal moments, in kilogram square metres.", FIELD(keys.inertia)},
    {"inertia-rotation", "X,Y,Z,W", "Their axes, in the body's frame.",
     FIELD(keys.inertia_rotation)},
    {"gravity-scale", "G", "Its share of the world's gravity.", FIELD(keys.gravity_scale)},
    {"friction", "F", "The coefficient of friction.", FIELD(keys.friction)},
    {"restitution", "R", "How well it bounces, from 0 to 1.", FIELD(keys.restitution)},
    {"surface-velocity", "X,Y,Z", "Makes it a conveyor. In the body's frame.",
     FIELD(keys.surface_velocity)},
    {"color", "#RRGGBB", "How viewers draw it.", FIELD(keys.color)},
    {0},
};

static const cairn_option TELEPORT[] = {ROTATION_OPTION, {0}};
static const cairn_option VELOCITY[] = {SPIN_OPTION, {0}};

static const cairn_option IMPULSE[] = {POINT_OPTION, {0}};

static const cairn_option MOVE_TO[] = {
    ROTATION_OPTION,
    {"seconds", "S", "How long it takes.", FIELD(keys.seconds)},
    {0},
};

static const cairn_option FORCE[] = {
    POINT_OPTION,
    {"torque", "X,Y,Z", "In newton metres.", FIELD(keys.torque)},
    {"seconds", "S", "How long it acts.", FIELD(keys.seconds)},
    {0},
};

static const cairn_option EXPLODE[] = {
    {"radius", "M", "How far it reaches.", FIELD(keys.radius)},
    {"speed", "M/S", "What a body at the centre gains.", FIELD(keys.speed)},
    {0},
};

static const cairn_option RAYCAST[] = {
    {"distance", "M", "How far the ray reaches.", FIELD(keys.distance)},
    {"time", "S", "Meet the bodies as they were at this world time.", FIELD(keys.time)},
    {0},
};

static const cairn_option MOVE[] = {
    {"jump", NULL, "Also try one jump.", FIELD(keys.jump)},
    {"facing", "RADIANS", "Turn it to this angle about y.", FIELD(keys.facing)},
    {0},
};

static const cairn_option MESSAGE[] = {
    {"to", "PLAYER", "Send it to this player alone.", FIELD(keys.to)},
    {0},
};

static const cairn_option STEP[] = {
    {"commands", "JSON", "A list of commands to apply first.", FIELD(keys.commands)},
    {"observe", "BODY", "Print its state afterwards. May be repeated.",
     FIELD(keys.observed_bodies)},
    {"observe-joint", "JOINT", "The same for a joint.", FIELD(keys.observed_joints)},
    {0},
};

static const cairn_option KICK[] = {
    {"client", "ID", "Close this client, in place of a player.", FIELD(keys.client)},
    {0},
};

static const cairn_option TOKEN[] = {
    {"key-file", "FILE", "The key, as in the server's --token-key-file.", FIELD(token.key_file)},
    {"role", "ROLE", "What its holder may do.", FIELD(token.role), .choices = CAIRN_ROLE_NAMES,
     .default_help = "none"},
    {"ops", "OP,...", "Further ops that the player may use on its own bodies.", FIELD(token.ops)},
    {"layers", "BITS", "The layers that its holder sees.", FIELD(token.layers), .min = 1,
     .default_help = "1, or all for control"},
    {"radius", "M", "The farthest that the player sees from its avatar.", FIELD(token.radius),
     .above_min = true, .default_help = "no bound"},
    {"seconds", "S", "How long it lets its holder connect.", FIELD(seconds), .above_min = true,
     .max = 1e10},
    {0},
};

static const cairn_option RECORD[] = {
    SECONDS_OPTION,
    RATE_OPTION,
    FOCUS_OPTIONS("the origin"),
    {"events", NULL, "Record every event too. A relay has none.", FIELD(events)},
    {"overwrite", NULL, "Replace the file if it exists.", FIELD(overwrite)},
    {0},
};

static const char *const FORMATS[] = {"jsonl", "csv", NULL};

static const cairn_option EXPORT[] = {
    {"format", "FORMAT", "A JSON line for each state, or a CSV row for each body of each state.",
     FIELD(format), .choices = FORMATS},
    {"body", "BODY", "Only this body.", FIELD(body)},
    {"changed", NULL, "Only the bodies that are new or changed in each state.",
     FIELD(changed_only)},
    {"events", NULL, "Print the recorded events instead, a JSON line each.", FIELD(events)},
    {0},
};

/* clang-format off */
static const cairn_subcommand SUBCOMMANDS[] = {
    {"status", "Show the world's and the server's figures.",
     {0}, NULL, COMMAND("status", .write_result = cairn_ctl_write_status)},
    {"top", "Show live figures, until q or Ctrl-C.",
     {0}, TOP, RUN(cairn_ctl_run_top)},
    {"list", "List the bodies.",
     {0}, LIST, RUN(cairn_ctl_run_list)},
    {"get", "Show a body's exact state.",
     {"BODY", 1, 1}, NULL, COMMAND("get", cairn_ctl_keys_of_body, NULL)},
    {"describe", "Show a body's shape and properties.",
     {"BODY", 1, 1}, NULL,
     COMMAND("describe", cairn_ctl_keys_of_body, .write_result = cairn_ctl_write_description)},
    {"joints", "List the joints.",
     {0}, NULL, RUN(cairn_ctl_run_joints)},
    {"joint", "Show a joint's position, speed and load.",
     {"JOINT", 1, 1}, NULL, COMMAND("get_joint", cairn_ctl_keys_of_joint, NULL)},
    {"contacts", "List what a body touches, and how hard.",
     {"BODY", 1, 1}, NULL, COMMAND("contacts", cairn_ctl_keys_of_body, NULL)},
    {"raycast", "Find the first body along a ray, from an origin in a direction.",
     {"X Y Z DX DY DZ", 6, 6}, RAYCAST, COMMAND("raycast", cairn_ctl_keys_of_raycast, NULL)},
    {"watch", "Print what a viewer would draw, a JSON line a frame.",
     {0}, WATCH, RUN(cairn_ctl_run_watch)},
    {"play", "Play, from inputs as JSON lines on stdin. Print frames as watch does.",
     {0}, PLAY, RUN(cairn_ctl_run_play)},
    {"events", "Print events as they happen: all, or those of the given types.",
     {"[TYPE...]", 0, CAIRN_MAX_OPERANDS - 1}, EVENTS,
     &(const cairn_ctl_action){cairn_ctl_run_events, "subscribe",
                               .add_keys = cairn_ctl_keys_of_subscribe}},

    {"spawn", "Add a sphere [RADIUS], a box [EDGE | X Y Z], or a capsule or cylinder [RADIUS LENGTH].",
     {"SHAPE [SIZE...]", 1, 4}, SPAWN,
     COMMAND("spawn", cairn_ctl_keys_of_spawn, "spawned", cairn_ctl_write_spawned)},
    {"remove", "Remove a body.",
     {"BODY", 1, 1}, NULL, COMMAND("remove", cairn_ctl_keys_of_body, "removed")},
    {"wake", "Wake a body.",
     {"BODY", 1, 1}, NULL, COMMAND("wake", cairn_ctl_keys_of_body, "woken")},
    {"teleport", "Move a body at once.",
     {"BODY [X Y Z]", 1, 4}, TELEPORT, COMMAND("teleport", cairn_ctl_keys_of_teleport, "teleported")},
    {"move-to", "Send a kinematic body to a place, with its load.",
     {"BODY [X Y Z]", 1, 4}, MOVE_TO, COMMAND("move_to", cairn_ctl_keys_of_move_to, "set off")},
    {"velocity", "Set a body's velocity.",
     {"BODY [X Y Z]", 1, 4}, VELOCITY,
     COMMAND("set_velocity", cairn_ctl_keys_of_velocity, "velocity set")},
    {"impulse", "Strike a body, in newton seconds.",
     {"BODY X Y Z", 4, 4}, IMPULSE, COMMAND("impulse", cairn_ctl_keys_of_impulse, "struck")},
    {"force", "Push a body for a time, in newtons.",
     {"BODY [X Y Z]", 1, 4}, FORCE, COMMAND("force", cairn_ctl_keys_of_force, "force applied")},
    {"set", "Change a body's properties. A value is JSON, or else text.",
     {"BODY KEY=VALUE...", 2, CAIRN_MAX_OPERANDS - 1}, NULL,
     COMMAND("set", cairn_ctl_keys_of_set, "changed")},
    {"set-joint", "Change a joint's settings. A value is JSON, and a map is merged.",
     {"JOINT KEY=VALUE...", 2, CAIRN_MAX_OPERANDS - 1}, NULL,
     COMMAND("set_joint", cairn_ctl_keys_of_set_joint, "changed")},
    {"explode", "Push bodies away from a point.",
     {"X Y Z", 3, 3}, EXPLODE,
     COMMAND("explode", cairn_ctl_keys_of_explode, "exploded", cairn_ctl_write_exploded)},
    {"move", "Make a character walk in a direction, at that share of its speed, until the next move.",
     {"BODY X Y Z", 4, 4}, MOVE, COMMAND("move", cairn_ctl_keys_of_move, "moving")},
    {"message", "Send a message to those who subscribe to them. DATA is JSON, or else text.",
     {"DATA", 1, 1}, MESSAGE, COMMAND("message", cairn_ctl_keys_of_message, "sent")},
    {"kick", "Close a player's connection.",
     {"[PLAYER]", 0, 1}, KICK, COMMAND("kick", cairn_ctl_keys_of_kick, "kicked")},
    {"gravity", "Set the world's gravity.",
     {"X Y Z", 3, 3}, NULL, COMMAND("set_gravity", cairn_ctl_keys_of_gravity, "gravity set")},
    {"pause", "Stop the world.",
     {0}, NULL, COMMAND("pause", NULL, "paused")},
    {"step", "Step a paused world, by one tick or more.",
     {"[TICKS]", 0, 1}, STEP, COMMAND("step", cairn_ctl_keys_of_step, "now", cairn_ctl_write_observed)},
    {"save", "Keep the world as it is now, in a slot in the server's memory.",
     {"SLOT", 1, 1}, NULL, COMMAND("save", cairn_ctl_keys_of_slot, "saved")},
    {"restore", "Go back to a slot, in a new epoch.",
     {"SLOT", 1, 1}, NULL, COMMAND("restore", cairn_ctl_keys_of_slot, "restored")},
    {"forget", "Free a slot.",
     {"SLOT", 1, 1}, NULL, COMMAND("forget", cairn_ctl_keys_of_slot, "forgotten")},
    {"resume", "Let a paused world go on.",
     {0}, NULL, COMMAND("resume", NULL, "resumed")},
    {"reset", "Start the scene again.",
     {0}, NULL, COMMAND("reset", NULL, "started again")},
    {"send", "Send any command and print its result as JSON. \"-\" reads it from stdin.",
     {"JSON", 1, 1}, NULL, RUN(cairn_ctl_run_send)},

    {"worlds", "List the server's worlds.",
     {0}, NULL, RUN(cairn_ctl_run_worlds)},
    {"create-world", "Make a world from a scene: a file here, or the name of one that the server has.",
     {"NAME SCENE", 2, 2}, NULL,
     COMMAND("create_world", cairn_ctl_keys_of_create_world, .write_result = cairn_ctl_write_created)},
    {"remove-world", "Remove a world, with all that is saved of it.",
     {"NAME", 1, 1}, NULL,
     COMMAND("remove_world", cairn_ctl_keys_of_world, .write_result = cairn_ctl_write_removed)},

    {"scene", "Print the live world as a scene that loads again.",
     {0}, NULL, &(const cairn_ctl_action){.run = cairn_ctl_run_scene, .op = "export"}},
    {"record", "Write the stream to a file that cairn-view can play.",
     {"FILE", 1, 1}, RECORD, RUN(cairn_ctl_run_record)},
    {"export", "Print a recording as JSON lines or CSV.",
     {"RECORDING", 1, 1}, EXPORT, RUN(cairn_ctl_run_export)},
    {"token", "Print a signed token. It needs --key-file, --role and --seconds, and no server.",
     {0}, TOKEN, RUN(cairn_ctl_run_token)},
    {0},
};
/* clang-format on */

static const cairn_option_group GROUPS[] = {
    {"Connection", CAIRN_TARGET_OPTIONS, offsetof(cairn_ctl_settings, target)},
    {"Options", GENERAL, 0},
    {0},
};

static const cairn_help_section SECTIONS[] = {
    {"Examples", "cairn-ctl spawn sphere 0.5 --name ball --position 0,10,0\n"
                 "cairn-ctl impulse ball 0 4000 0\n"
                 "cairn-ctl events contact_begin --body ball\n"
                 "cairn-ctl send '{\"op\": \"get\", \"body\": \"ball\"}'\n"
                 "cairn-ctl create-world match.1 playground && cairn-ctl status --world match.1\n"
                 "cairn-ctl record run.cairn --seconds 10\n"
                 "cairn-ctl export run.cairn --format csv > run.csv"},
    {0},
};

static const cairn_program PROGRAM = {
    .name = "cairn-ctl",
    .summary = "inspect and command a world",
    .description =
        "A BODY or JOINT is a name, or an id if it is all digits. The exit status is 1 if the "
        "server is absent or refuses a command, and 2 on wrong usage.",
    .groups = GROUPS,
    .subcommands = SUBCOMMANDS,
    .sections = SECTIONS,
};

int main(int argc, char *argv[])
{
    cairn_ctl_call call = {
        .program = &PROGRAM,
        .settings = {.target = CAIRN_TARGET_DEFAULTS,
                     .timeout = 10,
                     .fps = 30,
                     .interval = 1,
                     .token.role = CAIRN_ROLE_COUNT,
                     .keys = {.radius = "5", .speed = "10", .distance = "1000", .seconds = "1"}},
    };
    cairn_output_prepare();
    if (!cairn_options_parse(&PROGRAM, argc, argv, &call.settings, &call.arguments)) {
        return call.arguments.exit_status;
    }
    const cairn_ctl_action *action = call.arguments.subcommand->action;
    const bool ran = action->run(&call);
    cairn_error output_error;
    const bool printed = cairn_output_flush(&call.out, &output_error);
    cairn_buffer_free(&call.out);
    if (call.misused) {
        return cairn_usage_error(&PROGRAM, "%s", call.error.message);
    }
    if (!ran || !printed) {
        return cairn_program_fail(&PROGRAM, ran ? &output_error : &call.error);
    }
    return EXIT_SUCCESS;
}
