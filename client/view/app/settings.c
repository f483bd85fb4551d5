#include "client/view/app/settings.h"

#include "common/text/number.h"

#include <stdio.h>
#include <string.h>

#define DEGREE (CAIRN_PI / 180)

/* The settings, and the flags that are read further before they join them. */
typedef struct flags {
    cairn_view_settings settings;
    const char *size, *look_at;
    double yaw, pitch, distance;
} flags;

static const char *const OVERLAYS[] = {"panels", "help", "none", NULL};
static const char *const LABELS[] = {"players", "all", "none", NULL};
static const char *const QUALITIES[] = {"auto", "low", "medium", "high", NULL};

static const cairn_option RUN_OPTIONS[] = {
    {"screenshot", "FILE.png", "Open no window, but save one picture. This needs no display.",
     CAIRN_FIELD(flags, settings.screenshot)},
    {"seconds", "S",
     "Close the window after this long. With --screenshot: watch the world for this long first, "
     "or take the picture this far into a recording.",
     CAIRN_FIELD(flags, settings.seconds), .max = 1e9},
    {0},
};

static const cairn_option PICTURE_OPTIONS[] = {
    {"size", "WxH", "The size of the window or picture, in points.", CAIRN_FIELD(flags, size)},
    {"scale", "N", "Pixels a point.", CAIRN_FIELD(flags, settings.scale), .min = 0.5, .max = 4,
     .default_help = "the display's"},
    {"quality", "LEVEL", "How much work goes into each picture.",
     CAIRN_FIELD(flags, settings.quality), .choices = QUALITIES},
    {"overlay", "WHAT", "What is drawn over the scene at first.",
     CAIRN_FIELD(flags, settings.overlay), .choices = OVERLAYS},
    {"labels", "WHOSE", "Which names are shown.", CAIRN_FIELD(flags, settings.labels),
     .choices = LABELS},
    {"contacts", NULL, "Show the contacts of the selected body, or else of the nearest ones.",
     CAIRN_FIELD(flags, settings.contacts)},
    {"true-pose", NULL, "Outline the server's pose of the avatar and of the selected body.",
     CAIRN_FIELD(flags, settings.true_pose)},
    {0},
};

static const cairn_option CAMERA_OPTIONS[] = {
    {"yaw", "DEGREES", "Where the camera stands: 0 is on the +z side, and 90 on the +x side.",
     CAIRN_FIELD(flags, yaw), .min = -360, .max = 360,
     .default_help = "-29, or for a player, facing the origin"},
    {"pitch", "DEGREES", "How steeply it looks down.", CAIRN_FIELD(flags, pitch), .min = -88,
     .max = 88},
    {"distance", "METRES", "How far away it stands.", CAIRN_FIELD(flags, distance), .min = 0.05,
     .max = CAIRN_CAMERA_MAX_DISTANCE, .default_help = "to fit the scene"},
    {"look-at", "X,Y,Z", "What it looks at.", CAIRN_FIELD(flags, look_at),
     .default_help = "the middle of the scene"},
    {"select", "NAME", "Inspect this body.", CAIRN_FIELD(flags, settings.select)},
    {"follow", "NAME", "Inspect this body, and follow it.", CAIRN_FIELD(flags, settings.follow)},
    {0},
};

static const cairn_option FOCUS_OPTIONS[] = {
    CAIRN_FOCUS_OPTIONS(cairn_view_settings, "where the camera looks"),
    {0},
};

static const cairn_option_group GROUPS[] = {
    {"Server", CAIRN_TARGET_OPTIONS, offsetof(flags, settings.target)},
    {"Large worlds", FOCUS_OPTIONS, offsetof(flags, settings)},
    {"Running", RUN_OPTIONS, 0},
    {"Picture", PICTURE_OPTIONS, 0},
    {"Camera", CAMERA_OPTIONS, 0},
    {"Logging", CAIRN_LOG_OPTIONS, offsetof(flags, settings.log)},
    {0},
};

static const cairn_help_section SECTIONS[] = {
    {"In the window", "click        shoot a ball        Space   pause or resume\n"
                      "drag a body  grab it             N       step one tick\n"
                      "right-drag   orbit               R       reset\n"
                      "right-click  inspect a body      H       show all the controls"},
    {"As a player", "W A S D      walk                Space   jump\n"
                    "mouse        look around         Esc     free the pointer"},
    {"Examples", "cairn-view --server example.org:7447 --token-file view.token\n"
                 "cairn-view --player ann\n"
                 "cairn-view --seconds 3 --screenshot tower.png\n"
                 "cairn-view wreck.cairn"},
    {0},
};

const cairn_program CAIRN_VIEW_PROGRAM = {
    .name = "cairn-view",
    .summary = "show a live world or a recording",
    .description = "Draws the world of a cairn-server or cairn-relay, and lets you reach into it. "
                   "Given a RECORDING from cairn-ctl record, it plays that instead.",
    .operands = {"[RECORDING]", 0, 1},
    .groups = GROUPS,
    .sections = SECTIONS,
};

/* Returns zero, or the exit status for a wrong usage. */
static int read_further(flags *given)
{
    cairn_view_settings *settings = &given->settings;
    const double largest = floor(CAIRN_MAX_WINDOW / fmax(settings->scale, 1));
    double size[2];
    double at[3] = {0};
    if (!cairn_parse_doubles(given->size, 'x', CAIRN_MIN_WINDOW, largest, size, 2)) {
        return cairn_usage_error(&CAIRN_VIEW_PROGRAM,
                                 "--size must be like 1280x720, each from %d to %.0f, not \"%s\"",
                                 CAIRN_MIN_WINDOW, largest, given->size);
    }
    const double reach = CAIRN_CAMERA_MAX_DISTANCE;
    if (given->look_at && !cairn_parse_doubles(given->look_at, ',', -reach, reach, at, 3)) {
        return cairn_usage_error(&CAIRN_VIEW_PROGRAM,
                                 "--look-at must be like 0,2.5,-4, each within ±%.0f, not \"%s\"",
                                 reach, given->look_at);
    }
    if (settings->follow && (settings->select || given->look_at)) {
        return cairn_usage_error(&CAIRN_VIEW_PROGRAM, "--follow cannot go with --%s",
                                 settings->select ? "select" : "look-at");
    }
    settings->size = (cairn_point){(float)round(size[0]), (float)round(size[1])};
    const bool has_yaw = !isnan(given->yaw);
    const double yaw = has_yaw ? given->yaw : round(cairn_camera_default().angles.yaw / DEGREE);
    settings->requested =
        (cairn_camera_request){{(float)(yaw * DEGREE), (float)(given->pitch * DEGREE)},
                               (float)given->distance,
                               given->look_at != NULL,
                               {at[0], at[1], at[2]},
                               has_yaw};
    return 0;
}

/* The same. A camera that carries the focus cannot frame the scene, which would then change. */
static int read_focus(cairn_view_settings *settings)
{
    cairn_client_focus *focus = &settings->focus;
    cairn_error error;
    if (!cairn_focus_flags_read(&settings->focus_flags, focus, &error)) {
        return cairn_usage_error(&CAIRN_VIEW_PROGRAM, "%s", error.message);
    }
    if (settings->recording && (focus->radius > 0 || settings->focus_flags.budget > 0)) {
        return cairn_usage_error(
            &CAIRN_VIEW_PROGRAM,
            "a recording keeps the focus and the budget that it was made with");
    }
    if (focus->radius > 0 && !settings->focus_flags.centre) {
        const cairn_position target = settings->requested.target;
        focus->position = (cairn_client_vector){target.x, target.y, target.z};
        focus->body_name = settings->follow;
        settings->requested.aimed = !settings->follow;
    }
    return 0;
}

bool cairn_view_settings_parse(int argc, char *const argv[], cairn_view_settings *settings,
                               int *exit_status)
{
    const cairn_camera_angles angles = cairn_camera_default().angles;
    flags given = {
        .settings = {.target = CAIRN_TARGET_DEFAULTS, .log = CAIRN_LOG_DEFAULTS, .seconds = -1},
        .size = "1280x720",
        .yaw = NAN,
        .pitch = round(angles.pitch / DEGREE),
    };
    cairn_arguments arguments;
    if (!cairn_options_parse(&CAIRN_VIEW_PROGRAM, argc, argv, &given, &arguments)) {
        *exit_status = arguments.exit_status;
        return false;
    }
    given.settings.recording = arguments.operands[0];
    *exit_status = read_further(&given);
    *exit_status = *exit_status == 0 ? read_focus(&given.settings) : *exit_status;
    *settings = given.settings;
    return *exit_status == 0;
}
